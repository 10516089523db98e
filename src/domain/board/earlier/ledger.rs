//! Converts a ledger of format 1 or 2, with the operations that it has yet to publish.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

use super::{OldBoard, id_of, target_named};
use crate::domain::board::address::Address;
use crate::domain::board::ledger::Ledger;
use crate::domain::board::op::Activity;
use crate::domain::board::publish::{self, OwnWork, Status, Submission};
use crate::domain::board::waiting::Waiting;
use crate::domain::board::{Edit, Op, Outcome, Worker};
use crate::domain::path::RepoPath;
use crate::domain::policy::Publish;
use crate::domain::work::details::summary;
use crate::domain::work::{Details, Ending, Kind, Patches, Place, Push};
use crate::domain::{BranchName, CloneId, CommitId, WorkId};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct OldLedger {
    known: OldBoard,
    queue: Vec<OldOp>,
    waiting: Option<OldList>,
    outcomes: Vec<(OldOp, Outcome)>,
    /// The fields that have not changed.
    #[serde(flatten)]
    rest: Ledger,
}

#[derive(Deserialize)]
struct OldList {
    operations: Vec<OldOp>,
    #[serde(flatten)]
    rest: Waiting,
}

#[derive(Clone, Deserialize)]
pub struct OldOp {
    id: String,
    at: Timestamp,
    worker: Worker,
    sighting: OldSighting,
    edit: OldEdit,
    provisional: bool,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct OldSighting {
    branch: Option<BranchName>,
    spent: Option<CommitId>,
    behind: Option<(usize, bool)>,
    trunk: Option<CommitId>,
    mcp: bool,
    work: Option<Patches>,
    adds_work: bool,
    target: String,
    topic: Option<OldTopic>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct OldTopic {
    branch: BranchName,
    paths: Vec<RepoPath>,
    pushed_as: Option<BranchName>,
    pushed: Option<CommitId>,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "snake_case")]
enum OldEdit {
    Finish {
        receipt: Option<CommitId>,
        touched: Vec<RepoPath>,
        abandon: bool,
    },
    Close {
        session: String,
        started: Timestamp,
        ending: Value,
    },
    EndWork {
        clone: CloneId,
        branch: BranchName,
        as_of: Option<Timestamp>,
        ending: Value,
    },
    Rename {
        from: BranchName,
        to: BranchName,
    },
    Restore(Value),
    Adopt(Address, Value),
    #[serde(untagged)]
    Unchanged(Edit),
}

impl OldLedger {
    pub fn convert(self) -> serde_json::Result<Ledger> {
        let (known, mut details) = self.known.convert();
        let mut convert = |op: OldOp| op.convert(&mut details);
        let outcomes = self.outcomes.into_iter().map(|(op, outcome)| Ok((convert(op)?, outcome)));
        let outcomes = outcomes.collect::<serde_json::Result<_>>()?;
        let queue = self.queue.into_iter().map(&mut convert).collect::<serde_json::Result<_>>()?;
        let waiting = self.waiting.map(|OldList { operations, mut rest }| {
            let converted = operations.into_iter().map(|op| op.convert(&mut details.clone()));
            rest.operations = converted.collect::<serde_json::Result<_>>()?;
            Ok(rest.in_present_format())
        });
        let waiting = waiting.transpose()?;
        Ok(Ledger { known, details, queue, waiting, outcomes, is_converted: true, ..self.rest })
    }
}

impl OldOp {
    /// For an operation that was handed in, and not yet queued.
    pub fn submission(self, known: &BTreeMap<WorkId, Details>) -> serde_json::Result<Submission> {
        let mut details = known.clone();
        let op = self.convert(&mut details)?;
        let id = op.sighting.work.as_ref().map(|report| report.id.clone());
        Ok(Submission { details: id.and_then(|id| details.remove_entry(&id)), op: Some(op) })
    }

