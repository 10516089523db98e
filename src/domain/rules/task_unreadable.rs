use crate::domain::finding::{Finding, Level, Rule};
use crate::domain::tasks::{Corpus, Problem, TaskFile, Warning, status};

pub static RULE: Rule = Rule {
    name: "task-unreadable",
    default: Level::Warn,
    configurable: true,
    traits: &[],
    fires: |_| {
        "A task block, a workplan's front matter or a file of Backlog.md cannot be read, or has an unknown status.".to_owned()
    },
    explanation: "Nothing is guessed: a task that cannot be read is never offered as work, and a status that \
        is not known is never taken for terminal. The file's other tasks still count. The usual cause is a \
        value with a colon in it, which needs quotes.",
};

pub fn check(corpus: &Corpus) -> impl Iterator<Item = Warning> {
    let problems = corpus.sources().iter().filter(|source| source.is_judged()).flat_map(|source| {
        let counts = |problem: &&Problem| !(problem.in_task && source.is_decision());
        source.document.problems.iter().filter(counts).map(move |problem| warning(source, problem))
    });
    let statuses = corpus.plans().filter(|plan| plan.source().is_judged() && plan.has_unknown_plan_status());
    problems.chain(statuses.map(|plan| {
        let finding =
            Finding::new(&RULE, format!("{}: `{}` is not a workplan status", plan.id(), plan.status()))
                .hint(format!("write `status:` with {}", status::PLAN.choices()));
        Warning::about(plan, plan.block().status_line, finding, ())
    }))
}

fn warning(source: &TaskFile, problem: &Problem) -> Warning {
    let Problem { id, cause, edit, line, fingerprint, .. } = problem;
    let finding = match id.as_str() {
        "" => Finding::new(&RULE, cause),
        id => Finding::new(&RULE, format!("{id}: {cause}")).subject(id),
    };
    let finding = finding.path(source.path.clone()).line(*line).hint(edit);
    Warning::new(finding, (&source.document.head.id, fingerprint, cause))
}
