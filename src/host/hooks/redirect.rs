//! For a hooks folder that is not ours to change: this clone's `core.hooksPath` names a folder of our own, whose
//! hooks run those of the earlier folder where they are.

use std::fs;
use std::path::{Path, PathBuf};

use super::folder::{self, Change, renew, shim_at, strip};
use super::include::Scope;
use super::layout::{self, Layout, Zone};
use super::site::legacy_file;
use super::{copies, entries, is_executable, is_taken, read_bytes, read_text};
use crate::domain::hooks::earlier::{Earlier, FOLDER, WORKTREE_FOLDER};
use crate::domain::hooks::shim::{self, Found};
use crate::domain::hooks::{Event, Manager};
use crate::host::git::Repo;
use crate::host::{Error, Result, env};

/// Forwarded whether or not they exist yet.
const USUAL_HOOKS: &str = "applypatch-msg pre-applypatch post-applypatch pre-merge-commit prepare-commit-msg \
    commit-msg post-commit pre-rebase post-checkout post-merge post-rewrite pre-auto-gc sendemail-validate";
/// Forwarded only if they exist: git runs these very often, or acts differently when they are there.
const OTHER_HOOKS: &str = "reference-transaction post-index-change push-to-checkout pre-receive update proc-receive \
    post-receive post-update p4-changelist p4-prepare-changelist p4-post-changelist p4-pre-submit";

/// Also true of the folder that this clone had before it was moved or copied.
pub fn is_ours(folder: &Path) -> bool {
    folder.ends_with(FOLDER) || folder.ends_with(WORKTREE_FOLDER)
}

pub fn is_in_force(repo: &Repo, layout: &Layout) -> Result<bool> {
    Scope::deciding(repo, layout)?.is_in_force(layout)
}

/// The folder that git would use without ours.
pub struct Replaced {
    /// As it is for this user, here.
    pub folder: PathBuf,
    /// How a script finds it for any user, anywhere.
    earlier: Earlier,
    /// Whether it is the clone's own configuration that names it.
    is_the_clones: bool,
}

fn home() -> String {
    env::text("HOME").unwrap_or_default()
}

pub fn replaced(repo: &Repo, layout: &Layout) -> Result<Replaced> {
    let last = layout.settings.iter().rfind(|setting| !is_ours(Path::new(&setting.path)));
    let in_the_clone = last.filter(|last| matches!(last.scope.as_str(), "local" | "worktree"));
    let value = Scope::deciding(repo, layout)?.users_value()?.or(in_the_clone.map(|last| last.value.clone()));
    Ok(match value {
        Some(value) => {
            let path = layout::expand(repo, &value)?;
            let earlier = Earlier::configured(if value.starts_with("~/") { &value } else { &path });
            Replaced { folder: path.into(), earlier, is_the_clones: true }
        }
        None => {
            let path = last.map(|last| last.path.as_str());
            let folder = path.map_or_else(|| repo.common_dir.join("hooks"), PathBuf::from);
            Replaced { folder, earlier: Earlier::of_user(&home(), path), is_the_clones: false }
        }
    })
}

fn forwarder_at(file: &Path) -> Option<Found> {
    Found::forwarder(&read_bytes(file)?)
}

/// The names under which `folder` needs a forwarder.
fn forwarded(repo: &Repo, folder: &Path, replaced: &Replaced) -> Vec<&'static str> {
    if replaced.is_the_clones && replaced.folder == Path::new(layout::NOWHERE) {
        return Vec::new();
    }
    let exists = |name: &&str| is_executable(&repo.top.join(&replaced.folder).join(name));
    // Tools install into whichever folder git names. Their hook stays unless it hides one.
    let is_foreign = |file: &Path| is_taken(file) && forwarder_at(file).is_none();
    let usual = USUAL_HOOKS.split(' ').filter(|name| exists(name) || !is_foreign(&folder.join(name)));
    usual.chain(OTHER_HOOKS.split(' ').filter(exists)).collect()
}

/// Whether every hook of the earlier folder would still be run.
pub fn is_forwarding(repo: &Repo, layout: &Layout) -> Result<bool> {
    let replaced = replaced(repo, layout)?;
    let is_right = |name: &str| match forwarder_at(&layout.folder.join(name)) {
        Some(found) => found.earlier().agrees_with(&replaced.earlier, &home()),
        None => replaced.folder == Path::new(layout::NOWHERE),
    };
    Ok(forwarded(repo, &layout.folder, &replaced).into_iter().all(is_right))
}

/// The name of the shim in our folder. A manager that has taken its place runs it under another.
pub fn slot(folder: &Path, event: Event) -> PathBuf {
    let hook = folder.join(event.name());
    if Manager::that_wrote(&read_text(&hook)).is_some_and(Manager::runs_legacy) {
        legacy_file(&hook)
    } else {
        hook
    }
}

/// Returns our folder. For the events in `wrapped`, another tool's hook in that folder runs a shim that it has renamed.
pub fn install(
    repo: &Repo,
    layout: &Layout,
    program: Option<&str>,
    wrapped: &[Event],
) -> Result<(PathBuf, Change)> {
    let (scope, replaced) = (Scope::deciding(repo, layout)?, replaced(repo, layout)?);
    let (folder, mut change) = (&scope.folder, Change::default());
    let names = forwarded(repo, folder, &replaced);
    for file in entries(folder).filter(|file| !names.iter().any(|name| file.ends_with(name))) {
        if let Some(found) = forwarder_at(&file) {
            strip(&file, &found)?;
        }
    }
    for name in names {
        let file = folder.join(name);
        renew(&file, forwarder_at(&file), &shim::forwarder(name, &replaced.earlier), &mut change)?;
    }
    for event in Event::ALL {
        let (slot, script) = (slot(folder, event), shim::render(event, program, &replaced.earlier));
        if !wrapped.contains(&event) {
            renew(&slot, shim_at(&slot, event).filter(Found::comes_first), &script, &mut change)?;
        }
        for copy in copies::within(folder, event) {
            renew(&copy.file, Some(copy.shim), &script, &mut change)?;
        }
    }
    if scope.link()? {
        change.files.extend(Event::ALL.map(|event| folder.join(event.name())));
    }
    if let Some(winner) = Layout::read(repo)?.settings.pop().filter(|last| !is_ours(Path::new(&last.path))) {
        remove(repo)?;
        return Err(Error::Other(format!(
            "core.hooksPath in the included file {} overrides this clone's own; move its [include] above [core]",
            winner.file
        )));
    }
    // For a user who sets no folder we go on to the default one, where shims would make us run twice.
    let default = repo.common_dir.join("hooks");
    if !replaced.is_the_clones && layout::zone(repo, &default) == Zone::Private {
        let cleared = folder::clear(repo, &default)?;
        change.kept.extend(cleared.kept);
        change.put_back.extend(cleared.put_back);
    }
    Ok((scope.folder, change))
}

pub fn remove(repo: &Repo) -> Result<Change> {
    let mut change = Change::default();
    for scope in Scope::all(repo)? {
        scope.unlink()?;
        if scope.folder.is_dir() {
            change.files.push(scope.folder.clone());
        }
        for file in entries(&scope.folder) {
            let shim = Event::ALL.into_iter().find_map(|event| shim_at(&file, event));
            if shim.or_else(|| forwarder_at(&file)).map_or(Ok(true), |found| strip(&file, &found))? {
                change.kept.push(file);
            }
        }
        let _ = fs::remove_dir(scope.folder);
    }
    Ok(change)
}
