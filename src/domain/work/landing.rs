//! When work has landed: by ancestry, by squash or by rebase. Sessions, reviews, `start`, `update` and `await` all
//! ask here. git's word comes first; then what a wait saw earlier, and what the board recorded.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::merges::{merged_name, merges_branch};
use super::reflog::{self, Past};
use super::{Answer, History, Patches, Unanswered};
use crate::domain::{BranchName, CommitId};

/// How many trunk commits are searched for a squash or a rebase.
const SEARCHED: usize = 500;

#[derive(Debug, Clone, PartialEq)]
pub enum Landing {
    /// `work` is the commit that shows the branch's own work, and `trunk` the one of those asked about that has it.
    Landed { work: CommitId, trunk: CommitId },
    /// It has work that the trunk lacks.
    Unlanded,
    /// Nothing shows that it ever had work of its own: a fresh fork, or one that was reset.
    NoOwnWork,
}

impl Landing {
    pub fn work(self) -> Option<CommitId> {
        if let Self::Landed { work, .. } = self { Some(work) } else { None }
    }
}

/// A branch, and all that is known of it besides history.
#[derive(Debug, Default)]
pub struct BranchEvidence<'a> {
    pub name: &'a BranchName,
    pub tip: &'a CommitId,
    pub is_deleted: bool,
    /// The tip as its worker described it. That shows it to be the branch's own, and serves where it was never fetched.
    pub patches: Option<&'a Patches>,
    pub past: Past,
    pub recorded: Recorded<'a>,
    pub watched: Watched,
}

/// What the board says of a branch.
#[derive(Debug, Default)]
pub struct Recorded<'a> {
    /// The tips that were its work, each with its description while that is kept.
    pub tips: Vec<(&'a CommitId, Option<&'a Patches>)>,
    /// The commits on which `finish` passed, with or without work.
    pub receipts: Vec<&'a CommitId>,
    /// Tips that the remote's branch has had since the last push.
    pub later: Vec<&'a CommitId>,
    /// That push was of the present tip.
    pub is_pushed: bool,
    /// What another clone has pushed on top of the present tip. It may never have been fetched.
    pub continued: Option<&'a Patches>,
    /// Some clone has seen the present tip land.
    pub has_landed: bool,
    /// The present tip is the work of the latest session on it.
    pub is_own: bool,
    /// The present tip is another branch's work.
    pub is_borrowed: bool,
}

/// What earlier looks at a branch saw.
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
    /// The last tip that had none. Whatever the trunk does later, that commit is not the branch's work.
    pub vacuous: Option<CommitId>,
}

impl<'a> BranchEvidence<'a> {
    pub fn described(patches: &'a Patches) -> Self {
        Self { tip: &patches.tip, patches: Some(patches), ..Self::default() }
    }

    /// Whether the tip was made on it, or was seen off the trunk.
    pub fn is_own(&self) -> bool {
        self.past.own.is_some() || self.watched.unlanded.as_ref() == Some(self.tip)
    }
}

