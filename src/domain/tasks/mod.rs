//! Workplans, their tasks and what those wait for.
//!
//! `read` turns one file into a `Document`. A `Corpus` joins documents and resolves the ids between them.
//! Kinds, readiness, warnings and the graph are all derived from it.

mod corpus;
mod cycles;
mod document;
mod fields;
pub mod gates;
pub mod graph;
mod item;
mod markdown;
mod read;
mod ready;
pub mod status;
mod warning;
mod yaml;
mod yaml_hints;

#[cfg(test)]
mod tests;

pub use corpus::{Corpus, Role, Source, Target};
pub use document::{Document, Problem};
pub use item::{BlockedKind, Item, WaitKind};
pub use read::{MAX_FILE_BYTES, read};
pub use ready::{Offer, Standing};
pub use warning::{Warning, introduced};

use super::fingerprint;
