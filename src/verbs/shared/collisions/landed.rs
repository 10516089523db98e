//! Finds the commits of a branch that the trunk has in another form, for `update` to leave out.

use std::collections::BTreeSet;

use crate::domain::CommitId;
use crate::domain::work::Answer;
use crate::domain::work::stacked::landed_commits;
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
