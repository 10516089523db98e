//! The steps that a look and a hook share.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use crate::domain::collisions::collision::{self, Collision, Merging};
use crate::domain::collisions::footprint::{Clash, FilePrint};
use crate::domain::collisions::piece::{Piece, Source};
use crate::domain::path::RepoPath;
use crate::domain::work::landing::landed_commits;
use crate::domain::{BranchName, CommitId};
use crate::host::Result;
use crate::host::cache::Cache;
use crate::host::git::footprints::{Content, Footprints};
use crate::verbs::shared::workspace::Workspace;

/// How each of `paths` is merged, by git's attributes and the policy.
pub fn merging<'p>(
    workspace: &Workspace,
    paths: impl IntoIterator<Item = &'p RepoPath>,
) -> Result<impl Fn(&RepoPath) -> Merging + 'static> {
    let mut known: HashMap<RepoPath, Merging> = workspace.repo.merging(paths)?;
    let shared =
        known.iter_mut().filter(|(path, _)| workspace.policy.board.shared_paths.matches(path.as_str()));
    shared.for_each(|(_, merging)| *merging = Merging::Settled);
    Ok(move |path: &RepoPath| known.get(path).copied().unwrap_or(Merging::Text))
}

/// Moves the piece's files onto its target's tip.
pub fn advance(footprints: &mut Footprints, piece: &mut Piece, tip: &CommitId) -> Result<()> {
    let moved = footprints.onto(&piece.lineage.base, &piece.files, tip)?;
    piece.meets_trunk = !moved.trunk.is_empty()
        && !collision::clashes(&piece.files, &moved.trunk, &|_| Merging::Text).is_empty();
    piece.moved = moved.files;
    Ok(())
}

/// Where `files`, which are from `base`, collide with what has landed up to `tip`.
pub fn against(
    workspace: &Workspace,
    footprints: &mut Footprints,
    base: &CommitId,
    files: &[FilePrint],
    tip: &CommitId,
) -> Result<Vec<Clash>> {
    let trunk = footprints.onto(base, files, tip)?.trunk;
    Ok(collision::clashes(files, &trunk, &merging(workspace, trunk.iter().map(|file| &file.path))?))
}

/// Where a change on `head` collides with the trunk. Commits that have landed in another form, as a parent's after
/// its squash, are no part of it; the newest of those is returned too.
pub fn with_trunk(
    workspace: &Workspace,
    footprints: &mut Footprints,
    (fork, head, content): (&CommitId, &CommitId, Content),
    tip: &CommitId,
) -> Result<(Vec<Clash>, Option<CommitId>)> {
    let mut from = |base: &CommitId| {
        let files = footprints.of(base, content)?;
        against(workspace, footprints, base, &files, tip)
    };
    let clashes = if fork == tip { Vec::new() } else { from(fork)? };
    if clashes.is_empty() || fork == head {
        return Ok((clashes, None));
    }
    match landed_cached(workspace, head, tip).first() {
        Some(landed) => Ok((from(landed)?, Some(landed.clone()))),
        None => Ok((clashes, None)),
    }
}

/// `trunk` is the trunk's label, and `target` the exempt branch that stands in its place, if one does.
pub fn trunk_collision(clash: &Clash, trunk: &str, target: &str) -> Option<Collision> {
    let branch = Some(BranchName::from(target)).filter(|target| !target.is_empty());
    let with = branch.as_deref().unwrap_or(trunk).to_owned();
    Some(Collision {
        with,
        branch,
        ..Collision::new(clash, &Piece { source: Source::Trunk, ..Piece::default() })?
    })
}

pub fn landed_cached(workspace: &Workspace, head: &CommitId, tip: &CommitId) -> Arc<Vec<CommitId>> {
    let (mut cache, key) =
        (Cache::open(&workspace.repo.state, "landed-commits", 4 << 10), format!("{head} {tip}"));
    cache.get(&key).unwrap_or_else(|| cache.put(&key, landed(workspace, head, tip)))
}

/// The newest commits of `head` that `tip` has in another form. A partial clone may not be able to tell.
pub fn landed(workspace: &Workspace, head: &CommitId, tip: &CommitId) -> Vec<CommitId> {
    const RELATIVES: usize = 10;
    let Workspace { repo, remotes, view, .. } = workspace;
    let find = || {
        let (listed, (local, tracking)) =
            (remotes.refs()?, repo.branches_and_tracking(remotes.trunk.remote())?);
        let recorded = view
            .board
            .work
            .iter()
            .filter_map(|work| work.pushed.clone())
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
        repo.lacking(view.board.work.iter().filter_map(|work| work.patches.as_ref()), |patches| &patches.tip);
    landed_commits(*repo, head, tip, &find().unwrap_or_default(), &unfetched).unwrap_or_default()
}
