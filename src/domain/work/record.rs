//! The record of one piece of work. It lasts from the first claim or commit until a month after the work has ended,
//! often through several sessions.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Details, Patches, Place, Target};
use crate::domain::path::RepoPath;
use crate::domain::policy::series::Identifier;
use crate::domain::{BranchName, CloneId, CommitId, Unknown, WorkId, is_default};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Work {
    pub id: WorkId,
    pub clone: CloneId,
    #[serde(skip_serializing_if = "is_default")]
    pub kind: Kind,
    /// Only a label: two people may both call a branch `fix`. `None` on a detached HEAD, and while the name is private.
    #[serde(skip_serializing_if = "is_default")]
    pub branch: Option<BranchName>,
    /// The id of the worker's session.
    pub session: String,
    /// The name of that session.
    pub by: String,
    pub user: String,
    /// Empty unless the worker typed one.
    #[serde(skip_serializing_if = "is_default")]
    pub intent: String,
    /// The stage when the record was last written. `Board::stage` gives the present one.
    pub stage: Stage,
    #[serde(skip_serializing_if = "is_default")]
    pub ending: Option<Ending>,
    pub began: Timestamp,
    /// When it last changed.
    pub at: Timestamp,
    #[serde(skip_serializing_if = "is_default")]
    pub target: Target,
    /// The latest push that was seen to reach the trunk's remote.
    #[serde(skip_serializing_if = "is_default")]
    pub pushed: Option<Push>,
    /// Whether it has commits that `pushed` lacks.
    #[serde(skip_serializing_if = "is_default")]
    pub has_unpushed: bool,
    /// What another clone has pushed on top of `pushed`.
    #[serde(skip_serializing_if = "is_default")]
    pub continued: Option<Patches>,
    /// The files that it has changed, or their folders.
    #[serde(skip_serializing_if = "is_default")]
    pub paths: Vec<RepoPath>,
    #[serde(skip_serializing_if = "is_default")]
    pub tasks: Vec<String>,
    /// The numbers that its commits use.
    #[serde(skip_serializing_if = "is_default")]
    pub ids: Vec<Identifier>,
    /// Those of `ids` that it uses a second time on purpose.
    #[serde(skip_serializing_if = "is_default")]
    pub duplicates: Vec<Identifier>,
    #[serde(flatten)]
    pub unknown: Unknown,
    /// Set only in the view that the work's own clone has of the board. It is never stored with the record.
    #[serde(skip)]
    pub details: Option<Details>,
}

/// Where the commits of a piece of work are made.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// On a branch of its own.
    #[default]
    Topic,
    /// Straight on the trunk or on an exempt branch. It lands when it is pushed.
    Direct,
    /// On a detached HEAD.
    Detached,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Push {
    /// The branch on the remote.
    pub branch: BranchName,
    pub patches: Patches,
}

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
#[serde(rename_all = "kebab-case")]
#[display(rename_all = "kebab-case")]
pub enum Stage {
    #[default]
    Open,
    InReview,
    Landed,
    /// It will not land, as far as anybody can tell.
    #[serde(other)]
    Gone,
}

/// Why a worker is done with a piece of work.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// The target has it. The commit is the target's tip when that was seen, unless an earlier release saw it.
    Landed(Option<CommitId>),
    /// It is on the local trunk, which has yet to be pushed.
    MergedHere,
    /// Its local branch was deleted, but the remote or another local branch still has its commits.
    DeletedHere,
    /// Its local branch was deleted, and nothing else has its commits.
    BranchDeleted,
    /// Its branch was deleted on the remote, and nothing shows that it landed.
    Vanished,
    Abandoned,
    /// It never had a commit.
    Unused,
}

impl Ending {
    pub fn stage(&self) -> Stage {
        match self {
            Self::Landed(_) => Stage::Landed,
            Self::MergedHere | Self::DeletedHere => Stage::InReview,
            Self::BranchDeleted | Self::Vanished | Self::Abandoned | Self::Unused => Stage::Gone,
        }
    }
}

impl Stage {
    /// Whether work at this stage has yet to land.
    pub fn is_live(self) -> bool {
        matches!(self, Self::Open | Self::InReview)
    }
}

impl Work {
    /// Returns the branch's name, or the id where there is none to show.
    pub fn label(&self) -> String {
        let name = self.branch.as_ref().or(self.remote_branch());
        name.map_or_else(|| format!("work {}", self.id), BranchName::to_string)
    }

    /// Returns the commits as they were at the latest push or `finish` that this clone knows of.
    pub fn patches(&self) -> Option<&Patches> {
        let described = self.details.as_ref().and_then(|details| details.described.as_ref());
        described.or(self.pushed.as_ref().map(|push| &push.patches))
    }

    pub fn tip(&self) -> Option<&CommitId> {
        self.patches().map(|patches| &patches.tip)
    }

    pub fn pushed_tip(&self) -> Option<&CommitId> {
        self.pushed.as_ref().map(|push| &push.patches.tip)
    }

    /// Whether `tip` has reached the trunk's remote.
    pub fn is_pushed(&self) -> bool {
        self.pushed.is_some() && self.pushed_tip() == self.tip()
    }

    /// Whether it has had a commit since `tip`.
    pub fn is_ahead(&self) -> bool {
        self.details.as_ref().map_or(self.has_unpushed, |details| details.is_ahead)
    }

    pub fn has_commits(&self) -> bool {
        self.has_unpushed || self.pushed.is_some()
    }

    /// Returns the name that it was pushed as, or else its own.
    pub fn remote_branch(&self) -> Option<&BranchName> {
        self.pushed.as_ref().map(|push| &push.branch).or(self.branch.as_ref())
    }

    /// Whether `name` is its name in its own clone or on the remote.
    pub fn is_called(&self, name: &BranchName) -> bool {
        self.branch.as_ref() == Some(name) || self.remote_branch() == Some(name)
    }

    pub fn has_changed(&self, path: &RepoPath) -> bool {
        self.paths.iter().any(|changed| changed.meets(path))
    }

    pub fn is_abandoned(&self) -> bool {
        self.ending == Some(Ending::Abandoned)
    }

    /// Returns where its own clone makes its commits. `None` if that branch is no longer this work's.
    pub fn place(&self) -> Option<Place> {
        match &self.details {
            Some(details) => details.place.clone(),
            None => self.branch.clone().map(Place::Branch),
        }
    }

    /// Whether another commit on its branch belongs to it. Otherwise that commit begins new work.
    pub fn can_go_on(&self) -> bool {
        self.stage != Stage::Landed && !matches!(self.ending, Some(Ending::BranchDeleted | Ending::Unused))
    }

    /// Whether it is worth showing. A session that merely sits on the trunk has a record too, which says where it is.
    pub fn is_shown(&self) -> bool {
        self.ending != Some(Ending::Unused) && (self.kind == Kind::Topic || self.has_commits())
    }
}

/// Returns the intent to show for work on `branch` whose worker has typed none: `feature/sales-tax` gives "sales tax".
pub fn intent_of(branch: &BranchName) -> String {
    let last = branch.rsplit('/').next().unwrap_or(branch);
    last.replace(['-', '_'], " ")
}
