//! What each background job does in one round, and `hook settle`, which waits for them all.

use std::time::{Duration, Instant};

use crate::domain::BranchName;
use crate::host::git::Repo;
use crate::host::jobs::{self, Job, Request, Served, Task};
use crate::host::remote::{Remotes, refresher};
use crate::host::{self, presence};
use crate::verbs::shared::collisions::background::{self, Edited};
use crate::verbs::shared::session::close;
use crate::verbs::shared::workspace::Workspace;
use crate::verbs::{Call, Surface};

/// Does the work that `requests` ask for in the worktree `repo`. They are all for one job.
pub fn round(repo: Repo, requests: &[Request]) -> anyhow::Result<Served> {
    let mut call = Call::within(Surface::Hook, repo);
    call.offline = requests.iter().all(|request| request.is_offline);
    let tasks: Vec<&Task> = requests.iter().map(|request| &request.task).collect();
    let remotes = || anyhow::Ok(Remotes::new(call.repo()?, &call.policy()?)?);
    match tasks.first().map(|task| task.job()) {
        Some(Job::Ask) => return ask(&remotes()?, &tasks),
        Some(Job::Publish) => remotes()?.publish_for(&tasks)?,
        Some(Job::Fetch) => {
            let remotes = remotes()?;
            let fetched = remotes.fetch_branches();
            remotes.request(Task::Look)?;
            fetched?;
        }
        Some(Job::Look) => look(&call, &tasks)?,
        None => {}
    }
    Ok(Served::Given)
}

fn ask(remotes: &Remotes, tasks: &[&Task]) -> anyhow::Result<Served> {
    let last_asked = remotes.observation().contact.last_asked();
    let is_needless = |task: &&Task| match task {
        Task::FollowUp(since) => !remotes.may_contact() || last_asked.is_some_and(|at| at >= *since),
        _ => false,
    };
    if tasks.iter().all(is_needless) {
        return Ok(Served::Given);
    }
    let wanted = tasks.iter().filter_map(|task| match task {
        Task::Ask(branch) => branch.clone(),
        _ => None,
    });
    let served = refresher::round(remotes, &wanted.collect::<Vec<BranchName>>())?;
    // A command that waits for the answer ends what is over by itself, and a follow-up is only about collisions.
    if tasks.iter().any(|task| !matches!(task, Task::Ask(_) | Task::FollowUp(_))) {
        remotes.request(Task::Survey)?;
    }
    if compares_branches(remotes.repo)? {
        remotes.request(Task::Fetch)?;
    }
    Ok(served)
}

fn compares_branches(repo: &Repo) -> anyhow::Result<bool> {
    Ok(host::policy::load(repo)?.is_some_and(|policy| policy.collisions.enabled))
}

fn look(call: &Call, tasks: &[&Task]) -> anyhow::Result<()> {
    let surveyed = if tasks.contains(&&Task::Survey) { survey(call) } else { Ok(()) };
    let edited = tasks.iter().filter_map(|task| match task {
        Task::LookAtEdits { folder, agent } => Some(Edited { folder, agent: agent.as_ref() }),
        _ => None,
    });
    background::look(call, &edited.collect::<Vec<Edited>>())?;
    surveyed
}

fn survey(call: &Call) -> anyhow::Result<()> {
    // The commit that asked may still be under way, so its own session is left to the next command.
    let workspace = &mut Workspace::remembered(call)?;
    let me = workspace.view.worker.id.clone();
    close::end_work(workspace, |work| work.session != me)
}

/// Waits until the clone's background work is done: for scripts that go on to remove the clone, and for tests.
/// What was held back for later is published now.
pub fn settle(call: &Call) -> anyhow::Result<()> {
    let repo = call.repo()?;
    let policy = call.policy()?;
    let deadline = Instant::now() + policy.trunk.refresh_timeout;
    presence::settle(repo);
    // Where our files cannot be read or written, there is nothing to wait for.
    let _ = Workspace::remembered(call).and_then(|mut workspace| close::report_pushes(&mut workspace));
    finish_jobs(repo, deadline)?;
    let remotes = Remotes::new(repo, &policy)?;
    if compares_branches(repo)? {
        let _ = remotes.await_branches(deadline.saturating_duration_since(Instant::now()), &call.cancel);
        let _ = background::look(call, &[]);
        finish_jobs(repo, deadline)?;
    }
    while has_unpublished(&remotes.refreshed()?) {
        remotes.queue_of(Job::Publish).leave(&Request::new(repo, Task::Publish))?;
        finish_jobs(repo, deadline)?;
    }
    Ok(())
}

/// Waits for the runners at work, and serves the requests that none of them will.
fn finish_jobs(repo: &Repo, deadline: Instant) -> anyhow::Result<()> {
    let state = &repo.state;
    loop {
        let was_at_work = jobs::is_at_work(state);
        let waiting = jobs::stop_waiting(state);
        if !was_at_work && waiting.is_empty() && !jobs::is_at_work(state) {
            return Ok(());
        }
        anyhow::ensure!(Instant::now() < deadline, "background work is still going on");
        if was_at_work {
            std::thread::sleep(Duration::from_millis(10));
            continue;
        }
        for queue in waiting {
            // A fault of a round shows in the next command, as it does after a detached runner.
            queue.serve(|repo, requests| round(repo, requests).unwrap_or(Served::Given))?;
        }
    }
}

fn has_unpublished(remotes: &Remotes) -> bool {
    remotes.board_remote().is_some()
        && remotes.may_contact()
        && remotes.ledger().is_ok_and(|ledger| {
            (!ledger.queue.is_empty() || !remotes.handed_in().is_empty() || remotes.has_new_footprints())
                && ledger.contact.failure().is_none()
                && ledger.unwritable.is_none()
        })
}
