//! What a job of GitHub Actions, or of Gitea's, was started for.

use serde::Deserialize;

use super::policy::is_ref_name;
use super::{BranchName, CommitId, is_oid};

#[derive(Debug, Clone, PartialEq)]
pub struct Job {
    /// The commit to judge. For a pull request that is its head, and not the merge that the job has checked out.
    pub commit: CommitId,
    /// The remote's ref that has `commit`.
    pub source: String,
    /// The remote's branch that has `commit`. A pull request from a fork has none.
    pub branch: Option<BranchName>,
    pub pull_request: Option<PullRequest>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct PullRequest {
    pub number: u64,
    pub base: BranchName,
}

#[derive(Deserialize)]
struct Event {
    pull_request: Option<PullEvent>,
}

#[derive(Deserialize)]
struct PullEvent {
    number: u64,
    head: Side,
    base: Side,
}

#[derive(Deserialize)]
struct Side {
    #[serde(rename = "ref")]
    branch: BranchName,
    sha: CommitId,
    /// Null once a fork has been deleted.
    repo: Option<Repository>,
}

#[derive(PartialEq, Deserialize)]
struct Repository {
    full_name: String,
}

impl Job {
    /// `event` is the JSON that describes the job's cause. `reference` and `commit` are what it runs on.
    pub fn read(event: &[u8], reference: &str, commit: &str) -> Result<Self, String> {
        let event: Event = serde_json::from_slice(event).map_err(|fault| fault.to_string())?;
        let job = match event.pull_request {
            Some(PullEvent { number, head, base }) => Self {
                commit: head.sha,
                source: format!("refs/pull/{number}/head"),
                branch: (head.repo.is_some() && head.repo == base.repo).then_some(head.branch),
                pull_request: Some(PullRequest { number, base: base.branch }),
            },
            None => Self {
                commit: commit.into(),
                source: reference.to_owned(),
                branch: reference.strip_prefix("refs/heads/").map(BranchName::from),
                pull_request: None,
            },
        };
        if !is_oid(&job.commit) {
            return Err("it names no commit".to_owned());
        }
        if !job.source.starts_with("refs/") || !is_ref_name(&job.source) {
            return Err("it names no ref".to_owned());
        }
        Ok(job)
    }

    /// What to call the work. A fork's branch may have the name of one of the project's, and a long-lived branch is
    /// never work, so a pull request from either goes by its number.
    pub fn work_name(&self, is_long_lived: impl Fn(&BranchName) -> bool) -> Option<BranchName> {
        match (&self.branch, &self.pull_request) {
            (Some(branch), Some(_)) if !is_long_lived(branch) => Some(branch.clone()),
            (_, Some(pull)) => Some(format!("pull/{}", pull.number).into()),
            (branch, None) => branch.clone(),
        }
    }
}
