//! Which of a commit's check runs and statuses count.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Serialize;

use super::census;
use super::observation::Outcome;

pub const ACTIONS: &str = "github-actions";
const STATUS: &str = "status";
const EXPECTED: &str = "EXPECTED";

/// A check run or a commit status.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "ObservedCheck")]
pub struct Check {
    pub name: String,
    pub status: String,
    pub conclusion: Option<String>,
    pub completed_at: Option<String>,
    /// When it started, or when the status was set.
    pub observed_at: Option<String>,
    pub suite: Option<u64>,
    /// `status`, an app, or `github-actions/WORKFLOW/EVENT`.
    pub source: String,
}

#[derive(Debug, Clone)]
pub struct Suite {
    pub id: u64,
    /// `None` when the token may not see the app.
    pub app: Option<String>,
    pub workflow: Option<Workflow>,
    pub runs: Vec<CheckRun>,
}

/// The workflow run behind a suite.
#[derive(Debug, Clone)]
pub struct Workflow {
    pub id: u64,
    pub event: String,
    pub status: Option<String>,
    pub conclusion: Option<String>,
}

#[derive(Debug, Clone)]
pub struct CheckRun {
    pub name: String,
    pub status: String,
    pub conclusion: Option<String>,
    pub started_at: Option<String>,
    pub completed_at: Option<String>,
}

#[derive(Debug, Clone)]
pub struct Status {
    pub context: String,
    pub state: String,
    pub created_at: Option<String>,
}

impl Check {
    pub fn is_named(&self, name: &str) -> bool {
        // GitHub ignores case in the names of statuses, and only there.
        self.name == name || (self.suite.is_none() && self.name.eq_ignore_ascii_case(name))
    }

    /// Its workflow run has not created it. A conclusion is then that of the run.
    pub fn is_expected(&self) -> bool {
        self.status == EXPECTED
    }

    /// The event behind its workflow run, if it is from Actions. Where that is not known, the suite's number.
    pub fn event(&self) -> Option<&str> {
        self.source.strip_prefix(ACTIONS)?.strip_prefix('/')?.rsplit('/').next()
    }

    fn is_unrelated(&self) -> bool {
        self.event().is_some_and(census::is_unrelated)
    }

    pub fn outcome(&self) -> Outcome {
        match self.conclusion.as_deref() {
            Some("PENDING" | EXPECTED) if self.suite.is_none() => Outcome::Pending,
            Some(_) if self.is_expected() => Outcome::Failed,
            conclusion => Outcome::of(Some(&self.status), conclusion, self.completed_at.is_some()),
        }
    }
}

impl Suite {
    /// A suite of unknown origin is a source of its own, so that it never hides another's failure.
    fn source(&self) -> String {
        match (&self.workflow, self.app.as_deref()) {
            (Some(workflow), _) => format!("{ACTIONS}/{}/{}", workflow.id, workflow.event),
            (None, Some(app)) if app != ACTIONS => app.to_owned(),
            (None, app) => format!("{}/suite-{}", app.unwrap_or("unknown"), self.id),
        }
    }

    fn check(&self, run: &CheckRun) -> Check {
        Check {
            name: run.name.clone(),
            status: run.status.to_ascii_uppercase(),
            conclusion: run.conclusion.as_deref().map(str::to_ascii_uppercase),
            completed_at: run.completed_at.clone(),
            observed_at: run.started_at.clone(),
            suite: Some(self.id),
            source: self.source(),
        }
    }

    /// Stands for a check that this suite's run has not created. `None` if the run passed without it.
    fn expected(&self, name: &str, workflow: &Workflow) -> Option<Check> {
        let conclusion = match Outcome::of(workflow.status.as_deref(), workflow.conclusion.as_deref(), false)
        {
            Outcome::Passed => return None,
            Outcome::Pending => None,
            Outcome::Failed => workflow.conclusion.clone(),
        };
        let (name, status) = (name.to_owned(), EXPECTED.to_owned());
        Some(self.check(&CheckRun { name, status, conclusion, started_at: None, completed_at: None }))
    }
}

