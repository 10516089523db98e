use std::collections::BTreeMap;

use super::{identifier_taken, trunk_collision};
use crate::domain::board::Session;
use crate::domain::collisions::clash::Kind;
use crate::domain::collisions::collision::{Collision, describe};
use crate::domain::collisions::found::Found;
use crate::domain::collisions::piece::Source;
use crate::domain::facts::BoardView;
use crate::domain::facts::case::Origin;
use crate::domain::finding::{Finding, Level, Rule, Trait};
use crate::domain::policy::Policy;
use crate::domain::repair::Action;
use crate::domain::text;

pub static RULE: Rule = Rule {
    name: "collision",
    default: Level::Warn,
    configurable: true,
    traits: &[Trait::NeedsCollisions],
    fires: |_| {
        "A change and other unlanded work, pushed or not, make edits that git will not be able to merge, extend one chain of migrations, or use one number."
            .to_owned()
    },
    explanation: "Whoever lands second will have a conflict. Agree on an order with the other worker, wait with \
        `majordomus await --landed BRANCH`, or stack on that branch with `majordomus update --from BRANCH` and resolve it \
        now. `majordomus collisions` lists them all.\n\n\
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
        let mut advice = advice(first, view).into_iter();
        let finding =
            Finding::new(rule, describe(&collisions)).subject(first.other()).path(first.path.clone());
        let finding = finding.repair(advice.next().map_or(Action::Collisions, |(_, action)| action));
        let finding = advice.fold(finding, |finding, (purpose, action)| finding.alternative(purpose, action));
        let finding = match renumbering(policy, view, origin, &collisions) {
            Some(steps) => finding.alternative("to reserve another number now", steps),
            None => finding,
        };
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
        let start = view.session().is_none().then(|| origin.start(Vec::new(), Vec::new()));
        let take_over = Action::Claim {
            paths,
            ids: Vec::new(),
            take_over: Some("I will resolve the conflict".to_owned()),
        };
        finding.alternative("to go on all the same", start.into_iter().chain([take_over]).collect::<Vec<_>>())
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
    let start = view.session().is_none().then(|| origin.start(Vec::new(), Vec::new()));
    view.can_announce().then(|| identifier_taken::another(&id, start))
}

/// What helps, best first, each with its purpose.
pub fn advice(collision: &Collision, view: &BoardView) -> Vec<(&'static str, Action)> {
    if collision.source == Source::Trunk {
        return vec![(
            "to resolve it now",
            Action::Update { from: collision.branch.clone().map(String::from) },
        )];
    }
    let question = format!("We both change {}. Who lands first?", text::clean(collision.path.as_str(), 200));
    // A local branch of the same name may be other work.
    let branch = collision.branch.as_ref().and_then(|branch| match collision.source {
        Source::Branch => Some(format!("{}/{branch}", view.remote.as_ref()?)),
        Source::Worktree => Some(branch.to_string()),
        Source::Board | Source::Trunk => None,
    });
    let branch = branch.as_ref();
    let is_own = collision.source == Source::Worktree && collision.with == view.name();
    [
        (collision.on_board && !is_own)
            .then(|| ("to ask", Action::Ask { text: question, to: collision.with.clone() })),
        branch.map(|branch| {
            ("to wait until it lands", Action::Await { condition: "landed", subject: Some(branch.clone()) })
        }),
        branch
            .filter(|_| collision.committed)
            .map(|branch| ("to stack on it", Action::Update { from: Some(branch.clone()) })),
    ]
    .into_iter()
    .flatten()
    .collect()
}
