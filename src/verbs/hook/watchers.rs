//! The detached processes that wait for one event: the arrival of a push, or the end of an MCP server.

use std::time::{Duration, Instant};

use crate::domain::time::MINUTE;
use crate::host::platform;
use crate::host::presence::McpWatcher;
use crate::verbs::Call;
use crate::verbs::shared::collisions::background::{self, Editor};
use crate::verbs::shared::session::{close, write};
use crate::verbs::shared::workspace::Workspace;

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
    background::request_look(workspace, Editor::Unknown);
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
