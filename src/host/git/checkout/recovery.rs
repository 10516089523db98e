//! Ends a move that was stopped part of the way.
//!
//! After a kill the user may have switched branch, committed, reset or pruned, and git carries half-moved files and
//! index entries along. So each path is settled by itself, by what HEAD has there now:
//!
//! | HEAD has the path as | The path is |
//! |---|---|
//! | the old commit or the old index does | put back, in the index and the work tree |
//! | the new commit does | brought forward in the index; its file was written before HEAD moved |
//! | none of them does | left alone |
//!
//! Only content that the move itself put there is replaced. If the user's work from before the move may be missing
//! afterwards, it goes to git's stash.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use super::journal::{self, Journal, is_unsettled};
use super::{Hidden, Layers, git, index, nul_separated, paths_in, tree_or_empty};
use crate::domain::path::RepoPath;
use crate::domain::text;
use crate::domain::work::History;
use crate::host::git::Repo;
use crate::host::{Error, Result};

type Paths = HashSet<RepoPath>;

/// What became of a move that was killed.
#[derive(Debug)]
pub enum Settled {
    Completed,
    /// With the files that were edited since, which stay as they are.
    Undone {
        edited: Vec<RepoPath>,
        is_stashed: bool,
    },
    /// The user has moved HEAD or begun a merge since.
    Overtaken {
        is_stashed: bool,
    },
}

/// Ends a move whose process is gone, if there is one.
pub fn recover(repo: &Repo) -> Result<Option<Settled>> {
    if !is_unsettled(repo) {
        let _ = fs::remove_dir_all(journal::folder(repo));
        return Ok(None);
    }
    let repo = &repo.without_mirror();
    journal::unlock_refs(repo);
    index::unlock(repo)?;
    let overtaken = || journal::stash_saved_work(repo).map(|is_stashed| Settled::Overtaken { is_stashed });
    let settled = match Journal::read(repo) {
        // A merge of the user's own stages the same content as the move did, and must keep it.
        Some(mut journal) if repo.operation_in_progress()?.is_none() => {
            let head = repo.head()?.commit;
            let edited = match replace_pruned_objects(repo, &mut journal)? {
                Objects::Present => settle(repo, &journal, None)?,
                Objects::NeverKept => Vec::new(),
            };
            if head == journal.old {
                let is_stashed = !edited.is_empty() && journal::stash_saved_work(repo)?;
                Settled::Undone { edited, is_stashed }
            } else if head.as_ref() == Some(&journal.new) && edited.is_empty() {
                Settled::Completed
            } else {
                overtaken()?
            }
        }
        _ => overtaken()?,
    };
    journal::close(repo)?;
    Ok(Some(settled))
}

/// Undoes a move of this process that `fault` has stopped. Returns an error that says what became of the checkout.
pub fn roll_back(repo: &Repo, journal: &Journal, fault: &Error) -> Error {
    let aside = repo.git_dir.join("majordomus-kept");
    let undo = || -> Result<String> {
        let set_aside = settle(repo, journal, Some(&aside))?;
        let mut outcome = if repo.head()?.commit == journal.old {
            "the checkout is as it was".to_owned()
        } else if journal::stash_saved_work(repo)? {
            "HEAD was moved meanwhile, so your uncommitted work is in git's stash too".to_owned()
        } else {
            "HEAD was moved meanwhile".to_owned()
        };
        if !set_aside.is_empty() {
            let files = text::list(set_aside, 3);
            outcome += &format!(", and what was written to {files} meanwhile is in {}", aside.display());
        }
        journal::close(repo)?;
        Ok(outcome)
    };
    Error::Other(match undo() {
        Ok(outcome) => format!("{fault}; {outcome}"),
        Err(second) => format!(
            "{fault}; putting the checkout back failed too ({second}), so the next update does that; uncommitted work is saved as {}",
            journal::saved_ref(repo)
        ),
    })
}

enum Objects {
    Present,
    /// The journal's refs did not exist, so the move had not begun or had already ended.
    NeverKept,
}

/// A journal of 0.2.0 has no ref for the move's result, so `gc` may have pruned that. Works it out again.
fn replace_pruned_objects(repo: &Repo, journal: &mut Journal) -> Result<Objects> {
    let has = |id: &str| Ok::<_, Error>(git(repo, ["cat-file", "-e", id]).output()?.succeeded());
    let has_old = journal.old.as_deref().map_or(Ok(true), has)?;
    if !(has_old && has(&journal.from.staged)? && has(&journal.from.working)?) {
        return Ok(Objects::NeverKept);
    }
    if !has(&journal.new)? {
        // Nothing shows what the move wrote, so every rewritten file counts as the user's.
        let Some(old) = &journal.old else { return Ok(Objects::NeverKept) };
        journal.new.clone_from(old);
        journal.to = journal.from.clone();
    } else if !(has(&journal.to.staged)? && has(&journal.to.working)?) {
        let old_tree = tree_or_empty(repo, journal.old.as_ref())?;
        let from = journal.from.clone();
        journal.to = from.clone();
        if let Ok(staged) = repo.transplant(&old_tree, &from.staged, &repo.obtain_tree(&journal.new)?)?
            && let Ok(working) = repo.transplant(&from.staged, &from.working, &staged)?
        {
            journal.to = Layers { staged, working };
        }
    }
    Ok(Objects::Present)
}

