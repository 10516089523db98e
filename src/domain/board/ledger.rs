//! A clone's side of the board: the last document read, and the operations that have yet to reach it.
//!
//! A write is `receive`, `draft`, a push with a lease on `commit`, then `confirm`. If the push fails, the
//! next `receive` shows whether it landed after all; if not, the operations are decided again.
//!
//! The same push may `publish` them on the clone's own ref. From then on any clone may decide them, so they are
//! neither altered nor settled here, until the board shows their outcomes or that their list is void.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::address::Address;
use super::document::{Board, Mark};
use super::limits;
use super::loss::Loss;
use super::op::{Edit, Op, Outcome, Sighting, Worker};
use super::publish::Submission;
use super::terms::{Corrections, Terms};
use super::waiting::{CloneLists, Waiting};
use crate::domain::WorkId;
use crate::domain::contact::Contact;
use crate::domain::work::Details;
use crate::domain::{CloneId, CommitId, time};

/// Past this, operations that nobody waits for are folded into one.
const LONG_QUEUE: usize = 100;
/// Ends the id of an operation whose caller has given up.
const ABANDONED: char = '!';
const ATTEMPTS_KEPT: usize = 16;
/// How long an outcome waits for a caller who gave up, to run the command again.
const OUTCOME_LIFE: Duration = Duration::from_secs(600);
/// Clocks that differ by less are taken to agree.
const SKEW_TOLERANCE: Duration = Duration::from_secs(60);

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Ledger {
    /// Which board this is: its remote and ref, or empty for one that lives in the clone.
    pub target: String,
    pub known: Board,
    pub commit: Option<CommitId>,
    pub contact: Contact,
    /// Why the last push was turned away, if the board can be read but not written.
    pub unwritable: Option<String>,
    /// The access of the process that was turned away, if it had git settings of its own. The refusal holds only for it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unwritable_under: Option<String>,
    /// Why the document that was last found on the remote cannot be read. `known` is then an earlier one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unreadable: Option<String>,
    /// Rises each time the publisher gives up, which ends its callers' wait.
    pub setbacks: u64,
    /// The host refuses forced updates, so each commit needs the last as its parent.
    pub linear: bool,
    /// When this clone last pushed, whatever came of it.
    pub pushed: Option<Timestamp>,
    pub queue: Vec<Op>,
    /// What this clone knows of its own work and does not publish.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub details: BTreeMap<WorkId, Details>,
    /// It has just been read from an earlier release's file, and `withdraw_earlier` has yet to run.
    #[serde(skip)]
    pub(super) is_converted: bool,
    pub corrections: Corrections,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub loss: Option<Loss>,
    /// The highest count of writes that our mark has had. It goes on rising when the board starts again.
    pub(super) writes: u64,
    pub(super) attempts: Vec<Attempt>,
    /// What others may find on the clone's ref, and each of those operations' present ids. They head the queue.
    pub(super) waiting: Option<Waiting>,
    pub(super) waiting_ids: Vec<String>,
    pub(super) outcomes: Vec<(Op, Outcome)>,
    /// Entries that look too old to keep, and since when this clone has seen each so.
    pub(super) overdue: BTreeMap<String, Timestamp>,
}

/// A push that may have landed.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Attempt {
    batch: String,
    base: Option<CommitId>,
    /// Each operation's id, whether it was provisional when it was decided, and the decision.
    decisions: Vec<(String, bool, Outcome)>,
}

pub enum Draft {
    /// Nothing is queued.
    Idle,
    /// The queue changes nothing, which is its outcome only if the document is fresh.
    NeedsRead,
    Push(Box<Board>),
}

impl Ledger {
    /// The board as it will be if every queued operation lands.
    pub fn view(&self, terms: &Terms) -> Board {
        Self { known: self.known.clone(), queue: self.queue.clone(), ..Self::default() }.into_view(terms)
    }

    pub fn into_view(mut self, terms: &Terms) -> Board {
        self.queue.iter().for_each(|op| drop(self.known.apply(op, terms)));

        self.known
    }

    pub fn has_written(&self) -> bool {
        self.writes > 0
    }

