use schemars::JsonSchema;
use serde::Deserialize;

use super::{Posted, Posting, post};
use crate::domain::board::{Edit, limits};
use crate::verbs::shared::arguments;
use crate::verbs::shared::workspace::Workspace;
use crate::verbs::{Call, Report, Verb};

/// Say on the board why this session takes none of the unheld work
#[derive(Debug, clap::Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Decline {
    /// Your reason
    pub why: String,
}

impl Verb for Decline {
    const NAME: &'static str = "decline";
    type Data = Posted;

    fn run(self, call: &Call) -> anyhow::Result<Report<Posted>> {
        let why = arguments::words("the reason", &self.why, limits::INTENT)?;
        post(&mut Workspace::asked(call)?, Posting::Declined, Edit::Decline { why })
    }
}
