//! One round of a wait: what is remembered and what is seen give a verdict, and what to remember next.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::envelope::State;
use super::identity::{Awaited, Goal};
use super::observation::Observation;
use super::verdict::{Verdict, judge};
use crate::domain::text::clean;
use crate::domain::{digest, short, time};

/// How long a pull request may go on showing an ancestor of the expected head.
pub const GRACE: Duration = Duration::from_secs(120);

/// What one round passes to the next, also through a state file.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Memory {
    /// Of the facts behind the last verdict.
    digest: Option<String>,
    head_seen: bool,
    lagging_since: Option<Timestamp>,
    census: Option<Steady>,
}

impl Memory {
    /// Once the pull request has shown the expected head, any other is a change and not a lag.
    pub fn allows_lag(&self) -> bool {
        !self.head_seen
    }
}

/// A census, and since when every observation has shown it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Steady {
    digest: String,
    since: Timestamp,
}

pub struct ForgeReading {
    pub observation: Observation,
    /// The pull request is open, and shows an ancestor of the expected head.
    pub behind: bool,
    pub at: Timestamp,
}

pub fn step(awaited: &Awaited, memory: Memory, seen: &ForgeReading, interval: Duration) -> (Memory, Verdict) {
    let commit = seen.observation.commit();
    let lagging_since = memory.lagging_since.unwrap_or(seen.at).min(seen.at);
    let census = steady(memory.census.clone(), seen);
    let verdict = match commit {
        Some(commit) if awaited.is_head(commit) => {
            confirmed(judge(&awaited.goal, &seen.observation), census.as_ref(), seen.at, interval)
        }
        Some(commit) if seen.behind && memory.allows_lag() && time::since(seen.at, lagging_since) < GRACE => {
            let (shown, head) = (short(commit), short(&awaited.head));
            let reason = format!("{} still shows {shown}, an ancestor of {head}", subject(&awaited.goal));
            let memory = Memory { lagging_since: Some(lagging_since), ..memory };
            return (memory, Verdict::new(State::Waiting, reason));
        }
        Some(commit) => {
            let (shown, head) = (short(commit), short(&awaited.head));
            let hint = if seen.behind && memory.allows_lag() { "; was it pushed?" } else { "" };
            let reason = format!("{} is at {shown}, not {head}{hint}", subject(&awaited.goal));
            Verdict::new(State::Invalidated, reason)
        }
        None if memory.head_seen => {
            Verdict::new(State::Invalidated, format!("{} was deleted", subject(&awaited.goal)))
        }
        None => judge(&awaited.goal, &seen.observation),
    };
    let facts = Some(digest(&verdict.facts, 64));
    let verdict = match verdict.state {
        State::Waiting if memory.digest.is_some() && memory.digest != facts => Verdict::new(
            State::Changed,
            format!("the saved result no longer stands, so wait again. Now: {}", verdict.reason),
        ),
        _ => verdict,
    };
    let next = match verdict.state {
        State::Waiting => Memory { digest: facts, head_seen: commit.is_some(), lagging_since: None, census },
        _ => Memory { digest: facts, ..Memory::default() },
    };
    (next, verdict)
}

fn steady(before: Option<Steady>, seen: &ForgeReading) -> Option<Steady> {
    let Observation::Census(census) = &seen.observation else { return None };
    let awaited: Vec<_> = census.runs.iter().filter(|run| run.excluded.is_none()).collect();
    let digest = digest(serde_json::to_vec(&awaited), 64);
    let unchanged = before.filter(|before| before.digest == digest && before.since <= seen.at);
    Some(unchanged.unwrap_or(Steady { digest, since: seen.at }))
}

/// One run can start another, so a census that passes counts only once it has stood for an interval.
fn confirmed(verdict: Verdict, census: Option<&Steady>, now: Timestamp, interval: Duration) -> Verdict {
    match census {
        Some(census) if verdict.state == State::Satisfied && time::since(now, census.since) < interval => {
            let reason = format!("{}; a second look must confirm that no more start", verdict.reason);
            Verdict::new(State::Waiting, reason)
        }
        _ => verdict,
    }
}

