//! Surveys the recorded work, and tells the board what has become of it. Sessions close as their work ends.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use super::fates::Fates;
use super::{following, own_work, write};
use crate::domain::board::op::Activity;
use crate::domain::board::publish::{self, Submission};
use crate::domain::board::survey::{CloneState, Fate, Survey};
use crate::domain::board::view::Kind;
use crate::domain::board::{Board, Edit, Item, Session};
use crate::domain::finding::Finding;
use crate::domain::fingerprint;
use crate::domain::work::{Details, Ending, Place, Stage, Work};
use crate::host::jobs::Task;
use crate::host::{identity, trace};
use crate::verbs::Call;
use crate::verbs::shared::workspace::Workspace;

/// How many records of other clones a command puts to git. There may be a thousand, and the rest is left to a job.
const IN_FOREGROUND: usize = 8;

impl<'a> Workspace<'a> {
    /// Observes a checkout after `catch_up`.
    pub fn asked(call: &'a Call) -> anyhow::Result<Self> {
        let mut workspace = Self::remembered(call)?;
        catch_up(&mut workspace)?;
        Ok(workspace)
    }
}

/// Asks the remote, and ends the work that is over.
pub fn catch_up(workspace: &mut Workspace) -> anyhow::Result<()> {
    workspace.ask(workspace.policy.trunk.fetch_timeout, None)?;
    following::follow_checkout(workspace)?;
    end_work_promptly(workspace, |_| true)
}

/// As `end_work`, in a time that does not grow with the number of colleagues.
pub fn end_work_promptly(
    workspace: &mut Workspace,
    considered: impl Fn(&Work) -> bool,
) -> anyhow::Result<()> {
    let outcome = survey(workspace, considered, IN_FOREGROUND)?;
    submit(workspace, outcome.submissions)?;
    if !outcome.is_complete {
        later(workspace);
    }
    Ok(())
}

/// Ends the `considered` work that is over.
pub fn end_work(workspace: &mut Workspace, considered: impl Fn(&Work) -> bool) -> anyhow::Result<()> {
    submit(workspace, survey(workspace, considered, usize::MAX)?.submissions)
}

/// Leaves the survey to a job. If that cannot be started, the next command does it.
pub fn later(workspace: &Workspace) {
    if !workspace.call.offline {
        let _ = workspace.remotes.request(Task::Survey);
    }
}

/// Ends the work of the other workers whom `findings` name, if it is over. Returns whether any was.
pub fn end_work_of_holders(workspace: &mut Workspace, findings: &[Finding]) -> anyhow::Result<bool> {
    let me = &workspace.view.worker.id;
    let is_named = |work: &Work| {
        work.session != *me && findings.iter().any(|finding| finding.subject.as_ref() == Some(&work.by))
    };
    let submissions = survey(workspace, is_named, usize::MAX)?.submissions;
    let has_ended = !submissions.is_empty();
    submit(workspace, submissions)?;
    Ok(has_ended)
}

/// Returns the board as it will be once the `considered` work that is over has been ended. It records nothing.
pub fn board_after_survey(
    workspace: &Workspace,
    considered: impl Fn(&Work) -> bool,
) -> anyhow::Result<Board> {
    Ok(board_after(workspace, &survey(workspace, considered, usize::MAX)?.submissions))
}

/// Ends the `considered` work that is over in this command's copy of the board alone, for those who only read.
pub fn in_view(workspace: &mut Workspace, considered: impl Fn(&Work) -> bool) {
    // If git cannot tell, the board is shown as it is.
    if let Ok(board) = board_after_survey(workspace, considered) {
        workspace.view.board = board;
    }
}

/// Tells the board of this clone's pushes that have arrived. Returns whether there were any.
pub fn report_pushes(workspace: &mut Workspace) -> anyhow::Result<bool> {
    let Some(state) = clone_state(workspace)? else { return Ok(false) };
    let submissions = corrections(workspace, &state);
    let has_news = !submissions.is_empty();
    submit(workspace, submissions)?;
    Ok(has_news)
}

