//! Observes the branches that work can land on, and has `domain::work::target` say which one a branch is bound for.

use serde::{Deserialize, Serialize};

use crate::domain::board::recorded::RemoteRefs;
use crate::domain::facts::{BoardView, Trunk};
use crate::domain::policy::Policy;
use crate::domain::work::target::{self, Bases, FarBehind, Question, Resolver};
use crate::domain::work::{Answer, History, Target};
use crate::domain::{BranchName, CommitId, fingerprint};
use crate::host::cache::Cache;
use crate::host::git::distance::Distance;
use crate::host::git::{Head, ReflogMark, Repo};
use crate::host::identity;
use crate::host::remote::Remotes;

/// Where a branch is bound.
#[derive(Debug, Clone, Default)]
pub struct Bound {
    pub target: Target,
    /// The tip of the target, or of the trunk if the target is unknown.
    pub tip: Option<CommitId>,
    /// Whether the target is a branch that the remote lacks.
    pub is_private: bool,
}

/// The commit that a target is at, and the target's name as git takes it.
#[derive(Debug, Clone, PartialEq)]
pub struct TargetTip {
    pub commit: CommitId,
    pub label: String,
}

/// Whether an earlier answer about the checkout may be used, if the branch has only gained commits since.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Recall {
    Allowed,
    Afresh,
}

#[derive(Serialize, Deserialize)]
struct Remembered {
    target: Target,
    reflog: ReflogMark,
    trunk: CommitId,
    was_far_behind: bool,
}

/// All that a target depends on, as one command has observed it.
pub struct Targets<'a> {
    pub repo: &'a Repo,
    pub remotes: &'a Remotes<'a>,
    pub policy: &'a Policy,
    pub view: &'a BoardView,
    pub trunk: Option<&'a Trunk>,
    /// Whether the remote has answered this very command.
    pub is_fresh: bool,
}

