//! Which commits were made on a local branch, by its reflog.
//!
//! Ancestry cannot tell a branch that was merged by a fast-forward from one that was just cut: both are on the trunk.
//! `landing` asks here to tell them apart.

use super::reflog::{self, ENTRIES, Entry, How, Step, branch_named};
use super::{Answer, History};
use crate::domain::{BranchName, CommitId, is_oid};

/// A local branch since it was last created or reset.
#[derive(Debug, Clone, Default)]
pub struct Past {
    /// The newest commit that was made on it.
    pub own: Option<CommitId>,
    /// When it was created or reset, in seconds, if it has had no commit since.
    pub forked_at: Option<i64>,
    /// It was checked out from the remote's branch of the same name, and has at most been fast-forwarded.
    pub is_copy: bool,
    /// Its tip, if all of its commits came from other branches.
    followed: Option<CommitId>,
    /// Where it was created or reset to, if that was not a named branch. That commit may have been made for it.
    unnamed_start: Option<CommitId>,
}

impl Past {
    pub fn of(history: &dyn History, branch: &BranchName, trunk_name: &BranchName) -> Answer<Past> {
        let entries = reflog::of_branch(history, branch)?;
        let newest_made =
            |steps: &[Entry]| steps.iter().find(|step| step.made_commit()).map(|step| step.commit.clone());
        let is_own_commit = |entry: &Entry| {
            entry.made_commit() && !matches!(entry.step, Step::Brought { how: How::Update { .. }, .. })
        };
        let latest = entries.iter().position(|entry| is_own_commit(entry) || entry.is_start());
        let Some(at) = latest.filter(|&at| entries[at].is_start()) else {
            return Ok(Past { own: newest_made(&entries), ..Past::default() });
        };
        let (start, since, before) = (&entries[at], &entries[..at], &entries[at + 1..]);
        let remotes = history.remotes()?;
        let source = match &start.step {
            Step::CreatedFrom(source) | Step::ResetTo(source) => source.as_str(),
            _ => "",
        };
        let is_itself = branch_named(source, &remotes) == branch.as_str();
        if is_itself && source.trim_start_matches("refs/heads/") != branch.as_str() {
            let is_copy =
                since.iter().all(|entry| matches!(entry.step, Step::Brought { how: How::FastForward, .. }));
            return Ok(Past { own: newest_made(since), is_copy, ..Past::default() });
        }
        let is_from_branch = start.step == Step::Copied || !is_itself && is_branch_name(source);
        let is_new_to_it = is_commit_id(source) && before.iter().all(|entry| entry.commit != start.commit);
        let is_unnamed = !is_from_branch
            && (matches!(start.step, Step::CreatedFrom(_)) || is_new_to_it)
            && source != "FETCH_HEAD"
            && !source.contains('@');
        let pulls_itself = history.upstream(branch)? == Some(&format!("refs/heads/{branch}"));
        let only_follows = |entry: &Entry| match &entry.step {
            Step::RenamedFrom(_) | Step::Brought { how: How::Update { .. }, .. } => true,
            Step::Brought { source: None, how } => !pulls_itself && *how != How::MergeCommit,
            Step::Brought { source: Some(source), how } => {
                let name = branch_named(source, &remotes);
                let may_be_itself = name == branch.as_str() || name == "FETCH_HEAD" || name.starts_with('@');
                // Merging another branch may be this branch's very purpose.
                !may_be_itself && (*how != How::MergeCommit || name == trunk_name.as_str())
            }
            _ => false,
        };
        let has_only_followed = (is_from_branch || is_unnamed) && since.iter().all(only_follows);
        let own = if has_only_followed { None } else { newest_made(since) };
        Ok(Past {
            forked_at: if own.is_none() { start.at } else { None },
            own,
            is_copy: false,
            followed: has_only_followed.then(|| entries[0].commit.clone()),
            unnamed_start: is_unnamed.then(|| start.commit.clone()),
        })
    }

    /// Whether `branch` has come to `tip` by other branches' commits alone.
    pub fn has_only_followed(
        &self,
        history: &dyn History,
        branch: &BranchName,
        tip: &CommitId,
        trunk_name: &BranchName,
    ) -> Answer<bool> {
        match &self.unnamed_start {
            _ if self.followed.as_ref() != Some(tip) => Ok(false),
            Some(start) => Ok(!was_made_for(history, start, branch, trunk_name)?),
            None => Ok(true),
        }
    }
}

