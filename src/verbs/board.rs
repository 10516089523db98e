use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::board::loss::LossView;
use crate::domain::board::view::{OpenWork, SessionView, WorkView};
use crate::domain::note::Note;
use crate::domain::tasks::Corpus;
use crate::domain::time;
use crate::verbs::shared::facts;
use crate::verbs::shared::session::write;
use crate::verbs::shared::workspace::Workspace;
use crate::verbs::{Call, Report, Verb};

/// Show who works on what, and what nobody holds
#[derive(Debug, Default, clap::Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Board {}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Overview {
    pub sessions: Vec<SessionView>,
    /// Each branch's work, until a day after it has landed or gone.
    pub work: Vec<WorkView>,
    /// The person who reads.
    #[serde(skip)]
    pub reader: String,
    /// Open asks and handovers to all, unanswered reviews and ready tasks that nobody has taken.
    pub unheld: Vec<OpenWork>,
    /// Open asks that are addressed to one session.
    pub addressed: Vec<OpenWork>,
    /// Why this is only the board as last known.
    pub unverified: Option<String>,
    /// Seconds since the board was read.
    pub age_s: Option<u64>,
    /// Set while a board that was deleted or rewound is known to lack entries.
    pub lost: Option<LossView>,
}

impl Overview {
    pub fn of(workspace: &Workspace, workplans: &Corpus) -> Self {
        let view = &workspace.view;
        Self {
            sessions: facts::session_views(workspace),
            work: view.board.work_views(&view.terms),
            reader: view.worker.user.clone(),
            unheld: view.board.unheld(&facts::offers(workspace, workplans), None, &view.terms),
            addressed: view.board.addressed().collect(),
            unverified: view.answer.reason().map(str::to_owned),
            lost: view.lost.clone(),
            age_s: view.answer.latest().map(|((), at)| time::since(view.terms.now, at).as_secs()),
        }
    }
}

impl Verb for Board {
    const NAME: &'static str = "board";
    type Data = Overview;

    fn run(self, call: &Call) -> anyhow::Result<Report<Overview>> {
        let workspace = &mut Workspace::asked(call)?;
        write::correct(workspace, &write::plain_status(workspace, None))?;
        let workplans = facts::workplans(workspace);
        let overview = Overview::of(workspace, &workplans);
        workspace.notes.extend(workspace.view.unwritable.iter().cloned().map(Note::BoardReadOnly));
        workspace.notes.extend(workspace.privacy_note());
        if workspace.view.session().is_some() && !workspace.view.published {
            workspace.notes.push(Note::ShownUnpublished);
        }
        Ok(workspace.report(overview, Vec::new()))
    }
}
