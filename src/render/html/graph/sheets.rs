//! Cuts the graph into drawings small enough to read. Every node and edge is on one; a node at a cut is on several.
//! As each is bounded, laying them all out takes time in proportion to the graph.

use super::Diagram;

const MAX_NODES: usize = 14;
const MAX_LINKS: usize = 24;
const MAX_COLUMNS: usize = 5;

#[derive(Debug, Clone, Default)]
pub struct Sheet {
    /// Positions in the diagram's labels.
    pub nodes: Vec<usize>,
    pub links: Vec<Link>,
}

#[derive(Debug, Clone, Copy)]
pub struct Link {
    /// Its position in the diagram's lines.
    pub edge: usize,
    /// Positions in the sheet's nodes.
    pub left: usize,
    pub right: usize,
    /// It closes a circle, so its arrow points left.
    pub is_reversed: bool,
}

/// The sheets of each connected group of nodes.
pub fn groups(Diagram { labels, lines, bundle, .. }: &Diagram) -> Vec<Vec<Sheet>> {
    let mut touching = vec![Vec::new(); labels.len()];
    for (index, line) in lines.iter().enumerate() {
        line.ends.iter().for_each(|&end| touching[end].push(index / bundle));
    }
    let (mut reached, mut drawn) = (vec![false; labels.len()], vec![false; lines.len()]);
    let mut groups = Vec::new();
    for first in 0..labels.len() {
        if std::mem::replace(&mut reached[first], true) {
            continue;
        }
        let (mut sheets, mut sheet) = (Vec::new(), Sheet { nodes: vec![first], links: Vec::new() });
        let mut pending = vec![first];
        while let Some(node) = pending.pop() {
            for &next in touching[node].iter().filter(|&&next| !std::mem::replace(&mut drawn[next], true)) {
                let members = || next * bundle..(next + 1) * bundle;
                let ends = members().flat_map(|index| lines[index].ends);
                pending.extend(ends.filter(|&end| !std::mem::replace(&mut reached[end], true)));
                let add =
                    |sheet: Sheet| members().fold(sheet, |sheet, index| sheet.with(index, lines[index].ends));
                let grown = add(sheet.clone());
                if grown.fits() {
                    sheet = grown;
                } else {
                    sheets.push(std::mem::replace(&mut sheet, add(Sheet::default())));
                }
            }
        }
        sheets.push(sheet);
        groups.push(sheets);
    }
    groups
}

impl Sheet {
    fn with(mut self, edge: usize, ends: [usize; 2]) -> Self {
        let [from, to] = ends.map(|node| {
            self.nodes.iter().position(|&known| known == node).unwrap_or_else(|| {
                self.nodes.push(node);
                self.nodes.len() - 1
            })
        });
        let is_reversed = self.leads(to, from);
        let (left, right) = if is_reversed { (to, from) } else { (from, to) };
        self.links.push(Link { edge, left, right, is_reversed });
        self
    }

    fn leads(&self, from: usize, to: usize) -> bool {
        let (mut reached, mut pending) = (vec![false; self.nodes.len()], vec![from]);
        while let Some(node) = pending.pop() {
            if !std::mem::replace(&mut reached[node], true) {
                pending.extend(self.links.iter().filter(|link| link.left == node).map(|link| link.right));
            }
        }
        reached[to]
    }

    fn fits(&self) -> bool {
        self.nodes.len() <= MAX_NODES
            && self.links.len() <= MAX_LINKS
            && self.columns().iter().all(|&column| column < MAX_COLUMNS)
    }

    /// Each node's column: right of all that wait on it, and next to what it waits on if nothing waits on it.
    pub fn columns(&self) -> Vec<usize> {
        let links = || self.links.iter().filter(|link| link.left != link.right);
        let mut columns = vec![0; self.nodes.len()];
        while let Some(link) = links().find(|link| columns[link.right] <= columns[link.left]) {
            columns[link.right] = columns[link.left] + 1;
        }
        for node in (0..self.nodes.len()).filter(|&node| links().all(|link| link.right != node)) {
            let nearest = links().filter(|link| link.left == node).map(|link| columns[link.right]).min();
            columns[node] = nearest.map_or(0, |column| column - 1);
        }
        columns
    }
}
