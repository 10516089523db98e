//! What verbs do to a session: claim, write and close.

pub mod auto;
pub mod claim;
pub mod close;
pub mod lease;
pub mod renamed;
mod verdicts;
pub mod write;
