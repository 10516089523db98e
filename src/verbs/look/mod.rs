//! One look at a repository, for the cockpit and the site. It never writes to the board.

pub mod distances;
pub mod plans;
pub mod search;

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;

use self::distances::Distance;
use self::plans::Basis;
use crate::domain::BranchName;
use crate::domain::board::view::OpenWork;
use crate::domain::facts::joining::{self, Joining};
use crate::domain::finding::Finding;
use crate::domain::note::Note;
use crate::domain::path::RepoPath;
use crate::domain::policy::Policy;
use crate::domain::repair::Action;
use crate::domain::rules::{policy_invalid, task_unreadable};
use crate::domain::tasks::entry::Entry;
use crate::domain::tasks::graph::Graph;
use crate::domain::tasks::{Corpus, Item};
use crate::host::git::Repo;
use crate::host::remote::AskOutcome;
use crate::host::workplans::{self, Snapshot};
use crate::verbs::Call;
use crate::verbs::board::Overview;
use crate::verbs::collisions::Collisions;
use crate::verbs::shared::collisions;
use crate::verbs::shared::facts;
use crate::verbs::shared::position;
use crate::verbs::shared::session::close;
use crate::verbs::shared::workspace::Workspace;

pub struct ProjectView {
    pub repository: String,
    pub remote: Option<String>,
    pub policy: Policy,
    pub at: Timestamp,
    pub basis: Basis,
    pub entries: Vec<Entry>,
    pub graph: Graph,
    pub tasks: usize,
    /// Places in the workplans that cannot be read, and so may hide a task.
    pub unreadable: usize,
    /// The policy's mistakes and the task warnings.
    pub warnings: Vec<Finding>,
    pub notes: Vec<Note>,
    pub team: Option<Team>,
    pub checkout: Option<Checkout>,
    pub comparison: Option<Arc<Comparison>>,
}

/// It reads every branch, so it is made once a poll and shared by the looks in between.
pub struct Comparison {
    pub report: Collisions,
    /// The trunk's files within anybody's claims, and the files that unlanded work changes.
    pub files: BTreeSet<RepoPath>,
    /// When the remote last named the branches that were compared.
    pub at: Timestamp,
}

pub struct Team {
    pub overview: Overview,
    /// Who has each taken item, by the name that commands give it.
    pub holders: HashMap<String, Holder>,
    /// Every ask, review and handover, by its id.
    pub items: HashMap<String, OpenWork>,
    /// For each task that is on offer though a branch has landed for it, that branch.
    pub landed_branches: HashMap<String, String>,
    pub distances: HashMap<String, Distance>,
}

pub struct Holder {
    pub name: String,
    pub user: String,
    pub branch: Option<BranchName>,
    pub is_in_review: bool,
}

pub struct Checkout {
    pub branch: Option<BranchName>,
    pub joining: Joining,
    pub next: String,
}

/// How the cockpit's own question to the remote went, and how long it is until the next.
pub struct Asked {
    pub answer: Option<AskOutcome>,
    pub poll: Duration,
    pub patience: Duration,
}

/// Asks the clone's refresher, so that the next look remembers more.
pub fn ask(call: &Call) -> anyhow::Result<Asked> {
    let workspace = &mut Workspace::remembered(call)?;
    let patience = workspace.policy.trunk.fetch_timeout;
    workspace.ask(patience, None)?;
    Ok(Asked { answer: workspace.answer, poll: workspace.policy.awaiting.poll, patience })
}

pub fn compare(call: &Call) -> anyhow::Result<Comparison> {
    let workspace = &Workspace::remembered(call)?;
    collisions::look::await_branches(workspace, workspace.policy.trunk.fetch_timeout);
    let report = Collisions::between_all(workspace);
    let changed = report.pieces.iter().flat_map(|piece| &piece.paths).cloned();
    let files = claimed_files(workspace).into_iter().chain(changed).collect();
    let at = workspace.trunk.latest().map_or(workspace.view.terms.now, |(_, answered)| answered);
    Ok(Comparison { at, report, files })
}

/// Returns the trunk's files within anybody's claims. If git cannot list them, the search merely finds less.
fn claimed_files(workspace: &Workspace) -> Vec<RepoPath> {
    let Some(tip) = workspace.trunk_tip() else { return Vec::new() };
    let sessions = &workspace.view.board.sessions;
    let claims: Vec<RepoPath> = sessions.iter().flat_map(|session| session.paths.clone()).collect();
    let entries = workspace.repo.files_in(tip, &claims).unwrap_or_default();
    entries.into_iter().map(|entry| entry.path).collect()
}

