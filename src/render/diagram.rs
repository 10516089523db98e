//! The wait graph in Mermaid and in DOT. Kinds differ in shape or outline as well as in colour. Nodes are named by
//! number and labels are escaped, so nobody's words can become syntax.

use crate::domain::note::Note;
use crate::domain::tasks::graph::{Edge, EdgeKind, Graph, Node, NodeKind};
use crate::domain::text;

const MAX_TITLE: usize = 60;

struct NodeStyle {
    class: &'static str,
    brackets: [&'static str; 2],
    shape: &'static str,
    fill: &'static str,
    dashed: bool,
}

fn look(kind: NodeKind) -> NodeStyle {
    let (class, brackets, shape, fill) = match kind {
        NodeKind::Human => ("human", ["{{", "}}"], "hexagon", "#ffd8a8"),
        NodeKind::Both => ("both", ["{{", "}}"], "hexagon", "#e5ccff"),
        NodeKind::External => ("external", ["([", "])"], "ellipse", "#cfe3ff"),
        NodeKind::Unqualified => ("unqualified", ["([", "])"], "ellipse", "#ffd0d0"),
        NodeKind::Plain => ("plain", ["[", "]"], "box", "#ffffff"),
        NodeKind::Done => ("done", ["[", "]"], "box", "#d3f2d3"),
        NodeKind::Decision => ("decision", ["[/", "/]"], "parallelogram", "#fff3bf"),
        NodeKind::Unresolved => ("unresolved", ["[", "]"], "box", "#eeeeee"),
    };
    NodeStyle {
        class,
        brackets,
        shape,
        fill,
        dashed: matches!(kind, NodeKind::Unqualified | NodeKind::Unresolved),
    }
}

fn label(node: &Node, escape: fn(&str) -> String, line_break: &str) -> String {
    let state = match node.kind {
        NodeKind::Human => "needs a person",
        NodeKind::Both => "needs a person and other work",
        NodeKind::Unqualified => "unqualified wait",
        _ => &node.status,
    };
    let lines = [node.id.as_str(), &text::clean(&node.title, MAX_TITLE), &format!("({state})")].map(escape);
    lines.into_iter().filter(|line| !line.is_empty()).collect::<Vec<_>>().join(line_break)
}

fn edge_label(edge: &Edge) -> Option<&'static str> {
    match edge.kind {
        _ if edge.satisfied => Some("satisfied"),
        EdgeKind::Commitment => None,
        EdgeKind::Decision => Some("decision"),
        EdgeKind::Reply => Some("reply"),
    }
}

pub fn mermaid(graph: &Graph, notes: &[Note]) -> Vec<String> {
    let escape = |text: &str| -> String {
        let is_plain = |c: char| !c.is_ascii() || c.is_alphanumeric() || " -.,()/?!'".contains(c);
        text.chars()
            .map(|c| if is_plain(c) { c.to_string() } else { format!("#{};", u32::from(c)) })
            .collect()
    };
    let mut lines = vec!["flowchart LR".to_owned()];
    // Even a comment may hold a directive, which starts with `%%{`.
    lines.extend(notes.iter().map(|note| format!("  %% note: {}", note.to_string().replace('%', " "))));
    let mut kinds = Vec::new();
    for (number, node) in graph.nodes.iter().enumerate() {
        let NodeStyle { class, brackets: [open, close], .. } = look(node.kind);
        lines.push(format!("  n{number}{open}\"{}\"{close}:::{class}", label(node, escape, "<br>")));
        kinds.extend(Some(node.kind).filter(|kind| !kinds.contains(kind)));
    }
    for edge in &graph.edges {
        let arrow = if edge.kind == EdgeKind::Commitment { "-->" } else { "-.->" };
        let label = edge_label(edge).map(|label| format!("|{label}|")).unwrap_or_default();
        lines.push(format!("  n{} {arrow}{label} n{}", edge.from, edge.to));
    }
    for NodeStyle { class, fill, dashed, .. } in kinds.into_iter().map(look) {
        let dashes = if dashed { ",stroke-dasharray:4 3" } else { "" };
        lines.push(format!("  classDef {class} fill:{fill},stroke:#555,color:#000{dashes}"));
    }
    lines
}

pub fn dot(graph: &Graph, notes: &[Note]) -> Vec<String> {
    let escape = |text: &str| text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    let mut lines = vec!["digraph waits {".to_owned(), "  rankdir=LR;".to_owned()];
    lines.extend(notes.iter().map(|note| format!("  // note: {note}")));
    for (number, node) in graph.nodes.iter().enumerate() {
        let NodeStyle { shape, fill, dashed, .. } = look(node.kind);
        let style = if dashed { "\"filled,dashed\"" } else { "filled" };
        let label = label(node, escape, "\\n");
        lines.push(format!(
            "  n{number} [label=\"{label}\", shape={shape}, style={style}, fillcolor=\"{fill}\"];"
        ));
    }
    for edge in &graph.edges {
        let style = if edge.kind == EdgeKind::Commitment { "solid" } else { "dashed" };
        let label = edge_label(edge).map(|label| format!(", label={label}")).unwrap_or_default();
        lines.push(format!("  n{} -> n{} [style={style}{label}];", edge.from, edge.to));
    }
    lines.push("}".to_owned());
    lines
}
