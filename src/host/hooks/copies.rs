//! Shims that another tool has renamed or copied, mostly in order to call them from a hook of its own.
//!
//! Such a *copy* goes on running the hook that was chained when it was written. So that hook must stay where it is for
//! as long as the copy does, and the tool's hook must never take its place: the two would call each other. Before the
//! tool's hook is chained, and on `uninstall`, each copy becomes what it would be without us, which is the chained hook.

use std::fs;
use std::path::{Path, PathBuf};

use super::folder::{self, Change, MOVED_ASIDE, annex, keep, moved, remove_file, rename, shim_at};
use super::layout::{Zone, zone};
use super::{
    entries, is_executable, is_taken, read_bytes, read_text, redirect, site, with_suffix, write_script,
};
use crate::domain::hooks::earlier::Earlier;
use crate::domain::hooks::shim::{self, Found};
use crate::domain::hooks::{Event, Manager, names_neighbour};
use crate::host::git::Repo;
use crate::host::{Result, file_error, platform};

/// A shim that is not where git, or a manager, looks for one.
pub struct ShimCopy {
    pub file: PathBuf,
    pub shim: Found,
}

/// A chained hook that runs a copy, which in turn runs that hook.
pub struct Circle {
    pub hook: PathBuf,
    pub copy: ShimCopy,
}

impl ShimCopy {
    fn read(file: PathBuf, event: Event) -> Option<Self> {
        let is_set_aside = file.to_string_lossy().trim_end_matches('~').ends_with(".kept");
        if is_set_aside || file.is_symlink() || !is_executable(&file) {
            return None;
        }
        Some(Self { shim: shim_at(&file, event)?, file })
    }

    /// Whether `script`, a hook of `folder`, names this copy or the other folder that holds it.
    pub fn is_named_in(&self, script: &str, folder: &Path, event: Event) -> bool {
        let named = self.file.parent().filter(|parent| *parent != folder).unwrap_or(&self.file);
        named.file_name().is_some_and(|name| names_neighbour(script, &name.to_string_lossy(), event))
    }
}

/// The files in `folder` and in its subfolders.
fn two_levels(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    entries(folder).flat_map(|entry| {
        if entry.is_dir() && !entry.is_symlink() { entries(&entry).collect() } else { vec![entry] }
    })
}

/// The copies in `folder` and in its subfolders.
pub fn within(folder: &Path, event: Event) -> Vec<ShimCopy> {
    let proper = [folder.join(event.name()), redirect::slot(folder, event)];
    two_levels(folder)
        .filter(|file| !proper.contains(file))
        .filter_map(|file| ShimCopy::read(file, event))
        .collect()
}

/// The copies of the shim of `folder`, wherever in the git folder they can be found. Only there are hooks chained.
fn of_folder(repo: &Repo, folder: &Path, event: Event) -> Vec<ShimCopy> {
    let Some(own_name) = folder::inside_git_folder(repo, folder) else { return Vec::new() };
    let chains_from_here = |copy: &ShimCopy| copy.shim.earlier().annexed().as_ref() == Some(&own_name);
    let mut copies = within(folder, event);
    copies.retain(|copy| chains_from_here(copy) || copy.shim.earlier() == Earlier::beside());

    let hooks = [redirect::slot(folder, event), annex(folder).join(event.name())];
    let named = hooks.iter().flat_map(|hook| site::named_files(repo, hook));
    let real_folder = repo.common_dir.join(&own_name);
    for file in two_levels(&repo.common_dir).chain(named.filter_map(|file| file.canonicalize().ok())) {
        let is_new = !file.starts_with(&real_folder) && copies.iter().all(|copy| copy.file != file);
        if is_new && file.parent().is_some_and(|parent| zone(repo, parent) == Zone::Private) {
            copies.extend(ShimCopy::read(file, event).filter(chains_from_here));
        }
    }
    copies
}

/// The circle that the chained hook of `folder` is in, as far as its text shows.
pub fn circle(repo: &Repo, folder: &Path, event: Event) -> Option<Circle> {
    let hook = moved(folder, event)?;
    let text = read_text(&hook);
    // A tool that is installed a second time renames the shim that chains its own hook.
    let is_the_tools_own = !text.is_empty() && text == read_text(&redirect::slot(folder, event));
    let mut copies = of_folder(repo, folder, event).into_iter();
    let copy = copies.find(|copy| is_the_tools_own || copy.is_named_in(&text, folder, event))?;
    Some(Circle { hook, copy })
}

