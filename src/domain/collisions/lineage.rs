//! Which unlanded commits a branch has, and which of them are another's that it is stacked on.

use std::collections::{BTreeSet, HashMap, HashSet};

use serde::{Deserialize, Serialize};

use crate::domain::{BranchName, CommitId};

/// A branch with more unlanded commits is not compared.
pub const COMMITS: usize = 2000;

/// Commits, each by the first twelve digits of its id.
pub type Commits = BTreeSet<u64>;

pub fn abbreviated(commit: &str) -> u64 {
    commit.get(..12).and_then(|digits| u64::from_str_radix(digits, 16).ok()).unwrap_or_default()
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Lineage {
    /// The commit that the footprint is taken from.
    pub base: CommitId,
    /// The branch whose tip that is, unless it is on the trunk.
    pub parent: Option<BranchName>,
    /// Its own commits, and its parents'.
    pub commits: Commits,
    pub below: Commits,
    /// Those that it had before a rebase or an amend.
    pub former: Commits,
    /// The branch whose unlanded commit it was cut from. That may have been rewritten since.
    pub cut_from: Option<BranchName>,
}

impl Lineage {
    /// One is stacked on the other, or is the other's earlier self.
    pub fn is_related(&self, other: &Self) -> bool {
        let has_of = |one: &Self, other: &Self| {
            [&one.commits, &one.below, &one.former].iter().any(|commits| !commits.is_disjoint(&other.commits))
        };
        has_of(self, other) || has_of(other, self)
    }
}

/// The commits that a trunk lacks, with their parents.
#[derive(Debug, Default)]
pub struct Graph(HashMap<CommitId, Vec<CommitId>>);

/// A tip's part of a graph.
pub struct Reach<'a> {
    /// Nearest first.
    pub commits: Vec<&'a CommitId>,
    /// Their parents on the trunk.
    pub forks: BTreeSet<&'a CommitId>,
}

impl Graph {
    /// Reads `rev-list --parents`.
    pub fn parse(listing: &str) -> Self {
        let commit = |line: &str| {
            let mut ids = line.split(' ').map(CommitId::from);
            Some((ids.next()?, ids.collect()))
        };
        Self(listing.lines().filter_map(commit).collect())
    }

    pub fn has(&self, commit: &CommitId) -> bool {
        self.0.contains_key(commit)
    }

    /// None past the limit.
    pub fn commits_of<'a>(&'a self, tip: &CommitId) -> Vec<&'a CommitId> {
        let reach = self.0.get_key_value(tip).and_then(|(tip, _)| self.reach(tip));
        reach.map(|reach| reach.commits).unwrap_or_default()
    }

    /// `None` past the limit.
    pub fn reach<'a>(&'a self, tip: &'a CommitId) -> Option<Reach<'a>> {
        let (mut commits, mut forks, mut seen) = (Vec::new(), BTreeSet::new(), HashSet::new());
        let mut next = std::collections::VecDeque::from([tip]);
        while let Some(commit) = next.pop_front() {
            match self.0.get(commit) {
                None => drop(forks.insert(commit)),
                Some(_) if commits.len() > COMMITS => return None,
                Some(parents) if seen.insert(commit) => {
                    commits.push(commit);
                    next.extend(parents.iter());
                }
                Some(_) => {}
            }
        }
        Some(Reach { commits, forks })
    }

    /// `branch_at` names the other branch whose tip a commit is. `fork` is the merge base with the trunk.
    pub fn lineage(
        &self,
        reach: &Reach,
        fork: &CommitId,
        branch_at: impl Fn(&CommitId) -> Option<BranchName>,
    ) -> Lineage {
        let nearest =
            reach.commits.iter().find_map(|&commit| Some((commit, branch_at(commit)?, self.reach(commit)?)));
        let short =
            |commits: &[&CommitId]| commits.iter().map(|commit| abbreviated(commit)).collect::<Commits>();
        let all = short(&reach.commits);
        // Once it has merged a newer trunk than its parent has, the difference between the two is not all its own.
        match nearest.filter(|(.., theirs)| theirs.forks == reach.forks) {
            Some((base, parent, theirs)) => {
                let below = short(&theirs.commits);
                Lineage {
                    base: base.clone(),
                    parent: Some(parent),
                    commits: &all - &below,
                    below,
                    ..Lineage::default()
                }
            }
            None => Lineage { base: fork.to_owned(), commits: all, ..Lineage::default() },
        }
    }
}
