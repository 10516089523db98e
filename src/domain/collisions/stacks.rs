//! Which unlanded commits a piece has, and which other piece it is stacked on.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::piece::{Piece, Role, Source};
use crate::domain::{BranchName, CommitId, WorkId, fingerprint};

/// A branch with more unlanded commits is not compared.
pub const COMMITS: usize = 2000;
/// How many of a branch's former commits are remembered.
pub const FORMER: usize = 200;

/// Commits, each by the first twelve digits of its id.
pub type Commits = BTreeSet<u64>;
/// Commits, each by its author, the author's date and its subject. A copy of a commit has the same stamp.
pub type Stamps = BTreeSet<u64>;

pub fn abbreviated(commit: &str) -> u64 {
    commit
        .bytes()
        .take(12)
        .filter_map(|digit| char::from(digit).to_digit(16))
        .fold(0, |id, digit| id << 4 | u64::from(digit))
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Lineage {
    /// Its merge bases with its target. Nearly always there is one.
    pub forks: Vec<CommitId>,
    /// Its unlanded commits, with its parents'. For another machine's work, only those that the remote has.
    pub commits: Commits,
    pub stamps: Stamps,
    /// Those that it had before a rebase or an amend.
    pub former: Commits,
    pub former_stamps: Stamps,
    /// The work that it is stacked on.
    pub parent: Option<WorkId>,
    /// That work's branch, and the commit of it on which this is stacked.
    pub stacked_on: Option<(BranchName, CommitId)>,
    /// The branch whose unlanded commit it was cut from. That may have been rewritten since.
    pub cut_from: Option<BranchName>,
    /// Its newest commit that the remote has, unless it has merged its target since.
    pub newest_pushed: Option<CommitId>,
    /// The author's date, in Unix time, and the author's address of its newest commit that is no merge.
    pub written: i64,
    pub author: String,
    /// The earliest author's date that its commits are known to have had.
    pub began: Option<Timestamp>,
}

impl Lineage {
    pub fn has(&self, commit: &CommitId) -> bool {
        self.commits.contains(&abbreviated(commit))
    }

    pub fn shares_commits(&self, other: &Self) -> bool {
        !self.commits.is_disjoint(&other.commits)
    }

    /// Whether `other` has commits that this branch has rewritten, or is nothing but a copy of its earlier self.
    pub fn has_replaced(&self, other: &Self) -> bool {
        let is_own = |stamp: &u64| self.former_stamps.contains(stamp) || self.stamps.contains(stamp);
        !self.former.is_disjoint(&other.commits)
            || !self.former_stamps.is_disjoint(&other.stamps) && other.stamps.iter().all(is_own)
    }
}

/// What a local branch's reflog says.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Past {
    /// The commits that were made on it or that it began as, whether it still has them or not, with their stamps.
    pub made: BTreeMap<u64, Option<u64>>,
    /// The branch that it was cut from and the commit, if it still has that commit and the trunk does not.
    pub cut: Option<(BranchName, CommitId)>,
}

#[derive(Debug)]
struct Node {
    parents: Vec<CommitId>,
    written: i64,
    author: String,
    stamp: u64,
}

/// The commits that a target lacks.
#[derive(Debug, Default)]
pub struct Graph(HashMap<CommitId, Node>);

/// A tip's part of a graph.
pub struct Reach<'a> {
    /// Nearest first.
    pub commits: Vec<&'a CommitId>,
    /// Their parents that the target has.
    pub forks: BTreeSet<&'a CommitId>,
}

impl Graph {
    /// The format for `rev-list` that `parse` reads.
    pub const FORMAT: &str = "--format=%H%x00%P%x00%at%x00%ae%x00%s";

    pub fn parse(listing: &str) -> Self {
        let node = |line: &str| {
            let [id, parents, written, author, subject] = line.splitn(5, '\0').collect::<Vec<_>>()[..] else {
                return None;
            };
            let node = Node {
                parents: parents.split_whitespace().map(CommitId::from).collect(),
                // git prints nothing for a date that it cannot read. The earliest date rules nothing out.
                written: written.parse().unwrap_or(0),
                author: author.to_owned(),
                stamp: fingerprint((written, author, subject)),
            };
            Some((CommitId::from(id), node))
        };
        Self(listing.lines().filter_map(node).collect())
    }

    pub fn has(&self, commit: &CommitId) -> bool {
        self.0.contains_key(commit)
    }

    pub fn stamp(&self, commit: &CommitId) -> Option<u64> {
        self.0.get(commit).map(|node| node.stamp)
    }

