//! The files that a move rewrites, byte for byte. git unlinks a file before it writes the new one, so a second link
//! keeps the old, and putting it back needs no filter and no space on the disk.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::journal;
use crate::domain::path::RepoPath;
use crate::domain::work::History;
use crate::host::git::Repo;
use crate::host::{Result, file_error, platform};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Nothing,
    /// Or a symbolic link.
    File,
    Folder,
}

#[derive(Serialize, Deserialize)]
pub struct Originals(Vec<(RepoPath, Kind)>);

fn kept(repo: &Repo, number: usize) -> PathBuf {
    journal::folder(repo).join(number.to_string())
}

/// A path beyond a symbolic link is nothing, as it is to git.
fn kind_at(repo: &Repo, path: &RepoPath) -> Kind {
    let mut folders = std::iter::successors(path.parent(), RepoPath::parent);
    match repo.file(path).symlink_metadata() {
        Ok(_) if folders.any(|folder| repo.file(&folder).is_symlink()) => Kind::Nothing,
        Ok(found) if found.is_dir() => Kind::Folder,
        Ok(_) => Kind::File,
        Err(_) => Kind::Nothing,
    }
}

fn content(file: &Path) -> Option<Vec<u8>> {
    fs::read_link(file)
        .map(|target| platform::bytes(target.as_os_str()).to_vec())
        .or_else(|_| fs::read(file))
        .ok()
}

impl Originals {
    pub fn keep(repo: &Repo, paths: Vec<RepoPath>) -> Result<Self> {
        let originals = paths.into_iter().enumerate().map(|(number, path)| {
            let (kind, file) = (kind_at(repo, &path), repo.file(&path));
            if kind == Kind::File {
                link(&file, &kept(repo, number)).map_err(file_error("save", &file))?;
            }
            Ok((path, kind))
        });
        originals.collect::<Result<_>>().map(Self)
    }

    pub fn paths(&self) -> impl Iterator<Item = &RepoPath> {
        self.0.iter().map(|(path, _)| path)
    }

    /// Undoes the checkout of tree `written` at the `chosen` paths, however far it came. `committed` is HEAD's tree
    /// before the move. Returns the files that hold neither the original nor what git was writing. Those are moved to
    /// `aside`, or without that are left in place.
    pub fn restore(
        &self,
        repo: &Repo,
        chosen: &HashSet<RepoPath>,
        written: &str,
        committed: &str,
        aside: Option<&Path>,
    ) -> Result<Vec<RepoPath>> {
        let entries = || self.0.iter().enumerate().filter(|(_, (path, _))| chosen.contains(path));
        let is_rewritten = |(number, (path, kind)): &(usize, &(RepoPath, Kind))| {
            let original = kept(repo, *number);
            // An original that is gone has been put back already.
            kind_at(repo, path) == Kind::File
                && (*kind != Kind::File
                    || content(&original).is_some_and(|bytes| Some(bytes) != content(&repo.file(path))))
        };
        let rewritten: Vec<RepoPath> =
            entries().filter(is_rewritten).map(|(_, (path, _))| path.clone()).collect();
        let unknown = not_from(repo, written, committed, &rewritten)?;
        for path in &rewritten {
            let file = repo.file(path);
            match aside.map(|folder| folder.join(platform::os_string(path.to_bytes()))) {
                _ if !unknown.contains(path) => fs::remove_file(&file),
                Some(place) => relocate(&file, &place),
                None => Ok(()),
            }
            .map_err(file_error("remove", &file))?;
        }
        for (_, (path, _)) in entries().filter(|(_, (_, kind))| *kind == Kind::Nothing) {
            // Only empty folders go, which git does not keep either.
            for folder in std::iter::successors(Some(path.clone()), RepoPath::parent) {
                let _ = fs::remove_dir(repo.file(&folder));
            }
        }
        for (number, (path, kind)) in entries() {
            let (file, original) = (repo.file(path), kept(repo, number));
            match kind {
                Kind::File
                    if original.symlink_metadata().is_ok()
                        && (aside.is_some() || !unknown.contains(path)) =>
                {
                    let _ = fs::remove_dir(&file);
                    relocate(&original, &file)
                }
                Kind::Folder if kind_at(repo, path) == Kind::Nothing => fs::create_dir_all(&file),
                _ => Ok(()),
            }
            .map_err(file_error("put back", &file))?;
        }
        Ok(unknown)
    }
}

/// Those of `paths` that hold neither what tree `written` has, nor the start of that.
fn not_from(repo: &Repo, written: &str, committed: &str, paths: &[RepoPath]) -> Result<Vec<RepoPath>> {
    // A clean filter that fails leaves only the plain comparison.
    let hashed = repo.hash_files(paths).unwrap_or_else(|_| vec![None; paths.len()]);
    let blobs = repo.entry_ids(written, paths)?.into_iter().zip(repo.entry_ids(committed, paths)?);
    let mut unknown = Vec::new();
    for ((path, found), (written, committed)) in paths.iter().zip(hashed).zip(blobs) {
        if found.is_some() && found == written {
            continue;
        }
        // The committed file may be the start of the written one, but it is the user who has checked it out.
        let is_checked_out = found.is_some() && found == committed;
        let whole = written.map(|blob| repo.content(&blob)).transpose()?.flatten();
        let is_start =
            whole.zip(content(&repo.file(path))).is_some_and(|(whole, part)| whole.starts_with(&part));
        if is_checked_out || !is_start {
            unknown.push(path.clone());
        }
    }
    Ok(unknown)
}

fn relocate(from: &Path, to: &Path) -> io::Result<()> {
    to.parent().map(fs::create_dir_all).transpose()?;
    match fs::rename(from, to) {
        Err(error) if error.kind() == io::ErrorKind::CrossesDevices => {
            let _ = fs::remove_file(to);
            copy(from, to).and_then(|()| fs::remove_file(from))
        }
        renamed => renamed,
    }
}

/// A copy where the file system has no second link to give. It fails if `to` exists.
pub fn link(from: &Path, to: &Path) -> io::Result<()> {
    fs::hard_link(from, to).or_else(|_| copy(from, to))
}

/// Keeps the mode, and the date, by which git knows the entries of an index that it must not trust.
pub fn copy(from: &Path, to: &Path) -> io::Result<()> {
    if let Ok(target) = fs::read_link(from) {
        return platform::symlink(&target, to);
    }
    let (mut source, mut copy) = (File::open(from)?, File::create_new(to)?);
    let metadata = source.metadata()?;
    let filled = io::copy(&mut source, &mut copy)
        .and_then(|_| copy.set_permissions(metadata.permissions()))
        .and_then(|()| copy.set_modified(metadata.modified()?));
    filled.inspect_err(|_| drop(fs::remove_file(to)))
}
