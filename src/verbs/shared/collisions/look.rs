//! One look at all unlanded work: compares it, and stores what hooks and news need.

use std::collections::BTreeSet;
use std::time::Duration;

use super::{Unverified, sources};
use crate::domain::collisions::collision::Collision;
use crate::domain::collisions::found::{Findings, Found, Seen, Stack};
use crate::domain::collisions::piece::Piece;
use crate::domain::finding::Finding;
use crate::domain::note::Note;
use crate::domain::rules::collision;
use crate::domain::{BranchName, CommitId, ObjectId, fingerprint};
use crate::host::collisions::{self as stored, LOOKING, SEEN};
use crate::host::git::mirror::Mirror;
use crate::host::{Result, trace};
use crate::verbs::shared::workspace::Workspace;

#[derive(Default)]
pub struct Scope {
    /// Compare others' work with each other's too.
    pub is_all: bool,
    /// Read every worktree, however many there are; or else these, besides our own.
    pub is_thorough: bool,
    pub folders: Vec<String>,
    /// Publish nothing, since whoever caused the look only reads.
    pub is_read_only: bool,
    /// How long to wait for another look to end, if not `fetch_timeout`.
    pub patience: Option<Duration>,
    /// Commits that are being pushed.
    pub pushing: Vec<CommitId>,
}

#[derive(Default)]
pub struct CollisionScan {
    /// Those of this clone's work.
    pub(super) found: Vec<Found>,
    /// This checkout's key.
    pub(super) key: String,
    pub all: Vec<Collision>,
    pub independent: Vec<BranchName>,
    pub unverified: Vec<Unverified>,
    pub pieces: usize,
    pub has_work: bool,
    /// The worktrees that have uncommitted changes.
    pub dirty: Vec<String>,
    /// Whether git could not read something that it was expected to.
    pub has_failed: bool,
    /// Whether there is something new to publish.
    pub has_news: bool,
    /// The versions of files that a partial clone needs for a verdict.
    pub(super) needed: BTreeSet<ObjectId>,
    pub record: Option<Record>,
}

/// What a look leaves behind.
pub struct Record {
    pub pieces: Vec<Piece>,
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
    sources::own_piece(workspace, workspace.head.branch.as_ref(), &CommitId::default())
        .branch
        .map_or_else(|| sources::folder(workspace.repo), String::from)
}

/// Changes with all that a look reads besides this clone's own branches and files.
pub fn inputs(workspace: &Workspace) -> Result<u64> {
    let Workspace { remotes, view, .. } = workspace;
    let work: Vec<_> =
        view.board.work.iter().map(|work| (&work.branch, work.state.is_live(), &work.by)).collect();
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
    match workspace.policy.collisions.enabled {
        true => super::pairs::compare_all(workspace, scope)
            .unwrap_or_else(|fault| failed(fault.to_string(), true)),
        false => failed("`enabled` is false under [collisions] in policy.toml".to_owned(), false),
    }
}

/// Looks, stores the result, and has this clone's footprints published in the background.
pub fn take(workspace: &Workspace, scope: &Scope) -> CollisionScan {
    let recorded = || {
        let (inputs, mut look) = (inputs(workspace), observe(workspace, scope));
        // What is not stored costs a hook its warning, and the next look tries again.
        if (look.record.is_some() || !look.has_failed) && record(workspace, &mut look, scope).is_ok() {
            let _ = inputs.and_then(|inputs| stored::note_seen(workspace.repo, inputs));
        }
        look
    };
    let look = workspace.repo.state.lock(LOOKING).ok().and_then(|mut lock| {
        lock.hold(scope.patience.unwrap_or(workspace.policy.trunk.fetch_timeout), recorded)
    });
    look.unwrap_or_else(|| observe(workspace, scope))
}