/// Whether the branch's own work is on one of `trunks`, which are tips of the branch `trunk_name`.
pub fn landing(
    history: &dyn History,
    branch: &BranchEvidence,
    trunk_name: &BranchName,
    trunks: &[&CommitId],
) -> Answer<Landing> {
    let (asked, tip) = (Question { history, branch, trunk_name }, branch.tip);
    let landed = |work: &str, trunk: &str| Ok(Landing::Landed { work: work.into(), trunk: trunk.into() });
    // A branch that was reset is no later form of the work, and none is of commits that it never had.
    for (later, trunk) in
        branch.recorded.later.iter().flat_map(|later| trunks.iter().map(move |trunk| (later, trunk)))
    {
        let is_continued = || history.is_ancestor(tip, later).unwrap_or(false);
        if asked.has_arrived(later, None, trunk)?
            && (branch.recorded.is_pushed && !history.is_ancestor(later, trunk)? || is_continued())
        {
            return landed(tip, trunk);
        }
    }
    for (later, trunk) in
        branch.recorded.continued.iter().flat_map(|later| trunks.iter().map(move |trunk| (later, trunk)))
    {
        if asked.has_arrived(&later.tip, Some(later), trunk)? {
            return landed(tip, trunk);
        }
    }
    if let Some(trunk) =
        trunks.first().filter(|_| branch.recorded.has_landed && branch.past.forked_at.is_none())
    {
        return landed(tip, trunk);
    }
    if branch.patches.is_some() {
        for trunk in trunks {
            if asked.has_arrived(tip, branch.patches, trunk)? {
                return landed(tip, trunk);
            }
        }
        return Ok(Landing::Unlanded);
    }
    let (mut by_history, mut fault) = (Vec::new(), None);
    for trunk in trunks {
        // The other trunk may still tell.
        match asked.by_history(trunk) {
            Ok(landing) => by_history.push(landing),
            Err(error) => fault = Some(error),
        }
    }
    let is_bare = by_history.contains(&Landing::NoOwnWork);
    let is_vacuous = !branch.is_own()
        && (is_bare || branch.watched.vacuous.as_deref() == Some(tip) || asked.is_borrowed()?);
    let mut has_retreated = false;
    for landing in &by_history {
        let Landing::Landed { work, trunk } = landing else { continue };
        if asked.is_retreat(work)? {
            has_retreated = true;
        } else if !is_vacuous
            || asked.merges_of_tip(trunk)?.iter().any(|subject| merges_branch(subject, branch.name))
        {
            return landed(work, trunk);
        }
    }
    // A fast-forward leaves no trace in history, so only those who saw the commits off the trunk can tell.
    let watched = branch.watched.unlanded.as_ref().filter(|_| is_bare || has_retreated);
    let is_recorded =
        is_bare && branch.recorded.is_own && branch.past.forked_at.is_none() && !asked.is_retreat(tip)?;
    for trunk in trunks {
        for work in watched.into_iter().chain(is_recorded.then_some(tip)) {
            if asked.has_arrived(work, None, trunk)? {
                return landed(work, trunk);
            }
        }
        if branch.is_deleted
            && let Some(work) = asked.later_work(trunk)?
        {
            return landed(&work, trunk);
        }
    }
    if is_bare || is_vacuous || has_retreated {
        return Ok(Landing::NoOwnWork);
    }
    // Whoever took the work over has its record, and may have built on this tip.
    for (later, patches) in branch.recorded.tips.iter().filter(|_| !branch.recorded.is_own) {
        if *later != tip && history.is_ancestor(tip, later) == Ok(true) {
            for trunk in trunks {
                if asked.has_arrived(later, *patches, trunk)? {
                    return landed(tip, trunk);
                }
            }
        }
    }
    fault.map_or(Ok(Landing::Unlanded), Err)
}

struct Question<'a> {
    history: &'a dyn History,
    branch: &'a BranchEvidence<'a>,
    trunk_name: &'a BranchName,
}

