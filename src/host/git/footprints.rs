//! Takes footprints of commits, the index and work trees, and moves them onto a trunk's tip.

use crate::host::platform;
use std::collections::HashMap;
use std::sync::Arc;

use super::Repo;
use super::entries::Objects;
use super::merging::Scratch;
use crate::domain::collisions::footprint::{Change, FILE_BYTES, FILES_READ, FilePrint};
use crate::domain::diff::{self, Blobs};
use crate::domain::path::RepoPath;
use crate::domain::work::History;
use crate::domain::{CommitId, ObjectId, digest};
use crate::host::cache::Cache;
use crate::host::{Error, Result};

pub type Footprint = Arc<Vec<FilePrint>>;

/// Where a change stands.
#[derive(Clone, Copy)]
pub enum Content<'a> {
    Commit(&'a CommitId),
    Staged,
    /// Its tracked files, staged or not.
    WorkTree(&'a Repo),
}

/// A footprint on the trunk's tip, and what the trunk has done to its files since its base.
#[derive(Default)]
pub struct Moved {
    pub files: Vec<FilePrint>,
    pub trunk: Vec<FilePrint>,
}

const RAW: [&str; 4] = ["--raw", "-z", "--no-abbrev", "-l1000"];
/// After a failure, as many changes are tried one by one.
const RETRIED: usize = 50;

pub struct Footprints<'a> {
    repo: &'a Repo,
    objects: Option<Arc<Objects>>,
    cache: Option<Cache<'a, Vec<FilePrint>>>,
    /// The blob at a path of a tip.
    entries: HashMap<(CommitId, RepoPath), Option<ObjectId>>,
}

impl<'a> Footprints<'a> {
    /// `sample` is any commit's id.
    pub fn new(repo: &'a Repo, sample: &str) -> Self {
        let cache = Some(Cache::open(&repo.state, "footprints", 256 << 10));
        Self { repo, objects: Objects::open(repo, sample).map(Arc::new), cache, entries: HashMap::new() }
    }

    /// A hook has no time for the cache, which grows with the number of branches, or to open the objects again.
    pub fn for_hook(repo: &'a Repo, sample: &str) -> Self {
        Self { repo, objects: repo.objects(sample).cloned(), cache: None, entries: HashMap::new() }
    }

    pub fn of_blobs(&self, files: &[Blobs]) -> Vec<FilePrint> {
        print(self.objects.as_deref(), files)
    }

    pub fn of(&mut self, base: &CommitId, content: Content) -> Result<Footprint> {
        match content {
            Content::Commit(tip) => self.of_commits(&[(base, tip)]).remove(0).map_err(Error::Other),
            Content::Staged => {
                let git = || {
                    self.repo.git_staged([
                        "diff-index",
                        "--cached",
                        "--ita-invisible-in-index",
                        "--ignore-submodules=none",
                    ])
                };
                let (files, is_whole) =
                    with_renames(|renames| git().args(RAW).args([renames, base, "--"]).bytes())?;
                Ok(Arc::new(doubting(self.of_blobs(&files.concat()), is_whole)))
            }
            Content::WorkTree(worktree) => of_worktree(worktree, base).map(Arc::new),
        }
    }

    /// From each base to its tip, with one git process for all that are new.
    pub fn of_commits(&mut self, changes: &[(&str, &str)]) -> Vec<std::result::Result<Footprint, String>> {
        let key = |(base, tip): (&str, &str)| format!("{base} {tip}");
        let mut found: Vec<_> = changes
            .iter()
            .map(|&change| {
                if change.0 == change.1 { Some(Arc::default()) } else { self.recall(&key(change)) }.map(Ok)
            })
            .collect();
        let new: Vec<usize> = (0..changes.len()).filter(|&place| found[place].is_none()).collect();
        let mut batches: Vec<&[usize]> = new.chunks(500).collect();
        let mut retried = 0;
        while let Some(batch) = batches.pop() {
            match self.diff(batch.iter().map(|&place| changes[place]), &[]) {
                Ok((diffs, is_whole)) => {
                    for (&place, files) in batch.iter().zip(diffs) {
                        let files = doubting(self.of_blobs(&files), is_whole);
                        found[place] = Some(Ok(self.keep(&key(changes[place]), files)));
                    }
                }
                Err(_) if batch.len() > 1 && retried < RETRIED => {
                    retried += 1;
                    batches.extend(batch.chunks(batch.len().div_ceil(2)));
                }
                Err(fault) => batch.iter().for_each(|&place| found[place] = Some(Err(fault.to_string()))),
            }
        }
        found
            .into_iter()
            .map(|found| found.unwrap_or_else(|| Err("git diff-tree's answer was cut short".to_owned())))
            .collect()
    }

