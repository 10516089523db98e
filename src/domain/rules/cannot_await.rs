use crate::domain::awaiting::Condition;
use crate::domain::awaiting::handle::{self, Flaw};

use crate::domain::finding::{Finding, Level, Rule};
use crate::domain::repair::Action;
use crate::domain::work::Work;
use crate::domain::{text, time};

pub static RULE: Rule = Rule {
    name: "cannot-await",
    default: Level::Refuse,
    configurable: false,
    traits: &[],
    fires: |_| {
        "`await` is given a branch or a task that does not exist, work that will not land, or a handle that it cannot use.".to_owned()
    },
    explanation: "A wait on a name that means nothing would never end, so it is refused at once. A branch that is \
        missing may never have been started, may not have been pushed, or may have landed and been deleted, and \
        git cannot tell these apart. Once a wait has seen a branch, deleting it does no harm. A handle works in \
        every worktree of the clone that gave it out.",
};

/// How alike a name must be to be offered in place of the one that was typed.
const LIKENESS: f64 = 0.6;

/// What helps to explain why a branch or a task is not there.
#[derive(Debug, Clone, Default)]
pub struct Absence {
    /// The names that do exist.
    pub others: Vec<String>,
    /// What the board or the workplans know of it, as a sentence.
    pub trace: Option<String>,
}

pub fn missing(condition: &Condition, absence: &Absence) -> Finding {
    let name = condition.subject().unwrap_or_default();
    let (message, readings, fallback) = match condition {
        Condition::Task(_) => (
            format!("{name} is not the id of exactly one task or workplan, on the trunk or in this checkout"),
            "if its workplan is still on a branch, await that branch with --landed",
            Action::TasksList,
        ),
        _ => (
            format!("there is no branch {name}, here or on the remote"),
            "it was never started, has not been pushed, or has already landed and been deleted",
            Action::Board,
        ),
    };
    let is_alike = |other: &&str| {
        strsim::normalized_damerau_levenshtein(&name.to_lowercase(), &other.to_lowercase()) >= LIKENESS
    };
    let others = || absence.others.iter().map(String::as_str).filter(|other| *other != name);
    let longer =
        others().find(|other| other.strip_suffix(name).is_some_and(|start| start.ends_with(['/', '-'])));
    let finding = Finding::new(&RULE, message).subject(name).repair(fallback);
    let finding = absence.trace.iter().fold(finding.hint(readings), Finding::hint);
    // A guess is no repair: pasted unread, it would wait for the wrong thing.
    match longer.or_else(|| text::nearest(name, others()).filter(is_alike)) {
        Some(meant) => finding.alternative("if it was mistyped", condition.on(meant)),
        None => finding,
    }
}

pub fn removed(task: &str, trunk: &str) -> Finding {
    Finding::new(&RULE, format!("{task} was removed from {trunk}, so it will never end there"))
        .subject(task)
        .hint("it was deleted, or has another id now")
        .repair(Action::TasksList)
}

pub fn gone(work: &Work) -> Finding {
    let fate =
        if work.is_abandoned() { "was abandoned" } else { "is gone, and nothing shows that it landed" };
    Finding::new(&RULE, format!("{} of {} {fate}", work.label(), work.by))
        .subject(work.label())
        .repair(Action::Board)
}

pub fn trunk_itself(name: &str) -> Finding {
    Finding::new(&RULE, format!("{name} is the trunk, so it cannot land"))
        .subject(name)
        .repair(Condition::TrunkMoved.afresh())
}

/// `meant` is what the handle waited for, or for a mistyped one a handle that is nearly the same.
pub fn handle(typed: &str, flaw: Flaw, meant: Option<Action>) -> Finding {
    let (shown, life) = (text::quoted(typed, 40), time::exact(handle::LIFE));
    let message = match flaw {
        Flaw::Mistyped => {
            format!(
                "the handle {shown} is mistyped: a handle has 8 characters, and the last checks the others"
            )
        }
        Flaw::Foreign => {
            format!("the handle {shown} is from another clone, and works only in that clone's worktrees")
        }
        Flaw::Expired => format!("the handle {shown} has expired, as each does {life} after its last use"),
        Flaw::Unknown => format!(
            "the handle {shown} has expired or was removed: a clone keeps its last {}, for {life} each",
            handle::KEPT
        ),
    };
    let finding = Finding::new(&RULE, message).subject(text::clean(typed, 40));
    match meant {
        Some(action) => finding.repair(action),
        None => finding.hint("begin the wait again with its condition").repair(Action::AwaitHelp),
    }
}
