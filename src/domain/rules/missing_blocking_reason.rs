use crate::domain::finding::{Finding, Level, Rule};
use crate::domain::tasks::{Corpus, Warning};

pub static RULE: Rule = Rule {
    name: "missing-blocking-reason",
    default: Level::Warn,
    configurable: true,
    traits: &[],
    fires: |_| "A task waits without a `blocking_reason`.".to_owned(),
    explanation: "The qualifiers tell a program what a task waits for; `blocking_reason` tells the next \
        reader why. Add one sentence to the task's block.",
};

pub fn check(corpus: &Corpus) -> impl Iterator<Item = Warning> {
    corpus.tasks().filter(|task| task.is_judged_wait() && task.block().blocking_reason.is_empty()).map(
        |task| {
            let finding = Finding::new(&RULE, format!("{} waits, but does not say why", task.id()))
                .hint("set `blocking_reason: \"WHY IT WAITS\"`");
            Warning::about(task, task.block().status_line, finding, ())
        },
    )
}
