//! A board that was deleted or rewound looks like one on which less is going on, until each clone has been back.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Board, Terms};
use crate::domain::time;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Loss {
    noticed: Timestamp,
    /// There is no board at all.
    is_vacant: bool,
    /// For each clone that has yet to put its entries back: its count of writes, and whose entries those were.
    absent: BTreeMap<String, (u64, BTreeSet<String>)>,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct LossView {
    /// Seconds since this clone noticed.
    pub age_s: u64,
    /// The sessions whose claims, work or asks it had seen there, and that have not put them back.
    pub missing: BTreeSet<String>,
}

impl Loss {
    /// What is missing once `new` has taken the place of `old`. `new` is `None` if the ref is not there.
    pub fn after(
        earlier: Option<Self>,
        old: Option<&Board>,
        new: Option<&Board>,
        own: &str,
        terms: &Terms,
    ) -> Option<Self> {
        let writes = |board: Option<&Board>, clone: &str| {
            board.and_then(|board| board.clones.get(clone)).map_or(0, |mark| mark.writes)
        };
        let went_back = |clone: &str| writes(new, clone) < writes(old, clone);
        let mut loss = earlier.filter(|loss| loss.view(terms.now).is_some());
        // The mark of a clone that has no live session may simply have been tidied away.
        let is_lost = |old: &&Board| {
            new.is_none()
                || old.sessions.iter().any(|session| terms.is_live(session) && went_back(&session.clone))
        };
        if let Some(board) = old.filter(is_lost) {
            let loss = loss.get_or_insert_default();
            loss.noticed = terms.now;
            let sessions = board
                .sessions
                .iter()
                .filter(|session| session.is_open())
                .map(|session| (&session.clone, &session.name));
            let work =
                board.work.iter().filter(|work| work.stage.is_live()).map(|work| (&work.clone, &work.by));
            let asks = board
                .items
                .iter()
                .filter(|item| item.answers.is_empty())
                .map(|item| (&item.clone, &item.from));
            for (clone, name) in
                sessions.chain(work).chain(asks).filter(|(clone, _)| *clone != own && went_back(clone))
            {
                let (_, names) =
                    loss.absent.entry(clone.to_string()).or_insert((writes(old, clone), BTreeSet::new()));
                names.insert(name.clone());
            }
        }
        let mut loss = Self { is_vacant: new.is_none(), ..loss? };
        loss.absent.retain(|clone, (had, _)| writes(new, clone) < *had);
        (loss.is_vacant || !loss.absent.is_empty()).then_some(loss)
    }

    /// A clone may never come back, so a loss is told for a day at most.
    pub fn view(&self, now: Timestamp) -> Option<LossView> {
        let age = time::since(now, self.noticed);
        let missing = self.absent.values().flat_map(|(_, names)| names).cloned().collect();
        (age < time::DAY).then_some(LossView { age_s: age.as_secs(), missing })
    }
}
