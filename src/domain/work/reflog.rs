//! What reflogs tell of a branch's own work. They may be off or pruned, so their silence proves nothing.

use super::history::ReflogEntry as Entry;
use super::merges::is_name_of;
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
    /// Where it stands, if all that it has came from other branches.
    followed: Option<CommitId>,
    /// Where it was created or put, if not from a named branch. That commit may have been made for it.
    unnamed_start: Option<CommitId>,
}

impl Entry {
    /// Whether the commit was made by this step, and not just arrived at.
    pub fn is_work(&self) -> bool {
        let subject = self.subject.as_str();
        match first_word(subject) {
            "commit" | "cherry-pick" | "revert" | "am" => subject != "cherry-pick: fast-forward",
            _ => {
                subject.contains("(finish)")
                    && subject.rsplit_once(" onto ").is_some_and(|(_, onto)| self.commit != onto)
            }
        }
    }

    /// Whether this step made `branch` as a copy of a remote's branch of that name.
    pub fn is_copy_of(&self, branch: &BranchName) -> bool {
        self.subject.starts_with("branch: Created from ") && self.subject.ends_with(&format!("/{branch}"))
    }

    fn renamed_from(&self) -> Option<&str> {
        self.subject.strip_prefix("Branch: renamed refs/heads/")?.split(' ').next()
    }

    /// `update` replays whatever was never pushed, another branch's commits too.
    fn is_replay(&self) -> bool {
        self.subject.starts_with("rebase (finish): majordomus update")
    }

    /// Whether this step put the branch at a commit, whatever it had before.
    fn is_start(&self) -> bool {
        ["reset", "branch"].contains(&first_word(&self.subject)) || self.subject.starts_with("Branch: copied")
    }

    /// Whether this step only brought in what is not `branch`'s. Other merges may be the branch's very purpose.
    fn is_following(&self, branch: &BranchName, trunk_name: &BranchName, tracks_itself: bool) -> bool {
        let (action, result) = self.subject.split_once(": ").unwrap_or_default();
        let named: Vec<&str> =
            action.split(' ').skip(1).filter(|word| !word.starts_with(['-', '('])).collect();
        let source = match (first_word(action), &named[..]) {
            ("Branch", _) => return true,
            _ if self.is_replay() => return true,
            ("merge", [.., source]) | ("pull", [_, .., source]) => source.trim_start_matches("refs/remotes/"),
            ("merge" | "pull" | "rebase", _) => return !tracks_itself && !result.starts_with("Merge made"),
            _ => return false,
        };
        let is_itself = is_name_of(source, branch) || source == "FETCH_HEAD" || source.starts_with('@');
        !is_itself && (!result.starts_with("Merge made") || is_name_of(source, trunk_name))
    }
}

impl Past {
    pub fn of(history: &dyn History, branch: &BranchName, trunk_name: &BranchName) -> Answer<Past> {
        let own_ref = format!("refs/heads/{branch}");
        let entries = history.reflog(&[&own_ref], 200)?;
        let own = |steps: &[Entry]| steps.iter().find(|step| step.is_work()).map(|step| step.commit.clone());
        let found =
            entries.iter().position(|entry| entry.is_work() && !entry.is_replay() || entry.is_start());
        let Some(at) = found.filter(|&at| entries[at].is_start()) else {
            return Ok(Past { own: own(&entries), ..Past::default() });
        };
        let (start, since) = (&entries[at], &entries[..at]);
        let (remotes, source) = (history.remotes()?, start.subject.rsplit(' ').next().unwrap_or_default());
        // A copy of the remote's branch of the same name is no fork.
        let remote = source.trim_start_matches("refs/remotes/").strip_suffix(&format!("/{branch}"));
        if remote.is_some_and(|remote| remotes.contains(&remote)) {
            let is_copy = since.iter().all(|entry| entry.subject.contains(": Fast-forward"));
            return Ok(Past { own: own(since), is_copy, ..Past::default() });
        }
        let is_named = start.subject.starts_with("Branch") || names_another_branch(source, branch);
        let is_strange =
            is_commit(source) && entries[at + 1..].iter().all(|entry| entry.commit != start.commit);
        let is_unnamed = !is_named
            && (start.subject.starts_with("branch: Created") || is_strange)
            && source != "FETCH_HEAD"
            && !source.contains('@');
        let tracks_itself = history.upstream(branch)? == Some(&own_ref);
        let has_only_followed =
            since.iter().all(|entry| entry.is_following(branch, trunk_name, tracks_itself));
        let followed = ((is_named || is_unnamed) && has_only_followed).then(|| entries[0].commit.clone());
        let own = own(since).filter(|_| followed.is_none());
        Ok(Past {
            forked_at: start.at.filter(|_| own.is_none()),
            own,
            is_copy: false,
            followed,
            unnamed_start: is_unnamed.then(|| start.commit.clone()),
        })
    }

