//! Gives a private repository of ours the user's way to a remote. git would not: `includeIf.gitdir` matches only the
//! user's own git folder, and actions/checkout puts its token behind such a condition.

use std::path::Path;

use super::{Config, GitCommand, Repo};
use crate::host::{Result, env};

/// How the keys begin that say how to reach a remote.
const CARRIED: [&str; 9] =
    ["url.", "http.", "credential.", "protocol.", "ssh.", "core.sshcommand", "core.gitproxy", "lfs.", "gcm."];

impl Repo {
    /// Returns this repository's settings for reaching remotes, less those that the one in `git_dir` has by itself. A
    /// header that is given twice is sent twice.
    pub fn settings_to_carry(&self, git_dir: &Path) -> Result<Vec<(String, String)>> {
        let mut settings = self.config()?.0.clone();
        settings.retain(|(key, _)| CARRIED.iter().any(|start| key.starts_with(start)));
        if settings.is_empty() {
            return Ok(settings);
        }
        let mut seen = Config::read(Config::ask(GitCommand::at(&self.top).env("GIT_DIR", git_dir))?)?.0;
        settings.retain(|entry| {
            seen.iter().position(|other| other == entry).map(|place| seen.remove(place)).is_none()
        });
        Ok(settings)
    }
}

impl GitCommand {
    /// Adds `settings` through the environment, since a header may be a secret and arguments are public.
    pub fn with_settings(mut self, settings: &[(String, String)]) -> Self {
        let inherited: usize =
            env::text("GIT_CONFIG_COUNT").and_then(|count| count.parse().ok()).unwrap_or(0);
        for (number, (key, value)) in (inherited..).zip(settings) {
            self = self
                .env(format!("GIT_CONFIG_KEY_{number}"), key)
                .env(format!("GIT_CONFIG_VALUE_{number}"), value);
        }
        self.env("GIT_CONFIG_COUNT", (inherited + settings.len()).to_string())
    }
}
