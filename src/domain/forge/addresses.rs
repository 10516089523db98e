//! The addresses of a host's APIs, and which links stay on them.

use http::Uri;

use super::repository::{Repository, canonical_host, is_cloud, is_loopback, without_port};

pub const REST_VARIABLE: &str = "GITHUB_API_URL";
pub const GRAPHQL_VARIABLE: &str = "GITHUB_GRAPHQL_URL";

#[derive(Debug, PartialEq)]
pub struct Addresses {
    /// Whose token they get.
    pub host: String,
    pub rest: String,
    /// Empty where there is no such API.
    pub graphql: String,
}

impl Addresses {
    /// One override implies the other, so that half of the requests cannot go elsewhere. The token is that
    /// of the host which the addresses really name; only a loopback server stands in for `host`.
    pub fn new(host: &str, rest: Option<String>, graphql: Option<String>) -> Result<Self, String> {
        let rest = rest.map(|url| checked(REST_VARIABLE, &url)).transpose()?;
        let graphql = graphql.map(|url| checked(GRAPHQL_VARIABLE, &url)).transpose()?;
        let rest =
            rest.unwrap_or_else(|| match graphql.as_deref().map(|url| url.trim_end_matches("/graphql")) {
                Some(base) if base.ends_with("/api") => format!("{base}/v3"),
                Some(base) => base.to_owned(),
                None if is_cloud(host) => format!("https://api.{host}"),
                None => format!("https://{host}/api/v3"),
            });
        let graphql = graphql.unwrap_or_else(|| format!("{}/graphql", rest.trim_end_matches("/v3")));
        let real_host =
            |url| authority(url).filter(|host| !is_loopback(host)).as_deref().and_then(canonical_host);
        if real_host(&rest) != real_host(&graphql) {
            return Err(format!("{REST_VARIABLE} and {GRAPHQL_VARIABLE} name different hosts"));
        }
        Ok(Self { host: real_host(&rest).unwrap_or_else(|| host.to_owned()), rest, graphql })
    }

    /// The Gitea at `url`, which `setting` gave. It may be under a path.
    pub fn gitea(setting: &str, url: &str) -> Result<Self, String> {
        let url = checked(setting, url)?;
        let host = authority(&url).as_deref().and_then(canonical_host).unwrap_or_default();
        if is_cloud(&host) {
            return Err(format!("{host} is GitHub, not a Gitea; pass --forge github"));
        }
        Ok(Self { host, rest: format!("{}/api/v1", url.trim_end_matches("/api/v1")), graphql: String::new() })
    }

    /// A remote over ssh does not tell the port of the web server.
    pub fn is_on(&self, host: &str) -> bool {
        host == self.host || host == without_port(&self.host)
    }

    /// An override must not answer for a repository on another host: a mirror there has the same commits.
    pub fn serve(&self, repository: &Repository) -> Result<(), String> {
        match &repository.host {
            Some(host) if *host != self.host => Err(format!(
                "{repository} is on {host}, but {REST_VARIABLE} or {GRAPHQL_VARIABLE} leads to {0}; unset them, \
                 or pass --repo {repository} to ask {0}",
                self.host
            )),
            _ => Ok(()),
        }
    }

    /// The whole address, if a link or a redirect stays on the REST API's scheme, host and port.
    pub fn on_rest_server(&self, link: &str) -> Option<String> {
        let (rest, link): (Uri, Uri) = (self.rest.parse().ok()?, link.parse().ok()?);
        let (scheme, server) = (rest.scheme()?, rest.authority()?);
        let is_relative = link.authority().is_none() && !link.path().starts_with("//");
        let is_same_server = link.scheme() == Some(scheme) && link.authority() == Some(server);
        let path = link.path_and_query().filter(|path| path.as_str().starts_with('/'))?;
        (is_relative || is_same_server).then(|| format!("{scheme}://{server}{path}"))
    }
}

/// The host and port of a URL, without any user or password. It is read by the parser that ureq connects by.
pub fn authority(url: &str) -> Option<String> {
    let url: Uri = url.parse().ok()?;
    url.scheme()?;
    Some(url.authority()?.as_str().rsplit('@').next()?.to_owned())
}

