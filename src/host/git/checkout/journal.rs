//! A move that is under way. HEAD decides it: at the new commit the move is completed, and at the old one undone.

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::{Duration, Instant};
use std::{fs, io};

use serde::{Deserialize, Serialize};

use super::Layers;
use super::originals::{self, Originals};
use crate::domain::path::RepoPath;
use crate::domain::time::MINUTE;
use crate::domain::work::History;
use crate::domain::{Oid, text};
use crate::host::git::{GitCommand, Head, Repo};
use crate::host::state::Stored;
use crate::host::{Error, Result, file_error, identity, platform};

const SUBJECT: &str = "uncommitted work before majordomus update";

/// In the worktree's own git folder, and not among our other files, which may be deleted at any time.
pub fn folder(repo: &Repo) -> PathBuf {
    repo.git_dir.join("majordomus-update")
}

pub fn draft_index(repo: &Repo) -> PathBuf {
    folder(repo).join("index")
}

fn file(repo: &Repo) -> PathBuf {
    folder(repo).join("journal.json")
}

/// Holds the uncommitted work, in the form of a stash, while the move is under way.
fn saved_ref(repo: &Repo) -> String {
    format!("refs/majordomus/update-{}", identity::worktree_key(repo))
}

/// Whether the files, HEAD and the index may disagree because of an update that is running or was killed.
pub fn is_unsettled(repo: &Repo) -> bool {
    file(repo).exists()
}

/// What became of a move that was killed.
#[derive(Debug)]
pub enum Settled {
    Completed,
    /// With the files that were edited since, which stay as they are.
    Undone {
        edited: Vec<RepoPath>,
        is_stashed: bool,
    },
    /// The user has moved HEAD since, so the checkout is theirs.
    Overtaken {
        is_stashed: bool,
    },
}

#[derive(Serialize, Deserialize)]
pub struct Journal {
    branch: Option<String>,
    old: Option<Oid>,
    new: Oid,
    from: Layers,
    pub to: Layers,
    originals: Originals,
}

impl Stored for Journal {
    const VERSION: u32 = 1;
}

/// Out of reach of a second Ctrl-C, and of the user's hooks.
fn git<const N: usize>(repo: &Repo, args: [&str; N]) -> GitCommand {
    repo.git(["-c", crate::host::platform::NO_HOOKS]).args(args).isolated(2 * MINUTE)
}

impl Journal {
    pub fn begin(
        repo: &Repo,
        old: &Head,
        new: &str,
        (from, to): (Layers, Layers),
        touched: Vec<RepoPath>,
    ) -> Result<Self> {
        let originals = Originals::keep(repo, touched)?;
        let journal = Self {
            branch: old.branch.clone(),
            old: old.commit.clone(),
            new: new.to_owned(),
            from,
            to,
            originals,
        };
        repo.state.write(file(repo), &journal).map(|()| journal)
    }

    pub fn save_work(&self, repo: &Repo) -> Result<()> {
        let Layers { staged, working } = &self.from;
        let committed = self.old.as_ref().map_or_else(|| repo.empty_tree(), |old| Ok(repo.tree_of(old)?))?;
        if [staged, working] == [&committed; 2] {
            return Ok(());
        }
        let base = self.old.clone().map_or_else(|| repo.carrier(&committed, &[], SUBJECT), Ok)?;
        let index = repo.carrier(staged, &[&base], SUBJECT)?;
        let stash = repo.carrier(working, &[&base, &index], SUBJECT)?;
        git(repo, ["update-ref", &saved_ref(repo), &stash]).bytes().map(drop)
    }

    /// Ends a move that this process began, and that `fault` may have stopped.
    pub fn conclude(self, repo: &Repo, fault: Option<Error>) -> Result<()> {
        let mut cause = fault.map_or("HEAD moved meanwhile".to_owned(), |fault| fault.to_string());
        let mut settle = || -> Result<Option<Vec<RepoPath>>> {
            if repo.head()?.commit.as_ref() == Some(&self.new) {
                let Err(fault) = self.install_index(repo) else { return Ok(None) };
                cause = fault.to_string();
                match &self.old {
                    Some(old) => git(
                        repo,
                        ["update-ref", "-m", "reset: majordomus update failed", "HEAD", old, &self.new],
                    ),
                    None => git(repo, ["update-ref", "-d", "HEAD", &self.new]),
                }
                .bytes()?;
            }
            self.originals
                .restore(repo, &self.to.working, Some(&repo.git_dir.join("majordomus-kept")))
                .map(Some)
        };
        let set_aside = settle().map_err(|second| {
            Error::Other(format!(
                "{cause}; putting the checkout back failed too ({second}), so the next update does that; uncommitted work is saved as {}",
                saved_ref(repo)
            ))
        })?;
        close(repo, false)?;
        Err(Error::Other(match set_aside {
            None => return Ok(()),
            Some(none) if none.is_empty() => format!("{cause}; the checkout is as it was"),
            Some(paths) => format!(
                "{cause}; the checkout is as it was, and what was written to {} meanwhile is in {}",
                text::list(paths, 3),
                repo.git_dir.join("majordomus-kept").display()
            ),
        }))
    }

