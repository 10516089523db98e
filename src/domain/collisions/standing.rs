//! How each piece stands with its target: it has landed, it conflicts, or it merges cleanly.
//!
//! A standing is remembered. It holds until the target changes something that it depends on.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::clash::Clash;
use super::footprint::FilePrint;
use super::piece::{Content, Piece};
use super::placing::{Placed, place};
use super::repository::{Diff, Memory, Repository};
use super::verdict::{self, Side};
use crate::domain::path::RepoPath;
use crate::domain::work::arrival::{Unmerged, find_arrivals};
use crate::domain::work::merging::{LogRange, Merge};
use crate::domain::work::{Answer, Unanswered};
use crate::domain::{CommitId, ObjectId, digest};

/// After more new commits on the target than this, no standing is kept.
const NEW_COMMITS: usize = 500;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Standing {
    /// Changes whenever the standing is worked out afresh, so it is a key for what follows from the standing.
    pub version: String,
    /// The target's tip for which it is known to hold.
    pub target_tip: CommitId,
    /// The target has all of the piece's change.
    pub has_landed: bool,
    pub files: Vec<Placed>,
    /// The paths that it changes in ways that `files` do not show: the folders that it empties, and, if it has several
    /// merge bases, every file that differs from one of them.
    pub whole_paths: BTreeSet<RepoPath>,
    /// Where it collides with the target, and the same paths as git's merge names them.
    pub clashes: Vec<Clash>,
    pub conflicted: BTreeSet<RepoPath>,
    /// The files in which git merges its lines with the target's.
    pub blended: Vec<RepoPath>,
    /// Why it is not known whether it merges, or else whether it has landed.
    pub doubt: Option<String>,
    /// Whether git has merged it with the target, cleanly or not.
    pub is_merged: bool,
    /// The private commit that merges it into the target. It lasts as long as the comparison that made it.
    #[serde(skip)]
    pub merge: Option<CommitId>,
}

/// A piece with its standing.
#[derive(Debug, Clone)]
pub struct Assessed {
    pub piece: Piece,
    pub standing: Arc<Standing>,
}

impl Assessed {
    /// Whether anything of it has yet to land.
    pub fn is_unlanded(&self) -> bool {
        let hides_files = self.piece.ranges().is_some_and(|ranges| ranges.omitted + ranges.adds_in.len() > 0);
        !self.standing.has_landed && (!self.standing.files.is_empty() || hides_files)
    }

    pub fn own_files(&self) -> impl Iterator<Item = &FilePrint> {
        self.standing.files.iter().map(|file| &file.own)
    }
}

/// The standing of each of `pieces`, which are all bound for the target at `tip`.
pub fn assess(
    git: &dyn Repository,
    memory: &dyn Memory,
    pieces: &[Piece],
    tip: &CommitId,
) -> Vec<Answer<Arc<Standing>>> {
    let mut steps = HashMap::new();
    let mut standings: Vec<Option<Answer<Arc<Standing>>>> = Vec::new();
    for piece in pieces {
        standings.push(match piece.ranges() {
            Some(ranges) => {
                Some(place(git, ranges.files.clone(), &ranges.base, tip).map(|files| {
                    Arc::new(Standing { files, target_tip: tip.clone(), ..Standing::default() })
                }))
            }
            None if piece.commit() == piece.lineage.forks.first() => Some(Ok(Arc::default())),
            None => recall(git, memory, piece, tip, &mut steps).map(Ok),
        });
    }
    // Several views of one work often have the same content.
    let unknown: BTreeMap<String, &Piece> = pieces
        .iter()
        .zip(&standings)
        .filter(|(_, standing)| standing.is_none())
        .map(|(piece, _)| (key(piece), piece))
        .collect();
    let worked_out = work_out(git, &Vec::from_iter(unknown.values().copied()), tip);
    let mut new = HashMap::new();
    for (key, standing) in unknown.keys().zip(worked_out) {
        let keep = |standing: Standing| {
            // What could not be found out today may be known tomorrow.
            let is_complete = standing.doubt.is_none() && !standing.files.iter().any(Placed::is_unread);
            if is_complete { memory.keep_standing(key, standing) } else { Arc::new(standing) }
        };
        new.insert(key.clone(), standing.map(keep));
    }
    pieces
        .iter()
        .zip(standings)
        .map(|(piece, known)| known.unwrap_or_else(|| new[&key(piece)].clone()))
        .collect()
}

