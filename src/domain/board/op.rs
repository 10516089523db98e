//! Operations on the board, and what comes of them.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::address::Address;
use super::document::{Board, Item};
use super::earlier::Withdrawal;
use crate::domain::WorkId;
use crate::domain::path::RepoPath;
use crate::domain::policy::series::Identifier;
use crate::domain::work::{Ending, Kind, Patches, Push, Target, Work};
use crate::domain::{BranchName, CloneId, CommitId};

/// Who acts. In an operation, `name` and `host` are empty unless they may be published.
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

/// What a worker shows of itself with an operation. `publish::operation` makes it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Sighting {
    /// Commits behind its target, and whether that is past the bound. `None` leaves the board's value as it is.
    pub behind: Option<(usize, bool)>,
    /// The commit of the trunk that they were counted from.
    pub trunk: Option<CommitId>,
    pub mcp: bool,
    /// The target that its claims are for.
    pub target: Target,
    pub work: Option<Report>,
}

/// What a piece of work's record is to show. It has no field for the id of a commit that the remote lacks.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Report {
    pub id: WorkId,
    pub kind: Kind,
    pub branch: Option<BranchName>,
    pub target: Target,
    pub pushed: Option<Push>,
    pub has_unpushed: bool,
    pub paths: Vec<RepoPath>,
    pub activity: Activity,
    /// The reserved numbers that the change uses.
    pub numbers: Vec<Identifier>,
    /// The files of the change that its pushed commits had changed already.
    pub changed_again: Vec<RepoPath>,
}

/// What a worker has just done on a piece of work.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Activity {
    /// Nothing. The report only corrects a record that exists.
    #[default]
    Seen,
    /// Its session has turned to the work, as by `start`.
    Entered,
    /// It has committed, begun to push, or finished.
    Changed,
    /// A push has reached the remote.
    Pushed,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Op {
    pub id: String,
    pub at: Timestamp,
    pub worker: Worker,
    pub sighting: Sighting,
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
    },
    Abandon,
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
    /// Closes a session whose worktree was removed.
    Close {
        session: String,
        started: Timestamp,
    },
    /// Ends a piece of work, unless its record has changed since `as_of`.
    EndWork {
        work: WorkId,
        as_of: Timestamp,
        ending: Ending,
    },
    /// Puts landed work back in review, unless its record has changed since `as_of`.
    Reopen {
        work: WorkId,
        as_of: Timestamp,
    },
    /// Records commits that this clone has pushed on top of another clone's work.
    Continue {
        work: WorkId,
        patches: Patches,
    },
    /// Ends the reviews of a branch that has no record of work.
    EndReviews {
        clone: CloneId,
        branch: BranchName,
    },
    /// Brings a record in line with the sighting's report, and touches no lease.
    Correct,
    Withdraw(Box<Withdrawal>),
    /// Releases a session's paths other than `kept`. It is made only from what 0.1.0 has queued.
    KeepOnly {
        session: String,
        kept: Vec<RepoPath>,
    },
    /// Takes this clone's sessions and unpushed work off the board.
    Leave,
    /// Puts this clone's entries back.
    Restore(Box<Board>),
    /// Takes in the board that was at an earlier address.
    Adopt(Address, Box<Board>),
    /// Changes only the clone's own mark, to prove that the board can be written.
    Probe,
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
    /// The wanted identifiers that the take-over allows a second file to bear.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub duplicates: Vec<Identifier>,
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
    pub in_review: Option<String>,
}

impl Report {
    /// Whether `record` shows something other than this.
    pub fn differs_from(&self, record: &Work) -> bool {
        (&self.branch, &self.target, &self.pushed, self.has_unpushed, &self.paths)
            != (&record.branch, &record.target, &record.pushed, record.has_unpushed, &record.paths)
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
