//! A file is hidden when its index entry is marked skip-worktree or assume-unchanged. git then shows no edit to it,
//! but refuses to overwrite one. A move takes the marks off, carries the edits along, and puts the marks back.
//!
//! Each function takes `git`, which starts a command on the index in question.

use std::collections::HashSet;

use super::{nul_separated, paths_in};
use crate::domain::path::RepoPath;
use crate::host::Result;
use crate::host::git::GitCommand;

#[derive(Debug, Default, Clone)]
pub struct Hidden {
    pub skip_worktree: Vec<RepoPath>,
    pub assume_unchanged: Vec<RepoPath>,
}

impl Hidden {
    pub fn read(git: impl Fn() -> GitCommand) -> Result<Self> {
        let listing = git().args(["ls-files", "-v", "-z", "--sparse"]).bytes()?;
        let mut hidden = Self::default();
        for record in listing.split(|&byte| byte == 0) {
            let [tag, b' ', name @ ..] = record else { continue };
            if tag.eq_ignore_ascii_case(&b'S') {
                hidden.skip_worktree.push(RepoPath::from_bytes(name));
            }
            if tag.is_ascii_lowercase() {
                hidden.assume_unchanged.push(RepoPath::from_bytes(name));
            }
        }
        Ok(hidden)
    }

    pub fn paths(&self) -> impl Iterator<Item = &RepoPath> {
        self.skip_worktree.iter().chain(&self.assume_unchanged)
    }

    pub fn is_empty(&self) -> bool {
        self.paths().next().is_none()
    }

    pub(super) fn only(mut self, keep: impl Fn(&RepoPath) -> bool) -> Self {
        self.skip_worktree.retain(&keep);
        self.assume_unchanged.retain(&keep);
        self
    }

    pub(super) fn unmark(&self, git: impl Fn() -> GitCommand) -> Result<()> {
        update_index(git(), "--no-skip-worktree", &self.skip_worktree)?;
        update_index(git(), "--no-assume-unchanged", &self.assume_unchanged)
    }

    /// Marks those of the files that the index still has.
    pub(super) fn mark(&self, git: impl Fn() -> GitCommand) -> Result<()> {
        if self.is_empty() {
            return Ok(());
        }
        let tracked: HashSet<RepoPath> =
            paths_in(&git().args(["ls-files", "-z", "--sparse"]).bytes()?).collect();
        let remaining = self.clone().only(|path| tracked.contains(path));
        update_index(git(), "--skip-worktree", &remaining.skip_worktree)?;
        update_index(git(), "--assume-unchanged", &remaining.assume_unchanged)
    }
}

fn update_index(git: GitCommand, option: &str, paths: &[RepoPath]) -> Result<()> {
    if !paths.is_empty() {
        git.args(["update-index", option, "-z", "--stdin"]).stdin(nul_separated(paths)).bytes()?;
    }
    Ok(())
}
