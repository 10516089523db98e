//! Holds back what nobody waits for until its push is due, and then sends it though the worker has gone idle.

use std::time::Duration;

use super::sync::BoardAge;
use crate::domain::board::ledger::Ledger;
use crate::domain::board::pace::Pace;
use crate::domain::time;
use crate::host::jobs::{Job, Request, Task};
use crate::host::remote::Remotes;
use crate::host::{Result, clock, platform};

/// The label of the one request that waits for the next push.
const NEXT_PUSH: &str = "next";

impl Remotes<'_> {
    /// How long until the next push is due. `None` if there is nothing to push.
    pub(super) fn push_due_in(&self, ledger: &Ledger) -> Option<Duration> {
        let index = self.clone_index();
        let pace = Pace {
            ledger,
            terms: &self.terms(ledger),
            clone: &self.clone,
            pushes_per_minute: self.board_policy.pushes_per_minute,
            written: index.refs.iter().map(|(clone, known)| (clone.as_str(), known.written)).collect(),
            has_new_footprints: self.has_new_footprints(),
            shows_footprints: !index.carries(&self.clone, None),
        };
        let wait = self.board_remote().and_then(|_| pace.wait());
        // Nothing may leave later by itself, so it leaves with the command that is running.
        if self.allows_background { wait } else { wait.map(|_| Duration::ZERO) }
    }

    /// Has what waits pushed when that is due.
    pub fn publish_when_due(&self) -> Result<()> {
        match self.push_due_in(&self.ledger()?) {
            Some(Duration::ZERO) => self.request(Task::PublishIfDue),
            Some(wait) => self.publish_after(wait),
            None => Ok(()),
        }
    }

    pub(super) fn publish_after(&self, wait: Duration) -> Result<()> {
        let request = Request::new(self.repo, Task::PublishAfterDelay);
        self.queue_of(Job::Publish).request_after(wait, NEXT_PUSH, request)
    }

    /// One round of the `Publish` job.
    pub fn publish_for(&self, tasks: &[&Task]) -> Result<()> {
        if tasks.contains(&&Task::Publish) {
            return self.publish(BoardAge::Recent);
        }
        let ledger = self.ledger()?;
        match self.push_due_in(&ledger) {
            Some(Duration::ZERO) if tasks.contains(&&Task::PublishIfDue) => self.publish(BoardAge::Recent),
            // After a failure, the refresher's own retries carry the queue.
            Some(_) if ledger.contact.failure().is_some() => Ok(()),
            Some(Duration::ZERO) => self.publish(BoardAge::Old),
            Some(wait) => self.publish_after(wait),
            None => Ok(()),
        }
    }

    /// Whether background jobs seem to end with their command: what an earlier one queued has nobody to push it.
    pub fn jobs_may_die(&self, ledger: &Ledger) -> bool {
        const START_UP: Duration = Duration::from_secs(10);
        let is_left = ledger.queue.first().is_some_and(|op| time::since(clock::now(), op.at) > START_UP);
        let is_somebody_on_it = || {
            self.is_running(Job::Ask)
                || self.is_running(Job::Publish)
                || self.queue_of(Job::Publish).is_timed(NEXT_PUSH)
        };
        // After a failure nobody is meant to, unless that too was a job that could not finish.
        let is_expected = || {
            ledger.contact.failure().is_none() && ledger.unwritable.is_none()
                || self.queue_of(Job::Ask).waiting() > 0
        };
        platform::is_in_new_namespace() || is_left && is_expected() && !is_somebody_on_it()
    }
}
