//! The record of a move that is under way: a file that says what it does, and refs that keep its objects from `gc`.

use std::fs;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::originals::Originals;
use super::{Layers, git, tree_or_empty};
use crate::domain::CommitId;
use crate::domain::work::History;
use crate::host::git::Repo;
use crate::host::state::Stored;
use crate::host::{Result, file_error, identity};

const SUBJECT: &str = "uncommitted work before majordomus update";

/// In the worktree's own git folder, and not among our other files, which may be deleted at any time.
pub fn folder(repo: &Repo) -> PathBuf {
    repo.git_dir.join("majordomus-update")
}

fn file(repo: &Repo) -> PathBuf {
    folder(repo).join("journal.json")
}

/// Holds the uncommitted work from before the move, in the form of a stash.
pub fn saved_ref(repo: &Repo) -> String {
    format!("refs/majordomus/update-{}", identity::worktree_key(repo))
}

/// Holds both commits, and the uncommitted work as it will be after the move.
fn result_ref(repo: &Repo) -> String {
    format!("refs/majordomus/result-{}", identity::worktree_key(repo))
}

/// Whether the files, HEAD and the index may disagree because of an update that is running or was killed.
pub fn is_unsettled(repo: &Repo) -> bool {
    file(repo).exists()
}

#[derive(Serialize, Deserialize)]
pub struct Journal {
    /// HEAD before the move; `None` before the first commit.
    pub old: Option<CommitId>,
    pub new: CommitId,
    pub from: Layers,
    pub to: Layers,
    pub originals: Originals,
}

impl Stored for Journal {
    const VERSION: u32 = 1;
}

impl Journal {
    /// `None` if there is no journal that this release can read.
    pub fn read(repo: &Repo) -> Option<Self> {
        repo.state.read(file(repo))
    }

    pub fn write(&self, repo: &Repo) -> Result<()> {
        repo.state.write(file(repo), self)
    }

    /// Makes the two refs. Call it before anything in the checkout is touched.
    pub fn keep_objects(&self, repo: &Repo) -> Result<()> {
        let staged = repo.carrier(&self.to.staged, &[&self.new], "staged work after majordomus update")?;
        let mut parents = vec![&staged];
        parents.extend(&self.old);
        let result = repo.carrier(&self.to.working, &parents, "uncommitted work after majordomus update")?;
        let mut updates = format!("update {} {result}\n", result_ref(repo));
        updates += &match self.as_stash(repo)? {
            Some(stash) => format!("update {} {stash}\n", saved_ref(repo)),
            None => format!("delete {}\n", saved_ref(repo)),
        };
        git(repo, ["update-ref", "--stdin"]).stdin(updates).bytes().map(drop)
    }

    /// A commit that `git stash apply` takes, with the work from before the move. `None` if there was no such work.
    fn as_stash(&self, repo: &Repo) -> Result<Option<CommitId>> {
        let committed = tree_or_empty(repo, self.old.as_ref())?;
        if self.from.staged == committed && self.from.working == committed {
            return Ok(None);
        }
        let base = match &self.old {
            Some(old) => old.clone(),
            None => repo.carrier(&committed, &[], SUBJECT)?,
        };
        let index = repo.carrier(&self.from.staged, &[&base], SUBJECT)?;
        repo.carrier(&self.from.working, &[&base, &index], SUBJECT).map(Some)
    }
}

/// Removes locks that a killed git has left on the two refs. Only the holder of our own lock writes them.
pub fn unlock_refs(repo: &Repo) {
    for name in [saved_ref(repo), result_ref(repo)] {
        let _ = fs::remove_file(repo.common_dir.join(format!("{name}.lock")));
    }
}

/// Adds the work from before the move to the user's stash. Returns whether there was any.
pub fn stash_saved_work(repo: &Repo) -> Result<bool> {
    let Some(saved) = repo.commit(&saved_ref(repo))? else { return Ok(false) };
    git(repo, ["stash", "store", "-m", SUBJECT, &saved]).bytes()?;
    Ok(true)
}

/// Forgets the move.
pub fn close(repo: &Repo) -> Result<()> {
    // A ref that stays behind does no harm, and the next move replaces it.
    let deletions = format!("delete {}\ndelete {}\n", saved_ref(repo), result_ref(repo));
    let _ = git(repo, ["update-ref", "--stdin"]).stdin(deletions).output();
    fs::remove_file(file(repo)).map_err(file_error("remove", &file(repo)))?;
    let _ = fs::remove_dir_all(folder(repo));
    Ok(())
}
