//! A piece is one view of unlanded work: a worktree, a branch, or what another machine has published.

use std::collections::BTreeSet;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::footprint::FilePrint;
use super::order::Rank;
use super::stacks::Lineage;
use crate::domain::path::RepoPath;
use crate::domain::work::Target;
use crate::domain::work::disclosure::Disclosure;
use crate::domain::{BranchName, CommitId, WorkId};

#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    JsonSchema,
    derive_more::Display,
)]
#[serde(rename_all = "lowercase")]
#[display(rename_all = "lowercase")]
pub enum Source {
    /// Another machine's work that is not pushed yet.
    #[default]
    Board,
    /// A branch of the remote.
    Branch,
    /// A worktree or a local branch of this clone.
    Worktree,
    /// What has landed.
    Trunk,
}

/// Why a piece is in a comparison.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Role {
    /// Others are compared with it.
    #[default]
    Other,
    /// It is this clone's work, so its collisions are remembered and are news.
    Followed,
    /// It is followed, and is the checkout in which the program runs.
    Here,
    /// A hook asks about it, under this number. It is no work yet, so others are not compared with it.
    Trial(usize),
}

#[derive(Debug, Clone, Default, PartialEq)]
pub enum Content {
    /// All of it is in the tip.
    #[default]
    Committed,
    /// A private commit on top of the tip holds the uncommitted changes. The files in `unread` have changed on disk,
    /// but were not read.
    Snapshot { commit: CommitId, unread: BTreeSet<RepoPath> },
    /// Only its footprint is at hand.
    Ranges(Ranges),
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Ranges {
    /// The commit that `files` are changes from.
    pub base: CommitId,
    pub files: Vec<FilePrint>,
    /// The folders beneath which it has new files, whose names are not published.
    pub adds_in: Vec<RepoPath>,
    /// How many files did not fit on the board.
    pub omitted: usize,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Piece {
    /// All views of one work have the same id.
    pub id: WorkId,
    pub source: Source,
    pub role: Role,
    /// The session, if the board has one; the person; and the worktree's folder, if it is in this clone.
    pub session: Option<String>,
    pub user: String,
    pub email: String,
    pub folder: Option<String>,
    /// `None` on a detached HEAD, the trunk or an exempt branch, and where the name is not published.
    pub branch: Option<BranchName>,
    /// The branch that it pulls from or is pushed as.
    pub upstream: Option<BranchName>,
    /// It is never `Unknown`: such work is compared as if it were for the trunk.
    pub target: Target,
    /// Its newest commit. For another machine's work, that is the newest one that the remote has.
    pub tip: CommitId,
    pub content: Content,
    /// Whether it has uncommitted changes.
    pub is_dirty: bool,
    /// Those were last seen so long ago that they may have been thrown away.
    pub is_stale: bool,
    /// When it last changed.
    pub at: Timestamp,
    pub lineage: Lineage,
    pub rank: Rank,
    /// How much of it this clone may publish.
    pub disclosure: Disclosure,
}

impl Piece {
    /// Who to name.
    pub fn with(&self) -> &str {
        let folder = self.folder.as_deref().and_then(|folder| folder.rsplit('/').next());
        self.session.as_deref().or(folder).unwrap_or(&self.user)
    }

    /// What to call it. Two pieces may have one name.
    pub fn name(&self) -> &str {
        self.branch.as_deref().unwrap_or(self.with())
    }

    /// Where a piece of this clone is: its branch, or else its folder, or else the base that it was committed on.
    pub fn key(&self) -> &str {
        let base = self.target.branch().map_or("the trunk", BranchName::as_str);
        self.branch.as_deref().or(self.folder.as_deref()).unwrap_or(base)
    }

    pub fn is_followed(&self) -> bool {
        matches!(self.role, Role::Followed | Role::Here)
    }

    pub fn is_trial(&self) -> bool {
        matches!(self.role, Role::Trial(_))
    }

    /// The commit that holds all of it, if this clone has one.
    pub fn commit(&self) -> Option<&CommitId> {
        match &self.content {
            Content::Committed => Some(&self.tip),
            Content::Snapshot { commit, .. } => Some(commit),
            Content::Ranges(_) => None,
        }
    }

    pub fn ranges(&self) -> Option<&Ranges> {
        match &self.content {
            Content::Ranges(ranges) => Some(ranges),
            _ => None,
        }
    }

    /// Whether the file at `path` has changed on disk and was not read.
    pub fn has_unread(&self, path: &RepoPath) -> bool {
        matches!(&self.content, Content::Snapshot { unread, .. } if unread.contains(path))
    }

    /// Whether the two are views of one work. A clone that has no record of a branch gives it an id of its own, so a
    /// branch's name counts too, where something else shows that it is not another person's branch of that name.
    pub fn is_same_work(&self, other: &Self) -> bool {
        if self.id == other.id {
            return true;
        }
        if self.branch.is_none() || self.branch != other.branch {
            return false;
        }
        let tracks =
            |one: &Self, other: &Self| other.source == Source::Branch && one.upstream == other.branch;
        self.email == other.email
            || [self.source, other.source] == [Source::Worktree; 2]
            || tracks(self, other)
            || tracks(other, self)
            || [self.source, other.source].contains(&Source::Branch)
                && (self.lineage.shares_commits(&other.lineage) || self.is_rewrite_of(other))
    }

    /// Whether one of the two has an earlier form of the other's commits, from before a rebase or an amend. git would
    /// see a conflict there, but nobody means to land both forms.
    pub fn is_rewrite_of(&self, other: &Self) -> bool {
        // A branch that was cut from another and has none of its commits was cut from an earlier form.
        let was_cut_from = |one: &Self, other: &Self| {
            other.branch.is_some()
                && one.branch != other.branch
                && [&one.upstream, &one.lineage.cut_from].contains(&&other.branch)
                && !one.lineage.shares_commits(&other.lineage)
        };
        self.lineage.has_replaced(&other.lineage)
            || other.lineage.has_replaced(&self.lineage)
            || was_cut_from(self, other)
            || was_cut_from(other, self)
    }

    /// The commit of `parent` on which this is stacked, if `parent` has rewritten that since.
    pub fn outdated_base(&self, parent: &Self) -> Option<&CommitId> {
        let (_, base) = self.lineage.stacked_on.as_ref()?;
        let is_outdated = self.lineage.parent.as_ref() == Some(&parent.id)
            && self.target == parent.target
            && !parent.lineage.has(base)
            && !self.lineage.has(&parent.tip)
            && self.is_rewrite_of(parent);
        is_outdated.then_some(base)
    }

    /// Whether the two are separate changes that must land on one branch.
    pub fn competes_with(&self, other: &Self) -> bool {
        self.target == other.target && !self.is_same_work(other) && !self.is_rewrite_of(other)
    }
}
