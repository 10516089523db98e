//! Reads git's reflog messages. This is the only place that looks at their text.
//!
//! Reflogs are prose, they expire, and names are used again. So they may confirm a commit or break a tie, but they
//! never overrule ancestry, and their silence proves nothing.

use super::{Answer, History};
use crate::domain::{BranchName, CommitId};

/// How many entries of one branch's reflog are read.
pub const ENTRIES: usize = 200;
/// How many entries of HEAD's reflog are read. It has those of every branch.
const HEAD_ENTRIES: usize = 2000;

/// One move of a ref.
#[derive(Debug, Clone)]
pub struct Entry {
    /// Where the ref stood afterwards.
    pub commit: CommitId,
    /// When, in seconds.
    pub at: Option<i64>,
    pub step: Step,
}

/// What moved a ref. Each `String` is a revision as the user typed it.
#[derive(Debug, Clone, PartialEq)]
pub enum Step {
    /// `commit`, `cherry-pick`, `revert` or `am` made a commit.
    Committed,
    CreatedFrom(String),
    ResetTo(String),
    /// `git branch -c` made it. The older entries are those of the original.
    Copied,
    RenamedFrom(BranchName),
    /// A merge, pull or rebase brought other commits in. `source` is `None` if it went by the upstream.
    Brought {
        source: Option<String>,
        how: How,
    },
    /// In HEAD's reflog only.
    RebaseBegan {
        onto: String,
    },
    /// In HEAD's reflog only.
    Switched {
        from: String,
        to: String,
    },
    Other,
}

#[derive(Debug, Clone, PartialEq)]
pub enum How {
    FastForward,
    MergeCommit,
    Rebase {
        onto: CommitId,
    },
    /// A rebase by `majordomus update`, which replays all unpushed commits, those of other branches too.
    Update {
        onto: CommitId,
    },
    Other,
}

impl Step {
    pub fn parse(subject: &str) -> Self {
        let (action, result) = subject.split_once(": ").unwrap_or((subject, ""));
        let last_word = || result.rsplit(' ').next().unwrap_or_default().to_owned();
        let command = action.split(' ').next().unwrap_or_default();
        match command {
            "cherry-pick" if result == "fast-forward" => Self::Other,
            "commit" | "cherry-pick" | "revert" | "am" => Self::Committed,
            "branch" if result.starts_with("Created from ") => Self::CreatedFrom(last_word()),
            "branch" | "reset" => Self::ResetTo(last_word()),
            "Branch" => {
                match result.strip_prefix("renamed refs/heads/").and_then(|names| names.split_once(' ')) {
                    Some((old, _)) => Self::RenamedFrom(old.into()),
                    None => Self::Copied,
                }
            }
            "checkout" => {
                match result.strip_prefix("moving from ").and_then(|names| names.split_once(" to ")) {
                    Some((from, to)) => Self::Switched { from: from.to_owned(), to: to.to_owned() },
                    None => Self::Other,
                }
            }
            "rebase" | "pull" if action.ends_with("(start)") => Self::RebaseBegan { onto: last_word() },
            "merge" | "pull" | "rebase" => Self::brought(action, result),
            _ => Self::Other,
        }
    }

    fn brought(action: &str, result: &str) -> Self {
        let words: Vec<&str> = action.split(' ').filter(|word| !word.starts_with(['-', '('])).collect();
        let source = match words[..] {
            ["merge", .., source] | ["pull", _, .., source] => Some(source.to_owned()),
            _ => None,
        };
        let onto = result.rsplit_once(" onto ").filter(|_| action.ends_with("(finish)"));
        let how = match onto {
            Some((_, onto)) if result.starts_with("majordomus update") => How::Update { onto: onto.into() },
            Some((_, onto)) => How::Rebase { onto: onto.into() },
            None if result.starts_with("Merge made") => How::MergeCommit,
            None if result.starts_with("Fast-forward") => How::FastForward,
            None => How::Other,
        };
        Self::Brought { source, how }
    }
}

impl Entry {
    /// Whether this step made its commit, rather than moving to one that existed.
    pub fn made_commit(&self) -> bool {
        match &self.step {
            Step::Committed => true,
            Step::Brought { how: How::Rebase { onto } | How::Update { onto }, .. } => *onto != self.commit,
            _ => false,
        }
    }

    /// Whether this step put the branch at a commit, whatever it had before.
    pub fn is_start(&self) -> bool {
        matches!(self.step, Step::CreatedFrom(_) | Step::ResetTo(_) | Step::Copied)
    }

    /// Whether this step made `branch` as a copy of a remote's branch of that name.
    pub fn is_copy_of(&self, branch: &BranchName) -> bool {
        matches!(&self.step, Step::CreatedFrom(source) if source.ends_with(&format!("/{branch}")))
    }
}

/// Returns the newest entries of a local branch, newest first.
pub fn of_branch(history: &dyn History, branch: &BranchName) -> Answer<Vec<Entry>> {
    history.reflog(&[&format!("refs/heads/{branch}")], ENTRIES)
}

