//! How far a checkout or a pushed commit is behind its target, and whether that counts.

use crate::domain::facts::{Allowance, Position};
use crate::domain::known::Known;
use crate::domain::repair::Action;
use crate::domain::work::{Answer, History, Target};
use crate::domain::{BranchName, CommitId};
use crate::host::git::distance::Distance;
use crate::host::marks::Marks;
use crate::verbs::shared::bases::Bound;
use crate::verbs::shared::workspace::Workspace;

/// Returns where the checkout stands. A merge in progress counts as made.
pub fn of_checkout(workspace: &Workspace) -> anyhow::Result<Position> {
    let merge_heads = workspace.repo.merge_heads();
    let heads: Vec<&CommitId> = workspace.head.commit.iter().chain(&merge_heads).collect();
    let mut position = of_commits(workspace, &heads, workspace.branch_in_hand().as_ref(), &workspace.bound);
    if position.excess(&workspace.policy).is_some()
        && position.allowance == Allowance::None
        && (workspace.repo.operation_in_progress()?.is_some() || has_open_conflict(workspace)?)
    {
        position.allowance = Allowance::Saving;
    }
    Ok(position)
}

pub fn of_commits(
    workspace: &Workspace,
    heads: &[&CommitId],
    branch: Option<&BranchName>,
    bound: &Answer<Bound>,
) -> Position {
    let targets = workspace.targets();
    let bound = match bound {
        Ok(bound) => bound,
        Err(fault) => {
            return Position {
                target: targets.label(&Bound::default()),
                behind: Known::unverified(
                    workspace.trunk.reason().map_or_else(|| fault.to_string(), str::to_owned),
                ),
                allowance: Allowance::None,
                update: Vec::new(),
            };
        }
    };
    let label = targets.label(bound);
    let is_exempt_branch = branch.is_some() && branch == bound.target.branch();
    let mut allowance = match bound.target {
        _ if heads.is_empty() || is_exempt_branch => Allowance::Exempt,
        Target::Unknown => Allowance::UnknownTarget,
        _ => Allowance::None,
    };
    let behind = workspace.trunk.derive(|_| {
        let Some(tip) = &bound.tip else { return Ok(0) };
        if bound.target.branch().is_some() && !workspace.repo.has(tip) {
            return Err(format!("{} has not been fetched yet", label.as_deref().unwrap_or_default()));
        }
        match workspace.repo.distance(heads, tip, workspace.policy.trunk.max_behind) {
            Ok(Distance::Behind(behind)) => Ok(behind),
            Ok(Distance::Unrelated(behind)) => {
                allowance = Allowance::Exempt;
                Ok(behind)
            }
            Ok(Distance::Unknowable) => {
                Err("this shallow clone cannot count; `git fetch --unshallow` lets it".to_owned())
            }
            Err(fault) => Err(fault.to_string()),
        }
    });
    Position { target: label, behind, allowance, update: vec![Action::Update { from: None }] }
}

/// Whether `update` met a conflict with a commit that HEAD still lacks.
fn has_open_conflict(workspace: &Workspace) -> Answer<bool> {
    let (repo, Some(head)) = (workspace.repo, &workspace.head.commit) else { return Ok(false) };
    for key in Marks::conflicted(repo).keys() {
        if let Some(met) = repo.commit(key)?
            && !repo.is_ancestor(&met, head)?
        {
            return Ok(true);
        }
    }
    Ok(false)
}
