//! The change that a checkout holds: its new commits, and its staged, unstaged and untracked work.

use super::judge::{self, Subject, Verdict};
use super::workspace::Workspace;
use crate::domain::change::{self, FileChange};
use crate::domain::facts::case::Origin;
use crate::domain::facts::{Allowance, Position};
use crate::host::workplans::Snapshot;

impl Workspace<'_> {
    /// `is_final` says that a receipt would follow.
    pub fn judge_working(
        &mut self,
        position: &Position,
        is_final: bool,
    ) -> anyhow::Result<(Verdict, Vec<FileChange>)> {
        let (repo, checked_out) = (self.repo, self.head.clone());
        let (staged, head) = (repo.staged(&checked_out)?, checked_out.commit.as_deref());
        let new =
            head.map(|head| repo.new_commits(head, &[], self.trunk_tip())).transpose()?.unwrap_or_default();
        let mut uncommitted = staged.read()?;
        // In a shared checkout, what lies under another's claim is that worker's.
        let is_own = |file: &FileChange| {
            self.view.session().is_none() || self.view.roommate_holding(&file.path).is_none()
        };
        uncommitted.extend(repo.unstaged()?.into_iter().filter(is_own));
        let origin = Origin { is_committed: uncommitted.is_empty(), ..self.origin() };
        let files = change::fold(repo.changes_in(&new.commits)?.into_iter().chain(uncommitted));
        let base = if new.commits.is_empty() { head } else { new.base.as_deref() };
        let subject = Subject { origin, files: &files, base, after: Snapshot::WorkTree, position, tags: &[] };
        let patience = self.policy.trunk.fetch_timeout;
        let mut verdict = self.judge_fairly(patience, |workspace| judge::judge(workspace, &subject))?;
        if let Some(head) = head.filter(|_| subject.origin.is_committed) {
            self.add_duplicates(
                head,
                is_final && position.allowance != Allowance::Exempt,
                &mut verdict.findings,
            );
        }
        Ok((verdict, files))
    }

    pub fn judge_staged(&self, files: &[FileChange], position: &Position) -> anyhow::Result<Verdict> {
        let base = self.head.commit.as_deref();
        // A rebase makes again the commits that a session, perhaps a finished one, has made already.
        let origin = Origin { is_committed: self.repo.is_rebasing(), ..self.origin() };
        judge::judge(self, &Subject { origin, files, base, after: Snapshot::Staged, position, tags: &[] })
    }
}
