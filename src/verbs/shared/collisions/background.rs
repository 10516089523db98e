//! The looks that nobody waits for: after the remote has answered, and after a commit or an agent's tool call.

use std::time::Duration;

use super::look::{self, Scope};
use super::sources;
use crate::host::background::idle;
use crate::host::collisions::{self as stored, LOOKING, PACING, Wish};
use crate::host::git::Repo;
use crate::host::git::mirror::Mirror;

use crate::verbs::shared::session::{auto, close};
use crate::verbs::shared::workspace::Workspace;
use crate::verbs::{Call, Surface};

/// The least time between two looks that hooks have asked for.
const REST: Duration = Duration::from_secs(10);
/// With `REST`, this makes the remote be asked within a minute of a commit, and at most about once a minute.
const BETWEEN_FOLLOW_UPS: Duration = Duration::from_secs(45);

/// Says that this checkout's files may have changed. It never waits.
pub fn wish(workspace: &Workspace, is_agent: bool) {
    let (worker, policy) = (&workspace.view.worker, &workspace.policy);
    let agent = is_agent.then(|| worker.clone());
    if workspace.governed && policy.collisions.enabled && workspace.view.has_state {
        // The next command looks for itself.
        let _ = stored::wish(
            workspace.repo,
            &worker.id,
            &Wish { folder: sources::folder(workspace.repo), agent },
            workspace.call.offline,
        );
    }
}

/// As `wish`, and has the remote asked again within a minute.
pub fn after_commit(workspace: &Workspace) {
    if workspace.policy.collisions.enabled
        && workspace.remotes.uses_network()
        && workspace.remotes.allows_background
    {
        stored::request_follow_up(workspace.repo);
    }
    wish(workspace, false);
}

/// The job that a wish starts.
pub fn serve(call: &Call) -> anyhow::Result<()> {
    let repo = call.repo()?;
    // A wish that came just before we unlocked started nobody.
    while stored::has_wishes(repo) {
        let work = || {
            // The commit that started us is not made yet, and a second core may be all that it has.
            idle(|| std::thread::sleep(Duration::from_millis(500)));
            while stored::has_wishes(repo) || stored::is_follow_up_due(repo) {
                if stored::has_wishes(repo) {
                    catch_up(&afresh(call)?)?;
                }
                idle(|| std::thread::sleep(REST));
                follow_up(call)?;
            }
            anyhow::Ok(())
        };
        let Some(outcome) = repo.state.lock(PACING)?.hold(Duration::from_millis(20), work) else { break };
        outcome?;
    }
    Ok(())
}

/// Asks the remote once more after a commit. A colleague may have committed just before, and the worker should hear of
/// that by the next commit.
fn follow_up(call: &Call) -> anyhow::Result<()> {
    if !stored::is_follow_up_due(call.repo()?) {
        return Ok(());
    }
    let call = afresh(call)?;
    let Workspace { repo, remotes, view, .. } = Workspace::remembered(&call)?;
    if remotes.observation().contact.has_rested(BETWEEN_FOLLOW_UPS, view.terms.now) {
        stored::drop_follow_up(repo);
        if remotes.uses_network() && !call.offline {
            remotes.ask_in_background()?;
        }
    }
    Ok(())
}

/// A call remembers the configuration as it first read it.
fn afresh(call: &Call) -> anyhow::Result<Call> {
    let mut fresh = Call::new(Surface::Hook, Some(call.repo()?.top.clone()));
    fresh.offline = call.offline;
    Ok(fresh)
}

/// Fetches what the remote's last answer named, and looks if anything has changed.
pub fn after_refresh(call: &Call) -> anyhow::Result<()> {
    let workspace = Workspace::remembered(call)?;
    if workspace.governed && workspace.policy.collisions.enabled {
        workspace.remotes.fetch_branches()?;
        look_if_due(call, false)?;
    }
    Ok(())
}

/// Grants the wishes now. Returns when no look is under way.
pub fn catch_up(call: &Call) -> anyhow::Result<()> {
    let repo = call.repo()?;
    // Another that has taken the wishes may not have begun its look.
    repo.state
        .lock("collisions/wishes.lock")?
        .hold(Duration::from_secs(60), || look_if_due(call, true))
        .transpose()?;
    wait_for_look(repo)?;
    Ok(())
}

fn wait_for_look(repo: &Repo) -> anyhow::Result<()> {
    let is_free = repo.state.lock(LOOKING)?.hold(Duration::from_secs(60), || ()).is_some();
    anyhow::ensure!(is_free, "another look for collisions has not ended within a minute");
    Ok(())
}

fn look_if_due(call: &Call, grants_wishes: bool) -> anyhow::Result<()> {
    let repo = call.repo()?;
    wait_for_look(repo)?;
    let wishes = if grants_wishes { stored::take_wishes(repo) } else { Vec::new() };
    let workspace = &mut Workspace::remembered(call)?;
    if !workspace.governed || wishes.is_empty() && stored::has_seen(repo, look::inputs(workspace)?) {
        return Ok(());
    }
    // An agent may run no command for hours, and should hear that its work has landed.
    if wishes.iter().any(|wish| wish.agent.is_some()) {
        close::end_work(workspace, |_| true)?;
    } else {
        close::in_view(workspace);
    }
    let scope = Scope {
        folders: wishes.iter().map(|wish| wish.folder.clone()).collect(),
        is_read_only: wishes.is_empty(),
        ..Scope::default()
    };
    let look = look::take_whole(workspace, &scope, workspace.policy.trunk.refresh_timeout);
    if look.has_failed && !call.offline && Mirror::discard_if_broken(repo) {
        workspace.remotes.ask_in_background()?;
    }
    // An agent that edits through its shell is at work too.
    let agents: Vec<_> = wishes
        .into_iter()
        .filter(|wish| look.dirty.contains(&wish.folder))
        .filter_map(|wish| Some((wish.folder, wish.agent?)))
        .filter(|(_, agent)| {
            workspace.policy.announces_itself() && workspace.view.board.open_session(&agent.id).is_none()
        })
        .collect();
    for (folder, worker) in &agents {
        let mut there = Call::within(Surface::Hook, Repo::open_at_top(folder.as_ref())?);
        there.offline = call.offline;
        let workspace = &mut Workspace::remembered(&there)?;
        workspace.view.worker = worker.clone();
        auto::open(workspace)?;
    }
    if !agents.is_empty() {
        workspace.reload()?;
        look::take(workspace, &scope);
    }
    Ok(())
}