/// Undoes the chaining of a hook that runs a copy, and chains again the hook that it displaced.
pub fn break_circle(repo: &Repo, folder: &Path, event: Event) -> Result<Change> {
    let mut change = Change::default();
    let Some(Circle { hook, copy }) = circle(repo, folder, event) else { return Ok(change) };
    let slot = redirect::slot(folder, event);
    let Some(shim) = shim_at(&slot, event) else {
        if read_bytes(&hook) == read_bytes(&slot) {
            remove_file(&hook)?;
        } else {
            keep(&hook, folder, &mut change)?;
        }
        return Ok(change);
    };
    // A copy names an annex only if it had a hook to chain.
    let displaced = folder::last_kept(folder, event.name()).filter(|kept| {
        let text = read_text(kept);
        copy.shim.earlier().annexed().is_some()
            && !shim::is_shim(&text)
            && !copy.is_named_in(&text, folder, event)
    });
    if folder::strip(&slot, &shim)? {
        keep(&slot, folder, &mut change)?;
    }
    rename(&hook, &slot)?;
    if let Some(displaced) = displaced {
        rename(&displaced, &hook)?;
    }
    change.files.push(slot);
    Ok(change)
}

/// Brings the copies of the shim of `folder` up to today's format.
pub fn renew(repo: &Repo, folder: &Path, event: Event, program: Option<&str>) -> Result<Change> {
    let mut change = Change::default();
    for copy in of_folder(repo, folder, event) {
        let script = shim::render(event, program, &folder::earlier(repo, folder, event, None));
        folder::renew(&copy.file, Some(copy.shim), &script, &mut change)?;
    }
    Ok(change)
}

/// Replaces each copy by the hook that is chained in `folder`, which then is chained no more. Without such a hook, a
/// copy becomes a script that does nothing, since its tool may call it without looking.
pub(super) fn put_chained_hook_back(
    repo: &Repo,
    folder: &Path,
    event: Event,
    change: &mut Change,
) -> Result<()> {
    let copies = of_folder(repo, folder, event);
    let chained = moved(folder, event).filter(|_| !copies.is_empty());
    for copy in copies {
        let Some(hook) = &chained else {
            empty(copy, change)?;
            continue;
        };
        if folder::strip(&copy.file, &copy.shim)? {
            keep(&copy.file, folder, change)?;
        }
        duplicate(hook, &copy.file, folder)?;
        change.put_back.push(copy.file.clone());
        change.files.push(copy.file);
    }
    chained.map_or(Ok(()), |hook| remove_file(&hook))
}

/// Leaves no copy of the shim of `folder` that would call us.
pub(super) fn remove(repo: &Repo, folder: &Path, event: Event, change: &mut Change) -> Result<()> {
    let hook = folder.join(event.name());
    let slot = redirect::slot(folder, event);
    let text = read_text(&slot);
    if is_taken(&slot) && !shim::is_shim(&text) && Manager::that_wrote(&text).is_none() {
        return put_chained_hook_back(repo, folder, event, change);
    }
    // The chained hook returns to the shim's own place, or to where a manager has moved the shim.
    let managers_names = MOVED_ASIDE.map(|suffix| with_suffix(&hook, suffix));
    let copies = of_folder(repo, folder, event).into_iter();
    for copy in copies.filter(|copy| copy.file.starts_with(folder) && !managers_names.contains(&copy.file)) {
        empty(copy, change)?;
    }
    Ok(())
}

/// Takes the shim out of a copy, and leaves the rest of the file.
fn empty(copy: ShimCopy, change: &mut Change) -> Result<()> {
    write_script(&copy.file, &copy.shim.replaced_by(""))?;
    change.files.push(copy.file);
    Ok(())
}

/// Makes `to` the same as `hook`, which came from `folder`. A link goes on leading where it did.
fn duplicate(hook: &Path, to: &Path, folder: &Path) -> Result<()> {
    let made = match fs::read_link(hook) {
        Ok(target) if to.parent() == Some(folder) => platform::symlink(&target, to),
        Ok(target) => platform::symlink(&folder.join(target), to),
        Err(_) => fs::copy(hook, to).map(drop),
    };
    made.map_err(file_error("write", to))
}
