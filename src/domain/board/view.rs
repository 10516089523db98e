//! The board as it is shown.

use std::collections::{BTreeSet, HashMap, HashSet};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::holders::{Holdings, Standing};
use super::op::Holder;
use super::{Board, Item, Session, State, Terms, Wanted};
use crate::domain::WorkId;
use crate::domain::path::RepoPath;
use crate::domain::policy::series::Identifier;
use crate::domain::tasks::Offer;
use crate::domain::time;
use crate::domain::work::{Stage, Target, Work};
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
    /// Empty unless the policy has `publish = "names"`.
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
    #[serde(skip)]
    pub is_on_exempt_branch: bool,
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
    /// For a task: the latest branch that had taken it and has landed, though the task is still to do.
    pub landed_branch: Option<String>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Reply {
    /// The ask or review that is answered.
    pub id: String,
    pub asked: String,
    pub from: String,
    pub text: String,
}

/// What one branch adds to its target.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct WorkView {
    /// It stays the same through renames and rebases.
    pub id: WorkId,
    /// `work ID` on a detached HEAD, and while the name of the branch is not published.
    pub branch: String,
    /// The session, and the person.
    pub by: String,
    pub user: String,
    pub intent: String,
    pub state: Stage,
    /// The id of an unanswered request for its review.
    pub review: Option<String>,
    /// At its last push. Its own clone also sees that of `finish`.
    pub tip: Option<CommitId>,
    /// The exempt branch that it is bound for; null for the trunk, or if that is not known.
    pub target: Option<String>,
    pub tasks: Vec<String>,
    pub ids: Vec<Identifier>,
    /// What it has changed.
    pub paths: Vec<RepoPath>,
    /// Seconds since it last changed.
    pub age_s: u64,
}

impl WorkView {
    /// Whether it is shown as in review. Open work is too, while a request for its review is unanswered.
    pub fn is_in_review(&self) -> bool {
        self.state == Stage::InReview || self.state == Stage::Open && self.review.is_some()
    }

    /// Returns the stage that is shown for it.
    pub fn shown_stage(&self) -> Stage {
        if self.is_in_review() { Stage::InReview } else { self.state }
    }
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
            landed_branch: None,
        }
    }
}

impl Board {
    /// Returns the latest session of each worker, the most relevant first. One that has ended is shown for a day, or
    /// while it has work that has yet to land.
    pub fn session_views(&self, me: &str, terms: &Terms) -> Vec<SessionView> {
        let mut sessions: Vec<&Session> = self.sessions.iter().rev().collect();
        sessions.sort_by_key(|session| !session.is_open());
        let mut shown: HashSet<&str> = HashSet::new();
        sessions.retain(|session| {
            let is_recent = session.end.as_ref().is_none_or(|end| time::since(terms.now, end.at) < time::DAY);
            let has_unlanded = || self.work_of(session).any(|work| self.stage(work, terms).is_live());
            shown.insert(&session.id) && (is_recent || has_unlanded())
        });
        let mut views: Vec<SessionView> =
            sessions.into_iter().map(|session| view(self, session, me, terms)).collect();
        views.sort_by(|a, b| (a.state, &a.name).cmp(&(b.state, &b.name)));
        views
    }

    /// Returns each ask, review and task that is held, with its holder.
    pub fn takers<'a>(&'a self, terms: &'a Terms) -> Vec<(&'a str, Holder)> {
        let holdings = Holdings::new(self, terms);
        let taken = self.sessions.iter().flat_map(|session| &session.taken);
        let items: BTreeSet<&String> = taken.chain(self.work.iter().flat_map(|work| &work.tasks)).collect();
        let taker = |item: &'a String| {
            let hold = holdings.holders(&Wanted::Item(item.clone()), &Target::Trunk).into_iter().next()?;
            (hold.standing != Standing::Lapsed).then_some((item.as_str(), hold.holder))
        };
        items.into_iter().filter_map(taker).collect()
    }

    /// Work that is over is shown for a day.
    pub fn work_views(&self, terms: &Terms) -> Vec<WorkView> {
        let views = self.work.iter().filter(|work| work.is_shown()).map(|work| WorkView {
            id: work.id.clone(),
            branch: work.label(),
            by: work.by.clone(),
            user: work.user.clone(),
            intent: work.intent.clone(),
            state: self.stage(work, terms),
            review: self.open_review_of(work).map(|review| review.id.clone()),
            tip: work.tip().cloned(),
            target: work.target.branch().map(ToString::to_string),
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
        let taken: HashSet<&str> = self.takers(terms).into_iter().map(|(item, ..)| item).collect();
        let open = self.items.iter().filter(|item| item.to.is_none() && item.answers.is_empty());
        let items = open.filter(|item| Some(item.session.as_str()) != asker).map(OpenWork::from);
        let landed = self.landed_work_by_task();
        let tasks = ready.iter().filter(|task| !taken.contains(task.claim.as_str())).map(|task| OpenWork {
            id: task.id.clone(),
            kind: Kind::Task,
            text: task.title.clone(),
            from: None,
            user: None,
            to: None,
            landed_branch: landed.get(task.claim.as_str()).map(|work| work.label()),
        });
        items.filter(|item| !taken.contains(item.id.as_str())).chain(tasks).collect()
    }

    /// Returns, for each task that landed work had taken, the work that landed last.
    fn landed_work_by_task(&self) -> HashMap<&str, &Work> {
        let mut landed: Vec<&Work> = self.work.iter().filter(|work| work.stage == Stage::Landed).collect();
        landed.sort_by_key(|work| work.at);
        landed.into_iter().flat_map(|work| work.tasks.iter().map(move |task| (task.as_str(), work))).collect()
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
    let work = board.current_work(session);
    let unlanded =
        work.filter(|work| !session.is_open() && work.stage.is_live()).map(|work| work.paths.clone());
    let mut held = board.held_by(session);
    if !session.is_open() {
        // Its numbers stay reserved after its work has ended.
        let of_work = board.work.iter().filter(|work| work.session == session.id).flat_map(|work| &work.ids);
        held = session.ids.iter().chain(of_work).cloned().map(Wanted::Id).collect();
        held.sort_by_cached_key(Wanted::to_string);
    }
    SessionView {
        name: session.name.clone(),
        intent: session.intent.clone(),
        state: terms.state(session),
        transport: if session.mcp { Transport::Mcp } else { Transport::Cli },
        fell_back: session.fell_back,
        user: session.user.clone(),
        host: session.host.clone(),
        branch: work.and_then(|work| work.branch.as_ref().or(work.remote_branch())).cloned(),
        paths: session.paths.clone(),
        except: session.except.clone(),
        ids: held.iter().filter_map(Wanted::id).cloned().collect(),
        taken: held.iter().filter_map(Wanted::item).cloned().collect(),
        unlanded: unlanded.unwrap_or_default(),
        declined: session.declined.clone(),
        ended_because: session.ended_because().cloned(),
        behind: session.behind,
        quiet_s: terms.silence(session).as_secs(),
        lease_ends: terms.holder(session).lease_ends,
        notices: session.notices.iter().map(|notice| notice.text.clone()).collect(),
        you: session.id == me,
        running: None,
        id: session.id.clone(),
        is_on_exempt_branch: work
            .is_some_and(|work| work.branch.is_some() && work.branch.as_ref() == work.target.branch()),
    }
}
