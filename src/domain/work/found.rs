//! What a clone remembers of its own work's collisions: since when each has been there, who caused it, and whether
//! that has been said.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::collision::Collision;
use super::lineage::Commits;
use super::piece::Piece;
use crate::domain::Oid;
use crate::domain::path::RepoPath;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Found {
    /// The key of this clone's piece.
    pub work: String,
    pub collision: Collision,
    /// Those that appear together are one piece of news.
    pub since: Timestamp,
    /// Our change was there before theirs, so it is never refused.
    pub was_first: bool,
    /// A finding has shown it.
    pub is_shown: bool,
}

impl Found {
    /// Lines shift as both go on working, so it stays the same collision while it is in the same file.
    pub fn identity(&self) -> (&str, &str, &RepoPath) {
        (&self.work, self.collision.other(), &self.collision.path)
    }
}

/// A branch that this clone's work is stacked on.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Stack {
    pub work: String,
    pub parent: String,
    pub tip: Oid,
    /// When it was seen to have landed.
    pub landed: Option<Timestamp>,
}

/// The small part, which every hook reads.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Findings {
    pub collisions: Vec<Found>,
    pub stacks: Vec<Stack>,
}

impl Findings {
    /// Gives each of `new` the past of the same collision, if it has one.
    pub fn recognise(&self, new: &mut [Found]) {
        let known: BTreeMap<_, _> = self.collisions.iter().map(|found| (found.identity(), found)).collect();
        for found in new {
            if let Some(&old) = known.get(&found.identity()) {
                (found.since, found.was_first) = (old.since, old.was_first);
                found.is_shown |= old.is_shown;
            }
        }
    }
}

/// What the last look saw.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Seen {
    /// This clone's pieces, by key.
    pub own: BTreeMap<String, Piece>,
    /// When each was first seen to change each of its files.
    pub began: BTreeMap<String, BTreeMap<RepoPath, Timestamp>>,
    /// The commits that each of the remote's branches has had.
    pub commits: BTreeMap<String, Commits>,
}
