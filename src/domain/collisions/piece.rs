//! A piece of unlanded work, wherever it was seen, with its footprint.

use crate::domain::is_default;
use std::collections::HashMap;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::footprint::FilePrint;
use super::lineage::{Lineage, abbreviated};
use crate::domain::{BranchName, CommitId};

#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    JsonSchema,
    derive_more::Display,
)]
#[serde(rename_all = "lowercase")]
#[display(rename_all = "lowercase")]
pub enum Source {
    /// Another machine's work that is not pushed yet.
    #[default]
    Board,
    /// A branch of the remote.
    Branch,
    /// A worktree or a local branch of this clone.
    Worktree,
    /// What has landed.
    Trunk,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Piece {
    pub source: Source,
    /// The session, if the board has one; the person; and the worktree's folder, if it is in this clone.
    pub session: Option<String>,
    pub user: String,
    pub email: String,
    pub folder: Option<String>,
    /// `None` on a detached HEAD, the trunk or an exempt branch.
    pub branch: Option<BranchName>,
    /// The branch that it pulls from or is pushed as.
    pub upstream: Option<BranchName>,
    /// The exempt branch that it is bound for; empty for the trunk.
    pub target: String,
    pub tip: CommitId,
    /// Whether it has uncommitted changes.
    pub is_dirty: bool,
    /// Those were last seen so long ago that they may have been thrown away.
    #[serde(skip_serializing_if = "is_default")]
    pub is_stale: bool,
    /// When it last changed.
    pub at: Timestamp,
    pub lineage: Lineage,
    /// From the lineage's base.
    pub files: Vec<FilePrint>,
    /// What is left of them on the target's tip.
    pub moved: Vec<FilePrint>,
    pub meets_trunk: bool,
    /// Files that did not fit on the board.
    pub omitted: usize,
}

impl Piece {
    /// Who to name.
    pub fn with(&self) -> &str {
        let folder = self.folder.as_deref().and_then(|folder| folder.rsplit('/').next());
        self.session.as_deref().or(folder).unwrap_or(&self.user)
    }

    /// What to call it. It stays the same when the work is committed and pushed.
    pub fn name(&self) -> &str {
        self.branch.as_deref().unwrap_or(self.with())
    }

    /// Tells this clone's pieces apart.
    pub fn key(&self) -> &str {
        self.branch.as_deref().or(self.folder.as_deref()).unwrap_or_default()
    }

    /// Two people may each have a branch of one name.
    pub fn is_same_work(&self, other: &Self) -> bool {
        let tracks =
            |one: &Self, other: &Self| other.source == Source::Branch && one.upstream == other.branch;
        match (&self.branch, &other.branch) {
            (Some(ours), Some(theirs)) if ours == theirs => {
                self.email == other.email
                    || [self.source, other.source] == [Source::Worktree; 2]
                    || tracks(self, other)
                    || tracks(other, self)
                    || [self.source, other.source].contains(&Source::Branch)
                        && self.lineage.is_related(&other.lineage)
            }
            (None, None) => self.folder.is_some() && self.folder == other.folder,
            _ => false,
        }
    }

    /// Whether the two are separate changes that must land on one branch.
    pub fn competes_with(&self, other: &Self) -> bool {
        // Between namesakes, a name shows nothing.
        let follows = |one: &Self, other: &Self| {
            other.branch.is_some()
                && one.branch != other.branch
                && [&one.upstream, &one.lineage.cut_from].contains(&&other.branch)
        };
        self.target == other.target
            && !self.is_same_work(other)
            && !follows(self, other)
            && !follows(other, self)
            && !self.lineage.is_related(&other.lineage)
    }

    /// The two have commits in common, and nothing shows which is stacked on the other or that neither is.
    pub fn shares_commits(&self, other: &Self) -> bool {
        let is_above = |one: &Self, other: &Self| {
            let lineage = &one.lineage;
            [&lineage.commits, &lineage.below]
                .iter()
                .any(|commits| commits.contains(&abbreviated(&other.tip)))
                || !lineage.former.is_disjoint(&other.lineage.commits)
                || other.branch.is_some()
                    && [&one.upstream, &lineage.cut_from, &lineage.parent].contains(&&other.branch)
        };
        self.target == other.target
            && self.branch != other.branch
            && self.lineage.is_related(&other.lineage)
            && !is_above(self, other)
            && !is_above(other, self)
    }

    /// Two branches on one parent are compared by their own changes.
    pub fn is_sibling(&self, other: &Self) -> bool {
        self.lineage.parent.is_some() && self.lineage.base == other.lineage.base
    }

    /// Whether anything of it has yet to land.
    pub fn is_unlanded(&self) -> bool {
        !self.moved.is_empty() || self.omitted > 0 || self.lineage.parent.is_some() && self.meets_trunk
    }
}

/// Keeps the newest view of each piece of work, in order. Those that are `kept` stay whatever their age.
pub fn once_each(pieces: Vec<Piece>, is_kept: impl Fn(&Piece) -> bool) -> Vec<Piece> {
    let rank = |place: usize| {
        let piece = &pieces[place];
        // A copy of a pushed branch that is not checked out says no more than the branch does.
        let source = if piece.folder.is_none() && piece.source == Source::Worktree {
            Source::Board
        } else {
            piece.source
        };
        (is_kept(piece), piece.at.as_second(), piece.is_dirty, piece.lineage.commits.len(), source, place)
    };
    let mut by_branch: HashMap<&str, Vec<usize>> = HashMap::new();
    pieces
        .iter()
        .enumerate()
        .for_each(|(place, piece)| by_branch.entry(piece.name()).or_default().push(place));
    let is_newest = |place: usize| {
        let mut views = by_branch[pieces[place].name()].iter();
        views.all(|&other| !pieces[other].is_same_work(&pieces[place]) || rank(other) <= rank(place))
    };
    let newest: Vec<bool> = (0..pieces.len()).map(is_newest).collect();
    pieces.into_iter().zip(newest).filter_map(|(piece, is_newest)| is_newest.then_some(piece)).collect()
}

/// The branches that can land in any order. `entangled` are the places of those that collide, or may.
pub fn independent(pieces: &[Piece], entangled: &std::collections::BTreeSet<usize>) -> Vec<BranchName> {
    let mut bearers: HashMap<u64, usize> = HashMap::new();
    let commits = |piece: &Piece| {
        [&piece.lineage.commits, &piece.lineage.below, &piece.lineage.former]
            .into_iter()
            .flatten()
            .copied()
            .collect::<Vec<_>>()
    };
    pieces.iter().flat_map(commits).for_each(|commit| *bearers.entry(commit).or_default() += 1);
    let is_free = |(place, piece): &(usize, &Piece)| {
        !entangled.contains(place)
            && !piece.meets_trunk
            && piece.omitted == 0
            && commits(piece).iter().all(|commit| bearers[commit] == 1)
    };
    let mut names: Vec<BranchName> =
        pieces.iter().enumerate().filter(is_free).filter_map(|(_, piece)| piece.branch.clone()).collect();
    names.sort();
    names
}
