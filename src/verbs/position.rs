//! How far a checkout or a pushed commit is behind the trunk, and whether that counts.

use crate::domain::facts::{Allowance, Position, Trunk};
use crate::domain::repair::Action;
use crate::domain::work::History;
use crate::domain::work::reflog;
use crate::host;
use crate::host::git::distance::Distance;
use crate::host::marks::Marks;
use crate::verbs::workspace::Workspace;

/// Where the checkout stands. A merge in progress counts as made.
pub fn of_checkout(workspace: &Workspace) -> anyhow::Result<Position> {
    let merge_heads = workspace.repo.merge_heads();
    let heads: Vec<&str> = workspace.head.commit.iter().chain(&merge_heads).map(String::as_str).collect();
    let mut position = of_commits(workspace, &heads, branch_in_hand(workspace).as_deref());
    if position.excess(&workspace.policy).is_some()
        && (workspace.repo.operation_in_progress()?.is_some() || has_open_conflict(workspace))
    {
        position.allowance = Allowance::Saving;
    }
    Ok(position)
}

/// The branch that is checked out, or that a rebase has detached HEAD from.
pub fn branch_in_hand(workspace: &Workspace) -> Option<String> {
    workspace.head.branch.clone().or_else(|| workspace.repo.rebased_branch())
}

pub fn of_commits(workspace: &Workspace, heads: &[&str], branch: Option<&str>) -> Position {
    let mut is_exempt =
        heads.is_empty() || branch.is_some_and(|branch| workspace.policy.trunk.exempt.matches(branch));
    let behind = workspace.trunk.derive(|trunk| {
        let Some(tip) = &trunk.tip else { return Ok(0) };
        match workspace
            .repo
            .distance(heads, tip, workspace.policy.trunk.max_behind)
            .map_err(|fault| fault.to_string())?
        {
            Distance::Behind(behind) => Ok(behind),
            Distance::Unrelated(behind) => {
                is_exempt = true;
                Ok(behind)
            }
            Distance::Unknowable => {
                Err("this shallow clone cannot count; `git fetch --unshallow` lets it".to_owned())
            }
        }
    });
    let is_late = behind.observed().is_some_and(|behind| *behind > workspace.policy.trunk.max_behind);
    is_exempt = is_exempt || is_late && !target(workspace, heads, branch).is_empty();
    let allowance = if is_exempt { Allowance::Exempt } else { Allowance::None };
    Position {
        trunk: workspace.last_trunk().map(Trunk::label),
        behind,
        allowance,
        update: vec![Action::Update { from: None }],
    }
}

/// The exempt branch that work is bound for; empty for the trunk. A backport is cut from one, and bringing the trunk in would spoil it.
pub fn target(workspace: &Workspace, heads: &[&str], branch: Option<&str>) -> String {
    let (view, exempt) = (&workspace.view, &workspace.policy.trunk.exempt);
    match branch.map(|branch| (branch, view.board.work_on(&view.worker.clone, branch))) {
        _ if exempt.patterns().is_empty() => String::new(),
        Some((branch, _)) if exempt.matches(branch) => branch.to_owned(),
        Some((_, Some(work))) if work.state.is_live() && work.has_commits() => work.target.clone(),
        _ => exempt_base(workspace, heads, branch).ok().flatten().unwrap_or_default(),
    }
}

fn exempt_base(workspace: &Workspace, heads: &[&str], branch: Option<&str>) -> host::Result<Option<String>> {
    let (repo, exempt, Some(trunk)) = (workspace.repo, &workspace.policy.trunk.exempt, workspace.trunk_tip())
    else {
        return Ok(None);
    };
    let upstream = branch
        .map(|branch| repo.upstream(branch))
        .transpose()?
        .flatten()
        .map(|name| name.trim_start_matches("refs/heads/").to_owned());
    let source = branch.map(|branch| reflog::cut_from(repo, branch)).transpose()?.flatten();
    // Once the trunk has merged the exempt branch, history no longer tells, but the parent's record does.
    let target_of = |parent: String| {
        let board = &workspace.view.board;
        let pushed =
            || board.work.iter().rfind(|work| work.pushed.is_some() && *work.remote_branch() == parent);
        let recorded = board.work_on(&workspace.remotes.clone, &parent).or_else(pushed);
        recorded.map(|work| work.target.clone()).into_iter().chain([parent]).find(|name| exempt.matches(name))
    };
    if let Some(name) = upstream.into_iter().chain(source).find_map(target_of) {
        return Ok(Some(name));
    }
    let mut bases = repo.branches_and_tracking(workspace.remotes.trunk.remote())?.1;
    bases.extend(workspace.remotes.refs()?.heads);
    bases.retain(|name, _| exempt.matches(name));
    let own = |bases: Vec<&String>| {
        repo.count_beyond(heads, bases.into_iter().map(String::as_str).chain([trunk])).unwrap_or(usize::MAX)
    };
    if heads.is_empty() || own(bases.values().collect()) == own(Vec::new()) {
        return Ok(None);
    }
    Ok(bases.iter().min_by_key(|(_, tip)| own(vec![tip])).map(|(name, _)| name.clone()))
}

/// Whether `update` met a conflict with a trunk commit that HEAD still lacks.
fn has_open_conflict(workspace: &Workspace) -> bool {
    let lacks = |trunk: &String| {
        workspace
            .head
            .commit
            .as_ref()
            .is_some_and(|head| workspace.repo.is_ancestor(trunk, head).is_ok_and(|has| !has))
    };
    Marks::conflicted(workspace.repo).keys().iter().any(lacks)
}
