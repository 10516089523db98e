//! A clone's side of the board: the last document read, and the operations that have yet to reach it.
//!
//! A write is `receive`, `draft`, a push with a lease on `commit`, then `confirm`. If the push fails, the
//! next `receive` shows whether it landed after all; if not, the operations are decided again.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::address::Address;
use super::document::{Board, Mark};
use super::loss::Loss;
use super::op::{Edit, Op, Outcome, SessionUpdate, Worker};
use super::terms::{Corrections, Terms};
use crate::domain::contact::Contact;
use crate::domain::{Oid, time};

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
    pub commit: Option<Oid>,
    pub contact: Contact,
    /// Why the last push was turned away, if the board can be read but not written.
    pub unwritable: Option<String>,
    /// Rises each time the publisher gives up, which ends its callers' wait.
    pub setbacks: u64,
    /// The host refuses forced updates, so each commit needs the last as its parent.
    pub linear: bool,
    /// When this clone last pushed, whatever came of it.
    pub pushed: Option<Timestamp>,
    pub queue: Vec<Op>,
    pub corrections: Corrections,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub loss: Option<Loss>,
    /// The highest count of writes that our mark has had. It goes on rising when the board starts again.
    writes: u64,
    attempts: Vec<Attempt>,
    outcomes: Vec<(Op, Outcome)>,
    /// Entries that look too old to keep, and since when this clone has seen each so.
    overdue: BTreeMap<String, Timestamp>,
}

