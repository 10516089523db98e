//! When to come back. This is advice from the logbook, and no verdict depends on it.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;

use crate::domain::BranchName;

const AT_LEAST: Duration = Duration::from_secs(30);
const WITHOUT_PRIOR: Duration = Duration::from_secs(60);
const WHEN_QUIET: Duration = Duration::from_secs(300);
const FLAT: Duration = Duration::from_secs(120);
/// How many of a verb's latest runs tell what is typical.
const RUNS_COUNTED: usize = 20;

/// The verbs that change something, and `await`, so that a blocked worker is seen to be blocked.
pub const RECORDED: [&str; 11] =
    ["start", "finish", "update", "claim", "release", "ask", "review", "take", "answer", "decline", "await"];

/// A verb in the middle of its run.
#[derive(Debug, Clone)]
pub struct Run {
    pub verb: String,
    pub session: String,
    pub branch: Option<BranchName>,
    pub elapsed: Duration,
}

#[derive(Debug, Clone, Default)]
pub struct Activity {
    pub running: Vec<Run>,
    /// Each verb that ran to a good end and how long it took, oldest first.
    pub past: Vec<(String, Duration)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Basis {
    /// The rest of a typical run of what is running.
    TypicalRun,
    /// Something runs that has never run to its end here.
    NoPrior,
    /// Nothing runs in this clone.
    Quiet,
    /// A flat default.
    LogbookOff,
}

impl Activity {
    fn typical(&self, verb: &str) -> Option<Duration> {
        let runs = self.past.iter().rev().filter(|(past, _)| past == verb).take(RUNS_COUNTED);
        let mut lengths: Vec<Duration> = runs.map(|(_, took)| *took).collect();
        lengths.sort();
        lengths.get(lengths.len() / 2).copied()
    }
}

/// `activity` is `None` with the logbook off. Runs on `branch`, if there are any, are the ones that count.
pub fn price(activity: Option<&Activity>, branch: Option<&BranchName>) -> (Duration, Basis) {
    let Some(activity) = activity else { return (FLAT, Basis::LogbookOff) };
    // Another waiter brings nothing about.
    let mut work: Vec<&Run> = activity.running.iter().filter(|run| run.verb != "await").collect();
    let is_awaited = |run: &&Run| branch.is_some() && run.branch.as_ref() == branch;
    if work.iter().any(is_awaited) {
        work.retain(is_awaited);
    }
    let prices = work.into_iter().map(|run| match activity.typical(&run.verb) {
        Some(typical) => (typical.saturating_sub(run.elapsed).max(AT_LEAST), Basis::TypicalRun),
        None => (WITHOUT_PRIOR, Basis::NoPrior),
    });
    prices.min_by_key(|(after, _)| *after).unwrap_or((WHEN_QUIET, Basis::Quiet))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_advice_is_the_rest_of_a_typical_run() {
        let run = |verb: &str, branch: &str, elapsed| Run {
            verb: verb.to_owned(),
            session: String::new(),
            branch: Some(branch.into()),
            elapsed: Duration::from_secs(elapsed),
        };
        let api = BranchName::from("api");
        let docs = BranchName::from("docs");
        let advice = |running: &[Run], branch| {
            let past = [200, 9000, 190].map(|took| ("finish".to_owned(), Duration::from_secs(took))).to_vec();
            let (after, basis) = price(Some(&Activity { running: running.to_vec(), past }), branch);
            (after.as_secs(), basis)
        };
        assert_eq!(advice(&[run("finish", "api", 50)], None), (150, Basis::TypicalRun));
        assert_eq!(advice(&[run("finish", "api", 500)], None), (30, Basis::TypicalRun));
        assert_eq!(advice(&[run("update", "api", 1)], None), (60, Basis::NoPrior));
        assert_eq!(advice(&[run("await", "api", 1)], Some(&api)), (300, Basis::Quiet));
        let both = [run("finish", "api", 10), run("finish", "web", 160)];
        assert_eq!([&api, &docs].map(|branch| advice(&both, Some(branch)).0), [190, 40]);
        assert_eq!(price(None, None), (FLAT, Basis::LogbookOff));
    }
}
