//! Merges that only answer a question. They are asked for in batches, and made as a host would make them: with no
//! merge driver, and none of the user's configuration.

use std::collections::BTreeMap;

use super::Answer;
use crate::domain::path::RepoPath;
use crate::domain::{CommitId, ObjectId};

pub trait Merges {
    /// Merges the second commit of each pair into the first. Returns one answer for each pair.
    fn merge(&self, pairs: &[(CommitId, CommitId)]) -> Vec<Answer<Merge>>;
    /// The commits in `range`, children before parents.
    fn log(&self, range: &LogRange) -> Answer<Vec<LoggedCommit>>;
}

pub struct LogRange<'a> {
    pub tip: &'a CommitId,
    /// Leaves out this commit and its ancestors.
    pub after: Option<&'a CommitId>,
    /// Leaves out what was committed before this Unix time.
    pub since: Option<i64>,
    pub limit: usize,
}

#[derive(Debug, Clone, Default)]
pub struct LoggedCommit {
    pub id: CommitId,
    pub tree: ObjectId,
    pub first_parent: Option<CommitId>,
    /// The author's date and the committer's, in Unix time.
    pub written: i64,
    pub committed: i64,
    /// The author's address.
    pub author: String,
    /// The files that differ from the first parent's.
    pub paths: Vec<RepoPath>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Merge {
    /// It holds conflict markers if there are conflicts.
    pub tree: ObjectId,
    pub conflicts: Vec<Conflict>,
    /// The files whose lines git had to merge, with or without a conflict.
    pub blended: Vec<RepoPath>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Conflict {
    pub path: RepoPath,
    /// The file in the merge base, in the first commit and in the second.
    pub versions: [Option<ObjectId>; 3],
    pub cause: Cause,
    /// The paths that git names along with it, such as both ends of a rename.
    pub related: Vec<RepoPath>,
}

/// Where git gives several for one path, the greatest counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    /// `versions` tell the rest.
    Content,
    /// A binary file, a link or a submodule.
    Unmergeable,
    Renames,
    Folder,
}

impl Merge {
    /// Whether the merge is clean and results in `tree`.
    pub fn gives(&self, tree: &ObjectId) -> bool {
        self.conflicts.is_empty() && self.tree == *tree
    }

    /// Reads the output of `merge-tree --stdin --messages`. A record that is cut short is left out.
    pub fn parse_all(output: &[u8]) -> Vec<Self> {
        let mut fields =
            output.split_inclusive(|&byte| byte == 0).map_while(|field| field.strip_suffix(b"\0"));
        std::iter::from_fn(|| Self::parse(&mut fields)).collect()
    }

    fn parse<'a>(fields: &mut impl Iterator<Item = &'a [u8]>) -> Option<Self> {
        let is_clean = fields.next()? == b"1";
        let tree = String::from_utf8_lossy(fields.next()?).into_owned();
        let mut conflicts = BTreeMap::<RepoPath, Conflict>::new();
        while let entry @ [_, ..] = fields.next()? {
            let tab = entry.iter().position(|&byte| byte == b'\t')?;
            let mut words = std::str::from_utf8(&entry[..tab]).ok()?.split(' ');
            let (mode, id, stage) = (words.next()?, words.next()?, words.next()?.parse::<usize>().ok()?);
            let path = without_label(&entry[tab + 1..]);
            let conflict = conflicts.entry(path.clone()).or_insert_with(|| Conflict::at(path));
            *conflict.versions.get_mut(stage.checked_sub(1)?)? = Some(id.to_owned());
            if !mode.starts_with("10") {
                conflict.cause = Cause::Unmergeable;
            }
        }
        let mut blended = Vec::new();
        // The messages end with an empty field. Older releases of git put advice about submodules in it.
        while let Ok(count) = String::from_utf8_lossy(fields.next()?).parse::<usize>() {
            let paths: Vec<RepoPath> = fields.by_ref().take(count).map(without_label).collect();
            let kind = String::from_utf8_lossy(fields.next()?);
            let _message = fields.next()?;
            if kind == "Auto-merging" {
                blended.extend(paths);
            } else if kind.starts_with("CONFLICT") {
                let cause = Cause::named(&kind);
                // A conflict between folders may leave no file unmerged.
                if cause == Cause::Folder && !paths.iter().any(|path| conflicts.contains_key(path)) {
                    conflicts.extend(paths.first().map(|path| (path.clone(), Conflict::at(path.clone()))));
                }
                for path in &paths {
                    if let Some(conflict) = conflicts.get_mut(path) {
                        conflict.cause = conflict.cause.max(cause);
                        conflict.related.extend(paths.iter().filter(|other| *other != path).cloned());
                    }
                }
            }
        }
        let mut conflicts: Vec<Conflict> = conflicts.into_values().collect();
        if is_clean {
            conflicts.clear();
        } else if conflicts.is_empty() {
            conflicts.push(Conflict { cause: Cause::Folder, ..Conflict::at(RepoPath::top()) });
        }
        Some(Self { tree, conflicts, blended })
    }
}

impl Conflict {
    fn at(path: RepoPath) -> Self {
        Self { path, versions: Default::default(), cause: Cause::Content, related: Vec::new() }
    }
}

impl Cause {
    /// `kind` is one of git's stable names for conflicts, such as `CONFLICT (rename/rename)`.
    fn named(kind: &str) -> Self {
        if kind.contains("dir") {
            Self::Folder
        } else if kind.contains("rename/rename") {
            Self::Renames
        } else if ["binary", "distinct", "submodule"].iter().any(|word| kind.contains(word)) {
            Self::Unmergeable
        } else {
            Self::Content
        }
    }
}

/// git moves a file out of a folder's way by adding `~` and the commit that the file came from.
fn without_label(path: &[u8]) -> RepoPath {
    let tilde = path.iter().rposition(|&byte| byte == b'~');
    let is_label = |at: &usize| std::str::from_utf8(&path[at + 1..]).is_ok_and(crate::domain::is_oid);
    RepoPath::from_bytes(&path[..tilde.filter(is_label).unwrap_or(path.len())])
}
