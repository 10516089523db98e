//! How far a commit is behind the trunk.

use serde::{Deserialize, Serialize};

use super::Repo;
use crate::domain::CommitId;
use crate::domain::work::History;
use crate::host::cache::Cache;
use crate::host::{Error, Result, identity};

/// How many commits are walked back to one whose count is known.
const WALKED: usize = 24;
/// Reading this many costs less than storing the answer.
const REREAD: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Distance {
    Behind(usize),
    /// The count is right, but the two have no commit in common.
    Unrelated(usize),
    /// A shallow clone lacks the history that the count needs.
    Unknowable,
}

/// Where a commit stands against a trunk's tip.
#[derive(Clone, Serialize, Deserialize)]
struct Standing {
    commit: CommitId,
    behind: usize,
    /// Their merge base.
    fork: Option<CommitId>,
}

fn count(printed: &str) -> Result<usize> {
    printed.parse().map_err(|_| Error::Other(format!("git rev-list counted `{printed}` commits")))
}

impl Repo {
    /// Commits of `trunk` that none of `heads` contains. Only past `bound` does it matter if they are related.
    pub fn distance(&self, heads: &[&CommitId], trunk: &CommitId, bound: usize) -> Result<Distance> {
        let lacking = |options: &[&str]| {
            self.git(["rev-list"]).args(options).args([trunk, "--not"]).args(heads).arg("--").text()
        };
        let behind = match heads {
            _ if heads.contains(&trunk) => 0,
            [head] if !self.is_shallow() => self.standing(head, trunk)?.behind,
            _ => count(&lacking(&["--count"])?)?,
        };
        // The edge of a shallow history looks like a first commit.
        if behind > 0 && self.is_shallow() && !lacking(&["--max-parents=0", "-n1"])?.is_empty() {
            return Ok(Distance::Unknowable);
        }
        Ok(match heads.first() {
            Some(head) if behind > bound && self.merge_base(head, trunk)?.is_none() => {
                Distance::Unrelated(behind)
            }
            _ => Distance::Behind(behind),
        })
    }

    /// The merge base of the two, mostly without a process.
    pub fn fork(&self, head: &CommitId, trunk: &CommitId) -> Result<Option<CommitId>> {
        Ok(self.standing(head, trunk)?.fork)
    }

    /// Each worktree remembers its last answer. HEAD is new at every commit, but a plain commit on top of one that the
    /// trunk lacks cannot be on the trunk either, and so is exactly as far behind, and forks at the same commit.
    fn standing(&self, head: &CommitId, trunk: &CommitId) -> Result<Standing> {
        let at_tip = Standing { commit: trunk.to_owned(), behind: 0, fork: Some(trunk.to_owned()) };
        if head == trunk {
            return Ok(at_tip);
        }
        let mut cache: Cache<Standing> =
            Cache::open(&self.state, &format!("distance-{}", identity::worktree_key(self)), 256);
        let key = format!("{trunk} {}", self.is_shallow());
        let last = cache.get(&key);
        let is_heritable =
            |known: &&Standing| known.commit == *head || known.fork.as_ref() != Some(&known.commit);
        let known = [Some(&at_tip), last.as_deref().filter(is_heritable)];
        let mut commit = head.to_owned();
        let mut inherited = || {
            for walked in 0..=WALKED {
                if let Some(known) = known.into_iter().flatten().find(|known| known.commit == commit) {
                    return Some((Standing { commit: head.to_owned(), ..known.clone() }, walked));
                }
                [commit] = self.objects(head)?.commit(&commit)?.1.try_into().ok()?;
            }
            None
        };
        let standing = match inherited() {
            Some((standing, ..=REREAD)) => return Ok(standing),
            Some((standing, _)) => standing,
            None => {
                let counting = self.git(["rev-list", "--count", trunk, "--not", head, "--"]).start()?;
                let fork = self.merge_base(head, trunk);
                let behind = count(&counting.text()?)?;
                Standing { commit: head.to_owned(), behind, fork: fork? }
            }
        };
        cache.put(&key, standing.clone());
        Ok(standing)
    }
}
