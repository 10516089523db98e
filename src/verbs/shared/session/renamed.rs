//! No hook runs when a branch is renamed, so its work follows when the branch is next used.

use super::write;
use crate::domain::BranchName;
use crate::domain::board::op::SessionUpdate;
use crate::domain::board::{Edit, Stage, Work};
use crate::domain::work::reflog;
use crate::verbs::shared::workspace::Workspace;

pub fn follow(workspace: &mut Workspace, branch: Option<&BranchName>) -> anyhow::Result<()> {
    let Some((from, to)) = branch.and_then(|branch| Some((former_name(workspace, branch)?, branch))) else {
        return Ok(());
    };
    let edit = Edit::Rename { from, to: to.to_owned() };
    write::in_background(workspace, vec![write::op(workspace, edit, SessionUpdate::default())])
}

/// The name under which the board knows the work of `branch`, if that is another. What git cannot tell moves nothing.
fn former_name(workspace: &Workspace, branch: &BranchName) -> Option<BranchName> {
    let Workspace { repo, view, remotes, .. } = workspace;
    write::topic(workspace, branch)?;
    if view.board.work_on(&remotes.clone, branch).is_some_and(|work| work.state.is_live()) {
        return None;
    }
    // The old name may be in use again. Without a commit to go by, the work stays with it.
    let may_be_it = |work: &&Work| {
        (&work.clone, work.abandoned) == (&remotes.clone, false)
            && work.state != Stage::Landed
            && work.branch != *branch
            && (work.tip().is_some() || repo.branch_tip(&work.branch).is_ok_and(|tip| tip.is_none()))
    };
    let names: Vec<_> =
        view.board.work.iter().filter(may_be_it).map(|work| (work.branch.as_str(), work.tip())).collect();
    (!names.is_empty()).then(|| reflog::former_name(*repo, branch, &names).ok()?)?.map(BranchName::from)
}
