//! Takes the footprint of every piece of work, from all sources.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::look::Scope;
use super::sources::{self, Candidate, Sources};
use super::{Unverified, compare};
use crate::domain::collisions::found::Seen;
use crate::domain::collisions::lineage::{self, Commits, Graph, abbreviated};
use crate::domain::collisions::piece::{Piece, Source};
use crate::domain::collisions::published;
use crate::domain::work::{History, reflog};
use crate::domain::{BranchName, CommitId, time};
use crate::host::cache::Cache;
use crate::host::git::Repo;
use crate::host::git::footprints::{Content, Footprints};
use crate::host::{Error, Result};
use crate::verbs::shared::target::{self, Targets};
use crate::verbs::shared::workspace::Workspace;

/// With more worktrees than this, a look reads only its own and those that asked for it.
const WORKTREES_READ: usize = 8;
const FORMER: usize = 200;

/// A candidate with its footprint.
pub struct TracedCandidate {
    pub candidate: Candidate,
    /// Its merge base with its target.
    pub fork: CommitId,
}

impl TracedCandidate {
    pub fn content(&self) -> Content<'_> {
        match &self.candidate.worktree {
            Some(worktree) if self.candidate.piece.is_dirty => Content::WorkTree(worktree),
            _ => Content::Commit(&self.candidate.piece.tip),
        }
    }
}

/// What a local branch's reflog says: the commits that it has made or began as, whether it still has them or not, and the branch
/// that it was cut from, with the commit, if that is one of its `unlanded` ones.
pub fn past(repo: &Repo, branch: &BranchName, unlanded: &[&CommitId]) -> Result<Past> {
    let entries = repo.reflog(&[&format!("refs/heads/{branch}")], FORMER)?;
    let made = entries
        .iter()
        .filter(|entry| entry.is_work() || entry.is_copy_of(branch))
        .map(|entry| abbreviated(&entry.commit));
    let first = entries.last().map(|first| first.commit.clone()).filter(|first| unlanded.contains(&first));
    let parent = if first.is_some() { reflog::cut_from(repo, branch)? } else { None };
    Ok((made.collect(), parent.filter(|parent| parent != branch).zip(first)))
}

type Past = (Commits, Option<(BranchName, CommitId)>);

