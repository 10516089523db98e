//! Keeps the records of work up to date with what their workers report, and says at which stage each is.

use jiff::Timestamp;

use super::holders::take_from;
use super::op::{Activity, Op, Report, Wanted};
use super::{Board, Session, Terms};
use crate::domain::work::{Ending, Kind, Stage, Work};
use crate::domain::{BranchName, CloneId, WorkId, text, time};

impl Board {
    pub fn work(&self, id: &WorkId) -> Option<&Work> {
        self.work.iter().find(|work| work.id == *id)
    }

    pub(super) fn work_mut(&mut self, id: &WorkId) -> Option<&mut Work> {
        self.work.iter_mut().find(|work| work.id == *id)
    }

    /// Returns the latest record that `clone` has under the name `branch`, ended or not.
    pub fn work_on(&self, clone: &CloneId, branch: &BranchName) -> Option<&Work> {
        self.work.iter().rfind(|work| work.clone == *clone && work.branch.as_ref() == Some(branch))
    }

    /// Returns the work of the worker with this id that has yet to land.
    pub fn live_work<'a>(&'a self, worker: &'a str) -> impl DoubleEndedIterator<Item = &'a Work> {
        self.work.iter().filter(move |work| work.session == worker && work.stage.is_live())
    }

    /// Returns the work that `session` has been on, the latest first.
    pub fn work_of<'a>(&'a self, session: &Session) -> impl Iterator<Item = &'a Work> {
        session.worked_on.iter().rev().filter_map(|id| self.work(id))
    }

    pub fn current_work(&self, session: &Session) -> Option<&Work> {
        self.work(session.worked_on.last()?)
    }

    /// Whether an open session is not done with `work`.
    pub fn is_in_hand(&self, work: &Work) -> bool {
        self.sessions.iter().any(|session| session.is_open() && session.worked_on.contains(&work.id))
    }

    /// Returns the present stage of `work`, which also depends on its session and its age.
    pub fn stage(&self, work: &Work, terms: &Terms) -> Stage {
        match self.stage_by_session(work, terms) {
            Stage::InReview if time::since(terms.now, work.at) > terms.max_branch_age => Stage::Gone,
            stage => stage,
        }
    }

    /// Pushed work is in review once its session has expired, ended or turned to other work.
    fn stage_by_session(&self, work: &Work, terms: &Terms) -> Stage {
        if work.stage != Stage::Open {
            return work.stage;
        }
        let is_on_it =
            |session: &Session| terms.is_live(session) && session.worked_on.last() == Some(&work.id);
        match (self.open_session(&work.session), &work.pushed) {
            (Some(session), Some(_)) if is_on_it(session) => Stage::Open,
            (_, Some(_)) => Stage::InReview,
            (Some(_), None) => Stage::Open,
            (None, None) => Stage::Gone,
        }
    }

    /// Stores the stages that a worker's absence has caused, before its return would undo them.
    pub(super) fn freeze_stages(&mut self, worker: &str, terms: &Terms) {
        for place in 0..self.work.len() {
            if self.work[place].session == worker {
                self.work[place].stage = self.stage_by_session(&self.work[place], terms);
            }
        }
    }

    /// Takes in a worker's `report`. `session` is a copy of its open session, if it has one.
    pub(super) fn record(
        &mut self,
        mut session: Option<&mut Session>,
        report: &Report,
        op: &Op,
        terms: &Terms,
    ) {
        let is_at_work = matches!(report.activity, Activity::Entered | Activity::Changed);
        let before = self.work(&report.id).cloned();
        let mut work = match (&before, &session) {
            // It has been handed over, or has landed meanwhile.
            (Some(work), _) if work.clone != op.worker.clone || work.stage == Stage::Landed => return,
            (Some(work), _) => work.clone(),
            (None, Some(session)) if is_at_work => self.begin_work(session, report, op),
            (None, _) => return,
        };
        let is_taken_up = session.is_some() && is_at_work;
        let is_pushed_again = report.activity == Activity::Pushed && !work.is_abandoned();
        let is_changed_again = report.activity == Activity::Changed && !work.is_abandoned();
        if work.stage == Stage::Gone && (is_taken_up || is_pushed_again || is_changed_again) {
            work.stage = if is_taken_up { Stage::Open } else { Stage::InReview };
            work.ending = None;
        }
        if let Some(session) = session.as_deref_mut().filter(|_| is_at_work) {
            session.turn_to(&work.id);
            // A second worker in the checkout shares the work, and does not take it or its tasks from the first.
            let is_on_it = |first: &Session| {
                first.id != session.id && terms.is_live(first) && first.worked_on.last() == Some(&work.id)
            };
            if work.stage == Stage::Open && !self.open_session(&work.session).is_some_and(is_on_it) {
                work.session.clone_from(&session.id);
                work.by.clone_from(&session.name);
                work.user.clone_from(&session.user);
                if !work.has_commits() {
                    work.intent.clone_from(&session.intent);
                }
            }
        }
        if work.pushed != report.pushed {
            work.continued = None;
        }
        work.kind = report.kind;
        work.branch.clone_from(&report.branch);
        work.target.clone_from(&report.target);
        work.pushed.clone_from(&report.pushed);
        work.has_unpushed = report.has_unpushed;
        work.paths.clone_from(&report.paths);
        self.move_numbers(session.as_deref_mut(), &mut work, report, op);
        // Work on the trunk lands at each push, long before its task is done, so there the session keeps the task.
        if let Some(session) = session
            .filter(|_| report.activity == Activity::Changed && work.kind == Kind::Topic)
            .filter(|session| session.id == work.session || work.stage != Stage::Open)
        {
            self.move_tasks(session, &mut work);
        }
        let is_due = report.activity == Activity::Changed && time::since(op.at, work.at) > time::DAY;
        if is_due || before.as_ref() != Some(&work) && work.stage.is_live() {
            work.at = op.at;
        }
        if work.stage == Stage::InReview {
            self.tell_claimants(&work, report, op.at, terms);
        }
        match self.work_mut(&report.id) {
            Some(stored) => *stored = work,
            None => self.work.push(work),
        }
    }

    fn begin_work(&mut self, session: &Session, report: &Report, op: &Op) -> Work {
        // The new work takes the place of what has ended under the same name, unless that still holds a number.
        let is_superseded = |old: &Work| {
            old.clone == session.clone
                && old.branch.is_some()
                && old.branch == report.branch
                && !old.can_go_on()
        };
        self.work.retain(|old| !is_superseded(old) || !old.ids.is_empty());
        Work { id: report.id.clone(), clone: session.clone.clone(), began: op.at, ..Work::default() }
    }

    /// Moves the numbers that a change uses to its `work`, from wherever its worker had them.
    fn move_numbers(&mut self, mut session: Option<&mut Session>, work: &mut Work, report: &Report, op: &Op) {
        let is_author = |worker: &String| *worker == op.worker.id || *worker == work.session;
        let mut moved = Vec::new();
        for number in &report.numbers {
            let wanted = Wanted::Id(number.clone());
            let authors = self.sessions.iter_mut().filter(|author| is_author(&author.id));
            let mut was_held = false;
            for author in authors.chain(session.as_deref_mut()) {
                if author.duplicates.contains(number) && !work.duplicates.contains(number) {
                    work.duplicates.push(number.clone());
                }
                was_held |= !author.give_up(&wanted).is_empty();
            }
            for dropped in
                self.work.iter_mut().filter(|other| other.stage == Stage::Gone && is_author(&other.session))
            {
                was_held |= dropped.id != work.id && take_from(dropped, &wanted);
            }
            if was_held && !work.ids.contains(number) {
                moved.push(number.clone());
            }
        }
        work.ids.extend(moved);
    }

    /// Moves the tasks that `session` has taken to `work`. Asks and reviews stay with the session.
    pub(super) fn move_tasks(&mut self, session: &mut Session, work: &mut Work) {
        let tasks: Vec<String> = session.taken.extract_if(.., |taken| self.item(taken).is_none()).collect();
        for task in tasks {
            for earlier in self.work.iter_mut().filter(|earlier| earlier.session == session.id) {
                earlier.tasks.retain(|held| *held != task);
            }
            if !work.tasks.contains(&task) {
                work.tasks.push(task);
            }
        }
    }

    /// A claim does not stop a fix to work in review, so its holder must hear of the fix.
    fn tell_claimants(&mut self, work: &Work, report: &Report, at: Timestamp, terms: &Terms) {
        for holder in
            self.sessions.iter_mut().filter(|holder| holder.id != work.session && terms.is_live(holder))
        {
            let met =
                text::list(report.changed_again.iter().filter(|path| holder.covers(path, &work.target)), 3);
            let notice = format!(
                "{} changed {met} on {}, which was in review before you claimed it",
                work.by,
                work.label()
            );
            if !met.is_empty() && holder.notices.iter().all(|told| told.text != notice) {
                holder.tell(at, notice);
            }
        }
    }

    /// Puts landed work back in review, since a forced push has removed it from its target.
    pub(super) fn reopen(&mut self, id: &WorkId, op: &Op) {
        if let Some(work) = self.work_mut(id).filter(|work| matches!(work.ending, Some(Ending::Landed(_)))) {
            work.stage = Stage::InReview;
            work.ending = None;
            work.at = op.at;
            // Somebody may have taken them since.
            work.tasks.clear();
        }
    }

    /// Leaves a notice with the worker's latest session.
    pub(super) fn tell(&mut self, worker: &str, at: Timestamp, notice: String) {
        if let Some(session) = self.sessions.iter_mut().rfind(|session| session.id == worker) {
            session.tell(at, notice);
        }
    }
}
