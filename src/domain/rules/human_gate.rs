use crate::domain::finding::{Finding, Level, Rule};
use crate::domain::repair::Action;
use crate::domain::tasks::Standing;

pub static RULE: Rule = Rule {
    name: "human-gate",
    default: Level::Refuse,
    configurable: true,
    traits: &[],
    fires: |_| "A worker tries to `take` a task that needs a person.".to_owned(),
    explanation: "A task with `needs_human: true` waits for a decision, an approval or a credential, and nothing that a \
        worker does clears it. It is never offered as unheld work. `majordomus tasks list --needs-human` shows them all.",
};

pub fn check(task: &Standing) -> Option<Finding> {
    let finding = Finding::new(&RULE, format!("{} needs a person, so no worker takes it", task.id));
    task.needs_human
        .then(|| finding.subject(&task.id).path(task.path.clone()).line(task.line).repair(Action::TasksReady))
}