/// As `take`. A partial clone then fetches the files that both sides change, and looks again.
pub fn take_whole(workspace: &Workspace, scope: &Scope, patience: Duration) -> CollisionScan {
    let look = take(workspace, scope);
    let remote = workspace.remotes.trunk.remote().filter(|_| workspace.trunk.observed().is_some());
    let fetch = |remote| {
        Mirror::open(workspace.repo).and_then(|mirror| mirror.fetch_blobs(remote, &look.needed, patience))
    };
    match remote.filter(|_| !look.needed.is_empty()).map(fetch) {
        Some(Ok(true)) => take(workspace, scope),
        _ => look,
    }
}

fn record(workspace: &Workspace, look: &mut CollisionScan, scope: &Scope) -> Result<()> {
    let (repo, policy) = (workspace.repo, &workspace.policy);
    let mut document = None;
    if let Some(record) = look.record.take() {
        stored::store(repo, &record.pieces)?;
        if repo.state.read::<Seen>(SEEN).unwrap_or_default() != record.seen {
            repo.state.write(SEEN, &record.seen)?;
        }
        stored::update_findings(repo, |findings| {
            // A hook may have shown one since the look began.
            for found in &mut look.found {
                found.is_shown |=
                    findings.collisions.iter().any(|old| old.is_shown && old.identity() == found.identity());
            }
            *findings = Findings { collisions: look.found.clone(), stacks: record.stacks };
        })?;
        document = record.document.filter(|_| policy.collisions.publish);
    }
    // A push may yet be refused, so what it shows is withdrawn only after it.
    if workspace.governed && !scope.is_read_only && (document.is_some() || scope.pushing.is_empty()) {
        look.has_news = workspace.remotes.set_footprints(document.as_deref())? && workspace.view.is_usable();
    }
    if look.has_news {
        workspace.remotes.publish_footprints(None, &workspace.call.cancel)?;
    }
    Ok(())
}

/// For a command or pre-push, after the remote has been asked. `publishes` waits until others can see our footprints.
pub fn at_command(workspace: &mut Workspace, scope: &Scope, publishes: bool) -> CollisionScan {
    if !workspace.governed {
        return CollisionScan::default();
    }
    let patience = workspace.policy.trunk.fetch_timeout;
    await_branches(workspace, patience);
    let look = take(workspace, scope);
    if publishes && look.has_news {
        let _ = workspace.remotes.publish_footprints(Some(patience), &workspace.call.cancel);
    }
    workspace.note_footprint(look.has_work);
    look
}

/// This checkout's collisions that are `wanted`, as findings. They are no longer news.
pub fn findings(
    workspace: &mut Workspace,
    look: &CollisionScan,
    wanted: impl Fn(&Collision) -> bool,
) -> Vec<Finding> {
    if look.has_work && !look.unverified.is_empty() && workspace.trunk.observed().is_some() {
        let first = &look.unverified[0];
        workspace.notes.push(Note::NotCompared(
            first.what.clone(),
            first.reason.clone(),
            look.unverified.len() - 1,
        ));
    }
    let found: Vec<&Found> = look.own().filter(|found| wanted(&found.collision)).collect();
    mark_shown(workspace, found.iter().copied());
    workspace.policy.enforce(collision::check(
        &workspace.policy,
        &workspace.view,
        &workspace.origin(),
        &found,
    ))
}

pub fn mark_shown<'f>(workspace: &Workspace, shown: impl Iterator<Item = &'f Found>) {
    let shown: Vec<&Found> = shown.collect();
    let identities: BTreeSet<_> = shown.iter().map(|found| found.identity()).collect();
    if !shown.is_empty() {
        let _ = stored::update_findings(workspace.repo, |findings| {
            findings.collisions.retain(|old| {
                shown.iter().all(|new| (new.identity(), new.spot) != (old.identity(), old.spot))
            });
            findings
                .collisions
                .iter_mut()
                .for_each(|old| old.is_shown |= identities.contains(&old.identity()));
            findings.collisions.extend(shown.iter().map(|&found| Found { is_shown: true, ..found.clone() }));
        });
    }
}
