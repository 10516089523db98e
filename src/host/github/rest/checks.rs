//! Workflow runs, jobs, check runs and statuses.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{List, Rest, one};
use crate::domain::forge::checks::{self, ACTIONS, Check, CheckRun, Status, Suite, Workflow};
use crate::domain::forge::identity::Runs;
use crate::domain::forge::observation::{Job, Outcome, Run, SingleRun};
use crate::host::github::client::Client;
use crate::host::github::{Answer, Sha, Trouble};

/// GitHub lists no more runs than this for one commit.
const MAX_RUNS: usize = 1000;
/// For how many rounds the list of runs may lag behind the list of checks.
const TRACING_ROUNDS: u32 = 2;

#[derive(Deserialize)]
struct RunReply {
    id: u64,
    name: Option<String>,
    head_sha: Sha,
    #[serde(default)]
    event: String,
    status: Option<String>,
    conclusion: Option<String>,
    workflow_id: Option<u64>,
    check_suite_id: Option<u64>,
    run_attempt: Option<u64>,
    html_url: Option<String>,
}

#[derive(Deserialize)]
struct JobReply {
    id: u64,
    name: String,
    status: Option<String>,
    conclusion: Option<String>,
    completed_at: Option<String>,
    run_attempt: Option<u64>,
}

#[derive(Deserialize)]
struct CheckRunReply {
    id: u64,
    name: String,
    status: String,
    conclusion: Option<String>,
    started_at: Option<String>,
    completed_at: Option<String>,
    check_suite: Option<SuiteReply>,
    app: Option<AppReply>,
}

#[derive(Deserialize)]
struct SuiteReply {
    id: u64,
}

#[derive(Deserialize)]
struct AppReply {
    slug: Option<String>,
}

#[derive(Deserialize)]
struct StatusReply {
    id: u64,
    context: String,
    state: String,
    created_at: Option<String>,
}

impl Rest {
    pub fn single_run(client: &mut Client, id: u64) -> Answer<SingleRun> {
        let run: RunReply = one(client, &format!("/actions/runs/{id}"))?
            .ok_or_else(|| client.not_found(&format!("run {id} of {}", client.repository)))?;
        let RunReply { head_sha, status, conclusion, html_url, .. } = run;
        Ok(SingleRun { run_id: id, head: head_sha.0, status, conclusion, url: html_url })
    }

    /// `head` must be whole: GitHub finds no runs for a short one, and does not say why.
    fn runs(&self, client: &mut Client, head: &str) -> Answer<Option<Vec<RunReply>>> {
        let path = format!("/actions/runs?head_sha={head}&exclude_pull_requests=true");
        let list = List { what: "workflow runs", path: &path, field: Some("workflow_runs") };
        let runs = self.all(client, list, |run: &RunReply| run.id);
        if matches!(runs, Err(Trouble::Shifted(_))) {
            let first: Option<serde_json::Value> =
                one(client, &format!("{path}&per_page={}", self.page_size))?;
            if first.and_then(|page| page["total_count"].as_u64()) > Some(MAX_RUNS as u64) {
                let cause =
                    format!("the commit has more workflow runs than the {MAX_RUNS} that GitHub lists");
                return Err(Trouble::Fatal(cause));
            }
        }
        Ok(runs?.map(|runs| runs.into_iter().filter(|run| run.head_sha.0 == head).collect()))
    }

    pub fn census(&self, client: &mut Client, head: &str, which: Runs) -> Answer<Vec<Run>> {
        let listed = (self.runs(client, head)?).ok_or_else(|| {
            client.not_found(&format!("the list of workflow runs of {}", client.repository))
        })?;
        let runs = listed.into_iter().map(|run| Run {
            id: run.id,
            name: run.name,
            workflow: run.workflow_id.unwrap_or(run.id),
            event: run.event,
            attempt: run.run_attempt,
            status: run.status,
            conclusion: run.conclusion,
            url: run.html_url,
            jobs: Vec::new(),
        });
        let mut runs = if which == Runs::Newest { Run::newest(runs.collect()) } else { runs.collect() };
        runs.sort_by_key(|run| run.id);
        for run in &mut runs {
            run.jobs = self.jobs(client, run)?;
        }
        Ok(runs)
    }

