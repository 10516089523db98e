//! What the end of a piece of work, or of a session, does to the board.

use super::document::{Item, Receipt};
use super::op::Op;
use super::{Board, Session};
use crate::domain::path::RepoPath;
use crate::domain::work::{Ending, Kind, Stage, Work};
use crate::domain::{BranchName, CloneId, CommitId, WorkId, text};

impl Board {
    /// Closes `session` by `finish`, and puts its open work in review. `session` is a copy.
    pub(super) fn finish(&mut self, session: &mut Session, receipt: Option<&CommitId>, op: &Op) {
        let report = op.sighting.work.as_ref();
        if let Some(commit) = receipt {
            self.add_receipt(Receipt {
                commit: commit.clone(),
                branch: report.and_then(|report| report.branch.clone()),
                clone: session.clone.clone(),
                by: session.name.clone(),
                at: op.at,
                ..Receipt::default()
            });
        }
        let finished =
            report.and_then(|report| self.work(&report.id)).filter(|work| work.has_commits()).cloned();
        if let Some(mut work) = finished {
            self.move_tasks(session, &mut work);
            if let Some(stored) = self.work_mut(&work.id) {
                *stored = work;
            }
        }
        for work in
            self.work.iter_mut().filter(|work| work.session == session.id && work.stage == Stage::Open)
        {
            work.at = op.at;
            if work.has_commits() || !work.tasks.is_empty() {
                work.stage = Stage::InReview;
            } else {
                work.stage = Stage::Gone;
                work.ending = Some(Ending::Unused);
            }
        }
        session.close(op.at, None);
    }

    /// Closes `session` by `finish --abandon`, and ends the work in its checkout. `session` is a copy.
    pub(super) fn abandon(&mut self, session: &mut Session, op: &Op) {
        let id = op.sighting.work.as_ref().map(|report| &report.id);
        if let Some(work) = id.and_then(|id| self.work(id)).filter(|work| work.stage.is_live()).cloned() {
            self.close_reviews_of(&work);
            if let Some(work) = self.work_mut(&work.id) {
                work.stage = Stage::Gone;
                work.ending = Some(if work.has_commits() { Ending::Abandoned } else { Ending::Unused });
                work.at = op.at;
                // Abandoning withdraws work that was never pushed, and an intent is often the branch's name.
                if work.pushed.is_none() {
                    work.intent.clear();
                    session.intent.clear();
                }
            }
        }
        session.close(op.at, Some("it was abandoned".to_owned()));
    }

    /// Removes the sessions of `clone`, its asks and reviews, and its work that was never pushed. Pushed work stays, in
    /// review, and a handover stays for whoever will take it.
    pub(super) fn remove_clone(&mut self, clone: &CloneId) {
        self.items.retain(|item| item.clone != *clone || item.offered.is_some());
        self.sessions.retain(|session| session.clone != *clone);
        self.work.retain(|work| work.clone != *clone || work.pushed.is_some());
        for work in self.work.iter_mut().filter(|work| work.clone == *clone && work.stage == Stage::Open) {
            work.stage = Stage::InReview;
        }
    }

    /// Records how the work `id` has ended. Its sessions close, unless they have other work.
    pub(super) fn end_work(&mut self, id: &WorkId, ending: &Ending, op: &Op) {
        let Some(work) = self.work_mut(id) else { return };
        let was_live = work.stage.is_live();
        work.stage = ending.stage();
        work.ending = Some(ending.clone());
        work.at = op.at;
        let work = work.clone();
        if !work.stage.is_live() {
            self.close_reviews_of(&work);
        }
        for place in 0..self.sessions.len() {
            let session = &self.sessions[place];
            if was_live && session.is_open() && session.worked_on.contains(id) {
                self.leave(place, &work, ending, op);
            }
        }
    }

    /// The session at `place` is done with `ended`. It goes on, with the claims that it needs, if it has other work.
    fn leave(&mut self, place: usize, ended: &Work, ending: &Ending, op: &Op) {
        // A worker who commits straight on the trunk goes on after each push.
        if ended.kind == Kind::Direct {
            return;
        }
        let mut session = self.sessions[place].clone();
        let is_current = session.worked_on.last() == Some(&ended.id);
        let is_other = |work: &&Work| work.id != ended.id && work.stage.is_live() && work.is_shown();
        let others: Vec<&Work> = self.work_of(&session).filter(is_other).collect();
        // Open work may have uncommitted changes under any claim that the ended work did not use.
        let is_needed = |held: &RepoPath| {
            others
                .iter()
                .any(|work| work.has_changed(held) || work.stage == Stage::Open && !ended.has_changed(held))
        };
        let next = if is_current {
            others.iter().find(|work| work.has_commits() || session.paths.iter().any(is_needed))
        } else {
            others.first()
        };
        match (next, reason(ended, ending)) {
            (None, Some(because)) if is_current => session.close(op.at, Some(because)),
            (Some(next), Some(_)) => {
                let released = text::list(session.give_up_paths(|held| !is_needed(held)), 5);
                if !released.is_empty() {
                    let (over, next) = (ended.label(), next.label());
                    let notice = format!(
                        "{over} is over, so you no longer hold {released}; the session goes on for {next}"
                    );
                    session.tell(op.at, notice);
                }
                session.worked_on.retain(|id| *id != ended.id);
                if is_current {
                    session.turn_to(&next.id);
                }
            }
            _ => session.worked_on.retain(|id| *id != ended.id),
        }
        self.sessions[place] = session;
    }

    fn close_reviews_of(&mut self, work: &Work) {
        for name in work.branch.iter().chain(work.remote_branch()) {
            self.close_reviews(&work.clone, name);
        }
    }

    /// Removes the unanswered reviews of `clone`'s `branch`.
    pub(super) fn close_reviews(&mut self, clone: &CloneId, branch: &BranchName) {
        self.items.retain(|item| !item.answers.is_empty() || !item.names_branch(clone, branch, &self.work));
    }

    /// Returns an unanswered request for a review of `work`.
    pub(super) fn open_review_of(&self, work: &Work) -> Option<&Item> {
        if !work.stage.is_live() {
            return None;
        }
        let is_of_work = |item: &&Item| {
            let mut names = work.branch.iter().chain(work.remote_branch());
            names.any(|name| item.names_branch(&work.clone, name, &self.work))
        };
        self.items.iter().filter(|item| item.answers.is_empty() && !item.is_handover()).find(is_of_work)
    }
}

impl Item {
    /// Whether it is about `clone`'s `branch`. An asker with a live branch of that name in `all_work` means its own.
    fn names_branch(&self, clone: &CloneId, branch: &BranchName, all_work: &[Work]) -> bool {
        let is_askers =
            |work: &Work| work.clone == self.clone && work.is_called(branch) && work.stage.is_live();
        self.branch.as_ref() == Some(branch) && (self.clone == *clone || !all_work.iter().any(is_askers))
    }
}

/// Returns why a session that has only `work` closes. `None` if this ending closes none.
fn reason(work: &Work, ending: &Ending) -> Option<String> {
    let what = match ending {
        Ending::Landed(_) | Ending::MergedHere => "landed",
        Ending::BranchDeleted | Ending::DeletedHere => "was deleted",
        Ending::Vanished => "was deleted on the remote",
        Ending::Abandoned => "was abandoned",
        Ending::Unused => return None,
    };
    Some(format!("{} {what}", work.label()))
}
