//! A refusal is worth nothing if its repair cannot be recorded, so that is made sure of before one is given.

use std::time::Duration;

use crate::domain::board::Edit;
use crate::domain::finding::Trait;
use crate::verbs::shared::judge::Verdict;
use crate::verbs::shared::session::write;
use crate::verbs::shared::session::write::Written;
use crate::verbs::shared::workspace::Workspace;

/// Hears a change, and hears it again if a refusal meets state or a board that cannot be written.
pub fn judge_with_retry(
    workspace: &mut Workspace,
    patience: Duration,
    judge: impl Fn(&Workspace) -> anyhow::Result<Verdict>,
) -> anyhow::Result<Verdict> {
    let verdict = judge(workspace)?;
    let refusals = || verdict.findings.iter().filter(|finding| finding.refuses());
    if refusals().next().is_none() {
        return Ok(verdict);
    }
    if let Err(fault) = workspace.repo.state.probe() {
        workspace.distrust_state(&fault)?;
        return judge(workspace);
    }
    let needs_a_write = refusals().any(|finding| finding.is(Trait::RepairWrites));
    // Only a real write shows whether this clone may push, and one is enough.
    let is_untried = workspace.remotes.board_remote().is_some() && !workspace.view.has_written;
    if needs_a_write && is_untried && workspace.governed {
        probe_board(workspace, patience)?;
        if !workspace.view.is_usable() {
            return judge(workspace);
        }
    }
    Ok(verdict)
}

/// Whether a write that says nothing reaches the board in time.
pub fn probe_board(workspace: &mut Workspace, patience: Duration) -> anyhow::Result<bool> {
    let notes = workspace.notes.len();
    let written = write::submit_within(
        workspace,
        patience,
        Edit::Probe,
        write::session_update(workspace, None, false),
    )?;
    workspace.notes.truncate(notes);
    Ok(matches!(written, Written::Done { published: true, .. }))
}
