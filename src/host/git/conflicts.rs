//! Conflicts for a person to read or to resolve: those that git leaves in the checkout, and those that it only shows.

use super::comparing::Comparer;
use super::{GitCommand, Repo, cause};
use crate::domain::CommitId;
use crate::domain::path::RepoPath;
use crate::domain::time::HOUR;
use crate::domain::work::History;
use crate::host::process::Exit;
use crate::host::{Error, Result, platform};

/// What a merge or a rebase in the checkout has left.
pub struct Left {
    pub conflicts: Vec<RepoPath>,
    /// The commit in which git put the uncommitted work aside.
    pub stash: Option<CommitId>,
}

impl Repo {
    pub fn merge_into_checkout(&self, revision: &str) -> Result<Left> {
        let options = ["--ff", "--commit", "--no-squash", "--no-edit", revision];
        self.run_until_conflict("merge", &options)
    }

    /// Replays the commits after `after` onto `onto`.
    pub fn rebase_checkout(&self, onto: &str, after: &str) -> Result<Left> {
        self.run_until_conflict("rebase", &["--no-update-refs", "--onto", onto, after])
    }

    fn run_until_conflict(&self, command: &str, options: &[&str]) -> Result<Left> {
        let git = self.in_checkout().args([command, "--autostash", "--no-rerere-autoupdate"]).args(options);
        let output = git.output()?;
        // git succeeds if only the stashed work conflicts.
        let conflicts = self.unmerged_paths()?;
        if conflicts.is_empty() && !output.succeeded() {
            return Err(Error::Git { command: command.to_owned(), cause: cause(&output) });
        }
        // All worktrees share one list of stashes, so only git's own word tells which is ours.
        let said = String::from_utf8_lossy(&output.stdout);
        let stash = said.lines().find_map(|line| line.strip_prefix("Created autostash: "));
        let stash = stash.map(|id| self.commit(id)).transpose()?.flatten();
        Ok(Left { conflicts, stash })
    }

    /// The files whose conflict has not been resolved.
    pub fn unmerged_paths(&self) -> Result<Vec<RepoPath>> {
        let unmerged = self.git(["diff-files", "--name-only", "--diff-filter=U", "-z"]).bytes()?;
        let names = unmerged.split(|&byte| byte == 0).filter(|name| !name.is_empty());
        let mut paths: Vec<RepoPath> = names.map(RepoPath::from_bytes).collect();
        paths.dedup();
        Ok(paths)
    }

    /// Stages the present content of `paths`.
    pub fn add_in_full(&self, paths: &[RepoPath]) -> Result<()> {
        if paths.is_empty() {
            return Ok(());
        }
        let names: Vec<u8> = paths.iter().flat_map(|path| path.to_bytes().into_iter().chain([0])).collect();
        let add = self.git(["add", "--force", "--sparse", "--pathspec-from-file=-", "--pathspec-file-nul"]);
        add.stdin(names).bytes().map(drop)
    }

    /// git for a step that must be finished. A filter may have large files to download.
    fn in_checkout(&self) -> GitCommand {
        self.git(["-c", platform::NO_HOOKS]).may_fetch().env_remove("GIT_LITERAL_PATHSPECS").isolated(HOUR)
    }
}

impl Comparer<'_> {
    /// Merges two commits, and returns each of `paths` with conflict markers that show the base too. A marker's label is
    /// the id of its commit. A path that is no file in the merge has `None`.
    pub fn with_markers(
        &self,
        ours: &CommitId,
        theirs: &CommitId,
        paths: &[&RepoPath],
    ) -> Result<Vec<Option<Vec<u8>>>> {
        let workbench = self.workbench()?;
        let merge = ["-c", "merge.conflictStyle=diff3", "merge-tree", "--write-tree", "--no-messages"];
        let output = workbench.git(&merge).args([ours, theirs]).output()?;
        let listing = String::from_utf8_lossy(&output.stdout);
        let (Exit::Code(0 | 1), Some(tree)) = (output.exit, listing.lines().next()) else {
            return Err(Error::Git { command: "merge-tree".to_owned(), cause: cause(&output) });
        };
        let mut files = Vec::new();
        for path in paths {
            let name = platform::os_string([tree.as_bytes(), b":", &path.to_bytes()].concat());
            let file = workbench.git(&["cat-file", "blob"]).arg(name).output()?;
            files.push(file.succeeded().then_some(file.stdout));
        }
        Ok(files)
    }
}
