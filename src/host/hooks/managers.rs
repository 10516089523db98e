//! The files in which people tell a hook manager what to run. What a manager generates is never edited.

use std::fs;
use std::path::{Path, PathBuf};

use super::folder::remove_file;
use super::layout::{Zone, zone};
use super::{entries, is_taken, make_executable, read_bytes};
use crate::domain::hooks::settings::{Invocation, Settings};
use crate::domain::hooks::{Event, Manager, SWITCHES, husky};
use crate::domain::text;
use crate::host::git::Repo;
use crate::host::{Result, env, file_error, state};

/// This worktree's configuration for a manager that is started so, the main file first.
pub fn settings(repo: &Repo, manager: Manager, invocation: &Invocation) -> Vec<Settings> {
    let names = invocation.candidates(manager);
    let read = |name: String| {
        let bytes = read_bytes(&repo.top.join(&name))?;
        let text = String::from_utf8(bytes).unwrap_or_else(|other| text::decode(other.as_bytes()).text);
        Some(Settings { manager, name, text })
    };
    names.into_iter().filter_map(read).take(if manager == Manager::Lefthook { 2 } else { 1 }).collect()
}

/// Where people keep their scripts, if `folder` is husky's: its generated `_`, or before version 9 `.husky` itself.
pub fn husky_scripts(folder: &Path) -> Option<&Path> {
    if folder.ends_with(".husky") {
        return Some(folder);
    }
    folder
        .parent()
        .filter(|parent| folder.ends_with("_") && (parent.ends_with(".husky") || folder.join("h").is_file()))
}

/// The environment variable that makes the manager pass us by.
pub fn switched_off(manager: Manager) -> Option<&'static str> {
    SWITCHES
        .into_iter()
        .find(|name| env::text(name).is_some_and(|value| manager.is_switched_off_by(name, &value)))
}

/// The file behind any link, and its text, if we may rewrite it: in this work tree, and in UTF-8.
fn editable(repo: &Repo, file: &Path) -> Option<(PathBuf, String)> {
    let real = file
        .canonicalize()
        .ok()
        .filter(|real| real.parent().is_some_and(|dir| zone(repo, dir) == Zone::Shared))?;
    let text = String::from_utf8(read_bytes(&real)?).ok()?;
    Some((real, text))
}

/// Whether the file changed. `None` if it or `edit` does not allow the change.
fn rewrite(repo: &Repo, file: &Path, edit: impl FnOnce(&str) -> Option<String>) -> Result<Option<bool>> {
    let Some((real, text)) = editable(repo, file) else { return Ok(None) };
    match edit(&text) {
        Some(edited) if edited != text => state::replace(&real, edited.as_bytes()).map(|()| Some(true)),
        same => Ok(same.map(|_| false)),
    }
}

fn reread(settings: &Settings, text: &str) -> Settings {
    Settings { text: text.to_owned(), ..settings.clone() }
}

pub fn can_register(repo: &Repo, settings: &Settings, event: Event) -> bool {
    editable(repo, &repo.top.join(&settings.name)).is_some() && settings.register(event).is_some()
}

pub fn register(repo: &Repo, settings: &Settings, event: Event) -> Result<Option<bool>> {
    rewrite(repo, &repo.top.join(&settings.name), |text| reread(settings, text).register(event))
}

pub fn unregister(repo: &Repo, settings: &Settings, event: Event) -> Result<Option<bool>> {
    rewrite(repo, &repo.top.join(&settings.name), |text| reread(settings, text).unregister(event))
}

pub fn can_register_with_husky(repo: &Repo, script: &Path, event: Event) -> bool {
    match editable(repo, script) {
        Some((_, text)) => husky::register(&text, event).is_some(),
        None => !is_taken(script) && script.parent().is_some_and(|dir| zone(repo, dir) == Zone::Shared),
    }
}

pub fn register_with_husky(repo: &Repo, script: &Path, event: Event) -> Result<Option<bool>> {
    if !is_taken(script) && can_register_with_husky(repo, script, event) {
        state::replace(script, husky::HEADER.as_bytes())?;
        make_executable(script)?;
    }
    rewrite(repo, script, |text| husky::register(text, event))
}

pub fn unregister_from_husky(repo: &Repo, script: &Path, event: Event) -> Result<Option<bool>> {
    let changed = rewrite(repo, script, |text| husky::unregister(text, event))?;
    if changed == Some(true) && read_bytes(script).as_deref() == Some(husky::HEADER.as_bytes()) {
        remove_file(script)?;
    }
    Ok(changed)
}

/// Another worktree's copy of husky's generated `folder`. git ignores that folder, so a new worktree lacks it.
pub fn husky_elsewhere(repo: &Repo, folder: &Path) -> Result<Option<PathBuf>> {
    let Ok(inside) = folder.strip_prefix(&repo.top) else { return Ok(None) };
    let mut copies = repo.worktrees()?.into_iter().map(|worktree| worktree.path.join(inside));
    Ok(copies.find(|copy| Event::ALL.iter().all(|event| copy.join(event.name()).is_file())))
}

/// Copies the files that `to` lacks.
pub fn copy_missing(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to).map_err(file_error("create", to))?;
    for file in entries(from).filter(|file| file.is_file()) {
        let copy = to.join(file.file_name().unwrap_or_default());
        if !is_taken(&copy) {
            fs::copy(&file, &copy).map_err(file_error("write", &copy))?;
        }
    }
    Ok(())
}
