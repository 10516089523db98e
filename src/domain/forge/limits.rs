//! Recognises rate limits, and says how long to stay away.

use std::time::Duration;

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use serde::{Deserialize, Serialize};

use super::reply::{QueryError, Reply};
use crate::domain::time::{self, HOUR, MINUTE};

const SECOND: Duration = Duration::from_secs(1);

/// When each API may be asked again. Their budgets are separate, but a secondary limit covers both.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Holds {
    /// Whose budgets these are.
    pub caller: String,
    pub graphql: Hold,
    pub rest: Hold,
    /// Rounds in a row that GraphQL failed. A short call may have too few rounds to count them alone.
    pub graphql_failures: u32,
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Hold {
    until: Option<Timestamp>,
    /// Refusals in a row.
    strikes: u32,
}

#[derive(Debug, Clone, Copy)]
pub enum Api {
    Graphql,
    Rest,
}

impl Holds {
    /// Takes in a reply from one API, with its GraphQL errors if it has any. If it tells of a limit, when that ends.
    pub fn note(
        &mut self,
        api: Api,
        reply: &Reply,
        errors: &[QueryError],
        now: Timestamp,
    ) -> Option<Timestamp> {
        let (own, other) = match api {
            Api::Graphql => (&mut self.graphql, &mut self.rest),
            Api::Rest => (&mut self.rest, &mut self.graphql),
        };
        let until = own.note(reply, errors, now)?;
        // A 503 is an outage of the one API.
        if reply.status != 503 && !is_primary(reply, &words(reply, errors)) {
            other.until = other.until(now).max(Some(until));
        }
        Some(until)
    }
}

impl Hold {
    /// No limit lasts over an hour, so a later time comes from a clock that was wrong.
    pub fn until(&self, now: Timestamp) -> Option<Timestamp> {
        self.until.filter(|&until| until > now && time::since(until, now) <= HOUR + MINUTE)
    }

    pub fn note(&mut self, reply: &Reply, errors: &[QueryError], now: Timestamp) -> Option<Timestamp> {
        let words = words(reply, errors);
        let limited_query = !errors.is_empty() && (names_a_limit(&words) || is_spent(reply));
        if limited_query || is_limit(reply, &words) {
            return Some(self.strike(reply, &words, now));
        }
        *self = Self::default();
        None
    }

    /// Follows GitHub's order: `retry-after`, else the reset of a spent budget, else a minute and doubling.
    /// `words` is the refusal's text.
    fn strike(&mut self, reply: &Reply, words: &str, now: Timestamp) -> Timestamp {
        let date = |name| DateTimeParser::new().parse_timestamp(reply.header(name)?).ok();
        // Measured on the server's clock, which ours need not match.
        let from_now = |then| time::since(then, date("date").unwrap_or(now));
        let told =
            reply.header("retry-after").and_then(|seconds| seconds.parse().ok()).map(Duration::from_secs);
        let spent = is_spent(reply) || is_primary(reply, words);
        let reset =
            reply.header("x-ratelimit-reset").and_then(|at| Timestamp::from_second(at.parse().ok()?).ok());
        let pause = (told.or_else(|| date("retry-after").map(from_now)))
            .or_else(|| reset.filter(|_| spent).map(|reset| from_now(reset) + SECOND))
            .unwrap_or(MINUTE * (1 << self.strikes.min(4)));
        let until = time::after(now, pause.clamp(SECOND, HOUR + SECOND));
        *self = Self { until: Some(until), strikes: self.strikes.saturating_add(1) };
        until
    }
}

fn words(reply: &Reply, errors: &[QueryError]) -> String {
    let mut words = reply.message();
    words.extend(errors.iter().flat_map(|error| [" ", error.kind, " ", error.message]));
    words
}

/// Whether a limit is that of one API's hourly budget.
fn is_primary(reply: &Reply, words: &str) -> bool {
    (is_spent(reply) || names_a_limit(words)) && !names_a_secondary_limit(words)
}

/// Whether the status and headers, or the words with them, tell of a limit and not of a lack of permission.
fn is_limit(reply: &Reply, words: &str) -> bool {
    let told_to_wait = reply.header("retry-after").is_some();
    match reply.status {
        429 => true,
        403 => told_to_wait || is_spent(reply) || names_a_limit(words),
        503 => told_to_wait,
        _ => false,
    }
}

fn is_spent(reply: &Reply) -> bool {
    reply.header("x-ratelimit-remaining") == Some("0")
}

/// Also matches GraphQL's error types `RATE_LIMIT` and `RATE_LIMITED`.
fn names_a_limit(words: &str) -> bool {
    words.to_lowercase().replace('_', " ").contains("rate limit") || names_a_secondary_limit(words)
}

fn names_a_secondary_limit(words: &str) -> bool {
    ["secondary", "abuse detection"].iter().any(|phrase| words.to_lowercase().contains(phrase))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pauses(headers: &[(&'static str, &str)], words: &str) -> [i64; 2] {
        let headers = headers.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())).collect();
        let reply = Reply { status: 403, headers, body: serde_json::json!({ "message": words }).to_string() };
        let mut hold = Hold::default();
        [(); 2].map(|()| hold.note(&reply, &[], Timestamp::UNIX_EPOCH).unwrap().as_second())
    }

    #[test]
    fn pauses_follow_the_order_that_github_gives() {
        let (spent, left) = (("x-ratelimit-remaining", "0"), ("x-ratelimit-remaining", "4999"));
        let reset = ("x-ratelimit-reset", "900");
        assert_eq!(pauses(&[("retry-after", "7"), spent, reset], ""), [7, 7]);
        assert_eq!(pauses(&[spent, reset], ""), [901, 901]);
        assert_eq!(pauses(&[left, reset], "RATE_LIMITED"), [901, 901]);
        assert_eq!(pauses(&[left, reset], "You have exceeded a secondary rate limit"), [60, 120]);
        assert_eq!(pauses(&[spent, reset, ("date", "Thu, 01 Jan 1970 00:10:00 GMT")], ""), [301, 301]);
        assert_eq!(pauses(&[("retry-after", "18446744073709551615")], ""), [3601, 3601]);
    }
}
