//! Fetches the tips of the remote's branches, for collisions. It is a job of its own, since a large branch must
//! not keep the refresher from answering.
//!
//! Unasked, it fetches only the branches that the user's own `git fetch` would, and those that have moved since the
//! clone's first listing. So a single-branch clone does not download what others left behind long ago.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::{RemoteRefs, Remotes};
use crate::domain::CommitId;
use crate::domain::collisions::stacks::abbreviated;
use crate::domain::facts::fetching::{FetchOutcome, Fetching, Head};
use crate::domain::path::Globs;
use crate::host::cancel::Cancel;
use crate::host::git::cause;
use crate::host::git::mirror::Mirror;
use crate::host::jobs::{Job, Task};
use crate::host::process::Exit;
use crate::host::state::Stored;
use crate::host::{Result, clock};

const FILE: &str = "collisions/fetching.json";
const UNWANTED: &str = "collisions/unwanted.json";
/// One run gives up after so many failed batches. That is enough to single out one branch among 200.
const FAILURES: usize = 10;

impl Stored for Fetching {
    const VERSION: u32 = 1;
}

/// The tips that the first listing had on branches that the user does not fetch.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Unwanted(BTreeSet<u64>);

impl Unwanted {
    pub(super) fn has(&self, tip: &CommitId) -> bool {
        self.0.contains(&abbreviated(tip))
    }
}

impl Stored for Unwanted {
    const VERSION: u32 = 1;
}

impl Remotes<'_> {
    fn fetching(&self) -> Fetching {
        self.repo.state.read(FILE).unwrap_or_default()
    }

    pub(super) fn unwanted(&self) -> Unwanted {
        self.repo.state.read(UNWANTED).unwrap_or_default()
    }

    /// For the refresher, which calls it with each listing before it stores that.
    pub(super) fn note_first_listing(&self, remote: &str, listing: &RemoteRefs) -> Result<()> {
        if self.repo.state.read::<Unwanted>(UNWANTED).is_some() {
            return Ok(());
        }
        let key = format!("remote.{remote}.fetch");
        let sources = self.repo.config()?.all(&key).filter_map(|refspec| {
            refspec.trim_start_matches('+').split(':').next()?.strip_prefix("refs/heads/")
        });
        let fetched = Globs::new(sources);
        let is_fetched = |name: &str| fetched.as_ref().is_ok_and(|fetched| fetched.matches(name));
        let others = listing.heads.iter().filter(|(name, _)| !is_fetched(name));
        self.repo.state.write(UNWANTED, &Unwanted(others.map(|(_, tip)| abbreviated(tip)).collect()))
    }

    /// Has all branches fetched from now on, since the user has asked to compare them.
    pub fn want_all_branches(&self) -> Result<()> {
        match self.repo.state.read(UNWANTED) {
            Some(Unwanted(tips)) if tips.is_empty() => Ok(()),
            _ => self.repo.state.write(UNWANTED, &Unwanted::default()),
        }
    }

    /// Returns the wanted branches that are not all here.
    pub fn unfetched(&self) -> Result<Vec<Head>> {
        let heads = self.trunk.remote().map(|_| self.refs()).transpose()?.unwrap_or_default().heads;
        let unwanted = self.unwanted();
        let wanted = heads.into_iter().filter(|(_, tip)| !unwanted.has(tip));
        let unfinished = self.fetching().unfinished;
        let (begun, others): (Vec<_>, Vec<_>) = wanted.partition(|(_, tip)| unfinished.contains(tip));
        Ok([self.repo.lacking(others, |(_, tip)| tip), begun].concat())
    }

    /// Goes on until all are here or rest, or `refresh_timeout` is over. Then it drops what is no longer needed.
    pub fn fetch_branches(&self) -> Result<()> {
        let Some(remote) = self.trunk.remote().filter(|_| self.observation().contact.failure().is_none())
        else {
            return Ok(());
        };
        let has_fetched = self.fetch_batches(remote)?;
        Mirror::tidy(self.repo, self.refs()?.heads.keys(), has_fetched)
    }

    /// Returns whether it tried any.
    fn fetch_batches(&self, remote: &str) -> Result<bool> {
        let began = Instant::now();
        let mut fetching = self.fetching();
        let (mut batches, mut failures) = (0, 0);
        while failures < FAILURES && began.elapsed() < self.patience && self.may_contact() {
            let lacking = self.unfetched()?;
            let batch = fetching.next_batch(&lacking, clock::now());
            if batch.is_empty() {
                break;
            }
            batches += 1;
            fetching.begin(&batch, &lacking);
            self.repo.state.write(FILE, &fetching)?;
            let names: Vec<String> = batch.iter().map(|(name, _)| format!("refs/heads/{name}")).collect();
            let mirror = Mirror::open(self.repo)?;
            // Each batch gets the whole time, or a small one could seem too large.
            let output = mirror.fetch(remote, &names, true, self.patience)?;
            if !output.succeeded() {
                failures += 1;
                if !self.is_running(Job::Ask) {
                    mirror.remove_unfinished_objects();
                }
                if self.note_failure(&cause(&output)) {
                    break;
                }
            }
            for head in &batch {
                let (size, outcome) = match output.exit {
                    Exit::TimedOut => (batch.len(), FetchOutcome::TimedOut),
                    _ if !output.succeeded() => (batch.len(), FetchOutcome::Failed),
                    _ if self.repo.has(&head.1) => (batch.len(), FetchOutcome::Fetched),
                    // It was rewritten since the listing, and no longer brings the tip that was listed.
                    _ => (1, FetchOutcome::Failed),
                };
                fetching.end(head, size, outcome, clock::now());
            }
            self.repo.state.write(FILE, &fetching)?;
        }
        Ok(batches > 0)
    }

    /// Waits for `fetch_branches`, but not for a branch that has failed by itself before.
    pub fn await_branches(&self, patience: Duration, cancel: &Cancel) -> Result<()> {
        let (began, mut started) = (Instant::now(), None::<Instant>);
        while began.elapsed() < patience
            && !cancel.is_cancelled()
            && self.may_contact()
            && self.observation().contact.failure().is_none()
        {
            // In this order, so that a fetch which begins in between is not taken for one that has failed.
            let (lacking, fetching) = (self.unfetched()?, self.fetching());
            let is_at_work = self.is_running(Job::Fetch);
            let is_awaited =
                |(name, _): &Head| !fetching.is_suspect(name) || is_at_work && !fetching.has_failed(name);
            if !lacking.iter().any(is_awaited) {
                break;
            }
            if !is_at_work && started.is_none_or(|at| at.elapsed() > Duration::from_secs(1)) {
                self.request(Task::Fetch)?;
                started = Some(Instant::now());
            }
            std::thread::sleep(
                (began.elapsed() / 8).clamp(Duration::from_millis(5), Duration::from_millis(100)),
            );
        }
        Ok(())
    }
}
