use crate::domain::finding::{Finding, Level, Rule};
use crate::domain::repair::Action;
use crate::domain::tasks::Standing;

pub static RULE: Rule = Rule {
    name: "task-ended",
    default: Level::Refuse,
    configurable: false,
    traits: &[],
    fires: |_| "A worker tries to `take` a task that has ended on the trunk.".to_owned(),
    explanation: "What is on offer is decided by the trunk's workplans, however old the checkout's are.",
};

pub fn check(task: &Standing, trunk: &str) -> Option<Finding> {
    let finding = Finding::new(&RULE, format!("{} is {} on {trunk}", task.id, task.status));
    task.terminal.then(|| finding.subject(&task.id).repair(Action::TasksReady))
}
