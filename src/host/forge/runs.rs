//! Workflow runs and their jobs. Gitea's Actions answer in the shape of GitHub's, with fewer fields.

use serde::{Deserialize, Serialize};

use super::client::Client;
use super::listing::{Counted, Paging};
use super::{ForgeResult, Sha, Trouble};
use crate::domain::forge::census;
use crate::domain::forge::identity::Runs;
use crate::domain::forge::observation::{Job, Outcome, Run, SingleRun};

/// Gitea's time for what has not happened, in the server's zone.
const NEVER: [&str; 2] = ["1970-01-01T", "1969-12-31T"];

#[derive(Serialize, Deserialize)]
pub struct RunReply {
    pub id: u64,
    name: Option<String>,
    /// The workflow's file. Gitea adds `@` and a ref, and has neither `name` nor `workflow_id`.
    path: Option<String>,
    pub head_sha: Sha,
    #[serde(default)]
    pub event: String,
    pub status: Option<String>,
    pub conclusion: Option<String>,
    pub workflow_id: Option<u64>,
    pub check_suite_id: Option<u64>,
    run_attempt: Option<u64>,
    html_url: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct JobReply {
    id: u64,
    name: String,
    status: Option<String>,
    conclusion: Option<String>,
    completed_at: Option<String>,
    run_attempt: Option<u64>,
}

pub fn single(client: &mut Client, id: u64) -> ForgeResult<SingleRun> {
    let run: RunReply = (client.one(&format!("/actions/runs/{id}"))?)
        .ok_or_else(|| client.not_found(&format!("run {id} of {}", client.repository)))?;
    let RunReply { head_sha, status, conclusion, html_url, .. } = run;
    Ok(SingleRun { run_id: id, head: head_sha.0, status, conclusion, url: html_url })
}

pub fn path(head: &str) -> String {
    format!("/actions/runs?head_sha={head}&exclude_pull_requests=true")
}

/// `head` must be whole: a forge finds no runs for a short one, and does not say why.
pub fn of_commit(client: &mut Client, paging: Paging, head: &str) -> ForgeResult<Option<Vec<RunReply>>> {
    let runs = paging.all::<Counted<RunReply>>(client, "workflow runs", &path(head), |run| run.id)?;
    Ok(runs.map(|runs| runs.into_iter().filter(|run| run.head_sha.0 == head).collect()))
}

/// The `listed` runs that belong in a census, with their jobs.
pub fn census(
    client: &mut Client,
    paging: Paging,
    listed: Option<Vec<RunReply>>,
    which: Runs,
    own: Option<u64>,
) -> ForgeResult<Vec<Run>> {
    let listed = listed
        .ok_or_else(|| client.not_found(&format!("the list of workflow runs of {}", client.repository)))?;
    let runs = listed.into_iter().map(|run| {
        let file = run.path.map(|path| path.split_once("@refs/").map_or(&*path, |(file, _)| file).to_owned());
        Run {
            id: run.id,
            name: run.name.or(file.clone()),
            workflow: run.workflow_id.map(|id| id.to_string()).or(file).unwrap_or_else(|| run.id.to_string()),
            event: run.event,
            attempt: run.run_attempt,
            status: run.status,
            conclusion: run.conclusion,
            url: run.html_url,
            excluded: None,
            jobs: Vec::new(),
        }
    });
    let mut runs = census::listed(runs.collect(), which, own);
    for run in runs.iter_mut().filter(|run| !run.is_unrelated()) {
        run.jobs = jobs(client, paging, run)?;
    }
    Ok(runs)
}

fn jobs(client: &mut Client, paging: Paging, run: &Run) -> ForgeResult<Vec<Job>> {
    let path = format!("/actions/runs/{}/jobs?filter=latest", run.id);
    let listed = match paging.all::<Counted<JobReply>>(client, "jobs", &path, |job| job.id)? {
        Some(jobs) => jobs,
        None if run.outcome() == Outcome::Failed => Vec::new(),
        None => return Err(Trouble::Shifted("workflow runs")),
    };
    let current = listed.into_iter().filter_map(|reply| {
        let JobReply { id, name, status, conclusion, completed_at, run_attempt } = reply;
        let completed_at = completed_at.filter(|time| !NEVER.iter().any(|day| time.starts_with(day)));
        let job = Job { id, name, status, conclusion, completed_at };
        // A new attempt may have begun before its jobs replace the failed ones.
        let outdated = run_attempt.is_some() && run_attempt < run.attempt && job.outcome() == Outcome::Failed;
        (!outdated).then_some(job)
    });
    let mut jobs: Vec<Job> = current.collect();
    jobs.sort_by_key(|job| job.id);
    Ok(jobs)
}
