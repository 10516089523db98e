//! Reads of the work tree's workplans. None of them edits a file.

pub mod backlog;
pub mod check;
pub mod graph;
pub mod list;

use crate::domain::note::Note;
use crate::domain::policy::Policy;
use crate::domain::repair::Action;
use crate::domain::rules::task_unreadable;
use crate::domain::tasks::Corpus;
use crate::host::workplans::{self, Snapshot};
use crate::verbs::Call;

/// Workplans, and what their tasks wait for
#[derive(Debug, clap::Subcommand)]
pub enum Tasks {
    List(list::TasksList),
    Check(check::TasksCheck),
    Graph(graph::TasksGraph),
}

struct Reading {
    policy: Policy,
    corpus: Corpus,
    /// Why the answer may be less than the reader expects.
    notes: Vec<Note>,
}

fn read(call: &Call) -> anyhow::Result<Reading> {
    let policy = call.policy()?;
    let corpus = workplans::load(call.repo()?, &policy, Snapshot::WorkTree)?;
    let mistakes =
        policy.mistakes.iter().map(|mistake| Note::PolicyMistake(mistake.line, mistake.message.clone()));
    let mut notes: Vec<Note> = mistakes.chain(corpus.gaps.iter().cloned().map(Note::Gap)).collect();
    notes.extend(backlog::passed_over(&corpus));
    if corpus.plans().next().is_none() && task_unreadable::check(&corpus).next().is_none() {
        let advice = backlog::advice(call.repo()?, &policy);
        notes.push(advice.unwrap_or_else(|| match (&policy.tasks.backlog, &policy.tasks.paths[..]) {
            (Some(folder), _) => Note::BacklogEmpty(folder.clone()),
            (None, []) => Note::NoTaskPaths,
            (None, paths) => Note::NoWorkplans(paths.to_vec()),
        }));
    }
    Ok(Reading { policy, corpus, notes })
}

impl Reading {
    /// For answers that show no findings, and would otherwise pass over what could not be read.
    fn note_unreadable(&mut self, call: &Call) {
        let unreadable = task_unreadable::check(&self.corpus).count();
        if unreadable > 0 {
            self.notes.push(Note::UnreadablePlaces(unreadable, call.repair(Action::TasksCheck)));
        }
    }
}
