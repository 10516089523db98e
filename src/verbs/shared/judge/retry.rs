//! A refusal costs a worker more than a round trip, so its grounds are checked before it is given.

use std::time::Duration;

use crate::domain::board::Edit;
use crate::domain::finding::{Finding, Trait};
use crate::verbs::shared::judge::Verdict;
use crate::verbs::shared::session::close;
use crate::verbs::shared::session::write::{self, Written};
use crate::verbs::shared::workspace::Workspace;

/// Runs `judge`, and runs it once more if it refuses on grounds that turn out to have changed.
pub fn judge_with_retry(
    workspace: &mut Workspace,
    patience: Duration,
    judge: impl Fn(&Workspace) -> anyhow::Result<Verdict>,
) -> anyhow::Result<Verdict> {
    let verdict = judge(workspace)?;
    let refusals: Vec<Finding> =
        verdict.findings.iter().filter(|finding| finding.refuses()).cloned().collect();
    if !refusals.is_empty() && may_have_changed(workspace, &refusals, patience)? {
        judge(workspace)
    } else {
        Ok(verdict)
    }
}

/// Checks that the repairs of `refusals` could be recorded, and that their holders still hold.
fn may_have_changed(
    workspace: &mut Workspace,
    refusals: &[Finding],
    patience: Duration,
) -> anyhow::Result<bool> {
    if let Err(fault) = workspace.repo.state.probe() {
        workspace.distrust_state(&fault)?;
        return Ok(true);
    }
    let mut may_have_changed = false;
    // Only a real write shows whether this clone may push, and one is enough.
    let is_untried = workspace.remotes.board_remote().is_some() && !workspace.view.has_written;
    if is_untried && workspace.governed && refusals.iter().any(|finding| finding.is(Trait::RepairWrites)) {
        probe_board(workspace, patience)?;
        may_have_changed = !workspace.view.is_usable();
    }
    // A holder may have let go since the last answer, and the board may have heard of a branch that is being squashed.
    if refusals.iter().any(|finding| finding.is(Trait::MayBeStale)) || workspace.repo.is_squashing() {
        if workspace.answer.is_none() && workspace.view.answer.observed().is_some() {
            workspace.ask(patience, None)?;
            may_have_changed = true;
        }
        may_have_changed |= close::end_work_of_holders(workspace, refusals)?;
    }
    Ok(may_have_changed)
}

/// Returns whether a write that says nothing reaches the board in time.
pub fn probe_board(workspace: &mut Workspace, patience: Duration) -> anyhow::Result<bool> {
    let notes = workspace.notes.len();
    let written = write::submit_within(workspace, patience, Edit::Probe, &Default::default())?;
    workspace.notes.truncate(notes);
    Ok(matches!(written, Written::Done { published: true, .. }))
}