    /// Empty past the limit.
    pub fn commits_of<'a>(&'a self, tip: &CommitId) -> Vec<&'a CommitId> {
        let reach = self.0.get_key_value(tip).and_then(|(tip, _)| self.reach(tip));
        reach.map(|reach| reach.commits).unwrap_or_default()
    }

    /// `None` past the limit.
    pub fn reach<'a>(&'a self, tip: &'a CommitId) -> Option<Reach<'a>> {
        let mut reach = Reach { commits: Vec::new(), forks: BTreeSet::new() };
        let mut seen = HashSet::new();
        let mut next = VecDeque::from([tip]);
        while let Some(commit) = next.pop_front() {
            match self.0.get(commit) {
                None => drop(reach.forks.insert(commit)),
                Some(_) if reach.commits.len() > COMMITS => return None,
                Some(node) if seen.insert(commit) => {
                    reach.commits.push(commit);
                    next.extend(&node.parents);
                }
                Some(_) => {}
            }
        }
        Some(reach)
    }

    /// The lineage of a branch with the commits of `reach`, as far as those and its `past` tell it.
    pub fn lineage(&self, reach: &Reach, forks: Vec<CommitId>, past: &Past) -> Lineage {
        let nodes = || reach.commits.iter().map(|commit| &self.0[*commit]);
        let commits: Commits = reach.commits.iter().map(|commit| abbreviated(commit)).collect();
        let former = || past.made.iter().filter(|(commit, _)| !commits.contains(commit)).take(FORMER);
        let newest = nodes().find(|node| node.parents.len() < 2).or(nodes().next());
        let dates = nodes().map(|node| node.written).filter(|date| *date > 0);
        Lineage {
            forks,
            stamps: nodes().map(|node| node.stamp).collect(),
            former: former().map(|(commit, _)| *commit).collect(),
            former_stamps: former().filter_map(|(_, stamp)| *stamp).collect(),
            cut_from: past.cut.as_ref().map(|(branch, _)| branch.clone()),
            written: newest.map_or(0, |node| node.written),
            author: newest.map(|node| node.author.clone()).unwrap_or_default(),
            began: dates.filter_map(|date| Timestamp::from_second(date).ok()).min(),
            commits,
            ..Lineage::default()
        }
    }

    /// The nearest commit of `reach` that is `on_remote`. One from before a merge of the target does not count, since
    /// the difference from it is not all the branch's own.
    pub fn newest_pushed(&self, reach: &Reach, on_remote: &HashSet<&CommitId>) -> Option<CommitId> {
        let newest = *reach.commits.iter().find(|commit| on_remote.contains(**commit))?;
        (self.reach(newest)?.forks == reach.forks).then(|| newest.clone())
    }
}

/// The branch that each commit is the tip of, or has been.
pub struct Owners(HashMap<CommitId, (WorkId, BranchName)>);

impl Owners {
    /// `earlier` gives the branches that commits were the tips of before, since a parent may have gone on after another
    /// branch was stacked on it.
    pub fn new<'a>(
        pieces: impl Iterator<Item = (&'a Piece, &'a Past)> + Clone,
        earlier: &BTreeMap<CommitId, BranchName>,
    ) -> Self {
        let mut owners = HashMap::new();
        let mut ids: HashMap<&BranchName, &WorkId> = HashMap::new();
        for (piece, past) in pieces.clone().filter(|(piece, _)| !piece.is_trial()) {
            let Some(branch) = &piece.branch else { continue };
            let owner = (piece.id.clone(), branch.clone());
            // The branch on which a commit was made has a better claim to it than one of the remote's.
            if piece.source == Source::Branch {
                owners.entry(piece.tip.clone()).or_insert(owner);
            } else if past.made.contains_key(&abbreviated(&piece.tip)) {
                owners.insert(piece.tip.clone(), owner);
            }
            ids.insert(branch, &piece.id);
        }
        let cuts = pieces.filter_map(|(_, past)| past.cut.as_ref()).map(|(branch, commit)| (commit, branch));
        for (commit, branch) in cuts.chain(earlier) {
            if let Some(&id) = ids.get(branch) {
                owners.entry(commit.clone()).or_insert((id.clone(), branch.clone()));
            }
        }
        Self(owners)
    }

    fn is_owner(&self, piece: &Piece) -> bool {
        self.0.get(&piece.tip).is_some_and(|(_, branch)| piece.branch.as_ref() == Some(branch))
    }

    /// Records the nearest of `commits`, which are those of `piece`, that belongs to other work.
    pub fn find_parent(&self, piece: &mut Piece, commits: &[&CommitId]) {
        for &commit in commits {
            let Some((id, branch)) = self.0.get(commit) else { continue };
            if *id != piece.id && piece.branch.as_ref() != Some(branch) {
                piece.lineage.parent = Some(id.clone());
                piece.lineage.stacked_on = Some((branch.clone(), commit.clone()));
                return;
            }
        }
    }

    /// Drops the local branches that only mark a commit of another branch, as a backup does.
    pub fn drop_bookmarks(&self, pieces: &mut Vec<Piece>) {
        let owners = pieces.iter().filter(|piece| self.is_owner(piece));
        let owned: Commits = owners.flat_map(|piece| &piece.lineage.commits).copied().collect();
        pieces.retain(|piece| {
            piece.source != Source::Worktree
                || piece.role != Role::Other
                || self.is_owner(piece)
                || !owned.contains(&abbreviated(&piece.tip))
        });
    }
}
