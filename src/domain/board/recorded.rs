//! What the board and the remote's listing know of a branch, as evidence of its landing.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Board, Terms};
use crate::domain::work::landing::{Recorded, Sequel};
use crate::domain::work::{Ending, Stage, Work};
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
    /// The head of each of the host's newest pull requests, and of those whose head is the tip of a branch.
    pub requests: BTreeMap<u64, CommitId>,
}

impl RemoteRefs {
    /// Returns the tips to which a reviewer or the host has taken the work's branch.
    pub fn later_tips(&self, work: &Work) -> Vec<&CommitId> {
        let Some(push) = &work.pushed else { return Vec::new() };
        let pushed = &push.patches.tip;
        let tips =
            self.heads.get(&push.branch).into_iter().chain(self.vanished.get(pushed).into_iter().flatten());
        tips.filter(|tip| *tip != pushed).collect()
    }

    /// Returns the numbers of the pull requests whose head is `tip`.
    pub fn requests_at(&self, tip: &CommitId) -> Vec<u64> {
        self.requests.iter().filter(|(_, head)| *head == tip).map(|(number, _)| *number).collect()
    }

    /// Returns what has become of the work's recorded tip since.
    pub fn sequel<'a>(&'a self, work: &'a Work) -> Sequel<'a> {
        let later = self.later_tips(work);
        let continued = work.continued.as_ref().filter(|_| work.is_pushed());
        let mut heads: Vec<&CommitId> = work.tip().into_iter().collect();
        // Once work has gone, its name is free, and whatever is pushed under it is other work.
        let may_be_rewritten = work.is_pushed() && work.stage != Stage::Gone;
        if may_be_rewritten {
            heads.extend(later.iter().copied().chain(continued.map(|patches| &patches.tip)));
        }
        let requests = heads.into_iter().flat_map(|head| self.requests_at(head)).collect();
        Sequel { later, may_be_rewritten, continued, requests }
    }
}

impl Board {
    /// Returns what the verified entries say of the branch `name` at `tip`.
    pub fn recorded<'a>(
        &'a self,
        name: &BranchName,
        tip: &CommitId,
        remote: &'a RemoteRefs,
        terms: &Terms,
    ) -> Recorded<'a> {
        let verified = self.work.iter().filter(|work| terms.vouches_for(&work.clone));
        let (named, others): (Vec<&Work>, Vec<&Work>) = verified.partition(|work| work.is_called(name));
        let at_tip = named.iter().copied().rfind(|work| work.tip() == Some(tip));
        // Without a branch of its own on the remote, other work at this tip may be this branch under another name.
        let is_anothers = others.iter().filter(|work| work.tip() == Some(tip)).any(|work| {
            !named.is_empty() || work.remote_branch().is_some_and(|twin| remote.heads.get(twin) == Some(tip))
        });
        let receipts = self.receipts.iter().filter(|receipt| terms.vouches_for(&receipt.clone));
        let without_record = || Sequel { requests: remote.requests_at(tip), ..Sequel::default() };
        Recorded {
            described: named.iter().filter_map(|work| work.patches()).collect(),
            receipts: receipts
                .filter(|receipt| receipt.branch.as_ref() == Some(name))
                .map(|receipt| &receipt.commit)
                .collect(),
            sequel: at_tip.map_or_else(without_record, |work| remote.sequel(work)),
            landed: at_tip.and_then(|work| match &work.ending {
                Some(Ending::Landed(seen_at)) => Some(seen_at.as_ref()),
                _ => None,
            }),
            is_own: at_tip.is_some_and(|work| work.stage.is_live()),
            is_borrowed: is_anothers && at_tip.is_none(),
        }
    }
}
