//! Ends the work and the sessions that are over.

use std::collections::HashMap;

use super::verdicts::Verdicts;
use super::{renamed, write};
use crate::domain::CloneId;
use crate::domain::board::op::SessionUpdate;
use crate::domain::board::survey::{CloneState, Survey};
use crate::domain::board::view::Kind;
use crate::domain::board::{Edit, Item, Op, Session, Stage, Work, Worker};
use crate::domain::finding::Finding;
use crate::host::{self, identity, trace};
use crate::verbs::shared::workspace::Workspace;

/// How many entries of other clones a command puts to git. There may be a thousand, and the rest is left to a job.
const IN_FOREGROUND: usize = 8;

/// Asks the remote, and closes the sessions whose work has landed.
pub fn catch_up(workspace: &mut Workspace) -> anyhow::Result<()> {
    workspace.ask(workspace.policy.trunk.fetch_timeout, None)?;
    renamed::follow(workspace, workspace.head.branch.clone().as_ref())?;
    close_ended_sessions(workspace, |_| true)
}

/// As `ended`, in a time that does not grow with the number of colleagues.
pub fn close_ended_sessions(
    workspace: &mut Workspace,
    considered: impl Fn(&Session) -> bool,
) -> anyhow::Result<()> {
    let (ops, is_complete) = operations_within(workspace, considered, IN_FOREGROUND);
    submit(workspace, ops)?;
    if !is_complete {
        later(workspace);
    }
    Ok(())
}

/// Leaves it all to a job. If that cannot be started, the next command does it.
pub fn later(workspace: &Workspace) {
    if !workspace.call.offline {
        let _ = workspace.remotes.maintain_in_background();
    }
}

/// Closes those whom `findings` name, if their work is over. Returns whether it was.
pub fn holders(workspace: &mut Workspace, findings: &[Finding]) -> anyhow::Result<bool> {
    let me = &workspace.view.worker.id;
    let is_named = |session: &Session| {
        session.id != *me && findings.iter().any(|finding| finding.subject.as_ref() == Some(&session.name))
    };
    let ops = operations(workspace, is_named);
    let has_ended = !ops.is_empty();
    submit(workspace, ops).map(|()| has_ended)
}

pub fn ended(workspace: &mut Workspace, considered: impl Fn(&Session) -> bool) -> anyhow::Result<()> {
    submit(workspace, operations(workspace, considered))
}

fn submit(workspace: &mut Workspace, ops: Vec<Op>) -> anyhow::Result<()> {
    if ops.is_empty() { Ok(()) } else { write::in_background(workspace, ops) }
}

/// What would close them. What git cannot tell closes nothing.
pub fn operations(workspace: &Workspace, considered: impl Fn(&Session) -> bool) -> Vec<Op> {
    operations_within(workspace, considered, usize::MAX).0
}