fn submit(workspace: &mut Workspace, submissions: Vec<Submission>) -> anyhow::Result<()> {
    if submissions.is_empty() { Ok(()) } else { write::in_background(workspace, submissions) }
}

struct Outcome {
    submissions: Vec<Submission>,
    /// Whether the limit on other clones' records was enough.
    is_complete: bool,
}

fn survey(
    workspace: &Workspace,
    considered: impl Fn(&Work) -> bool,
    limit: usize,
) -> anyhow::Result<Outcome> {
    let _span = trace::span(|| "looking for sessions that have ended".to_owned());
    let view = &workspace.view;
    let is_review = |item: &&Item| item.kind() == Kind::Review && item.answers.is_empty();
    let has_subjects = !view.board.work.is_empty() || view.board.items.iter().any(|item| is_review(&item));
    let state = if has_subjects { clone_state(workspace)? } else { None };
    let Some(state) = state else {
        return Ok(Outcome { submissions: removed_worktrees(workspace), is_complete: true });
    };
    let mut submissions = corrections(workspace, &state);
    let board = board_after(workspace, &submissions);
    let survey = Survey {
        history: workspace.repo,
        state: &state,
        board: &board,
        terms: &view.terms,
        worker: &view.worker,
    };
    let mut fates = Fates::new(workspace, Some(state.bases.trunk.clone()), limit);
    let may_end = |work: &&Work| {
        let is_observable = work.clone == view.worker.clone || work.pushed.is_some() && view.is_usable();
        work.stage != Stage::Landed
            && work.ending != Some(Ending::Unused)
            && is_observable
            && considered(work)
    };
    let unlanded: Vec<(u64, &Work)> =
        board.work.iter().filter(may_end).map(|work| (survey.key(work), work)).collect();
    fates.pass_over_untouched(
        unlanded.iter().filter_map(|(key, work)| Some((*key, survey.files_that_must_change(work)?))),
    );
    for (key, work) in unlanded {
        match fates.of(key, &work.clone, || survey.fate(work)) {
            Some(Fate::Renamed(name)) => {
                submissions.push(following::moved(workspace, work, Some(Place::Branch(name))))
            }
            Some(Fate::Ended(ending)) => submissions.push(ending_of(workspace, &state, work, ending)),
            None => {}
        }
    }
    // An older answer may be older than a landing, which would then look as if it had been removed.
    if workspace.answer.is_some() && workspace.trunk.observed().is_some() && view.is_usable() {
        let landed: Vec<_> =
            board.work.iter().filter_map(|work| Some((&work.id, work.ending.as_ref()?))).collect();
        let key = fingerprint((&state.bases.exempt, format!("{landed:?}")));
        let unlanded_again =
            || survey.unlanded_again().map(|found| Some(found).filter(|found| !found.is_empty()));
        for work in fates.of(key, &view.worker.clone, unlanded_again).into_iter().flatten() {
            submissions
                .push(write::on_board(workspace, Edit::Reopen { work: work.id.clone(), as_of: work.at }));
        }
    }
    for review in board.items.iter().filter(is_review).filter(|_| view.is_usable()) {
        let Some(branch) = &review.branch else { continue };
        let is_its_record = |work: &Work| work.is_called(branch) && work.stage.is_live();
        let is_over = || survey.is_review_over(review, branch).map(|is_over| is_over.then_some(()));
        if !board.work.iter().any(is_its_record)
            && fates.of(survey.review_key(review, branch), &review.clone, is_over).is_some()
        {
            let edit = Edit::EndReviews { clone: review.clone.clone(), branch: branch.clone() };
            submissions.push(write::on_board(workspace, edit));
        }
    }
    submissions.extend(removed_worktrees(workspace));
    Ok(Outcome { submissions, is_complete: fates.is_complete })
}