fn content(piece: &Piece) -> &CommitId {
    piece.commit().unwrap_or(&piece.tip)
}

fn key(piece: &Piece) -> String {
    let commits = [content(piece)].into_iter().chain(&piece.lineage.forks);
    digest(commits.map(CommitId::as_str).chain(piece.target.branch().map(|name| name.as_str())), 24)
}

/// The remembered standing of `piece`, if it holds at `tip`. `steps` keeps what the target has done since each earlier tip.
fn recall(
    git: &dyn Repository,
    memory: &dyn Memory,
    piece: &Piece,
    tip: &CommitId,
    steps: &mut HashMap<CommitId, Answer<Step>>,
) -> Option<Arc<Standing>> {
    let key = key(piece);
    let standing = memory.standing(&key)?;
    if standing.target_tip == *tip {
        return Some(standing);
    }
    let from = &standing.target_tip;
    let step = steps.entry(from.clone()).or_insert_with(|| Step::between(git, from, tip)).as_ref().ok()?;
    if step.affects(&standing) || step.revives_files(git, &standing).ok()? {
        return None;
    }
    Some(memory.keep_standing(&key, Standing { target_tip: tip.clone(), merge: None, ..(*standing).clone() }))
}

/// What a target has done from one tip to another.
#[derive(Default)]
struct Step {
    /// The later tip.
    tip: CommitId,
    /// The files that any of its commits changed.
    changed: HashSet<RepoPath>,
    /// The folders beneath which it added files, and those beneath which it removed some.
    filled: HashSet<RepoPath>,
    thinned: HashSet<RepoPath>,
    /// The blobs of the files that it added.
    added: BTreeSet<ObjectId>,
    /// The new tip lacks commits of the old one.
    is_forced: bool,
}

impl Step {
    fn between(git: &dyn Repository, from: &CommitId, to: &CommitId) -> Answer<Self> {
        let log = git.log(&LogRange { tip: to, after: Some(from), since: None, limit: NEW_COMMITS })?;
        if log.len() == NEW_COMMITS {
            return Err(Unanswered("the target has moved too far".to_owned()));
        }
        let is_forced = log.iter().all(|commit| commit.first_parent.as_ref() != Some(from));
        let changed = log.into_iter().flat_map(|commit| commit.paths).collect();
        let mut step = Self { tip: to.clone(), changed, is_forced, ..Self::default() };
        let diff = git.diff(&[(from.clone(), to.clone())]).remove(0)?;
        step.changed.extend(diff.paths().cloned());
        for file in &diff.files {
            if file.new.is_none() || file.renamed_to.is_some() {
                step.thinned.extend(file.path.folders());
            }
            if file.old.is_none() || file.renamed_to.is_some() {
                step.filled.extend(file.renamed_to.as_ref().unwrap_or(&file.path).folders());
                step.added.extend(file.new.clone());
            }
        }
        Ok(step)
    }

    /// Whether git may now take a new file for the new name of one that the piece changes and the target had deleted.
    fn revives_files(&self, git: &dyn Repository, standing: &Standing) -> Answer<bool> {
        let mut deleted = BTreeSet::new();
        for file in standing.files.iter().filter(|file| file.moved.is_some() && !self.added.is_empty()) {
            if git.file(&self.tip, &file.on_tip().path)?.is_none() {
                deleted.extend(file.own.base.clone());
            }
        }
        Ok(!deleted.is_empty() && git.has_similar(&deleted, &self.added)?)
    }

    fn affects(&self, standing: &Standing) -> bool {
        let is_touched = |path: &RepoPath| {
            self.changed.contains(path)
                || self.filled.contains(path)
                || path.folders().any(|folder| self.changed.contains(&folder))
        };
        let affects_file = |file: &Placed| {
            // A folder counts as renamed once its last file has gone.
            let mut folders = file.own.paths().flat_map(RepoPath::folders);
            let moves_files = file.own.new_path().is_some() || file.own.is_removed();
            file.paths().any(is_touched)
                || moves_files && folders.any(|folder| self.thinned.contains(&folder))
        };
        if standing.has_landed {
            return self.is_forced || standing.whole_paths.iter().any(is_touched);
        }
        standing.files.iter().any(affects_file)
            || standing.whole_paths.iter().chain(&standing.conflicted).any(is_touched)
    }
}

