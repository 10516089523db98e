//! Has git show the conflicting parts of this checkout's collisions.

use std::collections::{BTreeMap, BTreeSet};

use super::sources::Sources;
use crate::domain::collisions::compare::Comparison;
use crate::domain::collisions::excerpt::{Excerpt, Side};
use crate::domain::collisions::piece::Role;
use crate::domain::path::RepoPath;
use crate::host::git::comparing::Comparer;

/// One excerpt for each file and each other piece of work. `git` made the comparison, and has its private commits.
pub fn of_checkout(git: &Comparer, comparison: &Comparison, sources: &Sources) -> Vec<Excerpt> {
    let piece = |place: usize| &comparison.works[place].piece;
    let mut paths_by_pair: BTreeMap<(usize, Option<usize>), BTreeSet<&RepoPath>> = BTreeMap::new();
    for meeting in &comparison.meetings {
        if piece(meeting.ours).role == Role::Here && meeting.muted.is_none() {
            paths_by_pair.entry((meeting.ours, meeting.theirs)).or_default().insert(&meeting.clash.path);
        }
    }
    let mut excerpts = Vec::new();
    for ((ours, theirs), paths) in paths_by_pair {
        let paths = Vec::from_iter(paths);
        let ours = piece(ours);
        let theirs = theirs.map(piece);
        let work = theirs.map(|theirs| theirs.id.clone());
        let (their_commit, their_name) = match (theirs, ours.target.branch()) {
            (Some(theirs), _) => (theirs.commit(), theirs.name()),
            (None, Some(exempt)) => (sources.targets.get(&ours.target), exempt.as_str()),
            (None, None) => (sources.targets.get(&ours.target), sources.trunk.as_str()),
        };
        let (Some(our_commit), Some(their_commit)) = (ours.commit(), their_commit) else {
            let reason = "this clone has only the line numbers of that change, until it is pushed";
            excerpts.extend(paths.iter().map(|path| Excerpt::missing(work.clone(), path, reason)));
            continue;
        };
        let files = match git.with_markers(our_commit, their_commit, &paths) {
            Ok(files) => files,
            Err(fault) => {
                excerpts.extend(paths.iter().map(|path| Excerpt::missing(work.clone(), path, &fault)));
                continue;
            }
        };
        let our_side = Side { label: our_commit, name: "yours" };
        let their_side = Side { label: their_commit, name: their_name };
        for (path, file) in paths.into_iter().zip(files) {
            excerpts.push(match file {
                Some(file) => {
                    Excerpt::new(work.clone(), path, &String::from_utf8_lossy(&file), &our_side, &their_side)
                }
                None => {
                    Excerpt::missing(work.clone(), path, "git's merge of the two has no file of this name")
                }
            });
        }
    }
    excerpts
}
