//! `wait` and `inspect` on the command line. They have their own envelope and exit codes.

use std::ffi::OsString;
use std::io::{stderr, stdout};

use clap::ValueEnum;

use super::cli::Global;
use super::{guarded, terminal};
use crate::domain::forge::identity::Kind;
use crate::render::forge as render;
use crate::verbs::Call;
use crate::verbs::forge::{self, Envelope, Inspect, Wait};

pub const VERBS: [&str; 2] = ["wait", "inspect"];

pub fn wait(global: &Global, request: Wait) -> u8 {
    run(global, request.subject.kind, request.subject.exit_status, |call| forge::wait(request, call))
}

pub fn inspect(global: &Global, request: Inspect) -> u8 {
    run(global, request.subject.kind, request.subject.exit_status, |call| forge::inspect(request, call))
}

fn run(global: &Global, kind: Kind, strict: bool, verb: impl FnOnce(&Call) -> Envelope) -> u8 {
    let (call, spinner) = global.call();
    // Without the handlers a signal still ends the process, only with no result.
    let _ = call.cancel.on_signals();
    let envelope =
        guarded(|| Ok(verb(&call))).unwrap_or_else(|fault| forge::failed(Some(kind), fault.to_string()));
    spinner.clear();
    if global.json {
        print_json(&envelope);
    } else {
        terminal::write_stdout(&render::text(&envelope, terminal::colors(global.color, &stdout())));
        terminal::write_stderr(&render::resume(&envelope, terminal::colors(global.color, &stderr())));
    }
    envelope.state.exit_code(strict)
}

/// For a command line that asks for JSON and cannot be parsed.
pub fn usage_error(message: String, args: &[OsString]) -> u8 {
    let kind = args.iter().find_map(|arg| Kind::from_str(arg.to_str()?, false).ok());
    let envelope = forge::failed(kind, message);
    print_json(&envelope);
    envelope.state.exit_code(false)
}

fn print_json(envelope: &Envelope) {
    terminal::write_stdout(&format!("{}\n", render::json(envelope)));
}
