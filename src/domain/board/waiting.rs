//! Operations that wait on their clone's own ref, so that whoever wins the race for the board decides them too.
//!
//! Each clone numbers its operations, and the board counts those that are decided. A list is valid only on the board
//! that its clone saw, with no write of that clone since. So each operation is decided once, whoever gets there first.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::document::{Board, cap, is_plain};
use super::retention::WEEK;
use super::{Edit, Op, Outcome, Refusal, Terms, Wanted, limits};
use crate::domain::time::{self, DAY};
use crate::domain::{CloneId, Unknown, is_default};

const VERSION: u32 = 2;

/// Every clone that has a ref, with what waits there.
pub type CloneLists = BTreeMap<CloneId, Option<Waiting>>;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Waiting {
    version: u32,
    generation: String,
    /// The clone's last write of its own.
    batch: String,
    /// The operations are numbered from the next one on.
    after: u64,
    at: Timestamp,
    #[serde(default)]
    pub operations: Vec<Op>,
}

/// How far a clone's operations are decided.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Decided {
    pub through: u64,
    /// Of the last of them, by id, until their clone shows that it has seen them.
    #[serde(skip_serializing_if = "is_default")]
    pub outcomes: Vec<(String, Outcome)>,
    pub at: Timestamp,
    #[serde(flatten)]
    pub unknown: Unknown,
}

impl Waiting {
    /// An empty list that is valid on `board`. There is none before the board has a generation.
    pub fn on(board: &Board, clone: &CloneId, at: Timestamp) -> Option<Self> {
        (!board.generation.is_empty()).then(|| Self {
            version: VERSION,
            generation: board.generation.clone(),
            batch: board.last_batch(clone).to_owned(),
            after: board.decided.get(clone).map_or(0, |decided| decided.through),
            at,
            operations: Vec::new(),
        })
    }

    /// `None` for what this release might decide otherwise than its writer would, who then does it itself.
    pub fn decode(bytes: &[u8], clone: &CloneId) -> Option<Self> {
        let written: serde_json::Value = serde_json::from_slice(bytes).ok()?;
        let list = Self::deserialize(&written).ok()?;
        let is_sound =
            |op: &Op| op.worker.clone == *clone && op.may_travel() && is_plain(&op.id, limits::NAME);
        (list.version == VERSION
            && list.operations.len() <= limits::WAITING
            && list.operations.iter().all(is_sound)
            && serde_json::to_value(&list).ok()? == written)
            .then_some(list)
    }

    /// For a list whose operations have been converted from an earlier format.
    pub(super) fn in_present_format(self) -> Self {
        Self { version: VERSION, ..self }
    }

    pub fn encode(&self) -> Vec<u8> {
        serde_json::to_vec(self).unwrap_or_default()
    }

    /// Takes off the first `count`, which are decided.
    pub(super) fn advance(&mut self, count: usize) -> Vec<Op> {
        self.after = self.after.saturating_add(count as u64);
        self.operations.drain(..count).collect()
    }
}

impl Op {
    /// Entries that are put back can be as large as the board, and must come before all else of their clone.
    pub(super) fn may_travel(&self) -> bool {
        !matches!(self.edit, Edit::Restore(_) | Edit::Adopt(..) | Edit::Withdraw(_))
    }
}

impl Board {
    fn last_batch(&self, clone: &CloneId) -> &str {
        self.clones.get(clone).map_or("", |mark| &mark.batch)
    }

    /// The outcomes of those of the list's operations that are decided. `None` if the list is void on this board.
    pub(super) fn outcomes_of(&self, clone: &CloneId, list: &Waiting) -> Option<&[(String, Outcome)]> {
        let (through, outcomes) =
            self.decided.get(clone).map_or((0, &[][..]), |decided| (decided.through, &decided.outcomes));
        let count = usize::try_from(through.checked_sub(list.after)?).ok()?;
        let outcomes = &outcomes[outcomes.len().checked_sub(count)?..];
        // A clone that has lost its files gives the same numbers to other operations.
        let are_these =
            list.operations.get(..count)?.iter().map(|op| &op.id).eq(outcomes.iter().map(|(id, _)| id));
        (are_these && list.generation == self.generation && list.batch == self.last_batch(clone))
            .then_some(outcomes)
    }

