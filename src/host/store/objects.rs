//! The private bare repository through which the board travels. Its commits never enter the user's repository.
//!
//! Each commit stands alone and only the latest is kept, so neither the store nor the remote's ref grows.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;

use git2::{ObjectFormat, Repository, RepositoryInitOptions};
use jiff::Timestamp;

use crate::domain::board::document::Unreadable;
use crate::domain::board::{Board, limits};
use crate::domain::facts::listing::{CLONE_REFS, CloneRefs, clone_of};
use crate::domain::{CloneId, CommitId};
use crate::host::{Error, Result, clock, platform};

pub const HEAD_REF: &str = "refs/board";
const FILE: &str = "board.json";

impl From<git2::Error> for Error {
    fn from(error: git2::Error) -> Self {
        Self::Other(format!("the board's local store failed: {}", error.message()))
    }
}

pub struct Store {
    pub path: PathBuf,
    pub is_sha256: bool,
    repository: Repository,
    /// The name and e-mail address for its commits. Hosts such as Gerrit accept only the user's own.
    author: (String, String),
}

impl Store {
    /// Only the holder of the publishing lock may open it. It holds nothing that cannot be fetched again.
    pub fn open(path: PathBuf, is_sha256: bool, author: (String, String)) -> Result<Self> {
        platform::isolate_libgit2();
        let format = if is_sha256 { ObjectFormat::Sha256 } else { ObjectFormat::Sha1 };
        let refs =
            walkdir::WalkDir::new(path.join("refs")).into_iter().flatten().map(walkdir::DirEntry::into_path);
        let locks = refs.filter(|file| file.extension().is_some_and(|extension| extension == "lock"));
        locks.chain([path.join("packed-refs.lock")]).for_each(|lock| drop(fs::remove_file(lock)));
        let has_head = fs::read(path.join("HEAD"))
            .is_ok_and(|head| head.starts_with(b"ref: refs/") && head.ends_with(b"\n"));
        let is_bare =
            fs::read_to_string(path.join("config")).is_ok_and(|config| config.contains("bare = true"));
        let repository = match Repository::open_bare(&path) {
            Ok(repository) if has_head && is_bare && repository.object_format() == format => repository,
            _ => {
                let _ = fs::remove_dir_all(&path);
                let mut options = RepositoryInitOptions::new();
                Repository::init_opts(
                    &path,
                    options.bare(true).external_template(false).mkpath(false).object_format(format),
                )?
            }
        };
        Ok(Self { path, is_sha256, repository, author })
    }

    /// Starts again with an empty store.
    pub fn reset(&mut self, is_sha256: bool) -> Result<()> {
        let _ = fs::remove_dir_all(&self.path);
        *self = Self::open(self.path.clone(), is_sha256, self.author.clone())?;
        Ok(())
    }

    fn id(&self, commit: &CommitId) -> Result<git2::Oid> {
        Ok(git2::Oid::from_str_ext(commit, self.repository.object_format())?)
    }

    pub fn has(&self, commit: &CommitId) -> bool {
        self.id(commit).is_ok_and(|id| self.repository.find_commit(id).is_ok())
    }

    /// The commit that was fetched, and the board in it.
    pub fn read(&self) -> Result<(CommitId, std::result::Result<Board, Unreadable>)> {
        let id = self.repository.refname_to_id(HEAD_REF)?;
        let not_ours = || {
            Ok((
                id.to_string().into(),
                Err(Unreadable::Damaged(format!("its ref does not hold just a {FILE}"))),
            ))
        };
        let Ok(commit) = self.repository.find_object(id, None)?.into_commit() else { return not_ours() };
        let tree = commit.tree()?;
        // A branch with other files on it is somebody's work, and must never be overwritten.
        let entry = tree
            .get_name(FILE)
            .filter(|entry| tree.len() == 1 && entry.kind() == Some(git2::ObjectType::Blob));
        let Some(entry) = entry else { return not_ours() };
        let board = match self.repository.odb()?.read_header(entry.id())?.0 {
            ..=limits::DOCUMENT_BYTES => Board::decode(self.repository.find_blob(entry.id())?.content()),
            _ => Err(Unreadable::Huge),
        };
        Ok((id.to_string().into(), board))
    }

    /// Whether the board here has earlier commits, which a fetch had better not bring again.
    pub fn has_history(&self) -> bool {
        let head = self.repository.refname_to_id(HEAD_REF);
        head.and_then(|id| self.repository.find_commit(id)).is_ok_and(|commit| commit.parent_count() > 0)
    }

    pub fn clone_refs(&self) -> Result<CloneRefs> {
        let refs = self.repository.references_glob(&format!("{CLONE_REFS}*"))?.flatten();
        let named = refs.filter_map(|found| {
            Some((
                clone_of(std::str::from_utf8(found.name_bytes()).ok()?)?.into(),
                found.target()?.to_string().into(),
            ))
        });
        Ok(named.collect())
    }

