//! `wait` and `inspect`. They keep an envelope of their own, in which an error is a result like any other.

mod inspect;
mod journal;
mod request;
mod round;
mod schedule;
mod wait;

use std::time::Instant;

pub use inspect::{Inspect, inspect};
pub use wait::{Wait, wait};

use crate::domain::forge::Verdict;
pub use crate::domain::forge::envelope::{Envelope, State};
use crate::domain::forge::identity::Kind;
use crate::domain::forge::observation::Observation;
use crate::host::clock;

/// The result of a call that could not even begin, such as for a bad flag.
pub fn failed(kind: Option<Kind>, reason: String) -> Envelope {
    Envelope::failed(kind, reason, clock::now())
}

/// `work` fills in the envelope as it learns more, so that an error still tells what was being asked.
fn enveloped(kind: Kind, work: impl FnOnce(&mut Envelope) -> anyhow::Result<Verdict>) -> Envelope {
    let (began, mut envelope) = (Instant::now(), failed(Some(kind), String::new()));
    let verdict = work(&mut envelope);
    let verdict = verdict.unwrap_or_else(|error| Verdict::new(State::OperationalError, format!("{error:#}")));
    if verdict.state == State::OperationalError {
        envelope.observation = Observation::Nothing {};
    }
    envelope.metrics.duration_milliseconds = u64::try_from(began.elapsed().as_millis()).unwrap_or(u64::MAX);
    Envelope { state: verdict.state, reason: verdict.reason, timestamp: clock::now(), ..envelope }
}

fn cancelled() -> Verdict {
    Verdict::new(State::Cancelled, "interrupted before there was a result")
}
