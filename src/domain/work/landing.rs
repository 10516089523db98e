//! Decides whether work has landed: by a merge, a squash or a rebase. `landing` is the whole decision.
//!
//! It has two parts. `has_arrived` asks whether the target has a commit or its change, and goes by commits and patches
//! alone. The rest asks whether that commit is the branch's *own* work, since a branch that was just cut is on the
//! target too. Reflogs, merge subjects and the board's records only confirm that.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::merges::{merged_branch, squashed_request};
use super::past::{self, Past};
use super::{Answer, History, Patches, Unanswered};
use crate::domain::{BranchName, CommitId};

/// How many commits of the target are searched for a squash or a rebase.
const SEARCHED: usize = 500;

#[derive(Debug, Clone, PartialEq)]
pub enum Landing {
    /// `work` is the commit that shows the branch's own work. `on` is the one of the given tips that has it.
    Landed { work: CommitId, on: CommitId },
    /// It has work that the target lacks.
    Unlanded,
    /// Nothing shows that it ever had work of its own: it was just cut, or reset.
    NoOwnWork,
}

impl Landing {
    pub fn work(self) -> Option<CommitId> {
        if let Self::Landed { work, .. } = self { Some(work) } else { None }
    }

    fn of(work: &CommitId, on: &CommitId) -> Self {
        Self::Landed { work: work.clone(), on: on.clone() }
    }
}

/// A branch, and all that is known of it besides history.
#[derive(Debug)]
pub struct BranchEvidence<'a> {
    pub name: &'a BranchName,
    pub tip: &'a CommitId,
    pub is_deleted: bool,
    pub past: Past,
    pub recorded: Recorded<'a>,
    pub watched: Watched,
}

/// What the board says of a branch.
#[derive(Debug, Default)]
pub struct Recorded<'a> {
    /// The commits of each record of work under its name.
    pub described: Vec<&'a Patches>,
    /// The commits on which `finish` passed, with or without work.
    pub receipts: Vec<&'a CommitId>,
    /// What has become of the present tip on the remote.
    pub sequel: Sequel<'a>,
    /// Some clone has seen the present tip land, when the target was at this commit if that is known.
    pub landed: Option<Option<&'a CommitId>>,
    /// The present tip is recorded as this branch's unlanded work.
    pub is_own: bool,
    /// The present tip is recorded as another branch's work.
    pub is_borrowed: bool,
}

/// What has become of a commit on the remote.
#[derive(Debug, Default)]
pub struct Sequel<'a> {
    /// The tips that the remote's branch has had since its last recorded push.
    pub later: Vec<&'a CommitId>,
    /// Whether those may be rewrites of it. Otherwise only one that builds on it is a later form.
    pub may_be_rewritten: bool,
    /// What another clone has pushed on top of it. That may never have been fetched.
    pub continued: Option<&'a Patches>,
    /// The numbers of the pull requests whose head is this commit.
    pub requests: Vec<u64>,
}

/// What earlier looks at a branch saw, during one wait.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Watched {
    /// Where each trunk, by its label, stood when it was first verified.
    pub baseline: BTreeMap<String, Option<CommitId>>,
    /// The trunks when the branch was last seen alive.
    pub trunks_then: Vec<CommitId>,
    /// The last tip that had work of its own off the trunk.
    pub unlanded: Option<CommitId>,
    /// The trunks at that look. What they had then is older work.
    pub trunks_without: Vec<CommitId>,
    /// The last tip that had no work of its own. Whatever the trunk does later, that commit is not the branch's work.
    pub vacuous: Option<CommitId>,
}

impl BranchEvidence<'_> {
    /// Whether the tip was made on this branch, or was seen off the trunk.
    pub fn is_own(&self) -> bool {
        self.past.own.is_some() || self.watched.unlanded.as_ref() == Some(self.tip)
    }
}

