//! Keeps the document bounded. Every write tidies it.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use jiff::Timestamp;

use super::{Board, Session, Terms, limits};
use crate::domain::CloneId;
use crate::domain::time::{self, DAY};
use crate::domain::work::{Ending, Work};

/// How long a silent session stays open, and an answer stays in its asker's briefing.
pub(super) const WEEK: Duration = DAY.saturating_mul(7);
/// How long unlanded work stays covered, identifiers reserved, asks open and receipts valid.
const MONTH: Duration = DAY.saturating_mul(30);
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
                session.close(terms.now, Some("it was silent for a week".to_owned()));
            }
            session.notices.retain(|notice| !is_over(&session.clone, &session.id, notice.at, WEEK));
        }
        self.merge_ended_sessions();
        let with_unlanded_work: HashSet<&String> =
            self.work.iter().filter(|work| work.stage.is_live()).map(|work| &work.session).collect();
        self.sessions.retain(|session| {
            let life =
                if session.ids.is_empty() && !with_unlanded_work.contains(&session.id) { DAY } else { MONTH };
            session.end.as_ref().is_none_or(|end| !is_over(&session.clone, &session.id, end.at, life))
        });
        let open = self.sessions.iter().filter(|session| session.is_open()).count();
        self.drop_expired(open.saturating_sub(limits::SESSIONS), terms);
        let room =
            limits::SESSIONS.saturating_sub(self.sessions.iter().filter(|session| session.is_open()).count());
        keep_newest(&mut self.sessions, room, |session| (!session.is_open()).then(String::new));

        let current: HashSet<_> =
            self.sessions.iter().filter_map(|session| session.worked_on.last()).collect();
        self.work.retain(|work| {
            let life = if work.stage.is_live() { MONTH.max(terms.max_branch_age) } else { MONTH };
            let is_needless =
                work.ending == Some(Ending::Unused) && work.ids.is_empty() && !current.contains(&work.id);
            !is_needless && !is_over(&work.clone, &work.id, work.at, life)
        });
        let has_ended = |work: &Work| !work.stage.is_live();
        keep_newest(&mut self.work, limits::RECEIPTS, |work| {
            (has_ended(work) && work.ids.is_empty()).then(String::new)
        });
        let room = limits::WORK.saturating_sub(self.work.iter().filter(|work| !has_ended(work)).count());
        keep_newest(&mut self.work, room, |work| has_ended(work).then(String::new));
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

    /// Leaves each worker at most one session that has ended. It takes over the numbers of the earlier ones.
    fn merge_ended_sessions(&mut self) {
        let mut kept: Vec<Session> = Vec::with_capacity(self.sessions.len());
        let mut latest_ended: HashMap<String, usize> = HashMap::new();
        for older in std::mem::take(&mut self.sessions).into_iter().rev() {
            match latest_ended.get(&older.id) {
                _ if older.is_open() => kept.push(older),
                Some(&place) => kept[place].take_numbers_of(older),
                None => {
                    latest_ended.insert(older.id.clone(), kept.len());
                    kept.push(older);
                }
            }
        }
        kept.reverse();
        self.sessions = kept;
    }
}

impl Session {
    /// No commit has used these numbers, so only the newest are kept.
    fn take_numbers_of(&mut self, older: Self) {
        let room = RESERVED_EACH.saturating_sub(self.ids.len());
        let mut ids: Vec<_> = older.ids.into_iter().filter(|id| !self.ids.contains(id)).collect();
        ids.drain(..ids.len().saturating_sub(room));
        self.ids.splice(0..0, ids);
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