    /// Aims at another board. Our entries follow; nothing else that we knew holds there.
    pub fn retarget(&mut self, target: &str, clone: &CloneId, terms: &Terms) {
        if self.target == target {
            return;
        }
        let awaited: Vec<Op> = self.queue.extract_if(.., |op| !op.provisional).collect();
        let mut entries = self.view(terms).entries_of(clone);
        // A board that lives in the clone shows all names, and one on a remote must not.
        if self.target.is_empty() && entries != Board::default() {
            entries.unscreened.insert(clone.clone());
        }
        let outcomes = std::mem::take(&mut self.outcomes);
        let details = std::mem::take(&mut self.details);
        *self = Self {
            target: target.to_owned(),
            outcomes,
            details,
            is_converted: self.is_converted,
            setbacks: self.setbacks,
            ..Self::default()
        };
        self.queue.extend(restoration(entries, clone, terms.now).into_iter().chain(awaited));
    }

    /// Whether the entries of the board that was at `address` are here, or on their way.
    pub fn has_adopted(&self, address: &Address) -> bool {
        let mut queued = self.queue.iter().map(|op| &op.edit);
        self.known.moved_from.contains(address)
            || queued.any(|edit| matches!(edit, Edit::Adopt(from, old) if from == address || old.moved_from.contains(address)))
    }

    /// They were there first, so they go before all that is queued.
    pub fn adopt(&mut self, address: Address, old: Board, clone: &CloneId, now: Timestamp) {
        let place = self.queue.iter().take_while(|op| matches!(op.edit, Edit::Adopt(..))).count();
        self.queue.insert(place, unattended(Edit::Adopt(address, Box::new(old)), clone, now));
    }

    /// Keeps the details of a `submission`, and queues its operation. Returns the id to wait for.
    pub fn submit(&mut self, submission: Submission, terms: &Terms) -> Option<String> {
        self.details.extend(submission.details);
        submission.op.map(|op| self.enqueue(op, terms))
    }

    /// Queues `op` and returns the id to wait for: that of an equal operation whose caller gave up, if there is one.
    pub fn enqueue(&mut self, op: Op, terms: &Terms) -> String {
        if self.queue.iter().any(|queued| queued.id == op.id) {
            return op.id;
        }
        let is_same = |earlier: &&Op| {
            !earlier.provisional && (&earlier.worker.id, &earlier.edit) == (&op.worker.id, &op.edit)
        };
        let reserves = matches!(&op.edit, Edit::Claim(claim) if claim.next.is_some());
        let abandoned = self.outcomes.iter().map(|(earlier, _)| earlier).chain(&self.queue);
        if let Some(earlier) =
            abandoned.filter(|earlier| reserves && earlier.id.ends_with(ABANDONED)).find(is_same)
        {
            let (old, new) = (earlier.id.clone(), op.id);
            self.rename(&old, &new);
            return new;
        }
        let is_unattended = |queued: &&Op| queued.provisional || time::since(op.at, queued.at) > OUTCOME_LIFE;
        let unattended = self.queue.iter().take_while(is_unattended).count();
        if unattended > LONG_QUEUE && !self.may_land() && self.waiting_ids.len() <= unattended {
            // Whatever another clone makes of them, the entries that are put back replace it.
            self.forget_waiting();
            let mut board = self.known.clone();
            self.queue.drain(..unattended).for_each(|queued| drop(board.apply(&queued, terms)));
            board.tidy(terms, |_, _| true);
            self.queue.splice(0..0, restoration(board.entries_of(&op.worker.clone), &op.worker.clone, op.at));
        }
        let id = op.id.clone();
        self.queue.push(op);
        id
    }

    /// The caller stops waiting. Running the same command again adopts the operation, so it takes no second number.
    pub fn abandon(&mut self, id: &str) {
        self.rename(id, &format!("{id}{ABANDONED}"));
    }

    /// Takes a queued operation back. Returns false, and abandons it, if it has left the clone and may yet be decided.
    pub fn take_back(&mut self, id: &str) -> bool {
        let is_listed = self.waiting_ids.iter().any(|listed| listed == id);
        let mut pushed = self.attempts.iter().flat_map(|attempt| &attempt.decisions);
        if is_listed || pushed.any(|(decided, ..)| decided == id) {
            self.abandon(id);
            return false;
        }
        self.queue.retain(|op| op.id != id);
        true
    }