    fn jobs(&self, client: &mut Client, run: &Run) -> Answer<Vec<Job>> {
        let path = format!("/actions/runs/{}/jobs?filter=latest", run.id);
        let list = List { what: "jobs", path: &path, field: Some("jobs") };
        let listed = match self.all(client, list, |job: &JobReply| job.id)? {
            Some(jobs) => jobs,
            None if run.outcome() == Outcome::Failed => Vec::new(),
            None => return Err(Trouble::Shifted("workflow runs")),
        };
        let current = listed.into_iter().filter_map(|reply| {
            let JobReply { id, name, status, conclusion, completed_at, run_attempt } = reply;
            let job = Job { id, name, status, conclusion, completed_at };
            // A new attempt may have begun before its jobs replace the failed ones.
            let outdated =
                run_attempt.is_some() && run_attempt < run.attempt && job.outcome() == Outcome::Failed;
            (!outdated).then_some(job)
        });
        let mut jobs: Vec<Job> = current.collect();
        jobs.sort_by_key(|job| job.id);
        Ok(jobs)
    }

    pub fn checks(&mut self, client: &mut Client, head: &str, awaited: &[String]) -> Answer<Vec<Check>> {
        let hidden =
            |client: &Client| client.not_found(&format!("the list of checks of {}", client.repository));
        let path = format!("/commits/{head}/check-runs?filter=latest");
        let list = List { what: "check runs", path: &path, field: Some("check_runs") };
        let check_runs =
            self.all(client, list, |run: &CheckRunReply| run.id)?.ok_or_else(|| hidden(client))?;
        let list = List { what: "statuses", path: &format!("/commits/{head}/statuses"), field: None };
        let statuses =
            self.all(client, list, |status: &StatusReply| status.id)?.ok_or_else(|| hidden(client))?;

        let mut suites = by_suite(check_runs);
        // Only the workflow run knows a suite's workflow and event. Read after the checks, it covers them all.
        if suites.values().any(|suite| suite.app.as_deref().is_none_or(|app| app == ACTIONS)) {
            for run in self.runs(client, head)?.unwrap_or_default() {
                let Some((id, workflow)) = run.check_suite_id.zip(run.workflow_id) else { continue };
                let RunReply { event, status, conclusion, .. } = run;
                let suite =
                    suites.entry(id).or_insert(Suite { id, app: None, workflow: None, runs: Vec::new() });
                suite.workflow = Some(Workflow { id: workflow, event, status, conclusion });
            }
        }
        let statuses = (statuses.into_iter()).map(|StatusReply { context, state, created_at, .. }| Status {
            context,
            state,
            created_at,
        });
        let checks = checks::counted(suites.into_values().collect(), statuses.collect(), awaited);

        self.untraced = if checks::has_doubtful_failure(&checks, awaited) { self.untraced + 1 } else { 0 };
        if (1..=TRACING_ROUNDS).contains(&self.untraced) {
            let cause = "GitHub does not yet list the workflow run that may have replaced a failed check";
            return Err(Trouble::Transient(cause.to_owned()));
        }
        Ok(checks)
    }
}

fn by_suite(check_runs: Vec<CheckRunReply>) -> BTreeMap<u64, Suite> {
    let mut suites = BTreeMap::new();
    for run in check_runs {
        let CheckRunReply { name, status, conclusion, started_at, completed_at, check_suite, app, .. } = run;
        let (id, app) = (check_suite.map_or(0, |suite| suite.id), app.and_then(|app| app.slug));
        let suite = suites.entry(id).or_insert(Suite { id, app, workflow: None, runs: Vec::new() });
        suite.runs.push(CheckRun { name, status, conclusion, started_at, completed_at });
    }
    suites
}
