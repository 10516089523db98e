//! A refusal is worth nothing if its repair cannot be recorded, so that is made sure of before one is given.

use std::time::Duration;

use super::judge::Verdict;
use super::workspace::Workspace;
use super::writing::Written;
use crate::domain::board::Edit;
use crate::domain::rules::{identifier_unannounced, not_announced};

impl Workspace<'_> {
    /// Hears a change, and hears it again if a refusal meets state or a board that cannot be written.
    pub fn judge_fairly(
        &mut self,
        patience: Duration,
        judge: impl Fn(&Workspace) -> anyhow::Result<Verdict>,
    ) -> anyhow::Result<Verdict> {
        let verdict = judge(self)?;
        let refusals: Vec<&str> =
            verdict.findings.iter().filter(|finding| finding.refuses()).map(|finding| finding.rule).collect();
        if refusals.is_empty() {
            return Ok(verdict);
        }
        if let Err(fault) = self.repo.state.probe() {
            self.distrust_state(&fault)?;
            return judge(self);
        }
        let needs_a_write = [not_announced::RULE.name, identifier_unannounced::RULE.name]
            .iter()
            .any(|rule| refusals.contains(rule));
        // Only a real write shows whether this clone may push, and one is enough.
        let is_untried = self.remotes.board_remote().is_some() && !self.view.has_written;
        if needs_a_write && is_untried && self.governed {
            self.probe_board(patience)?;
            if !self.view.is_usable() {
                return judge(self);
            }
        }
        Ok(verdict)
    }

    /// Whether a write that says nothing reaches the board in time.
    pub fn probe_board(&mut self, patience: Duration) -> anyhow::Result<bool> {
        let notes = self.notes.len();
        let written = self.write_within(patience, Edit::Probe, self.session_update(None, false))?;
        self.notes.truncate(notes);
        Ok(matches!(written, Written::Done { published: true, .. }))
    }
}
