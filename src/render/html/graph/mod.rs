//! The open waits as SVG. Kinds differ in shape, outline and words as well as in colour.

mod layout;
mod sheets;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::collections::HashMap;

use self::layout::{LOOP, NODE_HEIGHT, NODE_WIDTH, Point};
use self::sheets::{Link, Sheet};
use crate::domain::tasks::graph::{Edge, EdgeKind, Graph, Node, NodeKind};
use crate::domain::text;
use crate::verbs::look::Holder;

/// Past about this many nodes the drawings are folded away, and past the second they are left to `tasks graph`.
const NODES_IN_VIEW: usize = 36;
const NODES_AT_MOST: usize = 3000;
const ARROW: i32 = 9;

type Holders = HashMap<String, Holder>;

#[derive(Default)]
pub struct Drawing {
    pub first: Vec<Figure>,
    pub rest: Vec<Figure>,
    pub left_out: usize,
}

pub struct Figure {
    pub key: String,
    pub width: i32,
    pub height: i32,
    pub columns: usize,
    /// Which part of a large group it is.
    pub caption: Option<String>,
    /// The same in words, for a screen reader.
    pub description: String,
    pub boxes: Vec<Box>,
    pub arrows: Vec<Arrow>,
}

pub struct Box {
    pub class: &'static str,
    pub x: i32,
    pub y: i32,
    pub outline: String,
    pub id: String,
    /// The task or workplan of this repository that it stands for.
    pub entry: Option<String>,
    pub title: String,
    pub state: String,
    /// All of it, unshortened.
    pub tip: String,
    /// Other parts have more of its arrows.
    pub is_cut: bool,
}

pub struct Arrow {
    pub class: &'static str,
    pub is_satisfied: bool,
    pub line: String,
    pub head: String,
}

impl Drawing {
    /// Groups with a human gate come first, and among them the largest. Unless it `unfolds`, only the first are drawn.
    pub fn new(graph: &Graph, holders: Option<&Holders>, unfolds: bool) -> Self {
        let mut degrees = vec![0; graph.nodes.len()];
        graph.edges.iter().flat_map(|edge| [edge.from, edge.to]).for_each(|node| degrees[node] += 1);
        let subject = Subject { graph, holders, degrees };
        let mut groups = sheets::groups(graph);
        groups.sort_by_cached_key(|sheets| {
            let nodes = || sheets.iter().flat_map(|sheet| &sheet.nodes);
            Reverse((nodes().any(|&node| graph.nodes[node].kind.needs_human()), nodes().count()))
        });
        let (mut drawing, mut drawn) = (Self::default(), 0);
        for sheets in &groups {
            let name = &graph.nodes[sheets[0].nodes[0]].id;
            for (part, sheet) in (1..).zip(sheets) {
                let caption = (sheets.len() > 1)
                    .then(|| format!("Linked with {}, part {part} of {}", tail(name, 40), sheets.len()));
                let figure = || figure(&subject, sheet, format!("{name} {part}"), caption);
                match drawn {
                    ..NODES_IN_VIEW => drawing.first.push(figure()),
                    NODES_IN_VIEW..NODES_AT_MOST if unfolds => drawing.rest.push(figure()),
                    _ => drawing.left_out += 1,
                }
                drawn += sheet.nodes.len();
            }
        }
        drawing
    }
}

struct Subject<'a> {
    graph: &'a Graph,
    holders: Option<&'a Holders>,
    /// How many edges end at each node.
    degrees: Vec<usize>,
}

fn figure(
    Subject { graph, holders, degrees }: &Subject,
    sheet: &Sheet,
    key: String,
    caption: Option<String>,
) -> Figure {
    let layout = layout::layout(sheet);
    let boxes = sheet.nodes.iter().zip(&layout.nodes).enumerate().map(|(index, (&position, at))| {
        let node = &graph.nodes[position];
        let ends_here =
            sheet.links.iter().flat_map(|link| [link.left, link.right]).filter(|&end| end == index).count();
        let holder = holders.and_then(|holders| holders.get(&node.id));
        Box { is_cut: ends_here < degrees[position], ..boxed(node, *at, holder) }
    });
    let boxes: Vec<Box> = boxes.collect();
    let waits = sheet
        .links
        .iter()
        .map(|link| graph.edges[link.edge])
        .map(|edge| format!("{} waits on {}", graph.nodes[edge.from].id, graph.nodes[edge.to].id));
    let sentences: Vec<String> = waits.chain(boxes.iter().map(|node| node.tip.clone())).collect();
    let arrows = sheet
        .links
        .iter()
        .zip(&layout.routes)
        .map(|(link, route)| arrow(&graph.edges[link.edge], link, route));
    Figure {
        key,
        width: layout.width,
        height: layout.height,
        columns: sheet.columns().into_iter().max().unwrap_or(0) + 1,
        caption,
        description: sentences.join(". "),
        boxes,
        arrows: arrows.collect(),
    }
}

