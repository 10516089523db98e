//! The board: a few sessions in full, or many at one line each.

use std::time::Duration;

use super::{Page, Text, Tone};
use crate::domain::board::State;
use crate::domain::board::view::{Kind, OpenWork, SessionView, Transport};
use crate::domain::{text, time};
use crate::verbs::board::Overview;

/// With more sessions than this, each gets one line.
const IN_FULL: usize = 12;
const TASKS_SHOWN: usize = 20;

pub struct Columns {
    name: usize,
}

impl Columns {
    pub fn of(sessions: &[SessionView]) -> Self {
        Self {
            name: sessions.iter().map(|session| name(session).chars().count()).max().unwrap_or(0).min(28) + 2,
        }
    }
}

fn name(session: &SessionView) -> String {
    if session.you { format!("{} (you)", session.name) } else { session.name.clone() }
}

/// The person beside a session, unless that is the reader.
fn person(user: &str, reader: &str) -> String {
    if user.is_empty() || user == reader { String::new() } else { format!(" ({user})") }
}

fn tone(state: State) -> Tone {
    match state {
        State::Active => Tone::Good,
        State::Late => Tone::Bad,
        State::Quiet => Tone::Caution,
        State::Expired | State::Finished => Tone::Faint,
    }
}

fn holdings(session: &SessionView, limit: usize) -> String {
    let held =
        session.paths.iter().map(ToString::to_string).chain(session.ids.iter().map(ToString::to_string));
    text::list(held.chain(session.taken.iter().cloned()).map(|claim| text::clean(&claim, 70)), limit)
}

fn silence(session: &SessionView) -> String {
    time::rough(Duration::from_secs(session.quiet_s))
}

fn remarks(session: &SessionView) -> impl Iterator<Item = String> {
    let transport = match session.transport {
        _ if session.fell_back => Some("fell back from mcp to cli"),
        Transport::Mcp => Some("mcp"),
        _ => None,
    };
    transport
        .map(str::to_owned)
        .into_iter()
        .chain(session.running.iter().map(|verb| format!("running: {verb}")))
}

pub fn worker_line(page: &mut Page, session: &SessionView, columns: &Columns, reader: &str) {
    page.plain("  ").cell(Tone::Strong, name(session), columns.name).cell(
        tone(session.state),
        session.state.name(),
        10,
    );
    page.plain(text::quoted(&session.intent, 60)).put(Tone::Faint, person(&session.user, reader));
    let running = session.running.iter().map(|verb| format!("running: {verb}"));
    let rest = [holdings(session, 3)].into_iter().filter(|held| !held.is_empty()).chain(running);
    page.line(format!("  {}", rest.collect::<Vec<_>>().join("; ")));
}

pub fn work_line(page: &mut Page, work: &OpenWork, limit: usize, reader: &str) {
    let person = person(work.user.as_deref().unwrap_or_default(), reader);
    let from = work.from.as_ref().map(|from| format!("  from {from}{person}")).unwrap_or_default();
    let to = work.to.as_ref().map(|to| format!(" to {to}")).unwrap_or_default();
    page.plain("  ").cell(Tone::Strong, format!("{} ", work.id), 14).plain(text::quoted(&work.text, limit));
    page.put(Tone::Faint, format!("{from}{to}"));
    if let Some(branch) = &work.landed_branch {
        page.put(Tone::Caution, format!("  may be done: {branch} has landed"));
    }
    page.end();
}

fn in_full(page: &mut Page, session: &SessionView, columns: &Columns) {
    page.gap().cell(Tone::Strong, name(session), columns.name).cell(
        tone(session.state),
        session.state.name(),
        10,
    );
    page.line(text::quoted(&session.intent, 200));
    let host = Some(&session.host).filter(|host| !host.is_empty()).map(|host| format!("on {host}"));
    let person: Vec<String> =
        Some(session.user.clone()).filter(|user| !user.is_empty()).into_iter().chain(host).collect();
    let mut place: Vec<String> = (!person.is_empty()).then(|| person.join(" ")).into_iter().collect();
    place.extend(session.branch.iter().map(|branch| format!("branch {branch}")));
    if session.state == State::Finished {
        place.extend(session.ended_because.iter().map(|because| format!("closed as {because}")));
    } else {
        place.extend(session.behind.map(|behind| format!("{behind} behind")));
    }
    place.push(format!("seen {}", time::ago(Duration::from_secs(session.quiet_s))));
    place.extend(remarks(session));
    page.put(Tone::Faint, format!("  {}", place.join(", "))).end();
    let holds = match session.state {
        State::Finished => "reserved",
        State::Expired => "held",
        _ => "holds",
    };
    let declined = session.declined.as_ref().map(|why| text::quoted(why, 200)).unwrap_or_default();
    let details = [
        (holds, holdings(session, 12)),
        ("except", text::list(&session.except, 6)),
        ("not landed", text::list(&session.unlanded, 6)),
        ("declined", declined),
    ];
    for (label, words) in
        details.into_iter().chain(session.notices.iter().map(|notice| ("told", notice.clone())))
    {
        if !words.is_empty() {
            page.line(format!("  {label}: {words}"));
        }
    }
}

