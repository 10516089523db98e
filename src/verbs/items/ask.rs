use schemars::JsonSchema;
use serde::Deserialize;

use super::{Posted, Posting, post};
use crate::domain::board::{Edit, limits};
use crate::domain::repair::Action;
use crate::domain::text;
use crate::verbs::arguments;
use crate::verbs::workspace::Workspace;
use crate::verbs::{Call, Failure, Report, Verb};

/// Put a question or a request on the board, to all or to one session
#[derive(Debug, clap::Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Ask {
    /// What you ask
    pub text: String,
    /// The session to ask, by its name on the board
    #[arg(long, value_name = "NAME")]
    pub to: Option<String>,
}

impl Verb for Ask {
    const NAME: &'static str = "ask";
    type Data = Posted;

    fn run(self, call: &Call) -> anyhow::Result<Report<Posted>> {
        let words = arguments::words("the ask", &self.text, limits::TEXT)?;
        let to = self.to.map(|name| arguments::words("the name", &name, limits::NAME)).transpose()?;
        let workspace = &mut Workspace::asked(call)?;
        let names = || workspace.view.board.sessions.iter().map(|session| session.name.as_str());
        if let Some(to) = to
            .as_ref()
            .filter(|to| workspace.view.answer.observed().is_some() && names().all(|name| name != *to))
        {
            let nearest = text::nearest(to, names())
                .map(|name| format!("; the nearest name is {name}"))
                .unwrap_or_default();
            return Err(Failure::mended_by(Action::Board, format!("no session is called {to}{nearest}")));
        }
        post(workspace, Posting::Asked, Edit::Ask { text: words, to, review: None })
    }
}
