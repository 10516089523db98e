use std::path::PathBuf;

use anyhow::{Context, Result};
use schemars::JsonSchema;
use serde::Deserialize;

use super::journal::Journal;
use super::request::{ForgeArguments, Target};
use super::schedule::{Schedule, Timing, sleep_until};
use super::{Envelope, State, cancelled, enveloped, round};
use crate::domain::forge::identity::{Identity, flag};
use crate::domain::forge::observation::Observation;
use crate::domain::forge::step::step;
use crate::domain::forge::{ForgeKind, Verdict};
use crate::domain::repair::Action;
use crate::domain::time;
use crate::host::clock;
use crate::host::forge::Trouble;
use crate::verbs::{Call, Surface};

/// Wait for checks, a merge, a workflow run, a tag or a release on GitHub or Gitea, for an exact commit
#[derive(Debug, clap::Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Wait {
    #[command(flatten)]
    #[serde(flatten)]
    pub subject: ForgeArguments,
    #[command(flatten)]
    #[serde(flatten)]
    pub timing: Timing,
    /// The file through which a later call resumes this wait [default: one in the git folder]
    #[arg(long, value_name = "PATH")]
    pub state: Option<PathBuf>,
}

pub fn wait(request: Wait, call: &Call) -> Envelope {
    enveloped(request.subject.kind, |envelope| {
        envelope.identity = request.subject.identity();
        let schedule = request.timing.schedule(call);
        // What is awaited is the first thing to put right, so its errors come first.
        let mut target = request.subject.resolve(&mut envelope.identity, call)?;
        let schedule = schedule?;
        let mut verdict = match &mut target {
            Some(target) => watch(&request, target, &schedule, call, envelope)?,
            None => wake(&schedule, call, envelope)?,
        };
        if verdict.state == State::TimedOut {
            envelope.resume = Some(request.resumed(&envelope.identity, target.as_ref(), &schedule, call));
            if call.surface == Surface::Mcp {
                verdict.reason += &match schedule.deadline.filter(|_| schedule.is_cut_short()) {
                    Some(end) => {
                        format!(". To go on, call wait again for the same subject, with deadline {end}")
                    }
                    None => ". To go on, call wait again for the same subject".to_owned(),
                };
            }
        }
        Ok(verdict)
    })
}

fn wake(schedule: &Schedule, call: &Call, envelope: &mut Envelope) -> Result<Verdict> {
    let at = schedule.deadline.context("wake-at needs a deadline or a timeout")?;
    envelope.observation = Observation::Wake { wake_at: at.to_string() };
    call.progress.status(&format!("waiting until {at:.0}"));
    Ok(match sleep_until(schedule.end, call) {
        false => cancelled(),
        true if schedule.is_cut_short() => Verdict::new(State::TimedOut, format!("it is not yet {at:.0}")),
        true => Verdict::new(State::Satisfied, format!("the time {at:.0} has come")),
    })
}

fn watch(
    request: &Wait,
    target: &mut Target,
    schedule: &Schedule,
    call: &Call,
    envelope: &mut Envelope,
) -> Result<Verdict> {
    let mut journal = Journal::open(
        request.state.as_deref(),
        request.subject.kind,
        &target.host,
        &envelope.identity,
        call,
    )?;
    if journal.is_foreign {
        let saved = &journal.saved;
        let (repo, flags) =
            (saved.identity.repo.as_deref().unwrap_or_default(), saved.identity.flags().join(" "));
        let other = crate::domain::text::clean(&format!("{} --repo {repo} {flags}", saved.kind), 200);
        let reason = format!("the state file is that of another wait ({other}); name a new one with --state");
        return Ok(Verdict::new(State::Invalidated, reason));
    }
    target.observer.inherit(&journal.saved.rate_limits, &journal.saved.cache);
    call.progress.status(&format!("asking {}", target.forge));
    let (mut known, mut error) = (None, None);
    let verdict = loop {
        let seen = round::look(target, &journal.saved.memory, call, schedule.cutoff());
        let mut next = time::after(clock::now(), schedule.interval);
        envelope.metrics = target.observer.metrics();
        (journal.saved.rate_limits, journal.saved.cache) = target.observer.remembered();
        match seen {
            Ok(seen) => {
                let (memory, verdict) =
                    step(&target.awaited, journal.saved.memory.clone(), &seen, schedule.interval);
                (journal.saved.memory, journal.saved.observation) =
                    (memory, serde_json::to_value(&seen.observation)?);
                (envelope.observation, error) = (seen.observation, None);
                if verdict.state != State::Waiting {
                    break verdict;
                }
                known = Some(verdict.reason);
            }
            Err(Trouble::Cancelled) => break cancelled(),
            // A server that is shutting down turns away what it granted a moment ago, so that is asked once more.
            Err(Trouble::Fatal(cause)) if known.is_none() || error.is_some() => {
                break Verdict::new(State::OperationalError, error.insert(cause).as_str());
            }
            Err(trouble) => {
                if let Trouble::Limited { until, .. } = trouble {
                    next = next.max(until);
                }
                error = Some(trouble.to_string());
            }
        }
        let standing = standing(known.as_deref(), error.as_deref());
        if schedule.is_over() {
            break Verdict::new(State::TimedOut, standing);
        }
        call.progress.status(&standing);
        journal.pause(next.min(schedule.end), error.clone())?;
        if !sleep_until(next.min(schedule.end), call) {
            break cancelled();
        }
        if error.is_some() {
            target.observer.count_retry();
        }
    };
    journal.close(verdict.state, error)?;
    Ok(verdict)
}