    fn rename(&mut self, old: &str, new: &str) {
        let ops =
            self.queue.iter_mut().chain(self.outcomes.iter_mut().map(|(op, _)| op)).map(|op| &mut op.id);
        let decided = self.attempts.iter_mut().flat_map(|attempt| &mut attempt.decisions).map(|(id, ..)| id);
        ops.chain(decided)
            .chain(&mut self.waiting_ids)
            .filter(|id| *id == old)
            .for_each(|id| new.clone_into(id));
    }

    /// The outcomes that callers are waiting for.
    pub fn collect_awaited(&mut self) -> Vec<(String, Outcome)> {
        let awaited = self.outcomes.extract_if(.., |(op, _)| !op.id.ends_with(ABANDONED));
        awaited.map(|(op, outcome)| (op.id, outcome)).collect()
    }

    pub fn collect(&mut self, id: &str) -> Option<Outcome> {
        self.outcomes.extract_if(.., |(op, _)| op.id == id).last().map(|(_, outcome)| outcome)
    }

    /// Decides a queued operation here and now. If it is granted, it stays queued as provisional.
    /// `None` if it is not queued, or if another clone may yet grant what would be refused here.
    pub fn decide_provisionally(&mut self, id: &str, terms: &Terms) -> Option<Outcome> {
        let place = self.queue.iter().position(|op| op.id == id)?;
        let mut board = self.known.clone();
        self.queue[..place].iter().for_each(|op| drop(board.apply(op, terms)));
        let outcome = board.apply(&self.queue[place], terms);
        let place = match (self.waiting_ids.iter().any(|waiting| waiting == id), &outcome) {
            (false, _) => place,
            (true, Err(_)) => {
                self.abandon(id);
                return None;
            }
            (true, Ok(_)) if !self.queue[place].edit.is_exclusive() => return Some(outcome),
            // It stays as it was published, and a second one asks for what the worker is told.
            (true, Ok(_)) => {
                self.queue.push(Op { id: crate::domain::digest([id], 16), ..self.queue[place].clone() });
                self.queue.len() - 1
            }
        };
        let Ok(granted) = &outcome else {
            self.queue.remove(place);
            return Some(outcome);
        };
        let op = &mut self.queue[place];
        op.provisional = true;
        // The worker has been told a number, so that number is what must be asked for.
        if let Edit::Claim(claim) = &mut op.edit {
            (claim.wanted, claim.next) = (granted.clone(), None);
        }
        Some(outcome)
    }

    /// Takes in the document that the remote holds at `commit`.
    pub fn receive(&mut self, board: Board, commit: Option<CommitId>, clone: &CloneId, terms: &Terms) {
        let now = terms.now;
        let writes = |board: &Board| board.clones.get(clone).map_or(0, |mark| mark.writes);
        let batch = board.clones.get(clone).map(|mark| &mark.batch);
        let landed = self.attempts.extract_if(.., |attempt| Some(&attempt.batch) == batch).last();
        let is_rewound = writes(&board) < writes(&self.known) || board.has_undone(&self.known, clone, now);
        let lost = is_rewound.then(|| {
            // A mark is tidied away together with the last of its clone's entries, and those stay gone.
            let mut remembered = self.known.clone();
            remembered.tidy(terms, |_, _| true);
            restoration(remembered.entries_of(clone), clone, now)
        });
        match (lost.flatten(), landed) {
            // It replaces whatever has been made of the queue there, which is then decided again.
            (Some(restoration), _) => {
                self.queue.insert(0, restoration);
                self.forget_waiting();
            }
            (None, Some(attempt)) => {
                self.settle(attempt.decisions, now);
                self.forget_waiting();
            }
            (None, None) => self.settle_waiting(&board, clone, now),
        }
        self.writes = self.writes.max(writes(&board)).max(board.decided.contains_key(clone).into());
        self.correct_clocks(&board, clone, now);
        let watched = std::mem::take(&mut self.overdue);
        let mut watch = |key: String| {
            let since = watched.get(&key).map_or(now, |since| now.min(*since));
            self.overdue.insert(key, since);
            false
        };
        let (mut tidied, terms) =
            (board.clone(), Terms { corrections: self.corrections.clone(), ..terms.clone() });
        tidied.tidy(&terms, |_, key| watch(key));
        tidied.forget_decided(|_| false, &terms, watch);
        let (old, new) = (self.commit.as_ref().map(|_| &self.known), commit.as_ref().map(|_| &board));
        self.loss = Loss::after(self.loss.take(), old, new, clone, &terms);
        (self.known, self.commit) = (board, commit);
        self.confirm_known(now);
    }

