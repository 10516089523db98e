//! All that a clone knows of its own work. It stays in the clone; `board::publish` decides what of it others see.

use serde::{Deserialize, Serialize};

use super::{Kind, Patches, Push, Target, Work};
use crate::domain::path::RepoPath;
use crate::domain::{BranchName, CommitId, change, is_default};

/// Past this many files, their folders are named instead.
const FILES_NAMED: usize = 40;
/// Files at the top have no folder to stand for them.
const MOST_PATHS: usize = 200;

/// Where a clone makes the commits of a piece of work.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Place {
    Branch(BranchName),
    /// On the detached HEAD of the worktree with this id.
    Detached(String),
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Details {
    /// `None` once its branch's name has gone to other work.
    pub place: Option<Place>,
    pub kind: Kind,
    /// The name that its worker has in this clone.
    pub by: String,
    pub target: Target,
    /// Whether the target is a branch that only this clone has.
    #[serde(skip_serializing_if = "is_default")]
    pub is_target_private: bool,
    /// The merge base with the target.
    pub fork: Option<CommitId>,
    /// The files that it has changed, or their folders.
    #[serde(skip_serializing_if = "is_default")]
    pub paths: Vec<RepoPath>,
    /// For each of `paths`, itself or the nearest folder that the remote has.
    #[serde(skip_serializing_if = "is_default")]
    pub paths_on_remote: Vec<RepoPath>,
    /// Its commits at the latest `finish` or attempt to push.
    #[serde(skip_serializing_if = "is_default")]
    pub described: Option<Patches>,
    /// Whether it has had a commit since.
    #[serde(skip_serializing_if = "is_default")]
    pub is_ahead: bool,
    /// The remote's branch that the latest attempt to push was for.
    #[serde(skip_serializing_if = "is_default")]
    pub pushing_as: Option<BranchName>,
    #[serde(skip_serializing_if = "is_default")]
    pub pushed: Option<Push>,
    /// The files that `pushed` changes.
    #[serde(skip_serializing_if = "is_default")]
    pub pushed_paths: Vec<RepoPath>,
    /// A commit of its branch that had landed before this work began, and so does not end it.
    #[serde(skip_serializing_if = "is_default")]
    pub spent: Option<CommitId>,
    #[serde(skip_serializing_if = "is_default")]
    pub consent: Consent,
}

/// What the worker has said about showing the work to others.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Consent {
    #[default]
    None,
    /// The worker has run `start`, `claim`, `take`, `review`, `handover` or `finish` on it.
    Given,
    /// The worker has abandoned it.
    Withdrawn,
}

impl Place {
    pub fn branch(&self) -> Option<&BranchName> {
        match self {
            Self::Branch(branch) => Some(branch),
            Self::Detached(_) => None,
        }
    }
}

impl Details {
    /// Returns the details of `work`. If this clone has none, as after a handover, the record itself gives them.
    pub fn of(work: &Work) -> Self {
        work.details.clone().unwrap_or_else(|| Self {
            place: work.place(),
            kind: work.kind,
            by: work.by.clone(),
            target: work.target.clone(),
            fork: work.patches().map(|patches| patches.base.clone()),
            paths: work.paths.clone(),
            paths_on_remote: work.paths.clone(),
            described: work.patches().cloned(),
            is_ahead: work.has_unpushed,
            pushed: work.pushed.clone(),
            pushed_paths: if work.pushed.is_some() { work.paths.clone() } else { Vec::new() },
            consent: if work.branch.is_some() { Consent::Given } else { Consent::None },
            ..Self::default()
        })
    }

    pub fn branch(&self) -> Option<&BranchName> {
        self.place.as_ref()?.branch()
    }

    /// Whether it has commits that have not been seen on the remote.
    pub fn has_unpushed(&self) -> bool {
        let pushed = self.pushed.as_ref().map(|push| &push.patches.tip);
        self.is_ahead || self.described.as_ref().is_some_and(|patches| Some(&patches.tip) != pushed)
    }

    /// Returns those of `paths` that it was not known to change.
    pub fn new_paths<'p>(&self, paths: impl IntoIterator<Item = &'p RepoPath>) -> Vec<RepoPath> {
        let is_new = |path: &&RepoPath| !self.paths.iter().any(|known| known.contains(path));
        summary(paths.into_iter().filter(is_new).cloned())
    }

    /// Adds changed `paths`. `on_remote` has, for each of them, itself or the nearest folder that the remote has.
    pub fn add_paths(&mut self, paths: Vec<RepoPath>, on_remote: Vec<RepoPath>) {
        self.paths = summary(self.paths.drain(..).chain(paths));
        self.paths_on_remote = summary(self.paths_on_remote.drain(..).chain(on_remote));
    }

    pub fn describe(&mut self, patches: Patches) {
        self.described = Some(patches);
        self.is_ahead = false;
    }
}

/// Returns a short, sorted list of files and folders that covers `paths`.
pub fn summary(paths: impl IntoIterator<Item = RepoPath>) -> Vec<RepoPath> {
    let mut paths = change::summarise(paths, FILES_NAMED, |_| true);
    paths.truncate(MOST_PATHS);
    paths
}
