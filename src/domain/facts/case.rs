//! One change, with all that the rules need to judge it.

use super::identifiers::NewUse;
use super::{BoardView, Position, Trunk};
use crate::domain::board::holders::{Hold, Holdings, Keeper, Standing};
use crate::domain::board::view::OpenWork;
use crate::domain::board::{Session, Wanted, limits};
use crate::domain::change::{self, FileChange, Weight};
use crate::domain::path::{PathSet, RepoPath};
use crate::domain::policy::Policy;
use crate::domain::policy::series::Identifier;
use crate::domain::repair::Action;
use crate::domain::tasks::Role;
use crate::domain::work::record::intent_of;
use crate::domain::work::{Ending, Kind, Place, Stage, Target, Work};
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
    pub target: Target,
    /// The change is commits that exist already, which an earlier session may have made.
    pub is_committed: bool,
    /// Only what the worker types may be published of it, so no repair may type its names for them.
    pub is_private: bool,
}

impl Origin {
    /// A `start` that reserves `ids`. Its intent is taken from the branch, or else from the first of them. It names no
    /// file, since the remote may not have that file.
    pub fn start(&self, ids: Vec<String>) -> Action {
        Action::Start { intent: self.intent(ids.first().cloned()), paths: Vec::new(), ids }
    }

    /// `subject` is something that the worker has typed or reserves.
    pub fn intent(&self, subject: Option<String>) -> String {
        let topic = self.branch.as_ref().filter(|branch| !self.is_private && !self.is_trunk(branch));
        let from_branch = topic.map(intent_of);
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
                && view.board.current_work(session).is_some_and(|work| work.branch == self.branch);
            session.is_open() && (session.id == view.worker.id || made_it)
        };
        let mut authors: Vec<&Session> = view.board.sessions.iter().filter(is_author).collect();
        authors.sort_by_key(|session| session.id != view.worker.id);
        authors
    }

    /// Returns this clone's work that no open session is on any more, and that these commits may belong to. In another
    /// clone the same name may be another branch, so its work is recognised only by content.
    pub fn finished_work<'a>(&self, view: &'a BoardView) -> Vec<&'a Work> {
        let covers = |work: &&Work| {
            let is_named = self.branch.iter().chain(&self.remote_branch).any(|name| work.is_called(name));
            // Its commits may have been merged into any other branch.
            let is_merged =
                matches!(work.ending, Some(Ending::MergedHere | Ending::DeletedHere | Ending::BranchDeleted));
            let is_nameless =
                work.session == view.worker.id && (work.branch.is_none() || self.branch.is_none());
            let may_land = work.stage != Stage::Landed && !work.is_abandoned();
            may_land && (is_named || is_merged || is_nameless) && !view.board.is_in_hand(work)
        };
        view.board.work_of_clone(&view.worker.clone).filter(|_| self.is_committed).filter(covers).collect()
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
    /// The files that no finished work covers, and their weight.
    pub uncovered: Vec<&'a FileChange>,
    pub uncovered_weight: Weight,
    pub authors: Vec<&'a Session>,
    pub finished_work: Vec<&'a Work>,
    /// The work in review that the change adds to.
    pub in_review: Option<&'a Work>,
    /// The new names of files that the session claims.
    pub renamed: Vec<&'a RepoPath>,
    holdings: Holdings<'a>,
}

