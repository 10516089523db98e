//! Reads what releases 0.1.0 and 0.2.0 stored: the board in format 1, and the ledger in formats 1 and 2.
//!
//! Those releases published more than this one does. The board therefore lists their writers as `unscreened`, and each
//! clone's first write withdraws what its entries may no longer show.

mod board;
mod ledger;
mod withdrawal;

pub use board::OldBoard;
pub use ledger::{OldLedger, OldOp};
pub use withdrawal::Withdrawal;

use crate::domain::work::Target;
use crate::domain::{CloneId, WorkId, digest};

/// Format 1 knew work by its clone and branch, so every clone that converts a board gives it the same id.
fn id_of(clone: &CloneId, branch: &str) -> WorkId {
    digest([clone.as_str(), branch], super::limits::WORK_ID).into()
}

/// Format 1 wrote the trunk as an empty name.
fn target_named(name: String) -> Target {
    if name.is_empty() { Target::Trunk } else { Target::Branch(name.into()) }
}
