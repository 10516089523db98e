//! What a clone remembers of its own work's collisions: who caused each, and whether it has been said.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::clash::Clash;
use super::collision::Collision;
use super::compare::{Comparison, Meeting};
use super::footprint::{FilePrint, Hunk};
use super::order::First;
use super::piece::Source;
use super::stacks::Commits;
use super::standing::Assessed;
use crate::domain::path::RepoPath;
use crate::domain::{BranchName, CommitId, WorkId, digest, time};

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
    /// A finding has shown it to the person. What agents were shown is recorded with their news.
    pub is_shown: bool,
    /// It is with the target, and other work lands before ours, so it is too early to resolve it.
    #[serde(default)]
    pub is_queued: bool,
}

impl Found {
    /// `trunk` is the trunk's label.
    pub fn new(comparison: &Comparison, meeting: &Meeting, trunk: &str, now: Timestamp) -> Self {
        let work = comparison.works[meeting.ours].piece.key();
        let collision = Collision::new(comparison, meeting, trunk);
        let other = collision.work.as_deref().unwrap_or(collision.other());
        Self {
            work: work.to_owned(),
            spot: meeting.clash.spots.first().copied().unwrap_or(0),
            news: digest([work, other, &now.to_string()], 12),
            was_first: false,
            is_shown: false,
            is_queued: meeting.theirs.is_none() && comparison.is_queued(meeting.ours),
            collision,
        }
    }

    /// What the advice depends on. When that changes, the collision is told again.
    pub fn turn(&self) -> (First, bool) {
        (self.collision.first, self.is_queued)
    }

    /// The two pieces of work. The trunk has no id, and goes by its name.
    fn pair(&self) -> (&str, &str) {
        (&self.work, self.collision.work.as_deref().unwrap_or(self.collision.other()))
    }

    /// Lines shift as both go on working, so it stays the same collision while it is in the same file.
    pub fn identity(&self) -> ((&str, &str), &RepoPath) {
        (self.pair(), &self.collision.path)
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

/// This clone's work waited for other work, which has ended without landing.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Released {
    pub work: String,
    /// The other work, and whose it was.
    pub other: String,
    pub at: Timestamp,
}

/// The small part, which every hook reads.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Findings {
    pub collisions: Vec<Found>,
    pub stacks: Vec<Stack>,
    pub released: Vec<Released>,
}

impl Findings {
    /// Returns the work whose turn has come because what went before it `is_gone`. `present` are today's collisions.
    pub fn released(
        &self,
        present: &[Found],
        is_gone: impl Fn(&WorkId) -> bool,
        now: Timestamp,
    ) -> Vec<Released> {
        let mut released = self.released.clone();
        for Found { work, collision, .. } in &self.collisions {
            let has_ended = collision.goes_before_ours() && collision.work.as_ref().is_some_and(&is_gone);
            if has_ended && released.iter().all(|known| known.work != *work) {
                released.push(Released { work: work.clone(), other: collision.whose(), at: now });
            }
        }
        // Work that has a conflict with its target hears of its turn with that conflict.
        let is_second = |work: &str| {
            present.iter().any(|found| found.work == work && found.collision.first == First::Theirs)
        };
        released.retain(|released| !is_second(&released.work) && time::since(now, released.at) < time::DAY);
        released
    }

    /// Gives each of `new` the past of the same collision, if it has one, though either branch may have been renamed.
    /// `was_first` judges, by their places in `new`, those at an edit of theirs that had not been met before.
    pub fn recognise(&self, new: &mut [Found], mut was_first: impl FnMut(usize) -> bool) {
        let mut by_path: BTreeMap<&RepoPath, Vec<&Found>> = BTreeMap::new();
        for old in &self.collisions {
            by_path.entry(&old.collision.path).or_default().push(old);
        }
        let present: BTreeSet<(&str, &str)> = new.iter().map(Found::pair).collect();
        let mut pasts = Vec::new();
        for found in new.iter() {
            let known = by_path.get(&found.collision.path).map_or(&[][..], Vec::as_slice);
            let is_renamed = |old: &Found| {
                let has_same_other = old.collision.other() == found.collision.other();
                !present.contains(&old.pair())
                    && old.collision.user == found.collision.user
                    && (old.work == found.work && (has_same_other || old.spot == found.spot)
                        || has_same_other && old.collision.lines == found.collision.lines)
            };
            let same = known.iter().filter(|old| old.pair() == found.pair());
            let same: Vec<&Found> = same.chain(known.iter().filter(|old| is_renamed(old))).copied().collect();
            let at_spot = same.iter().copied().find(|old| old.spot == found.spot);
            pasts.push((at_spot, same.first().copied()));
        }
        for (place, (found, (at_spot, in_file))) in new.iter_mut().zip(pasts).enumerate() {
            found.was_first = at_spot.map_or_else(|| was_first(place), |old| old.was_first);
            if let Some(old) = at_spot.or(in_file).filter(|old| old.turn() == found.turn()) {
                found.news.clone_from(&old.news);
                found.is_shown = old.is_shown;
            }
        }
    }
}

