//! The board as it is shown.

use std::collections::HashSet;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Board, Item, Session, Stage, State, Terms};
use crate::domain::path::RepoPath;
use crate::domain::policy::series::Identifier;
use crate::domain::tasks::Offer;
use crate::domain::time;
use crate::domain::{BranchName, CommitId};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Transport {
    Mcp,
    Cli,
    None,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct SessionView {
    pub name: String,
    pub intent: String,
    pub state: State,
    pub transport: Transport,
    /// It had an MCP server, and now works through the command line.
    pub fell_back: bool,
    pub user: String,
    pub host: String,
    pub branch: Option<BranchName>,
    /// Its claims. A finished session has none.
    pub paths: Vec<RepoPath>,
    /// What was taken from it within those folders.
    pub except: Vec<RepoPath>,
    pub ids: Vec<Identifier>,
    /// The asks, reviews and tasks that it took.
    pub taken: Vec<String>,
    /// What a finished session changed that has not landed.
    pub unlanded: Vec<RepoPath>,
    pub declined: Option<String>,
    pub ended_because: Option<String>,
    /// Commits behind the trunk at its last heartbeat.
    pub behind: Option<usize>,
    /// Seconds since it last showed activity.
    pub quiet_s: u64,
    #[schemars(with = "Option<String>")]
    pub lease_ends: Option<Timestamp>,
    /// Take-overs and lost claims.
    pub notices: Vec<String>,
    /// Whether it is the reader's own session.
    pub you: bool,
    /// The verb that it is in the middle of. Known only for this clone's sessions.
    pub running: Option<String>,
    #[serde(skip)]
    pub id: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Ask,
    Review,
    Handover,
    Task,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Ask => "ask",
            Self::Review => "review",
            Self::Handover => "handover",
            Self::Task => "task",
        }
    }
}

/// An ask, a review or a task that waits for somebody.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct OpenWork {
    pub id: String,
    pub kind: Kind,
    pub text: String,
    pub from: Option<String>,
    /// The person at that session.
    pub user: Option<String>,
    /// The one session that it is addressed to.
    pub to: Option<String>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Reply {
    /// The ask or review that is answered.
    pub id: String,
    pub asked: String,
    pub from: String,
    pub text: String,
}

/// What one branch adds to the trunk.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct WorkView {
    pub branch: BranchName,
    /// The session, and the person.
    pub by: String,
    pub user: String,
    pub intent: String,
    pub state: Stage,
    /// At its last push or `finish`.
    pub tip: Option<CommitId>,
    /// The exempt branch that it is bound for; null for the trunk.
    pub target: Option<String>,
    pub tasks: Vec<String>,
    pub ids: Vec<Identifier>,
    /// What it has changed.
    pub paths: Vec<RepoPath>,
    /// Seconds since it last changed.
    pub age_s: u64,
}

impl Item {
    pub fn kind(&self) -> Kind {
        match (&self.offered, &self.branch) {
            (Some(_), _) => Kind::Handover,
            (_, Some(_)) => Kind::Review,
            _ => Kind::Ask,
        }
    }
}

impl From<&Item> for OpenWork {
    fn from(item: &Item) -> Self {
        Self {
            id: item.id.clone(),
            kind: item.kind(),
            user: Some(item.user.clone()).filter(|user| !user.is_empty()),
            text: item.text.clone(),
            from: Some(item.from.clone()),
            to: item.to.clone(),
        }
    }
}

impl Board {
    /// The most relevant first. A record is left out once it has nothing more to tell.
    pub fn session_views(&self, me: &str, terms: &Terms) -> Vec<SessionView> {
        let mut shown: HashSet<(&str, Option<&BranchName>)> = HashSet::new();
        let mut sessions: Vec<&Session> = self.sessions.iter().rev().collect();
        sessions.sort_by_key(|session| !session.is_open());
        sessions.retain(|session| {
            let is_first = shown.insert((&session.id, None));
            let is_first_for_branch =
                session.branch.is_some() && shown.insert((&session.id, session.branch.as_ref()));
            let is_recent = session.life.end().is_none_or(|end| time::since(terms.now, end.at) < time::DAY);
            is_first && is_recent || session.awaits_landing() && (is_first || is_first_for_branch)
        });
        let mut views: Vec<SessionView> =
            sessions.into_iter().map(|session| view(self, session, me, terms)).collect();
        views.sort_by(|a, b| (a.state, &a.name).cmp(&(b.state, &b.name)));
        views
    }