/// Settles each path that the move changes. Returns the files that hold something else than the move has written.
/// With `aside`, such a file is moved to that folder if its original is to be put back.
fn settle(repo: &Repo, journal: &Journal, aside: Option<&Path>) -> Result<Vec<RepoPath>> {
    let Journal { from, to, originals, .. } = journal;
    let staged = differing(repo, &from.staged, &to.staged)?;
    let changed = originals.paths().chain(&staged).cloned().collect();
    let (back, forward) = split_by_head(repo, journal, changed)?;

    // git deletes a file before it writes the new one.
    let absent: Paths =
        back.iter().filter(|path| repo.file(path).symlink_metadata().is_err()).cloned().collect();
    let old_tree = tree_or_empty(repo, journal.old.as_ref())?;
    let mut edited = originals.restore(repo, &back, &to.working, &old_tree, aside)?;
    if aside.is_none() {
        edited.extend(lacking_work(repo, journal, &forward)?);
    }

    settle_index(repo, journal, &back, &forward, &absent)?;
    Ok(edited)
}

/// Settles the index at the paths to put `back` and to bring `forward`. The `absent` ones had no file.
fn settle_index(repo: &Repo, journal: &Journal, back: &Paths, forward: &Paths, absent: &Paths) -> Result<()> {
    let Journal { from, to, .. } = journal;
    let not_as_before = staged_against(repo, &from.staged)?;
    let not_as_after = staged_against(repo, &to.staged)?;
    let not_as_written = staged_against(repo, &to.working)?;
    let in_index = staged_against(repo, &repo.empty_tree()?)?;

    let mut installed = Vec::new();
    // The user has run `git add` on what the move had made of these files.
    let mut added = Vec::new();
    for path in back.intersection(&not_as_before) {
        if !not_as_after.contains(path) {
            installed.push(path);
        } else if !not_as_written.contains(path) || absent.contains(path) && !in_index.contains(path) {
            added.push(path);
        }
    }
    // 0.2.0 moved HEAD before the index. Committing an entry that it left behind would revert the trunk.
    let left_behind: Vec<&RepoPath> =
        forward.intersection(&not_as_after).filter(|path| !not_as_before.contains(path)).collect();

    reset(repo, &from.staged, &installed)?;
    reset(repo, &from.working, &added)?;
    reset(repo, &to.staged, &left_behind)
}

/// Returns those of `paths` to put back, and those to bring forward.
fn split_by_head(repo: &Repo, journal: &Journal, paths: Paths) -> Result<(Paths, Paths)> {
    let head = repo.head()?.commit;
    let head_tree = tree_or_empty(repo, head.as_ref())?;
    let unlike_old = differing(repo, &head_tree, &tree_or_empty(repo, journal.old.as_ref())?)?;
    let unlike_staged = differing(repo, &head_tree, &journal.from.staged)?;
    let unlike_new = differing(repo, &head_tree, &journal.new)?;
    let has_arrived = match &head {
        Some(commit) if head != journal.old => repo.is_ancestor(&journal.new, commit)?,
        _ => false,
    };
    let back = if has_arrived { Paths::new() } else { &paths - &(&unlike_old & &unlike_staged) };
    let forward = &(&paths - &unlike_new) - &back;
    Ok((back, forward))
}

/// Those of `paths` that should hold uncommitted work after the move, and hold something else. The user may have
/// reached the new commit by `git pull`, over a file that the move had deleted and not yet written.
fn lacking_work(repo: &Repo, journal: &Journal, paths: &Paths) -> Result<Vec<RepoPath>> {
    let with_work = differing(repo, &journal.new, &journal.to.working)?;
    let paths: Vec<RepoPath> = paths.intersection(&with_work).cloned().collect();
    let expected = repo.entry_ids(&journal.to.working, &paths)?;
    // If a clean filter fails, no file is known to hold the work.
    let Ok(found) = repo.hash_files(&paths) else { return Ok(paths) };
    let compared = paths.into_iter().zip(expected.into_iter().zip(found));
    Ok(compared.filter(|(_, (expected, found))| expected != found).map(|(path, _)| path).collect())
}

fn differing(repo: &Repo, one: &str, other: &str) -> Result<Paths> {
    let diff = git(repo, ["diff-tree", "-r", "-z", "--name-only", "--ignore-submodules=none", one, other]);
    Ok(paths_in(&diff.bytes()?).collect())
}

/// The paths at which the index differs from `tree`.
fn staged_against(repo: &Repo, tree: &str) -> Result<Paths> {
    let options = ["--cached", "--ita-invisible-in-index", "--ignore-submodules=none", "-z", "--name-only"];
    Ok(paths_in(&git(repo, ["diff-index"]).args(options).args([tree, "--"]).bytes()?).collect())
}

/// Makes the index have `paths` as `tree` does. Unlike `update-index`, `reset` respects a sparse checkout.
fn reset(repo: &Repo, tree: &str, paths: &[&RepoPath]) -> Result<()> {
    if paths.is_empty() {
        return Ok(());
    }
    let options = ["--quiet", "--no-refresh", "--pathspec-from-file=-", "--pathspec-file-nul"];
    let chosen: HashSet<&RepoPath> = paths.iter().copied().collect();
    let hidden = Hidden::read(|| git(repo, []))?.only(|path| chosen.contains(path));
    git(repo, ["reset"]).args(options).arg(tree).stdin(nul_separated(chosen)).bytes()?;
    hidden.mark(|| git(repo, []))
}
