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
    failed: Option<FailedContact>,
    /// Rises with each answer, so that a new one is told from an old one without trusting the clock.
    pub answers: u64,
    /// The access by which it last answered.
    answered_on: Option<String>,
    /// Failures by another access, such as a sandbox's. They say nothing about the remote, and count only for that.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    failed_on: Vec<(String, FailedContact)>,
    /// That of the process which has read this.
    #[serde(skip)]
    pub access: Access,
}

/// How a process reaches the remote: its network, and the git settings in its environment.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Access {
    pub id: String,
    /// Whether its environment overrides the clone's configuration, so that its failures are never the clone's.
    pub has_own_settings: bool,
}

type FailedContact = (String, Timestamp);

/// A sandbox may have a new one for each command.
const ACCESSES_KEPT: usize = 8;

/// What pre-commit does about the remote.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Asking {
    No,
    InBackground,
    AndWait,
}

impl Contact {
    pub fn succeed(&mut self, now: Timestamp) {
        (self.answered, self.answered_on) = (Some(now), Some(self.access.id.clone()));
        (self.failed, self.failed_on, self.answers) = (None, Vec::new(), self.answers.wrapping_add(1));
    }

    pub fn fail(&mut self, reason: String, now: Timestamp) {
        if !self.access.has_own_settings && !self.was_answered_elsewhere() {
            self.failed = Some((reason, now));
        } else {
            self.failed_on.retain(|(access, _)| *access != self.access.id);
            self.failed_on.push((self.access.id.clone(), (reason, now)));
            self.failed_on.drain(..self.failed_on.len().saturating_sub(ACCESSES_KEPT));
        }
    }

    fn was_answered_elsewhere(&self) -> bool {
        self.answered_on.as_ref().is_some_and(|access| *access != self.access.id)
    }

    /// Whether only this process is cut off, while the rest of the clone has an answer younger than `max_age`.
    pub fn is_cut_off_alone(&self, max_age: Duration, now: Timestamp) -> bool {
        self.failed.is_none()
            && self.failed().is_some()
            && self.was_answered_elsewhere()
            && !self.is_older_than(max_age, now)
    }

    fn failed(&self) -> Option<&FailedContact> {
        let own = self.failed_on.iter().find(|(access, _)| *access == self.access.id);
        own.map(|(_, failure)| failure).or(self.failed.as_ref())
    }

    /// Why the remote has not answered since, as far as that holds for this process.
    pub fn failure(&self) -> Option<&str> {
        self.failed().map(|(reason, _)| reason.as_str())
    }

    /// Whether the only failures are those of processes with another access.
    pub fn has_failed_elsewhere(&self) -> bool {
        self.failed().is_none() && !self.failed_on.is_empty()
    }

    /// When it last answered or failed to.
    pub fn last_asked(&self) -> Option<Timestamp> {
        self.failed().map(|(_, at)| *at).or(self.answered)
    }

    pub fn has_rested(&self, pause: Duration, now: Timestamp) -> bool {
        self.last_asked().is_none_or(|at| age(now, at) >= pause)
    }

    pub fn asking(&self, max_age: Duration, now: Timestamp) -> Asking {
        match (self.failed(), self.answered.map(|at| age(now, at))) {
            (Some((_, at)), _) if age(now, *at) < MINUTE => Asking::No,
            (Some(_), _) => Asking::InBackground,
            (None, Some(age)) if age < max_age / 2 => Asking::No,
            (None, Some(age)) if age < max_age => Asking::InBackground,
            (None, _) => Asking::AndWait,
        }
    }

    /// `value` came from the last answer. `doubt` is a reason of the caller's own not to rely on it.
    pub fn vouch<T>(&self, value: Option<T>, doubt: Option<String>) -> Known<T> {
        let reason = doubt.or_else(|| self.failure().map(str::to_owned));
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

    #[test]
    fn a_failure_counts_for_all_only_on_the_network_that_had_the_answer() {
        let on = |contact: &Contact, network: &str| Contact {
            access: Access { id: network.to_owned(), has_own_settings: false },
            ..contact.clone()
        };
        let mut contact = on(&Contact::default(), "host");
        contact.succeed(Timestamp::UNIX_EPOCH);
        contact = on(&contact, "sandbox");
        contact.fail("no route".to_owned(), Timestamp::UNIX_EPOCH);
        assert_eq!(contact.failure(), Some("no route"));
        contact = on(&contact, "host");
        assert!(contact.failure().is_none() && contact.has_failed_elsewhere());
        contact.fail("down".to_owned(), Timestamp::UNIX_EPOCH);
        assert_eq!(on(&contact, "another").failure(), Some("down"));
    }
}
