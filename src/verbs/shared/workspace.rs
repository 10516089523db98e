//! Observes a checkout: its policy, its trunk and its board.

use std::time::Duration;

use crate::domain::board::ledger::Ledger;
use crate::domain::board::{Board, Op, State, Terms, Worker};
use crate::domain::contact::{Asking, Contact};
use crate::domain::facts::case::Origin;
use crate::domain::facts::source::Authority;
use crate::domain::facts::{BoardView, Trunk};
use crate::domain::known::Known;
use crate::domain::note::Note;
use crate::domain::policy::{Policy, Publish};
use crate::domain::time;
use crate::domain::work::{Answer, Place, Target};
use crate::domain::{BranchName, CloneId, CommitId};
use crate::host::git::{Head, Repo};
use crate::host::remote::{AskOutcome, Remotes};
use crate::host::{self, identity};
use crate::verbs::shared::bases::{Bound, Recall, Targets};
use crate::verbs::{Call, Surface};

pub struct Workspace<'a> {
    pub call: &'a Call,
    pub repo: &'a Repo,
    pub policy: Policy,
    /// Whether there is a policy, and not just the defaults.
    pub governed: bool,
    pub head: Head,
    pub remotes: Remotes<'a>,
    pub trunk: Known<Trunk>,
    pub view: BoardView,
    /// Where the checkout is bound, or why git cannot tell.
    pub bound: Answer<Bound>,
    /// What pre-commit would do about the age of the answers.
    pub asking: Asking,
    /// How this call's own question to the remote went.
    pub answer: Option<AskOutcome>,
    /// Whether background jobs seem to end with their command, as in a sandbox.
    pub jobs_may_die: bool,
    pub notes: Vec<Note>,
    /// Why our own state cannot be written.
    state_fault: Option<String>,
    /// Whether a look has found unlanded changes in this checkout.
    has_footprint: bool,
}

impl<'a> Workspace<'a> {
    /// From the last answers, without the network.
    pub fn remembered(call: &'a Call) -> anyhow::Result<Self> {
        let repo = call.repo()?;
        Self::new(call, host::policy::load(repo)?, repo.head()?)
    }

    pub fn new(call: &'a Call, policy: Option<Policy>, head: Head) -> anyhow::Result<Self> {
        let (repo, governed, policy) = (call.repo()?, policy.is_some(), policy.unwrap_or_default());
        let mut remotes = Remotes::new(repo, &policy)?;
        remotes.is_attended = call.surface != Surface::Hook;
        let view = view(
            &remotes,
            identity::worker(repo, remotes.clone.clone())?,
            Ledger::default(),
            Known::unverified(""),
            Some(remotes.clone.clone()),
        );
        let ledger = remotes.ledger();
        let jobs_may_die = remotes.jobs_may_die(ledger.as_ref().unwrap_or(&Ledger::default()));
        let (trunk, asking, notes) = (Known::unverified(""), Asking::No, Vec::new());
        let mut workspace = Self {
            call,
            repo,
            policy,
            governed,
            head,
            remotes,
            trunk,
            view,
            bound: Ok(Bound::default()),
            asking,
            answer: None,
            jobs_may_die,
            notes,
            state_fault: None,
            has_footprint: false,
        };
        workspace.read_answers(ledger, Recall::Allowed)?;
        Ok(workspace)
    }

    /// `branch` is one on the remote whose commits are wanted too.
    pub fn ask(&mut self, patience: Duration, branch: Option<&BranchName>) -> anyhow::Result<()> {
        if self.remotes.uses_network() && !self.call.offline && self.remotes.may_contact() {
            let remote = self.remotes.trunk.remote().or(self.remotes.board_remote()).unwrap_or_default();
            self.call.progress.status(&format!("asking {remote}"));
            match self.remotes.ask(patience, branch, &self.call.cancel) {
                Ok(answer) => (self.answer, self.state_fault) = (Some(answer), None),
                // Time ran out, and so did the time to record that.
                Err(host::Error::Busy) => {
                    (self.answer, self.state_fault) =
                        (Some(AskOutcome::Slow), Some(host::Error::Busy.to_string()))
                }
                Err(fault) => self.state_fault = Some(fault.to_string()),
            }
        }
        self.remotes = self.remotes.refreshed()?;
        // A hook has no time to resolve the target again, and need not while the branch only gains commits.
        let recall = if self.call.surface == Surface::Hook { Recall::Allowed } else { Recall::Afresh };
        self.read_answers(self.remotes.ledger(), recall)
    }

