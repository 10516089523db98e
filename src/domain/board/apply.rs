//! Applies one operation to the document. A refused operation changes nothing.

use super::Stage;
use super::document::{Board, Item, ItemAnswer, Receipt, Session};
use super::op::{Claim, Edit, Ending, Op, Outcome, Refusal, SessionUpdate, Wanted, Worker};
use super::view::Kind;
use super::{Terms, limits};
use crate::domain::text;
use crate::domain::work::Lifecycle;

const EARLIER_BRANCHES: usize = 8;

impl Board {
    pub fn apply(&mut self, op: &Op, terms: &Terms) -> Outcome {
        self.yield_to_sessions();
        match &op.edit {
            Edit::Close { session, started, branch, tip, ending } => {
                let is_unchanged = |found: &Session| {
                    (&found.id, found.started, &found.branch) == (session, *started, branch)
                        && (tip.is_none() || found.life.tip() == tip.as_ref())
                };
                let Some(place) = self.sessions.iter().position(is_unchanged) else { return Ok(Vec::new()) };
                let clone = self.sessions[place].clone.clone();
                self.leave(place, branch.as_ref(), ending, op);
                let work = self
                    .work
                    .iter_mut()
                    .find(|work| work.clone == clone && Some(&work.branch) == branch.as_ref());
                match (ending, work, branch) {
                    // It is on the local trunk, and has yet to be pushed.
                    (Ending::LandedInPart(patches @ Some(_)), Some(work), _) => {
                        (work.state, work.patches, work.ahead) = (Stage::InReview, patches.clone(), false)
                    }
                    (Ending::Landed, _, Some(branch)) => self.end_work(&clone, branch, ending, op),
                    _ => {}
                }
                Ok(Vec::new())
            }
            Edit::EndWork { clone, branch, as_of, ending } => {
                if self.work_on(clone, branch).map(|work| work.at) == *as_of {
                    self.end_work(clone, branch, ending, op);
                }
                Ok(Vec::new())
            }
            Edit::Rename { from, to } => {
                self.rename(&op.worker.clone, from, to);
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

    /// Whether the board should be told of `op` at once. A mere change of distance waits for a heartbeat.
    pub fn is_outdated_by(&self, op: &Op, terms: &Terms) -> bool {
        let is_own = |work: &&super::Work| work.clone == op.worker.clone || work.is_continued_by(op);
        let tip = op.update.work.as_ref().map(|patches| &patches.tip);
        let is_concerned =
            |session: &&Session| session.is_open() || tip.is_some() && session.life.tip() == tip;
        let sessions = self.sessions.iter().filter(|session| session.id == op.worker.id).filter(is_concerned);
        let own = Self {
            sessions: sessions.cloned().collect(),
            work: self.work.iter().filter(is_own).cloned().collect(),
            ..Self::default()
        };
        let mut updated = own.clone();
        let _ = updated.apply(op, terms);
        for (new, old) in updated.sessions.iter_mut().zip(&own.sessions) {
            (new.behind, new.trunk) = (old.behind, old.trunk.clone());
        }
        updated != own
    }

    /// Works on a copy of the worker's session, which goes back on the board only if all went well.
    fn apply_as_worker(&mut self, op: &Op, terms: &Terms) -> Outcome {
        let place = self.sessions.iter().position(|session| session.id == op.worker.id && session.is_open());
        let before = place.map(|place| self.sessions[place].clone());
        let opens = matches!(op.edit, Edit::Start { .. } | Edit::Take { intent: Some(_), .. });
        let mut session = match (&before, &op.edit) {
            (Some(session), _) => session.clone(),
            (None, Edit::Claim(_) | Edit::Take { intent: None, .. } | Edit::Decline { .. }) => {
                return Err(Refusal::NoSession);
            }
            (None, _) if opens && !self.has_room(terms) => {
                return Err(Refusal::Impossible(format!(
                    "the board is at its limit of {} sessions",
                    limits::SESSIONS
                )));
            }
            (None, _) => self.new_session(&op.worker, op),
        };
        self.fix_stages(&op.worker.id, terms);
        session.observe(&op.update);
        let terms = &Terms { target: op.update.target.clone(), ..terms.clone() };
        let granted = self.edit(&mut session, op, terms)?;
        if let Some(topic) = &op.update.topic {
            self.follow(&session, place.is_some() || opens, op, topic, terms);
        }
        if let Edit::Finish { receipt, touched, abandon } = &op.edit {
            self.finish(&mut session, receipt, touched, *abandon, op);
        }
        // 0.1.0 closes a session whose described work has landed, so that must be all of it.
        if session.is_open()
            && self.live_work(&session.id).any(|work| session.earlier_branches.contains(&work.branch))
        {
            session.life.describe(None);
        }
        let is_work = op.edit != Edit::Heartbeat { renew: false };
        if is_work && (before.as_ref() != Some(&session) || terms.heartbeat_is_due(&session, op.at)) {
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
                session.intent.clone_from(intent);
                return self.grant(session, claim, op, terms);
            }
            Edit::Claim(claim) => return self.grant(session, claim, op, terms),
            Edit::Take { item, is_task, intent, take_over } => {
                if session.intent.is_empty() {
                    session.intent = intent.clone().unwrap_or_default();
                }
                match self.item(item).filter(|item| item.answers.is_empty()).cloned() {
                    None if !is_task => {
                        return Err(Refusal::Impossible(format!("{item} is not open any more")));
                    }
                    Some(offer) if offer.is_handover() => {
                        return self.take_handover(session, &offer, op, terms);
                    }
                    _ => {}
                }
                let claim = Claim {
                    wanted: vec![Wanted::Item(item.clone())],
                    take_over: take_over.clone(),
                    ..Claim::default()
                };
                return self.grant(session, &claim, op, terms);
            }
            Edit::Handover(item) => return self.offer_handover(session, item, op),
            Edit::Release(unwanted) => return Ok(self.release(session, unwanted)),
            Edit::Ask { text, to, review, person, tip } => {
                let item = Item {
                    text: text.clone(),
                    to: to.clone(),
                    person: person.clone(),
                    branch: review.clone(),
                    tip: tip.clone(),
                    ..Item::default()
                };
                return self.post(session, item, op);
            }
            Edit::Answer { item, text } => return self.answer(session, item, text, op),
            Edit::Decline { why } => session.declined = Some(why.clone()),
            Edit::Finish { .. }
            | Edit::EndWork { .. }
            | Edit::Heartbeat { .. }
            | Edit::Close { .. }
            | Edit::Rename { .. }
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
            email: worker.email.clone(),
            host: worker.host.clone(),
            targets: Some(Default::default()),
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
        for work in self.work.iter_mut().filter(|work| work.session == session.id) {
            for one in unwanted {
                if work.give_up(one) && !released.contains(one) {
                    released.push(one.clone());
                }
            }
        }
        released
    }

    pub(super) fn add_receipt(&mut self, receipt: Receipt) {
        // An older receipt for the same branch still serves another clone, whose tip may be the pushed one.
        self.receipts.retain(|old| (&old.branch, &old.clone) != (&receipt.branch, &receipt.clone));
        self.receipts.push(receipt);
    }

    pub(super) fn post(&mut self, asker: &Session, item: Item, op: &Op) -> Outcome {
        let open = || self.items.iter().filter(|item| item.answers.is_empty());
        let own = || open().filter(|item| item.session == asker.id);
        if let Some(same) = own().find(|old| {
            (old.kind(), &old.to, &old.branch) == (item.kind(), &item.to, &item.branch)
                && (item.kind() == Kind::Review || (&old.text, &old.offered) == (&item.text, &item.offered))
        }) {
            return Ok(vec![Wanted::Item(same.id.clone())]);
        }
        if own().count() >= limits::OPEN_ITEMS_EACH || open().count() >= limits::ITEMS {
            let (each, all) = (limits::OPEN_ITEMS_EACH, limits::ITEMS);
            let cause =
                format!("the limit is {each} open asks a session and {all} in all; answer some first");
            return Err(Refusal::Impossible(cause));
        }
        let kind = item.kind().name();
        let mut ids = (5..=op.id.len()).filter_map(|digits| Some(format!("{kind}-{}", op.id.get(..digits)?)));
        let id = ids.find(|id| self.item(id).is_none()).unwrap_or_else(|| format!("{kind}-{}", op.id));
        self.items.push(Item {
            id: id.clone(),
            session: asker.id.clone(),
            clone: asker.clone.clone(),
            from: asker.name.clone(),
            user: asker.user.clone(),
            at: op.at,
            ..item
        });
        Ok(vec![Wanted::Item(id)])
    }

    pub(super) fn answer(&mut self, session: &mut Session, id: &str, text: &str, op: &Op) -> Outcome {
        let item = self.items.iter_mut().find(|item| item.id == id);
        let item = item.ok_or_else(|| Refusal::Impossible(format!("{id} is not on the board")))?;
        let (clone, from) = (session.clone.clone(), session.name.clone());
        item.add_answer(ItemAnswer {
            clone,
            from,
            text: text.to_owned(),
            at: op.at,
            ..ItemAnswer::default()
        });
        let answered = Wanted::Item(id.to_owned());
        self.sessions.iter_mut().chain([session]).for_each(|any| drop(any.give_up(&answered)));
        Ok(vec![answered])
    }
}

impl Item {
    pub(super) fn add_answer(&mut self, answer: ItemAnswer) {
        if !self.answers.iter().any(|given| (&given.from, &given.text) == (&answer.from, &answer.text)) {
            self.answers.push(answer);
            self.answers.drain(..self.answers.len().saturating_sub(limits::ANSWERS));
        }
    }
}

impl Session {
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
            (self.behind, self.late, self.trunk) = (Some(behind), late, update.trunk.clone());
        }
        let is_own = update.topic.as_ref().is_none_or(|topic| self.branch.as_ref() == Some(&topic.branch));
        if is_own && (update.work.is_some() || update.adds_work) {
            self.life.describe(update.work.clone());
        }
        self.fell_back = !update.mcp && (self.mcp || self.fell_back);
        self.mcp = update.mcp;
    }
}
