use std::time::Instant;

use crate::domain::board::Session;
use crate::domain::board::op::SessionUpdate;
use crate::domain::board::{Claim, Edit, Wanted};
use crate::domain::change::FileChange;
use crate::domain::contact::Asking;
use crate::domain::finding::Finding;
use crate::domain::finding::Trait;
use crate::domain::rules::update_unfinished;
use crate::host;
use crate::host::git::checkout::is_unsettled;
use crate::verbs::shared::collisions::{background, hooks};
use crate::verbs::shared::judge;
use crate::verbs::shared::judge::checkout;
use crate::verbs::shared::judge::retry;
use crate::verbs::shared::position;
use crate::verbs::shared::session::auto;
use crate::verbs::shared::session::close;
use crate::verbs::shared::session::{lease, renamed, write};
use crate::verbs::shared::workspace::Workspace;
use crate::verbs::{Call, Report};

/// Judges what is being committed, from the last observation while that is recent.
pub fn pre_commit(call: &Call) -> anyhow::Result<Report<()>> {
    let repo = call.repo()?;
    if is_unsettled(repo) {
        return Ok(Report::new(()).findings(vec![update_unfinished::finding()]));
    }
    let head = repo.head()?;
    let Some(policy) = host::policy::load(repo)? else { return Ok(Report::new(())) };
    let (patience, began) = (policy.trunk.hook_timeout, Instant::now());
    let workspace = &mut Workspace::new(call, Some(policy), head.clone())?;
    let me = workspace.view.worker.id.clone();
    workspace.remotes.may_stretch = false;
    // A question that is left to a job which ends with this command would never be answered.
    let is_stuck = workspace.jobs_may_die && workspace.view.contact.failure().is_some();
    let asking =
        if is_stuck && workspace.asking == Asking::InBackground { Asking::AndWait } else { workspace.asking };
    lease::begin_renewal(workspace)?;
    match asking {
        Asking::AndWait => workspace.ask(patience, None)?,
        Asking::InBackground if !call.offline => {
            workspace.remotes.ask_in_background().or_else(|fault| workspace.distrust_state(&fault))?
        }
        _ => {}
    }
    renamed::follow(workspace, head.branch.as_ref())?;
    // A commit on another branch is about to move the session there, so this is the last moment to see that the
    // branch which it was for has landed.
    let has_moved_on = |session: &Session| {
        head.branch.is_some() && session.branch.is_some() && session.branch != head.branch
    };
    if workspace.view.session().is_some_and(has_moved_on) {
        close::ended(workspace, |session| session.id == me)?;
    }
    let mut position = position::of_checkout(workspace)?;
    // Line counts and renames only ever soften a finding. Most commits have none, and then git need not be asked.
    let by_name = repo
        .prepared_change(&head)
        .and_then(|files| Some((checkout::staged(workspace, &files, &position).ok()?, files)));
    let may_be_renamed = |file: &FileChange| {
        file.removed()
            .zip(workspace.view.session())
            .is_some_and(|(path, session)| session.holds(path, &workspace.view.terms.target))
    };
    let (mut verdict, files) = match by_name
        .filter(|(verdict, files)| verdict.findings.is_empty() && !files.iter().any(may_be_renamed))
    {
        Some(clean) => clean,
        None => {
            let files = repo.staged(&head)?.read()?;
            (
                retry::judge_with_retry(workspace, patience, |workspace| {
                    checkout::staged(workspace, &files, &position)
                })?,
                files,
            )
        }
    };
    // The holder may have let go since we last asked, and a false refusal costs more than a round trip.
    // So may the board have heard of the branch that is being squashed.
    let may_be_stale =
        |finding: &Finding| finding.refuses() && (finding.is(Trait::MayBeStale) || repo.is_squashing());
    if verdict.findings.iter().any(may_be_stale) {
        if workspace.answer.is_none() && workspace.view.answer.observed().is_some() {
            workspace.ask(patience, None)?;
            position = position::of_checkout(workspace)?;
        }
        close::holders(workspace, &verdict.findings)?;
        verdict = checkout::staged(workspace, &files, &position)?;
    }
    let collisions = hooks::of_commit(workspace, &files, began + patience)?;
    let left = || patience.saturating_sub(began.elapsed());
    let passes = !verdict.findings.iter().chain(&collisions).any(Finding::refuses);
    if passes && auto::reserve(workspace, &verdict.to_reserve, left())? {
        verdict = checkout::staged(workspace, &files, &position)?;
    }
    verdict.findings.extend(collisions);
    let is_refused = verdict.findings.iter().any(Finding::refuses);
    if verdict.is_unrecorded && !is_refused {
        auto::open(workspace, files.first().map(|file| &file.path))?;
    }
    let mut update = SessionUpdate {
        adds_work: !is_refused && !files.is_empty(),
        ..write::session_update(workspace, Some(&position), !is_refused)
    };
    update
        .topic
        .iter_mut()
        .filter(|_| workspace.policy.collisions.publish)
        .for_each(|topic| topic.changed(&files));
    if !is_refused && !verdict.renamed.is_empty() {
        let claim =
            Claim { wanted: verdict.renamed.into_iter().map(Wanted::Path).collect(), ..Claim::default() };
        write::in_background(workspace, vec![write::op(workspace, Edit::Claim(claim), update.clone())])?;
    }
    write::heartbeat(workspace, update, true)?;
    lease::complete_renewal(workspace, left())?;
    if !files.is_empty() {
        background::wish(workspace, false);
        workspace.notes.extend(judge::unverified_note(workspace, &position));
        workspace.notes.extend(judge::older_note(workspace, verdict.older));
    }
    // Last, or the job would take a core from the commit.
    if workspace.answer.is_some() {
        close::later(workspace);
    }
    Ok(workspace.report((), verdict.findings))
}
