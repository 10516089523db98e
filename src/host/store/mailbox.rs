//! How a waiting caller hands in an operation and gets its outcome, with no lock and without reading the ledger.
//! So a hundred callers cost a hundred small files, not a hundred rewrites of the ledger.

use serde::{Deserialize, Serialize};

use crate::domain::board::Outcome;
use crate::domain::board::earlier::OldOp;
use crate::domain::board::ledger::Ledger;
use crate::domain::board::publish::Submission;
use crate::domain::time::HOUR;
use crate::host::Result;
use crate::host::remote::Remotes;
use crate::host::state::Stored;

impl Stored for Submission {
    const VERSION: u32 = 2;
}

/// `None` says that the publisher has given up for now.
#[derive(Serialize, Deserialize)]
pub struct Delivery(pub Option<Outcome>);

impl Stored for Delivery {
    const VERSION: u32 = 1;
}

impl Remotes<'_> {
    fn inbox(&self) -> String {
        format!("inbox-{}", self.ledger_key())
    }

    pub(super) fn hand_in(&self, id: &str, submission: &Submission) -> Result<()> {
        self.repo.state.write(format!("{}/{id}", self.inbox()), submission)
    }

    /// The ids of the operations that the ledger has yet to take in.
    pub fn handed_in(&self) -> Vec<String> {
        self.repo.state.list(&self.inbox())
    }

    /// Returns the submissions with these `ids`, oldest first. `ledger` is needed for one of an earlier release.
    pub(super) fn read_handed_in(&self, ids: &[String], ledger: &Ledger) -> Vec<Submission> {
        let state = &self.repo.state;
        let read = |file: String| {
            state
                .read(&file)
                .or_else(|| state.read_earlier::<OldOp>(&file, 1..=1)?.submission(&ledger.details).ok())
        };
        let mut submissions: Vec<Submission> =
            ids.iter().filter_map(|id| read(format!("{}/{id}", self.inbox()))).collect();
        submissions.sort_by_key(|submission| submission.op.as_ref().map(|op| op.at));
        submissions
    }

    pub(super) fn clear_handed_in(&self, ids: &[String]) {
        ids.iter().for_each(|id| self.repo.state.remove(&format!("{}/{id}", self.inbox())));
    }

    /// A caller whose delivery cannot be written runs out of time, and is told to ask again.
    pub(super) fn deliver(&self, deliveries: Vec<(String, Delivery)>) {
        if !deliveries.is_empty() {
            self.repo.state.sweep("outbox", HOUR, |_| true);
        }
        for (id, delivery) in deliveries {
            let _ = self.repo.state.write(format!("outbox/{id}"), &delivery);
        }
    }

    pub(super) fn pick_up(&self, id: &str) -> Option<Delivery> {
        let name = format!("outbox/{id}");
        self.repo.state.read(&name).inspect(|_| self.repo.state.remove(&name))
    }
}
