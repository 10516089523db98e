//! What is asked for, and how it becomes a wait.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{anyhow, bail, ensure};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::domain::awaiting::handle::{self, Flaw, Handle};
use crate::domain::awaiting::{Condition, NamedBranch, Wait};
use crate::domain::board::limits;
use crate::domain::finding::Finding;
use crate::domain::note::Note;
use crate::domain::policy::{Policy, is_ref_name};
use crate::domain::repair::Action;
use crate::domain::rules::cannot_await;
use crate::domain::{text, time};
use crate::host::{clock, handles};
use crate::verbs::Surface;
use crate::verbs::shared::arguments;
use crate::verbs::shared::collisions::{id_of_unrecorded_branch, look};
use crate::verbs::shared::workspace::Workspace;

/// Block until a branch is green or has landed, the trunk moves, a path is free, a task has ended or it is your turn to land
///
/// One condition for each call. Exits with 0 when it is met, 1 when it is refused and 124 for "not yet", which
/// gives a handle to resume with. It changes nothing and holds nobody up.
#[derive(Debug, Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[command(group = clap::ArgGroup::new("condition").required(true))]
pub struct Await {
    /// Until this branch's tip has a receipt from `finish` and a clean worktree, or is seen to land
    #[arg(long, value_name = "BRANCH", group = "condition")]
    pub green: Option<String>,
    /// Until this branch's own work is on the trunk: merged, squashed or rebased. It also takes the id of a piece of work
    #[arg(long, value_name = "BRANCH", group = "condition")]
    pub landed: Option<String>,
    /// Until the local or the remote trunk differs from where it stood when the wait began
    #[arg(long, group = "condition")]
    pub trunk_moved: bool,
    /// Until no other live session claims this path
    #[arg(long, value_name = "PATH", group = "condition")]
    pub free: Option<PathBuf>,
    /// Until this task or workplan is done, cancelled, finished or archived on the trunk
    #[arg(long, value_name = "ID", group = "condition")]
    pub task: Option<String>,
    /// Until nothing that collides with this checkout's work lands before it
    #[arg(long, group = "condition")]
    pub turn: bool,
    /// Go on with the wait that gave this handle, missing nothing that happened meanwhile
    #[arg(long, value_name = "HANDLE", group = "condition")]
    pub resume: Option<String>,
    #[arg(long, value_name = "TIME", value_parser = Timeout::parse, allow_hyphen_values = true, help = timeout_help())]
    #[schemars(description = timeout_help())]
    pub timeout: Option<Timeout>,
}

fn timeout_help() -> String {
    let defaults = Policy::default().awaiting;
    format!(
        "Seconds, or a duration such as 5m; 0 checks once. Unless the policy says otherwise: {}, and at most {} over MCP",
        time::exact(defaults.timeout),
        time::exact(defaults.mcp_timeout)
    )
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "a number of seconds, or a duration such as \"5m\"")]
#[schemars(inline)]
pub enum Timeout {
    Seconds(f64),
    Words(String),
}

impl Timeout {
    fn parse(typed: &str) -> Result<Self, String> {
        time::parse_seconds_or_duration(typed).map(|_| Self::Words(typed.to_owned()))
    }

    fn duration(&self) -> Result<Duration, String> {
        match self {
            Self::Seconds(seconds) => time::parse_seconds_or_duration(&seconds.to_string()),
            Self::Words(words) => time::parse_seconds_or_duration(words),
        }
    }
}

/// The wait to begin, or to go on with under its handle, or why that handle is refused.
type Opening = Result<(Wait, Option<Handle>), Box<Finding>>;

impl Await {
    /// How long this call may block.
    pub(super) fn patience(&self, workspace: &mut Workspace) -> anyhow::Result<Duration> {
        let asked =
            self.timeout.as_ref().map(Timeout::duration).transpose().map_err(|cause| anyhow!(cause))?;
        let (policy, is_mcp) = (&workspace.policy.awaiting, workspace.call.surface == Surface::Mcp);
        Ok(match asked {
            Some(asked) if is_mcp && asked > policy.mcp_timeout => {
                workspace.notes.push(Note::McpLimit(policy.mcp_timeout));
                policy.mcp_timeout
            }
            Some(asked) => asked,
            None if is_mcp => policy.mcp_timeout,
            None => policy.timeout,
        })
    }

