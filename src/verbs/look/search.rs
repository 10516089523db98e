//! What a search finds in one look. An empty one finds everything.

use std::collections::HashMap;

use super::{ProjectView, Team};
use crate::domain::board::view::{Kind, OpenWork, SessionView, WorkView};
use crate::domain::collisions::collision::Collision;
use crate::domain::path::{PathSet, RepoPath};
use crate::domain::policy::series::Identifier;
use crate::domain::search::{Query, Searchable};
use crate::domain::tasks::entry::{self, Entry, Qualifier};
use crate::verbs::collisions::Compared;

#[derive(Default)]
pub struct Found<'a> {
    pub query: Query,
    pub sessions: Vec<&'a SessionView>,
    pub work: Vec<&'a WorkView>,
    /// Unlanded work of which the board has no record.
    pub pieces: Vec<&'a Compared>,
    pub collisions: Vec<&'a Collision>,
    /// Asks, reviews and handovers that nobody has taken.
    pub items: Vec<&'a OpenWork>,
    /// A task that is named by its id comes first.
    pub tasks: Vec<&'a Entry>,
}

impl ProjectView {
    pub fn search(&self, typed: &str) -> Found<'_> {
        let query = Query::new(typed, self.remote.as_deref(), |word| entry::named(&self.entries, word));
        let mut tasks: Vec<&Entry> =
            self.entries.iter().filter(|task| query.finds(&self.task(task))).collect();
        let named = entry::named(&self.entries, &query.typed);
        tasks.sort_by_key(|task| Some(task.id.as_str()) != named);
        let Some(team @ Team { overview, .. }) = &self.team else {
            return Found { query, tasks, ..Found::default() };
        };
        let items = overview.unheld.iter().chain(&overview.addressed).filter(|item| item.kind != Kind::Task);
        let report = self.comparison.as_ref().map(|comparison| &comparison.report);
        let pieces = || report.into_iter().flat_map(|report| &report.pieces);
        let users: HashMap<&String, &String> = pieces().map(|piece| (&piece.name, &piece.user)).collect();
        let is_recorded =
            |piece: &Compared| overview.work.iter().any(|work| work.state.is_live() && piece.is(work));
        let collisions = report.into_iter().flat_map(|report| &report.collisions);
        let files = self.files_named_by(&query);
        Found {
            pieces: pieces().filter(|one| query.finds(&piece(one)) && !is_recorded(one)).collect(),
            collisions: collisions.filter(|one| query.finds(&collision(one, &users))).collect(),
            sessions: overview
                .sessions
                .iter()
                .filter(|session| finds_session(&query, session, team, &files))
                .collect(),
            work: overview.work.iter().filter(|work| finds_work(&query, work)).collect(),
            items: items.filter(|open| query.finds(&item(open))).collect(),
            tasks,
            query,
        }
    }

    /// Returns the known files that a word of `query` names.
    fn files_named_by(&self, query: &Query) -> Vec<&RepoPath> {
        let files = self.comparison.iter().flat_map(|comparison| &comparison.files);
        files.filter(|file| query.touches(&Searchable::path(file))).collect()
    }

    fn task<'a>(&'a self, task: &'a Entry) -> Searchable<'a> {
        let holder = self.team.as_ref().and_then(|team| team.holders.get(&task.id));
        let held = holder.into_iter().flat_map(|holder| {
            [holder.name.as_str(), &holder.user].into_iter().chain(holder.branch.as_deref())
        });
        Searchable {
            names: held.chain([task.owner.as_str(), &task.reply_from]).collect(),
            texts: [&task.id, &task.title, &task.state, &task.reason]
                .into_iter()
                .chain(&task.plan)
                .chain(task.decision.iter().map(|decision| &decision.id))
                .map(String::as_str)
                .chain(task.wait_kind.map(|_| Qualifier::Blocked.words()))
                .chain(task.qualifier().map(Qualifier::words))
                .chain(holder.map(|holder| if holder.is_in_review { "in review" } else { "held" }))
                .collect(),
            paths: std::slice::from_ref(&task.path),
            ..Searchable::default()
        }
    }
}

/// A session is also found by any of `files` that lies in a folder which it claims.
fn finds_session(query: &Query, session: &SessionView, team: &Team, files: &[&RepoPath]) -> bool {
    let claimed = PathSet::new(&session.paths);
    let ceded = PathSet::new(&session.except);
    let within = files.iter().copied().filter(|file| claimed.covers(file) && !ceded.covers(file));
    let own = if session.paths.is_empty() { &session.unlanded } else { &session.paths };
    let paths: Vec<RepoPath> = own.iter().chain(within).cloned().collect();
    let ids = spellings(&session.ids);
    let asks = session.taken.iter().filter_map(|id| team.items.get(id)).map(|item| &item.text);
    let texts = ids.iter().chain(&session.taken).chain(asks).chain([&session.intent]).map(String::as_str);
    query.finds(&Searchable {
        names: [&session.name, &session.user, &session.host]
            .into_iter()
            .map(String::as_str)
            .chain(session.branch.as_deref())
            .collect(),
        texts: texts.chain([session.state.name()]).collect(),
        paths: &paths,
        except: &session.except,
    })
}

fn finds_work(query: &Query, work: &WorkView) -> bool {
    let ids = spellings(&work.ids);
    let stage = work.shown_stage().to_string();
    query.finds(&Searchable {
        names: vec![&work.branch, &work.by, &work.user],
        texts: ids.iter().chain(&work.tasks).chain([&work.intent, &stage]).map(String::as_str).collect(),
        paths: &work.paths,
        ..Searchable::default()
    })
}

/// Returns each of `ids` as it is shown, and without its leading zeros.
fn spellings(ids: &[Identifier]) -> Vec<String> {
    let both = |id: &Identifier| {
        let shown = id.to_string();
        let short = shown
            .split_once(':')
            .map(|(series, value)| format!("{series}:{}", value.trim_start_matches('0')));
        short.into_iter().chain([shown])
    };
    ids.iter().flat_map(both).collect()
}

fn piece(piece: &Compared) -> Searchable<'_> {
    Searchable { names: vec![&piece.name, &piece.user], paths: &piece.paths, ..Searchable::default() }
}

fn collision<'a>(one: &'a Collision, users: &HashMap<&String, &'a String>) -> Searchable<'a> {
    let own_user = one.of.as_ref().and_then(|name| users.get(name).copied());
    let names = [one.of.as_deref(), one.user.as_deref(), one.branch.as_deref()]
        .into_iter()
        .flatten()
        .chain(own_user.map(String::as_str))
        .chain([one.with.as_str()]);
    Searchable { names: names.collect(), paths: std::slice::from_ref(&one.path), ..Searchable::default() }
}

fn item(item: &OpenWork) -> Searchable<'_> {
    let names = [&item.from, &item.user, &item.to].into_iter().flatten().map(String::as_str).collect();
    Searchable { names, texts: vec![&item.id, &item.text], ..Searchable::default() }
}
