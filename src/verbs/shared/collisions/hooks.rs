//! All that git's hooks do about collisions.

use std::collections::{BTreeMap, HashSet};
use std::time::Instant;

use super::look::{self, CollisionScan, Scope, Trial};
use super::sources;
use crate::domain::change::FileChange;
use crate::domain::collisions::compare::{Extent, Meeting};
use crate::domain::collisions::found::Found;
use crate::domain::collisions::glance::Staged;
use crate::domain::collisions::piece::Role;
use crate::domain::collisions::unseen;
use crate::domain::finding::Finding;
use crate::domain::{BranchName, CommitId};
use crate::host::git::comparing::Comparer;
use crate::host::{Result, collisions as stored, trace};
use crate::verbs::shared::news;
use crate::verbs::shared::session::close;
use crate::verbs::shared::workspace::Workspace;

/// The numbers of a commit's two trials.
const AFTER: usize = 0;
const BEFORE: usize = 1;

/// The findings for the collisions that the staged `files` cause. It stops at `deadline`, and then leaves a note of what
/// it did not compare.
pub fn of_commit(
    workspace: &mut Workspace,
    files: &[FileChange],
    deadline: Instant,
) -> anyhow::Result<Vec<Finding>> {
    let _span = trace::span(|| "comparing the commit".to_owned());
    let Some(head) = workspace.head.commit.clone() else { return Ok(Vec::new()) };
    if !workspace.policy.collisions.enabled || files.is_empty() || workspace.repo.is_mid_operation() {
        return Ok(Vec::new());
    }
    // A slow remote may have used up the time, and what is at hand can still be compared.
    let deadline = deadline.max(Instant::now() + workspace.policy.trunk.hook_timeout / 2);
    // Where a glance fails, the comparison says why.
    if is_plainly_clear(workspace, files, &head, deadline).is_ok_and(|is_clear| is_clear) {
        return Ok(Vec::new());
    }
    let left = || deadline.saturating_duration_since(Instant::now());
    let mut scan = compare_commit(workspace, &head, deadline);
    let mut caused = caused_by_commit(workspace, &scan);
    // Landing a branch with a touch-up is no quarrel with that branch.
    if !caused.is_empty() && workspace.repo.is_squashing() {
        caused.iter_mut().for_each(|found| found.was_first = true);
        look::mark_shown(workspace, caused.iter());
        return Ok(Vec::new());
    }
    // The other work may have changed or landed since the remote was asked, and a false refusal costs more than asking.
    if look::judge(workspace, &caused).iter().any(Finding::refuses) {
        if workspace.answer.is_none() {
            workspace.ask(left() / 2, None)?;
        }
        let is_other = |name: &String| caused.iter().any(|found| found.collision.with == *name);
        close::end_work_promptly(workspace, |work| is_other(&work.by))?;
        look::await_branches(workspace, left() / 2);
        scan = compare_commit(workspace, &head, deadline);
        caused = caused_by_commit(workspace, &scan);
    }
    if Instant::now() >= deadline || scan.has_failed {
        look::note_unverified(workspace, &scan);
    }
    look::mark_shown(workspace, caused.iter());
    Ok(look::judge(workspace, &caused))
}

/// Whether the stored marks show that the commit collides with nothing. It starts no process.
fn is_plainly_clear(
    workspace: &Workspace,
    files: &[FileChange],
    head: &CommitId,
    deadline: Instant,
) -> Result<bool> {
    let repo = workspace.repo;
    // The marks do not show what this hook has just fetched.
    if workspace.answer.is_some() && !stored::has_seen(repo, look::inputs(workspace)?) {
        look::await_branches(workspace, deadline.saturating_duration_since(Instant::now()) / 2);
        return Ok(false);
    }
    let mut own = sources::checkout_piece(workspace, workspace.head.branch.as_ref(), head);
    own.target = workspace.view.target.clone().or_trunk();
    let Some(tip) = sources::target_tip(workspace, &own.target)? else { return Ok(true) };
    let Some(fork) = repo.fork(head, &tip)? else { return Ok(true) };
    let shared_paths = &workspace.policy.board.shared_paths;
    let files: Vec<FileChange> =
        files.iter().filter(|file| !shared_paths.matches(file.path.as_str())).cloned().collect();
    let staged = Staged { files: &files, head, tip: &tip, fork: &fork };
    let watched = unseen::watched_folders(workspace.policy.chains(), &workspace.policy.identifiers, &files);
    let Some(marks) =
        stored::marks_at(repo, &(&staged.paths() | &watched), |owner| owner.competes_with(&own))
    else {
        return Ok(false);
    };
    // The top has no marks, so it may have any new file.
    if watched.iter().any(|folder| folder.is_top() || marks.contains_key(folder)) {
        return Ok(false);
    }
    Ok(!staged.may_collide(&Comparer::new(repo, head, Some(deadline)), &marks)?)
}

