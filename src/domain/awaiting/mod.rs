//! A wait on git and the board: its condition, what it remembers, and the verdict on each look.

mod branch;
pub mod handle;
pub mod retry;
pub mod sight;
mod step;
mod task;
#[cfg(test)]
mod tests;
mod turn;

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::finding::Finding;
use super::path::RepoPath;
use super::repair::Action;
use super::work::landing::Watched;
use super::{BranchName, CommitId};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Condition {
    Green(NamedBranch),
    Landed(NamedBranch),
    TrunkMoved,
    /// `waiter` is the session whose own claims do not count.
    Free {
        path: RepoPath,
        waiter: String,
    },
    Task(String),
    /// With the key of the checkout's work.
    Turn(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct NamedBranch {
    pub name: BranchName,
    /// Given as in `origin/NAME`. A local branch of that name is then not meant.
    pub remote: Option<String>,
}

impl Condition {
    /// As its flag is spelled.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Green(_) => "green",
            Self::Landed(_) => "landed",
            Self::TrunkMoved => "trunk-moved",
            Self::Free { .. } => "free",
            Self::Task(_) => "task",
            Self::Turn(_) => "turn",
        }
    }

    pub fn subject(&self) -> Option<&str> {
        match self {
            Self::Green(branch) | Self::Landed(branch) => Some(&branch.name),
            Self::TrunkMoved | Self::Turn(_) => None,
            Self::Free { path, .. } => Some(path.as_str()),
            Self::Task(id) => Some(id),
        }
    }

    pub fn branch(&self) -> Option<&NamedBranch> {
        match self {
            Self::Green(branch) | Self::Landed(branch) => Some(branch),
            _ => None,
        }
    }

    /// The same kind of wait, on another branch or task.
    pub fn on(&self, subject: &str) -> Action {
        Action::Await { condition: self.name(), subject: Some(subject.to_owned()) }
    }

    /// The command that begins this wait anew.
    pub fn afresh(&self) -> Action {
        match self {
            Self::Free { path, .. } => Action::AwaitFree { path: path.clone() },
            Self::Green(NamedBranch { name, remote: Some(remote) })
            | Self::Landed(NamedBranch { name, remote: Some(remote) }) => {
                self.on(&format!("{remote}/{name}"))
            }
            _ => Action::Await { condition: self.name(), subject: self.subject().map(str::to_owned) },
        }
    }
}

/// All that a handle stands for.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Wait {
    pub condition: Condition,
    pub memory: Memory,
}

/// What earlier looks saw, and a later one cannot derive.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    #[serde(flatten)]
    pub watched: Watched,
    /// The branch's last tip, which outlives its ref.
    pub tip: Option<Tip>,
    /// The trunks that were seen without the work, so that its arrival there is a landing that the wait saw.
    pub lacking: BTreeSet<String>,
    /// The task was found once, so its absence now is no typing mistake.
    pub task_found: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub meant_task: Option<MeantTask>,
}

/// Which task a wait is for, since an archived Backlog.md task and a new one may have the same number.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MeantTask {
    /// One that was on the trunk and not archived. If it is archived there later, it has ended.
    OnTrunk,
    /// A new one that has yet to reach the trunk.
    NotYetOnTrunk,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Tip {
    pub commit: CommitId,
    /// Of the local branch, and not the remote's.
    pub is_local: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "AwaitState")]
pub enum State {
    Green,
    Landed,
    Moved,
    Free,
    Terminal,
    /// Nothing that collides with the checkout's work goes before it.
    First,
    /// Other work lands before it.
    Queued,
    NoReceipt,
    Dirty,
    /// It landed before the wait began, which proves no gate.
    LandedEarlier,
    Unlanded,
    NoOwnWork,
    Unmoved,
    Held,
    Open,
    Unverified,
    Refused,
}

impl State {
    pub fn is_met(self) -> bool {
        matches!(self, Self::Green | Self::Landed | Self::Moved | Self::Free | Self::Terminal | Self::First)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Verdict {
    pub state: State,
    pub observed: String,
    /// The branch's tip, or the trunk's.
    pub commit: Option<CommitId>,
    /// The trunk on which the condition was met.
    pub trunk: Option<sight::TrunkSight>,
    pub refusal: Option<Box<Finding>>,
    /// The command to run next, where the condition and the trunk do not tell it.
    pub next: Option<Action>,
}

impl Verdict {
    pub fn new(state: State, observed: impl Into<String>) -> Self {
        Self { state, observed: observed.into(), commit: None, trunk: None, refusal: None, next: None }
    }

    pub fn refused(finding: Finding) -> Self {
        Self { refusal: Some(Box::new(finding.clone())), ..Self::new(State::Refused, finding.message) }
    }

    pub fn is_final(&self) -> bool {
        self.state.is_met() || self.state == State::Refused
    }

    fn at(self, commit: &CommitId) -> Self {
        Self { commit: Some(commit.to_owned()), ..self }
    }

    fn on(self, trunk: &sight::TrunkSight) -> Self {
        Self { commit: self.commit.or_else(|| trunk.tip.clone()), trunk: Some(trunk.clone()), ..self }
    }
}
