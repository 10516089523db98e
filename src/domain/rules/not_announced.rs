use crate::domain::change::Weight;
use crate::domain::facts::BoardView;
use crate::domain::facts::case::Case;
use crate::domain::finding::{Finding, Level, Rule, Trait};
use crate::domain::repair::Repair;
use crate::domain::text;

pub static RULE: Rule = Rule {
    name: "not-announced",
    default: Level::Refuse,
    configurable: true,
    traits: &[Trait::NeedsBoard, Trait::NeedsStart, Trait::RepairWrites],
    fires: |policy| {
        let lines = text::count(policy.trivial.max_lines, "line");
        format!("A change is made without an open session. One of up to {lines} only warns.")
    },
    explanation: "Others can keep out of your way only if they know where you are. `majordomus start` puts your \
        intent on the board; the repair has it filled in from the branch or the change, and claims no path.\n\n\
        Work stays covered by the session that made it, so pushing after `finish`, fixing a branch in review, or landing another session's \
        branch, needs no new session. It only warns while the board cannot be read or written, as in a clone that may \
        not push. With `announce = \"auto\"` it never fires.",
};

pub fn check(case: &Case) -> Option<Finding> {
    // With our own state unwritable, there may be a session that we cannot see, and none can be started.
    if case.policy.announces_itself() || !case.is_unannounced() || !case.view.has_state {
        return None;
    }
    let is_trivial = case.uncovered_weight == Weight::Trivial;
    Some(finding(case.view, case.start()).lenient_if(is_trivial || !case.view.can_announce()))
}

pub fn finding(view: &BoardView, start: impl Into<Repair>) -> Finding {
    let message = match view.record().and_then(|record| record.ended_because()) {
        Some(because) => format!("this work is not announced: your last session closed, as {because}"),
        None => "this work is not announced on the board".to_owned(),
    };
    let finding = Finding::new(&RULE, message).repair(start);
    let here =
        view.board.sessions.iter().filter(|other| other.is_open() && other.worktree == view.worker.worktree);
    match text::list(here.map(|other| &other.name), 3) {
        names if names.is_empty() => finding,
        names => finding.hint(format!(
            "also in this checkout: {names}; if that is you, set MAJORDOMUS_SESSION as you did for `start`"
        )),
    }
}
