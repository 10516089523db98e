//! Operations on the board, and what comes of them.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::address::Address;
use super::document::{Board, Item};
use crate::domain::change::{self, FileChange};
use crate::domain::path::RepoPath;
use crate::domain::policy::series::Identifier;
use crate::domain::work::Patches;
use crate::domain::{BranchName, CloneId, CommitId};

/// Who acts.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Worker {
    pub id: String,
    pub clone: CloneId,
    pub worktree: String,
    pub name: String,
    /// `MAJORDOMUS_SESSION` chose the name.
    pub named: bool,
    pub user: String,
    pub email: String,
    pub host: String,
}

/// What the worker has just seen of itself. `None` leaves the board's value as it is.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SessionUpdate {
    pub branch: Option<BranchName>,
    pub spent: Option<CommitId>,
    /// Commits behind, and whether that is past the bound.
    pub behind: Option<(usize, bool)>,
    /// The commit that they were counted from.
    pub trunk: Option<CommitId>,
    pub mcp: bool,
    pub work: Option<Patches>,
    /// The branch is getting a commit, so a landing of the work as it was recorded is no longer the whole of it.
    pub adds_work: bool,
    /// The exempt branch that the checkout's work is bound for; empty for the trunk.
    pub target: String,
    pub topic: Option<Topic>,
}

/// The branch whose work `work` and `adds_work` speak of, if it is neither the trunk nor exempt.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Topic {
    pub branch: BranchName,
    /// Files that it has changed.
    pub paths: Vec<RepoPath>,
    pub pushed_as: Option<BranchName>,
    /// This tip has been seen on the trunk's remote.
    pub pushed: Option<CommitId>,
    /// Other clones' pushes of the branch that this one builds on.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub continues: Vec<CommitId>,
    pub is_finished: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Op {
    pub id: String,
    pub at: Timestamp,
    pub worker: Worker,
    #[serde(rename = "sighting")]
    pub update: SessionUpdate,
    pub edit: Edit,
    /// Nobody waits for the outcome, so it cannot be refused: it takes what is free and leaves a notice of the rest.
    pub provisional: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Edit {
    Start {
        intent: String,
        claim: Claim,
    },
    Claim(Claim),
    Release(Vec<Wanted>),
    /// Only work renews the lease; a read may still correct what the board shows.
    Heartbeat {
        renew: bool,
    },
    Finish {
        receipt: Option<CommitId>,
        touched: Vec<RepoPath>,
        abandon: bool,
    },
    Ask {
        text: String,
        to: Option<String>,
        review: Option<BranchName>,
        person: Option<String>,
        tip: Option<CommitId>,
    },
    Handover(Box<Item>),
    Take {
        item: String,
        is_task: bool,
        /// For the session that it opens, if there is none.
        intent: Option<String>,
        take_over: Option<String>,
    },
    Answer {
        item: String,
        text: String,
    },
    Decline {
        why: String,
    },
    /// Ends a session that `finish` did not, unless its branch or work has changed since it was looked at.
    Close {
        session: String,
        started: Timestamp,
        branch: Option<BranchName>,
        tip: Option<CommitId>,
        ending: Ending,
    },
    /// Ends a branch's work and its reviews, unless its record has changed since it was looked at.
    EndWork {
        clone: CloneId,
        branch: BranchName,
        as_of: Option<Timestamp>,
        ending: Ending,
    },
    /// One of this clone's branches has a new name.
    Rename {
        from: BranchName,
        to: BranchName,
    },
    /// Puts this clone's entries back.
    Restore(Box<Board>),
    /// Takes in the board that was at an earlier address.
    Adopt(Address, Box<Board>),
    /// Changes only the clone's own mark, to prove that the board can be written.
    Probe,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Landed,
    /// On the local trunk only, so the record must still cover a push.
    LandedInPart(Option<Patches>),
    /// What 0.1.0 queued when a session went back to an earlier branch.
    Aside {
        has_landed: bool,
        back_to: BranchName,
        kept: Vec<RepoPath>,
    },
    /// The pushed branch is no longer on the remote.
    Vanished,
    BranchDeleted,
    WorktreeRemoved,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Claim {
    pub wanted: Vec<Wanted>,
    pub next: Option<Next>,
    pub take_over: Option<String>,
    /// Files whose collisions the take-over accepts. They stay free, or whoever was there first would be shut out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub accepted: Vec<RepoPath>,
}

/// The next identifier of a series, above all on the board and in the repository.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Next {
    /// What to take if the series has no member yet.
    pub first: Identifier,
    /// The repository's highest.
    pub highest: Option<Identifier>,
    /// After 8.1 comes 9, at the width of `first`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub whole: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Wanted {
    Path(RepoPath),
    Id(Identifier),
    Item(String),
}

pub type Outcome = Result<Granted, Refusal>;

/// What the operation took, released or created.
pub type Granted = Vec<Wanted>;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Refusal {
    Held(Vec<Conflict>),
    NoSession,
    Impossible(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Conflict {
    pub wanted: Wanted,
    pub held: Wanted,
    pub holder: Holder,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Holder {
    pub name: String,
    pub intent: String,
    /// `None` for a finished session, whose identifiers stay reserved.
    pub lease_ends: Option<Timestamp>,
    #[serde(default)]
    pub user: String,
    /// The branch whose work in review holds it.
    pub in_review: Option<BranchName>,
}

impl Topic {
    pub fn changed(&mut self, files: &[FileChange]) {
        self.paths = change::summarise(
            files.iter().flat_map(FileChange::paths).cloned(),
            super::limits::CLAIMS,
            |_| true,
        );
        self.paths.truncate(super::limits::CLAIMS);
    }
}

impl Edit {
    /// Whether it competes with other workers, so that success may be reported only once it is certain.
    pub fn is_exclusive(&self) -> bool {
        match self {
            Self::Start { claim, .. } | Self::Claim(claim) => {
                !claim.wanted.is_empty() || claim.next.is_some()
            }
            Self::Take { .. } => true,
            _ => false,
        }
    }
}

impl Wanted {
    pub fn path(&self) -> Option<&RepoPath> {
        if let Self::Path(path) = self { Some(path) } else { None }
    }

    pub fn id(&self) -> Option<&Identifier> {
        if let Self::Id(id) = self { Some(id) } else { None }
    }

    pub fn item(&self) -> Option<&String> {
        if let Self::Item(item) = self { Some(item) } else { None }
    }
}

impl fmt::Display for Wanted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Path(path) => path.fmt(f),
            Self::Id(id) => id.fmt(f),
            Self::Item(item) => item.fmt(f),
        }
    }
}
