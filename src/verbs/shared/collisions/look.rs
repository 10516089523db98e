//! One look at all unlanded work: compares it, and stores what hooks and news need.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use super::{Skipped, Unverified, scan, sources};
use crate::domain::collisions::collision::{Collision, Muted};
use crate::domain::collisions::compare::{Comparison, Extent};
use crate::domain::collisions::excerpt::Excerpt;
use crate::domain::collisions::found::{Findings, Found, Seen, Stack};
use crate::domain::collisions::glance::StoredMarks;
use crate::domain::finding::Finding;
use crate::domain::note::Note;
use crate::domain::rules::collision;
use crate::domain::work::{Stage, Target};
use crate::domain::{BranchName, CommitId, ObjectId, WorkId, fingerprint};
use crate::host::collisions::{self as stored, LOOKING, SEEN};
use crate::host::git::mirror::Mirror;
use crate::host::{Result, trace};
use crate::verbs::shared::news;
use crate::verbs::shared::workspace::Workspace;

#[derive(Default)]
pub struct Scope {
    pub extent: Extent,
    /// Read every worktree, however many there are; or else these, besides our own.
    pub is_thorough: bool,
    pub folders: Vec<String>,
    /// Publish nothing, since whoever caused the look only reads.
    pub is_read_only: bool,
    /// What has not been compared by then is unverified.
    pub deadline: Option<Instant>,
    pub trials: Vec<Trial>,
    /// Have git show the conflicting parts of this checkout's collisions.
    pub wants_excerpts: bool,
}

/// A change that a hook asks about.
pub struct Trial {
    pub branch: Option<BranchName>,
    pub tip: CommitId,
    pub target: Target,
    /// It is `tip` with what is staged.
    pub adds_staged: bool,
}

#[derive(Default)]
pub struct CollisionScan {
    pub comparison: Comparison,
    /// The trunk's label.
    pub(super) trunk: String,
    /// The collisions of this clone's work.
    pub(super) found: Vec<Found>,
    /// This checkout's key.
    pub(super) key: String,
    /// This checkout's collisions, or with `Extent::All` everybody's.
    pub collisions: Vec<Collision>,
    pub muted: Vec<Muted>,
    pub excerpts: Vec<Excerpt>,
    pub independent: Vec<BranchName>,
    pub unverified: Vec<Unverified>,
    pub skipped: Skipped,
    /// Whether this checkout has an unlanded change.
    pub has_work: bool,
    /// The worktrees that have uncommitted changes.
    pub dirty: Vec<String>,
    /// Whether git could not read something that it was expected to.
    pub has_failed: bool,
    /// Whether there is something new to publish.
    pub has_news: bool,
    /// The versions of files that a partial clone needs for a verdict.
    pub(super) needed: BTreeSet<ObjectId>,
    pub(super) record: Option<Record>,
}

/// What a look leaves behind.
pub(super) struct Record {
    pub marks: StoredMarks,
    pub seen: Seen,
    pub stacks: Vec<Stack>,
    pub document: Option<Vec<u8>>,
}

impl CollisionScan {
    pub fn own(&self) -> impl Iterator<Item = &Found> {
        self.found.iter().filter(|found| found.work == self.key)
    }
}

/// The key of this checkout's piece.
pub fn own_key(workspace: &Workspace) -> String {
    sources::checkout_piece(workspace, workspace.head.branch.as_ref(), &CommitId::default()).key().to_owned()
}

/// Changes with all that a look reads besides this clone's own branches and files.
pub fn inputs(workspace: &Workspace) -> Result<u64> {
    let Workspace { remotes, view, .. } = workspace;
    let work: Vec<_> =
        view.board.work.iter().map(|work| (&work.id, &work.branch, work.stage.is_live(), &work.by)).collect();
    Ok(fingerprint((
        workspace.trunk_tip(),
        remotes.refs()?.heads,
        remotes.unfetched()?,
        remotes.footprints_stamp(),
        work,
    )))
}

pub fn await_branches(workspace: &Workspace, patience: Duration) {
    if workspace.policy.collisions.enabled && workspace.trunk.observed().is_some() {
        workspace.call.progress.status("fetching branches");
        // Whatever has not come is unverified.
        let _ = workspace.remotes.await_branches(patience, &workspace.call.cancel);
    }
}

/// Looks, and records nothing.
pub fn observe(workspace: &Workspace, scope: &Scope) -> CollisionScan {
    let _span = trace::span(|| "looking for collisions".to_owned());
    let failed = |reason: String, has_failed| CollisionScan {
        unverified: vec![Unverified::new("all work", reason)],
        has_failed,
        ..CollisionScan::default()
    };
    if !workspace.policy.collisions.enabled {
        return failed("`enabled` is false under [collisions] in policy.toml".to_owned(), false);
    }
    scan::scan(workspace, scope).unwrap_or_else(|fault| failed(fault.to_string(), true))
}

/// Looks, stores the result, and has this clone's footprints published in the background.
pub fn take(workspace: &Workspace, scope: &Scope) -> CollisionScan {
    let recorded = || {
        let inputs = inputs(workspace);
        let mut scan = observe(workspace, scope);
        // Where nothing is compared, what was published is withdrawn.
        let is_whole = scan.record.is_some() || !scan.has_failed && scope.deadline.is_none();
        // What is not stored costs a hook its warning, and the next look tries again.
        if is_whole && record(workspace, &mut scan, scope).is_ok() {
            let _ = inputs.and_then(|inputs| stored::note_seen(workspace.repo, inputs));
        }
        scan
    };
    let patience = match scope.deadline {
        Some(deadline) => deadline.saturating_duration_since(Instant::now()) / 2,
        None => workspace.policy.trunk.fetch_timeout,
    };
    let scan = workspace.repo.state.lock(LOOKING).ok().and_then(|mut lock| lock.hold(patience, recorded));
    scan.unwrap_or_else(|| observe(workspace, scope))
}

