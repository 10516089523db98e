//! Puts a clone's entries back on a board that was lost or rewound.

use std::collections::BTreeMap;

use super::document::Item;
use super::holders::{Holdings, take_from, tasks_and_numbers};
use super::op::{Claim, Op, Wanted};
use super::{Board, Session, Terms};
use crate::domain::work::{Target, Work};
use crate::domain::{CloneId, text};

impl Board {
    /// Returns what `clone` wrote: its sessions, work, receipts and asks, and the asks that it answered.
    pub fn entries_of(&self, clone: &CloneId) -> Self {
        let has_a_part =
            |item: &&Item| item.clone == *clone || item.answers.iter().any(|answer| answer.clone == *clone);
        Self {
            sessions: self.sessions.iter().filter(|session| session.clone == *clone).cloned().collect(),
            items: self.items.iter().filter(has_a_part).cloned().collect(),
            receipts: self.receipts.iter().filter(|receipt| receipt.clone == *clone).cloned().collect(),
            work: self.work_of_clone(clone).cloned().collect(),
            unscreened: self.unscreened.iter().filter(|writer| *writer == clone).cloned().collect(),
            ..Self::default()
        }
    }

    /// Replaces the entries of `clone`. All that they hold is claimed afresh, since somebody may have taken it meanwhile.
    pub(super) fn restore(&mut self, clone: &CloneId, entries: &Self, op: &Op, terms: &Terms) {
        let replaced: Vec<Session> =
            self.sessions.extract_if(.., |session| session.clone == *clone).collect();
        self.work.retain(|work| work.clone != *clone);
        self.unscreened.remove(clone);
        self.unscreened.extend(entries.unscreened.iter().cloned());
        for entry in &entries.sessions {
            let replaced = replaced.iter().find(|old| old.id == entry.id && old.started == entry.started);
            self.restore_session(entry, replaced, op, terms);
        }
        for entry in &entries.work {
            // Another clone has taken it over.
            if self.work(&entry.id).is_none() {
                self.restore_work(entry.clone(), op, terms);
            }
        }
        for entry in &entries.items {
            match self.items.iter_mut().find(|item| item.id == entry.id) {
                Some(item) => entry.answers.iter().cloned().for_each(|answer| item.add_answer(answer)),
                None => self.items.push(entry.clone()),
            }
        }
        for receipt in &entries.receipts {
            self.add_receipt(receipt.clone());
        }
    }

    fn restore_session(&mut self, entry: &Session, replaced: Option<&Session>, op: &Op, terms: &Terms) {
        let mut session = Session {
            name: self.name_for(&entry.id, &entry.name),
            paths: Vec::new(),
            ids: Vec::new(),
            taken: Vec::new(),
            ..entry.clone()
        };
        let notices = replaced.into_iter().flat_map(|old| &old.notices);
        for unread in notices.filter(|notice| !entry.notices.contains(notice)) {
            session.tell(unread.at, unread.text.clone());
        }
        let mut by_target: BTreeMap<Target, Vec<Wanted>> = BTreeMap::new();
        for one in entry.claims() {
            for target in one.path().map_or_else(|| [Target::Trunk].into(), |path| entry.targets_of(path)) {
                by_target.entry(target).or_default().push(one.clone());
            }
        }
        for (target, wanted) in by_target {
            // A provisional claim within the limits is never refused.
            let _ = self.grant(&mut session, &Claim { wanted, ..Claim::default() }, &target, op, terms);
        }
        session.declined.clone_from(&entry.declined);
        self.sessions.push(session);
    }

    fn restore_work(&mut self, mut work: Work, op: &Op, terms: &Terms) {
        let holdings = Holdings::new(self, terms);
        let conflicts: Vec<_> = tasks_and_numbers(&work)
            .flat_map(|one| holdings.conflicts(&work.session, &one, &work.target))
            .collect();
        for conflict in &conflicts {
            take_from(&mut work, &conflict.wanted);
        }
        if let Some(first) = conflicts.first().filter(|_| work.stage.is_live()) {
            let what = text::list(conflicts.iter().map(|conflict| &conflict.wanted), 5);
            self.tell(
                &work.session,
                op.at,
                format!("you do not hold {what}: {} was first", first.holder.name),
            );
        }
        // Whoever has let a lease on one of them lapse loses it, as to any claim.
        let kept: Vec<Wanted> =
            tasks_and_numbers(&work).filter(|one| work.stage.is_live() || one.id().is_some()).collect();
        self.take_from_others(&work.session, &kept, &work.target, terms);
        self.work.push(work);
    }
}
