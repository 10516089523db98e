//! Compares the pieces of work that all sources show.

use std::collections::BTreeSet;

use super::gather::{self, TracedCandidate};
use super::{Unverified, compare, sources};
use crate::domain::collisions::collision::{self, Collision, PAIRS, Shared};
use crate::domain::collisions::footprint::Clash;
use crate::domain::collisions::found::{Found, Seen};
use crate::domain::collisions::piece::{self, Piece, Source};
use crate::domain::{CommitId, ObjectId};
use crate::host::Result;
use crate::host::collisions::{self as stored, SEEN};
use crate::host::git::footprints::Footprints;
use crate::verbs::shared::workspace::Workspace;

use super::look::{CollisionScan, Record, Scope, own_key};
use super::memory::{remember, stacks, was_first};

/// Whether a branch that meets the trunk has landed or collides takes git several steps, so a look asks it of so many others.
const OTHERS: usize = 50;

pub fn compare_all(workspace: &Workspace, scope: &Scope) -> Result<CollisionScan> {
    let (repo, now) = (workspace.repo, workspace.view.terms.now);
    let Some(mut sources) = sources::find(workspace)? else {
        let unverified = vec![Unverified::new("all work", "there is no trunk yet to compare it from")];
        return Ok(CollisionScan { unverified, ..CollisionScan::default() });
    };
    let before: Seen = repo.state.read(SEEN).unwrap_or_default();
    let footprints = &mut Footprints::new(repo, &sources.targets[""]);
    let traced = gather::trace(workspace, &mut sources, &before)?;
    let mut look = CollisionScan {
        key: own_key(workspace),
        unverified: std::mem::take(&mut sources.unverified),
        ..CollisionScan::default()
    };
    let count = look.unverified.len();
    let mut taken =
        gather::take_footprints(workspace, footprints, traced, (scope, &before), &mut look.unverified);
    look.has_failed = look.unverified.len() > count;
    let mut seen = remember(&taken, &before, now);
    let mut with_trunk: Vec<(Piece, Vec<Clash>)> = Vec::new();
    let (mut others_left, mut undecided) = (if scope.is_all { OTHERS } else { 0 }, Vec::new());
    taken.retain_mut(|taken| {
        let tip = &sources.targets[taken.candidate.piece.target.as_str()];
        let clashes = compare::advance(footprints, &mut taken.candidate.piece, tip).and_then(|()| {
            let piece = &taken.candidate.piece;
            match (taken.candidate.is_followed(), piece.meets_trunk, piece.lineage.parent.is_some()) {
                (true, true, _) | (true, _, true) if !piece.files.is_empty() => {}
                (false, true, false) if others_left > 0 => others_left -= 1,
                (false, true, false) => {
                    undecided.push(piece.name().to_owned());
                    return Ok(Vec::new());
                }
                _ => return Ok(Vec::new()),
            }
            against_trunk(workspace, footprints, taken, tip)
        });
        let piece = &taken.candidate.piece;
        clashes
            .map(|clashes| with_trunk.extend((!clashes.is_empty()).then(|| (piece.clone(), clashes))))
            .map_err(|fault| look.unverified.push(Unverified::new(piece.name(), fault)))
            .is_ok()
    });
    let pushed: Vec<&CommitId> = sources.pushed.iter().chain(&scope.pushing).collect();
    let document = gather::to_publish(footprints, &taken, &pushed)?;
    let stacks = stacks(workspace, &taken, &sources.targets);
    let followed: BTreeSet<String> = taken
        .iter()
        .filter(|taken| taken.candidate.is_followed())
        .map(|taken| taken.candidate.piece.key().to_owned())
        .collect();
    let is_followed = |piece: &Piece| piece.source == Source::Worktree && followed.contains(piece.key());
    let mut pieces: Vec<Piece> = taken.into_iter().map(|taken| taken.candidate.piece).collect();
    look.dirty =
        pieces.iter().filter(|piece| piece.is_dirty).filter_map(|piece| piece.folder.clone()).collect();
    for mut piece in gather::from_board(workspace, &mut look.unverified) {
        match sources
            .targets
            .get(piece.target.as_str())
            .map(|tip| compare::advance(footprints, &mut piece, tip))
        {
            Some(Ok(())) => {
                undecided.extend(
                    (piece.meets_trunk && piece.lineage.parent.is_none()).then(|| piece.name().to_owned()),
                );
                pieces.push(piece);
            }
            Some(Err(fault)) => look.unverified.push(Unverified::new(piece.name(), fault)),
            None => {}
        }
    }
    let is_here = |piece: &Piece| piece.source == Source::Worktree && piece.key() == look.key;
    let is_it = |one: &Piece, other: &Piece| {
        (one.source, one.key(), &one.tip) == (other.source, other.key(), &other.tip)
    };
    pieces.retain(|piece| piece.is_unlanded() || with_trunk.iter().any(|(ours, _)| is_it(ours, piece)));
    let pieces = piece::once_each(pieces, is_here);
    with_trunk.retain(|(ours, _)| is_followed(ours) || pieces.iter().any(|piece| is_it(ours, piece)));
    let undecided = undecided.into_iter().filter(|_| scope.is_all);
    look.unverified.extend(undecided.map(|name| {
        Unverified::new(name, "the trunk has changed the same lines; it has landed, or collides with that")
    }));
    (look.pieces, look.has_work) = (pieces.len(), pieces.iter().any(is_here));

    let shared = Shared::of(&pieces);
    let merging = compare::merging(workspace, shared.paths())?;
    let pairs = shared.pairs(|place| scope.is_all || is_followed(&pieces[place]), &merging);
    if pairs.len() > PAIRS {
        look.unverified
            .push(Unverified::new("some pairs", format!("more than {PAIRS} pairs of branches meet")));
    }
    let mut met: Vec<(&Piece, Clash, Collision, Option<&Piece>)> = Vec::new();
    let mut entangled: BTreeSet<usize> = BTreeSet::new();
    for &(one, other) in &pairs {
        let (one, other) = if is_here(&pieces[other]) { (other, one) } else { (one, other) };
        let (ours, theirs) = (&pieces[one], &pieces[other]);
        if (scope.is_all || is_here(ours))
            && ours.shares_commits(theirs)
            && !collision::clashes(&ours.moved, &theirs.moved, &merging).is_empty()
        {
            let reason = "they change the same lines and share commits, and may or may not be a stack";
            look.unverified
                .push(Unverified::new(format!("{} against {}", ours.name(), theirs.name()), reason));
        }
        for (side, (ours, theirs)) in
            [(&pieces[one], &pieces[other]), (&pieces[other], &pieces[one])].into_iter().enumerate()
        {
            let is_listed = scope.is_all && side == 0;
            for clash in
                if is_listed || is_followed(ours) { ours.clashes(theirs, &merging) } else { Vec::new() }
            {
                entangled.extend([one, other]);
                match Collision::new(&clash, theirs) {
                    Some(collision) => {
                        look.all.extend(
                            is_listed
                                .then(|| Collision { of: Some(ours.name().to_owned()), ..collision.clone() }),
                        );
                        met.extend(is_followed(ours).then_some((ours, clash, collision, Some(theirs))));
                    }
                    None => {
                        look.unverified
                            .extend((is_listed || is_here(ours)).then(|| unread(&clash, theirs.name())));
                        look.needed.extend(versions(
                            footprints,
                            &clash,
                            &[ours, theirs],
                            &sources.targets[ours.target.as_str()],
                        ));
                    }
                }
            }
        }
    }
    for (ours, clashes) in &with_trunk {
        for clash in clashes {
            match compare::trunk_collision(clash, &sources.trunk, &ours.target) {
                Some(collision) => {
                    look.all.extend(
                        scope
                            .is_all
                            .then(|| Collision { of: Some(ours.name().to_owned()), ..collision.clone() }),
                    );
                    met.extend(is_followed(ours).then(|| (ours, clash.clone(), collision, None)));
                }
                None => {
                    look.unverified
                        .extend((scope.is_all || is_here(ours)).then(|| unread(clash, &sources.trunk)));
                    look.needed.extend(versions(
                        footprints,
                        clash,
                        &[ours],
                        &sources.targets[ours.target.as_str()],
                    ));
                }
            }
        }
    }
    look.found = met
        .iter()
        .map(|(ours, clash, collision, _)| Found::new(ours.key(), clash, collision.clone(), now))
        .collect();
    stored::findings(repo).recognise(&mut look.found, |place| {
        let (ours, clash, _, theirs) = &met[place];
        was_first(
            workspace,
            footprints,
            &before,
            ours,
            clash,
            *theirs,
            &sources.targets[ours.target.as_str()],
        )
    });
    look.found.sort_by(|a, b| a.identity().cmp(&b.identity()));
    look.all.sort_by(|a, b| (&a.of, a.other()).cmp(&(&b.of, b.other())));
    if scope.is_all && pairs.len() <= PAIRS {
        look.independent = piece::independent(&pieces, &entangled);
    }
    seen.commits.retain(|_, commits| !commits.is_empty());
    look.record = Some(Record { pieces, seen, stacks, document });
    Ok(look)
}

