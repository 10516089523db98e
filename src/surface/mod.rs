//! Carries requests and reports. No rule lives here.

pub mod agent;
pub mod cli;
pub mod cockpit;
mod collisions;
pub mod forge;
mod help;
pub mod hook;
pub mod mcp;
pub mod reference;
mod repairs;
pub mod site;
pub mod terminal;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;

use crate::verbs::{self, Call, Failure, Report, Verb};

static LAST_PANIC: Mutex<String> = Mutex::new(String::new());

pub fn main() -> u8 {
    let _span = crate::host::trace::whole_command();
    std::panic::set_hook(Box::new(|panic| {
        if let Ok(mut last) = LAST_PANIC.lock() {
            *last = panic.to_string().replace('\n', " ");
        }
    }));
    crate::host::platform::keep_to_own_libc();
    let args: Vec<_> = std::env::args_os().collect();
    guarded(|| Ok(hook::shortcut(&args).unwrap_or_else(|| cli::main(args)))).unwrap_or_else(|error| {
        terminal::write_stderr(&format!("error: {error}\n"));
        Failure::EXIT_CODE
    })
}

/// Turns a panic into an ordinary error.
pub fn guarded<T>(work: impl FnOnce() -> anyhow::Result<T>) -> anyhow::Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| {
        let cause = LAST_PANIC.lock().map(|last| last.clone()).unwrap_or_default();
        Err(anyhow::anyhow!("internal fault, please report it: {cause}"))
    })
}

/// Runs a request. Every surface goes through here, so all give the same result.
pub fn perform<V: Verb>(request: V, call: &Call) -> Result<Report<V::Data>, Failure> {
    let (began, entry) = (std::time::SystemTime::now(), call.log(V::NAME));
    let outcome = guarded(|| {
        let recovered = V::SETTLES_UPDATE.then(|| verbs::update::recover(call)).flatten();
        let mut report = request.run(call)?;
        report.notes.splice(0..0, recovered);
        repairs::debug_check(&report.findings);
        Ok(report)
    });
    if let Some(entry) = entry {
        let code = outcome.as_ref().map_or(Failure::EXIT_CODE, Report::exit_code);
        entry.end(call.cancel.exit_code().unwrap_or(code));
    }
    call.adopt_files(began);
    match outcome {
        Ok(report) => Ok(report.placed(&call.place())),
        Err(error) => Err(Failure::describe(&error, &call.place())),
    }
}