fn subject(goal: &Goal) -> String {
    match goal {
        Goal::Checks { pr, .. } | Goal::Merge { pr } => format!("pull request {pr}"),
        Goal::Run { id } => format!("run {id}"),
        Goal::Tag { name, .. } => format!("tag {}", clean(name, 80)),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::super::identity::Runs;
    use super::super::observation::{Census, Job, Run};
    use super::*;

    const INTERVAL: Duration = Duration::from_secs(30);

    fn run(id: u64, status: &str, conclusion: Option<&str>) -> Run {
        let (status, conclusion) = (Some(status.to_owned()), conclusion.map(str::to_owned));
        let (name, event) = (None, "push".to_owned());
        Run {
            id,
            name,
            workflow: id.to_string(),
            event,
            attempt: None,
            status,
            conclusion,
            url: None,
            excluded: None,
            jobs: Vec::new(),
        }
    }

    fn green(id: u64) -> Run {
        run(id, "completed", Some("success"))
    }

    /// The state after each round. A round is its second, the head that is shown, and the runs.
    fn states(rounds: Vec<(i64, &str, Vec<Run>)>) -> Vec<&'static str> {
        let goal = Goal::Checks { pr: 1, names: Vec::new(), runs: Some(Runs::All) };
        let awaited = Awaited { head: "new".to_owned(), goal, own_run: None };
        let mut memory = Memory::default();
        let round = |(second, head, runs): (i64, &str, Vec<Run>)| {
            let observation = Observation::Census(Census {
                head: head.into(),
                open: true,
                merge_conflict: None,
                runs,
                checks: None,
            });
            let seen = ForgeReading {
                observation,
                behind: head == "old",
                at: Timestamp::from_second(second).unwrap(),
            };
            let (next, verdict) = step(&awaited, memory.clone(), &seen, INTERVAL);
            memory = next;
            verdict.state.name()
        };
        rounds.into_iter().map(round).collect()
    }

    #[test]
    fn a_census_must_stand_for_a_whole_interval() {
        let rounds = [0, 29, 30].map(|second| (second, "new", vec![green(1)]));
        assert_eq!(states(rounds.to_vec()), ["waiting", "waiting", "satisfied"]);
    }

    #[test]
    fn a_late_run_or_a_new_attempt_restarts_the_count() {
        for later in [vec![green(1), green(2)], vec![Run { attempt: Some(2), ..green(1) }]] {
            let rounds = vec![(0, "new", vec![green(1)]), (30, "new", later.clone()), (60, "new", later)];
            assert_eq!(states(rounds), ["waiting", "waiting", "satisfied"]);
        }
    }

    #[test]
    fn the_grace_is_short_and_ends_once_the_head_was_seen() {
        let lagging = [0, 119, 120].map(|second| (second, "old", vec![]));
        assert_eq!(states(lagging.to_vec()), ["waiting", "waiting", "invalidated"]);
        let reset = vec![(0, "old", vec![]), (1, "new", vec![]), (2, "old", vec![])];
        assert_eq!(states(reset), ["waiting", "waiting", "invalidated"]);
    }

    #[test]
    fn a_failure_that_was_run_again_is_reported_once() {
        let again = || vec![run(1, "queued", None)];
        let failed = vec![run(1, "completed", Some("failure"))];
        let rounds = vec![(0, "new", failed), (1, "new", again()), (2, "new", again())];
        assert_eq!(states(rounds), ["changed", "changed", "waiting"]);
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

        #[test]
        fn only_a_census_that_passed_throughout_satisfies(
            entries in prop::collection::vec(
                ("completed|completed|completed|queued|[a-z]{0,3}", prop::option::weighted(0.9, "success|skipped|neutral|stale|[a-z]{0,3}")),
                0..4,
            )
        ) {
            let mut runs: Vec<Run> = entries.iter().take(1).map(|(status, end)| run(1, status, end.as_deref())).collect();
            for (status, conclusion) in entries.iter().skip(1).cloned() {
                runs[0].jobs.push(Job { id: 1, name: "job".into(), status: Some(status), conclusion, completed_at: None });
            }
            let passed = |(status, end): &(String, Option<String>)| {
                status == "completed" && matches!(end.as_deref(), Some("success" | "skipped" | "neutral"))
            };
            let states = states(vec![(0, "new", runs.clone()), (30, "new", runs)]);
            prop_assert_ne!(states[0], "satisfied");
            prop_assert_eq!(states[1] == "satisfied", !entries.is_empty() && entries.iter().all(passed));
        }
    }
}
