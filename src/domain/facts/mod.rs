//! Whether a worker has joined: the evidence, the four facts, and the case that the rules judge.

pub mod case;
pub mod fetching;
pub mod identifiers;
pub mod joining;
pub mod listing;
pub mod pushed;
pub mod source;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::board::holders::Holdings;
use super::board::loss::LossView;
use super::board::{Board, Conflict, Session, Terms, Wanted, Worker};
use super::contact::Contact;
use super::known::Known;
use super::path::{Globs, RepoPath};
use super::policy::{Policy, series};
use super::repair::Action;
use super::work::{Place, Target, Work, identity};
use super::{BranchName, CommitId};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Trunk {
    /// `None` when the local branch is the authority.
    pub remote: Option<String>,
    pub branch: BranchName,
    /// `None` while it has no commit.
    pub tip: Option<CommitId>,
}

impl Trunk {
    /// What a trunk is taken to be called when nothing names it, in order.
    pub const USUAL: [&str; 2] = ["main", "master"];
    pub fn label(&self) -> String {
        self.remote
            .as_ref()
            .map_or_else(|| self.branch.to_string(), |remote| format!("{remote}/{}", self.branch))
    }

    /// With no default branch to go by: `main`, else `master`, else the only one.
    pub fn guess<'a>(branches: &[&'a str]) -> Option<&'a str> {
        let usual = Self::USUAL.into_iter().find(|usual| branches.contains(usual));
        usual.or(if let [only] = branches { Some(only) } else { None })
    }
}

/// Where a commit stands towards its target.
#[derive(Debug, Clone)]
pub struct Position {
    /// The name of the target, such as `origin/main`.
    pub target: Option<String>,
    pub behind: Known<usize>,
    pub allowance: Allowance,
    /// How to bring the target in.
    pub update: Vec<Action>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Allowance {
    None,
    /// A merge or the like is under way, or `update` met a conflict: work must be savable.
    Saving,
    /// It may be a release branch, which the trunk would spoil.
    UnknownTarget,
    /// A tag, an exempt branch, or no commit yet.
    Exempt,
}

impl Position {
    /// How far behind it is verified to be, if that is past the bound.
    pub fn excess(&self, policy: &Policy) -> Option<usize> {
        let behind = self.behind.observed().copied();
        behind.filter(|behind| *behind > policy.trunk.max_behind && self.allowance != Allowance::Exempt)
    }

    /// Whether it is past the bound, and is known to be bound for the branch that it is behind.
    pub fn is_late(&self, policy: &Policy) -> bool {
        self.excess(policy).is_some() && self.allowance != Allowance::UnknownTarget
    }
}

/// The board as one worker knows it, with this clone's unpublished operations applied.
#[derive(Debug, Clone)]
pub struct BoardView {
    /// The remote that work is pushed to, which is the trunk's.
    pub remote: Option<String>,
    /// With this clone's own details added, so none of it may go into an operation.
    pub board: Board,
    /// This worker's sessions and this clone's work, as others see them.
    pub own: Board,
    /// Where the checkout is bound.
    pub target: Target,
    /// Whether the checkout is on the trunk or an exempt branch, so that a push lands whatever it has.
    pub is_on_base: bool,
    pub answer: Known<()>,
    /// Whether this clone's own files can be written.
    pub has_state: bool,
    /// Whether a write of this clone has ever reached the board.
    pub has_written: bool,
    /// Why the board cannot be written.
    pub unwritable: Option<String>,
    /// Whether the others can see this worker's session.
    pub published: bool,
    /// Whether it has a footprint, and that counts as holding work.
    pub holds_by_footprint: bool,
    /// Its last heartbeat that they can see.
    pub published_seen: Option<jiff::Timestamp>,
    /// Whether operations of this clone wait to be published.
    pub has_queue: bool,
    pub lost: Option<LossView>,
    pub contact: Contact,
    pub terms: Terms,
    pub worker: Worker,
}

impl BoardView {
    pub fn session(&self) -> Option<&Session> {
        self.board.open_session(&self.worker.id)
    }

    /// This worker's latest finished session.
    pub fn record(&self) -> Option<&Session> {
        self.board.sessions.iter().rfind(|session| session.id == self.worker.id && !session.is_open())
    }

