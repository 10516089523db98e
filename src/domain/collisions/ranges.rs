//! Judges two changes by their footprints alone. This is for work whose content is on another machine, and for files
//! that git cannot judge because one side already conflicts with the target there.

use std::collections::{BTreeSet, HashMap};

use super::clash::{Certainty, Clash, Kind};
use super::footprint::{Change, FilePrint, Fit, Hunk};
use super::placing::Placed;
use crate::domain::path::RepoPath;

/// The pairs of files, one from each side, that have a path in common.
pub fn common_files<'a>(ours: &'a [Placed], theirs: &'a [Placed]) -> Vec<(&'a Placed, &'a Placed)> {
    let mut by_path: HashMap<&RepoPath, Vec<usize>> = HashMap::new();
    for (place, file) in theirs.iter().enumerate() {
        file.paths().for_each(|path| by_path.entry(path).or_default().push(place));
    }
    let mut pairs = Vec::new();
    for file in ours {
        let met: BTreeSet<&usize> = file.paths().filter_map(|path| by_path.get(path)).flatten().collect();
        pairs.extend(met.into_iter().map(|&place| (file, &theirs[place])));
    }
    pairs
}

/// Where two changes to one file clash. They are compared on their own base if that is the same, and else on the
/// target's tip. `is_binary` says that git will not merge the file line by line.
pub fn placed_clashes(ours: &Placed, theirs: &Placed, is_binary: bool) -> Vec<Clash> {
    let mut found = if (&ours.own.path, &ours.own.base) == (&theirs.own.path, &theirs.own.base) {
        clashes(&ours.own, &theirs.own, is_binary)
    } else {
        clashes(ours.on_tip(), theirs.on_tip(), is_binary)
    };
    found.iter_mut().for_each(|clash| clash.path.clone_from(ours.own.current_path()));
    found
}

/// Where a change meets what its target has done since its base.
pub fn target_clashes(file: &Placed) -> Vec<Clash> {
    let path = file.own.current_path();
    let on_tip = file.on_tip();
    if on_tip.fit == Fit::Rough {
        let kind = match on_tip.change {
            Change::Added => Kind::Add,
            Change::Binary => Kind::Binary,
            Change::Deleted => Kind::Delete,
            _ => Kind::Lines,
        };
        return vec![Clash::whole(path, kind, Certainty::May)];
    }
    let clash =
        |hunk: &Hunk| Clash { lines: Some(hunk.lines()), ..Clash::whole(path, Kind::Lines, Certainty::May) };
    on_tip.hunks().iter().filter(|hunk| hunk.fit == Fit::Rough).map(clash).collect()
}

/// Where two changes from one base clash.
pub fn clashes(ours: &FilePrint, theirs: &FilePrint, is_binary: bool) -> Vec<Clash> {
    let fits = [ours.fit, theirs.fit];
    if fits.contains(&Fit::Landed) {
        return Vec::new();
    }
    let is_exact = !fits.contains(&Fit::Rough);
    // Without both hashes, the two may have made the same file.
    let is_different = is_exact && ours.hash.is_some() && theirs.hash.is_some();
    let whole = |kind, is_certain| vec![Clash::whole(ours.current_path(), kind, certainty(is_certain))];
    let either = |change: Change| ours.change == change || theirs.change == change;
    if ours.path != theirs.path {
        let is_contested = ours.new_path().is_some() && ours.new_path() == theirs.new_path();
        return if is_contested && !ours.has_same_result(theirs) {
            whole(Kind::Add, is_different)
        } else {
            Vec::new()
        };
    }
    if ours.is_renamed() && theirs.is_renamed() {
        let are_named = !ours.hides_new_name && !theirs.hides_new_name;
        if !are_named || ours.renamed_to != theirs.renamed_to {
            return whole(Kind::Rename, are_named);
        }
    }
    match (&ours.change, &theirs.change) {
        _ if ours.has_same_result(theirs) => Vec::new(),
        (Change::Lines(hunks), Change::Lines(others)) if !is_binary => {
            hunks.iter().filter_map(|hunk| hunk_clash(ours.current_path(), hunk, others)).collect()
        }
        (Change::Deleted, Change::Deleted) => Vec::new(),
        _ if either(Change::Deleted) && !either(Change::Unread) => whole(Kind::Delete, is_exact),
        _ if either(Change::Added) => whole(Kind::Add, is_different),
        _ if !either(Change::Deleted) && (ours.keeps_content() || theirs.keeps_content()) => Vec::new(),
        _ if is_binary || either(Change::Binary) => whole(Kind::Binary, is_different),
        _ if either(Change::Unread) => {
            vec![Clash::whole(ours.current_path(), Kind::Lines, Certainty::Unverified)]
        }
        _ => whole(Kind::Lines, false),
    }
}

/// The clash of our `hunk` with those of `others` that it overlaps or touches.
pub fn hunk_clash(path: &RepoPath, hunk: &Hunk, others: &[Hunk]) -> Option<Clash> {
    let met: Vec<&Hunk> = others[hunk.met(others)]
        .iter()
        .filter(|other| other.fit != Fit::Landed && !hunk.is_same(other))
        .filter(|other| other.fit == Fit::Exact || other.hash.is_none() || other.hash != hunk.hash)
        .collect();
    if met.is_empty() || hunk.fit == Fit::Landed {
        return None;
    }
    // Without both hashes, two edits with the same range and length may be one edit.
    let is_certain = |other: &&Hunk| {
        [hunk.fit, other.fit] == [Fit::Exact; 2]
            && (hunk.shape() != other.shape() || hunk.hash.is_some() && other.hash.is_some())
    };
    Some(Clash {
        path: path.clone(),
        kind: Kind::Lines,
        lines: Some(hunk.lines()),
        certainty: certainty(met.iter().any(is_certain)),
        spots: met.iter().map(|other| other.spot).collect(),
    })
}

fn certainty(is_certain: bool) -> Certainty {
    if is_certain { Certainty::Certain } else { Certainty::May }
}
