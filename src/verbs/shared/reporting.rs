//! The last step of every verb that has observed a checkout.

use crate::domain::finding::{Finding, Trait};
use crate::domain::rules::policy_invalid;
use crate::verbs::shared::news;
use crate::verbs::shared::workspace::Workspace;
use crate::verbs::{Report, Surface};

impl Workspace<'_> {
    /// Gives the findings their levels, and adds the policy's mistakes and the session's news.
    pub fn report<D>(&mut self, data: D, mut findings: Vec<Finding>) -> Report<D> {
        if findings.iter().all(|finding| !finding.is(Trait::OfPolicy)) {
            let mut mistakes: Vec<Finding> =
                self.policy.mistakes.iter().map(policy_invalid::finding).collect();
            // A mistake in the policy shows at every commit, so a hook gives it one line.
            if self.call.surface == Surface::Hook {
                mistakes.truncate(1);
                mistakes.iter_mut().for_each(|mistake| mistake.hints.clear());
            }
            findings.extend(mistakes.into_iter().map(|mistake| mistake.lenient_if(true)));
        }
        // A hook that has nothing else to say stays silent.
        if self.call.surface != Surface::Hook {
            self.notes.splice(0..0, self.scope_note());
        }
        self.notes.extend(news::for_command(self));
        self.notes.dedup();
        Report::new(data).findings(self.policy.enforce(findings)).notes(std::mem::take(&mut self.notes))
    }
}
