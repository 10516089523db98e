//! Decides which record a local branch belongs to. No hook runs when a branch is renamed, or deleted and cut again, so
//! this is asked when the branch is next used.

use std::collections::BTreeMap;

use super::past::Past;
use super::reflog::{self, Step};
use super::{Answer, History, Kind, Place, Work};
use crate::domain::{BranchName, CommitId};

/// Returns the record that a commit at `place` belongs to. `own` are the records of this clone, oldest first.
pub fn work_at<'w>(own: impl DoubleEndedIterator<Item = &'w Work>, place: &Place) -> Option<&'w Work> {
    own.rev().find(|work| work.can_go_on() && work.place().as_ref() == Some(place))
}

/// Whether `branch` was deleted and cut again since `work` had its commits there.
pub fn was_cut_again(
    history: &dyn History,
    work: &Work,
    branch: &BranchName,
    trunk_name: &BranchName,
) -> Answer<bool> {
    let entries = reflog::of_branch(history, branch)?;
    let Some(first) = entries.last().filter(|first| matches!(first.step, Step::CreatedFrom(_))) else {
        return Ok(false);
    };
    if entries.iter().any(reflog::Entry::made_commit)
        || Past::of(history, branch, trunk_name)?.forked_at.is_none()
    {
        return Ok(false);
    }
    // A commit is recorded just before git makes it, and git may not have.
    Ok(match work.tip() {
        Some(tip) => entries.iter().all(|entry| entry.commit != *tip),
        None => first.at.is_some_and(|created| created > work.began.as_second()),
    })
}

/// Returns the branch of `local` that `old` was renamed to.
pub fn renamed_to(
    history: &dyn History,
    old: &BranchName,
    tip: Option<&CommitId>,
    local: &BTreeMap<BranchName, CommitId>,
) -> Answer<Option<BranchName>> {
    const ENTRIES_OF_ALL: usize = 100_000;
    let references: Vec<String> = local.keys().map(|name| format!("refs/heads/{name}")).collect();
    let all = history.reflog(&references.iter().map(String::as_str).collect::<Vec<_>>(), ENTRIES_OF_ALL)?;
    if !all.iter().any(|entry| matches!(&entry.step, Step::RenamedFrom(name) if name == old)) {
        return Ok(None);
    }
    for name in local.keys().filter(|name| *name != old) {
        if had_name(&reflog::of_branch(history, name)?, old, tip) {
            return Ok(Some(name.clone()));
        }
    }
    Ok(None)
}

/// Returns the record that `branch`, which has none under its present name, carries on. That is the work of a branch
/// that was renamed to it, or work that was finished on the trunk or on no branch and has been moved to it.
pub fn carried_on<'w>(
    history: &dyn History,
    own: &[&'w Work],
    branch: &BranchName,
    tip: &CommitId,
) -> Answer<Option<&'w Work>> {
    let candidates: Vec<&Work> =
        own.iter().rev().copied().filter(|work| work.can_go_on() && !work.is_abandoned()).collect();
    if candidates.iter().all(|work| work.kind != Kind::Topic && work.tip().is_none()) {
        return Ok(None);
    }
    let entries = reflog::of_branch(history, branch)?;
    for work in candidates {
        let old = work.place().and_then(|place| place.branch().cloned());
        let old_tip = || old.as_ref().map_or(Ok(None), |old| history.commit(&format!("refs/heads/{old}")));
        let is_it = match (work.kind, &old, work.tip()) {
            // The old name may be in use again. Without a commit to go by, the work stays with it.
            (Kind::Topic, Some(old), known) => {
                had_name(&entries, old, known) && (known.is_some() || old_tip()?.is_none())
            }
            (Kind::Direct | Kind::Detached, _, Some(finished)) if history.commit(finished)?.is_some() => {
                let is_left_there =
                    old_tip()?.map_or(Ok(false), |there| history.is_ancestor(finished, &there))?;
                !is_left_there && history.is_ancestor(finished, tip)?
            }
            _ => false,
        };
        if is_it {
            return Ok(Some(work));
        }
    }
    Ok(None)
}

/// Whether the branch with these `entries` was once called `name`, and has stood at `tip` if that is known.
fn had_name(entries: &[reflog::Entry], name: &BranchName, tip: Option<&CommitId>) -> bool {
    reflog::former_names(entries).any(|former| former == name)
        && tip.is_none_or(|tip| entries.iter().any(|entry| entry.commit == *tip))
}
