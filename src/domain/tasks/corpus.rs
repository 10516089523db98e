//! All the documents of one snapshot, with every id resolved once.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use super::backlog;
use super::document::Block;
use super::item::{Item, Kind};
use super::tracker::{self, Plan, TaskFile};

/// What an id names.
#[derive(Clone, Copy)]
pub enum Target<'a> {
    Found(Item<'a>),
    /// The first two of several.
    Ambiguous([Item<'a>; 2]),
    Unknown,
}

impl<'a> Target<'a> {
    pub fn found(self) -> Option<Item<'a>> {
        if let Self::Found(item) = self { Some(item) } else { None }
    }

    pub fn is_terminal(self) -> bool {
        self.found().is_some_and(Item::is_terminal)
    }
}

/// A workplan, task or decision. A plan's tasks follow it, so every scope is a range of nodes.
#[derive(Debug)]
pub(super) struct Node {
    pub source: usize,
    pub kind: Kind,
    /// For a task, which of its file's it is.
    task: Option<usize>,
    /// The node of its plan, and the first node after that plan's tasks.
    pub head: usize,
    end: usize,
    /// For each of `depends_on`, the first two nodes that it names.
    pub targets: Vec<Matches>,
    /// Which of `depends_on` is the first that is not known to be terminal.
    pub first_open: Option<usize>,
}

pub(super) type Matches = [Option<usize>; 2];

/// Nodes by lower-case id, each list in ascending order.
#[derive(Debug, Default)]
struct Names(HashMap<String, Vec<usize>>);

impl Names {
    fn add(&mut self, id: &str, node: usize) {
        self.0.entry(id.to_lowercase()).or_default().push(node);
    }

    fn get(&self, id: &str) -> &[usize] {
        self.0.get(&id.to_lowercase()).map_or(&[], Vec::as_slice)
    }
}

#[derive(Debug, Default)]
pub struct Corpus {
    pub(super) sources: Vec<TaskFile>,
    pub(super) nodes: Vec<Node>,
    /// For each source, the nodes of its checkout.
    checkouts: Vec<Range<usize>>,
    work: Names,
    /// Tasks as `PLAN-TASK`, for those whose own id does not name their plan.
    qualified: Names,
    /// Backlog.md's tasks, by their aliases.
    numbered: Names,
    decisions: Names,
    /// What could not be looked at, such as a peer that is not there.
    pub gaps: Vec<String>,
    /// Whether some of its own files are among those.
    pub lacks_files: bool,
}

impl Corpus {
    pub fn new(mut sources: Vec<TaskFile>) -> Self {
        sources.sort_by(|a, b| (&a.peer, &a.path).cmp(&(&b.peer, &b.path)));
        let mut corpus = Self::default();
        for checkout in sources.chunk_by(|a, b| a.peer == b.peer) {
            let start = corpus.nodes.len();
            tracker::plans(checkout).into_iter().for_each(|plan| corpus.add(plan));
            corpus.checkouts.resize(corpus.sources.len(), start..corpus.nodes.len());
        }
        for index in 0..corpus.nodes.len() {
            let ids = &corpus.block(index).depends_on;
            let targets: Vec<Matches> = ids.iter().map(|id| corpus.resolve(index, id)).collect();
            corpus.nodes[index].first_open =
                targets.iter().position(|&found| !corpus.target(found).is_terminal());
            corpus.nodes[index].targets = targets;
        }
        corpus
    }

    fn add(&mut self, Plan { head: source, parts }: Plan) {
        let (first, head) = (self.sources.len(), self.nodes.len());
        let files = || [&source].into_iter().chain(&parts).zip(first..);
        let tasks =
            if source.is_decision() { 0 } else { files().map(|(file, _)| file.document.tasks.len()).sum() };
        let end = head + 1 + tasks;
        let node = |source, kind, task| Node {
            source,
            kind,
            task,
            head,
            end,
            targets: Vec::new(),
            first_open: None,
        };
        let id = &source.document.head.id;
        if source.is_decision() {
            if !id.is_empty() {
                self.nodes.push(node(first, Kind::Decision, None));
                self.decisions.add(id, head);
            }
        } else if !id.is_empty() || tasks > 0 {
            self.nodes.push(node(first, Kind::Plan, None));
            // A folder of tasks never ends, so it is nothing to wait on.
            if !source.is_backlog() {
                self.work.add(plan_name(&source), head);
            }
            for (file, index) in files() {
                for (at, task) in file.document.tasks.iter().enumerate() {
                    self.name_task(file, task, self.nodes.len());
                    self.nodes.push(node(index, Kind::Task, Some(at)));
                }
            }
        }
        self.sources.extend([source].into_iter().chain(parts));
    }

    fn name_task(&mut self, source: &TaskFile, task: &Block, node: usize) {
        if source.is_backlog() {
            return task.aliases.iter().for_each(|alias| self.numbered.add(alias, node));
        }
        self.work.add(&task.id, node);
        if !task.id.starts_with(plan_name(source)) || is_short(&task.id) {
            self.qualified.add(&qualify(source, &task.id), node);
        }
    }

    pub(super) fn block(&self, index: usize) -> &Block {
        let node = &self.nodes[index];
        let document = &self.sources[node.source].document;
        node.task.map_or(&document.head, |at| &document.tasks[at])
    }

    /// The node's plan, and all the tasks of that.
    pub(super) fn plan_of(&self, index: usize) -> Range<usize> {
        self.nodes[index].head..self.nodes[index].end
    }

    fn numbered(&self, id: &str) -> &[usize] {
        if self.numbered.0.is_empty() { &[] } else { self.numbered.get(&backlog::id::key(id)) }
    }

    /// The work that bears `id`, the likelier first. A short id has its plan's to tell it apart, so it gives way to
    /// Backlog.md's `TASK-1`. Any other is as good a bearer.
    fn bearers(&self, id: &str) -> [Cow<'_, [usize]>; 2] {
        let (numbered, work) = (self.numbered(id), self.work.get(id));
        if numbered.is_empty() || work.is_empty() || is_short(id) {
            return [numbered.into(), work.into()];
        }
        let mut all = [numbered, work].concat();
        all.sort_unstable();
        [all.into(), Cow::default()]
    }

    fn local(&self) -> Range<usize> {
        let is_local = self.sources.first().is_some_and(|source| source.peer.is_none());
        self.checkouts.first().filter(|_| is_local).cloned().unwrap_or(0..0)
    }

    /// The nearest scope that knows the id decides: the plan, its checkout, this repository, the peers.
    fn resolve(&self, from: usize, id: &str) -> Matches {
        let source = &self.sources[self.nodes[from].source];
        let plan = self.plan_of(from);
        if source.is_backlog() {
            // Backlog.md looks no further, not even into its archive.
            return first_two(within(self.numbered(&backlog::id::spelled(id)), &plan)).unwrap_or_default();
        }
        let [likelier, other] = self.bearers(id);
        let found = first_two(within(self.work.get(id), &plan))
            // Within WP-1, `T02` is short for `WP-1-T02`.
            .or_else(|| first_two(within(self.work.get(&qualify(source, id)), &plan)))
            .or_else(|| {
                self.nearest(from, &[&likelier, &other, self.qualified.get(id), self.decisions.get(id)])
            });
        found.unwrap_or_default()
    }

    fn nearest(&self, from: usize, candidates: &[&[usize]]) -> Option<Matches> {
        let scopes = [self.checkouts[self.nodes[from].source].clone(), self.local(), 0..self.nodes.len()];
        scopes.iter().find_map(|scope| candidates.iter().find_map(|nodes| first_two(within(nodes, scope))))
    }

    pub(super) fn decision(&self, from: usize, id: &str) -> Target<'_> {
        self.target(self.nearest(from, &[self.decisions.get(id)]).unwrap_or_default())
    }

    pub(super) fn target(&self, matches: Matches) -> Target<'_> {
        match matches.map(|node| node.map(|index| self.item(index))) {
            [Some(first), Some(second)] => Target::Ambiguous([first, second]),
            [Some(only), None] => Target::Found(only),
            _ => Target::Unknown,
        }
    }

    /// The task or workplan of this repository that someone means by `id`.
    pub fn find(&self, id: &str) -> Target<'_> {
        let [likelier, other] = self.bearers(id.trim());
        let candidates = [&likelier, &other, self.qualified.get(id.trim())];
        let found = candidates.iter().find_map(|nodes| first_two(within(nodes, &self.local())));
        self.target(found.unwrap_or_default())
    }

    /// Whether nothing has `id`, not even in a file that was not fetched or a block whose id cannot be read.
    pub fn lacks_for_certain(&self, id: &str) -> bool {
        let own = self.sources.iter().filter(|source| source.peer.is_none());
        let mut problems = own.flat_map(|source| &source.document.problems);
        matches!(self.find(id), Target::Unknown)
            && !self.lacks_files
            && problems.all(|problem| !problem.id.is_empty())
    }

    /// The nodes that bear this one's id where it should be the only one, itself included.
    pub(super) fn namesakes(&self, index: usize) -> Cow<'_, [usize]> {
        let (item, checkout) = (self.item(index), &self.checkouts[self.nodes[index].source]);
        let id = item.id();
        match item.kind() {
            Kind::Decision => within(self.decisions.get(id), checkout).into(),
            Kind::Plan if item.source().is_backlog() => Cow::default(),
            Kind::Task if item.has_short_id() => within(self.work.get(id), &self.plan_of(index)).into(),
            Kind::Plan if item.has_short_id() => within(self.work.get(id), checkout).into(),
            Kind::Task | Kind::Plan => match self.bearers(id) {
                [Cow::Owned(all), _] => within(&all, checkout).to_vec().into(),
                _ if item.source().is_backlog() => within(self.numbered(id), checkout).into(),
                _ => within(self.work.get(id), checkout).into(),
            },
        }
    }

    pub(super) fn item(&self, index: usize) -> Item<'_> {
        Item { corpus: self, index }
    }

    /// This repository's workplans, tasks and decisions, plan by plan.
    pub fn items(&self) -> impl Iterator<Item = Item<'_>> {
        self.local().map(|index| self.item(index)).filter(|item| !item.source().is_archived())
    }

    pub fn plans(&self) -> impl Iterator<Item = Item<'_>> {
        self.items().filter(|item| item.kind() == Kind::Plan)
    }

    pub fn tasks(&self) -> impl Iterator<Item = Item<'_>> {
        self.items().filter(|item| item.kind() == Kind::Task)
    }

    /// Names the first place that cannot be read and has no known id, and so may hide any task.
    pub fn unreadable_place(&self) -> Option<String> {
        self.sources.iter().filter(|source| source.is_judged()).find_map(|source| {
            let problem = source.document.problems.iter().find(|problem| problem.id.is_empty())?;
            Some(format!("{}:{} cannot be read: {}", source.path, problem.line, problem.cause))
        })
    }

    pub fn sources(&self) -> &[TaskFile] {
        &self.sources
    }
}

