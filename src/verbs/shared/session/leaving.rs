//! Withdraws what a clone has put on the board, for `uninstall`.

use super::write::{self, Written};
use crate::domain::board::Edit;
use crate::domain::board::publish::Status;
use crate::domain::note::Note;
use crate::verbs::shared::workspace::Workspace;

/// Whether this clone has published anything, or has something that waits to be published.
pub fn has_entries(workspace: &Workspace) -> bool {
    let view = &workspace.view;
    let has_session = view.board.sessions.iter().any(|session| session.clone == view.worker.clone);
    view.has_written || view.has_queue || has_session
}

/// Takes this clone's sessions and unpushed work off the board. What stays there is in the workspace's notes.
pub fn leave_board(workspace: &mut Workspace) -> anyhow::Result<()> {
    workspace.remotes.set_footprints(None)?;
    workspace.ask(workspace.policy.trunk.fetch_timeout, None)?;
    let written = write::submit(workspace, Edit::Leave, &Status::default());
    workspace.notes.clear();
    let view = &workspace.view;
    let obstacle = match written {
        Ok(Written::Done { published: true, .. }) => None,
        Ok(_) => Some(
            view.answer.reason().or(view.unwritable.as_deref()).unwrap_or("the remote is slow").to_owned(),
        ),
        Err(fault) => Some(fault.to_string()),
    };
    let in_review = view.board.work_of_clone(&view.worker.clone).filter(|work| work.stage.is_live());
    let holding = in_review.filter(|work| !work.tasks.is_empty() || !work.ids.is_empty());
    workspace.notes.extend(holding.map(|work| Note::StaysInReview(work.label())));
    workspace
        .notes
        .extend(obstacle.map(|cause| Note::NotWithdrawn("this clone's sessions and claims", cause)));
    Ok(())
}

/// Deletes this clone's ref, which carries its footprints. Call it once no job is left to write the ref again.
pub fn delete_footprints(workspace: &mut Workspace) {
    let remotes = &workspace.remotes;
    let obstacle = match workspace.view.answer.reason() {
        Some(reason) => Some(reason.to_owned()),
        None => match remotes.set_footprints(None).and_then(|_| remotes.delete_clone_ref()) {
            Ok(true) => None,
            Ok(false) => Some("the remote does not let its ref be deleted".to_owned()),
            Err(fault) => Some(fault.to_string()),
        },
    };
    workspace.notes.extend(obstacle.map(|cause| Note::NotWithdrawn("this clone's footprints", cause)));
}
