use std::path::PathBuf;

use anyhow::{anyhow, bail};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Call, Report, Verb};
use crate::domain::board::{self, Edit, limits};
use crate::domain::finding::Finding;
use crate::domain::policy::series;
use crate::verbs::arguments;
use crate::verbs::position;
use crate::verbs::session::claim;
use crate::verbs::session::claim::Taken;
use crate::verbs::session::close;
use crate::verbs::session::write;
use crate::verbs::workspace::Workspace;

/// Add paths or identifiers to this session's claims
#[derive(Debug, Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Claim {
    /// Files or folders to claim
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// An identifier to reserve, such as adr:0007
    #[arg(long = "id", value_name = "SERIES:VALUE")]
    pub ids: Vec<String>,
    /// Reserve the next free identifier of this series
    #[arg(long, value_name = "SERIES")]
    pub next: Option<String>,
    /// Take the claims from whoever holds them, who is told this reason
    #[arg(long, value_name = "WHY")]
    pub take_over: Option<String>,
}

impl Verb for Claim {
    const NAME: &'static str = "claim";
    type Data = Taken;

    fn run(self, call: &Call) -> anyhow::Result<Report<Taken>> {
        let take_over = self
            .take_over
            .map(|why| arguments::words("the reason to take over", &why, limits::INTENT))
            .transpose()?;
        let workspace = &mut Workspace::remembered(call)?;
        let wanted = arguments::claims(workspace.repo, &workspace.policy, &self.paths, &self.ids)?;
        let series = self
            .next
            .map(|name| series::find(&name, &workspace.policy.identifiers).cloned())
            .transpose()
            .map_err(|cause| anyhow!(cause))?;
        if wanted.is_empty() && series.is_none() {
            bail!("name a path, --id SERIES:VALUE or --next SERIES");
        }
        close::catch_up(workspace)?;
        let position = position::of_checkout(workspace)?;
        let mut findings = claim::obstacles(workspace, &position, &wanted, None)?;
        if findings.iter().any(Finding::refuses) {
            return Ok(workspace.report(Taken::default(), findings));
        }
        let claim = board::Claim {
            wanted,
            next: series.map(|series| claim::next_in(workspace, &series)).transpose()?,
            take_over,
        };
        // A claim made on a new branch is for that branch, and must not go when the last one lands.
        let origin = workspace.origin();
        let update = write::session_update(workspace, Some(&position), origin.branch != origin.trunk_branch);
        let attempt = claim::attempt(workspace, claim, &update, Edit::Claim)?;
        findings.extend(attempt.findings);
        Ok(Report { not_yet: attempt.is_contested, ..workspace.report(attempt.taken, findings) })
    }
}
