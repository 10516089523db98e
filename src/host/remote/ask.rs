//! The caller's side: leave a request for the `Ask` job, and wait no longer than allowed.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::Remotes;
use crate::domain::BranchName;
use crate::domain::contact::Contact;
use crate::domain::{fingerprint, time};
use crate::host::cancel::Cancel;
use crate::host::jobs::{Job, Queue, Request, Task};
use crate::host::{Result, clock, trace};

/// A colleague's commit is published within this time, if that clone has been quiet.
const PUBLISHED_WITHIN: Duration = Duration::from_secs(10);
/// Follow-ups are this far apart. With `PUBLISHED_WITHIN`, each comes within a minute of its commit.
const FOLLOW_UP_SECONDS: u64 = 45;
/// Commits this close together share one request, so that a run of them writes few files.
const SHARED_SECONDS: u64 = 5;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum AskOutcome {
    /// The refresher finished, with the remote's answer or its failure.
    Served,
    /// Time ran out, but the remote had begun to answer: it is slow, not absent.
    Slow,
    Silent,
}

impl<'a> Remotes<'a> {
    /// Worktrees that name different trunks do not ask or publish for each other.
    pub fn queue_of(&self, job: Job) -> Queue<'a> {
        match job {
            Job::Ask | Job::Publish => Queue::keyed(&self.repo.state, job, &self.key),
            Job::Fetch | Job::Look => Queue::of(&self.repo.state, job),
        }
    }

    pub fn is_running(&self, job: Job) -> bool {
        self.queue_of(job).is_running()
    }

    /// Has `task` done in the background, unless it needs a remote that may not be contacted now.
    pub fn request(&self, task: Task) -> Result<()> {
        if task.job() == Job::Look || self.may_contact() {
            self.queue_of(task.job()).request(&Request::new(self.repo, task))?;
        }
        Ok(())
    }

    /// git writes here when the remote first speaks.
    pub(super) fn contact_trace(&self) -> PathBuf {
        self.repo.state.path(format!("contact-{}.log", self.key))
    }

    pub fn ask_in_background(&self) -> Result<()> {
        if self.allows_background && !self.is_running(Job::Ask) {
            self.request(Task::AskAndSurvey)?;
        }
        Ok(())
    }

    /// Has the remote asked once more within a minute. A colleague may have committed just before this worker, who
    /// should hear of that by the next commit.
    pub fn follow_up(&self) -> Result<()> {
        let published = clock::now() + PUBLISHED_WITHIN;
        // Commits share the next of the clone's slots. Each clone has its own, so that they do not all ask at once.
        let offset = fingerprint(&self.clone) % FOLLOW_UP_SECONDS;
        let second = published.as_second().unsigned_abs() + offset;
        let until_next = |period: u64| Duration::from_secs(second.next_multiple_of(period) - second);
        let label = second.div_ceil(SHARED_SECONDS).to_string();
        let queue = self.queue_of(Job::Ask);
        if queue.is_timed(&label) {
            return Ok(());
        }
        let request = Request::new(self.repo, Task::FollowUp(published + until_next(SHARED_SECONDS)));
        queue.request_after(PUBLISHED_WITHIN + until_next(FOLLOW_UP_SECONDS), &label, request)
    }

    /// Waits for an answer to a question that is asked after this call began.
    pub fn ask(
        &self,
        patience: Duration,
        branch: Option<&BranchName>,
        cancel: &Cancel,
    ) -> Result<AskOutcome> {
        let _span = trace::span(|| "waiting for the refresher".to_owned());
        let before =
            (self.observation().contact.answers, self.ledger().map_or(0, |ledger| ledger.contact.answers));
        let queue = self.queue_of(Job::Ask);
        let request = Request::new(self.repo, Task::Ask(branch.cloned()));
        let mut ticket = queue.leave(&request)?;
        let began = Instant::now();
        let is_served = || {
            // A refresher that had no network of its own has not asked for us.
            if !ticket.exists() && self.observation().contact.has_failed_elsewhere() {
                ticket = queue.leave(&request)?;
            }
            Ok(!ticket.exists())
        };
        if self.await_job(&queue, || queue.start(), patience, cancel, is_served)? {
            return Ok(AskOutcome::Served);
        }
        let has_spoken =
            fs::read_to_string(self.contact_trace()).is_ok_and(|trace| trace.contains("negotiated-version"));
        // Silence says nothing before the time that the last answer took.
        let observation = self.observation();
        let traced = self.contact_trace().metadata().and_then(|trace| trace.modified()).ok();
        let unanswered = traced.filter(|_| self.is_running(Job::Ask)).and_then(|at| at.elapsed().ok());
        let is_early = began.elapsed().max(unanswered.unwrap_or_default())
            < observation.round_trip.mul_f64(1.25)
            && observation.contact.failure().is_none()
            && !observation.contact.is_older_than(self.max_age, clock::now())
            && !self.was_rerouted(&observation);
        let answer = if has_spoken || is_early { AskOutcome::Slow } else { AskOutcome::Silent };
        if !cancel.is_cancelled() {
            self.record_timeout(patience, &ticket, before, answer)?;
        }
        Ok(answer)
    }

    /// A caller's timeout counts as a failure until the refresher succeeds. But what a remote said lately still holds
    /// while it is slow to say it again.
    fn record_timeout(
        &self,
        patience: Duration,
        ticket: &Path,
        before: (u64, u64),
        answer: AskOutcome,
    ) -> Result<()> {
        let silence = |remote: &str| format!("{remote} did not answer within {}", time::exact(patience));
        let has_failed = |contact: &Contact, remote: &str, answers: u64| {
            let is_slow = answer == AskOutcome::Slow && self.trunk.remote() == Some(remote);
            let holds = is_slow && !contact.is_older_than(self.max_age, clock::now());
            ticket.exists() && contact.answers == answers && !holds
        };
        self.repo.state.exclusively(Duration::from_millis(500), || {
            let mut observation = self.observation();
            if let Some(remote) =
                self.trunk.remote().filter(|remote| has_failed(&observation.contact, remote, before.0))
            {
                observation.contact.fail(silence(remote), clock::now());
                observation.route.clone_from(&self.route);
                self.repo.state.write(self.observation_file(), &observation)?;
            }
            let Some(remote) = self.board_remote().filter(|_| ticket.exists()) else { return Ok(()) };
            self.update_ledger_locked(|ledger, terms| {
                if has_failed(&ledger.contact, remote, before.1) {
                    ledger.contact.fail(silence(remote), terms.now);
                }
            })
        })
    }
}
