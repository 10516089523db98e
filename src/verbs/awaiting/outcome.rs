//! The result of a call: what to run next, or how to go on waiting.

use std::collections::BTreeSet;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;

use super::look;
use crate::domain::CommitId;
use crate::domain::awaiting::handle::Handle;
use crate::domain::awaiting::retry::{self, Basis};
use crate::domain::awaiting::sight::Role;
use crate::domain::awaiting::{Condition, NamedBranch, State, Verdict, Wait};
use crate::domain::change::FileChange;
use crate::domain::finding::Finding;
use crate::domain::note::Note;
use crate::domain::path::RepoPath;
use crate::domain::repair::Action;
use crate::domain::work::{History, Target};
use crate::host::git::Repo;
use crate::host::{self, handles, identity, logbook};
use crate::verbs::Report;
use crate::verbs::shared::workspace::Workspace;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Awaited {
    pub met: bool,
    /// `green`, `landed`, `trunk-moved`, `free`, `task` or `turn`. Null when a handle is refused.
    pub condition: Option<&'static str>,
    /// The branch, path or id.
    pub subject: Option<String>,
    pub state: State,
    /// What the last look saw, in words.
    pub observed: String,
    /// The branch's tip, or the trunk's.
    pub commit: Option<CommitId>,
    /// The command to run next.
    pub next: Option<String>,
    /// When the trunk met the condition: the files that both it and this checkout have changed.
    pub overlap: Vec<RepoPath>,
    /// When not met: how many seconds from now another call is worth making. Resuming at once is fine too.
    pub retry_after_s: Option<u64>,
    pub retry_basis: Option<Basis>,
    /// When not met: the handle that goes on from the same baseline. Null if it could not be stored.
    pub resume: Option<String>,
    /// A signal or the client ended the call before its time.
    pub interrupted: bool,
    pub waited_ms: u64,
}

impl Awaited {
    fn of(verdict: &Verdict) -> Self {
        Self {
            met: verdict.state.is_met(),
            condition: None,
            subject: None,
            state: verdict.state,
            observed: verdict.observed.clone(),
            commit: verdict.commit.clone(),
            next: None,
            overlap: Vec::new(),
            retry_after_s: None,
            retry_basis: None,
            resume: None,
            interrupted: false,
            waited_ms: 0,
        }
    }
}

pub(super) fn refused(workspace: &mut Workspace, refusal: Finding) -> Report<Awaited> {
    workspace.report(Awaited::of(&Verdict::refused(refusal.clone())), vec![refusal])
}

pub(super) fn report(
    workspace: &mut Workspace,
    wait: &Wait,
    handle: Option<Handle>,
    verdict: Verdict,
    waited: Duration,
) -> Report<Awaited> {
    let (call, state) = (workspace.call, &workspace.repo.state);
    let mut awaited = Awaited {
        condition: Some(wait.condition.name()),
        subject: wait.condition.subject().map(str::to_owned),
        waited_ms: u64::try_from(waited.as_millis()).unwrap_or(u64::MAX),
        ..Awaited::of(&verdict)
    };
    if let Some(refusal) = verdict.refusal {
        return workspace.report(awaited, vec![*refusal]);
    }
    if awaited.met {
        awaited.next = Some(call.command(&next(workspace, &wait.condition, &verdict)));
        match verdict.trunk.and_then(|trunk| trunk.tip).map(|trunk| overlap(workspace.repo, &trunk)) {
            Some(Ok(files)) => awaited.overlap = files,
            Some(Err(fault)) => workspace.notes.push(Note::OverlapUnknown(fault.to_string())),
            None => {}
        }
        return workspace.report(awaited, Vec::new());
    }
    let activity = workspace.policy.awaiting.logbook.then(|| logbook::activity(state));
    let (after, basis) = retry::price(activity.as_ref(), wait.condition.branch().map(|branch| &branch.name));
    (awaited.retry_after_s, awaited.retry_basis) = (Some(after.as_secs()), Some(basis));
    awaited.interrupted = call.cancel.is_cancelled();
    let unused = || Handle::new(&workspace.remotes.clone, &identity::unique());
    let stored = handle.unwrap_or_else(unused);
    awaited.resume = match handles::write(state, stored, wait) {
        Ok(()) => Some(stored.to_string()),
        // As it was stored before, it still has the baseline.
        Err(_) if handle.is_some() => Some(stored.to_string()),
        Err(fault) => {
            workspace.notes.push(Note::NoHandle(fault.to_string()));
            None
        }
    };
    let again = awaited.resume.clone().map(|handle| Action::AwaitResume { handle });
    awaited.next = Some(call.command(&again.unwrap_or_else(|| wait.condition.afresh())));
    Report { not_yet: true, ..workspace.report(awaited, Vec::new()) }
}

fn next(workspace: &Workspace, condition: &Condition, verdict: &Verdict) -> Action {
    if let Some(next) = &verdict.next {
        return next.clone();
    }
    match (condition, &verdict.trunk) {
        (Condition::Free { path, .. }, _) if workspace.view.session().is_some() => {
            Action::Claim { paths: vec![path.clone()], ids: Vec::new(), take_over: None }
        }
        (Condition::Free { path, .. }, _) => {
            Action::Start { intent: format!("work on {path}"), paths: vec![path.clone()], ids: Vec::new() }
        }
        (_, Some(trunk)) if trunk.role == Role::LocalCopy && workspace.view.target == Target::Trunk => {
            Action::Update { from: Some(trunk.label.clone()) }
        }
        // No other branch than the one that the checkout is bound for has a place there.
        (_, Some(_)) => Action::update_from(&workspace.view.target).unwrap_or(Action::Check),
        (_, None) => match (condition.branch(), &verdict.commit) {
            (Some(branch), Some(tip)) if shares_target(workspace, branch, tip) => {
                Action::Update { from: Some(tip.to_string()) }
            }
            _ => Action::Check,
        },
    }
}

/// Whether `branch` is known to be bound where the checkout is. Any other work would bring its own target in.
fn shares_target(workspace: &Workspace, branch: &NamedBranch, tip: &CommitId) -> bool {
    let is_local = branch.remote.is_none();
    let bound = look::where_bound(workspace, &branch.name, Some(tip), is_local).ok().flatten();
    bound.is_some_and(|bound| bound.target != Target::Unknown && bound.target == workspace.view.target)
}

/// Uncommitted work counts as the checkout's.
fn overlap(repo: &Repo, trunk: &CommitId) -> host::Result<Vec<RepoPath>> {
    let Some(head) = repo.head()?.commit.filter(|head| head != trunk) else { return Ok(Vec::new()) };
    let Some(base) = repo.merge_base(&head, trunk)?.filter(|base| base != trunk) else {
        return Ok(Vec::new());
    };
    let changed = |tip: &str| -> host::Result<BTreeSet<RepoPath>> {
        Ok(repo.changes_between(&base, tip)?.iter().flat_map(FileChange::paths).cloned().collect())
    };
    let mut ours = if base == head { BTreeSet::new() } else { changed(&head)? };
    ours.extend(repo.dirty_paths()?);
    Ok(if ours.is_empty() { Vec::new() } else { changed(trunk)?.intersection(&ours).cloned().collect() })
}
