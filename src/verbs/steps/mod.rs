//! Steps that several verbs share.

pub mod hooks;

pub mod arguments;
pub mod authorship;
pub mod claiming;
pub mod closing;
mod duplicates;
pub mod holders;
pub mod judge;
pub mod logging;
mod other_branches;
mod position;
mod refusing;
mod session_end;
pub mod tasks;
pub mod working;
pub mod workspace;
pub mod writing;
