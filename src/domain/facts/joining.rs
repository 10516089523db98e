//! The four facts, and `joined`.

use schemars::JsonSchema;
use serde::Serialize;

use super::case::Origin;
use super::{Allowance, BoardView, Position};
use crate::domain::board::view::{OpenWork, Transport};
use crate::domain::board::{State, Wanted};
use crate::domain::policy::Policy;
use crate::domain::repair::Action;
use crate::domain::time;

/// What each fact means, for the handbook and the reference.
pub const MEANINGS: [(&str, &str); 4] = [
    (
        "current",
        "How many commits of the branch that it is bound for this checkout lacks, and the newest release.",
    ),
    ("attached", "Whether the board answers, and whether an MCP server lives for this checkout."),
    ("announced", "Whether this session is on the board."),
    ("useful", "Whether it holds work, has declined, or leaves unheld work lying."),
];

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Joining {
    /// Verified to be within the bound, attached, announced, and holding work unless it has declined or nothing is unheld.
    pub joined: bool,
    pub facts: Facts,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Facts {
    pub current: Current,
    pub attached: Attached,
    pub announced: Announced,
    pub useful: Useful,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum CurrentState {
    Current,
    Behind,
    Unverified,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Current {
    pub state: CurrentState,
    /// Commits of the target that HEAD lacks. Null unless verified.
    pub behind: Option<usize>,
    /// What the last answer said, when there is no new one.
    pub last_known_behind: Option<usize>,
    pub max_behind: usize,
    /// Whether the bound does not apply to this branch.
    pub exempt: bool,
    /// The target: the trunk, or the exempt branch that the work is bound for.
    pub trunk: Option<String>,
    pub newest_release: Option<String>,
    /// Seconds since the answer.
    pub age_s: Option<u64>,
    /// Why it is unverified.
    pub reason: Option<String>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Attached {
    pub state: Transport,
    /// This checkout's MCP server has ended since the last briefing.
    pub fell_back: bool,
    /// Why the board does not answer.
    pub reason: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum AnnouncedState {
    Announced,
    Unannounced,
    Unverified,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Announced {
    pub state: AnnouncedState,
    /// The name that this session has, or would have.
    pub name: String,
    pub intent: Option<String>,
    /// Its state on the board.
    pub session: Option<State>,
    /// Why it is unverified, or why the last session ended.
    pub reason: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum UsefulState {
    Holding,
    Declined,
    Idle,
    Unverified,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Useful {
    pub state: UsefulState,
    /// Its paths, identifiers and taken items.
    pub holds: Vec<String>,
    pub declined: Option<String>,
    /// The first hundred; `board` lists all.
    pub unheld: Vec<OpenWork>,
    pub unheld_asks: usize,
    pub unheld_reviews: usize,
    pub unheld_handovers: usize,
    pub unheld_tasks: usize,
}

/// Whether an MCP server lives for a checkout, and whether one has ended unremarked.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Presence {
    pub alive: bool,
    pub ended: bool,
}

impl Presence {
    pub fn has_fallen_back(self) -> bool {
        self.ended && !self.alive
    }
}

pub struct Evidence<'a> {
    pub policy: &'a Policy,
    pub position: &'a Position,
    pub view: &'a BoardView,
    pub newest_release: Option<String>,
    pub presence: Presence,
    pub unheld: &'a [OpenWork],
}

pub fn derive(evidence: &Evidence) -> Joining {
    let facts = Facts {
        current: current(evidence),
        attached: attached(evidence),
        announced: announced(evidence.view),
        useful: useful(evidence),
    };
    let is_useful = match facts.useful.state {
        UsefulState::Holding | UsefulState::Declined => true,
        UsefulState::Idle => evidence.unheld.is_empty(),
        UsefulState::Unverified => false,
    };
    let joined = facts.current.behind.is_some()
        && !evidence.position.is_late(evidence.policy)
        && facts.attached.state != Transport::None
        && facts.announced.state == AnnouncedState::Announced
        && facts.announced.session != Some(State::Expired)
        && is_useful;
    Joining { joined, facts }
}

/// The one command that brings a worker closest to having joined.
pub fn next(evidence: &Evidence, origin: &Origin) -> Action {
    let Evidence { policy, position, view, unheld, .. } = evidence;
    let is_behind =
        position.behind.observed().is_some_and(|behind| *behind > 0) && position.allowance == Allowance::None;
    match (view.session(), unheld.first()) {
        _ if is_behind && position.excess(policy).is_some() => Action::Update { from: None },
        (None, _) if policy.board.enabled && !policy.announces_itself() => origin.start(Vec::new()),
        (_, Some(work)) if view.is_idle() => Action::Take { item: work.id.clone() },
        _ if is_behind => Action::Update { from: None },
        _ => Action::Check,
    }
}

fn current(Evidence { policy, position, view, newest_release, .. }: &Evidence) -> Current {
    let behind = position.behind.observed().copied();
    let latest = position.behind.latest();
    Current {
        state: match behind {
            Some(0) => CurrentState::Current,
            Some(_) => CurrentState::Behind,
            None => CurrentState::Unverified,
        },
        behind,
        last_known_behind: latest.filter(|_| behind.is_none()).map(|(last, _)| *last),
        max_behind: policy.trunk.max_behind,
        exempt: position.allowance == Allowance::Exempt,
        trunk: position.target.clone(),
        newest_release: newest_release.clone(),
        age_s: latest.map(|(_, at)| time::since(view.terms.now, at).as_secs()),
        reason: position.behind.reason().map(str::to_owned),
    }
}

fn attached(Evidence { view, presence, .. }: &Evidence) -> Attached {
    let reason = view.answer.reason().map(str::to_owned);
    let state = match (&reason, presence.alive) {
        (Some(_), _) => Transport::None,
        (None, true) => Transport::Mcp,
        (None, false) => Transport::Cli,
    };
    Attached { state, fell_back: presence.has_fallen_back(), reason }
}

fn announced(view: &BoardView) -> Announced {
    let session = view.session();
    let (state, reason) = match (session, view.answer.reason()) {
        (Some(_), _) if !view.published => (AnnouncedState::Unverified, Some("not yet published".to_owned())),
        (_, Some(reason)) => (AnnouncedState::Unverified, Some(reason.to_owned())),
        (Some(_), None) => (AnnouncedState::Announced, None),
        (None, None) => {
            (AnnouncedState::Unannounced, view.record().and_then(|record| record.ended_because().cloned()))
        }
    };
    Announced {
        state,
        name: view.name(),
        intent: session.map(|session| session.intent.clone()),
        session: session.map(|session| view.terms.state(session)),
        reason,
    }
}

fn useful(Evidence { view, unheld, .. }: &Evidence) -> Useful {
    use crate::domain::board::view::Kind;
    let session = view.session();
    let state = match session {
        _ if view.answer.observed().is_none() => UsefulState::Unverified,
        Some(_) if !view.published => UsefulState::Unverified,
        Some(_) if !view.held().is_empty() => UsefulState::Holding,
        Some(session) if view.holds_by_footprint && session.declined.is_none() => UsefulState::Holding,
        Some(session) if session.declined.is_some() => UsefulState::Declined,
        _ => UsefulState::Idle,
    };
    let count = |kind: Kind| unheld.iter().filter(|work| work.kind == kind).count();
    Useful {
        state,
        holds: view.held().iter().map(Wanted::to_string).collect(),
        declined: session.and_then(|session| session.declined.clone()),
        unheld: unheld.iter().take(100).cloned().collect(),
        unheld_asks: count(Kind::Ask),
        unheld_handovers: count(Kind::Handover),
        unheld_reviews: count(Kind::Review),
        unheld_tasks: count(Kind::Task),
    }
}
