//! Backlog.md, which keeps each task in a file. Its folder is one plan, and its archive another.
//!
//! A file is read by itself, so that it can be cached. What the configuration makes of it is applied here.

mod config;
pub(super) mod id;
mod layout;
mod task;

use std::collections::HashSet;
use std::sync::Arc;

pub use config::Config;
pub(super) use config::read as read_config;
pub use layout::{Folder, Project, config_paths};
pub(super) use task::read as read_task;

use super::document::{Block, Document, Problem};
use super::status;
use super::tracker::{Plan, Role, TaskFile, Tracker};
use crate::domain::path::RepoPath;
use crate::domain::policy::Tasks;
use crate::domain::text;

pub(super) struct Backlog;

impl Tracker for Backlog {
    fn roots(&self, tasks: &Tasks) -> Vec<RepoPath> {
        let Some(project) = &tasks.backlog else { return Vec::new() };
        Folder::ALL.iter().map(|folder| folder.within(project)).chain(config_paths(project)).collect()
    }

    fn role(&self, path: &RepoPath, tasks: &Tasks) -> Option<Role> {
        let project = tasks.backlog.as_ref()?;
        match Folder::of(path, project) {
            Some(folder) => Some(Role::BacklogTask(folder)),
            None => layout::is_config(path, project).then_some(Role::BacklogConfig),
        }
    }

    fn plans(&self, files: &[TaskFile]) -> Vec<Plan> {
        let tasks = files.iter().filter_map(|file| match file.role {
            Role::BacklogTask(folder) => Some((file, folder)),
            _ => None,
        });
        let Some((first, folder)) = tasks.clone().next() else { return Vec::new() };
        let project = folder.project_of(&first.path);
        let configs = files.iter().filter(|file| file.role == Role::BacklogConfig);
        let config_file = layout::config_of(&project, configs, |file| (&file.path, &file.document));
        let config = config_file.map_or_else(Config::default, |file| Config::of(&file.document));

        let (own, foreign): (Vec<_>, Vec<_>) = tasks.partition(|(file, _)| config.names_a_task(&file.path));
        let mut parts: Vec<TaskFile> =
            own.iter().map(|(file, folder)| configured(file, *folder, &config)).collect();
        parts.sort_by_cached_key(|part| (part.is_archived(), id::order(&task_of(part).id)));
        let mut archived = parts.split_off(parts.partition_point(|part| !part.is_archived()));
        // Backlog.md gives an archived task's number out again.
        let number = |part: &TaskFile| task_of(part).aliases.first().cloned();
        let mut used: HashSet<_> = parts.iter().map(number).collect();
        archived.retain(|part| used.insert(number(part)));
        parts.extend(config_file.cloned());

        let head = |path, role, status: &str, passed_over| {
            let title = config.project_name.clone();
            let head = Block { title, status: status.to_owned(), line: 1, ..Block::default() };
            let document = Arc::new(Document { head, passed_over, ..Document::default() });
            TaskFile { peer: first.peer.clone(), path, role, document }
        };
        let foreign = foreign.into_iter().filter(|(_, folder)| *folder != Folder::Archive);
        let foreign = foreign.map(|(file, _)| file.path.clone()).collect();
        let archive = Folder::Archive.within(&project);
        vec![
            Plan { head: head(project, Role::BacklogConfig, "active", foreign), parts },
            Plan {
                head: head(archive, Role::BacklogTask(Folder::Archive), "archived", Vec::new()),
                parts: archived,
            },
        ]
    }
}

fn task_of(part: &TaskFile) -> &Block {
    &part.document.tasks[0]
}

/// The file with exactly one task, which has its ids and one of our statuses.
fn configured(file: &TaskFile, folder: Folder, config: &Config) -> TaskFile {
    let mut document = Document::clone(&file.document);
    let mut task = document.tasks.pop().unwrap_or_else(|| Block { line: 1, ..Block::default() });
    if task.id.is_empty() {
        // So that nothing else is taken for it.
        task.id = id::in_file_name(layout::name(&file.path));
    }
    task.aliases = id::aliases(&task.id, config.prefix());
    let status = match folder {
        _ if !document.problems.is_empty() => None,
        Folder::Completed => Some(status::DONE),
        Folder::Archive => Some(status::CANCEL),
        Folder::Tasks => config.meaning(&task.column).or_else(|| {
            document.problems.extend(unknown_status(&task, config));
            None
        }),
    };
    (task.status, task.flawed) = (status.unwrap_or_default().to_owned(), status.is_none());
    for problem in &mut document.problems {
        (problem.id, problem.fingerprint) = (task.id.clone(), task.fingerprint);
    }
    document.tasks.push(task);
    TaskFile { document: Arc::new(document), ..file.clone() }
}

/// Where the statuses cannot be read, the configuration is to blame and not each task.
fn unknown_status(task: &Block, config: &Config) -> Option<Problem> {
    let edit = format!("write `status:` with one of: {}", text::clean(&config.statuses.join(", "), 300));
    let cause = match task.column.as_str() {
        "" => "the task has no status".to_owned(),
        typed => format!("`{typed}` is not among Backlog.md's `statuses`"),
    };
    (!config.statuses.is_empty()).then(|| Problem::new(task.status_line, cause, edit))
}
