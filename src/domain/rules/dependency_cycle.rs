use crate::domain::finding::{Finding, Level, Rule};
use crate::domain::tasks::{Corpus, Warning};

pub static RULE: Rule = Rule {
    name: "dependency-cycle",
    default: Level::Warn,
    configurable: true,
    traits: &[],
    fires: |_| "Open tasks or workplans depend on each other in a circle.".to_owned(),
    explanation: "None of them can ever become ready. A workplan waits for its own open tasks, and its tasks \
        wait for the plan's `depends_on`, so a circle may pass through a plan. Remove one of the \
        dependencies, or point it at the single task that is really needed.",
};

const MAX_SHOWN: usize = 8;

pub fn check(corpus: &Corpus) -> impl Iterator<Item = Warning> {
    corpus.cycles().into_iter().filter_map(|cycle| {
        let first = *cycle.first()?;
        let target = cycle.get(1).unwrap_or(&first);
        let (typed, _) = first.dependencies().find(|(_, found)| found.found() == Some(*target))?;
        let mut steps: Vec<String> = cycle.iter().take(MAX_SHOWN).map(|item| item.name()).collect();
        if cycle.len() > MAX_SHOWN {
            steps.push(format!("{} more", cycle.len() - MAX_SHOWN));
        }
        let message = format!("{} waits on itself: {} -> {}", first.id(), steps.join(" -> "), first.name());
        let key = first.source().dependencies_key();
        let finding = Finding::new(&RULE, message)
            .hint(format!("remove `{typed}` from `{key}`, or break the circle at another step"));
        // The same circle, wherever it is entered.
        let mut members: Vec<u64> = cycle.iter().map(|item| item.block().fingerprint).collect();
        members.sort_unstable();
        let finding = finding.subject(first.id()).path(first.source().path.clone());
        Some(Warning::new(finding.line(first.block().depends_line), members))
    })
}