/// A plan without an id goes by its path.
pub(super) fn plan_name(source: &TaskFile) -> &str {
    Some(source.document.head.id.as_str()).filter(|id| !id.is_empty()).unwrap_or(source.path.as_str())
}

pub(super) fn qualify(source: &TaskFile, id: &str) -> String {
    format!("{}-{id}", plan_name(source))
}

/// `T01`, `T-01`, `task-3` or `2.1`: an id that only counts within its plan, so that other plans use it too.
pub(super) fn is_short(id: &str) -> bool {
    let (label, number) = id.split_at(id.find(|c: char| c.is_ascii_digit()).unwrap_or(id.len()));
    let label = label.trim_end_matches(['-', '_', '.', ' ']);
    let is_label = label.len() <= 1 || ["task", "step"].iter().any(|word| label.eq_ignore_ascii_case(word));
    is_label && !number.is_empty() && !number.contains(['-', '_'])
}

fn within<'a>(nodes: &'a [usize], scope: &Range<usize>) -> &'a [usize] {
    &nodes[nodes.partition_point(|&node| node < scope.start)..nodes.partition_point(|&node| node < scope.end)]
}

fn first_two(nodes: &[usize]) -> Option<Matches> {
    Some([Some(*nodes.first()?), nodes.get(1).copied()])
}
