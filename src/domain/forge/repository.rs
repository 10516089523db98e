//! Names of repositories and hosts, read as gh reads them.

use std::fmt;
use std::net::IpAddr;

use gix_url::Scheme;

pub const GITHUB: &str = "github.com";

#[derive(Debug, Clone, PartialEq)]
pub struct Repository {
    /// `None` stands for the user's default host.
    pub host: Option<String>,
    pub owner: String,
    pub name: String,
}

impl fmt::Display for Repository {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}/{}", self.owner, self.name)
    }
}

impl Repository {
    /// Reads `[HOST/]OWNER/REPO`, or the repository's URL.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim().trim_end_matches('/');
        match text.split('/').collect::<Vec<_>>()[..] {
            [owner, name] if !owner.contains(':') => Self::new(None, owner, name),
            [host, owner, name] if canonical_host(host).is_some() => Self::new(Some(host), owner, name),
            // The address of a page, such as a pull request's, does not end in the repository.
            _ if split_url(text)?.1.matches('/').count() == 1 => Self::from_url(text),
            _ => None,
        }
    }

    /// Reads the URL of a git remote. A proxy may put folders before the owner.
    pub fn from_url(url: &str) -> Option<Self> {
        let (host, path) = split_url(url)?;
        let mut parts = path.rsplit('/');
        let (name, owner) = (parts.next()?, parts.next()?);
        Self::new(Some(&host), owner, name)
    }

    fn new(host: Option<&str>, owner: &str, name: &str) -> Option<Self> {
        let name = name.strip_suffix(".git").unwrap_or(name);
        let fits = |part: &str| {
            (1..=100).contains(&part.len())
                && !matches!(part, "." | "..")
                && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        let host = host.map_or(Some(None), |host| canonical_host(host).map(Some))?;
        (fits(owner) && fits(name)).then(|| Self { host, owner: owner.to_owned(), name: name.to_owned() })
    }
}

/// The host and the path. Only the web's ports are kept, since the API is not behind ssh's.
fn split_url(url: &str) -> Option<(String, String)> {
    let url = gix_url::parse(url).ok()?;
    let host = match (&url.scheme, url.port) {
        (Scheme::File, _) => return None,
        (Scheme::Http | Scheme::Https, Some(port)) => format!("{}:{port}", url.host()?),
        _ => url.host()?.to_owned(),
    };
    Some((host, url.path.to_string().trim_matches('/').to_owned()))
}

pub fn without_port(host: &str) -> &str {
    host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |(name, _)| name)
}

/// Lower case, with the subdomains of github.com and of a ghe.com tenant folded into them. `None` if
/// this is not a host's name.
pub fn canonical_host(host: &str) -> Option<String> {
    let host = host.trim().to_ascii_lowercase();
    let host = host.strip_prefix("https://").unwrap_or(&host).trim_end_matches('/');
    let host = host.strip_suffix(":443").unwrap_or(host);
    let name = without_port(host);
    let plain = name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    if !plain && !is_loopback(host) {
        return None;
    }
    Some(match host.strip_suffix(".ghe.com").and_then(|tenant| tenant.rsplit('.').next()) {
        Some(tenant) => format!("{tenant}.ghe.com"),
        None if host.ends_with(".github.com") => GITHUB.to_owned(),
        None => host.to_owned(),
    })
}

/// Run by GitHub itself, as opposed to an Enterprise Server.
pub fn is_cloud(host: &str) -> bool {
    host == GITHUB || host.ends_with(".ghe.com")
}

pub fn is_loopback(host: &str) -> bool {
    let name = without_port(host).trim_matches(['[', ']']);
    name.eq_ignore_ascii_case("localhost")
        || name.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repository_is_read_however_it_is_written() {
        let spellings = [
            ("acme/app", None),
            (" acme/app.git/\r\n", None),
            ("GitHub.com/acme/app", Some("github.com")),
            ("https://user:secret@www.github.com/acme/app.git", Some("github.com")),
            ("git@github.com:acme/app.git", Some("github.com")),
            ("ssh://git@ssh.github.com:443/acme/app", Some("github.com")),
            ("ssh://git@git.test:2222/acme/app", Some("git.test")),
            ("git.test:/acme/app", Some("git.test")),
            ("https://git.test:8443/acme/app/", Some("git.test:8443")),
            ("http://[::1]:3000/acme/app", Some("[::1]:3000")),
            ("git.test:8443/acme/app", Some("git.test:8443")),
            ("api.corp.ghe.com/acme/app", Some("corp.ghe.com")),
        ];
        for (text, host) in spellings {
            let repository = Repository::parse(text).expect(text);
            assert_eq!((repository.host.as_deref(), &*repository.to_string()), (host, "acme/app"), "{text}");
        }
    }

    #[test]
    fn nothing_that_could_change_a_url_is_a_repository() {
        let urls = ["https://git.test/acme/app/pull/3", "a@b/acme/app", "/srv/app.git", "file:///acme/app"];
        for text in ["app", "acme/..", "acme/a?b", "acme/a b", "a/b/c/d", "/app", ""].iter().chain(&urls) {
            assert_eq!(Repository::parse(text), None, "{text}");
        }
    }
}