fn ending_of(workspace: &Workspace, state: &CloneState, work: &Work, ending: Ending) -> Submission {
    let mut details = None;
    if work.clone == workspace.view.worker.clone && ending.stage().is_live() {
        // Its branch may be deleted before the trunk is pushed, and its landing must still be recognised then.
        let mut own = own_work::with_details(workspace, work.id.clone(), Details::of(work), Activity::Seen);
        match own.details.branch().and_then(|branch| state.local.get(branch)) {
            Some(tip) => own_work::describe(workspace, &mut own, tip, state.bases.tip(&work.target)),
            None => own.details.is_ahead = false,
        }
        details = Some((own.id, own.details));
    }
    Submission {
        details,
        ..write::on_board(workspace, Edit::EndWork { work: work.id.clone(), as_of: work.at, ending })
    }
}

/// Returns what this clone knows and the board does not: pushes that have arrived, and records that show more or less
/// than the settings now allow. What git cannot tell is left for the next survey.
fn corrections(workspace: &Workspace, state: &CloneState) -> Vec<Submission> {
    let view = &workspace.view;
    let survey = Survey {
        history: workspace.repo,
        state,
        board: &view.board,
        terms: &view.terms,
        worker: &view.worker,
    };
    let mut submissions = Vec::new();
    for work in &view.board.work {
        if work.clone != view.worker.clone {
            if let Ok(Some(patches)) = survey.continuation(work) {
                submissions
                    .push(write::on_board(workspace, Edit::Continue { work: work.id.clone(), patches }));
            }
        } else if let Ok(Some(details)) = survey.arrived_push(work) {
            let own = own_work::with_details(workspace, work.id.clone(), details, Activity::Pushed);
            submissions.push(write::correction(workspace, work, own));
        } else if let Some(details) = work.details.clone().filter(|_| work.stage != Stage::Landed) {
            let own = own_work::with_details(workspace, work.id.clone(), details, Activity::Seen);
            let shown = view.own.work(&work.id).zip(publish::report(&own));
            if shown.is_some_and(|(shown, report)| report.differs_from(shown)) {
                submissions.push(write::correction(workspace, work, own));
            }
        }
    }
    submissions
}

fn removed_worktrees(workspace: &Workspace) -> Vec<Submission> {
    let view = &workspace.view;
    let neighbours = view.board.sessions.iter().filter(|session| {
        session.is_open() && session.clone == view.worker.clone && session.worktree != view.worker.worktree
    });
    let existing = LazyCell::new(|| identity::worktree_ids(workspace.repo, &view.worker.clone));
    let removed = neighbours.filter(|session| !existing.contains(&session.worktree));
    let close = |session: &Session| Edit::Close { session: session.id.clone(), started: session.started };
    removed.map(|session| write::on_board(workspace, close(session))).collect()
}

fn board_after(workspace: &Workspace, submissions: &[Submission]) -> Board {
    let view = &workspace.view;
    let mut board = view.board.clone();
    if submissions.is_empty() {
        return board;
    }
    let mut details: BTreeMap<_, _> =
        board.work.iter().filter_map(|work| Some((work.id.clone(), work.details.clone()?))).collect();
    for submission in submissions {
        details.extend(submission.details.clone());
        if let Some(op) = &submission.op {
            // No operation of a survey can be refused.
            let _ = board.apply(op, &view.terms);
        }
    }
    board.add_details(&details, &view.worker);
    board
}

/// Returns `None` while there is no trunk.
fn clone_state(workspace: &Workspace) -> anyhow::Result<Option<CloneState>> {
    let Workspace { repo, head, remotes, .. } = workspace;
    let (local, tracking) = repo.branches_and_tracking(remotes.trunk.remote())?;
    let remote = remotes.refs()?;
    let Some(bases) = workspace.targets().listed_bases(&remote) else { return Ok(None) };
    let is_detached = head.branch.is_none();
    let detached = head.commit.clone().filter(|_| is_detached);
    let worktrees = identity::worktree_ids(repo, &remotes.clone);
    Ok(Some(CloneState { bases, local, remote, tracking, detached, worktrees }))
}