    /// Ends a move whose process is gone. The user may have gone on working since.
    pub fn recover(repo: &Repo) -> Result<Option<Settled>> {
        if !is_unsettled(repo) {
            let _ = fs::remove_dir_all(folder(repo));
            return Ok(None);
        }
        // Only the holder of our lock has git write these.
        let _ = fs::remove_file(draft_index(repo).with_extension("lock"));
        let _ = fs::remove_file(repo.common_dir.join(format!("{}.lock", saved_ref(repo))));
        let (head, is_busy) = (repo.head()?, repo.operation_in_progress()?.is_some());
        let journal =
            repo.state.read::<Self>(file(repo)).filter(|journal| journal.branch == head.branch && !is_busy);
        Ok(Some(match journal {
            Some(journal) if head.commit.as_ref() == Some(&journal.new) => {
                journal.install_index(repo)?;
                close(repo, false).map(|_| Settled::Completed)?
            }
            Some(journal) if head.commit == journal.old => {
                let edited = journal.originals.restore(repo, &journal.to.working, None)?;
                Settled::Undone { is_stashed: close(repo, !edited.is_empty())?, edited }
            }
            _ => Settled::Overtaken { is_stashed: close(repo, true)? },
        }))
    }

    /// git's own way: take `index.lock`, and rename it. A link needs no space on the disk.
    fn install_index(&self, repo: &Repo) -> Result<()> {
        let (draft, index, lock) =
            (draft_index(repo), repo.git_dir.join("index"), repo.git_dir.join("index.lock"));
        let is_draft =
            |path: &PathBuf| fs::read(path).is_ok_and(|bytes| fs::read(&draft).is_ok_and(|own| own == bytes));
        if is_draft(&lock) {
            fs::remove_file(&lock).map_err(file_error("remove", &lock))?;
        }
        if let Some(old) = &self.old {
            git(repo, ["update-ref", "ORIG_HEAD", old]).bytes()?;
        }
        let stamp = || index.metadata().ok().map(|metadata| platform::stamp(&metadata));
        let deadline = Instant::now() + Duration::from_secs(3);
        while !is_draft(&index) {
            let before = stamp();
            self.carry_over_staging(repo)?;
            match originals::link(&draft, &lock) {
                Ok(()) if stamp() == before => {
                    return fs::rename(&lock, &index).map_err(file_error("write", &index));
                }
                Ok(()) => fs::remove_file(&lock).map_err(file_error("remove", &lock))?,
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                Err(error) => return Err(file_error("write", &index)(error)),
            }
            if Instant::now() > deadline {
                return Err(Error::Other(format!(
                    "another git command is running: {} exists",
                    lock.display()
                )));
            }
            std::thread::sleep(Duration::from_millis(100));
        }
        Ok(())
    }

    /// What the user has staged since the move began goes into the draft.
    fn carry_over_staging(&self, repo: &Repo) -> Result<()> {
        let against = |tree: &str| {
            let diff = git(
                repo,
                ["diff-index", "--cached", "--ita-invisible-in-index", "--raw", "-z", "--no-abbrev", tree],
            )
            .bytes()?;
            let fields: Vec<&[u8]> = diff.split(|&byte| byte == 0).collect();
            let entries = fields.as_chunks().0.iter().filter_map(|[record, path]| {
                let [_, mode, _, blob, _] = record.split(|&byte| byte == b' ').collect::<Vec<_>>()[..] else {
                    return None;
                };
                Some([mode, b" ", blob, b"\t", path, b"\0"].concat())
            });
            Ok::<HashSet<Vec<u8>>, Error>(entries.collect())
        };
        let changed = against(&self.from.staged)?;
        if !changed.is_empty() {
            let entries: Vec<u8> =
                changed.intersection(&against(&self.to.staged)?).flatten().copied().collect();
            git(repo, ["update-index", "-z", "--index-info"])
                .env("GIT_INDEX_FILE", draft_index(repo))
                .stdin(entries)
                .bytes()?;
        }
        Ok(())
    }
}

/// Forgets the move. With `stash`, saved work goes to the user's stash; returns whether there was any.
fn close(repo: &Repo, stash: bool) -> Result<bool> {
    let name = saved_ref(repo);
    let saved = if stash { repo.commit(&name)? } else { None };
    if let Some(saved) = &saved {
        git(repo, ["stash", "store", "-m", SUBJECT, saved]).bytes()?;
    }
    // A ref that stays behind does no harm.
    let _ = git(repo, ["update-ref", "-d", &name]).output();
    fs::remove_file(file(repo)).map_err(file_error("remove", &file(repo)))?;
    let _ = fs::remove_dir_all(folder(repo));
    Ok(saved.is_some())
}
