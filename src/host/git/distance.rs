//! How far a commit is behind the trunk.

use serde::{Deserialize, Serialize};

use super::Repo;
use super::entries::Objects;
use crate::domain::Oid;
use crate::domain::work::History;
use crate::host::cache::Cache;
use crate::host::{Result, identity};

/// How many commits are walked back to one whose count is known.
const WALKED: usize = 24;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Distance {
    Behind(usize),
    /// The count is right, but the two have no commit in common.
    Unrelated(usize),
    /// A shallow clone lacks the history that the count needs.
    Unknowable,
}

/// The last count in a worktree. HEAD is new at every commit, but a plain commit on top of one that the trunk
/// lacks cannot be on the trunk either, and so is exactly as far behind.
#[derive(Serialize, Deserialize)]
struct Counted {
    commit: Oid,
    behind: usize,
    is_off_trunk: bool,
}

impl Repo {
    /// Commits of `trunk` that none of `heads` contains. Only past `bound` does it matter if they are related.
    pub fn distance(&self, heads: &[&str], trunk: &str, bound: usize) -> Result<Distance> {
        let lacking = |options: &[&str]| {
            self.git(["rev-list"]).args(options).args([trunk, "--not"]).args(heads).arg("--").text()
        };
        let behind = match heads {
            _ if heads.contains(&trunk) => 0,
            [head] if !self.is_shallow() => self.count_behind(head, trunk)?,
            _ => lacking(&["--count"])?.parse().unwrap_or_default(),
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

    fn count_behind(&self, head: &str, trunk: &str) -> Result<usize> {
        let mut cache: Cache<Counted> =
            Cache::open(&self.state, &format!("distance-{}", identity::worktree_key(self)), 0);
        let counted = cache.get(trunk);
        let known = |commit: &str| match &counted {
            _ if commit == trunk => Some(0),
            Some(counted) if counted.commit == commit && (counted.is_off_trunk || commit == head) => {
                Some(counted.behind)
            }
            _ => None,
        };
        if let Some(behind) = known(head) {
            return Ok(behind);
        }
        let objects = Objects::open(self, head);
        let parent =
            |commit: &Oid| <[Oid; 1]>::try_from(objects.as_ref()?.commit(commit)?.1).ok().map(|[only]| only);
        let ancestors = std::iter::successors(parent(&head.to_owned()), parent).take(WALKED);
        let (behind, is_off_trunk) =
            match ancestors.enumerate().find_map(|(steps, commit)| Some((steps, known(&commit)?))) {
                Some((steps, behind)) if steps < WALKED / 2 => return Ok(behind),
                Some((_, behind)) => (behind, true),
                None => {
                    let counts = self
                        .git(["rev-list", "--left-right", "--count", &format!("{head}...{trunk}"), "--"])
                        .text()?;
                    let (ahead, behind) = counts.split_once('\t').unwrap_or_default();
                    (behind.parse().unwrap_or_default(), ahead != "0")
                }
            };
        cache.put(trunk, Counted { commit: head.to_owned(), behind, is_off_trunk });
        Ok(behind)
    }
}