/// The value is never repeated in an error, since it may hold a password.
fn checked(variable: &str, url: &str) -> Result<String, String> {
    let url = url.trim().trim_end_matches('/');
    // Paths are appended to it, and it is shown in messages, so it may have no query, fragment or user.
    let parsed = url.parse::<Uri>().ok().filter(|_| !url.contains(['?', '#', '@']));
    let host = authority(url).filter(|host| canonical_host(host).is_some());
    let fault = match (parsed.as_ref().and_then(Uri::scheme_str), host) {
        (Some("https"), Some(_)) => return Ok(url.to_owned()),
        (Some("http"), Some(host)) if is_loopback(&host) => return Ok(url.to_owned()),
        (Some("http"), Some(_)) => "uses plain http, which is for loopback addresses only",
        _ => "is not an address like https://HOST/PATH",
    };
    Err(format!("{variable} {fault}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn addresses(host: &str, rest: Option<&str>, graphql: Option<&str>) -> String {
        match Addresses::new(host, rest.map(Into::into), graphql.map(Into::into)) {
            Ok(Addresses { host, rest, graphql }) => format!("{host} {rest} {graphql}"),
            Err(error) => error,
        }
    }

    #[test]
    fn each_kind_of_host_has_its_addresses() {
        let github = "github.com https://api.github.com https://api.github.com/graphql";
        let tenant = "corp.ghe.com https://api.corp.ghe.com https://api.corp.ghe.com/graphql";
        let server = "git.test https://git.test/api/v3 https://git.test/api/graphql";
        assert_eq!(addresses("github.com", None, None), github);
        assert_eq!(addresses("corp.ghe.com", None, None), tenant);
        assert_eq!(addresses("git.test", None, None), server);
        // An override takes the choice of token with it.
        assert_eq!(addresses("git.test", Some("https://api.github.com/"), None), github);
        assert_eq!(addresses("github.com", Some("https://git.test/api/v3"), None), server);
        assert_eq!(addresses("github.com", None, Some("https://git.test/api/graphql")), server);
    }

    #[test]
    fn an_override_cannot_expose_the_token() {
        assert!(addresses("github.com", Some("http://git.test"), None).contains("loopback"));
        assert!(addresses("github.com", Some("http://127.0.0.1.git.test"), None).contains("loopback"));
        assert!(addresses("github.com", Some("http://localhost@git.test"), None).contains("not an address"));
        let split = addresses("github.com", Some("http://[::1]:81"), Some("https://git.test/api/graphql"));
        assert!(split.contains("different hosts"));
    }

    #[test]
    fn an_override_does_not_answer_for_a_repository_on_another_host() {
        let serve = |rest: &str, name| {
            Addresses::new("git.test", Some(rest.into()), None)?.serve(&Repository::parse(name).unwrap())
        };
        let refusal = serve("https://other.test/api/v3", "git.test/acme/app").unwrap_err();
        assert!(refusal.ends_with("or pass --repo acme/app to ask other.test"), "{refusal}");
        assert_eq!(serve("https://other.test/api/v3", "acme/app"), Ok(()));
        assert_eq!(serve("https://git.test/api/v3", "git.test/acme/app"), Ok(()));
        assert_eq!(serve("http://127.0.0.1:81", "git.test/acme/app"), Ok(()));
    }

    #[test]
    fn a_gitea_may_be_under_a_path_and_needs_tls_like_any_other() {
        for url in ["https://Git.test:3000/forge/", "https://Git.test:3000/forge/api/v1"] {
            let server = Addresses::gitea("URL", url).unwrap();
            assert_eq!(server.rest, "https://Git.test:3000/forge/api/v1");
            assert!(server.is_on("git.test:3000") && server.is_on("git.test"));
            assert!(!server.is_on("git.test:3001") && !server.is_on("git.test.other"));
        }
        assert!(Addresses::gitea("URL", "http://git.test").unwrap_err().contains("loopback"));
        assert!(Addresses::gitea("URL", "https://github.com").unwrap_err().contains("--forge github"));
    }

    #[test]
    fn links_are_followed_on_the_same_server_only() {
        let server = Addresses::new("git.test", None, None).unwrap();
        assert_eq!(server.on_rest_server("/api/v3/x").unwrap(), "https://git.test/api/v3/x");
        assert_eq!(server.on_rest_server("https://GIT.test/x").unwrap(), "https://git.test/x");
        let elsewhere = ["https://git.test.other/x", "https://git.test@other/x", "https://git.test:8/x"];
        for link in elsewhere.into_iter().chain(["http://git.test/x", "//other/x"]) {
            assert_eq!(server.on_rest_server(link), None, "{link}");
        }
    }
}
