//! Moves a checkout to another commit, keeping staged work staged and unstaged work unstaged.
//!
//! No porcelain will do: `merge` and `rebase` flatten the two layers with `--autostash`, and they delete a file
//! before its smudge filter has run, with no way back if that fails. So the move is planned on a copy of the index,
//! and written down in a journal. Then the files change, then the index, and last HEAD. In that order, no kill leaves
//! an index whose commit would revert what came in.

mod hidden;
mod index;
mod journal;
mod originals;
mod recovery;

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::time::Duration;

pub use hidden::Hidden;
use journal::Journal;
pub use journal::is_unsettled;
use originals::Originals;
pub use recovery::Settled;
use serde::{Deserialize, Serialize};

use super::{GitCommand, Head, Repo};
use crate::domain::change::Kind;
use crate::domain::diff::parse;
use crate::domain::path::RepoPath;
use crate::domain::time::{HOUR, MINUTE};
use crate::domain::work::History;
use crate::domain::{CommitId, ObjectId};
use crate::host::cancel::Cancel;
use crate::host::{Error, Result, file_error, files, identity, platform};

const PATHS_PER_COMMAND: usize = 200;

/// The trees of the index and of the work tree's tracked files.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Layers {
    pub staged: ObjectId,
    pub working: ObjectId,
}

/// Runs `work` as the only one who moves this checkout, after settling a move that was killed.
pub fn exclusively<R>(repo: &Repo, work: impl FnOnce(Option<Settled>) -> R) -> Result<R> {
    let mut lock = repo.state.lock(&format!("update-{}.lock", identity::worktree_key(repo)))?;
    let held = lock.hold(Duration::from_millis(500), || recovery::recover(repo).map(work));
    held.unwrap_or_else(|| Err(Error::Other("another update is running in this checkout".to_owned())))
}

pub struct Move<'a> {
    repo: &'a Repo,
    cancel: &'a Cancel,
    /// Added with `--intent-to-add`.
    pub intended: Vec<RepoPath>,
    /// The hidden files that the move changes. In the draft they are unmarked until the move is made.
    hidden: Hidden,
    pub from: Layers,
}

impl<'a> Move<'a> {
    /// Reads the uncommitted work, for a move from `old_tree` to the commit `target`. Call within `exclusively`.
    pub fn prepare(repo: &'a Repo, cancel: &'a Cancel, old_tree: &str, target: &str) -> Result<Self> {
        let (index, draft) = (repo.git_dir.join("index"), index::draft(repo));
        let from = Layers { staged: ObjectId::new(), working: ObjectId::new() };
        let mut this = Self { repo, cancel, intended: Vec::new(), hidden: Hidden::default(), from };
        files::create_folder(&journal::folder(repo)).map_err(file_error("write in", &repo.git_dir))?;
        if index.exists() {
            originals::copy(&index, &draft).map_err(file_error("copy", &index))?;
        }
        let unstaged =
            parse(&this.git(["diff-files", "--raw", "-z", "--ita-invisible-in-index"]).bytes()?, false);
        this.intended =
            unstaged.into_iter().filter(|file| file.kind == Kind::Added).map(|file| file.path).collect();
        this.from.staged = this.git(["write-tree"]).text()?;
        // A sparse checkout hides files too, but those are not there.
        let hidden = Hidden::read(|| this.git([]))?.only(|path| repo.file(path).symlink_metadata().is_ok());
        if !hidden.is_empty() {
            let changed = this.changed_between(old_tree, target)?;
            this.hidden = hidden.only(|path| changed.contains(path));
            this.hidden.unmark(|| this.git([]))?;
        }
        this.git(["add", "--update", "--sparse"]).bytes()?;
        this.from.working = this.git(["write-tree"]).text()?;
        Ok(this)
    }

    /// Isolated, so that git ends when we are killed and cannot write on behind the next command's back. A filter
    /// may have large files to download.
    fn git<const N: usize>(&self, args: [&str; N]) -> GitCommand {
        let git = self.repo.git([""; 0]).may_fetch().args(args).isolated(HOUR).cancelled_by(self.cancel);
        git.env("GIT_INDEX_FILE", index::draft(self.repo))
    }

    fn differing(&self, to: &Layers, filter: &str) -> Result<Vec<RepoPath>> {
        let diff = self.git(["diff-tree", "-r", "--raw", "-z", filter, &self.from.working, &to.working]);
        Ok(parse(&diff.bytes()?, false).into_iter().map(|file| file.path).collect())
    }

    fn changed_between(&self, one: &str, other: &str) -> Result<HashSet<RepoPath>> {
        Ok(paths_in(&self.git(["diff-tree", "-r", "-z", "--name-only", one, other]).bytes()?).collect())
    }

    /// The hidden files that the move changes and the user has edited.
    pub fn hidden_edits(&self) -> Result<Hidden> {
        if self.hidden.is_empty() {
            return Ok(Hidden::default());
        }
        let edited = self.changed_between(&self.from.staged, &self.from.working)?;
        Ok(self.hidden.clone().only(|path| edited.contains(path)))
    }

