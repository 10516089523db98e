//! Check runs and statuses, and the workflow runs behind them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Rest;
use crate::domain::forge::checks::{self, ACTIONS, Check, CheckRun, Status, Suite, Workflow};
use crate::host::forge::client::Client;
use crate::host::forge::listing::{Counted, Paging};
use crate::host::forge::runs::{self, RunReply};
use crate::host::forge::{ForgeResult, Trouble};

/// GitHub lists no more runs than this for one commit.
const MAX_RUNS: usize = 1000;
/// For how many rounds the list of runs may lag behind the list of checks.
const TRACING_ROUNDS: u32 = 2;

#[derive(Serialize, Deserialize)]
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

#[derive(Serialize, Deserialize)]
struct SuiteReply {
    id: u64,
}

#[derive(Serialize, Deserialize)]
struct AppReply {
    slug: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct StatusReply {
    id: u64,
    context: String,
    state: String,
    created_at: Option<String>,
}

pub fn runs_of(client: &mut Client, paging: Paging, head: &str) -> ForgeResult<Option<Vec<RunReply>>> {
    let listed = runs::of_commit(client, paging, head);
    if matches!(listed, Err(Trouble::Shifted(_))) {
        let first = client.one::<Counted<RunReply>>(&paging.page(&runs::path(head), 1))?;
        if first.is_some_and(|page| page.total_count > MAX_RUNS) {
            let cause = format!("the commit has more workflow runs than the {MAX_RUNS} that GitHub lists");
            return Err(Trouble::Fatal(cause));
        }
    }
    listed
}

impl Rest {
    pub fn checks(&mut self, client: &mut Client, head: &str, awaited: &[String]) -> ForgeResult<Vec<Check>> {
        let hidden =
            |client: &Client| client.not_found(&format!("the list of checks of {}", client.repository));
        let path = format!("/commits/{head}/check-runs?filter=latest");
        let check_runs =
            self.paging.all::<Counted<CheckRunReply>>(client, "check runs", &path, |run| run.id)?;
        let check_runs = check_runs.ok_or_else(|| hidden(client))?;
        let path = format!("/commits/{head}/statuses");
        let statuses = self.paging.all::<Vec<StatusReply>>(client, "statuses", &path, |status| status.id)?;
        let statuses = statuses.ok_or_else(|| hidden(client))?;

        let mut suites = by_suite(check_runs);
        // Only the workflow run knows a suite's workflow and event. Read after the checks, it covers them all.
        if suites.values().any(|suite| suite.app.as_deref().is_none_or(|app| app == ACTIONS)) {
            for run in runs_of(client, self.paging, head)?.unwrap_or_default() {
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
