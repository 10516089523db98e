//! Judges one pushed ref by its new commits taken together.

use crate::domain::board::Wanted;
use crate::domain::change::{self, FileChange};
use crate::domain::facts::case::Origin;
use crate::domain::facts::identifiers::NewUse;
use crate::domain::facts::pushed::PushedRef;
use crate::domain::facts::{Allowance, Position};
use crate::domain::finding::Finding;
use crate::domain::policy::Publish;
use crate::domain::policy::series::Identifier;
use crate::domain::repair::Action;
use crate::domain::work::{Answer, History, Target};
use crate::domain::{BranchName, CommitId, short};
use crate::host::chains::Uncommitted;
use crate::host::workplans::Snapshot;
use crate::verbs::shared::bases::Bound;
use crate::verbs::shared::collisions::hooks;
use crate::verbs::shared::judge::retry::judge_with_retry;
use crate::verbs::shared::judge::{self, JudgedChange, Verdict, duplicates, forks};
use crate::verbs::shared::position;
use crate::verbs::shared::session::auto::{self, Reservation};
use crate::verbs::shared::workspace::Workspace;

pub struct JudgedRef {
    pub origin: Origin,
    pub tip: CommitId,
    pub bound: Answer<Bound>,
    pub position: Position,
    /// The files of its new commits.
    pub files: Vec<FileChange>,
    /// Whether it has new commits or uses a number.
    pub has_change: bool,
    pub verdict: Verdict,
}

impl JudgedRef {
    pub fn is_refused(&self) -> bool {
        self.verdict.findings.iter().any(Finding::refuses)
    }
}

pub fn judge(
    workspace: &mut Workspace,
    pushed: &PushedRef,
    tip: &CommitId,
    collisions: &hooks::PushFindings,
) -> anyhow::Result<JudgedRef> {
    let repo = workspace.repo;
    let patience = workspace.policy.trunk.fetch_timeout;
    let branch = local_branch(workspace, pushed)?;
    let is_checked_out = workspace.head.commit.as_ref() == Some(tip) && branch == workspace.head.branch;
    let bound = if is_checked_out {
        workspace.bound.clone()
    } else {
        workspace.targets().of_local(branch.as_ref(), tip)
    };
    let origin = origin(workspace, pushed, branch, &bound);
    let position = position(workspace, tip, &origin, &bound, pushed.remote_ref.starts_with("refs/tags/"))?;
    let tag_on_remote = match pushed.remote_ref.strip_prefix("refs/tags/") {
        Some(tag) if workspace.remotes.trunk.remote().is_some() => workspace.remotes.refs()?.tags.remove(tag),
        _ => None,
    };
    let is_there_already = tag_on_remote.as_ref() == Some(&pushed.local);
    let new = repo.new_commits(tip, pushed.remote.as_ref().as_slice(), workspace.trunk_tip())?;
    let files = if is_there_already { Vec::new() } else { change::fold(repo.changes_in(&new.commits)?) };
    let tags = if is_there_already {
        Vec::new()
    } else {
        tag_uses(workspace, pushed, tip, tag_on_remote.is_some())?
    };
    let has_change = !files.is_empty() || !tags.is_empty();
    let base = if new.commits.is_empty() { Some(tip) } else { new.base.as_ref() };
    let mut verdict = Verdict::default();
    if has_change {
        let change = JudgedChange {
            origin: origin.clone(),
            files: &files,
            base,
            after: Snapshot::Commit(tip),
            position: &position,
            tags: &tags,
        };
        verdict = judge_with_retry(workspace, patience, |workspace| judge::judge(workspace, &change))?;
        let push = hooks::Push { branch: origin.branch.clone(), tip: tip.clone() };
        let collisions =
            collisions.get(&push).filter(|_| origin.remote_branch.is_some()).cloned().unwrap_or_default();
        let passes = !verdict.findings.iter().chain(&collisions).any(Finding::refuses);
        // Only the board can say whether a number is still free, and it says so by reserving it.
        if passes && auto::reserve(workspace, &verdict.to_reserve, patience)? == Reservation::TakenByAnother {
            verdict = judge::judge(workspace, &change)?;
        }
        verdict.findings.extend(collisions);
    }
    if let Some(branch) = &origin.remote_branch {
        let lands_now = workspace.targets().of_base(branch).is_some();
        duplicates::add(workspace, tip, &origin.target, lands_now, &mut verdict.findings);
        verdict.findings.extend(forks::of_branch(
            workspace,
            &origin.target,
            Some(tip),
            Uncommitted::NOTHING,
            base,
        ));
    }
    spare_checkout(workspace, &origin, tip, &mut verdict.findings)?;
    Ok(JudgedRef { origin, tip: tip.clone(), bound, position, files, has_change, verdict })
}

