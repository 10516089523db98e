//! One change, with all that the rules need to judge it.

use std::collections::HashMap;

use super::identifiers::NewUse;
use super::{BoardView, Position, Trunk};
use crate::domain::board::view::OpenWork;
use crate::domain::board::{Session, Stage, Terms, Wanted, Work, limits};
use crate::domain::change::{self, FileChange, Weight};
use crate::domain::path::{PathSet, RepoPath};
use crate::domain::policy::Policy;
use crate::domain::repair::Action;
use crate::domain::tasks::Role;
use crate::domain::{BranchName, CommitId, text};

/// How many paths a suggested command lists before it names their folders.
const SUGGESTED_PATHS: usize = 8;

/// The branch that a change is on.
#[derive(Debug, Clone, Default)]
pub struct Origin {
    pub branch: Option<BranchName>,
    /// What it is called where it is pushed to.
    pub remote_branch: Option<BranchName>,
    /// What that branch is at until the push.
    pub remote_tip: Option<CommitId>,
    pub trunk_branch: Option<BranchName>,
    /// The change is commits that exist already, which an earlier session may have made.
    pub is_committed: bool,
}

impl Origin {
    /// A `start` whose intent is taken from the branch, or else from what is claimed.
    pub fn start(&self, paths: Vec<RepoPath>, ids: Vec<String>) -> Action {
        let subject = paths.first().map(RepoPath::to_string).or_else(|| ids.first().cloned());
        Action::Start { intent: self.intent(subject), paths, ids }
    }

    pub fn intent(&self, subject: Option<String>) -> String {
        let topic = self.branch.as_ref().filter(|branch| !self.is_trunk(branch));
        let from_branch =
            topic.map(|branch| branch.rsplit('/').next().unwrap_or(branch).replace(['-', '_'], " "));
        let intent = from_branch
            .filter(|intent| !intent.trim().is_empty())
            .or(subject.map(|subject| format!("work on {subject}")));
        text::clean(intent.as_deref().unwrap_or("new work"), 80)
    }

    pub fn is_trunk(&self, branch: &BranchName) -> bool {
        self.trunk_branch.as_ref().map_or(Trunk::USUAL.contains(&branch.as_str()), |trunk| trunk == branch)
    }

    /// The open sessions whose change this is: the worker's own, and those of this clone that made the commits.
    pub fn authors<'a>(&self, view: &'a BoardView) -> Vec<&'a Session> {
        let is_author = |session: &&Session| {
            let made_it = self.is_committed
                && session.clone == view.worker.clone
                && self.branch.is_some()
                && session.branch == self.branch;
            session.is_open() && (session.id == view.worker.id || made_it)
        };
        let mut authors: Vec<&Session> = view.board.sessions.iter().filter(is_author).collect();
        authors.sort_by_key(|session| session.id != view.worker.id);
        authors
    }

    /// The finished sessions that still cover commits on this branch. In another clone the same name may be
    /// another branch, so its work is recognised only by content.
    pub fn records<'a>(&self, view: &'a BoardView) -> Vec<&'a Session> {
        let covers = |record: &&Session| {
            let mut names = self.branch.iter().chain(&self.remote_branch);
            // The commits of a branch that was deleted may have been merged into any other.
            let is_adrift =
                record.branch.is_none() && !record.earlier_branches.is_empty() && !record.life.is_settled();
            record.clone == view.worker.clone && (is_adrift || names.any(|name| record.has_worked_on(name)))
                || record.id == view.worker.id && (record.branch.is_none() || self.branch.is_none())
        };
        view.board
            .sessions
            .iter()
            .filter(|record| self.is_committed && !record.is_open())
            .filter(covers)
            .collect()
    }
}

