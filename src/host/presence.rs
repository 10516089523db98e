//! Whether an MCP server lives for a checkout. A server holds a lock on a file of its own; the system drops
//! the lock however the server ends, and the file stays behind to tell of it. A detached watcher waits on that
//! lock, so that the board hears even of a server that was killed.

use std::collections::HashMap;
use std::fs::{self};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::git::Repo;
use super::state::{self, Lock};
use super::{Result, file_error, identity, jobs};
use crate::domain::facts::joining::Presence;

/// Holds a file for each watcher that is not over, named `WORKTREE-SERVER`.
const WATCHERS: &str = "mcp/watchers";
/// A watcher that takes longer than this after its server's end has been killed too.
const WATCHER_PATIENCE: Duration = Duration::from_secs(10);

/// These files never leave the clone, so their names need not tell it from others.
const ANY_CLONE: &str = "";

fn worktree(repo: &Repo) -> String {
    identity::own_worktree_id(repo, &ANY_CLONE.into())
}

fn folder(repo: &Repo) -> String {
    format!("mcp/{}", worktree(repo))
}

/// The checkouts that this process serves, by their folders, each with its locked file.
#[derive(Default)]
pub struct Attachments(Mutex<HashMap<PathBuf, (PathBuf, Lock)>>);

impl Attachments {
    /// The checkout stays attached until this process ends.
    pub fn attach(&self, repo: &Repo, offline: bool) -> Result<()> {
        let mut held = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let (folder, server) = (repo.state.path(folder(repo)), identity::unique());
        // Our files may have been removed meanwhile.
        if held.get(&folder).is_some_and(|(path, _)| path.exists()) {
            return Ok(());
        }
        forget_removed_worktrees(repo);
        held.retain(|_, (path, _)| path.exists());
        let file = Lock::create_held(&folder.join(&server), b"").map_err(file_error("write in", &folder))?;
        held.insert(folder.clone(), (folder.join(&server), file));
        forget_ended(repo);
        let mcp_watcher = format!("{}-{server}", worktree(repo));
        state::replace(&repo.state.path(WATCHERS).join(&mcp_watcher), b"")?;
        let job: Vec<&str> =
            ["mcp-watcher", &mcp_watcher].into_iter().chain(offline.then_some("--offline")).collect();
        jobs::watch(repo, &job)
    }
}

fn forget_removed_worktrees(repo: &Repo) {
    // Listed first, so that a worktree that is added meanwhile is not taken for removed.
    let (names, worktrees) = (repo.state.list("mcp"), identity::worktree_ids(repo, &ANY_CLONE.into()));
    for name in names.iter().filter(|name| is_id(name) && !worktrees.contains(*name)) {
        let _ = fs::remove_dir_all(repo.state.path("mcp").join(name));
    }
}

fn is_id(name: &str) -> bool {
    name.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn servers(repo: &Repo) -> impl Iterator<Item = (PathBuf, bool)> {
    let folder = folder(repo);
    repo.state.list(&folder).into_iter().map(move |name| {
        let path = repo.state.path(&folder).join(name);
        let is_alive = Lock::is_held(&path);
        (path, is_alive)
    })
}

pub fn observe(repo: &Repo) -> Presence {
    let alive: Vec<bool> = servers(repo).map(|(_, is_alive)| is_alive).collect();
    Presence { alive: alive.contains(&true), ended: alive.contains(&false) }
}

/// The fall-back has been told.
pub fn forget_ended(repo: &Repo) {
    servers(repo).filter(|(_, is_alive)| !is_alive).for_each(|(path, _)| drop(fs::remove_file(path)));
}

/// The watch on one server.
pub struct McpWatcher {
    marker: PathBuf,
    server: PathBuf,
}

impl McpWatcher {
    pub fn find(repo: &Repo, name: &str) -> Option<Self> {
        let (worktree, server) = name.split_once('-').filter(|(one, other)| is_id(one) && is_id(other))?;
        let server = repo.state.path("mcp").join(worktree).join(server);
        Some(Self { marker: repo.state.path(WATCHERS).join(name), server })
    }

    pub fn wait_for_end(&self) {
        jobs::idle(|| Lock::wait_until_free(&self.server));
    }

    pub fn close(self) {
        let _ = fs::remove_file(self.marker);
    }
}

/// Waits until the watchers of the clone's ended servers have done their work.
pub fn settle(repo: &Repo) {
    let deadline = Instant::now() + WATCHER_PATIENCE;
    let mcp_watchers = repo.state.list(WATCHERS).into_iter().filter_map(|name| McpWatcher::find(repo, &name));
    for mcp_watcher in mcp_watchers.filter(|mcp_watcher| !Lock::is_held(&mcp_watcher.server)) {
        while mcp_watcher.marker.exists() && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(5));
        }
        mcp_watcher.close();
    }
}
