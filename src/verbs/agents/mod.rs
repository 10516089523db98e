//! Coding agents: their hooks, and the parts of `install`, `uninstall` and `doctor` that concern them.

pub mod call;
pub mod diagnosis;
mod edit;
pub mod news;
pub mod setup;
mod start;

pub use edit::before_edit;
pub use start::at_start;

use crate::host::git::Repo;
use crate::host::hooks::configured;

/// Whether git reaches us even where hook files are turned off.
fn has_configured_hooks(repo: &Repo) -> anyhow::Result<bool> {
    let config = repo.config()?;
    let has_all = crate::domain::hooks::Event::ALL.into_iter().all(|event| configured::has(config, event));
    Ok(has_all && configured::are_supported(repo)?)
}
