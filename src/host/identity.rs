//! Which clone, worktree and session this is, without any set-up.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;
use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};

use super::git::Repo;
use super::state::Stored;
use super::{Result, env, platform};
use crate::domain::board::{Worker, limits};
use crate::domain::contact::Access;
use crate::domain::{CloneId, digest, text};

/// Lets a clone keep its id when it is moved or remounted. A copy matches neither field, and so is another clone.
#[derive(PartialEq, Serialize, Deserialize)]
struct Birthplace {
    id: CloneId,
    path: String,
    inode: u64,
}

impl Stored for Birthplace {
    const VERSION: u32 = 1;
}

pub fn clone_id(repo: &Repo) -> CloneId {
    // Containers started from one image share path and inode, so the machine is part of the identity.
    let machine = if platform::HOSTNAME_IS_STABLE { platform::hostname() } else { String::new() };
    let file = format!("clone-{}.json", digest([&machine], 8));
    let metadata = fs::metadata(&repo.common_dir).ok();
    let inode = metadata.as_ref().map_or(0, platform::inode);
    let path = repo.common_dir.to_string_lossy().into_owned();
    let recorded = repo.state.read::<Birthplace>(&file);
    let id = match &recorded {
        Some(recorded) if recorded.path == path || recorded.inode == inode => recorded.id.clone(),
        // Derived and not drawn, so that the session survives the loss of our files.
        _ => digest(
            [&machine, &path, &format!("{inode} {:?}", metadata.and_then(|found| found.created().ok()))],
            12,
        )
        .into(),
    };
    let birthplace = Birthplace { id, path, inode };
    if recorded.as_ref() != Some(&birthplace) {
        // Unwritten, the id is derived again next time.
        let _ = repo.state.write(&file, &birthplace);
    }
    birthplace.id
}

/// Returns a text that only this clone can know. Ids that are derived with it give no branch's name away.
pub fn secret(repo: &Repo) -> String {
    let metadata = fs::metadata(&repo.common_dir).ok();
    let birth = metadata.map(|found| (platform::inode(&found), found.created().ok()));
    digest(["secret", &repo.common_dir.to_string_lossy(), &format!("{birth:?}")], 32)
}

/// The name of a linked worktree's git folder, which stays when the worktree is moved.
fn admin_name(repo: &Repo) -> &OsStr {
    repo.git_dir.file_name().filter(|_| repo.git_dir != repo.common_dir).unwrap_or_default()
}

/// Names this worktree in our files.
pub fn worktree_key(repo: &Repo) -> String {
    digest([platform::bytes(admin_name(repo))], 8)
}

/// Unlike the key, it is not passed on to a later worktree of the same name. `worktree_ids` has it while it exists.
pub fn own_worktree_id(repo: &Repo, clone: &CloneId) -> String {
    worktree_id(repo, clone, admin_name(repo))
}

/// git gives a removed worktree's name to the next one, so the date of a file that it writes only once tells them apart.
fn worktree_id(repo: &Repo, clone: &CloneId, admin_name: &OsStr) -> String {
    let link = repo.common_dir.join("worktrees").join(admin_name).join("commondir");
    let made = link
        .metadata()
        .and_then(|metadata| metadata.modified())
        .ok()
        .and_then(|at| at.duration_since(UNIX_EPOCH).ok());
    digest(
        [
            clone.as_bytes(),
            platform::bytes(admin_name),
            made.unwrap_or_default().as_micros().to_string().as_bytes(),
        ],
        12,
    )
}

pub fn worker(repo: &Repo, clone: CloneId) -> Result<Worker> {
    let worktree = own_worktree_id(repo, &clone);
    let chosen = env::text("MAJORDOMUS_SESSION").filter(|name| !name.trim().is_empty());
    let folder = repo.top.file_name().map(|name| name.to_string_lossy().into_owned());
    let name = text::clean(chosen.as_ref().or(folder.as_ref()).map_or("", String::as_str), limits::NAME);
    Ok(Worker {
        id: digest([&worktree, chosen.as_deref().unwrap_or_default().trim()], 12),
        name: if name.is_empty() { "worker".to_owned() } else { name },
        named: chosen.is_some(),
        user: text::clean(&repo.cached_config()?.user, limits::NAME),
        email: text::clean(&repo.cached_config()?.email, limits::NAME),
        host: text::clean(platform::hostname().split('.').next().unwrap_or_default(), limits::NAME),
        clone,
        worktree,
    })
}

/// The ids of the worktrees that still exist. A locked one may be on a disk that is not mounted, so it counts.
pub fn worktree_ids(repo: &Repo, clone: &CloneId) -> HashSet<String> {
    let linked =
        fs::read_dir(repo.common_dir.join("worktrees")).into_iter().flatten().flatten().filter(|entry| {
            let Ok(pointer) = fs::read(entry.path().join("gitdir")) else { return true };
            let dot_git = entry.path().join(platform::os_string(pointer.trim_ascii_end()));
            dot_git.try_exists().unwrap_or(true) || entry.path().join("locked").exists()
        });
    let names =
        linked.map(|entry| entry.file_name()).chain([Default::default(), admin_name(repo).to_owned()]);
    names.map(|name| worktree_id(repo, clone, &name)).collect()
}

/// Tells this process's way to the remote from that of others in the clone. A sandbox may have cut it off, and an
/// agent's shell may have taken git's credentials from it.
pub fn access() -> Access {
    /// Where there are no namespaces, Claude Code's and Codex's sandboxes are known by these.
    const SANDBOXES: [&str; 2] = ["SANDBOX_RUNTIME", "CODEX_SANDBOX_NETWORK_DISABLED"];
    static ACCESS: LazyLock<Access> = LazyLock::new(|| {
        let mut parts = SANDBOXES.map(|name| env::text(name).unwrap_or_default()).to_vec();
        parts.push(fs::read_link("/proc/self/ns/net").unwrap_or_default().display().to_string());
        let is_setting = |name: &str| {
            name.starts_with("GIT_CONFIG_") && name != "GIT_CONFIG_NOSYSTEM" || name.starts_with("GIT_SSH")
        };
        parts.extend(env::all(is_setting).iter().map(|(name, value)| format!("{name:?}={value:?}")));
        let has_own_settings = env::raw("GIT_CONFIG_COUNT").or(env::raw("GIT_CONFIG_PARAMETERS")).is_some();
        Access { id: digest(parts, 8), has_own_settings }
    });
    ACCESS.clone()
}

/// A new id for an operation, a batch or a ticket.
pub fn unique() -> String {
    // Seeded by the system, so processes that start in the same instant still differ.
    format!("{:016x}", RandomState::new().hash_one(0))
}
