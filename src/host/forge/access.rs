//! Where a forge's APIs are, and the token that may be sent there.

use crate::domain::forge::ForgeKind;
use crate::domain::forge::addresses::Addresses;
use crate::host::{Error, Result};

/// Deliberately not `Debug`.
pub struct Access {
    pub(super) forge: ForgeKind,
    pub(super) addresses: Addresses,
    pub(super) token: Option<Token>,
    /// How to get a token sent, for when there is none.
    pub(super) remedy: String,
}

pub(super) struct Token {
    pub secret: String,
    /// Where it was found, for messages.
    origin: &'static str,
}

impl Token {
    pub fn new(origin: &'static str, text: Option<String>) -> Option<Self> {
        Some(Self { secret: text?.trim().to_owned(), origin }).filter(|token| !token.secret.is_empty())
    }

    pub fn checked(self) -> Result<Self> {
        if self.secret.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Ok(self);
        }
        Err(Error::Other(format!(
            "the token from {} has a space or a character that no token has",
            self.origin
        )))
    }
}

impl Access {
    pub fn host(&self) -> &str {
        &self.addresses.host
    }

    /// Who is asking, or how to ask as somebody.
    pub(super) fn advice(&self) -> String {
        self.token
            .as_ref()
            .map_or_else(|| self.remedy.clone(), |token| format!("the token is from {}", token.origin))
    }

    /// Tells one caller's budget and replies from another's. It is far too short to give the token away.
    pub(super) fn caller(&self) -> String {
        let secret = self.token.as_ref().map_or("", |token| &token.secret);
        crate::domain::digest([&self.addresses.rest, secret], 6)
    }
}
