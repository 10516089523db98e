//! Observations through REST. Every request is conditional, so a round in which nothing changed is free.

mod checks;
mod tags;

use serde::{Deserialize, Serialize};

use crate::domain::forge::ForgeKind;
use crate::domain::forge::identity::{Awaited, Goal};
use crate::domain::forge::observation::Observation;
use crate::host::forge::client::Client;
use crate::host::forge::listing::Paging;
use crate::host::forge::{ForgeResult, pulls, runs};

pub struct Rest {
    paging: Paging,
    /// Rounds in a row in which a failed check could not be traced to its workflow run.
    untraced: u32,
}

#[derive(Serialize, Deserialize)]
struct Comparison {
    status: String,
}

impl Rest {
    pub fn new(page_size: u8) -> Self {
        Self { paging: Paging { forge: ForgeKind::GitHub, size: page_size }, untraced: 0 }
    }

    pub fn observe(&mut self, client: &mut Client, awaited: &Awaited) -> ForgeResult<Observation> {
        let paging = self.paging;
        match &awaited.goal {
            Goal::Run { id } => runs::single(client, *id).map(Observation::Run),
            Goal::Tag { name, assets } => self.tag(client, name, !assets.is_empty()).map(Observation::Tag),
            Goal::Merge { pr } => pulls::pull(client, *pr).map(Observation::Pull),
            Goal::Checks { pr, names, runs: which } => {
                let checks = |client: &mut Client, head: &str| self.checks(client, head, names);
                let census = which.map(|which| {
                    move |client: &mut Client, head: &str| {
                        let listed = checks::runs_of(client, paging, head)?;
                        runs::census(client, paging, listed, which, awaited.own_run)
                    }
                });
                pulls::with_results(client, awaited, *pr, (!names.is_empty()).then_some(checks), census)
            }
        }
    }

    pub fn is_ancestor(client: &mut Client, older: &str, newer: &str) -> ForgeResult<bool> {
        let comparison = client.one::<Comparison>(&format!("/compare/{older}...{newer}?per_page=1"))?;
        Ok(comparison.is_some_and(|comparison| comparison.status == "ahead"))
    }
}
