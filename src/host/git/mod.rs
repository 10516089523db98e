//! The git executable, which reads the user's index and refs and does all network work.

pub mod changes;
pub mod checkout;
mod command;
mod commits;
mod config;
mod config_cache;
pub mod distance;
mod entries;
mod fetching;
pub mod footprints;
mod history;
pub mod merging;
pub mod mirror;
mod network;
mod new_commits;
mod objects;
mod prepared;
mod unlanded;

mod repo;
mod submodules;

pub use command::{GitCommand, Pending, REPOSITORY_VARIABLES, cause};
pub use config::Config;
pub use repo::{Head, Repo};
