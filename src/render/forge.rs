//! The result of `wait` and `inspect`: one line, as text or as JSON.

use serde_json::{Value, json};

use super::text::{Page, Tone};
use crate::verbs::forge::{Envelope, State};

/// With its keys sorted at every level.
pub fn json(envelope: &Envelope) -> Value {
    let mut value = json!(envelope);
    value.sort_all_objects();
    value
}

pub fn text(envelope: &Envelope, color: bool) -> String {
    let tone = match envelope.state {
        State::Satisfied => Tone::Good,
        State::Waiting | State::TimedOut | State::Cancelled => Tone::Caution,
        State::Changed | State::Invalidated | State::OperationalError => Tone::Bad,
    };
    let mut page = Page::new(color);
    page.put(tone, envelope.state.name()).line(format!(": {}", envelope.reason));
    page.finish()
}

/// Empty unless there is a way to go on.
pub fn resume(envelope: &Envelope, color: bool) -> String {
    let mut page = Page::new(color);
    if let Some(command) = &envelope.resume {
        page.plain("  resume: ").put(Tone::Command, command).end();
    }
    page.finish()
}
