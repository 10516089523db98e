pub mod advice;

use std::collections::BTreeMap;

use self::advice::Advice;
use super::{identifier_taken, trunk_collision};
use crate::domain::board::Session;
use crate::domain::collisions::clash::Kind;
use crate::domain::collisions::collision::{Collision, describe};
use crate::domain::collisions::found::Found;
use crate::domain::collisions::order::First;
use crate::domain::collisions::piece::Source;
use crate::domain::facts::BoardView;
use crate::domain::facts::case::Origin;
use crate::domain::finding::{Finding, Level, Rule, Trait};
use crate::domain::policy::Policy;
use crate::domain::policy::discovery::is_commonly_shared;
use crate::domain::repair::{Action, Repair};

pub static RULE: Rule = Rule {
    name: "collision",
    default: Level::Warn,
    configurable: true,
    traits: &[Trait::NeedsCollisions],
    fires: |_| {
        "A change and other unlanded work, pushed or not, make edits that git will not be able to merge, extend one chain of migrations, or use one number."
            .to_owned()
    },
    explanation: "Whoever lands second will have a conflict, so every clone names the same one to land first: active \
        work before idle work, pushed before unpushed, and older before younger. The first has nothing to do. The second \
        can go on, and hears when the first has landed. With nothing else to do, it waits with `majordomus await --turn`. \
        `majordomus collisions --diff` shows the other side's lines, and `majordomus collisions` lists them all.\n\n\
        A commit is told of a collision when it causes it, and not again. At `refuse`, only the change that causes it is \
        refused, never the one that was there first, and `majordomus claim PATH --take-over WHY` lets it through. Muted \
        collisions raise no finding: those in `shared_paths` or in a file with `merge=union`, and those with a branch that \
        matches `ignore` under [collisions] or `git config majordomus.ignore`.",
};

/// One finding for each other piece of work.
pub fn check(policy: &Policy, view: &BoardView, origin: &Origin, found: &[&Found]) -> Vec<Finding> {
    // Either side may have said that it will resolve the conflict.
    let has_taken_over = |Found { collision, .. }: &Found| {
        let is_theirs = |session: &Session| collision.on_board && session.name == collision.with;
        let sides =
            view.board.sessions.iter().filter(|session| session.id == view.worker.id || is_theirs(session));
        sides.flat_map(|session| &session.taken_over).any(|path| path.contains(&collision.path))
    };
    let mut by_other: BTreeMap<_, Vec<&Found>> = BTreeMap::new();
    for found in found {
        by_other
            .entry((found.collision.source != Source::Trunk, found.collision.pair_key()))
            .or_default()
            .push(found);
    }
    let finding = |found: &Vec<&Found>| {
        let (first, collisions) =
            (&found[0].collision, found.iter().map(|found| &found.collision).collect::<Vec<_>>());
        let rule = if first.source == Source::Trunk { &trunk_collision::RULE } else { &RULE };
        let advice = Advice::new(first, found[0].is_queued, view);
        let mut finding = Finding::new(rule, advice.after(describe(&collisions)))
            .subject(first.other())
            .path(first.path.clone());
        finding.hints.extend(advice.choices);
        for (purpose, action) in advice.commands {
            finding = add_command(finding, purpose, action.into());
        }
        if first.first == First::Theirs
            && let Some(steps) = renumbering(policy, view, origin, &collisions)
        {
            finding = add_command(finding, "to reserve another number now", steps.into());
        }
        if let Some(shared) = collisions.iter().find(|collision| is_commonly_shared(collision.path.as_str()))
        {
            finding = finding.hint(format!(
                "if everybody changes {}, add it to `shared_paths` under [board]",
                shared.path
            ));
        }
        let caused = found
            .iter()
            .filter(|found| !found.was_first && found.collision.certain && found.collision.via.is_none())
            .filter(|found| !has_taken_over(found));
        let mut paths: Vec<_> = caused.map(|found| found.collision.path.clone()).collect();
        paths.dedup();
        // Without the board, the way through could not be recorded.
        if policy.level(rule) != Level::Refuse || paths.is_empty() || !view.can_announce() {
            return finding.lenient_if(true);
        }
        let start = view.session().is_none().then(|| origin.start(Vec::new()));
        let take_over = Action::Claim {
            paths,
            ids: Vec::new(),
            take_over: Some("I will resolve the conflict".to_owned()),
        };
        let way_through: Vec<Action> = start.into_iter().chain([take_over]).collect();
        if first.first == First::Ours {
            finding.message = format!("{}; yours lands first", describe(&collisions));
        }
        add_command(finding, "to go on all the same", way_through.into())
    };
    by_other.values().map(finding).collect()
}

/// Returns the commands that reserve a free number, if one of `collisions` is over a number.
fn renumbering(
    policy: &Policy,
    view: &BoardView,
    origin: &Origin,
    collisions: &[&Collision],
) -> Option<Vec<Action>> {
    let file = &collisions.iter().find(|collision| collision.kind == Kind::Number)?.path;
    let id = policy.identifiers.iter().find_map(|series| series.identify(file.as_str()))?;
    let start = view.session().is_none().then(|| origin.start(Vec::new()));
    view.can_announce().then(|| identifier_taken::another(&id, start))
}

/// The first command of a finding is its repair, and the others are alternatives.
fn add_command(finding: Finding, purpose: &'static str, command: Repair) -> Finding {
    if finding.repair.is_none() { finding.repair(command) } else { finding.alternative(purpose, command) }
}
