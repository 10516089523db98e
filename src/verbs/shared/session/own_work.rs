//! Observes the piece of work that a command or a hook acts on.

use crate::domain::board::limits;
use crate::domain::board::op::Activity;
use crate::domain::board::publish::OwnWork;
use crate::domain::change::FileChange;
use crate::domain::path::RepoPath;
use crate::domain::work::details::Consent;
use crate::domain::work::landing::{self, BranchEvidence, Watched};
use crate::domain::work::past::Past;
use crate::domain::work::{Answer, Details, History, Kind, Patches, Place, Work};
use crate::domain::{CommitId, WorkId, digest};
use crate::host::identity;
use crate::verbs::shared::bases::Bound;
use crate::verbs::shared::workspace::Workspace;

/// Returns the work in the checkout.
pub fn in_checkout(workspace: &Workspace, activity: Activity) -> OwnWork {
    let tip = workspace.head.commit.as_ref();
    // A branch without a commit does not exist yet, so its record would end at once.
    let activity = if tip.is_some() { activity } else { Activity::Seen };
    at(workspace, workspace.place(), tip, &workspace.bound, activity)
}

/// As `in_checkout`, for a command that lets others see the work's name.
pub fn shown(workspace: &Workspace, activity: Activity) -> OwnWork {
    let mut work = in_checkout(workspace, activity);
    work.details.consent = Consent::Given;
    work
}

/// Returns the work whose commits are made at `place`, and whose newest commit is `tip`.
pub fn at(
    workspace: &Workspace,
    place: Place,
    tip: Option<&CommitId>,
    bound: &Answer<Bound>,
    activity: Activity,
) -> OwnWork {
    let record = workspace.view.work_at(&place);
    let mut details = record.map(Details::of).unwrap_or_default();
    details.kind = match place.branch() {
        None => Kind::Detached,
        Some(branch) if workspace.targets().of_base(branch).is_some() => Kind::Direct,
        Some(_) => Kind::Topic,
    };
    if record.is_none_or(|record| record.session == workspace.view.worker.id) {
        details.by.clone_from(&workspace.view.worker.name);
    }
    let is_at_work = activity != Activity::Seen;
    if is_at_work && details.consent == Consent::Withdrawn {
        details.consent = Consent::None;
    }
    if let Ok(bound) = bound
        && (is_at_work || record.is_none() || bound.target != details.target)
    {
        details.target = bound.target.clone();
        details.is_target_private = bound.is_private;
        // Without a fork, the record merely says less about the target.
        let ends = tip.zip(bound.tip.as_ref()).filter(|_| is_at_work || record.is_some());
        details.fork = ends.and_then(|(tip, base)| workspace.repo.fork(tip, base).ok().flatten());
    }
    let id = record.map_or_else(|| new_id(workspace, &place), |record| record.id.clone());
    details.place = Some(place);
    let mut work = with_details(workspace, id, details, activity);
    if record.is_none() && is_at_work {
        work.details.spent = tip.and_then(|tip| spent(workspace, &work, tip, bound.as_ref().ok()?));
    }
    work
}

/// Returns a piece of work as its `details` have it.
pub fn with_details(workspace: &Workspace, id: WorkId, details: Details, activity: Activity) -> OwnWork {
    let view = &workspace.view;
    let record = view.board.work(&id);
    let worker = record.map_or(&view.worker.id, |record| &record.session);
    OwnWork {
        activity,
        claims: view.board.open_session(worker).map(|session| session.paths.clone()).unwrap_or_default(),
        is_recorded: record.is_some(),
        setting: workspace.remotes.publish_setting(details.branch()),
        id,
        details,
        ..OwnWork::default()
    }
}

/// Returns the id that the work at `place` has, or will have once it is recorded.
pub fn id_at(workspace: &Workspace, place: &Place) -> WorkId {
    workspace.view.work_at(place).map_or_else(|| new_id(workspace, place), |record| record.id.clone())
}

/// The id is derived and not drawn, so that two processes which begin one piece of work agree on it.
fn new_id(workspace: &Workspace, place: &Place) -> WorkId {
    let board = &workspace.view.board;
    let is_earlier = |work: &&Work| work.place().as_ref() == Some(place);
    let earlier = board.work_of_clone(&workspace.remotes.clone).rfind(is_earlier);
    let mut id = earlier.map(|work| work.id.clone()).unwrap_or_default();
    let secret = identity::secret(workspace.repo);
    loop {
        id = digest([&secret, &format!("{place:?}"), id.as_str()], limits::WORK_ID).into();
        if board.work(&id).is_none() {
            return id;
        }
    }
}

