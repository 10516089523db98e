//! What a comparison may ask of git, and what it may remember. An answer is a fact, and never a verdict.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use super::footprint::{Change, FILES_READ, FilePrint};
use super::muting::Merging;
use super::standing::Standing;
use super::verdict::Verdict;
use crate::domain::diff::Blobs;
use crate::domain::path::RepoPath;
use crate::domain::work::Answer;
use crate::domain::work::merging::Merges;
use crate::domain::{CommitId, ObjectId};

pub trait Repository: Merges {
    /// What differs between the first commit of each pair and the second. Returns one answer for each pair.
    fn diff(&self, pairs: &[(CommitId, CommitId)]) -> Vec<Answer<Diff>>;
    /// The old and new names of the files that were renamed between two commits.
    fn renames(&self, from: &CommitId, to: &CommitId) -> Answer<Arc<BTreeMap<RepoPath, RepoPath>>>;
    /// Whether one of the blobs `new` is so like one of `old` that git would take the two for a rename.
    fn has_similar(&self, old: &BTreeSet<ObjectId>, new: &BTreeSet<ObjectId>) -> Answer<bool>;
    fn print(&self, file: &Blobs) -> FilePrint;
    /// `None` if this clone lacks the blob, or it is too large to read.
    fn content(&self, blob: &ObjectId) -> Option<Vec<u8>>;
    fn entry(&self, commit: &CommitId, path: &RepoPath) -> Answer<Option<Entry>>;
    /// How many files and folders lie directly in `folder`.
    fn count_entries(&self, commit: &CommitId, folder: &RepoPath) -> Answer<usize>;
    /// Makes a commit that only this comparison sees. The same arguments give the same commit.
    fn private_commit(&self, tree: &ObjectId, parents: &[&CommitId]) -> Answer<CommitId>;
    /// The `merge` attribute of those of `paths` that are not merged as text.
    fn merging(&self, paths: &BTreeSet<&RepoPath>) -> Answer<HashMap<RepoPath, Merging>>;
    /// Fails once the time for this comparison is over.
    fn check_deadline(&self) -> Answer<()>;

    /// The blob at `path`, unless there is a folder or nothing.
    fn file(&self, commit: &CommitId, path: &RepoPath) -> Answer<Option<ObjectId>> {
        Ok(self.entry(commit, path)?.filter(|entry| !entry.is_folder).map(|entry| entry.id))
    }

    fn has_folder(&self, commit: &CommitId, path: &RepoPath) -> Answer<bool> {
        Ok(self.entry(commit, path)?.is_some_and(|entry| entry.is_folder))
    }
}

/// What earlier comparisons worked out. Forgetting costs only time.
pub trait Memory {
    fn standing(&self, key: &str) -> Option<Arc<Standing>>;
    fn keep_standing(&self, key: &str, standing: Standing) -> Arc<Standing>;
    fn verdict(&self, key: &str) -> Option<Arc<Verdict>>;
    fn keep_verdict(&self, key: &str, verdict: Verdict) -> Arc<Verdict>;
}

#[derive(Debug, Clone, PartialEq)]
pub struct Entry {
    pub id: ObjectId,
    pub is_folder: bool,
}

#[derive(Debug, Clone, Default)]
pub struct Diff {
    pub files: Vec<Blobs>,
    /// Only exact renames are shown, since a partial clone lacks the content that shows the others.
    pub lacks_renames: bool,
}

impl Diff {
    pub fn paths(&self) -> impl Iterator<Item = &RepoPath> {
        self.files.iter().flat_map(|file| [&file.path].into_iter().chain(&file.renamed_to))
    }

    pub fn footprint(&self, git: &dyn Repository) -> Answer<Vec<FilePrint>> {
        let may_hide_renames = self.lacks_renames && self.files.iter().any(|file| file.old.is_none());
        let mut footprint = Vec::new();
        for (place, file) in self.files.iter().enumerate() {
            git.check_deadline()?;
            let mut print = if place < FILES_READ {
                git.print(file)
            } else {
                FilePrint::of(file, |_| Err::<&[u8], _>(Change::Coarse))
            };
            if may_hide_renames && print.change == Change::Deleted {
                print.change = Change::Unread;
            }
            footprint.push(print);
        }
        Ok(footprint)
    }
}

/// The footprint of the change from the commit `base` to the commit `tip`.
pub fn footprint(git: &dyn Repository, base: &CommitId, tip: &CommitId) -> Answer<Vec<FilePrint>> {
    git.diff(&[(base.clone(), tip.clone())]).remove(0)?.footprint(git)
}
