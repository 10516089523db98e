//! When the board is read and written. Whoever holds the lock pushes the whole queue at once.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use super::publisher::Publisher;
use crate::domain::facts::listing::CloneRefs;
use crate::domain::{CommitId, time};
use crate::host::jobs::{Job, Task};
use crate::host::remote::Remotes;
use crate::host::{Error, Result, clock};

/// What a listing showed of the board's ref, and of the clones' unless those have been read since.
pub enum ListedBoard {
    Unasked,
    At(Option<CommitId>, Option<CloneRefs>),
}

/// How long ago a push was prepared.
#[derive(PartialEq)]
pub(super) enum BoardAge {
    Recent,
    /// The board has probably moved since.
    Old,
}

impl Remotes<'_> {
    /// Reads the board, and publishes what is due.
    pub fn sync_board(&self, sight: ListedBoard, deadline: Instant) -> Result<()> {
        self.exchange(sight, deadline, true)
    }

    pub fn read_board(&self, sight: ListedBoard, deadline: Instant) -> Result<()> {
        self.exchange(sight, deadline, false)
    }

    fn exchange(&self, sight: ListedBoard, deadline: Instant, may_write: bool) -> Result<()> {
        let Some(remote) = self.board_remote() else { return Ok(()) };
        let (is_fresh, due_in, answers) = self.update_ledger(|ledger, terms| {
            let is_fresh = matches!(&sight, ListedBoard::At(commit, _) if *commit == ledger.commit)
                && self.unadopted(ledger).is_none();
            if is_fresh {
                ledger.confirm_known(terms.now);
            }
            (is_fresh, self.push_due_in(ledger).filter(|_| may_write), ledger.contact.answers)
        })?;
        let has_clones = || match &sight {
            ListedBoard::At(_, Some(listed)) if self.reads_clone_refs() => {
                self.clone_index().agrees_with(listed)
            }
            _ => true,
        };
        if let Some(wait) = due_in.filter(|wait| !wait.is_zero()) {
            self.publish_after(wait)?;
        }
        let (may_write, must_read) = (due_in == Some(Duration::ZERO), !is_fresh || !has_clones());
        if !must_read && !may_write {
            return Ok(());
        }
        let queue = self.queue_of(Job::Publish);
        while Instant::now() < deadline {
            let work = || Publisher::new(self, remote, deadline)?.run(must_read, may_write);
            if let Some(outcome) = queue.exclusively(Duration::from_millis(20), work)? {
                return self.after_publishing(outcome);
            }
            // The publisher at work reads the board for us.
            if (is_fresh || self.ledger()?.contact.answers != answers) && has_clones() {
                break;
            }
        }
        Ok(())
    }

    /// Pushes all that waits, due or not. The caller has the lock of the `Publish` job.
    pub(super) fn publish(&self, age: BoardAge) -> Result<()> {
        let Some(remote) = self.board_remote().filter(|_| self.may_contact()) else { return Ok(()) };
        let work = || {
            // Pushing on what we know saves a read, unless we have reason to doubt it.
            let is_doubtful = self.update_ledger(|ledger, _| {
                !ledger.queue.is_empty()
                    && (age == BoardAge::Old
                        || ledger.contact.vouch(Some(()), None).observed().is_none()
                        || self.unadopted(ledger).is_some())
            })?;
            Publisher::new(self, remote, Instant::now() + self.patience)?.run(is_doubtful, true)
        };
        self.after_publishing(work())
    }

    /// Workers that start together arrive together. While several of this clone are at it, the batch is given time to
    /// fill, for as long as more keep coming. A lone worker is never held up. Returns whether it waited.
    pub(super) fn gather(&self) -> Result<bool> {
        const GLANCE: Duration = Duration::from_millis(100);
        const LULL: Duration = Duration::from_millis(600);
        let (ledger, now, began) = (self.ledger()?, clock::now(), Instant::now());
        let own = ledger.known.sessions.iter().filter(|session| session.clone == self.clone);
        let recent = own.filter(|session| time::since(now, session.seen) < self.gathering).count();
        let (mut arrived, mut last_arrival) = (HashSet::new(), began);
        arrived.extend(ledger.queue.into_iter().filter(|op| !op.provisional).map(|op| op.id));
        let mut has_waited = false;
        loop {
            let (before, are_asking) = (arrived.len(), self.queue_of(Job::Ask).waiting() > 1);
            arrived.extend(self.handed_in());
            if are_asking || arrived.len() > before {
                last_arrival = Instant::now();
            }
            let is_rush = arrived.len() > 1 || !arrived.is_empty() && (recent > 2 || are_asking);
            let lull = if are_asking || arrived.len() > 2 { LULL } else { 2 * GLANCE };
            if !is_rush || last_arrival.elapsed() >= lull || began.elapsed() + GLANCE > self.gathering {
                if has_waited {
                    // The callers' time has gone into this, so they wait on as for a slow answer.
                    self.note_answer(began);
                }
                return Ok(has_waited);
            }
            std::thread::sleep(GLANCE);
            has_waited = true;
        }
    }

    fn after_publishing(&self, outcome: Result<bool>) -> Result<()> {
        match outcome {
            Ok(true) if !self.handed_in().is_empty() => self.request(Task::Publish),
            Ok(true) => self.refreshed()?.publish_when_due(),
            Ok(false) => Ok(()),
            Err(error) => self.update_ledger(|ledger, terms| {
                self.note_failure(&error.to_string());

                ledger.contact.fail(error.to_string(), terms.now);
                ledger.setbacks += 1;
                if let Error::UnreadableBoard(cause) = error {
                    ledger.unreadable = Some(cause);
                }
            }),
        }
    }
}