/// Also returns whether `limit` was enough.
fn operations_within(
    workspace: &Workspace,
    considered: impl Fn(&Session) -> bool,
    limit: usize,
) -> (Vec<Op>, bool) {
    let _span = trace::span(|| "looking for sessions that have ended".to_owned());
    let view = &workspace.view;
    let is_here = |clone: &CloneId| *clone == view.worker.clone;
    let latest: HashMap<&String, &Session> =
        view.board.sessions.iter().map(|session| (&session.id, session)).collect();
    let is_considered = |id: &String| latest.get(id).is_none_or(|session| considered(session));
    let may_end = |session: &Session| {
        !session.life.is_settled()
            && considered(session)
            && (is_here(&session.clone) || session.life.patches().is_some() && view.is_usable())
    };
    let may_land = |work: &Work| {
        work.state != Stage::Landed
            && (is_here(&work.clone) || work.patches.is_some() && view.is_usable())
            && is_considered(&work.session)
    };
    let is_review = |item: &&Item| item.kind() == Kind::Review && item.answers.is_empty();
    let is_idle = !view.board.sessions.iter().any(may_end)
        && !view.board.work.iter().any(may_land)
        && !view.board.items.iter().any(|item| is_review(&item));
    let Some(Ok(mut survey)) = (!is_idle).then(|| survey(workspace)) else { return (Vec::new(), true) };
    let mut verdicts = Verdicts::new(workspace, survey.refs.trunk.clone(), limit);
    let op = |edit| write::op(workspace, edit, SessionUpdate::default());
    let after = |ops: &[Op]| {
        let mut board = view.board.clone();
        ops.iter().for_each(|op| drop(board.apply(op, &view.terms)));
        board
    };

    let mut ops = news(workspace, &survey);
    let board = after(&ops);
    survey.board = &board;
    let live: Vec<(u64, &Work)> = board
        .work
        .iter()
        .filter(|work| may_land(work))
        .map(|work| (survey.key(&work.clone, Some(work.remote_branch()), work), work))
        .collect();
    verdicts
        .pass_over_untouched(live.iter().filter_map(|(key, work)| Some((*key, survey.needs_change(work)?))));
    for (key, work) in live {
        let ending = verdicts.of(key, &work.clone, || survey.end_of_work(work));
        ops.extend(ending.map(|ending| {
            op(Edit::EndWork {
                clone: work.clone.clone(),
                branch: work.branch.clone(),
                as_of: Some(work.at),
                ending,
            })
        }));
    }
    let board = after(&ops);
    survey.board = &board;
    for session in
        board.sessions.iter().filter(|session| may_end(session) && !survey.ends_with_its_work(session))
    {
        let key = survey.key(
            &session.clone,
            session.branch.as_ref(),
            &(&session.id, &session.branch, &session.earlier_branches, &session.life),
        );
        let (tip, branch) =
            (session.life.tip().filter(|_| !is_here(&session.clone)).cloned(), session.branch.clone());
        let ending = verdicts.of(key, &session.clone, || survey.end_of_session(session));
        ops.extend(ending.map(|ending| {
            op(Edit::Close { session: session.id.clone(), started: session.started, branch, tip, ending })
        }));
    }
    for (item, branch) in
        board.items.iter().filter(is_review).filter_map(|item| Some((item, item.branch.as_ref()?)))
    {
        if view.is_usable()
            && board.work.iter().all(|work| {
                work.remote_branch() != branch || work.clone != item.clone && !work.state.is_live()
            })
        {
            let ending = verdicts.of(survey.key(&item.clone, Some(branch), item), &item.clone, || {
                survey.end_of_review(item, branch)
            });
            ops.extend(ending.map(|ending| {
                op(Edit::EndWork { clone: item.clone.clone(), branch: branch.clone(), as_of: None, ending })
            }));
        }
    }
    (ops, verdicts.is_complete)
}

/// What this clone knows of its own work and the board does not, on behalf of each session.
pub fn news(workspace: &Workspace, survey: &Survey) -> Vec<Op> {
    let news = survey.news().unwrap_or_default().into_iter().map(|(session, update)| {
        let worker = Worker { id: session.id.clone(), ..workspace.view.worker.clone() };
        Op { worker, ..write::op(workspace, Edit::Heartbeat { renew: false }, update) }
    });
    news.collect()
}

/// Ends all that is over in our copy of the board alone, for those who only read.
pub fn in_view(workspace: &mut Workspace) {
    for op in operations(workspace, |_| true) {
        let _ = workspace.view.board.apply(&op, &workspace.view.terms);
    }
}

pub fn survey<'a>(workspace: &'a Workspace) -> host::Result<Survey<'a>> {
    let Workspace { repo, view, head, remotes, .. } = workspace;
    let (local, tracking) = repo.branches_and_tracking(remotes.trunk.remote())?;
    let refs = CloneState {
        trunk_name: workspace.last_trunk().map(|trunk| trunk.branch.clone()).unwrap_or_default(),
        trunk: workspace.trunk_tip().cloned(),
        local,
        tracking,
        exempt: workspace.policy.trunk.exempt.clone(),
        remote: remotes.refs()?,
        head: head.branch.as_deref().or(head.commit.as_deref()).unwrap_or_default().to_owned(),
        worktrees: identity::worktree_ids(repo, &remotes.clone),
    };
    Ok(Survey { history: *repo, refs, board: &view.board, terms: &view.terms, worker: &view.worker })
}
