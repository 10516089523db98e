//! The draft is a copy of the index on which a move is made. It then replaces the index in one step.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, io};

use super::journal::{self, Journal};
use super::{git, originals};
use crate::host::git::Repo;
use crate::host::{Error, Result, file_error, platform};

/// How long another git command may hold the index.
const PATIENCE: Duration = Duration::from_secs(3);

pub fn draft(repo: &Repo) -> PathBuf {
    journal::folder(repo).join("index")
}

fn lock(repo: &Repo) -> PathBuf {
    repo.git_dir.join("index.lock")
}

fn is_draft(repo: &Repo, path: &Path) -> bool {
    matches!((fs::read(path), fs::read(draft(repo))), (Ok(found), Ok(draft)) if found == draft)
}

/// Removes `index.lock` if a move that was killed has left it.
pub fn unlock(repo: &Repo) -> Result<()> {
    let lock = lock(repo);
    if is_draft(repo, &lock) {
        fs::remove_file(&lock).map_err(file_error("remove", &lock))?;
    }
    Ok(())
}

/// Replaces the index as git does: by creating `index.lock`, and renaming it. A link needs no space on the disk.
pub fn install(repo: &Repo, journal: &Journal) -> Result<()> {
    let (index, lock) = (repo.git_dir.join("index"), lock(repo));
    let stamp = || index.metadata().ok().map(|metadata| platform::stamp(&metadata));
    let deadline = Instant::now() + PATIENCE;
    loop {
        let before = stamp();
        carry_over_staging(repo, journal)?;
        match originals::link(&draft(repo), &lock) {
            Ok(()) if stamp() == before => {
                return fs::rename(&lock, &index).map_err(file_error("write", &index));
            }
            Ok(()) => fs::remove_file(&lock).map_err(file_error("remove", &lock))?,
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            Err(error) => return Err(file_error("write", &index)(error)),
        }
        if Instant::now() > deadline {
            return Err(Error::Other(format!("another git command is running: {} exists", lock.display())));
        }
        std::thread::sleep(Duration::from_millis(100));
    }
}

/// Adds to the draft what the user has staged since the move began.
fn carry_over_staging(repo: &Repo, journal: &Journal) -> Result<()> {
    let changed = entries_not_in(repo, &journal.from.staged)?;
    if changed.is_empty() {
        return Ok(());
    }
    let unexpected = entries_not_in(repo, &journal.to.staged)?;
    let entries: Vec<u8> = changed.intersection(&unexpected).flatten().copied().collect();
    let update = git(repo, ["update-index", "-z", "--index-info"]).env("GIT_INDEX_FILE", draft(repo));
    update.stdin(entries).bytes().map(drop)
}

/// The entries in which the index differs from `tree`, as `update-index --index-info` reads them.
fn entries_not_in(repo: &Repo, tree: &str) -> Result<HashSet<Vec<u8>>> {
    let diff =
        git(repo, ["diff-index", "--cached", "--ita-invisible-in-index", "--raw", "-z", "--no-abbrev"])
            .arg(tree)
            .bytes()?;
    let fields: Vec<&[u8]> = diff.split(|&byte| byte == 0).collect();
    let entries = fields.as_chunks().0.iter().filter_map(|[record, path]| {
        let [_, mode, _, blob, _] = record.split(|&byte| byte == b' ').collect::<Vec<_>>()[..] else {
            return None;
        };
        Some([mode, b" ", blob, b"\t", path, b"\0"].concat())
    });
    Ok(entries.collect())
}
