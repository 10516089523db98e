//! Finds open work that waits on itself. Nothing here recurses, so a chain of any length is safe.
//!
//! A plan has two vertices. Its start waits for the plan's dependencies and holds up the tasks that have
//! not begun; its end waits for its start and for its open tasks.

use petgraph::algo::{astar, kosaraju_scc};
use petgraph::graph::{DiGraph, node_index};
use petgraph::visit::NodeFiltered;

use super::corpus::Corpus;
use super::item::{Item, Kind};
use super::status;

impl Corpus {
    /// One shortest cycle of each tangle that a judged `depends_on` is part of. It starts at the item that
    /// has that dependency; the next one is its target.
    pub fn cycles(&self) -> Vec<Vec<Item<'_>>> {
        let vertices = 2 * self.nodes.len();
        // Reversed, since petgraph takes the last edge first.
        let edges =
            (0..vertices).flat_map(|from| self.successors(from).into_iter().rev().map(move |to| (from, to)));
        let graph = DiGraph::<(), (), usize>::from_edges(edges);
        let (mut component, mut reported) = (vec![0; vertices], vec![false; vertices]);
        for (number, members) in kosaraju_scc(&graph).into_iter().enumerate() {
            members.into_iter().for_each(|member| component[member.index()] = number);
        }
        let mut cycles = Vec::new();
        for item in self.items().filter(|item| item.source().is_judged() && !item.is_terminal()) {
            let from = if item.kind() == Kind::Plan { start(item) } else { end(item) };
            let Some(to) = open_targets(item).find(|&to| component[to] == component[from]) else { continue };
            if !std::mem::replace(&mut reported[component[from]], true) {
                let tangle =
                    NodeFiltered::from_fn(&graph, |vertex| component[vertex.index()] == component[from]);
                let (_, path) =
                    astar(&tangle, node_index(to), |vertex| vertex.index() == from, |_| 1usize, |_| 0)
                        .unwrap_or_default();
                let way_back = path.into_iter().map(|vertex| self.item(vertex.index() / 2));
                let mut cycle: Vec<Item> = [item].into_iter().chain(way_back).collect();
                cycle.dedup();
                cycle.truncate((cycle.len() - 1).max(1));
                cycles.push(cycle);
            }
        }
        cycles
    }

    fn successors(&self, vertex: usize) -> Vec<usize> {
        let item = self.item(vertex / 2);
        match (item.kind(), vertex == start(item)) {
            _ if item.is_terminal() => Vec::new(),
            (Kind::Plan, true) => open_targets(item).collect(),
            (Kind::Plan, false) => [start(item)].into_iter().chain(item.tasks().map(end)).collect(),
            (Kind::Task, false) => {
                let held = [status::TODO, status::WAIT].contains(&item.status())
                    && item.plan().open_dependency().is_some();
                open_targets(item).chain(held.then(|| start(item.plan()))).collect()
            }
            _ => Vec::new(),
        }
    }
}

fn end(item: Item) -> usize {
    2 * item.index
}

fn start(plan: Item) -> usize {
    2 * plan.index + 1
}

fn open_targets(item: Item<'_>) -> impl Iterator<Item = usize> {
    item.dependencies()
        .filter_map(|(_, target)| target.found())
        .filter(|target| !target.is_terminal())
        .map(end)
}
