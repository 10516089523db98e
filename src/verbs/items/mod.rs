//! Open work: asks and reviews, and taking, answering or declining them.

mod answer;
mod ask;
mod decline;
mod review;
mod take;

pub use answer::Answer;
pub use ask::Ask;
pub use decline::Decline;
pub use review::Review;
use schemars::JsonSchema;
use serde::Serialize;
pub use take::Take;

use super::{Failure, Report};
use crate::domain::board::{Claim, Edit, Refusal};
use crate::domain::repair::Action;
use crate::domain::text;
use crate::verbs::session::claim;
use crate::verbs::session::write;
use crate::verbs::session::write::Written;
use crate::verbs::workspace::Workspace;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Posting {
    Asked,
    Answered,
    Declined,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Posted {
    /// What was put on the board; null if nothing was.
    pub posted: Option<Posting>,
    /// The ask or review.
    pub id: Option<String>,
    /// Whether the other clones can see it yet.
    pub published: bool,
}

fn post(workspace: &mut Workspace, posting: Posting, edit: Edit) -> anyhow::Result<Report<Posted>> {
    let mut posted = Posted { posted: None, id: None, published: false };
    let mut findings = Vec::new();
    match write::submit(workspace, edit, write::session_update(workspace, None, false))? {
        Written::Done { granted, published } => {
            posted =
                Posted { posted: Some(posting), id: granted.first().map(ToString::to_string), published };
        }
        Written::Refused(Refusal::NoSession) => {
            findings.push(claim::unannounced(workspace, &Claim::default())?)
        }
        Written::Refused(Refusal::Impossible(cause)) => anyhow::bail!(cause),
        Written::Contested => return Ok(Report { not_yet: true, ..workspace.report(posted, findings) }),
        Written::Refused(Refusal::Held(_)) | Written::Nowhere => {}
    }
    Ok(workspace.report(posted, findings))
}

fn no_such_item(workspace: &Workspace, typed: &str, kinds: &str) -> anyhow::Error {
    let doubt =
        workspace.view.answer.reason().map(|reason| format!(" as last known ({reason})")).unwrap_or_default();
    Failure::mended_by(Action::Board, format!("there is no {kinds} {}{doubt}", text::quoted(typed, 60)))
}
