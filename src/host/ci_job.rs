//! The environment of a job of GitHub Actions, which Gitea's jobs have too.

use std::io::Write;

use super::{Error, Result, env, file_error};
use crate::domain::CommitId;
use crate::domain::job::Job;

/// `None` outside a job.
pub fn current() -> Result<Option<Job>> {
    let Some(path) = env::path("GITHUB_EVENT_PATH").filter(|_| env::exists("GITHUB_ACTIONS")) else {
        return Ok(None);
    };
    let event = std::fs::read(&path).map_err(file_error("read", &path))?;
    let reference = env::text("GITHUB_REF").unwrap_or_default();
    let job = Job::read(&event, &reference, &commit().unwrap_or_default());
    job.map(Some)
        .map_err(|cause| Error::Other(format!("cannot use the job's event in {}: {cause}", path.display())))
}

/// The commit that a job checks out unless it is told otherwise.
pub fn commit() -> Option<CommitId> {
    env::text("GITHUB_SHA").map(CommitId::from)
}

/// Adds `markdown` to the job's summary, if it has one.
pub fn add_to_summary(markdown: &str) -> Result<()> {
    let Some(path) = env::path("GITHUB_STEP_SUMMARY") else { return Ok(()) };
    let file = std::fs::File::options().create(true).append(true).open(&path);
    file.and_then(|mut file| file.write_all(markdown.as_bytes())).map_err(file_error("write", &path))
}
