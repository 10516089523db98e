//! The caller's side of a write: queue an operation, and learn its outcome.

use std::time::Duration;

use super::mailbox::Delivery;
use crate::domain::board::ledger::{Draft, Ledger};
use crate::domain::board::publish::Submission;
use crate::domain::board::waiting::CloneLists;
use crate::domain::board::{Outcome, Terms};
use crate::domain::facts::source::Authority;
use crate::host::cancel::Cancel;
use crate::host::jobs::{Job, Task};
use crate::host::remote::Remotes;
use crate::host::{Error, Result, trace};

/// A hook never waits long for our own lock.
const HOOK_PATIENCE: Duration = Duration::from_millis(250);

#[derive(Debug)]
pub enum Submitted {
    /// The board has it, or refused it.
    Settled(Outcome),
    /// Decided on what this clone knows. If granted, it binds the clone and is published at the next contact.
    Provisional(Outcome),
    /// The remote answers, but the race was not decided in time.
    Contested,
}

impl Remotes<'_> {
    /// With no `patience`, the remote is known to be absent and is not waited for. Nothing is queued for a board that
    /// cannot be read.
    pub fn submit(
        &self,
        submission: Submission,
        patience: Option<Duration>,
        cancel: &Cancel,
    ) -> Result<Submitted> {
        let _span = trace::span(|| "writing the board".to_owned());
        let lost = || {
            Error::Other("the operation was lost from this clone's queue; run the command again".to_owned())
        };
        if let Some(cause) = self.ledger()?.unreadable {
            return Err(Error::UnreadableBoard(cause));
        }
        let op = submission.op.as_ref().ok_or_else(lost)?;
        let (id, is_exclusive) = (op.id.clone(), op.edit.is_exclusive());
        if self.board == Some(Authority::Local) {
            let outcome = self.update_ledger(|ledger, terms| {
                let id = ledger.submit(submission, terms).unwrap_or(id);
                self.settle_locally(ledger, terms);
                ledger.collect(&id)
            });
            return outcome?.map(Submitted::Settled).ok_or_else(lost);
        }
        let Some(patience) = patience.filter(|_| self.board_remote().is_some()) else {
            let decided = self.update_ledger(|ledger, terms| {
                let id = ledger.submit(submission, terms).unwrap_or(id);
                self.conclude(ledger, &id, terms, false)
            });
            return decided?;
        };
        let mut delivery = None;
        self.hand_in(&id, &submission)?;
        let was_answered = self.await_publisher(patience, cancel, || {
            delivery = self.pick_up(&id);
            Ok(delivery.is_some())
        })?;
        if let Some(Delivery(Some(outcome))) = delivery {
            return Ok(Submitted::Settled(outcome));
        }
        let decided = self.refreshed()?.update_ledger(|ledger, terms| match self.pick_up(&id) {
            Some(Delivery(Some(outcome))) => Ok(Submitted::Settled(outcome)),
            _ if !was_answered && is_exclusive => {
                ledger.abandon(&id);
                Ok(Submitted::Contested)
            }
            _ => self.conclude(ledger, &id, terms, ledger.contact.failure().is_none()),
        });
        if decided.as_ref().is_err_and(|fault| !matches!(fault, Error::Busy)) {
            // The caller is told that nothing was recorded.
            self.clear_handed_in(&[id]);
        }
        decided?
    }

    /// Ends the wait for the operation `id`, with the board's outcome or else with this clone's own.
    fn conclude(&self, ledger: &mut Ledger, id: &str, terms: &Terms, is_verified: bool) -> Result<Submitted> {
        if let Some(outcome) = ledger.collect(id) {
            return Ok(Submitted::Settled(outcome));
        }
        if let Some(cause) = ledger.unreadable.clone() {
            return if ledger.take_back(id) {
                Err(Error::UnreadableBoard(cause))
            } else {
                Ok(Submitted::Contested)
            };
        }
        let terms = Terms { only_clone: (!is_verified).then(|| self.clone.clone()), ..terms.clone() };
        Ok(ledger.decide_provisionally(id, &terms).map_or(Submitted::Contested, Submitted::Provisional))
    }

    /// Queues what nobody waits for. It leaves with the next write.
    pub fn queue(&self, submissions: Vec<Submission>) -> Result<()> {
        self.repo.state.exclusively(HOOK_PATIENCE, || {
            self.update_ledger_locked(|ledger, terms| {
                for mut submission in submissions {
                    submission.op.iter_mut().for_each(|op| op.provisional = true);
                    ledger.submit(submission, terms);
                }
                if self.board == Some(Authority::Local) {
                    self.settle_locally(ledger, terms);
                }
            })
        })
    }

    /// Has all that waits pushed now, due or not, and waits until `is_done` or the publisher gives up.
    pub fn publish_within(
        &self,
        patience: Duration,
        cancel: &Cancel,
        is_done: impl Fn(&Ledger) -> bool,
    ) -> Result<()> {
        let setbacks = self.ledger()?.setbacks;
        let is_over = || self.ledger().map(|ledger| is_done(&ledger) || ledger.setbacks != setbacks);
        self.await_publisher(patience, cancel, is_over).map(drop)
    }

    fn await_publisher(
        &self,
        patience: Duration,
        cancel: &Cancel,
        is_done: impl FnMut() -> Result<bool>,
    ) -> Result<bool> {
        self.await_job(
            &self.queue_of(Job::Publish),
            || self.request(Task::Publish),
            patience,
            cancel,
            is_done,
        )
    }

    /// With no remote, the state lock is the compare-and-swap.
    fn settle_locally(&self, ledger: &mut Ledger, terms: &Terms) {
        if let Draft::Push(board) =
            ledger.draft(&self.clone, &crate::host::identity::unique(), true, &CloneLists::new(), terms)
        {
            ledger.confirm(*board, None, &self.clone, terms);
        }
    }
}
