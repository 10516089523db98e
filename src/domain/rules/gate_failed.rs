use super::update_conflict;
use crate::domain::finding::{Finding, Level, Rule};
use crate::domain::path::RepoPath;
use crate::domain::repair::Action;
use crate::domain::{text, time};

pub static RULE: Rule = Rule {
    name: "gate-failed",
    default: Level::Refuse,
    configurable: true,
    traits: &[],
    fires: |policy| match &policy.gate.commands[..] {
        [] => "`finish` meets uncommitted work, or a gate command fails.".to_owned(),
        commands => format!(
            "`finish` meets uncommitted work, or a gate command fails or runs past {}: {}.",
            time::exact(policy.gate.timeout),
            text::list(commands.iter().map(|command| text::code(&text::clean(command, 120))), 8)
        ),
    },
    explanation: "A receipt says that the gate passed on exactly one commit, and others build on it, so the tree must \
        be clean before and after. The commands are under `[gate]` in the policy and run only under `finish`.\n\n\
        At a lower level the session still closes, but there is never a receipt for a gate that did not pass. \
        `majordomus finish --abandon` closes the session without the gate.",
};

/// An untracked file may be one that must never be committed, so the repair for those only sets the work aside.
/// git fails on `placeholders`, so the repairs leave them out.
pub fn dirty(paths: &[RepoPath], all_tracked: bool, placeholders: &[RepoPath], intent: &str) -> Finding {
    let on_all = |words: &[&str]| {
        let left_out: Vec<String> = placeholders.iter().map(|path| format!(":!{}", path.as_str())).collect();
        Action::git(words.iter().copied().chain(left_out.iter().map(String::as_str)))
    };
    let message =
        format!("a receipt is for a commit, and there is uncommitted work in {}", text::list(paths, 3));
    let commit = [Action::git(["commit", "-a", "-m", intent]), Action::Finish];
    let finding = match all_tracked {
        true => Finding::new(&RULE, message).repair(commit.to_vec()),
        false => Finding::new(&RULE, message)
            .hint("some of it is untracked; the repair keeps it all in git's stash, and finishes what is committed")
            .repair(vec![on_all(&["stash", "push", "--include-untracked"]), Action::Finish])
            .alternative("to commit all of it", [&[on_all(&["add", "-A"])], &commit[..]].concat()),
    };
    finding.alternative("to close without a receipt", Action::Abandon)
}

/// A commit now could hold conflict markers, so there is no repair.
pub fn in_progress(operation: &str) -> Finding {
    let message = format!("a receipt is for a commit, and a git {operation} is in progress");
    update_conflict::with_ways_out(Finding::new(&RULE, message), operation)
}

/// As `in_progress`, for the conflict that putting a stash back leaves.
pub fn unresolved(paths: &[RepoPath]) -> Finding {
    let message =
        format!("a receipt is for a commit, and the conflict in {} is not resolved", text::list(paths, 3));
    Finding::new(&RULE, message).hint("resolve the markers, `git add` the files, and finish again")
}

/// Neither committing nor stashing may touch another worker's files.
pub fn shared(path: &RepoPath, holder: &str) -> Finding {
    let message =
        format!("a receipt is for a commit, and {holder} has uncommitted work in {path} in this checkout");
    Finding::new(&RULE, message)
        .repair(vec![Action::AwaitFree { path: path.clone() }, Action::Finish])
        .alternative("to close without a receipt", Action::Abandon)
}

pub fn stale_submodules(paths: &[RepoPath]) -> Finding {
    let message = format!(
        "a receipt is for a commit, and the submodule {} is at an older one than it records",
        text::list(paths, 3)
    );
    Finding::new(&RULE, message).repair(vec![Action::update_submodules(paths), Action::Finish])
}

/// `output` is the end of what the command printed, for a reader who did not see it go by.
pub fn failed(command: &str, how: &str, output: &[String]) -> Finding {
    let mut finding = Finding::new(
        &RULE,
        format!("`{}` {how}; mend that and commit, then finish again", text::clean(command, 200)),
    );
    finding.hints = output.iter().map(|line| format!("| {line}")).collect();
    finding.subject(command).repair(Action::Finish)
}

pub fn impossible(cause: &str) -> Finding {
    Finding::new(&RULE, format!("there can be no receipt: {cause}")).repair(Action::Abandon)
}

pub fn moved() -> Finding {
    Finding::new(&RULE, "HEAD moved while the gate ran, so no one commit passed it").repair(Action::Finish)
}
