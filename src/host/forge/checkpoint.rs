//! The state file of a wait, and the lock that keeps it to one waiter.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use etcetera::BaseStrategy;
use etcetera::base_strategy::Xdg;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::domain::forge::envelope::State;
use crate::domain::forge::identity::{Identity, Kind};
use crate::domain::forge::limits::Holds;
use crate::domain::forge::step::Memory;
use crate::domain::text::{self, Decoded, Undecodable, clean, shell_word};
use crate::host::git::Repo;
use crate::host::{Error, Result, clock, file_error, platform, state};

pub const VERSION: u32 = 1;
const MAX_MIB: u64 = 64;
/// The note in a lock file is no longer than this.
const LONGEST_NOTE: usize = 100;
/// Default state files that nobody has resumed for this long are removed.
const KEPT: Duration = Duration::from_secs(14 * 86_400);

/// Holds what we derived, and never a whole reply or a token.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Saved {
    pub schema_version: u32,
    pub kind: Kind,
    pub identity: Identity,
    pub host: Option<String>,
    #[serde(default)]
    pub observation: Value,
    #[serde(flatten)]
    pub memory: Memory,
    #[serde(default)]
    pub rate_limits: Holds,
    /// The ETags, with what was read from each reply. It has a version of its own.
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub cache: Value,
    // The rest is for people and for other programs.
    #[serde(skip_deserializing)]
    pub updated_at: Timestamp,
    #[serde(skip_deserializing)]
    pub next_attempt_at: Option<Timestamp>,
    #[serde(skip_deserializing)]
    pub connectivity: Connectivity,
    #[serde(skip_deserializing)]
    pub terminal_result: Option<State>,
}

#[derive(Debug, Default, Serialize)]
pub struct Connectivity {
    /// `connected`, `retrying` or `unavailable`.
    pub state: &'static str,
    pub error: Option<String>,
}

/// In this worktree's git folder, so that two workers can await the same thing; else in the user's state
/// folder.
pub fn default_path(repo: Option<&Repo>, kind: Kind, host: &str, identity: &Identity) -> Option<PathBuf> {
    let base = repo.map(|repo| repo.git_dir.clone()).or_else(|| Xdg::new().ok()?.state_dir())?;
    let hash = crate::domain::digest([host, &json!(identity).to_string()], 12);
    Some(base.join(format!("majordomus/waits/{kind}-{hash}.json")))
}

/// Clears out old files beside a default state file.
pub fn prune_beside(path: &Path) {
    for entry in path.parent().and_then(|folder| fs::read_dir(folder).ok()).into_iter().flatten().flatten() {
        let age = entry.metadata().and_then(|file| file.modified()).ok().and_then(|at| at.elapsed().ok());
        if age > Some(KEPT) && !state::Lock::is_held(&entry.path()) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// A state file that is ours until this is dropped.
pub struct Checkpoint {
    path: PathBuf,
    lock_path: PathBuf,
    _lock: File,
}

impl Checkpoint {
    /// `Error::File` if the place cannot be written. The system releases the lock when its holder dies.
    pub fn take(path: &Path) -> Result<Self> {
        if fs::metadata(path).is_ok_and(|file| !file.is_file()) {
            return Err(Error::Other(format!("the state file {} is not a regular file", path.display())));
        }
        let lock_path = path.with_added_extension("lock");
        match lock(&lock_path)? {
            Ok(file) => Ok(Self { path: path.to_owned(), lock_path, _lock: file }),
            Err(holder) => Err(Error::Other(format!(
                "another wait{} is using {}; let it finish, or name another file with --state",
                holder.map(|pid| format!(" (process {pid})")).unwrap_or_default(),
                path.display(),
            ))),
        }
    }

    /// `None` for a missing or empty file, as `mktemp` makes. Anything else that is not a wait's state is
    /// an error, so that it is never overwritten. A file that the user `named` may be any file of theirs.
    pub fn read(&self, named: bool) -> Result<Option<Saved>> {
        let mut bytes = Vec::new();
        match File::open(&self.path).and_then(|file| file.take((MAX_MIB << 20) + 1).read_to_end(&mut bytes)) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            Err(error) => return Err(file_error("read", &self.path)(error)),
            Ok(length) if length as u64 > MAX_MIB << 20 => {
                return Err(self.unusable(&format!("is larger than the limit of {MAX_MIB} MiB"), !named));
            }
            Ok(_) => {}
        }
        let Decoded { text, fault } = text::decode(&bytes);
        if text.trim().is_empty() {
            return Ok(None);
        }
        let is_ours = !named || text.contains("\"schemaVersion\"");
        if let Some(Undecodable { line, cause }) = fault {
            return Err(self.unusable(&format!("is damaged at line {line} ({cause})"), is_ours));
        }
        let damaged = |error: serde_json::Error| {
            self.unusable(&format!("is damaged ({})", clean(&error.to_string(), 120)), is_ours)
        };
        match serde_json::from_str::<Value>(&text).map_err(damaged)?["schemaVersion"].as_u64() {
            Some(version) if version != u64::from(VERSION) => Err(self.unusable(
                &format!("is of version {version}, and this release reads version {VERSION}"),
                !named,
            )),
            _ => serde_json::from_str(&text).map(Some).map_err(damaged),
        }
    }

    fn unusable(&self, fault: &str, may_be_removed: bool) -> Error {
        let path = self.path.to_string_lossy();
        let removal = may_be_removed.then(|| format!(", or start afresh with `rm -- {}`", shell_word(&path)));
        Error::Other(format!(
            "the state file {path} {fault}; name another with --state{}",
            removal.unwrap_or_default()
        ))
    }

    /// The cache is given up rather than make the file too large to read.
    pub fn write(&self, saved: &mut Saved) -> Result<()> {
        let mut text = format!("{}\n", json!(saved));
        if text.len() as u64 > MAX_MIB << 20 {
            saved.cache = Value::Null;
            text = format!("{}\n", json!(saved));
        }
        state::replace(&self.path, text.as_bytes())
    }
}

impl Drop for Checkpoint {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.lock_path);
    }
}

