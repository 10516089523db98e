//! Collisions as a diagram: each pair of branches, with the place where they meet between them.

use std::collections::HashMap;

use super::{Diagram, Label, Line, Shape, shortened, tail};
use crate::domain::collisions::piece::Source;
use crate::domain::text;
use crate::render::html::collisions::{Pair, Side};

impl Diagram {
    pub fn of_collisions(pairs: &[Pair]) -> Self {
        let mut diagram = Self { labels: Vec::new(), lines: Vec::new(), bundle: 2, verb: "collides with" };
        // Each branch's label, and whether it stands on the left. Keeping to a side keeps a chain three columns wide.
        let mut branches: HashMap<&str, (usize, bool)> = HashMap::new();
        for pair in pairs {
            let [one, other] =
                pair.sides.each_ref().map(|side| branches.get(side.name).map(|(_, is_left)| *is_left));
            let is_swapped = one.map_or(other == Some(true), |is_left| !is_left);
            let [left, right] = [true, false].map(|is_left| {
                let side = &pair.sides[usize::from(is_left == is_swapped)];
                branches.entry(side.name).or_insert_with(|| (diagram.add(branch(side)), is_left)).0
            });
            let place = diagram.add(place(pair));
            let class = if pair.is_certain { "collision" } else { "collision maybe" };
            diagram.lines.extend([[left, place], [place, right]].map(|ends| Line {
                ends,
                class,
                is_satisfied: false,
                is_arrow: false,
            }));
        }
        diagram
    }

    fn add(&mut self, label: Label) -> usize {
        self.labels.push(label);
        self.labels.len() - 1
    }
}

fn branch(side: &Side) -> Label {
    let is_trunk = side.source == Source::Trunk;
    Label {
        name: side.name.to_owned(),
        class: if is_trunk { "done" } else { "plain" },
        shape: Shape::Square,
        id: tail(side.user, 27),
        title: shortened(side.name, 27),
        state: side.state.to_owned(),
        tip: format!("{} ({})", side.name, side.whose()),
        query: Some(side.name.to_owned()),
    }
}

fn place(pair: &Pair) -> Label {
    let (first, places) = (pair.collisions[0], || pair.collisions.iter().map(|collision| collision.place()));
    let (folder, file) =
        first.path.as_str().split_at(first.path.as_str().rfind('/').map_or(0, |slash| slash + 1));
    let lines = match first.lines {
        Some([from, to]) if from == to => format!("line {from}"),
        Some([from, to]) => format!("lines {from}–{to}"),
        None => first.place().split_off(first.path.as_str().len()).replace(['(', ')'], ""),
    };
    Label {
        name: first.place(),
        class: if pair.is_certain { "collision" } else { "collision maybe" },
        shape: Shape::Rounded,
        id: tail(folder, 27),
        title: shortened(file, 27),
        state: shortened(&text::list([lines].into_iter().chain(places().skip(1)), 1), 32),
        tip: format!("{}, as numbered in {}", text::list(places(), 10), pair.sides[0].name),
        query: Some(first.path.to_string()),
    }
}
