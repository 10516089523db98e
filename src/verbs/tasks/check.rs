use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::path::RepoPath;
use crate::domain::tasks::Target;
use crate::verbs::{Call, Report, Verb};

/// Show every task warning at its line, with the edit that clears it
#[derive(Debug, Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TasksCheck {
    /// How to print the warnings
    #[arg(long, value_enum, default_value_t)]
    #[serde(skip)]
    pub format: CheckFormat,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum CheckFormat {
    /// For a terminal
    #[default]
    Text,
    /// As GitHub Actions annotations
    Github,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct TasksChecked {
    pub workplans: usize,
    /// Backlog.md's folder, if it has tasks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub backlog: Option<RepoPath>,
    pub tasks: usize,
    /// Ids that open work depends on and that name nothing here or in a peer. They raise no warning.
    pub unresolved: BTreeSet<String>,
    #[serde(skip)]
    pub format: CheckFormat,
}

impl Verb for TasksCheck {
    const NAME: &'static str = "tasks check";
    type Data = TasksChecked;

    fn run(self, call: &Call) -> anyhow::Result<Report<TasksChecked>> {
        let super::Reading { policy, corpus, notes } = super::read(call)?;
        let open = corpus.items().filter(|item| item.source().is_judged() && !item.is_terminal());
        let targets = open.flat_map(|item| item.dependencies().chain(item.decision()));
        let unresolved =
            targets.filter(|(_, target)| matches!(target, Target::Unknown)).map(|(id, _)| id.to_owned());
        let (backlog, workplans): (Vec<_>, Vec<_>) =
            corpus.plans().partition(|plan| plan.source().is_backlog());
        let checked = TasksChecked {
            workplans: workplans.len(),
            backlog: backlog.first().map(|plan| plan.source().path.clone()),
            tasks: corpus.tasks().count(),
            unresolved: unresolved.collect(),
            format: self.format,
        };
        Ok(Report::new(checked).findings(policy.enforce(corpus.findings())).notes(notes))
    }
}
