//! The git executable, which reads the user's index and refs and does all network work.

mod carrying;
pub mod changes;
pub mod checkout;
mod command;
mod commits;
pub mod comparing;
mod config;
mod config_cache;
pub mod conflicts;
pub mod distance;
mod entries;
mod fetching;
mod history;
pub mod merging;
pub mod mirror;
mod network;
mod new_commits;
mod numbered;
mod objects;
mod prepared;
mod snapshot;
mod unlanded;
mod version;
mod workbench;

mod repo;
pub mod scratch;
mod spelling;
mod submodules;

pub use command::{GitCommand, Pending, REPOSITORY_VARIABLES, cause};
pub use commits::ReflogMark;
pub use config::Config;
pub use repo::{Branches, Head, Repo, Worktree};
pub use unlanded::Authored;
