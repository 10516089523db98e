use crate::domain::board::view::OpenWork;
use crate::domain::facts::BoardView;
use crate::domain::finding::{Finding, Level, Rule, Trait};
use crate::domain::repair::Action;
use crate::domain::text;

pub static RULE: Rule = Rule {
    name: "idle",
    default: Level::Warn,
    configurable: true,
    traits: &[Trait::OfWorker, Trait::NeedsBoard, Trait::RepairNeedsSession],
    fires: |_| "The session holds nothing, has not declined, and unheld work exists.".to_owned(),
    explanation: "Unheld work is open asks to all, unanswered reviews and ready tasks without an owner. Take some with \
        `majordomus take ITEM`, claim the paths that you work on, or say why not with `majordomus decline WHY`.",
};

pub fn check(view: &BoardView, unheld: &[OpenWork]) -> Option<Finding> {
    let first = unheld.first().filter(|_| view.is_idle())?;
    let offers =
        text::list(unheld.iter().map(|work| format!("{} {}", work.id, text::quoted(&work.text, 50))), 2);
    let finding = Finding::new(&RULE, format!("you hold nothing, and nobody holds {offers}"));
    let decline = Action::Decline { why: "busy with other work".to_owned() };
    Some(finding.alternative("to take none", decline).repair(Action::Take { item: first.id.clone() }))
}
