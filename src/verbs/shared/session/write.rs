//! Writes to the board on a worker's behalf.

use std::time::Duration;

use super::own_work;
use crate::domain::board::op::Activity;
use crate::domain::board::publish::{self, OwnWork, Status, Submission};
use crate::domain::board::{Edit, Granted, Refusal, Worker};
use crate::domain::facts::Position;
use crate::domain::finding::Level;
use crate::domain::note::Note;
use crate::domain::repair::Action;
use crate::domain::rules::behind_trunk;
use crate::domain::rules::state_unwritable;
use crate::domain::work::{Target, Work};
use crate::domain::{BranchName, CommitId};
use crate::host::remote::AskOutcome;
use crate::host::store::Submitted;
use crate::host::{self, clock, identity, presence};
use crate::verbs::Failure;
use crate::verbs::shared::workspace::Workspace;

/// All refs of one push arrive together, so it is enough to wait for some.
const PUSHES_AWAITED: usize = 20;

pub enum Written {
    Done {
        granted: Granted,
        published: bool,
    },
    Refused(Refusal),
    /// The race is not decided yet.
    Contested,
    /// There is no board to write to; the workspace's notes say why.
    Nowhere,
}

/// Returns what the worker sees of itself, with the `work` that it acts on.
pub fn status(workspace: &Workspace, position: Option<&Position>, work: OwnWork) -> Status {
    let is_bounded = workspace.policy.level(&behind_trunk::RULE) != Level::Off;
    let distance = |position: &Position| {
        Some((*position.behind.observed()?, is_bounded && position.is_late(&workspace.policy)))
    };
    let is_from_trunk = position.is_some() && work.details.target == Target::Trunk;
    Status {
        behind: position.and_then(distance),
        trunk: workspace.trunk_tip().filter(|_| is_from_trunk).cloned(),
        mcp: presence::observe(workspace.repo).alive,
        work: Some(work),
    }
}

/// As `status`, for a worker who has done nothing to the work in its checkout.
pub fn plain_status(workspace: &Workspace, position: Option<&Position>) -> Status {
    status(workspace, position, own_work::in_checkout(workspace, Activity::Seen))
}

pub fn submission(workspace: &Workspace, edit: Edit, status: &Status) -> Submission {
    submission_by(&workspace.view.worker, edit, status)
}

fn submission_by(worker: &Worker, edit: Edit, status: &Status) -> Submission {
    let op = publish::operation(identity::unique(), clock::now(), worker, status, edit);
    let is_to_keep =
        |work: &&OwnWork| op.sighting.work.is_some() && (work.is_recorded || work.activity != Activity::Seen);
    let details = status.work.as_ref().filter(is_to_keep).map(|work| (work.id.clone(), work.details.clone()));
    Submission { op: Some(op), details }
}

/// Returns the submission of an `edit` that says nothing of the worker who makes it.
pub fn on_board(workspace: &Workspace, edit: Edit) -> Submission {
    submission(workspace, edit, &Status::default())
}

/// Returns the submission that brings this clone's `record` in line with `work`, on behalf of the record's worker.
pub fn correction(workspace: &Workspace, record: &Work, work: OwnWork) -> Submission {
    let me = &workspace.view.worker;
    let worker = match &record.session {
        id if *id == me.id => me.clone(),
        id => Worker { id: id.clone(), name: work.details.by.clone(), named: false, ..me.clone() },
    };
    submission_by(&worker, Edit::Correct, &Status { work: Some(work), ..Status::default() })
}

pub fn submit(workspace: &mut Workspace, edit: Edit, status: &Status) -> anyhow::Result<Written> {
    submit_within(workspace, workspace.policy.trunk.fetch_timeout, edit, status)
}