/// Gives each candidate its target and its lineage. Those that have none are left out.
pub fn trace(workspace: &Workspace, sources: &mut Sources, seen: &Seen) -> Result<Vec<TracedCandidate>> {
    let (repo, mut candidates) = (workspace.repo, std::mem::take(&mut sources.candidates));
    let tips: Vec<&CommitId> = candidates.iter().map(|candidate| &candidate.piece.tip).collect();
    let graph = |tip: &CommitId| repo.graph(&tips, &[tip, &sources.targets[""]]);
    let graphs: BTreeMap<&str, Graph> =
        sources.targets.iter().map(|(name, tip)| Ok((name.as_str(), graph(tip)?))).collect::<Result<_>>()?;
    let mut pasts: Cache<Past> = Cache::open(&repo.state, "reflogs", 16 << 10);
    // The branch that a commit is the tip of: the one on which it was made, or else one of the remote's.
    let (mut owners, mut earlier): (HashMap<CommitId, BranchName>, _) = (HashMap::new(), seen.tips.clone());
    find_targets(workspace, &mut candidates, &sources.targets, &graphs);
    for Candidate { piece, name, .. } in &mut candidates {
        let Some(name) = name.as_ref().filter(|_| graphs[""].has(&piece.tip)) else { continue };
        if piece.source == Source::Branch {
            piece.lineage.former = seen.commits.get(name.as_str()).cloned().unwrap_or_default();
            owners.entry(piece.tip.clone()).or_insert(name.clone());
        } else {
            let key = format!("{name} {}", piece.tip);
            let unlanded = graphs[""].commits_of(&piece.tip);
            let read = |pasts: &mut Cache<_>| past(repo, name, &unlanded).map(|past| pasts.put(&key, past));
            let (made, cut) = (*pasts.get(&key).map_or_else(|| read(&mut pasts), Ok)?).clone();
            (piece.lineage.former, piece.lineage.cut_from) = (made, cut.clone().map(|(parent, _)| parent));
            earlier.extend(cut.map(|(parent, commit)| (commit, parent)));
            if piece.lineage.former.contains(&abbreviated(&piece.tip)) {
                owners.insert(piece.tip.clone(), name.clone());
            }
        }
    }
    // A parent may have gone on since another branch was stacked on it.
    let branches: HashSet<BranchName> = owners.values().cloned().collect();
    for (commit, branch) in earlier.into_iter().filter(|(_, branch)| branches.contains(branch)) {
        owners.entry(commit).or_insert(branch);
    }
    name_parents(&candidates, &graphs[""], &mut owners);
    let mut bearers: HashMap<&CommitId, HashSet<String>> = HashMap::new();
    for Candidate { piece, .. } in &candidates {
        for commit in graphs[""].commits_of(&piece.tip) {
            bearers.entry(commit).or_default().insert(piece.name().to_owned());
        }
    }
    let (mut taken, mut forks) =
        (Vec::new(), Cache::<Option<CommitId>>::open(&repo.state, "forks", 16 << 10));
    for mut candidate in candidates {
        let piece = &candidate.piece;
        let mut unverified = |reason: &str| sources.unverified.push(Unverified::new(piece.name(), reason));
        let Some(graph) = graphs.get(piece.target.as_str()) else {
            unverified(&format!("it is bound for {}, which is not here", piece.target));
            continue;
        };
        let Some(reach) = graph.reach(&piece.tip) else {
            unverified(&format!("it has more than {} unlanded commits", lineage::COMMITS));
            continue;
        };
        let target = &sources.targets[piece.target.as_str()];
        // The graph ends at the trunk too, whose commits an exempt branch may lack, and come to have.
        let is_in_target = |fork: &CommitId| piece.target.is_empty() || graphs[""].has(fork);
        let is_lasting = reach.forks.iter().all(|fork| is_in_target(fork));
        let key = format!("{:?} {}", reach.forks, if is_lasting { piece.target.as_str() } else { target });
        let fork = match Vec::from_iter(&reach.forks)[..] {
            [] => None,
            [only] if is_lasting => Some((*only).to_owned()),
            _ => (*forks
                .get(&key)
                .unwrap_or_else(|| forks.put(&key, repo.merge_base(&piece.tip, target).ok().flatten())))
            .clone(),
        };
        let Some(fork) = fork else {
            // Otherwise it is another project, such as a site's pages.
            if repo.is_shallow() {
                unverified("this shallow clone lacks where it forked; `git fetch --unshallow` brings that");
            }
            continue;
        };
        let pushed_as = candidate.name.as_ref().and_then(|name| {
            workspace.view.board.work_on(&workspace.remotes.clone, name)?.pushed_as.as_ref()
        });
        let is_another =
            |owner: &&BranchName| candidate.name.as_ref() != Some(owner) && pushed_as != Some(owner);
        let mut lineage =
            graph.lineage(&reach, &fork, |commit| owners.get(commit).filter(is_another).cloned());
        lineage.former = (&piece.lineage.former - &lineage.commits)
            .difference(&lineage.below)
            .take(FORMER)
            .copied()
            .collect();
        // A parent that has been squashed and merged in again ties its branches together no longer.
        let is_shared = |commit: &&&CommitId| bearers.get(**commit).is_some_and(|names| names.len() > 1);
        if lineage.parent.is_none()
            && reach.forks.len() > 1
            && let Some(shared) = reach.commits.iter().find(is_shared)
        {
            let landed = compare::landed_cached(workspace, shared, target);
            for commit in landed.iter().flat_map(|landed| graph.commits_of(landed)) {
                lineage.commits.remove(&abbreviated(commit));
            }
        }
        lineage.cut_from.clone_from(&piece.lineage.cut_from);
        candidate.piece.lineage = lineage;
        taken.push(TracedCandidate { candidate, fork });
    }
    // An old copy of part of another branch is no work of its own.
    let is_owner = |TracedCandidate { candidate, .. }: &TracedCandidate| {
        owners.get(&candidate.piece.tip).is_some_and(|owner| candidate.name.as_ref() == Some(owner))
    };
    let owned: Commits = taken
        .iter()
        .filter(|taken| is_owner(taken))
        .flat_map(|taken| &taken.candidate.piece.lineage.commits)
        .copied()
        .collect();
    taken.retain(|taken| {
        is_owner(taken)
            || taken.candidate.is_followed()
            || !owned.contains(&abbreviated(&taken.candidate.piece.tip))
    });
    Ok(taken)
}

