//! Writes to the board on a worker's behalf.

use std::time::Duration;

use super::workspace::Workspace;
use crate::domain::board::op::SessionUpdate;
use crate::domain::board::{Edit, Granted, Op, Refusal};
use crate::domain::facts::Position;
use crate::domain::finding::Level;
use crate::domain::repair::Action;
use crate::domain::rules::behind_trunk;
use crate::domain::rules::state_unwritable;
use crate::host::remote::Answer;
use crate::host::store::Submitted;
use crate::host::{self, clock, identity, presence};
use crate::verbs::Failure;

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

impl Workspace<'_> {
    /// What the board should show of this worker. With `on_branch`, the session takes the checkout's branch as its own.
    pub fn session_update(&self, position: Option<&Position>, on_branch: bool) -> SessionUpdate {
        let is_bounded = self.policy.level(&behind_trunk::RULE) != Level::Off;
        let distance = |position: &Position| {
            Some((*position.behind.observed()?, is_bounded && position.excess(&self.policy).is_some()))
        };
        SessionUpdate {
            branch: self.head.branch.clone().filter(|_| on_branch && self.head.commit.is_some()),
            behind: position.and_then(distance),
            mcp: presence::observe(self.repo).alive,
            ..SessionUpdate::default()
        }
    }

    pub fn op(&self, edit: Edit, update: SessionUpdate) -> Op {
        Op {
            id: identity::unique(),
            at: clock::now(),
            worker: self.view.worker.clone(),
            update,
            edit,
            provisional: false,
        }
    }

    pub fn write(&mut self, edit: Edit, update: SessionUpdate) -> anyhow::Result<Written> {
        self.write_within(self.policy.trunk.fetch_timeout, edit, update)
    }

    pub fn write_within(
        &mut self,
        patience: Duration,
        edit: Edit,
        update: SessionUpdate,
    ) -> anyhow::Result<Written> {
        // A session without a claim, and its end, promise nothing, so absence does not block them.
        let is_needed =
            edit.is_exclusive() || !matches!(edit, Edit::Start { .. } | Edit::Finish { .. } | Edit::Probe);
        if !self.policy.board.enabled {
            if is_needed {
                let cause = "nothing was recorded: the policy has closed the board, so go on without it";
                return Err(Failure::mended_by(Action::Check, cause));
            }
            self.notes.push("the policy has closed the board, so nothing was recorded".to_owned());
            return Ok(Written::Nowhere);
        }
        // A remote that has begun to answer is not offline, so a claim must wait for its word.
        let is_there =
            self.view.answer.observed().is_some() || self.answer == Some(Answer::Slow) && edit.is_exclusive();
        let patience = (is_there && !self.call.offline).then_some(patience);
        if let Some(remote) = self.remotes.board_remote().filter(|_| patience.is_some()) {
            self.call.progress.status(&format!("writing the board on {remote}"));
        }
        let submitted = match self.remotes.submit(self.op(edit, update), patience, &self.call.cancel) {
            Ok(submitted) => submitted,
            Err(host::Error::Busy) => Submitted::Contested,
            Err(fault) if is_needed => {
                return Err(match self.repo.state.obstacle() {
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
                self.notes.push(format!("nothing was recorded: {fault}"));
                return self.distrust_state(&fault).map(|()| Written::Nowhere);
            }
        };
        self.reload()?;
        Ok(match submitted {
            Submitted::Settled(Err(refusal)) | Submitted::Provisional(Err(refusal)) => {
                Written::Refused(refusal)
            }
            Submitted::Settled(Ok(granted)) => Written::Done { granted, published: true },
            Submitted::Provisional(Ok(granted)) => {
                let reason = self
                    .view
                    .answer
                    .reason()
                    .or(self.view.unwritable.as_deref())
                    .unwrap_or("the remote is slow");
                self.notes.push(format!(
                    "not yet published, so it binds only this clone until the next contact: {reason}"
                ));
                Written::Done { granted, published: false }
            }
            Submitted::Contested => {
                self.notes.push(
                    "the board answers, but has not yet decided who is first; run the same command again"
                        .to_owned(),
                );
                Written::Contested
            }
        })
    }

    /// Renews the lease if `is_work` and a heartbeat is due, and corrects what the board shows. Never waits.
    pub fn beat(&mut self, update: SessionUpdate, is_work: bool) -> anyhow::Result<()> {
        let Some(session) = self.view.session() else { return Ok(()) };
        let is_due = is_work && self.view.terms.heartbeat_is_due(session, self.view.terms.now);
        if is_due || session.is_outdated_by(&update) {
            self.write_in_background(vec![self.op(Edit::Heartbeat { renew: is_work }, update)])?;
        }
        Ok(())
    }

    pub fn write_in_background(&mut self, ops: Vec<Op>) -> anyhow::Result<()> {
        // After a failure, the refresher's own retries carry the queue.
        match self.remotes.submit_in_background(ops, self.view.is_usable() && !self.call.offline) {
            Ok(()) => self.reload(),
            Err(fault) => {
                self.notes.push(format!("the board was not updated: {fault}"));
                Ok(())
            }
        }
    }
}
