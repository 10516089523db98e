//! How long a caller waits for a job. A remote that keeps answering is slow and not absent, so it is given more time.

use std::time::{Duration, Instant};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Remotes;
use crate::domain::time;
use crate::host::cancel::Cancel;
use crate::host::jobs::Queue;
use crate::host::state::Stored;
use crate::host::{Result, clock};

/// A wait grows to at most this many times what was asked for.
pub const STRETCH: u32 = 3;
/// Until the next answer, there may be a pause and an exchange of more steps than the last.
const ROUND_TRIPS: u32 = 3;

/// The latest exchange that the remote answered.
#[derive(Serialize, Deserialize)]
struct Exchange {
    ended: Timestamp,
    took: Duration,
}

impl Stored for Exchange {
    const VERSION: u32 = 1;
}

impl Remotes<'_> {
    fn exchange_file(&self) -> String {
        format!("contact-{}.json", self.key)
    }

    /// For the jobs. Without it callers merely give up sooner.
    pub(crate) fn note_answer(&self, asked: Instant) {
        let _ = self
            .repo
            .state
            .write(self.exchange_file(), &Exchange { ended: clock::now(), took: asked.elapsed() });
    }

    /// Whether the next answer may yet be expected, in a wait that has lasted `waited`.
    fn is_making_progress(&self, waited: Duration) -> bool {
        self.repo.state.read(self.exchange_file()).is_some_and(|Exchange { ended, took }| {
            let age = time::since(clock::now(), ended);
            age < self.max_age && age.min(waited) < took.saturating_mul(ROUND_TRIPS)
        })
    }

    /// Polls `is_done`, and calls `start` whenever nobody serves `queue`. False if time ran out.
    pub(crate) fn await_job(
        &self,
        queue: &Queue,
        start: impl Fn() -> Result<()>,
        patience: Duration,
        cancel: &Cancel,
        mut is_done: impl FnMut() -> Result<bool>,
    ) -> Result<bool> {
        const START_UP: Duration = Duration::from_millis(500);
        let began = Instant::now();
        let mut started: Option<Instant> = None;
        while !is_done()? {
            if !queue.is_running() {
                if !self.may_contact() {
                    return is_done();
                }
                if started.is_none_or(|started| started.elapsed() > START_UP) {
                    start()?;
                    started = Some(Instant::now());
                }
            }
            let waited = began.elapsed();
            let goes_on =
                || self.may_stretch && waited < patience * STRETCH && self.is_making_progress(waited);
            if waited >= patience && !goes_on() || cancel.is_cancelled() {
                return Ok(false);
            }
            std::thread::sleep((waited / 64).clamp(Duration::from_micros(500), Duration::from_millis(25)));
        }
        Ok(true)
    }
}
