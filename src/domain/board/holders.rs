//! Decides who holds a path, a task or a number. Claims and rules both ask `Holdings::holders`.
//!
//! | Keeper | Holds | For how long |
//! |---|---|---|
//! | An open session | Its paths, and the tasks and numbers that no commit has yet | While its lease lasts |
//! | A session that has ended | Its numbers | As long as the board keeps it |
//! | Open work | Its tasks and numbers | While its session's lease lasts |
//! | Work in review | Its tasks and numbers | Until it lands or has gone |
//! | Work that has landed or gone | Its numbers | As long as the board keeps it |

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Bound;

use super::op::{Conflict, Holder};
use super::{Board, Session, Terms, Wanted};
use crate::domain::path::RepoPath;
use crate::domain::policy::series::Identifier;
use crate::domain::work::{Stage, Target, Work};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    /// It refuses everybody else.
    Firm,
    /// It was firm when the board last answered, and is another clone's.
    Unverified,
    /// Its lease has run out, so anybody may take it.
    Lapsed,
}

#[derive(Debug, Clone, Copy)]
pub enum Keeper<'a> {
    Session(&'a Session),
    Work(&'a Work),
}

#[derive(Debug, Clone)]
pub struct Hold<'a> {
    pub keeper: Keeper<'a>,
    /// For a path, this may be a folder above it or a path beneath it.
    pub held: Wanted,
    pub standing: Standing,
    /// The words for a refusal.
    pub holder: Holder,
}

impl Hold<'_> {
    /// Returns the id of the worker whose hold it is.
    pub fn worker(&self) -> &str {
        match self.keeper {
            Keeper::Session(session) => &session.id,
            Keeper::Work(work) => &work.session,
        }
    }
}

/// All that is held on one board. It has an index of the paths, since a change may have thousands of files.
pub struct Holdings<'a> {
    board: &'a Board,
    terms: &'a Terms,
    paths: BTreeMap<Cow<'a, str>, Vec<(&'a Session, &'a RepoPath)>>,
}

impl<'a> Holdings<'a> {
    pub fn new(board: &'a Board, terms: &'a Terms) -> Self {
        let mut paths: BTreeMap<Cow<str>, Vec<_>> = BTreeMap::new();
        for session in board.sessions.iter().filter(|session| session.is_open()) {
            for path in &session.paths {
                paths.entry(terms.spelling.key(path.as_str())).or_default().push((session, path));
            }
        }
        Self { board, terms, paths }
    }