pub struct Case<'a> {
    pub policy: &'a Policy,
    pub view: &'a BoardView,
    pub position: &'a Position,
    pub origin: &'a Origin,
    pub uses: &'a [NewUse],
    pub unheld: &'a [OpenWork],
    /// Of the whole change.
    pub weight: Weight,
    /// The files that no finished session covers, and their weight.
    pub uncovered: Vec<&'a FileChange>,
    pub uncovered_weight: Weight,
    pub authors: Vec<&'a Session>,
    pub records: Vec<&'a Session>,
    /// The work in review that the change adds to.
    pub in_review: Option<&'a Work>,
    /// The new names of files that the session claims.
    pub renamed: Vec<&'a RepoPath>,
    /// The exempt branch that it is bound for; empty for the trunk.
    target: &'a str,
    /// The live claims of everybody else, by path.
    claims: HashMap<&'a str, Vec<&'a Session>>,
}

impl<'a> Case<'a> {
    pub fn new(
        policy: &'a Policy,
        view: &'a BoardView,
        position: &'a Position,
        origin: &'a Origin,
        files: &'a [FileChange],
    ) -> Self {
        let (authors, records) = (origin.authors(view), origin.records(view));
        let covered =
            PathSet::new(records.iter().flat_map(|record| record.paths.iter().chain(record.life.touched())));
        // A reserved number covers the file that bears it.
        let reserved: Vec<_> = records
            .iter()
            .filter(|record| !record.life.is_settled())
            .flat_map(|record| &record.ids)
            .collect();
        let is_numbered = |path: &RepoPath| {
            !reserved.is_empty()
                && policy
                    .identifiers
                    .iter()
                    .filter_map(|series| series.identify(path.as_str()))
                    .any(|id| reserved.contains(&&id))
        };
        let uncovered: Vec<&FileChange> = files
            .iter()
            .filter(|file| {
                !file.adopts_policy() && !file.paths().all(|path| covered.covers(path) || is_numbered(path))
            })
            .collect();
        let mut claims: HashMap<&str, Vec<&Session>> = HashMap::new();
        let is_other = |session: &&Session| {
            view.terms.is_live(session) && authors.iter().all(|author| author.id != session.id)
        };
        for holder in view.board.sessions.iter().filter(is_other) {
            holder.paths.iter().for_each(|path| claims.entry(path.as_str()).or_default().push(holder));
        }
        let work = origin.branch.as_ref().and_then(|branch| view.board.work_on(&view.worker.clone, branch));
        let is_in_review = |work: &&Work| {
            view.board.stage(work, &view.terms) == Stage::InReview
                || work.state == Stage::InReview
                || work.pushed.is_some() && work.state == Stage::Gone && !work.abandoned
        };
        let pushed_to = origin.remote_branch.as_deref().filter(|branch| policy.trunk.exempt.matches(branch));
        let target = pushed_to
            .or(work.filter(|work| work.state.is_live()).map(|work| work.target.as_str()))
            .unwrap_or(&view.terms.target);
        let holds = |path: &RepoPath| view.session().is_some_and(|session| session.holds(path, target));
        let renamed = files
            .iter()
            .filter(|file| file.old_path().is_some_and(holds) && !holds(&file.path))
            .map(|file| &file.path)
            .collect();
        Self {
            in_review: work.filter(is_in_review),
            renamed,
            target,
            policy,
            view,
            position,
            origin,
            uses: &[],
            unheld: &[],
            weight: change::weight(files, &policy.trivial),
            uncovered_weight: change::weight(uncovered.iter().copied(), &policy.trivial),
            uncovered,
            authors,
            records,
            claims,
        }
    }