/// Whether `commit` had no other branch to belong to: it was made on a detached HEAD, on an earlier branch called
/// `branch`, or on the trunk by mistake.
fn was_made_for(
    history: &dyn History,
    commit: &CommitId,
    branch: &BranchName,
    trunk_name: &BranchName,
) -> Answer<bool> {
    let was_left = |reference: &str, is_leaving: &dyn Fn(&Entry) -> bool| -> Answer<bool> {
        let entries = history.reflog(&[reference], ENTRIES)?;
        let mut steps = entries.windows(2);
        Ok(steps.any(|pair| is_leaving(&pair[0]) && pair[1].commit == *commit && pair[1].made_commit()))
    };
    if was_left(&format!("refs/heads/{trunk_name}"), &Entry::is_start)? {
        return Ok(true);
    }
    let leaves_no_other_branch = |entry: &Entry| matches!(&entry.step, Step::Switched { from, .. } if is_oid(from) || from == branch.as_str());
    let heads = history.heads();
    // One question about all worktrees usually shows that none need be read by itself.
    let all = history.reflog(&heads.iter().map(String::as_str).collect::<Vec<_>>(), ENTRIES * heads.len())?;
    if !all.is_empty() && !all.iter().any(leaves_no_other_branch) {
        return Ok(false);
    }
    for head in heads {
        if was_left(&head, &leaves_no_other_branch)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether `commit` was made on another local branch than `branch`, which still has it.
pub fn was_made_on_another(history: &dyn History, commit: &CommitId, branch: &BranchName) -> Answer<bool> {
    const BRANCHES_READ: usize = 20;
    let containing = history.branches_containing(commit)?;
    let own = format!("refs/heads/{branch}");
    let others: Vec<&str> =
        containing.iter().map(String::as_str).filter(|name| *name != own).take(BRANCHES_READ).collect();
    let entries = history.reflog(&others, 10 * ENTRIES)?;
    Ok(entries.iter().any(|entry| entry.commit == *commit && entry.made_commit()))
}

/// Whether a worktree was on `branch` and left it, each time without making a commit, and has not gone back to the trunk.
pub fn only_passed_through(
    history: &dyn History,
    branch: &BranchName,
    trunk_name: &BranchName,
) -> Answer<bool> {
    let mut has_passed = false;
    for head in history.heads() {
        let entries = history.reflog(&[&head], ENTRIES)?;
        let is_switch = |entry: &&Entry| matches!(entry.step, Step::Switched { .. });
        let latest = entries.iter().find(is_switch).map(|entry| &entry.step);
        let is_on_trunk = matches!(latest, Some(Step::Switched { to, .. }) if to == trunk_name.as_str());
        for (at, entry) in entries.iter().enumerate() {
            if !matches!(&entry.step, Step::Switched { from, .. } if from == branch.as_str()) {
                continue;
            }
            if entries[at + 1..].iter().take_while(|entry| !is_switch(entry)).any(Entry::made_commit) {
                return Ok(false);
            }
            has_passed |= !is_on_trunk;
        }
    }
    Ok(has_passed)
}

/// Whether the trunk, here or as last fetched, ever stood at `commit`.
pub fn was_trunk(history: &dyn History, commit: &CommitId, trunk_name: &BranchName) -> Answer<bool> {
    let remotes = history.remotes()?;
    let tracking = remotes.iter().map(|remote| format!("refs/remotes/{remote}/{trunk_name}"));
    for reference in tracking.chain([format!("refs/heads/{trunk_name}")]) {
        if history.reflog(&[&reference], 10 * ENTRIES)?.iter().any(|entry| entry.commit == *commit) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Returns the tip that `branch` had when it was last merged into the local trunk, by a fast-forward too.
pub fn merged_locally(
    history: &dyn History,
    branch: &BranchName,
    trunk_name: &BranchName,
) -> Answer<Option<CommitId>> {
    for entry in reflog::of_branch(history, trunk_name)? {
        match &entry.step {
            Step::Brought { source: Some(source), how } if source == branch.as_str() => {
                return match how {
                    How::FastForward => Ok(Some(entry.commit)),
                    _ => history.commit(&format!("{}^2", entry.commit)),
                };
            }
            _ => {}
        }
    }
    Ok(None)
}

/// `HEAD`, a commit id or a revision such as `main~2` is no branch's name.
fn is_branch_name(revision: &str) -> bool {
    !is_commit_id(revision) && !revision.contains("HEAD") && !revision.contains(['~', '^', '@', ':'])
}

fn is_commit_id(revision: &str) -> bool {
    revision.len() >= 7 && revision.bytes().all(|byte| byte.is_ascii_hexdigit())
}
