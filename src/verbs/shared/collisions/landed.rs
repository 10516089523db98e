//! Finds the commits of a branch that the trunk has in another form, for `update` to leave out.

use std::collections::BTreeSet;

use super::look;
use crate::domain::work::stacked::landed_commits;
use crate::domain::work::{Answer, History, Stage};
use crate::domain::{BranchName, CommitId};
use crate::verbs::shared::session::close;
use crate::verbs::shared::workspace::Workspace;

/// The newest commits of `head` that `tip` has in another form. It fails where git cannot tell, as a partial clone may.
pub fn landed(workspace: &Workspace, head: &CommitId, tip: &CommitId) -> Answer<Vec<CommitId>> {
    const RELATIVES: usize = 10;
    let Workspace { repo, remotes, view, .. } = workspace;
    let find = || {
        let (listed, (local, tracking)) =
            (remotes.refs()?, repo.branches_and_tracking(remotes.trunk.remote())?);
        let recorded = view
            .board
            .work
            .iter()
            .filter_map(|work| work.pushed_tip().cloned())
            .chain(listed.vanished.into_values().flatten());
        let parents = crate::host::collisions::findings(repo).stacks.into_iter().map(|stack| stack.latest);
        let mut tips: BTreeSet<CommitId> = [listed.heads, local, tracking]
            .into_iter()
            .flat_map(|tips| tips.into_values())
            .chain(recorded)
            .chain(parents)
            .collect();
        for lacking in repo.lacking(tips.clone(), |tip| tip) {
            tips.remove(&lacking);
        }
        let graph = repo.graph(&tips.iter().chain([head]).collect::<Vec<_>>(), &[tip])?;

        let own: BTreeSet<&CommitId> = graph.commits_of(head).into_iter().collect();
        let later = tips.iter().filter(|tip| {
            !own.contains(tip) && graph.commits_of(tip).iter().any(|commit| own.contains(commit))
        });
        Ok::<_, crate::host::Error>(later.take(RELATIVES).cloned().collect::<Vec<_>>())
    };
    let unfetched =
        repo.lacking(view.board.work.iter().filter_map(|work| work.patches()), |patches| &patches.tip);
    landed_commits(*repo, head, tip, &find()?, &unfetched)
}

/// Returns a branch that has landed, but of which `head` has commits that are neither in `target` nor among the `landed`.
/// Its author may have dropped them, or left them for this branch to land, so they cannot simply be left out.
pub fn rewritten_parent(
    workspace: &Workspace,
    head: &CommitId,
    target: &CommitId,
    landed: &[&CommitId],
) -> anyhow::Result<Option<BranchName>> {
    let (repo, work) = (workspace.repo, look::own_key(workspace));
    let arrived = [landed, &[target]].concat();
    for stack in crate::host::collisions::findings(repo).stacks.into_iter().filter(|stack| stack.work == work)
    {
        if !repo.is_ancestor(&stack.tip, head)? || repo.count_beyond(&stack.tip, &arrived)? == 0 {
            continue;
        }
        let board = close::board_after_survey(workspace, |work| work.is_called(&stack.parent))?;
        let record = board.work.iter().rfind(|work| work.is_called(&stack.parent));
        if stack.landed.is_some() || record.is_some_and(|work| work.stage == Stage::Landed) {
            return Ok(Some(stack.parent));
        }
    }
    Ok(None)
}
