//! Meets a collision before the work instead of at the commit. It answers from the last observation.

use crate::verbs::shared::session::auto;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

use crate::domain::change::{FileChange, Kind};
use crate::domain::contact::Asking;
use crate::domain::facts::case::Case;
use crate::domain::facts::{Allowance, Position};
use crate::domain::finding::Finding;
use crate::domain::known::Known;
use crate::domain::path::RepoPath;
use crate::domain::rules::claim_conflict;
use crate::host::git::Repo;
use crate::host::{self, platform};
use crate::verbs::shared::session::close;
use crate::verbs::shared::session::write;
use crate::verbs::shared::workspace::Workspace;
use crate::verbs::{Call, Report, Surface};

/// Judges each file in the worktree that holds it. The agent stands in `cwd`.
pub fn before_edit(cwd: &Path, files: &[PathBuf], offline: bool) -> anyhow::Result<Report<()>> {
    let mut by_worktree: BTreeMap<PathBuf, BTreeSet<RepoPath>> = BTreeMap::new();
    for (top, path) in files.iter().filter_map(|file| locate(&cwd.join(file))) {
        by_worktree.entry(top).or_default().insert(path);
    }
    let (here, mut findings, mut fault) = (cwd.canonicalize().ok(), Vec::new(), None);
    for (top, paths) in by_worktree {
        let judged = Repo::open_at_top(&top).map_err(Into::into).and_then(|repo| {
            let mut call = Call::within(Surface::Hook, repo);
            (call.dir_was_named, call.offline) = (here.as_ref() != Some(&top), offline);
            Ok(Report::new(()).findings(judge(&call, paths)?).placed(&call.place()).findings)
        });
        match judged {
            Ok(more) => findings.extend(more),
            Err(error) => fault = Some(error),
        }
    }
    fault.filter(|_| findings.is_empty()).map_or(Ok(Report::new(()).findings(findings)), Err)
}

/// The work tree in which a write to `file` would land, and the path there. Neither it nor its folders need exist.
fn locate(file: &Path) -> Option<(PathBuf, RepoPath)> {
    let (mut real, rest) =
        file.ancestors().find_map(|part| Some((part.canonicalize().ok()?, file.strip_prefix(part).ok()?)))?;
    for component in rest.components() {
        match component {
            Component::ParentDir => drop(real.pop()),
            other => real.push(other),
        }
    }
    let top = real.ancestors().skip(1).find(|folder| Repo::is_top(folder))?;
    let inside = real.strip_prefix(top).ok().filter(|inside| !inside.starts_with(".git"))?;
    Some((top.to_owned(), RepoPath::from_bytes(platform::bytes(inside.as_os_str()))))
}

fn judge(call: &Call, mut paths: BTreeSet<RepoPath>) -> anyhow::Result<Vec<Finding>> {
    let repo = call.repo()?;
    let Some(policy) = host::policy::load(repo)?.filter(|policy| policy.board.enabled) else {
        return Ok(Vec::new());
    };
    let workspace = &mut Workspace::new(call, Some(policy), repo.head()?)?;
    let mut findings = conflicts(workspace, &paths);
    if !findings.is_empty() {
        // Only now is it worth asking git for its spelling, what a commit would overlook, and whose work has landed.
        paths = repo.respell(paths.into_iter().collect())?.into_iter().collect();
        close::end_work_of_holders(workspace, &findings)?;
        for ignored in repo.ignored(&paths)? {
            paths.remove(&ignored);
        }
        let is_excused = repo.operation_in_progress()?.is_some() || repo.state.probe().is_err();
        findings =
            conflicts(workspace, &paths).into_iter().map(|finding| finding.lenient_if(is_excused)).collect();
    }
    // After a denial the holder may have let go already, and the next attempt should know.
    let may_be_stale = findings.iter().any(Finding::refuses) && workspace.view.answer.observed().is_some();
    if (may_be_stale || workspace.asking != Asking::No) && workspace.remotes.uses_network() && !call.offline {
        let _ = workspace.remotes.ask_in_background();
    }
    let opens = auto::is_to_open(workspace) && !findings.iter().any(Finding::refuses);
    if opens && repo.ignored(&paths)?.len() < paths.len() {
        auto::open(workspace)?;
    }
    write::renew_lease(workspace, &write::plain_status(workspace, None))?;
    Ok(findings)
}

fn conflicts(workspace: &Workspace, paths: &BTreeSet<RepoPath>) -> Vec<Finding> {
    // Edits add up, so none is trivial by its size.
    let edit = |path: &RepoPath| FileChange {
        path: path.clone(),
        kind: Kind::Modified,
        lines: Some(usize::MAX),
        blob: String::new(),
    };
    let (files, origin, view) =
        (paths.iter().map(edit).collect::<Vec<_>>(), workspace.origin(), &workspace.view);
    let position = Position {
        target: None,
        behind: Known::unverified(""),
        allowance: Allowance::None,
        update: Vec::new(),
    };
    let findings = claim_conflict::check(&Case::new(&workspace.policy, view, &position, &origin, &files));
    // An agent that set MAJORDOMUS_SESSION in its shell cannot pass it to its hooks, so the holder may be itself.
    let may_be_own = |finding: &Finding| {
        let mut neighbours =
            view.board.sessions.iter().filter(|other| other.worktree == view.worker.worktree);
        !view.worker.named
            && view.session().is_none()
            && neighbours.any(|neighbour| finding.subject.as_ref() == Some(&neighbour.name))
    };
    let excuse = |finding: Finding| if may_be_own(&finding) { finding.lenient_if(true) } else { finding };
    workspace.policy.enforce(findings.into_iter().map(excuse))
}
