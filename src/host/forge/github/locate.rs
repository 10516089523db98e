//! Finds the repository, the host and the token as gh does.

use super::gh;
use crate::domain::forge::ForgeKind;
use crate::domain::forge::addresses::{Addresses, GRAPHQL_VARIABLE, REST_VARIABLE};
use crate::domain::forge::repository::{GITHUB, Repository, canonical_host, is_cloud, is_loopback};
use crate::host::cancel::Cancel;
use crate::host::forge::access::{Access, Token};
use crate::host::forge::locate::{Located, candidates, named};
use crate::host::git::Config;
use crate::host::{Error, Result, env};

/// The repository that `--repo` names, else `GH_REPO`, else `gh repo set-default`, else the trunk's `remote`.
pub fn repository(
    flag: Option<&str>,
    config: &Config,
    remote: impl FnOnce() -> anyhow::Result<String>,
) -> anyhow::Result<Repository> {
    Ok(match (flag, env::text("GH_REPO"), chosen_in_gh(config)) {
        (Some(text), ..) => named("--repo", text)?,
        (_, Some(text), _) => named("GH_REPO", &text)?,
        (.., Some((remote, "base"))) => of_remote(config, remote)?,
        // Such as the parent of a fork, which has no remote of its own.
        (.., Some((remote, text))) => Repository {
            host: of_remote(config, remote)?.host,
            ..named(&format!("git config remote.{remote}.gh-resolved"), text)?
        },
        _ => of_remote(config, &remote()?)?,
    })
}

pub fn locate(repository: Repository, cancel: &Cancel) -> Result<Located> {
    let default_host = default_host()?;
    let host = repository.host.as_ref().unwrap_or(&default_host);
    let argument =
        if *host == default_host { repository.to_string() } else { format!("{host}/{repository}") };
    let addresses =
        Addresses::new(host, env::text(REST_VARIABLE), env::text(GRAPHQL_VARIABLE)).map_err(Error::Other)?;
    addresses.serve(&repository).map_err(Error::Other)?;
    let host = &addresses.host;
    let variables = if is_cloud(host) {
        ["GH_TOKEN", "GITHUB_TOKEN"]
    } else {
        ["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"]
    };
    let token = (variables.into_iter().find_map(|name| Token::new(name, env::text(name))))
        .or_else(|| Token::new("gh's login", gh::token(host, cancel)));
    let token = token.map(Token::checked).transpose()?;
    let remedy = format!("there is no token: set {}, or run `gh auth login --hostname {host}`", variables[0]);
    Ok(Located {
        access: Access { forge: ForgeKind::GitHub, addresses, token, remedy },
        repository,
        argument,
    })
}

/// `GH_HOST`, else the only host that gh knows, else github.com.
fn default_host() -> Result<String> {
    match (env::text("GH_HOST"), gh::hosts().as_slice()) {
        (Some(host), _) => canonical_host(&host).ok_or_else(|| {
            Error::Other("GH_HOST is not the name of a host; write it like github.example.com".to_owned())
        }),
        (None, [only]) => Ok(only.clone()),
        (None, _) => Ok(GITHUB.to_owned()),
    }
}

/// The remote that `gh repo set-default` has marked, and the mark. Of several, gh takes the first in this order.
fn chosen_in_gh(config: &Config) -> Option<(&str, &str)> {
    let mut remotes = config.remotes();
    let rank = |remote: &str| ["origin", "github", "upstream"].iter().position(|name| *name == remote);
    remotes.sort_by_key(|remote| std::cmp::Reverse(rank(remote)));
    remotes.into_iter().find_map(|remote| {
        Some((remote, config.get(&format!("remote.{remote}.gh-resolved")).filter(|mark| !mark.is_empty())?))
    })
}

/// The repository behind a remote. As in gh, its host must be known to be a GitHub, since a token meant for
/// an Enterprise Server would otherwise go to whichever host the clone came from.
fn of_remote(config: &Config, remote: &str) -> Result<Repository> {
    let mut known = gh::hosts();
    known.push(default_host()?);
    let is_overridden = env::raw(REST_VARIABLE).or(env::raw(GRAPHQL_VARIABLE)).is_some();
    let mut cause = None;
    for found in candidates(config, remote) {
        let host = found.host.clone().unwrap_or_default();
        if is_cloud(&host) || known.contains(&host) {
            return Ok(found);
        }
        if is_loopback(&host) || is_overridden {
            return Ok(Repository { host: None, ..found });
        }
        cause.get_or_insert(format!(
            "remote {remote} is on {host}, which is not known to be a GitHub; if it is, pass --repo {host}/{found}. \
             If it is a Gitea, run `git config majordomus.forge gitea`"
        ));
    }
    Err(Error::Other(cause.unwrap_or_else(|| {
        format!("remote {remote} is not a GitHub repository; name one with --repo OWNER/REPO")
    })))
}
