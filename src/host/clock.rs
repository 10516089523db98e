//! The only reader of the wall clock. Deadlines use `Instant` instead.

use jiff::{SignedDuration, Timestamp};

/// Now, to the millisecond. `MAJORDOMUS_CLOCK_SKEW` (such as `-1h`) shifts it, to test leases and clocks
/// that disagree. It may also be the path of a file that holds the shift, which running jobs then follow.
#[expect(clippy::disallowed_methods, reason = "this is the one place")]
pub fn now() -> Timestamp {
    let skew = super::env::text("MAJORDOMUS_CLOCK_SKEW").and_then(|text| {
        let text = if text.starts_with('/') { std::fs::read_to_string(text).ok()? } else { text };
        text.trim().parse::<SignedDuration>().ok()
    });
    let real = Timestamp::now();
    let now = real.checked_add(skew.unwrap_or_default()).unwrap_or(real);
    Timestamp::from_millisecond(now.as_millisecond()).unwrap_or(now)
}
