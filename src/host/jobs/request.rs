//! What can be asked of the background, and from where.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::domain::BranchName;
use crate::domain::board::Worker;
use crate::host::git::Repo;
use crate::host::platform;
use crate::host::state::Stored;

/// Each job has a queue of its own, so that a slow one holds up no other.
#[derive(Debug, Clone, Copy, PartialEq, derive_more::Display)]
pub enum Job {
    /// Lists the remote, fetches the trunk and reads the board.
    #[display("ask")]
    Ask,
    /// Pushes the board and this clone's footprints.
    #[display("publish")]
    Publish,
    /// Fetches the branches to compare.
    #[display("fetch")]
    Fetch,
    /// Ends work that is over, and looks for collisions.
    #[display("look")]
    Look,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Task {
    /// A caller waits for the remote's answer, and may want the commits of a branch too.
    Ask(Option<BranchName>),
    /// Nobody waits for the answer, so a survey follows it.
    AskAndSurvey,
    /// As `AskAndSurvey`, unless the remote has been asked since this time.
    FollowUp(jiff::Timestamp),
    /// A caller waits, so all that is queued is pushed, due or not.
    Publish,
    PublishIfDue,
    /// As `PublishIfDue`, from a board that has probably moved meanwhile.
    PublishAfterDelay,
    Fetch,
    /// Looks if the remote's answer has changed anything.
    Look,
    /// The files of a worktree may have changed. `agent` is the agent that works there.
    LookAtEdits {
        folder: String,
        agent: Option<Worker>,
    },
    /// Ends the work that is over. That takes longer with more colleagues and history, so no hook does it.
    Survey,
}

impl Task {
    pub fn job(&self) -> Job {
        match self {
            Self::Ask(_) | Self::AskAndSurvey | Self::FollowUp(_) => Job::Ask,
            Self::Publish | Self::PublishIfDue | Self::PublishAfterDelay => Job::Publish,
            Self::Fetch => Job::Fetch,
            Self::Look | Self::LookAtEdits { .. } | Self::Survey => Job::Look,
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Request {
    pub task: Task,
    /// The caller was given `--offline`.
    pub is_offline: bool,
    top: OsString,
    git_dir: OsString,
}

impl Stored for Request {
    const VERSION: u32 = 1;
}

impl Request {
    pub fn new(repo: &Repo, task: Task) -> Self {
        Self { task, is_offline: false, top: repo.top.clone().into(), git_dir: repo.git_dir.clone().into() }
    }

    /// The worktree that asked. `None` if it has been removed, or if the request was copied here with its clone.
    fn worktree(&self, common_dir: &Path) -> Option<Repo> {
        let repo = Repo::at(self.top.clone().into(), self.git_dir.clone().into(), common_dir.to_owned());
        (repo.git_dir.starts_with(common_dir) && repo.exists()).then_some(repo)
    }
}

/// Returns a worktree in which to serve `requests`: one that asked, or else any that is left.
pub(super) fn worktree_for(requests: &[Request], common_dir: &Path) -> Option<Repo> {
    requests.iter().find_map(|request| request.worktree(common_dir)).or_else(|| any_worktree(common_dir))
}

fn any_worktree(common_dir: &Path) -> Option<Repo> {
    let linked = fs::read_dir(common_dir.join("worktrees")).into_iter().flatten().flatten();
    let pointers = linked.filter_map(|entry| fs::read(entry.path().join("gitdir")).ok());
    let dot_gits = pointers.map(|pointer| PathBuf::from(platform::os_string(pointer.trim_ascii_end())));
    let dot_gits = [common_dir.to_owned()].into_iter().chain(dot_gits);
    dot_gits
        .filter(|dot_git| dot_git.ends_with(".git") && dot_git.exists())
        .filter_map(|dot_git| Repo::open_at_top(dot_git.parent()?).ok())
        .find(|repo| repo.common_dir == common_dir && repo.exists())
}
