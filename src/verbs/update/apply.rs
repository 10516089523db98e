//! Moves the checkout. The new commit and both layers of uncommitted work are worked out before anything is touched.

use super::combine::combine;
use super::incoming::Incoming;
use super::resolve::resolve;
use super::{Method, Update};
use crate::domain::CommitId;
use crate::domain::finding::Finding;
use crate::domain::path::RepoPath;
use crate::domain::repair::Action;
use crate::domain::rules::update_conflict;
use crate::host::git::checkout::{Hidden, Layers, Move, tree_or_empty};
use crate::verbs::shared::workspace::Workspace;

pub enum Applied {
    Moved {
        method: Method,
        head: CommitId,
    },
    /// Nothing was changed.
    Refused(Box<Finding>),
    /// git has left a conflict in the checkout.
    Stopped(Box<Finding>),
}

/// Brings `incoming` into the checkout, as `request` asks.
pub fn apply(workspace: &mut Workspace, incoming: &Incoming, request: &Update) -> anyhow::Result<Applied> {
    let repo = &workspace.repo.without_mirror();
    let again = request.action();
    let combined = combine(workspace, repo, incoming)?;
    let workspace = &*workspace;
    let method = combined.method;
    let old_tree = tree_or_empty(repo, workspace.head.commit.as_ref())?;
    let target = combined.commit.as_ref().unwrap_or(&incoming.commit);
    let moving = Move::prepare(repo, &workspace.call.cancel, &old_tree, target)?;

    let refuse =
        |finding| Ok(Applied::Refused(Box::new(update_conflict::adding_first(finding, &moving.intended))));
    let hidden_edits = moving.hidden_edits()?;
    let hidden_conflict = || {
        let Hidden { skip_worktree, assume_unchanged } = &hidden_edits;
        refuse(update_conflict::hidden(&incoming.label, skip_worktree, assume_unchanged, again.clone()))
    };
    let conflict = |files: &[RepoPath], with: &str| {
        // git's own merge would not get as far as the conflict while a hidden edit is in its way.
        if !hidden_edits.is_empty() {
            return hidden_conflict();
        }
        if request.resolve {
            return resolve(workspace, &moving, incoming, &combined, again.clone());
        }
        let repair = Action::Resolve { from: request.from.clone() };
        Ok(Applied::Refused(Box::new(update_conflict::finding(&incoming.label, files, with, repair))))
    };

    let new = match &combined.commit {
        Ok(new) => new.clone(),
        Err(files) => return conflict(files, "your commits"),
    };
    let staged = match repo.transplant(&old_tree, &moving.from.staged, &repo.obtain_tree(&new)?)? {
        Ok(staged) => staged,
        Err(files) => return conflict(&files, "your staged work"),
    };
    let to = match repo.transplant(&moving.from.staged, &moving.from.working, &staged)? {
        Ok(working) => Layers { staged, working },
        Err(files) => return conflict(&files, "your unstaged work"),
    };
    if moving.exposes_hidden_edits(&to)? {
        return hidden_conflict();
    }
    let in_the_way = moving.obstacles(&to)?;
    if !in_the_way.is_empty() {
        return refuse(update_conflict::untracked(&incoming.label, &in_the_way, again));
    }

    // These are git's own words, from which a later landing is recognised.
    let reflog = match method {
        Method::Rebase => format!("rebase (finish): majordomus update onto {}", incoming.commit),
        _ => format!("merge {}: majordomus update", incoming.label),
    };
    moving.complete(to, &workspace.head, &new, &reflog)?;
    Ok(Applied::Moved { method, head: new })
}
