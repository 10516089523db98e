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
    explanation: "`majordomus update --resolve` brings the trunk in, and leaves the conflict for you to resolve. While \
        other work on those lines lands before yours, `majordomus await --turn` saves resolving it twice.\n\nAt `refuse`, only a change to lines that the trunk had changed before is refused, and \
        `majordomus claim PATH --take-over WHY` lets it through.",
};
