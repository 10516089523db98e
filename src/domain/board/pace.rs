//! When a clone pushes what nobody waits for. Hosts limit pushes, so the clones share a budget.

use std::collections::HashSet;
use std::time::Duration;

use jiff::Timestamp;

use super::ledger::Ledger;
use super::{Edit, Op, State, Terms};
use crate::domain::CloneId;
use crate::domain::time::{self, MINUTE};

/// A commit is often followed by a push, and that by `finish`. Held back this long, they make one write.
const HOLD: Duration = Duration::from_secs(30);

pub struct Pace<'a> {
    pub ledger: &'a Ledger,
    pub terms: &'a Terms,
    pub clone: &'a CloneId,
    pub pushes_per_minute: usize,
    /// When each clone last wrote its own ref.
    pub written: Vec<(&'a str, Timestamp)>,
    pub has_new_footprints: bool,
    /// Whether the clone's ref carries any now.
    pub shows_footprints: bool,
}

impl Pace<'_> {
    /// How long until the next push is due. `None` if none is.
    pub fn wait(&self) -> Option<Duration> {
        let queue = &self.ledger.queue;
        if !queue.iter().all(|op| can_wait(op) || opens_session(op)) {
            return Some(Duration::ZERO);
        }
        let after_last = |pause| self.ledger.pushed.map_or(Duration::ZERO, |at| self.left(pause, at));
        let budgeted = self.share().into_iter().flat_map(|share| {
            let hold = if queue.iter().any(opens_session) { Duration::ZERO } else { HOLD };
            let updates = queue.first().map(|oldest| self.left(hold, oldest.at).max(after_last(share)));
            let footprints =
                if self.has_just_begun() { Duration::ZERO } else { after_last(share.max(MINUTE)) };
            updates.into_iter().chain(self.has_new_footprints.then_some(footprints))
        });
        budgeted.chain(self.renewal()).min()
    }

    /// A session that claims nothing says what its work is by its first footprints, so they follow it without a pause.
    fn has_just_begun(&self) -> bool {
        let mut own = self.ledger.known.sessions.iter().filter(|session| session.clone == *self.clone);
        !self.shows_footprints
            && own.any(|session| session.paths.is_empty() && !self.left(MINUTE, session.started).is_zero())
    }

    /// How long until a queued renewal must go, whatever the budget: when half of the published lease is spent.
    fn renewal(&self) -> Option<Duration> {
        let renewals = self.ledger.queue.iter().filter(|op| op.edit == Edit::Heartbeat { renew: true });
        let sessions = renewals.filter_map(|op| self.ledger.known.open_session(&op.worker.id));
        sessions.map(|session| self.left(self.terms.lease / 2, session.seen)).min()
    }

    /// The time between two pushes of this clone, at which all active clones together meet the budget.
    fn share(&self) -> Option<Duration> {
        let terms = self.terms;
        let sessions = self.ledger.known.sessions.iter();
        let at_work = sessions.filter(|session| matches!(terms.state(session), State::Active | State::Late));
        let writing = self.written.iter().filter(|(_, at)| time::since(terms.now, *at) < 2 * terms.heartbeat);
        let clones: HashSet<&str> = at_work
            .map(|session| session.clone.as_str())
            .chain(writing.map(|(clone, _)| *clone))
            .chain([self.clone.as_str()])
            .collect();
        let count = |number: usize| u32::try_from(number).unwrap_or(u32::MAX);
        (MINUTE * count(clones.len())).checked_div(count(self.pushes_per_minute))
    }

    /// What is left of a pause. A date ahead of the clock was written before that was put right, and delays nothing.
    fn left(&self, pause: Duration, from: Timestamp) -> Duration {
        match time::since(from, self.terms.now) {
            ahead if ahead > Duration::from_secs(1) => Duration::ZERO,
            _ => pause.saturating_sub(time::since(self.terms.now, from)),
        }
    }
}

/// Whether `op` opens a session by itself. That competes with nobody, so it keeps to the budget.
fn opens_session(op: &Op) -> bool {
    op.provisional
        && matches!(&op.edit, Edit::Start { intent, .. } if intent.is_empty())
        && !op.edit.is_exclusive()
}

/// It tells of what has happened in git, and asks nothing of anybody.
fn can_wait(op: &Op) -> bool {
    op.provisional
        && matches!(
            op.edit,
            Edit::Heartbeat { .. }
                | Edit::Close { .. }
                | Edit::EndWork { .. }
                | Edit::Reopen { .. }
                | Edit::Continue { .. }
                | Edit::EndReviews { .. }
                | Edit::Correct
        )
}
