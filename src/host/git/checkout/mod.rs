//! Moves a checkout to another commit, keeping staged work staged and unstaged work unstaged.
//!
//! No porcelain will do: `merge` and `rebase` flatten the two layers with `--autostash`, and they delete a file
//! before its smudge filter has run, with no way back if that fails. So the move is planned on a copy of the index,
//! written down in a journal, and decided by the one step that is atomic, the update of HEAD.

mod journal;
mod originals;

use std::collections::HashSet;
use std::fs;
use std::time::Duration;

use journal::Journal;
pub use journal::{Settled, is_unsettled};
use serde::{Deserialize, Serialize};

use super::{GitCommand, Head, Repo};
use crate::domain::Oid;
use crate::domain::change::Kind;
use crate::domain::diff::parse;
use crate::domain::path::{PathSet, RepoPath};
use crate::domain::time::HOUR;
use crate::host::cancel::Cancel;
use crate::host::{Error, Result, file_error, files, identity};

/// The trees of the index and of the work tree's tracked files.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Layers {
    pub staged: Oid,
    pub working: Oid,
}

/// Runs `work` as the only one who moves this checkout, after settling a move that was killed.
pub fn exclusively<R>(repo: &Repo, work: impl FnOnce(Option<Settled>) -> R) -> Result<R> {
    let mut lock = repo.state.lock(&format!("update-{}.lock", identity::worktree_key(repo)))?;
    let held = lock.hold(Duration::from_millis(500), || Journal::recover(repo).map(work));
    held.unwrap_or_else(|| Err(Error::Other("another update is running in this checkout".to_owned())))
}

pub struct Move<'a> {
    repo: &'a Repo,
    cancel: &'a Cancel,
    /// Added with `--intent-to-add`.
    intended: Vec<RepoPath>,
    pub from: Layers,
}

impl<'a> Move<'a> {
    /// Call within `exclusively`.
    pub fn prepare(repo: &'a Repo, cancel: &'a Cancel) -> Result<Self> {
        let (index, draft) = (repo.git_dir.join("index"), journal::draft_index(repo));
        let from = Layers { staged: Oid::new(), working: Oid::new() };
        let mut this = Self { repo, cancel, intended: Vec::new(), from };
        files::create_folder(&journal::folder(repo)).map_err(file_error("write in", &repo.git_dir))?;
        if index.exists() {
            originals::copy(&index, &draft).map_err(file_error("copy", &index))?;
        }
        let unstaged =
            parse(&this.git(["diff-files", "--raw", "-z", "--ita-invisible-in-index"]).bytes()?, false);
        this.intended =
            unstaged.into_iter().filter(|file| file.kind == Kind::Added).map(|file| file.path).collect();
        this.from.staged = this.git(["write-tree"]).text()?;
        this.git(["add", "--update"]).bytes()?;
        this.from.working = this.git(["write-tree"]).text()?;
        Ok(this)
    }

    /// Isolated, so that git ends when we are killed and cannot write on behind the next command's back. A filter
    /// may have large files to download.
    fn git<const N: usize>(&self, args: [&str; N]) -> GitCommand {
        let mut git = self.repo.git(args).may_fetch().isolated(HOUR);
        git.spec.cancel = Some(self.cancel.clone());
        git.env("GIT_INDEX_FILE", journal::draft_index(self.repo))
    }

    fn differing(&self, to: &Layers, filter: &str) -> Result<Vec<RepoPath>> {
        let diff = self.git(["diff-tree", "-r", "--raw", "-z", filter, &self.from.working, &to.working]);
        Ok(parse(&diff.bytes()?, false).into_iter().map(|file| file.path).collect())
    }

    /// Untracked files that stand where `to` has files of its own.
    pub fn obstacles(&self, to: &Layers) -> Result<Vec<RepoPath>> {
        let arriving = self.differing(to, "--diff-filter=A")?;
        let files = PathSet::new(&arriving);
        let places: HashSet<&str> = arriving.iter().flat_map(RepoPath::ancestors).collect();
        let mut untracked = self.repo.untracked()?;
        untracked.retain(|path| files.covers(path) || places.contains(path.as_str()));
        Ok(untracked)
    }

    /// Rewrites the files, moves HEAD from `old` to `new`, and installs the index. The error says what became of
    /// the checkout.
    pub fn complete(self, to: Layers, old: &Head, new: &str, reflog: &str) -> Result<()> {
        let touched = self.differing(&to, "--diff-filter=ADMT")?;
        let journal = Journal::begin(self.repo, old, new, (self.from.clone(), to), touched)?;
        let moved = journal.save_work(self.repo).and_then(|()| self.rewrite(&journal.to)).and_then(|()| {
            let old = old.commit.as_deref().unwrap_or_default();
            self.git(["update-ref", "-m", reflog, "HEAD", new, old]).bytes()
        });
        journal.conclude(self.repo, moved.err())
    }

    /// Leaves the draft as the index should be after the move.
    fn rewrite(&self, to: &Layers) -> Result<()> {
        // Linking to the originals has changed their dates.
        self.git(["update-index", "-q", "--ignore-submodules", "--refresh"]).output()?;
        self.git(["read-tree", "-m", "-u", "--no-recurse-submodules", &self.from.working, &to.working])
            .bytes()?;
        self.git(["read-tree", "-m", "-i", &to.working, &to.staged]).bytes()?;
        let still_there = self.intended.iter().filter(|path| self.repo.file(path).symlink_metadata().is_ok());
        let intended: Vec<u8> = still_there.flat_map(|path| [path.to_bytes(), vec![0]]).flatten().collect();
        if !intended.is_empty() {
            let add = [
                "add",
                "--intent-to-add",
                "--force",
                "--sparse",
                "--pathspec-from-file=-",
                "--pathspec-file-nul",
            ];
            self.git(add).stdin(intended).bytes()?;
        }
        Ok(())
    }
}

impl Drop for Move<'_> {
    fn drop(&mut self) {
        if !is_unsettled(self.repo) {
            let _ = fs::remove_dir_all(journal::folder(self.repo));
        }
    }
}
