//! Open work: asks and reviews, and taking, answering or declining them.

mod answer;
mod ask;
mod decline;
mod handover;
mod review;
mod take;

pub use answer::AnswerCommand;
pub use ask::Ask;
pub use decline::Decline;
pub use handover::Handover;
pub use review::Review;
use schemars::JsonSchema;
use serde::Serialize;
pub use take::Take;

use crate::domain::board::op::Activity;
use crate::domain::board::{Claim, Edit, Refusal};
use crate::domain::repair::Action;
use crate::domain::text;
use crate::verbs::shared::session::claim;
use crate::verbs::shared::session::own_work;
use crate::verbs::shared::session::write;
use crate::verbs::shared::session::write::Written;
use crate::verbs::shared::workspace::Workspace;
use crate::verbs::{Failure, Report};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Posting {
    Asked,
    Answered,
    Declined,
    Offered,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Posted {
    /// What was put on the board; null if nothing was.
    pub posted: Option<Posting>,
    /// The ask, review or handover.
    pub id: Option<String>,
    /// Whether the other clones can see it yet.
    pub published: bool,
}

fn post(workspace: &mut Workspace, posting: Posting, edit: Edit) -> anyhow::Result<Report<Posted>> {
    let mut posted = Posted { posted: None, id: None, published: false };
    let mut findings = Vec::new();
    let shows_work = matches!(edit, Edit::Handover(_) | Edit::Ask { review: Some(_), .. });
    let work = if shows_work {
        own_work::shown(workspace, Activity::Seen)
    } else {
        own_work::in_checkout(workspace, Activity::Seen)
    };
    match write::submit(workspace, edit, &write::status(workspace, None, work))? {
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

/// Returns the name that other clones know the session `name` by. This clone may know it by one that is not published.
fn public_name(workspace: &Workspace, name: String) -> anyhow::Result<String> {
    let view = &workspace.view;
    let Some(session) = view.board.sessions.iter().rfind(|session| session.name == name) else {
        return Ok(name);
    };
    let published = workspace.remotes.ledger()?.into_view(&view.terms);
    Ok(published.name_for(&session.id, &name))
}

/// The session to address, and the person if any of theirs will do. While the board is unverified, any name passes.
fn addressee(
    workspace: &Workspace,
    typed: Option<String>,
) -> anyhow::Result<(Option<String>, Option<String>)> {
    let Some(typed) = typed else { return Ok((None, None)) };
    let (view, typed) = (
        &workspace.view,
        crate::verbs::shared::arguments::words("the name", &typed, crate::domain::board::limits::NAME)?,
    );
    let authors = || {
        // Those who have only pushed a branch count too, since a collision names them. Without git, nobody does.
        let tips = workspace.remotes.refs().map(|refs| refs.heads).unwrap_or_default();
        let of_branches = workspace.repo.authored(tips.values()).unwrap_or_default().into_values();
        let of_trunk = workspace.trunk_tip().and_then(|trunk| workspace.repo.authors(trunk).ok());
        of_trunk
            .into_iter()
            .flatten()
            .chain(of_branches.map(|commit| (commit.user, commit.email)))
            .collect::<Vec<_>>()
    };
    match view
        .board
        .addressee(&typed, &[], &view.terms)
        .or_else(|_| view.board.addressee(&typed, &authors(), &view.terms))
    {
        Ok(found) => Ok((Some(public_name(workspace, found.to)?), found.person)),
        Err(_) if view.answer.observed().is_none() => Ok((Some(typed.clone()), Some(typed))),
        Err(cause) => Err(Failure::mended_by(Action::Board, cause)),
    }
}