    /// The clones whose operations are still to be decided, with how many of each list already are.
    pub(super) fn undecided<'l>(
        &self,
        lists: &'l CloneLists,
        terms: &Terms,
    ) -> Vec<(&'l CloneId, &'l Waiting, usize)> {
        let lists = lists.iter().filter_map(|(clone, list)| Some((clone, list.as_ref()?)));
        // Nobody waits for an old list, and the count that voids it does not last for ever.
        let recent = lists.filter(|(_, list)| time::since(terms.now, list.at) < DAY);
        let counted =
            recent.filter_map(|(clone, list)| Some((clone, list, self.outcomes_of(clone, list)?.len())));
        counted.filter(|(_, list, done)| *done < list.operations.len()).collect()
    }

    /// Decides what the others have waiting, unless the document would then be one that no clone reads.
    pub(super) fn decide_waiting(&mut self, lists: &CloneLists, decider: &CloneId, terms: &Terms) {
        let mut others = self.undecided(lists, terms);
        others.retain(|(clone, ..)| *clone != decider);
        if others.is_empty() {
            return;
        }
        others.sort_by_key(|(_, list, done)| list.operations[*done].at);
        let mut board = self.clone();
        for (clone, list, done) in others {
            let new: Vec<_> =
                list.operations[done..].iter().map(|op| (op.id.clone(), board.apply(op, terms))).collect();
            board.clones.entry(clone.clone()).or_default().at = terms.now;
            let decided = board.decided.entry(clone.to_owned()).or_default();
            (decided.through, decided.at) = (decided.through.saturating_add(new.len() as u64), terms.now);
            decided.outcomes.drain(..decided.outcomes.len() - done);
            decided.outcomes.extend(new);
        }
        // Their text has come from the remote, so it is cleaned as the board's is.
        if let Ok(board) = board.encode().and_then(|bytes| Self::decode(&bytes)) {
            *self = board;
        }
    }

    /// A clone's own write decides all that it has waiting, so every list that it has published is void from then on.
    pub(super) fn void_lists_of(&mut self, clone: &CloneId, now: Timestamp) {
        let decided = self.decided.entry(clone.clone()).or_default();
        (decided.through, decided.outcomes, decided.at) = (decided.through.wrapping_add(1), Vec::new(), now);
    }

    /// Whether decisions for `clone` that the `earlier` board had are undone here, or have come out otherwise.
    pub(super) fn has_undone(&self, earlier: &Self, clone: &CloneId, now: Timestamp) -> bool {
        let Some(old) = earlier.decided.get(clone) else { return false };
        let Some(new) = self.decided.get(clone) else { return time::since(now, old.at) < WEEK };
        new.through < old.through
            || new
                .outcomes
                .iter()
                .any(|(id, outcome)| old.outcomes.iter().any(|was| was.0 == *id && was.1 != *outcome))
    }
}

impl Decided {
    /// An outcome is shown to a worker.
    pub(super) fn sanitise(&mut self) {
        let is_shown = |one: &Wanted| is_plain(&one.to_string(), limits::PATH_BYTES);
        for (_, outcome) in &mut self.outcomes {
            match outcome {
                Ok(granted) => granted.retain(is_shown),
                Err(Refusal::NoSession) => {}
                Err(Refusal::Impossible(cause)) => cap(cause, limits::TEXT),
                Err(Refusal::Held(conflicts)) => {
                    conflicts.retain(|conflict| is_shown(&conflict.wanted) && is_shown(&conflict.held));
                    for holder in conflicts.iter_mut().map(|conflict| &mut conflict.holder) {
                        for text in [&mut holder.name, &mut holder.user, &mut holder.intent] {
                            cap(text, limits::INTENT);
                        }
                        if let Some(branch) = &mut holder.in_review {
                            cap(branch, limits::INTENT);
                        }
                    }
                    if conflicts.is_empty() {
                        *outcome = Err(Refusal::Impossible("the board's answer is damaged".to_owned()));
                    }
                }
            }
        }
    }
}
