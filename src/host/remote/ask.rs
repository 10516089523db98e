//! The caller's side: leave a ticket, see that a refresher runs, and wait no longer than allowed.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::Remotes;
use crate::domain::time;
use crate::host::cancel::Cancel;
use crate::host::state::Lock;
use crate::host::{Error, Result, background, clock, file_error, identity, trace};

/// Work for a detached process, as `majordomus hook` names it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Job {
    Refresh,
    /// A refresh that nobody waits for, which also closes sessions whose work has landed.
    Maintain,
    Publish,
    /// Sleeps until a push is due, and then publishes.
    Delay,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Answer {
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
        let job = if job == Job::Maintain { Job::Refresh } else { job };
        format!("{}-{}.lock", job.name(), self.key)
    }

    /// git writes here when the remote first speaks.
    pub(super) fn contact_trace(&self) -> PathBuf {
        self.repo.state.path(format!("contact-{}.log", self.key))
    }

    /// `branch` is one whose commits the refresher should fetch too.
    fn leave_ticket(&self, branch: Option<&str>) -> Result<PathBuf> {
        let ticket = self.repo.state.path(self.tickets()).join(identity::unique());
        match crate::host::state::replace(&ticket, branch.unwrap_or_default().as_bytes()) {
            Err(Error::File { cause, .. }) => Err(file_error("write in", &self.repo.state.path(""))(cause)),
            written => written.map(|()| ticket),
        }
    }

    pub fn is_running(&self, job: Job) -> bool {
        Lock::is_held(&self.repo.state.path(self.lock_name(job)))
    }

    /// Whether background work is under way or about to begin.
    pub fn is_busy(&self) -> bool {
        self.is_running(Job::Refresh)
            || self.is_running(Job::Publish)
            || !self.repo.state.list(&self.tickets()).is_empty()
    }

    /// Starts the job unless it is running. Returns whether it was started.
    pub fn start(&self, job: Job) -> Result<bool> {
        if self.is_running(job) {
            return Ok(false);
        }
        background::start(self.repo, &[job.name()])?;
        Ok(true)
    }

    pub fn ask_in_background(&self) -> Result<()> {
        if !self.is_running(Job::Maintain) {
            self.leave_ticket(None)?;
            self.start(Job::Maintain)?;
        }
        Ok(())
    }

    /// Waits for an answer to a question that is asked after this call began.
    pub fn ask(&self, patience: Duration, branch: Option<&str>, cancel: &Cancel) -> Result<Answer> {
        let _span = trace::span(|| "waiting for the refresher".to_owned());
        let before =
            (self.observation().contact.answers, self.ledger().map_or(0, |ledger| ledger.contact.answers));
        let mut ticket = self.leave_ticket(branch)?;
        let is_served = || {
            // A refresher that had no network of its own has not asked for us.
            if !ticket.exists() && self.observation().contact.has_failed_elsewhere() {
                ticket = self.leave_ticket(branch)?;
            }
            Ok(!ticket.exists())
        };
        if self.await_job(Job::Refresh, patience, cancel, is_served)? {
            return Ok(Answer::Served);
        }
        let has_spoken =
            fs::read_to_string(self.contact_trace()).is_ok_and(|trace| trace.contains("negotiated-version"));
        if !cancel.is_cancelled() {
            self.record_timeout(patience, &ticket, before)?;
        }
        Ok(if has_spoken { Answer::Slow } else { Answer::Silent })
    }

    /// Polls `is_done`, starting the job again whenever nobody does it. False if time ran out.
    pub(crate) fn await_job(
        &self,
        job: Job,
        patience: Duration,
        cancel: &Cancel,
        mut is_done: impl FnMut() -> Result<bool>,
    ) -> Result<bool> {
        const START_UP: Duration = Duration::from_millis(500);
        let began = Instant::now();
        let mut started: Option<Instant> = None;
        while !is_done()? {
            if started.is_none_or(|started| started.elapsed() > START_UP) && self.start(job)? {
                started = Some(Instant::now());
            }
            let waited = began.elapsed();
            if waited >= patience || cancel.is_cancelled() {
                return Ok(false);
            }
            std::thread::sleep((waited / 64).clamp(Duration::from_micros(500), Duration::from_millis(25)));
        }
        Ok(true)
    }

    /// A caller's timeout counts as a failure until the refresher succeeds.
    fn record_timeout(&self, patience: Duration, ticket: &std::path::Path, before: (u64, u64)) -> Result<()> {
        let silence = |remote: &str| format!("{remote} did not answer within {}", time::exact(patience));
        self.repo.state.exclusively(Duration::from_millis(500), || {
            let mut observation = self.observation();
            if let Some(remote) =
                self.trunk.remote().filter(|_| ticket.exists() && observation.contact.answers == before.0)
            {
                observation.contact.fail(silence(remote), clock::now());
                observation.route.clone_from(&self.route);
                self.repo.state.write(self.observation_file(), &observation)?;
            }
            let Some(remote) = self.board_remote().filter(|_| ticket.exists()) else { return Ok(()) };
            self.update_ledger_locked(|ledger, terms| {
                if ledger.contact.answers == before.1 {
                    ledger.contact.fail(silence(remote), terms.now);
                }
            })
        })
    }
}
