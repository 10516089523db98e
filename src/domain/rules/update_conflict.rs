use std::collections::BTreeSet;

use crate::domain::finding::{Finding, Level, Rule};
use crate::domain::path::RepoPath;
use crate::domain::repair::Action;
use crate::domain::{CommitId, short, text};

pub static RULE: Rule = Rule {
    name: "update-conflict",
    default: Level::Refuse,
    configurable: false,
    traits: &[],
    fires: |_| "`update` cannot bring the commits in without a conflict.".to_owned(),
    explanation: "`update` works out the result before it touches anything, so the checkout is as it was. The repair \
        is `majordomus update --resolve`, which leaves the conflict in your files as git does. Until HEAD contains that trunk commit, \
        `behind-trunk` only warns, so the work can be committed first.",
};

pub fn finding(source: &str, files: &[RepoPath], with: &str, resolve: Action) -> Finding {
    let message = format!("{source} conflicts with {with} in {}; nothing was changed", text::list(files, 10));
    in_files(message, files).repair(resolve).hint("the repair stops at the conflict, for you to resolve it")
}

fn in_files(message: String, files: &[RepoPath]) -> Finding {
    let mut finding = Finding::new(&RULE, message);
    finding.path = files.first().cloned();
    finding
}

/// git's `operation`, a merge or a rebase, has stopped at a conflict in `files`.
pub fn stopped(source: &str, files: &[RepoPath], operation: &str, has_stashed: bool) -> Finding {
    let message =
        format!("the {operation} has stopped at a conflict with {source} in {}", text::list(files, 10));
    let finding = with_ways_out(in_files(message, files), operation);
    if has_stashed {
        return finding.hint("git has put your uncommitted work aside, and brings it back after either");
    }
    finding
}

/// Says how to conclude git's stopped `operation`. Only the worker can do that, so it is no repair.
pub fn with_ways_out(finding: Finding, operation: &str) -> Finding {
    finding
        .hint(format!(
            "to go on: resolve the markers, `git add` the files, and run `GIT_EDITOR=true git {operation} --continue`"
        ))
        .hint(format!("to go back: `git {operation} --abort`"))
}

/// The commits of `source` are in, and git could not put the uncommitted work in `files` back on top of them.
/// `way_back` is the earlier HEAD and the stash with that work. The newest stash may be another worktree's.
pub fn stopped_in_uncommitted_work(
    source: &str,
    files: &[RepoPath],
    way_back: Option<(&CommitId, &CommitId)>,
) -> Finding {
    let message =
        format!("{source} is in, and your uncommitted work conflicts with it in {}", text::list(files, 10));
    let mut finding = in_files(message, files).hint("to go on: resolve the markers, and `git add` the files");
    if let Some((head, stash)) = way_back {
        finding = finding.hint(format!(
            "to go back: `git reset --hard --no-recurse-submodules {} && git stash apply --index {stash}`",
            short(head)
        ));
    }
    finding.hint("git's stash keeps that work as it was")
}

/// git's own merge or rebase would throw away the edits in `files`.
pub fn assumed_unchanged(files: &[RepoPath], again: Action) -> Finding {
    let message = format!(
        "git would lose your edits to the assume-unchanged {}; nothing was changed",
        text::list(files, 10)
    );
    let mut finding = hidden("", &[], files, again);
    finding.message = message;
    finding
}

pub fn untracked(source: &str, files: &[RepoPath], again: Action) -> Finding {
    let message =
        format!("{source} would overwrite the untracked {}; nothing was changed", text::list(files, 10));
    let stash = ["--literal-pathspecs", "stash", "push", "--all", "--"];
    let stash = Action::git(stash.into_iter().chain(files.iter().map(RepoPath::as_str)));
    Finding::new(&RULE, message).hint("the repair keeps yours in git's stash").repair(vec![stash, again])
}

/// `source` changes files whose edits the user has hidden from git with one of these two marks. The repair puts the
/// marks back, so that a later edit is not committed by accident.
pub fn hidden(
    source: &str,
    skip_worktree: &[RepoPath],
    assume_unchanged: &[RepoPath],
    again: Action,
) -> Finding {
    let files: BTreeSet<&str> = skip_worktree.iter().chain(assume_unchanged).map(RepoPath::as_str).collect();
    let update_index = |option: &str, paths: &[RepoPath]| {
        let words = ["update-index", option, "--"].into_iter().chain(paths.iter().map(RepoPath::as_str));
        (!paths.is_empty()).then(|| Action::git(words))
    };
    let stash = ["--literal-pathspecs", "stash", "push", "--"].into_iter().chain(files.iter().copied());
    let repair = [
        update_index("--no-skip-worktree", skip_worktree),
        update_index("--no-assume-unchanged", assume_unchanged),
        Some(Action::git(stash)),
        update_index("--skip-worktree", skip_worktree),
        update_index("--assume-unchanged", assume_unchanged),
        Some(again),
    ];
    let message = format!(
        "{source} changes {}, where you have edits that are hidden from git; nothing was changed",
        text::list(&files, 10)
    );
    Finding::new(&RULE, message)
        .hint("the repair keeps your edits in git's stash")
        .repair(repair.into_iter().flatten().collect::<Vec<_>>())
}

/// For a repair that uses git's stash, which fails while a file is added with `--intent-to-add`. So the repair first
/// adds those files, the `intended` ones, in full.
pub fn adding_first(mut finding: Finding, intended: &[RepoPath]) -> Finding {
    if let Some(repair) = &mut finding.repair
        && !intended.is_empty()
    {
        let add =
            ["--literal-pathspecs", "add", "--"].into_iter().chain(intended.iter().map(RepoPath::as_str));
        repair.actions.insert(0, Action::git(add));
    }
    finding
}