    /// The uncovered paths that are not free for all.
    pub fn contested_paths(&self) -> impl Iterator<Item = &'a RepoPath> {
        let paths = self.uncovered.iter().flat_map(|file| file.paths());
        paths.filter(|path| !self.policy.board.shared_paths.matches(path.as_str()))
    }

    /// Those that a worker is expected to claim. A workplan is shared by all who take its tasks.
    pub fn paths_to_claim(&self) -> impl Iterator<Item = &'a RepoPath> {
        self.contested_paths().filter(|path| Role::of(path, &self.policy.tasks).is_none())
    }

    /// Whether work in review had changed `path` before this change.
    pub fn had_changed(&self, path: &RepoPath) -> bool {
        self.in_review.is_some_and(|work| work.has_changed(path))
    }

    /// The other live session that claims `path`.
    pub fn holder_of(&self, path: &RepoPath) -> Option<&'a Session> {
        let holders = path.ancestors().filter_map(|folder| self.claims.get(folder)).flatten();
        holders
            .copied()
            .filter(|holder| holder.holds(path, self.target))
            .max_by_key(|holder| self.view.terms.is_certain(holder))
    }

    /// The other session that has reserved the identifier.
    pub fn reserver_of(&self, new: &NewUse) -> Option<&'a Session> {
        let board = &self.view.board;
        let sessions = board.sessions.iter().filter(|session| session.ids.contains(&new.id));
        let mut reservers = sessions.filter(|session| {
            !session.is_open()
                || self.view.terms.is_live(session)
                || board.work.iter().any(|work| {
                    work.session == session.id
                        && work.holds(&Wanted::Id(new.id.clone()), board.stage(work, &self.view.terms))
                })
        });
        reservers.find(|_| !self.has_reserved(new))
    }

    /// The session that reserved the identifier and then let its lease expire.
    pub fn lapsed_reserver_of(&self, new: &NewUse) -> Option<&'a Session> {
        self.view.board.sessions.iter().find(|session| session.ids.contains(&new.id))
    }

    pub fn has_reserved(&self, new: &NewUse) -> bool {
        let own = self.view.board.sessions.iter().filter(|session| session.id == self.view.worker.id);
        own.chain(self.authors.iter().chain(&self.records).copied())
            .any(|session| session.ids.contains(&new.id))
            || self.in_review.is_some_and(|work| work.ids.contains(&new.id))
    }

    /// Identifiers that the change uses, which are free and not yet reserved.
    pub fn unreserved(&self) -> impl Iterator<Item = &'a NewUse> {
        self.uses.iter().filter(|new| {
            new.taken_by.is_none() && !self.has_reserved(new) && self.reserver_of(new).is_none()
        })
    }

    pub fn is_unannounced(&self) -> bool {
        self.is_unrecorded() && self.in_review.is_none()
    }

    /// Another clone's work in review excuses a change, but does not show it.
    pub fn is_unrecorded(&self) -> bool {
        self.authors.is_empty()
            && self.in_review.is_none_or(|work| work.clone != self.view.worker.clone)
            && self.uncovered_weight != Weight::Empty
    }

    /// Whether a file only brings to an exempt branch the number that it has on the trunk.
    pub fn is_backport(&self, new: &NewUse) -> bool {
        new.is_on_trunk && !self.target.is_empty()
    }

    /// Whether a hook reserves it unasked.
    pub fn reserves_itself(&self, new: &NewUse) -> bool {
        self.policy.announces_itself() && self.lapsed_reserver_of(new).is_none()
    }

    /// Few claims that cover `paths` and meet nobody's, so that claiming them succeeds.
    pub fn claimable<'p>(&self, paths: impl Iterator<Item = &'p RepoPath>) -> Vec<RepoPath> {
        let terms = Terms { only_clone: None, ..self.view.terms.clone() };
        let is_free = |path: &RepoPath| {
            self.view.board.conflicts(&self.view.worker.id, &Wanted::Path(path.clone()), &terms).is_empty()
        };
        let unheld =
            paths.filter(|path| self.holder_of(path).is_none() && path.as_str().len() <= limits::PATH_BYTES);
        let room =
            limits::CLAIMS.saturating_sub(self.view.session().map_or(0, |session| session.paths.len()));
        change::summarise(unheld.cloned(), SUGGESTED_PATHS, is_free)
            .into_iter()
            .filter(is_free)
            .take(room)
            .collect()
    }

    /// A `start` filled in from the branch and the change.
    pub fn start(&self) -> Action {
        let paths = self.claimable(self.paths_to_claim());
        // A number whose holder let the lease lapse may be in use, so nobody takes it just by pasting.
        let safe = self.unreserved().filter(|new| self.lapsed_reserver_of(new).is_none());
        let ids: Vec<String> = safe.take(limits::CLAIMS).map(|new| new.id.to_string()).collect();
        self.origin.start(paths, ids)
    }
}
