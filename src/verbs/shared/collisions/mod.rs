//! Finds collisions, for the commands and for the hooks.

pub mod background;
pub mod change;
pub mod compare;
mod gather;
pub mod hooks;
pub mod look;
mod memory;
mod pairs;
mod sources;

use schemars::JsonSchema;
use serde::Serialize;

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Unverified {
    /// A branch, a clone's footprints, or the remote as a whole.
    pub what: String,
    pub reason: String,
}

impl Unverified {
    pub fn new(what: impl ToString, reason: impl ToString) -> Self {
        Self { what: what.to_string(), reason: reason.to_string() }
    }
}
