//! Other checkouts in which ids resolve. Their files are read as they lie, where their own policy says, and
//! nothing is run in them.

use std::fs;
use std::path::{Path, PathBuf};

use super::listing::{Content, File, MAX_FILES};
use crate::domain::path::RepoPath;
use crate::domain::policy::Tasks;
use crate::domain::tasks::{Role, roots};
use crate::domain::text;
use crate::host::git::Repo;
use crate::host::{platform, policy};

#[derive(Default)]
pub struct Peers {
    pub files: Vec<File>,
    pub gaps: Vec<String>,
}

pub fn list(repo: &Repo, tasks: &Tasks) -> Peers {
    let mut peers = Peers::default();
    let mut seen = vec![repo.top.clone()];
    for name in &tasks.peers {
        let shown = text::clean(name, 200);
        let why = match locate(repo, name) {
            Some(top) if seen.contains(&top) => continue,
            Some(top) => {
                let files = walk(&top, &shown);
                seen.push(top);
                match files {
                    Some(files) => {
                        peers.files.extend(files);
                        continue;
                    }
                    None => format!("has more than the limit of {MAX_FILES} files"),
                }
            }
            None => "is not on this machine".to_owned(),
        };
        peers.gaps.push(format!("the peer {shown} {why}, so its ids do not resolve"));
    }
    peers
}

/// A linked worktree often lies elsewhere, so the main worktree's neighbours count too.
fn locate(repo: &Repo, name: &str) -> Option<PathBuf> {
    let main = repo.common_dir.parent().filter(|_| repo.common_dir.ends_with(".git"));
    let mut bases = [repo.top.as_path()].into_iter().chain(main);
    bases.find_map(|base| base.join(name).canonicalize().ok().filter(|top| top.is_dir()))
}

fn walk(top: &Path, name: &str) -> Option<Vec<File>> {
    let tasks = policy::in_folder(top).unwrap_or_default().tasks;
    let (mut files, mut pending, mut visited) = (Vec::new(), roots(&tasks), 0);
    while let Some(path) = pending.pop() {
        visited += 1;
        if visited + pending.len() > MAX_FILES {
            return None;
        }
        let file = top.join(platform::os_string(path.to_bytes()));
        let Ok(metadata) = fs::symlink_metadata(&file) else { continue };
        if metadata.is_dir() {
            let names = fs::read_dir(&file).into_iter().flatten().flatten().map(|entry| entry.file_name());
            let names = names.filter(|name| name != ".git").take(MAX_FILES);
            pending.extend(names.filter_map(|name| RepoPath::resolve(&path, platform::bytes(&name))));
        } else if let Some(role) = Role::of(&path, &tasks).filter(|_| metadata.is_file()) {
            files.push(File {
                path,
                peer: Some(name.to_owned()),
                role,
                content: Content::on_disk(file, &metadata),
            });
        }
    }
    files.sort_by(|a, b| a.path.cmp(&b.path));
    files.dedup_by(|a, b| a.path == b.path);
    Some(files)
}
