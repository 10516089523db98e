//! Work is what one branch adds to its target.
//!
//! - `record` is the board's record of it, and `details` the part that stays in its own clone.
//! - `identity` decides which record a local branch belongs to.
//! - `target` decides which branch it is bound for.
//! - `landing` decides whether it has landed there.
//! - `authorship` decides whose work a change is.
//!
//! Git only answers the questions of `History`. Who holds a path, a task or a number is in `board::holders`.

pub mod arrival;
pub mod authorship;
pub mod details;
pub mod disclosure;
pub mod history;
pub mod identity;
pub mod landing;
pub mod merges;
pub mod merging;
pub mod namesake;
pub mod past;
pub mod patch;
pub mod record;
pub mod reflog;
pub mod stacked;
pub mod target;
#[cfg(test)]
mod tests;

pub use details::{Details, Place};
pub use history::{Answer, History, Unanswered};
pub use landing::Landing;
pub use patch::Patches;
pub use record::{Ending, Kind, Push, Stage, Work};
pub use target::Target;
