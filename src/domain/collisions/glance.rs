//! Tells from stored marks, with no git process, that a commit plainly collides with nothing. Most commits do. Any
//! other goes on to the comparison.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::candidates::{Mark, span, spans_meet};
use super::compare::Comparison;
use super::footprint::{Change, FilePrint};
use super::muting::Muting;
use super::piece::Piece;
use super::placing::move_through;
use super::repository::Repository;
use super::standing::Assessed;
use crate::domain::change::{FileChange, Kind};
use crate::domain::diff::Blobs;
use crate::domain::path::RepoPath;
use crate::domain::work::{Answer, Target};
use crate::domain::{BranchName, CommitId, ObjectId, WorkId, is_default};

/// A larger commit is glanced at by its paths alone.
const FILES_READ: usize = 200;

/// The marks of all work, as the last look left them.
pub type StoredMarks = BTreeMap<RepoPath, Vec<(MarkOwner, Mark)>>;

/// Enough of a piece to tell that it is the work that is being committed to.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct MarkOwner {
    id: WorkId,
    /// Its branch, if it is the user's own.
    #[serde(default, skip_serializing_if = "is_default")]
    own_branch: Option<BranchName>,
    #[serde(default, skip_serializing_if = "is_default")]
    target: Target,
}

impl MarkOwner {
    pub fn competes_with(&self, piece: &Piece) -> bool {
        self.target == piece.target
            && self.id != piece.id
            && (self.own_branch.is_none() || self.own_branch != piece.branch)
    }
}

/// The marks of `comparison` that could lead to a finding. `email` is the user's.
pub fn marks_to_store(comparison: &Comparison, muting: &Muting, email: &str) -> StoredMarks {
    let mut stored = StoredMarks::new();
    for (Assessed { piece, .. }, marks) in comparison.works.iter().zip(&comparison.marks) {
        if piece.is_trial() || muting.ignores(piece) {
            continue;
        }
        let own_branch = if piece.email == email { piece.branch.clone() } else { None };
        let owner = MarkOwner { id: piece.id.clone(), own_branch, target: piece.target.clone() };
        for (path, mark) in marks.iter().filter(|(path, _)| !muting.shared_paths.matches(path.as_str())) {
            stored.entry(path.clone()).or_default().push((owner.clone(), mark.clone()));
        }
    }
    stored
}

/// A commit that is about to be made.
pub struct Staged<'a> {
    pub files: &'a [FileChange],
    pub head: &'a CommitId,
    /// The target's tip, and the merge base of `head` with it.
    pub tip: &'a CommitId,
    pub fork: &'a CommitId,
}

impl Staged<'_> {
    /// The paths whose marks `may_collide` needs.
    pub fn paths(&self) -> BTreeSet<RepoPath> {
        let mut paths = BTreeSet::new();
        for file in self.files {
            paths.extend(file.paths().cloned());
            if file.kind != Kind::Modified {
                paths.extend(file.paths().flat_map(RepoPath::folders));
            }
        }
        paths
    }

    /// Whether the commit comes close to `marks`, which are those of other work, or to what the target has changed.
    pub fn may_collide(&self, git: &dyn Repository, marks: &BTreeMap<RepoPath, Vec<Mark>>) -> Answer<bool> {
        let is_behind = self.fork != self.tip;
        if marks.is_empty() && !is_behind {
            return Ok(false);
        }
        let mut removals: BTreeMap<RepoPath, usize> = BTreeMap::new();
        for file in self.files {
            git.check_deadline()?;
            for path in file.paths() {
                let mut marks = marks.get(path).cloned().unwrap_or_default();
                if is_behind {
                    marks.extend(self.target_mark(git, path)?);
                }
                if !marks.is_empty() && self.meets(git, file, &marks)? {
                    return Ok(true);
                }
            }
            if matches!(file.kind, Kind::Added | Kind::Renamed { .. }) {
                for folder in file.path.folders() {
                    let is_taken = marks.get(&folder).is_some_and(|marks| marks.contains(&Mark::Whole));
                    if is_taken || is_behind && self.has_target_replaced(git, &folder)? {
                        return Ok(true);
                    }
                }
            }
            let removed = if file.kind == Kind::Deleted { Some(&file.path) } else { file.old_path() };
            for folder in removed.into_iter().flat_map(RepoPath::folders) {
                *removals.entry(folder).or_default() += 1;
            }
        }
        for (folder, count) in removals {
            let is_filled = marks.contains_key(&folder)
                || is_behind && git.entry(self.fork, &folder)? != git.entry(self.tip, &folder)?;
            if is_filled && git.count_entries(self.head, &folder)? <= count {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// What the target has done at `path` since the fork.
    fn target_mark(&self, git: &dyn Repository, path: &RepoPath) -> Answer<Option<Mark>> {
        let (before, after) = (git.entry(self.fork, path)?, git.entry(self.tip, path)?);
        if before == after {
            return Ok(None);
        }
        let Some((before, after)) = before.zip(after).filter(|(a, b)| !a.is_folder && !b.is_folder) else {
            return Ok(Some(Mark::Whole));
        };
        Ok(Some(match git.print(&Blobs::between(path, Some(before.id.clone()), Some(after.id))).change {
            Change::Lines(hunks) => Mark::Lines { blob: before.id, spans: hunks.iter().map(span).collect() },
            _ => Mark::Whole,
        }))
    }

    /// Whether the target has removed `folder` since the fork, or put a file in its place.
    fn has_target_replaced(&self, git: &dyn Repository, folder: &RepoPath) -> Answer<bool> {
        Ok(!git.has_folder(self.tip, folder)?
            && git.entry(self.fork, folder)? != git.entry(self.tip, folder)?)
    }

    fn meets(&self, git: &dyn Repository, file: &FileChange, marks: &[Mark]) -> Answer<bool> {
        if file.kind != Kind::Modified || self.files.len() > FILES_READ {
            return Ok(true);
        }
        let old = git.file(self.head, &file.path)?;
        let edit = git.print(&Blobs::between(&file.path, old.clone(), Some(file.blob.clone())));
        let mut moved: BTreeMap<&ObjectId, FilePrint> = BTreeMap::new();
        for mark in marks {
            let Mark::Lines { blob, spans } = mark else { return Ok(true) };
            let edit = moved.entry(blob).or_insert_with(|| {
                let between = git.print(&Blobs::between(&file.path, old.clone(), Some(blob.clone())));
                move_through(&edit, &between, Some(blob.clone()))
            });
            let Change::Lines(hunks) = &edit.change else { return Ok(true) };
            if hunks.iter().any(|hunk| spans.iter().any(|other| spans_meet(&span(hunk), other))) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
