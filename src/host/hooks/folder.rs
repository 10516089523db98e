//! Puts a shim into a hooks folder, and takes it out.
//!
//! A hook that is in the way moves to `FOLDER.majordomus`, beside the folder, among links to all its old
//! neighbours. So it keeps its name, and every path that it builds from its own leads where it did.

use std::fs;
use std::path::{Path, PathBuf};

use super::layout::{Zone, zone};
use super::{copies, entries, is_executable, is_taken, read_bytes, read_text, with_suffix, write_script};
use crate::domain::hooks::Event;
use crate::domain::hooks::earlier::{ANNEX, Earlier};
use crate::domain::hooks::shim::{self, Found};
use crate::host::git::Repo;
use crate::host::{Result, file_error, platform};

/// What the managers append to the name of a hook that they replace.
pub(super) const MOVED_ASIDE: [&str; 2] = [".legacy", ".old"];

/// What a change to a folder came to.
#[derive(Debug, Default)]
pub struct Change {
    pub files: Vec<PathBuf>,
    /// Files that were in the way and are not run any more.
    pub kept: Vec<PathBuf>,
    /// Where a chained hook has taken the place of a shim that another tool had moved.
    pub put_back: Vec<PathBuf>,
}

impl Change {
    pub fn extend(&mut self, other: Self) {
        self.files.extend(other.files);
        self.kept.extend(other.kept);
        self.put_back.extend(other.put_back);
    }
}

pub fn annex(folder: &Path) -> PathBuf {
    with_suffix(folder, ANNEX)
}

pub fn shim_at(slot: &Path, event: Event) -> Option<Found> {
    Found::shim(event, &read_bytes(slot)?)
}

/// Whether `hook` is a shim that we may bring up to date.
pub fn can_renew(hook: &Path, zone: Zone, event: Event) -> bool {
    zone != Zone::Outside && !hook.is_symlink() && shim_at(hook, event).is_some()
}

/// The hook that had to leave `folder` for the shim.
pub(super) fn moved(folder: &Path, event: Event) -> Option<PathBuf> {
    Some(annex(folder).join(event.name())).filter(|hook| is_taken(hook))
}

/// The moved hook that the shim in `folder` runs first. A copy runs its original's.
pub fn chained(repo: &Repo, folder: &Path, event: Event) -> Option<PathBuf> {
    moved(folder, event).or_else(|| {
        let original = shim_at(&folder.join(event.name()), event)?.earlier().annexed()?;
        moved(&repo.common_dir.join(original), event)
    })
}

/// The hook that the shim in `folder` has lost by being copied there. In format 1, a shim looked only beside itself.
fn lost(repo: &Repo, folder: &Path, event: Event) -> Option<PathBuf> {
    let default = repo.common_dir.join("hooks");
    let [copy, original] = [folder, &default].map(|folder| shim_at(&folder.join(event.name()), event));
    let copy = copy.filter(|copy| copy.earlier() == Earlier::beside() && moved(folder, event).is_none())?;
    // Within the git folder, we write such a shim ourselves.
    let is_copy = copy.is_copy_of(&original?) && zone(repo, folder) != Zone::Private;
    moved(&default, event).filter(|hook| is_copy && is_executable(hook))
}

/// `folder` from the common git folder, if it is inside.
pub(super) fn inside_git_folder(repo: &Repo, folder: &Path) -> Option<String> {
    Some(folder.canonicalize().ok()?.strip_prefix(&repo.common_dir).ok()?.to_str()?.to_owned())
}

/// Where a shim in `folder` is to look for its hook, in the place of one that was `found` there.
pub(super) fn earlier(repo: &Repo, folder: &Path, event: Event, found: Option<&Found>) -> Earlier {
    let own = inside_git_folder(repo, folder);
    match found.map(Found::earlier) {
        _ if moved(folder, event).is_some() => {
            own.map_or_else(Earlier::beside, |own| Earlier::annex_of(&own, event))
        }
        _ if lost(repo, folder, event).is_some() => Earlier::annex_of("hooks", event),
        Some(copied) if own.is_none() => copied.portable(),
        Some(copied) if copied.annexed() != own => copied,
        _ => Earlier::beside(),
    }
}

/// Whether a hook can move without harm. It cannot if other hooks are links to it, or if it runs a folder of
/// parts, since `find` does not enter a link.
pub fn can_move(hook: &Path) -> bool {
    let Some(folder) = hook.parent().filter(|folder| !folder.is_symlink()) else { return false };
    let leads_here = |other: PathBuf| {
        fs::read_link(other).is_ok_and(|target| {
            let target = folder.join(target);
            target.file_name() == hook.file_name()
                && target.parent().and_then(|parent| parent.canonicalize().ok()) == folder.canonicalize().ok()
        })
    };
    !with_suffix(hook, ".d").is_dir() && !entries(folder).any(leads_here)
}

pub(super) fn rename(from: &Path, to: &Path) -> Result<()> {
    fs::rename(from, to).map_err(file_error("move", from))
}

pub(super) fn remove_file(file: &Path) -> Result<()> {
    fs::remove_file(file).map_err(file_error("remove", file))
}

/// Moves a file to a name in `folder` that git does not run.
pub(super) fn keep(file: &Path, folder: &Path, change: &mut Change) -> Result<()> {
    let mut kept = with_suffix(&folder.join(file.file_name().unwrap_or_default()), ".kept");
    while is_taken(&kept) {
        kept = with_suffix(&kept, "~");
    }
    rename(file, &kept)?;
    change.kept.push(kept);
    Ok(())
}

