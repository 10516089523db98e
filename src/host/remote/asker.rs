//! Keeps the clone's answers fresh during a long wait, on a thread of its own, so that a slow or silent remote
//! never delays what happens locally. It only leaves requests, and puts nothing on the board.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use super::{AskOutcome, Remotes};
use crate::domain::BranchName;
use crate::host::cancel::{Cancel, Woken};
use crate::host::clock;
use crate::host::jobs::Job;

pub struct Asker<'a> {
    remotes: Remotes<'a>,
    /// A branch whose commits are wanted too.
    branch: Option<BranchName>,
    patience: Duration,
    interval: Duration,
    control: Cancel,
    is_urged: AtomicBool,
    outcome: Mutex<Option<Result<AskOutcome, String>>>,
}

impl<'a> Asker<'a> {
    pub fn new(
        remotes: Remotes<'a>,
        branch: Option<BranchName>,
        patience: Duration,
        interval: Duration,
    ) -> Self {
        let (control, outcome) = (Cancel::default(), Mutex::new(None));
        Self { remotes, branch, patience, interval, control, is_urged: AtomicBool::new(true), outcome }
    }

    /// Asks at once, and then whenever nobody in the clone has for an interval. Nudges `waiter` after each time.
    pub fn run(&self, waiter: &Cancel) {
        loop {
            let is_due = || self.until_due().is_zero() && !self.remotes.is_running(Job::Ask);
            let was_unable = matches!(self.outcome(), Some(Err(_)));
            if self.is_urged.swap(false, Ordering::SeqCst) || was_unable || is_due() {
                let outcome = self.remotes.ask(self.patience, self.branch.as_ref(), &self.control);
                *self.outcome.lock().unwrap_or_else(PoisonError::into_inner) =
                    Some(outcome.map_err(|fault| fault.to_string()));
                waiter.nudge();
            }
            let pause = Some(self.until_due()).filter(|left| !left.is_zero()).unwrap_or(self.interval);
            // Waiters fall due together. Spread out, the first one asks and the rest find its answer.
            let spread = self.interval.mul_f64(fastrand::f64() / 5.0);
            if self.control.sleep(pause + spread) == Woken::Cancelled {
                return;
            }
        }
    }

    fn until_due(&self) -> Duration {
        let contact = match self.remotes.trunk.remote() {
            Some(_) => self.remotes.observation().contact,
            None => self.remotes.ledger().unwrap_or_default().contact,
        };
        let last = contact.last_asked();
        let age = last.map_or(Duration::MAX, |at| clock::now().duration_since(at).unsigned_abs());
        self.interval.saturating_sub(age)
    }

    /// Asks now, however recent the last answer is.
    pub fn urge(&self) {
        self.is_urged.store(true, Ordering::SeqCst);
        self.control.nudge();
    }

    /// How the latest question went, or why none can be left. `None` while the first is open.
    pub fn outcome(&self) -> Option<Result<AskOutcome, String>> {
        self.outcome.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Ends `run` when it is dropped, which a panic does too.
    pub fn stopper(&self) -> impl Drop + '_ {
        struct Stopper<'c>(&'c Cancel);
        impl Drop for Stopper<'_> {
            fn drop(&mut self) {
                self.0.cancel();
            }
        }
        Stopper(&self.control)
    }
}
