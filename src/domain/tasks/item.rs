//! One workplan, task or decision within a corpus, and the states that are derived for it.

use schemars::JsonSchema;
use serde::Serialize;

use super::corpus::{self, Corpus, Target};
use super::document::Block;
use super::status;
use super::tracker::TaskFile;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Plan,
    Task,
    Decision,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum WaitKind {
    External,
    Human,
    Both,
    Unqualified,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum BlockedKind {
    Human,
    External,
    None,
}

impl WaitKind {
    pub fn is_human(self) -> bool {
        matches!(self, Self::Human | Self::Both)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::External => "external",
            Self::Human => "human",
            Self::Both => "both",
            Self::Unqualified => "unqualified",
        }
    }
}

#[derive(Clone, Copy)]
pub struct Item<'a> {
    pub(super) corpus: &'a Corpus,
    pub(super) index: usize,
}

impl PartialEq for Item<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl<'a> Item<'a> {
    pub fn kind(self) -> Kind {
        self.corpus.nodes[self.index].kind
    }

    pub fn block(self) -> &'a Block {
        self.corpus.block(self.index)
    }

    pub fn source(self) -> &'a TaskFile {
        &self.corpus.sources[self.corpus.nodes[self.index].source]
    }

    /// As its file spells it.
    pub fn id(self) -> &'a str {
        if self.kind() == Kind::Plan { corpus::plan_name(self.source()) } else { &self.block().id }
    }

    /// The id, with its plan's in front where other plans use it too.
    pub fn name(self) -> String {
        let shared = self.kind() == Kind::Task
            && self.has_short_id()
            && self.corpus.find(self.id()).found() != Some(self);
        if shared { corpus::qualify(self.source(), self.id()) } else { self.id().to_owned() }
    }

    /// What the board knows it by. Unlike `name`, this stays when another plan starts to use a short id.
    pub fn claim(self) -> String {
        let is_relative = self.kind() == Kind::Task && self.has_short_id();
        if is_relative { corpus::qualify(self.source(), self.id()) } else { self.id().to_owned() }
    }

    pub fn has_short_id(self) -> bool {
        !self.source().is_backlog() && corpus::is_short(self.id())
    }

    /// Another item that wrongly bears the same id, unless this is the first of them. A residual plan is not
    /// to be edited, so it counts as earlier wherever it lies.
    pub fn earlier_namesake(self) -> Option<Self> {
        let namesakes = self.corpus.namesakes(self.index);
        let mut namesakes = namesakes.iter().map(|&index| self.corpus.item(index));
        let first = namesakes.next().filter(|&first| first != self);
        first.or_else(|| namesakes.find(|other| !other.source().is_judged()))
    }

    /// The plan of a task; any other item is its own.
    pub fn plan(self) -> Self {
        self.corpus.item(self.corpus.nodes[self.index].head)
    }

    pub fn tasks(self) -> impl Iterator<Item = Self> {
        self.corpus.plan_of(self.index).skip(1).map(|index| self.corpus.item(index))
    }

    /// In its current spelling. A word that we do not know stays as it was typed.
    pub fn status(self) -> &'a str {
        let typed = self.block().status.as_str();
        match self.kind() {
            _ if typed.is_empty() => "unknown",
            Kind::Task => status::TASK.find(typed).unwrap_or(typed),
            Kind::Plan if status::ends_a_plan(typed) => status::PLAN.find(typed).unwrap_or(typed),
            Kind::Plan | Kind::Decision => typed,
        }
    }

    /// For a reader. Of a Backlog.md column such as `In Review` or `Icebox`, `progress` would say too little.
    pub fn state(self) -> &'a str {
        let column = &self.block().column;
        match self.status() {
            status::CANCEL if self.source().is_archived() => "archived",
            status::PROGRESS if !column.is_empty() => column,
            status => status,
        }
    }

    /// A page that is something else, such as a note with an id, has statuses of its own.
    pub fn has_unknown_plan_status(self) -> bool {
        let typed = &self.block().status;
        self.kind() == Kind::Plan
            && !typed.is_empty()
            && status::PLAN.find(typed).is_none()
            && (self.block().declared_type.is_empty() || self.source().document.is_surely_a_plan())
    }

    pub fn is_terminal(self) -> bool {
        let ends = match self.kind() {
            Kind::Task => status::ends_a_task,
            Kind::Plan => status::ends_a_plan,
            Kind::Decision => status::resolves_a_decision,
        };
        ends(&self.block().status)
    }

    /// Each id of `depends_on`, and what it names.
    pub fn dependencies(self) -> impl Iterator<Item = (&'a str, Target<'a>)> {
        let targets = self.corpus.nodes[self.index].targets.iter().map(|&found| self.corpus.target(found));
        self.block().depends_on.iter().map(String::as_str).zip(targets)
    }

    /// The first dependency that is not known to be terminal.
    pub fn open_dependency(self) -> Option<(&'a str, Target<'a>)> {
        let node = &self.corpus.nodes[self.index];
        node.first_open.map(|at| (self.block().depends_on[at].as_str(), self.corpus.target(node.targets[at])))
    }

    /// The decision of a human gate. Without the gate, `decision_id` is only a remark.
    pub fn decision(self) -> Option<(&'a str, Target<'a>)> {
        let Block { needs_human, decision_id, .. } = self.block();
        (*needs_human && !decision_id.is_empty())
            .then(|| (decision_id.as_str(), self.corpus.decision(self.index, decision_id)))
    }

    pub fn wait_kind(self) -> Option<WaitKind> {
        let waits = match self.status() {
            status::WAIT => self.kind() == Kind::Task,
            // Backlog.md has no status for it: a task waits for as long as a dependency is open.
            status::TODO => self.source().is_backlog() && self.open_dependency().is_some(),
            _ => false,
        };
        waits.then(|| match (self.block().depends_on.is_empty(), self.block().needs_human) {
            (false, false) => WaitKind::External,
            (true, true) => WaitKind::Human,
            (false, true) => WaitKind::Both,
            (true, false) => WaitKind::Unqualified,
        })
    }

    /// Whether this is a wait that the rules speak of.
    pub fn is_judged_wait(self) -> bool {
        let is_declared = self.kind() == Kind::Task && self.status() == status::WAIT;
        is_declared && self.source().is_judged() && !self.block().flawed
    }

    pub fn is_blocked_plan(self) -> bool {
        self.kind() == Kind::Plan && self.status() == status::BLOCKED
    }

    pub fn blocked_kind(self) -> Option<BlockedKind> {
        let kinds = || self.tasks().filter_map(Self::wait_kind);
        self.is_blocked_plan().then(|| {
            if kinds().any(WaitKind::is_human) {
                BlockedKind::Human
            } else if kinds().any(|kind| kind == WaitKind::External) {
                BlockedKind::External
            } else {
                BlockedKind::None
            }
        })
    }
}
