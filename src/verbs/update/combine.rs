//! Works out the commit that HEAD moves to: by fast-forward, rebase or merge. It touches no ref and no file.

use super::Method;
use super::incoming::Incoming;
use crate::domain::CommitId;
use crate::domain::work::History;
use crate::host::git::Repo;
use crate::host::git::merging::Clean;
use crate::verbs::shared::collisions::landed;
use crate::verbs::shared::workspace::Workspace;

/// A longer run of unpushed commits is merged.
const REBASED_AT_MOST: usize = 200;

/// Returns the method, and the new commit or the files that conflict. New commits are written to `repo`.
pub fn combine(
    workspace: &Workspace,
    repo: &Repo,
    incoming: &Incoming,
) -> anyhow::Result<(Method, Clean<CommitId>)> {
    let theirs = &incoming.commit;
    let ours = match workspace.head.commit.as_ref() {
        Some(ours) if !repo.is_ancestor(ours, theirs)? => ours,
        _ => return Ok((Method::FastForward, Ok(theirs.to_owned()))),
    };
    let landed = landed::landed(workspace, ours, theirs);
    let landed: Vec<&CommitId> = landed.iter().collect();

    let mut rebase_conflicts = None;
    if let Some(commits) = commits_to_rebase(workspace, ours, incoming, &landed)? {
        match repo.rebased(&commits, theirs)? {
            // Commits that conflict one by one may still merge as a whole, as after their own squash. But a merge
            // would bring back what a rewritten trunk has dropped.
            Err(files) if incoming.dropped.is_none() => rebase_conflicts = Some(files),
            rebased => return Ok((Method::Rebase, rebased)),
        }
    }

    let message = match &workspace.head.branch {
        Some(branch) => format!("Merge '{}' into {branch}", incoming.label),
        None => format!("Merge '{}'", incoming.label),
    };
    Ok(match (repo.merge_commit(ours, theirs, &landed, &message)?, rebase_conflicts) {
        (Err(_), Some(files)) => (Method::Rebase, Err(files)),
        (merged, _) => (Method::Merge, merged),
    })
}

/// The commits of `ours` to replay, oldest first, or `None` if they must not be rewritten. `landed` are the newest
/// commits of `ours` that the incoming commit has in another form.
fn commits_to_rebase(
    workspace: &Workspace,
    ours: &CommitId,
    incoming: &Incoming,
    landed: &[&CommitId],
) -> anyhow::Result<Option<Vec<CommitId>>> {
    let remote_branches = match workspace.remotes.trunk.remote() {
        Some(_) => workspace.remotes.refs()?.heads,
        None => Default::default(),
    };
    let published: Vec<&CommitId> = remote_branches.values().chain(workspace.trunk_tip()).collect();
    let is_pushed = workspace.head.branch.as_ref().is_some_and(|branch| remote_branches.contains_key(branch));

    let mut left_out = vec![incoming.dropped.as_ref().unwrap_or(&incoming.commit)];
    // Leaving landed commits out of a pushed branch would rewrite what it has pushed.
    if !is_pushed && !landed.contains(&ours) {
        left_out.extend(landed);
    }
    // This reads through our mirror, which may be alone in having the tips of the remote's branches.
    Ok(workspace.repo.private_run(ours, &left_out, &published, REBASED_AT_MOST)?)
}