impl<'a> Case<'a> {
    pub fn new(
        policy: &'a Policy,
        view: &'a BoardView,
        position: &'a Position,
        origin: &'a Origin,
        files: &'a [FileChange],
    ) -> Self {
        let authors = origin.authors(view);
        let finished_work = origin.finished_work(view);
        let covered = PathSet::new(finished_work.iter().flat_map(|work| &work.paths));
        let is_covered =
            |file: &&FileChange| file.adopts_policy() || file.paths().all(|path| covered.covers(path));
        let uncovered: Vec<&FileChange> = files.iter().filter(|file| !is_covered(file)).collect();
        let work = origin.branch.clone().and_then(|branch| view.work_at(&Place::Branch(branch)));
        let is_in_review = |work: &&Work| match view.board.stage(work, &view.terms) {
            Stage::InReview => work.kind == Kind::Topic,
            // A commit or a push brings it back.
            Stage::Gone => work.stage == Stage::InReview || work.pushed.is_some() && !work.is_abandoned(),
            Stage::Open | Stage::Landed => false,
        };
        let is_claimed =
            |path: &RepoPath| view.session().is_some_and(|session| session.covers(path, &origin.target));
        let renames =
            files.iter().filter(|file| file.old_path().is_some_and(is_claimed) && !is_claimed(&file.path));
        let renamed = renames.map(|file| &file.path).collect();
        Self {
            in_review: work.filter(is_in_review),
            renamed,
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
            finished_work,
            holdings: view.holdings(),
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

    /// Returns the claim on `path` of a live session other than the change's authors.
    pub fn holder_of(&self, path: &RepoPath) -> Option<Hold<'a>> {
        let mut holders = self.holdings.holders(&Wanted::Path(path.clone()), &self.origin.target).into_iter();
        holders.find(|hold| {
            hold.standing != Standing::Lapsed && self.authors.iter().all(|author| author.id != hold.worker())
        })
    }

    /// Returns the firmest reservation of `id`, unless it is the change's own.
    pub fn reserver_of(&self, id: &Identifier) -> Option<Hold<'a>> {
        self.reservers(id).into_iter().next().filter(|_| !self.has_reserved(id))
    }

    /// Whether `id` is reserved by this worker, by an author of the change, or by the work that it adds to.
    pub fn has_reserved(&self, id: &Identifier) -> bool {
        let is_own = |hold: &Hold| {
            let is_its_work =
                |work: &Work| self.finished_work.iter().chain(&self.in_review).any(|own| own.id == work.id);
            hold.worker() == self.view.worker.id
                || self.authors.iter().any(|author| author.id == hold.worker())
                || self.finished_work.iter().any(|work| work.session == hold.worker())
                || matches!(hold.keeper, Keeper::Work(work) if is_its_work(work))
        };
        self.reservers(id).iter().any(is_own)
    }

    fn reservers(&self, id: &Identifier) -> Vec<Hold<'a>> {
        self.holdings.holders(&Wanted::Id(id.clone()), &self.origin.target)
    }

    /// Returns the reservation of a number whose holder has let its lease expire.
    pub fn lapsed_reserver_of(&self, new: &NewUse) -> Option<Hold<'a>> {
        self.reserver_of(&new.id).filter(|hold| hold.standing == Standing::Lapsed)
    }

    /// Identifiers that the change uses, which are free and not yet reserved.
    pub fn unreserved(&self) -> impl Iterator<Item = &'a NewUse> {
        self.uses.iter().filter(|new| {
            let is_free = self.reserver_of(&new.id).is_none_or(|hold| hold.standing == Standing::Lapsed);
            new.taken_by.is_none() && !self.has_reserved(&new.id) && is_free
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
        new.is_on_trunk && self.origin.target != Target::Trunk
    }

    /// Whether the worker has taken over a number that another file bears already.
    pub fn is_deliberate(&self, new: &NewUse) -> bool {
        !new.is_tag && self.view.board.allows_duplicate(&new.id) && self.has_reserved(&new.id)
    }

    /// Whether a hook reserves it unasked.
    pub fn reserves_itself(&self, new: &NewUse) -> bool {
        self.policy.announces_itself() && self.lapsed_reserver_of(new).is_none()
    }

    /// Few claims that cover `paths` and meet nobody's, so that claiming them succeeds.
    pub fn claimable<'p>(&self, paths: impl Iterator<Item = &'p RepoPath>) -> Vec<RepoPath> {
        let is_free = |path: &RepoPath| {
            let holders = self.holdings.holders(&Wanted::Path(path.clone()), &self.origin.target);
            holders
                .iter()
                .all(|hold| hold.standing == Standing::Lapsed || hold.worker() == self.view.worker.id)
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

    /// A `start` filled in from the branch and the change. It claims no path, since that would lock colleagues out.
    pub fn start(&self) -> Action {
        // A number whose holder let the lease lapse may be in use, so nobody takes it just by pasting.
        let safe = self.unreserved().filter(|new| self.lapsed_reserver_of(new).is_none());
        self.origin.start(safe.take(limits::CLAIMS).map(|new| new.id.to_string()).collect())
    }
}
