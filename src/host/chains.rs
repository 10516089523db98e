//! Reads the migrations of a chain out of commits, the index and the work tree.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::cache::Cache;
use super::git::Repo;
use super::{Result, platform};
use crate::domain::chains::chain::Files;
use crate::domain::chains::layout::Layout;
use crate::domain::chains::migration::{self, Reading};
use crate::domain::change::{FileChange, Kind};
use crate::domain::path::RepoPath;
use crate::domain::work::History;
use crate::domain::{CommitId, ObjectId};

/// What a checkout has on top of its HEAD.
#[derive(Debug, Clone, Copy)]
pub enum Uncommitted<'a> {
    Staged(&'a [FileChange]),
    OnDisk(&'a [FileChange]),
}

impl<'a> Uncommitted<'a> {
    pub const NOTHING: Self = Self::Staged(&[]);

    pub fn files(self) -> &'a [FileChange] {
        let (Self::Staged(files) | Self::OnDisk(files)) = self;
        files
    }
}

pub struct ChainReader<'a> {
    repo: &'a Repo,
    pub layout: Layout<'a>,
    /// By blob. It is opened on first need.
    readings: OnceCell<RefCell<Cache<'a, Reading>>>,
    /// By the folder and its tree, which many commits share.
    folders: RefCell<HashMap<(RepoPath, ObjectId), Files>>,
}

impl<'a> ChainReader<'a> {
    pub fn new(repo: &'a Repo, layout: Layout<'a>) -> Self {
        Self { repo, layout, readings: OnceCell::new(), folders: RefCell::default() }
    }

    /// Returns every folder of `commit` that may be a chain.
    pub fn chains_in(&self, commit: &CommitId) -> Result<BTreeSet<RepoPath>> {
        let files = self.repo.files_in(commit, self.layout.listed.unwrap_or(&[RepoPath::top()]))?;
        Ok(self.layout.chains_of(files.iter().map(|file| &file.path)))
    }

    /// Returns the folders that may be chains and differ between two commits.
    pub fn chains_changed(&self, from: &CommitId, to: &CommitId) -> Result<BTreeSet<RepoPath>> {
        if from == to {
            return Ok(BTreeSet::new());
        }
        let names = self.repo.git(["diff-tree", "-r", "-z", "--name-only", "--no-renames", from, to, "--"]);
        let paths: Vec<RepoPath> =
            names.bytes()?.split(|&byte| byte == 0).map(RepoPath::from_bytes).collect();
        Ok(self.layout.chains_of(&paths))
    }

    pub fn in_commit(&self, commit: &CommitId, chain: &RepoPath) -> Result<Files> {
        let folder = std::slice::from_ref(chain);
        // A partial clone gives no id for a tree that it lacks either. Listing the files then fails, as it should.
        let key = self.repo.entry_ids(commit, folder)?.pop().flatten().map(|tree| (chain.clone(), tree));
        if let Some(files) = key.as_ref().and_then(|key| self.folders.borrow().get(key).cloned()) {
            return Ok(files);
        }
        let mut entries = self.repo.files_in(commit, folder)?;
        entries.retain(|entry| entry.mode.starts_with("100") && self.belongs(&entry.path, chain));
        let files: Files =
            entries.into_iter().map(|entry| (entry.path, self.read_blob(&entry.oid))).collect();
        self.folders.borrow_mut().extend(key.map(|key| (key, files.clone())));
        Ok(files)
    }

    /// Returns the files of `chain` in `tip`, with the `uncommitted` changes made to them.
    pub fn in_checkout(
        &self,
        tip: Option<&CommitId>,
        uncommitted: Uncommitted,
        chain: &RepoPath,
    ) -> Result<Files> {
        let mut files = match tip {
            Some(tip) => self.in_commit(tip, chain)?,
            None => Files::new(),
        };
        for change in uncommitted.files() {
            if let Some(removed) = change.removed() {
                files.remove(removed);
            }
            if change.removed() != Some(&change.path) && self.belongs(&change.path, chain) {
                files.insert(change.path.clone(), self.read_change(change, uncommitted));
            }
        }
        Ok(files)
    }

    /// Returns the chains in which the `uncommitted` changes remove a file or write a migration.
    pub fn chains_touched(&self, uncommitted: Uncommitted) -> BTreeSet<RepoPath> {
        let mut chains = BTreeSet::new();
        for change in uncommitted.files() {
            chains.extend(change.removed().and_then(|removed| self.layout.chain_of(removed)));
            if let Some(chain) = self.layout.chain_of(&change.path)
                && !chains.contains(&chain)
                && *self.read_change(change, uncommitted) != Reading::Other
            {
                chains.insert(chain);
            }
        }
        chains
    }

    /// Returns the files that a checkout has itself added to `chain` since `base`, and not merged in, the newest first.
    pub fn newest_first(
        &self,
        base: Option<&CommitId>,
        tip: Option<&CommitId>,
        uncommitted: Uncommitted,
        chain: &RepoPath,
    ) -> Result<Vec<RepoPath>> {
        let added = uncommitted.files().iter().filter(|change| change.kind == Kind::Added);
        // A merge that is in progress has staged the files of the branch that it brings in.
        let mut files: Vec<RepoPath> = match self.repo.merge_heads()[..] {
            [] => added.map(|change| change.path.clone()).collect(),
            _ => Vec::new(),
        };
        if let (Some(base), Some(tip)) = (base, tip) {
            let walk = ["rev-list", "--first-parent", "--no-merges", tip, "--not", base, "--"];
            let commits = self.repo.git(walk).bytes()?;
            let options =
                ["-r", "-z", "--no-commit-id", "--name-only", "--no-renames", "--diff-filter=A", "--"];
            let diff = self.repo.git(["diff-tree", "--stdin"]).args(options);
            let names = diff.arg(platform::os_string(chain.to_bytes())).stdin(commits).bytes()?;
            files.extend(names.split(|&byte| byte == 0).map(RepoPath::from_bytes));
        }
        Ok(files)
    }

    fn belongs(&self, file: &RepoPath, chain: &RepoPath) -> bool {
        self.layout.chain_of(file).as_ref() == Some(chain)
    }

    fn read_change(&self, change: &FileChange, uncommitted: Uncommitted) -> Arc<Reading> {
        if let Uncommitted::Staged(_) = uncommitted {
            return self.read_blob(&change.blob);
        }
        let file = self.repo.file(&change.path);
        if !file.symlink_metadata().is_ok_and(|found| found.is_file()) {
            return Arc::new(Reading::Other);
        }
        Arc::new(match std::fs::read(file) {
            Ok(bytes) => migration::read(&bytes),
            Err(fault) => Reading::unavailable(fault.to_string()),
        })
    }

    fn read_blob(&self, blob: &str) -> Arc<Reading> {
        let open = || RefCell::new(Cache::open(&self.repo.state, "migrations", 1 << 20));
        let mut readings = self.readings.get_or_init(open).borrow_mut();
        readings.get(blob).unwrap_or_else(|| match self.repo.blob(blob) {
            Some(bytes) => readings.put(blob, migration::read(&bytes)),
            None => Arc::new(Reading::unavailable("this partial clone has not fetched it")),
        })
    }
}
