//! A host that answers 429 or 5xx is left alone for a while, and for longer each time.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::push::plain_words;
use crate::domain::time::{self, MINUTE};

const FIRST_PAUSE: Duration = Duration::from_secs(15);
const LONGEST_PAUSE: Duration = MINUTE.saturating_mul(15);

/// How a host has said that it cannot serve us now.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Overload {
    TooManyRequests,
    ServerError,
}

impl Overload {
    /// Reads what git `said` about a failed call.
    pub fn in_words(said: &str) -> Option<Self> {
        let said = plain_words(said);
        let says = |status: &str| {
            said.contains(&format!("error: {status}")) || said.contains(&format!("http {status}"))
        };
        if says("429") { Some(Self::TooManyRequests) } else { says("50").then_some(Self::ServerError) }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Backoff {
    began: Timestamp,
    pause: Duration,
}

impl Backoff {
    /// Returns the pause after an overload at `now`. It doubles while overloads follow each other.
    pub fn after_overload(self, now: Timestamp) -> Self {
        if self.is_on(now) {
            return self;
        }
        let is_repeat = time::since(now, self.began) < self.pause + LONGEST_PAUSE;
        let pause = if is_repeat { (self.pause * 2).clamp(FIRST_PAUSE, LONGEST_PAUSE) } else { FIRST_PAUSE };
        Self { began: now, pause }
    }

    /// A pause that seems to begin in the future was recorded by a wrong clock, and does not count.
    pub fn is_on(&self, now: Timestamp) -> bool {
        self.began <= now && time::since(now, self.began) < self.pause
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pause_doubles_up_to_a_limit_and_is_forgotten_after_a_quiet_time() {
        let mut now = Timestamp::from_second(1_800_000_000).unwrap();
        let mut backoff = Backoff::default();
        let mut pauses = Vec::new();
        for quiet in [0, 0, 0, 0, 0, 0, 0, 0, 3600] {
            now += backoff.pause + Duration::from_secs(quiet);
            assert!(!backoff.is_on(now));
            backoff = backoff.after_overload(now).after_overload(now);
            assert!(backoff.is_on(now));
            pauses.push(backoff.pause.as_secs());
        }
        assert_eq!(pauses, [15, 30, 60, 120, 240, 480, 900, 900, 15]);
    }

    #[test]
    fn only_the_status_counts_and_not_the_address() {
        let said = |status| {
            format!(
                "fatal: unable to access 'https://host/error: 503/': The requested URL returned error: {status}"
            )
        };
        let overloads = [429, 503, 403].map(|status| Overload::in_words(&said(status)));
        assert_eq!(overloads, [Some(Overload::TooManyRequests), Some(Overload::ServerError), None]);
    }
}
