//! A collision as it is reported.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::clash::{Certainty, Kind};
use super::compare::{Comparison, Inherited, Meeting};
use super::muting::Why;
use super::order::First;
use super::piece::Source;
use crate::domain::path::RepoPath;
use crate::domain::{BranchName, WorkId, text};

/// A place where two changes cannot both land.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Collision {
    /// With `--all`: the branch, or else the session, that collides.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub of: Option<String>,
    /// The other session, or else the person or the trunk.
    pub with: String,
    /// The other person, if one is known.
    pub user: Option<String>,
    pub branch: Option<BranchName>,
    pub source: Source,
    pub path: RepoPath,
    /// The first and the last, in this checkout's file or that of `of`.
    pub lines: Option<[u32; 2]>,
    pub kind: Kind,
    /// False if they only may collide, as when an edit on another machine has the same range and length as ours.
    pub certain: bool,
    /// Which side lands first. With `--all`, `ours` is `of`. The trunk is always `theirs`.
    #[serde(default)]
    pub first: First,
    /// Whether `with` is a session on the board, and so can be asked.
    pub on_board: bool,
    /// Whether the other change is committed, in this clone or on the remote.
    pub committed: bool,
    /// The id of the other work, unless that is the trunk.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub work: Option<WorkId>,
    /// With `--all`: the id of the work that `of` names.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub of_work: Option<WorkId>,
    /// The branch from which one side has inherited the collision, by being stacked on it or by merging it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub via: Option<String>,
    /// The report has the same collision for the parent, so text leaves this one out.
    #[serde(skip)]
    pub is_repeat: bool,
}

/// A collision that raises no finding.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Muted {
    #[serde(flatten)]
    pub collision: Collision,
    pub why: Why,
}

impl Collision {
    /// `meeting` as its own side hears of it. `trunk` is the trunk's label.
    pub fn new(comparison: &Comparison, meeting: &Meeting, trunk: &str) -> Self {
        let piece = |place: usize| &comparison.works[place].piece;
        let target = piece(meeting.ours).target.branch();
        let clash = &meeting.clash;
        let via =
            meeting.inherited.map(|(Inherited::ByUs(parent) | Inherited::ByThem(parent))| piece(parent));
        let with_target = Self {
            of: None,
            with: target.map_or(trunk, BranchName::as_str).to_owned(),
            user: None,
            branch: target.cloned(),
            source: Source::Trunk,
            path: clash.path.clone(),
            lines: clash.lines,
            kind: clash.kind,
            certain: clash.certainty == Certainty::Certain,
            first: First::Theirs,
            on_board: false,
            committed: true,
            work: None,
            of_work: None,
            via: via.map(|parent| parent.name().to_owned()),
            is_repeat: matches!(meeting.inherited, Some(Inherited::ByThem(_))),
        };
        let Some(theirs) = meeting.theirs else { return with_target };
        let other = piece(theirs);
        Self {
            first: comparison.order.first_for_worker(meeting.ours, theirs),
            with: other.with().to_owned(),
            user: Some(other.user.clone()).filter(|user| !user.is_empty()),
            branch: other.branch.clone(),
            source: other.source,
            certain: with_target.certain && !other.is_stale,
            on_board: other.session.is_some(),
            committed: other.source != Source::Board && !other.is_dirty,
            work: Some(other.id.clone()),
            ..with_target
        }
    }

    /// `meeting` as an entry in the list of everybody's collisions.
    pub fn among_all(comparison: &Comparison, meeting: &Meeting, trunk: &str) -> Self {
        let ours = &comparison.works[meeting.ours].piece;
        let collision = Self::new(comparison, meeting, trunk);
        let first = meeting.theirs.map(|theirs| comparison.order.first_for_onlooker(meeting.ours, theirs));
        Self {
            first: first.unwrap_or(First::Theirs),
            of: Some(ours.name().to_owned()),
            of_work: Some(ours.id.clone()),
            certain: collision.certain && !ours.is_stale,
            is_repeat: meeting.inherited.is_some(),
            ..collision
        }
    }

    /// Whether the other side is unlanded work that lands first.
    pub fn goes_before_ours(&self) -> bool {
        self.source != Source::Trunk && self.first == First::Theirs
    }

    /// What the other work is called.
    pub fn other(&self) -> &str {
        self.branch.as_deref().unwrap_or(&self.with)
    }

    /// Collisions with equal keys are between the same two pieces of work. The keys sort by name.
    pub fn pair_key(&self) -> impl Ord + '_ {
        (&self.of, &self.of_work, self.other(), &self.work)
    }

    /// The file, and the lines or else what is the matter with it.
    pub fn place(&self) -> String {
        let path = &self.path;
        let place = match (self.lines, self.kind) {
            (Some([first, last]), _) if first == last => format!("{path}:{first}"),
            (Some([first, last]), _) => format!("{path}:{first}-{last}"),
            (None, Kind::Lines) => format!("{path} (too large to say where)"),
            (None, Kind::Delete) => format!("{path} (deleted on one side)"),
            (None, Kind::Add) => format!("{path} (added on both sides)"),
            (None, Kind::Rename) => format!("{path} (renamed differently)"),
            (None, Kind::Binary) => format!("{path} (binary)"),
            (None, Kind::Migration) => format!("{path} (both extend this chain of migrations)"),
            (None, Kind::Number) => format!("{path} (both use this number)"),
            (None, Kind::Folder) => format!("{path} (a folder is renamed or in the way)"),
        };
        match &self.via {
            Some(parent) => format!("{place} (from {parent})"),
            None => place,
        }
    }

    /// The other work, and whose it is.
    pub fn whose(&self) -> String {
        let person = self.user.as_ref().filter(|user| **user != self.with).map(|user| format!(" ({user})"));
        let who = format!("{}{}", self.with, person.unwrap_or_default());
        let state = match self.source {
            Source::Board => "unpushed ",
            _ if !self.committed => "uncommitted ",
            _ => "",
        };
        match (self.source, &self.branch, &self.work) {
            (Source::Trunk, ..) => format!("what has landed on {}", self.with),
            (_, Some(branch), _) => format!("the {state}work of {who} on {branch}"),
            (Source::Board, None, Some(id)) if !self.on_board => format!("the {state}work {id} of {who}"),
            _ => format!("the {state}work of {who}"),
        }
    }
}

/// One sentence for collisions with one other piece of work.
pub fn describe(collisions: &[&Collision]) -> String {
    let is_certain = collisions.iter().any(|collision| collision.certain);
    let verb = if is_certain { "will conflict" } else { "may conflict" };
    let whose = collisions.first().map(|collision| collision.whose()).unwrap_or_default();
    format!("{} {verb} with {whose}", text::list(collisions.iter().map(|collision| collision.place()), 3))
}