    /// The edited assume-unchanged files that the move does not change. It spoils the draft, so no move may follow.
    pub fn edits_assumed_unchanged(&self) -> Result<Vec<RepoPath>> {
        let assumed = Hidden { skip_worktree: Vec::new(), ..Hidden::read(|| self.git([]))? };
        let assumed = assumed.only(|path| self.repo.file(path).symlink_metadata().is_ok());
        if assumed.is_empty() {
            return Ok(Vec::new());
        }
        assumed.unmark(|| self.git([]))?;
        self.git(["add", "--update", "--sparse"]).bytes()?;
        let edited = self.changed_between(&self.from.working, &self.git(["write-tree"]).text()?)?;
        Ok(assumed.only(|path| edited.contains(path)).assume_unchanged)
    }

    /// Whether `to` has a hidden edit under another name, where it would no longer be hidden.
    pub fn exposes_hidden_edits(&self, to: &Layers) -> Result<bool> {
        let edited: Vec<RepoPath> = self.hidden_edits()?.paths().cloned().collect();
        Ok(!edited.is_empty() && self.repo.entry_ids(&to.working, &edited)?.contains(&None))
    }

    /// Untracked files that stand where `to` has files of its own. Ignored files count too, though git would
    /// overwrite those.
    pub fn obstacles(&self, to: &Layers) -> Result<Vec<RepoPath>> {
        let mut occupied = BTreeSet::new();
        for path in self.differing(to, "--diff-filter=A")? {
            for place in std::iter::successors(Some(path.clone()), RepoPath::parent) {
                let found = self.repo.file(&place).symlink_metadata();
                if found.is_ok_and(|found| place == path || !found.is_dir()) {
                    occupied.insert(platform::os_string(place.to_bytes()));
                }
            }
        }
        let mut untracked = Vec::new();
        for places in Vec::from_iter(occupied).chunks(PATHS_PER_COMMAND) {
            let listing = self.git(["ls-files", "--others", "-z", "--"]).args(places).bytes()?;
            // A name that ends in a slash is another repository, which git never overwrites.
            untracked.extend(paths_in(&listing).filter(|path| !path.as_str().ends_with('/')));
        }
        Ok(untracked)
    }

    /// Rewrites the files, installs the index, and moves HEAD from `old` to `new`. The error says what became of
    /// the checkout.
    pub fn complete(self, to: Layers, old: &Head, new: &CommitId, reflog: &str) -> Result<()> {
        let originals = Originals::keep(self.repo, self.differing(&to, "--diff-filter=ADMT")?)?;
        let journal =
            Journal { old: old.commit.clone(), new: new.to_owned(), from: self.from.clone(), to, originals };
        journal.write(self.repo)?;
        match self.carry_out(&journal, reflog) {
            // An interrupt may end git just after it has moved HEAD.
            Err(fault) if self.repo.head()?.commit.as_ref() != Some(new) => {
                Err(recovery::roll_back(self.repo, &journal, &fault))
            }
            _ => journal::close(self.repo),
        }
    }

    fn carry_out(&self, journal: &Journal, reflog: &str) -> Result<()> {
        journal.keep_objects(self.repo)?;
        self.rewrite(&journal.to)?;
        index::install(self.repo, journal)?;
        if let Some(old) = &journal.old {
            git(self.repo, ["update-ref", "ORIG_HEAD", old]).bytes()?;
        }
        // To git, an empty old value means that the branch must not exist yet.
        let old = journal.old.as_deref().unwrap_or("");
        self.git(["update-ref", "-m", reflog, "HEAD", &journal.new, old]).bytes().map(drop)
    }

    /// Leaves the draft as the index should be after the move.
    fn rewrite(&self, to: &Layers) -> Result<()> {
        // Linking to the originals has changed their dates.
        self.git(["update-index", "-q", "--ignore-submodules", "--refresh"]).output()?;
        self.git(["read-tree", "-m", "-u", "--no-recurse-submodules", &self.from.working, &to.working])
            .bytes()?;
        self.git(["read-tree", "-m", "-i", &to.working, &to.staged]).bytes()?;
        let still_there = self.intended.iter().filter(|path| self.repo.file(path).symlink_metadata().is_ok());
        let intended = nul_separated(still_there);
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
        self.hidden.mark(|| self.git([]))
    }
}

impl Drop for Move<'_> {
    fn drop(&mut self) {
        if !is_unsettled(self.repo) {
            let _ = fs::remove_dir_all(journal::folder(self.repo));
        }
    }
}

/// git for a step that must be finished: out of reach of a second Ctrl-C, and of the user's hooks.
fn git<const N: usize>(repo: &Repo, args: [&str; N]) -> GitCommand {
    repo.git(["-c", platform::NO_HOOKS]).args(args).isolated(2 * MINUTE)
}

/// The tree of `commit`, or the empty tree before the first commit.
pub fn tree_or_empty(repo: &Repo, commit: Option<&CommitId>) -> Result<ObjectId> {
    match commit {
        Some(commit) => repo.obtain_tree(commit),
        None => repo.empty_tree(),
    }
}

fn nul_separated<'p>(paths: impl IntoIterator<Item = &'p RepoPath>) -> Vec<u8> {
    paths.into_iter().flat_map(|path| path.to_bytes().into_iter().chain([0])).collect()
}

/// Reads what git prints with `-z`.
fn paths_in(listing: &[u8]) -> impl Iterator<Item = RepoPath> {
    listing.split(|&byte| byte == 0).filter(|name| !name.is_empty()).map(RepoPath::from_bytes)
}
