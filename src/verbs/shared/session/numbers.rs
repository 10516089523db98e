//! Finds the identifiers that the repository has already, so that a claim gets none of them.

use crate::domain::board::Wanted;
use crate::domain::board::op::Next;
use crate::domain::note::Note;
use crate::domain::policy::series::{self, Identifier, Series};
use crate::domain::work::Target;
use crate::domain::{CommitId, text};
use crate::host::git::Repo;
use crate::host::{self, workplans};
use crate::verbs::shared::collisions::look;
use crate::verbs::shared::judge;
use crate::verbs::shared::workspace::Workspace;

/// Returns the identifiers on the trunk and the checkout's target, or among the remote's tags, with what bears each.
pub fn landed(workspace: &Workspace, series: &Series) -> anyhow::Result<Vec<(Identifier, String)>> {
    let mut names: Vec<(String, String)> = Vec::new();
    if !series.is_tags() {
        for base in judge::bases(workspace, &workspace.view.target)? {
            let files = judge::bearers(workspace.repo, series, &base.commit, None)?.into_iter();
            names.extend(
                files.map(|file| (file.path.to_string(), format!("{} on {}", file.path, base.label))),
            );
        }
    } else if let Some(remote) = workspace.last_trunk().and_then(|trunk| trunk.remote.as_ref()) {
        let tags = workspace.remotes.refs()?.tags.into_keys();
        names.extend(tags.map(|tag| (format!("refs/tags/{tag}"), format!("the tag {tag} on {remote}"))));
    }
    Ok(names.into_iter().filter_map(|(name, bearer)| Some((series.identify(&name)?, bearer))).collect())
}

/// Returns those of `wanted` that a take-over allows to be used twice. A number that is only taken from another worker
/// is not among them, since that worker's file is not meant to land.
pub fn deliberate_duplicates(workspace: &Workspace, wanted: &[Wanted]) -> anyhow::Result<Vec<Identifier>> {
    let mut duplicates = Vec::new();
    for id in wanted.iter().filter_map(Wanted::id) {
        let Some(series) = workspace.policy.series(id.series()).filter(|series| !series.is_tags()) else {
            continue;
        };
        let is_free = workspace.view.conflicts(&Wanted::Id(id.clone())).is_empty();
        if is_free || landed(workspace, series)?.iter().any(|(used, _)| used == id) {
            duplicates.push(id.clone());
        }
    }
    Ok(duplicates)
}

/// Returns what `--next` must be above: all that has landed, is on a branch or lies in a worktree. The board's own
/// numbers are added when the claim is decided.
pub fn next_in(workspace: &mut Workspace, series: &Series) -> anyhow::Result<Next> {
    let backlog = workspace.policy.backlog_of(series).cloned();
    let series = &if backlog.is_some() { series.by_whole_number() } else { series.clone() };
    let mut used: Vec<Identifier> = landed(workspace, series)?.into_iter().map(|(id, _)| id).collect();
    let mut names: Vec<String> = Vec::new();
    if series.is_tags() {
        names.extend(workspace.repo.refs(&["refs/tags"])?.into_iter().map(|(name, _)| name));
    } else {
        names.extend(in_worktrees(workspace.repo, series)?);
        match on_branches(workspace, series) {
            Ok(added) => names.extend(added),
            Err(fault) => {
                workspace.notes.push(Note::NotChecked(format!("the numbers on other branches: {fault}")))
            }
        }
    }
    used.extend(names.iter().filter_map(|name| series.identify(name)));
    let first = match &backlog {
        Some(folder) => {
            let width =
                workplans::backlog::at(workspace.repo, folder).map_or(0, |project| project.config.padding);
            Identifier::new(&series.name, &format!("{:0width$}", 1))
        }
        None => series.first(),
    };
    Ok(Next { first, highest: series::highest(&series.name, &used), whole: backlog.is_some() })
}

fn in_worktrees(repo: &Repo, series: &Series) -> host::Result<Vec<String>> {
    let mut names = Vec::new();
    for worktree in repo.worktrees()? {
        let other =
            if worktree.path == repo.top { Ok(repo.clone()) } else { Repo::open_other(&worktree.path) };
        // A worktree that git cannot open has no files that could ever be committed.
        let files = other.and_then(|other| other.files_here(&series.folder().into()));
        names.extend(files.into_iter().flatten().map(|path| path.to_string()));
    }
    Ok(names)
}

/// Returns the files that the remote's branches have lately added in the folder of `series`. A colleague without
/// majordomus has reserved none of their numbers.
fn on_branches(workspace: &mut Workspace, series: &Series) -> anyhow::Result<Vec<String>> {
    let Some(trunk) = workspace.targets().tip_of(&Target::Trunk)? else { return Ok(Vec::new()) };
    look::await_branches(workspace, workspace.policy.trunk.fetch_timeout);
    let heads = workspace.remotes.refs()?.heads;
    let lacking = workspace.repo.lacking(&heads, |(_, tip)| tip);
    let is_here = |tip: &&CommitId| lacking.iter().all(|(_, other)| other != tip);
    let tips: Vec<&CommitId> = heads.values().filter(is_here).collect();
    let age = i64::try_from(workspace.policy.board.max_branch_age.as_secs())?;
    let since = host::clock::now().as_second().saturating_sub(age).max(0);
    let added = workspace.repo.files_added(&tips, &trunk.commit, since, &series.folder().into())?;
    if !lacking.is_empty() && workspace.policy.collisions.enabled {
        let names = text::list(lacking.iter().map(|(name, _)| name), 3);
        workspace
            .notes
            .push(Note::NotChecked(format!("the numbers on {names}, which this clone has not fetched; `majordomus collisions` fetches every branch")));
    }
    Ok(added.iter().map(ToString::to_string).collect())
}
