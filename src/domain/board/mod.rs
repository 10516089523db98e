//! The board: one document, and the operations that change it.

pub mod address;
mod apply;
pub mod backoff;
mod claims;
pub mod document;
pub mod earlier;
mod ending;
mod handover;
pub mod holders;
pub mod issues;
mod items;
pub mod ledger;
pub mod loss;
pub mod op;
pub mod own_view;
pub mod pace;
pub mod people;
pub mod publish;
pub mod push;
pub mod recorded;
mod recording;
mod restore;
mod retention;
mod session;
pub mod survey;
pub mod terms;
pub mod view;
pub mod waiting;

#[cfg(test)]
mod tests;

pub use document::{Board, Item};
pub use op::{Claim, Conflict, Edit, Granted, Op, Outcome, Refusal, Wanted, Worker};
pub use session::Session;
pub use terms::{State, Terms};

/// Bounds on the document. They keep it small enough to read at every commit.
pub mod limits {
    pub const DOCUMENT_BYTES: usize = 4 * 1024 * 1024;
    pub const SESSIONS: usize = 1000;
    pub const ITEMS: usize = 1000;
    /// Records of work that has yet to land, and as many as receipts of work that is over.
    pub const WORK: usize = 1000;
    /// The hex digits of a work's id.
    pub const WORK_ID: usize = 8;
    /// The pieces of work that one session is not done with.
    pub const WORK_OF_A_SESSION: usize = 32;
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
    /// Operations on one clone's ref. More wait in the clone.
    pub const WAITING: usize = 200;
    /// Earlier addresses that are remembered.
    pub const MOVES: usize = 10;
}
