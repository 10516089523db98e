//! Before an agent calls us. Its MCP server stays where it was started and serves its sub-agents too, and its shell
//! does not say who types. Only this hook knows both.

use std::path::{Path, PathBuf};

use crate::domain::board::limits;
use crate::domain::note::Note;
use crate::domain::{digest, text};
use crate::host::agents;
use crate::host::git::Repo;
use crate::host::marks::Marks;
use crate::verbs::shared::workspace::Workspace;

/// The top of the worktree that holds `cwd`, if the agent has moved there from another of the same clone.
pub fn entered_worktree(cwd: &Path) -> Option<PathBuf> {
    let home = agents::project_folder();
    if home.as_deref() == Some(cwd) {
        return None;
    }
    let here = Repo::open_other(cwd).ok()?;
    match home.and_then(|home| Repo::open_other(&home).ok()) {
        Some(home) if home.top == here.top || home.common_dir != here.common_dir => None,
        _ => Some(here.top),
    }
}

fn key(intent: &str) -> String {
    digest([text::clean(intent, limits::INTENT)], 12)
}

/// Remembers that a `start` with one of these intents is a sub-agent's.
pub fn expect_subagent_start(repo: &Repo, intents: &[String]) {
    let remember = || Marks::subagent_intents(repo).add(intents.iter().map(|intent| key(intent)));
    let _ = repo.state.exclusively(Marks::PATIENCE, remember);
}

/// A sub-agent that calls `start` in its parent's session leaves the intent as it is.
pub fn intent_to_give(workspace: &mut Workspace, given: String) -> String {
    let (repo, key) = (workspace.repo, key(&given));
    if !Marks::subagent_intents(repo).has(&key) {
        return given;
    }
    // The parent may come to use the same words.
    let _ = repo.state.exclusively(Marks::PATIENCE, || Marks::subagent_intents(repo).remove(&key));
    let Some(session) = workspace.view.session().filter(|session| session.intent != given) else {
        return given;
    };
    workspace.notes.push(Note::IntentKept(session.intent.clone()));
    session.intent.clone()
}
