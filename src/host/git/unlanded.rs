//! What git knows of many unlanded branches at once.

use std::collections::HashMap;
use std::collections::HashSet;
use std::ffi::OsStr;

use jiff::Timestamp;

use super::{GitCommand, Repo};
use crate::domain::collisions::collision::Merging;
use crate::domain::collisions::lineage::Graph;
use crate::domain::path::RepoPath;
use crate::domain::{CommitId, text};
use crate::host::{Result, platform};

#[derive(Debug, Clone)]
pub struct Authored {
    pub at: Timestamp,
    pub user: String,
    pub email: String,
}

impl Repo {
    /// As `git`, for branches that were fetched into a shallow clone with a depth of their own.
    pub(super) fn git_beyond_edge(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> GitCommand {
        let edges = Some(self.state.path("mirror/shallow"))
            .filter(|edges| self.common_dir.join("shallow").exists() && edges.exists());
        edges.into_iter().fold(self.git(args), |git, edges| git.env("GIT_SHALLOW_FILE", edges))
    }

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
            .git_beyond_edge(options)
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
        let git = self.git_beyond_edge(["rev-list", "--parents", "--stdin"]);
        Ok(Graph::parse(&git.stdin(revisions.collect::<String>()).text()?))
    }

    /// Those of `commits` at which the branch at `tip` has stood, which its first parents tell.
    pub fn on_line_of<'c>(&self, tip: &CommitId, commits: &[&'c CommitId]) -> Result<Vec<&'c CommitId>> {
        let revisions: String = commits.iter().map(|commit| format!("{commit}\n")).collect();
        let git =
            self.git_beyond_edge(["rev-list", "--exclude-first-parent-only", &format!("^{tip}"), "--stdin"]);
        let listed = git.stdin(revisions).text()?;
        let beside: HashSet<&str> = listed.lines().collect();
        Ok(commits.iter().copied().filter(|commit| !beside.contains(commit.as_str())).collect())
    }

    /// The subjects of the merges that the branch at `tip` has itself made since `base`.
    pub fn own_merges(&self, base: &CommitId, tip: &CommitId) -> Result<Vec<String>> {
        let git = self.git(["rev-list", "--first-parent", "--merges", "--no-commit-header", "--format=%s"]);
        Ok(git.args([tip.as_str(), &format!("^{base}"), "--"]).text()?.lines().map(str::to_owned).collect())
    }

    /// When the first of the commits from `base` to `tip` that changes `path` was written.
    pub fn first_change(&self, base: &CommitId, tip: &CommitId, path: &RepoPath) -> Option<Timestamp> {
        let git =
            self.git(["rev-list", "--no-commit-header", "--format=%at", tip, &format!("^{base}"), "--"]);
        let dates = git.arg(platform::os_string(path.to_bytes())).text().ok()?;
        dates.lines().filter_map(|at| Timestamp::from_second(at.parse().ok()?).ok()).min()
    }

    /// How git would merge each of `paths`, by this checkout's attributes.
    pub fn merging<'p>(
        &self,
        paths: impl IntoIterator<Item = &'p RepoPath>,
    ) -> Result<HashMap<RepoPath, Merging>> {
        let asked: Vec<u8> =
            paths.into_iter().flat_map(|path| [path.to_bytes(), vec![0]]).flatten().collect();
        if asked.is_empty() {
            return Ok(HashMap::new());
        }
        let answer = self.git_staged(["check-attr", "-z", "--stdin", "merge"]).stdin(asked).bytes()?;
        let fields: Vec<&[u8]> = answer.split(|&byte| byte == 0).collect();
        let merging =
            |row: &[&[u8]]| (RepoPath::from_bytes(row[0]), Merging::of(&String::from_utf8_lossy(row[2])));
        Ok(fields.chunks_exact(3).map(merging).collect())
    }

    /// Whether the index and the files hold somebody else's commits, half applied. It starts no process.
    pub fn is_mid_operation(&self) -> bool {
        self.is_rebasing()
            || ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "BISECT_LOG"]
                .iter()
                .any(|name| self.git_dir.join(name).exists())
    }
}