/// As `take`. A partial clone then fetches the files that both sides change, and looks again.
pub fn take_whole(workspace: &Workspace, scope: &Scope, patience: Duration) -> CollisionScan {
    let mut scan = take(workspace, scope);
    let Some(remote) = workspace.remotes.trunk.remote().filter(|_| workspace.trunk.observed().is_some())
    else {
        return scan;
    };
    let fetch =
        |blobs: &BTreeSet<ObjectId>| Mirror::open(workspace.repo)?.fetch_blobs(remote, blobs, patience);
    // What does not come stays unverified.
    if !scan.needed.is_empty() && fetch(&scan.needed).is_ok_and(|has_come| has_come) {
        scan = take(workspace, scope);
    }
    scan
}

fn record(workspace: &Workspace, scan: &mut CollisionScan, scope: &Scope) -> Result<()> {
    let repo = workspace.repo;
    let mut document = None;
    if let Some(record) = scan.record.take() {
        stored::store_marks(repo, record.marks)?;
        if repo.state.read::<Seen>(SEEN).unwrap_or_default() != record.seen {
            repo.state.write(SEEN, &record.seen)?;
        }
        stored::update_findings(repo, |findings| {
            // A hook may have shown one since the look began.
            let shown = findings.collisions.iter().filter(|old| old.is_shown);
            let shown: BTreeSet<_> = shown.map(|old| (old.identity(), old.turn())).collect();
            let are_shown: Vec<bool> =
                scan.found.iter().map(|found| shown.contains(&(found.identity(), found.turn()))).collect();
            for (found, is_shown) in scan.found.iter_mut().zip(are_shown) {
                found.is_shown |= is_shown;
            }
            let view = &workspace.view;
            let is_gone = |id: &WorkId| view.board.work(id).is_some_and(|work| work.stage == Stage::Gone);
            let released = findings.released(&scan.found, is_gone, view.terms.now);
            *findings = Findings { collisions: scan.found.clone(), released, stacks: record.stacks };
        })?;
        document = record.document;
    }
    // A push may yet be refused, so what it shows is withdrawn only after it.
    if workspace.governed && !scope.is_read_only && (document.is_some() || scope.trials.is_empty()) {
        scan.has_news = workspace.remotes.set_footprints(document.as_deref())? && workspace.view.is_usable();
    }
    if scan.has_news {
        workspace.remotes.publish_footprints(None, &workspace.call.cancel)?;
    }
    Ok(())
}

/// For a command, after the remote has been asked. `publishes` waits until others can see our footprints.
pub fn at_command(workspace: &mut Workspace, scope: &Scope, publishes: bool) -> CollisionScan {
    if !workspace.governed {
        return CollisionScan::default();
    }
    await_branches(workspace, workspace.policy.trunk.fetch_timeout);
    let scan = take(workspace, scope);
    if publishes {
        publish(workspace, &scan);
    }
    workspace.note_footprint(scan.has_work);
    scan
}

/// Waits until others can see the footprints of `scan`. If they cannot in time, a background job goes on trying.
pub(super) fn publish(workspace: &Workspace, scan: &CollisionScan) {
    if scan.has_news {
        let patience = workspace.policy.trunk.fetch_timeout;
        let _ = workspace.remotes.publish_footprints(Some(patience), &workspace.call.cancel);
    }
}

/// This checkout's collisions that are `wanted`, as findings. They are no longer news.
pub fn findings(
    workspace: &mut Workspace,
    scan: &CollisionScan,
    wanted: impl Fn(&Collision) -> bool,
) -> Vec<Finding> {
    if (scan.has_work || scan.has_failed) && workspace.trunk.observed().is_some() {
        note_unverified(workspace, scan);
    }
    let found: Vec<Found> = scan.own().filter(|found| wanted(&found.collision)).cloned().collect();
    mark_shown(workspace, found.iter());
    judge(workspace, &found)
}

pub(super) fn note_unverified(workspace: &mut Workspace, scan: &CollisionScan) {
    if let [first, others @ ..] = &scan.unverified[..] {
        workspace.notes.push(Note::NotCompared(first.what.clone(), first.reason.clone(), others.len()));
    }
}

/// The findings for `found`, at the levels that the policy sets.
pub fn judge(workspace: &Workspace, found: &[Found]) -> Vec<Finding> {
    let Workspace { policy, view, .. } = workspace;
    policy.enforce(collision::check(policy, view, &workspace.origin(), &Vec::from_iter(found)))
}

pub fn mark_shown<'f>(workspace: &Workspace, shown: impl Iterator<Item = &'f Found>) {
    let shown: Vec<&Found> = shown.collect();
    if shown.is_empty() {
        return;
    }
    let is_person = news::show_collisions(workspace, &shown);
    // If this is not stored, they are said again.
    let _ = stored::update_findings(workspace.repo, |findings| {
        let mut collisions: Vec<Found> = Vec::new();
        let identities: BTreeSet<_> = shown.iter().map(|found| found.identity()).collect();
        let spots: BTreeSet<_> = shown.iter().map(|found| (found.identity(), found.spot)).collect();
        for old in findings.collisions.iter().filter(|old| !spots.contains(&(old.identity(), old.spot))) {
            collisions.push(Found {
                is_shown: old.is_shown || is_person && identities.contains(&old.identity()),
                ..old.clone()
            });
        }
        collisions.extend(
            shown.iter().map(|&found| Found { is_shown: found.is_shown || is_person, ..found.clone() }),
        );
        findings.collisions = collisions;
    });
}
