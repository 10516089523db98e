//! Keeps a record with its branch through renames, and parts them when the name has gone to other work.

use super::{own_work, write};
use crate::domain::board::op::Activity;
use crate::domain::board::publish::Submission;
use crate::domain::work::{Answer, Details, Kind, Place, Work, identity};
use crate::domain::{BranchName, CommitId};
use crate::host::git::Head;
use crate::verbs::shared::workspace::Workspace;

/// Does so for the branch that is checked out.
pub fn follow_checkout(workspace: &mut Workspace) -> anyhow::Result<()> {
    match workspace.head.clone() {
        Head { branch: Some(branch), commit: Some(tip) } => follow(workspace, &branch, &tip),
        _ => Ok(()),
    }
}

pub fn follow(workspace: &mut Workspace, branch: &BranchName, tip: &CommitId) -> anyhow::Result<()> {
    // What git cannot tell moves no record.
    match relocation(workspace, branch, tip) {
        Ok(Some(submission)) => write::in_background(workspace, vec![submission]),
        Ok(None) | Err(_) => Ok(()),
    }
}

fn relocation(workspace: &Workspace, branch: &BranchName, tip: &CommitId) -> Answer<Option<Submission>> {
    let Workspace { repo, view, remotes, .. } = workspace;
    let (Some(trunk), None) = (workspace.last_trunk(), workspace.targets().of_base(branch)) else {
        return Ok(None);
    };
    let here = Place::Branch(branch.clone());
    let Some(work) = view.work_at(&here) else {
        let own: Vec<&Work> = view.board.work_of_clone(&remotes.clone).collect();
        return Ok(
            identity::carried_on(*repo, &own, branch, tip)?.map(|work| moved(workspace, work, Some(here)))
        );
    };
    let may_be_cut_again = work.has_commits() && work.tip() != Some(tip) && !repo.has_committed_last(branch);
    if !may_be_cut_again || !identity::was_cut_again(*repo, work, branch, &trunk.branch)? {
        return Ok(None);
    }
    let new_name = identity::renamed_to(*repo, branch, work.tip(), &repo.branches()?)?;
    Ok(Some(moved(workspace, work, new_name.map(Place::Branch))))
}

/// Returns the submission by which `work` goes on at another `place`, or at none.
pub(super) fn moved(workspace: &Workspace, work: &Work, place: Option<Place>) -> Submission {
    let details = Details { place, kind: Kind::Topic, ..Details::of(work) };
    write::correction(
        workspace,
        work,
        own_work::with_details(workspace, work.id.clone(), details, Activity::Seen),
    )
}