    /// Records that the remote holds the known document.
    pub fn confirm_known(&mut self, now: Timestamp) {
        self.unreadable = None;
        self.contact.succeed(now);
    }

    /// A heartbeat that appeared between two of our reads happened between them, whatever date it bears.
    fn correct_clocks(&mut self, board: &Board, clone: &CloneId, now: Timestamp) {
        let earliest =
            self.contact.answered.filter(|_| self.commit.is_some()).unwrap_or(Timestamp::MIN).min(now);
        let open = board.sessions.iter().filter(|session| session.is_open() && session.clone != *clone);
        let corrections = open.filter_map(|session| {
            let is_news = self.known.open_session(&session.id).is_none_or(|known| known.seen != session.seen);
            let earlier = self.corrections.get(&session.id).filter(|(stated, _)| *stated == session.seen);
            let corrected = match earlier {
                Some(&(_, corrected)) => corrected.min(now),
                None if session.seen > now => now,
                None if is_news && time::since(earliest, session.seen) > SKEW_TOLERANCE => earliest,
                None => return None,
            };
            Some((session.id.clone(), (session.seen, corrected)))
        });
        self.corrections = corrections.collect();
    }

    /// Decides the whole queue against the known document, and then what the others have waiting. `fresh` says that
    /// the document was read after the operations were queued.
    pub fn draft(
        &mut self,
        clone: &CloneId,
        batch: &str,
        fresh: bool,
        lists: &CloneLists,
        terms: &Terms,
    ) -> Draft {
        if self.queue.is_empty() {
            return Draft::Idle;
        }
        let mut board = self.known.clone();
        let decisions =
            self.queue.iter().map(|op| (op.id.clone(), op.provisional, board.apply(op, terms))).collect();
        // While an earlier push may still land, or another clone decide, only a write of our own rules that out.
        if board == self.known && !self.known.is_of_old_format && !self.may_land() && self.waiting.is_none() {
            if !fresh {
                return Draft::NeedsRead;
            }
            self.settle(decisions, terms.now);
            return if self.queue.is_empty() { Draft::Idle } else { Draft::NeedsRead };
        }
        board.is_of_old_format = false;
        board.decide_waiting(lists, clone, terms);
        board.void_lists_of(clone, terms.now);
        if board.generation.is_empty() {
            batch.clone_into(&mut board.generation);
        }
        let mark = board.clones.entry(clone.to_owned()).or_default();
        // Above that of any push still on its way, so that it shows if one lands on a board that was rewound.
        let writes = mark.writes.max(self.writes).saturating_add(self.attempts.len() as u64 + 1);
        *mark = Mark { writes, batch: batch.to_owned(), at: terms.now, ..mark.clone() };
        let is_watched =
            |key| self.overdue.get(&key).is_some_and(|since| time::since(terms.now, *since) >= terms.lease);
        board.tidy(terms, |owner, key| owner == clone.as_str() || is_watched(key));
        board.forget_decided(|clone| lists.contains_key(clone), terms, is_watched);
        if board.encode().is_err() {
            board.drop_expired(usize::MAX, terms);
        }
        self.attempts.drain(..self.attempts.len().saturating_sub(ATTEMPTS_KEPT));
        self.attempts.push(Attempt { batch: batch.to_owned(), base: self.commit.clone(), decisions });
        Draft::Push(Box::new(board))
    }

    /// Adds as much of the queue to the clone's list as may travel. Returns the ids of what is new there.
    pub fn publish(&mut self, clone: &CloneId, now: Timestamp) -> Vec<String> {
        let (listed, list) =
            (self.waiting_ids.len(), self.waiting.take().or_else(|| Waiting::on(&self.known, clone, now)));
        let Some(mut list) = list else { return Vec::new() };
        if self.is_withdrawing() {
            self.waiting = Some(list).filter(|list| !list.operations.is_empty());
            return Vec::new();
        }
        let new = self.queue.iter().take_while(|op| op.may_travel()).take(limits::WAITING).skip(listed);
        list.operations.extend(new.clone().cloned());
        self.waiting_ids.extend(new.map(|op| op.id.clone()));
        let ids = list.operations[listed..].iter().map(|op| op.id.clone()).collect();
        self.waiting = Some(list).filter(|list| !list.operations.is_empty());
        ids
    }