/// Returns `tip` if the branch has landed already, here or on the remote. That landing must not end the new work.
fn spent(workspace: &Workspace, work: &OwnWork, tip: &CommitId, bound: &Bound) -> Option<CommitId> {
    if work.details.fork.as_ref() == Some(tip) {
        return Some(tip.clone());
    }
    // A commit is about to make it unlanded anyway.
    if work.activity != Activity::Entered || work.details.kind != Kind::Topic {
        return None;
    }
    let (repo, view) = (workspace.repo, &workspace.view);
    let (name, trunk_name) = (work.details.branch()?, &workspace.last_trunk()?.branch);
    let has_landed = || -> Answer<bool> {
        let listing = workspace.remotes.refs()?;
        let local_trunk = repo.branch_tip(trunk_name)?;
        let branch = BranchEvidence {
            name,
            tip,
            is_deleted: false,
            past: Past::of(repo, name, trunk_name)?,
            recorded: view.board.recorded(name, tip, &listing, &view.terms),
            watched: Watched::default(),
        };
        let targets: Vec<&CommitId> = bound.tip.iter().chain(&local_trunk).collect();
        Ok(landing::landing(repo, &branch, trunk_name, &targets)?.work().is_some())
    };
    // If git cannot tell now, it cannot tell the survey either, which then ends nothing.
    (has_landed() == Ok(true)).then(|| tip.clone())
}

/// Adds the `files` of a change to `work`, with the reserved numbers that they bear.
pub fn add_change(workspace: &Workspace, work: &mut OwnWork, files: &[FileChange]) {
    let Workspace { policy, view, .. } = workspace;
    let changed = || files.iter().flat_map(FileChange::paths);
    let new_paths = work.details.new_paths(changed());
    let on_remote = nearest_on_remote(workspace, &new_paths);
    work.details.add_paths(new_paths, on_remote);
    work.changed = changed().filter(|path| work.details.pushed_paths.contains(path)).cloned().collect();
    let borne = files
        .iter()
        .flat_map(|file| policy.identifiers.iter().filter_map(|series| series.identify(file.path.as_str())));
    let mut reserved: Vec<_> = view.own.sessions.iter().flat_map(|session| &session.ids).collect();
    reserved.extend(view.own.work.iter().filter(|other| !other.stage.is_live()).flat_map(|other| &other.ids));
    if !reserved.is_empty() {
        work.numbers = borne.filter(|number| reserved.contains(&number)).collect();
    }
}

/// Returns each of `paths` that the trunk has, or else the nearest folder above it that the trunk has.
fn nearest_on_remote(workspace: &Workspace, paths: &[RepoPath]) -> Vec<RepoPath> {
    let candidates: Vec<Vec<RepoPath>> = paths
        .iter()
        .map(|path| std::iter::successors(Some(path.clone()), RepoPath::parent).collect())
        .collect();
    let asked = candidates.concat();
    // What cannot be shown to be on the remote is not published.
    let Some(Ok(ids)) = workspace
        .trunk_tip()
        .filter(|_| !asked.is_empty())
        .map(|trunk| workspace.repo.entry_ids(trunk, &asked))
    else {
        return Vec::new();
    };
    let present: Vec<&RepoPath> =
        asked.iter().zip(ids).filter(|(_, id)| id.is_some()).map(|(path, _)| path).collect();
    candidates
        .iter()
        .filter_map(|upward| upward.iter().find(|path| present.contains(path)).cloned())
        .collect()
}

/// Whether the branch of `work` merely stands at the `tip` of other work, whose landing is not its own.
fn is_just_cut_from_other_work(workspace: &Workspace, work: &OwnWork, tip: &CommitId) -> Answer<bool> {
    let is_other =
        |other: &Work| other.id != work.id && other.kind == Kind::Topic && other.tip() == Some(tip);
    match (work.details.branch(), workspace.last_trunk()) {
        (Some(name), Some(trunk))
            if work.details.kind == Kind::Topic && workspace.view.board.work.iter().any(is_other) =>
        {
            Past::of(workspace.repo, name, &trunk.branch)?.has_only_followed(
                workspace.repo,
                name,
                tip,
                &trunk.branch,
            )
        }
        _ => Ok(false),
    }
}

/// Adds to `work` what lets a landing of its commits up to `tip` be recognised. `base` is the tip of its target.
pub fn describe(workspace: &Workspace, work: &mut OwnWork, tip: &CommitId, base: Option<&CommitId>) {
    let described = || -> Answer<Option<(Patches, Vec<FileChange>)>> {
        if is_just_cut_from_other_work(workspace, work, tip)? {
            return Ok(None);
        }
        let Some(patches) = base.map(|base| Patches::of(workspace.repo, tip, base)).transpose()?.flatten()
        else {
            return Ok(None);
        };
        let files = workspace.repo.changes_between(&patches.base, tip)?;
        Ok(Some((patches, files)))
    };
    match described() {
        Ok(Some((patches, files))) => {
            let edited_again = std::mem::take(&mut work.changed);
            add_change(workspace, work, &files);
            work.changed = edited_again;
            work.details.describe(patches);
        }
        Ok(None) if base.is_some() => {}
        // Its commits stay undescribed, so only its own clone can see them land.
        Ok(None) | Err(_) => work.details.is_ahead = true,
    }
}
