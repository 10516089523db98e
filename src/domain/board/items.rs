//! Asks, reviews, their answers, and receipts.

use super::document::{Item, ItemAnswer, Receipt};
use super::op::{Op, Outcome, Refusal, Wanted};
use super::view::Kind;
use super::{Board, Session, limits};

impl Board {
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
