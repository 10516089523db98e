use crate::domain::finding::{Finding, Level, Rule};
use crate::domain::tasks::{Corpus, Item, Target, Warning};
use crate::domain::text;

pub static RULE: Rule = Rule {
    name: "blocker-satisfied",
    default: Level::Warn,
    configurable: true,
    traits: &[],
    fires: |_| {
        "A task still waits, though all its dependencies are terminal or its decision is resolved.".to_owned()
    },
    explanation: "A task is terminal when it is `done` or `cancel`, and a workplan when it is `finished` or \
        `archived`. A decision is resolved when it is `resolved`, `accepted`, `approved`, `rejected` or \
        `superseded`. An id that does not resolve raises nothing. Set the task's status to `todo`; if it \
        still waits for something else, remove the qualifier that is satisfied. A commit that finishes a \
        blocker is told of the tasks that waited on it, in whichever file.",
};

pub fn check(corpus: &Corpus) -> impl Iterator<Item = Warning> {
    corpus.tasks().filter(|task| task.is_judged_wait()).filter_map(warning)
}

fn warning(task: Item) -> Option<Warning> {
    let block = task.block();
    let delivered = !block.depends_on.is_empty() && task.open_dependency().is_none();
    let decided = task.decision().filter(|(_, decision)| decision.is_terminal());
    if !delivered && decided.is_none() {
        return None;
    }
    let (mut met, mut awaited, mut stale_keys) = (Vec::new(), Vec::new(), Vec::new());
    if delivered {
        met.extend(task.dependencies().map(state));
        stale_keys.push("`depends_on`");
    } else {
        let open = task.dependencies().filter(|(_, target)| !target.is_terminal());
        awaited.extend(open.map(|(id, _)| id.to_owned()));
    }
    match (decided, task.decision()) {
        (Some(decision), _) => {
            met.insert(0, format!("decision {}", state(decision)));
            stale_keys.extend(["`needs_human`", "`decision_id`"]);
        }
        (None, Some((id, _))) => awaited.push(format!("a person's decision {id}")),
        (None, None) => awaited.extend(block.needs_human.then(|| "a person".to_owned())),
    }
    if !block.reply_from.is_empty() {
        awaited.push(format!("a reply from {}", block.reply_from));
    }
    let mut message = format!("{} still waits, but {}", task.id(), text::list(met, 4));
    let edit = if !awaited.is_empty() {
        message += &format!("; it still awaits {}", text::list(awaited, 4));
        format!("remove {}", text::list(stale_keys, 3))
    } else if decided.is_some() {
        "set `status: todo`, and remove `needs_human` and `blocking_reason`".to_owned()
    } else {
        "set `status: todo`, and remove `blocking_reason`".to_owned()
    };
    let finding = Finding::new(&RULE, message).hint(edit);
    Some(Warning::about(task, block.status_line, finding, (delivered, decided.is_some())))
}

fn state((id, target): (&str, Target)) -> String {
    let status = Some(target.state()).filter(|status| *status != "cancel").unwrap_or("cancelled");
    match target.found().and_then(|item| item.source().peer.as_ref()) {
        Some(peer) => format!("{id} is {status} in {peer}"),
        None => format!("{id} is {status}"),
    }
}
