use crate::domain::finding::{Finding, Level, Rule};
use crate::domain::repair::Action;

pub static RULE: Rule = Rule {
    name: "handbook-stale",
    default: Level::Refuse,
    configurable: true,
    traits: &[],
    fires: |_| {
        "`doctor` or `handbook --check` finds a copy of the handbook that differs from the policy.".to_owned()
    },
    explanation: "Workers act on what AGENTS.md tells them, so a copy of the handbook must say what is enforced. \
        `majordomus handbook --into FILE` rewrites the marked block and leaves the rest of the file alone.\n\n\
        The hooks never raise it. Its level applies to `doctor`; `handbook --check` fails on a stale copy at any level.",
};

/// `file` is named as the reader would type it.
pub fn stale(file: &str) -> Finding {
    mendable(file, "the handbook here no longer says what the policy does".to_owned())
}

pub fn missing(file: &str) -> Finding {
    mendable(file, format!("{file} holds no handbook"))
}

pub fn unusable(cause: String) -> Finding {
    Finding::new(&RULE, cause)
}

fn mendable(file: &str, message: String) -> Finding {
    Finding::new(&RULE, message).repair(Action::Handbook { into: file.to_owned() })
}
