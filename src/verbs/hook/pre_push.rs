use super::pushed_ref::{self, Judged};
use crate::domain::CommitId;
use crate::domain::board::op::SessionUpdate;
use crate::domain::board::{Edit, Ending};
use crate::domain::facts::pushed::PushedRef;
use crate::domain::finding::Finding;
use crate::domain::note::Note;
use crate::domain::work::History;
use crate::host;
use crate::verbs::shared::collisions::{background, hooks};
use crate::verbs::shared::judge;
use crate::verbs::shared::judge::duplicates;
use crate::verbs::shared::session::close;
use crate::verbs::shared::session::{lease, write};
use crate::verbs::shared::workspace::Workspace;
use crate::verbs::{Call, Report};

/// Judges every pushed ref by its new commits taken together.
pub fn pre_push(call: &Call, pushed: &[PushedRef]) -> anyhow::Result<Report<()>> {
    let repo = call.repo()?;
    let Some(policy) = (!pushed.is_empty()).then(|| host::policy::load(repo)).transpose()?.flatten() else {
        return Ok(Report::new(()));
    };
    let workspace = &mut Workspace::new(call, Some(policy), repo.head()?)?;
    workspace.ask(workspace.policy.trunk.fetch_timeout, None)?;
    // This clone's sessions cover what is being pushed, so they are not closed before it is judged.
    let (clone, me) = (workspace.remotes.clone.clone(), workspace.view.worker.id.clone());
    close::close_ended_sessions(workspace, |session| session.clone != clone)?;
    let mut pushes = Vec::new();
    for pushed in pushed.iter().filter(|pushed| pushed.remote_ref.starts_with("refs/heads/")) {
        let branch = pushed_ref::origin(workspace, pushed).branch;
        pushes.extend(repo.commit(&pushed.local)?.map(|tip| hooks::Push { branch, tip }));
    }
    let collisions = hooks::of_push(workspace, &pushes);
    let mut verdicts = judge_all(workspace, pushed, &collisions)?;
    if !verdicts.stopping.is_empty() {
        let holders: Vec<&String> =
            verdicts.stopping.iter().filter_map(|finding| finding.subject.as_ref()).collect();
        // A neighbour whose branch was merged and cleared away is in nobody's way.
        let closings = close::operations(workspace, |session| {
            session.id != me && (session.clone == clone || holders.contains(&&session.name))
        });
        if !closings.is_empty() {
            write::in_background(workspace, closings)?;
            verdicts = judge_all(workspace, pushed, &collisions)?;
        }
    }
    if let Some(landing) =
        pushed.iter().find(|pushed| verdicts.stopping.is_empty() && is_to_trunk(workspace, pushed))
    {
        prepare_landing(workspace, &landing.local.as_str().into())?;
    }
    write::heartbeat(workspace, write::session_update(workspace, None, false), true)?;
    background::wish(workspace, false);
    lease::complete_renewal(workspace, workspace.policy.trunk.hook_timeout)?;
    workspace
        .notes
        .extend(verdicts.unverified.into_iter().chain(judge::older_note(workspace, verdicts.older)));
    // What stops the push comes first, so that the first repair is one that lets it through.
    Ok(workspace.report((), [verdicts.stopping, verdicts.passing].concat()))
}

#[derive(Default)]
struct Verdicts {
    /// The findings of the refs that are refused, and of the others.
    stopping: Vec<Finding>,
    passing: Vec<Finding>,
    older: usize,
    unverified: Option<Note>,
}

fn judge_all(
    workspace: &mut Workspace,
    pushed: &[PushedRef],
    collisions: &hooks::PushFindings,
) -> anyhow::Result<Verdicts> {
    let has_tags = pushed.iter().any(|pushed| pushed.remote_ref.starts_with("refs/tags/"));
    let tags = if has_tags && workspace.remotes.trunk.remote().is_some() {
        workspace.remotes.refs()?.tags
    } else {
        Default::default()
    };
    let mut verdicts = Verdicts::default();
    // A branch is recorded under the last of its names, so its own comes last.
    let mut pushed: Vec<&PushedRef> = pushed.iter().collect();
    pushed.sort_by_key(|pushed| pushed.local_ref == pushed.remote_ref);
    for pushed in pushed {
        let on_remote = pushed.remote_ref.strip_prefix("refs/tags/").and_then(|tag| tags.get(tag));
        if on_remote == Some(&pushed.local) || pushed.remote_ref == workspace.policy.board.reference {
            continue;
        }
        let Some(tip) = workspace.repo.commit(&pushed.local)? else { continue };
        let Judged { findings: mut found, older, unverified } =
            pushed_ref::judge(workspace, pushed, &tip, on_remote.is_some(), collisions)?;
        (verdicts.older, verdicts.unverified) =
            (verdicts.older.max(older), verdicts.unverified.or(unverified));
        let branch = pushed.remote_ref.strip_prefix("refs/heads/");
        if branch.is_some_and(|branch| !workspace.policy.trunk.exempt.matches(branch)) {
            duplicates::add(workspace, &tip, is_to_trunk(workspace, pushed), &mut found);
        }
        let is_refused = found.iter().any(Finding::refuses);
        found.retain(|finding| !verdicts.stopping.contains(finding) && !verdicts.passing.contains(finding));
        if is_refused { verdicts.stopping.extend(found) } else { verdicts.passing.extend(found) }
    }
    Ok(verdicts)
}

/// No hook runs after a push. Neighbours whose work it lands are closed now, and their records cover a second try.
/// The pusher may go on if the host refuses, so its session only gets the mark by which any clone sees the landing.
fn prepare_landing(workspace: &mut Workspace, tip: &CommitId) -> anyhow::Result<()> {
    let (clone, me) = (workspace.remotes.clone.clone(), workspace.view.worker.id.clone());
    let mut ops = close::operations(workspace, |session| session.clone == clone && session.is_open());
    for op in &mut ops {
        if let Edit::Close {
            session,
            branch,
            ending: Ending::LandedInPart(Some(_)) | Ending::BranchDeleted,
            ..
        } = &op.edit
            && *session == me
        {
            let topic = branch.as_ref().and_then(|branch| write::topic(workspace, branch));
            let mut update = SessionUpdate { topic, ..write::session_update(workspace, None, false) };
            write::describe(workspace, &mut update, tip);
            *op = write::op(workspace, Edit::Heartbeat { renew: true }, update);
        }
    }
    if ops.is_empty() { Ok(()) } else { write::in_background(workspace, ops) }
}

fn is_to_trunk(workspace: &Workspace, pushed: &PushedRef) -> bool {
    let branch = pushed.remote_ref.strip_prefix("refs/heads/");
    workspace.last_trunk().is_some_and(|trunk| branch == Some(&trunk.branch))
}
