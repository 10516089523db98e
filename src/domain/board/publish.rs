//! Turns what a clone knows into what it puts on the board. Every operation is made by `operation`, and the board only
//! ever sees operations, so nothing else can reach the remote.

use jiff::Timestamp;

use super::op::{Activity, Edit, Op, Report, Sighting, Worker};
use crate::domain::path::RepoPath;
use crate::domain::policy::Publish;
use crate::domain::policy::series::Identifier;
use crate::domain::work::details::summary;
use crate::domain::work::disclosure::Disclosure;
use crate::domain::work::{Details, Kind, Target};
use crate::domain::{CommitId, WorkId};

/// All that a worker has just seen of itself.
#[derive(Debug, Clone, Default)]
pub struct Status {
    /// Commits behind its target, and whether that is past the bound.
    pub behind: Option<(usize, bool)>,
    /// The commit of the trunk that they were counted from.
    pub trunk: Option<CommitId>,
    pub mcp: bool,
    /// The work in its checkout, or the work that it pushes.
    pub work: Option<OwnWork>,
}

/// A piece of this clone's work, and what the worker has just done on it.
#[derive(Debug, Clone, Default)]
pub struct OwnWork {
    pub id: WorkId,
    pub details: Details,
    pub activity: Activity,
    /// The reserved numbers that the change uses.
    pub numbers: Vec<Identifier>,
    /// The files that the change edits.
    pub changed: Vec<RepoPath>,
    /// The paths that the worker has claimed, and so has typed.
    pub claims: Vec<RepoPath>,
    /// Whether the board has a record of it already.
    pub is_recorded: bool,
    /// The strictest of the settings that apply to its branch.
    pub setting: Publish,
}

/// An operation, and the details that stay in the clone.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Submission {
    /// `None` if only the details have changed.
    pub op: Option<Op>,
    pub details: Option<(WorkId, Details)>,
}

pub fn operation(id: String, at: Timestamp, worker: &Worker, status: &Status, edit: Edit) -> Op {
    let work = status.work.as_ref();
    let disclosure = work.map_or(Disclosure::Nothing, |work| Disclosure::of(&work.details, work.setting));
    let is_pushed = work.is_some_and(|work| work.details.pushed.is_some());
    // A session's name is that of its folder, unless MAJORDOMUS_SESSION gave it one.
    let shows_name = worker.named || is_pushed || disclosure >= Disclosure::Named;
    let worker = Worker {
        name: if shows_name { worker.name.clone() } else { String::new() },
        host: if disclosure == Disclosure::All { worker.host.clone() } else { String::new() },
        ..worker.clone()
    };
    let sighting = Sighting {
        behind: status.behind,
        trunk: status.trunk.clone(),
        mcp: status.mcp,
        target: work.map(|work| public_target(&work.details)).unwrap_or_default(),
        work: work.and_then(report),
    };
    Op { id, at, worker, sighting, edit, provisional: false }
}

/// Returns `None` if the board is not to know of the work at all.
pub fn report(work: &OwnWork) -> Option<Report> {
    let details = &work.details;
    let disclosure = Disclosure::of(details, work.setting);
    let is_hidden = disclosure == Disclosure::Nothing && details.pushed.is_none();
    let is_needed = work.is_recorded || !work.numbers.is_empty() || details.consent != Default::default();
    if is_hidden && !is_needed {
        return None;
    }
    // The name of the trunk, or of an exempt branch that the remote has, is no secret.
    let is_shared_branch = details.kind == Kind::Direct && !details.is_target_private;
    let shows_branch = disclosure >= Disclosure::Named || is_shared_branch && !is_hidden;
    let claimed = work.claims.iter().filter(|claim| details.paths.iter().any(|path| claim.contains(path)));
    let unpushed_paths: Vec<&RepoPath> = match disclosure {
        Disclosure::Nothing => Vec::new(),
        Disclosure::Ranges | Disclosure::Named => details.paths_on_remote.iter().collect(),
        Disclosure::All => details.paths.iter().collect(),
    };
    let mut paths: Vec<RepoPath> = details.pushed_paths.iter().chain(unpushed_paths).cloned().collect();
    if disclosure > Disclosure::Nothing {
        // A claim stands for the new files under it, so that the board can tell which claims the work still needs.
        let unmet: Vec<&RepoPath> =
            claimed.filter(|claim| !paths.iter().any(|path| claim.contains(path))).collect();
        paths.extend(unmet.into_iter().cloned());
    }
    let was_pushed =
        |path: &&RepoPath| disclosure > Disclosure::Nothing && details.pushed_paths.contains(path);
    Some(Report {
        id: work.id.clone(),
        kind: details.kind,
        branch: details.branch().filter(|_| shows_branch).cloned(),
        target: if is_hidden { Target::Unknown } else { public_target(details) },
        pushed: details.pushed.clone(),
        has_unpushed: details.has_unpushed(),
        paths: summary(paths),
        activity: work.activity,
        numbers: work.numbers.clone(),
        changed_again: work.changed.iter().filter(was_pushed).cloned().collect(),
    })
}

fn public_target(details: &Details) -> Target {
    if details.is_target_private { Target::Unknown } else { details.target.clone() }
}
