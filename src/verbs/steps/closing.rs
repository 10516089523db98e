//! Finds the sessions that have ended by themselves, since most people never run `finish`.

use super::session_end::Survey;
use super::workspace::Workspace;
use crate::domain::board::op::SessionUpdate;
use crate::domain::board::{Edit, Ending, Op, Session};
use crate::host::marks::Marks;
use crate::host::trace;

impl Workspace<'_> {
    pub fn close_ended(&mut self, considered: impl Fn(&Session) -> bool) -> anyhow::Result<()> {
        match self.closings(considered) {
            ops if ops.is_empty() => Ok(()),
            ops => self.write_in_background(ops),
        }
    }

    /// The operations that would close them. What git cannot tell closes nothing.
    pub fn closings(&self, considered: impl Fn(&Session) -> bool) -> Vec<Op> {
        let _span = trace::span(|| "looking for sessions that have ended".to_owned());
        let mut sessions: Vec<&Session> = self
            .view
            .board
            .sessions
            .iter()
            .filter(|session| !session.settled && considered(session))
            .collect();
        let is_here = |session: &Session| session.clone == self.remotes.clone;
        sessions.retain(|session| is_here(session) || session.work.is_some() && self.view.is_usable());
        let Some(survey) = (!sessions.is_empty())
            .then(|| Survey::new(self, sessions.iter().any(|session| is_here(session))).ok())
            .flatten()
        else {
            return Vec::new();
        };
        let unlanded = Marks::unlanded(self.repo);
        let (mut ops, mut still_unlanded) = (Vec::new(), Vec::new());
        for session in sessions {
            let situation = survey.situation(session, is_here(session));
            let ending = match is_here(session) {
                true if session.is_open() && !survey.worktrees.contains(&session.worktree) => {
                    Ok(Some(if survey.has_lost_branch(session) {
                        Ending::BranchDeleted
                    } else {
                        Ending::WorktreeRemoved
                    }))
                }
                _ if unlanded.has(&situation) => Ok(None),
                true if session.is_open() => survey.own_session(session),
                true => survey.own_record(session),
                false => survey.foreign(session),
            };
            match ending {
                Ok(Some(ending)) => {
                    let tip =
                        session.work.as_ref().filter(|_| !is_here(session)).map(|work| work.tip.clone());
                    let close = Edit::Close {
                        session: session.id.clone(),
                        started: session.started,
                        branch: session.branch.clone(),
                        tip,
                        ending,
                    };
                    ops.push(self.op(close, SessionUpdate::default()));
                }
                Ok(None) => {
                    still_unlanded.extend(Some(situation).filter(|situation| !unlanded.has(situation)))
                }
                Err(_) => {}
            }
        }
        unlanded.set([unlanded.keys(), &still_unlanded].concat());
        ops
    }
}