/// A push that may have landed.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Attempt {
    batch: String,
    base: Option<Oid>,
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
        let mut board = self.known.clone();
        self.queue.iter().for_each(|op| drop(board.apply(op, terms)));
        board.yield_to_sessions();
        board
    }

    pub fn has_written(&self) -> bool {
        self.writes > 0
    }

    /// Aims at another board. Our entries follow; nothing else that we knew holds there.
    pub fn retarget(&mut self, target: &str, clone: &str, terms: &Terms) {
        if self.target == target {
            return;
        }
        let awaited: Vec<Op> = self.queue.extract_if(.., |op| !op.provisional).collect();
        let (entries, outcomes) = (self.view(terms).entries_of(clone), std::mem::take(&mut self.outcomes));
        *self = Self { target: target.to_owned(), outcomes, setbacks: self.setbacks, ..Self::default() };
        self.queue.extend(restoration(entries, clone, terms.now).into_iter().chain(awaited));
    }

    /// Whether the entries of the board that was at `address` are here, or on their way.
    pub fn has_adopted(&self, address: &Address) -> bool {
        let mut queued = self.queue.iter().map(|op| &op.edit);
        self.known.moved_from.contains(address)
            || queued.any(|edit| matches!(edit, Edit::Adopt(from, old) if from == address || old.moved_from.contains(address)))
    }

    /// They were there first, so they go before all that is queued.
    pub fn adopt(&mut self, address: Address, old: Board, clone: &str, now: Timestamp) {
        let place = self.queue.iter().take_while(|op| matches!(op.edit, Edit::Adopt(..))).count();
        self.queue.insert(place, unattended(Edit::Adopt(address, Box::new(old)), clone, now));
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
        if unattended > LONG_QUEUE && self.attempts.is_empty() {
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

    fn rename(&mut self, old: &str, new: &str) {
        let ops =
            self.queue.iter_mut().chain(self.outcomes.iter_mut().map(|(op, _)| op)).map(|op| &mut op.id);
        let decided = self.attempts.iter_mut().flat_map(|attempt| &mut attempt.decisions).map(|(id, ..)| id);
        ops.chain(decided).filter(|id| *id == old).for_each(|id| new.clone_into(id));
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
    pub fn decide_provisionally(&mut self, id: &str, terms: &Terms) -> Option<Outcome> {
        let place = self.queue.iter().position(|op| op.id == id)?;
        let mut board = self.known.clone();
        self.queue[..place].iter().for_each(|op| drop(board.apply(op, terms)));
        let outcome = board.apply(&self.queue[place], terms);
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
    pub fn receive(&mut self, board: Board, commit: Option<Oid>, clone: &str, terms: &Terms) {
        let now = terms.now;
        let writes = |board: &Board| board.clones.get(clone).map_or(0, |mark| mark.writes);
        let batch = board.clones.get(clone).map(|mark| &mark.batch);
        if let Some(landed) = self.attempts.iter().position(|attempt| Some(&attempt.batch) == batch) {
            let attempt = self.attempts.remove(landed);
            self.settle(attempt.decisions, now);
        } else if writes(&board) < writes(&self.known) {
            // A mark is tidied away together with the last of its clone's entries, and those stay gone.
            let mut remembered = self.known.clone();
            remembered.tidy(terms, |_, _| true);
            self.queue.splice(0..0, restoration(remembered.entries_of(clone), clone, now));
        }
        self.writes = self.writes.max(writes(&board));
        self.attempts.retain(|attempt| attempt.base == commit);
        self.correct_clocks(&board, clone, now);
        let watched = std::mem::take(&mut self.overdue);
        board.clone().tidy(&Terms { corrections: self.corrections.clone(), ..terms.clone() }, |_, key| {
            let since = watched.get(&key).map_or(now, |since| now.min(*since));
            self.overdue.insert(key, since);
            false
        });
        let (old, new) = (self.commit.as_ref().map(|_| &self.known), commit.as_ref().map(|_| &board));
        self.loss = Loss::after(self.loss.take(), old, new, clone, terms);
        (self.known, self.commit) = (board, commit);
        self.contact.succeed(now);
    }

    /// A heartbeat that appeared between two of our reads happened between them, whatever date it bears.
    fn correct_clocks(&mut self, board: &Board, clone: &str, now: Timestamp) {
        let earliest =
            self.contact.answered.filter(|_| self.commit.is_some()).unwrap_or(Timestamp::MIN).min(now);
        let open = board.sessions.iter().filter(|session| session.is_open() && session.clone != clone);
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

    /// Decides the whole queue against the known document. `fresh` says that this was read after they were queued.
    pub fn draft(&mut self, clone: &str, batch: &str, fresh: bool, terms: &Terms) -> Draft {
        if self.queue.is_empty() {
            return Draft::Idle;
        }
        let mut board = self.known.clone();
        let decisions =
            self.queue.iter().map(|op| (op.id.clone(), op.provisional, board.apply(op, terms))).collect();
        // While an earlier push may still land, only a write of our own rules that out.
        if board == self.known && self.attempts.is_empty() {
            if !fresh {
                return Draft::NeedsRead;
            }
            self.settle(decisions, terms.now);
            return if self.queue.is_empty() { Draft::Idle } else { Draft::NeedsRead };
        }
        let mark = board.clones.entry(clone.to_owned()).or_default();
        let writes = mark.writes.max(self.writes).saturating_add(1);
        *mark = Mark { writes, batch: batch.to_owned(), at: terms.now, ..mark.clone() };
        let is_watched =
            |key| self.overdue.get(&key).is_some_and(|since| time::since(terms.now, *since) >= terms.lease);
        board.tidy(terms, |owner, key| owner == clone || is_watched(key));
        if board.encode().is_err() {
            board.drop_expired(usize::MAX, terms);
        }
        self.attempts.drain(..self.attempts.len().saturating_sub(ATTEMPTS_KEPT));
        self.attempts.push(Attempt { batch: batch.to_owned(), base: self.commit.clone(), decisions });
        Draft::Push(Box::new(board))
    }

    /// The push of a draft succeeded.
    pub fn confirm(&mut self, board: Board, commit: Option<Oid>, clone: &str, terms: &Terms) {
        self.receive(board, commit, clone, terms);
        self.attempts.clear();
        self.unwritable = None;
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

fn restoration(entries: Board, clone: &str, at: Timestamp) -> Option<Op> {
    (entries != Board::default()).then(|| unattended(Edit::Restore(Box::new(entries)), clone, at))
}

fn unattended(edit: Edit, clone: &str, at: Timestamp) -> Op {
    Op {
        id: crate::domain::digest([format!("{at} {edit:?}")], 16),
        at,
        worker: Worker { clone: clone.to_owned(), ..Worker::default() },
        update: SessionUpdate::default(),
        edit,
        provisional: true,
    }
}
