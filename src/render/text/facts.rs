//! The four facts, in the shape that every verb shows them.

use std::time::Duration;

use super::{Page, Tone};
use crate::domain::board::State;
use crate::domain::board::view::Transport;
use crate::domain::facts::joining::{
    Announced, AnnouncedState, Attached, Current, CurrentState, Facts, Useful, UsefulState,
};
use crate::domain::{text, time};

pub const NAME_WIDTH: usize = 11;
pub const STATE_WIDTH: usize = 12;
/// Keeps the four facts and the next command within 2 KB, whatever they quote.
const DETAIL_BYTES: usize = 380;

/// One fact in words.
pub struct Row {
    pub name: &'static str,
    pub state: &'static str,
    pub tone: Tone,
    pub detail: String,
}

pub fn rows(facts: &Facts) -> [Row; 4] {
    let said = facts.current.reason.as_deref();
    let row = |name, (state, tone, detail): (&'static str, Tone, String)| Row { name, state, tone, detail };
    [
        row("current", current(&facts.current)),
        row("attached", attached(&facts.attached, said)),
        row("announced", announced(&facts.announced, facts.attached.reason.as_deref())),
        row("useful", useful(&facts.useful)),
    ]
}

impl Page {
    pub fn facts(&mut self, facts: &Facts) -> &mut Self {
        for Row { name, state, tone, detail } in rows(facts) {
            self.row(name, tone, state, &detail);
        }
        self
    }

    pub fn row(&mut self, name: &str, tone: Tone, state: &str, detail: &str) -> &mut Self {
        let end = detail.floor_char_boundary(DETAIL_BYTES);
        self.cell(Tone::Strong, name, NAME_WIDTH).cell(tone, state, STATE_WIDTH).plain(&detail[..end]);
        self.line(if end < detail.len() { "…" } else { "" })
    }
}

fn current(fact: &Current) -> (&'static str, Tone, String) {
    let trunk = text::clean(fact.trunk.as_deref().unwrap_or("the trunk"), 80);
    let bound = if fact.exempt { "no bound here".to_owned() } else { format!("bound {}", fact.max_behind) };
    let distance = |behind: usize| match behind {
        0 => format!("up to date with {trunk} ({bound})"),
        _ => format!("{} behind {trunk} ({bound})", text::count(behind, "commit")),
    };
    let release = fact
        .newest_release
        .as_ref()
        .map(|tag| format!(", newest release {}", text::clean(tag, 40)))
        .unwrap_or_default();
    let asked =
        fact.age_s.map(|age| format!(", asked {}", time::ago(Duration::from_secs(age)))).unwrap_or_default();
    match (fact.state, fact.behind.or(fact.last_known_behind)) {
        (CurrentState::Unverified, last) => {
            let last = last
                .map(|behind| {
                    format!(
                        "; last known: {}{release}{}",
                        distance(behind),
                        asked.replace("asked", "answered")
                    )
                })
                .unwrap_or_default();
            (
                "unverified",
                Tone::Caution,
                format!("{}{last}", text::clean(fact.reason.as_deref().unwrap_or_default(), 220)),
            )
        }
        (state, behind) => {
            let (behind, detail) =
                (behind.unwrap_or(0), format!("{}{release}{asked}", distance(behind.unwrap_or(0))));
            match state {
                CurrentState::Behind if behind > fact.max_behind && !fact.exempt => {
                    ("behind", Tone::Bad, detail)
                }
                CurrentState::Behind => ("behind", Tone::Caution, detail),
                _ => ("current", Tone::Good, detail),
            }
        }
    }
}

/// `said` is a reason that the line above has given already.
fn attached(fact: &Attached, said: Option<&str>) -> (&'static str, Tone, String) {
    match (fact.state, fact.reason.as_deref()) {
        (Transport::Mcp, _) => ("mcp", Tone::Good, "an MCP server lives for this checkout".to_owned()),
        (Transport::Cli, _) => ("cli", Tone::Good, "no MCP server for this checkout".to_owned()),
        (Transport::None, Some(reason)) if Some(reason) != said => ("none", Tone::Caution, reason.to_owned()),
        (Transport::None, _) => ("none", Tone::Caution, "the board cannot be asked either".to_owned()),
    }
}

fn announced(fact: &Announced, said: Option<&str>) -> (&'static str, Tone, String) {
    let session =
        fact.intent.as_ref().map(|intent| format!("as {}: {}", fact.name, text::quoted(intent, 80)));
    let state = fact
        .session
        .filter(|state| [State::Late, State::Expired].contains(state))
        .map(|state| format!("shown as {}", state.name()));
    let reason = fact.reason.clone().filter(|reason| Some(reason.as_str()) != said);
    let detail = |reason: Option<String>| {
        session.iter().chain(&state).cloned().chain(reason).collect::<Vec<_>>().join(", ")
    };
    match fact.state {
        AnnouncedState::Announced => ("announced", Tone::Good, detail(None)),
        AnnouncedState::Unannounced => (
            "unannounced",
            Tone::Bad,
            detail(reason.map(|because| format!("the last session closed, as {because}"))),
        ),
        AnnouncedState::Unverified => ("unverified", Tone::Caution, detail(reason)),
    }
}

fn useful(fact: &Useful) -> (&'static str, Tone, String) {
    let counts = [
        (fact.unheld_asks, "ask"),
        (fact.unheld_reviews, "review"),
        (fact.unheld_handovers, "handover"),
        (fact.unheld_tasks, "task"),
    ];
    let kinds = text::list(counts.iter().filter(|(n, _)| *n > 0).map(|(n, kind)| text::count(*n, kind)), 4);
    let holds = text::list(fact.holds.iter().map(|held| text::clean(held, 60)), 4);
    match (fact.state, counts.iter().map(|(n, _)| n).sum()) {
        (UsefulState::Holding, _) if holds.is_empty() => {
            ("holding", Tone::Good, "its own changes".to_owned())
        }
        (UsefulState::Holding, _) => ("holding", Tone::Good, holds),
        (UsefulState::Declined, _) => {
            ("declined", Tone::Good, text::quoted(fact.declined.as_deref().unwrap_or_default(), 80))
        }
        (UsefulState::Idle, 0usize) => ("idle", Tone::Plain, "nothing is unheld".to_owned()),
        (UsefulState::Idle, total) => {
            ("idle", Tone::Caution, format!("{kinds} {} unheld", if total == 1 { "is" } else { "are" }))
        }
        (UsefulState::Unverified, _) if holds.is_empty() => ("unverified", Tone::Caution, holds),
        (UsefulState::Unverified, _) => ("unverified", Tone::Caution, format!("claims {holds}")),
    }
}
