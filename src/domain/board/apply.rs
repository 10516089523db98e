//! Applies one operation to the document. A refused operation changes nothing.

use super::document::{Answer, Board, Item, Receipt, Session};
use super::op::{Claim, Edit, Ending, Op, Outcome, Refusal, SessionUpdate, Wanted, Worker};
use super::{Terms, limits};
use crate::domain::path::RepoPath;
use crate::domain::work::Lifecycle;
use crate::domain::work::lifecycle::End;
use crate::domain::{Oid, text};

const EARLIER_BRANCHES: usize = 8;

impl Board {
    pub fn apply(&mut self, op: &Op, terms: &Terms) -> Outcome {
        match &op.edit {
            Edit::Close { session, started, branch, tip, ending } => {
                let unchanged = |found: &&mut Session| {
                    let same_work = tip.is_none() || found.life.tip() == tip.as_ref();
                    (&found.id, found.started, &found.branch) == (session, *started, branch) && same_work
                };
                let ended: Vec<_> = self
                    .sessions
                    .iter_mut()
                    .filter(unchanged)
                    .map(|found| {
                        found.close(ending, op);
                        found.clone.clone()
                    })
                    .collect();
                if matches!(ending, Ending::Landed | Ending::Aside { has_landed: true, .. })
                    && branch.is_some()
                {
                    // Nobody needs to review what has landed. In another clone the same name may be another branch.
                    let has_own = |clone: &String| {
                        self.sessions.iter().any(|other| {
                            other.clone == *clone && other.branch == *branch && !other.life.is_settled()
                        })
                    };
                    let is_of_it = |item: &Item| {
                        ended.contains(&item.clone) || !ended.is_empty() && !has_own(&item.clone)
                    };
                    self.items
                        .retain(|item| item.branch != *branch || !item.answers.is_empty() || !is_of_it(item));
                }
                Ok(Vec::new())
            }
            Edit::Restore(entries) => {
                self.restore(&op.worker.clone, entries, op, terms);
                Ok(Vec::new())
            }
            Edit::Adopt(address, old) => {
                self.adopt(address, old, op, terms);
                Ok(Vec::new())
            }
            Edit::Probe => {
                self.clones.entry(op.worker.clone.clone()).or_default().at = op.at;
                Ok(Vec::new())
            }
            _ => self.apply_as_worker(op, terms),
        }
    }

    /// Works on a copy of the worker's session, which goes back on the board only if all went well.
    fn apply_as_worker(&mut self, op: &Op, terms: &Terms) -> Outcome {
        let place = self.sessions.iter().position(|session| session.id == op.worker.id && session.is_open());
        let before = place.map(|place| self.sessions[place].clone());
        let mut session = match (&before, &op.edit) {
            (Some(session), _) => session.clone(),
            (None, Edit::Claim(_) | Edit::Take { .. } | Edit::Decline { .. }) => {
                return Err(Refusal::NoSession);
            }
            (None, Edit::Start { .. }) if !self.has_room(terms) => {
                return Err(Refusal::Impossible(format!(
                    "the board is at its limit of {} sessions",
                    limits::SESSIONS
                )));
            }
            (None, _) => self.new_session(&op.worker, op),
        };
        session.observe(&op.update);
        let granted = self.edit(&mut session, op, terms)?;
        let is_work = op.edit != Edit::Heartbeat { renew: false };
        if is_work && (before.as_ref() != Some(&session) || terms.heartbeat_is_due(&session, op.at)) {
            session.seen = op.at;
        }
        match place {
            Some(place) => self.sessions[place] = session,
            None if matches!(op.edit, Edit::Start { .. }) => self.sessions.push(session),
            None => {}
        }
        Ok(granted)
    }

