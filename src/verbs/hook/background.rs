//! The detached jobs.

use std::time::{Duration, Instant};

use crate::host::presence::{self, McpWatcher};
use crate::host::remote::{Job, Remotes, refresher};
use crate::verbs::Call;
use crate::verbs::session::close;
use crate::verbs::session::write;
use crate::verbs::workspace::Workspace;

pub fn run(call: &Call, job: Job) -> anyhow::Result<()> {
    let remotes = Remotes::new(call.repo()?, &call.policy()?)?;
    match job {
        Job::Publish => remotes.publish()?,
        Job::Refresh => refresher::run(&remotes)?,
        Job::Maintain => {
            refresher::run(&remotes)?;
            // The commit that started us may still be under way, so its own session is left to the next command.
            let workspace = &mut Workspace::remembered(call)?;
            let me = workspace.view.worker.id.clone();
            close::ended(workspace, |session| session.id != me)?;
        }
    }
    Ok(())
}

/// Shows an MCP server on the board, and then its end. Neither renews the lease.
pub fn mcp_watcher(call: &Call, name: &str) -> anyhow::Result<()> {
    let Some(mcp_watcher) = McpWatcher::find(call.repo()?, name) else { return Ok(()) };
    let show = || {
        // Days may pass between the two, so each reads the configuration afresh.
        let mut fresh = Call::new(call.surface, None);
        fresh.offline = call.offline;
        let workspace = &mut Workspace::remembered(&fresh)?;
        write::heartbeat(workspace, write::session_update(workspace, None, false), false)
    };
    let first = show();
    mcp_watcher.wait_for_end();
    let second = show();
    mcp_watcher.close();
    first.and(second)
}

/// Waits until the clone's background work is done: for scripts that go on to remove the clone, and for tests.
pub fn settle(call: &Call) -> anyhow::Result<()> {
    presence::settle(call.repo()?);
    let policy = call.policy()?;
    let remotes = Remotes::new(call.repo()?, &policy)?;
    let deadline = Instant::now() + policy.trunk.refresh_timeout;
    let will_publish = || {
        remotes.board_remote().is_some()
            && remotes.ledger().is_ok_and(|ledger| {
                (!ledger.queue.is_empty() || !remotes.handed_in().is_empty())
                    && ledger.contact.failure().is_none()
                    && ledger.unwritable.is_none()
            })
    };
    while remotes.is_busy() || will_publish() {
        anyhow::ensure!(Instant::now() < deadline, "background work is still going on");
        std::thread::sleep(Duration::from_millis(20));
        // Whoever was to do the work may have been killed.
        if !remotes.is_running(Job::Refresh) && !remotes.is_running(Job::Publish) {
            refresher::run(&remotes)?;
            if will_publish() {
                remotes.publish()?;
            }
        }
    }
    Ok(())
}
