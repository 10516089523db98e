//! Work: what a branch adds to the trunk. It lasts from its first edit until it lands, often through several sessions.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::document::{Board, Session, cap, is_branch, is_plain};
use super::op::{Op, Topic, Wanted};
use super::{Terms, limits};
use crate::domain::path::RepoPath;
use crate::domain::policy::series::Identifier;
use crate::domain::work::{Lifecycle, Patches};
use crate::domain::{BranchName, CloneId, CommitId, Unknown, change, is_default, is_oid, text, time};

/// One branch of one clone.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Work {
    pub branch: BranchName,
    pub clone: CloneId,
    /// The worker's id, its session's name, and the person.
    pub session: String,
    pub by: String,
    pub user: String,
    pub intent: String,
    /// As it was last written. `Board::stage` also weighs what has happened to its session since.
    pub state: Stage,
    /// When it last changed.
    pub at: Timestamp,
    /// The exempt branch that it is bound for; empty for the trunk.
    #[serde(skip_serializing_if = "is_default")]
    pub target: String,
    /// Its tip at the last push or `finish`.
    #[serde(skip_serializing_if = "is_default")]
    pub patches: Option<Patches>,
    /// It has had a commit since.
    #[serde(skip_serializing_if = "is_default")]
    pub ahead: bool,
    /// The tip that was last seen to reach the trunk's remote, and the branch there if its name differs.
    #[serde(skip_serializing_if = "is_default")]
    pub pushed: Option<CommitId>,
    #[serde(skip_serializing_if = "is_default")]
    pub pushed_as: Option<BranchName>,
    /// What another clone has pushed on top of that.
    #[serde(skip_serializing_if = "is_default")]
    pub continued: Option<Patches>,
    /// What it has changed.
    #[serde(skip_serializing_if = "is_default")]
    pub paths: Vec<RepoPath>,
    #[serde(skip_serializing_if = "is_default")]
    pub tasks: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub ids: Vec<Identifier>,
    #[serde(skip_serializing_if = "is_default")]
    pub abandoned: bool,
    #[serde(flatten)]
    pub unknown: Unknown,
}

#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    JsonSchema,
    derive_more::Display,
)]
#[serde(rename_all = "kebab-case")]
#[display(rename_all = "kebab-case")]
pub enum Stage {
    #[default]
    Open,
    InReview,
    Landed,
    /// It will not land, as far as anybody can tell.
    #[serde(other)]
    Gone,
}

impl Stage {
    pub fn is_live(self) -> bool {
        matches!(self, Self::Open | Self::InReview)
    }
}

impl Work {
    pub fn tip(&self) -> Option<&CommitId> {
        self.patches.as_ref().map(|patches| &patches.tip)
    }

    pub fn has_commits(&self) -> bool {
        self.ahead || self.patches.is_some()
    }

    /// Whether its recorded tip has reached the trunk's remote.
    pub fn is_pushed(&self) -> bool {
        self.pushed.is_some() && self.pushed.as_ref() == self.tip()
    }

    /// Whether `op` tells of a push, from another clone, on top of it.
    pub(super) fn is_continued_by(&self, op: &Op) -> bool {
        let continues = |topic: &Topic| self.pushed.as_ref().is_some_and(|tip| topic.continues.contains(tip));
        self.clone != op.worker.clone
            && self.state.is_live()
            && op.update.topic.as_ref().is_some_and(continues)
    }

    /// Its name on the remote.
    pub fn remote_branch(&self) -> &BranchName {
        self.pushed_as.as_ref().unwrap_or(&self.branch)
    }

    pub fn has_changed(&self, path: &RepoPath) -> bool {
        self.paths.iter().any(|changed| changed.meets(path))
    }

    /// Whether it holds this by itself. Open work holds through its session.
    pub fn holds(&self, wanted: &Wanted, stage: Stage) -> bool {
        match wanted {
            Wanted::Item(task) => stage == Stage::InReview && self.tasks.contains(task),
            Wanted::Id(id) => stage != Stage::Open && self.ids.contains(id),
            Wanted::Path(_) => false,
        }
    }

    pub(super) fn give_up(&mut self, unwanted: &Wanted) -> bool {
        let before = self.tasks.len() + self.ids.len();
        self.tasks.retain(|task| Some(task) != unwanted.item());
        self.ids.retain(|id| Some(id) != unwanted.id());
        before != self.tasks.len() + self.ids.len()
    }

    /// Returns whether it can be kept, since its names and ids end up in git's arguments.
    pub(super) fn sanitise(&mut self) -> bool {
        [&mut self.by, &mut self.user].into_iter().for_each(|name| cap(name, limits::NAME));
        self.tasks.truncate(limits::CLAIMS);
        self.tasks.iter_mut().chain([&mut self.intent]).for_each(|words| cap(words, limits::INTENT));
        self.paths.retain(|path| is_plain(path.as_str(), limits::PATH_BYTES));
        self.paths.truncate(limits::CLAIMS);
        self.ids.retain(|id| is_plain(&id.to_string(), limits::INTENT));
        self.ids.truncate(limits::CLAIMS);
        let mut commits = self
            .patches
            .iter()
            .chain(&self.continued)
            .flat_map(|patches| [&patches.tip, &patches.base])
            .chain(&self.pushed);
        commits.all(|commit| is_oid(commit))
            && is_branch(&self.branch)
            && is_branch(self.remote_branch())
            && (self.target.is_empty() || is_branch(&self.target))
    }
}

