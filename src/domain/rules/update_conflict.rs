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
    let stash = ["--literal-pathspecs", "stash", "push", "--include-untracked", "--"];
    let stash = Action::git(stash.into_iter().chain(files.iter().map(RepoPath::as_str)));
    Finding::new(&RULE, message).hint("the repair keeps yours in git's stash").repair(vec![stash, again])
}