    /// Returns the tip of the remote's `branch`, and fetches it if need be. `None` if it is not listed or did not come.
    pub fn fetch_branch(&mut self, branch: &BranchName) -> anyhow::Result<Option<CommitId>> {
        let listed = |workspace: &Self| anyhow::Ok(workspace.remotes.refs()?.heads.remove(branch));
        if listed(self)?.is_some_and(|tip| !self.repo.has(&tip)) {
            self.ask(self.policy.trunk.refresh_timeout, Some(branch))?;
        }
        Ok(listed(self)?.filter(|tip| self.repo.has(tip)))
    }

    /// Our own files could not be written, so nothing that they say can be kept true.
    pub fn distrust_state(&mut self, fault: &host::Error) -> anyhow::Result<()> {
        self.state_fault = Some(fault.to_string());
        self.reload()
    }

    /// Reads the stored answers again.
    pub fn reload(&mut self) -> anyhow::Result<()> {
        self.remotes = self.remotes.refreshed()?;
        self.read_answers(self.remotes.ledger(), Recall::Allowed)
    }

    fn read_answers(&mut self, ledger: host::Result<Ledger>, recall: Recall) -> anyhow::Result<()> {
        self.policy.board = self.remotes.board_policy.clone();
        let (remotes, now) = (&self.remotes, host::clock::now());
        let observation = remotes.observation();
        let is_rerouted = remotes.was_rerouted(&observation) && observation.contact != Contact::default();
        let max_age = self.policy.trunk.max_fetch_age;
        let doubt = |contact: &Contact| match &self.state_fault {
            _ if self.call.offline => Some("--offline was given".to_owned()),
            Some(fault) => Some(fault.clone()),
            None if is_rerouted => Some("the remote's address has changed since it last answered".to_owned()),
            None if self.answer.is_some()
                || contact.failure().is_some()
                || !contact.is_older_than(max_age, now) =>
            {
                None
            }
            None => {
                contact.answered.map(|_| format!("the last answer is older than {}", time::exact(max_age)))
            }
        };
        let asking =
            |contact: &Contact| if is_rerouted { Asking::AndWait } else { contact.asking(max_age, now) };
        self.asking = Asking::No;
        self.trunk = match &remotes.trunk {
            Authority::Local => remotes
                .local_trunk()?
                .map_or_else(Known::unverified, |value| Known::Observed { value, at: now }),
            Authority::Unknown(reason) => Known::unverified(reason),
            Authority::Remote(_) => {
                self.asking = asking(&observation.contact);
                observation.contact.vouch(observation.trunk.clone(), doubt(&observation.contact))
            }
        };
        let (ledger, ledger_fault) =
            ledger.map_or_else(|fault| (Ledger::default(), Some(fault)), |ledger| (ledger, None));
        let answer = match (&remotes.board, ledger_fault) {
            (None, _) => Known::unverified("the policy has closed the board"),
            (_, Some(fault)) => Known::unverified(fault.to_string()),
            (Some(Authority::Unknown(reason)), _) => Known::unverified(reason),
            (Some(Authority::Local), _) => match &self.state_fault {
                Some(fault) => Known::unverified(fault),
                None if ledger.contact.answered.is_none() && remotes.ledger_is_damaged() => {
                    Known::unverified("this clone's board was damaged; the next `start` begins a new one")
                }
                None => Known::Observed { value: (), at: now },
            },
            (Some(Authority::Remote(_)), _) => {
                self.asking = self.asking.max(asking(&ledger.contact));
                ledger.contact.vouch(Some(()), doubt(&ledger.contact))
            }
        };
        // A process that cannot ask for itself still knows who holds what, as well as the rest of the clone does.
        let knows_holders = ledger.contact.is_cut_off_alone(max_age, now) && doubt(&ledger.contact).is_none();
        let only_clone = (answer.observed().is_none() && !knows_holders).then(|| remotes.clone.clone());
        self.view = view(remotes, self.view.worker.clone(), ledger, answer, only_clone);
        self.bound = self.targets().of_checkout(&self.head, self.branch_in_hand().as_ref(), recall);
        self.view.target = self.bound.as_ref().map_or(Target::Unknown, |bound| bound.target.clone());
        self.view.is_on_base =
            self.branch_in_hand().is_some_and(|branch| self.targets().of_base(&branch).is_some());
        self.view.has_state = self.state_fault.is_none();

        // After a lapse, only the remote knows what the session still holds.
        let has_lapsed =
            self.view.session().is_some_and(|session| self.view.terms.state(session) == State::Expired);
        if has_lapsed && self.remotes.board_remote().is_some() && self.view.answer.observed().is_some() {
            self.asking = Asking::AndWait;
        }
        self.note_footprint(self.has_footprint);
        Ok(())
    }

