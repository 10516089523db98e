use crate::domain::finding::{Finding, Level, Rule};
use crate::domain::repair::Action;

pub static RULE: Rule = Rule {
    name: "update-unfinished",
    default: Level::Refuse,
    configurable: false,
    traits: &[],
    fires: |_| "A commit is made while `update` is running, or after it was killed.".to_owned(),
    explanation: "The files, HEAD and the index may then disagree, and a commit could record half of the update. \
        The next command undoes the update, unless HEAD had moved already. It keeps whatever you did meanwhile. \
        Uncommitted work is saved under `refs/majordomus/update-*` until then.",
};

pub fn finding() -> Finding {
    Finding::new(&RULE, "an update of this checkout has not ended, so this commit could record half of it")
        .repair(Action::Update { from: None })
}
