//! What a surface tells a verb about the call.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use crate::domain::agents::Listener;
use crate::domain::awaiting::retry::RECORDED;
use crate::domain::policy::Policy;
use crate::domain::repair::{Action, Place, Repair};
use crate::host::cancel::Cancel;
use crate::host::git::Repo;
use crate::host::logbook::{self, Entry};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Surface {
    Cli,
    /// A git hook or a coding agent's hook.
    Hook,
    Mcp,
    Cockpit,
}

/// Where a verb shows that it is busy. Only a terminal shows anything.
pub trait Progress: Send + Sync {
    fn status(&self, _doing: &str) {}
    /// Output of a program that runs on the user's behalf.
    fn relay(&self, _output: &[u8]) {}
}

pub struct Silent;
impl Progress for Silent {}

pub struct Call {
    pub dir: PathBuf,
    /// The caller named `dir`, so commands that we print must name it too.
    pub dir_was_named: bool,
    pub offline: bool,
    pub surface: Surface,
    pub listener: Listener,
    pub cancel: Cancel,
    pub progress: Arc<dyn Progress>,
    repo: OnceLock<Repo>,
}

impl Call {
    pub fn new(surface: Surface, dir: Option<PathBuf>) -> Self {
        Self {
            dir_was_named: dir.is_some(),
            dir: dir.unwrap_or_else(|| PathBuf::from(".")),
            offline: false,
            surface,
            listener: crate::host::agents::listener(),
            cancel: Cancel::default(),
            progress: Arc::new(Silent),
            repo: OnceLock::new(),
        }
    }

    /// A call at the top of a worktree that is open already.
    pub fn within(surface: Surface, repo: Repo) -> Self {
        let call = Self::new(surface, Some(repo.top.clone()));
        Self { repo: OnceLock::from(repo), ..call }
    }

    pub fn repo(&self) -> anyhow::Result<&Repo> {
        if let Some(repo) = self.repo.get() {
            return Ok(repo);
        }
        let repo = match self.surface {
            Surface::Hook => Repo::open_for_hook(&self.dir)?,
            // Whichever repository the server's environment names, a tool call may mean another.
            Surface::Mcp if self.dir_was_named => Repo::open_other(&self.dir)?,
            _ => Repo::open(&self.dir)?,
        };
        Ok(self.repo.get_or_init(|| repo))
    }

    /// The policy that governs this checkout, or the defaults if there is none.
    pub fn policy(&self) -> anyhow::Result<Policy> {
        Ok(crate::host::policy::load(self.repo()?)?.unwrap_or_default())
    }

    /// Leaves nothing of root's in another user's git folder.
    pub fn adopt_files(&self, began: std::time::SystemTime) {
        self.repo.get().inspect(|repo| crate::host::files::adopt(&repo.common_dir, began));
    }

    /// `None` for what is not recorded. A hook never is: it has no time to spare.
    pub fn log(&self, verb: &str) -> Option<Entry> {
        let is_recorded = self.surface != Surface::Hook && RECORDED.contains(&verb);
        (is_recorded && self.policy().ok()?.awaiting.logbook)
            .then(|| logbook::begin(self.repo().ok()?, verb))?
    }

    pub fn place(&self) -> Place {
        let dir = self.dir_was_named.then(|| self.dir.to_string_lossy().into_owned());
        self.repo.get().map_or_else(Place::default, |repo| Place { dir, folder: repo.folder.clone() })
    }

    pub fn repair(&self, action: Action) -> Repair {
        Repair { actions: vec![action], place: self.place() }
    }

    /// The action as a command that works where the caller stands.
    pub fn command(&self, action: &Action) -> String {
        action.command(&self.place())
    }
}
