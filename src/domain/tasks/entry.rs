//! Every workplan and task, with what blocks it and what it blocks.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::backlog::id;
use super::corpus::{Corpus, Target};
use super::item::{Item, Kind, WaitKind};
use super::status;
use crate::domain::path::RepoPath;

#[derive(Debug)]
pub struct Entry {
    /// What commands call it.
    pub id: String,
    /// `None` for a workplan.
    pub plan: Option<String>,
    pub title: String,
    pub state: String,
    pub is_terminal: bool,
    pub wait_kind: Option<WaitKind>,
    /// It is a person's to do, but does not wait yet.
    pub is_coming_gate: bool,
    pub reason: String,
    /// Why a task that is to do is not on offer, unless its own dependencies show that.
    pub not_ready: Option<String>,
    pub owner: String,
    pub reply_from: String,
    pub decision: Option<Link>,
    pub depends_on: Vec<Link>,
    /// The open tasks and workplans that depend on it directly.
    pub blocks: Vec<Link>,
    pub path: RepoPath,
    pub line: usize,
}

#[derive(Debug)]
pub struct Link {
    pub id: String,
    pub title: String,
    /// Its status, or why it has none.
    pub state: String,
    pub is_terminal: bool,
    /// A decision, a peer's task and an id that names nothing have no entry.
    pub has_entry: bool,
}

/// What the pages add to a task's state.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Qualifier {
    NeedsPerson,
    /// It waits, and does not say what for.
    Unqualified,
    /// It is a person's to do, but does not wait yet.
    ForPerson,
    /// It does not wait, but depends on something that is still open.
    Blocked,
}

impl Qualifier {
    pub fn words(self) -> &'static str {
        match self {
            Self::NeedsPerson => "needs a person",
            Self::Unqualified => "unqualified",
            Self::ForPerson => "for a person",
            Self::Blocked => "blocked",
        }
    }
}

impl Entry {
    pub fn qualifier(&self) -> Option<Qualifier> {
        match self.wait_kind {
            _ if self.plan.is_none() => None,
            Some(kind) if kind.is_human() => Some(Qualifier::NeedsPerson),
            Some(WaitKind::Unqualified) if self.reply_from.is_empty() => Some(Qualifier::Unqualified),
            Some(_) => None,
            None if self.is_terminal => None,
            None if self.is_coming_gate => Some(Qualifier::ForPerson),
            None if self.depends_on.iter().any(|on| !on.is_terminal) => Some(Qualifier::Blocked),
            None => None,
        }
    }
}

/// The id of the entry that is `typed`, in any letter case, and failing that with any leading zeros.
pub fn named<'e>(entries: &'e [Entry], typed: &str) -> Option<&'e str> {
    let (ids, key) = (|| entries.iter().map(|entry| entry.id.as_str()), id::key(typed));
    ids().find(|id| id.eq_ignore_ascii_case(typed)).or_else(|| ids().find(|other| id::key(other) == key))
}

impl Link {
    fn to((typed, target): (&str, Target)) -> Self {
        let item = target.found();
        let has_entry = |item: Item| {
            item.kind() != Kind::Decision && item.source().peer.is_none() && !item.source().is_archived()
        };
        Self {
            id: item.map_or_else(|| typed.to_owned(), Item::name),
            title: item.map(|item| item.block().title.clone()).unwrap_or_default(),
            state: target.state().to_owned(),
            is_terminal: target.is_terminal(),
            has_entry: item.is_some_and(has_entry),
        }
    }
}

impl Corpus {
    /// Each plan, followed by its tasks.
    pub fn entries(&self) -> Vec<Entry> {
        let mut waiters: HashMap<usize, Vec<Link>> = HashMap::new();
        for item in self.items().filter(|item| item.source().is_judged() && !item.is_terminal()) {
            for on in item.dependencies().filter_map(|(_, target)| target.found()) {
                waiters.entry(on.index).or_default().push(Link::to((item.id(), Target::Found(item))));
            }
        }
        let entries = self.items().filter(|item| item.kind() != Kind::Decision).map(|item| {
            let (block, is_task) = (item.block(), item.kind() == Kind::Task);
            let is_free = is_task && item.status() == status::TODO && item.open_dependency().is_none();
            Entry {
                id: item.name(),
                plan: is_task.then(|| item.plan().name()),
                title: block.title.clone(),
                state: item.state().to_owned(),
                is_terminal: item.is_terminal(),
                wait_kind: item.wait_kind(),
                is_coming_gate: item.is_coming_gate(),
                reason: block.blocking_reason.clone(),
                not_ready: is_free.then(|| item.not_ready()).flatten(),
                owner: block.owner.clone(),
                reply_from: block.reply_from.clone(),
                decision: item.decision().map(Link::to),
                depends_on: item.dependencies().map(Link::to).collect(),
                blocks: waiters.remove(&item.index).unwrap_or_default(),
                path: item.source().path.clone(),
                line: block.line.max(1),
            }
        });
        entries.collect()
    }
}

/// What waits on a person, the most pressing first.
pub fn gates(entries: &[Entry]) -> Vec<&Entry> {
    let mut gates: Vec<&Entry> =
        entries.iter().filter(|task| task.wait_kind.is_some_and(WaitKind::is_human)).collect();
    gates.sort_by_key(|task| {
        let is_decided = task.decision.as_ref().is_some_and(|decision| decision.is_terminal);
        (is_decided, task.depends_on.iter().any(|on| !on.is_terminal), Reverse(task.blocks.len()))
    });
    gates
}
