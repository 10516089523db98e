use anyhow::{Context, bail};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Posted, Posting, post};
use crate::domain::BranchName;
use crate::domain::board::{Edit, Work, limits};
use crate::domain::note::Note;
use crate::domain::text;
use crate::domain::work::History;
use crate::verbs::shared::workspace::Workspace;
use crate::verbs::{Call, Report, Verb};

/// Ask everybody for a review of a branch
#[derive(Debug, Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Review {
    /// The branch; by default the current one
    pub branch: Option<String>,
}

impl Verb for Review {
    const NAME: &'static str = "review";
    type Data = Posted;

    fn run(self, call: &Call) -> anyhow::Result<Report<Posted>> {
        let workspace = &mut Workspace::asked(call)?;
        let branch = self
            .branch
            .map(BranchName::from)
            .or(workspace.head.branch.clone())
            .context("HEAD is detached; name the branch to review")?;
        let (view, local) = (&workspace.view, branch);
        let branch =
            view.board.work_on(&view.worker.clone, &local).map_or(&local, Work::remote_branch).clone();
        if workspace.last_trunk().is_some_and(|trunk| trunk.branch == branch) {
            workspace.notes.push(Note::ReviewOfTrunk(branch.to_string()));
        }
        if !workspace.remotes.refs()?.heads.contains_key(branch.as_str()) {
            if workspace.repo.branch_tip(&local)?.is_none() {
                bail!("there is no branch {}, here or on the remote", text::quoted(&branch, 100));
            }
            let remote = workspace.remotes.trunk.remote().filter(|_| workspace.trunk.observed().is_some());
            workspace.notes.extend(
                remote.map(|remote| Note::NotPushed { branch: branch.clone(), remote: remote.to_owned() }),
            );
        }
        let tip =
            workspace.remotes.refs()?.heads.remove(branch.as_str()).or(workspace.repo.branch_tip(&local)?);
        let tip = tip.filter(|tip| {
            workspace.trunk_tip().is_some_and(|trunk| workspace.repo.is_ancestor(tip, trunk) != Ok(true))
        });
        let author =
            workspace.view.board.sessions.iter().rfind(|session| session.branch.as_ref() == Some(&local));
        let words =
            author.map_or_else(|| branch.to_string(), |author| format!("{branch}: {}", author.intent));
        post(
            workspace,
            Posting::Asked,
            Edit::Ask {
                text: text::clean(&words, limits::TEXT),
                to: None,
                person: None,
                review: Some(branch),
                tip,
            },
        )
    }
}
