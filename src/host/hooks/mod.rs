//! Finds, installs, removes and proves git hooks.

pub mod configured;
pub mod copies;
pub mod folder;
pub mod layout;
pub mod managers;
pub mod probe;
pub mod redirect;
pub mod site;

mod include;
mod scratch;
mod stand_ins;

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use super::git::Repo;
use super::{Error, Result, env, file_error, platform, state};
use crate::domain::hooks::{Event, PROGRAM_KEY};
use layout::Zone;
use site::Site;

/// Far above any hook or manager's configuration. A larger hook is a compiled program.
const MAX_TEXT: u64 = 1 << 20;

/// Whether git would run us here, as far as files and configuration tell. Runs no hook, and says yes in doubt.
pub fn seem_installed(repo: &Repo) -> bool {
    let Ok(config) = repo.config() else { return true };
    let folder = match config.get("core.hookspath") {
        None => repo.common_dir.join("hooks"),
        Some(value) if layout::needs_expanding(value) => {
            match (value.strip_prefix("~/"), env::path("HOME")) {
                (Some(rest), Some(home)) => home.join(rest),
                _ => return true,
            }
        }
        Some(value) if value.contains(char::REPLACEMENT_CHARACTER) => return true,
        Some("") => PathBuf::from(layout::NOWHERE),
        Some(value) => repo.top.join(value),
    };
    Event::ALL.into_iter().all(|event| {
        configured::has(config, event)
            || (is_executable(&folder.join(event.name())) && Site::read(repo, &folder, event).names_us(event))
    })
}

/// Where this program is. A link on PATH is better than its target, which an upgrade may move.
pub fn program() -> Result<PathBuf> {
    let running = std::env::current_exe().and_then(fs::canonicalize);
    let running =
        running.map_err(|error| Error::Other(format!("cannot tell where this program is: {error}")))?;
    let is_running =
        |found: &PathBuf| found.is_absolute() && found.canonicalize().is_ok_and(|real| real == running);
    Ok(which::which("majordomus").ok().filter(is_running).unwrap_or(running))
}

/// Tells lines that hold no path where the program is. Returns whether that changed anything.
pub fn record_program(repo: &Repo, program: &Path) -> Result<bool> {
    set_key(repo, "--local", PROGRAM_KEY, Some(program.as_os_str()))
}

pub fn forget_program(repo: &Repo) -> Result<bool> {
    set_key(repo, "--local", PROGRAM_KEY, None)
}

/// Those of `files` that `git add` would stage, from the top of the work tree.
pub fn unstaged(repo: &Repo, files: &[PathBuf]) -> Result<Vec<String>> {
    // A removed file has only its folder left to resolve.
    let real = |file: &PathBuf| {
        file.canonicalize().ok().or_else(|| Some(file.parent()?.canonicalize().ok()?.join(file.file_name()?)))
    };
    let is_shared = |file: &PathBuf| file.parent().is_some_and(|dir| layout::zone(repo, dir) == Zone::Shared);
    let files: Vec<PathBuf> = files.iter().filter_map(real).filter(is_shared).collect();
    if files.is_empty() {
        return Ok(Vec::new());
    }
    let listed = repo
        .git(["ls-files", "-z", "--modified", "--others", "--exclude-standard", "--"])
        .args(files)
        .text()?;
    let names: BTreeSet<&str> = listed.split_terminator('\0').collect();
    Ok(names.into_iter().map(str::to_owned).collect())
}

/// The tracked files with changes that are not staged, from the top of the work tree.
pub fn edited(repo: &Repo) -> Result<BTreeSet<String>> {
    let listed = repo.git(["ls-files", "-z", "--modified"]).bytes()?;
    Ok(String::from_utf8_lossy(&listed).split_terminator('\0').map(str::to_owned).collect())
}

fn get_key(repo: &Repo, scope: &str, key: &str) -> Result<Option<String>> {
    repo.git(["config", scope, "--get", key]).optional()
}

/// Sets or unsets a key of this repository's configuration. Returns whether that changed it.
fn set_key(repo: &Repo, scope: &str, key: &str, value: Option<&OsStr>) -> Result<bool> {
    if get_key(repo, scope, key)?.as_deref() == value.map(OsStr::to_string_lossy).as_deref() {
        return Ok(false);
    }
    let action = if value.is_some() { "--replace-all" } else { "--unset-all" };
    repo.git(["config", scope, action, "--", key]).args(value).bytes().map(|_| true)
}

pub fn is_executable(file: &Path) -> bool {
    fs::metadata(file).is_ok_and(|metadata| platform::is_executable(&metadata))
}

/// Whether anything has this name, even a link that leads nowhere.
pub fn is_taken(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// A regular file of a sensible size. A pipe in a hook's place would block for ever.
fn read_bytes(file: &Path) -> Option<Vec<u8>> {
    fs::metadata(file).ok().filter(|metadata| metadata.is_file() && metadata.len() <= MAX_TEXT)?;
    let mut bytes = Vec::new();
    File::open(file).ok()?.take(MAX_TEXT).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}

/// A script, to look at and not to rewrite. Empty if it cannot be read.
fn read_text(file: &Path) -> String {
    String::from_utf8_lossy(&read_bytes(file).unwrap_or_default()).into_owned()
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// Returns whether the file was not already so.
fn write_script(file: &Path, text: &[u8]) -> Result<bool> {
    if is_executable(file) && read_bytes(file).as_deref() == Some(text) {
        return Ok(false);
    }
    state::replace(file, text)?;
    make_executable(file).map(|()| true)
}

/// Whoever may read the file may run it.
fn make_executable(file: &Path) -> Result<()> {
    let mode = platform::mode(&fs::metadata(file).map_err(file_error("read", file))?);
    platform::set_mode(file, mode | (mode & 0o444) >> 2).map_err(file_error("change the mode of", file))
}

fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.components().collect::<PathBuf>().into_os_string();
    name.push(suffix);
    name.into()
}

/// A path as the reader knows it: from the top of their work tree if it is inside.
pub fn shown(repo: &Repo, path: &Path) -> String {
    path.strip_prefix(&repo.top).unwrap_or(path).display().to_string()
}