    /// Returns everybody who holds `wanted`, the firmest first. A path is asked about for work bound for `target`.
    pub fn holders(&self, wanted: &Wanted, target: &Target) -> Vec<Hold<'a>> {
        let mut holds = Vec::new();
        if let Wanted::Path(path) = wanted {
            let met = self
                .claims_meeting(path)
                .into_iter()
                .filter(|(session, held)| session.keeps_out(held, path, target, self.terms));
            holds.extend(met.map(|(session, held)| self.of_session(session, Wanted::Path(held.clone()))));
        } else {
            holds.extend(self.board.work.iter().filter_map(|work| self.of_work(work, wanted)));
            let sessions = self.board.sessions.iter().filter(|session| session.has(wanted));
            holds.extend(sessions.map(|session| self.of_session(session, wanted.clone())));
        }
        holds.sort_by_key(|hold| hold.standing);
        holds
    }

    /// Returns the holds of other workers that refuse `wanted` to the worker `me`, one for each of them.
    pub fn conflicts(&self, me: &str, wanted: &Wanted, target: &Target) -> Vec<Conflict> {
        let mut conflicts: Vec<Conflict> = Vec::new();
        for hold in self.holders(wanted, target) {
            let is_new = conflicts.iter().all(|known| known.holder.name != hold.holder.name);
            if hold.standing == Standing::Firm && hold.worker() != me && is_new {
                conflicts.push(Conflict { wanted: wanted.clone(), held: hold.held, holder: hold.holder });
            }
        }
        conflicts
    }

    /// Returns the claims on `path`, on a folder above it, or on anything beneath it.
    fn claims_meeting(&self, path: &RepoPath) -> Vec<(&'a Session, &'a RepoPath)> {
        let spelling = self.terms.spelling;
        let above = path.ancestors().filter(|folder| *folder != path.as_str());
        let above = above.filter_map(|folder| self.paths.get(spelling.key(folder).as_ref())).flatten();
        let prefix = spelling.key(if path.is_top() { "" } else { path.as_str() });
        let following = self.paths.range::<str, _>((Bound::Included(prefix.as_ref()), Bound::Unbounded));
        let prefixed = following.take_while(|(held, _)| held.starts_with(prefix.as_ref()));
        let within =
            prefixed.flat_map(|(_, claims)| claims).filter(|(_, held)| spelling.contains(path, held));
        above.chain(within).copied().collect()
    }

    fn of_session(&self, session: &'a Session, held: Wanted) -> Hold<'a> {
        let standing = if session.is_open() && !self.terms.is_live(session) {
            Standing::Lapsed
        } else if self.terms.is_certain(session) {
            Standing::Firm
        } else {
            Standing::Unverified
        };
        Hold { keeper: Keeper::Session(session), held, standing, holder: self.terms.holder(session) }
    }

    fn of_work(&self, work: &'a Work, wanted: &Wanted) -> Option<Hold<'a>> {
        let has_it = match wanted {
            Wanted::Item(task) => work.tasks.contains(task),
            Wanted::Id(id) => work.ids.contains(id),
            Wanted::Path(_) => false,
        };
        let stage = has_it.then(|| self.board.stage(work, self.terms))?;
        let keeper = Keeper::Work(work);
        match (stage, self.board.open_session(&work.session)) {
            (Stage::Open, Some(session)) => Some(Hold { keeper, ..self.of_session(session, wanted.clone()) }),
            (Stage::Landed | Stage::Gone, _) if wanted.id().is_none() => None,
            _ => {
                let holder = Holder {
                    name: work.by.clone(),
                    intent: work.intent.clone(),
                    lease_ends: None,
                    user: work.user.clone(),
                    in_review: (stage == Stage::InReview).then(|| work.label()),
                };
                let standing =
                    if self.terms.vouches_for(&work.clone) { Standing::Firm } else { Standing::Unverified };
                Some(Hold { keeper, held: wanted.clone(), standing, holder })
            }
        }
    }
}

impl Board {
    /// Whether a take-over allows a second file to bear `id`. That lasts until the work which uses it has ended.
    pub fn allows_duplicate(&self, id: &Identifier) -> bool {
        self.sessions.iter().any(|session| session.is_open() && session.duplicates.contains(id))
            || self.work.iter().any(|work| work.stage.is_live() && work.duplicates.contains(id))
    }

    /// Returns what `session` shows as held: its own claims, and the tasks and numbers of its unlanded work.
    pub fn held_by(&self, session: &Session) -> Vec<Wanted> {
        let unlanded =
            self.work_of(session).filter(|work| work.stage.is_live() && work.session == session.id);
        let mut held: Vec<Wanted> = session.claims().chain(unlanded.flat_map(tasks_and_numbers)).collect();
        held.sort_by_key(|one| (one.path().is_none(), one.item().is_some()));
        held
    }
}

pub(super) fn tasks_and_numbers(work: &Work) -> impl Iterator<Item = Wanted> {
    work.ids.iter().cloned().map(Wanted::Id).chain(work.tasks.iter().cloned().map(Wanted::Item))
}

/// Takes a task or a number from `work`. Returns whether it had it.
pub(super) fn take_from(work: &mut Work, unwanted: &Wanted) -> bool {
    let before = work.tasks.len() + work.ids.len();
    work.tasks.retain(|task| Some(task) != unwanted.item());
    work.ids.retain(|id| Some(id) != unwanted.id());
    work.duplicates.retain(|id| Some(id) != unwanted.id());
    before != work.tasks.len() + work.ids.len()
}
