//! Which commits are private, and what is in progress.

use super::Repo;
use crate::domain::fingerprint;
use crate::domain::work::History;
use crate::domain::{BranchName, CommitId};
use crate::host::Result;

#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
pub struct ReflogMark {
    length: usize,
    fingerprint: u64,
}

impl Repo {
    pub fn is_rebasing(&self) -> bool {
        ["rebase-merge", "rebase-apply"].iter().any(|folder| self.git_dir.join(folder).exists())
    }

    pub fn is_bisecting(&self) -> bool {
        self.git_dir.join("BISECT_LOG").exists()
    }

    pub fn is_squashing(&self) -> bool {
        self.git_dir.join("SQUASH_MSG").exists()
    }

    pub fn rebased_branch(&self) -> Option<BranchName> {
        let named = |folder| std::fs::read_to_string(self.git_dir.join(folder).join("head-name"));
        let name = ["rebase-merge", "rebase-apply"].into_iter().flat_map(named).next()?;
        name.trim_end().strip_prefix("refs/heads/").map(BranchName::from)
    }

    /// The newest commit of `ours` that `upstream` has ever had, as `git pull --rebase` finds it.
    pub fn fork_point(&self, upstream: &str, ours: &CommitId) -> Option<CommitId> {
        self.git(["merge-base", "--fork-point", upstream, ours]).optional().ok().flatten().map(CommitId::from)
    }

    /// Whether `commit` is on no ref of the trunk, however old or new.
    pub fn is_off_every_trunk(
        &self,
        commit: &CommitId,
        trunk_name: &BranchName,
        observed: Option<&CommitId>,
    ) -> Result<bool> {
        let tracking = format!("--glob=refs/remotes/*/{trunk_name}");
        let beyond = self.git(["rev-list", "-n1", "--ignore-missing", commit, "--not", &tracking]);
        let trunks = [&format!("refs/heads/{trunk_name}"), "--"];
        Ok(!beyond.args(observed).args(trunks).text()?.is_empty())
    }

    /// Returns a mark of the present state of the reflog of `branch`, or of HEAD. `None` if that is not a plain file.
    pub fn reflog_mark(&self, branch: Option<&BranchName>) -> Option<ReflogMark> {
        let log = self.reflog_text(branch)?;
        Some(ReflogMark { length: log.len(), fingerprint: fingerprint(&log[..]) })
    }

    /// Whether nothing but plain commits has moved `branch`, or HEAD, since `mark`. It starts no process.
    pub fn has_only_committed_since(&self, branch: Option<&BranchName>, mark: &ReflogMark) -> bool {
        let log = self.reflog_text(branch).unwrap_or_default();
        let Some((before, since)) = log.split_at_checked(mark.length) else { return false };
        fingerprint(before) == mark.fingerprint && String::from_utf8_lossy(since).lines().all(is_plain_commit)
    }

    /// Whether the latest move of `branch` is known to have been a commit. It starts no process.
    pub fn has_committed_last(&self, branch: &BranchName) -> bool {
        let log = self.reflog_text(Some(branch)).unwrap_or_default();
        String::from_utf8_lossy(&log).lines().next_back().is_some_and(is_plain_commit)
    }

    fn reflog_text(&self, branch: Option<&BranchName>) -> Option<Vec<u8>> {
        let file = match branch {
            Some(branch) => self.common_dir.join("logs/refs/heads").join(branch.as_str()),
            None => self.git_dir.join("logs/HEAD"),
        };
        std::fs::read(file).ok().filter(|log| !log.is_empty())
    }

    /// The name and e-mail address of each of the latest commits' authors.
    pub fn authors(&self, tip: &CommitId) -> Result<Vec<(String, String)>> {
        let log = self
            .git(["rev-list", "-n2000", "--no-commit-header", "--format=%aN%x00%aE", tip, "--"])
            .text()?;
        Ok(log
            .lines()
            .filter_map(|line| line.split_once('\0'))
            .map(|(name, email)| (name.to_owned(), email.to_owned()))
            .collect())
    }

    /// Their full names.
    pub fn tags_at(&self, commit: &CommitId) -> Result<Vec<String>> {
        let listing =
            self.git(["for-each-ref", "--format=%(refname)", "--points-at", commit, "refs/tags"]).text()?;
        Ok(listing.lines().map(str::to_owned).collect())
    }

    /// The commits that `ours` adds to `known`, oldest first, if none is a merge or has ever left this clone.
    pub fn private_run(
        &self,
        ours: &CommitId,
        known: &[&CommitId],
        published: &[&CommitId],
        limit: usize,
    ) -> Result<Option<Vec<CommitId>>> {
        let mut own = self.commits_beyond(&[ours], known, limit + 1)?;
        let excluded: String = published.iter().chain(known).map(|commit| format!("^{commit}\n")).collect();
        let options =
            ["rev-list", "--ignore-missing", "--count", "--min-parents=1", "--max-parents=1", "--stdin"];
        let private = self.git(options).args([ours, "--not", "--remotes", "--"]).stdin(excluded).text()?;
        own.reverse();
        Ok((own.len() <= limit && private == own.len().to_string()).then_some(own))
    }

    /// The merge, rebase, cherry-pick or revert that waits to be concluded, as git's command for it.
    pub fn operation_in_progress(&self) -> Result<Option<&'static str>> {
        let files = [
            ("MERGE_HEAD", "merge"),
            ("rebase-merge", "rebase"),
            ("rebase-apply/applying", "am"),
            ("rebase-apply", "rebase"),
        ];
        if let Some((_, command)) = files.into_iter().find(|(name, _)| self.git_dir.join(name).exists()) {
            return Ok(Some(command));
        }
        // With reftable these two are not files.
        let picks = self.contents(&["REVERT_HEAD", "CHERRY_PICK_HEAD"])?;
        Ok(match &picks[..] {
            [Some(_), _] => Some("revert"),
            [_, Some(_)] => Some("cherry-pick"),
            _ => self.git_dir.join("sequencer").exists().then_some("cherry-pick"),
        })
    }
}

/// Whether a line of a reflog's file tells of a commit that merged nothing.
fn is_plain_commit(line: &str) -> bool {
    let subject = line.split_once('\t').map_or("", |(_, subject)| subject);
    subject.starts_with("commit: ") || subject.starts_with("commit (amend): ")
}
