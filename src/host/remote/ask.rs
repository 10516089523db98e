//! The caller's side: leave a ticket, see that a refresher runs, and wait no longer than allowed.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::Remotes;
use crate::domain::BranchName;
use crate::domain::contact::Contact;
use crate::domain::time;
use crate::host::cancel::Cancel;
use crate::host::state::Lock;
use crate::host::{Error, Result, background, clock, file_error, identity, trace};

/// Work for a detached process, as `majordomus hook` names it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Job {
    Refresh,
    /// Serves any tickets, and then does what grows with colleagues and history, such as closing work that has landed.
    Maintain,
    Publish,
    /// Sleeps until a push is due, and then publishes.
    Delay,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum AskOutcome {
    /// The refresher finished, with the remote's answer or its failure.
    Served,
    /// Time ran out, but the remote had begun to answer: it is slow, not absent.
    Slow,
    Silent,
}

impl Job {
    pub fn name(self) -> &'static str {
        match self {
            Self::Refresh => "refresh",
            Self::Maintain => "maintain",
            Self::Publish => "publish",
            Self::Delay => "delay",
        }
    }
}

impl Remotes<'_> {
    pub(crate) fn tickets(&self) -> String {
        format!("tickets-{}", self.key)
    }

    pub(crate) fn lock_name(&self, job: Job) -> String {
        format!("{}-{}.lock", job.name(), self.key)
    }

    /// git writes here when the remote first speaks.
    pub(super) fn contact_trace(&self) -> PathBuf {
        self.repo.state.path(format!("contact-{}.log", self.key))
    }

    /// `branch` is one whose commits the refresher should fetch too.
    fn leave_ticket(&self, branch: Option<&BranchName>) -> Result<PathBuf> {
        let ticket = self.repo.state.path(self.tickets()).join(identity::unique());
        match crate::host::state::replace(&ticket, branch.unwrap_or_default().as_bytes()) {
            Err(Error::File { cause, .. }) => Err(file_error("write in", &self.repo.state.path(""))(cause)),
            written => written.map(|()| ticket),
        }
    }

    pub fn is_running(&self, job: Job) -> bool {
        Lock::is_held(&self.repo.state.path(self.lock_name(job)))
    }

    /// Whether anybody asks, writes or maintains, be it a job or a command.
    pub fn is_at_work(&self) -> bool {
        [Job::Refresh, Job::Publish, Job::Maintain].into_iter().any(|job| self.is_running(job))
    }

    pub fn has_tickets(&self) -> bool {
        !self.repo.state.list(&self.tickets()).is_empty()
    }

    /// Starts the job, unless it is running or may not contact the remote. Returns whether it was started.
    pub fn start(&self, job: Job) -> Result<bool> {
        let is_allowed = match job {
            Job::Refresh | Job::Publish => self.may_contact(),
            Job::Delay => self.allows_background,
            Job::Maintain => true,
        };
        if !is_allowed || self.is_running(job) {
            return Ok(false);
        }
        background::start(self.repo, &[job.name()])?;
        Ok(true)
    }

    pub fn ask_in_background(&self) -> Result<()> {
        if self.allows_background && self.may_contact() && !self.is_running(Job::Refresh) {
            self.leave_ticket(None)?;
            self.repo.state.write_bytes(self.maintenance_ticket(), b"")?;
            // One that is at work already has done its asking.
            background::start(self.repo, &[Job::Maintain.name()])?;
        }
        Ok(())
    }

    fn maintenance_ticket(&self) -> String {
        format!("maintain-{}.due", self.key)
    }

    pub fn needs_maintaining(&self) -> bool {
        self.repo.state.path(self.maintenance_ticket()).exists()
    }

    pub fn maintain_in_background(&self) -> Result<()> {
        self.repo.state.write_bytes(self.maintenance_ticket(), b"")?;
        self.start(Job::Maintain).map(drop)
    }

    /// Does `work` until nobody has asked for it since it last began, unless another process is at it.
    pub fn maintain<E: From<Error>>(
        &self,
        work: impl Fn() -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        let (mut lock, ticket) = (
            self.repo.state.lock(&self.lock_name(Job::Maintain))?,
            self.repo.state.path(self.maintenance_ticket()),
        );
        while self.needs_maintaining() {
            let round = || match fs::remove_file(&ticket) {
                Err(cause) if self.needs_maintaining() => Err(file_error("remove", &ticket)(cause).into()),
                _ => work(),
            };
            let Some(outcome) = lock.hold(Duration::from_millis(20), round) else { break };
            outcome?;
        }
        Ok(())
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
        let (mut ticket, began) = (self.leave_ticket(branch)?, Instant::now());
        let is_served = || {
            // A refresher that had no network of its own has not asked for us.
            if !ticket.exists() && self.observation().contact.has_failed_elsewhere() {
                ticket = self.leave_ticket(branch)?;
            }
            Ok(!ticket.exists())
        };
        if self.await_job(Job::Refresh, patience, cancel, is_served)? {
            return Ok(AskOutcome::Served);
        }
        let has_spoken =
            fs::read_to_string(self.contact_trace()).is_ok_and(|trace| trace.contains("negotiated-version"));
        // Silence says nothing before the time that the last answer took.
        let observation = self.observation();
        let traced = self.contact_trace().metadata().and_then(|trace| trace.modified()).ok();
        let unanswered = traced.filter(|_| self.is_running(Job::Refresh)).and_then(|at| at.elapsed().ok());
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