    pub fn note_footprint(&mut self, has_footprint: bool) {
        let has_commits = self.view.board.live_work(&self.view.worker.id).any(|work| work.has_commits());
        self.has_footprint = has_footprint;
        self.view.holds_by_footprint = has_footprint || has_commits;
    }

    /// The trunk as last seen, verified or not.
    pub fn last_trunk(&self) -> Option<&Trunk> {
        self.trunk.latest().map(|(trunk, _)| trunk)
    }

    pub fn trunk_tip(&self) -> Option<&CommitId> {
        self.last_trunk()?.tip.as_ref()
    }

    pub fn origin(&self) -> Origin {
        let trunk_branch = self.last_trunk().map(|trunk| trunk.branch.clone());
        Origin {
            branch: self.head.branch.clone(),
            trunk_branch,
            target: self.view.target.clone(),
            is_private: self.remotes.publish_setting(self.head.branch.as_ref()) == Publish::Off,
            ..Origin::default()
        }
    }

    pub fn targets(&self) -> Targets<'_> {
        Targets {
            repo: self.repo,
            remotes: &self.remotes,
            policy: &self.policy,
            view: &self.view,
            trunk: self.last_trunk(),
            is_fresh: self.answer.is_some() && self.trunk.observed().is_some(),
        }
    }

    /// Returns the branch that is checked out, or that a rebase has detached HEAD from.
    pub fn branch_in_hand(&self) -> Option<BranchName> {
        self.head.branch.clone().or_else(|| self.repo.rebased_branch())
    }

    /// Returns where the checkout's commits are made.
    pub fn place(&self) -> Place {
        self.branch_in_hand()
            .map_or_else(|| Place::Detached(self.view.worker.worktree.clone()), Place::Branch)
    }

    /// The note for every answer of a clone that is its own authority.
    pub fn scope_note(&self) -> Option<Note> {
        (self.remotes.trunk == Authority::Local).then_some(Note::ThisCloneOnly)
    }

    /// The note for a command that shows or writes the board, in a project that has a remote and no policy.
    pub fn privacy_note(&self) -> Option<Note> {
        (!self.governed && self.remotes.trunk != Authority::Local).then_some(Note::BoardIsPrivate)
    }
}

/// With `only_clone`, the entries of all other clones are unverified.
fn view(
    remotes: &Remotes,
    worker: Worker,
    mut ledger: Ledger,
    answer: Known<()>,
    only_clone: Option<CloneId>,
) -> BoardView {
    let terms = Terms { only_clone, ..remotes.terms(&ledger) };
    let is_waiting = |op: &Op| op.worker.id == worker.id && op.edit.is_exclusive();
    let published = ledger.known.open_session(&worker.id);
    // An earlier release could still overwrite a board that has its format.
    let is_accepted = !ledger.is_withdrawing() && !ledger.queue.iter().any(is_waiting);
    let mut view = BoardView {
        remote: remotes.trunk.remote().map(str::to_owned),
        published: published.is_some() && is_accepted,
        published_seen: published.map(|session| session.seen),
        has_queue: !ledger.queue.is_empty(),
        lost: ledger.loss.as_ref().and_then(|loss| loss.view(terms.now)),
        contact: ledger.contact.clone(),
        has_state: true,
        holds_by_footprint: false,
        has_written: ledger.has_written(),
        unwritable: ledger.unwritable.clone(),
        board: Board::default(),
        own: Board::default(),
        target: Target::Trunk,
        is_on_base: false,
        answer,
        terms,
        worker,
    };
    if remotes.board.is_some() {
        let details = std::mem::take(&mut ledger.details);
        view.board = ledger.into_view(&view.terms);
        view.own.sessions =
            view.board.sessions.iter().filter(|session| session.id == view.worker.id).cloned().collect();
        view.own.work = view.board.work_of_clone(&view.worker.clone).cloned().collect();
        view.board.add_details(&details, &view.worker);
    }
    view
}
