//! The secret that keeps the machine's other users out of the cockpit.
//!
//! It is the first part of every path, and the pages link to each other relatively. A cookie would not do: browsers
//! send one to every port of 127.0.0.1, and another user may listen on any of those.

use anyhow::Context;
use subtle::ConstantTimeEq;

#[derive(Clone, derive_more::Display)]
pub struct Token(String);

impl Token {
    /// 128 bits from the system's generator, in hex.
    pub fn new() -> anyhow::Result<Self> {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes).map_err(anyhow::Error::msg).context("cannot make a random token")?;
        Ok(Self(format!("{:032x}", u128::from_le_bytes(bytes))))
    }

    /// Whether the first part of `path` is this token. The time that this takes does not tell how much of it is right.
    pub fn starts(&self, path: &str) -> bool {
        path.split('/').nth(1).is_some_and(|first| first.as_bytes().ct_eq(self.0.as_bytes()).into())
    }
}
