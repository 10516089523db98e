//! Which branches can land in any order.

use std::collections::{BTreeSet, HashMap};

use super::compare::Comparison;
use super::piece::{Piece, Source};
use super::standing::Assessed;
use crate::domain::{BranchName, WorkId};

impl Comparison {
    /// After a comparison of all with all: the branches that can land in any order. They were wholly compared, have no
    /// conflict of any kind, and are in no stack.
    pub fn independent(&self) -> Vec<BranchName> {
        if self.is_cut {
            return Vec::new();
        }
        let pieces = || self.works.iter().map(|work| &work.piece);
        let mut bearers: HashMap<u64, Vec<&Piece>> = HashMap::new();
        for piece in pieces() {
            for commit in piece.lineage.commits.iter().chain(&piece.lineage.former) {
                bearers.entry(*commit).or_default().push(piece);
            }
        }
        let stacked_on: BTreeSet<&WorkId> =
            pieces().filter_map(|piece| piece.lineage.parent.as_ref()).collect();
        let rewriters: Vec<&Piece> = pieces().filter(|piece| piece.source == Source::Worktree).collect();
        let hiders: Vec<_> = pieces().filter_map(|piece| Some((piece, piece.ranges()?))).collect();
        let is_free = |place: usize| {
            let Assessed { piece, standing } = &self.works[place];
            let mut sharers =
                piece.lineage.commits.iter().chain(&piece.lineage.former).flat_map(|commit| &bearers[commit]);
            let new_paths = || standing.files.iter().filter_map(|file| file.own.new_path());
            // A file whose name is not published may be one that this piece adds too.
            let meets_hidden_files = hiders.iter().any(|(hider, ranges)| {
                let hides = !ranges.adds_in.is_empty() || ranges.omitted > 0;
                hides && hider.is_same_work(piece)
                    || ranges.adds_in.iter().any(|folder| new_paths().any(|path| folder.contains(path)))
            });
            !self.entangled.contains(&place)
                && piece.lineage.parent.is_none()
                && !stacked_on.contains(&piece.id)
                && sharers.all(|other| other.is_same_work(piece))
                && !rewriters.iter().any(|other| !other.is_same_work(piece) && other.is_rewrite_of(piece))
                && !meets_hidden_files
        };
        let (free, bound): (Vec<usize>, Vec<usize>) =
            (0..self.works.len()).partition(|&place| is_free(place));
        let names = |places: Vec<usize>| -> BTreeSet<BranchName> {
            places.into_iter().filter_map(|place| self.works[place].piece.branch.clone()).collect()
        };
        names(free).difference(&names(bound)).cloned().collect()
    }
}
