//! `install --agent` and `uninstall --agent`. No file is written until all have been understood.

use std::collections::BTreeSet;

use anyhow::{anyhow, ensure};

use super::diagnosis;
use crate::domain::agents::Agent;
use crate::domain::agents::settings::{Entry, File};
use crate::domain::note::Note;
use crate::domain::repair::Action;
use crate::domain::text;
use crate::host::agents::{Original, Settings};
use crate::host::git::Repo;
use crate::host::{self, hooks};
use crate::verbs::shared::installation::{
    Installed, InstalledSettings, Uninstalled, exclusively, without_own_edits,
};
use crate::verbs::{Call, Report};

struct Planned {
    file: File,
    settings: Settings,
    /// `None` if there is to be no file.
    text: Option<String>,
}

impl Planned {
    fn changes(&self) -> bool {
        self.text != self.settings.text
    }
}

fn plan(
    repo: &Repo,
    files: impl Iterator<Item = File>,
    edit: impl Fn(&File, &Settings) -> Result<Option<String>, String>,
) -> anyhow::Result<Vec<Planned>> {
    let mut plans: Vec<Planned> = Vec::new();
    for file in files {
        let name = file.name;
        let planned = Settings::read(repo, name).and_then(|mut settings| {
            // People link one agent's file to another's.
            if let Some(earlier) = plans.iter().rfind(|plan| plan.settings.is_same_file(&settings)) {
                settings.text.clone_from(&earlier.text);
            }
            Ok(Planned { text: edit(&file, &settings)?, file, settings })
        });
        plans.push(planned.map_err(|cause| {
            anyhow!("cannot edit {name}, so nothing was changed: {}", text::clean(&cause, 300))
        })?);
    }
    Ok(plans)
}

/// What `uninstall` should give back, unless taking our entries out does that by itself.
fn original(repo: &Repo, plan: &Planned) -> Option<String> {
    let (file, before, after) = (&plan.file, plan.settings.text.as_ref()?, plan.text.as_ref()?);
    let missing = file.missing(before).ok()?;
    let is_first = file.entries.iter().all(|entry| *entry == Entry::Permission || missing.contains(entry));
    let original = if is_first { before.clone() } else { Original::recall(repo, &plan.settings, before)? };
    let undone = file.clone().permitting().remove(after).unwrap_or_default();
    (undone != original || undone.is_empty()).then_some(original)
}

pub fn install(call: &Call, agents: BTreeSet<Agent>, headless: bool) -> anyhow::Result<Report<Installed>> {
    let repo = call.repo()?;
    for agent in agents.iter().filter(|_| headless) {
        ensure!(
            agent.permission().is_some(),
            "--headless knows no permission for {}, so nothing was changed",
            agent.title()
        );
    }
    let files = agents.iter().flat_map(|&agent| super::files(repo, agent));
    let files = files.map(|file| if headless { file.permitting() } else { file });
    let is_personal = host::policy::is_personal(repo)?;
    let files = if is_personal { untracked(repo, &agents, files)? } else { files.collect() };
    let places: Vec<_> = files.iter().map(|file: &File| repo.top.join(file.name)).collect();
    let edited = hooks::unstaged(repo, &places)?.into_iter().collect();
    let plans = exclusively(repo, || {
        let plans = plan(repo, files.into_iter(), |file, settings| {
            file.add(settings.text.as_deref().unwrap_or_default()).map(Some)
        })?;
        for plan in plans.iter().filter(|plan| plan.changes()) {
            if let (Some(original), Some(after)) = (original(repo, plan), &plan.text) {
                Original::keep(repo, &plan.settings, &original, after)?;
            }
            plan.settings.write(plan.text.as_deref())?;
        }
        Ok(plans)
    })?;
    let changed = || plans.iter().filter(|plan| plan.changes()).map(|plan| &plan.file);
    let newly: BTreeSet<Agent> = changed().map(|file| file.agent).collect();
    let mut notes: Vec<Note> = newly.iter().map(|agent| Note::Consent(*agent)).collect();
    notes.extend(agents.iter().filter(|_| headless).map(|&agent| Note::Permitted(agent)));
    notes.extend(is_personal.then_some(Note::PersonalServer));
    let written: Vec<_> = changed().map(|file| repo.top.join(file.name)).collect();
    let to_commit = without_own_edits(hooks::unstaged(repo, &written)?, &edited, &mut notes);
    if !to_commit.is_empty() {
        notes.push(Note::CommitFiles(to_commit.clone()));
    }
    if host::policy::load(repo)?.is_none() {
        notes.push(Note::SilentUntilPolicy(call.repair(Action::Init)));
    } else if !hooks::seem_installed(repo) {
        notes.push(Note::NoGitHooks(call.repair(Action::Install)));
    }
    let mut findings = Vec::new();
    for agent in agents {
        findings
            .extend(diagnosis::obstacles(repo, agent)?.into_iter().map(|finding| finding.lenient_if(true)));
    }
    let installed = plans.iter().map(|plan| InstalledSettings {
        agent: plan.file.agent,
        file: plan.file.name,
        entries: plan.file.entries.iter().map(|&entry| Entry::describe(&[entry])).collect(),
        summary: Entry::describe(&plan.file.entries),
        changed: plan.changes(),
    });
    Ok(Report::new(Installed { hooks: Vec::new(), agents: installed.collect(), to_commit })
        .notes(notes)
        .findings(findings))
}

