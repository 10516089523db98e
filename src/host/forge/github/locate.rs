//! Finds the repository, the host and the token. Unlike gh, this sends a token only to a host that the user has configured.

use super::gh;
use crate::domain::forge::ForgeKind;
use crate::domain::forge::addresses::{Addresses, GRAPHQL_VARIABLE, REST_VARIABLE, authority};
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
    let (token, remedy) = token(&addresses.host, cancel)?;
    Ok(Located {
        access: Access { forge: ForgeKind::GitHub, addresses, token, remedy },
        repository,
        argument,
    })
}

/// The token that `host` may be sent, and what to tell the user if there is none.
fn token(host: &str, cancel: &Cancel) -> Result<(Option<Token>, String)> {
    let variables = if is_cloud(host) {
        ["GH_TOKEN", "GITHUB_TOKEN"]
    } else {
        ["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"]
    };
    if !configured_hosts()?.iter().any(|configured| configured == host) {
        // gh is not asked either, since it answers with those variables for any host.
        let remedy = format!(
            "no token was sent, since {host} is not a host that you have configured; if it is yours, name it in GH_HOST \
             and set {}, or log in to it with gh",
            variables[0]
        );
        return Ok((None, remedy));
    }
    let from_variable = variables.into_iter().find_map(|name| Token::new(name, env::text(name)));
    let token = from_variable.or_else(|| Token::new("gh's login", gh::token(host, cancel)));
    let remedy = format!("there is no token: set {}, or run `gh auth login --hostname {host}`", variables[0]);
    Ok((token.map(Token::checked).transpose()?, remedy))
}

/// github.com, and the hosts that the user's environment or gh's logins name. A flag or a remote adds none, since an
/// agent passes what it has read, and a clone can come from anywhere.
fn configured_hosts() -> Result<Vec<String>> {
    let mut hosts = gh::hosts();
    hosts.extend([GITHUB.to_owned(), default_host()?]);
    hosts.extend(env::text("GH_REPO").and_then(|text| Repository::parse(&text)?.host));
    for variable in [REST_VARIABLE, GRAPHQL_VARIABLE] {
        hosts.extend(env::text(variable).and_then(|url| canonical_host(&authority(url.trim())?)));
    }
    Ok(hosts)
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

/// The repository behind a remote. As in gh, its host must be known to be a GitHub.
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