    fn edit(&mut self, session: &mut Session, op: &Op, terms: &Terms) -> Outcome {
        match &op.edit {
            Edit::Start { intent, claim } => {
                session.intent.clone_from(intent);
                return self.grant(session, claim, op, terms);
            }
            Edit::Claim(claim) => return self.grant(session, claim, op, terms),
            Edit::Take { item, is_task } => {
                if !is_task && !self.item(item).is_some_and(|item| item.answers.is_empty()) {
                    return Err(Refusal::Impossible(format!("{item} is not open any more")));
                }
                let claim = Claim { wanted: vec![Wanted::Item(item.clone())], ..Claim::default() };
                return self.grant(session, &claim, op, terms);
            }
            Edit::Release(unwanted) => return Ok(self.release(session, unwanted)),
            Edit::Ask { text, to, review } => return self.ask(session, text, to, review, op),
            Edit::Answer { item, text } => return self.answer(session, item, text, op),
            Edit::Decline { why } => session.declined = Some(why.clone()),
            Edit::Finish { receipt, touched, abandon } => {
                self.finish(session, receipt, touched, *abandon, op)
            }
            Edit::Heartbeat { .. }
            | Edit::Close { .. }
            | Edit::Restore(_)
            | Edit::Adopt(..)
            | Edit::Probe => {}
        }
        Ok(Vec::new())
    }

    fn new_session(&self, worker: &Worker, op: &Op) -> Session {
        Session {
            id: worker.id.clone(),
            clone: worker.clone.clone(),
            worktree: worker.worktree.clone(),
            name: self.name_for(&worker.id, &worker.name),
            user: worker.user.clone(),
            host: worker.host.clone(),
            started: op.at,
            seen: op.at,
            ..Session::default()
        }
    }

    /// The name that the session already goes by, else `wish`, made unique.
    pub fn name_for(&self, id: &str, wish: &str) -> String {
        let is_taken = |name: &str| self.sessions.iter().any(|other| other.id != id && other.name == name);
        match self.sessions.iter().find(|session| session.id == id) {
            Some(known) => known.name.clone(),
            None if is_taken(wish) => {
                format!("{}-{}", text::clean(wish, limits::NAME - 5), id.get(..4).unwrap_or(id))
            }
            None => wish.to_owned(),
        }
    }

    fn release(&mut self, session: &mut Session, unwanted: &[Wanted]) -> Vec<Wanted> {
        let mut released: Vec<Wanted> = unwanted.iter().flat_map(|one| session.give_up(one)).collect();
        // A number that outlived its session can be handed back too.
        for record in self.sessions.iter_mut().filter(|record| record.id == session.id && !record.is_open()) {
            released
                .extend(unwanted.iter().filter(|one| one.id().is_some()).flat_map(|one| record.give_up(one)));
        }
        released
    }

    fn finish(
        &mut self,
        session: &mut Session,
        receipt: &Option<Oid>,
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
        let outside = touched.iter().filter(|path| !session.paths.iter().any(|claim| claim.contains(path)));
        let touched = outside.take(limits::CLAIMS).cloned().collect();
        session.end(op.at, abandon.then_some("it was abandoned"), touched);
        if abandon || op.update.work.is_none() && session.earlier_branches.is_empty() {
            session.settle(false);
        }
    }

    pub(super) fn add_receipt(&mut self, receipt: Receipt) {
        // An older receipt for the same branch still serves another clone, whose tip may be the pushed one.
        self.receipts.retain(|old| (&old.branch, &old.clone) != (&receipt.branch, &receipt.clone));
        self.receipts.push(receipt);
    }

    fn ask(
        &mut self,
        asker: &Session,
        text: &str,
        to: &Option<String>,
        review: &Option<String>,
        op: &Op,
    ) -> Outcome {
        let open = || self.items.iter().filter(|item| item.answers.is_empty());
        let own = || open().filter(|item| item.session == asker.id);
        if let Some(same) = own()
            .find(|item| (&item.to, &item.branch) == (to, review) && (review.is_some() || item.text == text))
        {
            return Ok(vec![Wanted::Item(same.id.clone())]);
        }
        if own().count() >= limits::OPEN_ITEMS_EACH || open().count() >= limits::ITEMS {
            let (each, all) = (limits::OPEN_ITEMS_EACH, limits::ITEMS);
            let cause =
                format!("the limit is {each} open asks a session and {all} in all; answer some first");
            return Err(Refusal::Impossible(cause));
        }
        let kind = if review.is_some() { "review" } else { "ask" };
        let mut ids = (5..=op.id.len()).filter_map(|digits| Some(format!("{kind}-{}", op.id.get(..digits)?)));
        let id = ids.find(|id| self.item(id).is_none()).unwrap_or_else(|| format!("{kind}-{}", op.id));
        self.items.push(Item {
            id: id.clone(),
            session: asker.id.clone(),
            clone: asker.clone.clone(),
            from: asker.name.clone(),
            text: text.to_owned(),
            at: op.at,
            to: to.clone(),
            branch: review.clone(),
            ..Item::default()
        });
        Ok(vec![Wanted::Item(id)])
    }

