use crate::domain::finding::{Finding, Level, Rule};
use crate::domain::tasks::{Corpus, Item, Target, Warning};

pub static RULE: Rule = Rule {
    name: "duplicate-id",
    default: Level::Warn,
    configurable: true,
    traits: &[],
    fires: |_| "Two tasks, workplans or decisions bear one id.".to_owned(),
    explanation: "A dependency on such an id is never taken as satisfied, since it is not known which is \
        meant. Give one of them a new id. A short id such as `T01` need only be unique within its plan; from \
        another plan, write it with its plan's id in front, as `WP-0001-T01`.",
};

pub fn check(corpus: &Corpus) -> impl Iterator<Item = Warning> {
    let judged = || corpus.items().filter(|item| item.source().is_judged());
    judged().filter_map(repeated).chain(judged().filter(|item| !item.is_terminal()).flat_map(ambiguous))
}

fn repeated(item: Item) -> Option<Warning> {
    let other = item.earlier_namesake()?;
    let place = format!("{}:{}", other.source().path, other.block().line);
    let finding = Finding::new(&RULE, format!("{} is also the id at {place}", item.id()))
        .hint("give one of the two an id of its own");
    Some(Warning::about(item, item.block().line, finding, ()))
}

/// Several plans may each have a `T01`, until a third one depends on it.
fn ambiguous(item: Item<'_>) -> impl Iterator<Item = Warning> {
    item.dependencies().filter_map(move |(id, target)| {
        let Target::Ambiguous([first, second]) = target else { return None };
        if !first.has_short_id() || first.name() == second.name() || first.source().peer.is_some() {
            return None;
        }
        let finding = Finding::new(&RULE, format!("{} depends on {id}, which several plans have", item.id()))
            .hint(format!("name its plan too, as in `{}` or `{}`", first.name(), second.name()));
        Some(Warning::about(item, item.block().depends_line, finding, id))
    })
}
