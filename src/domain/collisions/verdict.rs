//! git's verdict on two pieces: they collide if merging one into the target and then the other conflicts, in either
//! order.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::clash::{Certainty, Clash, Kind};
use super::footprint::{Change, Hunk};
use super::placing::Placed;
use super::ranges;
use super::repository::{Memory, Repository};
use super::standing::Assessed;
use crate::domain::CommitId;
use crate::domain::diff::Blobs;
use crate::domain::path::RepoPath;
use crate::domain::work::Answer;
use crate::domain::work::merging::{Cause, Conflict, Merge};

/// In one merge, the lines are found for so many files. The rest conflict somewhere.
const FILES_EXPLAINED: usize = 500;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    /// As the first piece sees them, and as the second does.
    pub clashes: [Vec<Clash>; 2],
    /// The files in which git merges lines of both.
    pub blended: BTreeSet<RepoPath>,
    /// Whether git has a conflict that neither has with the target, even one that is no collision.
    pub has_conflict: bool,
}

/// Which of a merge's two commits is ours.
#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    First,
    Second,
}

/// The verdict on each of `pairs`. All their pieces have a commit, and have been merged with their target.
pub fn judge(
    git: &dyn Repository,
    memory: &dyn Memory,
    pairs: &[[&Assessed; 2]],
) -> Vec<Answer<Arc<Verdict>>> {
    let key = |[one, other]: &[&Assessed; 2]| format!("{} {}", one.standing.version, other.standing.version);
    let remembered: Vec<_> = pairs.iter().map(|pair| memory.verdict(&key(pair))).collect();
    let unknown: BTreeMap<String, &[&Assessed; 2]> = pairs
        .iter()
        .zip(&remembered)
        .filter(|(_, verdict)| verdict.is_none())
        .map(|(pair, _)| (key(pair), pair))
        .collect();
    let landed = land(git, unknown.values().copied().flatten().copied());
    let plans: Vec<_> = unknown.values().map(|pair| plan(pair, &landed)).collect();
    let asked: Vec<_> = plans.iter().flatten().flatten().cloned().collect();
    let mut merges = git.merge(&asked).into_iter();
    let mut new: HashMap<String, Answer<Arc<Verdict>>> = HashMap::new();
    for ((key, pair), plan) in unknown.into_iter().zip(plans) {
        let verdict = plan.and_then(|plan| {
            let merges: Vec<Answer<Merge>> = merges.by_ref().take(plan.len()).collect();
            conclude(git, pair, &merges.into_iter().collect::<Answer<Vec<Merge>>>()?)
        });
        let verdict = verdict.map(|verdict| memory.keep_verdict(&key, verdict));
        new.insert(key, verdict);
    }
    pairs
        .iter()
        .zip(remembered)
        .map(|(pair, known)| known.map_or_else(|| new[&key(pair)].clone(), Ok))
        .collect()
}

fn content(work: &Assessed) -> &CommitId {
    work.piece.commit().unwrap_or(&work.piece.tip)
}

fn is_current(work: &Assessed) -> bool {
    work.piece.lineage.forks[0] == work.standing.target_tip
}

/// For the version of each standing, the commit that the target would be at if that piece landed now.
fn land<'a>(
    git: &dyn Repository,
    works: impl Iterator<Item = &'a Assessed>,
) -> HashMap<&'a str, Answer<CommitId>> {
    let mut landed = HashMap::new();
    let mut to_merge = BTreeMap::new();
    for work in works {
        let version = work.standing.version.as_str();
        match &work.standing.merge {
            Some(merge) => drop(landed.insert(version, Ok(merge.clone()))),
            None if is_current(work) => drop(landed.insert(version, Ok(content(work).clone()))),
            None => drop(to_merge.insert(version, (work.standing.target_tip.clone(), content(work).clone()))),
        }
    }
    let merges = git.merge(&Vec::from_iter(to_merge.values().cloned()));
    for ((version, (tip, content)), merge) in to_merge.into_iter().zip(merges) {
        landed.insert(version, merge.and_then(|merge| git.private_commit(&merge.tree, &[&tip, &content])));
    }
    landed
}

