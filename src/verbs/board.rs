use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::steps::workspace::Workspace;
use super::{Call, Report, Verb};
use crate::domain::board::view::{OpenWork, SessionView};
use crate::domain::tasks::Corpus;
use crate::domain::time;

/// Show who works on what, and what nobody holds
#[derive(Debug, Default, clap::Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Board {}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Overview {
    pub sessions: Vec<SessionView>,
    /// Open asks to all, unanswered reviews and ready tasks that nobody has taken.
    pub unheld: Vec<OpenWork>,
    /// Open asks that are addressed to one session.
    pub addressed: Vec<OpenWork>,
    /// Why this is only the board as last known.
    pub unverified: Option<String>,
    /// Seconds since the board was read.
    pub age_s: Option<u64>,
}

impl Overview {
    pub fn of(workspace: &Workspace, workplans: &Corpus) -> Self {
        let view = &workspace.view;
        Self {
            sessions: workspace.session_views(),
            unheld: view.board.unheld(&workplans.ready(), None, &view.terms),
            addressed: view.board.addressed().collect(),
            unverified: view.answer.reason().map(str::to_owned),
            age_s: view.answer.latest().map(|((), at)| time::since(view.terms.now, at).as_secs()),
        }
    }
}

impl Verb for Board {
    const NAME: &'static str = "board";
    type Data = Overview;

    fn run(self, call: &Call) -> anyhow::Result<Report<Overview>> {
        let mut workspace = Workspace::asked(call)?;
        workspace.beat(workspace.session_update(None, false), false)?;
        let workplans = workspace.workplans();
        let overview = Overview::of(&workspace, &workplans);
        workspace.notes.extend(
            workspace.view.unwritable.iter().map(|reason| format!("the board is read-only here: {reason}")),
        );
        if workspace.view.session().is_some() && !workspace.view.published {
            workspace.notes.push(
                "your entry is shown as you asked for it; it is not yet published, and somebody may be first"
                    .to_owned(),
            );
        }
        Ok(workspace.report(overview, Vec::new()))
    }
}
