//! What unlanded commits say about numbered files.

use std::collections::BTreeMap;

use super::Repo;
use crate::domain::CommitId;
use crate::domain::path::RepoPath;
use crate::host::{Result, platform};

impl Repo {
    /// Returns the files beneath `folder` that commits of `tips` have added and not removed again. It leaves out the
    /// commits of `trunk`, and those from before the Unix time `since`.
    pub fn files_added(
        &self,
        tips: &[&CommitId],
        trunk: &CommitId,
        since: i64,
        folder: &RepoPath,
    ) -> Result<Vec<RepoPath>> {
        if tips.iter().all(|tip| *tip == trunk) {
            return Ok(Vec::new());
        }
        let revisions: String =
            tips.iter().map(|tip| format!("{tip}\n")).chain([format!("^{trunk}\n")]).collect();
        let commits = self
            .git(["rev-list", "--no-merges", &format!("--max-age={since}"), "--stdin"])
            .stdin(revisions)
            .bytes()?;
        let options =
            ["-r", "-z", "--no-commit-id", "--name-status", "--no-renames", "--diff-filter=AD", "--"];
        let diff =
            self.git(["diff-tree", "--stdin"]).args(options).arg(platform::os_string(folder.to_bytes()));
        let changes = diff.stdin(commits).bytes()?;
        let mut fields = changes.split(|&byte| byte == 0);
        let mut balance: BTreeMap<&[u8], isize> = BTreeMap::new();
        while let (Some(status), Some(name)) = (fields.next(), fields.next()) {
            *balance.entry(name).or_default() += if status == b"A" { 1 } else { -1 };
        }
        Ok(balance
            .into_iter()
            .filter(|(_, count)| *count > 0)
            .map(|(name, _)| RepoPath::from_bytes(name))
            .collect())
    }

    /// Returns the values of the trailer `key` in the commits that `tip` has and `base` lacks.
    pub fn trailers(&self, key: &str, tip: &CommitId, base: Option<&CommitId>) -> Result<Vec<String>> {
        let format = format!("--format=%(trailers:key={key},valueonly,unfold)");
        let walk = self.git(["rev-list", "--no-commit-header", &format, tip]);
        let values = walk.args(base.map(|base| format!("^{base}"))).arg("--").text()?;
        Ok(values.lines().filter(|line| !line.is_empty()).map(str::to_owned).collect())
    }
}
