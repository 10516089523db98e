use crate::domain::collisions::collision::Collision;
use crate::verbs::shared::collisions::look;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::board::view::{OpenWork, Reply, SessionView};
use crate::domain::board::{State, Wanted};
use crate::domain::facts::joining::{self, Joining};
use crate::domain::news::Kind;
use crate::domain::note::Note;
use crate::domain::repair::Action;
use crate::domain::text;
use crate::host::{hooks, platform, presence};
use crate::verbs::shared::facts;
use crate::verbs::shared::news;
use crate::verbs::shared::position;
use crate::verbs::shared::session::write;
use crate::verbs::shared::workspace::Workspace;
use crate::verbs::{Call, Report, Verb};

/// Task warnings past this many are counted.
const WARNINGS_SHOWN: usize = 20;

/// Show the briefing: the four facts, the next command, the other workers and unheld work
#[derive(Debug, Default, clap::Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Context {}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Briefing {
    #[serde(flatten)]
    pub joining: Joining,
    /// The command to run next.
    pub next: String,
    /// Whether there is nothing to do. `next` then only names a check.
    pub is_settled: bool,
    /// The other sessions.
    pub workers: Vec<SessionView>,
    /// Open asks that are addressed to this session.
    pub asks: Vec<OpenWork>,
    /// Answers to this session's asks and reviews.
    pub answers: Vec<Reply>,
    /// The person who reads.
    #[serde(skip)]
    pub reader: String,
    pub lanes: Vec<Lane>,
    /// How many task warnings there are; the first are among the findings.
    pub task_warnings: usize,
    /// Where this checkout's changes will conflict with others'. The findings say what to do.
    pub collisions: Vec<Collision>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Lane {
    pub kind: String,
    pub machine: String,
    /// Whether this machine is the one.
    pub here: bool,
}

impl Verb for Context {
    const NAME: &'static str = "context";
    type Data = Briefing;

    fn run(self, call: &Call) -> anyhow::Result<Report<Briefing>> {
        let workspace = &mut Workspace::asked(call)?;
        let position = position::of_checkout(workspace)?;
        write::correct(workspace, &write::plain_status(workspace, Some(&position)))?;
        let look = look::at_command(workspace, &look::Scope::default(), false);
        let collisions =
            look::findings(workspace, &look, |_| true).into_iter().map(|finding| finding.lenient_if(true));
        let collisions: Vec<_> = collisions.take(WARNINGS_SHOWN).collect();
        let workplans = facts::workplans(workspace);
        let unheld = facts::unheld(workspace, &workplans);
        let evidence = facts::evidence(workspace, &position, &unheld)?;
        let (view, name, host) = (&workspace.view, workspace.view.name(), platform::hostname());
        let mut warnings = workspace
            .policy
            .enforce(workplans.findings().into_iter().map(|finding| finding.lenient_if(true)));
        let lanes = workspace.policy.lanes.iter().map(|(kind, machine)| Lane {
            kind: kind.clone(),
            machine: machine.clone(),
            here: text::is_same_host(machine, &host),
        });
        let next = match workspace.repo.is_mid_operation() {
            true => Action::git(["status"]),
            false => joining::next(&evidence, &workspace.origin()),
        };
        let has_looked = workspace.governed && look.unverified.is_empty();
        let briefing = Briefing {
            joining: joining::derive(&evidence),
            is_settled: next == Action::Check && has_looked && !look.has_work,
            next: call.command(&next),
            workers: facts::session_views(workspace).into_iter().filter(|view| !view.you).collect(),
            asks: view
                .board
                .items
                .iter()
                .filter(|item| item.answers.is_empty() && item.is_for(&view.worker, &name))
                .map(OpenWork::from)
                .collect(),
            reader: view.worker.user.clone(),
            answers: view.board.replies(&view.worker.id),
            lanes: lanes.collect(),
            task_warnings: warnings.len(),
            collisions: look.own().map(|found| found.collision.clone()).collect(),
        };
        warnings.truncate(WARNINGS_SHOWN);
        news::mark_shown(workspace, |news| matches!(news.kind, Kind::Ask | Kind::Answer));
        presence::forget_ended(workspace.repo);
        if !workspace.governed {
            workspace.notes.push(Note::NoPolicy(call.repair(Action::Init)));
        } else if !hooks::seem_installed(workspace.repo) {
            workspace.notes.push(Note::NoHooks(call.repair(Action::Install)));
        }
        workspace.notes.extend(held_in_private(workspace));
        workspace.notes.extend(workspace.view.unwritable.iter().cloned().map(Note::BoardReadOnly));
        Ok(workspace.report(briefing, [collisions, warnings].concat()))
    }
}

/// Tells of this worker's claims on the clone's earlier private board, until they lapse or are made again.
fn held_in_private(workspace: &Workspace) -> Option<Note> {
    let view = &workspace.view;
    let board = workspace.remotes.earlier_private_board()?;
    let session = board.open_session(&view.worker.id)?;
    let held = view.held();
    let left: Vec<Wanted> =
        board.held_by(session).into_iter().filter(|claim| !held.contains(claim)).collect();
    let is_live = view.terms.state(session) != State::Expired;
    (is_live && !left.is_empty()).then(|| Note::HeldInPrivate(text::list(&left, 5)))
}
