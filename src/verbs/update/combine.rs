//! Works out the commit that HEAD moves to: by fast-forward, rebase or merge. It touches no ref and no file.

use super::Method;
use super::incoming::Incoming;
use crate::domain::CommitId;
use crate::domain::note::Note;
use crate::domain::work::History;
use crate::host::git::Repo;
use crate::host::git::merging::Clean;
use crate::verbs::shared::collisions::landed;
use crate::verbs::shared::workspace::Workspace;

/// A longer run of unpushed commits is merged.
const REBASED_AT_MOST: usize = 200;

pub struct Combined {
    pub method: Method,
    /// The new commit, or the files that conflict.
    pub commit: Clean<CommitId>,
    /// For a rebase: the revision after which the replayed commits begin.
    pub replayed_after: Option<String>,
}

/// New commits are written to `repo`.
pub fn combine(workspace: &mut Workspace, repo: &Repo, incoming: &Incoming) -> anyhow::Result<Combined> {
    let theirs = &incoming.commit;
    let ours = &match workspace.head.commit.clone() {
        Some(ours) if !repo.is_ancestor(&ours, theirs)? => ours,
        _ => {
            return Ok(Combined {
                method: Method::FastForward,
                commit: Ok(theirs.clone()),
                replayed_after: None,
            });
        }
    };
    let landed = landed::landed(workspace, ours, theirs);
    let left_out = Vec::from_iter(landed.iter().flatten());
    let combined = rebase_or_merge(workspace, repo, ours, incoming, &left_out)?;
    let is_target = workspace.bound.as_ref().is_ok_and(|bound| bound.tip.as_ref() == Some(theirs));
    if is_target
        && landed.is_ok()
        && let Ok(Some(parent)) = landed::rewritten_parent(workspace, ours, theirs, &left_out)
    {
        workspace.notes.push(Note::KeepsEarlierParent(parent.to_string(), incoming.label.clone()));
    }
    // Commits that have landed do no harm where they merge cleanly, but they may be the cause of a conflict.
    if let (Err(fault), Err(_)) = (landed, &combined.commit) {
        workspace.notes.push(Note::LandedCommitsUnknown(fault.to_string()));
    }
    Ok(combined)
}

fn rebase_or_merge(
    workspace: &Workspace,
    repo: &Repo,
    ours: &CommitId,
    incoming: &Incoming,
    landed: &[&CommitId],
) -> anyhow::Result<Combined> {
    let theirs = &incoming.commit;
    let mut conflicting_rebase = None;
    if let Some(commits) = commits_to_rebase(workspace, ours, incoming, landed)? {
        let after = commits.first().map_or_else(|| ours.to_string(), |oldest| format!("{oldest}^"));
        let commit = repo.rebased(&commits, theirs)?;
        let rebase = Combined { method: Method::Rebase, commit, replayed_after: Some(after) };
        // Commits that conflict one by one may still merge as a whole, as after their own squash. But a merge would
        // bring back what a rewritten trunk has dropped.
        if rebase.commit.is_ok() || incoming.dropped.is_some() {
            return Ok(rebase);
        }
        conflicting_rebase = Some(rebase);
    }

    let message = match &workspace.head.branch {
        Some(branch) => format!("Merge '{}' into {branch}", incoming.label),
        None => format!("Merge '{}'", incoming.label),
    };
    Ok(match (repo.merge_commit(ours, theirs, landed, &message)?, conflicting_rebase) {
        (Err(_), Some(rebase)) => rebase,
        (commit, _) => Combined { method: Method::Merge, commit, replayed_after: None },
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
