//! `update` asks the remote, fetches what is to come in (`incoming`), works out the new commit (`combine`), moves the
//! checkout (`apply`), and tells the board.

mod apply;
mod combine;
mod incoming;
mod resolve;

use anyhow::{anyhow, bail};
use apply::{Applied, apply};
use incoming::Incoming;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::CommitId;
use crate::domain::finding::Finding;
use crate::domain::note::Note;
use crate::domain::repair::Action;
use crate::domain::rules::behind_trunk;
use crate::domain::work::{History, Target, Unanswered, target};
use crate::host;
use crate::host::git::checkout::{self, Settled};
use crate::host::git::distance::Distance;
use crate::host::marks::Marks;
use crate::host::remote::AskOutcome;
use crate::verbs::shared::collisions::look;
use crate::verbs::shared::session::{close, lease, write};
use crate::verbs::shared::workspace::Workspace;
use crate::verbs::shared::{damage, news, position};
use crate::verbs::{Call, Failure, Report, Verb};

/// Bring in the trunk, or the branch that this work is bound for, keeping staged and unstaged work as it is
#[derive(Debug, Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Update {
    /// Bring in this branch or commit instead
    #[arg(long, value_name = "REF")]
    pub from: Option<String>,
    /// On a conflict, go on and leave it in the files as git does, for you to resolve. It then exits with 1
    #[arg(long)]
    pub resolve: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    /// It was all here already.
    None,
    FastForward,
    Rebase,
    Merge,
    /// It conflicts, and nothing was changed.
    Conflict,
    /// With `--resolve`: git has stopped at a conflict, which is now in the files.
    Stopped,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Updated {
    pub from: String,
    pub method: Method,
    /// How many commits came in.
    pub commits: usize,
    pub head: Option<CommitId>,
}

impl Verb for Update {
    const NAME: &'static str = "update";
    // So that an interrupt rolls back.
    const INTERRUPTIBLE: bool = true;
    // It does so under its own lock.
    const SETTLES_UPDATE: bool = false;
    type Data = Updated;

    fn run(self, call: &Call) -> anyhow::Result<Report<Updated>> {
        checkout::exclusively(call.repo()?, |settled| self.update(call, settled))?
    }
}

/// Settles an update that was killed, and says how. One that is still running is left to do that itself.
pub fn recover(call: &Call) -> Option<Note> {
    let repo = call.repo().ok().filter(|repo| checkout::is_unsettled(repo))?;
    checkout::exclusively(repo, |settled| settled.map(describe))
        .unwrap_or_else(|fault| Some(Note::UpdateUnsettled(fault.to_string())))
}

fn describe(settled: Settled) -> Note {
    match settled {
        Settled::Completed => Note::UpdateCompleted,
        Settled::Undone { edited, .. } if edited.is_empty() => Note::UpdateUndone,
        Settled::Undone { edited, is_stashed } => Note::UpdateUndoneExcept(edited, is_stashed),
        Settled::Overtaken { is_stashed } => Note::UpdateOvertaken(is_stashed),
    }
}

impl Update {
    /// The command that asks for the same again.
    fn action(&self) -> Action {
        let from = self.from.clone();
        if self.resolve { Action::Resolve { from } } else { Action::Update { from } }
    }

    fn update(self, call: &Call, settled: Option<Settled>) -> anyhow::Result<Report<Updated>> {
        let workspace = &mut Workspace::remembered(call)?;
        workspace.notes.extend(settled.map(describe));
        let bisect = (workspace.head.branch.is_none() && workspace.repo.is_bisecting()).then_some("bisect");
        if let Some(operation) = workspace.repo.operation_in_progress()?.or(bisect) {
            let message =
                format!("a git {operation} is in progress; conclude it, or abort it, and update then");
            return Err(Failure::mended_by(Action::git(["status"]), message));
        }
        ask_remote(workspace)?;
        let from = match self.from {
            Some(named) => Some(named),
            None => {
                fetch_what_tells_the_target(workspace)?;
                bound_for(workspace)?
            }
        };
        let request = Self { from, resolve: self.resolve };
        let from = &request.from;

        let outcome = bring_in(workspace, &request);
        let has_succeeded = matches!(outcome, Ok((_, None)));
        if from.is_none() {
            // Whatever stood in the way, being behind must not now keep the work from being committed.
            let unreached = if has_succeeded { None } else { workspace.trunk_tip() };
            Marks::conflicted(workspace.repo).set(unreached.into_iter().map(CommitId::to_string).collect());
        }
        let (updated, refusal) = outcome.map_err(|fault| explain(workspace, fault, request.action()))?;
        let stale = workspace.repo.stale_submodules()?;
        if !stale.is_empty() {
            workspace.notes.push(Note::StaleSubmodule(call.repair(Action::update_submodules(&stale))));
        }
        if updated.method == Method::Stopped {
            // The checkout is in the middle of a merge, which is no state to record or to give news about.
            news::mark_shown(workspace, |news| matches!(news.next, Some((_, Action::Resolve { .. }))));
            return Ok(workspace.report(updated, refusal.into_iter().collect()));
        }

        record(workspace)?;
        if has_succeeded && from.is_none() {
            // News that advises an update is out of date now.
            news::mark_shown(workspace, |news| {
                matches!(news.next, Some((_, Action::Update { from: None } | Action::Resolve { from: None })))
            });
        }
        Ok(workspace.report(updated, refusal.into_iter().collect()))
    }
}

/// Learns the remote's trunk and branches. The user asked for a fetch, so a remote that is slow gets all its time.
fn ask_remote(workspace: &mut Workspace) -> anyhow::Result<()> {
    workspace.ask(workspace.policy.trunk.fetch_timeout, None)?;
    if workspace.answer == Some(AskOutcome::Slow) {
        workspace.ask(workspace.policy.trunk.refresh_timeout, None)?;
    }
    Ok(())
}