    fn answer(&mut self, session: &mut Session, id: &str, text: &str, op: &Op) -> Outcome {
        let item = self.items.iter_mut().find(|item| item.id == id);
        let item = item.ok_or_else(|| Refusal::Impossible(format!("{id} is not on the board")))?;
        let (clone, from) = (session.clone.clone(), session.name.clone());
        item.add_answer(Answer { clone, from, text: text.to_owned(), at: op.at, ..Answer::default() });
        let answered = Wanted::Item(id.to_owned());
        self.sessions.iter_mut().chain([session]).for_each(|any| drop(any.give_up(&answered)));
        Ok(vec![answered])
    }
}

impl Item {
    pub(super) fn add_answer(&mut self, answer: Answer) {
        if !self.answers.iter().any(|given| (&given.from, &given.text) == (&answer.from, &answer.text)) {
            self.answers.push(answer);
            self.answers.drain(..self.answers.len().saturating_sub(limits::ANSWERS));
        }
    }
}

impl Session {
    /// Whether the board should be told of `update` at once. A mere change of distance waits for a heartbeat.
    pub fn is_outdated_by(&self, update: &SessionUpdate) -> bool {
        let mut updated = self.clone();
        updated.observe(update);
        Session { behind: self.behind, ..updated } != *self
    }

    fn observe(&mut self, update: &SessionUpdate) {
        if let Some(branch) = update.branch.as_ref().filter(|branch| self.branch.as_ref() != Some(branch)) {
            self.earlier_branches.retain(|earlier| earlier != branch);
            self.earlier_branches.extend(self.branch.replace(branch.clone()));
            self.earlier_branches.drain(..self.earlier_branches.len().saturating_sub(EARLIER_BRANCHES));
            self.life.describe(None);
        }
        if let (Lifecycle::Open { spent, .. }, Some(_)) = (&mut self.life, &update.spent) {
            spent.clone_from(&update.spent);
        }
        if let Some((behind, late)) = update.behind {
            (self.behind, self.late) = (Some(behind), late);
        }
        if update.work.is_some() || update.adds_work {
            self.life.describe(update.work.clone());
        }
        self.fell_back = !update.mcp && (self.mcp || self.fell_back);
        self.mcp = update.mcp;
    }

    fn close(&mut self, ending: &Ending, op: &Op) {
        let branch = self.branch.as_deref().unwrap_or("its work");
        let because = match ending {
            Ending::Aside { back_to, kept, .. } => return self.go_back(back_to, kept, op),
            Ending::Landed | Ending::LandedInPart(_) => format!("{branch} landed"),
            Ending::BranchDeleted => format!("{branch} was deleted"),
            Ending::WorktreeRemoved => "its worktree was removed".to_owned(),
        };
        self.end(op.at, Some(&because), Vec::new());
        match ending {
            Ending::Landed => self.settle(true),
            Ending::LandedInPart(Some(patches)) => self.life.describe(Some(patches.clone())),
            // Its commits may have been merged into a branch that is yet to be pushed.
            Ending::BranchDeleted => self.earlier_branches.extend(self.branch.take()),
            _ => {}
        }
    }

    fn go_back(&mut self, branch: &str, kept: &[RepoPath], op: &Op) {
        let ended = self.branch.replace(branch.to_owned()).unwrap_or_default();
        self.earlier_branches.retain(|earlier| earlier != branch);
        self.life.describe(None);
        let spent: Vec<RepoPath> = self.paths.extract_if(.., |held| !kept.contains(held)).collect();
        if !spent.is_empty() {
            let spent = text::list(&spent, 5);
            self.tell(
                op.at,
                format!("{ended} is over, so you no longer hold {spent}; the session goes on for {branch}"),
            );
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