    fn diff<'c>(
        &self,
        changes: impl Iterator<Item = (&'c str, &'c str)>,
        options: &[&str],
    ) -> Result<(Vec<Vec<Blobs>>, bool)> {
        let asked: String = changes.map(|(base, tip)| format!("{tip} {base}\n")).collect();
        let git = || {
            self.repo.git_beyond_edge(["diff-tree", "--stdin", "--always", "-r", "--ignore-submodules=none"])
        };
        with_renames(|renames| git().args(RAW).arg(renames).args(options).stdin(asked.clone()).bytes())
    }

    fn recall(&mut self, key: &str) -> Option<Footprint> {
        self.cache.as_mut()?.get(key)
    }

    /// What could not be read today may be here tomorrow.
    fn keep(&mut self, key: &str, files: Vec<FilePrint>) -> Footprint {
        match self.cache.as_mut().filter(|_| files.iter().all(|file| file.change != Change::Unread)) {
            Some(cache) => cache.put(key, files),
            None => Arc::new(files),
        }
    }

    pub fn blob_at(&mut self, commit: &CommitId, path: &RepoPath) -> Result<Option<ObjectId>> {
        let key = (commit.to_owned(), path.clone());
        if !self.entries.contains_key(&key) {
            let paths = std::slice::from_ref(path);
            let found = self.objects.as_ref().and_then(|objects| objects.entries(commit, paths));
            // git would take a folder that a partial clone lacks for one that is not there.
            let mut found = found.map_or_else(
                || {
                    self.repo
                        .files_in(commit, paths)
                        .map(|files| files.into_iter().map(|file| Some(file.oid)).collect())
                },
                Ok,
            )?;
            self.entries.insert(key.clone(), found.pop().flatten());
        }
        Ok(self.entries[&key].clone())
    }

    /// `files` are from the commit `base`.
    pub fn onto(&mut self, base: &CommitId, files: &[FilePrint], tip: &CommitId) -> Result<Moved> {
        if base == tip {
            return Ok(Moved { files: files.to_vec(), trunk: Vec::new() });
        }
        let (mut moved, mut renames) = (Moved::default(), None);
        for file in files {
            let (mut blob, mut renamed_to) = (self.blob_at(tip, &file.path)?, None);
            if blob.is_none() && file.base.is_some() {
                if renames.is_none() {
                    renames = Some(self.renames(base, tip)?);
                }
                let rename =
                    renames.iter().flat_map(|renames| renames.iter()).find(|rename| rename.path == file.path);
                renamed_to = rename.and_then(|rename| rename.renamed_to.clone());
                blob = renamed_to.as_ref().map(|to| self.blob_at(tip, to)).transpose()?.flatten();
            }
            let mut is_in_the_way = false;
            if let Some(to) = file.renamed_to.as_ref().filter(|to| renamed_to.as_ref() != Some(to)) {
                let there = self.blob_at(tip, to)?;
                is_in_the_way = there.is_some();
                moved.trunk.extend(self.change(to, None, None, there));
            }
            match self.change(&file.path, renamed_to, file.base.clone(), blob.clone()) {
                _ if is_in_the_way => {}
                None => moved.files.push(file.clone()),
                Some(trunk) => {
                    moved.files.extend(file.moved_through(&trunk, blob.as_ref()));
                    moved.trunk.push(trunk);
                }
            }
        }
        Ok(moved)
    }

    fn change(
        &mut self,
        path: &RepoPath,
        renamed_to: Option<RepoPath>,
        old: Option<ObjectId>,
        new: Option<ObjectId>,
    ) -> Option<FilePrint> {
        if old == new && renamed_to.is_none() {
            return None;
        }
        let file = Blobs { path: path.clone(), renamed_to, old, new, modes: Default::default() };
        let key = digest([format!("{file:?}")], 24);
        let files = self.recall(&key).unwrap_or_else(|| self.keep(&key, self.of_blobs(&[file])));
        files.first().cloned()
    }

    /// Only their names are of use.
    fn renames(&mut self, base: &CommitId, tip: &CommitId) -> Result<Footprint> {
        let key = format!("renames {base} {tip}");
        if let Some(known) = self.recall(&key) {
            return Ok(known);
        }
        // Another clone's base may be a commit that has not been fetched yet.
        if self.repo.commit(base)?.is_none() {
            return Err(Error::Other(format!("this clone lacks the commit {base}")));
        }
        let files = self.diff([(base.as_str(), tip.as_str())].into_iter(), &["--diff-filter=R"])?.0.concat();
        Ok(self.keep(
            &key,
            files.iter().filter_map(|file| FilePrint::of(file, |_| Err(Change::Coarse))).collect(),
        ))
    }
}

