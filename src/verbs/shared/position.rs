//! How far a checkout or a pushed commit is behind the trunk, and whether that counts.

use crate::domain::facts::{Allowance, Position, Trunk};
use crate::domain::repair::Action;
use crate::domain::work::History;
use crate::domain::{BranchName, CommitId};
use crate::host::git::distance::Distance;
use crate::host::marks::Marks;
use crate::verbs::shared::target;
use crate::verbs::shared::workspace::Workspace;

/// Where the checkout stands. A merge in progress counts as made.
pub fn of_checkout(workspace: &Workspace) -> anyhow::Result<Position> {
    let merge_heads = workspace.repo.merge_heads();
    let heads: Vec<&CommitId> = workspace.head.commit.iter().chain(&merge_heads).collect();
    let mut position = of_commits(workspace, &heads, branch_in_hand(workspace).as_ref());
    if position.excess(&workspace.policy).is_some()
        && (workspace.repo.operation_in_progress()?.is_some() || has_open_conflict(workspace))
    {
        position.allowance = Allowance::Saving;
    }
    Ok(position)
}

/// The branch that is checked out, or that a rebase has detached HEAD from.
pub fn branch_in_hand(workspace: &Workspace) -> Option<BranchName> {
    workspace.head.branch.clone().or_else(|| workspace.repo.rebased_branch())
}

pub fn of_commits(workspace: &Workspace, heads: &[&CommitId], branch: Option<&BranchName>) -> Position {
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
    is_exempt = is_exempt || is_late && !target::of(workspace, heads, branch).is_empty();
    let allowance = if is_exempt { Allowance::Exempt } else { Allowance::None };
    Position {
        trunk: workspace.last_trunk().map(Trunk::label),
        behind,
        allowance,
        update: vec![Action::Update { from: None }],
    }
}

/// Whether `update` met a conflict with a trunk commit that HEAD still lacks.
fn has_open_conflict(workspace: &Workspace) -> bool {
    let lacks = |trunk: &String| {
        workspace.head.commit.as_ref().is_some_and(|head| {
            workspace.repo.is_ancestor(&trunk.as_str().into(), head).is_ok_and(|has| !has)
        })
    };
    Marks::conflicted(workspace.repo).keys().iter().any(lacks)
}
