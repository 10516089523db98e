//! The verbs' side of the logbook.

use super::workspace::Workspace;
use crate::domain::awaiting::retry::RECORDED;
use crate::domain::board::view::SessionView;
use crate::host::logbook::{self, Entry};
use crate::verbs::{Call, Surface};

/// `None` for what is not recorded. A hook never is: it has no time to spare.
pub fn begin(call: &Call, verb: &str) -> Option<Entry> {
    let is_recorded = call.surface != Surface::Hook && RECORDED.contains(&verb);
    (is_recorded && call.policy().ok()?.awaiting.logbook).then(|| logbook::begin(call.repo().ok()?, verb))?
}

impl Workspace<'_> {
    /// The board's sessions, with what this clone's are in the middle of.
    pub fn session_views(&self) -> Vec<SessionView> {
        let mut views = self.view.board.session_views(&self.view.worker.id, &self.view.terms);
        let runs = if self.policy.awaiting.logbook { logbook::running(&self.repo.state) } else { Vec::new() };
        for run in runs {
            // A worker's open session comes before its records.
            if let Some(view) = views.iter_mut().find(|view| view.id == run.session) {
                view.running.get_or_insert(run.verb);
            }
        }
        views
    }
}
