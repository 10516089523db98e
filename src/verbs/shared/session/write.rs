//! Writes to the board on a worker's behalf.

use std::time::Duration;

use crate::domain::board::op::SessionUpdate;
use crate::domain::board::op::Topic;
use crate::domain::board::{Edit, Granted, Op, Refusal};
use crate::domain::change::FileChange;
use crate::domain::facts::Position;
use crate::domain::finding::Level;
use crate::domain::note::Note;
use crate::domain::repair::Action;
use crate::domain::rules::behind_trunk;
use crate::domain::rules::state_unwritable;
use crate::domain::work::{History, Patches};
use crate::domain::{BranchName, CommitId};
use crate::host::remote::AskOutcome;
use crate::host::store::Submitted;
use crate::host::{self, clock, identity, presence};
use crate::verbs::Failure;
use crate::verbs::shared::workspace::Workspace;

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

/// What the board should show of this worker. With `on_branch`, the session takes the checkout's branch as its own.
pub fn session_update(workspace: &Workspace, position: Option<&Position>, on_branch: bool) -> SessionUpdate {
    let is_bounded = workspace.policy.level(&behind_trunk::RULE) != Level::Off;
    let distance = |position: &Position| {
        Some((*position.behind.observed()?, is_bounded && position.excess(&workspace.policy).is_some()))
    };
    let branch = workspace.head.branch.clone().filter(|_| on_branch && workspace.head.commit.is_some());
    SessionUpdate {
        topic: branch.as_ref().and_then(|branch| topic(workspace, branch)),
        branch,
        target: workspace.view.terms.target.clone(),
        behind: position.and_then(distance),
        trunk: position.and(workspace.trunk_tip()).cloned(),
        mcp: presence::observe(workspace.repo).alive,
        ..SessionUpdate::default()
    }
}

/// `None` for the trunk and exempt branches, which never land.
pub fn topic(workspace: &Workspace, branch: &BranchName) -> Option<Topic> {
    let is_base = workspace.origin().is_trunk(branch) || workspace.policy.trunk.exempt.matches(branch);
    (!is_base).then(|| Topic { branch: branch.to_owned(), ..Topic::default() })
}

/// Adds what lets any clone recognise the work at `tip` when it lands. Returns the files that it changes.
pub fn describe(workspace: &Workspace, update: &mut SessionUpdate, tip: &CommitId) -> Vec<FileChange> {
    let exempt = (!update.target.is_empty())
        .then(|| workspace.remotes.refs().ok()?.heads.remove(update.target.as_str()))
        .flatten();
    let base = exempt.as_ref().or(workspace.trunk_tip());
    update.work = base.and_then(|base| Patches::of(workspace.repo, tip, base).ok()?);
    let files = update
        .work
        .as_ref()
        .and_then(|work| workspace.repo.changes_between(&work.base, tip).ok())
        .unwrap_or_default();
    update.topic.iter_mut().for_each(|topic| topic.changed(&files));
    files
}

pub fn op(workspace: &Workspace, edit: Edit, update: SessionUpdate) -> Op {
    Op {
        id: identity::unique(),
        at: clock::now(),
        worker: workspace.view.worker.clone(),
        update,
        edit,
        provisional: false,
    }
}

pub fn submit(workspace: &mut Workspace, edit: Edit, update: SessionUpdate) -> anyhow::Result<Written> {
    submit_within(workspace, workspace.policy.trunk.fetch_timeout, edit, update)
}

pub fn submit_within(
    workspace: &mut Workspace,
    patience: Duration,
    edit: Edit,
    update: SessionUpdate,
) -> anyhow::Result<Written> {
    // A session without a claim, and its end, promise nothing, so absence does not block them.
    let is_needed =
        edit.is_exclusive() || !matches!(edit, Edit::Start { .. } | Edit::Finish { .. } | Edit::Probe);
    let is_probe = edit == Edit::Probe;
    if !workspace.policy.board.enabled {
        if is_needed {
            let cause = "nothing was recorded: the policy has closed the board, so go on without it";
            return Err(Failure::mended_by(Action::Check, cause));
        }
        workspace.notes.push(Note::BoardClosed);
        return Ok(Written::Nowhere);
    }
    // A remote that has begun to answer is not offline, so a claim must wait for its word.
    let is_there = workspace.view.answer.observed().is_some()
        || workspace.answer == Some(AskOutcome::Slow) && edit.is_exclusive();
    let patience = (is_there && !workspace.call.offline).then_some(patience);
    if let Some(remote) = workspace.remotes.board_remote().filter(|_| patience.is_some()) {
        workspace.call.progress.status(&format!("writing the board on {remote}"));
    }
    let submitted =
        match workspace.remotes.submit(op(workspace, edit, update), patience, &workspace.call.cancel) {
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

/// Renews the lease if `is_work` and a heartbeat is due, and corrects what the board shows. Never waits.
pub fn heartbeat(workspace: &mut Workspace, update: SessionUpdate, is_work: bool) -> anyhow::Result<()> {
    let (view, now) = (&workspace.view, workspace.view.terms.now);
    let is_due = is_work && view.session().is_some_and(|session| view.terms.heartbeat_is_due(session, now));
    let op = op(workspace, Edit::Heartbeat { renew: false }, update);
    if is_due || view.board.is_outdated_by(&op, &view.terms) {
        in_background(workspace, vec![Op { edit: Edit::Heartbeat { renew: is_work }, ..op }])?;
    }
    Ok(())
}

pub fn in_background(workspace: &mut Workspace, ops: Vec<Op>) -> anyhow::Result<()> {
    // After a failure, the refresher's own retries carry the queue.
    match workspace.remotes.submit_in_background(ops, workspace.view.is_usable() && !workspace.call.offline) {
        Ok(()) => workspace.reload(),
        Err(fault) => {
            workspace.notes.push(Note::NotUpdated(fault.to_string()));
            Ok(())
        }
    }
}

/// No hook runs after a push, so a job of ours waits to see whether it arrived, and publishes both in one write.
pub fn after_push(workspace: &mut Workspace, op: Op) -> anyhow::Result<()> {
    let queued = workspace.remotes.submit_in_background(vec![op], false).and_then(|()| {
        match workspace.remotes.trunk.remote() {
            Some(_) if !workspace.call.offline => {
                host::background::start(workspace.repo, &["pushed", &host::platform::parent().to_string()])
            }
            _ => Ok(()),
        }
    });
    workspace.notes.extend(queued.err().map(|fault| Note::NotUpdated(fault.to_string())));
    workspace.reload()
}
