use crate::domain::facts::{Allowance, Position};
use crate::domain::finding::{Finding, Level, Rule, Trait};
use crate::domain::policy::Policy;
use crate::domain::repair::Action;
use crate::domain::text;

pub static RULE: Rule = Rule {
    name: "behind-trunk",
    default: Level::Refuse,
    configurable: true,
    traits: &[Trait::OfWorker],
    fires: |policy| {
        let exempt = match policy.trunk.exempt.patterns() {
            [] => String::new(),
            patterns => {
                format!(" (except on {})", text::list(patterns.iter().map(|pattern| text::code(pattern)), 8))
            }
        };
        format!(
            "The checkout is more than {} behind the trunk{exempt}.",
            text::count(policy.trunk.max_behind, "commit")
        )
    },
    explanation: "Work on an old checkout rebuilds what has already landed. `majordomus update` brings the trunk in \
        and keeps staged and unstaged work as it is. While behind, `start` grants no claim and shows the session \
        as `late`.\n\nIt never fires for tags, unrelated histories, exempt branches or backports cut from \
        them, nor when the distance is unverified. It only warns for a trivial change, while a merge, rebase, cherry-pick or revert is in \
        progress, and after `update` met a conflict, so work can always be saved.",
};

pub fn check(position: &Position, policy: &Policy) -> Option<Finding> {
    let behind = text::count(position.excess(policy)?, "commit");
    let trunk = position.trunk.as_deref().unwrap_or("the trunk");
    let finding =
        Finding::new(&RULE, format!("{behind} behind {trunk}, and the bound is {}", policy.trunk.max_behind));
    Some(match position.allowance {
        Allowance::Saving => {
            finding.lenient_if(true).hint("save your work and conclude what is in progress, then update")
        }
        _ => finding.repair(position.update.clone()),
    })
}

/// `again` is the `start` that asks for the claims once more.
pub fn before_claim(position: &Position, policy: &Policy, again: Option<Action>) -> Option<Finding> {
    let mut finding = check(position, policy)?;
    finding.hints.extend(
        again.iter().map(|_| "the session is on the board as late, and holds no claim yet".to_owned()),
    );
    finding.repair.iter_mut().for_each(|repair| repair.actions.extend(again.clone()));
    Some(finding)
}