impl Board {
    pub fn work_on(&self, clone: &CloneId, branch: &BranchName) -> Option<&Work> {
        self.work.iter().find(|work| work.clone == *clone && work.branch == *branch)
    }

    /// The work of this worker that has yet to land.
    pub fn live_work<'a>(&'a self, worker: &'a str) -> impl DoubleEndedIterator<Item = &'a Work> {
        self.work.iter().filter(move |work| work.session == worker && work.state.is_live())
    }

    pub fn stage(&self, work: &Work, terms: &Terms) -> Stage {
        match self.after_session(work, terms) {
            Stage::InReview if time::since(terms.now, work.at) > terms.max_branch_age => Stage::Gone,
            stage => stage,
        }
    }

    pub(super) fn after_session(&self, work: &Work, terms: &Terms) -> Stage {
        if work.state != Stage::Open {
            return work.state;
        }
        match (self.open_session(&work.session), &work.pushed) {
            (Some(session), Some(_))
                if terms.is_live(session)
                    && session.has_worked_on(&work.branch)
                    && session.branch.as_ref() != Some(&work.branch) =>
            {
                Stage::InReview
            }
            (Some(session), Some(_)) if terms.is_live(session) => Stage::Open,
            (_, Some(_)) => Stage::InReview,
            (Some(_), None) => Stage::Open,
            (None, None) => Stage::Gone,
        }
    }

    /// Writes down what `after_session` says of a worker's work, before its return would undo that.
    pub(super) fn fix_stages(&mut self, worker: &str, terms: &Terms) {
        for place in 0..self.work.len() {
            if self.work[place].session == worker {
                self.work[place].state = self.after_session(&self.work[place], terms);
            }
        }
    }

    /// Takes in what a worker has done on a branch. `session` is off the board for the moment, and may be no real one.
    pub(super) fn follow(&mut self, session: &Session, is_open: bool, op: &Op, topic: &Topic, terms: &Terms) {
        for work in
            self.work.iter_mut().filter(|work| work.is_continued_by(op) && work.continued != op.update.work)
        {
            (work.continued, work.at) = (op.update.work.clone(), op.at);
        }
        let is_it = |work: &Work| work.clone == op.worker.clone && work.branch == topic.branch;
        let is_new_tip = |work: &Work| {
            op.update.adds_work
                || op.update.work.as_ref().is_some_and(|patches| Some(&patches.tip) != work.tip())
        };
        let is_new_name =
            |work: &Work| topic.pushed_as.as_ref().is_some_and(|name| name != work.remote_branch());
        // What was finished on the trunk, or on no branch, may be given one afterwards.
        let tip = op.update.work.as_ref().map(|patches| &patches.tip);
        let is_adopted = |earlier: &Session| {
            tip.is_some() && earlier.life.tip() == tip && self.work.iter().all(|work| work.tip() != tip)
        };
        let earlier = self.sessions.iter().rfind(|earlier| {
            earlier.id == session.id
                && (earlier.has_worked_on(&topic.branch) || is_adopted(earlier))
                && matches!(earlier.life, Lifecycle::Finished { .. })
        });
        let of_session = |session: &Session| Work {
            branch: topic.branch.clone(),
            clone: session.clone.clone(),
            session: session.id.clone(),
            by: session.name.clone(),
            user: session.user.clone(),
            intent: session.intent.clone(),
            at: op.at,
            target: op.update.target.clone(),
            ..Work::default()
        };
        let (place, is_open) =
            (self.work.iter().position(is_it), is_open && session.has_worked_on(&topic.branch));
        let mut work = match (place.map(|place| &self.work[place]), earlier) {
            (Some(work), _) if work.state == Stage::Open && is_open && op.update.branch.is_some() => Work {
                session: session.id.clone(),
                by: session.name.clone(),
                intent: if work.has_commits() { work.intent.clone() } else { session.intent.clone() },
                ..work.clone()
            },
            (Some(work), _) if work.state.is_live() => work.clone(),
            (Some(work), _)
                if work.state == Stage::Gone
                    && (is_new_tip(work) || is_new_name(work) || topic.pushed.is_some())
                    && (is_open || !work.abandoned) =>
            {
                Work {
                    state: if is_open { Stage::Open } else { Stage::InReview },
                    abandoned: false,
                    pushed: None,
                    ..work.clone()
                }
            }
            (Some(work), _) if !is_open || !is_new_tip(work) => return,
            _ if is_open => of_session(session),
            (_, Some(earlier)) => {
                Work { state: Stage::InReview, ids: earlier.ids.clone(), ..of_session(earlier) }
            }
            (_, None) => return,
        };
        let before = work.clone();
        if op.update.work.is_some() {
            (work.patches, work.ahead) = (op.update.work.clone(), false);
        }
        if op.update.work.is_some() || op.update.adds_work {
            // A rebase may have moved it.
            work.target.clone_from(&op.update.target);
        }
        work.continued.take_if(|_| op.update.work.is_some() && op.update.work != before.patches);
        work.ahead |= op.update.adds_work;
        work.pushed = topic.pushed.clone().or(work.pushed);
        work.pushed_as = topic.pushed_as.clone().or(work.pushed_as).filter(|name| *name != work.branch);
        let new = topic.paths.iter().filter(|path| !before.paths.iter().any(|known| known.contains(path)));
        work.paths = change::summarise(before.paths.iter().chain(new).cloned(), limits::CHANGED, |_| true);
        work.paths.truncate(limits::CLAIMS);
        if is_open && (op.update.adds_work || op.update.work.is_some() || topic.is_finished) {
            let others = || self.work.iter().filter(|other| other.session == session.id && !is_it(other));
            let is_spare = |task: &&String| {
                self.item(task).is_none()
                    && !before.tasks.contains(task)
                    && !others().any(|other| other.state.is_live() && other.tasks.contains(task))
            };
            work.tasks.extend(session.taken.iter().filter(is_spare).cloned());
            work.ids.extend(
                session
                    .ids
                    .iter()
                    .filter(|id| !before.ids.contains(id) && !others().any(|other| other.ids.contains(id)))
                    .cloned(),
            );
        }
        if work != before || op.update.adds_work && time::since(op.at, work.at) > time::DAY {
            work.at = op.at;
        }
        if work.state == Stage::InReview {
            self.tell_claimants(&work, &topic.paths, op, terms);
        }
        match place {
            Some(place) => self.work[place] = work,
            None => self.work.push(work),
        }
    }

