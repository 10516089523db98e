//! git's answers to the questions of a comparison. They come in batches, and none takes past the deadline.

use std::cell::{LazyCell, OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Instant;

use git2::ObjectType;

use super::entries::{Objects, tree_entries};
use super::workbench::Workbench;
use super::{GitCommand, Repo, cause};
use crate::domain::collisions::footprint::{Change, FILE_BYTES, FilePrint};
use crate::domain::collisions::muting::Merging;
use crate::domain::collisions::repository::{Diff, Entry, Repository};
use crate::domain::diff::{self, Blobs};
use crate::domain::git_formats::TREE_MODE;
use crate::domain::path::RepoPath;
use crate::domain::work::merging::{LogRange, LoggedCommit, Merge, Merges};
use crate::domain::work::{Answer, Unanswered};
use crate::domain::{CommitId, ObjectId, digest};
use crate::host::Result;
use crate::host::cache::Cache;

/// How many questions one git process gets.
const BATCH: usize = 500;
/// After so many processes have failed, as for want of files in a partial clone, no more are started.
const FAILURES: usize = 50;
/// The limit on renames is that of git's merge.
const DIFF: [&str; 9] = [
    "diff-tree",
    "--stdin",
    "--always",
    "-r",
    "--ignore-submodules=none",
    "--raw",
    "-z",
    "--no-abbrev",
    "-l7000",
];

type Renames = BTreeMap<RepoPath, RepoPath>;
/// The entries of a tree by name, each with whether it is a folder.
type Tree = HashMap<Vec<u8>, (git2::Oid, bool)>;
type Lazy<'a, T> = LazyCell<RefCell<T>, Box<dyn FnOnce() -> RefCell<T> + 'a>>;

pub struct Comparer<'a> {
    pub(super) repo: &'a Repo,
    pub(super) deadline: Option<Instant>,
    sample: CommitId,
    /// The user's objects, until the workbench is made and has those too.
    objects: Option<Arc<Objects>>,
    workbench: OnceCell<Workbench>,
    trees: RefCell<HashMap<git2::Oid, Rc<Tree>>>,
    tops: RefCell<HashMap<CommitId, git2::Oid>>,
    prints: RefCell<HashMap<String, FilePrint>>,
    renames: Lazy<'a, Cache<'a, Renames>>,
}

impl<'a> Comparer<'a> {
    /// `sample` is any commit of the repository. It starts no process and makes no file until it needs to.
    pub fn new(repo: &'a Repo, sample: &CommitId, deadline: Option<Instant>) -> Self {
        Self {
            repo,
            deadline,
            sample: sample.clone(),
            objects: repo.objects(sample).cloned(),
            workbench: OnceCell::new(),
            trees: RefCell::default(),
            tops: RefCell::default(),
            prints: RefCell::default(),
            renames: LazyCell::new(Box::new(|| RefCell::new(Cache::open(&repo.state, "renames", 64 << 10)))),
        }
    }

    /// As `new`, for a caller that may have fetched since it first read the repository's objects.
    pub fn afresh(repo: &'a Repo, sample: &CommitId, deadline: Option<Instant>) -> Self {
        Self { objects: Objects::open(repo, sample).map(Arc::new), ..Self::new(repo, sample, deadline) }
    }

    pub(super) fn workbench(&self) -> Result<&Workbench> {
        if let Some(workbench) = self.workbench.get() {
            return Ok(workbench);
        }
        let workbench = Workbench::new(self.repo, &self.sample)?;
        Ok(self.workbench.get_or_init(|| workbench))
    }

    fn objects(&self) -> Option<&Objects> {
        self.workbench.get().map(|workbench| &workbench.objects).or(self.objects.as_deref())
    }

    fn git(&self, args: &[&str]) -> Answer<GitCommand> {
        self.check_deadline()?;
        Ok(self.workbench()?.git(args).until(self.deadline))
    }

    /// Gives a failure its true reason if the time ran out.
    fn in_time<T>(&self, result: Result<T>) -> Answer<T> {
        result.map_err(|fault| self.check_deadline().err().unwrap_or_else(|| fault.into()))
    }

    fn diff_tree(&self, pairs: &[(CommitId, CommitId)], options: &[&str]) -> Answer<Vec<Vec<Blobs>>> {
        let asked: String = pairs.iter().map(|(from, to)| format!("{to} {from}\n")).collect();
        let diffs = diff::blobs(&self.in_time(self.git(&DIFF)?.args(options).stdin(asked).bytes())?);
        if diffs.len() != pairs.len() {
            return Err(Unanswered("this clone lacks one of its commits".to_owned()));
        }
        Ok(diffs)
    }

