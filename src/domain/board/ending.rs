//! What the end of a branch or a session does to the board.

use super::document::{Board, Item, Receipt, Session};
use super::limits;
use super::op::{Ending, Op};
use super::work::{Stage, Work};
use crate::domain::path::RepoPath;
use crate::domain::work::lifecycle::End;
use crate::domain::{BranchName, CloneId, CommitId, text};

impl Board {
    /// `session` is off the board for the moment.
    pub(super) fn finish(
        &mut self,
        session: &mut Session,
        receipt: &Option<CommitId>,
        touched: &[RepoPath],
        abandon: bool,
        op: &Op,
    ) {
        if let Some(commit) = receipt {
            self.add_receipt(Receipt {
                commit: commit.clone(),
                branch: op.update.branch.clone(),
                clone: session.clone.clone(),
                by: session.name.clone(),
                at: op.at,
                ..Receipt::default()
            });
        }
        let is_here =
            |work: &Work| work.clone == op.worker.clone && Some(&work.branch) == op.update.branch.as_ref();
        self.work.retain(|work| work.session != session.id || work.has_commits() || !work.tasks.is_empty());
        for work in &mut self.work {
            if abandon && is_here(work) && work.state.is_live() {
                (work.state, work.abandoned) = (Stage::Gone, true);
            } else if !abandon && work.session == session.id && work.state == Stage::Open {
                (work.state, work.at) = (Stage::InReview, op.at);
            }
        }
        if let Some(branch) = op.update.branch.as_ref().filter(|_| abandon) {
            self.close_reviews(&op.worker.clone, branch);
        }
        let outside = touched.iter().filter(|path| !session.paths.iter().any(|claim| claim.contains(path)));
        let touched = outside.take(limits::CLAIMS).cloned().collect();
        session.end(op.at, abandon.then_some("it was abandoned"), touched);
        if abandon || op.update.work.is_none() && session.earlier_branches.is_empty() {
            session.settle(false);
        }
    }

    /// The work of `branch` in `clone` is over. So are its reviews, and what its sessions held for it.
    pub(super) fn end_work(&mut self, clone: &CloneId, branch: &BranchName, ending: &Ending, op: &Op) {
        let has_landed = *ending == Ending::Landed;
        self.close_reviews(clone, branch);
        let Some(work) = self.work.iter_mut().find(|work| work.clone == *clone && work.branch == *branch)
        else {
            return;
        };
        let (was_live, ended) = (work.state.is_live(), work.clone());
        (work.state, work.at) = (if has_landed { Stage::Landed } else { Stage::Gone }, op.at);
        self.close_reviews(clone, ended.remote_branch());
        for place in (0..self.sessions.len()).filter(|_| *ending != Ending::BranchDeleted) {
            let session = &mut self.sessions[place];
            if session.clone != *clone || !session.has_worked_on(branch) || session.is_open() && !was_live {
                continue;
            }
            session.taken.retain(|task| !ended.tasks.contains(task));
            self.leave(place, Some(branch), ending, op);
        }
    }

    /// In another clone the same name may be another branch.
    pub(super) fn close_reviews(&mut self, clone: &CloneId, branch: &BranchName) {
        let has_own = |asker: &CloneId| {
            self.work
                .iter()
                .any(|work| work.clone == *asker && work.branch == *branch && work.state.is_live())
                || self.sessions.iter().any(|other| {
                    other.clone == *asker
                        && !other.knows_work()
                        && other.has_worked_on(branch)
                        && !other.life.is_settled()
                })
        };
        let is_of_it = |item: &Item| {
            item.branch.as_ref() == Some(branch) && (item.clone == *clone || !has_own(&item.clone))
        };
        self.items.retain(|item| !item.answers.is_empty() || !is_of_it(item));
    }

    /// The session at `place` is done with `branch`. It goes on, with the claims that it needs, if it has other work.
    pub(super) fn leave(&mut self, place: usize, branch: Option<&BranchName>, ending: &Ending, op: &Op) {
        let session = &mut self.sessions[place];
        let own = self
            .work
            .iter()
            .filter(|work| work.clone == session.clone && session.has_worked_on(&work.branch));
        let (left, mut others): (Vec<&Work>, Vec<&Work>) = own.partition(|work| Some(&work.branch) == branch);
        others.retain(|work| work.state.is_live());
        others
            .sort_by_key(|work| session.earlier_branches.iter().position(|earlier| *earlier == work.branch));
        if !session.is_open() && !others.is_empty() {
            return;
        }
        // Open work may have uncommitted changes under any claim that is left over.
        let is_needed = |held: &RepoPath| {
            if let Ending::Aside { kept, .. } = ending {
                return kept.contains(held);
            }
            others.iter().any(|work| {
                work.has_changed(held)
                    || work.state == Stage::Open && !left.iter().any(|left| left.has_changed(held))
            })
        };
        let is_current = session.branch.as_ref() == branch;
        let back_to = others.iter().rfind(|work| work.has_commits() || session.paths.iter().any(is_needed));
        let goes_on_for = match (is_current, back_to) {
            _ if !session.is_open() || *ending == Ending::WorktreeRemoved => None,
            _ if let Ending::Aside { back_to, .. } = ending => Some(back_to.clone()),
            (true, back_to) => back_to.map(|work| work.branch.clone()),
            (false, _) if others.is_empty() => return,
            (false, _) => session.branch.clone(),
        };
        let Some(next) = goes_on_for else { return session.close(ending, op) };
        let spent = text::list(session.paths.extract_if(.., |held| !is_needed(held)).collect::<Vec<_>>(), 5);
        if is_current {
            session.earlier_branches.retain(|earlier| *earlier != next);
            session.branch = Some(next.clone());
            session.life.describe(None);
        }
        if !spent.is_empty() {
            let branch = branch.unwrap_or_default();
            session.tell(
                op.at,
                format!("{branch} is over, so you no longer hold {spent}; the session goes on for {next}"),
            );
        }
    }
}

impl Session {
    fn close(&mut self, ending: &Ending, op: &Op) {
        let branch = self.branch.as_deref().unwrap_or("its work");
        let because = match ending {
            Ending::Landed | Ending::LandedInPart(_) | Ending::Aside { has_landed: true, .. } => {
                format!("{branch} landed")
            }
            Ending::BranchDeleted | Ending::Aside { .. } => format!("{branch} was deleted"),
            Ending::Vanished => format!("{branch} was deleted on the remote"),
            Ending::WorktreeRemoved => "its worktree was removed".to_owned(),
        };
        self.end(op.at, Some(&because), Vec::new());
        match ending {
            Ending::Landed | Ending::Vanished => self.settle(*ending == Ending::Landed),
            Ending::LandedInPart(Some(patches)) => self.life.describe(Some(patches.clone())),
            // Its commits may have been merged into a branch that is yet to be pushed.
            Ending::BranchDeleted => self.earlier_branches.extend(self.branch.take()),
            _ => {}
        }
    }

    pub(super) fn end(&mut self, at: jiff::Timestamp, because: Option<&str>, touched: Vec<RepoPath>) {
        self.life.finish(End { at, because: because.map(str::to_owned) }, touched);
        self.taken.clear();
        (self.declined, self.late) = (None, false);
    }

    fn settle(&mut self, has_landed: bool) {
        self.life.settle(has_landed);
        self.paths.clear();
    }
}
