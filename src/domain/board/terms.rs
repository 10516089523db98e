//! Leases: how long a silent session counts.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::Session;
use super::op::Holder;
use crate::domain::path::Globs;
use crate::domain::spelling::Spelling;
use crate::domain::{CloneId, policy, time};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Active,
    Late,
    Quiet,
    Expired,
    Finished,
}

impl State {
    pub const ALL: [Self; 5] = [Self::Active, Self::Late, Self::Quiet, Self::Expired, Self::Finished];

    pub fn name(self) -> &'static str {
        match self {
            Self::Active => "active",
            Self::Late => "late",
            Self::Quiet => "quiet",
            Self::Expired => "expired",
            Self::Finished => "finished",
        }
    }
}

/// A session's `seen`, and when that was by this clone's clock, for sessions whose clock is visibly off.
pub type Corrections = BTreeMap<String, (Timestamp, Timestamp)>;

/// What the board is read and changed under.
#[derive(Debug, Clone)]
pub struct Terms {
    pub now: Timestamp,
    pub lease: Duration,
    /// The policy's, or less if a short lease would otherwise lapse between two heartbeats.
    pub heartbeat: Duration,
    pub shared_paths: Globs,
    /// Which paths are one file for this clone.
    pub spelling: Spelling,
    pub corrections: Corrections,
    /// While the board is unverified, only this clone's sessions are known to hold anything.
    pub only_clone: Option<CloneId>,
    pub max_branch_age: Duration,
}

impl Terms {
    pub fn new(policy: &policy::Board, now: Timestamp) -> Self {
        Self {
            now,
            lease: policy.lease,
            heartbeat: policy.heartbeat.min(policy.lease / 2),
            shared_paths: policy.shared_paths.clone(),
            spelling: Spelling::default(),
            corrections: Corrections::new(),
            only_clone: None,
            max_branch_age: policy.max_branch_age,
        }
    }

    pub fn seen(&self, session: &Session) -> Timestamp {
        match self.corrections.get(&session.id) {
            Some(&(stated, corrected)) if stated == session.seen => corrected,
            _ => session.seen,
        }
    }

    pub fn silence(&self, session: &Session) -> Duration {
        time::since(self.now, self.seen(session))
    }

    pub fn state(&self, session: &Session) -> State {
        let quiet_after = (2 * self.heartbeat).min((self.heartbeat + self.lease) / 2);
        match self.silence(session) {
            _ if !session.is_open() => State::Finished,
            silence if silence > self.lease => State::Expired,
            _ if session.late => State::Late,
            silence if silence > quiet_after => State::Quiet,
            _ => State::Active,
        }
    }

    pub fn is_live(&self, session: &Session) -> bool {
        session.is_open() && self.silence(session) <= self.lease
    }

    pub fn is_certain(&self, session: &Session) -> bool {
        self.vouches_for(&session.clone)
    }

    /// Whether what this clone wrote is verified.
    pub fn vouches_for(&self, clone: &CloneId) -> bool {
        self.only_clone.as_ref().is_none_or(|own| own == clone)
    }

    pub fn heartbeat_is_due(&self, session: &Session, at: Timestamp) -> bool {
        // A date ahead of our own clock is one that we wrote before the clock was put right.
        at.duration_since(session.seen).unsigned_abs() >= self.heartbeat
    }

    pub fn holder(&self, session: &Session) -> Holder {
        let lease_ends = session.is_open().then(|| time::after(self.seen(session).min(self.now), self.lease));
        Holder {
            name: session.name.clone(),
            intent: session.intent.clone(),
            lease_ends,
            user: session.user.clone(),
            in_review: None,
        }
    }
}
