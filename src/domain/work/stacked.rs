//! Finds the commits of a stacked branch that have landed in another form, as its parent's have after a squash.

use std::collections::{BTreeMap, HashSet};

use super::landing::has_arrived;
use super::{Answer, History, Patches};
use crate::domain::CommitId;

/// How many of a branch's newest commits are searched.
const SEARCHED: usize = 100;

/// Returns the newest commits of `ours` whose changes `theirs` has. `later` are the tips of branches that share
/// commits with `ours`, and may have landed with more. `described` are such branches that were never fetched.
pub fn landed_commits(
    history: &dyn History,
    ours: &CommitId,
    theirs: &CommitId,
    later: &[CommitId],
    described: &[&Patches],
) -> Answer<Vec<CommitId>> {
    let Some(base) = history.merge_base(ours, theirs)? else { return Ok(Vec::new()) };
    let changed_there: HashSet<_> =
        history.changes_between(&base, theirs)?.into_iter().map(|file| file.path).collect();
    let own = history.commits_beyond(&[ours], &[theirs], SEARCHED)?;
    let mut landed: Vec<CommitId> = Vec::new();
    for commit in &own {
        let files = history.changes_in(std::slice::from_ref(commit))?;
        if files.iter().all(|file| changed_there.contains(&file.path))
            && !is_below(history, commit, &landed)?
            && has_arrived(history, commit, None, theirs)?
        {
            landed.push(commit.clone());
        }
    }
    // Each relative comes with the newest commit that it shares with `ours`.
    let mut relatives: Vec<(CommitId, &CommitId, Option<&Patches>)> = Vec::new();
    for tip in later {
        if let Some(shared) = history.merge_base(ours, tip)?
            && !history.is_ancestor(&shared, theirs)?
        {
            relatives.push((shared, tip, None));
        }
    }
    let ids: BTreeMap<CommitId, String> =
        if described.is_empty() { BTreeMap::new() } else { history.patch_ids(&own)?.into_iter().collect() };
    for &patches in described {
        let is_shared = |commit: &&CommitId| ids.get(*commit).is_some_and(|id| patches.commits.contains(id));
        if let Some(shared) = own.iter().rev().take_while(is_shared).last() {
            relatives.push((shared.clone(), &patches.tip, Some(patches)));
        }
    }
    for (shared, tip, patches) in relatives {
        if !is_below(history, &shared, &landed)? && has_arrived(history, tip, patches, theirs)? {
            landed.insert(0, shared);
        }
    }
    Ok(landed)
}

fn is_below(history: &dyn History, commit: &CommitId, others: &[CommitId]) -> Answer<bool> {
    for other in others {
        if history.is_ancestor(commit, other)? {
            return Ok(true);
        }
    }
    Ok(false)
}
