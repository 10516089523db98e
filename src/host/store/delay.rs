//! Holds back what nobody waits for until its push is due, and then sends it though the worker has gone idle.

use std::time::{Duration, Instant};

use crate::domain::board::ledger::Ledger;
use crate::domain::board::pace::Pace;
use crate::domain::time;
use crate::host::remote::{Job, Remotes};
use crate::host::{Result, background, clock, platform};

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

    /// Starts the publisher, or the job that does so later.
    pub fn publish_when_due(&self) -> Result<()> {
        match self.push_due_in(&self.ledger()?) {
            Some(Duration::ZERO) => self.start(Job::Publish).map(drop),
            Some(_) => self.start(Job::Delay).map(drop),
            None => Ok(()),
        }
    }

    /// Whether background jobs seem to end with their command: what an earlier one queued has nobody to push it.
    pub fn jobs_may_die(&self, ledger: &Ledger) -> bool {
        const START_UP: Duration = Duration::from_secs(10);
        let is_left = ledger.queue.first().is_some_and(|op| time::since(clock::now(), op.at) > START_UP);
        // After a failure nobody is meant to, unless that too was a job that could not finish.
        platform::is_in_new_namespace()
            || is_left
                && (ledger.contact.failure().is_none() && ledger.unwritable.is_none() || self.has_tickets())
                && ![Job::Delay, Job::Publish, Job::Refresh].into_iter().any(|job| self.is_running(job))
    }

    /// The detached job.
    pub fn delay(&self) -> Result<()> {
        let mut lock = self.repo.state.lock(&self.lock_name(Job::Delay))?;
        while let Some(outcome) = lock.hold(Duration::from_millis(20), || self.sleep_until_due()) {
            if outcome? {
                return self.refreshed()?.publish(true);
            }
            // What was queued just before we unlocked started nobody.
            if self.delayed_for()?.is_none() {
                break;
            }
        }
        Ok(())
    }

    /// `None` also when another carries the queue: `hook settle`, or after a failure the refresher's own retries.
    fn delayed_for(&self) -> Result<Option<Duration>> {
        if background::is_settling(self.repo) {
            return Ok(None);
        }
        let remotes = self.refreshed()?;
        let ledger = remotes.ledger()?;
        let is_there = self.repo.git_dir.join("HEAD").exists() && ledger.contact.failure().is_none();
        Ok(remotes.push_due_in(&ledger).filter(|_| is_there))
    }

    /// False if nothing is left to push.
    fn sleep_until_due(&self) -> Result<bool> {
        const GLANCE: Duration = Duration::from_millis(100);
        /// `Instant` may stand still while the machine sleeps.
        const LONGEST: Duration = Duration::from_secs(10);
        let changed =
            || self.repo.state.path(self.ledger_file()).metadata().and_then(|file| file.modified()).ok();
        loop {
            let (began, before) = (Instant::now(), changed());
            let wait = match self.delayed_for()? {
                None => return Ok(false),
                Some(Duration::ZERO) if !self.is_running(Job::Publish) => return Ok(true),
                Some(wait) => wait.clamp(GLANCE, LONGEST),
            };
            while began.elapsed() < wait && changed() == before && !background::is_settling(self.repo) {
                std::thread::sleep(GLANCE);
            }
        }
    }
}
