//! A stacked branch has its parent's commits, and so its parent's collisions. This tells those from its own.

use std::collections::{HashMap, HashSet};

use super::compare::{Inherited, Meeting};
use super::piece::{Piece, Source};
use super::stacks::abbreviated;
use super::standing::Assessed;
use crate::domain::WorkId;
use crate::domain::path::RepoPath;

/// For each of `works`, the places of the others that it is stacked on or has merged, the lowest of the stack first.
pub fn find_parents(works: &[Assessed]) -> Vec<Vec<usize>> {
    let mut by_tip: HashMap<u64, Vec<usize>> = HashMap::new();
    let mut by_id: HashMap<&WorkId, Vec<usize>> = HashMap::new();
    for (place, Assessed { piece, .. }) in works.iter().enumerate().filter(|(_, work)| !work.piece.is_trial())
    {
        by_id.entry(&piece.id).or_default().push(place);
        if piece.source != Source::Board {
            by_tip.entry(abbreviated(&piece.tip)).or_default().push(place);
        }
    }
    let parents_of = |Assessed { piece, .. }: &Assessed| {
        let merged = piece.lineage.commits.iter().filter_map(|commit| by_tip.get(commit)).flatten();
        let merged =
            merged.filter(|&&other| piece.source == Source::Board || works[other].piece.tip != piece.tip);
        let named = piece.lineage.parent.iter().filter_map(|id| by_id.get(id)).flatten();
        let named = named.filter(|&&other| {
            let other = &works[other].piece;
            other.tip == piece.tip || !other.lineage.has(&piece.tip) || piece.source == Source::Board
        });
        let mut parents: Vec<usize> = merged.chain(named).copied().collect();
        parents.retain(|&other| !works[other].piece.is_same_work(piece));
        parents.sort_by_key(|&other| (works[other].piece.lineage.commits.len(), other));
        parents.dedup();
        parents
    };
    works.iter().map(parents_of).collect()
}

/// Marks each of `meetings` that a parent of either side has too. `parents` is from `find_parents`.
pub fn mark(meetings: &mut [Meeting], parents: &[Vec<usize>]) {
    let mut by_pair: HashMap<(usize, Option<usize>, &RepoPath), Vec<&Meeting>> = HashMap::new();
    for meeting in meetings.iter() {
        by_pair.entry((meeting.ours, meeting.theirs, &meeting.clash.path)).or_default().push(meeting);
    }
    let inherited = |meeting: &Meeting| {
        let between = |ours, theirs| {
            let found = by_pair.get(&(ours, theirs, &meeting.clash.path)).into_iter().flatten();
            found.filter(|other| other.muted == meeting.muted).map(|other| &other.clash)
        };
        let their_parents = meeting.theirs.into_iter().flat_map(|theirs| &parents[theirs]);
        let by_them = their_parents.copied().find(|&parent| {
            between(meeting.ours, Some(parent)).any(|clash| clash.lines == meeting.clash.lines)
        });
        let by_us = parents[meeting.ours]
            .iter()
            .copied()
            .find(|&parent| between(parent, meeting.theirs).any(|clash| clash.spots == meeting.clash.spots));
        by_them.map(Inherited::ByThem).or(by_us.map(Inherited::ByUs))
    };
    let marks: Vec<_> = meetings.iter().map(inherited).collect();
    for (meeting, inherited) in meetings.iter_mut().zip(marks) {
        meeting.inherited = inherited;
    }
}

/// Stacks among other machines' unpushed work. Their commits are not published, so only the ids of parents show them.
pub struct UnpushedStacks<'a> {
    parents: HashMap<&'a WorkId, &'a WorkId>,
    unpushed: HashSet<&'a WorkId>,
}

impl<'a> UnpushedStacks<'a> {
    pub fn of(works: &'a [Assessed]) -> Self {
        let pieces = || works.iter().map(|work| &work.piece);
        Self {
            parents: pieces().filter_map(|piece| Some((&piece.id, piece.lineage.parent.as_ref()?))).collect(),
            unpushed: pieces().filter(|piece| piece.source == Source::Board).map(|piece| &piece.id).collect(),
        }
    }

    /// Whether the footprints of both hold the changes of one unpushed piece. The clone that has both compares them.
    pub fn share_changes(&self, one: &'a Piece, other: &'a Piece) -> bool {
        if one.source != Source::Board || other.source != Source::Board {
            return false;
        }
        let begins_at_fork = !one.lineage.has(&one.tip);
        let below_other = self.downwards(&other.id);
        let mut common = self.downwards(&one.id).into_iter().filter(|id| below_other.contains(id));
        common.any(|id| begins_at_fork || self.unpushed.contains(id))
    }

    /// `id` and the ids below it in its stack. Another clone's ids may run in a circle, so there is a limit.
    fn downwards(&self, id: &'a WorkId) -> Vec<&'a WorkId> {
        std::iter::successors(Some(id), |id| self.parents.get(*id).copied()).take(100).collect()
    }
}
