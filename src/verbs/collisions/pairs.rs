//! Compares the pieces of work that all sources show.

use std::collections::BTreeSet;

use super::gather::{self, Taken};
use super::{Unverified, compare, sources};
use crate::domain::Oid;
use crate::domain::work::collision::{Collision, PAIRS, Shared};
use crate::domain::work::footprint::Clash;
use crate::domain::work::found::{Found, Seen};
use crate::domain::work::piece::{self, Piece, Source};
use crate::host::Result;
use crate::host::collisions::{self as stored, SEEN};
use crate::host::git::footprints::Footprints;
use crate::verbs::workspace::Workspace;

use super::look::{Look, Record, Scope, own_key};
use super::memory::{remember, stacks, was_first};

pub fn compare_all(workspace: &Workspace, scope: &Scope) -> Result<Look> {
    let (repo, now) = (workspace.repo, workspace.view.terms.now);
    let Some(mut sources) = sources::find(workspace)? else { return Ok(Look::default()) };
    let before: Seen = repo.state.read(SEEN).unwrap_or_default();
    let footprints = &mut Footprints::new(repo, &sources.targets[""], true);
    let traced = gather::trace(workspace, &mut sources, &before)?;
    let mut look = Look {
        key: own_key(workspace),
        unverified: std::mem::take(&mut sources.unverified),
        ..Look::default()
    };
    let count = traced.len();
    let mut taken = gather::print(workspace, footprints, traced, (scope, &before), &mut look.unverified);
    look.has_failed = taken.len() < count;
    let mut seen = remember(&taken, &before, now);
    let mut with_trunk: Vec<(Piece, Vec<Clash>)> = Vec::new();
    taken.retain_mut(|taken| {
        let tip = &sources.targets[&taken.candidate.piece.target];
        let clashes = advance(workspace, footprints, taken, tip);
        let piece = &taken.candidate.piece;
        clashes
            .map(|clashes| with_trunk.extend((!clashes.is_empty()).then(|| (piece.clone(), clashes))))
            .map_err(|fault| look.unverified.push(Unverified::new(piece.name(), fault)))
            .is_ok()
    });
    let pushed: Vec<&Oid> = sources.pushed.iter().chain(&scope.pushing).collect();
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
        match sources.targets.get(&piece.target).map(|tip| compare::advance(footprints, &mut piece, tip)) {
            Some(Ok(())) => pieces.push(piece),
            Some(Err(fault)) => look.unverified.push(Unverified::new(piece.name(), fault)),
            None => {}
        }
    }
    let is_here = |piece: &Piece| piece.source == Source::Worktree && piece.key() == look.key;
    pieces.retain(|piece| piece.is_unlanded() || is_followed(piece) && piece.meets_trunk);
    let pieces = piece::once_each(pieces, is_here);
    (look.pieces, look.has_work) = (pieces.len(), pieces.iter().any(is_here));

    let shared = Shared::of(&pieces);
    let merging = compare::merging(workspace, shared.paths())?;
    let pairs = shared.pairs(|place| scope.is_all || is_followed(&pieces[place]), &merging);
    if pairs.len() > PAIRS {
        look.unverified
            .push(Unverified::new("some pairs", format!("more than {PAIRS} pairs of branches meet")));
    }
    let known = stored::findings(repo);
    let mut found = |ours: &Piece, collision: Collision, theirs: Option<&Piece>| {
        let is_known = known
            .collisions
            .iter()
            .any(|old| old.identity() == (ours.key(), collision.other(), &collision.path));
        let was_first = is_known
            || was_first(
                workspace,
                footprints,
                &before,
                ours,
                &collision,
                theirs,
                &sources.targets[&ours.target],
            );
        Found { work: ours.key().to_owned(), collision, since: now, was_first, is_shown: false }
    };
    let mut entangled: BTreeSet<usize> = BTreeSet::new();
    for &(one, other) in &pairs {
        let (one, other) = if is_here(&pieces[other]) { (other, one) } else { (one, other) };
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
                        look.found.extend(is_followed(ours).then(|| found(ours, collision, Some(theirs))));
                    }
                    None if is_listed || is_here(ours) => look.unverified.push(unread(&clash, theirs.name())),
                    None => {}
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
                    look.found.push(found(ours, collision, None));
                }
                None => look
                    .unverified
                    .extend((scope.is_all || is_here(ours)).then(|| unread(clash, &sources.trunk))),
            }
        }
    }
    look.found.sort_by(|a, b| a.identity().cmp(&b.identity()));
    look.all.sort_by(|a, b| (&a.of, a.other()).cmp(&(&b.of, b.other())));
    known.recognise(&mut look.found);
    if scope.is_all && pairs.len() <= PAIRS {
        look.independent = piece::independent(&pieces, &entangled);
    }
    seen.commits.retain(|_, commits| !commits.is_empty());
    look.record = Some(Record { pieces, seen, stacks, document });
    Ok(look)
}

fn unread(clash: &Clash, other: &str) -> Unverified {
    Unverified::new(format!("{} against {other}", clash.path), "this clone lacks a version of that file")
}

/// Moves the footprint onto the target's tip. For work that is followed, returns where it collides with that.
fn advance(
    workspace: &Workspace,
    footprints: &mut Footprints,
    taken: &mut Taken,
    tip: &str,
) -> Result<Vec<Clash>> {
    compare::advance(footprints, &mut taken.candidate.piece, tip)?;
    let piece = &taken.candidate.piece;
    if !taken.candidate.is_followed()
        || !piece.meets_trunk && piece.lineage.parent.is_none()
        || piece.files.is_empty()
    {
        return Ok(Vec::new());
    }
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