fn compare_commit(workspace: &Workspace, head: &CommitId, deadline: Instant) -> CollisionScan {
    let trial = |adds_staged| Trial {
        branch: workspace.head.branch.clone(),
        tip: head.clone(),
        target: workspace.view.target.clone(),
        adds_staged,
    };
    let trials = vec![trial(true), trial(false)];
    look::observe(
        workspace,
        &Scope { extent: Extent::Trials, trials, deadline: Some(deadline), ..Scope::default() },
    )
}

/// The collisions of the commit at edits of others that HEAD does not collide with.
fn caused_by_commit(workspace: &Workspace, scan: &CollisionScan) -> Vec<Found> {
    let spots = |meeting: &Meeting| -> Vec<_> {
        meeting.clash.spots.iter().map(|spot| (meeting.theirs, meeting.clash.path.clone(), *spot)).collect()
    };
    let known: HashSet<_> = of_trial(scan, BEFORE).flat_map(spots).collect();
    let is_new = |meeting: &&Meeting| {
        meeting.inherited.is_none() && spots(meeting).iter().any(|spot| !known.contains(spot))
    };
    recognise(workspace, scan, of_trial(scan, AFTER).filter(is_new), Blame::Ours)
}

fn of_trial(scan: &CollisionScan, number: usize) -> impl Iterator<Item = &Meeting> {
    let meetings = scan.comparison.meetings.iter();
    meetings.filter(move |meeting| scan.comparison.works[meeting.ours].piece.role == Role::Trial(number))
}

/// Who is taken to have caused a collision that no look has seen.
#[derive(PartialEq)]
enum Blame {
    Ours,
    Theirs,
}

fn recognise<'a>(
    workspace: &Workspace,
    scan: &CollisionScan,
    meetings: impl Iterator<Item = &'a Meeting>,
    blame: Blame,
) -> Vec<Found> {
    let new = |meeting| Found::new(&scan.comparison, meeting, &scan.trunk, workspace.view.terms.now);
    let mut found: Vec<Found> = meetings.filter(|meeting| meeting.is_worth_telling()).map(new).collect();
    stored::findings(workspace.repo).recognise(&mut found, |_| blame == Blame::Theirs);
    found
}

/// A commit that is being pushed to a branch, and the local branch that it comes from.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Push {
    pub branch: Option<BranchName>,
    pub tip: CommitId,
}

pub type PushFindings = BTreeMap<Push, Vec<Finding>>;

/// For each of `pushes`, the findings that refuse it and those that have not been said. It also publishes this clone's
/// footprints. Call it once, after the remote has been asked. It compares for at most `fetch_timeout`, and then leaves
/// a note of what it did not compare.
pub fn of_push(workspace: &mut Workspace, pushes: &[Push]) -> Result<PushFindings> {
    if pushes.is_empty() || !workspace.governed {
        return Ok(PushFindings::new());
    }
    let mut trials = Vec::new();
    for Push { branch, tip } in pushes {
        let target = workspace.targets().of_local(branch.as_ref(), tip)?.target;
        trials.push(Trial { branch: branch.clone(), tip: tip.clone(), target, adds_staged: false });
    }
    let patience = workspace.policy.trunk.fetch_timeout;
    look::await_branches(workspace, patience);
    let deadline = Instant::now() + patience;
    let scan = look::take(workspace, &Scope { trials, deadline: Some(deadline), ..Scope::default() });
    if Instant::now() >= deadline || scan.has_failed {
        look::note_unverified(workspace, &scan);
    }
    look::publish(workspace, &scan);
    workspace.note_footprint(scan.has_work);
    let mut findings = PushFindings::new();
    for (number, push) in pushes.iter().enumerate() {
        let mut found = recognise(workspace, &scan, of_trial(&scan, number), Blame::Theirs);
        found.retain(|found| {
            look::judge(workspace, std::slice::from_ref(found)).iter().any(Finding::refuses)
                || !news::has_told(workspace, found)
        });
        look::mark_shown(workspace, found.iter());
        findings.entry(push.clone()).or_insert_with(|| look::judge(workspace, &found));
    }
    Ok(findings)
}