/// As `target::of` does by history, but for many branches at once.
fn find_targets(
    workspace: &Workspace,
    candidates: &mut [Candidate],
    targets: &Targets,
    graphs: &BTreeMap<&str, Graph>,
) {
    let mut forked = Vec::new();
    for Candidate { piece, has_target, .. } in candidates.iter_mut().filter(|_| targets.len() > 1) {
        if *has_target || !piece.target.is_empty() {
            continue;
        }
        let reaches = graphs.iter().filter_map(|(name, graph)| Some((name, graph.reach(&piece.tip)?)));
        match reaches.min_by_key(|(_, reach)| reach.commits.len()) {
            Some((name, _)) if !name.is_empty() => piece.target = name.to_string(),
            Some((_, reach)) if reach.forks.len() == 1 => {
                forked.extend(reach.forks.first().map(|fork| (*fork).to_owned()).map(|fork| (fork, piece)));
            }
            _ => {}
        }
    }
    let forks: Vec<CommitId> = forked.iter().map(|(fork, _)| fork.clone()).collect();
    let homes = target::targets_containing(workspace, targets, "", forks.iter().collect());
    for (fork, piece) in forked {
        piece.target = homes.get(&fork).cloned().unwrap_or_default();
    }
}

/// A branch that one is known to be stacked on is taken for the parent of all that share its commits.
fn name_parents(candidates: &[Candidate], graph: &Graph, owners: &mut HashMap<CommitId, BranchName>) {
    let mut parents: BTreeMap<&CommitId, BranchName> = BTreeMap::new();
    for Candidate { piece, name, .. } in candidates {
        let owned =
            graph.commits_of(&piece.tip).into_iter().filter_map(|commit| Some((commit, owners.get(commit)?)));
        parents.extend(
            owned
                .filter(|(_, owner)| name.as_ref() != Some(owner))
                .map(|(commit, owner)| (commit, owner.clone())),
        );
    }
    // The lowest of a stack comes first, and so keeps its own.
    let mut parents: Vec<_> =
        parents.into_iter().map(|(tip, parent)| (graph.commits_of(tip), parent)).collect();
    parents.sort_by_key(|(commits, _)| commits.len());
    for (commits, parent) in parents {
        for commit in commits {
            owners.entry(commit.clone()).or_insert(parent.clone());
        }
    }
}

