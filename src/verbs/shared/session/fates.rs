//! Spares git the question whether work has ended. The trunk moves all day, and seldom in a given colleague's files.

use std::collections::HashMap;

use crate::domain::path::RepoPath;
use crate::domain::work::{Answer, History};
use crate::domain::{CloneId, CommitId};
use crate::host::cache::Cache;
use crate::verbs::shared::workspace::Workspace;

pub struct Fates<'a> {
    workspace: &'a Workspace<'a>,
    trunk: Option<CommitId>,
    /// By an entry's key, the trunk at which it last went on.
    going_on: Cache<'a, Option<CommitId>>,
    /// How many more entries of other clones may be put to git.
    left: usize,
    pub is_complete: bool,
}

impl<'a> Fates<'a> {
    pub fn new(workspace: &'a Workspace, trunk: Option<CommitId>, limit: usize) -> Self {
        let going_on = Cache::open(&workspace.repo.state, "unlanded", 128 << 10);
        Self { workspace, trunk, going_on, left: limit, is_complete: true }
    }

    /// Each entry comes with its files, and a commit of the trunk at which it went on. It still does if they are the
    /// same there as now, which takes no process to see.
    pub fn pass_over_untouched<'w>(
        &mut self,
        entries: impl Iterator<Item = (u64, (&'w [RepoPath], &'w CommitId))>,
    ) {
        let (repo, Some(trunk)) = (self.workspace.repo, &self.trunk) else { return };
        let mut by_commit: HashMap<CommitId, Vec<(String, &[RepoPath])>> = HashMap::new();
        for (key, (paths, base)) in entries {
            let key = key.to_string();
            let since =
                self.going_on.get(&key).and_then(|since| (*since).clone()).unwrap_or_else(|| base.clone());
            if since != *trunk {
                by_commit.entry(since).or_default().push((key, paths));
            } else if self.going_on.get(&key).is_none() {
                self.going_on.put(&key, Some(since));
            }
        }
        for (since, entries) in by_commit.into_iter().filter(|(since, _)| repo.root_tree(since).is_some()) {
            let paths: Vec<RepoPath> = entries.iter().flat_map(|(_, paths)| *paths).cloned().collect();
            let (Ok(then), Ok(now)) = (repo.entry_ids(&since, &paths), repo.entry_ids(trunk, &paths)) else {
                continue;
            };
            let mut changes = then.iter().zip(&now).map(|(then, now)| then != now);
            for (key, paths) in entries {
                if changes.by_ref().take(paths.len()).filter(|has_changed| *has_changed).count() == 0 {
                    self.going_on.put(&key, Some(trunk.clone()));
                }
            }
        }
    }

    /// Returns what has become of an entry of `clone`. `None` if it goes on, or if git cannot tell, which is not remembered.
    pub fn of<F>(
        &mut self,
        key: u64,
        clone: &CloneId,
        survey: impl FnOnce() -> Answer<Option<F>>,
    ) -> Option<F> {
        let key = key.to_string();
        if self.going_on.get(&key).is_some_and(|trunk| *trunk == self.trunk) {
            return None;
        }
        if *clone != self.workspace.view.worker.clone {
            self.is_complete = self.left > 0;
            self.left = self.left.checked_sub(1)?;
        }
        survey().ok()?.or_else(|| {
            self.going_on.put(&key, self.trunk.clone());
            None
        })
    }
}
