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
    let mut position = of_commits(workspace, &heads, workspace.head.branch.as_deref());
    if position.excess(&workspace.policy).is_some()
        && (workspace.repo.operation_in_progress()?.is_some() || has_open_conflict(workspace))
    {
        position.allowance = Allowance::Saving;
    }
    Ok(position)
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
    is_exempt = is_exempt || is_late && builds_on_exempt(workspace, heads, branch).unwrap_or(false);
    let allowance = if is_exempt { Allowance::Exempt } else { Allowance::None };
    Position {
        trunk: workspace.last_trunk().map(Trunk::label),
        behind,
        allowance,
        update: vec![Action::Update { from: None }],
    }
}

/// A backport is cut from an exempt branch, and bringing the trunk in would spoil it.
fn builds_on_exempt(workspace: &Workspace, heads: &[&str], branch: Option<&str>) -> host::Result<bool> {
    let exempt = &workspace.policy.trunk.exempt;
    let Some(trunk) = workspace.trunk_tip().filter(|_| !exempt.patterns().is_empty()) else {
        return Ok(false);
    };
    let upstream = branch.map(|branch| workspace.repo.upstream(branch)).transpose()?.flatten();
    let source = branch.map(|branch| reflog::cut_from(workspace.repo, branch)).transpose()?.flatten();
    let names = upstream.map(|upstream| upstream.trim_start_matches("refs/heads/")).into_iter();
    if names.chain(source.as_deref()).any(|name| exempt.matches(name)) {
        return Ok(true);
    }
    let tracking = workspace.repo.refs(&["refs/remotes"])?;
    let is_exempt = |name: &str| name.splitn(4, '/').nth(3).is_some_and(|name| exempt.matches(name));
    let tips = tracking.iter().filter(|(name, _)| is_exempt(name)).map(|(_, tip)| tip.as_str());
    workspace.repo.shares_work_off_trunk(heads, tips, trunk)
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
