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
        let bound = text::count(policy.trunk.max_behind, "commit");
        format!(
            "The checkout is more than {bound} behind the trunk, or behind the exempt branch that it is bound for."
        )
    },
    explanation: "Work on an old checkout rebuilds what has already landed. `majordomus update` brings in the branch \
        that the work is bound for, and keeps staged and unstaged work as it is. While behind, `start` grants no claim \
        and shows the session as `late`.\n\nIt never fires for tags, unrelated histories or exempt branches, nor when \
        the distance is unverified. It only warns for a trivial change, on what may be a release branch, while a merge, \
        rebase, cherry-pick or revert is in progress, and after `update` met a conflict, so work can always be saved.",
};

/// Returns the two ways to settle where a branch is bound. Neither is a repair, since only a person can choose.
pub fn choices(trunk: &str) -> [String; 2] {
    [
        "if it is a release branch or is meant for one, add that branch to `exempt` under [trunk] in policy.toml".to_owned(),
        format!("if it is meant for the trunk, run `majordomus update --from {}`", text::shell_word(trunk)),
    ]
}

pub fn check(position: &Position, policy: &Policy) -> Option<Finding> {
    let behind = text::count(position.excess(policy)?, "commit");
    let trunk = position.target.as_deref().unwrap_or("the trunk");
    let finding =
        Finding::new(&RULE, format!("{behind} behind {trunk}, and the bound is {}", policy.trunk.max_behind));
    Some(match position.allowance {
        Allowance::Saving => {
            finding.lenient_if(true).hint("save your work and conclude what is in progress, then update")
        }
        Allowance::UnknownTarget => choices(trunk).into_iter().fold(finding.lenient_if(true), Finding::hint),
        _ => finding.repair(position.update.clone()),
    })
}

/// `again` are the commands that ask for the claims once more.
pub fn before_claim(position: &Position, policy: &Policy, again: &[Action]) -> Option<Finding> {
    let mut finding = check(position, policy)?;
    if !position.is_late(policy) {
        return Some(finding);
    }
    if again.iter().any(|action| matches!(action, Action::Start { .. })) {
        finding = finding.hint("the session is on the board as late, and holds no claim yet");
    }
    finding.repair.iter_mut().for_each(|repair| repair.actions.extend_from_slice(again));
    Some(finding)
}