/// Returns the local branch that is pushed, or a commit of which is.
pub fn local_branch(workspace: &Workspace, pushed: &PushedRef) -> anyhow::Result<Option<BranchName>> {
    Ok(match pushed.local_ref.as_str() {
        typed if typed.starts_with("HEAD") || typed.starts_with('@') => workspace.head.branch.clone(),
        typed if typed.starts_with("refs/") => typed.strip_prefix("refs/heads/").map(BranchName::from),
        typed => {
            let name = BranchName::from(typed.split(['~', '^']).next().unwrap_or(typed));
            workspace.repo.branch_tip(&name)?.map(|_| name)
        }
    })
}

fn origin(
    workspace: &Workspace,
    pushed: &PushedRef,
    branch: Option<BranchName>,
    bound: &Answer<Bound>,
) -> Origin {
    let remote_branch = pushed.remote_ref.strip_prefix("refs/heads/").map(BranchName::from);
    // What is pushed to the trunk or to an exempt branch lands there, wherever it was bound.
    let lands_on = remote_branch.as_ref().and_then(|name| workspace.targets().of_base(name));
    Origin {
        is_private: workspace.remotes.publish_setting(branch.as_ref()) == Publish::Off,
        branch,
        remote_tip: pushed.remote.clone().filter(|_| remote_branch.is_some()),
        remote_branch,
        target: lands_on
            .unwrap_or_else(|| bound.as_ref().map_or(Target::Unknown, |bound| bound.target.clone())),
        is_committed: true,
        ..workspace.origin()
    }
}

fn position(
    workspace: &Workspace,
    tip: &CommitId,
    origin: &Origin,
    bound: &Answer<Bound>,
    is_tag: bool,
) -> anyhow::Result<Position> {
    let is_checked_out =
        workspace.head.commit.as_ref() == Some(tip) && origin.branch == workspace.head.branch;
    let mut position = if is_checked_out {
        position::of_checkout(workspace)?
    } else {
        position::of_commits(workspace, &[tip], origin.branch.as_ref(), bound)
    };
    if is_tag || origin.remote_branch.is_some() && origin.remote_branch.as_ref() == origin.target.branch() {
        position.allowance = Allowance::Exempt;
    }
    if position.excess(&workspace.policy).is_none() || is_checked_out {
        return Ok(position);
    }
    position.update = at_pushed_work(workspace, origin, tip, vec![Action::Update { from: None }])?;
    Ok(position)
}

/// Our commands work on a checkout, so this has `actions` run where the pushed commits are.
fn at_pushed_work(
    workspace: &Workspace,
    origin: &Origin,
    tip: &CommitId,
    actions: Vec<Action>,
) -> anyhow::Result<Vec<Action>> {
    let mut worktrees = workspace.repo.worktrees()?.into_iter();
    let worktree = worktrees.find(|worktree| worktree.branch.is_some() && worktree.branch == origin.branch);
    Ok(match (worktree, &origin.branch) {
        (Some(worktree), _) if worktree.path == workspace.repo.top => actions,
        (Some(worktree), _) => {
            let folder = worktree.path.to_string_lossy().into_owned();
            actions.into_iter().map(|action| Action::In(folder.clone(), Box::new(action))).collect()
        }
        (None, Some(branch)) => [vec![Action::switch([branch.as_str()])], actions].concat(),
        (None, None) => [vec![Action::switch(["--detach", short(tip)])], actions].concat(),
    })
}

/// Keeps the repairs of `findings` from publishing the name of an unpushed branch that merely happens to be checked out.
fn spare_checkout(
    workspace: &Workspace,
    origin: &Origin,
    tip: &CommitId,
    findings: &mut [Finding],
) -> anyhow::Result<()> {
    let (Some(here), Some(pushed)) = (&workspace.head.branch, &origin.branch) else { return Ok(()) };
    if here == pushed
        || workspace.targets().of_base(here).is_some()
        || workspace.remotes.refs()?.heads.contains_key(here)
    {
        return Ok(());
    }
    for repair in findings.iter_mut().filter_map(|finding| finding.repair.as_mut()) {
        if repair.actions.iter().any(Action::announces) {
            repair.actions = at_pushed_work(workspace, origin, tip, std::mem::take(&mut repair.actions))?;
        }
    }
    Ok(())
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
    let view = &workspace.view;
    let is_unreserved = |id: &Identifier| {
        let holders = view.holdings().holders(&Wanted::Id(id.clone()), &view.target);
        holders.iter().all(|hold| hold.worker() == view.worker.id)
    };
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
