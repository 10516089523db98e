//! Keeps the document bounded. Every write tidies it.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use jiff::Timestamp;

use super::document::{Board, Session};
use super::{Terms, limits};
use crate::domain::CloneId;
use crate::domain::time::{self, DAY};
use crate::domain::work::Lifecycle;

/// How long a silent session stays open, and an answer stays in its asker's briefing.
pub(super) const WEEK: Duration = DAY.saturating_mul(7);
/// How long unlanded work stays covered, identifiers reserved, asks open and receipts valid.
const MONTH: Duration = DAY.saturating_mul(30);
const RECORDS_EACH: usize = 8;
const ANSWERED_EACH: usize = 10;
const RESERVED_EACH: usize = 32;

impl Board {
    /// Whether another session can open. Expired ones make way.
    pub fn has_room(&self, terms: &Terms) -> bool {
        self.sessions.iter().filter(|session| terms.is_live(session)).count() < limits::SESSIONS
    }

    /// No clock is trusted to destroy: an entry that looks too old goes only if `may_go` says so, given the clone that
    /// wrote it and a key that changes whenever the entry does.
    pub fn tidy(&mut self, terms: &Terms, mut may_go: impl FnMut(&str, String) -> bool) {
        let mut is_over = |clone: &str, id: &str, at: Timestamp, life: Duration| {
            time::since(terms.now, at) >= life && may_go(clone, format!("{id} {at}"))
        };
        for session in &mut self.sessions {
            if session.is_open()
                && is_over(&session.clone, &session.id, terms.seen(session), WEEK.max(terms.lease))
            {
                session.end(terms.now, Some("it was silent for a week"), Vec::new());
            }
            session.notices.retain(|notice| !is_over(&session.clone, &session.id, notice.at, WEEK));
        }
        self.merge_records();
        self.sessions.retain(|session| {
            let life = if session.life.is_settled() && session.ids.is_empty() { DAY } else { MONTH };
            session.life.end().is_none_or(|end| !is_over(&session.clone, &session.id, end.at, life))
        });
        let open = self.sessions.iter().filter(|session| session.is_open()).count();
        self.drop_expired(open.saturating_sub(limits::SESSIONS), terms);
        keep_newest(&mut self.sessions, RECORDS_EACH, |session| {
            session.life.end().map(|_| session.id.clone())
        });
        let room =
            limits::SESSIONS.saturating_sub(self.sessions.iter().filter(|session| session.is_open()).count());
        keep_newest(&mut self.sessions, room, |session| session.life.end().map(|_| String::new()));

        self.work.retain(|work| {
            !is_over(
                &work.clone,
                &work.branch,
                work.at,
                if work.state.is_live() { MONTH.max(terms.max_branch_age) } else { MONTH },
            )
        });
        keep_newest(&mut self.work, limits::RECEIPTS, |work| (!work.state.is_live()).then(String::new));
        keep_newest(&mut self.work, limits::WORK, |_| Some(String::new()));
        self.items.retain(|item| {
            let (at, life) = item.answers.last().map_or((item.at, MONTH), |answer| (answer.at, WEEK));
            !is_over(&item.clone, &item.id, at, life)
        });
        keep_newest(&mut self.items, ANSWERED_EACH, |item| {
            item.answers.first().map(|_| item.session.clone())
        });
        keep_newest(&mut self.items, limits::ITEMS / 2, |item| item.answers.first().map(|_| String::new()));

        self.receipts.retain(|receipt| !is_over(&receipt.clone, &receipt.commit, receipt.at, MONTH));
        keep_newest(&mut self.receipts, limits::RECEIPTS, |_| Some(String::new()));

        let has_entries = |clone: &CloneId| {
            self.sessions.iter().any(|session| session.clone == *clone)
                || self.work.iter().any(|work| work.clone == *clone)
                || self.items.iter().any(|item| item.clone == *clone)
                || self.receipts.iter().any(|receipt| receipt.clone == *clone)
        };
        self.clones.retain(|clone, mark| has_entries(clone) || !is_over(clone, clone, mark.at, DAY));
    }

    /// A clone's count stays while its ref does, and for a week after its last change.
    pub fn forget_decided(
        &mut self,
        has_ref: impl Fn(&str) -> bool,
        terms: &Terms,
        mut may_go: impl FnMut(String) -> bool,
    ) {
        self.decided.retain(|clone, decided| {
            has_ref(clone)
                || time::since(terms.now, decided.at) < WEEK
                || !may_go(format!("{clone} decided {}", decided.at))
        });
    }

    /// Makes room on a full board, at the cost of those who have been silent longest.
    pub fn drop_expired(&mut self, count: usize, terms: &Terms) {
        let expired = self.sessions.iter().filter(|session| session.is_open() && !terms.is_live(session));
        let mut expired: Vec<(Timestamp, String)> =
            expired.map(|session| (terms.seen(session), session.id.clone())).collect();
        expired.sort();
        let dropped: HashSet<String> = expired.into_iter().take(count).map(|(_, id)| id).collect();
        self.sessions.retain(|session| !session.is_open() || !dropped.contains(&session.id));
    }

    /// Folds a worker's record into its next one, if it has nothing to land or is for the same branch.
    fn merge_records(&mut self) {
        let mut kept: Vec<Session> = Vec::with_capacity(self.sessions.len());
        for older in std::mem::take(&mut self.sessions).into_iter().rev() {
            let absorbs = |newer: &&mut Session| {
                newer.id == older.id
                    && !newer.is_open()
                    && (older.life.is_settled() || !newer.life.is_settled() && newer.branch == older.branch)
            };
            match if older.is_open() { None } else { kept.iter_mut().find(absorbs) } {
                Some(newer) => newer.absorb(older),
                None => kept.push(older),
            }
        }
        kept.reverse();
        self.sessions = kept;
    }
}

impl Session {
    fn absorb(&mut self, older: Self) {
        let room = RESERVED_EACH.saturating_sub(self.ids.len());
        let mut ids: Vec<_> = older.ids.into_iter().filter(|id| !self.ids.contains(id)).collect();
        if older.life.is_settled() {
            ids.drain(..ids.len().saturating_sub(room));
        }
        ids.drain(..(ids.len() + self.ids.len()).saturating_sub(limits::CLAIMS).min(ids.len()));
        self.ids.splice(0..0, ids);
        let Lifecycle::Finished { touched, .. } = &mut self.life else { return };
        for path in older.paths.iter().chain(older.life.touched()) {
            if touched.len() < limits::CLAIMS
                && !self.paths.iter().chain(&*touched).any(|own| own.contains(path))
            {
                touched.push(path.clone());
            }
        }
    }
}

/// Keeps the last `limit` entries of each group, and all that belong to none.
fn keep_newest<T>(entries: &mut Vec<T>, limit: usize, group: impl Fn(&T) -> Option<String>) {
    let mut left: HashMap<String, usize> = HashMap::new();
    entries.iter().filter_map(&group).for_each(|key| *left.entry(key).or_default() += 1);
    entries.retain(|entry| {
        group(entry).and_then(|key| left.get_mut(&key)).is_none_or(|left| {
            *left -= 1;
            *left < limit
        })
    });
}
