//! What one look saw. Only what is verified gets here as a value; the rest is a reason.

use crate::domain::CommitId;
use crate::domain::board::op::Conflict;
use crate::domain::collisions::collision::Collision;
use crate::domain::finding::Finding;
use crate::domain::path::RepoPath;
use crate::domain::tasks::Standing;

use super::Tip;
use crate::domain::work::Target;

#[derive(Debug, Clone)]
pub struct Sight {
    /// The remote trunk, then the local one.
    pub trunks: Vec<TrunkSight>,
    /// Why the authoritative trunk is not among them.
    pub doubt: Option<String>,
    pub subject: SubjectSight,
}

#[derive(Debug, Clone, PartialEq)]
pub struct TrunkSight {
    /// `origin/main`, or `main`.
    pub label: String,
    pub tip: Option<CommitId>,
    pub role: Role,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Role {
    /// The one that a plain `update` brings in.
    Authority,
    LocalCopy,
    /// The exempt branch that the awaited one is bound for.
    Exempt,
}

#[derive(Debug, Clone)]
pub enum SubjectSight {
    /// The trunks are all there is to see.
    Trunks,
    Unverified(String),

    Refused(Box<Finding>),
    Branch(BranchSight),
    /// The claims in the way.
    Claims(Vec<Conflict>),
    /// The task on each trunk that has it.
    Task(Vec<(TrunkSight, Standing)>, Reuse),
    Turn(TurnSight),
    /// Work that was named by its id and is not gone, with its label and its target if it has landed there.
    Work(String, Option<TrunkSight>),
}

#[derive(Debug, Clone)]
pub struct TurnSight {
    /// The work that collides with the checkout's and lands before it, in words.
    pub ahead: Vec<String>,
    pub target: Target,
    /// The checkout's collisions with its target.
    pub conflicts: Vec<Collision>,
    /// Something that could not be compared, and why.
    pub gap: Option<String>,
}

/// Whether a new task has taken the number of one that is archived on a trunk.
#[derive(Debug, Clone, PartialEq)]
pub enum Reuse {
    NotSeen,
    /// With a clause that says where.
    Seen(String),
    /// With the reason why the board's reservations are not known.
    Unverified(String),
}

#[derive(Debug, Clone)]
pub struct BranchSight {
    pub tip: Tip,
    /// The tip is the last that the wait saw.
    pub is_deleted: bool,
    pub progress: Progress,
    pub gate: Gate,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Progress {
    Landed(TrunkSight),
    /// `is_own` when the commits are certainly on no trunk, verified or not.
    Unlanded {
        is_own: bool,
    },
    NoOwnWork,
    /// git cannot compare them, as in a partial clone that lacks the files.
    Unverified(String),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Gate {
    /// With the session that ran it.
    Passed(String),
    /// It passed, but the branch's worktree has changed since.
    Dirty(Vec<RepoPath>),
    /// It passed, but the branch is being rewritten. Its ref stays where it was until that ends.
    Rebasing,
    /// The branch's receipt is for this other commit.
    Outdated(CommitId),
    NoReceipt,
    Unverified(String),
}
