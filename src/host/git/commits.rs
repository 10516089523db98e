//! Which commits are private, and what is in progress.

use super::Repo;
use crate::domain::work::History;
use crate::domain::{BranchName, CommitId};
use crate::host::Result;

impl Repo {
    pub fn is_rebasing(&self) -> bool {
        ["rebase-merge", "rebase-apply"].iter().any(|folder| self.git_dir.join(folder).exists())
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

    /// How many commits of `heads` none of `known` has.
    pub fn count_beyond<'t>(
        &self,
        heads: &[&CommitId],
        known: impl Iterator<Item = &'t CommitId>,
    ) -> Result<usize> {
        let git = self.git(["rev-list", "--count", "--ignore-missing", "--stdin"]).args(heads).arg("--");
        Ok(git
            .stdin(known.map(|tip| format!("^{tip}\n")).collect::<String>())
            .text()?
            .parse()
            .unwrap_or_default())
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
