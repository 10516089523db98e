//! When a remote last answered, and when to ask it again.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::known::Known;
use super::time::{self, MINUTE};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Contact {
    pub answered: Option<Timestamp>,
    /// The failure since that answer, and when it was.
    pub failed: Option<(String, Timestamp)>,
    /// Rises with each answer, so that a new one is told from an old one without trusting the clock.
    pub answers: u64,
}

/// What pre-commit does about the remote.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Asking {
    No,
    InBackground,
    AndWait,
}

impl Contact {
    pub fn succeed(&mut self, now: Timestamp) {
        *self = Self { answered: Some(now), failed: None, answers: self.answers.wrapping_add(1) };
    }

    pub fn fail(&mut self, reason: String, now: Timestamp) {
        self.failed = Some((reason, now));
    }

    pub fn asking(&self, max_age: Duration, now: Timestamp) -> Asking {
        match (&self.failed, self.answered.map(|at| age(now, at))) {
            (Some((_, at)), _) if age(now, *at) < MINUTE => Asking::No,
            (Some(_), _) => Asking::InBackground,
            (None, Some(age)) if age < max_age / 2 => Asking::No,
            (None, Some(age)) if age < max_age => Asking::InBackground,
            (None, _) => Asking::AndWait,
        }
    }

    /// `value` came from the last answer. `doubt` is a reason of the caller's own not to rely on it.
    pub fn vouch<T>(&self, value: Option<T>, doubt: Option<String>) -> Known<T> {
        let reason = doubt.or_else(|| self.failed.as_ref().map(|(reason, _)| reason.clone()));
        match (value.zip(self.answered), reason) {
            (Some((value, at)), None) => Known::Observed { value, at },
            (last, reason) => Known::Unverified {
                reason: reason.unwrap_or_else(|| "the remote has not been asked yet".to_owned()),
                last,
            },
        }
    }

    pub fn is_older_than(&self, max_age: Duration, now: Timestamp) -> bool {
        self.answered.is_none_or(|at| age(now, at) >= max_age)
    }
}

/// A date well ahead of the clock proves nothing, so it counts as very old.
fn age(now: Timestamp, then: Timestamp) -> Duration {
    if time::since(then, now) > MINUTE { Duration::MAX } else { time::since(now, then) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pre_commit_waits_only_for_an_answer_that_is_too_old() {
        let at = |minutes: i64| Timestamp::from_second(100_000 + minutes * 60).unwrap();
        let asking = |contact: &Contact, minutes| contact.asking(10 * MINUTE, at(minutes));
        let mut contact = Contact::default();
        assert_eq!(asking(&contact, 0), Asking::AndWait);
        contact.succeed(at(0));
        assert_eq!(
            [4, 6, 11, -5].map(|minutes| asking(&contact, minutes)),
            [Asking::No, Asking::InBackground, Asking::AndWait, Asking::AndWait]
        );
        contact.fail("down".to_owned(), at(20));
        assert_eq!([20, 22].map(|minutes| asking(&contact, minutes)), [Asking::No, Asking::InBackground]);
        assert_eq!(contact.vouch(Some(1), None).observed(), None);
    }
}