/// How things stand. What was seen before an error is not passed off as the present.
fn standing(known: Option<&str>, error: Option<&str>) -> String {
    match (known, error) {
        (Some(known), Some(error)) => format!("{error}; last seen: {known}"),
        _ => known.or(error).unwrap_or_default().to_owned(),
    }
}

impl Wait {
    /// With the head and the repository spelt out, so that it stays the same wait if the checkout moves.
    fn resumed(
        &self,
        identity: &Identity,
        target: Option<&Target>,
        schedule: &Schedule,
        call: &Call,
    ) -> String {
        let forge = self
            .subject
            .forge
            .or(target.map(|target| target.forge).filter(|forge| *forge != ForgeKind::GitHub));
        let valued = [
            ("--forge", forge.map(|forge| forge.to_string().to_lowercase())),
            ("--repo", target.map(|target| target.repo_argument.clone())),
            ("--state", self.state.as_ref().map(|path| path.to_string_lossy().into_owned())),
            ("--rest-page-size", self.subject.rest_page_size.map(|size| size.to_string())),
        ];
        let mut words = vec![self.subject.kind.to_string()];
        words.extend(identity.flags());
        words.extend(valued.into_iter().filter_map(|(name, value)| Some(flag(name, value?))).flatten());
        words.extend(schedule.flags());
        words.extend(self.subject.exit_status.then(|| "--exit-status".to_owned()));
        let place = crate::domain::repair::Place {
            dir: call.dir_was_named.then(|| call.dir.to_string_lossy().into_owned()),
            ..call.place()
        };
        Action::Wait(words).command(&place)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn over_mcp_a_wait_is_capped_and_says_how_to_go_on() {
        let folder = tempfile::tempdir().unwrap();
        crate::host::git::GitCommand::at(folder.path()).args(["init", "-q"]).bytes().unwrap();
        std::fs::write(folder.path().join("policy.toml"), "[await]\nmcp_timeout = \"1s\"\n").unwrap();
        let request = json!({ "kind": "wake-at", "deadline": "2999-01-01T00:00:00Z", "interval": 0.5 });
        let call = Call::new(Surface::Mcp, Some(folder.path().to_owned()));
        let result = wait(serde_json::from_value(request).unwrap(), &call);
        assert_eq!(result.state, State::TimedOut);
        assert!(result.reason.ends_with("with deadline 2999-01-01T00:00:00Z"), "{}", result.reason);
        assert!(result.resume.unwrap().ends_with("wake-at --deadline 2999-01-01T00:00:00Z --interval 0.5"));
    }

    #[test]
    fn over_mcp_the_deadline_is_optional_and_unknown_arguments_are_refused() {
        let request: Wait = serde_json::from_value(json!({ "kind": "pr-merged", "pr": 7 })).unwrap();
        assert!(request.timing.schedule(&Call::new(Surface::Mcp, None)).is_ok());
        assert!(request.timing.schedule(&Call::new(Surface::Cli, None)).is_err());
        assert!(serde_json::from_value::<Wait>(json!({ "kind": "pr-merged", "check": ["test"] })).is_err());
    }
}
