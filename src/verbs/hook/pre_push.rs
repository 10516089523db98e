//! Judges every pushed ref by its new commits taken together.

use super::pushed_ref::{self, JudgedRef};
use crate::domain::board::op::Activity;
use crate::domain::board::publish::OwnWork;
use crate::domain::board::{Claim, Edit, Wanted};
use crate::domain::change::Weight;
use crate::domain::facts::pushed::PushedRef;
use crate::domain::finding::Finding;
use crate::domain::policy::Publish;
use crate::domain::work::{History, Kind, Place, Work};
use crate::domain::{BranchName, CommitId};
use crate::host;
use crate::verbs::shared::collisions::{background, hooks};
use crate::verbs::shared::judge;
use crate::verbs::shared::session::{auto, close, following, lease, own_work, write};
use crate::verbs::shared::workspace::Workspace;
use crate::verbs::{Call, Report};

pub fn pre_push(call: &Call, pushed: &[PushedRef]) -> anyhow::Result<Report<()>> {
    let repo = call.repo()?;
    let Some(policy) = (!pushed.is_empty()).then(|| host::policy::load(repo)).transpose()?.flatten() else {
        return Ok(Report::new(()));
    };
    let workspace = &mut Workspace::new(call, Some(policy), repo.head()?)?;
    workspace.remotes.is_attended = true;
    let refs = observe(workspace, pushed)?;
    let judged = judge(workspace, &refs)?;
    record(workspace, &judged)?;
    Ok(report(workspace, judged))
}

/// Returns the refs that are to be judged, each with its commit.
fn observe<'p>(
    workspace: &mut Workspace,
    pushed: &'p [PushedRef],
) -> anyhow::Result<Vec<(&'p PushedRef, CommitId)>> {
    workspace.ask(workspace.policy.trunk.fetch_timeout, None)?;
    // This clone's work covers what is being pushed, so it is not ended before that is judged. But work whose branch
    // was deleted covers its merged commits only once it has ended.
    let clone = workspace.remotes.clone.clone();
    let repo = workspace.repo;
    let is_deleted =
        |work: &Work| work.branch.as_ref().is_some_and(|name| matches!(repo.branch_tip(name), Ok(None)));
    close::end_work_promptly(workspace, |work| {
        work.clone != clone || work.stage.is_live() && is_deleted(work)
    })?;
    let mut refs = Vec::new();
    for pushed in pushed.iter().filter(|pushed| pushed.remote_ref != workspace.policy.board.reference) {
        refs.extend(workspace.repo.commit(&pushed.local)?.map(|tip| (pushed, tip)));
    }
    // A branch is recorded under the last of its names, so its own comes last.
    refs.sort_by_key(|(pushed, _)| pushed.local_ref == pushed.remote_ref);
    for (pushed, _) in &refs {
        if let Some(branch) = pushed_ref::local_branch(workspace, pushed)?
            && let Some(tip) = workspace.repo.branch_tip(&branch)?
        {
            following::follow(workspace, &branch, &tip)?;
        }
    }
    Ok(refs)
}

fn judge(workspace: &mut Workspace, refs: &[(&PushedRef, CommitId)]) -> anyhow::Result<Vec<JudgedRef>> {
    let mut pushes = Vec::new();
    for (pushed, tip) in refs.iter().filter(|(pushed, _)| pushed.remote_ref.starts_with("refs/heads/")) {
        pushes.push(hooks::Push { branch: pushed_ref::local_branch(workspace, pushed)?, tip: tip.clone() });
    }
    let collisions = hooks::of_push(workspace, &pushes)?;
    refs.iter().map(|(pushed, tip)| pushed_ref::judge(workspace, pushed, tip, &collisions)).collect()
}

