//! Reads a forge, and keeps the state file of a wait. Nothing here writes to a forge.

pub mod access;
pub mod checkpoint;
pub mod gitea;
pub mod github;
pub mod locate;

mod client;
mod http;
mod listing;
mod observer;
mod proxy;
mod pulls;
mod replies;
mod runs;
mod tls;

use client::Client;
use jiff::Timestamp;
pub use observer::Observer;
use serde::{Deserialize, Deserializer, Serialize};

use crate::domain::forge::identity::Awaited;
use crate::domain::forge::observation::Observation;

/// What a wait asks of a forge. Each turns its own replies into the one kind of observation, and judges nothing.
trait Forge {
    fn observe(&mut self, client: &mut Client, awaited: &Awaited) -> ForgeResult<Observation>;

    /// False also when the forge does not know one of the commits.
    fn is_ancestor(&self, client: &mut Client, older: &str, newer: &str) -> ForgeResult<bool>;
}

/// Why a round gave no observation. None of these is ever taken for an absence.
#[derive(Debug, thiserror::Error)]
pub enum Trouble {
    #[error("{cause}")]
    Limited { until: Timestamp, cause: String },
    /// It may pass by itself.
    #[error("{0}")]
    Transient(String),
    /// A success that came without its answer, or with only the start of it.
    #[error("{0}")]
    Garbled(String),
    #[error("the list of {0} changed while it was being read")]
    Shifted(&'static str),
    /// GraphQL will not answer this caller, but REST may.
    #[error("{0}")]
    NoGraphql(String),
    #[error("{0}")]
    Fatal(String),
    #[error("interrupted")]
    Cancelled,
}

type ForgeResult<T> = Result<T, Trouble>;

/// An object id from a reply. It is checked because it goes into later requests.
#[derive(Debug, Clone, PartialEq, Serialize)]
struct Sha(String);

impl<'de> Deserialize<'de> for Sha {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        let valid = crate::domain::is_oid(&text).then(|| Self(text.to_ascii_lowercase()));
        valid.ok_or_else(|| serde::de::Error::custom("an object id is malformed"))
    }
}
