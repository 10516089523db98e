//! Backlog.md's configuration as it lies in the work tree, for setting up and for numbering.

use crate::domain::path::RepoPath;
use crate::domain::tasks::backlog::Project;
use crate::domain::tasks::{Document, Role};
use crate::host::git::Repo;

pub fn at(repo: &Repo, folder: &RepoPath) -> Option<Project> {
    Project::at(folder, |path| config(repo, path))
}

pub fn find(repo: &Repo) -> Option<Project> {
    Project::find(|path| config(repo, path), |path| metadata(repo, path).is_some_and(|found| found.is_dir()))
}

fn config(repo: &Repo, path: &RepoPath) -> Option<Document> {
    metadata(repo, path).filter(std::fs::Metadata::is_file)?;
    Some(
        super::read_file(&repo.file(path), Role::BacklogConfig)
            .unwrap_or_else(|error| super::unreadable(&error)),
    )
}

fn metadata(repo: &Repo, path: &RepoPath) -> Option<std::fs::Metadata> {
    std::fs::symlink_metadata(repo.file(path)).ok()
}
