//! Which of a commit's workflow runs count.

use std::collections::BTreeMap;

use super::identity::Runs;
use super::observation::{Exclusion, Run};

/// Their runs are recorded on whichever commit is the tip of the default branch. Any other event counts,
/// including one that is added later.
const UNRELATED_EVENTS: [&str; 22] = [
    "branch_protection_rule",
    "check_run",
    "check_suite",
    "delete",
    "discussion",
    "discussion_comment",
    "fork",
    "gollum",
    "issue_comment",
    "issues",
    "label",
    "milestone",
    "page_build",
    "project",
    "project_card",
    "project_column",
    "public",
    "repository_dispatch",
    "schedule",
    "status",
    "watch",
    "workflow_run",
];

pub fn is_unrelated(event: &str) -> bool {
    UNRELATED_EVENTS.contains(&event)
}

/// The runs to list, oldest first, with those marked that are not awaited. `own` is the run that we are in.
pub fn listed(mut runs: Vec<Run>, which: Runs, own: Option<u64>) -> Vec<Run> {
    runs.sort_by_key(|run| run.id);
    if which == Runs::Newest {
        let source = |run: &Run| (run.workflow.clone(), run.event.clone());
        let newest: BTreeMap<_, _> = runs.iter().map(|run| (source(run), run.id)).collect();
        runs.retain(|run| newest.get(&source(run)) == Some(&run.id));
    }
    for run in &mut runs {
        run.excluded = (is_unrelated(&run.event).then_some(Exclusion::UnrelatedEvent))
            .or((own == Some(run.id)).then_some(Exclusion::OwnRun));
    }
    runs
}
