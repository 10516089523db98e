use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Deserialize;

use crate::domain::agents::Agent;
use crate::domain::hooks::settings::Invocation;
use crate::domain::hooks::{Event, Manager};
use crate::domain::note::Note;
use crate::host::git::Repo;
use crate::host::hooks::folder::{self, Change};
use crate::host::hooks::layout::{self, Layout, Zone};
use crate::host::hooks::site::Site;
use crate::host::hooks::{self, configured, managers, redirect, shown};
use crate::verbs::agents::setup;
use crate::verbs::hook::background;
use crate::verbs::install::{change_notes, commit_note};
use crate::verbs::shared::installation::{Uninstalled, exclusively, without_own_edits};
use crate::verbs::shared::session::leaving;
use crate::verbs::shared::workspace::Workspace;
use crate::verbs::{Call, Report, Verb};

/// Remove the hooks, put back what they chained, and withdraw this clone from the board
#[derive(Debug, Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Uninstall {
    /// Instead, take the hooks and the MCP server out of this coding agent's project settings; may be repeated
    #[arg(long = "agent", value_name = "NAME", value_delimiter = ',')]
    pub agents: Vec<Agent>,
}

impl Verb for Uninstall {
    const NAME: &'static str = "uninstall";
    type Data = Uninstalled;

    fn run(self, call: &Call) -> anyhow::Result<Report<Uninstalled>> {
        if !self.agents.is_empty() {
            return setup::uninstall(call, self.agents.into_iter().collect());
        }
        let repo = call.repo()?;
        let edited = hooks::edited(repo)?;
        let change = exclusively(repo, || remove_all(repo))?;
        let mut notes: Vec<Note> = change_notes(repo, &change).collect();
        let folder = Layout::read(repo)?.folder;
        for event in Event::ALL.into_iter().filter(|&event| Site::read(repo, &folder, event).names_us(event))
        {
            let hook = shown(repo, &folder.join(event.name()));
            notes.push(Note::StillReaches(hook));
        }
        let to_commit = without_own_edits(hooks::unstaged(repo, &change.files)?, &edited, &mut notes);
        notes.extend(commit_note(call, &to_commit));
        notes.extend(withdraw(call)?);
        notes.extend(setup::remaining_notes(call, repo));
        let mut removed: Vec<String> = change.files.iter().map(|file| shown(repo, file)).collect();
        removed.sort();
        removed.dedup();
        Ok(Report::new(Uninstalled { removed }).notes(notes))
    }
}

/// Takes this clone off the board and ends its jobs. Returns notes of what stays.
fn withdraw(call: &Call) -> anyhow::Result<Vec<Note>> {
    let workspace = &mut Workspace::remembered(call)?;
    if !workspace.policy.board.enabled || !leaving::has_entries(workspace) {
        return Ok(Vec::new());
    }
    leaving::leave_board(workspace)?;
    if let Err(fault) = background::settle(call) {
        workspace.notes.push(Note::NotWithdrawn("this clone's background jobs", fault.to_string()));
    }
    leaving::delete_footprints(workspace);
    Ok(std::mem::take(&mut workspace.notes))
}

/// Looks everywhere that we may have been, since the layout can have changed since `install`.
fn remove_all(repo: &Repo) -> anyhow::Result<Change> {
    let mut all = redirect::remove(repo)?;
    let (default, layout) = (repo.common_dir.join("hooks"), Layout::read(repo)?);
    for (folder, zone) in [(&default, layout::zone(repo, &default)), (&layout.folder, layout.zone(repo))] {
        if zone != Zone::Outside {
            all.extend(folder::clear(repo, folder)?);
        }
    }
    for event in Event::ALL {
        if configured::remove(repo, event)? {
            all.files.push(repo.common_dir.join("config"));
        }
        all.files.extend(unregister(repo, &layout.folder, event)?);
    }
    hooks::forget_program(repo)?;
    Ok(all)
}

/// Returns the managers' files that lost our lines.
fn unregister(repo: &Repo, folder: &Path, event: Event) -> anyhow::Result<Vec<PathBuf>> {
    let usual = [Manager::PreCommit, Manager::Prek, Manager::Lefthook];
    let mut settings =
        usual.map(|manager| managers::settings(repo, manager, &Invocation::default())).concat();
    let mut scripts = vec![repo.top.join(".husky").join(event.name())];
    match Site::read(repo, folder, event) {
        Site::Generated { settings: in_use, .. } => settings.extend(in_use),
        Site::Husky { script, .. } => scripts.push(script),
        _ => {}
    }
    let mut changed = Vec::new();
    for file in settings {
        if managers::unregister(repo, &file, event)? == Some(true) {
            changed.push(repo.top.join(file.name));
        }
    }
    for script in scripts {
        if managers::unregister_from_husky(repo, &script, event)? == Some(true) {
            changed.push(script);
        }
    }
    Ok(changed)
}
