//! One worker leaves a branch's work to another.

use std::collections::BTreeSet;

use super::document::Item;
use super::holders::{take_from, tasks_and_numbers};
use super::op::{Claim, Op, Outcome, Refusal, Wanted};
use super::{Board, Session, Terms};
use crate::domain::text;
use crate::domain::work::{Stage, Work};

impl Board {
    /// Returns the work that a handover by the clone and of the branch of `item` is about.
    pub fn offered_work(&self, item: &Item) -> Option<&Work> {
        let branch = item.branch.as_ref()?;
        self.work_of_clone(&item.clone).rfind(|work| work.is_called(branch) && work.can_go_on())
    }

    /// The giver keeps all that it offers until somebody takes it.
    pub(super) fn offer_handover(&mut self, giver: &Session, item: &Item, op: &Op) -> Outcome {
        let mut item = Item { clone: giver.clone.clone(), ..item.clone() };
        let work = self.offered_work(&item).filter(|work| work.stage.is_live());
        let is_for_other_work = |claim: &Wanted| {
            let changes_it = |work: &Work| claim.path().is_some_and(|path| work.has_changed(path));
            self.live_work(&giver.id).any(changes_it) && !work.is_some_and(changes_it)
        };
        let of_session = giver.claims().filter(|claim| !is_for_other_work(claim));
        let offered: Vec<Wanted> = of_session.chain(work.into_iter().flat_map(tasks_and_numbers)).collect();
        if offered.is_empty() && item.branch.is_none() {
            let cause = "there is nothing to hand over: no claim, and no work on this branch";
            return Err(Refusal::Impossible(cause.to_owned()));
        }
        item.offered = Some(offered);
        let is_replaced = |old: &Item| {
            let is_same_work = old.session == giver.id && old.branch == item.branch;
            let is_same_offer = (&old.text, &old.to, &old.offered) == (&item.text, &item.to, &item.offered);
            old.is_handover() && old.answers.is_empty() && is_same_work && !is_same_offer
        };
        self.items.retain(|old| !is_replaced(old));
        self.post(giver, item, op)
    }

    /// What a third worker has claimed since the giver let go of it stays there, and the taker is told.
    pub(super) fn take_handover(
        &mut self,
        taker: &mut Session,
        offer: &Item,
        op: &Op,
        terms: &Terms,
    ) -> Outcome {
        let mut board = self.clone();
        let wanted = offer.offered.clone().unwrap_or_default();
        let work = self.offered_work(offer);
        // Another worktree's session may have done the work.
        let givers: BTreeSet<&String> =
            work.map(|work| &work.session).into_iter().chain([&offer.session]).collect();
        for giver in board.sessions.iter_mut().filter(|giver| givers.contains(&giver.id)) {
            for one in &wanted {
                giver.give_up(one);
            }
            giver.worked_on.retain(|id| work.is_none_or(|work| work.id != *id));
        }
        for other in board.work.iter_mut().filter(|other| givers.contains(&other.session)) {
            if work.is_none_or(|work| work.id != other.id) {
                for one in &wanted {
                    take_from(other, one);
                }
            }
        }
        if let Some(work) = work.and_then(|work| board.work_mut(&work.id)) {
            work.clone = taker.clone.clone();
            work.branch.clone_from(&offer.branch);
            work.session.clone_from(&taker.id);
            work.by.clone_from(&taker.name);
            work.user.clone_from(&taker.user);
            work.stage = Stage::Open;
            work.ending = None;
            work.at = op.at;
            taker.turn_to(&work.id);
        }
        let target = work.map_or(&op.sighting.target, |work| &work.target);
        let claim = Claim { wanted, ..Claim::default() };
        let mut granted =
            board.grant(taker, &claim, target, &Op { provisional: true, ..op.clone() }, terms)?;
        let branch = offer.branch.iter().map(ToString::to_string);
        let what = text::list(branch.chain(granted.iter().map(Wanted::to_string)), 5);
        board.answer(taker, &offer.id, &format!("took over {what}"), op)?;
        for giver in givers.into_iter().filter(|giver| **giver != taker.id) {
            board.tell(giver, op.at, format!("{} took over {what}", taker.name));
        }
        *self = board;
        granted.push(Wanted::Item(offer.id.clone()));
        Ok(granted)
    }
}
