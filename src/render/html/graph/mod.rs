//! Boxes and lines as SVG. Kinds differ in shape, outline and words as well as in colour.

mod collisions;
mod layout;
mod sheets;
#[cfg(test)]
mod tests;
mod waits;

use std::cmp::Reverse;

use self::layout::{LOOP, NODE_HEIGHT, NODE_WIDTH, Point};
use self::sheets::{Link, Sheet};
use crate::domain::text;

/// Past about this many nodes the drawings are folded away, and past the second they are left out.
const NODES_IN_VIEW: usize = 36;
const NODES_AT_MOST: usize = 3000;
const ARROW: i32 = 9;

/// What is to be drawn.
pub struct Diagram {
    labels: Vec<Label>,
    lines: Vec<Line>,
    /// So many lines in a row belong together, and are never cut apart.
    bundle: usize,
    /// What a line says of its ends.
    verb: &'static str,
}

#[derive(Clone)]
pub struct Label {
    pub name: String,
    pub class: &'static str,
    shape: Shape,
    /// Its three lines.
    pub id: String,
    pub title: String,
    pub state: String,
    /// All of it, unshortened.
    pub tip: String,
    /// What a search finds it by.
    pub query: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    /// Its group comes first.
    Hexagon,
    Slanted,
    Rounded,
    Square,
}

struct Line {
    ends: [usize; 2],
    class: &'static str,
    is_satisfied: bool,
    /// It has a direction.
    is_arrow: bool,
}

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
    pub label: Label,
    pub x: i32,
    pub y: i32,
    pub outline: String,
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
    /// The largest groups come first. Unless it `unfolds`, only the first are drawn.
    pub fn new(diagram: &Diagram, unfolds: bool) -> Self {
        let mut degrees = vec![0; diagram.labels.len()];
        diagram.lines.iter().flat_map(|line| line.ends).for_each(|node| degrees[node] += 1);
        let mut groups = sheets::groups(diagram);
        groups.sort_by_cached_key(|sheets| {
            let nodes = || sheets.iter().flat_map(|sheet| &sheet.nodes);
            Reverse((nodes().any(|&node| diagram.labels[node].shape == Shape::Hexagon), nodes().count()))
        });
        let (mut drawing, mut drawn) = (Self::default(), 0);
        for sheets in &groups {
            let name = &diagram.labels[sheets[0].nodes[0]].name;
            for (part, sheet) in (1..).zip(sheets) {
                let caption = (sheets.len() > 1)
                    .then(|| format!("Linked with {}, part {part} of {}", tail(name, 40), sheets.len()));
                let figure = || figure(diagram, &degrees, sheet, format!("{name} {part}"), caption);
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

/// `degrees` says how many lines end at each node.
fn figure(
    diagram: &Diagram,
    degrees: &[usize],
    sheet: &Sheet,
    key: String,
    caption: Option<String>,
) -> Figure {
    let layout = layout::layout(sheet);
    let boxes = sheet.nodes.iter().zip(&layout.nodes).enumerate().map(|(index, (&position, at))| {
        let label = diagram.labels[position].clone();
        let ends_here =
            sheet.links.iter().flat_map(|link| [link.left, link.right]).filter(|&end| end == index).count();
        let (outline, is_cut) = (outline(label.shape), ends_here < degrees[position]);
        Box { label, x: at.x, y: at.y - NODE_HEIGHT / 2, outline, is_cut }
    });
    let boxes: Vec<Box> = boxes.collect();
    let lines = sheet.links.chunks(diagram.bundle).map(|bundle| {
        let [first, last] = [bundle[0], bundle[bundle.len() - 1]].map(|link| diagram.lines[link.edge].ends);
        format!("{} {} {}", diagram.labels[first[0]].name, diagram.verb, diagram.labels[last[1]].name)
    });
    let sentences: Vec<String> = lines.chain(boxes.iter().map(|node| node.label.tip.clone())).collect();
    let arrows = sheet
        .links
        .iter()
        .zip(&layout.routes)
        .map(|(link, route)| arrow(&diagram.lines[link.edge], link, route));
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

fn outline(shape: Shape) -> String {
    let (width, height, middle) = (NODE_WIDTH, NODE_HEIGHT, NODE_HEIGHT / 2);
    let rounded = |r: i32| {
        let (right, low) = (width - r, height - r);
        format!(
            "M{r} 0H{right}Q{width} 0 {width} {r}V{low}Q{width} {height} {right} {height}H{r}Q0 {height} 0 {low}V{r}Q0 0 {r} 0Z"
        )
    };
    match shape {
        Shape::Hexagon => {
            format!("M13 0H{0}L{width} {middle}L{0} {height}H13L0 {middle}Z", width - 13)
        }
        Shape::Slanted => format!("M9 0H{width}L{} {height}H0Z", width - 9),
        Shape::Rounded => rounded(22),
        Shape::Square => rounded(2),
    }
}

fn arrow(&Line { class, is_satisfied, is_arrow, .. }: &Line, link: &Link, route: &[Point]) -> Arrow {
    // An arrow that points back runs lower, clear of one between the same two nodes.
    let drop = if link.is_reversed { 12 } else { 0 };
    let (first, last) = (route[0], route[route.len() - 1]);
    let (start, end) = (first.x + NODE_WIDTH, last.x);
    let head = |x: i32, y: i32, back: i32| {
        if is_arrow { format!("M{x} {y}l{back} -4.5v9Z") } else { format!("M{x} {y}h{back}") }
    };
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
    Arrow { class, is_satisfied, line, head }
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
