//! The board: one document, and the operations that change it.

pub mod address;
mod apply;
mod claims;
pub mod document;
mod ending;
mod handover;
pub mod ledger;
pub mod loss;
pub mod op;
pub mod pace;
pub mod people;
pub mod push;
pub mod recorded;
mod restore;
mod retention;
pub mod survey;
pub mod terms;
pub mod view;
mod work;

#[cfg(test)]
mod tests;

pub use document::{Board, Item, Session};
pub use op::{Claim, Conflict, Edit, Ending, Granted, Op, Outcome, Refusal, Wanted, Worker};
pub use terms::{State, Terms};
pub use work::{Stage, Work};

/// Bounds on the document. They keep it small enough to read at every commit.
pub mod limits {
    pub const DOCUMENT_BYTES: usize = 4 * 1024 * 1024;
    pub const SESSIONS: usize = 1000;
    pub const ITEMS: usize = 1000;
    /// Records of work that has yet to land, and as many as receipts of work that is over.
    pub const WORK: usize = 1000;
    /// Past this many files, a record names the folders that its work has changed.
    pub const CHANGED: usize = 40;
    pub const RECEIPTS: usize = 200;
    /// Paths, identifiers and taken items of one session, each.
    pub const CLAIMS: usize = 200;
    pub const PATH_BYTES: usize = 1024;
    pub const NAME: usize = 60;
    /// An intent, or a reason to decline or take over.
    pub const INTENT: usize = 200;
    /// An ask or an answer.
    pub const TEXT: usize = 1000;
    pub const OPEN_ITEMS_EACH: usize = 50;
    pub const ANSWERS: usize = 10;
    /// Earlier addresses that are remembered.
    pub const MOVES: usize = 10;
}
