//! Collisions, arranged for a page.

use std::collections::HashMap;

use super::Page;
use super::graph::{Diagram, Drawing};
use super::lists::{Chip, Folded};
use crate::domain::BranchName;
use crate::domain::WorkId;
use crate::domain::collisions::collision::Collision;
use crate::domain::collisions::order::First;
use crate::domain::collisions::piece::Source;
use crate::verbs::collisions::{Collisions, Compared};

/// Two pieces of work, and all the places where they collide.
pub struct Pair<'a> {
    /// The lines are those of the first.
    pub sides: [Side<'a>; 2],
    pub collisions: Vec<&'a Collision>,
    pub is_certain: bool,
}

impl Pair<'_> {
    /// The name of the side that lands first, unless one side has landed.
    pub fn first_to_land(&self) -> Option<&str> {
        let [ours, theirs] = &self.sides;
        match (theirs.source, self.collisions[0].first) {
            (Source::Trunk, _) => None,
            (_, First::Ours) => Some(ours.name),
            (_, First::Theirs) => Some(theirs.name),
        }
    }
}

pub struct Side<'a> {
    pub name: &'a str,
    pub user: &'a str,
    pub source: Source,
    pub state: &'static str,
}

impl<'a> Side<'a> {
    fn new(name: &'a str, user: &'a str, source: Source, is_committed: bool) -> Self {
        let state = match source {
            Source::Trunk => "landed",
            Source::Branch => "pushed",
            Source::Board => "not pushed",
            Source::Worktree if is_committed => "in this clone",
            Source::Worktree => "uncommitted, in this clone",
        };
        Self { name, user, source, state }
    }

    pub fn of(piece: &'a Compared) -> Self {
        Self::new(&piece.name, &piece.user, piece.source, !piece.is_dirty)
    }

    pub fn whose(&self) -> String {
        if self.user.is_empty() { self.state.to_owned() } else { format!("{}, {}", self.user, self.state) }
    }
}

pub fn pairs<'a>(report: &'a Collisions, collisions: &[&'a Collision]) -> Vec<Pair<'a>> {
    let pieces: HashMap<Option<&WorkId>, &Compared> =
        report.pieces.iter().map(|piece| (Some(&piece.id), piece)).collect();
    let pair = |same: &[&'a Collision]| {
        let first = same[0];
        let theirs = Side::new(
            first.other(),
            first.user.as_deref().unwrap_or_default(),
            first.source,
            first.committed,
        );
        let name = first.of.as_deref().unwrap_or_default();
        let ours = pieces
            .get(&first.of_work.as_ref())
            .map_or(Side::new(name, "", Source::Worktree, true), |piece| Side::of(piece));
        Pair {
            sides: [ours, theirs],
            collisions: same.to_vec(),
            is_certain: same.iter().any(|one| one.certain),
        }
    };
    let shown: Vec<&Collision> =
        collisions.iter().copied().filter(|collision| !collision.is_repeat).collect();
    shown.chunk_by(|a, b| a.pair_key() == b.pair_key()).map(pair).collect()
}

impl Page<'_> {
    pub(super) fn collision_drawing(&self) -> Drawing {
        Drawing::new(&Diagram::of_collisions(&self.pairs), true)
    }

    pub(super) fn places(&self, pair: &Pair) -> Folded<Chip> {
        let place = |one: &&Collision| Chip {
            text: one.place(),
            remark: if one.certain { String::new() } else { "may".to_owned() },
            ..self.path_chip(&one.path)
        };
        self.chips(pair.collisions.iter().map(place))
    }

    /// The other work that this branch collides with.
    pub(super) fn rivals(&self, branch: Option<&str>) -> Folded<Chip> {
        let rivals = branch.and_then(|branch| self.rivals.get(branch)).into_iter().flatten();
        self.chips(rivals.map(|name| Chip { link: self.search_link(name), ..self.word_chip(name) }))
    }

    pub(super) fn branches(&self, names: &[BranchName]) -> Folded<Chip> {
        Folded::new(
            names.iter().map(|name| Chip { link: self.search_link(name), ..self.word_chip(name) }),
            60,
        )
    }
}

/// Whom each piece of work collides with.
pub fn rivals<'a>(pairs: &[Pair<'a>]) -> HashMap<&'a str, Vec<&'a str>> {
    let mut rivals: HashMap<_, Vec<_>> = HashMap::new();
    for Pair { sides: [one, other], .. } in pairs {
        rivals.entry(one.name).or_default().push(other.name);
        rivals.entry(other.name).or_default().push(one.name);
    }
    rivals
}
