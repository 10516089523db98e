//! Finds the repository and the server, and whether the token may go there. Nothing of gh's is read.

use crate::domain::forge::ForgeKind;
use crate::domain::forge::addresses::Addresses;
use crate::domain::forge::repository::{Repository, is_loopback};
use crate::host::forge::access::{Access, Token};
use crate::host::forge::locate::{Located, candidates, named};
use crate::host::git::Config;
use crate::host::{Error, Result, env};

const TOKEN: &str = "GITEA_TOKEN";
const URL: &str = "GITEA_URL";

/// The repository that `--repo` names, else the trunk's `remote`.
pub fn repository(
    flag: Option<&str>,
    config: &Config,
    remote: impl FnOnce() -> anyhow::Result<String>,
) -> anyhow::Result<Repository> {
    if let Some(text) = flag {
        return Ok(named("--repo", text)?);
    }
    let (remote, server) = (remote()?, configured(config)?);
    let mut first = None;
    for found in candidates(config, &remote) {
        if server.as_ref().zip(found.host.as_ref()).is_some_and(|(server, host)| server.is_on(host)) {
            return Ok(found);
        }
        first.get_or_insert(found);
    }
    first.ok_or_else(|| {
        anyhow::anyhow!("remote {remote} is not on a Gitea; name a repository with --repo HOST/OWNER/REPO")
    })
}

/// The token goes to the configured server alone. A remote or `--repo` may name any other, which is asked without it.
pub fn locate(repository: Repository, config: &Config) -> Result<Located> {
    let token = Token::new(TOKEN, env::text(TOKEN));
    let (addresses, token, remedy) = match (configured(config)?, &repository.host) {
        (Some(server), host) if host.as_ref().is_none_or(|host| server.is_on(host)) => {
            (server, token.map(Token::checked).transpose()?, format!("there is no token: set {TOKEN}"))
        }
        (server, Some(host)) => {
            let url = format!("{}://{host}", if is_loopback(host) { "http" } else { "https" });
            let setting = format!("git config --global majordomus.giteaUrl {url}");
            let remedy = match (server, token) {
                (Some(server), _) => format!(
                    "{TOKEN} is sent only to {0}. If the repository is there, pass --repo {0}/{repository}",
                    server.host
                ),
                (None, Some(_)) => format!("{TOKEN} was not sent: if it is for this server, run `{setting}`"),
                (None, None) => format!("there is no token: set {TOKEN}, and run `{setting}`"),
            };
            (Addresses::gitea("--repo", &url).map_err(Error::Other)?, None, remedy)
        }
        (_, None) => {
            return Err(Error::Other(format!(
                "nothing says which Gitea has {repository}; set {URL}, or pass --repo HOST/{repository}"
            )));
        }
    };
    let argument = format!("{}/{repository}", addresses.host);
    Ok(Located { access: Access { forge: ForgeKind::Gitea, addresses, token, remedy }, repository, argument })
}

/// The server that the user has named as theirs.
fn configured(config: &Config) -> Result<Option<Addresses>> {
    let server = match (env::text(URL), config.get("majordomus.giteaurl")) {
        (Some(url), _) => Addresses::gitea(URL, &url),
        (_, Some(url)) => Addresses::gitea("git config majordomus.giteaUrl", url),
        _ => return Ok(None),
    };
    server.map(Some).map_err(Error::Other)
}