fn record(workspace: &mut Workspace, judged: &[JudgedRef]) -> anyhow::Result<()> {
    let mut awaited: Vec<(&BranchName, &CommitId)> = Vec::new();
    // One refusal stops the whole push.
    for pushed in judged.iter().filter(|_| !judged.iter().any(JudgedRef::is_refused)) {
        let Some(remote_branch) = &pushed.origin.remote_branch else { continue };
        let work = pushed_work(workspace, pushed, remote_branch)?;
        let is_checked_out = work.activity == Activity::Changed;
        // A claim follows its file's new name once that name is pushed.
        let renamed = pushed.verdict.renamed.iter().filter(|_| work.setting != Publish::Off);
        let claim = Claim { wanted: renamed.cloned().map(Wanted::Path).collect(), ..Claim::default() };
        let status = write::status(workspace, is_checked_out.then_some(&pushed.position), work);
        if is_checked_out && pushed.verdict.is_unrecorded && auto::is_to_open(workspace) {
            write::with_next_write(workspace, write::submission(workspace, auto::start(claim), &status))?;
        } else if !claim.wanted.is_empty() {
            write::with_next_write(workspace, write::submission(workspace, Edit::Claim(claim), &status))?;
        } else if let Some(changes) = write::if_outdated(workspace, &status, Edit::Heartbeat { renew: true })
        {
            write::with_next_write(workspace, changes)?;
        }
        let board = &workspace.view.board;
        if board
            .work
            .iter()
            .any(|work| work.clone == workspace.remotes.clone || work.is_called(remote_branch))
        {
            awaited.push((remote_branch, &pushed.tip));
        }
    }
    write::await_arrival(workspace, &awaited);
    write::renew_lease(workspace, &write::plain_status(workspace, None))?;
    background::request_look(workspace, background::Editor::Unknown);
    lease::complete_renewal(workspace, workspace.policy.trunk.hook_timeout)
}

/// Returns the work that is pushed to `remote_branch`, with what lets any clone recognise its landing once it is there.
fn pushed_work(
    workspace: &Workspace,
    pushed: &JudgedRef,
    remote_branch: &BranchName,
) -> anyhow::Result<OwnWork> {
    let JudgedRef { origin, tip, bound, verdict, files, .. } = pushed;
    let place = origin
        .branch
        .clone()
        .map_or_else(|| Place::Detached(workspace.view.worker.worktree.clone()), Place::Branch);
    let record = workspace.view.work_at(&place);
    let is_new_here = place == workspace.place() && verdict.weight != Weight::Empty;
    let mut work = own_work::at(
        workspace,
        place,
        Some(tip),
        bound,
        if is_new_here { Activity::Changed } else { Activity::Seen },
    );
    // A push of the trunk may only land other work, which was merged into it here.
    let is_opening = verdict.is_unrecorded && auto::is_to_open(workspace);
    if work.details.kind == Kind::Direct && !is_opening && record.is_none_or(|record| !record.has_commits()) {
        work.activity = Activity::Seen;
        return Ok(work);
    }
    own_work::add_change(workspace, &mut work, files);
    own_work::describe(workspace, &mut work, tip, bound.as_ref().ok().and_then(|bound| bound.tip.as_ref()));
    // A copy under another name is not the work, while the remote has the work under its own.
    let own_name = work
        .details
        .pushed
        .as_ref()
        .map(|push| &push.branch)
        .filter(|name| Some(*name) == origin.branch.as_ref());
    let has_own_name = match own_name {
        Some(name) => workspace.remotes.refs()?.heads.contains_key(name),
        None => false,
    };
    if !has_own_name {
        work.details.pushing_as = Some(remote_branch.clone());
    }
    Ok(work)
}

fn report(workspace: &mut Workspace, mut judged: Vec<JudgedRef>) -> Report<()> {
    let judged_any = judged.iter().find(|pushed| pushed.has_change);
    workspace.notes.extend(judged_any.and_then(|pushed| judge::unverified_note(workspace, &pushed.position)));
    let older = judged.iter().map(|pushed| pushed.verdict.older).max().unwrap_or(0);
    workspace.notes.extend(judge::older_note(workspace, older));
    // What stops the push comes first, so that the first repair is one that lets it through.
    judged.sort_by_key(|pushed| !pushed.is_refused());
    let mut findings: Vec<Finding> = Vec::new();
    for finding in judged.into_iter().flat_map(|pushed| pushed.verdict.findings) {
        if !findings.contains(&finding) {
            findings.push(finding);
        }
    }
    workspace.report((), findings)
}
