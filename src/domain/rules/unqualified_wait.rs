use crate::domain::finding::{Finding, Level, Rule};
use crate::domain::tasks::{Corpus, Item, WaitKind, Warning};

pub static RULE: Rule = Rule {
    name: "unqualified-wait",
    default: Level::Warn,
    configurable: true,
    traits: &[],
    fires: |_| "A task waits without saying what for.".to_owned(),
    explanation: "Nobody can tell when such a wait is over. Give the task `depends_on` with the ids of other \
        work, `needs_human: true` if a person must act, or both. While a reply is awaited and there is no id \
        yet, `blocked_on: message-from:NAME` will do. `related` is context, and `decision_id` does not stand \
        in for `needs_human`. Plans with `flavor: residual` are left alone.",
};

pub fn check(corpus: &Corpus) -> impl Iterator<Item = Warning> {
    let unqualified =
        |task: &Item| task.wait_kind() == Some(WaitKind::Unqualified) && task.block().reply_from.is_empty();
    corpus.tasks().filter(|task| task.is_judged_wait()).filter(unqualified).map(|task| {
        let block = task.block();
        let finding = Finding::new(&RULE, format!("{} waits, but does not say what for", task.id()));
        let finding = if !block.decision_id.is_empty() {
            finding.hint("set `needs_human: true`; `decision_id` alone is no gate")
        } else if !block.related.is_empty() && block.related.len() <= 5 {
            let ids = block.related.join(", ");
            finding.hint(format!("`related` is no commitment; if that is what it waits for, set `depends_on: [{ids}]`"))
        } else {
            finding.hint("set `depends_on: [ID]` for other work, `needs_human: true` for a person, or `blocked_on: message-from:NAME` for a reply")
        };
        Warning::about(task, block.status_line, finding, ())
    })
}
