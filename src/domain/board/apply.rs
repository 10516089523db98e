//! Applies one operation to the board. A refused operation takes nothing.

use super::document::Item;
use super::op::{Claim, Edit, Op, Outcome, Refusal, Wanted, Worker};
use super::own_view::anonymous_name;
use super::{Board, Session, Terms, limits};
use crate::domain::text;

impl Board {
    pub fn apply(&mut self, op: &Op, terms: &Terms) -> Outcome {
        match &op.edit {
            Edit::Close { session, started } => {
                let is_it = |found: &&mut Session| {
                    found.id == *session && found.started == *started && found.is_open()
                };
                if let Some(session) = self.sessions.iter_mut().find(is_it) {
                    session.close(op.at, Some("its worktree was removed".to_owned()));
                }
            }
            Edit::EndWork { work, as_of, ending } => {
                if self.work(work).is_some_and(|work| work.at == *as_of) {
                    self.end_work(work, ending, op);
                }
            }
            Edit::Reopen { work, as_of } => {
                if self.work(work).is_some_and(|work| work.at == *as_of) {
                    self.reopen(work, op);
                }
            }
            Edit::Continue { work, patches } => {
                if let Some(work) = self.work_mut(work).filter(|work| work.stage.is_live()) {
                    work.continued = Some(patches.clone());
                    work.at = op.at;
                }
            }
            Edit::EndReviews { clone, branch } => self.close_reviews(clone, branch),
            Edit::Correct => {
                self.show_name(&op.worker);
                if let Some(report) = &op.sighting.work {
                    self.record(None, report, op, terms);
                }
            }
            Edit::Withdraw(withdrawal) => self.withdraw(withdrawal, op, terms),
            Edit::KeepOnly { session, kept } => {
                for session in self.sessions.iter_mut().filter(|open| open.id == *session && open.is_open()) {
                    for path in session.paths.clone().into_iter().filter(|path| !kept.contains(path)) {
                        session.give_up(&Wanted::Path(path));
                    }
                }
            }
            Edit::Leave => self.remove_clone(&op.worker.clone),
            Edit::Restore(entries) => self.restore(&op.worker.clone, entries, op, terms),
            Edit::Adopt(address, old) => self.adopt(address, old, op, terms),
            Edit::Probe => self.clones.entry(op.worker.clone.clone()).or_default().at = op.at,
            _ => return self.apply_as_worker(op, terms),
        }
        Ok(Vec::new())
    }

    /// Whether `op` would change these entries by more than the session's distance, which can wait for a heartbeat.
    pub fn is_outdated_by(&self, op: &Op, terms: &Terms) -> bool {
        let mut updated = self.clone();
        let _ = updated.apply(op, terms);
        for (new, old) in updated.sessions.iter_mut().zip(&self.sessions) {
            new.behind = old.behind;
            new.trunk.clone_from(&old.trunk);
        }
        updated != *self
    }

    /// Works on a copy of the worker's session, which goes back on the board only if the edit is granted.
    fn apply_as_worker(&mut self, op: &Op, terms: &Terms) -> Outcome {
        let place = self.sessions.iter().position(|session| session.id == op.worker.id && session.is_open());
        let opens = matches!(op.edit, Edit::Start { .. } | Edit::Take { intent: Some(_), .. });
        match &op.edit {
            _ if place.is_some() => {}
            Edit::Claim(_) | Edit::Take { intent: None, .. } | Edit::Decline { .. } => {
                return Err(Refusal::NoSession);
            }
            _ if opens && !self.has_room(terms) => {
                let cause = format!("the board is at its limit of {} sessions", limits::SESSIONS);
                return Err(Refusal::Impossible(cause));
            }
            _ => {}
        }
        self.show_name(&op.worker);
        self.freeze_stages(&op.worker.id, terms);
        let mut session = place.map_or_else(|| self.new_session(op), |place| self.sessions[place].clone());
        session.take_in(op);
        let granted = self.edit(&mut session, op, terms)?;
        if let Some(report) = &op.sighting.work {
            let has_session = place.is_some() || opens;
            self.record(has_session.then_some(&mut session), report, op, terms);
        }
        match &op.edit {
            Edit::Finish { receipt } => self.finish(&mut session, receipt.as_ref(), op),
            Edit::Abandon => self.abandon(&mut session, op),
            _ => {}
        }
        let has_changed = place.is_none_or(|place| self.sessions[place] != session);
        let renews = op.edit != Edit::Heartbeat { renew: false };
        if renews && (has_changed || terms.heartbeat_is_due(&session, op.at)) {
            session.seen = op.at;
        }
        match place {
            Some(place) => self.sessions[place] = session,
            None if opens => self.sessions.push(session),
            None => {}
        }
        Ok(granted)
    }

