//! A session is a worker at a worktree. It has an identity, a lease, path claims, and the tasks and numbers that no
//! commit has yet. All that concerns a branch is in the record of its work.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Terms, Wanted, limits};
use crate::domain::path::RepoPath;
use crate::domain::policy::series::Identifier;
use crate::domain::spelling::{Names, Spelling};
use crate::domain::work::Target;
use crate::domain::{CloneId, CommitId, Unknown, WorkId, is_default};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Session {
    /// The worker's id. A worker has at most one open session.
    pub id: String,
    pub clone: CloneId,
    pub worktree: String,
    pub name: String,
    pub user: String,
    #[serde(skip_serializing_if = "is_default")]
    pub email: String,
    #[serde(skip_serializing_if = "is_default")]
    pub host: String,
    /// Empty unless the worker typed one.
    #[serde(skip_serializing_if = "is_default")]
    pub intent: String,
    pub started: Timestamp,
    pub seen: Timestamp,
    /// The work that it has been on and is not done with. The last is the one that it is on now.
    #[serde(skip_serializing_if = "is_default")]
    pub worked_on: Vec<WorkId>,
    #[serde(skip_serializing_if = "is_default")]
    pub mcp: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub fell_back: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub behind: Option<usize>,
    /// The commit of the trunk that `behind` was counted from.
    #[serde(skip_serializing_if = "is_default")]
    pub trunk: Option<CommitId>,
    #[serde(skip_serializing_if = "is_default")]
    pub late: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub paths: Vec<RepoPath>,
    /// What was taken from it within those folders.
    #[serde(skip_serializing_if = "is_default")]
    pub except: Vec<RepoPath>,
    /// What it claimed by take-over. No collision there refuses it.
    #[serde(skip_serializing_if = "is_default")]
    pub taken_over: Vec<RepoPath>,
    /// The targets that a path is claimed for, unless that is the trunk alone.
    #[serde(skip_serializing_if = "is_default")]
    pub targets: BTreeMap<RepoPath, BTreeSet<Target>>,
    #[serde(skip_serializing_if = "is_default")]
    pub ids: Vec<Identifier>,
    /// Those of `ids` that it has taken over in order to use them a second time.
    #[serde(skip_serializing_if = "is_default")]
    pub duplicates: Vec<Identifier>,
    /// Asks, reviews and tasks.
    #[serde(skip_serializing_if = "is_default")]
    pub taken: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub declined: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub notices: Vec<Notice>,
    #[serde(skip_serializing_if = "is_default")]
    pub end: Option<End>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct End {
    pub at: Timestamp,
    /// Why it ended, unless by `finish`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub because: Option<String>,
}

/// Something that happened to a session while its worker was not looking.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Notice {
    pub at: Timestamp,
    pub text: String,
    #[serde(flatten)]
    pub unknown: Unknown,
}

impl Session {
    pub fn is_open(&self) -> bool {
        self.end.is_none()
    }

    pub fn ended_because(&self) -> Option<&String> {
        self.end.as_ref()?.because.as_ref()
    }

    pub fn tell(&mut self, at: Timestamp, text: String) {
        const KEPT: usize = 5;
        self.notices.push(Notice { at, text, ..Notice::default() });
        self.notices.drain(..self.notices.len().saturating_sub(KEPT));
    }

    /// Ends the session. Its numbers stay reserved, and all else that it holds is released.
    pub(super) fn close(&mut self, at: Timestamp, because: Option<String>) {
        self.end = Some(End { at, because });
        self.give_up(&Wanted::Path(RepoPath::top()));
        self.taken.clear();
        self.declined = None;
        self.late = false;
    }

    /// Makes `work` the one that it is on.
    pub(super) fn turn_to(&mut self, work: &WorkId) {
        self.worked_on.retain(|earlier| earlier != work);
        self.worked_on.push(work.clone());
        self.worked_on.drain(..self.worked_on.len().saturating_sub(limits::WORK_OF_A_SESSION));
    }

    /// Returns what it holds by itself. `Board::held_by` adds what its work holds.
    pub fn claims(&self) -> impl Iterator<Item = Wanted> {
        let paths = self.paths.iter().cloned().map(Wanted::Path);
        let ids = self.ids.iter().cloned().map(Wanted::Id);
        paths.chain(ids).chain(self.taken.iter().cloned().map(Wanted::Item))
    }

    /// Whether `wanted` is exactly one of its claims.
    pub(super) fn has(&self, wanted: &Wanted) -> bool {
        match wanted {
            Wanted::Path(path) => self.paths.contains(path),
            Wanted::Id(id) => self.ids.contains(id),
            Wanted::Item(item) => self.taken.contains(item),
        }
    }

