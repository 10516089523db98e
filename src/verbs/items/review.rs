use anyhow::{Context, bail};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Posted, Posting, post};
use crate::domain::BranchName;
use crate::domain::board::{Edit, limits};
use crate::domain::note::Note;
use crate::domain::text;
use crate::domain::work::History;
use crate::domain::work::Work;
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
        let branch = view
            .board
            .work_on(&view.worker.clone, &local)
            .and_then(Work::remote_branch)
            .unwrap_or(&local)
            .clone();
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
        // Only an intent that was typed may be published.
        let record = workspace.view.board.work.iter().rfind(|work| work.is_called(&local));
        let intent = record.map(|work| &workspace.view.own.work(&work.id).unwrap_or(work).intent);
        let words = match intent.filter(|intent| !intent.is_empty()) {
            Some(intent) => format!("{branch}: {intent}"),
            None => branch.to_string(),
        };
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
