use schemars::JsonSchema;
use serde::Deserialize;

use super::{Posted, Posting, no_such_item, post};
use crate::domain::board::{Edit, limits};
use crate::verbs::shared::arguments;
use crate::verbs::shared::workspace::Workspace;
use crate::verbs::{Call, Report, Verb};

/// Answer an ask or a review, which closes it; the asker is told
#[derive(Debug, clap::Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[serde(rename = "Answer")]
pub struct AnswerCommand {
    /// The id of the ask or review
    pub item: String,
    /// Your answer
    pub text: String,
}

impl Verb for AnswerCommand {
    const NAME: &'static str = "answer";
    type Data = Posted;

    fn run(self, call: &Call) -> anyhow::Result<Report<Posted>> {
        let text = arguments::words("the answer", &self.text, limits::TEXT)?;
        let workspace = &mut Workspace::asked(call)?;
        let item = workspace
            .view
            .board
            .item(self.item.trim())
            .ok_or_else(|| no_such_item(workspace, &self.item, "ask or review"))?
            .id
            .clone();
        post(workspace, Posting::Answered, Edit::Answer { item, text })
    }
}