/// Whether the files in which one of the two conflicts with the target are judged by merging the two directly. Their
/// footprints would both hold the commits that they share.
pub fn merges_directly([one, other]: &[&Assessed; 2]) -> bool {
    one.piece.lineage.shares_commits(&other.piece.lineage)
        && !(one.standing.conflicted.is_empty() && other.standing.conflicted.is_empty())
}

/// The merges that `conclude` needs.
fn plan(
    pair: &[&Assessed; 2],
    landed: &HashMap<&str, Answer<CommitId>>,
) -> Answer<Vec<(CommitId, CommitId)>> {
    let [one, other] = *pair;
    let mut merges = vec![(landed[one.standing.version.as_str()].clone()?, content(other).clone())];
    // If both have the target's tip, the two orders are one merge.
    if !is_current(one) || !is_current(other) {
        merges.push((landed[other.standing.version.as_str()].clone()?, content(one).clone()));
    }
    if merges_directly(pair) {
        merges.push((content(one).clone(), content(other).clone()));
    }
    Ok(merges)
}

/// The files in which one of the two conflicts with the target, under all their names.
pub fn stale_paths<'a>(pair: &[&'a Assessed; 2]) -> BTreeSet<&'a RepoPath> {
    let mut stale: BTreeSet<&RepoPath> = BTreeSet::new();
    for work in pair {
        stale.extend(&work.standing.conflicted);
        stale.extend(work.standing.clashes.iter().map(|clash| &clash.path));
    }
    if !stale.is_empty() {
        let files = pair.iter().flat_map(|work| &work.standing.files);
        let renamed: Vec<&Placed> =
            files.filter(|file| file.paths().any(|path| stale.contains(path))).collect();
        stale.extend(renamed.into_iter().flat_map(Placed::paths));
    }
    stale
}

fn conclude(git: &dyn Repository, pair: &[&Assessed; 2], merges: &[Merge]) -> Answer<Verdict> {
    let (orders, direct) = merges.split_at(merges.len() - usize::from(merges_directly(pair)));
    let stale = stale_paths(pair);
    let is_old = |path: &RepoPath| pair.iter().any(|work| work.standing.conflicted.contains(path));
    let mut verdict = Verdict {
        has_conflict: orders
            .iter()
            .flat_map(|merge| &merge.conflicts)
            .any(|conflict| !is_old(&conflict.path)),
        ..Verdict::default()
    };
    let common = ranges::common_files(&pair[0].standing.files, &pair[1].standing.files);
    let common: BTreeSet<&RepoPath> = common
        .into_iter()
        .filter(|(one, other)| !one.own.has_same_result(&other.own))
        .flat_map(|(one, other)| one.paths().chain(other.paths()))
        .collect();
    let blended = orders.iter().flat_map(|merge| &merge.blended);
    verdict.blended =
        blended.filter(|path| common.contains(path) && !stale.contains(path)).cloned().collect();

    // Each side is explained first by the merge in which it comes second, because that has its own files unchanged.
    let sides = [[(1, Side::Second), (0, Side::First)], [(0, Side::Second), (1, Side::First)]];
    for (ours, orders_and_sides) in sides.into_iter().enumerate() {
        let explain = |conflicts: &[Conflict], side| {
            explain(git, conflicts, side, &pair[ours].standing.files, &pair[1 - ours].standing.files)
        };
        let mut explained = BTreeSet::new();
        for (order, side) in orders_and_sides {
            let conflicts = orders.get(order).into_iter().flat_map(|merge| &merge.conflicts);
            let conflicts = conflicts.filter(|conflict| !stale.contains(&conflict.path));
            let new: Vec<_> =
                conflicts.filter(|conflict| explained.insert(&conflict.path)).cloned().collect();
            verdict.clashes[ours].extend(explain(&new, side)?);
        }
        let conflicts = direct.iter().flat_map(|merge| &merge.conflicts);
        let is_wanted = |path: &RepoPath| stale.contains(path) && common.contains(path);
        let conflicts: Vec<_> = conflicts.filter(|conflict| is_wanted(&conflict.path)).cloned().collect();
        verdict.clashes[ours].extend(explain(&conflicts, [Side::First, Side::Second][ours])?);
        tidy(&mut verdict.clashes[ours]);
    }
    Ok(verdict)
}

