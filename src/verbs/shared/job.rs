//! Prepares a CI job's comparison. It takes place in a scratch clone, in which the job's commit is a branch like any
//! worker's, so that the job gives the verdict that its author would get.

use anyhow::{Context, anyhow, ensure};

use crate::domain::BranchName;
use crate::domain::job::Job;
use crate::domain::work::History;
use crate::host;
use crate::host::git::Repo;
use crate::host::git::scratch::ScratchClone;
use crate::verbs::shared::workspace::Workspace;
use crate::verbs::{Call, Surface};

/// The name that actions/checkout gives to the remote.
const REMOTE: &str = "origin";

/// Returns the job that `call` is a step of, unless somebody is at work in its checkout, as an agent in a job may be.
pub fn of_step(call: &Call) -> anyhow::Result<Option<Job>> {
    if call.surface != Surface::Cli || call.offline {
        return Ok(None);
    }
    let Some(job) = host::ci_job::current()? else { return Ok(None) };
    Ok(is_as_checked_out(call.repo()?, &job)?.then_some(job))
}

fn is_as_checked_out(repo: &Repo, job: &Job) -> anyhow::Result<bool> {
    let Some(head) = repo.head()?.commit else { return Ok(false) };
    if head != job.commit && Some(&head) != host::ci_job::commit().as_ref() {
        return Ok(false);
    }
    Ok(repo.git(["status", "--porcelain", "--untracked-files=no"]).bytes()?.is_empty())
}

/// Returns a clone in which the commit of `job` is checked out.
pub fn scratch_clone(call: &Call, job: &Job) -> anyhow::Result<ScratchClone> {
    let checkout = call.repo()?;
    ensure!(checkout.config()?.url(REMOTE).is_some(), "the job's checkout has no remote named {REMOTE}");
    let clone = ScratchClone::new(checkout, REMOTE)?;
    call.progress.status("fetching branches");
    clone.fetch(&job.source, &call.cancel).context(
        "nothing was compared; the job needs `contents: read`, and a private repository needs checkout's `persist-credentials`",
    )?;
    let commit = clone.open()?.commit(&job.commit)?;
    let commit = commit.ok_or_else(|| {
        anyhow!("{} no longer has the commit {}; a later run judges it", job.source, job.commit)
    })?;
    clone.check_out(&commit)?;

    // This brings the trunk's policy. The change cannot choose the one that it is judged by.
    let first_call = call_in(&clone, call)?;
    let mut first = Workspace::remembered(&first_call)?;
    first.ask(first.policy.trunk.refresh_timeout, None)?;
    let policy = first_call.policy()?;
    let trunk = first.last_trunk().map(|trunk| &trunk.branch);
    if let Some(name) = job.work_name(|branch| Some(branch) == trunk || policy.trunk.exempt.matches(branch)) {
        clone.name_branch(&name)?;
    }
    Ok(clone)
}

/// Returns `call` as if it had been made in `clone`. The commands that it prints are for the author's own checkout.
pub fn call_in(clone: &ScratchClone, call: &Call) -> anyhow::Result<Call> {
    let mut inner = Call::within(call.surface, clone.open()?);
    inner.dir_was_named = false;
    inner.cancel = call.cancel.clone();
    inner.progress = call.progress.clone();
    Ok(inner)
}

/// Makes `base` the target of the checkout's work, whatever its ancestry suggests. A pull request into a topic branch is
/// a stack, and keeps the target that it has through its parent.
pub fn bind_for(workspace: &mut Workspace, base: &BranchName) {
    if let Some(target) = workspace.targets().of_base(base) {
        workspace.view.target = target;
    }
}
