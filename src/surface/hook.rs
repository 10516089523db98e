//! `majordomus hook …`: what git's hooks call. A fault of our own never blocks.

use std::ffi::OsString;
use std::io::{IsTerminal, Read};

use super::cli::Global;
use super::{guarded, terminal};
use crate::domain::agents::Agent;
use crate::domain::facts::pushed::PushedRef;
use crate::domain::note::Note;
use crate::host::git::Repo;
use crate::host::jobs::{self, Request, Served};
use crate::host::state::StateDir;
use crate::host::{env, hooks};
use crate::render::json;
use crate::render::text::Page;
use crate::verbs::hook::{self, background, watchers};
use crate::verbs::{Call, Failure, Report, Surface};

type Judge = fn(&Call) -> anyhow::Result<Report<()>>;

/// What git's hooks and coding agents' hooks call
#[derive(Debug, clap::Subcommand)]
pub enum Hook {
    /// Judge what is being committed
    PreCommit,
    /// Judge the refs that git names on stdin
    PrePush {
        /// The remote's name and URL, as git passes them
        #[arg(value_name = "REMOTE URL", allow_hyphen_values = true)]
        remote: Vec<OsString>,
    },
    /// Answer the hook that a coding agent describes on stdin
    Agent { name: Agent },
    /// Wait until this clone's background work is done
    Settle,
    #[command(hide = true)]
    Job { queue: String },
    #[command(hide = true)]
    Pushed { pusher: u32, refs: Vec<String> },
    #[command(hide = true)]
    McpWatcher { name: String },
}

/// Runs the calls that git and we ourselves make, without the cost of building the whole command-line definition.
pub fn shortcut(args: &[OsString]) -> Option<u8> {
    let words: Vec<&str> = args.iter().skip(1).map(|arg| arg.to_str().unwrap_or_default()).collect();
    let hook = match words[..] {
        ["hook", "pre-commit"] => Hook::PreCommit,
        ["hook", "pre-push", remote, url] if !remote.starts_with('-') && !url.starts_with('-') => {
            Hook::PrePush { remote: Vec::new() }
        }
        ["hook", "agent", name] => {
            Hook::Agent { name: Agent::ALL.into_iter().find(|agent| agent.name() == name)? }
        }
        ["hook", "job", queue] => Hook::Job { queue: queue.to_owned() },
        _ => return None,
    };
    Some(hook.run(&Global::default()))
}

/// Serves a queue. Nobody reads what a runner would say, so a fault shows in the next command.
fn serve(state: &StateDir, queue: &str) {
    let round = |repo: Repo, requests: &[Request]| {
        guarded(|| background::round(repo, requests)).unwrap_or(Served::Given)
    };
    let _ = jobs::run(state, queue, round);
}

/// Runs `work` as a detached process, and returns its exit code.
fn detached(work: impl FnOnce() -> anyhow::Result<()>) -> u8 {
    u8::from(jobs::as_runner(serve, || guarded(work)).is_err())
}

impl Hook {
    pub fn run(self, global: &Global) -> u8 {
        let (mut call, spinner) = global.call();
        call.surface = Surface::Hook;
        let (event, judge): (&str, Judge) = match self {
            Self::PreCommit => ("pre-commit", hook::pre_commit),
            Self::PrePush { .. } => ("pre-push", |call| hook::pre_push(call, &pushed_refs())),
            Self::Agent { name } => return super::agent::run(name, global),
            Self::Settle => {
                return background::settle(&call).map_or_else(
                    |error| global.fail("hook settle", &Failure::describe(&error, &call.place())),
                    |()| 0,
                );
            }
            Self::McpWatcher { name } => return detached(|| watchers::mcp_watcher(&call, &name)),
            Self::Pushed { pusher, refs } => return detached(|| watchers::pushed(&call, pusher, &refs)),
            Self::Job { queue } => {
                return detached(|| {
                    serve(&StateDir::new(&call.dir.canonicalize()?), &queue);
                    Ok(())
                });
            }
        };
        if let Some(code) = hooks::probe::answer(event, || !pushed_refs().is_empty()) {
            return code;
        }
        locate_reader(&mut call);
        let report = guarded(|| judge(&call).inspect(|report| super::repairs::debug_check(&report.findings)))
            .unwrap_or_else(|fault| Report::new(()).notes(vec![Note::NotChecked(format!("{fault:#}"))]));
        let report = report.placed(&call.place());
        spinner.clear();
        if global.json {
            terminal::write_stdout(&format!("{}\n", json::report(&format!("hook {event}"), &report)));
        } else if !report.notes.is_empty() || !report.findings.is_empty() {
            let mut page = Page::new(terminal::colors(global.color, &std::io::stderr()));
            page.speaker = "majordomus: ";
            page.remarks(&report.notes, &report.findings);
            terminal::write_stderr(&page.finish());
        }
        report.exit_code()
    }
}

/// Makes repairs work from where the user stands, which neither a hook's own folder nor its `-C` tells. git says where
/// it was run. A manager that is run by hand, as in `prek run`, does not, so repairs then name their folder in full.
fn locate_reader(call: &mut Call) {
    call.dir_was_named = Repo::where_git_was_run().is_none();
    if call.dir_was_named
        && let Ok(dir) = call.dir.canonicalize()
    {
        call.dir = dir;
    }
}

/// pre-commit and prek keep git's stdin to themselves, and tell of one ref through the environment.
fn pushed_refs() -> Vec<PushedRef> {
    let mut input = Vec::new();
    if !std::io::stdin().is_terminal() {
        // What could not be read is not judged.
        let _ = std::io::stdin().read_to_end(&mut input);
    }
    let from_manager = || {
        let (local_ref, remote_ref) =
            (env::text("PRE_COMMIT_LOCAL_BRANCH")?, env::text("PRE_COMMIT_REMOTE_BRANCH")?);
        let local = env::text("PRE_COMMIT_TO_REF").unwrap_or_else(|| local_ref.clone());
        Some(format!("{local_ref} {local} {remote_ref} 0"))
    };
    let input = String::from_utf8_lossy(&input).into_owned();
    PushedRef::parse_all(&if input.trim().is_empty() { from_manager().unwrap_or_default() } else { input })
}
