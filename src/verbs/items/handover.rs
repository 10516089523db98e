use schemars::JsonSchema;
use serde::Deserialize;

use super::{Posted, Posting, addressee, post};
use crate::domain::board::{Edit, Item, limits};
use crate::domain::note::Note;
use crate::domain::repair::Action;
use crate::domain::rules::handover_unpushed;
use crate::domain::work::namesake::{Lacking, Namesakes};
use crate::domain::work::{History, landing};
use crate::domain::{BranchName, CommitId};
use crate::host::git::Branches;
use crate::verbs::shared::arguments;
use crate::verbs::shared::workspace::Workspace;
use crate::verbs::{Call, Report, Verb};

/// Offer this branch's work, with its paths, tasks and numbers, for another worker to take
#[derive(Debug, clap::Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Handover {
    /// What the taker should know: what is done, and what is left
    pub note: String,
    /// Whom it is for: a session, a git user name, or the start of an e-mail address
    #[arg(long, value_name = "NAME")]
    #[serde(default)]
    pub to: Option<String>,
}

impl Verb for Handover {
    const NAME: &'static str = "handover";
    type Data = Posted;

    fn run(self, call: &Call) -> anyhow::Result<Report<Posted>> {
        let text = arguments::words("the note", &self.note, limits::TEXT)?;
        let workspace = &mut Workspace::asked(call)?;
        let (to, person) = addressee(workspace, self.to.clone())?;
        let (repo, head) = (workspace.repo, workspace.head.clone());
        if let Some(branch) = head.branch.as_ref().filter(|_| workspace.trunk.observed().is_some()) {
            workspace.fetch_branch(branch)?;
        }
        let offered = branch_with_work(workspace);
        if let (Some(remote), Some(tip), Some(branch)) =
            (takers_remote(workspace), &head.commit, &head.branch)
            && (offered.is_some() || workspace.targets().of_base(branch).is_some())
        {
            let known = if workspace.trunk.observed().is_some() {
                workspace.remotes.refs()?.heads
            } else {
                repo.branches_and_tracking(Some(remote))?.1
            };
            if repo.count_beyond(tip, &known.values().collect::<Vec<_>>())? > 0 {
                let again = Action::Handover { note: text, to: self.to };
                let finding = if workspace.remotes.is_pushed_elsewhere(Some(branch)) {
                    handover_unpushed::in_fork(branch, remote)
                } else if workspace.targets().of_base(branch).is_some() {
                    handover_unpushed::on_base(branch, tip, remote, again)
                } else {
                    let lacking = lacking(workspace, remote, branch, tip, &known)?;
                    handover_unpushed::finding(branch, tip, remote, lacking, again)
                };
                return Ok(
                    workspace.report(Posted { posted: None, id: None, published: false }, vec![finding])
                );
            }
        }
        workspace
            .notes
            .extend(Some(repo.dirty_paths()?).filter(|dirty| !dirty.is_empty()).map(Note::StaysBehind));
        post(
            workspace,
            Posting::Offered,
            Edit::Handover(Box::new(Item { text, to, person, branch: offered, ..Item::default() })),
        )
    }
}

/// Returns the checkout's branch, unless it is a base, or has neither a record of live work nor an unlanded commit.
fn branch_with_work(workspace: &Workspace) -> Option<BranchName> {
    let branch =
        workspace.head.branch.clone().filter(|branch| workspace.targets().of_base(branch).is_none())?;
    let is_recorded = workspace.view.work_at(&workspace.place()).is_some_and(|work| work.stage.is_live());
    let tip = workspace.head.commit.as_ref();
    let base = workspace.bound.as_ref().ok().and_then(|bound| bound.tip.as_ref());
    let is_unlanded = |(tip, base)| landing::has_arrived(workspace.repo, tip, None, base) != Ok(true);
    (is_recorded || tip.zip(base).is_some_and(is_unlanded)).then_some(branch)
}

/// Returns the remote from which the taker will fetch. On a board that lives in the clone, the taker has the commits.
fn takers_remote<'w>(workspace: &'w Workspace) -> Option<&'w str> {
    workspace.remotes.board_remote().and(workspace.remotes.trunk.remote())
}

/// `heads` are the remote's branches.
fn lacking(
    workspace: &Workspace,
    remote: &str,
    branch: &BranchName,
    tip: &CommitId,
    heads: &Branches,
) -> anyhow::Result<Lacking> {
    let Workspace { repo, view, remotes, .. } = workspace;
    let Some(pushed) = heads.get(branch) else { return Ok(Lacking::Nothing) };
    let record = view.board.work_on(&remotes.clone, branch).and_then(|work| work.pushed.as_ref());
    let was_pushed_there = record.is_some_and(|push| push.branch == *branch);
    let bases = heads.iter().filter(|(name, _)| workspace.targets().of_base(name).is_some());
    let bases: Vec<&CommitId> = bases.map(|(_, tip)| tip).collect();
    let namesakes = Namesakes { name: branch, tip, pushed };
    let once_there = repo.fork_point(&format!("refs/remotes/{remote}/{branch}"), tip);
    Ok(namesakes.lacking(*repo, &bases, &view.worker.email, was_pushed_there, once_there.as_ref())?)
}