/// Fills in each one's files. Those whose files cannot be read are left out.
pub fn take_footprints(
    workspace: &Workspace,
    footprints: &mut Footprints,
    taken: Vec<TracedCandidate>,
    (scope, seen): (&Scope, &Seen),
    unverified: &mut Vec<Unverified>,
) -> Vec<TracedCandidate> {
    let pieces = taken.iter().map(|taken| &taken.candidate.piece);
    let committed = footprints.of_commits(
        &pieces.map(|piece| (piece.lineage.base.as_str(), piece.tip.as_str())).collect::<Vec<_>>(),
    );
    let reads_all = scope.is_thorough
        || taken.iter().filter(|taken| taken.candidate.worktree.is_some()).count() <= WORKTREES_READ;
    let mut printed = Vec::new();
    for (mut taken, committed) in taken.into_iter().zip(committed) {
        let Candidate { piece, worktree, .. } = &mut taken.candidate;
        let before = seen
            .own
            .get(piece.key())
            .filter(|before| (&before.tip, &before.lineage.base) == (&piece.tip, &piece.lineage.base));
        let files = committed.map_err(Error::Other).and_then(|committed| {
            let is_wanted = |worktree: &Repo| {
                reads_all
                    || worktree.top == workspace.repo.top
                    || scope.folders.contains(&sources::folder(worktree))
            };
            let files = match (worktree.as_ref(), before) {
                (None, _) => committed.to_vec(),
                (Some(worktree), Some(before)) if !is_wanted(worktree) => before.files.clone(),
                (Some(worktree), _) => {
                    footprints.of(&piece.lineage.base, Content::WorkTree(worktree))?.to_vec()
                }
            };
            Ok((files != *committed, files))
        });
        match files {
            Ok(files) => (piece.is_dirty, piece.files) = files,
            Err(fault) => {
                unverified.push(Unverified::new(piece.name(), fault));
                continue;
            }
        }
        if piece.is_dirty {
            piece.at = before
                .filter(|before| before.files == piece.files)
                .map_or(workspace.view.terms.now, |before| before.at);
        }
        let is_old = time::since(workspace.view.terms.now, piece.at) > workspace.policy.board.max_branch_age;
        if piece.is_dirty || !is_old || piece.folder == Some(sources::folder(workspace.repo)) {
            printed.push(taken);
        }
    }
    printed
}

/// What other clones have published of their unpushed work.
pub fn from_board(workspace: &Workspace, unverified: &mut Vec<Unverified>) -> Vec<Piece> {
    let (view, documents, mut pieces) = (&workspace.view, workspace.remotes.footprints(), Vec::new());
    for (clone, document) in documents.latest().into_iter().flat_map(|(documents, _)| documents) {
        let is_live = |piece: &Piece| {
            let work = piece.branch.as_ref().and_then(|branch| view.board.work_on(clone, branch));
            time::since(view.terms.now, piece.at) <= workspace.policy.board.max_branch_age
                && work.is_none_or(|work| work.state.is_live() || !work.abandoned && piece.at > work.at)
        };
        match document.clone().and_then(|bytes| published::decode(&bytes)) {
            Ok(published) => pieces.extend(published.into_iter().filter(is_live).map(|piece| {
                let is_stale = piece.is_dirty && time::since(view.terms.now, piece.at) > view.terms.lease;
                Piece { is_stale, ..piece }
            })),
            Err(reason) => {
                let name = view
                    .board
                    .sessions
                    .iter()
                    .rfind(|session| session.clone == *clone)
                    .map_or(clone.as_str(), |session| &session.name);
                unverified.push(Unverified::new(format!("the footprint of {name}"), reason));
            }
        }
    }
    let cut = pieces.iter().filter(|piece| piece.omitted > 0);
    unverified.extend(cut.map(|piece| {
        Unverified::new(piece.name(), format!("{} of its files did not fit on the board", piece.omitted))
    }));
    pieces
}

/// What this clone should publish: its announced work that the remote does not show.
pub fn to_publish(
    footprints: &mut Footprints,
    taken: &[TracedCandidate],
    pushed: &[&CommitId],
) -> Result<Option<Vec<u8>>> {
    let mut pieces = Vec::new();
    for taken in taken.iter().filter(|taken| taken.candidate.is_announced) {
        let mut piece = taken.candidate.piece.clone();
        if !piece.is_unlanded() && !piece.meets_trunk || !piece.is_dirty && pushed.contains(&&piece.tip) {
            continue;
        }
        // Others must have the commit that it is taken from.
        if piece.lineage.base != taken.fork && !pushed.contains(&&piece.lineage.base) {
            piece.files = footprints.of(&taken.fork, taken.content())?.to_vec();
            piece.lineage.commits.append(&mut piece.lineage.below);
            (piece.lineage.base, piece.lineage.parent) = (taken.fork.clone(), None);
        }
        pieces.push(piece);
    }
    Ok(published::encode(pieces))
}
