use crate::verbs::shared::collisions::compare;
use crate::verbs::shared::collisions::look;
use crate::verbs::shared::news;
use anyhow::{anyhow, bail};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::finding::Finding;
use crate::domain::note::Note;
use crate::domain::path::RepoPath;
use crate::domain::repair::Action;
use crate::domain::rules::update_conflict;
use crate::domain::work::History;
use crate::domain::{Oid, short};
use crate::host::git::checkout::{self, Layers, Move, Settled};
use crate::host::git::distance::Distance;
use crate::host::git::merging::Clean;
use crate::host::marks::Marks;
use crate::host::remote::Answer;
use crate::verbs::shared::position;
use crate::verbs::shared::session::close;
use crate::verbs::shared::session::{lease, write};
use crate::verbs::shared::workspace::Workspace;
use crate::verbs::{Call, Failure, Report, Verb};

/// A longer run of unpushed commits is merged.
const REBASED_AT_MOST: usize = 200;

/// Bring the trunk into the checkout, keeping staged and unstaged work as it is
#[derive(Debug, Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Update {
    /// Bring in this branch or commit instead
    #[arg(long, value_name = "REF")]
    pub from: Option<String>,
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
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Updated {
    pub from: String,
    pub method: Method,
    /// How many commits came in.
    pub commits: usize,
    pub head: Option<Oid>,
}

/// What is brought in.
struct Incoming {
    /// The user's repository, which has the commit now.
    repo: crate::host::git::Repo,
    commit: Oid,
    label: String,
    /// How to name it to git.
    revision: String,
    /// The newest commit of the checkout that the trunk once had and has since dropped.
    dropped: Option<Oid>,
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
    fn update(mut self, call: &Call, settled: Option<Settled>) -> anyhow::Result<Report<Updated>> {
        let workspace = &mut Workspace::remembered(call)?;
        workspace.notes.extend(settled.map(describe));
        let repo = workspace.repo;
        if let Some(operation) = repo.operation_in_progress()? {
            let message =
                format!("a git {operation} is in progress; conclude it, or abort it, and update then");
            return Err(Failure::mended_by(Action::git(["status"]), message));
        }
        fetch(workspace, self.from.as_deref())?;
        self.from = self.from.or(bound_for(workspace)?);
        let incoming = incoming(workspace, self.from.as_deref())?;
        anyhow::ensure!(!call.cancel.is_cancelled(), "interrupted; nothing was changed");
        workspace.head = repo.head()?;
        let old = workspace.head.commit.clone();
        let commits = match repo.distance(old.as_deref().as_slice(), &incoming.commit, 0)? {
            Distance::Unrelated(_) => bail!("{} has no history in common with this checkout", incoming.label),
            Distance::Unknowable => {
                let repair = vec![Action::git(["fetch", "--unshallow"]), Action::Update { from: self.from }];
                return Err(Failure::mended_by(
                    repair,
                    "this shallow clone lacks the history that is needed",
                ));
            }
            Distance::Behind(commits) => commits,
        };
        let mut updated =
            Updated { from: incoming.label.clone(), method: Method::None, commits, head: old.clone() };
        let mut findings = Vec::new();
        if commits > 0 {
            call.progress.status(&format!("bringing in {}", incoming.label));
            let conflicted = Marks::conflicted(repo);
            let outcome = bring_in(workspace, &incoming, self.from.as_ref());
            // Whatever stood in the way, being behind must not now keep the work from being saved.
            if self.from.is_none() && !matches!(outcome, Ok(Ok(_))) {
                conflicted.set(vec![incoming.commit.clone()]);
            }
            // git's own merge would meet the same fault, with no way back.
            let again = Action::Update { from: self.from.clone() };
            match outcome.map_err(|fault| match checkout::is_unsettled(repo) {
                true => Failure::mended_by(again, format!("{fault:#}")),
                false => {
                    Failure::mended_by(again, format!("{fault:#}; your work can be committed meanwhile"))
                }
            })? {
                Ok((method, new)) => {
                    (updated.method, updated.head) = (method, Some(new));
                    let note =
                        if method == Method::Rebase { Note::DroppedLeftOut } else { Note::DroppedKept };
                    workspace.notes.extend(incoming.dropped.map(|dropped| note(incoming.label, dropped)));
                    conflicted
                        .set(conflicted.keys().iter().filter(|_| self.from.is_some()).cloned().collect());
                }
                Err(conflict) => {
                    (updated.method, updated.commits) = (Method::Conflict, 0);
                    findings.push(*conflict);
                }
            }
        }
        let stale = repo.stale_submodules()?;
        if !stale.is_empty() {
            workspace.notes.push(Note::StaleSubmodule(call.repair(Action::update_submodules(&stale))));
        }
        workspace.head = repo.head()?;
        workspace.reload()?;
        close::some(workspace, |_| true)?;
        write::heartbeat(
            workspace,
            write::session_update(workspace, Some(&position::of_checkout(workspace)?), false),
            true,
        )?;
        lease::complete_renewal(workspace, workspace.policy.trunk.hook_timeout)?;
        if workspace.governed {
            // News comes from the last look, which must not be one of the work as it was.
            look::take(workspace, &look::Scope::default());
        }
        if findings.is_empty() && self.from.is_none() {
            // What these advise has just been done.
            news::mark_shown(workspace, |news| matches!(news.next, Some((_, Action::Update { from: None }))));
        }
        Ok(workspace.report(updated, findings))
    }
}