pub fn submit_within(
    workspace: &mut Workspace,
    patience: Duration,
    edit: Edit,
    status: &Status,
) -> anyhow::Result<Written> {
    // A session without a claim, and its end, promise nothing, so absence does not block them.
    let is_needed = edit.is_exclusive()
        || !matches!(edit, Edit::Start { .. } | Edit::Finish { .. } | Edit::Abandon | Edit::Probe);
    let is_probe = edit == Edit::Probe;
    if !workspace.policy.board.enabled {
        if is_needed {
            let cause = "nothing was recorded: the policy has closed the board, so go on without it";
            return Err(Failure::mended_by(Action::Check, cause));
        }
        workspace.notes.push(Note::BoardClosed);
        return Ok(Written::Nowhere);
    }
    workspace.notes.extend(workspace.privacy_note());
    // A remote that has begun to answer is not offline, so a claim must wait for its word.
    let is_there = workspace.view.answer.observed().is_some()
        || workspace.answer == Some(AskOutcome::Slow) && edit.is_exclusive();
    let patience =
        (is_there && !workspace.call.offline && workspace.remotes.is_contact_wanted()).then_some(patience);
    if let Some(remote) = workspace.remotes.board_remote().filter(|_| patience.is_some()) {
        workspace.call.progress.status(&format!("writing the board on {remote}"));
    }
    let submitted =
        match workspace.remotes.submit(submission(workspace, edit, status), patience, &workspace.call.cancel)
        {
            Ok(submitted) => submitted,
            Err(host::Error::Busy) => Submitted::Contested,
            Err(host::Error::UnreadableBoard(_)) if is_probe => {
                return workspace.reload().map(|()| Written::Nowhere);
            }
            Err(host::Error::UnreadableBoard(cause)) => anyhow::bail!("nothing was recorded: {cause}"),
            Err(fault) if is_needed => {
                return Err(match workspace.repo.state.obstacle() {
                    Some(obstacle) => {
                        Failure::mended_by(obstacle.repair(), format!("nothing was recorded: {fault}"))
                    }
                    None => Failure::mended_by(
                        Action::Doctor,
                        format!("nothing was recorded: {fault}; {}", state_unwritable::ADVICE),
                    ),
                });
            }
            Err(fault) => {
                workspace.notes.push(Note::NotRecorded(fault.to_string()));
                return workspace.distrust_state(&fault).map(|()| Written::Nowhere);
            }
        };
    workspace.reload()?;
    Ok(match submitted {
        Submitted::Settled(Err(refusal)) | Submitted::Provisional(Err(refusal)) => Written::Refused(refusal),
        Submitted::Settled(Ok(granted)) => Written::Done { granted, published: true },
        Submitted::Provisional(Ok(granted)) => {
            let reason = workspace
                .view
                .answer
                .reason()
                .or(workspace.view.unwritable.as_deref())
                .unwrap_or("the remote is slow");
            workspace.notes.push(Note::Unpublished(reason.to_owned()));
            Written::Done { granted, published: false }
        }
        Submitted::Contested => {
            workspace.notes.push(Note::Contested);
            Written::Contested
        }
    })
}

/// Renews the lease if a heartbeat is due, and corrects what the board shows. It never waits.
pub fn renew_lease(workspace: &mut Workspace, status: &Status) -> anyhow::Result<()> {
    let view = &workspace.view;
    let edit = Edit::Heartbeat { renew: true };
    let changes =
        if view.session().is_some_and(|session| view.terms.heartbeat_is_due(session, view.terms.now)) {
            Some(submission(workspace, edit, status))
        } else {
            if_outdated(workspace, status, edit)
        };
    changes.map_or(Ok(()), |changes| in_background(workspace, vec![changes]))
}

/// Corrects what the board shows of a worker who only reads, and so renews no lease. It never waits.
pub fn correct(workspace: &mut Workspace, status: &Status) -> anyhow::Result<()> {
    let changes = if_outdated(workspace, status, Edit::Heartbeat { renew: false });
    changes.map_or(Ok(()), |changes| in_background(workspace, vec![changes]))
}

/// Returns the submission of a `heartbeat` if `status` is news to the board, or only its details if just those are new.
pub fn if_outdated(workspace: &Workspace, status: &Status, heartbeat: Edit) -> Option<Submission> {
    let view = &workspace.view;
    let mut changes = submission(workspace, Edit::Heartbeat { renew: false }, status);
    match &mut changes.op {
        Some(op) if view.own.is_outdated_by(op, &view.terms) => {
            op.edit = heartbeat;
            Some(changes)
        }
        _ => {
            let (id, details) = changes.details.as_ref()?;
            let is_new = view.board.work(id)?.details.as_ref() != Some(details);
            is_new.then_some(Submission { op: None, ..changes })
        }
    }
}

/// Queues what nobody waits for. It leaves when its push is due.
pub fn in_background(workspace: &mut Workspace, submissions: Vec<Submission>) -> anyhow::Result<()> {
    queue(workspace, submissions)?;
    // After a failure, the refresher's own retries carry the queue.
    if workspace.view.is_usable() && !workspace.call.offline {
        let started = workspace.remotes.publish_when_due();
        workspace.notes.extend(started.err().map(|fault| Note::NotUpdated(fault.to_string())));
    }
    Ok(())
}

/// Queues what is to leave with the clone's next write, and no sooner.
pub fn with_next_write(workspace: &mut Workspace, submission: Submission) -> anyhow::Result<()> {
    queue(workspace, vec![submission])
}

fn queue(workspace: &mut Workspace, submissions: Vec<Submission>) -> anyhow::Result<()> {
    match workspace.remotes.queue(submissions) {
        Ok(()) => workspace.reload(),
        Err(fault) => {
            workspace.notes.push(Note::NotUpdated(fault.to_string()));
            Ok(())
        }
    }
}

/// No hook runs after a push, so this starts a job that waits for each commit of `pushed` to reach its branch.
pub fn await_arrival(workspace: &mut Workspace, pushed: &[(&BranchName, &CommitId)]) {
    if pushed.is_empty() || workspace.call.offline || workspace.remotes.trunk.remote().is_none() {
        return;
    }
    let mut job = vec!["pushed".to_owned(), host::jobs::pusher().to_string()];
    job.extend(pushed.iter().take(PUSHES_AWAITED).map(|(branch, tip)| format!("{branch}:{tip}")));
    let started = host::jobs::watch(workspace.repo, &job.iter().map(String::as_str).collect::<Vec<_>>());
    workspace.notes.extend(started.err().map(|fault| Note::NotUpdated(fault.to_string())));
}
