//! Tells each listener its session's news, and remembers what was told. Commands, git's hooks and agents' hooks all come here.

use crate::domain::agents::Listener;
use crate::domain::collisions::found::Found;
use crate::domain::collisions::piece::Source;
use crate::domain::digest;
use crate::domain::finding::Level;
use crate::domain::news::{self, News};
use crate::domain::note::Note;
use crate::domain::rules::{collision, trunk_collision};
use crate::host::collisions;
use crate::host::marks::Marks;
use crate::verbs::Surface;
use crate::verbs::shared::collisions::look;
use crate::verbs::shared::listeners;
use crate::verbs::shared::workspace::Workspace;

/// The one place where the sources of news come together. It must read only what is stored.
fn all(workspace: &Workspace) -> Vec<News> {
    let mut findings = collisions::findings(workspace.repo);
    let is_wanted = |found: &Found| {
        let rule =
            if found.collision.source == Source::Trunk { &trunk_collision::RULE } else { &collision::RULE };
        workspace.policy.collisions.enabled && workspace.policy.level(rule) != Level::Off
    };
    findings.collisions.retain(is_wanted);
    if workspace.call.listener != Listener::Person && !findings.collisions.is_empty() {
        let told = Marks::told(workspace.repo);
        findings.collisions.iter_mut().for_each(|found| found.is_shown = was_shown(workspace, &told, found));
    }
    news::gather(&workspace.view, &findings, &look::own_key(workspace))
}

/// The key under which an agent is recorded as having been shown `found`.
fn shown_key(workspace: &Workspace, found: &Found) -> String {
    digest([&news::collision_key(&workspace.view, found), found.collision.path.as_str()], 12)
}

/// Whether a finding has shown `found` to the call's listener. The collision's own record says so for the person.
fn was_shown(workspace: &Workspace, told: &Marks, found: &Found) -> bool {
    match &workspace.call.listener {
        Listener::Person => found.is_shown,
        agent => listeners::has_heard(told, agent, &shown_key(workspace, found)),
    }
}

/// Records that findings show `shown` to the call's listener, if that is an agent. Returns whether it is the person.
pub fn show_collisions(workspace: &Workspace, shown: &[&Found]) -> bool {
    let listener = &workspace.call.listener;
    if *listener != Listener::Person && !listeners::may_be_subagent(workspace) {
        let keys = shown.iter().map(|found| listeners::told_key(listener, &shown_key(workspace, found)));
        let add = || {
            let told = Marks::told(workspace.repo);
            told.add(keys.filter(|key| !told.has(key)))
        };
        // If this is not stored, they are said again.
        let _ = workspace.repo.state.exclusively(Marks::PATIENCE, add);
    }
    *listener == Listener::Person
}

/// Whether the call's listener has heard of `found`, as a finding or as news.
pub fn has_told(workspace: &Workspace, found: &Found) -> bool {
    let key = news::collision_key(&workspace.view, found);
    let told = Marks::told(workspace.repo);
    was_shown(workspace, &told, found) || listeners::has_heard(&told, &workspace.call.listener, &key)
}

/// Where nothing can be recorded, a command would rather repeat itself than keep news back.
pub fn for_command(workspace: &Workspace) -> Vec<Note> {
    if listeners::is_served_by_hook(workspace) {
        return Vec::new();
    }
    let mut news = all(workspace);
    // git's hooks speak only when something is wrong or somebody waits.
    news.retain(|news| workspace.call.surface != Surface::Hook || news.kind != news::Kind::Landed);
    notes(workspace, take_untold(workspace, news, news::AT_ONCE).unwrap_or_else(|unrecorded| unrecorded))
}

/// An agent's hook would repeat itself after every tool call, so there it says nothing.
pub fn for_agent(workspace: &Workspace) -> Vec<Note> {
    listeners::note_news_hook(workspace);
    notes(workspace, take_untold(workspace, all(workspace), news::AT_ONCE).unwrap_or_default())
}

/// What others still wait for from this worker, told or not. Each is a reminder once.
pub fn reminders(workspace: &Workspace) -> Vec<Note> {
    let awaited = all(workspace).into_iter().filter(News::is_awaited);
    let reminders = awaited.map(|news| News { key: digest([&news.key, "reminder"], 12), ..news });
    let reminders = take_untold(workspace, reminders.collect(), news::AT_ONCE).unwrap_or_default();
    mark_shown(workspace, |news| reminders.iter().any(|reminder| reminder.text == news.text));
    notes(workspace, reminders)
}

/// The report shows the `chosen` news in a form of its own, which counts as telling it.
pub fn mark_shown(workspace: &Workspace, chosen: impl Fn(&News) -> bool) {
    listeners::note_subagent(workspace);
    if !listeners::may_be_subagent(workspace) {
        let _ = take_untold(workspace, all(workspace).into_iter().filter(chosen).collect(), usize::MAX);
    }
}

/// Up to `limit` of `candidates` that have not been told, and count as told from now on. `Err` if that is not recorded.
fn take_untold(
    workspace: &Workspace,
    mut candidates: Vec<News>,
    limit: usize,
) -> Result<Vec<News>, Vec<News>> {
    let listener = &workspace.call.listener;
    let own_key = |news: &News| listeners::told_key(listener, &news.key);
    let keep_untold = |candidates: &mut Vec<News>| {
        let told = Marks::told(workspace.repo);
        candidates.retain(|news| !listeners::has_heard(&told, listener, &news.key));
        told
    };
    if !candidates.is_empty() {
        keep_untold(&mut candidates);
    }
    if candidates.is_empty() {
        return Ok(candidates);
    }
    // The hooks of parallel tool calls race to tell, so it is decided again under the lock.
    let recorded = workspace.repo.state.exclusively(Marks::PATIENCE, || {
        keep_untold(&mut candidates).add(candidates.iter().take(limit).map(own_key))
    });
    candidates.truncate(limit);
    if recorded.is_ok() { Ok(candidates) } else { Err(candidates) }
}

fn notes(workspace: &Workspace, news: Vec<News>) -> Vec<Note> {
    let placed = |(purpose, action)| (purpose, workspace.call.repair(action));
    news.into_iter().map(|news| Note::News(news.text, news.next.map(placed))).collect()
}
