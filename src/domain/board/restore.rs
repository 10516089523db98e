//! Puts a clone's entries back on a board that was lost or rewound.

use super::document::{Board, Item, Session};
use super::op::{Claim, Op, Wanted};
use super::{Terms, limits};
use crate::domain::CloneId;

impl Board {
    /// What `clone` wrote: its sessions, work, receipts and asks, and the asks that it answered.
    pub fn entries_of(&self, clone: &CloneId) -> Self {
        let has_a_part =
            |item: &&Item| item.clone == *clone || item.answers.iter().any(|answer| answer.clone == *clone);
        Self {
            sessions: self.sessions.iter().filter(|session| session.clone == *clone).cloned().collect(),
            items: self.items.iter().filter(has_a_part).cloned().collect(),
            receipts: self.receipts.iter().filter(|receipt| receipt.clone == *clone).cloned().collect(),
            work: self.work.iter().filter(|work| work.clone == *clone).cloned().collect(),
            ..Self::default()
        }
    }

    /// Claims are taken afresh, since somebody may have claimed them in between.
    pub(super) fn restore(&mut self, clone: &CloneId, entries: &Self, op: &Op, terms: &Terms) {
        let replaced: Vec<Session> =
            self.sessions.extract_if(.., |session| session.clone == *clone).collect();
        self.work.retain(|work| work.clone != *clone);
        for entry in &entries.sessions {
            let mut session = Session { name: self.name_for(&entry.id, &entry.name), ..entry.clone() };
            let unread = replaced.iter().filter(|old| (&old.id, old.started) == (&entry.id, entry.started));
            for notice in unread.flat_map(|old| &old.notices).filter(|notice| !entry.notices.contains(notice))
            {
                session.tell(notice.at, notice.text.clone());
            }
            session.ids.clear();
            let mut wanted: Vec<_> = entry.claims().collect();
            if session.is_open() {
                session.paths.clear();
                session.taken.clear();
            } else {
                wanted.retain(|one| one.id().is_some());
            }
            wanted.truncate(3 * limits::CLAIMS);
            // A provisional claim within the limits is never refused.
            let targets = |one: &Wanted| {
                one.path().map_or_else(|| [String::new()].into(), |path| entry.targets_of(path))
            };
            for target in wanted.iter().flat_map(targets).collect::<std::collections::BTreeSet<_>>() {
                let wanted = wanted.iter().filter(|one| targets(one).contains(&target)).cloned().collect();
                let _ = self.grant(
                    &mut session,
                    &Claim { wanted, ..Claim::default() },
                    op,
                    &Terms { target, ..terms.clone() },
                );
            }
            session.declined.clone_from(&entry.declined);
            self.sessions.push(session);
        }
        for mut work in entries.work.iter().cloned() {
            let held: Vec<Wanted> = work
                .tasks
                .iter()
                .cloned()
                .map(Wanted::Item)
                .chain(work.ids.iter().cloned().map(Wanted::Id))
                .collect();
            for lost in held
                .iter()
                .filter(|one| !self.conflicts(&work.session, one, terms).is_empty())
                .collect::<Vec<_>>()
            {
                work.give_up(lost);
            }
            self.work.push(work);
        }
        for entry in &entries.items {
            match self.items.iter_mut().find(|item| item.id == entry.id) {
                Some(item) => entry.answers.iter().cloned().for_each(|answer| item.add_answer(answer)),
                None => self.items.push(entry.clone()),
            }
        }
        entries.receipts.iter().cloned().for_each(|receipt| self.add_receipt(receipt));
    }
}
