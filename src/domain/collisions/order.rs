//! Which of two pieces of work that collide lands first. Every clone works it out alone, and nothing enforces it.
//!
//! A *rank* is what decides: active work goes before idle work, pushed before unpushed, and older before younger.
//! What a worker knows of its own rank only ever improves, so another clone's stale view of that rank is never better
//! than the worker's own. A worker waits only for a rank that is better than its own. So with stale views two workers
//! may both think that they are first, but no circle of workers can wait for each other.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use jiff::Timestamp;
use petgraph::unionfind::UnionFind;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::piece::{Piece, Source};
use crate::domain::work::Work;
use crate::domain::{WorkId, time};

/// Work that has had no commit or edit for longer than this is idle.
pub const IDLE_AFTER: Duration = Duration::from_secs(4 * 24 * 60 * 60);

/// The side of a collision that lands first.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum First {
    #[default]
    Ours,
    Theirs,
}

/// The lesser rank lands first. The fields count in the order in which they stand.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    pub is_idle: bool,
    pub is_unpushed: bool,
    /// In Unix time, since git's dates have whole seconds.
    pub began: i64,
    pub identity: Identity,
}

/// Settles a tie. A record goes first, so that a clone which has not seen it yet ranks the work no better.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Identity {
    Recorded(Timestamp, WorkId),
    Named(String),
}

impl Default for Identity {
    fn default() -> Self {
        Self::Named(String::new())
    }
}

impl Rank {
    /// The rank that one view of a piece of work shows. `record` is the board's record of that work.
    pub fn of(piece: &Piece, record: Option<&Work>, now: Timestamp) -> Self {
        let lineage = &piece.lineage;
        let is_pushed = piece.source == Source::Branch
            || record.is_some_and(|record| record.pushed.is_some())
            || lineage.newest_pushed.is_some() && lineage.parent.is_none();
        let dates = lineage.began.into_iter().chain(record.map(|record| record.began));
        Self {
            is_idle: time::since(now, piece.at) > IDLE_AFTER,
            is_unpushed: !is_pushed,
            began: dates.min().map_or(i64::MAX, Timestamp::as_second),
            identity: match record {
                Some(record) => Identity::Recorded(record.began, record.id.clone()),
                None => Identity::Named(piece.name().to_owned()),
            },
        }
    }

    /// Adds what another view of the same work shows.
    fn improve(&mut self, other: &Self) {
        self.is_idle &= other.is_idle;
        self.is_unpushed &= other.is_unpushed;
        self.began = self.began.min(other.began);
        self.identity = self.identity.clone().min(other.identity.clone());
    }
}

/// Gives all views of one piece of work the best that any of them shows.
pub fn share_ranks(pieces: &mut [&mut Piece]) {
    let mut by_label: HashMap<&str, Vec<&Piece>> = HashMap::new();
    for piece in pieces.iter() {
        for label in [piece.id.as_str(), piece.name()] {
            by_label.entry(label).or_default().push(piece);
        }
    }
    let mut shared = Vec::new();
    for piece in pieces.iter() {
        let mut rank = piece.rank.clone();
        let alike = by_label[piece.id.as_str()].iter().chain(&by_label[piece.name()]);
        for view in alike.filter(|view| view.is_same_work(piece)) {
            rank.improve(&view.rank);
        }
        shared.push(rank);
    }
    for (piece, rank) in pieces.iter_mut().zip(shared) {
        piece.rank = rank;
    }
}

/// The landing order as one clone sees it. Pieces are named by their places in the comparison.
#[derive(Debug, Default)]
pub struct Order {
    ranks: Vec<Rank>,
    /// For each piece, all those below it in its stack.
    below: Vec<BTreeSet<usize>>,
    /// For each piece, the member of its stack that has the best rank. A piece in no stack has itself.
    best_of_stack: Vec<usize>,
}

impl Order {
    /// `parents` has, for each of `ranks`, the pieces that it is stacked on.
    pub fn new(ranks: Vec<Rank>, parents: &[Vec<usize>]) -> Self {
        let mut stacks = UnionFind::new(ranks.len());
        for (child, parents) in parents.iter().enumerate() {
            for &parent in parents {
                stacks.union(child, parent);
            }
        }
        let mut best: HashMap<usize, usize> = HashMap::new();
        for (place, rank) in ranks.iter().enumerate() {
            let known = best.entry(stacks.find(place)).or_insert(place);
            if *rank < ranks[*known] {
                *known = place;
            }
        }
        Self {
            below: (0..ranks.len()).map(|place| all_below(place, parents)).collect(),
            best_of_stack: (0..ranks.len()).map(|place| best[&stacks.find(place)]).collect(),
            ranks,
        }
    }

    /// Sorts pieces for somebody who works on none of them. A stack has the place of its best member, parents first.
    pub fn key(&self, place: usize) -> impl Ord + '_ {
        (&self.ranks[self.best_of_stack[place]], self.below[place].len(), &self.ranks[place])
    }

    /// Who lands first, for somebody who works on neither piece.
    pub fn first_for_onlooker(&self, ours: usize, theirs: usize) -> First {
        if self.key(theirs) < self.key(ours) { First::Theirs } else { First::Ours }
    }

    /// Who lands first, for the worker of `ours`.
    pub fn first_for_worker(&self, ours: usize, theirs: usize) -> First {
        if self.below[theirs].contains(&ours) {
            return First::Ours;
        }
        if self.below[ours].contains(&theirs) {
            return First::Theirs;
        }
        let mut our_rank = Rank { is_idle: false, ..self.ranks[ours].clone() };
        if self.best_of_stack[ours] != self.best_of_stack[theirs] {
            our_rank = our_rank.min(self.ranks[self.best_of_stack[ours]].clone());
        }
        // The other worker may not have seen the best member of its stack yet, and would then wait for us too. So we
        // wait only if all that must land with their work is ahead of ours.
        let mut lands_with_theirs = self.below[theirs].difference(&self.below[ours]).chain([&theirs]);
        if lands_with_theirs.all(|&place| self.ranks[place] < our_rank) { First::Theirs } else { First::Ours }
    }
}

/// The parents of `place`, their parents, and so on. Another clone's ids may run in a circle.
fn all_below(place: usize, parents: &[Vec<usize>]) -> BTreeSet<usize> {
    let mut below = BTreeSet::new();
    let mut next = parents[place].clone();
    while let Some(parent) = next.pop() {
        if parent != place && below.insert(parent) {
            next.extend(&parents[parent]);
        }
    }
    below
}

#[cfg(test)]
mod tests;