fn as_table(page: &mut Page, sessions: &[SessionView], columns: &Columns) {
    let place = |session: &SessionView| {
        let place = format!("{}:{}", session.host, session.branch.as_deref().unwrap_or("-"));
        text::clean(place.trim_start_matches(':'), 34)
    };
    let place_width = sessions.iter().map(|session| place(session).chars().count()).max().unwrap_or(0) + 2;
    page.gap();
    for (title, width) in
        [("SESSION", columns.name), ("STATE", 10), ("QUIET", 8), ("BEHIND", 8), ("WHERE", place_width)]
    {
        page.cell(Tone::Faint, title, width);
    }
    page.put(Tone::Faint, "ON WHAT").end();
    for session in sessions {
        page.cell(Tone::Strong, name(session), columns.name).cell(
            tone(session.state),
            session.state.name(),
            10,
        );
        page.cell(Tone::Plain, silence(session), 8);
        page.cell(Tone::Plain, session.behind.map_or("-".to_owned(), |behind| behind.to_string()), 8);
        page.cell(Tone::Plain, place(session), place_width).plain(text::quoted(&session.intent, 40));
        let rest = [holdings(session, 2)].into_iter().filter(|held| !held.is_empty()).chain(remarks(session));
        page.line(format!("  {}", rest.collect::<Vec<_>>().join("; ")));
    }
}

impl Text for Overview {
    fn write(&self, page: &mut Page) {
        if let Some(reason) = &self.unverified {
            let age = self
                .age_s
                .map(|age| format!("; last read {}", time::ago(Duration::from_secs(age))))
                .unwrap_or_default();
            page.put(Tone::Caution, "unverified").line(format!(": {reason}{age}"));
        }
        if let Some(lost) = &self.lost {
            let missing = text::list(&lost.missing, 12);
            page.put(Tone::Caution, "lost").line(format!(
                ": the board was deleted or rewound, as noticed {}; each clone puts its entries back at its next contact{}",
                time::ago(Duration::from_secs(lost.age_s)),
                if missing.is_empty() { missing } else { format!("; still missing: {missing}") }
            ));
        }
        let counts = State::ALL
            .map(|state| (state, self.sessions.iter().filter(|session| session.state == state).count()));
        let counts: Vec<String> =
            counts.iter().filter(|(_, n)| *n > 0).map(|(state, n)| format!("{n} {}", state.name())).collect();
        match self.sessions.len() {
            0 if self.unverified.is_some() || self.lost.is_some() => page.line("no session is known"),
            0 => page.line("no session is open"),
            n => page.line(format!("{}: {}", text::count(n, "session"), counts.join(", "))),
        };
        let columns = Columns::of(&self.sessions);
        if self.sessions.len() > IN_FULL {
            as_table(page, &self.sessions, &columns);
        } else {
            self.sessions.iter().for_each(|session| in_full(page, session, &columns));
        }
        let mut in_review = self.work.iter().filter(|work| work.is_in_review()).peekable();
        if in_review.peek().is_some() {
            page.heading("in review");
        }
        for work in in_review {
            let held =
                text::list(work.tasks.iter().cloned().chain(work.ids.iter().map(ToString::to_string)), 6);
            let by = format!(
                "by {}{}, {}",
                work.by,
                person(&work.user, &self.reader),
                time::ago(Duration::from_secs(work.age_s))
            );
            page.plain("  ")
                .cell(Tone::Strong, format!("{} ", work.branch), 14)
                .plain(text::quoted(&work.intent, 60))
                .put(Tone::Faint, format!("  {by}"))
                .line(format!("  {held}"));
        }
        let (tasks, items): (Vec<&OpenWork>, Vec<&OpenWork>) =
            self.unheld.iter().partition(|work| work.kind == Kind::Task);
        if !self.unheld.is_empty() {
            page.heading("unheld");
        }
        items
            .iter()
            .chain(tasks.iter().take(TASKS_SHOWN))
            .for_each(|work| work_line(page, work, 1000, &self.reader));
        if tasks.len() > TASKS_SHOWN {
            page.put(
                Tone::Faint,
                format!(
                    "  and {} more tasks; see `majordomus tasks list --ready`",
                    tasks.len() - TASKS_SHOWN
                ),
            )
            .end();
        }
        if !self.addressed.is_empty() {
            page.heading("addressed");
        }
        self.addressed.iter().for_each(|work| work_line(page, work, 1000, &self.reader));
    }
}