/// What the last look saw.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Seen {
    /// The pieces that this clone follows, by key.
    pub followed: BTreeMap<String, SeenWork>,
    /// When each was first seen to change each of its files.
    pub began: BTreeMap<String, BTreeMap<RepoPath, Timestamp>>,
    /// The earliest author's date that each has had, so that a squash loses no place in the landing order.
    pub earliest: BTreeMap<WorkId, Timestamp>,
    /// The commits that each of the remote's branches has had.
    pub commits: BTreeMap<String, Commits>,
    /// The branch that each unlanded commit has been the tip of.
    pub tips: BTreeMap<CommitId, BranchName>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SeenWork {
    pub tip: CommitId,
    pub fork: CommitId,
    pub is_dirty: bool,
    pub at: Timestamp,
    /// From the fork.
    pub files: Vec<FilePrint>,
}

impl Seen {
    /// What a look at `works` hands on to the next. `self` is what the look before it saw.
    pub fn after(&self, works: &[Assessed], now: Timestamp) -> Self {
        let mut seen = Self::default();
        for work in works.iter().filter(|work| !work.piece.is_trial()) {
            let piece = &work.piece;
            let key = piece.key().to_owned();
            if piece.is_followed() && work.is_unlanded() {
                seen.earliest.extend(piece.lineage.began.map(|began| (piece.id.clone(), began)));
            }
            match (&piece.lineage.stacked_on, &piece.branch) {
                _ if piece.source == Source::Board => continue,
                (Some((_, commit)), _) if *commit == piece.tip => {}
                (_, Some(branch)) if piece.lineage.has(&piece.tip) => {
                    seen.tips.insert(piece.tip.clone(), branch.clone());
                }
                _ => {}
            }
            seen.tips.extend(piece.lineage.stacked_on.clone().map(|(parent, commit)| (commit, parent)));
            if piece.source == Source::Branch {
                let mut commits = &piece.lineage.commits | &piece.lineage.former;
                // The commits of a branch that it is stacked on are not its own to rewrite.
                if let Some(parent) = &piece.lineage.parent {
                    for below in works.iter().filter(|other| other.piece.id == *parent) {
                        commits = &commits - &below.piece.lineage.commits;
                    }
                }
                seen.commits.extend((!commits.is_empty()).then_some((key, commits)));
            } else if piece.is_followed() {
                let began =
                    |path: &RepoPath| (path.clone(), self.began(&key, path).unwrap_or(now.min(piece.at)));
                seen.began
                    .insert(key.clone(), work.own_files().flat_map(FilePrint::paths).map(began).collect());
                let work = SeenWork {
                    tip: piece.tip.clone(),
                    fork: piece.lineage.forks[0].clone(),
                    is_dirty: piece.is_dirty,
                    at: piece.at,
                    files: work.own_files().cloned().collect(),
                };
                seen.followed.insert(key, work);
            }
        }
        seen
    }

    pub fn began(&self, key: &str, path: &RepoPath) -> Option<Timestamp> {
        self.began.get(key)?.get(path).copied()
    }

    /// When the uncommitted `work` last changed. An edit that leaves its ranges as they were does not count, so what is
    /// published of it does not follow its content.
    pub fn last_change(&self, work: &Assessed, now: Timestamp) -> Timestamp {
        let is_unchanged = |earlier: &&SeenWork| {
            earlier.files.len() == work.standing.files.len()
                && earlier.files.iter().zip(work.own_files()).all(|(one, other)| one.has_same_ranges(other))
        };
        self.followed
            .get(work.piece.key())
            .filter(is_unchanged)
            .map_or(now, |earlier| earlier.at.max(work.piece.at))
    }

    /// The edits of `work` now and at the last look. `None` if that look did not see `work`.
    pub fn edits<'a>(&'a self, work: &'a Assessed) -> Option<Edits<'a>> {
        let earlier = self.followed.get(work.piece.key())?;
        Some(Edits {
            before: earlier.files.iter().map(|file| (file.current_path(), file.hunks())).collect(),
            now: work.own_files().map(|file| (file.current_path(), file.hunks())).collect(),
        })
    }
}

pub struct Edits<'a> {
    before: BTreeMap<&'a RepoPath, &'a [Hunk]>,
    now: BTreeMap<&'a RepoPath, &'a [Hunk]>,
}

impl Edits<'_> {
    /// Whether the last look saw our edit that is part of `clash`.
    pub fn had(&self, clash: &Clash) -> bool {
        let Some(before) = self.before.get(&clash.path) else { return false };
        let mut now = self.now.get(&clash.path).copied().into_iter().flatten();
        let Some(hunk) = now.find(|hunk| Some(hunk.lines()) == clash.lines) else { return true };
        before.iter().any(|old| old.hash == hunk.hash || (old.start, old.old) == (hunk.start, hunk.old))
    }
}