/// The blobs of the clash's file at each piece's base and tip, and at their target's `tip`.
fn versions(footprints: &mut Footprints, clash: &Clash, pieces: &[&Piece], tip: &CommitId) -> Vec<ObjectId> {
    let commits = pieces.iter().flat_map(|piece| [&piece.lineage.base, &piece.tip]).chain([tip]);
    commits.filter_map(|commit| footprints.blob_at(commit, &clash.path).ok()?).collect()
}

fn unread(clash: &Clash, other: &str) -> Unverified {
    Unverified::new(format!("{} against {other}", clash.path), "this clone lacks a version of that file")
}

/// Where it collides with its target's tip. Its footprint then leaves out the commits that have landed.
fn against_trunk(
    workspace: &Workspace,
    footprints: &mut Footprints,
    taken: &mut TracedCandidate,
    tip: &CommitId,
) -> Result<Vec<Clash>> {
    let piece = &taken.candidate.piece;
    let (clashes, landed) =
        compare::with_trunk(workspace, footprints, (&taken.fork, &piece.tip, taken.content()), tip)?;
    if let Some(landed) = landed.filter(|_| piece.lineage.parent.is_none()) {
        let files = footprints.of(&landed, taken.content())?.to_vec();
        let piece = &mut taken.candidate.piece;
        (piece.lineage.base, piece.files) = (landed, files);
        compare::advance(footprints, piece, tip)?;
    }
    Ok(clashes)
}
