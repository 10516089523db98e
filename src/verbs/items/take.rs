use anyhow::ensure;
use schemars::JsonSchema;
use serde::Deserialize;

use super::no_such_item;
use crate::domain::board::Item;
use crate::domain::board::op::Activity;
use crate::domain::board::{Claim, Edit, Wanted, issues, limits};
use crate::domain::finding::Finding;
use crate::domain::note::Note;
use crate::domain::repair::Action;
use crate::domain::repair::Repair;
use crate::domain::rules::human_gate;
use crate::domain::rules::task_ended;
use crate::domain::tasks::Standing;
use crate::domain::text;
use crate::domain::work::namesake::Namesakes;
use crate::domain::work::{History, Kind, Stage, Work};
use crate::domain::{BranchName, CommitId};
use crate::host::git::Worktree;
use crate::verbs::shared::arguments;
use crate::verbs::shared::facts;
use crate::verbs::shared::number_reuse;
use crate::verbs::shared::position;
use crate::verbs::shared::session::claim;
use crate::verbs::shared::session::claim::HandedOver;
use crate::verbs::shared::session::claim::Taken;
use crate::verbs::shared::session::own_work;
use crate::verbs::shared::session::write;
use crate::verbs::shared::workspace::Workspace;
use crate::verbs::{Call, Failure, Report, Verb};

/// Take an ask, a review, a handover, a task or an issue; of several who try, one gets it
#[derive(Debug, clap::Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Take {
    /// Its id, as the board shows it, or an issue's number in quotes, as in '#42'
    pub item: String,
    /// Take it from whoever holds it, who is told this reason
    #[arg(long, value_name = "WHY")]
    #[serde(default)]
    pub take_over: Option<String>,
}

impl Verb for Take {
    const NAME: &'static str = "take";
    type Data = Taken;

    fn run(self, call: &Call) -> anyhow::Result<Report<Taken>> {
        let typed = arguments::words("the item", &self.item, limits::INTENT)?;
        let take_over = self
            .take_over
            .map(|why| arguments::words("the reason to take over", &why, limits::INTENT))
            .transpose()?;
        let workspace = &mut Workspace::asked(call)?;
        let position = position::of_checkout(workspace)?;
        let again = match take_over.clone() {
            Some(why) => Action::TakeOver { item: typed.clone(), why },
            None => Action::Take { item: typed.clone() },
        };
        let mut findings = claim::obstacles(workspace, &position, &[], &[again])?;
        let posted = workspace.view.board.item(&typed).cloned();
        let found = match (&posted, issues::parse(&typed)) {
            (Some(item), _) => Some((item.id.clone(), item.text.clone())),
            (None, Some(issue)) => Some((issue, String::new())),
            (None, None) => task(workspace, &typed, &mut findings)?,
        };
        let Some((item, title)) = found.filter(|_| !findings.iter().any(Finding::refuses)) else {
            return Ok(workspace.report(Taken::default(), findings));
        };
        let handover = posted
            .as_ref()
            .filter(|item| item.is_handover())
            .map(|item| handed_over(workspace, item))
            .transpose()?;
        let intent = if title.is_empty() { format!("work on {item}") } else { format!("{item}: {title}") };
        let intent = Some(text::clean(&intent, 80));
        let edit = |claim: Claim| match claim.wanted[..] {
            [] => Edit::Claim(claim),
            _ => Edit::Take {
                item: item.clone(),
                is_task: posted.is_none(),
                intent: intent.clone(),
                take_over: take_over.clone(),
            },
        };
        let claim = Claim { wanted: vec![Wanted::Item(item.clone())], ..Claim::default() };
        // A task that is taken on the trunk, or on a branch in review, is for a branch that is yet to be cut.
        let mut work = own_work::shown(workspace, Activity::Entered);
        let is_open = workspace
            .view
            .board
            .work(&work.id)
            .is_none_or(|record| record.pushed.is_none() && record.stage == Stage::Open);
        let has_landed = work.details.spent.is_some() && work.details.spent != work.details.fork;
        if work.details.kind != Kind::Topic || !is_open || has_landed || handover.is_some() {
            work.activity = Activity::Seen;
        }
        let status = write::status(workspace, Some(&position), work);
        let attempt = claim::attempt(workspace, claim, &status, edit)?;
        findings.extend(attempt.findings);
        let taken = Taken { handover: handover.filter(|_| !attempt.taken.items.is_empty()), ..attempt.taken };
        Ok(Report { not_yet: attempt.is_contested, ..workspace.report(taken, findings) })
    }
}

