//! Closes the sessions that have ended by themselves.

use super::write;
use crate::domain::board::op::SessionUpdate;
use crate::domain::board::session_end::{Refs, Survey};
use crate::domain::board::{Edit, Op, Session};
use crate::host::cache::Cache;
use crate::host::{self, identity, trace};
use crate::verbs::workspace::Workspace;

/// Asks the remote, and closes the sessions whose work has landed.
pub fn catch_up(workspace: &mut Workspace) -> anyhow::Result<()> {
    workspace.ask(workspace.policy.trunk.fetch_timeout, None)?;
    ended(workspace, |_| true)
}

pub fn ended(workspace: &mut Workspace, considered: impl Fn(&Session) -> bool) -> anyhow::Result<()> {
    match operations(workspace, considered) {
        ops if ops.is_empty() => Ok(()),
        ops => write::in_background(workspace, ops),
    }
}

/// What would close them. What git cannot tell closes nothing.
pub fn operations(workspace: &Workspace, considered: impl Fn(&Session) -> bool) -> Vec<Op> {
    let _span = trace::span(|| "looking for sessions that have ended".to_owned());
    let view = &workspace.view;
    let is_here = |session: &Session| session.clone == view.worker.clone;
    let may_end = |session: &&Session| {
        !session.life.is_settled()
            && considered(session)
            && (is_here(session) || session.life.patches().is_some() && view.is_usable())
    };
    let sessions: Vec<&Session> = view.board.sessions.iter().filter(may_end).collect();
    let Some(Ok(survey)) = (!sessions.is_empty()).then(|| survey(workspace)) else { return Vec::new() };
    let mut going_on: Cache<()> = Cache::open(&workspace.repo.state, "unlanded", 16 << 10);
    let closing = |session: &Session| {
        let key = survey.key(session).to_string();
        let ending = if going_on.get(&key).is_some() {
            None
        } else {
            survey.ending(session).ok()?.or_else(|| {
                going_on.put(&key, ());
                None
            })
        }?;
        let tip = session.life.tip().filter(|_| !is_here(session)).cloned();
        let close = Edit::Close {
            session: session.id.clone(),
            started: session.started,
            branch: session.branch.clone(),
            tip,
            ending,
        };
        Some(write::op(workspace, close, SessionUpdate::default()))
    };
    sessions.into_iter().filter_map(closing).collect()
}

pub fn survey<'a>(workspace: &'a Workspace) -> host::Result<Survey<'a>> {
    let Workspace { repo, view, head, remotes, .. } = workspace;
    let refs = Refs {
        trunk_name: workspace.last_trunk().map(|trunk| trunk.branch.clone()).unwrap_or_default(),
        trunk: workspace.trunk_tip().map(str::to_owned),
        local: repo.branches()?,
        remote: remotes.refs()?.heads,
        head: head.branch.clone().or(head.commit.clone()).unwrap_or_default(),
        worktrees: identity::worktree_ids(repo, &remotes.clone),
    };
    let checked_out =
        Box::new(|| Ok(repo.worktrees()?.into_iter().filter_map(|worktree| worktree.branch).collect()));
    Ok(Survey {
        history: *repo,
        refs,
        board: &view.board,
        terms: &view.terms,
        worker: &view.worker,
        checked_out,
    })
}
