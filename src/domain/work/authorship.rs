//! Tells another session's work, which is only being landed, from the committer's own.

use std::collections::{HashMap, HashSet};

use super::{Answer, History};
use crate::domain::change::{self, FileChange, Kind};
use crate::domain::path::RepoPath;
use crate::domain::{CommitId, ObjectId};

const COMMITS_READ: usize = 2000;
pub const FILES_COMPARED: usize = 2000;
/// Branches for which a merge is tried, to recognise a squash of a file that the trunk changed too.
const MERGES_TRIED: usize = 20;

/// Where a change may have come from.
pub struct Sources<'a> {
    /// The commit that it changes.
    pub base: Option<&'a CommitId>,
    pub trunk: Option<&'a CommitId>,
    /// The trunk as the user last fetched it.
    pub tracking: Option<CommitId>,
    /// The tip that a push replaces. What that has was judged when it was pushed.
    pub replaced: Option<&'a CommitId>,
    /// Where the work of the other sessions is.
    pub others: Vec<CommitId>,
    /// git's record of a squash that is being committed.
    pub squash_message: String,
}

/// The files, less those whose content is that of the trunk, of another session's branch, or of what a push replaces.
pub fn own_part(history: &dyn History, files: Vec<FileChange>, sources: &Sources) -> Answer<Vec<FileChange>> {
    let mut files = not_on_trunk(history, files, sources)?;
    let tips: Vec<&CommitId> = sources.replaced.into_iter().chain(&sources.others).collect();
    if tips.is_empty() {
        return Ok(files);
    }
    let theirs =
        history.changes_in(&history.commits_beyond(&tips, sources.base.as_slice(), COMMITS_READ)?)?;
    let contents: HashSet<(&RepoPath, &ObjectId)> =
        theirs.iter().map(|file| (&file.path, &file.blob)).collect();
    let removed: HashSet<&RepoPath> = theirs.iter().filter_map(FileChange::removed).collect();
    files.retain(|file| match file.kind {
        Kind::Deleted => !removed.contains(&file.path),
        _ => !contents.contains(&(&file.path, &file.blob)),
    });
    let touched: HashSet<&RepoPath> = theirs.iter().map(|file| &file.path).collect();
    for tip in tips.iter().take(MERGES_TRIED) {
        let Some(base) = sources.base.filter(|_| files.iter().any(|file| touched.contains(&file.path)))
        else {
            break;
        };
        // A recorded tip may be a commit that this clone has never fetched.
        let Ok(merged) = history.try_merge(base, tip, true) else { continue };
        // Resolving a squash's conflict is part of landing it.
        let is_resolving = sources.squash_message.contains(tip.as_str());
        files.retain(|file| {
            let is_resolved = is_resolving && merged.conflicts.contains(&file.path);
            !is_resolved
                && !merged
                    .changes
                    .iter()
                    .any(|landed| (&landed.path, &landed.blob) == (&file.path, &file.blob))
        });
    }
    if let Some(replaced) = sources.replaced {
        mark_rewrites(history, &mut files, replaced)?;
    }
    mark_touch_ups(history, &mut files, &theirs);
    Ok(files)
}

/// Leaves out what is as the trunk has or had it: giving up one's change, or catching up as a cherry-pick does.
fn not_on_trunk(history: &dyn History, files: Vec<FileChange>, sources: &Sources) -> Answer<Vec<FileChange>> {
    let Some((base, trunk)) = sources.base.zip(sources.trunk).filter(|_| files.len() <= FILES_COMPARED)
    else {
        return Ok(files);
    };
    let Some(fork) = history.merge_base(base, trunk)? else { return Ok(files) };
    let paths: Vec<RepoPath> = files.iter().flat_map(FileChange::paths).cloned().collect();
    let at = |commit: &CommitId| {
        history.entry_ids(commit, &paths).map(|ids| paths.iter().zip(ids).collect::<HashMap<_, _>>())
    };
    // A tracking ref that is older than the fork would pass an undoing of the trunk's work.
    let tracking =
        sources.tracking.as_ref().filter(|tracking| history.is_ancestor(&fork, tracking).unwrap_or(false));
    let versions: Vec<_> = [&fork, trunk].into_iter().chain(tracking).map(at).collect::<Answer<_>>()?;
    let has_become = |path: &RepoPath, blob: Option<&ObjectId>| {
        versions.iter().any(|version| version.get(path).is_some_and(|there| there.as_ref() == blob))
    };
    // Each side of a rename is weighed by itself, so that the verdict is the same whether or not git paired them.
    let unchanged = at(base)?;
    let own = files.iter().cloned().filter_map(|file| {
        let is_mode = unchanged.get(&file.path) == Some(&Some(file.blob.clone()))
            && file.lines.is_none_or(|lines| lines == 0);
        if is_mode {
            return Some(file);
        }
        let is_written = file.kind != Kind::Deleted && !has_become(&file.path, Some(&file.blob));
        match (file.removed().filter(|gone| !has_become(gone, None)).cloned(), is_written) {
            (None, false) => None,
            (Some(path), false) => Some(FileChange { path, kind: Kind::Deleted, ..file }),
            (None, true) if file.old_path().is_some() => Some(FileChange { kind: Kind::Added, ..file }),
            (_, true) => Some(file),
        }
    });
    Ok(own.collect())
}

/// A file that the branch had before it was amended is no new file.
fn mark_rewrites(history: &dyn History, files: &mut [FileChange], replaced: &CommitId) -> Answer<()> {
    let added: Vec<_> =
        files.iter_mut().filter(|file| file.kind == Kind::Added).take(FILES_COMPARED).collect();
    let before =
        history.entry_ids(replaced, &added.iter().map(|file| file.path.clone()).collect::<Vec<_>>())?;
    added
        .into_iter()
        .zip(before)
        .filter(|(_, blob)| blob.is_some())
        .for_each(|(file, _)| file.kind = Kind::Modified);
    Ok(())
}

/// A file that another session made, and that is landed with an edit, is no new file.
fn mark_touch_ups(history: &dyn History, files: &mut [FileChange], theirs: &[FileChange]) {
    let made = theirs.iter().rev().filter(|file| file.kind != Kind::Deleted);
    let made: HashMap<&RepoPath, &ObjectId> = made.map(|file| (&file.path, &file.blob)).collect();
    let added = files.iter_mut().filter(|file| file.kind == Kind::Added && made.contains_key(&file.path));
    for file in added.take(MERGES_TRIED) {
        if let [Some(original), Some(edited)] = &[made[&file.path], &file.blob].map(|id| history.blob(id))
            && change::resembles(original, edited)
        {
            file.kind = Kind::Modified;
        }
    }
}
