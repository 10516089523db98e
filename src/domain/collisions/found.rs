//! What a clone remembers of its own work's collisions: since when each has been there, who caused it, and whether
//! that has been said.

use super::footprint::Clash;
use crate::domain::digest;
use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::collision::Collision;
use super::lineage::Commits;
use super::piece::Piece;
use crate::domain::path::RepoPath;
use crate::domain::{BranchName, CommitId};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Found {
    /// The key of this clone's piece.
    pub work: String,
    pub collision: Collision,
    /// Which of their edits it meets.
    pub spot: u16,
    /// Those with one other piece that appear together are one piece of news.
    pub news: String,
    /// Our change was there before theirs, so it is never refused.
    pub was_first: bool,
    /// A finding has shown it.
    pub is_shown: bool,
}

impl Found {
    pub fn new(work: &str, clash: &Clash, collision: Collision, now: Timestamp) -> Self {
        let news = digest([work, collision.other(), &now.to_string()], 12);
        Self { work: work.to_owned(), collision, spot: clash.spot, news, was_first: false, is_shown: false }
    }

    fn names(&self) -> (String, String) {
        (self.work.clone(), self.collision.other().to_owned())
    }

    /// Lines shift as both go on working, so it stays the same collision while it is in the same file.
    pub fn identity(&self) -> (&str, &str, &RepoPath) {
        (&self.work, self.collision.other(), &self.collision.path)
    }
}

/// A branch that this clone's work is stacked on.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Stack {
    pub work: String,
    pub parent: BranchName,
    /// The commit that it is stacked on, and the parent's tip when that was last seen.
    pub tip: CommitId,
    pub latest: CommitId,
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
    /// Gives each of `new` the past of the same collision, if it has one, though either branch may have been renamed.
    /// `was_first` judges those at an edit of theirs that had not been met before.
    pub fn recognise(&self, new: &mut [Found], mut was_first: impl FnMut(usize) -> bool) {
        let mut by_path: BTreeMap<&RepoPath, Vec<&Found>> = BTreeMap::new();
        self.collisions.iter().for_each(|old| by_path.entry(&old.collision.path).or_default().push(old));
        let present: std::collections::BTreeSet<(String, String)> = new.iter().map(Found::names).collect();
        for (place, found) in new.iter_mut().enumerate() {
            let known = || by_path.get(&found.collision.path).into_iter().flatten().copied();
            let is_same = |old: &&Found| old.identity() == found.identity();
            let is_renamed = |old: &&Found| {
                old.collision.user == found.collision.user
                    && (old.work == found.work
                        || old.collision.other() == found.collision.other()
                            && old.collision.lines == found.collision.lines)
            };
            let at_spot = || known().filter(|old| old.spot == found.spot);
            let at_spot = at_spot()
                .find(is_same)
                .or(at_spot().find(is_renamed).filter(|old| !present.contains(&old.names())));
            let past = at_spot.or(known().find(is_same));
            found.was_first = at_spot.map_or_else(|| was_first(place), |old| old.was_first);
            if let Some(old) = past {
                (found.news, found.is_shown) = (old.news.clone(), old.is_shown);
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
    /// The branch that each unlanded commit has been the tip of.
    pub tips: BTreeMap<CommitId, BranchName>,
}
