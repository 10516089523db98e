use crate::domain::finding::{Finding, Level, Rule, Trait};
use crate::domain::policy::{FILE, Mistake};
use crate::domain::repair::Action;

pub static RULE: Rule = Rule {
    name: "policy-invalid",
    default: Level::Refuse,
    configurable: false,
    traits: &[Trait::OfPolicy],
    fires: |_| "A change introduces a mistake into `policy.toml`.".to_owned(),
    explanation: "A key with a mistake takes its default and everything else goes on, so a key from a newer \
        release does not stop a colleague's older binary. A mistake that is already committed only warns, \
        but `doctor` fails on it, and `finish` writes no receipt while `[gate]` cannot be read.",
};

pub fn finding(mistake: &Mistake) -> Finding {
    let mut finding = Finding::new(&RULE, format!("column {}: {}", mistake.column, mistake.message))
        .path(FILE.into())
        .line(mistake.line);
    finding.subject = mistake.key.clone();
    finding.hints = mistake.excerpt.lines().map(str::to_owned).collect();
    finding
}

/// The mistakes of `after` that `before` did not have, wherever their lines have moved.
pub fn check(before: &[Mistake], after: &[Mistake]) -> Vec<Finding> {
    let is_old = |new: &Mistake| before.iter().any(|old| old.message == new.message && old.key == new.key);
    let introduced = after.iter().filter(|new| !is_old(new));
    introduced
        .map(|mistake| {
            finding(mistake).hint("mend that line; the repair then confirms it").repair(Action::Doctor)
        })
        .collect()
}
