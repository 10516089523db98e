//! Gitea, through its REST API. It has no check runs, so its checks are the commit's statuses.

mod locate;
mod tags;

pub use locate::{locate, repository};
use serde::{Deserialize, Serialize};

use super::client::Client;
use super::listing::Paging;
use super::{Forge, ForgeResult, Trouble, pulls, runs};
use crate::domain::forge::ForgeKind;
use crate::domain::forge::checks::{self, Check, Status};
use crate::domain::forge::identity::{Awaited, Goal, Runs};
use crate::domain::forge::observation::{Observation, Run};

/// Gitea's default for the largest page. It cuts a larger one down without saying so.
const MAX_PAGE: u8 = 50;
/// Gitea stores any word as a state, so one that would pass on GitHub may mean nothing here.
const STATES: [&str; 6] = ["pending", "success", "error", "failure", "warning", "skipped"];

pub(super) struct Gitea {
    paging: Paging,
}

#[derive(Serialize, Deserialize)]
struct StatusReply {
    id: u64,
    context: String,
    status: String,
    created_at: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Comparison {
    total_commits: u64,
}

impl Forge for Gitea {
    fn observe(&mut self, client: &mut Client, awaited: &Awaited) -> ForgeResult<Observation> {
        let gitea = &*self;
        match &awaited.goal {
            Goal::Run { id } => runs::single(client, *id).map(Observation::Run),
            Goal::Tag { name, assets } => tags::tag(client, name, !assets.is_empty()).map(Observation::Tag),
            Goal::Merge { pr } => pulls::pull(client, *pr).map(Observation::Pull),
            Goal::Checks { pr, names, runs } => {
                let checks = |client: &mut Client, head: &str| gitea.checks(client, head);
                let census = runs.map(|which| {
                    move |client: &mut Client, head: &str| gitea.census(client, head, which, awaited.own_run)
                });
                pulls::with_results(client, awaited, *pr, (!names.is_empty()).then_some(checks), census)
            }
        }
    }

    /// A comparison only counts commits, and finds none in either direction between unrelated histories.
    fn is_ancestor(&self, client: &mut Client, older: &str, newer: &str) -> ForgeResult<bool> {
        let mut ahead = |base: &str, head: &str| {
            let path = format!("/compare/{base}...{head}?files=false&verification=false");
            Ok(client.one::<Comparison>(&path)?.map(|comparison| comparison.total_commits))
        };
        Ok(ahead(newer, older)? == Some(0) && ahead(older, newer)? > Some(0))
    }
}

impl Gitea {
    pub fn new(page_size: u8) -> Self {
        Self { paging: Paging { forge: ForgeKind::Gitea, size: page_size.min(MAX_PAGE) } }
    }

    fn checks(&self, client: &mut Client, head: &str) -> ForgeResult<Vec<Check>> {
        // The default order is by the second, and so arbitrary within one. Despite its name, this is newest first.
        let path = format!("/commits/{head}/statuses?sort=leastindex");
        let listed = self.paging.all::<Vec<StatusReply>>(client, "statuses", &path, |status| status.id)?;
        let mut listed = listed
            .ok_or_else(|| client.not_found(&format!("the list of statuses of {}", client.repository)))?;
        listed.sort_by_key(|status| std::cmp::Reverse(status.id));
        let statuses = listed.into_iter().map(|StatusReply { context, status, created_at, .. }| {
            let state = if STATES.contains(&&*status) { status } else { format!("unknown ({status})") };
            Status { context, state, created_at }
        });
        let mut checks = checks::latest(statuses.collect(), str::to_owned);
        checks.sort_by(|one, other| one.name.cmp(&other.name));
        Ok(checks)
    }

    fn census(
        &self,
        client: &mut Client,
        head: &str,
        which: Runs,
        own: Option<u64>,
    ) -> ForgeResult<Vec<Run>> {
        let listed = runs::of_commit(client, self.paging, head).map_err(|trouble| match trouble {
            Trouble::Fatal(cause) => Trouble::Fatal(format!(
                "{cause}. --all-workflows needs Gitea 1.25 and an administrator of the repository; others can name \
                 each job, like --check 'CI / test (push)'"
            )),
            passing => passing,
        })?;
        runs::census(client, self.paging, listed, which, own)
    }
}
