//! Under `announce = "auto"`: opens the session and reserves identifiers, so that nobody has to.

use std::time::Duration;

use super::write::{self, Written};
use crate::domain::board::{Claim, Edit, Refusal, Wanted};
use crate::domain::path::RepoPath;
use crate::domain::policy::series::Identifier;
use crate::verbs::shared::workspace::Workspace;

fn start(workspace: &Workspace, subject: Option<String>, claim: Claim) -> Edit {
    Edit::Start { intent: workspace.origin().intent(subject), claim }
}

/// Opens a session unless there is one, without waiting. `path` is what the work begins with.
pub fn open(workspace: &mut Workspace, path: Option<&RepoPath>) -> anyhow::Result<()> {
    if !workspace.policy.announces_itself() || workspace.view.session().is_some() || !workspace.view.has_state
    {
        return Ok(());
    }
    let edit = start(
        workspace,
        path.filter(|_| workspace.policy.collisions.publish).map(RepoPath::to_string),
        Claim::default(),
    );
    write::in_background(
        workspace,
        vec![write::op(workspace, edit, write::session_update(workspace, None, true))],
    )
}

/// Returns whether somebody else turns out to have one of them.
pub fn reserve(workspace: &mut Workspace, ids: &[Identifier], patience: Duration) -> anyhow::Result<bool> {
    let Some(first) = ids.first() else { return Ok(false) };
    let claim = Claim { wanted: ids.iter().cloned().map(Wanted::Id).collect(), ..Claim::default() };
    let edit = match workspace.view.session() {
        Some(_) => Edit::Claim(claim),
        None => start(workspace, Some(first.to_string()), claim),
    };
    let (notes, update) = (workspace.notes.len(), write::session_update(workspace, None, true));
    let written = write::submit_within(workspace, patience, edit.clone(), update.clone());
    // Nobody can be asked to run a commit again, so an open race is decided later, and its loser told.
    if matches!(written, Ok(Written::Contested)) {
        write::in_background(workspace, vec![write::op(workspace, edit, update)])?;
    }
    workspace.notes.truncate(notes);
    Ok(matches!(written, Ok(Written::Refused(Refusal::Held(_)))))
}
