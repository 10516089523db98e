use std::collections::BTreeSet;

use crate::domain::finding::{Finding, Level, Rule};
use crate::domain::path::RepoPath;
use crate::domain::repair::Action;
use crate::domain::text;

pub static RULE: Rule = Rule {
    name: "update-conflict",
    default: Level::Refuse,
    configurable: false,
    traits: &[],
    fires: |_| "`update` cannot bring the commits in without a conflict.".to_owned(),
    explanation: "`update` works out the result before it touches anything, so the checkout is as it was. The repair \
        is the git command with which to resolve the conflict by hand. Until HEAD contains that trunk commit, \
        `behind-trunk` only warns, so the work can be committed first.",
};

pub fn finding(source: &str, files: &[RepoPath], with: &str, by_hand: Action) -> Finding {
    let message = format!("{source} conflicts with {with} in {}; nothing was changed", text::list(files, 10));
    let mut finding = Finding::new(&RULE, message).repair(by_hand);
    finding.path = files.first().cloned();
    finding.hint("git will stop at the conflict, for you to resolve it")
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

/// Every repair here uses git's stash, which fails while a file is added with `--intent-to-add`. So the repair first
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
