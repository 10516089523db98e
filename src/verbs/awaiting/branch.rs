//! Finds the awaited branch's tip, and the receipt for it.

use super::look::AwaitedRefs;
use crate::domain::awaiting::sight::{BranchSight, Gate, Progress, Role, SubjectSight, TrunkSight};
use crate::domain::awaiting::{Condition, Memory, Tip};
use crate::domain::board::document::Receipt;
use crate::domain::rules::cannot_await::{self, Absence};
use crate::domain::work::History;
use crate::domain::work::landing::{BranchEvidence, landing};
use crate::domain::work::past::Past;
use crate::domain::work::{Answer, Landing};
use crate::domain::work::{Stage, Work};
use crate::domain::{BranchName, CommitId};
use crate::verbs::shared::workspace::Workspace;

pub(super) struct AwaitedBranch<'s> {
    pub workspace: &'s Workspace<'s>,
    pub name: &'s BranchName,
    pub refs: &'s AwaitedRefs,
    /// The remote's branches at its last answer, which may be unverified.
    pub listed: &'s crate::host::remote::RemoteRefs,
    /// The awaited one among them, and whether this clone has its commits.
    pub remote: &'s Option<(CommitId, bool)>,
    pub condition: &'s Condition,
    pub memory: &'s Memory,
}

