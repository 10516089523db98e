//! Observes and writes: the environment, processes, git and our own files. It never judges or prints.

pub mod agents;
pub mod cache;
pub mod cancel;
pub mod chains;
pub mod ci_job;
pub mod clock;
pub mod collisions;
pub mod env;
pub mod forge;
pub mod gate;
pub mod git;
pub mod handles;
pub mod hooks;
pub mod identity;
pub mod jobs;
pub mod logbook;
pub mod marks;
pub mod pages;
pub mod platform;
pub mod policy;
pub mod presence;
pub mod process;
pub mod remote;
pub mod stage;
pub mod state;
pub mod store;
pub mod trace;
pub mod watch;
pub mod workplans;

use std::path::Path;

pub use self::platform::files;
use crate::domain::work::Unanswered;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("git {command} failed: {cause}")]
    Git { command: String, cause: String },
    #[error("cannot {action} {path}: {cause}")]
    File { action: &'static str, path: String, cause: std::io::Error },
    #[error("other majordomus processes kept this clone's state locked")]
    Busy,
    /// The board was found, and is damaged, too large or of a newer format. Waiting will not mend that.
    #[error("{0}")]
    UnreadableBoard(String),
    #[error("{0}")]
    Other(String),
    #[error(transparent)]
    Unanswered(#[from] Unanswered),
}

impl From<Error> for Unanswered {
    fn from(error: Error) -> Self {
        Self(error.to_string())
    }
}

pub type Result<T> = std::result::Result<T, Error>;

/// For `map_err`: names the file and what was being done to it.
pub fn file_error(action: &'static str, path: &Path) -> impl FnOnce(std::io::Error) -> Error {
    move |cause| Error::File { action, path: path.display().to_string(), cause }
}
