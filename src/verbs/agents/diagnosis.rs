//! Whether the agents that are set up in this worktree would reach us.

use schemars::JsonSchema;
use serde::Serialize;

use super::{files, has_configured_hooks};
use crate::domain::agents::settings::{Entry, File};
use crate::domain::agents::{Agent, Hook};
use crate::domain::finding::Finding;
use crate::domain::note::Note;
use crate::domain::repair::Action;
use crate::domain::rules::agent_broken;
use crate::domain::text;
use crate::host::agents::{self, Settings};
use crate::host::git::Repo;
use crate::host::hooks::{self, configured};
use crate::verbs::Call;

#[derive(Debug, Serialize, JsonSchema)]
pub struct AgentHealth {
    pub agent: Agent,
    /// The start and edit hooks and the MCP server are registered and on, and the program that they name answers.
    pub ok: bool,
    /// False if its shell keeps git from running our hooks.
    pub runs_git_hooks: bool,
    /// Whether the project's settings let it call the tools without asking; null if that is not known.
    pub headless: Option<bool>,
    /// The command that would let it.
    #[serde(skip)]
    pub to_permit: String,
}

pub fn diagnose(call: &Call, findings: &mut Vec<Finding>) -> anyhow::Result<Vec<AgentHealth>> {
    let (repo, mut healths) = (call.repo()?, Vec::new());
    for agent in Agent::ALL.into_iter().filter(|&agent| is_set_up(repo, agent)) {
        let in_file = |file: File| match missing(repo, &file) {
            Ok(entries) if entries.is_empty() => {
                let is_outdated = read(repo, file.name).is_some_and(|text| file.is_outdated(&text));
                is_outdated.then(|| agent_broken::outdated(agent, file.name))
            }
            Ok(entries) => Some(agent_broken::incomplete(agent, file.name, &entries)),
            Err(cause) => Some(agent_broken::unreadable(agent, file.name, &text::clean(&cause, 300))),
        };
        let found: Vec<Finding> = files_in_use(repo, agent)
            .into_iter()
            .filter_map(in_file)
            .chain(obstacles(repo, agent)?)
            .collect();
        let ok = !found.iter().any(Finding::refuses);
        healths.push(AgentHealth {
            agent,
            ok,
            runs_git_hooks: runs_git_hooks(repo, agent)?,
            headless: agent.permission().and_then(|file| Some(missing(repo, &file).ok()?.is_empty())),
            to_permit: call.command(&Action::InstallHeadless(agent)),
        });
        findings.extend(found);
    }
    Ok(healths)
}

/// Returns the agent's untracked settings if they have entries of ours, and else its shared ones.
fn files_in_use(repo: &Repo, agent: Agent) -> Vec<File> {
    let untracked: Vec<File> = agent
        .files()
        .into_iter()
        .filter_map(File::untracked)
        .filter(|file| has_entries(repo, file))
        .collect();
    if untracked.is_empty() { files(repo, agent) } else { untracked }
}

fn read(repo: &Repo, name: &str) -> Option<String> {
    Settings::read(repo, name).ok()?.text
}

fn missing(repo: &Repo, file: &File) -> Result<Vec<Entry>, String> {
    file.missing(&Settings::read(repo, file.name)?.text.unwrap_or_default())
}

/// Whether any entry of ours is in `file`, or may be because it cannot be understood.
fn has_entries(repo: &Repo, file: &File) -> bool {
    read(repo, file.name).is_some_and(|text| {
        text.contains("majordomus") && !file.missing(&text).is_ok_and(|missing| missing == file.entries)
    })
}

/// Whether any entry of ours is in the agent's file of hooks.
pub fn has_hooks(repo: &Repo, agent: Agent) -> bool {
    files_in_use(repo, agent).first().is_some_and(|file| has_entries(repo, file))
}

pub fn has_hook(repo: &Repo, agent: Agent, hook: Hook) -> bool {
    let is_in = |file: &File| missing(repo, file).is_ok_and(|missing| !missing.contains(&Entry::Hook(hook)));
    files_in_use(repo, agent).first().is_some_and(is_in)
}

/// Whether the agent has any entry of ours. The server's entry in `.mcp.json` alone counts for Claude Code.
pub fn is_set_up(repo: &Repo, agent: Agent) -> bool {
    let is_server_its_own = match agent {
        Agent::Copilot => false,
        Agent::Claude => !has_hooks(repo, Agent::Copilot),
        _ => true,
    };
    has_hooks(repo, agent) || is_server_its_own && agent.files().iter().any(|file| has_entries(repo, file))
}

fn runs_git_hooks(repo: &Repo, agent: Agent) -> anyhow::Result<bool> {
    Ok(!agent.hides_hook_files() || has_configured_hooks(repo)?)
}

/// What keeps entries that are in place from working.
pub fn obstacles(repo: &Repo, agent: Agent) -> anyhow::Result<Vec<Finding>> {
    let files: Vec<_> =
        agent.switch_files().iter().filter_map(|&name| Some((name, read(repo, name)?))).collect();
    let thrown = agent.switched_off(&files).into_iter();
    let mut findings: Vec<Finding> =
        thrown.map(|(file, key)| agent_broken::switched_off(agent, file, &key)).collect();
    if !agents::program_answers(agent) {
        let program = hooks::program()?;
        findings
            .push(agent_broken::unreachable(agent, &program.parent().unwrap_or(&program).to_string_lossy()));
    }
    if !runs_git_hooks(repo, agent)? {
        findings.push(agent_broken::ungated(agent, configured::are_supported(repo)?));
    }
    Ok(findings)
}

/// Says so if the MCP client of this name was started where it does not find our hooks.
pub fn unhooked_note(repo: &Repo, client: &str) -> Option<Note> {
    let agent = Agent::bound_to_its_folder(client).filter(|_| !repo.folder.is_top())?;
    let file = agent.files().into_iter().next()?;
    let has_hooks = |name: &str| {
        let missing = read(repo, name).and_then(|text| file.missing(&text).ok());
        missing.is_some_and(|missing| !missing.contains(&Entry::Hook(Hook::Edit)))
    };
    let is_unhooked = has_hooks(file.name) && !has_hooks(&format!("{}/{}", repo.folder.as_str(), file.name));
    is_unhooked.then(|| Note::StartedInSubfolder(agent, repo.folder.clone(), file.name))
}