/// What the board knows the task by, and its title. The trunk's word on it counts before the checkout's.
fn task(
    workspace: &mut Workspace,
    typed: &str,
    findings: &mut Vec<Finding>,
) -> anyhow::Result<Option<(String, String)>> {
    let workplans = facts::workplans(workspace);
    let here = workplans.standing(typed);
    let name = here.as_ref().map_or(Some(typed), |task| task.claim.as_deref());
    let mut on_trunk = name.and_then(|name| facts::trunk_workplans(workspace, &workplans)?.standing(name));
    if let (Some(here), Some(there), Some(trunk)) = (&here, &on_trunk, workspace.trunk_tip())
        && number_reuse::is_successor(workspace, here, workspace.head.commit.as_ref(), there, trunk)?
    {
        on_trunk = None;
    }
    let label = workspace.last_trunk().map(|trunk| trunk.label()).unwrap_or_default();
    let task = match (here, on_trunk) {
        (Some(here), _) if here.terminal => here,
        (_, Some(task))
            if !task.is_plan
                && let Some(ended) = task_ended::check(&task, &label) =>
        {
            findings.push(ended);
            return Ok(None);
        }
        (Some(here), Some(task)) => Standing { id: here.id, ..task },
        (here, on_trunk) => {
            here.or(on_trunk).ok_or_else(|| no_such_item(workspace, typed, "ask, review or task"))?
        }
    };
    if task.is_plan || task.terminal {
        let what = if task.is_plan { "a whole workplan" } else { &task.status };
        return Err(Failure::mended_by(Action::TasksReady, format!("{} is {what}", task.id)));
    }
    findings.extend(workspace.policy.enforce(human_gate::check(&task)));
    match (task.claim, task.not_ready) {
        (None, _) if findings.iter().any(Finding::refuses) => Ok(None),
        (None, why) => Err(Failure::mended_by(
            Action::TasksReady,
            format!("{} cannot be taken: {}", task.id, why.unwrap_or_default()),
        )),
        (Some(claim), why) => {
            workspace
                .notes
                .extend(why.filter(|_| !task.needs_human).map(|why| Note::NotOnOffer { task: task.id, why }));
            Ok(Some((claim, task.title)))
        }
    }
}

fn handed_over(workspace: &mut Workspace, item: &Item) -> anyhow::Result<HandedOver> {
    let mut steps = Vec::new();
    if let Some(branch) = &item.branch {
        let on_remote =
            &workspace.view.board.offered_work(item).and_then(Work::remote_branch).unwrap_or(branch).clone();
        let remote = workspace.remotes.trunk.remote().filter(|_| item.clone != workspace.remotes.clone);
        let remote =
            remote.filter(|_| workspace.remotes.refs().is_ok_and(|refs| refs.heads.contains_key(on_remote)));
        let tracking = remote.map(|remote| format!("{remote}/{on_remote}"));
        steps.extend(remote.map(|remote| Action::fetch_branch(remote, on_remote)));
        if has_commits_on_no_branch(workspace)? {
            steps.push(Action::git(["branch", &format!("before-{}", item.id)]));
        }
        if let Some(tip) = workspace.repo.branch_tip(branch)? {
            if tracking.is_some() {
                require_free_name(workspace, item, branch, &tip, on_remote)?;
            }
            let mut worktrees = workspace.repo.worktrees()?.into_iter();
            let is_in_the_way =
                |other: &Worktree| other.branch.as_ref() == Some(branch) && other.path != workspace.repo.top;
            if let Some(other) = worktrees.find(is_in_the_way) {
                let folder = other.path.to_string_lossy();
                ensure!(
                    item.clone == workspace.remotes.clone,
                    "nothing was taken, since {branch} is checked out in {folder}; take it there, or switch that worktree to another branch"
                );
                // If the giver's worktree stayed on the branch, it would show each new commit as a staged reversal.
                steps.push(Action::git(["-C", &folder, "switch", "--detach"]));
            }
            steps.push(Action::switch([branch.as_str()]));
            steps.extend(tracking.map(|tracking| Action::git(["merge", "--ff-only", &tracking])));
        } else {
            steps.push(Action::switch(["-c", branch].into_iter().chain(tracking.as_deref())));
        }
    }
    let next =
        (!steps.is_empty()).then(|| Repair { actions: steps, place: workspace.call.place() }.to_string());
    Ok(HandedOver { from: item.from.clone(), note: item.text.clone(), branch: item.branch.clone(), next })
}

/// Whether a switch would leave commits behind that only the reflog knows.
fn has_commits_on_no_branch(workspace: &Workspace) -> anyhow::Result<bool> {
    let (None, Some(tip)) = (&workspace.head.branch, &workspace.head.commit) else { return Ok(false) };
    let (local, tracking) = workspace.repo.branches_and_tracking(workspace.remotes.trunk.remote())?;
    let kept: Vec<&CommitId> = local.values().chain(tracking.values()).collect();
    Ok(workspace.repo.count_beyond(tip, &kept)? > 0)
}

/// Fails unless the local `branch` can be brought up to the giver's, which is `on_remote`. A branch has one record, so
/// other work under that name must move before this one comes.
fn require_free_name(
    workspace: &mut Workspace,
    item: &Item,
    branch: &BranchName,
    tip: &CommitId,
    on_remote: &BranchName,
) -> anyhow::Result<()> {
    let again = Action::Take { item: item.id.clone() };
    let Some(pushed) = &workspace.fetch_branch(on_remote)? else {
        let message = format!(
            "nothing was taken, since {on_remote} could not be fetched to compare it with your {branch}"
        );
        return Err(Failure::mended_by(again, message));
    };
    if (Namesakes { name: branch, tip, pushed }).have_diverged(workspace.repo)? {
        // `take` may publish the new name, so it must not hold the id of an unpushed commit.
        let rename = Action::git(["branch", "-m", branch, &format!("{branch}-before-{}", item.id)]);
        let message = format!("nothing was taken, since your own branch {branch} has other commits");
        return Err(Failure::mended_by(vec![rename, again], message));
    }
    Ok(())
}
