//! Which files a snapshot holds, and a key for the content of each, without reading any.

use std::fs::Metadata;
use std::path::PathBuf;

use super::Snapshot;
use crate::domain::ObjectId;
use crate::domain::path::RepoPath;
use crate::domain::policy::Tasks;
use crate::domain::tasks::{Role, roots};
use crate::host::git::Repo;
use crate::host::{Error, Result, clock, platform};

pub const MAX_FILES: usize = 200_000;
/// Some file systems keep times to two seconds, so a younger file could change again unnoticed.
const SETTLED_SECONDS: i64 = 3;

#[derive(Debug, Clone, PartialEq, Hash)]
pub struct File {
    pub path: RepoPath,
    pub(super) peer: Option<String>,
    pub(super) role: Role,
    pub(super) content: Content,
}

#[derive(Debug, Clone, PartialEq, Hash)]
pub(super) enum Content {
    Blob(ObjectId),
    /// It has no key while its stamp cannot be trusted.
    Disk {
        file: PathBuf,
        key: Option<String>,
    },
}

impl Content {
    pub(super) fn on_disk(file: PathBuf, metadata: &Metadata) -> Self {
        let stamp @ [_, _, _, _, changed, _] = platform::stamp(metadata);
        let settled = clock::now().as_second() - changed >= SETTLED_SECONDS;
        let key = settled.then(|| format!("{:016x}", crate::domain::fingerprint((&file, stamp))));
        Self::Disk { file, key }
    }
}

/// Links are not followed, so every snapshot of the same content reads the same.
pub fn files(repo: &Repo, tasks: &Tasks, at: Snapshot) -> Result<Vec<File>> {
    let roots = roots(tasks);
    if roots.is_empty() {
        return Ok(Vec::new());
    }
    let pathspecs = roots.iter().map(|root| platform::os_string(root.to_bytes()));
    let blob = |mode: &str, oid: &str| mode.starts_with("100").then(|| Content::Blob(oid.to_owned()));
    let mut files = Vec::new();
    let mut add = |path: RepoPath, content: &dyn Fn(&RepoPath) -> Option<Content>| {
        if let Some(role) = Role::of(&path, tasks) {
            files.extend(content(&path).map(|content| File { path, peer: None, role, content }));
        }
    };
    match at {
        Snapshot::Empty => {}
        Snapshot::Commit(commit) => {
            for entry in repo.files_in(commit, &roots)? {
                add(entry.path, &|_| blob(&entry.mode, &entry.oid));
            }
        }
        Snapshot::Staged | Snapshot::WorkTree => {
            let untracked =
                if at == Snapshot::WorkTree { &["--others", "--exclude-standard"][..] } else { &[] };
            let git = repo.git_staged(["ls-files", "-z", "-t", "--stage"]).args(untracked).arg("--");
            for (path, tag, mode, oid) in
                git.args(pathspecs).bytes()?.split(|&byte| byte == 0).filter_map(record)
            {
                add(path, &|path| {
                    let file = repo.file(path);
                    match (at == Snapshot::WorkTree).then(|| std::fs::symlink_metadata(&file)) {
                        Some(Ok(metadata)) => metadata.is_file().then(|| Content::on_disk(file, &metadata)),
                        // Outside a sparse checkout's cone a file is absent, but not deleted.
                        Some(Err(_)) if tag != b'S' => None,
                        _ => blob(mode, oid),
                    }
                });
            }
        }
    }
    files.sort_by(|a, b| a.path.cmp(&b.path));
    // A file in conflict is listed once for each side.
    files.dedup_by(|a, b| a.path == b.path);
    if files.len() > MAX_FILES {
        return Err(Error::Other(format!("[tasks] names more than the limit of {MAX_FILES} Markdown files")));
    }
    Ok(files)
}

/// `? PATH` for an untracked file, else `TAG MODE OID STAGE<tab>PATH`.
fn record(record: &[u8]) -> Option<(RepoPath, u8, &str, &str)> {
    match record {
        [b'?', b' ', path @ ..] => Some((RepoPath::from_bytes(path), b'?', "", "")),
        [tag, b' ', rest @ ..] => {
            let tab = rest.iter().position(|&byte| byte == b'\t')?;
            let mut fields = std::str::from_utf8(&rest[..tab]).ok()?.split(' ');
            Some((RepoPath::from_bytes(&rest[tab + 1..]), *tag, fields.next()?, fields.next()?))
        }
        _ => None,
    }
}
