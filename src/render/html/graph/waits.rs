//! The open waits as a diagram.

use std::collections::HashMap;

use super::{Diagram, Label, Line, Shape, shortened, tail};
use crate::domain::tasks::graph::{EdgeKind, Graph, Node, NodeKind};
use crate::domain::text;
use crate::verbs::look::Holder;

impl Diagram {
    pub fn of_waits(graph: &Graph, holders: Option<&HashMap<String, Holder>>) -> Self {
        let labels =
            graph.nodes.iter().map(|node| label(node, holders.and_then(|holders| holders.get(&node.id))));
        let lines = graph.edges.iter().map(|edge| {
            let class = match edge.kind {
                EdgeKind::Commitment => "commitment",
                EdgeKind::Decision => "decision",
                EdgeKind::Reply => "reply",
            };
            Line { ends: [edge.from, edge.to], class, is_satisfied: edge.satisfied, is_arrow: true }
        });
        Self { labels: labels.collect(), lines: lines.collect(), bundle: 1, verb: "waits on" }
    }
}

fn label(node: &Node, holder: Option<&Holder>) -> Label {
    let (class, shape, state) = match node.kind {
        NodeKind::Human => ("human", Shape::Hexagon, "needs a person".to_owned()),
        NodeKind::Both => ("human", Shape::Hexagon, "needs a person and other work".to_owned()),
        NodeKind::External => ("external", Shape::Rounded, "waits".to_owned()),
        NodeKind::Unqualified => ("unqualified", Shape::Rounded, "waits, without saying what for".to_owned()),
        NodeKind::Plain => ("plain", Shape::Square, node.status.clone()),
        NodeKind::Done => ("done", Shape::Square, format!("✓ {}", node.status)),
        NodeKind::Decision => ("decision", Shape::Slanted, format!("decision, {}", node.status)),
        NodeKind::Unresolved => ("unresolved", Shape::Square, node.status.clone()),
    };
    // Without a title the id takes its place, if it fits there.
    let is_heading = node.title.is_empty() && shortened(&node.id, 27) == node.id;
    let (id, title) = if is_heading { ("", &node.id) } else { (node.id.as_str(), &node.title) };
    let state = holder.map_or(state.clone(), |holder| format!("{state}, held by {}", holder.name));
    let place =
        node.path.as_ref().zip(node.line).map(|(path, line)| format!(", {path}:{line}")).unwrap_or_default();
    Label {
        name: node.id.clone(),
        class,
        shape,
        id: tail(id, 27),
        title: shortened(title, 27),
        tip: text::clean(&format!("{} {} ({state}{place})", node.id, node.title), 500),
        state: shortened(&state, 32),
        query: node.path.as_ref().filter(|_| node.kind != NodeKind::Decision).map(|_| node.id.clone()),
    }
}