/// The file of this name that `keep` has put into `folder` last.
pub(super) fn last_kept(folder: &Path, name: &str) -> Option<PathBuf> {
    let first = with_suffix(&folder.join(name), ".kept");
    std::iter::successors(Some(first), |kept| Some(with_suffix(kept, "~")))
        .take_while(|kept| is_taken(kept))
        .last()
}

/// Writes the shim to `slot`, chaining whatever else is there. What was appended to a shim stays. What was put above
/// it stays only if the shim is known to work so.
pub fn place(repo: &Repo, slot: &Path, event: Event, program: Option<&str>, works: bool) -> Result<Change> {
    let folder = slot.parent().unwrap_or(slot);
    let (mut change, found) = (Change::default(), shim_at(slot, event));
    let moved = annex(folder).join(event.name());
    let is_foreign = is_taken(slot) && !shim::is_shim(&read_text(slot));
    if is_foreign {
        copies::put_chained_hook_back(repo, folder, event, &mut change)?;
        fs::create_dir_all(annex(folder)).map_err(file_error("create", &annex(folder)))?;
        // A tool has overwritten the shim. Its new hook takes over from the one that we chained before.
        if is_taken(&moved) && (read_bytes(&moved).is_none() || read_bytes(&moved) != read_bytes(slot)) {
            keep(&moved, folder, &mut change)?;
        }
        rename(slot, &moved)?;
    }
    let script = shim::render(event, program, &earlier(repo, folder, event, found.as_ref()));
    match renew(slot, found.filter(|found| works || found.comes_first()), &script, &mut change) {
        Err(error) if is_foreign => return rename(&moved, slot).and(Err(error)),
        written => written?,
    }
    link_neighbours(folder)?;
    Ok(change)
}

/// Writes `script` in the place of the one that was `found` in `file`. A file that holds none is kept aside.
pub(super) fn renew(file: &Path, found: Option<Found>, script: &str, change: &mut Change) -> Result<()> {
    if found.is_none() && is_taken(file) {
        keep(file, file.parent().unwrap_or(file), change)?;
    }
    let text = found.map_or_else(|| script.into(), |found| found.replaced_by(script));
    change.files.extend(write_script(file, &text)?.then(|| file.to_owned()));
    Ok(())
}

/// Takes the script that was `found` out of `file`. Returns whether somebody's lines are left there.
pub(super) fn strip(file: &Path, found: &Found) -> Result<bool> {
    match found.additions() {
        Some(rest) => write_script(file, &rest).map(|_| true),
        None => remove_file(file).map(|()| false),
    }
}

fn neighbour_link(folder: &Path, name: &std::ffi::OsStr) -> PathBuf {
    Path::new("..").join(folder.file_name().unwrap_or_default()).join(name)
}

fn link_neighbours(folder: &Path) -> Result<()> {
    if !annex(folder).is_dir() {
        return Ok(());
    }
    for neighbour in entries(folder) {
        let name = neighbour.file_name().unwrap_or_default();
        let link = annex(folder).join(name);
        // A link in an event's name would make its shim chain itself.
        let is_event = Event::ALL.iter().any(|event| name == event.name());
        if !is_event && !is_taken(&link) && neighbour.extension().is_none_or(|ending| ending != "sample") {
            platform::symlink(&neighbour_link(folder, name), &link).map_err(file_error("create", &link))?;
        }
    }
    Ok(())
}

/// Takes our shims out of `folder`, and puts back what they chained.
pub fn clear(repo: &Repo, folder: &Path) -> Result<Change> {
    let mut change = Change::default();
    for event in Event::ALL {
        change.extend(copies::break_circle(repo, folder, event)?);
        copies::remove(repo, folder, event, &mut change)?;
        let hook = folder.join(event.name());
        let mut vacated = None;
        for slot in MOVED_ASIDE.map(|suffix| with_suffix(&hook, suffix)).into_iter().chain([hook.clone()]) {
            match shim_at(&slot, event) {
                Some(found) => take_out(repo, &slot, event, &found, &mut change)?,
                None if shim::is_shim(&read_text(&slot)) => keep(&slot, folder, &mut change)?,
                None => continue,
            }
            change.files.push(slot.clone());
            vacated = Some(slot);
        }
        match (moved(folder, event), vacated.unwrap_or(hook)) {
            (Some(moved), slot) if is_taken(&slot) => keep(&moved, folder, &mut change)?,
            (Some(moved), slot) => {
                fs::create_dir_all(folder).map_err(file_error("create", folder))?;
                rename(&moved, &slot)?;
            }
            (None, _) => {}
        }
    }
    for left in entries(&annex(folder)) {
        let name = left.file_name().unwrap_or_default();
        if fs::read_link(&left).is_ok_and(|target| target == neighbour_link(folder, name)) {
            remove_file(&left)?;
        } else if is_taken(&folder.join(name)) {
            keep(&left, folder, &mut change)?;
        } else {
            // The chained hook wrote it beside itself.
            rename(&left, &folder.join(name))?;
        }
    }
    let _ = fs::remove_dir(annex(folder));
    Ok(change)
}

fn take_out(repo: &Repo, slot: &Path, event: Event, found: &Found, change: &mut Change) -> Result<()> {
    let (folder, earlier) = (slot.parent().unwrap_or(slot), found.earlier());
    let has_own_hook = moved(folder, event).is_some();
    let is_original = earlier.annexed().is_some_and(|named| Some(named) == inside_git_folder(repo, folder));
    match earlier.after_uninstall().filter(|_| !has_own_hook && !is_original) {
        // The tool that made this copy meant to keep the user's hook running.
        Some(earlier) => {
            write_script(slot, &found.replaced_by(&shim::forwarder(event.name(), &earlier))).map(drop)
        }
        None if strip(slot, found)? && has_own_hook => keep(slot, folder, change),
        None => Ok(()),
    }
}
