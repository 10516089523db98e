//! The questions that may be put to a repository's history. An answer is a fact, and never a verdict.

use std::collections::HashMap;

use super::reflog;
use crate::domain::change::FileChange;
use crate::domain::path::RepoPath;
use crate::domain::{BranchName, CommitId, ObjectId};

/// Why git could not tell, as in a partial clone that lacks the files.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct Unanswered(pub String);

pub type Answer<T> = Result<T, Unanswered>;

/// Commits, each with its parents.
pub type Parents = HashMap<CommitId, Vec<CommitId>>;

#[derive(Debug, Clone)]
pub struct Merge {
    /// Its parents after the first.
    pub merged: Vec<CommitId>,
    pub subject: String,
}

/// What merging a commit would do to another.
#[derive(Debug, Default)]
pub struct TrialMerge {
    pub changes: Vec<FileChange>,
    pub conflicts: Vec<RepoPath>,
}

pub trait History {
    /// The commit that a revision names, if it names one that is here.
    fn commit(&self, revision: &str) -> Answer<Option<CommitId>>;
    fn merge_base(&self, one: &CommitId, other: &CommitId) -> Answer<Option<CommitId>>;
    fn is_ancestor(&self, ancestor: &CommitId, of: &CommitId) -> Answer<bool>;
    fn is_shallow(&self) -> bool;
    /// The commits of `tips` that none of `known` contains, newest first and at most `limit` of them.
    fn commits_beyond(&self, tips: &[&CommitId], known: &[&CommitId], limit: usize) -> Answer<Vec<CommitId>>;
    /// As `commits_beyond`, with each commit's parents. A commit that is not here is left out.
    fn parents_beyond(&self, tips: &[&CommitId], known: &[&CommitId]) -> Answer<Parents>;
    /// How many commits of `tip` none of `known` contains.
    fn count_beyond(&self, tip: &CommitId, known: &[&CommitId]) -> Answer<usize>;
    /// The commits at which the branch at `tip` has stood and none at `others` has. First parents tell that.
    fn line_beyond(&self, tip: &CommitId, others: &[&CommitId], limit: usize) -> Answer<Vec<CommitId>>;
    /// The author's e-mail address of each commit of `tip` that `known` lacks.
    fn authors_beyond(&self, tip: &CommitId, known: &CommitId) -> Answer<Vec<String>>;
    /// The subjects of the newest commits of `tip` that none of `known` contains.
    fn subjects_beyond(&self, tip: &CommitId, known: &[&CommitId], limit: usize) -> Answer<Vec<String>>;
    /// The merges of `tip` that none of `known` contains.
    fn merges(&self, tip: &CommitId, known: &[&CommitId]) -> Answer<Vec<Merge>>;
    /// The merges that were made on the branch at `tip`, newest first.
    fn merges_made_on(&self, tip: &CommitId) -> Answer<Vec<Merge>>;

    /// The id of the tree or blob at each of `paths` in `commit`; `None` where there is nothing.
    fn entry_ids(&self, commit: &str, paths: &[RepoPath]) -> Answer<Vec<Option<ObjectId>>>;
    fn blob(&self, id: &str) -> Option<Vec<u8>>;
    /// What each commit changes, in the order given. A merge changes nothing of its own.
    fn changes_in(&self, commits: &[CommitId]) -> Answer<Vec<FileChange>>;
    fn changes_between(&self, from: &str, to: &str) -> Answer<Vec<FileChange>>;
    /// `None` if the two have the same content.
    fn patch_id(&self, from: &str, to: &str) -> Answer<Option<String>>;
    /// Of those commits that have a patch.
    fn patch_ids(&self, commits: &[CommitId]) -> Answer<Vec<(CommitId, String)>>;
    /// A merge driver may drop one side, and so make it look merged already.
    fn try_merge(&self, onto: &CommitId, tip: &CommitId, with_drivers: bool) -> Answer<TrialMerge>;

    /// Newest first. A ref without a reflog has no entries.
    fn reflog(&self, refs: &[&str], limit: usize) -> Answer<Vec<reflog::Entry>>;
    /// The full names of the local branches that contain `commit`.
    fn branches_containing(&self, commit: &CommitId) -> Answer<Vec<String>>;
    /// The commits that have a tag.
    fn tagged(&self) -> Answer<Vec<CommitId>>;
    /// The name of each worktree's HEAD.
    fn heads(&self) -> Vec<String>;
    fn remotes(&self) -> Answer<Vec<&str>>;
    /// The full name, on its remote, of the branch that `branch` pulls from.
    fn upstream(&self, branch: &BranchName) -> Answer<Option<&str>>;

    fn tree_of(&self, revision: &str) -> Answer<ObjectId> {
        let tree = self.entry_ids(revision, &[RepoPath::top()])?.pop().flatten();
        tree.ok_or_else(|| Unanswered(format!("this clone lacks the files of {revision}")))
    }
}
