//! Starts runners and watchers, and knows whether any is at work.
//!
//! A command starts this program again, detached, in the common git folder. Such a process starts threads instead.

use std::cell::RefCell;
use std::fs::File;
use std::process::{Command, Stdio};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread::JoinHandle;

use crate::host::git::{REPOSITORY_VARIABLES, Repo};
use crate::host::state::StateDir;
use crate::host::{Error, Result, env, file_error, platform, process};

/// Every runner and watcher has a share of this lock, which a process is given as its stdin. So it counts from before
/// it runs until it has ended, and one that starts another leaves no gap.
const AT_WORK: &str = "jobs/at-work.lock";

/// Serves the queue of this name.
type Runner = fn(&StateDir, &str);

/// Set in a detached process.
static RUNNER: OnceLock<Runner> = OnceLock::new();
static THREADS: Mutex<Vec<JoinHandle<()>>> = Mutex::new(Vec::new());

thread_local! {
    static SHARE: RefCell<Option<File>> = const { RefCell::new(None) };
}

fn threads() -> MutexGuard<'static, Vec<JoinHandle<()>>> {
    THREADS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// For a detached process: does `work`, and waits for the runners that it has started.
pub fn as_runner<R>(runner: Runner, work: impl FnOnce() -> R) -> R {
    RUNNER.get_or_init(|| runner);
    SHARE.set(platform::stdin().ok());
    let result = work();
    release_share();
    let next = || threads().pop();
    while let Some(thread) = next() {
        // A runner has nobody to tell of a fault.
        let _ = thread.join();
    }
    result
}

/// Starts the runner of the queue `name`.
pub(super) fn start(state: &StateDir, name: &str) -> Result<()> {
    let Some(runner) = RUNNER.get() else {
        return detach(state, |command| command.args(["job", name]));
    };
    let share = state.lock(AT_WORK)?.share();
    let (state, name) = (state.clone(), name.to_owned());
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        SHARE.set(Some(share));
        runner(&state, &name);
        release_share();
    });
    let thread = thread.map_err(|cause| Error::Other(format!("cannot start a thread: {cause}")))?;
    let mut threads = threads();
    threads.retain(|thread| !thread.is_finished());
    threads.push(thread);
    Ok(())
}

/// As much as the main thread has, for which the limits on nesting were chosen.
const STACK_BYTES: usize = 8 << 20;

/// Runs `majordomus hook WATCHER…` for this worktree. A watcher waits for one event, so it has no queue.
pub fn watch(repo: &Repo, watcher: &[&str]) -> Result<()> {
    detach(&repo.state, |command| {
        if !repo.top.join(".git").exists() {
            command.env("GIT_WORK_TREE", &repo.top);
        }
        command.env("GIT_DIR", &repo.git_dir).args(watcher).arg("-C").arg(&repo.top)
    })
}

fn detach(state: &StateDir, complete: impl FnOnce(&mut Command) -> &mut Command) -> Result<()> {
    // A long-lived process may outlive an upgrade of its own file.
    let program =
        std::env::current_exe().ok().filter(|path| path.exists()).or_else(|| which::which("majordomus").ok());
    let program = program.ok_or_else(|| Error::Other("the majordomus program cannot be found".to_owned()))?;
    let mut command = Command::new(&program);
    for name in REPOSITORY_VARIABLES {
        command.env_remove(name);
    }
    complete(command.current_dir(state.common_dir()).arg("hook"));
    let share = state.lock(AT_WORK).map_or(Stdio::null(), |lock| lock.share().into());
    process::detach(command, share).map_err(file_error("run", &program))
}

/// The process of the git that runs the pre-push hook, as far as it is known. Our own scripts name it.
pub fn pusher() -> u32 {
    env::text("MAJORDOMUS_PUSHER").and_then(|pid| pid.parse().ok()).unwrap_or_else(platform::parent)
}

/// Runs `wait` without counting as at work. It outlives `hook settle`, so it must write nothing.
pub fn idle<R>(wait: impl FnOnce() -> R) -> R {
    release_share();
    let result = wait();
    // Without its share, this thread is merely not waited for.
    let _ = SHARE.with_borrow(|share| share.as_ref().map(File::lock_shared));
    result
}

fn release_share() {
    // The share ends with the process at the latest.
    let _ = SHARE.with_borrow(|share| share.as_ref().map(File::unlock));
}

/// Whether any runner or watcher is at work or about to begin.
pub fn is_at_work(state: &StateDir) -> bool {
    state.lock(AT_WORK).is_ok_and(|lock| matches!(lock.keep(), Ok(None)))
}
