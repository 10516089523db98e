//! Reads the workplans, decisions and Backlog.md files of a work tree, an index or a commit, and those of the peers.

pub mod backlog;
mod derived;
mod listing;
mod peers;

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

pub use derived::{offers, tally};
use listing::Content;
pub use listing::File;

use super::cache::Cache;
use super::git::Repo;
use super::{Result, trace};
use crate::domain::CommitId;
use crate::domain::path::RepoPath;
use crate::domain::policy::Policy;
use crate::domain::tasks::{self, Corpus, Document, MAX_FILE_BYTES, Role, TaskFile};
use crate::domain::text;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Snapshot<'a> {
    /// With the files that are untracked but not ignored.
    WorkTree,
    Staged,
    Commit(&'a CommitId),
    Empty,
}

/// Peers are included, for their ids only.
pub fn load(repo: &Repo, policy: &Policy, at: Snapshot) -> Result<Corpus> {
    let mut library = Library::new(repo, policy);
    library.corpus(&library.files(at)?)
}

/// Loads several snapshots, parsing each version of a file at most once.
pub struct Library<'a> {
    repo: &'a Repo,
    policy: &'a Policy,
    peers: peers::Peers,
    cache: Option<Cache<'a, Document>>,
}

impl<'a> Library<'a> {
    pub fn new(repo: &'a Repo, policy: &'a Policy) -> Self {
        Self { repo, policy, peers: peers::list(repo, &policy.tasks), cache: None }
    }

    /// This repository's workplans and decisions in the snapshot, by path.
    pub fn files(&self, at: Snapshot) -> Result<Vec<File>> {
        listing::files(self.repo, &self.policy.tasks, at)
    }

    pub fn corpus(&mut self, files: &[File]) -> Result<Corpus> {
        if files.is_empty() {
            return Ok(Corpus::default());
        }
        let (sources, absent) = self.sources(files)?;
        Ok(self.joined(sources, &absent))
    }

    /// The work tree's changes since `base`, on top of `trunk`. `None` if a partial clone lacks some of the files.
    pub fn merged(&mut self, base: &CommitId, trunk: &CommitId) -> Result<Option<Corpus>> {
        let mut whole = |at| -> Result<Option<Vec<TaskFile>>> {
            let (sources, absent) = self.sources(&self.files(at)?)?;
            Ok(absent.is_empty().then_some(sources))
        };
        let sides = whole(Snapshot::Commit(base))?
            .zip(whole(Snapshot::WorkTree)?)
            .zip(whole(Snapshot::Commit(trunk))?);
        Ok(sides.map(|((base, own), trunk)| self.joined(tasks::merge(base, own, trunk), &[])))
    }

    /// Also the files that have not been fetched.
    fn sources(&mut self, files: &[File]) -> Result<(Vec<TaskFile>, Vec<RepoPath>)> {
        let _span = trace::span(|| format!("load {}", text::count(files.len(), "workplan file")));
        let cache = self.cache.get_or_insert_with(|| Cache::open(&self.repo.state, "workplans", 48 << 10));
        parse_blobs(self.repo, files, cache)?;
        let (mut sources, mut absent) = (Vec::new(), Vec::new());
        for File { peer, path, role, content } in files.iter().chain(&self.peers.files) {
            let document = match content {
                Content::Blob(oid) => cache.get(&cache_key(*role, oid)),
                Content::Disk { file, key } => Some(from_disk(file, *role, key.as_deref(), cache)),
            };
            if document.is_none() {
                absent.push(path.clone());
            }
            // Without its configuration, Backlog.md's tasks would be read by statuses that may not be theirs.
            let unread = || Arc::new(Document::unreadable("the file has not been fetched", "check it out"));
            if let Some(document) = document.or_else(|| (*role == Role::BacklogConfig).then(unread)) {
                sources.push(TaskFile { peer: peer.clone(), path: path.clone(), role: *role, document });
            }
        }
        Ok((sources, absent))
    }

    fn joined(&self, sources: Vec<TaskFile>, absent: &[RepoPath]) -> Corpus {
        let mut corpus = Corpus::new(sources);
        corpus.gaps.clone_from(&self.peers.gaps);
        if !absent.is_empty() {
            corpus.lacks_files = true;
            corpus.gaps.push(format!("this partial clone has not fetched {}", text::list(absent, 3)));
        }
        corpus
    }
}

fn parse_blobs(repo: &Repo, files: &[File], cache: &mut Cache<Document>) -> Result<()> {
    let unknown = files.iter().filter_map(|file| match &file.content {
        Content::Blob(oid) if cache.get(&cache_key(file.role, oid)).is_none() => {
            Some((oid.as_str(), file.role))
        }
        _ => None,
    });
    let unknown: Vec<(&str, Role)> = unknown.collect();
    if unknown.is_empty() {
        return Ok(());
    }
    let asked: String = unknown.iter().flat_map(|(oid, _)| [oid, "\n"]).collect();
    let sizes = repo.git(["cat-file", "--batch-check=%(objectsize)", "--buffer"]).stdin(asked).text()?;
    // In batches, so that no more than two files' worth of bytes is ever held.
    let (mut batches, mut room): (Vec<Vec<(&str, Role)>>, usize) = (Vec::new(), 0);
    for (blob @ (oid, role), size) in unknown.into_iter().zip(sizes.lines()) {
        match (size.parse::<usize>(), batches.last_mut()) {
            (Err(_), _) => {}
            (Ok(size), _) if size > MAX_FILE_BYTES => {
                drop(cache.put(&cache_key(role, oid), Document::too_large()))
            }
            (Ok(size), Some(batch)) if size <= room => {
                batch.push(blob);
                room -= size;
            }
            (Ok(size), _) => {
                batches.push(vec![blob]);
                room = MAX_FILE_BYTES - size;
            }
        }
    }
    for batch in batches {
        let oids: Vec<&str> = batch.iter().map(|(oid, _)| *oid).collect();
        for ((oid, role), bytes) in batch.into_iter().zip(repo.contents(&oids)?) {
            if let Some(bytes) = bytes {
                cache.put(&cache_key(role, oid), parse(oid, role, &bytes));
            }
        }
    }
    Ok(())
}

fn cache_key(role: Role, content: &str) -> String {
    format!("{} {content}", role.format())
}

fn from_disk(file: &Path, role: Role, key: Option<&str>, cache: &mut Cache<Document>) -> Arc<Document> {
    let key = key.map(|key| cache_key(role, key));
    if let Some(document) = key.as_ref().and_then(|key| cache.get(key)) {
        return document;
    }
    match (read_file(file, role), key) {
        (Ok(document), Some(key)) => cache.put(&key, document),
        (Ok(document), None) => Arc::new(document),
        (Err(error), _) => Arc::new(unreadable(&error)),
    }
}

fn read_file(file: &Path, role: Role) -> std::io::Result<Document> {
    let opened = std::fs::File::open(file)?;
    let size = opened.metadata()?.len();
    if size > MAX_FILE_BYTES as u64 {
        return Ok(Document::too_large());
    }
    let mut bytes = Vec::with_capacity(size as usize + 1);
    opened.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(parse(&file.to_string_lossy(), role, &bytes))
}

fn unreadable(error: &std::io::Error) -> Document {
    Document::unreadable(format!("the file cannot be read: {error}"), "check its permissions")
}

fn parse(name: &str, role: Role, bytes: &[u8]) -> Document {
    let _span = trace::span(|| format!("parse workplan {name}"));
    role.read(bytes)
}
