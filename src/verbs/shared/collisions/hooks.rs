//! All that git's hooks do about collisions.

use std::collections::BTreeMap;
use std::time::Instant;

use super::{change, look};
use crate::domain::change::FileChange;
use crate::domain::collisions::piece::Source;
use crate::domain::finding::Finding;
use crate::domain::{BranchName, CommitId};
use crate::verbs::shared::session::close;
use crate::verbs::shared::workspace::Workspace;

/// The findings for the collisions that the staged `files` cause. It waits for nothing past `deadline`.
pub fn of_commit(
    workspace: &mut Workspace,
    files: &[FileChange],
    deadline: Instant,
) -> anyhow::Result<Vec<Finding>> {
    let left = || deadline.saturating_duration_since(Instant::now());
    let mut collisions = change::of_commit(workspace, files);
    // The other work may have changed or landed since the last look, and a neighbour's files change unannounced.
    let is_refusal = change::judge(workspace, &collisions).iter().any(Finding::refuses);
    if is_refusal && workspace.answer.is_none() {
        workspace.ask(left(), None)?;
    }
    if is_refusal {
        close::close_ended_sessions(workspace, |session| {
            collisions.iter().any(|found| found.collision.with == session.name)
        })?;
    }
    if is_refusal || collisions.iter().any(|found| found.collision.source == Source::Worktree) {
        look::await_branches(workspace, left());
        look::take(workspace, &look::Scope { patience: Some(left()), ..look::Scope::default() });
        collisions = change::of_commit(workspace, files);
    }
    Ok(change::tell(workspace, &collisions))
}

/// A commit that is being pushed to a branch, and the local branch that it comes from.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Push {
    pub branch: Option<BranchName>,
    pub tip: CommitId,
}

pub type PushFindings = BTreeMap<Push, Vec<Finding>>;

/// For each of `pushes`, the findings that refuse it and those that have not been said. It also publishes this clone's
/// footprints. Call it once, after the remote has been asked.
pub fn of_push(workspace: &mut Workspace, pushes: &[Push]) -> PushFindings {
    if !pushes.is_empty() {
        let pushing = pushes.iter().map(|push| push.tip.clone()).collect();
        look::at_command(workspace, &look::Scope { pushing, ..look::Scope::default() }, true);
    }
    let findings = |push: &Push| change::of_push(workspace, push.branch.as_ref(), &push.tip);
    pushes.iter().map(|push| (push.clone(), findings(push))).collect()
}