    /// The result shows all that the old operation did. A withdrawal follows it in the same write.
    fn convert(self, all_details: &mut BTreeMap<WorkId, Details>) -> serde_json::Result<Op> {
        let mut work = self.own_work(all_details);
        let mut board_in = |stored: &Value| {
            let (board, details) = OldBoard::deserialize(stored)?.convert();
            for (id, details) in details {
                all_details.entry(id).or_insert(details);
            }
            Ok(Box::new(board))
        };
        let edit = match &self.edit {
            OldEdit::Finish { abandon: true, .. } => Edit::Abandon,
            OldEdit::Finish { receipt, .. } => Edit::Finish { receipt: receipt.clone() },
            OldEdit::Close { session, started, ending } if ending == "worktree_removed" => {
                Edit::Close { session: session.clone(), started: *started }
            }
            OldEdit::Close { session, ending, .. } if let Some(kept) = ending.pointer("/aside/kept") => {
                Edit::KeepOnly { session: session.clone(), kept: Vec::deserialize(kept)? }
            }
            OldEdit::EndWork { clone, branch, as_of: Some(as_of), ending } if ending == "landed" => {
                Edit::EndWork { work: id_of(clone, branch), as_of: *as_of, ending: Ending::Landed(None) }
            }
            // The next survey finds the other endings again.
            OldEdit::Close { .. } | OldEdit::EndWork { .. } => Edit::Probe,
            OldEdit::Restore(entries) => Edit::Restore(board_in(entries)?),
            OldEdit::Adopt(address, board) => Edit::Adopt(address.clone(), board_in(board)?),
            OldEdit::Rename { from, to } => {
                work = self.work_on(from, all_details).map(|(id, details)| OwnWork {
                    id,
                    details: Details { place: Some(Place::Branch(to.clone())), ..details },
                    setting: Publish::Names,
                    ..OwnWork::default()
                });
                Edit::Correct
            }
            OldEdit::Unchanged(edit) => edit.clone(),
        };
        all_details.extend(work.iter().map(|work| (work.id.clone(), work.details.clone())));
        let OldSighting { behind, trunk, mcp, target, .. } = self.sighting;
        let status = Status { behind, trunk, mcp, work };
        let mut op = publish::operation(self.id, self.at, &self.worker, &status, edit);
        op.worker.name = self.worker.name;
        op.sighting.target = target_named(target);
        Ok(Op { provisional: self.provisional, ..op })
    }

    /// Returns the id and details of the work that the old worker's clone has under the name `branch`.
    fn work_on(
        &self,
        branch: &BranchName,
        all_details: &BTreeMap<WorkId, Details>,
    ) -> Option<(WorkId, Details)> {
        // A queued operation may have renamed it, and other clones' work is among the details too.
        let is_it = |(id, details): &(&WorkId, &Details)| {
            details.branch() == Some(branch)
                && (**id == id_of(&self.worker.clone, branch) || details.by == self.worker.name)
        };
        all_details.iter().find(is_it).map(|(id, details)| (id.clone(), details.clone()))
    }

    fn own_work(&self, all_details: &BTreeMap<WorkId, Details>) -> Option<OwnWork> {
        let sighting = &self.sighting;
        let branch = sighting.topic.as_ref().map(|topic| &topic.branch).or(sighting.branch.as_ref())?;
        let (id, mut details) = self.work_on(branch, all_details).unwrap_or_else(|| {
            let is_direct = ["main", "master", &sighting.target].contains(&branch.as_str());
            let details = Details {
                place: Some(Place::Branch(branch.clone())),
                kind: if is_direct && sighting.topic.is_none() { Kind::Direct } else { Kind::Topic },
                by: self.worker.name.clone(),
                target: target_named(sighting.target.clone()),
                ..Details::default()
            };
            (id_of(&self.worker.clone, branch), details)
        });
        let topic = sighting.topic.clone().unwrap_or_default();
        if let Some(patches) = &sighting.work {
            details.describe(patches.clone());
        }
        if let OldEdit::Finish { touched, .. } = &self.edit {
            details.add_paths(touched.clone(), Vec::new());
        }
        details.add_paths(topic.paths, Vec::new());
        details.is_ahead |= sighting.adds_work;
        details.spent = sighting.spent.clone().or(details.spent);
        details.pushing_as = topic.pushed_as.or(details.pushing_as);
        let arrived = details.described.clone().filter(|patches| Some(&patches.tip) == topic.pushed.as_ref());
        if let Some(patches) = arrived {
            details.pushed =
                Some(Push { branch: details.pushing_as.as_ref().unwrap_or(branch).clone(), patches });
            details.pushed_paths = summary(details.paths.iter().filter(|_| !details.is_ahead).cloned());
        }
        let activity = match &sighting.branch {
            _ if topic.pushed.is_some() => Activity::Pushed,
            Some(_) if sighting.adds_work || sighting.work.is_some() => Activity::Changed,
            Some(_) => Activity::Entered,
            None => Activity::Seen,
        };
        Some(OwnWork { id, details, activity, setting: Publish::Names, ..OwnWork::default() })
    }
}
