//! What finding a repository has in common on every forge.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use clap::ValueEnum;

use super::access::Access;
use crate::domain::forge::ForgeKind;
use crate::domain::forge::repository::{Repository, canonical_host};
use crate::domain::text::quoted;
use crate::host::git::{Config, GitCommand, Repo};
use crate::host::process::Spec;
use crate::host::{Error, Result, env};

/// A repository, and the way to it.
pub struct Located {
    pub access: Access,
    pub repository: Repository,
    /// As `--repo` would name it.
    pub argument: String,
}

impl Located {
    /// The workflow run that we are a job of, if it is one of this repository. Gitea sets GitHub's variables.
    pub fn own_run(&self) -> Option<u64> {
        let is_here = env::text("GITHUB_REPOSITORY")?.eq_ignore_ascii_case(&self.repository.to_string());
        env::text("GITHUB_RUN_ID").filter(|_| is_here)?.parse().ok()
    }
}

/// Outside a repository this is the user's own configuration, and git need not be installed.
pub fn config(repo: Option<&Repo>, folder: &Path) -> Result<Config> {
    match repo {
        Some(repo) => repo.config().cloned(),
        None => Ok(Config::ask(GitCommand::at(folder)).and_then(Config::read).unwrap_or_default()),
    }
}

/// No cloned file has a say in this, since it decides which token is sent.
pub fn configured_forge(config: &Config) -> Result<ForgeKind> {
    config.get("majordomus.forge").map_or(Ok(ForgeKind::GitHub), |name| {
        ForgeKind::from_str(name.trim(), true).map_err(|_| {
            Error::Other(format!(
                "git config majordomus.forge is {}; it takes github or gitea",
                quoted(name, 40)
            ))
        })
    })
}

/// The repository that a flag or a variable, the `origin`, names.
pub fn named(origin: &str, text: &str) -> Result<Repository> {
    // What stands before an `@` may be a password.
    let shown = quoted(text.rsplit('@').next().unwrap_or_default(), 80);
    Repository::parse(text).ok_or_else(|| {
        Error::Other(format!("{origin} {shown} is not of the form OWNER/REPO or HOST/OWNER/REPO"))
    })
}

/// What a remote's URL may stand for, likeliest first: as git rewrites it and as written, each also with the host
/// behind its ssh alias.
pub fn candidates(config: &Config, remote: &str) -> impl Iterator<Item = Repository> {
    let written = config.get(&format!("remote.{remote}.url")).map(str::to_owned);
    let rewritten = config.url(remote).filter(|url| Some(url) != written.as_ref());
    let parsed =
        rewritten.into_iter().chain(written).filter_map(|url| Some((Repository::from_url(&url)?, url)));
    parsed.flat_map(|(found, url)| {
        let alias = (!url.contains("://") || url.starts_with("ssh://")).then(|| found.clone());
        let real = alias
            .into_iter()
            .filter_map(|alias| Some(Repository { host: Some(ssh_host(alias.host.as_deref()?)?), ..alias }));
        [found].into_iter().chain(real)
    })
}

/// The host behind an alias in the user's ssh configuration. `-G` connects to nothing.
fn ssh_host(alias: &str) -> Option<String> {
    let mut command = Command::new(which::which("ssh").ok()?);
    command.args(["-G", alias]);
    let output = Spec::new(command, Duration::from_secs(2)).isolated().run().ok()?;
    let settings = String::from_utf8_lossy(&output.stdout);
    settings.lines().find_map(|line| canonical_host(line.strip_prefix("hostname ")?))
}
