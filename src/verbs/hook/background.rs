//! The detached jobs.

use crate::verbs::shared::collisions;
use std::time::{Duration, Instant};

use crate::domain::time::MINUTE;
use crate::host::presence::{self, McpWatcher};
use crate::host::remote::{Job, Remotes, refresher};
use crate::host::{self, platform};
use crate::verbs::Call;
use crate::verbs::shared::session::close;
use crate::verbs::shared::session::write;
use crate::verbs::shared::workspace::Workspace;

pub fn run(call: &Call, job: Job) -> anyhow::Result<()> {
    let remotes = Remotes::new(call.repo()?, &call.policy()?)?;
    match job {
        Job::Publish => remotes.publish(false)?,
        Job::Delay => remotes.delay()?,
        Job::Refresh => refresher::run(&remotes)?,
        Job::Maintain => {
            refresher::run(&remotes)?;
            maintain(call, &remotes)?;
        }
    }
    if matches!(job, Job::Refresh | Job::Maintain) {
        collisions::background::after_refresh(call)?;
    }
    Ok(())
}

fn maintain(call: &Call, remotes: &Remotes) -> anyhow::Result<()> {
    remotes.maintain(|| {
        // The commit that started us may still be under way, so its own session is left to the next command.
        let workspace = &mut Workspace::remembered(call)?;
        let me = workspace.view.worker.id.clone();
        close::end_work(workspace, |work| work.session != me)
    })
}

pub fn branches(call: &Call) -> anyhow::Result<()> {
    Ok(Remotes::new(call.repo()?, &call.policy()?)?.fetch_branches()?)
}

/// Tells the board of a push once it has arrived. `pusher` is the process that ran the hook, and each of `refs` is a
/// branch of the remote and the commit that is pushed to it, with a colon between them.
pub fn pushed(call: &Call, pusher: u32, refs: &[String]) -> anyhow::Result<()> {
    /// A hook manager ends before the push has begun.
    const AT_LEAST: Duration = Duration::from_secs(3);
    let workspace = &mut Workspace::remembered(call)?;
    let refs: Vec<(&str, &str)> = refs.iter().filter_map(|pushed| pushed.split_once(':')).collect();
    let began = Instant::now();
    let has_arrived = loop {
        let (_, tracking) = workspace.repo.branches_and_tracking(workspace.remotes.trunk.remote())?;
        if refs.iter().all(|(branch, tip)| tracking.get(*branch).is_some_and(|at| at.as_str() == *tip)) {
            break true;
        }
        if began.elapsed() > AT_LEAST && !platform::is_alive(pusher) || began.elapsed() > 10 * MINUTE {
            break false;
        }
        std::thread::sleep((began.elapsed() / 4).clamp(Duration::from_millis(10), Duration::from_secs(1)));
    };
    workspace.reload()?;
    let lands = has_arrived
        && refs.iter().any(|(branch, _)| workspace.targets().of_base(&(*branch).into()).is_some());
    // Only the remote can tell of a landing, of a push from a single-branch clone, or of work that had gone.
    if lands || !has_arrived || !close::report_pushes(workspace)? {
        workspace.ask(workspace.policy.trunk.refresh_timeout, None)?;
        let clone = workspace.remotes.clone.clone();
        close::end_work(workspace, |work| lands && work.clone == clone)?;
    }
    // What is pushed needs no footprint.
    collisions::background::wish(workspace, false);
    write::in_background(workspace, Vec::new())
}

/// Shows an MCP server on the board, and then its end. Neither renews the lease.
pub fn mcp_watcher(call: &Call, name: &str) -> anyhow::Result<()> {
    let Some(mcp_watcher) = McpWatcher::find(call.repo()?, name) else { return Ok(()) };
    let show = || {
        // Days may pass between the two, so each reads the configuration afresh.
        let mut fresh = Call::new(call.surface, None);
        fresh.offline = call.offline;
        let workspace = &mut Workspace::remembered(&fresh)?;
        write::correct(workspace, &write::plain_status(workspace, None))
    };
    let first = show();
    mcp_watcher.wait_for_end();
    let second = show();
    mcp_watcher.close();
    first.and(second)
}

/// Waits until the clone's background work is done: for scripts that go on to remove the clone, and for tests.
pub fn settle(call: &Call) -> anyhow::Result<()> {
    let patience = call.policy()?.trunk.refresh_timeout;
    host::background::settling(call.repo()?, patience, || finish_jobs(call))
}

fn finish_jobs(call: &Call) -> anyhow::Result<()> {
    let repo = call.repo()?;
    presence::settle(repo);
    host::collisions::drop_follow_up(repo);
    let _ = Workspace::remembered(call).and_then(|mut workspace| close::report_pushes(&mut workspace));
    let policy = call.policy()?;
    let remotes = Remotes::new(repo, &policy)?;
    let deadline = Instant::now() + policy.trunk.refresh_timeout;
    let will_publish = || {
        remotes.board_remote().is_some()
            && remotes.may_contact()
            && remotes.ledger().is_ok_and(|ledger| {
                (!ledger.queue.is_empty() || !remotes.handed_in().is_empty() || remotes.has_new_footprints())
                    && ledger.contact.failure().is_none()
                    && ledger.unwritable.is_none()
            })
    };
    let looks = policy.collisions.enabled && host::policy::load(repo)?.is_some();
    let mut has_looked = false;
    loop {
        if host::background::is_at_work(repo) || remotes.is_at_work() {
            has_looked = false;
        } else if remotes.has_tickets() || remotes.needs_maintaining() {
            // Whoever was to do the work has been killed.
            refresher::run(&remotes)?;
            maintain(call, &remotes)?;
            has_looked = false;
        } else if looks && !has_looked {
            // Where our files cannot be written, there is nothing to wait for.
            let _ = remotes.await_branches(deadline.saturating_duration_since(Instant::now()), &call.cancel);
            let _ = collisions::background::catch_up(call);
            has_looked = true;
            continue;
        } else if will_publish() {
            remotes.publish(false)?;
        } else {
            return Ok(());
        }
        anyhow::ensure!(Instant::now() < deadline, "background work is still going on");
        std::thread::sleep(Duration::from_millis(20));
    }
}