impl AwaitedBranch<'_> {
    /// All that `subject` depends on, besides history, which does not change.
    pub fn grounds(&self) -> String {
        let view = &self.workspace.view;
        format!(
            "{:?}",
            (
                self.refs,
                self.remote,
                self.memory,
                &view.board.receipts,
                &view.board.work,
                (&self.listed.vanished, &self.listed.requests),
                view.answer.reason()
            )
        )
    }

    pub fn subject(&self) -> anyhow::Result<SubjectSight> {
        let (repo, name) = (self.workspace.repo, self.name);
        let past = if self.refs.local.is_some() {
            Past::of(repo, name, &self.refs.trunk_name)?
        } else {
            Past::default()
        };
        let is_worked_here = self.refs.local.is_some()
            && (past.own.is_some() || self.records().any(|work| work.clone == self.workspace.remotes.clone));
        let live = self.live_tip(is_worked_here, past.is_copy)?;
        let needs_remote = match &live {
            Some(tip) => !tip.is_local,
            None => self.memory.tip.as_ref().is_none_or(|kept| !kept.is_local),
        };
        if let Some(doubt) = self.refs.doubt.as_ref().filter(|_| needs_remote && self.has_remote()) {
            return Ok(SubjectSight::Unverified(format!("the remote's {name} is unverified: {doubt}")));
        }
        if live.is_some() && needs_remote && self.remote.as_ref().is_some_and(|(_, is_here)| !is_here) {
            return Ok(SubjectSight::Unverified(format!("the commits of {name} have not been fetched yet")));
        }
        let (tip, is_deleted) = match (live, self.memory.tip.clone()) {
            (Some(live), Some(kept)) if self.is_remnant(&live, &kept)? => (kept, true),
            (Some(live), _) => (live, false),
            (None, Some(kept)) => (kept, true),
            (None, None) => return self.only_recorded(),
        };
        let past = if self.refs.local.as_ref() == Some(&tip.commit) { past } else { Past::default() };
        let progress = self
            .progress(&tip, is_deleted, &past)
            .unwrap_or_else(|fault| Progress::Unverified(fault.to_string()));
        if let (Condition::Landed(_), Progress::Unlanded { .. }) = (self.condition, &progress)
            && let Some(work) = self.gone_work(&tip, is_deleted)
        {
            return Ok(SubjectSight::Refused(Box::new(cannot_await::gone(work))));
        }
        let gate = self.gate(&tip, &past, &progress);
        Ok(SubjectSight::Branch(BranchSight { tip, is_deleted, progress, gate }))
    }

    /// Returns the record that says that the work at `tip` will not land, unless somebody has gone on with it.
    fn gone_work(&self, tip: &Tip, is_deleted: bool) -> Option<&Work> {
        if self.refs.doubt.is_some() || self.records().any(|work| work.stage.is_live()) {
            return None;
        }
        let is_gone = |work: &&Work| work.stage == Stage::Gone && (is_deleted || work.is_abandoned());
        self.records().filter(is_gone).find(|work| work.tip() == Some(&tip.commit))
    }

    fn has_remote(&self) -> bool {
        self.workspace.remotes.trunk.remote().is_some()
    }

    /// A branch that is neither here nor on the remote may have landed before the wait began.
    fn only_recorded(&self) -> anyhow::Result<SubjectSight> {
        let commit =
            self.record().and_then(|work| work.tip().filter(|_| !work.is_ahead() || !work.stage.is_live()));
        if let (Some(commit), Condition::Landed(_)) = (commit, self.condition) {
            let tip = Tip { commit: commit.clone(), is_local: false };
            let progress = self
                .progress(&tip, true, &Past::default())
                .unwrap_or_else(|fault| Progress::Unverified(fault.to_string()));
            if matches!(progress, Progress::Landed(_)) {
                return Ok(SubjectSight::Branch(BranchSight {
                    tip,
                    is_deleted: true,
                    progress,
                    gate: Gate::NoReceipt,
                }));
            }
        }
        Ok(SubjectSight::Refused(Box::new(cannot_await::missing(self.condition, &self.absence()?))))
    }

    /// Returns the board's latest record of the branch.
    fn record(&self) -> Option<&Work> {
        let named = self.workspace.view.board.work.iter().filter(|work| work.is_called(self.name));
        named.max_by_key(|work| (work.has_commits(), work.at))
    }

    /// Returns the verified records of the branch.
    fn records(&self) -> impl Iterator<Item = &Work> {
        let view = &self.workspace.view;
        view.board.work.iter().filter(|work| work.is_called(self.name) && view.terms.vouches_for(&work.clone))
    }

    fn receipts(&self) -> impl DoubleEndedIterator<Item = &Receipt> {
        let view = &self.workspace.view;
        view.board.receipts.iter().filter(|receipt| view.terms.vouches_for(&receipt.clone))
    }

    fn progress(&self, tip: &Tip, is_deleted: bool, past: &Past) -> Answer<Progress> {
        let (Workspace { repo, view, .. }, AwaitedRefs { trunk_name, trunks, .. }) =
            (self.workspace, self.refs);
        if self.name == trunk_name {
            return Ok(Progress::Unlanded { is_own: false });
        }
        let mut recorded = view.board.recorded(self.name, &tip.commit, self.listed, &view.terms);
        // The board's word is of the branch that the work was bound for, and is taken for the first.
        let role = if self.record().is_some_and(|work| work.target.branch().is_some()) {
            Role::Exempt
        } else {
            Role::Authority
        };
        let mut trunks: Vec<&TrunkSight> = trunks.iter().collect();
        trunks.sort_by_key(|trunk| trunk.role != role);
        if trunks.first().is_none_or(|trunk| trunk.role != role) {
            recorded.landed = None;
        }
        let branch = BranchEvidence {
            name: self.name,
            tip: &tip.commit,
            is_deleted,
            past: past.clone(),
            recorded,
            watched: self.memory.watched.clone(),
        };
        let tips: Vec<&CommitId> = trunks.iter().filter_map(|trunk| trunk.tip.as_ref()).collect();
        Ok(match landing(*repo, &branch, trunk_name, &tips)? {
            Landing::Landed { on: at, .. }
                if let Some(trunk) = trunks.iter().find(|trunk| trunk.tip.as_ref() == Some(&at)) =>
            {
                Progress::Landed((*trunk).clone())
            }
            Landing::NoOwnWork => Progress::NoOwnWork,
            // Until the remote has answered, a fork of a trunk that is newer than ours looks like work.
            _ => Progress::Unlanded {
                is_own: branch.is_own()
                    || !self.refs.is_early
                        && repo.is_off_every_trunk(&tip.commit, trunk_name, self.workspace.trunk_tip())?,
            },
        })
    }

    /// Of the local branch and the remote's, the one that is ahead. If neither is, the local one only when the
    /// work is done in this clone: a copy that somebody once checked out says nothing of the branch today.
    fn live_tip(&self, is_worked_here: bool, is_copy: bool) -> anyhow::Result<Option<Tip>> {
        let repo = self.workspace.repo;
        let tracked = self.refs.tracking.clone().filter(|_| self.refs.doubt.is_some()).map(|tip| (tip, true));
        let (commit, is_local) = match (self.refs.local.clone(), self.remote.clone().or(tracked)) {
            (None, None) => return Ok(None),
            (Some(local), None) => (local, true),
            // An old answer does not bring back a local branch that the wait saw deleted.
            (None, Some(_)) if self.refs.doubt.is_some() => return Ok(None),
            (None, Some((remote, _))) => (remote, false),
            (Some(local), Some((remote, is_here))) => {
                let is_local = match is_here && local != remote {
                    // A mere copy is ahead only by commits that their author has withdrawn.
                    true if repo.is_ancestor(&remote, &local)? => is_worked_here || !is_copy,
                    true if repo.is_ancestor(&local, &remote)? => false,
                    // Commits that this clone has never had may well be on top of its own.
                    _ => is_worked_here && (is_here || self.refs.doubt.is_some()),
                };
                (if is_local { local } else { remote }, is_local)
            }
        };
        Ok(Some(Tip { commit, is_local }))
    }

    /// Whether `live` is only an older copy, left on one side when the branch was deleted on the other.
    fn is_remnant(&self, live: &Tip, kept: &Tip) -> anyhow::Result<bool> {
        let is_gone = if kept.is_local { self.refs.local.is_none() } else { self.remote.is_none() };
        Ok(is_gone
            && live.commit != kept.commit
            && self.workspace.repo.is_ancestor(&live.commit, &kept.commit)?)
    }

    fn gate(&self, tip: &Tip, past: &Past, progress: &Progress) -> Gate {
        let is_named = |receipt: &Receipt| receipt.branch.as_deref() == Some(self.name);
        // A receipt belongs to a commit, whichever branch bears it. A fresh fork has no work of its own for it to vouch for.
        let is_own_work =
            past.own.as_ref() == Some(&tip.commit) || matches!(progress, Progress::Unlanded { .. });
        // The name may be in use again, for a fork at the very commit that it once had.
        let was_entered_after = |work: &Work, receipt: &Receipt| {
            let mut sessions = self.workspace.view.board.sessions.iter();
            work.stage == Stage::Open && work.began > receipt.at
                || sessions.any(|session| {
                    session.is_open() && session.started > receipt.at && session.worked_on.contains(&work.id)
                })
        };
        let is_spent = |receipt: &Receipt| {
            *progress == Progress::NoOwnWork
                && (past.forked_at.is_some_and(|at| at > receipt.at.as_second())
                    || self.records().any(|work| was_entered_after(work, receipt)))
        };
        let mut at_tip = self.receipts().filter(|receipt| receipt.commit == tip.commit && !is_spent(receipt));
        if let Some(receipt) = at_tip.rfind(|receipt| is_named(receipt) || is_own_work) {
            return Gate::Passed(receipt.by.clone());
        }
        let older = self.receipts().rfind(|receipt| is_named(receipt) && receipt.commit != tip.commit);
        match (self.workspace.view.answer.reason(), older) {
            (Some(reason), _) => Gate::Unverified(reason.to_owned()),
            (None, Some(receipt)) => Gate::Outdated(receipt.commit.clone()),
            (None, None) => Gate::NoReceipt,
        }
    }

    fn absence(&self) -> anyhow::Result<Absence> {
        let local = self.workspace.repo.branches()?.into_keys();
        let trace = self.record().map(|work| match work.stage {
            Stage::Gone => format!(
                "the board says that the work of {} on it is gone, and nothing shows that it landed",
                work.by
            ),
            Stage::Landed => {
                format!("the board says that {} finished it, and nothing is left to land", work.by)
            }
            Stage::Open | Stage::InReview => format!("the board says that {} has worked on it", work.by),
        });
        let (remotes, followed) =
            (self.workspace.repo.config()?.remotes(), self.workspace.remotes.trunk.remote());
        let elsewhere =
            self.name.split_once('/').filter(|(remote, _)| remotes.contains(remote)).zip(followed);
        let trace = trace.or(elsewhere.map(|((other, _), followed)| {
            format!(
                "only the branches of the trunk's remote, {followed}, are followed, and not those of {other}"
            )
        }));
        Ok(Absence {
            others: local.chain(self.listed.heads.keys().cloned()).map(String::from).collect(),
            trace,
        })
    }
}
