use crate::domain::finding::{Level, Rule, Trait};

/// `collision::check` makes its findings.
pub static RULE: Rule = Rule {
    name: "trunk-collision",
    default: Level::Warn,
    configurable: true,
    traits: &[Trait::NeedsCollisions],
    fires: |_| {
        "A change will not merge with what has landed since it forked, however few commits that is."
            .to_owned()
    },
    explanation: "The conflict is smallest now. `majordomus update` brings the trunk in, or names the git command that \
        lets you resolve it.\n\nAt `refuse`, only a change to lines that the trunk had changed before is refused, and \
        `majordomus claim PATH --take-over WHY` lets it through.",
};
