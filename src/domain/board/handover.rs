//! One worker leaves a branch's work to another.

use std::collections::BTreeSet;

use super::Terms;
use super::document::{Board, Item, Session};
use super::op::{Claim, Op, Outcome, Refusal, Wanted};
use super::work::{Stage, Work};
use crate::domain::BranchName;
use crate::domain::text;

impl Board {
    /// The giver keeps all that it offers until somebody takes it.
    pub(super) fn offer_handover(&mut self, giver: &Session, item: &Item, op: &Op) -> Outcome {
        let own = self.work.iter().filter(|work| work.clone == giver.clone && work.state.is_live());
        let (this, others): (Vec<&Work>, Vec<&Work>) =
            own.partition(|work| Some(&work.branch) == item.branch.as_ref());
        let concerns = |work: &&Work, claim: &Wanted| {
            work.holds(claim, Stage::InReview) || claim.path().is_some_and(|path| work.has_changed(path))
        };
        let stays = |claim: &Wanted| {
            others.iter().any(|work| work.session == giver.id && concerns(work, claim))
                && !this.iter().any(|work| concerns(work, claim))
        };
        let mut offered: Vec<Wanted> = giver.claims().filter(|claim| !stays(claim)).collect();
        for work in &this {
            let held =
                work.tasks.iter().cloned().map(Wanted::Item).chain(work.ids.iter().cloned().map(Wanted::Id));
            offered.extend(held.filter(|claim| !offered.contains(claim)).collect::<Vec<_>>());
        }
        if offered.is_empty() && this.is_empty() {
            return Err(Refusal::Impossible(
                "there is nothing to hand over: no claim, and no work on this branch".to_owned(),
            ));
        }
        let item = Item { offered: Some(offered), ..item.clone() };
        // A second offer of the same work replaces the first.
        self.items.retain(|old| {
            !old.is_handover()
                || !old.answers.is_empty()
                || (&old.session, &old.branch) != (&giver.id, &item.branch)
                || (&old.text, &old.to, &old.offered) == (&item.text, &item.to, &item.offered)
        });
        self.post(giver, item, op)
    }

    /// What a third has claimed since the giver let go of it stays there, and the taker is told.
    pub(super) fn take_handover(
        &mut self,
        taker: &mut Session,
        offer: &Item,
        op: &Op,
        terms: &Terms,
    ) -> Outcome {
        let (mut board, wanted) = (self.clone(), offer.offered.clone().unwrap_or_default());
        let is_offered =
            |work: &Work| work.clone == offer.clone && Some(&work.branch) == offer.branch.as_ref();
        // Another worktree's session may have done the work.
        let author = self.work.iter().find(|work| is_offered(work)).map(|work| &work.session);
        for giver in
            board.sessions.iter_mut().filter(|giver| giver.id == offer.session || Some(&giver.id) == author)
        {
            wanted.iter().for_each(|one| drop(giver.give_up(one)));
        }
        let mut target = String::new();
        if let Some(work) = board.work.extract_if(.., |work| is_offered(work)).last() {
            target.clone_from(&work.target);
            board.work.retain(|own| (&own.clone, &own.branch) != (&taker.clone, &work.branch));
            board.work.push(Work {
                clone: taker.clone.clone(),
                session: taker.id.clone(),
                by: taker.name.clone(),
                user: taker.user.clone(),
                state: Stage::Open,
                at: op.at,
                ..work
            });
        }
        let mut granted = board.grant(
            taker,
            &Claim { wanted, ..Claim::default() },
            &Op { provisional: true, ..op.clone() },
            &Terms { target, ..terms.clone() },
        )?;
        let what = text::list(
            offer.branch.iter().map(BranchName::to_string).chain(granted.iter().map(Wanted::to_string)),
            5,
        );
        board.answer(taker, &offer.id, &format!("took over {what}"), op)?;
        for id in
            BTreeSet::from_iter(author.into_iter().chain([&offer.session]).filter(|id| **id != taker.id))
        {
            let Some(giver) = board.sessions.iter_mut().rfind(|giver| giver.id == *id) else { continue };
            giver.tell(op.at, format!("{} took over {what}", taker.name));
            // Its landing is no longer the giver's business.
            giver.earlier_branches.retain(|branch| Some(branch) != offer.branch.as_ref());
            if giver.branch.take_if(|branch| Some(&*branch) == offer.branch.as_ref()).is_some() {
                giver.life.describe(None);
            }
        }
        *self = board;
        granted.push(Wanted::Item(offer.id.clone()));
        Ok(granted)
    }
}