fn tidy(clashes: &mut Vec<Clash>) {
    clashes.sort_by(|a, b| (&a.path, a.lines).cmp(&(&b.path, b.lines)));
    clashes.dedup_by(|a, b| (&a.path, a.lines) == (&b.path, b.lines));
}

/// Words git's `conflicts` as clashes of the change `ours` with the change `theirs`: under our names for the files, and
/// with our lines.
pub fn explain(
    git: &dyn Repository,
    conflicts: &[Conflict],
    side: Side,
    ours: &[Placed],
    theirs: &[Placed],
) -> Answer<Vec<Clash>> {
    if conflicts.is_empty() {
        return Ok(Vec::new());
    }
    let mut our_names: HashMap<&RepoPath, &RepoPath> = HashMap::new();
    for file in ours {
        our_names.extend(file.paths().map(|path| (path, file.own.current_path())));
    }
    for file in theirs {
        let name = file.paths().find_map(|path| our_names.get(path).copied());
        if let Some((renamed, name)) = file.own.renamed_to.as_ref().zip(name) {
            our_names.entry(renamed).or_insert(name);
        }
    }
    let mut clashes = Vec::new();
    for (place, conflict) in conflicts.iter().enumerate() {
        git.check_deadline()?;
        let mut names = [&conflict.path].into_iter().chain(&conflict.related);
        let path = names.find_map(|path| our_names.get(path).copied()).unwrap_or(&conflict.path);
        let kind = match (conflict.cause, &conflict.versions) {
            (Cause::Folder, _) => Kind::Folder,
            (Cause::Renames, _) => Kind::Rename,
            (_, [None, Some(_), Some(_)]) => Kind::Add,
            (Cause::Unmergeable, [Some(_), Some(_), Some(_)] | [None, ..]) => Kind::Binary,
            (_, [Some(_), Some(_), Some(_)]) => Kind::Lines,
            _ => Kind::Delete,
        };
        let mut found = Vec::new();
        if kind == Kind::Lines && place < FILES_EXPLAINED {
            found = line_clashes(git, conflict, side, path);
        }
        if found.is_empty() {
            found.push(Clash::whole(path, kind, Certainty::Certain));
        }
        clashes.extend(found);
    }
    tidy(&mut clashes);
    Ok(clashes)
}

/// Our hunks that meet theirs in a file that git could not merge. Empty if the lines cannot be told.
fn line_clashes(git: &dyn Repository, conflict: &Conflict, side: Side, path: &RepoPath) -> Vec<Clash> {
    let [base, first, second] = &conflict.versions;
    let (ours, theirs) = if side == Side::First { (first, second) } else { (second, first) };
    let change = |version: &Option<_>| git.print(&Blobs::between(path, base.clone(), version.clone())).change;
    let (Change::Lines(ours), Change::Lines(theirs)) = (change(ours), change(theirs)) else {
        return Vec::new();
    };
    let clashes: Vec<Clash> =
        ours.iter().filter_map(|hunk| ranges::hunk_clash(path, hunk, &theirs)).collect();
    if !clashes.is_empty() {
        return clashes;
    }
    // Among repeated lines, git's diff has placed an edit elsewhere than ours. The closest two are meant.
    let distance = |one: &Hunk, other: &Hunk| {
        one.start.saturating_sub(other.end()).max(other.start.saturating_sub(one.end()))
    };
    let mut neighbours = Vec::new();
    for hunk in &ours {
        let met = hunk.met(&theirs);
        let around = &theirs[met.start.saturating_sub(1)..theirs.len().min(met.end + 1)];
        neighbours.extend(around.iter().map(|other| (hunk, other)));
    }
    let closest =
        neighbours.into_iter().min_by_key(|(hunk, other)| (hunk.is_same(other), distance(hunk, other)));
    let clash = |(hunk, other): (&Hunk, &Hunk)| Clash {
        lines: Some(hunk.lines()),
        spots: vec![other.spot],
        ..Clash::whole(path, Kind::Lines, Certainty::Certain)
    };
    closest.map(clash).into_iter().collect()
}