/// For each name and source, the runs of the newest suite; and each status, given newest first, once.
///
/// Workflows create jobs in stages. So the newest run of a source is expected to report each of the
/// `awaited` names that another run of its workflow has. The other's result does not stand in for it,
/// neither while the run goes on nor if it fails first. A run that is not about the commit, such as a
/// scheduled one, counts only for names that no other has.
pub fn counted(mut suites: Vec<Suite>, statuses: Vec<Status>, awaited: &[String]) -> Vec<Check> {
    // The awaited names are trimmed, and nobody can see a space at the end of GitHub's.
    for run in suites.iter_mut().flat_map(|suite| &mut suite.runs) {
        run.name = run.name.trim().to_owned();
    }
    suites.sort_by_key(|suite| suite.id);
    let reported: BTreeSet<(u64, &str)> = (suites.iter())
        .filter_map(|suite| Some((suite.workflow.as_ref()?.id, &suite.runs)))
        .flat_map(|(workflow, runs)| runs.iter().map(move |run| (workflow, run.name.as_str())))
        .collect();
    let last: BTreeMap<String, u64> = suites.iter().map(|suite| (suite.source(), suite.id)).collect();
    let mut newest: BTreeMap<(String, String), Vec<Check>> = BTreeMap::new();
    for suite in &suites {
        let mut own: BTreeMap<&str, Vec<Check>> = BTreeMap::new();
        for run in &suite.runs {
            own.entry(&run.name).or_default().push(suite.check(run));
        }
        if let Some(workflow) =
            suite.workflow.as_ref().filter(|_| last.get(&suite.source()) == Some(&suite.id))
        {
            for name in awaited.iter().filter(|name| reported.contains(&(workflow.id, name))) {
                if let Some(check) = suite.expected(name, workflow) {
                    own.entry(name).or_insert(vec![check]);
                }
            }
        }
        newest.extend(own.into_iter().map(|(name, checks)| ((name.to_owned(), suite.source()), checks)));
    }
    let mut checks: Vec<Check> = newest.into_values().flatten().collect();
    let related: BTreeSet<String> =
        checks.iter().filter(|check| !check.is_unrelated()).map(|check| check.name.clone()).collect();
    checks.retain(|check| !check.is_unrelated() || !related.contains(&check.name));
    checks.extend(latest(statuses, str::to_ascii_lowercase));
    checks.sort_by_cached_key(|check| (check.name.clone(), check.source.clone(), check.conclusion.clone()));
    checks
}

/// The first status of each context, given newest first. Contexts with one `key` are the same to the forge.
pub fn latest(statuses: Vec<Status>, key: fn(&str) -> String) -> Vec<Check> {
    let mut seen = BTreeSet::new();
    let current = statuses.into_iter().filter(|status| seen.insert(key(&status.context)));
    let checks = current.map(|status| Check {
        name: status.context.trim().to_owned(),
        status: "COMPLETED".to_owned(),
        conclusion: Some(status.state.to_ascii_uppercase()),
        completed_at: None,
        observed_at: status.created_at,
        suite: None,
        source: STATUS.to_owned(),
    });
    checks.collect()
}

/// Whether an awaited check failed in one Actions suite and is also in another, while the workflow of
/// either is unknown: one of them may have replaced the other.
pub fn has_doubtful_failure(checks: &[Check], awaited: &[String]) -> bool {
    let untraced = format!("{ACTIONS}/suite-");
    awaited.iter().any(|name| {
        let of_name =
            || checks.iter().filter(|check| check.name == *name && check.source.starts_with(ACTIONS));
        let first_suite = of_name().next().map(|check| check.suite);
        of_name().any(|check| Some(check.suite) != first_suite)
            && of_name().any(|check| check.source.starts_with(&untraced))
            && of_name().any(|check| check.outcome() == Outcome::Failed)
    })
}