impl Targets<'_> {
    /// Returns the target of the trunk or of an exempt branch, which is itself. `None` for any other branch.
    pub fn of_base(&self, name: &BranchName) -> Option<Target> {
        match self.trunk {
            Some(trunk) => target::of_base(name, &trunk.branch, &self.policy.trunk.exempt),
            None if Trunk::USUAL.contains(&name.as_str()) => Some(Target::Trunk),
            None => target::of_base(name, &BranchName::default(), &self.policy.trunk.exempt),
        }
    }

    /// Returns the bases that the remote's `listing` has. `None` while there is no trunk.
    pub fn listed_bases(&self, listing: &RemoteRefs) -> Option<Bases> {
        let trunk = self.trunk?;
        let exempt = listing.heads.iter().filter(|(name, _)| self.is_exempt(name));
        let exempt = exempt.map(|(name, tip)| (name.clone(), tip.clone())).collect();
        Some(Bases { trunk_name: trunk.branch.clone(), trunk: trunk.tip.clone()?, exempt })
    }

    pub fn is_exempt(&self, name: &BranchName) -> bool {
        matches!(self.of_base(name), Some(Target::Branch(_)))
    }

    /// Returns all the bases that a branch of this clone may have been cut from. `None` while there is no trunk.
    pub fn bases(&self) -> Answer<Option<Bases>> {
        let Some(mut bases) = self.listed_bases(&self.remotes.refs()?) else { return Ok(None) };
        let exempt = &mut bases.exempt;
        let (local, tracking) = self.repo.branches_and_tracking(self.remotes.trunk.remote())?;
        // Until a tip is fetched, the user's own copy of the branch stands in for it.
        for (name, _) in self.repo.lacking(exempt.clone(), |(_, tip)| tip) {
            exempt.extend(tracking.get(&name).map(|tip| (name.clone(), tip.clone())));
        }
        // The user may have fetched one since the remote's last answer, or made one and not pushed it.
        let mut others = if self.is_fresh { Vec::new() } else { Vec::from_iter(tracking) };
        for (name, tip) in local.into_iter().filter(|(name, _)| self.is_exempt(name)) {
            if self.repo.upstream(&name)?.is_none_or(|pulled| !pulled.ends_with(name.as_str())) {
                others.push((name, tip));
            }
        }
        for (name, tip) in others.into_iter().filter(|(name, _)| self.is_exempt(name)) {
            exempt.entry(name).or_insert(tip);
        }
        Ok(Some(bases))
    }

    pub fn resolver<'r>(&'r self, bases: &'r Bases, tips: Vec<&'r CommitId>) -> Resolver<'r> {
        Resolver::new(
            self.repo,
            bases,
            &self.policy.trunk.exempt,
            &self.view.board.work,
            &self.remotes.clone,
            tips,
        )
    }

    /// Returns where the local branch `name`, or a commit on no branch, is bound.
    pub fn of_local(&self, name: Option<&BranchName>, tip: &CommitId) -> Answer<Bound> {
        self.bound(
            self.resolve(Question { name, tip, is_local: true, far_behind: None }, self.is_far_behind(tip)?)?,
        )
    }

    /// Returns where a branch that is only compared or awaited is bound. It is never taken for a release branch.
    pub fn of_other(&self, name: &BranchName, tip: &CommitId, is_local: bool) -> Answer<Bound> {
        self.bound(self.resolve(Question { name: Some(name), tip, is_local, far_behind: None }, false)?)
    }

    /// Returns where the checkout is bound. `branch` is the one that is checked out, or that is being rebased.
    pub fn of_checkout(&self, head: &Head, branch: Option<&BranchName>, recall: Recall) -> Answer<Bound> {
        let itself = branch.and_then(|branch| self.of_base(branch));
        let (None, Some(tip), Some(trunk)) =
            (&itself, &head.commit, self.trunk.and_then(|trunk| trunk.tip.as_ref()))
        else {
            return self.bound(itself.unwrap_or_default());
        };
        let records = self.view.board.work.iter().filter(|work| work.clone != self.remotes.clone);
        let namesakes = records.filter(|work| branch.is_some_and(|branch| work.is_called(branch)));
        let grounds =
            (branch, self.policy.trunk.exempt.patterns(), Vec::from_iter(namesakes.map(|work| &work.target)));
        let key = fingerprint((grounds, self.policy.trunk.max_behind)).to_string();
        let mut cache: Cache<Remembered> =
            Cache::open(&self.repo.state, &format!("target-{}", identity::worktree_key(self.repo)), 512);
        let remembered = cache.get(&key).filter(|remembered| {
            recall == Recall::Allowed
                && self.repo.has_only_committed_since(head.branch.as_ref(), &remembered.reflog)
        });
        let is_far_behind = match &remembered {
            Some(remembered) if remembered.trunk == *trunk => remembered.was_far_behind,
            _ => self.is_far_behind(tip)?,
        };
        let recalled = remembered.as_ref().filter(|remembered| remembered.was_far_behind == is_far_behind);
        let bound = match recalled.map(|remembered| self.bound(remembered.target.clone())).transpose()? {
            Some(bound) if bound.tip.is_some() && recalled.is_some_and(|old| old.trunk == *trunk) => {
                return Ok(bound);
            }
            Some(bound) if bound.tip.is_some() => bound,
            _ => self.bound(self.resolve(
                Question { name: branch, tip, is_local: true, far_behind: None },
                is_far_behind,
            )?)?,
        };
        if let Some(reflog) = self.repo.reflog_mark(head.branch.as_ref()) {
            let target = bound.target.clone();
            cache.put(
                &key,
                Remembered { target, reflog, trunk: trunk.clone(), was_far_behind: is_far_behind },
            );
        }
        Ok(bound)
    }

    fn resolve(&self, question: Question, is_far_behind: bool) -> Answer<Target> {
        if let Some(itself) = question.name.and_then(|name| self.of_base(name)) {
            return Ok(itself);
        }
        let Some(bases) = self.bases()? else { return Ok(Target::Trunk) };
        let has_remote = self.remotes.trunk.remote().is_some();
        let listing = (is_far_behind && has_remote).then(|| self.remotes.refs()).transpose()?;
        let far_behind = listing.as_ref().map(|listing| FarBehind {
            max_behind: self.policy.trunk.max_behind,
            remote_branches: &listing.heads,
            email: &self.view.worker.email,
        });
        self.resolver(&bases, vec![question.tip])
            .resolve(Question { far_behind: far_behind.as_ref(), ..question })
    }

    fn is_far_behind(&self, tip: &CommitId) -> Answer<bool> {
        let Some(trunk) = self.trunk.and_then(|trunk| trunk.tip.as_ref()) else { return Ok(false) };
        let max_behind = self.policy.trunk.max_behind;
        let distance = self.repo.distance(&[tip], trunk, max_behind)?;
        Ok(matches!(distance, Distance::Behind(behind) if behind > max_behind))
    }

    /// Returns `target` with its tip.
    pub fn bound(&self, target: Target) -> Answer<Bound> {
        let Target::Branch(name) = &target else {
            return Ok(Bound {
                target,
                tip: self.trunk.and_then(|trunk| trunk.tip.clone()),
                is_private: false,
            });
        };
        let Some(remote) = self.remotes.trunk.remote() else {
            return Ok(Bound { tip: self.repo.branch_tip(name)?, target, is_private: false });
        };
        let mut tip = self.remotes.refs()?.heads.remove(name);
        if tip.is_none() && !self.is_fresh {
            tip = self.repo.commit(&format!("refs/remotes/{remote}/{name}"))?;
        }
        let is_private = tip.is_none();
        if is_private {
            tip = self.repo.branch_tip(name)?;
        }
        Ok(Bound { target, tip, is_private })
    }

    /// Returns `None` if `target` is unknown, or has no commit.
    pub fn tip_of(&self, target: &Target) -> Answer<Option<TargetTip>> {
        if *target == Target::Unknown {
            return Ok(None);
        }
        let bound = self.bound(target.clone())?;
        let label = self.label(&bound);
        Ok(bound.tip.zip(label).map(|(commit, label)| TargetTip { commit, label }))
    }

    /// Returns the target's name as git takes it, such as `origin/develop`.
    pub fn label(&self, bound: &Bound) -> Option<String> {
        match (bound.target.branch(), self.remotes.trunk.remote()) {
            (None, _) => self.trunk.map(Trunk::label),
            (Some(name), Some(remote)) if !bound.is_private => Some(format!("{remote}/{name}")),
            (Some(name), _) => Some(name.to_string()),
        }
    }
}
