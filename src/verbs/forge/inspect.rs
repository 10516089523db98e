use std::time::{Duration, Instant};

use anyhow::Context;
use schemars::JsonSchema;
use serde::Deserialize;

use super::request::ForgeArguments;
use super::{Envelope, cancelled, enveloped, round};
use crate::domain::forge::step::{Memory, step};
use crate::host::forge::Trouble;
use crate::verbs::{Call, Surface};

/// For all of its requests together.
const PATIENCE: Duration = Duration::from_secs(100);

/// Look once at checks, a merge, a workflow run, a tag or a release on GitHub or Gitea, for an exact commit
#[derive(Debug, clap::Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Inspect {
    #[command(flatten)]
    #[serde(flatten)]
    pub subject: ForgeArguments,
}

pub fn inspect(request: Inspect, call: &Call) -> Envelope {
    let subject = request.subject;
    enveloped(subject.kind, |envelope| {
        let patience = match call.surface {
            Surface::Mcp => call.policy().unwrap_or_default().awaiting.mcp_timeout,
            _ => PATIENCE,
        };
        let cutoff = Instant::now() + patience;
        envelope.identity = subject.identity();
        let target = subject.resolve(&mut envelope.identity, call)?;
        let mut target = target.context("wake-at has nothing to inspect; it is for `majordomus wait`")?;
        call.progress.status(&format!("asking {}", target.forge));
        let seen = round::look(&mut target, &Memory::default(), call, cutoff);
        envelope.metrics = target.observer.metrics();
        let seen = match seen {
            Err(Trouble::Cancelled) => return Ok(cancelled()),
            seen => seen?,
        };
        // The first round of a wait that has no second, so a census is never confirmed.
        let (_, verdict) = step(&target.awaited, Memory::default(), &seen, Duration::MAX);
        envelope.observation = seen.observation;
        Ok(verdict)
    })
}