/// What goes before a branch's name to name the remote's.
fn remote_prefix(workspace: &Workspace) -> String {
    workspace.remotes.trunk.remote().map(|remote| format!("{remote}/")).unwrap_or_default()
}

fn fetch(workspace: &mut Workspace, from: Option<&str>) -> anyhow::Result<()> {
    let branch = from.map(|from| from.strip_prefix(&remote_prefix(workspace)).unwrap_or(from));
    workspace.ask(workspace.policy.trunk.fetch_timeout, branch)?;
    if workspace.answer == Some(Answer::Slow) {
        // Fetching is what was asked for, so a remote that answers is given all its time.
        workspace.ask(workspace.policy.trunk.refresh_timeout, branch)?;
    }
    Ok(())
}

/// The exempt branch that stands in for the trunk, unless that is the one checked out.
fn bound_for(workspace: &Workspace) -> anyhow::Result<Option<String>> {
    let target = &workspace.view.terms.target;
    if target.is_empty() || workspace.head.branch.as_ref() == Some(target) {
        return Ok(None);
    }
    let is_local =
        !workspace.remotes.refs()?.heads.contains_key(target) && workspace.repo.branch_tip(target)?.is_some();
    Ok(Some(if is_local { target.clone() } else { remote_prefix(workspace) + target }))
}

fn incoming(workspace: &mut Workspace, from: Option<&str>) -> anyhow::Result<Incoming> {
    let (repo, remote) = (workspace.repo, remote_prefix(workspace));
    let branch = from.map(|from| from.strip_prefix(&remote).unwrap_or(from));
    if let Some((from, branch)) = from.zip(branch) {
        let on_remote = workspace
            .remotes
            .refs()?
            .heads
            .remove(branch)
            .map(|tip| repo.commit(&tip))
            .transpose()?
            .flatten();
        // A local branch of that name wins only if it has something that the remote's lacks.
        let commit = match (repo.commit(from)?, on_remote) {
            (Some(local), Some(pushed)) if from == branch && !repo.is_ancestor(&local, &pushed)? => {
                Some(local)
            }
            (local, pushed) => pushed.or(local),
        };
        let doubt = workspace.trunk.reason().filter(|_| {
            !remote.is_empty() && commit.as_deref().is_none_or(|commit| !commit.starts_with(from))
        });
        workspace.notes.extend(doubt.map(|reason| Note::RefAsLastSeen(from.to_owned(), reason.to_owned())));
        let commit = commit.ok_or_else(|| match doubt.zip(workspace.remotes.trunk.remote()) {
            None => anyhow!("`{from}` is no branch or commit, here or on the remote"),
            Some((reason, remote)) => Failure::mended_by(
                vec![
                    Action::git(["fetch", remote]),
                    Action::Update { from: Some(format!("{remote}/{branch}")) },
                ],
                format!("`{from}` is no branch or commit here, and the remote is unverified: {reason}"),
            ),
        })?;
        let label = if from == commit { short(from) } else { from }.to_owned();
        return Ok(Incoming {
            repo: repo.owning(&[&commit])?,
            revision: short(&commit).to_owned(),
            commit,
            label,
            dropped: None,
        });
    }
    let doubt = workspace.trunk.reason().map(str::to_owned);
    let trunk = workspace
        .last_trunk()
        .cloned()
        .ok_or_else(|| anyhow!("the trunk is unverified: {}", doubt.clone().unwrap_or_default()))?;
    let commit = trunk.tip.clone().ok_or_else(|| anyhow!("{} has no commit yet", trunk.label()))?;
    let repo = repo.owning(&[&commit])?;
    let is_tracked = match (&trunk.remote, doubt) {
        (_, Some(reason)) => {
            workspace.notes.push(Note::TrunkAsLastSeen(trunk.label(), reason));
            false
        }
        (Some(remote), None) => repo.move_tracking_ref(remote, &trunk.branch, &commit)?,
        (None, None) => true,
    };
    let tracking = trunk.remote.as_ref().map(|remote| format!("refs/remotes/{remote}/{}", trunk.branch));
    let fork_point = tracking
        .zip(workspace.head.commit.as_ref())
        .and_then(|(tracking, head)| repo.fork_point(&tracking, head));
    Ok(Incoming {
        dropped: fork_point
            .filter(|point| is_tracked && repo.is_ancestor(point, &commit).is_ok_and(|kept| !kept)),
        revision: if is_tracked { trunk.label() } else { short(&commit).to_owned() },
        label: trunk.label(),
        commit,
        repo,
    })
}

