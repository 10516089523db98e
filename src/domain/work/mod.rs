//! Whose work a change is, where it stands and whether it has landed. git only answers `History`'s questions.

pub mod arrival;
pub mod authorship;
pub mod disclosure;
pub mod history;
pub mod landing;
pub mod lifecycle;
pub mod merges;
pub mod merging;
pub mod patch;
pub mod reflog;
#[cfg(test)]
mod tests;

pub use history::{Answer, History, Unanswered};
pub use landing::Landing;
pub use lifecycle::Lifecycle;
pub use patch::Patches;
