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

/// A checkout's uncommitted work, with all that decides how it can be set aside without a loss.
pub struct Uncommitted {
    pub paths: Vec<RepoPath>,
    pub has_untracked: bool,
    /// What git lists as untracked, and fails on.
    pub placeholders: Vec<RepoPath>,
    /// The files that are added with `--intent-to-add`.
    pub intended: Vec<RepoPath>,
    pub has_assumed_unchanged: bool,
    /// The submodules that have uncommitted changes of their own.
    pub edited_submodules: Vec<RepoPath>,
}

/// An untracked file may be one that must never be committed, so the repair for those only sets the work aside.
pub fn dirty(work: &Uncommitted, intent: &str) -> Finding {
    let message =
        format!("a receipt is for a commit, and there is uncommitted work in {}", text::list(&work.paths, 3));
    let commit = [Action::git(["commit", "-a", "-m", intent]), Action::Finish];
    let finding = Finding::new(&RULE, message);
    let finding = if !work.edited_submodules.is_empty() {
        let modules = text::list(&work.edited_submodules, 3);
        finding.hint(format!("commit or stash your changes inside the submodule {modules}, and finish again"))
    } else if work.has_untracked {
        let add_all = on_all(&["add", "-A"], work);
        with_setting_aside(finding, work)
            .alternative("to commit all of it", [&[add_all], &commit[..]].concat())
    } else {
        finding.repair(commit.to_vec())
    };
    finding.alternative("to close without a receipt", Action::Abandon)
}

fn with_setting_aside(finding: Finding, work: &Uncommitted) -> Finding {
    // With a `.gitignore` in the stash, the files that it hides would be offered for the next commit.
    let (ignores, others): (Vec<&str>, Vec<&str>) = work
        .paths
        .iter()
        .map(RepoPath::as_str)
        .partition(|path| path.rsplit('/').next() == Some(".gitignore"));
    let mut steps = Vec::new();
    if !ignores.is_empty() {
        steps.push(Action::git([&["--literal-pathspecs", "add", "--"], &ignores[..]].concat()));
        let commit = ["--literal-pathspecs", "commit", "-m", "Update what git ignores", "--"];
        steps.push(Action::git([&commit, &ignores[..]].concat()));
    }
    if !others.is_empty() {
        // Without a pathspec, git resets every file, also one whose edits it has been told not to look for.
        let pathspec = if work.has_assumed_unchanged { &[":/"][..] } else { &[] };
        steps.push(on_all(&[&["stash", "push", "--include-untracked"], pathspec].concat(), work));
    }
    steps.push(Action::Finish);
    let hint = if ignores.is_empty() {
        "some of it is untracked; the repair keeps it all in git's stash, and finishes what is committed"
    } else {
        "some of it is untracked; the repair commits what git is to ignore, and keeps the rest in git's stash"
    };
    update_conflict::adding_first(finding.hint(hint).repair(steps), &work.intended)
}

/// A git command for every file but the placeholders.
fn on_all(words: &[&str], work: &Uncommitted) -> Action {
    let left_out: Vec<String> = work.placeholders.iter().map(|path| format!(":!{}", path.as_str())).collect();
    Action::git(words.iter().copied().chain(left_out.iter().map(String::as_str)))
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
