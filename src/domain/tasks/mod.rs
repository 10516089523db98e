//! Workplans, their tasks and what those wait for.
//!
//! A file's `Role` turns it into a `Document`, and its tracker, ours or Backlog.md, puts documents together as
//! plans. A `Corpus` joins the plans and resolves the ids between them.
//! Kinds, readiness, warnings and the graph are all derived from it.

pub mod backlog;
mod corpus;
mod cycles;
mod document;
pub mod entry;
mod fields;
pub mod graph;
mod item;
mod markdown;
mod merge;
mod read;
mod ready;
pub mod status;
mod tracker;
mod warning;
mod workplans;
mod yaml;
mod yaml_hints;

#[cfg(test)]
mod tests;

pub use corpus::{Corpus, Target};
pub use document::{Document, Problem};
pub use item::{BlockedKind, Item, WaitKind};
pub use merge::merge;
pub use read::MAX_FILE_BYTES;
pub use ready::{Offer, Standing};
pub use tracker::{Role, TaskFile, roots};
pub use warning::{Warning, introduced};

use super::fingerprint;
