//! Finds the repository and the host that the user means.

use std::process::Command;
use std::time::Duration;

use super::{access, gh};
use crate::domain::forge::repository::{GITHUB, Repository, canonical_host, is_cloud, is_loopback};
use crate::domain::text::quoted;
use crate::host::git::Repo;
use crate::host::process::Spec;
use crate::host::{Error, Result, env};

/// `GH_HOST`, else the only host that gh knows, else github.com.
pub fn default_host() -> Result<String> {
    match (env::text("GH_HOST"), gh::hosts().as_slice()) {
        (Some(host), _) => canonical_host(&host).ok_or_else(|| {
            Error::Other("GH_HOST is not the name of a host; write it like github.example.com".to_owned())
        }),
        (None, [only]) => Ok(only.clone()),
        (None, _) => Ok(GITHUB.to_owned()),
    }
}

/// The repository that `--repo` or else `GH_REPO` names.
pub fn named(flag: Option<&str>) -> Result<Option<Repository>> {
    let (origin, text) = match (flag, env::text("GH_REPO")) {
        (Some(text), _) => ("--repo", text.to_owned()),
        (None, Some(text)) => ("GH_REPO", text),
        (None, None) => return Ok(None),
    };
    // What stands before an `@` may be a password.
    let shown = quoted(text.rsplit('@').next().unwrap_or_default(), 80);
    let malformed =
        || Error::Other(format!("{origin} {shown} is not of the form OWNER/REPO or HOST/OWNER/REPO"));
    Repository::parse(&text).map(Some).ok_or_else(malformed)
}

/// The repository behind a remote. As in gh, its host must be known to be a GitHub, since a token meant for
/// an Enterprise Server would otherwise go to whichever host the clone came from.
pub fn of_remote(repo: &Repo, remote: &str) -> Result<Repository> {
    let config = repo.config()?;
    let written = config.get(&format!("remote.{remote}.url")).map(str::to_owned);
    let mut known = gh::hosts();
    known.push(default_host()?);
    let is_github = |host: &str| is_cloud(host) || known.iter().any(|known| known == host);
    let mut cause = format!("remote {remote} is not a GitHub repository; name one with --repo OWNER/REPO");
    for url in config.url(remote).into_iter().chain(written) {
        let Some(found) = Repository::from_url(&url) else { continue };
        let host = found.host.clone().unwrap_or_default();
        if is_github(&host) {
            return Ok(found);
        }
        if is_loopback(&host) || access::is_overridden() {
            return Ok(Repository { host: None, ..found });
        }
        let over_ssh = !url.contains("://") || url.starts_with("ssh://");
        if let Some(real) = over_ssh.then(|| ssh_host(&host)).flatten().filter(|real| is_github(real)) {
            return Ok(Repository { host: Some(real), ..found });
        }
        cause = format!(
            "remote {remote} is on {host}, which is not known to be a GitHub; if it is, pass --repo {host}/{found}"
        );
    }
    Err(Error::Other(cause))
}

/// The host behind an alias in the user's ssh configuration. `-G` connects to nothing.
fn ssh_host(alias: &str) -> Option<String> {
    let mut command = Command::new(which::which("ssh").ok()?);
    command.args(["-G", alias]);
    let output = Spec::new(command, Duration::from_secs(2)).isolated().run().ok()?;
    let settings = String::from_utf8_lossy(&output.stdout);
    settings.lines().find_map(|line| canonical_host(line.strip_prefix("hostname ")?))
}
