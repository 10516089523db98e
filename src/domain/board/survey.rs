//! Finds out what has become of recorded work, since most people never run `finish` and no hook runs at a merge.
//!
//! Only work has a lifecycle here. A session closes when its work ends, which `ending` sees to.

use std::collections::{BTreeMap, HashSet};

use super::document::Item;
use super::recorded::RemoteRefs;
use super::{Board, Terms, Worker};
use crate::domain::change::FileChange;
use crate::domain::path::RepoPath;
use crate::domain::work::details::summary;
use crate::domain::work::landing::{self, BranchEvidence, Sequel, Watched};
use crate::domain::work::past::{self, Past};
use crate::domain::work::target::Bases;
use crate::domain::work::{
    Answer, Details, Ending, History, Kind, Landing, Patches, Place, Push, Stage, Work, identity,
};
use crate::domain::{BranchName, CommitId, fingerprint};

/// Where a clone's refs and worktrees stand.
#[derive(Debug)]
pub struct CloneState {
    pub bases: Bases,
    pub local: BTreeMap<BranchName, CommitId>,
    pub remote: RemoteRefs,
    /// The user's own copy of the remote's branches, which a push moves.
    pub tracking: BTreeMap<BranchName, CommitId>,
    /// This checkout's commit, if its HEAD is detached.
    pub detached: Option<CommitId>,
    /// The ids of the worktrees that exist.
    pub worktrees: HashSet<String>,
}

/// What has become of a piece of work.
#[derive(Debug, Clone, PartialEq)]
pub enum Fate {
    Ended(Ending),
    Renamed(BranchName),
}

/// One clone's view of the recorded work.
pub struct Survey<'a> {
    pub history: &'a dyn History,
    pub state: &'a CloneState,
    pub board: &'a Board,
    pub terms: &'a Terms,
    pub worker: &'a Worker,
}

