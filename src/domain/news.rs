//! What concerns a worker and reaches it unasked, once. A kind of news is a function here, and a line in `gather`.

use super::board::{Item, limits};
use super::collisions::collision::describe;
use super::collisions::found::{Findings, Found, Released, Stack};
use super::collisions::piece::Source;
use super::facts::BoardView;
use super::repair::Action;
use super::rules::collision::advice::Advice;
use super::work::{Kind as WorkKind, Stage};
use super::{digest, text, time};
use std::collections::BTreeMap;

/// How often an agent at work has the remote asked.
pub const REFRESH: std::time::Duration = time::MINUTE;
/// The rest waits for the next occasion. So many fit in the 10,000 characters that an agent passes to its model.
pub const AT_ONCE: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    /// A claim was lost or taken over.
    Notice,
    Lease,
    Ask,
    Answer,
    Collision,
    /// The work that was to land before its own has ended without landing.
    Turn,
    /// The branch that its work is stacked on has landed.
    ParentLanded,
    Landed,
}

#[derive(Debug, Clone, PartialEq)]
pub struct News {
    pub kind: Kind,
    /// The same for as long as it is the same news, and different for each worker.
    pub key: String,
    pub text: String,
    /// What to do about it: a purpose, such as "to answer", and the command.
    pub next: Option<(&'static str, Action)>,
}

impl News {
    fn new(kind: Kind, view: &BoardView, identity: &[&str], text: String) -> Self {
        let key = digest([view.worker.id.as_str()].iter().chain(identity), 12);
        Self { kind, key, text, next: None }
    }

    fn next(self, purpose: &'static str, action: Action) -> Self {
        Self { next: Some((purpose, action)), ..self }
    }

    /// Whether somebody waits for this worker, so that an agent should not stop without a word.
    pub fn is_awaited(&self) -> bool {
        self.kind == Kind::Ask
    }
}

/// All that is news to this worker now, told or not, the most urgent first. `here` is the key of its checkout's work.
pub fn gather(view: &BoardView, findings: &Findings, here: &str) -> Vec<News> {
    let is_own = |work: &str| {
        work == here || view.board.live_work(&view.worker.id).any(|own| own.branch.as_deref() == Some(work))
    };
    // One between two of its own branches is told from the side that is checked out.
    let is_mirrored =
        |found: &Found| found.collision.source == Source::Worktree && found.collision.other() == here;
    let found = findings
        .collisions
        .iter()
        .filter(|found| !found.is_shown && is_own(&found.work) && !is_mirrored(found));
    let released = findings.released.iter().filter(|released| is_own(&released.work));
    let stacks = findings.stacks.iter().filter(|stack| stack.landed.is_some() && stack.work == here);
    notices(view)
        .chain(lease(view))
        .chain(collisions(view, found, here))
        .chain(released.map(|released| turn(view, released)))
        .chain(asks(view))
        .chain(answers(view))
        .chain(stacks.map(|stack| parent_landed(view, stack)))
        .chain(landings(view))
        .collect()
}

pub fn collision_key(view: &BoardView, found: &Found) -> String {
    let identity = ["collision", &found.news];
    News::new(Kind::Collision, view, &identity, String::new()).key
}

fn collisions<'f>(view: &BoardView, found: impl Iterator<Item = &'f Found>, here: &str) -> Vec<News> {
    let mut together: BTreeMap<String, Vec<&Found>> = BTreeMap::new();
    found.for_each(|found| together.entry(collision_key(view, found)).or_default().push(found));
    let news = |(key, found): (String, Vec<&Found>)| {
        let advice = Advice::new(&found[0].collision, found[0].is_queued, view);
        let what = advice.after(describe(&found.iter().map(|found| &found.collision).collect::<Vec<_>>()));
        let is_here = found[0].work == here;
        let text = if is_here {
            format!("your change to {what}")
        } else {
            format!("on {}, your change to {what}", found[0].work)
        };
        // The commands act on the branch that is checked out.
        let next = if is_here { advice.commands.into_iter().next() } else { None };
        News { kind: Kind::Collision, key, text, next }
    };
    together.into_iter().map(news).collect()
}

