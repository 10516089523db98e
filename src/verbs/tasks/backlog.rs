//! Setting the policy up for a Backlog.md project, and saying where the two do not fit.

use crate::domain::note::Note;
use crate::domain::policy::Policy;
use crate::domain::tasks::Corpus;
use crate::domain::tasks::backlog::Project;
use crate::host::git::Repo;
use crate::host::workplans::backlog;

const SERIES: &str = "task";

/// Each table, with the line that it needs.
fn settings(project: &Project) -> [(&'static str, String); 2] {
    let line = |key, value: String| format!("{key} = {}", toml::Value::String(value));
    [
        ("tasks", line("backlog", project.folder.to_string())),
        ("identifiers", line(SERIES, project.series_pattern())),
    ]
}

/// For the end of a new policy.
pub fn tables(project: &Project) -> String {
    let remarks =
        ["Backlog.md's tasks are offered as work.", "Its task numbers are reserved before they are used."];
    let tables = settings(project).into_iter().zip(remarks);
    tables.map(|((table, line), remark)| format!("\n[{table}]\n# {remark}\n{line}\n")).collect()
}

/// What to change where the policy and the work tree disagree.
pub fn advice(repo: &Repo, policy: &Policy) -> Option<Note> {
    let Some(named) = &policy.tasks.backlog else {
        let project = backlog::find(repo)?;
        let lines = settings(&project).map(|(table, line)| format!("`{line}` under [{table}]")).into();
        return Some(Note::BacklogUnused(project.folder, lines));
    };
    let other = || backlog::find(repo).map(|project| project.folder);
    backlog::at(repo, named).is_none().then(|| Note::NoBacklog(named.clone(), other()))
}

pub fn passed_over(corpus: &Corpus) -> Option<Note> {
    let own = corpus.sources().iter().filter(|source| source.is_judged());
    let files: Vec<_> = own.flat_map(|source| source.document.passed_over.clone()).collect();
    (!files.is_empty()).then_some(Note::PassedOver(files))
}