impl ProjectView {
    /// Everything, from the last answers. `answer` is that of a question that the caller has just put.
    pub fn at_checkout(
        call: &Call,
        answer: Option<AskOutcome>,
        comparison: Option<Arc<Comparison>>,
    ) -> anyhow::Result<Self> {
        let workspace = &mut Workspace::remembered(call)?;
        if answer.is_some() && workspace.view.answer.reason().or(workspace.trunk.reason()).is_some() {
            workspace.answer = answer;
            workspace.reload()?;
        }
        let (own, mut basis) = (facts::workplans(workspace), Basis::of_checkout(workspace));
        let merged = basis.follow_trunk(workspace);
        let workplans = merged.as_ref().unwrap_or(&own);
        let mut team = team(workspace, workplans);
        // The board names only what was committed, and of a large change only the folders.
        for piece in comparison.iter().flat_map(|comparison| &comparison.report.pieces) {
            let work = team.overview.work.iter_mut().filter(|work| work.state.is_live() && piece.is(work));
            work.for_each(|work| work.paths.clone_from(&piece.paths));
        }
        let (position, unheld) = (position::of_checkout(workspace)?, facts::unheld(workspace, workplans));
        let evidence = facts::evidence(workspace, &position, &unheld)?;
        let checkout = Some(Checkout {
            branch: workspace.head.branch.clone(),
            joining: joining::derive(&evidence),
            next: call.command(&joining::next(&evidence, &workspace.origin())),
        });
        workspace.notes.extend(workspace.scope_note());
        Ok(Self { team: Some(team), checkout, comparison, ..Self::of(workspace, basis, workplans, &own) })
    }

    /// What holds for any reader. Only the board needs the network.
    pub fn at_repository(call: &Call, with_board: bool) -> anyhow::Result<Self> {
        let workspace = &mut Workspace::remembered(call)?;
        if with_board {
            workspace.ask(workspace.policy.trunk.fetch_timeout, None)?;
        }
        // A published page has no notes, so it must not pass unread workplans off as none.
        let own = workplans::load(workspace.repo, &workspace.policy, Snapshot::WorkTree)?;
        let mut basis = Basis { is_edited: plans::is_edited(workspace), ..Basis::of_checkout(workspace) };
        let merged = with_board.then(|| basis.follow_trunk(workspace)).flatten();
        let workplans = merged.as_ref().unwrap_or(&own);
        let team = with_board.then(|| team(workspace, workplans));
        Ok(Self { team, ..Self::of(workspace, basis, workplans, &own) })
    }

    /// A warning names a line to edit, so those are of the checkout's `own` plans.
    fn of(workspace: &Workspace, basis: Basis, workplans: &Corpus, own: &Corpus) -> Self {
        let Workspace { call, repo, policy, governed, .. } = workspace;
        let mut notes = workspace.notes.clone();
        if !governed {
            notes.push(Note::NoPolicy(call.repair(Action::Init)));
        }
        notes.extend(workplans.gaps.iter().cloned().map(Note::Gap));
        let findings = policy.mistakes.iter().map(policy_invalid::finding).chain(own.findings());
        Self {
            repository: name(repo),
            remote: workspace.view.remote.clone(),
            at: workspace.view.terms.now,
            basis,
            entries: workplans.entries(),
            graph: workplans.graph(),
            tasks: workplans.tasks().count(),
            unreadable: task_unreadable::check(workplans).count(),
            warnings: policy.enforce(findings.map(|finding| finding.lenient_if(true))),
            policy: policy.clone(),
            notes,
            team: None,
            checkout: None,
            comparison: None,
        }
    }
}

/// Sessions whose work has landed are closed in our copy of the board alone.
fn team(workspace: &mut Workspace, workplans: &Corpus) -> Team {
    close::in_view(workspace, |_| true);
    let (board, mut overview) = (&workspace.view.board, Overview::of(workspace, workplans));
    let named = |item: &str| workplans.find(item).found().map_or_else(|| item.to_owned(), Item::name);
    let holder = |item: &str, name: &str| {
        let session = overview.sessions.iter().find(|session| session.name == name);
        let work = overview.work.iter().find(|work| {
            work.by == name && work.is_in_review() && work.tasks.iter().any(|task| task == item)
        });
        let place = work.map(|work| (work.user.clone(), Some(work.branch.as_str().into())));
        let (user, branch) = place
            .or_else(|| session.map(|session| (session.user.clone(), session.branch.clone())))
            .unwrap_or_default();
        Holder { name: name.to_owned(), user, branch, is_in_review: work.is_some() }
    };
    let takers = board.takers(&workspace.view.terms);
    let holders = takers.into_iter().map(|(item, taker)| (named(item), holder(item, &taker.name))).collect();
    let landed_branches = overview
        .unheld
        .iter()
        .filter_map(|task| Some((task.id.clone(), task.landed_branch.clone()?)))
        .collect();
    let taken = overview.sessions.iter_mut().flat_map(|session| &mut session.taken);
    taken
        .chain(overview.work.iter_mut().flat_map(|work| &mut work.tasks))
        .for_each(|item| *item = named(item));
    Team {
        overview,
        holders,
        landed_branches,
        items: board.items.iter().map(|item| (item.id.clone(), item.into())).collect(),
        distances: distances::of_sessions(workspace),
    }
}

/// The clone's folder, which its worktrees share.
fn name(repo: &Repo) -> String {
    let is_hidden = repo.common_dir.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    let clone = repo.common_dir.parent().filter(|_| is_hidden).unwrap_or(&repo.common_dir);
    clone.file_name().unwrap_or_default().to_string_lossy().trim_end_matches(".git").to_owned()
}
