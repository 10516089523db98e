//! Submodules that were left behind when their recorded commit moved.

use super::Repo;
use crate::domain::CommitId;
use crate::domain::change::Kind;
use crate::domain::diff::parse;
use crate::domain::path::RepoPath;
use crate::domain::work::History;
use crate::host::{Result, platform};

/// How many of a submodule's recorded commits are remembered.
const MOVES: &str = "-n50";

impl Repo {
    /// Those that stand at a commit which was recorded earlier. git shows that as a change, and committing it
    /// would undo somebody's upgrade.
    pub fn stale_submodules(&self) -> Result<Vec<RepoPath>> {
        if !self.top.join(".gitmodules").exists() {
            return Ok(Vec::new());
        }
        let listing = self.git_staged(["diff-files", "--raw", "-z", "--ignore-submodules=dirty"]).bytes()?;
        let mut stale = Vec::new();
        for file in parse(&listing, false) {
            let folder = self.file(&file.path);
            if file.kind != Kind::Modified || !folder.join(".git").exists() {
                continue;
            }
            let checked_out = Repo::open_other(&folder).and_then(|module| module.head());
            if let Some(commit) = checked_out.ok().and_then(|head| head.commit)
                && self.once_recorded(&file.path, &commit)?
            {
                stale.push(file.path);
            }
        }
        Ok(stale)
    }

    fn once_recorded(&self, path: &RepoPath, commit: &CommitId) -> Result<bool> {
        let moves = self.git(["rev-list", MOVES, "--ignore-missing", "HEAD", "--"]);
        for earlier in moves.arg(platform::os_string(path.to_bytes())).text()?.lines() {
            if self.entry_ids(earlier, std::slice::from_ref(path))?[0].as_deref() == Some(commit) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