/// The files that `agent` gives up. The server's entry stays if an agent that is not `leaving` needs it.
fn files_to_clear(repo: &Repo, agent: Agent, leaving: &BTreeSet<Agent>) -> Vec<File> {
    let mut files = agent.files();
    if agent
        .shares_server_with()
        .is_some_and(|other| !leaving.contains(&other) && diagnosis::has_hooks(repo, other))
    {
        files.retain(|file| !file.entries.contains(&Entry::Server));
    }
    files.extend(agent.second_server_file());
    files
}

/// Returns the untracked counterparts of `files`, and has git ignore them.
fn untracked(
    repo: &Repo,
    agents: &BTreeSet<Agent>,
    files: impl Iterator<Item = File>,
) -> anyhow::Result<Vec<File>> {
    let files: Vec<File> = files.filter_map(File::untracked).collect();
    for agent in agents {
        ensure!(
            files.iter().any(|file| file.agent == *agent),
            "nothing was changed: {} has no untracked project settings; add majordomus to your own settings for it",
            agent.title()
        );
    }
    for file in &files {
        host::agents::exclude(repo, file.name)?;
    }
    Ok(files)
}

pub fn uninstall(call: &Call, agents: BTreeSet<Agent>) -> anyhow::Result<Report<Uninstalled>> {
    let repo = call.repo()?;
    let without_us = |file: &File, settings: &Settings| {
        let Some(before) = &settings.text else { return Ok(None) };
        Ok(match file.remove(before)? {
            same if same == *before => Some(same),
            rest => Original::recall(repo, settings, before).or(Some(rest).filter(|rest| !rest.is_empty())),
        })
    };
    exclusively(repo, || {
        let mut removed = Vec::new();
        // Last in, first out, for the sake of agents that share a file.
        let files =
            agents.iter().flat_map(|&agent| files_to_clear(repo, agent, &agents)).map(File::permitting);
        let files = files.flat_map(|file| file.clone().untracked().into_iter().chain([file])).rev();
        for plan in plan(repo, files, without_us)?.into_iter().filter(Planned::changes) {
            plan.settings.write(plan.text.as_deref())?;
            Original::forget(repo, &plan.settings);
            removed.insert(0, plan.file.name.to_owned());
        }
        Ok(Report::new(Uninstalled { removed }))
    })
}

/// For a plain `uninstall`, which leaves the shared settings alone.
pub fn remaining_notes(call: &Call, repo: &Repo) -> Vec<Note> {
    let remaining = Agent::ALL.into_iter().filter(|&agent| diagnosis::is_set_up(repo, agent));
    remaining.map(|agent| Note::AgentRemains(agent, call.repair(Action::UninstallAgent(agent)))).collect()
}