/// A branch of the remote counts as a release branch until it is fetched. Those that matter here are the checkout's
/// upstream and its namesake.
fn fetch_what_tells_the_target(workspace: &mut Workspace) -> anyhow::Result<()> {
    let Some(branch) = workspace.branch_in_hand() else { return Ok(()) };
    let upstream = target::upstream_branch(workspace.repo, &branch)?;
    for name in upstream.into_iter().chain([branch]) {
        let can_learn_more = workspace.view.target == Target::Unknown && workspace.trunk.observed().is_some();
        if can_learn_more && workspace.remotes.refs()?.heads.contains_key(&name) {
            workspace.ask(workspace.policy.trunk.refresh_timeout, Some(&name))?;
        }
    }
    Ok(())
}

/// Returns the exempt branch that the checkout is bound for, as git takes its name. `None` for the trunk.
fn bound_for(workspace: &Workspace) -> anyhow::Result<Option<String>> {
    let bound = workspace.bound.clone()?;
    let label = workspace.targets().label(&bound);
    match (&bound.target, label) {
        (Target::Unknown, trunk) => {
            let [exempt, from] = behind_trunk::choices(trunk.as_deref().unwrap_or("TRUNK"));
            bail!("nothing was changed, since this branch may not be meant for the trunk; {exempt}; {from}")
        }
        (Target::Branch(_), label) => Ok(label),
        (Target::Trunk, _) => Ok(None),
    }
}

/// Brings in what `request` names, or else the trunk. Returns what happened, and the refusal if there was a conflict.
fn bring_in(workspace: &mut Workspace, request: &Update) -> anyhow::Result<(Updated, Option<Finding>)> {
    let incoming = match &request.from {
        Some(from) => incoming::named(workspace, from),
        None => incoming::trunk(workspace),
    };
    if workspace.call.cancel.is_cancelled() {
        bail!("interrupted; nothing was changed");
    }
    let incoming = incoming?;
    // The user may have committed while we waited for the remote.
    workspace.head = workspace.repo.head()?;
    let commits = count_incoming(workspace, &incoming, &request.action())?;
    let unchanged = Updated {
        from: incoming.label.clone(),
        method: Method::None,
        commits: 0,
        head: workspace.head.commit.clone(),
    };
    if commits == 0 {
        return Ok((unchanged, None));
    }

    workspace.call.progress.status(&format!("bringing in {}", incoming.label));
    match apply(workspace, &incoming, request)? {
        Applied::Stopped(finding) => {
            let head = workspace.repo.head()?.commit;
            Ok((Updated { method: Method::Stopped, head, ..unchanged }, Some(*finding)))
        }
        Applied::Refused(finding) => Ok((Updated { method: Method::Conflict, ..unchanged }, Some(*finding))),
        Applied::Moved { method, head } => {
            if let Some(dropped) = incoming.dropped {
                workspace.notes.push(match method {
                    Method::Rebase => Note::DroppedLeftOut(incoming.label, dropped),
                    _ => Note::DroppedKept(incoming.label, dropped),
                });
            }
            Ok((Updated { method, commits, head: Some(head), ..unchanged }, None))
        }
    }
}

/// How many commits HEAD's history gains. Fails if the two have no commit in common.
fn count_incoming(workspace: &Workspace, incoming: &Incoming, again: &Action) -> anyhow::Result<usize> {
    let repo = workspace.repo.without_mirror();
    let head = workspace.head.commit.as_ref();
    match repo.distance(head.as_slice(), &incoming.commit, 0)? {
        Distance::Behind(commits) => Ok(commits),
        Distance::Unrelated(_) => bail!("{} has no history in common with this checkout", incoming.label),
        // A merged branch may have forked before a shallow clone's first commit, and git then fetches the older
        // history with it. As for `git pull`, one commit in common is enough to go on.
        Distance::Unknowable => match head {
            Some(head) if repo.merge_base(head, &incoming.commit)?.is_none() => Err(Failure::mended_by(
                vec![Action::git(["fetch", "--unshallow"]), again.clone()],
                "this shallow clone lacks the history that is needed",
            )),
            _ => Ok(repo.count_beyond(&incoming.commit, head.as_slice())?),
        },
    }
}

/// Words a fault of git or of the file system. `again` is the repair only where running it again can help.
fn explain(workspace: &Workspace, fault: anyhow::Error, again: Action) -> anyhow::Error {
    if !(fault.is::<host::Error>() || fault.is::<Unanswered>()) {
        return fault;
    }
    if workspace.call.cancel.is_cancelled() || checkout::is_unsettled(workspace.repo) {
        return Failure::mended_by(again, format!("{fault:#}"));
    }
    if let Ok(Some(Finding { message, repair: Some(mut repair), .. })) = damage::find(workspace) {
        repair.actions.push(again);
        return Failure::mended_by(repair, format!("{fault:#}; {message}"));
    }
    anyhow!("{fault:#}; your work can be committed until that is mended")
}

/// Brings the session, its lease and the collisions up to date with the checkout.
fn record(workspace: &mut Workspace) -> anyhow::Result<()> {
    workspace.head = workspace.repo.head()?;
    workspace.reload()?;
    close::end_work_promptly(workspace, |_| true)?;
    let position = position::of_checkout(workspace)?;
    write::renew_lease(workspace, &write::plain_status(workspace, Some(&position)))?;
    lease::complete_renewal(workspace, workspace.policy.trunk.hook_timeout)?;
    if workspace.governed {
        // News comes from the last look, which must not describe the work as it was before the update.
        look::take(workspace, &look::Scope::default());
    }
    Ok(())
}
