//! The looks that nobody waits for: after the remote has answered, and after a commit or an agent's tool call.

use std::time::Duration;

use super::look::{self, Scope};
use super::sources;
use crate::domain::board::Worker;
use crate::host::collisions::{self as stored, LOOKING};
use crate::host::git::Repo;
use crate::host::git::mirror::Mirror;
use crate::host::jobs::{Job, Request, Task};
use crate::verbs::shared::session::{auto, close, own_work};
use crate::verbs::shared::workspace::Workspace;
use crate::verbs::{Call, Surface};

/// The least time between two looks at edits.
const REST: Duration = Duration::from_secs(10);
/// The commit that asks for a look is not made yet, and a second core may be all that it has.
const HEAD_START: Duration = Duration::from_millis(500);

/// Who may have changed a checkout's files.
#[derive(Clone, Copy, PartialEq)]
pub enum Editor {
    Unknown,
    /// The agent whose hook is running.
    Agent,
}

/// Has this checkout's files looked at soon. It never waits, and writes nothing while such a look is due anyway.
pub fn request_look(workspace: &Workspace, editor: Editor) {
    let Workspace { repo, view, .. } = workspace;
    if !workspace.governed || !workspace.policy.collisions.enabled || !view.has_state {
        return;
    }
    let queue = workspace.remotes.queue_of(Job::Look);
    let agent = (editor == Editor::Agent).then(|| view.worker.clone());
    let label = format!("{}{}", view.worker.id, if agent.is_some() { "-agent" } else { "" });
    if queue.is_timed(&label) {
        return;
    }
    let mut request = Request::new(repo, Task::LookAtEdits { folder: sources::folder(repo), agent });
    request.is_offline = workspace.call.offline;
    let rested = stored::since_look_at_edits(repo).unwrap_or(REST);
    // If this is not stored, the next command looks for itself.
    let _ = queue.request_after(REST.saturating_sub(rested).max(HEAD_START), &label, request);
}

/// As `request_look`, and has the remote asked again within a minute.
pub fn after_commit(workspace: &Workspace) {
    let remotes = &workspace.remotes;
    request_look(workspace, Editor::Unknown);
    if workspace.policy.collisions.enabled
        && remotes.uses_network()
        && remotes.allows_background
        && !workspace.call.offline
    {
        // If this is not stored, the worker merely hears of a collision later.
        let _ = remotes.follow_up();
    }
}

/// A worktree whose files may have changed.
pub struct Edited<'a> {
    pub folder: &'a String,
    pub agent: Option<&'a Worker>,
}

/// Looks at the `edited` worktrees. With none, it looks only if the remote or the board has changed.
pub fn look(call: &Call, edited: &[Edited]) -> anyhow::Result<()> {
    let repo = call.repo()?;
    // A command that is looking now may leave nothing to do.
    let is_free = repo.state.lock(LOOKING)?.hold(Duration::from_secs(60), || ()).is_some();
    anyhow::ensure!(is_free, "another look for collisions has not ended within a minute");
    let mut looking = Call::within(Surface::Hook, repo.keeping_listings());
    looking.offline = call.offline;
    let workspace = &mut Workspace::remembered(&looking)?;
    if !workspace.governed
        || !workspace.policy.collisions.enabled
        || edited.is_empty() && stored::has_seen(repo, look::inputs(workspace)?)
    {
        return Ok(());
    }
    if !edited.is_empty() {
        stored::note_look_at_edits(repo)?;
    }
    // An agent may run no command for hours, and should hear that its work has landed.
    if edited.iter().any(|edited| edited.agent.is_some()) {
        close::end_work(workspace, |_| true)?;
    } else if edited.is_empty() {
        close::in_view(workspace, |_| true);
    } else {
        // Work that has just had a commit has not ended.
        let here = own_work::id_at(workspace, &workspace.place());
        close::in_view(workspace, |work| work.id != here);
    }
    let scope = Scope {
        folders: edited.iter().map(|edited| edited.folder.clone()).collect(),
        is_read_only: edited.is_empty(),
        ..Scope::default()
    };
    let look = look::take_whole(workspace, &scope, workspace.policy.trunk.refresh_timeout);
    if look.has_failed && !call.offline && Mirror::discard_if_broken(repo) {
        workspace.remotes.ask_in_background()?;
    }
    // An agent that edits through its shell is at work too.
    let agents: Vec<_> = edited
        .iter()
        .filter(|edited| look.dirty.contains(edited.folder))
        .filter_map(|edited| Some((edited.folder, edited.agent?)))
        .filter(|(_, agent)| {
            workspace.policy.announces_itself() && workspace.view.board.open_session(&agent.id).is_none()
        })
        .collect();
    for &(folder, worker) in &agents {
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
