//! Takes off the board what an earlier release published of a clone's unpushed work, and this one would not.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::domain::board::ledger::{Ledger, unattended};
use crate::domain::board::op::Report;
use crate::domain::board::own_view::anonymous_name;
use crate::domain::board::publish::{self, OwnWork};
use crate::domain::board::{Board, Edit, Op, Session, Terms, limits};
use crate::domain::policy::Publish;
use crate::domain::work::details::Consent;
use crate::domain::work::record::intent_of;
use crate::domain::work::{Details, Stage, Work};
use crate::domain::{BranchName, CloneId, WorkId, digest};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Withdrawal {
    /// What is to be shown of each record, by the id that its conversion gave it. That id is a digest of the branch's
    /// name, so each gets a new one.
    reports: BTreeMap<WorkId, Report>,
    /// The sessions that opened by themselves, whose intents were derived from a branch or a file.
    untyped: Vec<String>,
    /// The sessions whose names are withdrawn too.
    anonymous: Vec<String>,
}

impl Ledger {
    /// Whether entries of `clone` show more than they may, and no withdrawal is queued yet.
    pub fn needs_screening(&self, clone: &CloneId) -> bool {
        let brings_some = |op: &Op| match &op.edit {
            Edit::Adopt(_, entries) | Edit::Restore(entries) => entries.unscreened.contains(clone),
            _ => false,
        };
        let has_some = self.known.unscreened.contains(clone) || self.queue.iter().any(brings_some);
        self.is_converted || has_some && !self.is_withdrawing()
    }

    /// Queues the withdrawal. `secret` is known to this clone alone. `setting` gives the publishing setting for a branch.
    pub fn withdraw_earlier(
        &mut self,
        clone: &CloneId,
        secret: &str,
        setting: &dyn Fn(Option<&BranchName>) -> Publish,
        terms: &Terms,
    ) {
        self.is_converted = false;
        let entries = self.view(terms).entries_of(clone);
        let mut old_details = std::mem::take(&mut self.details);
        let mut withdrawal =
            Withdrawal { reports: BTreeMap::new(), untyped: Vec::new(), anonymous: Vec::new() };
        for work in &entries.work {
            let mut details = old_details.remove(&work.id).unwrap_or_else(|| Details::of(work));
            if details.consent == Consent::None {
                details.consent = consent(work, &entries);
            }
            let own = OwnWork {
                id: digest([secret, &work.id], limits::WORK_ID).into(),
                setting: setting(details.branch()),
                details,
                claims: entries
                    .open_session(&work.session)
                    .map(|session| session.paths.clone())
                    .unwrap_or_default(),
                is_recorded: true,
                ..OwnWork::default()
            };
            withdrawal.reports.extend(publish::report(&own).map(|report| (work.id.clone(), report)));
            self.details.insert(own.id, own.details);
        }
        for session in &entries.sessions {
            let has_pushed =
                entries.work.iter().any(|work| work.session == session.id && work.pushed.is_some());
            let mut same_worker = entries.sessions.iter().filter(|other| other.id == session.id);
            let is_typed = same_worker.any(|other| is_typed(other, &entries));
            if !is_typed {
                withdrawal.untyped.push(session.id.clone());
            }
            if !has_pushed && (!is_typed || setting(None) == Publish::Off) {
                withdrawal.anonymous.push(session.id.clone());
            }
        }
        if entries != Board::default() || !self.queue.is_empty() {
            self.queue.push(unattended(Edit::Withdraw(Box::new(withdrawal)), clone, terms.now));
        }
    }

    /// Whether the queue still holds operations of an earlier release. Those must not go on the clone's own ref.
    pub fn is_withdrawing(&self) -> bool {
        self.queue.iter().any(|op| matches!(op.edit, Edit::Withdraw(_)))
    }
}

/// The old formats do not say which commands were run, so only what a command alone could have left counts.
fn is_typed(session: &Session, entries: &Board) -> bool {
    let is_derived = |intent: &str| {
        let mut branches = entries.work.iter().filter_map(|work| work.branch.as_ref());
        ["", "new work"].contains(&intent)
            || intent.starts_with("work on ")
            || branches.any(|branch| intent_of(branch) == intent)
    };
    let has_finished = session.end.is_some() && session.ended_because().is_none();
    let has_tasks = entries.work_of(session).any(|work| !work.tasks.is_empty());
    !is_derived(&session.intent)
        || !session.paths.is_empty()
        || !session.taken.is_empty()
        || has_tasks
        || has_finished
}

fn consent(work: &Work, entries: &Board) -> Consent {
    let was_started_on =
        |session: &Session| session.worked_on.first() == Some(&work.id) && is_typed(session, entries);
    let was_finished = work.stage == Stage::InReview && work.pushed.is_none();
    if work.is_abandoned() {
        Consent::Withdrawn
    } else if was_finished || !work.tasks.is_empty() || entries.sessions.iter().any(was_started_on) {
        Consent::Given
    } else {
        Consent::None
    }
}

impl Board {
    pub(in crate::domain::board) fn withdraw(&mut self, withdrawal: &Withdrawal, op: &Op, terms: &Terms) {
        let clone = &op.worker.clone;
        self.unscreened.remove(clone);
        for (old, report) in &withdrawal.reports {
            let Some(work) = self.work.iter_mut().find(|work| work.id == *old && work.clone == *clone) else {
                continue;
            };
            let hidden = work.branch.take().filter(|name| report.branch.as_ref() != Some(name));
            if withdrawal.untyped.contains(&work.session)
                || hidden.as_ref().map(intent_of).as_ref() == Some(&work.intent)
            {
                work.intent.clear();
            }
            let at = work.at;
            work.id = report.id.clone();
            work.branch.clone_from(&report.branch);
            work.paths.clone_from(&report.paths);
            work.pushed.clone_from(&report.pushed);
            self.record(None, report, &Op { at, ..op.clone() }, terms);
            for session in self.sessions.iter_mut().filter(|session| session.clone == *clone) {
                for id in session.worked_on.iter_mut().filter(|id| *id == old) {
                    id.clone_from(&report.id);
                }
                if let Some(hidden) = &hidden {
                    session.forget_name(hidden, &report.id);
                }
            }
            for receipt in self.receipts.iter_mut().filter(|receipt| receipt.clone == *clone) {
                receipt.branch.take_if(|name| Some(&*name) == hidden.as_ref());
            }
        }
        for session in self.sessions.iter_mut().filter(|session| withdrawal.untyped.contains(&session.id)) {
            session.intent.clear();
        }
        self.sessions
            .iter_mut()
            .filter(|session| session.clone == *clone)
            .for_each(|session| session.host.clear());
        for id in &withdrawal.anonymous {
            if let Some(session) = self.sessions.iter().find(|session| session.id == *id) {
                self.rename_session(id, anonymous_name(&session.user, id));
            }
        }
    }
}

impl Session {
    /// Puts the work's `id` in place of the name of its `branch` wherever this session's texts have that.
    fn forget_name(&mut self, branch: &BranchName, id: &WorkId) {
        if self.intent == intent_of(branch) && !self.is_open() {
            self.intent.clear();
        }
        let because = self.end.as_mut().and_then(|end| end.because.as_mut());
        for text in self.notices.iter_mut().map(|notice| &mut notice.text).chain(because) {
            let words = text
                .split(' ')
                .map(|word| if word == branch.as_str() { format!("work {id}") } else { word.to_owned() });
            *text = words.collect::<Vec<_>>().join(" ");
        }
    }
}
