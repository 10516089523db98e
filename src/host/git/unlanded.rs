//! What git knows of many unlanded branches at once.

use std::collections::HashMap;
use std::time::Instant;

use jiff::Timestamp;

use super::Repo;
use crate::domain::collisions::stacks::Graph;
use crate::domain::path::RepoPath;
use crate::domain::{CommitId, text};
use crate::host::Result;

#[derive(Debug, Clone)]
pub struct Authored {
    pub at: Timestamp,
    pub user: String,
    pub email: String,
}

impl Repo {
    /// The date and the author of each of those commits that are at hand.
    pub fn authored<'t>(
        &self,
        commits: impl Iterator<Item = &'t CommitId>,
    ) -> Result<HashMap<CommitId, Authored>> {
        let options = [
            "rev-list",
            "--no-walk=unsorted",
            "--ignore-missing",
            "--no-commit-header",
            "--format=%H%x00%ct%x00%aN%x00%aE",
            "--stdin",
        ];
        let listing = self
            .git(options)
            .stdin(commits.map(|commit| format!("{commit}\n")).collect::<String>())
            .text()?;
        let commit = |line: &str| {
            let [id, at, user, email] = line.split('\0').collect::<Vec<_>>()[..] else { return None };
            let at = Timestamp::from_second(at.parse().ok()?).ok()?;
            Some((id.into(), Authored { at, user: text::clean(user, 60), email: text::clean(email, 60) }))
        };
        Ok(listing.lines().filter_map(commit).collect())
    }

    /// The commits of `tips` that none of `trunks` has.
    pub fn graph(&self, tips: &[&CommitId], trunks: &[&CommitId]) -> Result<Graph> {
        if tips.iter().all(|tip| trunks.contains(tip)) {
            return Ok(Graph::default());
        }
        let revisions =
            tips.iter().map(|tip| format!("{tip}\n")).chain(trunks.iter().map(|tip| format!("^{tip}\n")));
        let git = self.git(["rev-list", "--no-commit-header", Graph::FORMAT, "--stdin"]);
        Ok(Graph::parse(&git.stdin(revisions.collect::<String>()).text()?))
    }

    /// Those of `commits` that are at hand, without their ancestors.
    pub fn commits_alone(&self, commits: &[&CommitId]) -> Result<Graph> {
        if commits.is_empty() {
            return Ok(Graph::default());
        }
        let options =
            ["rev-list", "--no-walk", "--ignore-missing", "--no-commit-header", Graph::FORMAT, "--stdin"];
        let revisions: String = commits.iter().map(|commit| format!("{commit}\n")).collect();
        Ok(Graph::parse(&self.git(options).stdin(revisions).text()?))
    }

    /// Empty if the two have no history in common.
    pub fn merge_bases(
        &self,
        one: &CommitId,
        other: &CommitId,
        deadline: Option<Instant>,
    ) -> Result<Vec<CommitId>> {
        let git = self.git(["merge-base", "--all", one, other]).until(deadline);
        Ok(git.optional()?.iter().flat_map(|bases| bases.lines()).map(CommitId::from).collect())
    }

    /// For each file that the commits from `base` to `tip` change, when the first of those that change it was written.
    pub fn first_changes(&self, base: &CommitId, tip: &CommitId) -> Result<HashMap<RepoPath, Timestamp>> {
        let commits = self.git(["rev-list", tip, &format!("^{base}"), "--"]).bytes()?;
        let options = ["diff-tree", "--stdin", "-r", "-z", "--name-only", "--no-renames", "--format=/%at"];
        let listing = self.git(options).stdin(commits).bytes()?;
        let mut dates: HashMap<RepoPath, Timestamp> = HashMap::new();
        let mut written = None;
        // No path begins with a slash.
        for field in listing.split(|&byte| byte == 0).filter(|field| !field.is_empty()) {
            if let Some(seconds) = field.strip_prefix(b"/") {
                let seconds = String::from_utf8_lossy(seconds).parse().ok();
                written = seconds.and_then(|seconds| Timestamp::from_second(seconds).ok());
            } else if let Some(written) = written {
                let path = RepoPath::from_bytes(field.strip_prefix(b"\n").unwrap_or(field));
                dates.entry(path).and_modify(|first| *first = written.min(*first)).or_insert(written);
            }
        }
        Ok(dates)
    }

    /// The value of the attribute `name` for each of `paths`, by this checkout's attributes.
    pub(super) fn attribute<'p>(
        &self,
        name: &str,
        paths: impl IntoIterator<Item = &'p RepoPath>,
        deadline: Option<Instant>,
    ) -> Result<Vec<(RepoPath, String)>> {
        let asked: Vec<u8> =
            paths.into_iter().flat_map(|path| [path.to_bytes(), vec![0]]).flatten().collect();
        if asked.is_empty() {
            return Ok(Vec::new());
        }
        let answer =
            self.git_staged(["check-attr", "-z", "--stdin", name]).stdin(asked).until(deadline).bytes()?;
        let fields: Vec<&[u8]> = answer.split(|&byte| byte == 0).collect();
        let row = |[path, _, value]: &[&[u8]; 3]| {
            (RepoPath::from_bytes(path), String::from_utf8_lossy(value).into_owned())
        };
        Ok(fields.as_chunks().0.iter().map(row).collect())
    }

    /// Whether the index and the files hold somebody else's commits, half applied. It starts no process.
    pub fn is_mid_operation(&self) -> bool {
        self.is_rebasing()
            || self.is_bisecting()
            || ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD"]
                .iter()
                .any(|name| self.git_dir.join(name).exists())
    }
}
