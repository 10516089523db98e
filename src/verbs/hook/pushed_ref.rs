//! Judges one pushed ref by its new commits taken together.

use crate::domain::board::Edit;
use crate::domain::change::{self, Weight};
use crate::domain::facts::case::Origin;
use crate::domain::facts::identifiers::NewUse;
use crate::domain::facts::pushed::PushedRef;
use crate::domain::facts::{Allowance, Position};
use crate::domain::finding::Finding;
use crate::domain::note::Note;
use crate::domain::repair::Action;
use crate::domain::short;
use crate::domain::work::History;
use crate::domain::{BranchName, CommitId};
use crate::host::workplans::Snapshot;
use crate::verbs::shared::collisions::hooks;
use crate::verbs::shared::judge::retry;
use crate::verbs::shared::judge::{self, JudgedChange, Verdict};
use crate::verbs::shared::position;
use crate::verbs::shared::session::auto;
use crate::verbs::shared::session::{renamed, write};
use crate::verbs::shared::target;
use crate::verbs::shared::workspace::Workspace;

#[derive(Default)]
pub struct Judged {
    pub findings: Vec<Finding>,
    pub older: usize,
    /// The line for what could not be asked.
    pub unverified: Option<Note>,
}

pub fn judge(
    workspace: &mut Workspace,
    pushed: &PushedRef,
    tip: &CommitId,
    is_on_remote: bool,
    collisions: &hooks::PushFindings,
) -> anyhow::Result<Judged> {
    let repo = workspace.repo;
    let origin = origin(workspace, pushed);
    renamed::follow(workspace, origin.branch.as_ref())?;
    let new = repo.new_commits(tip, pushed.remote.as_ref().as_slice(), workspace.trunk_tip())?;
    let files = change::fold(repo.changes_in(&new.commits)?);
    let uses = tag_uses(workspace, pushed, tip, is_on_remote)?;
    if files.is_empty() && uses.is_empty() {
        return Ok(Judged::default());
    }
    let position = position(workspace, tip, &origin, pushed.remote_ref.starts_with("refs/tags/"))?;
    let base = if new.commits.is_empty() { Some(tip) } else { new.base.as_ref() };
    let subject = JudgedChange {
        origin,
        files: &files,
        base,
        after: Snapshot::Commit(tip),
        position: &position,
        tags: &uses,
    };
    let patience = workspace.policy.trunk.fetch_timeout;
    let (view, branch) = (&workspace.view, subject.origin.branch.as_ref());
    let is_followed = branch.is_some_and(|branch| view.board.work_on(&view.worker.clone, branch).is_some())
        || view.record().and_then(|record| record.life.tip()).is_some_and(|finished| finished == tip);
    let judge = |workspace: &mut Workspace| {
        retry::judge_with_retry(workspace, patience, |workspace| judge::judge(workspace, &subject))
    };
    let mut verdict = judge(workspace)?;
    let push = hooks::Push { branch: subject.origin.branch.clone(), tip: tip.clone() };
    let collisions = match (&subject.origin.remote_branch, collisions.get(&push)) {
        (Some(_), Some(findings)) => findings.clone(),
        _ => Vec::new(),
    };
    if !verdict.findings.iter().chain(&collisions).any(Finding::refuses) {
        if auto::reserve(workspace, &verdict.to_reserve, patience)? {
            verdict = judge(workspace)?;
        } else if verdict.is_unrecorded && subject.origin.branch == workspace.head.branch {
            auto::open(workspace, files.first().map(|file| &file.path))?;
        }
    }
    let Verdict { mut findings, weight, older, .. } = verdict;
    findings.extend(collisions);
    if (weight != Weight::Empty || is_followed) && !findings.iter().any(Finding::refuses) {
        record_work(workspace, &subject, tip)?;
    }
    Ok(Judged { findings, older, unverified: judge::unverified_note(workspace, &position) })
}

pub(super) fn origin(workspace: &Workspace, pushed: &PushedRef) -> Origin {
    let branch = match pushed.local_ref.as_str() {
        typed if typed.starts_with("HEAD") || typed.starts_with('@') => workspace.head.branch.as_deref(),
        typed if typed.starts_with("refs/") => typed.strip_prefix("refs/heads/"),
        typed => typed.split(['~', '^']).next().filter(|name| {
            workspace.repo.branch_tip(&BranchName::from(*name)).is_ok_and(|tip| tip.is_some())
        }),
    };
    let remote_branch = pushed.remote_ref.strip_prefix("refs/heads/").map(BranchName::from);
    let remote_tip = pushed.remote.clone().filter(|_| remote_branch.is_some());
    Origin {
        branch: branch.map(BranchName::from),
        remote_branch,
        remote_tip,
        is_committed: true,
        ..workspace.origin()
    }
}

