//! Where a host's APIs are, and the token that may be sent there.

use super::gh;
use crate::domain::forge::addresses::{Addresses, GRAPHQL_VARIABLE, REST_VARIABLE};
use crate::domain::forge::repository::{Repository, is_cloud};
use crate::host::cancel::Cancel;
use crate::host::{Error, Result, env};

/// Deliberately not `Debug`.
pub struct Access {
    pub(super) addresses: Addresses,
    pub(super) token: Option<Token>,
}

pub(super) struct Token {
    pub secret: String,
    /// Where it was found, for messages.
    pub origin: &'static str,
}

pub fn is_overridden() -> bool {
    env::raw(REST_VARIABLE).or(env::raw(GRAPHQL_VARIABLE)).is_some()
}

impl Access {
    pub fn find(host: &str, repository: &Repository, cancel: &Cancel) -> Result<Self> {
        let addresses = Addresses::new(host, env::text(REST_VARIABLE), env::text(GRAPHQL_VARIABLE))
            .map_err(Error::Other)?;
        addresses.serve(repository).map_err(Error::Other)?;
        let usable = |origin, text: Option<String>| {
            Some(Token { secret: text?.trim().to_owned(), origin }).filter(|token| !token.secret.is_empty())
        };
        let token = (token_variables(&addresses.host).into_iter())
            .find_map(|name| usable(name, env::text(name)))
            .or_else(|| usable("gh's login", gh::token(&addresses.host, cancel)));
        match token {
            Some(Token { secret, origin }) if !secret.bytes().all(|byte| byte.is_ascii_graphic()) => Err(
                Error::Other(format!("the token from {origin} has a space or a character that no token has")),
            ),
            token => Ok(Self { addresses, token }),
        }
    }

    pub fn host(&self) -> &str {
        &self.addresses.host
    }

    /// Who is asking, and how to ask as somebody else.
    pub(super) fn advice(&self) -> String {
        let (host, [variable, _]) = (self.host(), token_variables(self.host()));
        match &self.token {
            Some(token) => format!("the token is from {}", token.origin),
            None => format!("there is no token: set {variable}, or run `gh auth login --hostname {host}`"),
        }
    }

    /// Tells one rate-limit budget from another. It is far too short to give the token away.
    pub(super) fn caller(&self) -> String {
        let secret = self.token.as_ref().map_or("", |token| &token.secret);
        crate::domain::digest([&self.addresses.rest, secret], 6)
    }
}

fn token_variables(host: &str) -> [&'static str; 2] {
    if is_cloud(host) {
        ["GH_TOKEN", "GITHUB_TOKEN"]
    } else {
        ["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"]
    }
}
