//! Grants claims. A claim is granted only by a write that also takes it from whoever had it, so the board never shows
//! two holders, whatever the clocks say.

use std::collections::BTreeMap;

use super::holders::{Holdings, take_from};
use super::op::{Claim, Conflict, Next, Op, Outcome, Refusal, Wanted};
use super::{Board, Session, Terms, limits};
use crate::domain::policy::series::{self, Identifier};
use crate::domain::text;
use crate::domain::work::Target;

impl Board {
    /// Gives `session` all of `claim` or none of it. A provisional operation gets what is free, and a notice of the rest.
    /// `session` is a copy, which the caller puts on the board afterwards.
    pub(super) fn grant(
        &mut self,
        session: &mut Session,
        claim: &Claim,
        target: &Target,
        op: &Op,
        terms: &Terms,
    ) -> Outcome {
        let mut wanted = claim.wanted.clone();
        if let Some(next) = &claim.next {
            wanted.push(Wanted::Id(self.next_identifier(session, next, &claim.wanted)));
        }
        let mut conflicts: Vec<Conflict> = Vec::new();
        if claim.take_over.is_none() && !wanted.is_empty() {
            let holdings = Holdings::new(self, terms);
            conflicts.extend(wanted.iter().flat_map(|one| holdings.conflicts(&session.id, one, target)));
        }
        if !conflicts.is_empty() && !op.provisional {
            return Err(Refusal::Held(conflicts));
        }
        wanted.retain(|one| conflicts.iter().all(|conflict| conflict.wanted != *one));
        let of_its_work: Vec<Wanted> =
            self.held_by(session).into_iter().filter(|one| !session.has(one)).collect();
        for one in wanted.iter().filter(|one| !of_its_work.contains(one)) {
            session.add(one, target);
        }
        if session.paths.len().max(session.ids.len()).max(session.taken.len()) > limits::CLAIMS {
            let limit = limits::CLAIMS;
            let cause = format!("a session holds at most {limit} claims of a kind; claim a folder instead");
            return Err(Refusal::Impossible(cause));
        }
        for lost in conflicts.chunk_by(|a, b| a.holder.name == b.holder.name) {
            let what = text::list(lost.iter().map(|conflict| &conflict.wanted), 5);
            let holder = &lost[0].holder;
            let intent = match holder.intent.as_str() {
                "" => String::new(),
                intent => format!(" ({})", text::quoted(intent, 80)),
            };
            session.tell(op.at, format!("you do not hold {what}: {}{intent} was first", holder.name));
        }
        if claim.take_over.is_some() {
            for path in wanted.iter().filter_map(Wanted::path).chain(&claim.accepted) {
                session.taken_over.retain(|earlier| !path.contains(earlier));
                session.taken_over.push(path.clone());
            }
        }
        for id in &claim.duplicates {
            self.allow_duplicate(session, id);
        }
        for (loser, lost) in self.take_from_others(&session.id, &wanted, target, terms) {
            self.tell_of_loss(&loser, &lost, session, claim, op);
        }
        self.tell_of_acceptance(session, claim, op);
        Ok(wanted)
    }

    /// Marks `id` wherever the worker of `session` holds it.
    fn allow_duplicate(&mut self, session: &mut Session, id: &Identifier) {
        let own_work = self.work.iter_mut().filter(|work| work.session == session.id && work.stage.is_live());
        let of_work = own_work.map(|work| (&work.ids, &mut work.duplicates));
        for (held, duplicates) in of_work.chain([(&session.ids, &mut session.duplicates)]) {
            if held.contains(id) && !duplicates.contains(id) {
                duplicates.push(id.clone());
            }
        }
    }

    /// Takes `won` from every worker but the `winner`. Returns what each has lost that it could still have used.
    pub(super) fn take_from_others(
        &mut self,
        winner: &str,
        won: &[Wanted],
        target: &Target,
        terms: &Terms,
    ) -> BTreeMap<String, Vec<Wanted>> {
        let mut losses: BTreeMap<String, Vec<Wanted>> = BTreeMap::new();
        for other in self.sessions.iter_mut().filter(|other| other.id != winner && terms.is_certain(other)) {
            for lost in won.iter().flat_map(|one| other.cede(one, target, terms)).collect::<Vec<_>>() {
                losses.entry(other.id.clone()).or_default().push(lost);
            }
        }
        for work in
            self.work.iter_mut().filter(|work| work.session != winner && terms.vouches_for(&work.clone))
        {
            for one in won {
                if take_from(work, one) && (work.stage.is_live() || one.id().is_some()) {
                    losses.entry(work.session.clone()).or_default().push(one.clone());
                }
            }
        }
        losses
    }

    fn tell_of_loss(&mut self, loser: &str, lost: &[Wanted], winner: &Session, claim: &Claim, op: &Op) {
        let Some(session) = self.sessions.iter_mut().rfind(|session| session.id == loser) else { return };
        let (what, name) = (text::list(lost, 5), &winner.name);
        let notice = match &claim.take_over {
            Some(why) => format!(
                "{name} took over {what} from {}: {}",
                session.name,
                text::quoted(why, limits::INTENT)
            ),
            None if session.is_open() => format!("you lost {what} to {name} while your lease had expired"),
            None => format!("you lost {what} to {name} after your session had closed"),
        };
        session.tell(op.at, notice);
    }

    /// Gives the reason for accepting a collision to those whose work is known to change the files.
    fn tell_of_acceptance(&mut self, session: &Session, claim: &Claim, op: &Op) {
        let why = text::quoted(claim.take_over.as_deref().unwrap_or_default(), limits::INTENT);
        let mut notices = Vec::new();
        for work in self.work.iter().filter(|work| work.session != session.id && work.stage.is_live()) {
            let paths = text::list(claim.accepted.iter().filter(|path| work.has_changed(path)), 5);
            if !paths.is_empty() {
                notices.push((
                    work.session.clone(),
                    format!("{} accepts a collision in {paths}: {why}", session.name),
                ));
            }
        }
        for (worker, notice) in notices {
            self.tell(&worker, op.at, notice);
        }
    }

    fn next_identifier(&self, session: &Session, next: &Next, also: &[Wanted]) -> Identifier {
        let of_sessions = self.sessions.iter().chain([session]).flat_map(|any| &any.ids);
        let of_work = self.work.iter().flat_map(|work| &work.ids);
        let used = of_sessions.chain(of_work).chain(also.iter().filter_map(Wanted::id)).chain(&next.highest);
        if next.whole {
            return series::whole_above(&next.first, used);
        }
        series::above(next.first.series(), used).unwrap_or_else(|| next.first.clone())
    }

    /// Gives up `unwanted` wherever the worker of `session` holds it, and returns what it gave up.
    pub(super) fn release(&mut self, session: &mut Session, unwanted: &[Wanted]) -> Vec<Wanted> {
        let mut released = Vec::new();
        for one in unwanted {
            let mut given_up = session.give_up(one);
            for ended in self.sessions.iter_mut().filter(|ended| ended.id == session.id && !ended.is_open()) {
                given_up.extend(ended.give_up(one));
            }
            for work in self.work.iter_mut().filter(|work| work.session == session.id) {
                given_up.extend(take_from(work, one).then(|| one.clone()));
            }
            given_up.dedup();
            released.extend(given_up);
        }
        released
    }
}