    /// Without the content, as in a partial clone, only exact renames show.
    fn diff_batch(&self, pairs: &[(CommitId, CommitId)]) -> Answer<Vec<Diff>> {
        let (diffs, lacks_renames) = match self.diff_tree(pairs, &["-M"]) {
            Ok(diffs) => (diffs, false),
            Err(_) => (self.diff_tree(pairs, &["-M100%"])?, true),
        };
        Ok(diffs.into_iter().map(|files| Diff { files, lacks_renames }).collect())
    }

    /// The merges of the first of `pairs`, and why git stopped if it did not make all.
    fn merge_batch(&self, pairs: &[(CommitId, CommitId)]) -> Answer<(Vec<Merge>, Unanswered)> {
        let asked: String = pairs.iter().map(|(ours, theirs)| format!("{ours} {theirs}\n")).collect();
        let output = self.git(&["merge-tree", "--stdin", "--messages"])?.stdin(asked).output()?;
        let fault = Unanswered(format!("git could not merge them: {}", cause(&output)));
        Ok((Merge::parse_all(&output.stdout), self.check_deadline().err().unwrap_or(fault)))
    }

    fn tree(&self, id: git2::Oid) -> Answer<Rc<Tree>> {
        if let Some(tree) = self.trees.borrow().get(&id) {
            return Ok(tree.clone());
        }
        let read = || {
            let object = self.objects()?.read(id, ObjectType::Tree)?;
            let entry = |(mode, name, id): (&[u8], &[u8], _)| (name.to_vec(), (id, mode == TREE_MODE));
            tree_entries(&object).map(|found| found.map(entry)).collect::<Option<Tree>>()
        };
        let tree = Rc::new(read().ok_or_else(|| Unanswered(format!("this clone lacks the tree {id}")))?);
        self.trees.borrow_mut().insert(id, tree.clone());
        Ok(tree)
    }

    fn find(&self, commit: &CommitId, path: &RepoPath) -> Answer<Option<(git2::Oid, bool)>> {
        if !self.tops.borrow().contains_key(commit) {
            let top = self.objects().and_then(|objects| objects.id(&objects.commit(commit)?.0));
            let top = top.ok_or_else(|| Unanswered(format!("this clone lacks the commit {commit}")))?;
            self.tops.borrow_mut().insert(commit.clone(), top);
        }
        let mut found = (self.tops.borrow()[commit], true);
        if path.is_top() {
            return Ok(Some(found));
        }
        for name in path.to_bytes().split(|&byte| byte == b'/') {
            let (folder, true) = found else { return Ok(None) };
            let Some(entry) = self.tree(folder)?.get(name).copied() else { return Ok(None) };
            found = entry;
        }
        Ok(Some(found))
    }

    pub(super) fn read_blob(&self, id: &str) -> std::result::Result<Vec<u8>, Change> {
        let objects = self.objects().ok_or(Change::Unread)?;
        let id = objects.id(id).ok_or(Change::Unread)?;
        if objects.size(id).ok_or(Change::Unread)? > FILE_BYTES {
            return Err(Change::Coarse);
        }
        Ok(objects.read(id, ObjectType::Blob).ok_or(Change::Unread)?.data().to_vec())
    }
}

impl Merges for Comparer<'_> {
    fn merge(&self, pairs: &[(CommitId, CommitId)]) -> Vec<Answer<Merge>> {
        let mut answers = Vec::new();
        let mut failures = 0;
        let mut size = BATCH;
        while answers.len() < pairs.len() {
            let batch = &pairs[answers.len()..pairs.len().min(answers.len() + size)];
            let fault = match self.merge_batch(batch) {
                Ok((merges, _)) if merges.len() == batch.len() => {
                    answers.extend(merges.into_iter().map(Ok));
                    continue;
                }
                // git writes out what it has before it gives up, so the next pair is the one that it failed on.
                Ok((merges, fault)) => {
                    answers.extend(merges.into_iter().map(Ok));
                    fault
                }
                Err(fault) => {
                    failures = FAILURES;
                    fault
                }
            };
            failures += 1;
            size = BATCH / 10;
            answers.resize(if failures > FAILURES { pairs.len() } else { answers.len() + 1 }, Err(fault));
        }
        answers
    }

    fn log(&self, range: &LogRange) -> Answer<Vec<LoggedCommit>> {
        let format = "--format=%H%x00%T%x00%P%x00%at%x00%ct%x00%ae";
        let git = self.git(&["rev-list", "--no-commit-header", format, range.tip])?;
        let git = git
            .arg(format!("--max-count={}", range.limit))
            .args(range.since.map(|since| format!("--max-age={}", since.max(0))))
            .args(range.after.map(|after| format!("^{after}")));
        let commit = |line: &str| {
            let [id, tree, parents, written, committed, author] = line.split('\0').collect::<Vec<_>>()[..]
            else {
                return None;
            };
            Some(LoggedCommit {
                id: id.into(),
                tree: tree.to_owned(),
                first_parent: Some(parents.split_whitespace().next()?.into()),
                written: written.parse().ok()?,
                committed: committed.parse().ok()?,
                author: author.to_owned(),
                paths: Vec::new(),
            })
        };
        let mut log: Vec<LoggedCommit> = self.in_time(git.text())?.lines().filter_map(commit).collect();
        let step = |commit: &LoggedCommit| Some((commit.first_parent.clone()?, commit.id.clone()));
        let steps: Vec<_> = log.iter().filter_map(step).collect();
        if !steps.is_empty() {
            for (commit, files) in log.iter_mut().zip(self.diff_tree(&steps, &["--no-renames"])?) {
                commit.paths = files.into_iter().map(|file| file.path).collect();
            }
        }
        Ok(log)
    }
}