impl Survey<'_> {
    /// Returns a number that changes with all that the fate of `work` depends on, besides the trunk and history.
    pub fn key(&self, work: &Work) -> u64 {
        let CloneState { bases, local, remote, detached, worktrees, .. } = self.state;
        let own_state = self.is_own(work).then(|| {
            let has_worktree = matches!(work.place(), Some(Place::Detached(id)) if worktrees.contains(&id));
            let tips = self.local_tip(work).map(|tip| (tip, self.local_trunk()));
            // Other branches matter only once its own has gone, and the work may have moved to one of them.
            let others = tips.is_none().then_some((local, detached));
            (tips, others, has_worktree, self.board.is_in_hand(work), &self.terms.only_clone)
        });
        let vanished = work.pushed_tip().map(|tip| (remote.vanished.get(tip), self.is_on_a_topic(tip)));
        let target = work.target.branch().map(|name| bases.exempt.get(name));
        fingerprint((own_state, vanished, target, format!("{work:?} {:?}", remote.sequel(work))))
    }

    /// As `key`, for a review.
    pub fn review_key(&self, review: &Item, branch: &BranchName) -> u64 {
        let CloneState { local, remote, .. } = self.state;
        fingerprint((&review.id, &review.tip, remote.heads.get(branch), local.contains_key(branch)))
    }

    fn is_own(&self, work: &Work) -> bool {
        work.clone == self.worker.clone
    }

    fn local_tip(&self, work: &Work) -> Option<&CommitId> {
        match work.place().filter(|_| self.is_own(work))? {
            Place::Branch(name) => self.state.local.get(&name),
            Place::Detached(worktree) => {
                self.state.detached.as_ref().filter(|_| worktree == self.worker.worktree)
            }
        }
    }

    /// Returns the details of this clone's `work` with a push that has reached the remote since they were written.
    /// No hook runs after a push, and none at all with `--no-verify`.
    pub fn arrived_push(&self, work: &Work) -> Answer<Option<Details>> {
        let CloneState { bases, remote, tracking, .. } = self.state;
        let mut details = Details::of(work);
        let name = details.pushing_as.as_ref().or(work.remote_branch()).cloned();
        let (Some(name), Some(base)) = (name, bases.tip(&work.target)) else { return Ok(None) };
        if !work.can_go_on() || work.is_abandoned() || !work.has_commits() || bases.has(&name) {
            return Ok(None);
        }
        let is_there = |tip: &&CommitId| {
            remote.heads.get(&name) == Some(tip) || work.stage.is_live() && tracking.get(&name) == Some(tip)
        };
        let Some(tip) = self.local_tip(work).into_iter().chain(work.tip()).find(is_there) else {
            return Ok(None);
        };
        let is_known =
            work.pushed.as_ref().is_some_and(|push| push.branch == name && push.patches.tip == *tip);
        if is_known && (work.stage.is_live() || remote.vanished.contains_key(tip)) {
            return Ok(None);
        }
        if work.tip() != Some(tip) {
            let Some(patches) = Patches::of(self.history, tip, base)? else { return Ok(None) };
            details.describe(patches);
        }
        let Some(patches) = details.described.clone() else { return Ok(None) };
        let files = self.history.changes_between(&patches.base, tip)?;
        details.pushed_paths = summary(files.iter().flat_map(FileChange::paths).cloned());
        details.add_paths(details.pushed_paths.clone(), Vec::new());
        if !details.is_ahead {
            details.paths_on_remote.clear();
        }
        details.pushed = Some(Push { branch: name, patches });
        Ok(Some(details))
    }

    /// Returns the commits that this clone has on top of another clone's `work`, if they are on the remote.
    pub fn continuation(&self, work: &Work) -> Answer<Option<Patches>> {
        let CloneState { bases, local, tracking, .. } = self.state;
        let (Some(push), Some(base)) = (&work.pushed, bases.tip(&work.target)) else { return Ok(None) };
        let Some(tip) = tracking.get(&push.branch) else { return Ok(None) };
        let known = [Some(&push.patches), work.continued.as_ref()];
        if !work.stage.is_live() || local.values().all(|own| own != tip) {
            return Ok(None);
        }
        for known in known.into_iter().flatten().map(|patches| &patches.tip) {
            if known == tip
                || self.history.commit(known)?.is_none()
                || !self.history.is_ancestor(known, tip)?
            {
                return Ok(None);
            }
        }
        Patches::of(self.history, tip, base)
    }

    /// Another clone's work that is still on the remote can end only by landing, and that changes some of its files on
    /// the trunk. Returns those files, and a commit of the trunk that lacks the work.
    pub fn files_that_must_change<'w>(&self, work: &'w Work) -> Option<(&'w [RepoPath], &'w CommitId)> {
        let remote = &self.state.remote;
        let patches = work.patches().filter(|patches| patches.patch.is_some())?;
        // Whoever went on with it may have moved it to other files.
        let is_as_recorded = work.continued.is_none()
            && remote.later_tips(work).is_empty()
            && !remote.vanished.contains_key(&patches.tip);
        let is_for_trunk = work.target.branch().is_none();
        (!self.is_own(work) && is_for_trunk && is_as_recorded && !work.paths.is_empty())
            .then_some((&work.paths, &patches.base))
    }

    /// Returns what has become of `work`. `None` if it goes on as it is.
    pub fn fate(&self, work: &Work) -> Answer<Option<Fate>> {
        let Some(base) = self.state.bases.tip(&work.target) else { return Ok(None) };
        let local_tip = self.local_tip(work);
        let name = work.place().and_then(|place| place.branch().cloned()).filter(|_| self.is_own(work));
        match (&name, local_tip) {
            (Some(name), Some(_)) => {
                if let Some(ending) = self.end_of_local_branch(work, name, base)? {
                    return Ok(Some(Fate::Ended(ending)));
                }
            }
            (Some(name), None) if work.stage.is_live() && work.kind == Kind::Topic => {
                if let Some(new) = identity::renamed_to(self.history, name, work.tip(), &self.state.local)? {
                    return Ok(Some(Fate::Renamed(new)));
                }
            }
            _ => {}
        }
        if self.has_newer_commits(work, local_tip, base)? {
            return Ok(None);
        }
        if let Some(patches) = work.patches()
            && landing::has_landed(self.history, patches, &self.state.remote.sequel(work), base)?
        {
            return Ok(Some(Fate::Ended(Ending::Landed(Some(base.clone())))));
        }
        let ending = match work.pushed_tip() {
            _ if !work.stage.is_live() => None,
            Some(tip) if work.is_pushed() && self.has_vanished(tip) => Some(Ending::Vanished),
            _ if self.is_left(work) => self.end_of_left_work(work, name.as_ref())?,
            _ => None,
        };
        Ok(ending.map(Fate::Ended))
    }

    /// Returns how this clone's `work` ends, by the landing of its local branch `name`.
    fn end_of_local_branch(&self, work: &Work, name: &BranchName, base: &CommitId) -> Answer<Option<Ending>> {
        if !work.has_commits() && (work.kind == Kind::Direct || !work.stage.is_live()) {
            return Ok(None);
        }
        let is_merge_enough = work.kind == Kind::Topic && self.board.is_in_hand(work);
        let local_trunk = self.local_trunk().filter(|_| is_merge_enough && work.target.branch().is_none());
        let targets: Vec<&CommitId> = [base].into_iter().chain(local_trunk).collect();
        let spent = work.details.as_ref().and_then(|details| details.spent.as_ref());
        Ok(match self.landing(name, &targets)? {
            Some(Landing::Landed { work: landed, on }) => match spent {
                Some(spent)
                    if self.history.commit(spent)?.is_some()
                        && self.history.is_ancestor(&landed, spent)? =>
                {
                    None
                }
                _ if on == *base => Some(Ending::Landed(Some(on))),
                _ => Some(Ending::MergedHere),
            },
            // The commits that were made on the trunk have been moved to a branch, or dropped.
            Some(Landing::NoOwnWork) if work.kind == Kind::Direct && work.tip().is_none() => {
                Some(Ending::Unused)
            }
            _ => None,
        })
    }

    /// Whether the work has commits that its record does not describe, so that a landing of the rest does not end it.
    fn has_newer_commits(&self, work: &Work, local_tip: Option<&CommitId>, base: &CommitId) -> Answer<bool> {
        match local_tip {
            _ if self.is_left(work) => Ok(false),
            Some(tip) if !work.is_ahead() && Some(tip) != work.tip() => {
                let known = work.tip().into_iter().chain(self.state.remote.later_tips(work)).chain([base]);
                Ok(!self.history.commits_beyond(&[tip], &known.collect::<Vec<_>>(), 1)?.is_empty())
            }
            _ => Ok(work.is_ahead()),
        }
    }

    /// Whether `work` is this clone's, and its branch or its detached HEAD is no more.
    fn is_left(&self, work: &Work) -> bool {
        match work.place() {
            _ if !self.is_own(work) => false,
            // It was handed over, and has not been checked out here yet.
            _ if work.details.is_none() && work.pushed.is_some() => false,
            Some(Place::Detached(worktree)) if worktree != self.worker.worktree => {
                !self.state.worktrees.contains(&worktree)
            }
            _ => self.local_tip(work).is_none(),
        }
    }

    fn end_of_left_work(&self, work: &Work, name: Option<&BranchName>) -> Answer<Option<Ending>> {
        if work.pushed.is_some() || self.is_on_a_local_branch(work.tip())? {
            return Ok(
                (work.kind == Kind::Topic && self.board.is_in_hand(work)).then_some(Ending::DeletedHere)
            );
        }
        let was_misnamed = match name {
            Some(name) if !work.has_commits() => {
                past::only_passed_through(self.history, name, &self.state.bases.trunk_name)?
            }
            _ => false,
        };
        // Commits on a detached HEAD go on as the work of the branch that is made for them.
        Ok(Some(if was_misnamed || work.kind != Kind::Topic {
            Ending::Unused
        } else {
            Ending::BranchDeleted
        }))
    }

    fn has_vanished(&self, tip: &CommitId) -> bool {
        self.state.remote.vanished.contains_key(tip) && !self.is_on_a_topic(tip)
    }

    /// Whether a branch of the remote that is no base stands at `tip`, as one does that was renamed there.
    fn is_on_a_topic(&self, tip: &CommitId) -> bool {
        self.state.remote.heads.iter().any(|(name, at)| at == tip && !self.state.bases.has(name))
    }

    /// Whether a local branch, or this checkout's detached HEAD, has `commit`.
    fn is_on_a_local_branch(&self, commit: Option<&CommitId>) -> Answer<bool> {
        let Some(commit) = commit else { return Ok(false) };
        let tips: Vec<&CommitId> = self.state.local.values().chain(&self.state.detached).collect();
        Ok(self.history.commit(commit)?.is_some()
            && self.history.commits_beyond(&[commit], &tips, 1)?.is_empty())
    }

    /// Returns the landed work that a forced push has removed from its target.
    pub fn unlanded_again(&self) -> Answer<Vec<&Work>> {
        let mut by_base: BTreeMap<&CommitId, Vec<(&CommitId, &Work)>> = BTreeMap::new();
        for work in self.board.work.iter().filter(|work| work.stage == Stage::Landed) {
            if let (Some(Ending::Landed(Some(seen_at))), Some(base)) =
                (&work.ending, self.state.bases.tip(&work.target))
                && seen_at != base
            {
                by_base.entry(base).or_default().push((seen_at, work));
            }
        }
        let mut unlanded = Vec::new();
        for (base, landed) in by_base {
            let seen_at: Vec<&CommitId> = landed.iter().map(|(commit, _)| *commit).collect();
            let removed = self.history.parents_beyond(&seen_at, &[base])?;
            for (_, work) in landed.into_iter().filter(|(commit, _)| removed.contains_key(*commit)) {
                if let Some(patches) = work.patches()
                    && !landing::has_landed(self.history, patches, &self.state.remote.sequel(work), base)?
                {
                    unlanded.push(work);
                }
            }
        }
        Ok(unlanded)
    }

    /// Whether the `branch` of a review that has no record of work has landed or gone.
    pub fn is_review_over(&self, review: &Item, branch: &BranchName) -> Answer<bool> {
        let CloneState { bases, local, remote, .. } = self.state;
        if let Some(asked_about) = &review.tip {
            let tip = remote.heads.get(branch).unwrap_or(asked_about);
            let patches = Patches { tip: tip.clone(), ..Patches::default() };
            let sequel = Sequel { requests: remote.requests_at(tip), ..Sequel::default() };
            if landing::has_landed(self.history, &patches, &sequel, &bases.trunk)? {
                return Ok(true);
            }
        }
        let can_tell = review.clone == self.worker.clone && self.terms.only_clone.is_none();
        Ok(can_tell && !remote.heads.contains_key(branch) && !local.contains_key(branch))
    }

    /// Returns whether the local branch `name` has landed on one of `targets`. `None` if there is no such branch.
    pub fn landing(&self, name: &BranchName, targets: &[&CommitId]) -> Answer<Option<Landing>> {
        let CloneState { bases, local, remote, .. } = self.state;
        let Some(tip) = local.get(name) else { return Ok(None) };
        let branch = BranchEvidence {
            name,
            tip,
            is_deleted: false,
            past: Past::of(self.history, name, &bases.trunk_name)?,
            recorded: self.board.recorded(name, tip, remote, self.terms),
            watched: Watched::default(),
        };
        landing::landing(self.history, &branch, &bases.trunk_name, targets).map(Some)
    }

    /// Returns the tip of the local trunk, if that differs from the remote's.
    pub fn local_trunk(&self) -> Option<&CommitId> {
        let Bases { trunk_name, trunk, .. } = &self.state.bases;
        self.state.local.get(trunk_name).filter(|local| *local != trunk)
    }
}