    /// The push that was to bring these to the clone's ref certainly did not.
    pub fn unpublish(&mut self, ids: &[String]) {
        if let Some(list) = &mut self.waiting {
            list.operations.retain(|op| !ids.contains(&op.id));
            self.waiting_ids.truncate(list.operations.len());
        }
        self.waiting.take_if(|list| list.operations.is_empty());
    }

    pub fn waiting(&self) -> Option<&Waiting> {
        self.waiting.as_ref()
    }

    /// All that have lost a race see the same lists, so the first of them can write for the rest. This is how many come
    /// before `clone`; none if it has no list there.
    pub fn place_in_line(&self, clone: &CloneId, lists: &CloneLists, terms: &Terms) -> usize {
        self.known.undecided(lists, terms).iter().position(|(owner, ..)| *owner == clone).unwrap_or(0)
    }

    /// An attempt on another commit is remembered all the same, since the ref may be put back there.
    fn may_land(&self) -> bool {
        self.attempts.iter().any(|attempt| attempt.base == self.commit)
    }

    fn forget_waiting(&mut self) {
        (self.waiting, self.waiting_ids) = (None, Vec::new());
    }

    fn settle_waiting(&mut self, board: &Board, clone: &CloneId, now: Timestamp) {
        let Some(list) = &mut self.waiting else { return };
        let Some(outcomes) = board.outcomes_of(clone, list) else { return self.forget_waiting() };
        let decided = list.advance(outcomes.len()).into_iter().zip(self.waiting_ids.drain(..outcomes.len()));
        let decisions = decided
            .zip(outcomes)
            .map(|((op, id), (_, outcome))| (id, op.provisional, outcome.clone()))
            .collect();
        self.waiting.take_if(|list| list.operations.is_empty());
        self.settle(decisions, now);
    }

    /// Queues a write that says nothing.
    pub fn probe(&mut self, clone: &CloneId, now: Timestamp) {
        self.queue.push(unattended(Edit::Probe, clone, now));
    }

    /// The push of a draft succeeded.
    pub fn confirm(&mut self, board: Board, commit: Option<CommitId>, clone: &CloneId, terms: &Terms) {
        self.receive(board, commit, clone, terms);
        self.attempts.clear();
        self.unwritable = None;
        self.unwritable_under = None;
        if self.queue.is_empty() {
            self.details.retain(|id, _| self.known.work(id).is_some_and(|work| work.clone == *clone));
        }
    }

    /// The push of `batch` certainly did not land.
    pub fn withdraw(&mut self, batch: &str) {
        self.attempts.retain(|attempt| attempt.batch != batch);
    }

    fn settle(&mut self, decisions: Vec<(String, bool, Outcome)>, now: Timestamp) {
        for (id, was_provisional, outcome) in decisions {
            let Some(place) = self.queue.iter().position(|op| op.id == id) else { continue };
            match self.queue[place].provisional {
                // Its caller was told "yes, for now" in the meantime, so it is decided again on those terms.
                true if !was_provisional && outcome.is_err() => {}
                true => drop(self.queue.remove(place)),
                false => self.outcomes.push((self.queue.remove(place), outcome)),
            }
        }
        self.outcomes.retain(|(op, _)| !op.id.ends_with(ABANDONED) || time::since(now, op.at) < OUTCOME_LIFE);
    }
}

fn restoration(entries: Board, clone: &CloneId, at: Timestamp) -> Option<Op> {
    (entries != Board::default()).then(|| unattended(Edit::Restore(Box::new(entries)), clone, at))
}

pub(super) fn unattended(edit: Edit, clone: &CloneId, at: Timestamp) -> Op {
    Op {
        id: crate::domain::digest([format!("{at} {edit:?}")], 16),
        at,
        worker: Worker { clone: clone.to_owned(), ..Worker::default() },
        sighting: Sighting::default(),
        edit,
        provisional: true,
    }
}
