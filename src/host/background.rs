//! Starts this program again, detached, for work that no caller waits for.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use super::git::{REPOSITORY_VARIABLES, Repo};
use super::state::Lock;
use super::{Error, Result, env, file_error, platform, process};

/// Every job has a share of this lock as its stdin. So it counts from before it runs until it has ended, and one job
/// that starts another leaves no gap.
const AT_WORK: &str = "jobs.lock";
const SETTLING: &str = "settling.lock";

/// Runs `majordomus hook JOB…` in the worktree.
pub fn start(repo: &Repo, job: &[&str]) -> Result<()> {
    // A long-lived process may outlive an upgrade of its own file.
    let program =
        std::env::current_exe().ok().filter(|path| path.exists()).or_else(|| which::which("majordomus").ok());
    let program = program.ok_or_else(|| Error::Other("the majordomus program cannot be found".to_owned()))?;
    let mut command = Command::new(&program);
    command.current_dir(&repo.top).arg("hook").args(job);
    for name in REPOSITORY_VARIABLES {
        command.env_remove(name);
    }
    command.env("GIT_DIR", &repo.git_dir);
    if !repo.top.join(".git").exists() {
        command.env("GIT_WORK_TREE", &repo.top);
    }
    let share = repo.state.lock(AT_WORK).map_or(Stdio::null(), |lock| lock.share().into());
    process::detach(command, share).map_err(file_error("run", &program))
}

/// The process of the git that runs the pre-push hook, as far as it is known. Our own scripts name it.
pub fn pusher() -> u32 {
    env::text("MAJORDOMUS_PUSHER").and_then(|pid| pid.parse().ok()).unwrap_or_else(platform::parent)
}

/// For a `job` that ends. If its worktree has been removed meanwhile, it starts again in one that is left, since other
/// worktrees may have left work to it.
pub fn hand_over(repo: &Repo, job: &[&str]) -> Result<()> {
    if repo.git_dir.join("HEAD").exists() && repo.top.exists() {
        return Ok(());
    }
    let linked = std::fs::read_dir(repo.common_dir.join("worktrees")).into_iter().flatten().flatten();
    let pointers = linked.filter_map(|entry| std::fs::read(entry.path().join("gitdir")).ok());
    let dot_gits = pointers.map(|pointer| PathBuf::from(platform::os_string(pointer.trim_ascii_end())));
    let mut dot_gits = [repo.common_dir.clone()].into_iter().chain(dot_gits);
    match dot_gits
        .find(|dot_git| dot_git.ends_with(".git") && dot_git.exists())
        .as_deref()
        .and_then(Path::parent)
    {
        Some(top) => start(&Repo::open_at_top(top)?, job),
        None => Ok(()),
    }
}

/// For a job that waits until there is work. It outlives `hook settle`, so it must write nothing meanwhile, and the
/// removal of our files must not look like work to it.
pub fn idle<R>(wait: impl FnOnce() -> R) -> R {
    let share = platform::stdin();
    let _ = share.as_ref().map(|file| file.unlock());
    let result = wait();
    let _ = share.map(|file| file.lock_shared());
    result
}

/// Whether any job is at work or about to begin.
pub fn is_at_work(repo: &Repo) -> bool {
    repo.state.lock(AT_WORK).is_ok_and(|lock| matches!(lock.keep(), Ok(None)))
}

/// Runs `work`, which waits for the jobs to end and sends what they hold back.
pub fn settling<R>(repo: &Repo, patience: Duration, work: impl Fn() -> R) -> R {
    let held = repo.state.lock(SETTLING).ok().and_then(|mut lock| lock.hold(patience, &work));
    held.unwrap_or_else(work)
}

pub fn is_settling(repo: &Repo) -> bool {
    Lock::is_held(&repo.state.path(SETTLING))
}
