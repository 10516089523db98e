//! The board, arranged for a page.

use super::Page;
use super::lists::{Chip, Folded};
use crate::domain::board::State;
use crate::domain::board::view::{OpenWork, SessionView, Transport, WorkView};
use crate::verbs::look::Team;
use crate::verbs::look::distances::Distance;

/// The length of the bar that stands for `max_behind`.
const BAR: usize = 56;
/// With more sessions than this, their table scrolls, so that what follows stays within reach.
const UNSCROLLED: usize = 12;

pub struct Roster<'a> {
    /// The late first, since they need somebody's attention.
    pub rows: Vec<Row<'a>>,
    pub counts: Vec<(State, usize)>,
    pub scrolls: bool,
}

pub struct Row<'a> {
    pub session: &'a SessionView,
    pub uses_mcp: bool,
    pub claims: Folded<Chip>,
    /// The asks, reviews and handovers that it took.
    pub items: Vec<&'a OpenWork>,
    pub remarks: Vec<String>,
    pub gauge: Option<Gauge>,
}

pub struct Gauge {
    pub figure: String,
    pub bar: usize,
    pub is_over: bool,
    pub remark: Option<String>,
}

impl<'a> Page<'a> {
    pub(super) fn roster(&self, team: &'a Team) -> Roster<'a> {
        let mut rows: Vec<Row> = self.found.sessions.iter().map(|session| self.row(session, team)).collect();
        rows.sort_by_key(|row| row.session.state != State::Late);
        let counts = rows
            .chunk_by(|a, b| a.session.state == b.session.state)
            .map(|rows| (rows[0].session.state, rows.len()))
            .collect();
        Roster { scrolls: rows.len() > UNSCROLLED, rows, counts }
    }

    /// The longest wait first.
    pub(super) fn in_review(&self) -> Vec<&'a WorkView> {
        let mut work: Vec<_> = self.found.work.iter().copied().filter(|work| work.is_in_review()).collect();
        work.sort_by_key(|work| std::cmp::Reverse(work.age_s));
        work
    }

    pub(super) fn held_by(&self, work: &WorkView) -> Folded<Chip> {
        self.holdings(&work.tasks.iter().collect::<Vec<_>>(), &[], &work.ids)
    }

    fn row(&self, session: &'a SessionView, team: &'a Team) -> Row<'a> {
        let tasks: Vec<&String> = session.taken.iter().filter(|id| !team.items.contains_key(*id)).collect();
        let distance = team.distances.get(&session.id).filter(|_| session.state != State::Finished);
        Row {
            session,
            uses_mcp: session.transport == Transport::Mcp,
            claims: self.holdings(&tasks, &session.paths, &session.ids),
            items: session.taken.iter().filter_map(|id| team.items.get(id)).collect(),
            remarks: remarks(session),
            gauge: distance.map(|distance| self.gauge(session, *distance)),
        }
    }

    fn gauge(&self, session: &SessionView, distance: Distance) -> Gauge {
        let trunk = &self.look.policy.trunk;
        let (Distance::Now(counted) | Distance::Then(counted) | Distance::AtMost { counted, .. }) = distance;
        let is_exempt = session.is_on_exempt_branch;
        let is_over = counted > trunk.max_behind && !is_exempt;
        let (most, remark) = match distance {
            Distance::Now(_) => (counted, is_over.then(|| "over the bound".to_owned())),
            Distance::Then(_) => (counted, Some("when last seen".to_owned())),
            Distance::AtMost { gained, .. } => {
                (counted.saturating_add(gained), Some(format!("{counted} when last seen")))
            }
        };
        Gauge {
            figure: if most > counted { format!("up to {most}") } else { most.to_string() },
            bar: most.saturating_mul(BAR).div_ceil(trunk.max_behind.max(1)).min(BAR),
            is_over: most > trunk.max_behind && !is_exempt,
            remark,
        }
    }
}

fn remarks(session: &SessionView) -> Vec<String> {
    let remarks = [
        session.fell_back.then(|| "fell back from MCP to the CLI".to_owned()),
        session.running.as_ref().map(|verb| format!("running: {verb}")),
        session.declined.as_ref().map(|why| format!("declined: {why}")),
        session.ended_because.as_ref().map(|because| format!("closed as {because}")),
    ];
    remarks
        .into_iter()
        .flatten()
        .chain(session.notices.iter().map(|notice| format!("told: {notice}")))
        .collect()
}