    pub fn set_clone_ref(&self, clone: &CloneId, commit: &CommitId) -> Result<()> {
        self.repository.reference(&format!("{CLONE_REFS}{clone}"), self.id(commit)?, true, "")?;
        Ok(())
    }

    /// A file in a clone's ref, which anyone who can push may have written; or why it cannot be read.
    pub fn file(
        &self,
        commit: &CommitId,
        name: &str,
        limit: usize,
    ) -> std::result::Result<Option<Vec<u8>>, String> {
        let (repository, failed) = (&self.repository, |error: git2::Error| Error::from(error).to_string());
        let commit = self.id(commit).ok().and_then(|id| repository.find_commit(id).ok());
        let tree = commit.ok_or("its ref does not hold a commit")?.tree().map_err(failed)?;
        let Some(entry) = tree.get_name(name) else { return Ok(None) };
        match repository.odb().and_then(|objects| objects.read_header(entry.id())) {
            Ok((size, git2::ObjectType::Blob)) if size <= limit => {
                Ok(Some(repository.find_blob(entry.id()).map_err(failed)?.content().to_vec()))
            }
            Ok((_, git2::ObjectType::Blob)) => {
                Err(format!("its {name} is larger than the limit of {} KiB", limit >> 10))
            }
            _ => Err(format!("its {name} is not a file")),
        }
    }

    pub fn date(&self, commit: &CommitId) -> Option<Timestamp> {
        Timestamp::from_second(self.repository.find_commit(self.id(commit).ok()?).ok()?.time().seconds()).ok()
    }

    pub fn write(&self, document: &[u8], parent: Option<&CommitId>) -> Result<CommitId> {
        self.commit(&[(FILE, document)], parent)
    }

    pub fn commit(&self, files: &[(&str, &[u8])], parent: Option<&CommitId>) -> Result<CommitId> {
        let repository = &self.repository;
        let mut tree = repository.treebuilder(None)?;
        for (name, content) in files {
            tree.insert(*name, repository.blob(content)?, git2::FileMode::Blob.into())?;
        }
        let tree = repository.find_tree(tree.write()?)?;
        let parent =
            parent.map(|parent| Ok::<_, Error>(repository.find_commit(self.id(parent)?)?)).transpose()?;
        let time = git2::Time::new(clock::now().as_second(), 0);
        // git may have no identity, as in a container that only claims.
        let signature = git2::Signature::new(&self.author.0, &self.author.1, &time)
            .or_else(|_| git2::Signature::new("majordomus", "majordomus@invalid", &time))?;
        // The marker keeps a board that lives on a branch from starting builds.
        let message = "Update the board [skip ci]\n";
        Ok(repository
            .commit(None, &signature, &signature, message, &tree, &parent.iter().collect::<Vec<_>>())?
            .to_string()
            .into())
    }

    /// Drops every object that neither `commit` nor a clone's ref needs. A history with parents is left as it is.
    pub fn keep_only(&self, commit: Option<&CommitId>) -> Result<()> {
        match commit.filter(|commit| self.has(commit)) {
            Some(commit) => drop(self.repository.reference(HEAD_REF, self.id(commit)?, true, "")?),
            None => drop(self.repository.find_reference(HEAD_REF).and_then(|mut head| head.delete())),
        }
        let mut needed = HashSet::new();
        for id in self.repository.references()?.flatten().filter_map(|found| found.target()) {
            let Ok(commit) = self.repository.find_object(id, None)?.into_commit() else { return Ok(()) };
            let tree = commit.tree()?;
            if commit.parent_count() > 0
                || tree.iter().any(|entry| entry.kind() == Some(git2::ObjectType::Tree))
            {
                return Ok(());
            }
            needed
                .extend(tree.iter().map(|entry| entry.id()).chain([id, tree.id()]).map(|id| id.to_string()));
        }
        let objects = self.path.join("objects");
        let is_loose = needed.iter().all(|id| objects.join(&id[..2]).join(&id[2..]).exists());
        for folder in fs::read_dir(&objects).into_iter().flatten().flatten() {
            let prefix = folder.file_name().to_string_lossy().into_owned();
            if prefix == "info" || prefix == "pack" && !is_loose {
                continue;
            }
            for file in fs::read_dir(folder.path()).into_iter().flatten().flatten() {
                if !needed.contains(&format!("{prefix}{}", file.file_name().to_string_lossy())) {
                    let _ = fs::remove_file(file.path());
                }
            }
            if prefix != "pack" {
                let _ = fs::remove_dir(folder.path()).or_else(|_| fs::remove_file(folder.path()));
            }
        }
        Ok(())
    }
}
