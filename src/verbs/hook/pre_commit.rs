//! Judges what is being committed, from the last observation while that is recent.

use std::time::{Duration, Instant};

use crate::domain::board::Claim;
use crate::domain::board::op::Activity;
use crate::domain::change::FileChange;
use crate::domain::contact::Asking;
use crate::domain::facts::Position;
use crate::domain::finding::Finding;
use crate::domain::rules::update_unfinished;
use crate::host;
use crate::host::git::checkout::is_unsettled;
use crate::verbs::shared::collisions::{background, hooks};
use crate::verbs::shared::judge::retry::judge_with_retry;
use crate::verbs::shared::judge::{self, Verdict, checkout};
use crate::verbs::shared::position;
use crate::verbs::shared::session::auto::{self, Reservation};
use crate::verbs::shared::session::{close, following, lease, own_work, write};
use crate::verbs::shared::workspace::Workspace;
use crate::verbs::{Call, Report};

pub fn pre_commit(call: &Call) -> anyhow::Result<Report<()>> {
    let repo = call.repo()?;
    if is_unsettled(repo) {
        return Ok(Report::new(()).findings(vec![update_unfinished::finding()]));
    }
    let Some(policy) = host::policy::load(repo)? else { return Ok(Report::new(())) };
    let deadline = Instant::now() + policy.trunk.hook_timeout;
    let workspace = &mut Workspace::new(call, Some(policy), repo.head()?)?;
    observe(workspace)?;
    let commit = judge(workspace, deadline)?;
    record(workspace, &commit, deadline)?;
    Ok(report(workspace, commit))
}

struct JudgedCommit {
    files: Vec<FileChange>,
    position: Position,
    verdict: Verdict,
}

fn observe(workspace: &mut Workspace) -> anyhow::Result<()> {
    workspace.remotes.may_stretch = false;
    // A question that is left to a job which ends with this command would never be answered.
    let is_stuck = workspace.jobs_may_die && workspace.view.contact.failure().is_some();
    let asking = workspace.asking;
    lease::begin_renewal(workspace)?;
    match asking {
        Asking::No => {}
        Asking::InBackground if !is_stuck && workspace.call.offline => {}
        Asking::InBackground if !is_stuck => {
            workspace.remotes.ask_in_background().or_else(|fault| workspace.distrust_state(&fault))?
        }
        Asking::InBackground | Asking::AndWait => workspace.ask(workspace.policy.trunk.hook_timeout, None)?,
    }
    following::follow_checkout(workspace)?;
    // This commit is about to turn the session to other work. If its last work has landed, the session must close first.
    let view = &workspace.view;
    let last = view.session().and_then(|session| view.board.current_work(session));
    let here = view.work_at(&workspace.place());
    if last.is_some_and(|last| {
        last.stage.is_live() && last.is_shown() && here.is_none_or(|here| here.id != last.id)
    }) {
        let me = view.worker.id.clone();
        close::end_work(workspace, |work| work.session == me)?;
    }
    Ok(())
}

fn judge(workspace: &mut Workspace, deadline: Instant) -> anyhow::Result<JudgedCommit> {
    let mut commit = match judge_by_names(workspace) {
        Some(clean) => clean,
        None => judge_in_full(workspace)?,
    };
    let collisions = hooks::of_commit(workspace, &commit.files, deadline)?;
    let passes = !commit.verdict.findings.iter().chain(&collisions).any(Finding::refuses);
    // Only the board can say whether a number is still free, and it says so by reserving it.
    if passes
        && auto::reserve(workspace, &commit.verdict.to_reserve, left(deadline))?
            == Reservation::TakenByAnother
    {
        commit = judge_in_full(workspace)?;
    }
    commit.verdict.findings.extend(collisions);
    Ok(commit)
}

/// Judges the commit by the names of its files, which takes no process. Line counts and renames only ever soften a
/// finding, so this returns the commit if there is none, and leaves every other case to `judge_in_full`.
fn judge_by_names(workspace: &Workspace) -> Option<JudgedCommit> {
    let files = workspace.repo.prepared_change(&workspace.head)?;
    let position = position::of_checkout(workspace).ok()?;
    let verdict = checkout::staged(workspace, &files, &position).ok()?;
    verdict.findings.is_empty().then_some(JudgedCommit { files, position, verdict })
}

fn judge_in_full(workspace: &mut Workspace) -> anyhow::Result<JudgedCommit> {
    let files = workspace.repo.staged(&workspace.head)?.read()?;
    let verdict = judge_with_retry(workspace, workspace.policy.trunk.hook_timeout, |workspace| {
        checkout::staged(workspace, &files, &position::of_checkout(workspace)?)
    })?;
    Ok(JudgedCommit { files, position: position::of_checkout(workspace)?, verdict })
}

fn record(workspace: &mut Workspace, commit: &JudgedCommit, deadline: Instant) -> anyhow::Result<()> {
    let is_refused = commit.verdict.findings.iter().any(Finding::refuses);
    let adds_work = !is_refused && !commit.files.is_empty();
    let mut work =
        own_work::in_checkout(workspace, if adds_work { Activity::Changed } else { Activity::Seen });
    if work.activity == Activity::Changed {
        work.details.is_ahead = true;
        own_work::add_change(workspace, &mut work, &commit.files);
    }
    let status = write::status(workspace, Some(&commit.position), work);
    if adds_work && commit.verdict.is_unrecorded && auto::is_to_open(workspace) {
        write::in_background(
            workspace,
            vec![write::submission(workspace, auto::start(Claim::default()), &status)],
        )?;
    } else {
        write::renew_lease(workspace, &status)?;
    }
    lease::complete_renewal(workspace, left(deadline))?;
    if !commit.files.is_empty() {
        background::after_commit(workspace);
    }
    // This comes last, or the job would take a core from the commit.
    if workspace.answer.is_some() {
        close::later(workspace);
    }
    Ok(())
}

fn report(workspace: &mut Workspace, commit: JudgedCommit) -> Report<()> {
    if !commit.files.is_empty() {
        workspace.notes.extend(judge::unverified_note(workspace, &commit.position));
        workspace.notes.extend(judge::older_note(workspace, commit.verdict.older));
    }
    workspace.report((), commit.verdict.findings)
}

fn left(deadline: Instant) -> Duration {
    deadline.saturating_duration_since(Instant::now())
}
