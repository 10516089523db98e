//! Under `announce = "auto"`: opens the session and reserves numbers, so that nobody has to.

use std::time::Duration;

use super::own_work;
use super::write::{self, Written};
use crate::domain::board::op::Activity;
use crate::domain::board::{Claim, Edit, Refusal, Wanted};
use crate::domain::policy::Publish;
use crate::domain::policy::series::Identifier;
use crate::verbs::shared::workspace::Workspace;

/// Nobody has typed an intent, so the board gets none. Readers derive one from what they may see of the work.
pub fn start(claim: Claim) -> Edit {
    Edit::Start { intent: String::new(), claim }
}

/// Whether a session is to open by itself now. None does for work of which nothing may be published.
pub fn is_to_open(workspace: &Workspace) -> bool {
    workspace.policy.announces_itself()
        && workspace.view.session().is_none()
        && workspace.view.has_state
        && workspace.remotes.publish_setting(workspace.head.branch.as_ref()) != Publish::Off
}

/// Opens a session if one is to open, without waiting.
pub fn open(workspace: &mut Workspace) -> anyhow::Result<()> {
    if !is_to_open(workspace) {
        return Ok(());
    }
    let status = write::status(workspace, None, own_work::in_checkout(workspace, Activity::Entered));
    write::in_background(workspace, vec![write::submission(workspace, start(Claim::default()), &status)])
}

#[derive(Debug, PartialEq)]
pub enum Reservation {
    /// Also if the board could not be asked in time. It then decides later, and tells a loser.
    Made,
    TakenByAnother,
}

pub fn reserve(
    workspace: &mut Workspace,
    ids: &[Identifier],
    patience: Duration,
) -> anyhow::Result<Reservation> {
    if ids.is_empty() {
        return Ok(Reservation::Made);
    }
    let claim = Claim { wanted: ids.iter().cloned().map(Wanted::Id).collect(), ..Claim::default() };
    let edit = if workspace.view.session().is_some() { Edit::Claim(claim) } else { start(claim) };
    let status = write::status(workspace, None, own_work::in_checkout(workspace, Activity::Seen));
    let notes = workspace.notes.len();
    let written = write::submit_within(workspace, patience, edit.clone(), &status);
    if matches!(written, Ok(Written::Contested)) {
        write::in_background(workspace, vec![write::submission(workspace, edit, &status)])?;
    }
    workspace.notes.truncate(notes);
    Ok(match written {
        Ok(Written::Refused(Refusal::Held(_))) => Reservation::TakenByAnother,
        _ => Reservation::Made,
    })
}
