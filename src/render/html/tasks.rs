//! The tasks, arranged for a page.

use std::collections::BTreeMap;

use super::lists::Folded;
use super::{Page, View};
use crate::domain::tasks::entry::{Entry, Qualifier};
use crate::verbs::look::Holder;

/// The cockpit sends its page again and again, and leaves the tasks past this many to the search.
const LISTED_LIVE: usize = 1000;
/// With more tasks than this, each plan is folded.
const UNFOLDED: usize = 20;

pub struct Plan<'a> {
    pub head: &'a Entry,
    pub tasks: &'a [Entry],
    /// How many of its tasks are in each state.
    pub tally: BTreeMap<&'a str, usize>,
    pub left_out: usize,
    pub is_open: bool,
}

impl<'a> Page<'a> {
    /// Those that have ended come last.
    pub(super) fn plans(&self) -> Vec<Plan<'a>> {
        let mut room = if self.frame.is_live { LISTED_LIVE } else { usize::MAX };
        let mut plans: Vec<_> = self
            .look
            .entries
            .chunk_by(|_, next| next.plan.is_some())
            .filter_map(<[Entry]>::split_first)
            .collect();
        plans.sort_by_key(|(head, _)| head.is_terminal);
        let plan = |(head, all): (&'a Entry, &'a [Entry])| {
            let mut tally = BTreeMap::new();
            all.iter().for_each(|task| *tally.entry(task.state.as_str()).or_default() += 1);
            let tasks = &all[..all.len().min(room)];
            room -= tasks.len();
            Plan {
                head,
                tasks,
                tally,
                left_out: all.len() - tasks.len(),
                is_open: self.look.tasks <= UNFOLDED,
            }
        };
        plans.into_iter().map(plan).collect()
    }

    pub(super) fn folded_gates(&self) -> Folded<&'a Entry> {
        Folded::new(self.gates.iter().copied(), if self.frame.view == View::NeedsHuman { 12 } else { 2 })
    }

    pub(super) fn coming_gates(&self) -> Vec<&'a Entry> {
        self.look.entries.iter().filter(|task| task.is_coming_gate).collect()
    }

    pub(super) fn holder(&self, id: &str) -> Option<&'a Holder> {
        self.look.team.as_ref()?.holders.get(id)
    }

    /// Returns the branch that has landed for the task `id`, if that is on offer all the same.
    pub(super) fn landed_branch(&self, id: &str) -> Option<&'a str> {
        self.look.team.as_ref()?.landed_branches.get(id).map(String::as_str)
    }

    /// The tone and the words for its state.
    pub(super) fn standing(&self, task: &Entry) -> (&'static str, String) {
        let state = &task.state;
        let Some(qualifier) = task.qualifier() else {
            return match task.wait_kind {
                _ if task.plan.is_none() => ("", format!("workplan, {state}")),
                Some(_) => ("ask", state.clone()),
                None if task.is_terminal => ("good", state.clone()),
                None => ("", state.clone()),
            };
        };
        let tone = match qualifier {
            Qualifier::NeedsPerson => "human",
            Qualifier::Unqualified => "bad",
            Qualifier::ForPerson => "",
            Qualifier::Blocked => "caution",
        };
        (tone, format!("{state}: {}", qualifier.words()))
    }
}
