//! Brings commits into the user's repository. Only `git fetch`, run in that repository, may do so: it alone knows
//! where a shallow history ends and what a partial clone may lack, and it moves no ref before the history is whole.

use std::fs;
use std::time::Duration;

use super::{GitCommand, Repo, cause};
use crate::domain::CommitId;
use crate::domain::work::History;
use crate::host::cancel::Cancel;
use crate::host::{Error, Result, identity, platform};

impl Repo {
    /// Fetches `source`, which is a full ref name or a commit id, and returns its commit. As with `git pull`, a
    /// branch's tracking ref moves too, if the clone keeps one. Call it within `checkout::exclusively`.
    pub fn fetch(&self, remote: &str, source: &str, timeout: Duration, cancel: &Cancel) -> Result<CommitId> {
        let repo = self.without_mirror();
        // FETCH_HEAD will not do, because an editor's background fetch may overwrite it at any moment.
        let destination = format!("refs/majordomus/fetch-{}", identity::worktree_key(self));
        let delete = || repo.git(["-c", platform::NO_HOOKS, "update-ref", "-d", &destination]).bytes();
        // A fetch that was killed may have left the ref, or its lock.
        let _ = fs::remove_file(self.common_dir.join(format!("{destination}.lock")));
        if repo.commit(&destination)?.is_some() {
            delete()?;
        }

        let refmaps: Vec<String> =
            self.tracking_refspecs(remote)?.iter().map(|refspec| format!("--refmap={refspec}")).collect();
        let output = repo
            .git([""; 0])
            .over_network(timeout)
            .cancelled_by(cancel)
            .env("GIT_REFLOG_ACTION", "majordomus update")
            .fetch_with(&refmaps.iter().map(String::as_str).collect::<Vec<_>>(), remote)
            .arg(format!("+{source}:{destination}"))
            .output()?;

        // git also fails when only the tracking ref could not be moved, as when another worktree is moving it.
        let Some(commit) = repo.commit(&destination)? else {
            return Err(Error::Git { command: "fetch".to_owned(), cause: cause(&output) });
        };
        // A ref that stays behind does no harm, and the next fetch deletes it.
        let _ = delete();
        Ok(commit)
    }

    /// The remote's configured refspecs, without any that would overwrite a local branch.
    fn tracking_refspecs(&self, remote: &str) -> Result<Vec<&str>> {
        let key = format!("remote.{remote}.fetch");
        Ok(self.config()?.all(&key).filter(|refspec| refspec.contains(":refs/remotes/")).collect())
    }

    /// Whether the user's repository has `commit` and all that it needs, without the help of our mirror.
    pub fn owns(&self, commit: &CommitId) -> Result<bool> {
        let repo = self.without_mirror();
        let walk = self.connectivity_check(repo.git([""; 0]))?;
        Ok(walk.args([commit, "--not", "--all", "--"]).output()?.succeeded())
    }

    /// As `owns`, but it trusts no ref, and so walks back to the first commit.
    pub fn has_whole_history(&self, commit: &CommitId) -> Result<bool> {
        let walk = self.connectivity_check(self.without_mirror().git([""; 0]))?;
        Ok(walk.args([commit.as_str(), "--"]).output()?.succeeded())
    }

    /// How many objects `git fsck` finds missing from the user's repository.
    pub fn count_missing_objects(&self, timeout: Duration) -> Result<usize> {
        // With these two on, fsck would also verify those caches, which is slow and beside the point.
        let caches = ["-c", "core.commitGraph=false", "-c", "core.multiPackIndex=false"];
        let fsck = ["fsck", "--connectivity-only", "--no-dangling", "--no-progress"];
        let output = self.without_mirror().git(caches).args(fsck).isolated(timeout).output()?;
        let said = String::from_utf8_lossy(&output.stdout);
        match said.lines().filter(|line| line.starts_with("missing ")).count() {
            0 if !output.succeeded() => Err(Error::Git { command: "fsck".to_owned(), cause: cause(&output) }),
            missing => Ok(missing),
        }
    }

    /// A `rev-list` that fails if an object is missing. Add the revisions to walk. A partial clone is expected to
    /// lack files and folders, so there it checks only the commits.
    pub(super) fn connectivity_check(&self, git: GitCommand) -> Result<GitCommand> {
        let config = self.config()?;
        let is_promisor = |remote: &&str| config.is_on(&format!("remote.{remote}.promisor"));
        let objects = if config.remotes().iter().any(is_promisor) { None } else { Some("--objects") };
        // A commit graph may still list commits that have been pruned.
        Ok(git.args(["-c", "core.commitGraph=false", "rev-list", "--quiet"]).args(objects))
    }
}