/// The locked file, or else the holder's process id as far as it is known.
fn lock(path: &Path) -> Result<std::result::Result<File, Option<u32>>> {
    let unusable = |fault| file_error("write", path)(io::Error::other(fault));
    if fs::metadata(path).is_ok_and(|file| !file.is_file()) {
        return Err(unusable("it is not a regular file"));
    }
    for _ in 0..10 {
        let locked = state::Lock::open(path)?.keep().map_err(file_error("lock", path))?;
        let mut note = Vec::new();
        match File::open(path).and_then(|file| file.take(4096).read_to_end(&mut note)) {
            Err(error) if error.kind() == ErrorKind::NotFound => continue,
            read => read.map_err(file_error("read", path))?,
        };
        let note = String::from_utf8_lossy(&note);
        let fields = serde_json::from_str::<Value>(&note).unwrap_or_default();
        let noted = fields["pid"].as_u64().or_else(|| leading_pid(&note));
        let pid = noted.and_then(|pid| i32::try_from(pid).ok()).map(i32::cast_unsigned);
        let Some(mut file) = locked else { return Ok(Err(pid)) };
        // Another program's lock is only a note of its process, and holds while that lives.
        if fields["flock"] != true && pid.is_some_and(platform::is_alive) {
            return Ok(Err(pid));
        }
        // `--state Cargo` must not cost anybody their `Cargo.lock`.
        if noted.is_none() && !is_cut_note(&note) {
            return Err(unusable("it is some other file, not the lock of a wait"));
        }
        // The last holder may have removed this very file after we opened it.
        let inode = |found: io::Result<fs::Metadata>| found.ok().map(|found| platform::inode(&found));
        if inode(fs::metadata(path)) == inode(file.metadata()) {
            let note = json!({ "schemaVersion": VERSION, "pid": std::process::id(), "createdAt": clock::now(), "flock": true });
            let written = file.set_len(0).and_then(|()| file.write_all(note.to_string().as_bytes()));
            return written.map(|()| Ok(file)).map_err(file_error("write", path));
        }
    }
    Ok(Err(None))
}

/// Scripts write their process id, and perhaps a time after a colon or a space.
fn leading_pid(note: &str) -> Option<u64> {
    let note = Some(note.trim()).filter(|note| note.len() <= LONGEST_NOTE)?;
    note.split(|c: char| c == ':' || c.is_whitespace()).next()?.parse().ok()
}

/// Whether this may be what is left of a lock's note after a crash.
fn is_cut_note(note: &str) -> bool {
    let note = note.trim_matches(|c: char| c == '\0' || c.is_whitespace());
    let is_unfinished = note.starts_with('{') && serde_json::from_str::<Value>(note).is_err();
    note.is_empty() || (is_unfinished && note.len() <= LONGEST_NOTE)
}
