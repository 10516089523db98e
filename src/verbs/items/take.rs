use schemars::JsonSchema;
use serde::Deserialize;

use super::no_such_item;
use crate::domain::board::{Claim, Edit, Wanted, limits};
use crate::domain::finding::Finding;
use crate::domain::note::Note;
use crate::domain::repair::Action;
use crate::domain::rules::human_gate;
use crate::verbs::arguments;
use crate::verbs::facts;
use crate::verbs::position;
use crate::verbs::session::claim;
use crate::verbs::session::claim::Taken;
use crate::verbs::session::write;
use crate::verbs::workspace::Workspace;
use crate::verbs::{Call, Failure, Report, Verb};

/// Take an ask, a review or a task; of several who try, one gets it
#[derive(Debug, clap::Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Take {
    /// Its id, as the board shows it
    pub item: String,
}

impl Verb for Take {
    const NAME: &'static str = "take";
    type Data = Taken;

    fn run(self, call: &Call) -> anyhow::Result<Report<Taken>> {
        let typed = arguments::words("the item", &self.item, limits::INTENT)?;
        let workspace = &mut Workspace::asked(call)?;
        let position = position::of_checkout(workspace)?;
        let mut findings = claim::obstacles(workspace, &position, &[], None)?;
        let (item, is_task) = match workspace.view.board.item(&typed) {
            Some(item) => (item.id.clone(), false),
            None => {
                let task = facts::workplans(workspace)
                    .standing(&typed)
                    .ok_or_else(|| no_such_item(workspace, &typed, "ask, review or task"))?;
                if task.is_plan || task.terminal {
                    let what = if task.is_plan { "a whole workplan" } else { &task.status };
                    return Err(Failure::mended_by(Action::TasksReady, format!("{} is {what}", task.id)));
                }
                findings.extend(workspace.policy.enforce(human_gate::check(&task)));
                let Some(claim) = task.claim else {
                    if findings.iter().any(Finding::refuses) {
                        return Ok(workspace.report(Taken::default(), findings));
                    }
                    let why = format!("{} cannot be taken: {}", task.id, task.not_ready.unwrap_or_default());
                    return Err(Failure::mended_by(Action::TasksReady, why));
                };
                let doubt = task.not_ready.filter(|_| !task.needs_human);
                workspace.notes.extend(doubt.map(|why| Note::NotOnOffer { task: task.id.clone(), why }));
                (claim, true)
            }
        };
        if findings.iter().any(Finding::refuses) {
            return Ok(workspace.report(Taken::default(), findings));
        }
        let claim = Claim { wanted: vec![Wanted::Item(item.clone())], ..Claim::default() };
        let edit = |claim: Claim| {
            if claim.wanted.is_empty() {
                Edit::Claim(claim)
            } else {
                Edit::Take { item: item.clone(), is_task }
            }
        };
        let attempt = claim::attempt(
            workspace,
            claim,
            &write::session_update(workspace, Some(&position), false),
            edit,
        )?;
        findings.extend(attempt.findings);
        Ok(Report { not_yet: attempt.is_contested, ..workspace.report(attempt.taken, findings) })
    }
}
