//! A pull request, and the checks of its head.

use serde::Deserialize;
use serde_json::json;

use super::{Connection, in_repository, query};
use crate::domain::forge::checks::{self, CheckRun, Status, Suite, Workflow};
use crate::domain::forge::observation::{Conflict, Pull};
use crate::host::forge::client::Client;
use crate::host::forge::{ForgeResult, Sha, Trouble};

const PULL: &str = include_str!("../queries/pull.graphql");
const CHECK_RUNS: &str = include_str!("../queries/check_runs.graphql");

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Found {
    pull_request: Option<PullNode>,
    object: Option<CommitNode>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PullNode {
    head_ref_oid: Sha,
    state: String,
    merged: bool,
    mergeable: Option<String>,
    merged_at: Option<String>,
    merge_commit: Option<CommitNode>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CommitNode {
    oid: Sha,
    status: Option<Statuses>,
    check_suites: Option<Connection<SuiteNode>>,
}

#[derive(Deserialize)]
struct Statuses {
    contexts: Vec<StatusNode>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct StatusNode {
    context: String,
    state: String,
    created_at: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SuiteNode {
    id: String,
    database_id: Option<u64>,
    status: String,
    conclusion: Option<String>,
    app: Option<AppNode>,
    workflow_run: Option<WorkflowRunNode>,
    check_runs: Option<Connection<CheckRunNode>>,
}

#[derive(Deserialize)]
struct AppNode {
    slug: String,
}

#[derive(Deserialize)]
struct WorkflowRunNode {
    event: String,
    workflow: WorkflowNode,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct WorkflowNode {
    database_id: Option<u64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CheckRunNode {
    id: String,
    name: String,
    status: String,
    conclusion: Option<String>,
    started_at: Option<String>,
    completed_at: Option<String>,
}

#[derive(Deserialize)]
struct MoreRuns {
    node: Option<RunsOfSuite>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct RunsOfSuite {
    check_runs: Option<Connection<CheckRunNode>>,
}

/// Checks are read only if some are `awaited`, and the pull request is at `head`.
pub fn pull(client: &mut Client, number: u64, head: &str, awaited: &[String]) -> ForgeResult<Pull> {
    let ask = |client: &mut Client, head: &str, after: Option<String>| {
        let variables =
            json!({ "number": number, "head": head, "withChecks": !awaited.is_empty(), "after": after });
        in_repository::<Found>(client, PULL, variables)
    };
    let found = ask(client, head, None)?;
    let node = found.pull_request.ok_or_else(|| client.no_pull(number))?;
    let mergeable = match node.mergeable.as_deref() {
        Some("MERGEABLE") | None => Some(true),
        Some("CONFLICTING") => Some(false),
        Some(_) => None,
    };
    let mut pull = Pull {
        merge_conflict: Conflict::of(&node.state, mergeable),
        head: node.head_ref_oid.0,
        state: node.state,
        merged: node.merged,
        merged_at: node.merged_at,
        merge_commit: node.merge_commit.map(|commit| commit.oid.0),
        checks: Vec::new(),
    };
    if awaited.is_empty() || !pull.head.starts_with(head) {
        return Ok(pull);
    }
    let commit = match found.object.filter(|commit| commit.oid.0 == pull.head) {
        // A short head may be ambiguous in the repository, but it is not in the pull request.
        None if head != pull.head => ask(client, &pull.head, None)?.object,
        commit => commit,
    };
    let commit = commit.ok_or_else(|| withheld("the head commit"))?;
    let first = commit.check_suites.ok_or_else(|| withheld("check suites"))?;
    let next =
        |after| Ok(ask(client, &pull.head, Some(after))?.object.and_then(|commit| commit.check_suites));
    let nodes = first.all("check suites", |suite| suite.id.clone(), next)?;
    let suites = nodes.into_iter().map(|node| suite(client, node)).collect::<ForgeResult<_>>()?;
    let statuses = (commit.status.into_iter().flat_map(|status| status.contexts))
        .map(|StatusNode { context, state, created_at }| Status { context, state, created_at });
    pull.checks = checks::counted(suites, statuses.collect(), awaited);
    Ok(pull)
}

fn suite(client: &mut Client, node: SuiteNode) -> ForgeResult<Suite> {
    let next = |after| {
        let more: MoreRuns = query(client, CHECK_RUNS, &json!({ "suite": node.id, "after": after }))?;
        Ok(more.node.and_then(|suite| suite.check_runs))
    };
    let first = node.check_runs.ok_or_else(|| withheld("check runs"))?;
    let runs = first.all("check runs", |run| run.id.clone(), next)?.into_iter().map(|run| {
        let CheckRunNode { name, status, conclusion, started_at, completed_at, .. } = run;
        CheckRun { name, status, conclusion, started_at, completed_at }
    });
    let (status, conclusion) = (Some(node.status), node.conclusion);
    Ok(Suite {
        id: node.database_id.ok_or_else(|| withheld("the id of a check suite"))?,
        app: node.app.map(|app| app.slug),
        workflow: (node.workflow_run).and_then(|run| {
            Some(Workflow { id: run.workflow.database_id?, event: run.event, status, conclusion })
        }),
        runs: runs.collect(),
    })
}

/// A null where there must be something is not an empty list.
fn withheld(what: &str) -> Trouble {
    Trouble::NoGraphql(format!("GitHub's GraphQL API withheld {what}"))
}