fn position(
    workspace: &Workspace,
    tip: &CommitId,
    origin: &Origin,
    is_tag: bool,
) -> anyhow::Result<Position> {
    let is_checked_out =
        workspace.head.commit.as_deref() == Some(tip) && origin.branch == workspace.head.branch;
    let mut position = if is_checked_out {
        position::of_checkout(workspace)?
    } else {
        position::of_commits(workspace, &[tip], origin.branch.as_ref())
    };
    if is_tag
        || origin.remote_branch.as_ref().is_some_and(|branch| workspace.policy.trunk.exempt.matches(branch))
    {
        position.allowance = Allowance::Exempt;
    }
    if position.excess(&workspace.policy).is_none() || is_checked_out {
        return Ok(position);
    }
    // `update` works on a checkout, so the repair first goes to where the pushed commits are.
    let update = Action::Update { from: None };
    let worktree = workspace
        .repo
        .worktrees()?
        .into_iter()
        .find(|worktree| worktree.branch.is_some() && worktree.branch == origin.branch);
    position.update = match (worktree, &origin.branch) {
        (Some(worktree), _) if worktree.path == workspace.repo.top => vec![update],
        (Some(worktree), _) => {
            vec![Action::In(worktree.path.to_string_lossy().into_owned(), Box::new(update))]
        }
        (None, Some(branch)) => vec![Action::git(["switch", branch]), update],
        (None, None) => vec![Action::git(["switch", "--detach", short(tip)]), update],
    };
    Ok(position)
}

fn tag_uses(
    workspace: &Workspace,
    pushed: &PushedRef,
    tip: &CommitId,
    is_on_remote: bool,
) -> anyhow::Result<Vec<NewUse>> {
    let ids: Vec<_> = workspace
        .policy
        .identifiers
        .iter()
        .filter(|series| series.is_tags())
        .filter_map(|series| series.identify(&pushed.remote_ref))
        .collect();
    let others =
        || workspace.view.board.sessions.iter().filter(|session| session.id != workspace.view.worker.id);
    let is_unreserved = |id| others().all(|other| !other.ids.contains(id));
    let is_taken = is_on_remote || pushed.remote.is_some();
    if ids.is_empty()
        || ids.iter().all(is_unreserved) && is_alias(workspace, &pushed.remote_ref, tip)?
        || !is_taken && workspace.repo.predates_policy(tip, workspace.trunk_tip())?
    {
        return Ok(Vec::new());
    }
    let taken_by = is_taken
        .then(|| format!("the tag {} on the remote", pushed.remote_ref.trim_start_matches("refs/tags/")));
    Ok(ids
        .into_iter()
        .map(|id| NewUse {
            id,
            bearer: pushed.remote_ref.as_str().into(),
            is_tag: true,
            taken_by: taken_by.clone(),
            is_on_trunk: false,
        })
        .collect())
}

/// `v1` on the commit of `v1.4.0` is meant to move, and is no release of its own.
fn is_alias(workspace: &Workspace, tag: &str, tip: &CommitId) -> anyhow::Result<bool> {
    Ok(workspace.repo.tags_at(tip)?.iter().any(|other| {
        other.strip_prefix(tag).is_some_and(|rest| {
            rest.starts_with('.') && rest.bytes().all(|byte| byte == b'.' || byte.is_ascii_digit())
        })
    }))
}

/// Puts on the board what lets any clone recognise this branch when it lands.
fn record_work(workspace: &mut Workspace, subject: &JudgedChange, tip: &CommitId) -> anyhow::Result<()> {
    let origin = &subject.origin;
    let name = origin.branch.as_ref().or(origin.remote_branch.as_ref());
    let Some(mut topic) = name.and_then(|name| write::topic(workspace, name)) else { return Ok(()) };
    // A copy under another name is not the work.
    let has_own_name = workspace.remotes.refs()?.heads.contains_key(&topic.branch)
        && workspace
            .view
            .board
            .work_on(&workspace.remotes.clone, &topic.branch)
            .is_some_and(|work| work.pushed.is_some() && work.pushed_as.is_none());
    topic.pushed_as = origin.remote_branch.clone().filter(|_| !has_own_name);
    let others = workspace.view.board.work.iter().filter(|work| {
        work.clone != workspace.remotes.clone
            && work.state.is_live()
            && Some(work.remote_branch()) == origin.remote_branch.as_ref()
    });
    let pushes = others.filter_map(|work| work.pushed.clone());
    topic.continues = pushes.filter(|pushed| workspace.repo.is_ancestor(pushed, tip) == Ok(true)).collect();
    let mut update = write::session_update(workspace, Some(subject.position), false);
    // On a detached HEAD there is no branch to keep a record of, so the session itself is described.
    let is_detached = origin.branch.is_none() && workspace.head.commit.as_deref() == Some(tip);
    let has_branch = workspace.view.session().is_some_and(|session| session.branch.is_some());
    update.topic = Some(topic).filter(|_| !is_detached || has_branch);
    update.branch = origin.branch.clone().filter(|_| origin.branch == workspace.head.branch);
    update.target = target::of(workspace, &[tip], origin.branch.as_ref());
    write::describe(workspace, &mut update, tip);
    let op = write::op(workspace, Edit::Heartbeat { renew: true }, update);
    if workspace.view.board.is_outdated_by(&op, &workspace.view.terms) {
        write::after_push(workspace, op)?;
    }
    Ok(())
}
