use schemars::JsonSchema;
use serde::Deserialize;

use super::{Posted, Posting, post};
use crate::domain::board::{Edit, limits};
use crate::verbs::shared::arguments;
use crate::verbs::shared::workspace::Workspace;
use crate::verbs::{Call, Report, Verb};

/// Put a question or a request on the board, to all or to one session or person
#[derive(Debug, clap::Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Ask {
    /// What you ask
    pub text: String,
    /// Whom to ask: a session, a git user name, or the start of an e-mail address
    #[arg(long, value_name = "NAME")]
    pub to: Option<String>,
}

impl Verb for Ask {
    const NAME: &'static str = "ask";
    type Data = Posted;

    fn run(self, call: &Call) -> anyhow::Result<Report<Posted>> {
        let words = arguments::words("the ask", &self.text, limits::TEXT)?;
        let workspace = &mut Workspace::asked(call)?;
        let (to, person) = super::addressee(workspace, self.to)?;
        post(workspace, Posting::Asked, Edit::Ask { text: words, to, person, review: None, tip: None })
    }
}
