//! What one file says, apart from where it lies and what other files say.

use serde::{Deserialize, Serialize};

use super::backlog;
use crate::domain::path::RepoPath;
use crate::domain::text::Undecodable;

#[derive(Debug, Clone, Default, PartialEq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Document {
    /// The front matter; all empty if there is none.
    pub head: Block,
    pub tasks: Vec<Block>,
    pub problems: Vec<Problem>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub backlog_config: Option<Box<backlog::Config>>,
    /// For a plan that is a folder, the files in it that look like tasks but are not named as its tasks are.
    #[serde(skip)]
    pub passed_over: Vec<RepoPath>,
}

/// A task block or front matter. Its text is one clean line a value, and empty where a key is absent.
#[derive(Debug, Clone, Default, PartialEq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Block {
    pub id: String,
    pub title: String,
    /// In lower case, with `_` between words.
    pub status: String,
    /// Backlog.md's own status, as typed.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub column: String,
    /// The task of which it is a subtask.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub parent: String,
    /// For a Backlog.md task, the key of each id that names it.
    #[serde(skip)]
    pub aliases: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub depends_on: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub related: Vec<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub needs_human: bool,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub blocking_reason: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub decision_id: String,
    /// The NAME of `blocked_on: message-from:NAME`.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub reply_from: String,
    /// `owner`, else `assignee`.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub owner: String,
    /// `type`, in lower case.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub declared_type: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub residual: bool,
    /// Some of it could not be read, so nothing is concluded from what it seems to lack.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub flawed: bool,
    /// The lines of `id`, `status` and `depends_on`. An absent key has the block's first line.
    pub line: usize,
    pub status_line: usize,
    pub depends_line: usize,
    /// Of the block's text, to tell whether a change touched it.
    pub fingerprint: u64,
}

/// Something that could not be read.
#[derive(Debug, Clone, Default, PartialEq, Hash, Serialize, Deserialize)]
pub struct Problem {
    pub line: usize,
    /// The id of the block, if that much could be read.
    pub id: String,
    pub cause: String,
    pub edit: String,
    /// It is in a task block, not in the front matter or the file as a whole.
    pub in_task: bool,
    pub fingerprint: u64,
}

impl Problem {
    pub fn new(line: usize, cause: impl Into<String>, edit: impl Into<String>) -> Self {
        Self { line, cause: cause.into(), edit: edit.into(), ..Self::default() }
    }
}

impl From<&Undecodable> for Problem {
    fn from(fault: &Undecodable) -> Self {
        Self::new(fault.line, &fault.cause, Undecodable::REMEDY)
    }
}

impl Document {
    /// Stands in for a file that could not be read at all.
    pub fn unreadable(cause: impl Into<String>, edit: impl Into<String>) -> Self {
        Self { problems: vec![Problem::new(1, cause, edit)], ..Self::default() }
    }

    /// Whether it has tasks, readable or not, or calls itself a workplan.
    pub fn is_surely_a_plan(&self) -> bool {
        !self.tasks.is_empty()
            || self.head.declared_type == "workplan"
            || self.problems.iter().any(|problem| problem.in_task)
    }
}
