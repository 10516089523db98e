//! The questions that may be put to a repository's history. An answer is a fact, and never a verdict.

use crate::domain::Oid;
use crate::domain::change::FileChange;
use crate::domain::path::RepoPath;

/// Why git could not tell, as in a partial clone that lacks the files.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct Unanswered(pub String);

pub type Answer<T> = Result<T, Unanswered>;

/// One step of a ref, in git's words.
#[derive(Debug, Clone)]
pub struct ReflogEntry {
    pub commit: Oid,
    pub at: Option<i64>,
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
    fn commit(&self, revision: &str) -> Answer<Option<Oid>>;
    fn merge_base(&self, one: &str, other: &str) -> Answer<Option<Oid>>;
    fn is_ancestor(&self, ancestor: &str, of: &str) -> Answer<bool>;
    fn is_shallow(&self) -> bool;
    /// The commits of `tips` that none of `known` contains, newest first and at most `limit` of them.
    fn commits_beyond(&self, tips: &[&str], known: &[&str], limit: usize) -> Answer<Vec<Oid>>;
    /// The later parents and the subject of each merge of `tip` that none of `known` contains.
    fn merges(&self, tip: &str, known: &[&str]) -> Answer<Vec<(Vec<Oid>, String)>>;

    /// The id of the tree or blob at each of `paths` in `commit`; `None` where there is nothing.
    fn entry_ids(&self, commit: &str, paths: &[RepoPath]) -> Answer<Vec<Option<Oid>>>;
    fn blob(&self, id: &str) -> Option<Vec<u8>>;
    /// What each commit changes, in the order given. A merge changes nothing of its own.
    fn changes_in(&self, commits: &[Oid]) -> Answer<Vec<FileChange>>;
    fn changes_between(&self, from: &str, to: &str) -> Answer<Vec<FileChange>>;
    /// `None` if the two have the same content.
    fn patch_id(&self, from: &str, to: &str) -> Answer<Option<String>>;
    /// Of those commits that have a patch.
    fn patch_ids(&self, commits: &[Oid]) -> Answer<Vec<(Oid, String)>>;
    /// A merge driver may drop one side, and so make it look merged already.
    fn try_merge(&self, onto: &str, tip: &str, with_drivers: bool) -> Answer<TrialMerge>;

    /// Newest first. A ref without a reflog has no entries.
    fn reflog(&self, refs: &[&str], limit: usize) -> Answer<Vec<ReflogEntry>>;
    /// The full names of the local branches that contain `commit`.
    fn branches_containing(&self, commit: &str) -> Answer<Vec<String>>;
    /// The name of each worktree's HEAD.
    fn heads(&self) -> Vec<String>;
    fn remotes(&self) -> Answer<Vec<&str>>;
    /// The full name, on its remote, of the branch that `branch` pulls from.
    fn upstream(&self, branch: &str) -> Answer<Option<&str>>;

    fn tree_of(&self, commit: &str) -> Answer<Oid> {
        let tree = self.entry_ids(commit, &[RepoPath::top()])?.pop().flatten();
        tree.ok_or_else(|| Unanswered(format!("this clone lacks the files of {commit}")))
    }
}
