//! The change that a checkout holds: its new commits, and its staged, unstaged and untracked work.

use crate::domain::change::{self, FileChange};
use crate::domain::facts::Position;
use crate::domain::facts::case::Origin;
use crate::domain::work::History;
use crate::domain::work::Target;
use crate::host::chains::Uncommitted;
use crate::host::workplans::Snapshot;
use crate::verbs::shared::judge::retry;
use crate::verbs::shared::judge::{self, JudgedChange, Verdict};
use crate::verbs::shared::judge::{duplicates, forks};
use crate::verbs::shared::workspace::Workspace;

/// `is_final` says that a receipt would follow.
pub fn working(
    workspace: &mut Workspace,
    position: &Position,
    is_final: bool,
) -> anyhow::Result<(Verdict, Vec<FileChange>)> {
    let (repo, checked_out) = (workspace.repo, workspace.head.clone());
    let (staged, head) = (repo.staged(&checked_out)?, checked_out.commit.as_ref());
    let new =
        head.map(|head| repo.new_commits(head, &[], workspace.trunk_tip())).transpose()?.unwrap_or_default();
    let mut uncommitted = staged.read()?;
    // In a shared checkout, what lies under another's claim is that worker's.
    let is_own = |file: &FileChange| {
        workspace.view.session().is_none() || workspace.view.roommate_holding(&file.path).is_none()
    };
    uncommitted.extend(repo.unstaged()?.into_iter().filter(is_own));
    let origin = Origin { is_committed: uncommitted.is_empty(), ..workspace.origin() };
    let files = change::fold(repo.changes_in(&new.commits)?.into_iter().chain(uncommitted.iter().cloned()));
    let base = if new.commits.is_empty() { head } else { new.base.as_ref() };
    let subject =
        JudgedChange { origin, files: &files, base, after: Snapshot::WorkTree, position, tags: &[] };
    let patience = workspace.policy.trunk.fetch_timeout;
    let mut verdict =
        retry::judge_with_retry(workspace, patience, |workspace| judge::judge(workspace, &subject))?;
    let target = &workspace.view.target;
    if let Some(head) = head.filter(|_| subject.origin.is_committed) {
        duplicates::add(
            workspace,
            head,
            target,
            is_final && *target != Target::Unknown,
            &mut verdict.findings,
        );
    }
    verdict.findings.extend(forks::of_branch(
        workspace,
        target,
        head,
        Uncommitted::OnDisk(&uncommitted),
        base,
    ));
    Ok((verdict, files))
}

pub fn staged(workspace: &Workspace, files: &[FileChange], position: &Position) -> anyhow::Result<Verdict> {
    let base = workspace.head.commit.as_ref();
    // A rebase makes again the commits that a session, perhaps a finished one, has made already.
    let origin = Origin { is_committed: workspace.repo.is_rebasing(), ..workspace.origin() };
    let change = JudgedChange { origin, files, base, after: Snapshot::Staged, position, tags: &[] };
    let mut verdict = judge::judge(workspace, &change)?;
    verdict.findings.extend(forks::of_commit(workspace, files));
    Ok(verdict)
}
