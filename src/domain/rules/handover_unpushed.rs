use crate::domain::BranchName;
use crate::domain::finding::{Finding, Level, Rule};
use crate::domain::repair::Action;

pub static RULE: Rule = Rule {
    name: "handover-unpushed",
    default: Level::Refuse,
    configurable: false,
    traits: &[],
    fires: |_| "`handover` would offer commits that are not on the remote.".to_owned(),
    explanation: "The board carries no commits, so the taker could not fetch them.",
};

/// What the remote's branch has that the one here lacks.
pub enum Lacking {
    Nothing,
    /// Its own commits from before a rebase or an amend.
    Replaced,
    OthersCommits,
}

pub fn finding(branch: &BranchName, remote: &str, lacking: Lacking, again: Action) -> Finding {
    let push = |flags: &[&str]| Action::git([&["push"], flags, &[remote, branch]].concat());
    let steps = match lacking {
        Lacking::Nothing => vec![push(&[])],
        Lacking::Replaced => vec![push(&["--force-with-lease", "--force-if-includes"])],
        Lacking::OthersCommits => {
            vec![Action::Update { from: Some(format!("{remote}/{branch}")) }, push(&[])]
        }
    };
    Finding::new(&RULE, format!("{branch} has commits that are not on {remote}"))
        .subject(branch.as_str())
        .repair([steps, vec![again]].concat())
}