    /// The work and its sessions follow the branch. It keeps its name on the remote until it is pushed under another.
    pub(super) fn rename(&mut self, clone: &CloneId, from: &BranchName, to: &BranchName) {
        if self.work_on(clone, from).is_none()
            || self.work_on(clone, to).is_some_and(|work| work.state.is_live())
        {
            return;
        }
        self.work.retain(|work| work.clone != *clone || work.branch != *to);
        for work in self.work.iter_mut().filter(|work| work.clone == *clone && work.branch == *from) {
            let on_remote = work.pushed.as_ref().map(|_| work.remote_branch().clone());
            (work.branch, work.pushed_as) = (to.to_owned(), on_remote.filter(|name| name != to));
        }
        for session in self.sessions.iter_mut().filter(|session| session.clone == *clone) {
            let branches = session.branch.iter_mut().chain(&mut session.earlier_branches);
            branches.filter(|branch| *branch == from).for_each(|branch| to.clone_into(branch));
            session.earlier_branches.retain(|earlier| Some(earlier) != session.branch.as_ref());
        }
    }

    /// A claim does not stop a fix to work in review, so its holder must hear of that.
    fn tell_claimants(&mut self, work: &Work, changed: &[RepoPath], op: &Op, terms: &Terms) {
        for holder in
            self.sessions.iter_mut().filter(|holder| holder.id != work.session && terms.is_live(holder))
        {
            let met = text::list(
                changed.iter().filter(|path| work.has_changed(path) && holder.holds(path, &work.target)),
                3,
            );
            let notice = format!(
                "{} changed {met} on {}, which was in review before you claimed it",
                work.by, work.branch
            );
            if !met.is_empty() && holder.notices.iter().all(|told| told.text != notice) {
                holder.tell(op.at, notice);
            }
        }
    }

    /// 0.1.0 knows nothing of work, and may have taken a task or a number that some holds. Its take wins.
    pub fn yield_to_sessions(&mut self) {
        let mut notices = Vec::new();
        for work in self.work.iter_mut().filter(|work| !work.tasks.is_empty() || !work.ids.is_empty()) {
            for taker in self.sessions.iter().filter(|taker| !taker.knows_work()) {
                if taker.id == work.session {
                    continue;
                }
                let lost = text::list(taker.claims().filter(|claim| work.give_up(claim)), 5);
                if !lost.is_empty() && work.state.is_live() {
                    notices.push((
                        work.session.clone(),
                        work.at,
                        format!("{} took {lost}, which {} held", taker.name, work.branch),
                    ));
                }
            }
        }
        for (worker, at, notice) in notices {
            self.tell(&worker, at, notice);
        }
    }

    /// Leaves a notice with the worker's latest session.
    pub(super) fn tell(&mut self, worker: &str, at: Timestamp, notice: String) {
        if let Some(session) = self.sessions.iter_mut().rfind(|session| session.id == worker) {
            session.tell(at, notice);
        }
    }
}
