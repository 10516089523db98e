//! Finds collisions, for the commands and for the hooks. `domain/collisions` decides; this gathers what it needs.

pub mod background;
mod excerpts;
mod gather;
pub mod hooks;
pub mod landed;
pub mod look;
mod memory;
mod scan;
mod sources;

pub use sources::id_of_unrecorded_branch;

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

/// How many branches were left out of a comparison.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, JsonSchema)]
pub struct Skipped {
    /// They have had no commit for `max_branch_age`.
    pub old: usize,
    pub landed: usize,
    pub exempt: usize,
}