fn print(objects: Option<&Objects>, files: &[Blobs]) -> Vec<FilePrint> {
    let read = |place: usize, id: &str| {
        let (objects, id) =
            objects.and_then(|objects| Some((objects, objects.id(id)?))).ok_or(Change::Unread)?;
        match objects.size(id).ok_or(Change::Unread)? {
            size if size > FILE_BYTES || place >= FILES_READ => Err(Change::Coarse),
            _ => Ok(objects.read(id, git2::ObjectType::Blob).ok_or(Change::Unread)?.data().to_vec()),
        }
    };
    files.iter().enumerate().filter_map(|(place, file)| FilePrint::of(file, |id| read(place, id))).collect()
}

/// Without the content, as in a partial clone, only exact renames show. Returns whether all do.
fn with_renames(diff: impl Fn(&str) -> Result<Vec<u8>>) -> Result<(Vec<Vec<Blobs>>, bool)> {
    match diff("-M") {
        Ok(raw) => Ok((diff::blobs(&raw), true)),
        Err(_) => Ok((diff::blobs(&diff("-M100%")?), false)),
    }
}

/// Unless renames could be told, a deletion beside an addition may be one.
fn doubting(mut files: Vec<FilePrint>, is_whole: bool) -> Vec<FilePrint> {
    if !is_whole && files.iter().any(|file| file.change == Change::Added) {
        files
            .iter_mut()
            .filter(|file| file.change == Change::Deleted)
            .for_each(|file| file.change = Change::Unread);
    }
    files
}

fn of_worktree(repo: &Repo, base: &CommitId) -> Result<Vec<FilePrint>> {
    let git = || repo.git(["diff-index", "--ignore-submodules=dirty"]).args(RAW);
    let (files, is_whole) = with_renames(|renames| git().args([renames, base, "--"]).bytes())?;
    let is_unhashed =
        |file: &Blobs| file.new.as_ref().is_some_and(|id| id.bytes().all(|digit| digit == b'0'));
    let mut files = files.concat();
    if !files.iter().any(is_unhashed) {
        return Ok(doubting(print(Objects::open(repo, base).as_ref(), &files), is_whole));
    }
    // What `git add` would make of a file depends on filters and on what the index had, so it is staged in an index
    // of our own. That and the blobs go to a folder that is thrown away.
    let scratch = Scratch::new(repo)?;
    let git = |args: &[&str]| {
        let settings = [
            "core.looseCompression=0",
            "core.safecrlf=false",
            "core.splitIndex=false",
            "core.fsmonitor=false",
            "core.sparseCheckout=false",
            platform::NO_HOOKS,
        ];
        let git = repo.git(settings.into_iter().flat_map(|setting| ["-c", setting])).args(args);
        scratch.reaching(git).env("GIT_INDEX_FILE", scratch.folder().join("index"))
    };
    // A submodule counts once it is staged.
    files.retain(|file| !is_unhashed(file) || !file.modes[1].starts_with("16"));
    let name = |file: &Blobs| [file.renamed_to.as_ref().unwrap_or(&file.path).to_bytes(), vec![0]].concat();
    let unhashed = || files.iter().filter(|file| is_unhashed(file));
    let before = unhashed().filter_map(|file| {
        Some([format!("{} {}\t", file.modes[0], file.old.as_ref()?).into_bytes(), name(file)].concat())
    });
    git(&["update-index", "-z", "--index-info"]).stdin(before.flatten().collect::<Vec<u8>>()).bytes()?;
    git(&["update-index", "--add", "--remove", "--replace", "-z", "--stdin"])
        .stdin(unhashed().flat_map(name).collect::<Vec<u8>>())
        .bytes()?;
    let staged = git(&["ls-files", "-z", "--format=%(objectname) %(path)"]).bytes()?;
    let ids: HashMap<&[u8], &[u8]> = staged
        .split_inclusive(|&byte| byte == 0)
        .filter_map(|entry| Some((entry.get(base.len() + 1..)?, &entry[..base.len()])))
        .collect();
    for file in files.iter_mut().filter(|file| is_unhashed(file)) {
        file.new = ids.get(&name(file)[..]).map(|id| String::from_utf8_lossy(id).into_owned());
    }
    let objects = Objects::open(repo, base).and_then(|objects| objects.also(scratch.folder()));
    Ok(doubting(print(objects.as_ref(), &files), is_whole))
}