    /// Whether `branch` has come to `tip` by other branches' work alone.
    pub fn has_only_followed(
        &self,
        history: &dyn History,
        branch: &BranchName,
        tip: &CommitId,
        trunk_name: &BranchName,
    ) -> Answer<bool> {
        match &self.unnamed_start {
            _ if self.followed.as_deref() != Some(tip) => Ok(false),
            Some(start) => Ok(!was_made_for(history, start, branch, trunk_name)?),
            None => Ok(true),
        }
    }
}

/// Whether `commit` had no other branch to belong to: it was made on a detached HEAD, on an earlier `branch`,
/// or on the trunk by mistake.
fn was_made_for(
    history: &dyn History,
    commit: &CommitId,
    branch: &BranchName,
    trunk_name: &BranchName,
) -> Answer<bool> {
    let was_left = |name: &str, is_leaving: &dyn Fn(&Entry) -> bool| -> Answer<bool> {
        let entries = history.reflog(&[name], 200)?;
        Ok(entries
            .windows(2)
            .any(|pair| is_leaving(&pair[0]) && pair[1].commit == *commit && pair[1].is_work()))
    };
    if was_left(&format!("refs/heads/{trunk_name}"), &Entry::is_start)? {
        return Ok(true);
    }
    let leaves_no_other = |entry: &Entry| {
        let left =
            entry.subject.strip_prefix("checkout: moving from ").and_then(|rest| rest.split(' ').next());
        left.is_some_and(|left| is_oid(left) || branch == left)
    };
    for head in history.heads() {
        if was_left(&head, &leaves_no_other)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether `commit` was made on another local branch, which still has it.
pub fn was_made_on_another(history: &dyn History, commit: &CommitId, branch: &BranchName) -> Answer<bool> {
    const SEARCHED: usize = 20;
    let holders = history.branches_containing(commit)?;
    let own = format!("refs/heads/{branch}");
    let others: Vec<&str> =
        holders.iter().map(String::as_str).filter(|name| *name != own).take(SEARCHED).collect();
    Ok(!others.is_empty()
        && history.reflog(&others, 2000)?.iter().any(|entry| entry.commit == *commit && entry.is_work()))
}

/// Whether a worktree was on `branch` and left it, each time without making a commit, and has not gone back to the trunk.
pub fn only_passed_through(
    history: &dyn History,
    branch: &BranchName,
    trunk_name: &BranchName,
) -> Answer<bool> {
    let (leaving, to_trunk) = (format!("checkout: moving from {branch} to "), format!(" to {trunk_name}"));
    let is_checkout = |entry: &&Entry| first_word(&entry.subject) == "checkout";
    let mut has_passed = false;
    for head in history.heads() {
        let entries = history.reflog(&[&head], 200)?;
        let is_back =
            entries.iter().find(is_checkout).is_some_and(|entry| entry.subject.ends_with(&to_trunk));
        for (at, _) in entries.iter().enumerate().filter(|(_, entry)| entry.subject.starts_with(&leaving)) {
            if entries[at + 1..].iter().take_while(|entry| !is_checkout(entry)).any(Entry::is_work) {
                return Ok(false);
            }
            has_passed |= !is_back;
        }
    }
    Ok(has_passed)
}

/// Where `branch` was before its last rebase, and the commit that it was put onto; unless it has been reset since.
pub fn last_rebase(history: &dyn History, branch: &BranchName) -> Answer<Option<(CommitId, CommitId)>> {
    let entries = history.reflog(&[&format!("refs/heads/{branch}")], 200)?;
    let mut steps = entries.windows(2).take_while(|pair| !pair[0].is_start());
    Ok(steps.find_map(|pair| {
        let (_, onto) = pair[0].subject.split_once("(finish)")?.1.rsplit_once(" onto ")?;
        is_oid(onto).then(|| (pair[1].commit.clone(), onto.into()))
    }))
}

/// The branch that `branch` was created from, without its remote's name.
pub fn cut_from(history: &dyn History, branch: &BranchName) -> Answer<Option<BranchName>> {
    let entries = history.reflog(&[&format!("refs/heads/{branch}")], 2000)?;
    let mut source = entries
        .iter()
        .find_map(|entry| entry.subject.strip_prefix("branch: Created from "))
        .map(str::to_owned);
    if source.as_deref() == Some("HEAD") {
        let (moves, arrival) = (history.reflog(&["HEAD"], 2000)?, format!(" to {branch}"));
        let left = |entry: &Entry| {
            entry.subject.strip_prefix("checkout: moving from ")?.strip_suffix(&arrival).map(str::to_owned)
        };
        source = moves.iter().rev().find_map(left);
    }
    let remotes = history.remotes()?;
    Ok(source.map(|source| {
        let name = source.trim_start_matches("refs/heads/").trim_start_matches("refs/remotes/");
        let unprefixed = name.split_once('/').filter(|(remote, _)| remotes.contains(remote));
        unprefixed.map_or(name, |(_, name)| name).into()
    }))
}

pub fn was_renamed<'a>(
    history: &dyn History,
    branch: &BranchName,
    branches: impl Iterator<Item = &'a BranchName>,
) -> Answer<bool> {
    let branches: Vec<String> = branches.map(|name| format!("refs/heads/{name}")).collect();
    let branches: Vec<&str> = branches.iter().map(String::as_str).collect();
    Ok(history.reflog(&branches, 100_000)?.iter().any(|entry| entry.renamed_from() == Some(branch)))
}

/// Which of `names` the branch had before, if any. Each comes with a commit that it was at, if one is known.
pub fn former_name<'n>(
    history: &dyn History,
    branch: &BranchName,
    names: &[(&'n str, Option<&CommitId>)],
) -> Answer<Option<&'n str>> {
    let entries = history.reflog(&[&format!("refs/heads/{branch}")], 200)?;
    // A copy gets the reflog of its original.
    let own = entries.iter().take_while(|entry| !entry.subject.starts_with("Branch: copied"));
    let mut former = own.filter_map(Entry::renamed_from);
    let was_at = |tip: &CommitId| entries.iter().any(|entry| entry.commit == *tip);
    Ok(former.find_map(|former| {
        names.iter().find(|(name, tip)| *name == former && tip.is_none_or(was_at)).map(|(name, _)| *name)
    }))
}

/// Whether the trunk, here or as last fetched, ever stood at `commit`.
pub(super) fn was_trunk(history: &dyn History, commit: &CommitId, trunk_name: &BranchName) -> Answer<bool> {
    let remotes = history.remotes()?;
    let tracking = remotes.iter().map(|remote| format!("refs/remotes/{remote}/{trunk_name}"));
    for name in tracking.chain([format!("refs/heads/{trunk_name}")]) {
        if history.reflog(&[&name], 2000)?.iter().any(|entry| entry.commit == *commit) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The tip of `branch` when it was last merged into the local trunk, by a fast-forward too.
pub fn merged_locally(
    history: &dyn History,
    branch: &BranchName,
    trunk_name: &BranchName,
) -> Answer<Option<CommitId>> {
    let entries = history.reflog(&[&format!("refs/heads/{trunk_name}")], 200)?;
    let merge = format!("merge {branch}: ");
    match entries.into_iter().find(|entry| entry.subject.starts_with(&merge)) {
        Some(entry) if entry.subject.contains(": Fast-forward") => Ok(Some(entry.commit)),
        Some(entry) => history.commit(&format!("{}^2", entry.commit)),
        None => Ok(None),
    }
}

fn first_word(subject: &str) -> &str {
    subject.split([':', ' ']).next().unwrap_or_default()
}

/// `HEAD`, a commit id or any other revision may be the branch's own work.
fn names_another_branch(source: &str, branch: &BranchName) -> bool {
    let is_own = source.trim_start_matches("refs/heads/") == branch.as_str();

    !is_own && !is_commit(source) && !source.contains("HEAD") && !source.contains(['~', '^', '@', ':'])
}

fn is_commit(source: &str) -> bool {
    source.len() >= 7 && source.bytes().all(|byte| byte.is_ascii_hexdigit())
}
