//! The task warnings of a change, and the tasks that it leaves ready.

use crate::verbs::shared::facts;
use crate::verbs::shared::workspace::Workspace;
use std::collections::HashSet;
use std::sync::Arc;

use super::JudgedChange;
use crate::domain::finding::Finding;
use crate::domain::path::RepoPath;
use crate::domain::policy::Policy;
use crate::domain::tasks::{Offer, Role, introduced};
use crate::host;
use crate::host::git::Repo;
use crate::host::workplans::{self, File, Library, Snapshot};

#[derive(Debug, Default)]
pub struct Review {
    /// The warnings that the change causes, or whose block it edits, at the levels in force.
    pub findings: Vec<Finding>,
    /// How many others there are.
    pub older: usize,
}

/// The tasks that are on offer once the change is made. One that touches none leaves them as its base has them.
pub fn offers(workspace: &Workspace, subject: &JudgedChange) -> host::Result<Arc<Vec<Offer>>> {
    let (repo, policy) = (workspace.repo, &workspace.policy);
    let mut paths = subject.files.iter().flat_map(|file| file.paths());
    let untouched = subject.base.filter(|_| paths.all(|path| Role::of(path, &policy.tasks).is_none()));
    if let (Snapshot::Commit(commit), _) | (Snapshot::Staged, Some(commit)) = (subject.after, untouched) {
        let here = workplans::offers(repo, policy, commit)?;
        if workspace
            .trunk_tip()
            .is_none_or(|trunk| workplans::offers(repo, policy, trunk).is_ok_and(|there| there == here))
        {
            return Ok(here);
        }
    }
    Ok(Arc::new(facts::offers(workspace, &workplans::load(repo, policy, subject.after)?)))
}

/// Judges what `changed` makes of the way from `before` to `after`. Differences in other paths, such as those
/// that a merge brings in, are not the change's doing.
pub fn review(
    repo: &Repo,
    policy: &Policy,
    before: Snapshot,
    after: Snapshot,
    changed: &[RepoPath],
) -> host::Result<Review> {
    let changed: HashSet<&RepoPath> =
        changed.iter().filter(|path| Role::of(path, &policy.tasks).is_some()).collect();
    if changed.is_empty() {
        let older = match (before, after) {
            (_, Snapshot::Commit(commit)) | (Snapshot::Commit(commit), Snapshot::Staged) => {
                workplans::tally(repo, policy, commit)?
            }
            (Snapshot::Empty, Snapshot::Staged) => 0,
            _ => policy.enforce(workplans::load(repo, policy, after)?.findings()).len(),
        };
        return Ok(Review { findings: Vec::new(), older });
    }
    let mut library = Library::new(repo, policy);
    let (earlier, later) = (library.files(before)?, library.files(after)?);
    let warnings = library.corpus(&later)?.warnings();
    let is_changed = |file: &&File| changed.contains(&file.path);
    let mut undone: Vec<File> = earlier
        .iter()
        .filter(is_changed)
        .chain(later.iter().filter(|file| !is_changed(file)))
        .cloned()
        .collect();
    undone.sort_by(|a, b| a.path.cmp(&b.path));
    let mut caused = vec![true; warnings.len()];
    for baseline in
        [Some(&undone), Some(&earlier).filter(|earlier| **earlier != undone)].into_iter().flatten()
    {
        if caused.contains(&true) {
            let new =
                introduced(&library.corpus(baseline)?.warnings(), &warnings, |path| changed.contains(path));
            caused.iter_mut().zip(new).for_each(|(caused, new)| *caused &= new);
        }
    }
    let (new, old): (Vec<_>, Vec<_>) =
        warnings.into_iter().map(|warning| warning.finding).zip(caused).partition(|(_, caused)| *caused);
    let enforced =
        |findings: Vec<(Finding, bool)>| policy.enforce(findings.into_iter().map(|(finding, _)| finding));
    Ok(Review { findings: enforced(new), older: enforced(old).len() })
}
