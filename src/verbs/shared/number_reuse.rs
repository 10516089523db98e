//! Backlog.md gives the number of an archived task out again. This finds the new task where the trunk does not have it yet.

use crate::domain::CommitId;
use crate::domain::awaiting::sight::{Reuse, TrunkSight};
use crate::domain::board::Wanted;
use crate::domain::tasks::Standing;
use crate::host::workplans::{self, Snapshot};
use crate::verbs::shared::workspace::Workspace;

/// Looks for a new task with the number of one that is archived on a trunk: on the other trunks, in the checkout and
/// among the board's reservations. `standings` has the task with that number on each trunk.
pub fn find(workspace: &Workspace, id: &str, standings: &[(TrunkSight, Standing)]) -> anyhow::Result<Reuse> {
    let archived = standings.iter().find(|(_, task)| task.is_archived);
    let Some((TrunkSight { tip: Some(archive_tip), .. }, archived)) = archived else {
        return Ok(Reuse::NotSeen);
    };
    for (trunk, task) in standings {
        if is_successor(workspace, task, trunk.tip.as_ref(), archived, archive_tip)? {
            return Ok(Reuse::Seen(format!("a new task on {} has its number", trunk.label)));
        }
    }
    let here = workplans::load(workspace.repo, &workspace.policy, Snapshot::WorkTree)?;
    if let Some(task) = here.standing(id)
        && is_successor(workspace, &task, workspace.head.commit.as_ref(), archived, archive_tip)?
    {
        return Ok(Reuse::Seen("a new task in this checkout has its number".to_owned()));
    }
    Ok(reservation(workspace, archived))
}

/// Whether `task`, which was found at or on top of the commit `tip`, has taken the number of `archived`.
pub fn is_successor(
    workspace: &Workspace,
    task: &Standing,
    tip: Option<&CommitId>,
    archived: &Standing,
    archive_tip: &CommitId,
) -> anyhow::Result<bool> {
    if task.is_archived || !archived.is_archived {
        return Ok(false);
    }
    let fork = tip.map(|tip| workspace.repo.fork(tip, archive_tip)).transpose()?.flatten();
    let at_fork = match &fork {
        Some(fork) => {
            workplans::load(workspace.repo, &workspace.policy, Snapshot::Commit(fork))?.standing(&task.id)
        }
        None => None,
    };
    Ok(task.succeeds(archived, at_fork.as_ref()))
}

fn reservation(workspace: &Workspace, archived: &Standing) -> Reuse {
    let Workspace { policy, view, .. } = workspace;
    let number = policy.identifiers.iter().find_map(|series| {
        series.identify(&format!("{}/tasks/{}", policy.backlog_of(series)?, archived.file_name()))
    });
    let Some(number) = number.filter(|_| policy.board.enabled) else { return Reuse::NotSeen };
    // No worker has an empty id, so the waiter's own reservation counts too.
    let holders = view.holdings().conflicts("", &Wanted::Id(number), &view.target);
    match (holders.first(), view.answer.reason()) {
        (Some(conflict), _) => Reuse::Seen(format!("{} has reserved its number", conflict.holder.name)),
        (None, Some(reason)) => Reuse::Unverified(reason.to_owned()),
        (None, None) => Reuse::NotSeen,
    }
}