fn boxed(node: &Node, at: Point, holder: Option<&Holder>) -> Box {
    let (class, state) = match node.kind {
        NodeKind::Human => ("human", "needs a person".to_owned()),
        NodeKind::Both => ("human", "needs a person and other work".to_owned()),
        NodeKind::External => ("external", "waits".to_owned()),
        NodeKind::Unqualified => ("unqualified", "waits, without saying what for".to_owned()),
        NodeKind::Plain => ("plain", node.status.clone()),
        NodeKind::Done => ("done", format!("✓ {}", node.status)),
        NodeKind::Decision => ("decision", format!("decision, {}", node.status)),
        NodeKind::Unresolved => ("unresolved", node.status.clone()),
    };
    // Without a title the id takes its place, if it fits there.
    let is_heading = node.title.is_empty() && shortened(&node.id, 27) == node.id;
    let (id, title) = if is_heading { ("", &node.id) } else { (node.id.as_str(), &node.title) };
    let state = holder.map_or(state.clone(), |holder| format!("{state}, held by {}", holder.name));
    let place =
        node.path.as_ref().zip(node.line).map(|(path, line)| format!(", {path}:{line}")).unwrap_or_default();
    Box {
        class,
        x: at.x,
        y: at.y - NODE_HEIGHT / 2,
        outline: outline(node.kind),
        is_cut: false,
        entry: node.path.as_ref().filter(|_| node.kind != NodeKind::Decision).map(|_| node.id.clone()),
        id: tail(id, 27),
        title: shortened(title, 27),
        tip: text::clean(&format!("{} {} ({state}{place})", node.id, node.title), 500),
        state: shortened(&state, 32),
    }
}

fn outline(kind: NodeKind) -> String {
    let (width, height, middle) = (NODE_WIDTH, NODE_HEIGHT, NODE_HEIGHT / 2);
    let rounded = |r: i32| {
        let (right, low) = (width - r, height - r);
        format!(
            "M{r} 0H{right}Q{width} 0 {width} {r}V{low}Q{width} {height} {right} {height}H{r}Q0 {height} 0 {low}V{r}Q0 0 {r} 0Z"
        )
    };
    match kind {
        NodeKind::Human | NodeKind::Both => {
            format!("M13 0H{0}L{width} {middle}L{0} {height}H13L0 {middle}Z", width - 13)
        }
        NodeKind::Decision => format!("M9 0H{width}L{} {height}H0Z", width - 9),
        NodeKind::External | NodeKind::Unqualified => rounded(22),
        NodeKind::Plain | NodeKind::Done | NodeKind::Unresolved => rounded(2),
    }
}

fn arrow(edge: &Edge, link: &Link, route: &[Point]) -> Arrow {
    let class = match edge.kind {
        EdgeKind::Commitment => "commitment",
        EdgeKind::Decision => "decision",
        EdgeKind::Reply => "reply",
    };
    // An arrow that points back runs lower, clear of one between the same two nodes.
    let drop = if link.is_reversed { 12 } else { 0 };
    let (first, last) = (route[0], route[route.len() - 1]);
    let (start, end) = (first.x + NODE_WIDTH, last.x);
    let head = |x: i32, y: i32, back: i32| format!("M{x} {y}l{back} -4.5v9Z");
    let (mut x, mut y) = (start + if link.is_reversed { ARROW } else { 0 }, first.y + drop);
    let mut line = format!("M{x} {y}");
    if link.left == link.right {
        line += &format!("C{0} {y} {0} {1} {start} {1}", start + LOOP, first.y - drop);
    }
    for point in route[1..].iter().filter(|_| link.left != link.right) {
        let is_last = point.x == end;
        let (to_x, to_y) = (
            point.x - if is_last && !link.is_reversed { ARROW } else { 0 },
            point.y + if is_last { drop } else { 0 },
        );
        line += &format!("C{0} {y} {0} {to_y} {to_x} {to_y}", (x + to_x) / 2);
        (x, y) = (point.x + NODE_WIDTH, to_y);
        line.extend((!is_last).then(|| format!("H{x}")));
    }
    let head = if link.is_reversed { head(start, first.y + drop, ARROW) } else { head(end, last.y, -ARROW) };
    Arrow { class, is_satisfied: edge.satisfied, line, head }
}

/// Ids differ at their ends, and are set in a font of even width.
fn tail(id: &str, room: usize) -> String {
    let backwards = text::clean(&id.chars().rev().collect::<String>(), room);
    backwards.chars().rev().collect()
}

/// SVG neither wraps nor shortens text. `room` is in letters of average width.
fn shortened(words: &str, room: usize) -> String {
    let tenths = |c: char| match c {
        '\u{1100}'.. => 20,
        'M' | 'W' | 'm' | 'w' | '@' => 15,
        'A'..='Z' => 12,
        'i' | 'l' | 'j' | ' ' | '.' | '-' | '\'' => 8,
        _ => 10,
    };
    let words = text::clean(words, 2 * room);
    let mut used = 0;
    let fitting = words.chars().take_while(|&c| {
        used += tenths(c);
        used <= room * 10
    });
    text::clean(&words, fitting.count())
}
