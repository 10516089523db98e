//! What verbs do to a session and its work.

pub mod auto;
pub mod claim;
pub mod close;
mod fates;
pub mod following;
pub mod lease;
pub mod leaving;
pub mod numbers;
pub mod own_work;
pub mod write;
