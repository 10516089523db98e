//! Names the files of a commit in progress without starting git.
//!
//! Before it runs pre-commit, git writes the tree that it is about to commit, and notes its id in the index.
//! Whatever changes the index afterwards marks that note invalid. So where the note is valid, comparing two trees
//! gives what `diff-index --cached` would, at a cost that follows the change and not the repository.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::BufReader;

use git2::ObjectType;

use super::entries::{Objects, tree_entries};
use super::{Head, Repo};
use crate::domain::change::{FileChange, Kind};
use crate::domain::git_formats::{TREE_MODE, noted_tree};
use crate::domain::path::RepoPath;

/// A larger change is left to git.
const FILES: usize = 1000;
const DEPTH: usize = 64;

impl Repo {
    /// The staged files, with no line counts and no renames, so each looks as weighty as it could be.
    /// `None` whenever git must be asked.
    pub fn prepared_change(&self, head: &Head) -> Option<Vec<FileChange>> {
        let commit = head.commit.as_deref().filter(|_| self.merge_heads().is_empty())?;
        let index = BufReader::with_capacity(1 << 16, File::open(self.index_file()).ok()?);
        let prepared = git2::Oid::from_bytes(&noted_tree(index, commit.len() / 2)?).ok()?;
        let objects = self.objects(commit)?;
        let mut files = Vec::new();
        compare(objects, [Some(objects.id(&objects.commit(commit)?.0)?), Some(prepared)], b"", &mut files)?;
        files.sort_by(|a, b| a.path.cmp(&b.path));
        Some(files)
    }
}

fn compare(
    objects: &Objects,
    trees: [Option<git2::Oid>; 2],
    folder: &[u8],
    files: &mut Vec<FileChange>,
) -> Option<()> {
    if folder.iter().filter(|&&byte| byte == b'/').count() > DEPTH {
        return None;
    }
    let mut read = [None, None];
    for (slot, id) in read.iter_mut().zip(trees) {
        *slot = match id {
            Some(id) => Some(objects.read(id, ObjectType::Tree)?),
            None => None,
        };
    }
    // A file and a folder of one name are two entries, as they are to git.
    let mut sides: BTreeMap<_, [Option<_>; 2]> = BTreeMap::new();
    for (side, tree) in read.iter().enumerate().filter_map(|(side, tree)| Some((side, tree.as_ref()?))) {
        for entry in tree_entries(tree) {
            let (mode, name, id) = entry?;
            sides.entry((name, mode == TREE_MODE)).or_default()[side] = Some((mode, id));
        }
    }
    for ((name, is_tree), [old, new]) in sides.into_iter().filter(|(_, [old, new])| old != new) {
        let ids = [old, new].map(|side| side.map(|(_, id)| id));
        let kind = match ids {
            _ if is_tree => {
                compare(objects, ids, &[folder, name, b"/"].concat(), files)?;
                continue;
            }
            _ if files.len() >= FILES => return None,
            [None, _] => Kind::Added,
            [_, None] => Kind::Deleted,
            _ => Kind::Modified,
        };
        let blob = ids[1].map(|id| id.to_string()).unwrap_or_default();
        files.push(FileChange {
            path: RepoPath::from_bytes(&[folder, name].concat()),
            kind,
            lines: None,
            blob,
        });
    }
    Some(())
}