impl Repository for Comparer<'_> {
    fn diff(&self, pairs: &[(CommitId, CommitId)]) -> Vec<Answer<Diff>> {
        let mut answers = Vec::new();
        let mut batches: Vec<_> = pairs.chunks(BATCH).rev().collect();
        let mut failures = 0;
        while let Some(batch) = batches.pop() {
            match self.diff_batch(batch) {
                Ok(diffs) => answers.extend(diffs.into_iter().map(Ok)),
                Err(_) if batch.len() > 1 && failures < FAILURES => {
                    failures += 1;
                    batches.extend(batch.chunks(batch.len().div_ceil(2)).rev());
                }
                Err(fault) => answers.resize(answers.len() + batch.len(), Err(fault)),
            }
        }
        answers
    }

    fn renames(&self, from: &CommitId, to: &CommitId) -> Answer<Arc<Renames>> {
        let key = format!("{from} {to}");
        if let Some(known) = self.renames.borrow_mut().get(&key) {
            return Ok(known);
        }
        let files = self.diff_tree(&[(from.clone(), to.clone())], &["-M"])?.concat();
        let renames = files.into_iter().filter_map(|file| Some((file.path, file.renamed_to?))).collect();
        Ok(self.renames.borrow_mut().put(&key, renames))
    }

    fn has_similar(&self, old: &BTreeSet<ObjectId>, new: &BTreeSet<ObjectId>) -> Answer<bool> {
        let workbench = self.workbench()?;
        let pair = (workbench.commit_blobs("old", old)?, workbench.commit_blobs("new", new)?);
        Ok(self.diff_tree(&[pair], &["-M"])?.iter().flatten().any(|file| file.renamed_to.is_some()))
    }

    fn print(&self, file: &Blobs) -> FilePrint {
        let key = digest([format!("{file:?}")], 32);
        let mut prints = self.prints.borrow_mut();
        prints.entry(key).or_insert_with(|| FilePrint::of(file, |id| self.read_blob(id))).clone()
    }

    fn content(&self, blob: &ObjectId) -> Option<Vec<u8>> {
        self.read_blob(blob).ok()
    }

    fn entry(&self, commit: &CommitId, path: &RepoPath) -> Answer<Option<Entry>> {
        Ok(self.find(commit, path)?.map(|(id, is_folder)| Entry { id: id.to_string(), is_folder }))
    }

    fn count_entries(&self, commit: &CommitId, folder: &RepoPath) -> Answer<usize> {
        match self.find(commit, folder)? {
            Some((tree, true)) => Ok(self.tree(tree)?.len()),
            _ => Ok(0),
        }
    }

    fn private_commit(&self, tree: &ObjectId, parents: &[&CommitId]) -> Answer<CommitId> {
        Ok(self.workbench()?.commit(tree, parents)?)
    }

    fn merging(&self, paths: &BTreeSet<&RepoPath>) -> Answer<HashMap<RepoPath, Merging>> {
        // What has been compared by the deadline would be lost without this last, quick question.
        let values = self.repo.attribute("merge", paths.iter().copied(), None)?;
        Ok(values.into_iter().filter_map(|(path, value)| Some((path, Merging::of(&value)?))).collect())
    }

    fn check_deadline(&self) -> Answer<()> {
        if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return Err(Unanswered("the hook's time ran out".to_owned()));
        }
        Ok(())
    }
}
