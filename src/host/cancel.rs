//! Ends a wait early: on a signal, or when an MCP client cancels.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

#[derive(Clone, Default)]
pub struct Cancel(Arc<(Mutex<State>, Condvar)>);

#[derive(Default)]
struct State {
    signal: Option<i32>,
    nudged: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Woken {
    Elapsed,
    Nudged,
    Cancelled,
}

impl Cancel {
    /// From now on SIGINT, SIGTERM and SIGHUP cancel instead of ending the process.
    pub fn on_signals(&self) -> std::io::Result<()> {
        let mut signals = signal_hook::iterator::Signals::new(super::platform::stop_signals())?;
        let cancel = self.clone();
        std::thread::Builder::new()
            .spawn(move || signals.forever().for_each(|signal| cancel.cancel_with(signal)))?;
        Ok(())
    }

    pub fn cancel(&self) {
        self.cancel_with(super::platform::INTERRUPT);
    }

    fn cancel_with(&self, signal: i32) {
        self.state().signal.get_or_insert(signal);
        self.0.1.notify_all();
    }

    /// Ends the current or the next sleep without cancelling.
    pub fn nudge(&self) {
        self.state().nudged = true;
        self.0.1.notify_all();
    }

    pub fn is_cancelled(&self) -> bool {
        self.state().signal.is_some()
    }

    /// The shell's exit code for the signal that cancelled.
    pub fn exit_code(&self) -> Option<u8> {
        self.state().signal.and_then(|signal| u8::try_from(128 + signal).ok())
    }

    pub fn sleep(&self, duration: Duration) -> Woken {
        let asleep = |state: &mut State| state.signal.is_none() && !state.nudged;
        let (mut state, _) = self
            .0
            .1
            .wait_timeout_while(self.state(), duration, asleep)
            .unwrap_or_else(PoisonError::into_inner);
        match (state.signal, std::mem::take(&mut state.nudged)) {
            (Some(_), _) => Woken::Cancelled,
            (None, true) => Woken::Nudged,
            (None, false) => Woken::Elapsed,
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
