//! Tells another session's work, which is only being landed, from the committer's own.

use std::collections::{HashMap, HashSet};

use super::judge::Subject;
use super::workspace::Workspace;
use crate::domain::Oid;
use crate::domain::change::{self, FileChange, Kind};
use crate::domain::path::RepoPath;
use crate::host;
use crate::host::git::Repo;
use crate::host::git::merging::Scratch;
use crate::host::workplans::Snapshot;

const COMMITS_READ: usize = 2000;
const FILES_COMPARED: usize = 2000;
/// Branches for which a merge is tried, to recognise a squash of a file that the trunk changed too.
const MERGES_TRIED: usize = 20;

/// The subject's files, less those whose content is that of the trunk or of another session's branch.
pub fn own_part(workspace: &Workspace, subject: &Subject) -> host::Result<Vec<FileChange>> {
    let (repo, tips) = (workspace.repo, tips(workspace, subject)?);
    let mut files = not_on_trunk(workspace, subject)?;
    let known: Vec<&str> = subject.base.into_iter().collect();
    let changes_of = |tips: &[&str]| repo.changes_in(&repo.commits_beyond(tips, &known, COMMITS_READ)?);
    if tips.is_empty() {
        return Ok(files);
    }
    let theirs = changes_of(&tips.iter().map(String::as_str).collect::<Vec<_>>())?;
    let contents: HashSet<(&RepoPath, &Oid)> = theirs.iter().map(|file| (&file.path, &file.blob)).collect();
    let removed: HashSet<&RepoPath> = theirs.iter().filter_map(FileChange::removed).collect();
    files.retain(|file| match file.kind {
        Kind::Deleted => !removed.contains(&file.path),
        _ => !contents.contains(&(&file.path, &file.blob)),
    });
    let touched: HashSet<&RepoPath> = theirs.iter().map(|file| &file.path).collect();
    for tip in tips.iter().take(MERGES_TRIED) {
        let doubtful: Vec<RepoPath> = files
            .iter()
            .map(|file| file.path.clone())
            .filter(|path| touched.contains(path))
            .take(500)
            .collect();
        let Some(base) = subject.base.filter(|_| !doubtful.is_empty()) else { break };
        let scratch = Scratch::new(repo)?;
        // A recorded tip may be a commit that this clone has never fetched.
        let Ok(merged) = scratch.merge(base, tip) else { continue };
        let diff = scratch
            .reaching(repo.git(["diff-tree", "-r", "--raw", "-z", "--no-abbrev", base, &merged.tree]))
            .bytes()?;
        let squashed = crate::domain::diff::parse(&diff, false);
        // Resolving a squash's conflict is part of landing it, which git's own record of the squash shows.
        let is_resolving = std::fs::read_to_string(repo.git_dir.join("SQUASH_MSG"))
            .is_ok_and(|message| message.contains(tip));
        files.retain(|file| {
            let is_resolved = is_resolving && merged.conflicts.contains(&file.path);
            !is_resolved
                && !squashed.iter().any(|landed| (&landed.path, &landed.blob) == (&file.path, &file.blob))
        });
    }
    mark_touch_ups(repo, &mut files, &theirs)?;
    Ok(files)
}