    /// What live sessions have taken or work in review holds, with who that is and the branch in review.
    pub fn takers<'a>(
        &'a self,
        terms: &'a Terms,
    ) -> impl Iterator<Item = (&'a str, &'a str, Option<&'a str>)> {
        let live = self.sessions.iter().filter(|session| terms.is_live(session));
        let in_review = self
            .work
            .iter()
            .filter(|work| !work.tasks.is_empty() && self.stage(work, terms) == Stage::InReview);
        live.flat_map(|session| session.taken.iter().map(|item| (item.as_str(), session.name.as_str(), None)))
            .chain(in_review.flat_map(|work| {
                work.tasks.iter().map(|task| (task.as_str(), work.by.as_str(), Some(work.branch.as_str())))
            }))
    }

    /// Work that is over is shown for a day.
    pub fn work_views(&self, terms: &Terms) -> Vec<WorkView> {
        let views = self.work.iter().map(|work| WorkView {
            branch: work.branch.clone(),
            by: work.by.clone(),
            user: work.user.clone(),
            intent: work.intent.clone(),
            state: self.stage(work, terms),
            tip: work.tip().cloned(),
            target: Some(work.target.clone()).filter(|target| !target.is_empty()),
            tasks: work.tasks.clone(),
            ids: work.ids.clone(),
            paths: work.paths.clone(),
            age_s: time::since(terms.now, work.at).as_secs(),
        });
        let mut views: Vec<WorkView> =
            views.filter(|view| view.state.is_live() || view.age_s < time::DAY.as_secs()).collect();
        views.sort_by(|a, b| (a.state, &a.branch).cmp(&(b.state, &b.branch)));
        views
    }

    /// Open asks to all, unanswered reviews and ready tasks that no live session has taken.
    /// Nobody is offered their own ask, so those of `asker` are left out.
    pub fn unheld(&self, ready: &[Offer], asker: Option<&str>, terms: &Terms) -> Vec<OpenWork> {
        let taken: HashSet<&str> = self.takers(terms).map(|(item, ..)| item).collect();
        let open = self.items.iter().filter(|item| item.to.is_none() && item.answers.is_empty());
        let items = open.filter(|item| Some(item.session.as_str()) != asker).map(OpenWork::from);
        let tasks = ready.iter().filter(|task| !taken.contains(task.claim.as_str())).map(|task| OpenWork {
            id: task.id.clone(),
            kind: Kind::Task,
            text: task.title.clone(),
            from: None,
            user: None,
            to: None,
        });
        items.filter(|item| !taken.contains(item.id.as_str())).chain(tasks).collect()
    }

    /// Unanswered asks that are addressed to one session.
    pub fn addressed(&self) -> impl Iterator<Item = OpenWork> {
        self.items.iter().filter(|item| item.to.is_some() && item.answers.is_empty()).map(OpenWork::from)
    }

    /// Answers to the asks of session `me`, newest first.
    pub fn replies(&self, me: &str) -> Vec<Reply> {
        let own = self.items.iter().filter(|item| item.session == me);
        let mut answers: Vec<_> =
            own.flat_map(|item| item.answers.iter().map(move |answer| (item, answer))).collect();
        answers.sort_by_key(|(_, answer)| std::cmp::Reverse(answer.at));
        let replies = answers.into_iter().map(|(item, answer)| Reply {
            id: item.id.clone(),
            asked: item.text.clone(),
            from: answer.from.clone(),
            text: answer.text.clone(),
        });
        replies.collect()
    }
}

fn view(board: &Board, session: &Session, me: &str, terms: &Terms) -> SessionView {
    let all_paths = || session.paths.iter().chain(session.life.touched()).cloned().collect();
    let paths = if session.is_open() { all_paths() } else { Vec::new() };
    let mut unlanded: Vec<RepoPath> = if session.awaits_landing() { all_paths() } else { Vec::new() };
    if let Some(work) = session.branch.as_ref().and_then(|branch| board.work_on(&session.clone, branch)) {
        unlanded.retain(|path| work.state.is_live() && work.has_changed(path));
    }
    SessionView {
        name: session.name.clone(),
        intent: session.intent.clone(),
        state: terms.state(session),
        transport: if session.mcp { Transport::Mcp } else { Transport::Cli },
        fell_back: session.fell_back,
        user: session.user.clone(),
        host: session.host.clone(),
        branch: session.branch.clone(),
        paths,
        except: session.except.clone(),
        ids: session.ids.clone(),
        taken: session.taken.clone(),
        unlanded,
        declined: session.declined.clone(),
        ended_because: session.life.because().cloned(),
        behind: session.behind,
        quiet_s: terms.silence(session).as_secs(),
        lease_ends: terms.holder(session).lease_ends,
        notices: session.notices.iter().map(|notice| notice.text.clone()).collect(),
        you: session.id == me,
        running: None,
        id: session.id.clone(),
    }
}
