//! What the board and the remote's listing know of a branch, as evidence of its landing.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Board, Session, Stage, Terms, Work};
use crate::domain::work::landing::Recorded;
use crate::domain::{BranchName, CommitId, ObjectId};

/// The remote's branches and tags at its last answer.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RemoteRefs {
    pub heads: BTreeMap<BranchName, CommitId>,
    /// The value of each tag's ref, not peeled.
    pub tags: BTreeMap<String, ObjectId>,
    /// By the tip that was pushed: work whose branch a later listing lacked, with the tips that continued it.
    pub vanished: BTreeMap<CommitId, Vec<CommitId>>,
}

impl RemoteRefs {
    /// Where a reviewer or the host has taken the work's branch.
    pub fn later_tips(&self, work: &Work) -> Vec<&CommitId> {
        let Some(pushed) = &work.pushed else { return Vec::new() };
        let tips = self
            .heads
            .get(work.remote_branch())
            .into_iter()
            .chain(self.vanished.get(pushed).into_iter().flatten());
        tips.filter(|tip| *tip != pushed).collect()
    }

    /// What has become of the work's recorded tip since.
    pub fn sequel<'a>(&'a self, work: &'a Work) -> Recorded<'a> {
        Recorded {
            later: self.later_tips(work),
            is_pushed: work.is_pushed(),
            continued: work.continued.as_ref().filter(|_| work.is_pushed()),
            ..Recorded::default()
        }
    }
}

impl Board {
    /// What the verified entries say of the branch `name` at `tip`. `remote` holds the remote's branches.
    pub fn recorded<'a>(
        &'a self,
        name: &BranchName,
        tip: &CommitId,
        remote: &'a RemoteRefs,
        terms: &Terms,
    ) -> Recorded<'a> {
        let sessions = || {
            self.sessions.iter().filter(|session| session.has_worked_on(name) && terms.is_certain(session))
        };
        let is_on = |session: &Session, branch: &str| session.branch.as_deref() == Some(branch);
        let has_work = |session: &&Session| {
            is_on(session, name) && session.life.patches().is_none_or(|patches| patches.tip != patches.base)
        };
        let is_at_tip = |session: &&Session| session.life.tip().is_some_and(|own| own == tip);
        let pushers = || self.sessions.iter().filter(is_at_tip);
        let was_pushed_on = |branch: &str| pushers().any(|session| is_on(session, branch));
        // Without a twin or a session of its own, it may be that same branch, pushed under another name.
        let is_another = remote.heads.iter().any(|(twin, at)| at == tip && was_pushed_on(twin))
            || sessions().next().is_some() && pushers().any(|session| !session.has_worked_on(name));
        let receipts = self
            .receipts
            .iter()
            .filter(|receipt| receipt.branch.as_deref() == Some(name) && terms.vouches_for(&receipt.clone));
        let work = self
            .work
            .iter()
            .filter(|work| work.remote_branch() == name || work.branch == *name)
            .filter(|work| terms.vouches_for(&work.clone));
        let described = work.clone().filter_map(|work| work.patches.as_ref());
        let at_tip = work.clone().find(|work| work.tip().is_some_and(|own| own == tip));
        Recorded {
            has_landed: at_tip.is_some_and(|work| work.state == Stage::Landed),
            tips: sessions()
                .filter(has_work)
                .filter_map(|session| Some((session.life.tip()?, session.life.patches())))
                .chain(described.map(|patches| (&patches.tip, Some(patches))))
                .collect(),
            receipts: receipts.map(|receipt| &receipt.commit).collect(),
            is_own: at_tip.is_some_and(|work| work.state.is_live())
                || sessions()
                    .filter(has_work)
                    .filter(is_at_tip)
                    .any(|session| sessions().all(|other| other.started <= session.started)),
            is_borrowed: is_another && !was_pushed_on(name),
            ..at_tip.map(|work| remote.sequel(work)).unwrap_or_default()
        }
    }
}