/// Leaves out what is as the trunk has or had it: giving up one's change, or catching up as a cherry-pick does.
fn not_on_trunk(workspace: &Workspace, subject: &Subject) -> host::Result<Vec<FileChange>> {
    let (repo, mut files) = (workspace.repo, subject.files.to_vec());
    let both = subject.base.zip(workspace.last_trunk()).filter(|_| files.len() <= FILES_COMPARED);
    let Some((base, trunk)) = both else { return Ok(files) };
    let fork = trunk.tip.as_ref().map(|tip| repo.merge_base(base, tip)).transpose()?.flatten();
    let tracking = trunk
        .remote
        .as_ref()
        .map(|_| repo.commit(&format!("refs/remotes/{}", trunk.label())))
        .transpose()?
        .flatten();
    if subject.after == Snapshot::WorkTree {
        let paths: Vec<RepoPath> = files.iter().map(|file| file.path.clone()).collect();
        // What is staged may differ from the file, and then keeps its own id.
        for (file, blob) in files.iter_mut().zip(repo.hash_files(&paths)?) {
            file.blob =
                blob.filter(|_| file.blob.bytes().all(|digit| digit == b'0')).unwrap_or(file.blob.clone());
        }
    }
    let paths: Vec<RepoPath> = files.iter().flat_map(FileChange::paths).cloned().collect();
    let at = |commit: &Oid| {
        repo.entry_ids(commit, &paths).map(|ids| paths.iter().zip(ids).collect::<HashMap<_, _>>())
    };
    let Some(forked) = fork.as_ref().map(at).transpose()? else { return Ok(files) };
    // A tracking ref that is older than the fork would pass an undoing of the trunk's work.
    let tracking =
        tracking.filter(|tracking| fork.iter().all(|fork| repo.is_ancestor(fork, tracking).unwrap_or(false)));
    let versions =
        [vec![forked], trunk.tip.iter().chain(&tracking).map(at).collect::<host::Result<_>>()?].concat();
    let has_become = |path: &RepoPath, blob: Option<&Oid>| {
        versions.iter().any(|version| version.get(path).is_some_and(|there| there.as_ref() == blob))
    };
    // Each side of a rename is weighed by itself, so that the verdict is the same whether or not git paired them.
    let unchanged = at(&base.to_owned())?;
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

/// A file that another session made, and that is landed with an edit, is no new file.
fn mark_touch_ups(repo: &Repo, files: &mut [FileChange], theirs: &[FileChange]) -> host::Result<()> {
    let made = theirs.iter().rev().filter(|file| file.kind != Kind::Deleted);
    let made: HashMap<&RepoPath, &Oid> = made.map(|file| (&file.path, &file.blob)).collect();
    let added = files.iter_mut().filter(|file| file.kind == Kind::Added && made.contains_key(&file.path));
    for file in added.take(MERGES_TRIED) {
        if let [Some(original), Some(edited)] = &repo.contents(&[made[&file.path], &file.blob])?[..]
            && change::resembles(original, edited)
        {
            file.kind = Kind::Modified;
        }
    }
    Ok(())
}

/// Where the work of the other sessions is, as far as this clone has it.
fn tips(workspace: &Workspace, subject: &Subject) -> host::Result<Vec<Oid>> {
    let (origin, authors) = (
        &subject.origin,
        [subject.origin.authors(&workspace.view), subject.origin.records(&workspace.view)].concat(),
    );
    let is_other = |session: &&crate::domain::board::Session| {
        !session.settled && !authors.iter().any(|author| std::ptr::eq(*author, *session))
    };
    let others: Vec<_> = workspace.view.board.sessions.iter().rev().filter(is_other).collect();
    if others.is_empty() {
        return Ok(Vec::new());
    }
    let refs = workspace.repo.refs(&["refs/heads", "refs/remotes"])?;
    let mut tips: Vec<Oid> = Vec::new();
    // A neighbour that works on no branch has its work only in its worktree.
    if others.iter().any(|other| other.clone == workspace.remotes.clone && other.branch.is_none()) {
        let worktrees = workspace.repo.worktrees()?.into_iter();
        let detached =
            worktrees.filter(|worktree| worktree.branch.is_none() && worktree.path != workspace.repo.top);
        tips.extend(detached.filter_map(|worktree| worktree.commit));
    }
    for session in others {
        let of_session = refs.iter().filter(|(name, _)| {
            let local = name.strip_prefix("refs/heads/");
            let branch = local
                .or_else(|| Some(name.strip_prefix("refs/remotes/")?.split_once('/')?.1))
                .unwrap_or_default();
            // The branch under judgement cannot vouch for itself.
            let is_judged = local.is_some() && local == origin.branch.as_deref();
            session.has_worked_on(branch) && origin.trunk_branch.as_deref() != Some(branch) && !is_judged
        });
        for tip in of_session.map(|(_, tip)| tip).chain(session.work.as_ref().map(|work| &work.tip)) {
            if !tips.contains(tip) {
                tips.push(tip.clone());
            }
        }
    }
    Ok(tips)
}