fn work_out(git: &dyn Repository, pieces: &[&Piece], tip: &CommitId) -> Vec<Answer<Standing>> {
    let pairs: Vec<_> =
        pieces.iter().map(|piece| (piece.lineage.forks[0].clone(), content(piece).clone())).collect();
    let diffs = git.diff(&pairs);
    let is_behind = |place: &usize| {
        pieces[*place].lineage.forks[0] != *tip
            && diffs[*place].as_ref().is_ok_and(|diff| !diff.files.is_empty())
    };
    let behind: Vec<usize> = (0..pieces.len()).filter(is_behind).collect();

    let committed: Vec<usize> =
        behind.iter().copied().filter(|&place| pieces[place].content == Content::Committed).collect();
    let changes: Vec<Unmerged> = committed
        .iter()
        .map(|&place| Unmerged {
            tip: &pieces[place].tip,
            fork: &pieces[place].lineage.forks[0],
            paths: diffs[place].iter().flat_map(Diff::paths).collect(),
            written: pieces[place].lineage.written,
            author: &pieces[place].lineage.author,
        })
        .collect();
    let mut arrivals: HashMap<usize, _> =
        committed.into_iter().zip(find_arrivals(git, &changes, tip)).collect();

    let to_merge: Vec<usize> =
        behind.into_iter().filter(|place| !matches!(arrivals.get(place), Some(Ok(Some(_))))).collect();
    let pairs: Vec<_> = to_merge.iter().map(|&place| (tip.clone(), content(pieces[place]).clone())).collect();
    let mut merges: HashMap<usize, _> = to_merge.into_iter().zip(git.merge(&pairs)).collect();

    let mut standings = Vec::new();
    for (place, diff) in diffs.into_iter().enumerate() {
        let piece = pieces[place];
        let standing = match arrivals.remove(&place) {
            Some(Ok(Some(_))) => Ok(Standing { has_landed: true, ..Standing::default() }),
            arrival => diff.and_then(|diff| {
                let standing = of_unarrived(git, piece, &diff, merges.remove(&place), tip)?;
                let doubt = arrival.and_then(Result::err).filter(|_| !standing.has_landed);
                Ok(Standing { doubt: standing.doubt.or(doubt.map(|doubt| doubt.0)), ..standing })
            }),
        };
        let version = digest([key(piece).as_str(), tip.as_str()], 16);
        standings.push(standing.map(|standing| Standing { version, target_tip: tip.clone(), ..standing }));
    }
    standings
}

/// `diff` is the change of `piece` from its fork, and `merge` its merge into `tip`, unless it has `tip` already.
fn of_unarrived(
    git: &dyn Repository,
    piece: &Piece,
    diff: &Diff,
    merge: Option<Answer<Merge>>,
    tip: &CommitId,
) -> Answer<Standing> {
    if let Some(Ok(merge)) = &merge
        && git.entry(tip, &RepoPath::top())?.is_some_and(|top| merge.gives(&top.id))
    {
        // The target has the change now. No commit is known to have brought it, so it may yet lose it.
        let whole_paths = diff.paths().cloned().collect();
        return Ok(Standing { has_landed: true, whole_paths, ..Standing::default() });
    }
    let forks = &piece.lineage.forks;
    let files = place(git, diff.footprint(git)?, &forks[0], tip)?;
    let mut standing = Standing { files, is_merged: true, ..Standing::default() };
    match merge {
        None => standing.merge = Some(content(piece).clone()),
        Some(Ok(merge)) => {
            standing.merge = Some(git.private_commit(&merge.tree, &[tip, content(piece)])?);
            standing.clashes = verdict::explain(git, &merge.conflicts, Side::Second, &standing.files, &[])?;
            standing.conflicted = merge.conflicts.into_iter().map(|conflict| conflict.path).collect();
            standing.blended = merge.blended;
        }
        Some(Err(fault)) => (standing.doubt, standing.is_merged) = (Some(fault.0), false),
    }
    let removed = standing.files.iter().filter(|file| file.own.is_removed());
    let folders: BTreeSet<RepoPath> = removed.flat_map(|file| file.on_tip().path.folders()).collect();
    for folder in folders {
        let merged = standing.merge.as_ref().unwrap_or(content(piece));
        if !git.has_folder(merged, &folder)? || !git.has_folder(content(piece), &folder)? {
            standing.whole_paths.insert(folder);
        }
    }
    if forks.len() > 1 {
        let pairs: Vec<_> = forks.iter().map(|fork| (fork.clone(), content(piece).clone())).collect();
        for diff in git.diff(&pairs) {
            standing.whole_paths.extend(diff?.paths().cloned());
        }
    }
    Ok(standing)
}