    /// Whether one of its claims covers `path` for work that is bound for `target`.
    pub fn covers(&self, path: &RepoPath, target: &Target) -> bool {
        !self.has_ceded(path, Spelling::default())
            && self.paths.iter().any(|held| held.contains(path) && self.is_for(held, target))
    }

    /// Whether its claim `held`, which meets `path`, stands in the way of work on `path` that is bound for `target`.
    pub(super) fn keeps_out(&self, held: &RepoPath, path: &RepoPath, target: &Target, terms: &Terms) -> bool {
        let contested = if terms.spelling.contains(held, path) { path } else { held };
        self.is_for(held, target)
            && !self.has_ceded(path, terms.spelling)
            && !terms.shared_paths.matches(contested.as_str())
    }

    fn has_ceded(&self, path: &RepoPath, spelling: Spelling) -> bool {
        self.except.iter().any(|ceded| spelling.contains(ceded, path))
    }

    pub(super) fn targets_of(&self, held: &RepoPath) -> BTreeSet<Target> {
        self.targets.get(held).cloned().unwrap_or_else(|| [Target::Trunk].into())
    }

    fn is_for(&self, held: &RepoPath, target: &Target) -> bool {
        match self.targets.get(held) {
            Some(targets) => targets.iter().any(|own| own.meets(target)),
            None => Target::Trunk.meets(target),
        }
    }

    pub(super) fn add(&mut self, wanted: &Wanted, target: &Target) {
        match wanted {
            Wanted::Path(path) => self.add_path(path, target),
            _ if self.has(wanted) => {}
            Wanted::Id(id) => self.ids.push(id.clone()),
            Wanted::Item(item) => self.taken.push(item.clone()),
        }
        self.declined = None;
    }

    fn add_path(&mut self, path: &RepoPath, target: &Target) {
        // A part of what was ceded cannot be told from the rest, so the folder around it goes instead.
        let around: Vec<RepoPath> =
            self.except.iter().filter(|ceded| ceded.contains(path) && *ceded != path).cloned().collect();
        self.paths.retain(|held| !around.iter().any(|ceded| held.contains(ceded)));
        self.except.retain(|ceded| !ceded.meets(path));
        if self.paths.iter().any(|held| held.contains(path) && self.targets_of(held).contains(target)) {
            return;
        }
        let mut targets = if self.paths.contains(path) { self.targets_of(path) } else { BTreeSet::new() };
        targets.insert(target.clone());
        let still_needed = self
            .paths
            .iter()
            .filter(|held| !path.contains(held) || !self.targets_of(held).is_subset(&targets));
        self.paths = still_needed.chain([path]).cloned().collect();
        self.targets.insert(path.clone(), targets);
        self.targets.retain(|held, targets| {
            self.paths.contains(held) && targets.iter().any(|target| *target != Target::Trunk)
        });
    }

    /// Gives up what stands in the way of another's claim `won`, and returns that. Of a folder it keeps the rest.
    pub(super) fn cede(&mut self, won: &Wanted, target: &Target, terms: &Terms) -> Vec<Wanted> {
        let Wanted::Path(won) = won else { return self.give_up(won) };
        let in_the_way = self
            .paths
            .iter()
            .filter(|held| terms.spelling.meets(held, won) && self.keeps_out(held, won, target, terms));
        let mut lost = Vec::new();
        for held in in_the_way.cloned().collect::<Vec<_>>() {
            if !terms.spelling.contains(won, &held) && self.except.len() < limits::CLAIMS {
                self.except.push(Names::new(terms.spelling, [&held]).respell(won));
                lost.push(Wanted::Path(won.clone()));
            } else {
                lost.extend(self.give_up(&Wanted::Path(held)));
            }
        }
        lost
    }

    /// Lets go of `unwanted` and, for a folder, of all claims beneath it. Returns what it let go of.
    pub(super) fn give_up(&mut self, unwanted: &Wanted) -> Vec<Wanted> {
        match unwanted {
            Wanted::Path(path) => {
                self.give_up_paths(|held| path.contains(held)).into_iter().map(Wanted::Path).collect()
            }
            Wanted::Id(id) => {
                self.duplicates.retain(|held| held != id);
                self.ids.extract_if(.., |held| held == id).map(Wanted::Id).collect()
            }
            Wanted::Item(item) => self.taken.extract_if(.., |held| held == item).map(Wanted::Item).collect(),
        }
    }

    pub(super) fn give_up_paths(&mut self, is_unwanted: impl Fn(&RepoPath) -> bool) -> Vec<RepoPath> {
        let released = self.paths.extract_if(.., |held| is_unwanted(held)).collect();
        self.except.retain(|ceded| self.paths.iter().any(|held| held.contains(ceded)));
        self.targets.retain(|held, _| self.paths.contains(held));
        released
    }
}
