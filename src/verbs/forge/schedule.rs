//! When a wait looks, and when it gives up. These times are on the wall clock, because a deadline is: it
//! also passes while the machine sleeps.

use std::convert::Infallible;
use std::str::FromStr;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, bail, ensure};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::domain::text::{clean, quoted};
use crate::domain::time;
use crate::host::cancel::Woken;
use crate::host::clock;
use crate::verbs::{Call, Surface};

const INTERVAL: Duration = Duration::from_secs(30);
/// How long the last look may run past the deadline.
const OVERRUN: Duration = Duration::from_secs(5);
/// How long the only look may take, when the deadline had passed before the wait began.
const ONLY_LOOK: Duration = Duration::from_secs(30);

#[derive(Debug, clap::Args, Deserialize, JsonSchema)]
pub struct Timing {
    /// When to give up, in ISO 8601 with a zone, such as 2030-01-31T17:00:00Z
    #[arg(long, value_name = "TIME")]
    pub deadline: Option<String>,
    /// Instead of a deadline, how long to wait: seconds, or a duration such as 10m
    #[arg(long, value_name = "DURATION", allow_negative_numbers = true)]
    pub timeout: Option<Seconds>,
    /// The time between two looks: seconds, or a duration such as 1m [default: 30]
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true)]
    pub interval: Option<Seconds>,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(untagged)]
#[schemars(inline)]
pub enum Seconds {
    Number(f64),
    Text(String),
}

impl FromStr for Seconds {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(Self::Text(text.to_owned()))
    }
}

impl Seconds {
    /// Rounded up to the millisecond, which is all that the clock tells.
    fn read(&self, flag: &str) -> Result<Duration> {
        let text = match self {
            Self::Number(seconds) => seconds.to_string(),
            Self::Text(text) => clean(text, 80),
        };
        let duration = time::parse_seconds_or_duration(&text).map_err(|cause| anyhow!("{flag}: {cause}"))?;
        Ok(Duration::from_millis(u64::try_from(duration.as_nanos().div_ceil(1_000_000))?))
    }
}

pub struct Schedule {
    began: Timestamp,
    /// The caller's deadline, if there is one.
    pub deadline: Option<Timestamp>,
    /// When this call ends: at the deadline, or earlier for an MCP client that would not wait so long.
    pub end: Timestamp,
    pub interval: Duration,
}

impl Timing {
    pub fn schedule(&self, call: &Call) -> Result<Schedule> {
        let began = clock::now();
        let interval = self.interval.as_ref().map_or(Ok(INTERVAL), |interval| interval.read("--interval"))?;
        ensure!(!interval.is_zero(), "--interval must be more than zero");
        let deadline = match (&self.deadline, &self.timeout) {
            (Some(_), Some(_)) => bail!("give --deadline or --timeout, not both"),
            (Some(text), None) => Some(deadline(text.trim())?),
            (None, Some(timeout)) => Some(time::after(began, timeout.read("--timeout")?)),
            (None, None) => None,
        };
        let cap = (call.surface == Surface::Mcp)
            .then(|| time::after(began, call.policy().unwrap_or_default().awaiting.mcp_timeout));
        let Some(end) = deadline.into_iter().chain(cap).min() else {
            bail!("a wait needs an end: give --deadline TIME, or --timeout with a duration such as 10m");
        };
        Ok(Schedule { began, deadline, end, interval })
    }
}

fn deadline(text: &str) -> Result<Timestamp> {
    let shown = quoted(text, 80);
    text.parse().map_err(|_| match text.parse::<jiff::civil::DateTime>() {
        Ok(time) => anyhow!("--deadline {shown} has no time zone; for UTC, write {time}Z"),
        Err(_) => anyhow!("--deadline {shown} is not an ISO 8601 time such as 2030-01-31T17:00:00Z"),
    })
}

impl Schedule {
    pub fn is_over(&self) -> bool {
        clock::now() >= self.end
    }

    /// Whether this call ends before the caller's deadline.
    pub fn is_cut_short(&self) -> bool {
        self.deadline != Some(self.end)
    }

    /// When a look that starts now is abandoned.
    pub fn cutoff(&self) -> Instant {
        let allowance = if self.end <= self.began { ONLY_LOOK } else { OVERRUN };
        Instant::now() + time::since(self.end, clock::now()).min(time::HOUR) + allowance
    }

    /// The flags for going on: to the deadline if that is still ahead, else for as long again.
    pub fn flags(&self) -> Vec<String> {
        let mut flags = match self.deadline.filter(|_| self.is_cut_short()) {
            Some(deadline) => vec!["--deadline".to_owned(), deadline.to_string()],
            None => {
                let again = time::since(self.end, self.began).max(self.interval * 2).min(time::DAY);
                let seconds = Duration::from_secs(again.as_secs() + u64::from(again.subsec_nanos() > 0));
                vec!["--timeout".to_owned(), time::exact(seconds)]
            }
        };
        if self.interval != INTERVAL {
            flags.extend(["--interval".to_owned(), self.interval.as_secs_f64().to_string()]);
        }
        flags
    }
}

/// False if it was cancelled first.
pub fn sleep_until(then: Timestamp, call: &Call) -> bool {
    loop {
        let left = time::since(then, clock::now());
        if call.cancel.sleep(left.min(Duration::from_secs(1))) == Woken::Cancelled {
            return false;
        }
        if left.is_zero() {
            return true;
        }
    }
}
