//! Which commits are a worker's own new work, and so are judged.

use std::collections::HashSet;

use super::Repo;
use crate::domain::CommitId;
use crate::domain::policy::FILE;
use crate::domain::work::History;
use crate::host::Result;

/// The commits that a tip adds.
#[derive(Debug, Default)]
pub struct NewCommits {
    /// Oldest first.
    pub commits: Vec<CommitId>,
    /// What they build on; `None` for a history of its own.
    pub base: Option<CommitId>,
}

struct Row<'a> {
    commit: CommitId,
    parents: &'a str,
    made: i64,
    committer: &'a str,
}

impl<'a> Row<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let mut fields = line.split('\0');
        let (commit, parents, made) = (fields.next()?, fields.next()?, fields.next()?.parse().unwrap_or(0));
        Some(Self { commit: commit.into(), parents, made, committer: fields.next()? })
    }
}

impl Repo {
    /// The commits of `tip` that are on no tracking ref and none of `known`, less those from before the policy
    /// and those that came from somebody else.
    pub fn new_commits(
        &self,
        tip: &CommitId,
        known: &[&CommitId],
        trunk: Option<&CommitId>,
    ) -> Result<NewCommits> {
        let options = ["rev-list", "--reverse", "--topo-order", "--ignore-missing", "--no-commit-header"];
        let git = self.git(options).args(["--format=%H%x00%P%x00%ct%x00%ce", tip, "--not", "--remotes"]);
        let listing = git.args(known).args(trunk).arg("--").text()?;
        let mut rows: Vec<Row> = listing.lines().filter_map(Row::parse).collect();
        let has_merge = rows.iter().any(|row| row.parents.contains(' '));
        if let Some(ours) =
            rows.last().map(|row| row.committer).filter(|ours| rows.iter().any(|row| row.committer != *ours))
        {
            let made_here = self.made_here(tip, trunk)?;
            rows.retain(|row| row.committer == ours || made_here.contains(&row.commit));
        }
        // git shows every file of a shallow clone's first commit as added.
        let edges = std::fs::read_to_string(self.common_dir.join("shallow")).unwrap_or_default();
        rows.retain(|row| !edges.contains(row.commit.as_str()));
        let governed = self.have_policy(&rows.iter().map(|row| &row.commit).collect::<Vec<_>>())?;
        if governed.contains(&false) {
            let adopted = if governed.last() == Some(&true) { i64::MAX } else { self.policy_adopted(trunk)? };
            let mut governed = governed.into_iter();
            rows.retain(|row| governed.next() == Some(true) || row.made >= adopted);
        }
        let base = match trunk {
            Some(trunk) if has_merge => self.merge_base(tip, trunk)?,
            _ => rows.first().and_then(|row| row.parents.split_whitespace().next()).map(CommitId::from),
        };
        Ok(NewCommits { commits: rows.iter().map(|row| row.commit.to_owned()).collect(), base })
    }

    /// The commits of `tip` that no merge brought in, and that no tracking ref remembers. A pull by URL leaves no
    /// such ref, and a colleague's force push moves one away.
    fn made_here(&self, tip: &CommitId, trunk: Option<&CommitId>) -> Result<HashSet<CommitId>> {
        let seen = self.git(["rev-list", "--walk-reflogs", "-n2000", "--remotes"]).text().unwrap_or_default();
        let known: String =
            seen.lines().chain(trunk.map(CommitId::as_str)).map(|commit| format!("^{commit}\n")).collect();
        let line = self.git([
            "rev-list",
            "--first-parent",
            "--ignore-missing",
            "--stdin",
            tip,
            "--not",
            "--remotes",
            "--",
        ]);
        Ok(line.stdin(known).text()?.lines().map(CommitId::from).collect())
    }

    /// Whether `commit` is history from before the policy.
    pub fn predates_policy(&self, commit: &CommitId, trunk: Option<&CommitId>) -> Result<bool> {
        if self.have_policy(&[commit])? == [true] {
            return Ok(false);
        }
        Ok(first_number(&self.git(["rev-list", "-n1", "--timestamp", commit, "--"]).text()?)
            < Some(self.policy_adopted(trunk)?))
    }

    /// Whether `commit` has no policy, and its first parents never meet those of the trunk.
    pub fn is_another_project(&self, commit: &CommitId, trunk: &CommitId) -> Result<bool> {
        if self.is_shallow() || self.have_policy(&[commit])? == [true] {
            return Ok(false);
        }
        let own_root = ["rev-list", "--first-parent", "--exclude-first-parent-only", "--max-parents=0"];
        Ok(!self.git(own_root).args([commit, "--not", trunk, "--"]).text()?.is_empty())
    }

    fn have_policy(&self, commits: &[&CommitId]) -> Result<Vec<bool>> {
        let Some(first) = commits.first() else { return Ok(Vec::new()) };
        let in_process = self.objects(first).filter(|_| commits.len() < 100).and_then(|objects| {
            commits.iter().map(|commit| Some(objects.entries(commit, &[FILE.into()])?[0].is_some())).collect()
        });
        if let Some(answer) = in_process {
            return Ok(answer);
        }
        let asked: String = commits.iter().map(|commit| format!("{commit}:{FILE}\n")).collect();
        let answer = self.git(["cat-file", "--batch-check=%(objectname)", "--buffer"]).stdin(asked).text()?;
        Ok(answer.lines().map(crate::domain::is_oid).collect())
    }

    /// When the policy reached the trunk, else when this checkout's or the personal one was made, in seconds.
    fn policy_adopted(&self, trunk: Option<&CommitId>) -> Result<i64> {
        let edits = trunk
            .map(|trunk| self.git(["rev-list", "--timestamp", "--first-parent", trunk, "--", FILE]).text())
            .transpose()?;
        let from_file = || {
            let metadata = self
                .top
                .join(FILE)
                .metadata()
                .or_else(|_| self.common_dir.join(crate::domain::policy::PERSONAL_FILE).metadata())
                .ok()?;
            let made = metadata.created().into_iter().chain(metadata.modified()).min()?;
            jiff::Timestamp::try_from(made).ok().map(|made| made.as_second())
        };
        Ok(edits.and_then(|edits| first_number(edits.lines().last()?)).or_else(from_file).unwrap_or(0))
    }
}

fn first_number(line: &str) -> Option<i64> {
    line.split(' ').next()?.parse().ok()
}