/// Works out the new commit and both layers of uncommitted work, and only then touches the checkout.
fn bring_in(
    workspace: &Workspace,
    incoming: &Incoming,
    from: Option<&String>,
) -> anyhow::Result<Result<(Method, Oid), Box<Finding>>> {
    let (repo, old) = (&incoming.repo, workspace.head.commit.as_deref());
    let (method, new) = combine(workspace, incoming)?;
    let conflict = |files: &[RepoPath], with: &str| {
        let by_hand: &[&str] = if method == Method::Rebase { &["rebase"] } else { &["merge", "--no-edit"] };
        let fork_point = (method == Method::Rebase && incoming.dropped.is_some()).then_some("--fork-point");
        let by_hand =
            Action::git(by_hand.iter().copied().chain(fork_point).chain(["--autostash", &incoming.revision]));
        Ok(Err(Box::new(update_conflict::finding(&incoming.label, files, with, by_hand))))
    };
    let new = match new {
        Ok(new) => new,
        Err(files) => return conflict(&files, "your commits"),
    };
    let moving = Move::prepare(repo, &workspace.call.cancel)?;
    let old_tree = old.map_or_else(|| repo.empty_tree(), |old| Ok(repo.tree_of(old)?))?;
    let staged = match repo.transplant(&old_tree, &moving.from.staged, &repo.tree_of(&new)?)? {
        Ok(staged) => staged,
        Err(files) => return conflict(&files, "your staged work"),
    };
    let to = match repo.transplant(&moving.from.staged, &moving.from.working, &staged)? {
        Ok(working) => Layers { staged, working },
        Err(files) => return conflict(&files, "your unstaged work"),
    };
    let in_the_way = moving.obstacles(&to)?;
    if !in_the_way.is_empty() {
        return Ok(Err(Box::new(update_conflict::untracked(&incoming.label, &in_the_way, from.cloned()))));
    }
    // In git's own words, from which a later landing is recognised.
    let reflog = match method {
        Method::Rebase => format!("rebase (finish): majordomus update onto {}", incoming.commit),
        _ => format!("merge {}: majordomus update", incoming.label),
    };
    moving.complete(to, &workspace.head, &new, &reflog)?;
    Ok(Ok((method, new)))
}

fn combine(workspace: &Workspace, incoming: &Incoming) -> anyhow::Result<(Method, Clean)> {
    let (repo, theirs) = (&incoming.repo, incoming.commit.as_str());
    let ours = match workspace.head.commit.as_deref() {
        Some(ours) if !repo.is_ancestor(ours, theirs)? => ours,
        _ => return Ok((Method::FastForward, Ok(theirs.to_owned()))),
    };
    let heads = workspace
        .remotes
        .trunk
        .remote()
        .map(|_| workspace.remotes.refs())
        .transpose()?
        .unwrap_or_default()
        .heads;
    let published: Vec<&str> = heads.values().map(String::as_str).chain(workspace.trunk_tip()).collect();
    let landed = compare::landed(workspace, ours, theirs);
    let landed: Vec<&str> = landed.iter().map(String::as_str).collect();
    // They are left out unless that would rewrite what this branch has pushed.
    let is_pushed = workspace.head.branch.as_ref().is_some_and(|branch| heads.contains_key(branch));
    let left_out = landed.iter().copied().filter(|_| !is_pushed && !landed.contains(&ours));
    let known: Vec<&str> = left_out.chain([incoming.dropped.as_deref().unwrap_or(theirs)]).collect();
    let rebased = repo
        .private_run(ours, &known, &published, REBASED_AT_MOST)?
        .map(|commits| repo.rebased(&commits, theirs))
        .transpose()?;
    // A merge would bring back what a rewritten trunk has dropped.
    if let Some(rebased) = rebased.clone().filter(|rebased| rebased.is_ok() || incoming.dropped.is_some()) {
        return Ok((Method::Rebase, rebased));
    }
    let into = workspace.head.branch.as_ref().map(|branch| format!(" into {branch}")).unwrap_or_default();
    // Commits that conflict one by one may still merge as a whole, as after their own squash.
    Ok(
        match (
            repo.merge_commit(ours, theirs, &landed, &format!("Merge '{}'{into}", incoming.label))?,
            rebased,
        ) {
            (Err(_), Some(conflicts)) => (Method::Rebase, conflicts),
            (merged, _) => (Method::Merge, merged),
        },
    )
}