    pub(super) fn wait(&self, workspace: &Workspace) -> anyhow::Result<Opening> {
        let named = [&self.green, &self.landed, &self.task, &self.resume].into_iter().flatten().count();
        ensure!(
            named + usize::from(self.trunk_moved) + usize::from(self.turn) + usize::from(self.free.is_some())
                == 1,
            "give exactly one of green, landed, trunk_moved, free, task, turn and resume"
        );
        let condition = match self {
            Self { resume: Some(typed), .. } => return Ok(resumed(workspace, typed)),
            Self { green: Some(typed), .. } => Condition::Green(branch(workspace, typed)?),
            Self { landed: Some(typed), .. } => Condition::Landed(branch_or_work(workspace, typed)?),
            Self { task: Some(id), .. } => Condition::Task(arguments::words("the id", id, limits::INTENT)?),
            Self { free: Some(typed), .. } => Condition::Free {
                path: arguments::path(workspace.repo, typed)?,
                waiter: workspace.view.worker.id.clone(),
            },
            Self { turn: true, .. } => {
                ensure!(
                    workspace.policy.collisions.enabled,
                    "there is no landing order while `enabled` is false under [collisions] in policy.toml"
                );
                Condition::Turn(look::own_key(workspace))
            }
            _ => Condition::TrunkMoved,
        };
        Ok(Ok((Wait::new(condition), None)))
    }
}

/// The id of a branch that has no record stands for that branch. Any other id is looked up on the board at each look.
fn branch_or_work(workspace: &Workspace, typed: &str) -> anyhow::Result<NamedBranch> {
    if let Some(remote) = workspace.remotes.trunk.remote() {
        let mut names = workspace.remotes.refs()?.heads.into_keys();
        if let Some(name) = names.find(|name| id_of_unrecorded_branch(name).as_str() == typed.trim()) {
            return Ok(NamedBranch { name, remote: Some(remote.to_owned()) });
        }
    }
    branch(workspace, typed)
}

fn branch(workspace: &Workspace, typed: &str) -> anyhow::Result<NamedBranch> {
    let typed = typed.trim();
    // `git branch --all` prints the last of these.
    let prefixes = ["refs/heads/", "refs/remotes/", "remotes/"];
    let name = match prefixes.iter().find_map(|prefix| typed.strip_prefix(prefix)) {
        Some(name) if workspace.repo.branch_tip(&typed.into())?.is_none() => name,
        _ => typed,
    };
    if !is_ref_name(name) || name.len() > limits::PATH_BYTES || name == "HEAD" {
        bail!("{} is not the name of a branch", text::quoted(typed, 80));
    }
    let remote = workspace.remotes.trunk.remote();
    let on_remote = remote.and_then(|remote| name.strip_prefix(remote)?.strip_prefix('/'));
    Ok(match on_remote {
        Some(short) if workspace.repo.branch_tip(&name.into())?.is_none() => {
            NamedBranch { name: short.into(), remote: remote.map(str::to_owned) }
        }
        _ => NamedBranch { name: name.into(), remote: None },
    })
}

fn resumed(workspace: &Workspace, typed: &str) -> Opening {
    let state = &workspace.repo.state;
    let refusal = |flaw, meant| Box::new(cannot_await::handle(typed, flaw, meant));
    let handle = Handle::parse(typed).map_err(|flaw| {
        let typed = text::clean(typed, 40).to_lowercase();
        let near =
            handles::all(state).into_iter().find(|kept| strsim::damerau_levenshtein(kept, &typed) == 1);
        refusal(flaw, near.map(|handle| Action::AwaitResume { handle }))
    })?;
    match handles::read(state, handle) {
        _ if !handle.is_of(&workspace.remotes.clone) => Err(refusal(Flaw::Foreign, None)),
        None => Err(refusal(Flaw::Unknown, None)),
        Some(paused) if time::since(clock::now(), paused.at) > handle::LIFE => {
            Err(refusal(Flaw::Expired, Some(paused.wait.condition.afresh())))
        }
        Some(paused) => Ok((paused.wait, Some(handle))),
    }
}
