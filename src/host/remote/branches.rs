//! Fetches the tips of the remote's branches, for collisions. It has a lock of its own, since a large branch must
//! not keep the refresher from answering.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Remotes;
use crate::domain::{BranchName, CommitId, time};
use crate::host::cancel::Cancel;
use crate::host::git::mirror::Mirror;
use crate::host::state::{Lock, Stored};
use crate::host::{Result, background, clock};

const BATCH: usize = 200;
const LOCK: &str = "collisions/fetching.lock";
const FILE: &str = "collisions/fetching.json";

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Fetching {
    /// Tips whose fetch has begun and not succeeded. Such a commit may be here without its files.
    unfinished: BTreeSet<CommitId>,
    failed: Option<Timestamp>,
    /// The tips that were lacking at the last listing. Those that have changed since come first.
    older: BTreeSet<CommitId>,
}

impl Stored for Fetching {
    const VERSION: u32 = 1;
}

impl Remotes<'_> {
    fn fetching(&self) -> Fetching {
        self.repo.state.read(FILE).unwrap_or_default()
    }

    /// The listed branches, with their tips, that are not all here.
    pub fn unfetched(&self) -> Result<Vec<(BranchName, CommitId)>> {
        let heads = self.trunk.remote().map(|_| self.refs()).transpose()?.unwrap_or_default().heads;
        let unfinished = self.fetching().unfinished;
        let (begun, others): (Vec<_>, Vec<_>) =
            heads.into_iter().partition(|(_, tip)| unfinished.contains(tip));
        Ok([self.repo.lacking(others, |(_, tip)| tip), begun].concat())
    }

    /// Goes on until all are here, a batch fails or `refresh_timeout` is over.
    pub fn fetch_branches(&self) -> Result<()> {
        let (state, deadline) = (&self.repo.state, Instant::now() + self.patience);
        let is_resting = self
            .fetching()
            .failed
            .is_some_and(|at| time::since(clock::now(), at) < time::MINUTE && at <= clock::now());
        let is_due =
            |(_, tip): &(BranchName, CommitId)| !is_resting || !self.fetching().unfinished.contains(tip);
        let Some(remote) = self.trunk.remote().filter(|_| self.observation().contact.failure().is_none())
        else {
            return Ok(());
        };
        if !self.unfetched()?.iter().any(is_due) {
            return Ok(());
        }
        let work = || {
            let (mirror, mut fetching) = (Mirror::open(self.repo)?, self.fetching());
            loop {
                let mut lacking = self.unfetched()?;
                lacking.sort_by_key(|(_, tip)| {
                    (fetching.unfinished.contains(tip), fetching.older.contains(tip))
                });
                fetching.older = lacking.iter().map(|(_, tip)| tip.clone()).collect();
                fetching.unfinished.retain(|tip| fetching.older.contains(tip));
                lacking.retain(is_due);
                lacking.truncate(BATCH);
                if lacking.is_empty() || Instant::now() >= deadline {
                    state.write(FILE, &fetching)?;
                    return Ok(());
                }
                fetching.unfinished.extend(lacking.iter().map(|(_, tip)| tip.clone()));
                state.write(FILE, &fetching)?;
                let names: Vec<String> =
                    lacking.iter().map(|(name, _)| format!("refs/heads/{name}")).collect();
                let output =
                    mirror.fetch(remote, &names, true, deadline.saturating_duration_since(Instant::now()))?;
                // A branch that was rewritten since the listing no longer brings the tip that was listed.
                let arrived = lacking.iter().filter(|(_, tip)| output.succeeded() && self.repo.has(tip));
                let arrived = arrived.filter(|(_, tip)| fetching.unfinished.remove(tip)).count();
                if arrived < lacking.len() {
                    return state.write(FILE, &Fetching { failed: Some(clock::now()), ..fetching });
                }
                state.write(FILE, &fetching)?;
            }
        };
        state.lock(LOCK)?.hold(Duration::from_millis(20), work).unwrap_or(Ok(()))?;
        Mirror::open(self.repo)?.tidy(self.refs()?.heads.keys());
        Ok(())
    }

    /// Waits for `fetch_branches`, but not for those that it has failed to bring before.
    pub fn await_branches(&self, patience: Duration, cancel: &Cancel) -> Result<()> {
        let (began, mut started) = (Instant::now(), None::<Instant>);
        while began.elapsed() < patience
            && !cancel.is_cancelled()
            && self.observation().contact.failure().is_none()
        {
            // In this order, so that a fetch which begins in between is not taken for one that has failed.
            let (lacking, fetching) = (self.unfetched()?, self.fetching());
            let is_at_work = Lock::is_held(&self.repo.state.path(LOCK));
            let is_awaited = |(_, tip): &(BranchName, CommitId)| {
                !fetching.unfinished.contains(tip)
                    || is_at_work
                        && fetching.failed.is_none_or(|at| time::since(clock::now(), at) > time::HOUR)
            };
            if !lacking.iter().any(is_awaited) {
                break;
            }
            if !is_at_work && started.is_none_or(|at| at.elapsed() > Duration::from_secs(1)) {
                background::start(self.repo, &["branches"])?;
                started = Some(Instant::now());
            }
            std::thread::sleep(
                (began.elapsed() / 8).clamp(Duration::from_millis(5), Duration::from_millis(100)),
            );
        }
        Ok(())
    }
}
