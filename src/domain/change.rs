//! A change to files, however it came about: staged, in the work tree, or in commits.

use std::collections::{BTreeMap, HashSet};

use super::ObjectId;
use super::path::RepoPath;
use super::policy::{self, Trivial};

#[derive(Debug, Clone, PartialEq)]
pub enum Kind {
    Added,
    Modified,
    Deleted,
    Renamed { from: RepoPath },
}

#[derive(Debug, Clone, PartialEq)]
pub struct FileChange {
    pub path: RepoPath,
    pub kind: Kind,
    /// Added plus removed; `None` for a binary file.
    pub lines: Option<usize>,
    /// The new content; all zeros for a deletion, or for what is only in the work tree.
    pub blob: ObjectId,
}

impl FileChange {
    pub fn old_path(&self) -> Option<&RepoPath> {
        match &self.kind {
            Kind::Renamed { from } => Some(from),
            _ => None,
        }
    }

    /// Both sides of a rename count.
    pub fn paths(&self) -> impl Iterator<Item = &RepoPath> {
        self.old_path().into_iter().chain([&self.path])
    }

    /// The commit that adopts the policy cannot have been announced under it.
    pub fn adopts_policy(&self) -> bool {
        self.kind == Kind::Added && self.path.as_str() == policy::FILE
    }

    /// The path that stops existing.
    pub fn removed(&self) -> Option<&RepoPath> {
        if self.kind == Kind::Deleted { Some(&self.path) } else { self.old_path() }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Weight {
    #[default]
    Empty,
    Trivial,
    Substantial,
}

pub fn weight<'a>(files: impl IntoIterator<Item = &'a FileChange>, trivial: &Trivial) -> Weight {
    let (mut lines, mut weight) = (0usize, Weight::Empty);
    for file in files {
        weight = Weight::Trivial;
        match (&file.kind, file.lines) {
            _ if file.adopts_policy() => {}
            (Kind::Deleted | Kind::Renamed { .. }, _) | (_, None) => return Weight::Substantial,
            _ if trivial.paths.matches(file.path.as_str()) => {}
            (_, Some(more)) => lines = lines.saturating_add(more),
        }
        if lines > trivial.max_lines {
            return Weight::Substantial;
        }
    }
    weight
}

/// Whether `edited` keeps most of the lines of `original`.
pub fn resembles(original: &[u8], edited: &[u8]) -> bool {
    let lines = |bytes| <[u8]>::split(bytes, |&byte| byte == b'\n').filter(|line| !line.is_empty());
    let kept: HashSet<&[u8]> = lines(edited).collect();
    2 * lines(original).filter(|line| kept.contains(line)).count() > lines(original).count()
}

/// Takes successive changes together. Lines add up, and a file keeps its identity through renames.
pub fn fold(steps: impl IntoIterator<Item = FileChange>) -> Vec<FileChange> {
    let mut files: BTreeMap<RepoPath, FileChange> = BTreeMap::new();
    for mut step in steps {
        if let Some(earlier) = files.remove(step.old_path().unwrap_or(&step.path)) {
            step.lines = earlier.lines.zip(step.lines).map(|(a, b)| a.saturating_add(b));
            step.kind = match (earlier.kind, step.kind) {
                (Kind::Added, Kind::Deleted) => continue,
                (Kind::Deleted, Kind::Added) => Kind::Modified,
                (Kind::Renamed { from }, Kind::Deleted) => {
                    step.path = from;
                    Kind::Deleted
                }
                (Kind::Renamed { from }, _) if from == step.path => Kind::Modified,
                (first @ (Kind::Added | Kind::Renamed { .. }), _) => first,
                (_, last) => last,
            };
        }
        files.insert(step.path.clone(), step);
    }
    files.into_values().collect()
}

/// At most about `limit` paths that cover `paths`: the deepest are replaced by their folders first, and only
/// by folders that are `allowed`.
pub fn summarise(
    paths: impl IntoIterator<Item = RepoPath>,
    limit: usize,
    allowed: impl Fn(&RepoPath) -> bool,
) -> Vec<RepoPath> {
    let mut paths: Vec<RepoPath> = paths.into_iter().collect();
    paths.sort();
    paths.dedup();
    let depth = |path: &RepoPath| path.as_str().matches('/').count();
    for level in (1..=paths.iter().map(depth).max().unwrap_or(0)).rev() {
        if paths.len() <= limit {
            break;
        }
        // Each folder at this level, with what lies beneath it.
        let mut groups: BTreeMap<Option<RepoPath>, Vec<RepoPath>> = BTreeMap::new();
        for path in paths {
            let folder =
                std::iter::successors(path.parent(), RepoPath::parent).find(|folder| depth(folder) < level);
            groups.entry(folder.filter(|_| depth(&path) >= level)).or_default().push(path);
        }
        let merged = groups.into_iter().flat_map(|(folder, members)| match folder {
            Some(folder) if members.len() > 1 && allowed(&folder) => vec![folder],
            _ => members,
        });
        paths = merged.collect();
    }
    paths.sort();
    paths
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::policy::Policy;

    fn file(path: &str, kind: Kind, lines: usize) -> FileChange {
        FileChange { path: path.into(), kind, lines: Some(lines), blob: String::new() }
    }

    #[test]
    fn small_commits_add_up() {
        let trivial = Policy::default().trivial;
        let fix = file("a", Kind::Modified, 3);
        assert_eq!(weight([&fix], &trivial), Weight::Trivial);
        assert_eq!(weight(&fold([fix.clone(), fix]), &trivial), Weight::Substantial);
        assert_eq!(weight([&file("a", Kind::Deleted, 1)], &trivial), Weight::Substantial);
        assert_eq!(weight([], &trivial), Weight::Empty);
    }

    #[test]
    fn a_file_keeps_its_identity_through_renames() {
        let renamed = |from: &str, to: &str| file(to, Kind::Renamed { from: from.into() }, 0);
        assert_eq!(fold([file("a", Kind::Added, 2), renamed("a", "b")]), [file("b", Kind::Added, 2)]);
        assert_eq!(fold([renamed("a", "b"), renamed("b", "c")]), [renamed("a", "c")]);
        assert_eq!(fold([renamed("a", "b"), file("b", Kind::Deleted, 1)]), [file("a", Kind::Deleted, 1)]);
    }

    #[test]
    fn many_files_become_folders_that_are_free() {
        let paths = ["src/a/1", "src/a/2", "src/b/1", "src/b/2", "top"].map(RepoPath::from);
        assert_eq!(summarise(paths.clone(), 5, |_| true), paths);
        assert_eq!(summarise(paths.clone(), 3, |_| true), ["src/a", "src/b", "top"].map(RepoPath::from));
        let free = |folder: &RepoPath| !folder.meets(&"src/b/3".into());
        assert_eq!(summarise(paths, 1, free), ["src/a", "src/b/1", "src/b/2", "top"].map(RepoPath::from));
    }
}
