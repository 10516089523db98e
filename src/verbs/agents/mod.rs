//! Coding agents: their hooks, and the parts of `install`, `uninstall` and `doctor` that concern them.

pub mod call;
pub mod caller;
pub mod diagnosis;
mod edit;
pub mod news;
pub mod setup;
mod start;

pub use edit::before_edit;
pub use start::at_start;

use crate::domain::agents::Agent;
use crate::domain::agents::settings::File;
use crate::host::git::Repo;
use crate::host::hooks::configured;

/// The files that the agent reads in this worktree. Creating its usual file of servers would hide those in its second.
fn files(repo: &Repo, agent: Agent) -> Vec<File> {
    let exists = |file: &File| repo.top.join(file.name).exists();
    let mut files = agent.files();
    if let Some(second) = agent.second_server_file().filter(exists)
        && let Some(usual) = files.last_mut().filter(|usual| !exists(usual))
    {
        *usual = second;
    }
    files
}

/// Whether git reaches us even where hook files are turned off.
fn has_configured_hooks(repo: &Repo) -> anyhow::Result<bool> {
    let config = repo.config()?;
    let has_all = crate::domain::hooks::Event::ALL.into_iter().all(|event| configured::has(config, event));
    Ok(has_all && configured::are_supported(repo)?)
}
