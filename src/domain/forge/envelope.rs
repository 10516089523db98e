//! The one result of `wait` and `inspect`.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::identity::{Identity, Kind};
use super::observation::Observation;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "WaitState")]
pub enum State {
    /// The awaited fact holds. No other state establishes it.
    Satisfied,
    /// Not yet. Only `inspect` ends with this.
    Waiting,
    /// Something ended without success, or moved since the saved observation.
    Changed,
    /// The expected head, ref or saved identity no longer matches.
    Invalidated,
    /// The deadline passed. The same call goes on from here.
    TimedOut,
    /// The wait was interrupted.
    Cancelled,
    /// The question could not be asked.
    OperationalError,
}

impl State {
    pub fn name(self) -> &'static str {
        match self {
            Self::Satisfied => "satisfied",
            Self::Waiting => "waiting",
            Self::Changed => "changed",
            Self::Invalidated => "invalidated",
            Self::TimedOut => "timed-out",
            Self::Cancelled => "cancelled",
            Self::OperationalError => "operational-error",
        }
    }

    /// `strict` is `--exit-status`.
    pub fn exit_code(self, strict: bool) -> u8 {
        match self {
            Self::OperationalError => 2,
            Self::Waiting | Self::TimedOut if strict => 124,
            Self::Changed | Self::Invalidated | Self::Cancelled if strict => 1,
            _ => 0,
        }
    }
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "WaitResult")]
pub struct Envelope {
    /// The version of this format. Fields are added without raising it.
    pub schema_version: u32,
    /// Null only when the command line named no valid kind.
    pub kind: Option<Kind>,
    pub state: State,
    pub reason: String,
    #[schemars(with = "String")]
    pub timestamp: Timestamp,
    pub identity: Identity,
    /// What was last seen on the forge. Its names are other people's text.
    pub observation: Observation,
    pub metrics: Metrics,
    /// With `timed-out`, the command that goes on with this wait.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resume: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Metrics {
    pub duration_milliseconds: u64,
    pub observations: u64,
    pub api_requests: u64,
    pub retries: u64,
    /// Rounds that used REST because GraphQL was rate-limited.
    pub rate_limit_fallbacks: u64,
}

impl Envelope {
    /// The result of a call that got nowhere.
    pub fn failed(kind: Option<Kind>, reason: String, timestamp: Timestamp) -> Self {
        Self {
            schema_version: 1,
            kind,
            state: State::OperationalError,
            reason,
            timestamp,
            identity: Identity::default(),
            observation: Observation::Nothing {},
            metrics: Metrics::default(),
            resume: None,
        }
    }
}