/// Returns `revision` without `refs/heads/`, `refs/remotes/` or the name of one of `remotes` before it.
pub fn branch_named<'r>(revision: &'r str, remotes: &[&str]) -> &'r str {
    if let Some(local) = revision.strip_prefix("refs/heads/") {
        return local;
    }
    let name = revision.trim_start_matches("refs/remotes/");
    match name.split_once('/') {
        Some((remote, branch)) if remotes.contains(&remote) => branch,
        _ => name,
    }
}

/// A revision that a branch was put on.
#[derive(Debug, Clone, PartialEq)]
pub enum Cut {
    /// By a reset or a rebase, which the user chose after setting any upstream.
    MovedTo(BranchName),
    CreatedFrom(BranchName),
}

/// Returns what `branch` was created from, reset to or rebased onto, newest first.
pub fn cuts(history: &dyn History, branch: &BranchName) -> Answer<Vec<Cut>> {
    let entries = of_branch(history, branch)?;
    let needs_head = |entry: &Entry| match &entry.step {
        Step::CreatedFrom(source) => source == "HEAD",
        Step::Brought { how: How::Rebase { .. }, .. } => true,
        _ => false,
    };
    let head =
        if entries.iter().any(needs_head) { history.reflog(&["HEAD"], HEAD_ENTRIES)? } else { Vec::new() };
    let remotes = history.remotes()?;
    let name = |revision: &String| BranchName::from(branch_named(revision, &remotes));
    let at = |commit: &CommitId| head.iter().filter(|entry| entry.commit == *commit).collect::<Vec<_>>();
    let cut = |entry: &Entry| match &entry.step {
        Step::CreatedFrom(source) if source == "HEAD" => {
            // HEAD's reflog outlives a branch, so it may also tell of earlier branches of this name.
            let mut arrivals = at(&entry.commit).into_iter().rev().filter(|arrival| arrival.at >= entry.at);
            arrivals.find_map(|arrival| match &arrival.step {
                Step::Switched { from, to } if to == branch.as_str() => Some(Cut::CreatedFrom(name(from))),
                _ => None,
            })
        }
        Step::CreatedFrom(source) => Some(Cut::CreatedFrom(name(source))),
        Step::ResetTo(revision) => Some(Cut::MovedTo(name(revision))),
        Step::Brought { source: Some(source), how: How::Rebase { .. } } => Some(Cut::MovedTo(name(source))),
        Step::Brought { source: None, how: How::Rebase { onto } } => {
            at(onto).into_iter().find_map(|start| match &start.step {
                Step::RebaseBegan { onto } => Some(Cut::MovedTo(name(onto))),
                _ => None,
            })
        }
        _ => None,
    };
    Ok(entries.iter().filter_map(cut).collect())
}

/// Returns the branch that `branch` was created from, without its remote's name.
pub fn cut_from(history: &dyn History, branch: &BranchName) -> Answer<Option<BranchName>> {
    Ok(cuts(history, branch)?.into_iter().find_map(|cut| match cut {
        Cut::CreatedFrom(source) => Some(source),
        Cut::MovedTo(_) => None,
    }))
}

/// Returns the names that a branch had before, newest first, from its `entries`.
pub fn former_names(entries: &[Entry]) -> impl Iterator<Item = &BranchName> {
    let own = entries.iter().take_while(|entry| entry.step != Step::Copied);
    own.filter_map(|entry| match &entry.step {
        Step::RenamedFrom(name) => Some(name),
        _ => None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gits_messages_are_read_as_steps() {
        let brought = |source: Option<&str>, how| Step::Brought { source: source.map(str::to_owned), how };
        let samples = [
            ("commit (amend): Merge made easy", Step::Committed),
            ("cherry-pick: fast-forward", Step::Other),
            ("branch: Created from origin/develop", Step::CreatedFrom("origin/develop".into())),
            ("branch: Reset to main", Step::ResetTo("main".into())),
            ("reset: moving to HEAD~2", Step::ResetTo("HEAD~2".into())),
            ("Branch: renamed refs/heads/a/b to refs/heads/c", Step::RenamedFrom("a/b".into())),
            ("Branch: copied refs/heads/a to refs/heads/c", Step::Copied),
            ("checkout: moving from a to b", Step::Switched { from: "a".into(), to: "b".into() }),
            ("rebase (start): checkout origin/main", Step::RebaseBegan { onto: "origin/main".into() }),
            ("rebase (finish): refs/heads/a onto 12", brought(None, How::Rebase { onto: "12".into() })),
            ("merge tax: Fast-forward", brought(Some("tax"), How::FastForward)),
            (
                "pull -q origin main: Merge made by the 'ort' strategy.",
                brought(Some("main"), How::MergeCommit),
            ),
            ("pull: Fast-forward", brought(None, How::FastForward)),
        ];
        for (subject, step) in samples {
            assert_eq!(Step::parse(subject), step, "{subject}");
        }
    }

    #[test]
    fn only_a_remotes_name_is_taken_off_a_branch() {
        let names = ["origin/fix", "refs/remotes/origin/fix", "other/fix", "refs/heads/origin/fix"];
        assert_eq!(
            names.map(|name| branch_named(name, &["origin"])),
            ["fix", "fix", "other/fix", "origin/fix"]
        );
    }
}
