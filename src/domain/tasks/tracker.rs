//! What a way of keeping tasks in files must say about them. The host lists, reads and caches the files, and the
//! corpus resolves the ids.

use std::sync::Arc;

use super::backlog::{self, Backlog};
use super::document::Document;
use super::read::MAX_FILE_BYTES;
use super::workplans::Workplans;
use crate::domain::path::RepoPath;
use crate::domain::policy::Tasks;

pub(super) trait Tracker {
    /// The folders and files that hold all that it reads.
    fn roots(&self, tasks: &Tasks) -> Vec<RepoPath>;

    /// `None` for a file that is not its own.
    fn role(&self, path: &RepoPath, tasks: &Tasks) -> Option<Role>;

    /// Puts the plans together from its own among the files of one checkout.
    fn plans(&self, files: &[TaskFile]) -> Vec<Plan>;
}

/// The first that knows a file has it.
const TRACKERS: [&dyn Tracker; 2] = [&Backlog, &Workplans];

pub fn roots(tasks: &Tasks) -> Vec<RepoPath> {
    TRACKERS.iter().flat_map(|tracker| tracker.roots(tasks)).collect()
}

/// By path.
pub(super) fn plans(files: &[TaskFile]) -> Vec<Plan> {
    let mut plans: Vec<Plan> = TRACKERS.iter().flat_map(|tracker| tracker.plans(files)).collect();
    plans.sort_by(|a, b| a.head.path.cmp(&b.head.path));
    plans
}

/// A plan or decision. Its tasks are those of `head`, then those of each part.
pub(super) struct Plan {
    pub head: TaskFile,
    pub parts: Vec<TaskFile>,
}

/// What the policy's paths make of a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    Plan,
    Decision,
    /// One folder holds both, so the content decides.
    Either,
    BacklogConfig,
    BacklogTask(backlog::Folder),
}

impl Role {
    /// `None` for a file that no tracker reads.
    pub fn of(path: &RepoPath, tasks: &Tasks) -> Option<Self> {
        TRACKERS.iter().find_map(|tracker| tracker.role(path, tasks))
    }

    pub fn read(self, bytes: &[u8]) -> Document {
        if bytes.len() > MAX_FILE_BYTES { Document::too_large() } else { self.reader().1(bytes) }
    }

    /// Roles of one format read the same bytes as the same document.
    pub fn format(self) -> &'static str {
        self.reader().0
    }

    fn reader(self) -> (&'static str, fn(&[u8]) -> Document) {
        match self {
            Self::Plan | Self::Decision | Self::Either => ("workplan", super::read::read),
            Self::BacklogConfig => ("backlog-config", backlog::read_config),
            Self::BacklogTask(_) => ("backlog-task", backlog::read_task),
        }
    }
}

#[derive(Debug, Clone)]
pub struct TaskFile {
    /// The peer checkout that holds it, as the policy names it; `None` for this repository.
    pub peer: Option<String>,
    pub path: RepoPath,
    pub role: Role,
    pub document: Arc<Document>,
}

impl TaskFile {
    pub fn is_decision(&self) -> bool {
        self.role == Role::Decision || self.role == Role::Either && !self.document.is_surely_a_plan()
    }

    pub fn is_backlog(&self) -> bool {
        matches!(self.role, Role::BacklogConfig | Role::BacklogTask(_))
    }

    /// Its ids resolve, and that is all.
    pub fn is_archived(&self) -> bool {
        self.role == Role::BacklogTask(backlog::Folder::Archive)
    }

    /// Whether rules speak of it. Peers only lend their ids, and residual plans are left alone.
    pub fn is_judged(&self) -> bool {
        self.peer.is_none() && !self.document.head.residual && !self.is_archived()
    }

    /// The key under which it lists what a task depends on.
    pub fn dependencies_key(&self) -> &'static str {
        if self.is_backlog() { "dependencies" } else { "depends_on" }
    }
}
