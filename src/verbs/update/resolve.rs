//! `update --resolve`: has git itself merge or rebase, so that it stops at the conflict in its ordinary way.

use anyhow::anyhow;

use super::Method;
use super::apply::Applied;
use super::combine::Combined;
use super::incoming::Incoming;
use crate::domain::repair::Action;
use crate::domain::rules::update_conflict;
use crate::domain::work::History;
use crate::host::git::Repo;
use crate::host::git::checkout::{Layers, Move};
use crate::host::git::conflicts::Left;
use crate::verbs::shared::workspace::Workspace;

/// Brings `incoming` in as `combined` says. `again` is the `update` to run once something in the way has been cleared.
pub fn resolve(
    workspace: &Workspace,
    moving: &Move,
    incoming: &Incoming,
    combined: &Combined,
    again: Action,
) -> anyhow::Result<Applied> {
    let repo = &workspace.repo.without_mirror();
    let refuse =
        |finding| Ok(Applied::Refused(Box::new(update_conflict::adding_first(finding, &moving.intended))));
    // git would overwrite an ignored file, and its stash would throw away an edit that it is told not to look for.
    let tree = repo.obtain_tree(&incoming.commit)?;
    let in_the_way = moving.obstacles(&Layers { staged: tree.clone(), working: tree })?;
    if !in_the_way.is_empty() {
        return refuse(update_conflict::untracked(&incoming.label, &in_the_way, again));
    }
    let assumed = moving.edits_assumed_unchanged()?;
    if !assumed.is_empty() {
        return refuse(update_conflict::assumed_unchanged(&assumed, again));
    }

    // git cannot stash a file that is added with `--intent-to-add`.
    repo.add_in_full(&moving.intended)?;
    let name = name_for_markers(workspace, repo, incoming)?;
    let Left { conflicts, stash } = match (combined.method, &combined.replayed_after) {
        (Method::Rebase, Some(after)) => repo.rebase_checkout(&name, after)?,
        _ => repo.merge_into_checkout(&name)?,
    };
    if conflicts.is_empty() {
        let head = repo.head()?.commit.ok_or_else(|| anyhow!("git has left HEAD without a commit"))?;
        return Ok(Applied::Moved { method: combined.method, head });
    }
    let finding = match repo.operation_in_progress()? {
        Some(operation) => update_conflict::stopped(&incoming.label, &conflicts, operation, stash.is_some()),
        None => {
            let way_back = workspace.head.commit.as_ref().zip(stash.as_ref());
            update_conflict::stopped_in_uncommitted_work(&incoming.label, &conflicts, way_back)
        }
    };
    Ok(Applied::Stopped(Box::new(finding)))
}

/// A name by which git knows the incoming commit, or else its id. git writes it into the conflict's markers.
fn name_for_markers(workspace: &Workspace, repo: &Repo, incoming: &Incoming) -> anyhow::Result<String> {
    let tracking = workspace.remotes.trunk.remote().map(|remote| format!("{remote}/{}", incoming.label));
    for name in [incoming.label.clone()].into_iter().chain(tracking) {
        if !name.starts_with('-') && repo.commit(&name)?.as_ref() == Some(&incoming.commit) {
            return Ok(name);
        }
    }
    Ok(incoming.commit.to_string())
}
