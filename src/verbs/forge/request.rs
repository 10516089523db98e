//! The flags that say what is awaited, and their resolution against the checkout.

use std::collections::BTreeSet;

use anyhow::{Context, Result, anyhow, bail, ensure};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::domain::forge::ForgeKind;
use crate::domain::forge::identity::{Awaited, Identity, Kind};
use crate::domain::forge::repository::Repository;
use crate::domain::text::quoted;
use crate::domain::work::History;
use crate::host::forge::{Observer, gitea, github, locate};
use crate::verbs::Call;

/// Shorter than this, the start of a commit id could match by chance.
const SHORTEST_HEAD: usize = 7;

#[derive(Debug, clap::Args, Deserialize, JsonSchema)]
#[serde(rename = "Subject")]
pub struct ForgeArguments {
    /// What is awaited
    pub kind: Kind,
    /// The kind of server [default: git config majordomus.forge, else github]
    #[arg(long)]
    pub forge: Option<ForgeKind>,
    /// The repository [default: on GitHub, GH_REPO or gh's default; else the trunk's remote]
    #[arg(long, value_name = "[HOST/]OWNER/REPO")]
    pub repo: Option<String>,
    /// The expected commit: its id, whole or short, or a local revision such as HEAD
    #[arg(long, value_name = "COMMIT")]
    pub head: Option<String>,
    /// The pull request, for checks-terminal and pr-merged
    #[arg(long, value_name = "NUMBER")]
    pub pr: Option<u64>,
    /// For checks-terminal: require every Actions run and job of the head
    #[arg(long)]
    #[serde(default)]
    pub all_workflows: bool,
    /// With all workflows: ignore a run that a newer one of the same workflow and event replaced
    #[arg(long)]
    #[serde(default)]
    pub newest_runs: bool,
    /// For checks-terminal: a check or commit status to require; may be repeated
    #[arg(long = "check", value_name = "NAME")]
    #[serde(default)]
    pub checks: Vec<String>,
    /// The workflow run, for workflow-terminal
    #[arg(long, value_name = "ID")]
    pub run_id: Option<u64>,
    /// The tag, for tag-target and release-assets
    #[arg(long, value_name = "NAME")]
    pub tag: Option<String>,
    /// For release-assets: an asset to require; may be repeated
    #[arg(long = "asset", value_name = "NAME")]
    #[serde(default)]
    pub assets: Vec<String>,
    /// Items on each REST page, 1 to 100; lower it if the forge fails on large pages [default: 100]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub rest_page_size: Option<i64>,
    /// Exit 0 only for satisfied, 124 for timed-out and waiting, and 1 for any other result
    #[arg(long)]
    #[serde(skip)]
    pub exit_status: bool,
}

/// All that is needed to ask the forge.
pub struct Target {
    pub awaited: Awaited,
    pub forge: ForgeKind,
    pub host: String,
    /// As `--repo` would name it.
    pub repo_argument: String,
    pub observer: Observer,
}

impl ForgeArguments {
    /// As given, but for spaces, order and repeats.
    pub fn identity(&self) -> Identity {
        let names = |names: &[String]| {
            names.iter().map(|name| name.trim().to_owned()).collect::<BTreeSet<_>>().into_iter().collect()
        };
        let tag = self.tag.as_deref().map(str::trim);
        Identity {
            repo: self.repo.as_deref().and_then(Repository::parse).map(|repository| repository.to_string()),
            pr: self.pr,
            head: self.head.as_deref().map(str::trim).filter(|head| !head.is_empty()).map(str::to_owned),
            run_id: self.run_id,
            tag: tag.map(|tag| tag.strip_prefix("refs/tags/").unwrap_or(tag).to_owned()),
            checks: names(&self.checks),
            assets: names(&self.assets),
            all_workflows: self.all_workflows,
            newest_runs: self.newest_runs,
        }
    }

    /// Completes `identity`, without asking the forge. `None` for `wake-at`.
    pub fn resolve(&self, identity: &mut Identity, call: &Call) -> Result<Option<Target>> {
        let goal = identity.goal(self.kind).map_err(|cause| anyhow!(cause))?;
        let page_size = match self.rest_page_size.unwrap_or(100) {
            size @ 1..=100 => u8::try_from(size)?,
            size => bail!("--rest-page-size {size} is not between 1 and 100"),
        };
        let Some(goal) = goal else { return Ok(None) };
        ensure!(call.dir.is_dir(), "there is no folder {}", call.dir.display());
        let head = commit(identity.head.as_deref().unwrap_or_default(), call)?;
        identity.head = Some(head.clone());
        let config = locate::config(call.repo().ok(), &call.dir)?;
        let forge = self.forge.map_or_else(|| locate::configured_forge(&config), Ok)?;
        let repository = match forge {
            ForgeKind::GitHub => github::repository(self.repo.as_deref(), &config, || trunk_remote(call))?,
            ForgeKind::Gitea => gitea::repository(self.repo.as_deref(), &config, || trunk_remote(call))?,
        };
        identity.repo = Some(repository.to_string());
        ensure!(!call.offline, "{} has to ask {forge}, which --offline forbids", self.kind);

        let located = match forge {
            ForgeKind::GitHub => github::locate(repository, &call.cancel)?,
            ForgeKind::Gitea => gitea::locate(repository, &config)?,
        };
        Ok(Some(Target {
            awaited: Awaited { head, goal, own_run: located.own_run() },
            forge,
            host: located.access.host().to_owned(),
            repo_argument: located.argument,
            observer: Observer::new(located.access, located.repository, page_size, call.cancel.clone())?,
        }))
    }
}

/// The whole id where it can be known here, else the start of one for the forge to complete.
fn commit(head: &str, call: &Call) -> Result<String> {
    // Even a whole id is looked up, since it may be that of an annotated tag.
    if let Some(commit) = call.repo().ok().and_then(|repo| repo.commit(head).ok().flatten()) {
        return Ok(commit.into());
    }
    ensure!(
        (SHORTEST_HEAD..=64).contains(&head.len()) && head.bytes().all(|byte| byte.is_ascii_hexdigit()),
        "--head {} is neither a revision here nor a commit id of at least {SHORTEST_HEAD} digits",
        quoted(head, 80)
    );
    Ok(head.to_ascii_lowercase())
}

fn trunk_remote(call: &Call) -> Result<String> {
    let repo = call.repo().context("name the repository with --repo OWNER/REPO")?;
    match crate::host::remote::Remotes::new(repo, &call.policy()?)?.trunk.remote() {
        Some(remote) => Ok(remote.to_owned()),
        None => bail!("no remote says which repository is meant; name it with --repo OWNER/REPO"),
    }
}