impl Question<'_> {
    fn by_history(&self, trunk: &CommitId) -> Answer<Landing> {
        let (history, BranchEvidence { name, tip, past, .. }) = (self.history, self.branch);
        let landed = |work: &str| Landing::Landed { work: work.into(), trunk: trunk.to_owned() };
        let Some(base) = history.merge_base(tip, trunk)? else {
            let cause = "this shallow clone lacks their common history; `git fetch --unshallow` brings it";
            return if history.is_shallow() {
                Err(Unanswered(cause.to_owned()))
            } else {
                Ok(Landing::Unlanded)
            };
        };
        if base != **tip && history.tree_of(&base)? != history.tree_of(tip)? {
            return Ok(match base != *trunk && self.has_arrived(tip, None, trunk)? {
                true if self.has_only_followed()? => Landing::NoOwnWork,
                true => landed(tip),
                false => Landing::Unlanded,
            });
        }
        if let Some(own) = &past.own
            && self.has_arrived(own, None, trunk)?
        {
            return Ok(landed(own));
        }
        if base != **tip {
            return Ok(Landing::Unlanded);
        }
        let subjects = self.merges_of_tip(trunk)?;
        // A merge that names another branch landed that one.
        let was_merged = subjects.iter().any(|subject| merges_branch(subject, name))
            || subjects.iter().any(|subject| merged_name(subject).is_none()) && !self.has_only_followed()?;
        Ok(if was_merged { landed(tip) } else { Landing::NoOwnWork })
    }

    /// Whether the trunk has the commit, or the change that it makes.
    fn has_arrived(&self, commit: &CommitId, described: Option<&Patches>, trunk: &CommitId) -> Answer<bool> {
        let history = self.history;
        if described.is_some_and(|patches| patches.base == *trunk) {
            return Ok(false);
        }
        let is_here = history.commit(commit)?.is_some();
        // `None` if they conflict.
        let adds_to = |onto: &CommitId| {
            history
                .try_merge(onto, commit, false)
                .map(|merge| merge.conflicts.is_empty().then_some(!merge.changes.is_empty()))
        };
        if is_here && history.is_ancestor(commit, trunk)? {
            return Ok(true);
        }
        let found = if is_here { Patches::of(history, commit, trunk)? } else { None };
        if found.as_ref().is_some_and(|found| found.patch.is_some()) && adds_to(trunk)? == Some(false) {
            return Ok(true);
        }
        // If the trunk has since changed the same lines, only the patches tell.
        let Some(Patches { base, patch: Some(whole), commits, .. }) = found.as_ref().or(described) else {
            return Ok(false);
        };
        if history.commit(base)?.is_none() {
            return Ok(false);
        }
        let on_trunk = history.patch_ids(&history.commits_beyond(&[trunk], &[base], SEARCHED)?)?;
        let times = |id: &String| on_trunk.iter().filter(|(_, other)| other == id).count();
        let is_replayed = |id: &String| times(id) >= commits.iter().filter(|other| *other == id).count();
        let rebase =
            on_trunk.iter().find(|(_, id)| commits.contains(id)).filter(|_| commits.iter().all(is_replayed));
        let mut candidates = on_trunk.iter().filter(|(_, id)| id == whole).chain(rebase);
        // A patch id does not say where in a file the lines went. With the commit at hand, a merge does.
        Ok(candidates.any(|(candidate, _)| !is_here || adds_to(candidate) != Ok(Some(true))))
    }

    fn has_only_followed(&self) -> Answer<bool> {
        self.branch.past.has_only_followed(self.history, self.branch.name, self.branch.tip, self.trunk_name)
    }

    /// Whether it is a fresh fork of another branch, whose landing is not this one's.
    fn is_borrowed(&self) -> Answer<bool> {
        let BranchEvidence { name, tip, past, recorded, .. } = self.branch;
        Ok(self.has_only_followed()?
            || match past.forked_at {
                Some(_) => reflog::was_made_on_another(self.history, tip, name)?,
                None => recorded.is_borrowed,
            })
    }

    /// Whether the branch has dropped what was seen, as to redo a commit, and is back at `work` that had landed before.
    fn is_retreat(&self, work: &CommitId) -> Answer<bool> {
        let BranchEvidence { tip, watched, .. } = self.branch;
        for trunk in watched.trunks_without.iter().filter(|_| watched.unlanded.as_deref() != Some(tip)) {
            if self.has_arrived(work, None, trunk)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The subjects of the trunk's merges that brought the tip in. A merge of the trunk into a branch, which later
    /// became the trunk, has an old trunk commit as its second parent, and every fresh fork of that would pass.
    fn merges_of_tip(&self, trunk: &CommitId) -> Answer<Vec<String>> {
        let tip = self.branch.tip;
        let mut merges = self.history.merges(trunk, &[tip])?;
        merges.retain(|(merged, _)| merged.iter().any(|parent| parent == tip));
        if !merges.is_empty() && reflog::was_trunk(self.history, tip, self.trunk_name)? {
            merges.clear();
        }
        Ok(merges.into_iter().map(|(_, subject)| subject).collect())
    }

    /// Between two looks a branch may gain commits, land and be deleted. What it left behind then counts, if it
    /// is later than the last tip seen and was not on the trunk by then.
    fn later_work(&self, trunk: &CommitId) -> Answer<Option<CommitId>> {
        let (history, BranchEvidence { name, tip, recorded, watched, .. }) = (self.history, self.branch);
        let baseline: Vec<&CommitId> =
            watched.baseline.values().flatten().chain(&watched.trunks_then).collect();
        let by_name =
            history.merges(trunk, &baseline)?.into_iter().find(|(_, subject)| merges_branch(subject, name));
        let merged = [
            reflog::merged_locally(history, name, self.trunk_name)?,
            by_name.and_then(|(parents, _)| parents.into_iter().next()),
        ];
        let mut traces = recorded.tips.clone();
        traces.extend(merged.iter().flatten().map(|commit| (commit, None)));
        for &commit in &recorded.receipts {
            if history.commit(commit)?.is_some() && !history.is_ancestor(commit, trunk)? {
                traces.push((commit, None));
            }
        }
        for (commit, patches) in traces {
            let is_old = history.commit(commit)?.is_some() && history.is_ancestor(commit, tip)?;
            let mut is_news = !is_old && self.has_arrived(commit, patches, trunk)?;
            for before in &baseline {
                is_news = is_news && !self.has_arrived(commit, patches, before)?;
            }
            if is_news {
                return Ok(Some(commit.clone()));
            }
        }
        Ok(None)
    }
}

/// The newest commits of `ours` that `theirs` has in another form, as a stacked branch's parent after its squash.
/// `later` are the tips of branches that have some of its commits, and may have landed with more. Of the
/// `described` branches, only their patch ids show that.
pub fn landed_commits(
    history: &dyn History,
    ours: &CommitId,
    theirs: &CommitId,
    later: &[CommitId],
    described: &[&Patches],
) -> Answer<Vec<CommitId>> {
    const SEARCHED: usize = 100;
    let Some(base) = history.merge_base(ours, theirs)? else { return Ok(Vec::new()) };
    let arrived: std::collections::HashSet<_> =
        history.changes_between(&base, theirs)?.into_iter().map(|file| file.path).collect();
    let (mut landed, own) = (Vec::<CommitId>::new(), history.commits_beyond(&[ours], &[theirs], SEARCHED)?);
    for commit in own.iter().cloned() {
        let may_have = history
            .changes_in(std::slice::from_ref(&commit))?
            .iter()
            .all(|file| arrived.contains(&file.path));
        if may_have && !landed.iter().any(|later| history.is_ancestor(&commit, later) == Ok(true)) {
            let patches = Patches { tip: commit, ..Patches::default() };
            landed.extend(
                landing(history, &BranchEvidence::described(&patches), &BranchName::default(), &[theirs])
                    .ok()
                    .and_then(Landing::work),
            );
        }
    }
    let mut relatives = Vec::new();
    for tip in later {
        let shared =
            history.merge_base(ours, tip)?.filter(|shared| history.is_ancestor(shared, theirs) == Ok(false));
        relatives.extend(shared.map(|shared| (shared, Patches { tip: tip.clone(), ..Patches::default() })));
    }
    let ids: BTreeMap<CommitId, String> =
        if described.is_empty() { BTreeMap::new() } else { history.patch_ids(&own)?.into_iter().collect() };
    for &patches in described {
        let shared = own
            .iter()
            .rev()
            .take_while(|commit| ids.get(*commit).is_some_and(|id| patches.commits.contains(id)));
        relatives.extend(shared.last().map(|shared| (shared.clone(), patches.clone())));
    }
    for (shared, patches) in relatives {
        if !landed.iter().any(|known| history.is_ancestor(&shared, known) == Ok(true))
            && landing(history, &BranchEvidence::described(&patches), &BranchName::default(), &[theirs])
                .is_ok_and(|found| found.work().is_some())
        {
            landed.insert(0, shared);
        }
    }
    Ok(landed)
}