    fn edit(&mut self, session: &mut Session, op: &Op, terms: &Terms) -> Outcome {
        match &op.edit {
            Edit::Start { intent, claim } => {
                if !intent.is_empty() {
                    session.intent.clone_from(intent);
                }
                self.grant(session, claim, &op.sighting.target, op, terms)
            }
            Edit::Claim(claim) => self.grant(session, claim, &op.sighting.target, op, terms),
            Edit::Take { item, is_task, intent, take_over } => {
                if session.intent.is_empty() {
                    session.intent = intent.clone().unwrap_or_default();
                }
                match self.item(item).filter(|item| item.answers.is_empty()).cloned() {
                    None if !is_task => Err(Refusal::Impossible(format!("{item} is not open any more"))),
                    Some(offer) if offer.is_handover() => self.take_handover(session, &offer, op, terms),
                    _ => {
                        let wanted = vec![Wanted::Item(item.clone())];
                        let claim = Claim { wanted, take_over: take_over.clone(), ..Claim::default() };
                        self.grant(session, &claim, &op.sighting.target, op, terms)
                    }
                }
            }
            Edit::Handover(item) => self.offer_handover(session, item, op),
            Edit::Release(unwanted) => Ok(self.release(session, unwanted)),
            Edit::Ask { text, to, review, person, tip } => {
                let item = Item {
                    text: text.clone(),
                    to: to.clone(),
                    person: person.clone(),
                    branch: review.clone(),
                    tip: tip.clone(),
                    ..Item::default()
                };
                self.post(session, item, op)
            }
            Edit::Answer { item, text } => self.answer(session, item, text, op),
            Edit::Decline { why } => {
                session.declined = Some(why.clone());
                Ok(Vec::new())
            }
            _ => Ok(Vec::new()),
        }
    }

    fn new_session(&self, op: &Op) -> Session {
        let worker = &op.worker;
        let wish = if worker.name.is_empty() {
            anonymous_name(&worker.user, &worker.id)
        } else {
            worker.name.clone()
        };
        Session {
            id: worker.id.clone(),
            clone: worker.clone.clone(),
            worktree: worker.worktree.clone(),
            name: self.name_for(&worker.id, &wish),
            user: worker.user.clone(),
            email: worker.email.clone(),
            started: op.at,
            seen: op.at,
            ..Session::default()
        }
    }

    /// Gives an anonymous session its name, once an operation of its worker bears one.
    fn show_name(&mut self, worker: &Worker) {
        let is_anonymous =
            self.sessions.iter().any(|session| session.id == worker.id && session.is_anonymous());
        if is_anonymous && !worker.name.is_empty() {
            self.rename_session(&worker.id, self.unused_name(&worker.id, &worker.name));
        }
    }

    pub(super) fn rename_session(&mut self, id: &str, name: String) {
        for session in self.sessions.iter_mut().filter(|session| session.id == id) {
            session.name.clone_from(&name);
        }
        for work in self.work.iter_mut().filter(|work| work.session == id) {
            work.by.clone_from(&name);
        }
        for item in self.items.iter_mut().filter(|item| item.session == id) {
            item.from.clone_from(&name);
        }
    }

    /// Returns the name that the worker `id` already goes by, or else `wish`, made unique.
    pub fn name_for(&self, id: &str, wish: &str) -> String {
        let known = self.sessions.iter().find(|session| session.id == id);
        known.map_or_else(|| self.unused_name(id, wish), |known| known.name.clone())
    }

    pub(super) fn unused_name(&self, id: &str, wish: &str) -> String {
        if self.sessions.iter().any(|other| other.id != id && other.name == wish) {
            format!("{}-{}", text::clean(wish, limits::NAME - 5), id.get(..4).unwrap_or(id))
        } else {
            wish.to_owned()
        }
    }
}

impl Session {
    /// Takes in what the worker of `op` has seen of itself.
    fn take_in(&mut self, op: &Op) {
        let sighting = &op.sighting;
        if let Some((behind, is_late)) = sighting.behind {
            self.behind = Some(behind);
            self.late = is_late;
            self.trunk.clone_from(&sighting.trunk);
        }
        self.fell_back = !sighting.mcp && (self.mcp || self.fell_back);
        self.mcp = sighting.mcp;
        if sighting.work.is_some() {
            self.host.clone_from(&op.worker.host);
        }
    }
}
