//! What `install` and `uninstall` report, for git's hooks and agents' settings alike, and the lock that they share.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::Context;
use schemars::JsonSchema;
use serde::Serialize;

use crate::domain::agents::Agent;
use crate::domain::hooks::{Event, Route};
use crate::domain::note::Note;
use crate::host::git::Repo;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Installed {
    /// The hooks that are set up. A finding says why any other is not.
    pub hooks: Vec<InstalledHook>,
    /// With `--agent`, the settings files.
    pub agents: Vec<InstalledSettings>,
    /// The files of the work tree that changed, unless git ignores them or they had uncommitted content before.
    pub to_commit: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct InstalledHook {
    pub event: Event,
    pub route: Route,
    /// The file that calls us.
    pub file: String,
    /// Somebody else's hook that ours runs first.
    pub chained: Option<String>,
    /// False if it was already so.
    pub changed: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct InstalledSettings {
    pub agent: Agent,
    pub file: &'static str,
    /// What it holds of ours.
    pub entries: Vec<String>,
    #[serde(skip)]
    pub summary: String,
    /// False if it was already so.
    pub changed: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Uninstalled {
    /// The files and folders that no longer call us.
    pub removed: Vec<String>,
}

/// Two installers at once could each take the other's shim for a hook to chain.
pub fn exclusively<T>(repo: &Repo, work: impl FnOnce() -> anyhow::Result<T>) -> anyhow::Result<T> {
    let done = repo.state.lock("install.lock")?.hold(Duration::from_secs(60), work);
    done.context("another install or uninstall is at work in this clone")?
}

/// Returns those of the `changed` files that may be committed whole. The others were `edited` before.
pub fn without_own_edits(
    changed: Vec<String>,
    edited: &BTreeSet<String>,
    notes: &mut Vec<Note>,
) -> Vec<String> {
    let (mixed, ours): (Vec<String>, Vec<String>) =
        changed.into_iter().partition(|file| edited.contains(file));
    if !mixed.is_empty() {
        notes.push(Note::MixedWithOwnEdits(mixed));
    }
    ours
}