    /// Returns the record that a commit at `place` belongs to.
    pub fn work_at(&self, place: &Place) -> Option<&Work> {
        identity::work_at(self.board.work_of_clone(&self.worker.clone), place)
    }

    pub fn holdings(&self) -> Holdings<'_> {
        Holdings::new(&self.board, &self.terms)
    }

    /// Returns the holds of others that refuse `wanted` to this worker.
    pub fn conflicts(&self, wanted: &Wanted) -> Vec<Conflict> {
        self.holdings().conflicts(&self.worker.id, wanted, &self.target)
    }

    /// Returns all that this worker's open session and its work hold.
    pub fn held(&self) -> Vec<Wanted> {
        self.session().map(|session| self.board.held_by(session)).unwrap_or_default()
    }

    /// The other live session of this very checkout that claims `path`.
    pub fn roommate_holding(&self, path: &RepoPath) -> Option<&Session> {
        let others = self.board.sessions.iter().filter(|other| other.id != self.worker.id);
        let mut here =
            others.filter(|other| other.worktree == self.worker.worktree && self.terms.is_live(other));
        here.find(|other| other.paths.iter().any(|held| held.contains(path)))
    }

    pub fn name(&self) -> String {
        self.board.name_for(&self.worker.id, &self.worker.name)
    }

    /// A session with its intent, and its person unless that is the reader.
    pub fn who(&self, name: &str, user: &str, intent: &str) -> String {
        let person =
            if user.is_empty() || user == self.worker.user { String::new() } else { format!("{user}, ") };
        if intent.is_empty() {
            return self.person(name, user);
        }
        format!("{name} ({person}{})", super::text::quoted(intent, 80))
    }

    /// A session with its person, unless that is the reader.
    pub fn person(&self, name: &str, user: &str) -> String {
        if user.is_empty() || user == self.worker.user || user == name {
            name.to_owned()
        } else {
            format!("{name} ({user})")
        }
    }

    /// Whether a worker can be expected to have announced itself.
    pub fn is_usable(&self) -> bool {
        self.answer.observed().is_some() && self.unwritable.is_none()
    }

    /// Whether a write can be expected to arrive, however old the last answer is.
    pub fn is_writable(&self) -> bool {
        self.contact.failure().is_none() && self.unwritable.is_none()
    }

    /// Whether the session is known to hold nothing, and has not declined.
    pub fn is_idle(&self) -> bool {
        self.is_usable()
            && !self.holds_by_footprint
            && self.session().is_some_and(|session| self.held().is_empty() && session.declined.is_none())
    }

    /// Whether `start` would work.
    pub fn can_announce(&self) -> bool {
        self.is_usable() && (self.session().is_some() || self.board.has_room(&self.terms))
    }
}

/// The highest version among the tags that name releases, pre-releases aside.
pub fn newest_release<'a>(tags: impl IntoIterator<Item = &'a str>, releases: &Globs) -> Option<&'a str> {
    let versions = tags.into_iter().filter(|tag| releases.matches(tag)).filter_map(|tag| {
        let number = tag.split('+').next()?;
        let number = &number[number.rfind('/').map_or(0, |at| at + 1)..];
        let number = &number[number.find(|c: char| c.is_ascii_digit())?..];
        // Dates are written with dashes; any letter marks a pre-release.
        let number = if number.contains('.') { number.to_owned() } else { number.replace(['-', '_'], ".") };
        number.chars().all(|c| c.is_ascii_digit() || c == '.').then(|| (series::version(&number), tag))
    });
    versions.max().map(|(_, tag)| tag)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn releases_are_in_version_order_without_pre_releases() {
        let tags = ["v0.9.0", "v0.23.0", "v0.24.0-rc.1", "v1.0.0b2", "vendor", "x9.0", "v0.10.1+build"];
        assert_eq!(newest_release(tags, &Policy::default().trunk.release_tags), Some("v0.23.0"));
        assert_eq!(
            newest_release(["r-2026-01-09", "r-2025-12-31"], &Globs::new(["r-*"]).unwrap()),
            Some("r-2026-01-09")
        );
    }
}
