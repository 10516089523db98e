//! One work may be seen in several places: in a worktree, as a pushed branch, and on the board. It counts once.

use std::collections::HashMap;

use super::compare::{Comparison, Meeting};
use super::piece::{Piece, Role, Source};
use super::standing::Assessed;
use crate::domain::path::RepoPath;

/// The unlanded ones of `works`, each work by its newest view. A pushed branch stays beside what another machine has
/// added to it, because git can judge the pushed part.
pub fn newest_views(works: &[Assessed]) -> Vec<Assessed> {
    let works: Vec<&Assessed> = works.iter().filter(|work| work.is_unlanded()).collect();
    let rank = |place: usize| {
        let piece = &works[place].piece;
        // A copy of a pushed branch that is not checked out says no more than the branch does.
        let is_copy = piece.folder.is_none() && piece.source == Source::Worktree;
        let source = if is_copy { Source::Board } else { piece.source };
        let commits = piece.lineage.commits.len();
        (piece.role == Role::Here, piece.at.as_second(), piece.is_dirty, commits, source, place)
    };
    let mut views: HashMap<&str, Vec<usize>> = HashMap::new();
    for (place, Assessed { piece, .. }) in works.iter().enumerate().filter(|(_, work)| !work.piece.is_trial())
    {
        for label in [Some(piece.id.as_str()), piece.branch.as_deref()].into_iter().flatten() {
            views.entry(label).or_default().push(place);
        }
    }
    let is_outdone = |place: usize| {
        let piece = &works[place].piece;
        let labels = [Some(piece.id.as_str()), piece.branch.as_deref()];
        labels.into_iter().filter_map(|label| views.get(label?)).flatten().any(|&other| {
            let view = &works[other].piece;
            let adds_to = |one: &Piece, other: &Piece| {
                one.source == Source::Board && other.source != Source::Board && other.lineage.has(&one.tip)
            };
            let is_addition = adds_to(view, piece) || adds_to(piece, view) && piece.tip == view.tip;
            view.is_same_work(piece) && !is_addition && rank(other) > rank(place)
        })
    };
    let kept = (0..works.len()).filter(|&place| works[place].piece.is_trial() || !is_outdone(place));
    kept.map(|place| works[place].clone()).collect()
}

/// Drops each clash with unpushed work that the pushed part of the same work has too.
pub fn drop_unpushed_repeats(works: &[Assessed], meetings: &mut Vec<Meeting>) {
    let other = |meeting: &Meeting| meeting.theirs.map(|place| &works[place].piece);
    let is_unpushed = |meeting: &Meeting| other(meeting).is_some_and(|piece| piece.source == Source::Board);
    let (mut unpushed, mut kept): (Vec<_>, Vec<_>) = meetings.drain(..).partition(is_unpushed);
    let mut pushed: HashMap<(usize, &RepoPath), Vec<&Meeting>> = HashMap::new();
    for meeting in &kept {
        pushed.entry((meeting.ours, &meeting.clash.path)).or_default().push(meeting);
    }
    unpushed.retain(|meeting| {
        !pushed.get(&(meeting.ours, &meeting.clash.path)).into_iter().flatten().any(|known| {
            known.clash.overlaps(&meeting.clash)
                && other(known).zip(other(meeting)).is_some_and(|(one, other)| one.is_same_work(other))
        })
    });
    kept.append(&mut unpushed);
    *meetings = kept;
}

impl Comparison {
    /// Each piece of work once, without the trials.
    pub fn distinct(&self) -> impl Iterator<Item = &Assessed> {
        let is_addition = |piece: &Piece| {
            piece.source == Source::Board
                && self
                    .works
                    .iter()
                    .any(|work| work.piece.source != Source::Board && work.piece.is_same_work(piece))
        };
        self.works.iter().filter(move |work| !work.piece.is_trial() && !is_addition(&work.piece))
    }
}
