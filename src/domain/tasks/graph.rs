//! The open waits and what they wait on, for any renderer to draw.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::corpus::{Corpus, Target};
use super::item::{Item, Kind, WaitKind};
use crate::domain::path::RepoPath;

#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Node {
    pub id: String,
    pub title: String,
    pub kind: NodeKind,
    /// Its status, or why it has none.
    pub status: String,
    /// Null for what is not in this repository.
    pub path: Option<RepoPath>,
    pub line: Option<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum NodeKind {
    /// A human gate.
    Human,
    /// A wait on other work or on a reply.
    External,
    Both,
    Unqualified,
    /// An open task or workplan that does not wait.
    Plain,
    /// Terminal work, or a resolved decision.
    Done,
    /// An open decision.
    Decision,
    /// An id that names nothing or several things, or someone whose reply is awaited.
    Unresolved,
}

/// From what waits to what it waits on, as positions in `nodes`.
#[derive(Debug, Clone, Copy, Serialize, JsonSchema)]
pub struct Edge {
    pub from: usize,
    pub to: usize,
    pub kind: EdgeKind,
    /// Its target is terminal.
    pub satisfied: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum EdgeKind {
    /// `depends_on`.
    Commitment,
    /// The `decision_id` of a human gate.
    Decision,
    /// `blocked_on: message-from:NAME`.
    Reply,
}

impl NodeKind {
    pub fn needs_human(self) -> bool {
        matches!(self, Self::Human | Self::Both)
    }

    fn of(item: Item) -> Self {
        match item.wait_kind() {
            Some(WaitKind::Human) => Self::Human,
            Some(WaitKind::Both) => Self::Both,
            Some(WaitKind::Unqualified) if item.block().reply_from.is_empty() => Self::Unqualified,
            Some(_) => Self::External,
            None if item.is_terminal() => Self::Done,
            None if item.is_gate() => Self::Human,
            None if item.kind() == Kind::Decision => Self::Decision,
            None => Self::Plain,
        }
    }
}

impl Corpus {
    /// Every waiting task, every blocked plan that has dependencies, and all that they wait on in turn.
    pub fn graph(&self) -> Graph {
        let mut drawing = Drawing::default();
        let waits = |item: &Item| {
            item.wait_kind().is_some() || item.is_blocked_plan() && !item.block().depends_on.is_empty()
        };
        for item in self.items().filter(|item| item.source().is_judged()).filter(waits) {
            drawing.item(item);
        }
        let mut next = 0;
        while let Some(&(from, item)) = drawing.open.get(next) {
            next += 1;
            for (id, target) in item.dependencies() {
                drawing.edge(from, id, target, EdgeKind::Commitment);
            }
            if let Some((id, target)) = item.decision() {
                drawing.edge(from, id, target, EdgeKind::Decision);
            }
            if !item.block().reply_from.is_empty() {
                drawing.edge(
                    from,
                    &format!("message-from:{}", item.block().reply_from),
                    Target::Unknown,
                    EdgeKind::Reply,
                );
            }
        }
        drawing.graph
    }
}

#[derive(Default)]
struct Drawing<'a> {
    graph: Graph,
    items: HashMap<usize, usize>,
    unresolved: HashMap<String, usize>,
    /// The nodes whose own waits are drawn too.
    open: Vec<(usize, Item<'a>)>,
}

impl<'a> Drawing<'a> {
    fn item(&mut self, item: Item<'a>) -> usize {
        *self.items.entry(item.index).or_insert_with(|| {
            let (position, local) = (self.graph.nodes.len(), item.source().peer.is_none());
            self.graph.nodes.push(Node {
                id: item.name(),
                title: item.block().title.clone(),
                kind: NodeKind::of(item),
                status: item.state().to_owned(),
                path: local.then(|| item.source().path.clone()),
                line: local.then(|| item.block().line),
            });
            self.open.extend((!item.is_terminal()).then_some((position, item)));
            position
        })
    }

    fn edge(&mut self, from: usize, id: &str, target: Target<'a>, kind: EdgeKind) {
        let to = match target.found() {
            Some(item) => self.item(item),
            None => *self.unresolved.entry(id.to_lowercase()).or_insert_with(|| {
                let status = if kind == EdgeKind::Reply { "awaited" } else { target.state() }.to_owned();
                let (id, title) = (id.to_owned(), String::new());
                self.graph.nodes.push(Node {
                    id,
                    title,
                    kind: NodeKind::Unresolved,
                    status,
                    path: None,
                    line: None,
                });
                self.graph.nodes.len() - 1
            }),
        };
        self.graph.edges.push(Edge { from, to, kind, satisfied: target.is_terminal() });
    }
}

impl Graph {
    /// The human gates, what each waits on itself, and all that they hold up.
    pub fn needs_human(self) -> Self {
        let is_gate = |node: usize| self.nodes[node].kind.needs_human();
        let mut waiters = vec![Vec::new(); self.nodes.len()];
        self.edges.iter().for_each(|edge| waiters[edge.to].push(edge.from));
        let mut kept = vec![false; self.nodes.len()];
        let mut pending: Vec<usize> = (0..self.nodes.len()).filter(|&node| is_gate(node)).collect();
        while let Some(node) = pending.pop() {
            if !std::mem::replace(&mut kept[node], true) {
                pending.extend(&waiters[node]);
            }
        }
        let edges: Vec<Edge> =
            self.edges.iter().copied().filter(|edge| kept[edge.to] || is_gate(edge.from)).collect();
        edges.iter().for_each(|edge| kept[edge.to] = true);
        let (mut nodes, mut moved) = (Vec::new(), Vec::new());
        for (node, keep) in self.nodes.into_iter().zip(kept) {
            moved.push(nodes.len());
            nodes.extend(keep.then_some(node));
        }
        let edges = edges.into_iter().map(|edge| Edge { from: moved[edge.from], to: moved[edge.to], ..edge });
        Self { nodes, edges: edges.collect() }
    }
}