/// Whether `target` has `commit`, or the change that it makes. `described` stands in for a commit that is not here.
pub fn has_arrived(
    history: &dyn History,
    commit: &CommitId,
    described: Option<&Patches>,
    target: &CommitId,
) -> Answer<bool> {
    if described.is_some_and(|patches| patches.base == *target) {
        return Ok(false);
    }
    let is_here = history.commit(commit)?.is_some();
    if is_here && history.is_ancestor(commit, target)? {
        return Ok(true);
    }
    let found = if is_here { Patches::of(history, commit, target)? } else { None };
    if found.as_ref().is_some_and(|found| found.patch.is_some()) {
        let merge = history.try_merge(target, commit, false)?;
        if merge.conflicts.is_empty() && merge.changes.is_empty() {
            return Ok(true);
        }
    }
    // If the target has since changed the same lines, only the patches tell.
    let Some(Patches { base, patch: Some(whole), commits, .. }) = found.as_ref().or(described) else {
        return Ok(false);
    };
    if history.commit(base)?.is_none() {
        return Ok(false);
    }
    let on_target = history.patch_ids(&history.commits_beyond(&[target], &[base], SEARCHED)?)?;
    let is_replayed = |id: &String| {
        on_target.iter().filter(|(_, other)| other == id).count()
            >= commits.iter().filter(|own| *own == id).count()
    };
    let squashes = on_target.iter().filter(|(_, id)| id == whole);
    let rebase = on_target.iter().find(|(_, id)| commits.contains(id) && commits.iter().all(is_replayed));
    for (candidate, _) in squashes.chain(rebase) {
        if !is_here {
            return Ok(true);
        }
        // A patch id does not say where in a file the lines went. With the commit at hand, a merge does.
        let merge = history.try_merge(candidate, commit, false)?;
        if merge.changes.is_empty() || !merge.conflicts.is_empty() {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether recorded work has landed on `target`, as it was recorded or as others have gone on with it.
pub fn has_landed(history: &dyn History, work: &Patches, sequel: &Sequel, target: &CommitId) -> Answer<bool> {
    Ok(has_arrived(history, &work.tip, Some(work), target)?
        || sequel.has_arrived(history, &work.tip, target)?)
}

impl Sequel<'_> {
    /// Whether `target` has a later form of `tip`.
    fn has_arrived(&self, history: &dyn History, tip: &CommitId, target: &CommitId) -> Answer<bool> {
        for later in &self.later {
            if !has_arrived(history, later, None, target)? {
                continue;
            }
            // A branch that was reset to the target is no later form of the work.
            let is_rewrite = self.may_be_rewritten && !history.is_ancestor(later, target)?;
            if is_rewrite || history.commit(tip)?.is_some() && history.is_ancestor(tip, later)? {
                return Ok(true);
            }
        }
        if let Some(continued) = self.continued
            && has_arrived(history, &continued.tip, Some(continued), target)?
        {
            return Ok(true);
        }
        if self.requests.is_empty() {
            return Ok(false);
        }
        let squashed = squashed_requests(history, target, &[tip])?;
        Ok(self.requests.iter().any(|number| squashed.contains(number)))
    }
}

/// Returns the pull requests that the newest commits of `target` name, less the commits that one of `known` contains.
///
/// A squash that was edited on the way in has another patch, but the host names the pull request in it.
pub fn squashed_requests(history: &dyn History, target: &CommitId, known: &[&CommitId]) -> Answer<Vec<u64>> {
    let subjects = history.subjects_beyond(target, known, SEARCHED)?;
    Ok(subjects.iter().filter_map(|subject| squashed_request(subject)).collect())
}

/// Whether the branch's own work is on one of `targets`. Those are tips of the branch that it is bound for, such as the
/// remote's and the local one, and the first is the one that the board speaks of.
pub fn landing(
    history: &dyn History,
    branch: &BranchEvidence,
    trunk_name: &BranchName,
    targets: &[&CommitId],
) -> Answer<Landing> {
    let inquiry = Inquiry { history, branch, trunk_name };
    if let Some(target) = inquiry.by_records(targets)? {
        return Ok(Landing::of(branch.tip, target));
    }
    if history.commit(branch.tip)?.is_none() {
        return Ok(Landing::Unlanded);
    }
    let mut by_history = Vec::new();
    let mut fault = None;
    for target in targets {
        // Another target may still tell.
        match inquiry.by_history(target) {
            Ok(landing) => by_history.push(landing),
            Err(error) => fault = Some(error),
        }
    }
    let looks_just_cut = by_history.contains(&Landing::NoOwnWork);
    let is_anothers = !branch.is_own()
        && (looks_just_cut
            || branch.watched.vacuous.as_ref() == Some(branch.tip)
            || inquiry.is_borrowed()?);
    let mut has_gone_back = false;
    for landing in &by_history {
        let Landing::Landed { work, on } = landing else { continue };
        if inquiry.has_gone_back_to(work)? {
            has_gone_back = true;
        } else if !is_anothers || inquiry.merges_of_tip(on)?.contains(&Some(branch.name.clone())) {
            return Ok(landing.clone());
        }
    }
    // A fast-forward leaves no trace in history, so only those who saw the commits off the target can tell.
    let mut seen_unlanded = Vec::new();
    if looks_just_cut || has_gone_back {
        seen_unlanded.extend(&branch.watched.unlanded);
    }
    let is_recorded = branch.recorded.is_own && branch.past.forked_at.is_none();
    if looks_just_cut && is_recorded && !inquiry.has_gone_back_to(branch.tip)? {
        seen_unlanded.push(branch.tip);
    }
    for target in targets {
        for work in &seen_unlanded {
            if has_arrived(history, work, None, target)? {
                return Ok(Landing::of(work, target));
            }
        }
        if branch.is_deleted
            && let Some(work) = inquiry.later_work(target)?
        {
            return Ok(Landing::of(&work, target));
        }
    }
    if looks_just_cut || is_anothers || has_gone_back {
        return Ok(Landing::NoOwnWork);
    }
    if let Some(target) = inquiry.by_successor(targets)? {
        return Ok(Landing::of(branch.tip, target));
    }
    fault.map_or(Ok(Landing::Unlanded), Err)
}

struct Inquiry<'a> {
    history: &'a dyn History,
    branch: &'a BranchEvidence<'a>,
    trunk_name: &'a BranchName,
}

impl Inquiry<'_> {
    /// Returns the target on which the board's records show the tip to have landed.
    fn by_records<'t>(&self, targets: &[&'t CommitId]) -> Answer<Option<&'t CommitId>> {
        let (history, BranchEvidence { tip, recorded, past, .. }) = (self.history, self.branch);
        let described = recorded.described.iter().find(|patches| patches.tip == **tip);
        for target in targets {
            let is_described_there = match described {
                Some(patches) if history.commit(tip)?.is_none() => {
                    has_arrived(history, tip, Some(patches), target)?
                }
                _ => false,
            };
            if is_described_there || recorded.sequel.has_arrived(history, tip, target)? {
                return Ok(Some(target));
            }
        }
        let (Some(seen_at), Some(target), None) = (recorded.landed, targets.first(), past.forked_at) else {
            return Ok(None);
        };
        // What a forced push has removed from the target no longer counts.
        let still_counts = match seen_at {
            Some(then) => history.commit(then)?.is_some() && history.is_ancestor(then, target)?,
            None => true,
        };
        Ok(still_counts.then_some(target))
    }

    fn by_history(&self, target: &CommitId) -> Answer<Landing> {
        let (history, BranchEvidence { name, tip, past, .. }) = (self.history, self.branch);
        let Some(base) = history.merge_base(tip, target)? else {
            let cause = "this shallow clone lacks their common history; `git fetch --unshallow` brings it";
            return if history.is_shallow() {
                Err(Unanswered(cause.to_owned()))
            } else {
                Ok(Landing::Unlanded)
            };
        };
        let is_on_target = base == **tip;
        if !is_on_target && history.tree_of(&base)? != history.tree_of(tip)? {
            return Ok(if base == *target || !has_arrived(history, tip, None, target)? {
                Landing::Unlanded
            } else if self.has_only_followed()? {
                Landing::NoOwnWork
            } else {
                Landing::of(tip, target)
            });
        }
        if let Some(own) = &past.own
            && has_arrived(history, own, None, target)?
        {
            return Ok(Landing::of(own, target));
        }
        if !is_on_target {
            return Ok(Landing::Unlanded);
        }
        // A merge that names another branch landed that one.
        let merged = self.merges_of_tip(target)?;
        let was_merged =
            merged.contains(&Some((*name).clone())) || merged.contains(&None) && !self.has_only_followed()?;
        Ok(if was_merged { Landing::of(tip, target) } else { Landing::NoOwnWork })
    }

    /// Whoever took the work over has its record, and may have built on this tip. Returns the target that has that.
    fn by_successor<'t>(&self, targets: &[&'t CommitId]) -> Answer<Option<&'t CommitId>> {
        let (history, BranchEvidence { tip, recorded, .. }) = (self.history, self.branch);
        if recorded.is_own {
            return Ok(None);
        }
        for later in recorded.described.iter().filter(|later| later.tip != **tip) {
            if history.commit(&later.tip)?.is_none() || !history.is_ancestor(tip, &later.tip)? {
                continue;
            }
            for target in targets {
                if has_arrived(history, &later.tip, Some(later), target)? {
                    return Ok(Some(target));
                }
            }
        }
        Ok(None)
    }

    fn has_only_followed(&self) -> Answer<bool> {
        self.branch.past.has_only_followed(self.history, self.branch.name, self.branch.tip, self.trunk_name)
    }

    /// Whether the branch was just cut from another one, whose landing is not its own.
    fn is_borrowed(&self) -> Answer<bool> {
        let BranchEvidence { name, tip, past, recorded, .. } = self.branch;
        if self.has_only_followed()? {
            return Ok(true);
        }
        match past.forked_at {
            Some(_) => past::was_made_on_another(self.history, tip, name),
            None => Ok(recorded.is_borrowed),
        }
    }

    /// Whether the branch has dropped the commits that the wait saw, and is back at `work` that had landed before.
    fn has_gone_back_to(&self, work: &CommitId) -> Answer<bool> {
        let BranchEvidence { tip, watched, .. } = self.branch;
        if watched.unlanded.as_ref() == Some(tip) {
            return Ok(false);
        }
        for earlier_target in &watched.trunks_without {
            if has_arrived(self.history, work, None, earlier_target)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Returns, for each merge on `target` that brought the tip in, the branch that it names.
    fn merges_of_tip(&self, target: &CommitId) -> Answer<Vec<Option<BranchName>>> {
        let tip = self.branch.tip;
        let mut merges = self.history.merges(target, &[tip])?;
        merges.retain(|merge| merge.merged.contains(tip));
        // A merge of the trunk into a branch, which later became the trunk, has an old trunk commit as its second
        // parent. Every branch that was cut from that commit would seem to have been merged.
        if merges.is_empty() || past::was_trunk(self.history, tip, self.trunk_name)? {
            return Ok(Vec::new());
        }
        let remotes = self.history.remotes()?;
        Ok(merges.iter().map(|merge| merged_branch(&merge.subject, &remotes).map(BranchName::from)).collect())
    }

    /// Between two looks a branch may gain commits, land and be deleted. Returns a later commit of it that has
    /// arrived on `target` since the last look.
    fn later_work(&self, target: &CommitId) -> Answer<Option<CommitId>> {
        let (history, BranchEvidence { name, tip, recorded, watched, .. }) = (self.history, self.branch);
        let earlier_targets: Vec<&CommitId> =
            watched.baseline.values().flatten().chain(&watched.trunks_then).collect();
        let remotes = history.remotes()?;
        let merges = history.merges(target, &earlier_targets)?;
        let naming_it =
            merges.into_iter().filter(|merge| merged_branch(&merge.subject, &remotes) == Some(name));
        let mut by_name: Vec<CommitId> = naming_it.flat_map(|merge| merge.merged).collect();
        by_name.extend(past::merged_locally(history, name, self.trunk_name)?);
        let mut candidates: Vec<_> =
            recorded.described.iter().map(|patches| (&patches.tip, Some(*patches))).collect();
        for commit in &by_name {
            // Names are used again, so a name only confirms a commit that follows from the branch as it was seen.
            if history.is_ancestor(tip, commit)? {
                candidates.push((commit, None));
            }
        }
        for &commit in &recorded.receipts {
            if history.commit(commit)?.is_some() && !history.is_ancestor(commit, target)? {
                candidates.push((commit, None));
            }
        }
        for (commit, patches) in candidates {
            let is_old = history.commit(commit)?.is_some() && history.is_ancestor(commit, tip)?;
            let mut is_new = !is_old && has_arrived(history, commit, patches, target)?;
            for earlier in &earlier_targets {
                is_new = is_new && !has_arrived(history, commit, patches, earlier)?;
            }
            if is_new {
                return Ok(Some(commit.clone()));
            }
        }
        Ok(None)
    }
}
