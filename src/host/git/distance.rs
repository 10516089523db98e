//! How far a commit is behind the trunk.

use serde::de::DeserializeOwned;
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

/// The last answer in a worktree. HEAD is new at every commit, but a plain commit on top of one that the trunk
/// lacks cannot be on the trunk either, and so is exactly as far behind, and forks at the same commit.
#[derive(Serialize, Deserialize)]
struct Last<T> {
    commit: Oid,
    answer: T,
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
        self.inherited("distance", head, trunk, 0, || {
            let counts = self
                .git(["rev-list", "--left-right", "--count", &format!("{head}...{trunk}"), "--"])
                .text()?;
            let (ahead, behind) = counts.split_once('\t').unwrap_or_default();
            Ok((behind.parse().unwrap_or_default(), ahead != "0"))
        })
    }

    /// The merge base of the two, mostly without a process.
    pub fn fork(&self, head: &str, trunk: &str) -> Result<Option<Oid>> {
        self.inherited("fork", head, trunk, Some(trunk.to_owned()), || {
            let base = self.merge_base(head, trunk)?;
            let is_off_trunk = base.as_deref() != Some(head);
            Ok((base, is_off_trunk))
        })
    }

    /// `ask` gives the answer for `head`, and whether the trunk lacks that commit.
    fn inherited<T: Clone + Serialize + DeserializeOwned>(
        &self,
        name: &str,
        head: &str,
        trunk: &str,
        at_tip: T,
        ask: impl FnOnce() -> Result<(T, bool)>,
    ) -> Result<T> {
        if head == trunk {
            return Ok(at_tip);
        }
        let mut cache: Cache<Last<T>> =
            Cache::open(&self.state, &format!("{name}-{}", identity::worktree_key(self)), 0);
        let last = cache.get(trunk);
        let known = |commit: &str| match &last {
            _ if commit == trunk => Some(at_tip.clone()),
            Some(last) if last.commit == commit && (last.is_off_trunk || commit == head) => {
                Some(last.answer.clone())
            }
            _ => None,
        };
        if let Some(answer) = known(head) {
            return Ok(answer);
        }
        let objects = Objects::open(self, head);
        let parent =
            |commit: &Oid| <[Oid; 1]>::try_from(objects.as_ref()?.commit(commit)?.1).ok().map(|[only]| only);
        let ancestors = std::iter::successors(parent(&head.to_owned()), parent).take(WALKED);
        let (answer, is_off_trunk) =
            match ancestors.enumerate().find_map(|(steps, commit)| Some((steps, known(&commit)?))) {
                Some((steps, answer)) if steps < WALKED / 2 => return Ok(answer),
                Some((_, answer)) => (answer, true),
                None => ask()?,
            };
        cache.put(trunk, Last { commit: head.to_owned(), answer: answer.clone(), is_off_trunk });
        Ok(answer)
    }
}