fn turn(view: &BoardView, released: &Released) -> News {
    let text = format!("{} has ended without landing, so nothing goes before yours now", released.other);
    News::new(Kind::Turn, view, &["turn", &released.work, &released.at.to_string()], text)
}

fn parent_landed(view: &BoardView, stack: &Stack) -> News {
    let text = format!("{}, which your work is stacked on, has landed", stack.parent);
    let next = Action::update_from(&view.target).map(|update| ("to leave its commits out", update));
    News { next, ..News::new(Kind::ParentLanded, view, &["parent", &stack.work, &stack.tip], text) }
}

fn landings(view: &BoardView) -> impl Iterator<Item = News> {
    let own = view.board.work.iter().filter(|work| {
        work.session == view.worker.id && work.stage == Stage::Landed && work.kind != WorkKind::Direct
    });
    own.filter(|work| time::since(view.terms.now, work.at) < time::DAY).map(|work| {
        let identity = ["landed", work.tip().map_or(work.id.as_str(), |tip| tip.as_str())];
        News::new(Kind::Landed, view, &identity, format!("your work on {} has landed", work.label()))
    })
}

fn notices(view: &BoardView) -> impl Iterator<Item = News> {
    let own = view.board.sessions.iter().filter(|session| session.id == view.worker.id);
    own.flat_map(|session| &session.notices).map(|notice| {
        News::new(Kind::Notice, view, &[&notice.at.to_string(), &notice.text], notice.text.clone())
    })
}

/// Half of the lease is gone as others see it, though this clone has tried to renew it.
fn lease(view: &BoardView) -> Option<News> {
    let (session, published, terms) = (view.session()?, view.published_seen?, &view.terms);
    let reason = view.unwritable.as_deref().or(view.contact.failure())?;
    let silence = time::since(terms.now, published);
    (!view.held().is_empty() && session.seen > published && silence > terms.lease / 2).then(|| {
        let end = match terms.lease.checked_sub(silence) {
            Some(left) => format!("ends in {}, and others may then", time::rough(left)),
            None => "has ended, and others may".to_owned(),
        };
        let text = format!("your lease could not be renewed, so it {end} take what you hold: {reason}");
        News::new(Kind::Lease, view, &["lease", &published.to_string()], text)
            .next("to find out why", Action::Doctor)
    })
}

fn asks(view: &BoardView) -> impl Iterator<Item = News> {
    // A checkout that never announced itself may share its folder's name with somebody's session.
    let own = view.board.sessions.iter().rfind(|session| session.id == view.worker.id);
    let is_for_me = move |item: &&Item| item.is_for(&view.worker, own.map_or("", |own| &own.name));
    let open =
        view.board.items.iter().filter(|item| item.answers.is_empty() && item.session != view.worker.id);
    open.filter(is_for_me).map(|item| {
        let (from, words) = (view.person(&item.from, &item.user), text::quoted(&item.text, limits::TEXT));
        let news = |text| News::new(Kind::Ask, view, &["ask", &item.id, &item.at.to_string()], text);
        if item.is_handover() {
            let what = item.branch.as_deref().unwrap_or("work");
            news(format!("{from} hands {what} over to you ({}): {words}", item.id))
                .next("to take it", Action::Take { item: item.id.clone() })
        } else {
            let answer = Action::Answer { item: item.id.clone(), text: "your answer".to_owned() };
            news(format!("{from} asks you ({}): {words}", item.id)).next("to answer", answer)
        }
    })
}

fn answers(view: &BoardView) -> impl Iterator<Item = News> {
    // The taking of a handover is a notice.
    let own = view.board.items.iter().filter(|item| item.session == view.worker.id && !item.is_handover());
    let answers = own.flat_map(|item| item.answers.iter().map(move |answer| (item, answer)));
    let name = view.name();
    answers.filter(move |(_, answer)| answer.clone != view.worker.clone || answer.from != name).map(
        |(item, answer)| {
            let (asked, words) = (text::quoted(&item.text, 60), text::quoted(&answer.text, limits::TEXT));
            let text = format!("{} answered your {} ({asked}): {words}", answer.from, item.id);
            News::new(Kind::Answer, view, &["answer", &item.id, &answer.at.to_string()], text)
        },
    )
}
