//! Gives a path that a user or an agent has named the spelling that git has for it.

use super::Repo;
use crate::domain::path::RepoPath;
use crate::domain::spelling::Names;
use crate::host::Result;

impl Repo {
    /// Returns each of `paths` as the index spells it, or else as the work tree does, as far as either has it.
    pub fn respell(&self, paths: Vec<RepoPath>) -> Result<Vec<RepoPath>> {
        let spelling = self.cached_config()?.spelling;
        if spelling.is_exact() || paths.is_empty() {
            return Ok(paths);
        }
        let listing =
            self.git(["ls-files", "-z", "--cached", "--others", "--exclude-standard"]).arg("-t").bytes()?;
        // Each entry is a letter, a space and the path. git lists the untracked files first.
        let entries = listing.split(|&byte| byte == 0).filter_map(|entry| entry.split_at_checked(2));
        let (untracked, tracked): (Vec<_>, Vec<_>) = entries.partition(|(tag, _)| tag.starts_with(b"?"));
        let known: Vec<RepoPath> =
            tracked.iter().chain(&untracked).map(|(_, path)| RepoPath::from_bytes(path)).collect();
        let names = Names::new(spelling, &known);
        Ok(paths.iter().map(|path| names.respell(&spelling.as_added(path))).collect())
    }
}
