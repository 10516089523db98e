//! Where Backlog.md keeps its files.

use super::config::Config;
use super::id;
use crate::domain::path::RepoPath;
use crate::domain::tasks::Document;

/// It lies at the top of the project, and may name any folder below.
const ROOT_CONFIG: &str = "backlog.config.yml";
const FOLDER_CONFIGS: [&str; 2] = ["config.yml", "config.yaml"];
const USUAL_FOLDERS: [&str; 2] = ["backlog", ".backlog"];

/// The folders that hold tasks. A draft is none yet, and gets another id when it becomes one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Folder {
    Tasks,
    Completed,
    Archive,
}

impl Folder {
    pub(super) const ALL: [Self; 3] = [Self::Tasks, Self::Completed, Self::Archive];

    fn name(self) -> &'static str {
        match self {
            Self::Tasks => "tasks",
            Self::Completed => "completed",
            Self::Archive => "archive/tasks",
        }
    }

    pub(super) fn within(self, project: &RepoPath) -> RepoPath {
        join(project, self.name())
    }

    /// The folder that `path` is a task of, under some prefix.
    pub(super) fn of(path: &RepoPath, project: &RepoPath) -> Option<Self> {
        let below = path.as_str().strip_prefix(project.as_str())?.strip_prefix('/')?;
        let (folder, name) = below.rsplit_once('/')?;
        let is_task = name.ends_with(".md") && id::split(name).is_some();
        Self::ALL.into_iter().find(|known| is_task && known.name() == folder)
    }

    pub(super) fn project_of(self, task: &RepoPath) -> RepoPath {
        let mut above = std::iter::successors(task.parent(), RepoPath::parent);
        above.nth(self.name().split('/').count()).unwrap_or_else(RepoPath::top)
    }
}

pub(super) fn name(path: &RepoPath) -> &str {
    path.as_str().rsplit('/').next().unwrap_or_default()
}

fn join(folder: &RepoPath, name: &str) -> RepoPath {
    RepoPath::resolve(folder, name.as_bytes()).unwrap_or_else(RepoPath::top)
}

/// Where the configuration of the project in `folder` may be, in the order in which it is looked for.
pub fn config_paths(folder: &RepoPath) -> impl Iterator<Item = RepoPath> {
    let above = std::iter::successors(folder.parent(), RepoPath::parent).chain([RepoPath::top()]);
    above.map(|top| join(&top, ROOT_CONFIG)).chain(FOLDER_CONFIGS.map(|name| join(folder, name)))
}

pub(super) fn is_config(path: &RepoPath, folder: &RepoPath) -> bool {
    (name(path) == ROOT_CONFIG || FOLDER_CONFIGS.contains(&name(path)))
        && config_paths(folder).any(|known| known == *path)
}

/// The one of `files` that governs `folder`.
pub(super) fn config_of<'a, F>(
    folder: &RepoPath,
    files: impl Iterator<Item = &'a F> + Clone,
    parts: impl Fn(&'a F) -> (&'a RepoPath, &'a Document),
) -> Option<&'a F> {
    let governs = |(path, document): (&RepoPath, &Document)| {
        let is_unread = document.backlog_config.is_none();
        name(path) != ROOT_CONFIG || is_unread || folders_of(path, &Config::of(document)).contains(folder)
    };
    let found = config_paths(folder).filter_map(|path| files.clone().find(|file| *parts(file).0 == path));
    found.into_iter().find(|file| governs(parts(file)))
}

/// The folders that a configuration at the top of a project may be about.
fn folders_of(root_config: &RepoPath, config: &Config) -> Vec<RepoPath> {
    let top = root_config.parent().unwrap_or_else(RepoPath::top);
    match config.directory.as_str() {
        _ if config.project_name.is_empty() => Vec::new(),
        "" => USUAL_FOLDERS.map(|name| join(&top, name)).into(),
        named => vec![join(&top, &named.replace('\\', "/"))],
    }
}

/// A Backlog.md project, apart from its tasks.
#[derive(Debug)]
pub struct Project {
    pub folder: RepoPath,
    pub config: Config,
}

impl Project {
    /// `None` if no configuration governs `folder`. `read` gives a configuration file that exists.
    pub fn at(folder: &RepoPath, read: impl Fn(&RepoPath) -> Option<Document>) -> Option<Self> {
        let files: Vec<_> = config_paths(folder).filter_map(|path| Some((read(&path)?, path))).collect();
        let (document, _) = config_of(folder, files.iter(), |(document, path)| (path, document))?;
        Some(Self { folder: folder.clone(), config: Config::of(document) })
    }

    /// The project that Backlog.md finds from the top of the repository.
    pub fn find(
        read: impl Fn(&RepoPath) -> Option<Document>,
        is_folder: impl Fn(&RepoPath) -> bool,
    ) -> Option<Self> {
        let root = RepoPath::from(ROOT_CONFIG);
        let named = read(&root).map(|document| folders_of(&root, &Config::of(&document))).unwrap_or_default();
        // git keeps no empty folder, so in a fresh clone the one that is named may not be there.
        let is_certain = named.len() == 1;
        let mut folders =
            named.into_iter().filter(|folder| !folder.is_top() && (is_certain || is_folder(folder)));
        let usual = USUAL_FOLDERS.map(RepoPath::from).into_iter().filter(&is_folder);
        let projects = folders.next().into_iter().chain(usual).filter_map(|folder| Self::at(&folder, &read));
        projects.into_iter().find(|project| !project.config.project_name.is_empty())
    }

    /// The pattern of a series for its task numbers. The archive lies deeper, and its numbers are free again.
    pub fn series_pattern(&self) -> String {
        format!("{}/*/{}-{{id}} - *.md", self.folder, self.config.prefix())
    }
}
