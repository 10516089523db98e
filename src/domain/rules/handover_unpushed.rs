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

pub fn finding(branch: &str, remote: &str, again: Action) -> Finding {
    Finding::new(&RULE, format!("{branch} has commits that are not on {remote}"))
        .subject(branch)
        .repair(vec![Action::git(["push", "--force-with-lease", remote, branch]), again])
}
