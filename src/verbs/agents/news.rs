//! What an agent hears between two requests to its model. It comes from what is stored, and never waits for the network.

use crate::verbs::shared::collisions::background;
use std::path::Path;

use crate::domain::news::REFRESH;
use crate::domain::note::Note;
use crate::host;
use crate::host::git::Repo;
use crate::verbs::shared::news;
use crate::verbs::shared::session::write;
use crate::verbs::shared::workspace::Workspace;
use crate::verbs::{Call, Surface};

/// A hook's call in the worktree that holds `cwd`, if there is one.
pub fn call_at(cwd: &Path) -> anyhow::Result<Option<Call>> {
    let Ok(cwd) = cwd.canonicalize() else { return Ok(None) };
    let Some(top) = cwd.ancestors().find(|folder| Repo::is_top(folder)) else { return Ok(None) };
    let mut call = Call::within(Surface::Hook, Repo::open_at_top(top)?);
    call.dir_was_named = top != cwd;
    Ok(Some(call))
}

/// After a tool call, or with a prompt.
pub fn at_pause(call: &Call) -> anyhow::Result<Vec<Note>> {
    let Some(mut workspace) = governed(call)? else { return Ok(Vec::new()) };
    let status = write::plain_status(&workspace, None);
    write::renew_lease(&mut workspace, &status)?;
    keep_in_touch(&workspace);
    background::request_look(&workspace, background::Editor::Agent);
    Ok(news::for_agent(&workspace))
}

/// What the agent should hear before it stops.
pub fn at_stop(call: &Call) -> anyhow::Result<Vec<Note>> {
    let Some(workspace) = governed(call)? else { return Ok(Vec::new()) };
    keep_in_touch(&workspace);
    Ok(news::reminders(&workspace))
}

fn governed(call: &Call) -> anyhow::Result<Option<Workspace<'_>>> {
    let repo = call.repo()?;
    let Some(policy) = host::policy::load(repo)?.filter(|policy| policy.board.enabled) else {
        return Ok(None);
    };
    Ok(Some(Workspace::new(call, Some(policy), repo.head()?)?))
}

/// Hooks run outside the agent's sandbox, so they also publish what its shell could only queue.
fn keep_in_touch(workspace: &Workspace) {
    let (view, remotes) = (&workspace.view, &workspace.remotes);
    if workspace.call.offline || remotes.board_remote().is_none() {
        return;
    }
    // A fault here shows in the next command.
    if view.contact.has_rested(REFRESH, view.terms.now) {
        let _ = remotes.ask_in_background();
    } else if view.has_queue && view.is_writable() {
        let _ = remotes.publish_when_due();
    }
}
