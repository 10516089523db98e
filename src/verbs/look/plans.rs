//! Which plans the pages show. A cockpit runs for weeks in a checkout that nobody updates, so they follow the trunk.

use crate::domain::note::Note;
use crate::domain::path::RepoPath;
use crate::domain::tasks::{Corpus, roots};
use crate::domain::work::History;
use crate::domain::{CommitId, policy};
use crate::host::workplans::Library;
use crate::verbs::shared::workspace::Workspace;

/// What the plans and the policy were read from.
pub struct Basis {
    pub head: Option<CommitId>,
    /// They have uncommitted changes. Only the site says so.
    pub is_edited: bool,
    /// The trunk's name and tip, if it has changes to the plans that the checkout lacks and the pages show.
    pub trunk: Option<(String, CommitId)>,
    /// It has such changes, but they cannot be read.
    pub is_outdated: bool,
}

impl Basis {
    pub fn of_checkout(workspace: &Workspace) -> Self {
        Self { head: workspace.head.commit.clone(), is_edited: false, trunk: None, is_outdated: false }
    }

    /// The trunk's plans with the checkout's own changes, unless the checkout has them all.
    pub fn follow_trunk(&mut self, workspace: &mut Workspace) -> Option<Corpus> {
        let (repo, trunk, head) = (workspace.repo, workspace.last_trunk()?, self.head.as_ref()?);
        let (name, tip) = (trunk.label(), trunk.tip.clone().filter(|tip| tip != head)?);
        let base = repo.merge_base(head, &tip).ok().flatten().unwrap_or_else(|| head.clone());
        let has_changed = |paths: &[RepoPath]| repo.entry_ids(&base, paths) != repo.entry_ids(&tip, paths);
        if has_changed(&[policy::FILE.into()]) {
            workspace.notes.push(Note::PolicyIsOlder(name.clone()));
        }
        if !has_changed(&roots(&workspace.policy.tasks)) {
            return None;
        }
        let merged = Library::new(repo, &workspace.policy).merged(&base, &tip).ok().flatten();
        (self.is_outdated, self.trunk) = (merged.is_none(), merged.as_ref().map(|_| (name, tip)));
        merged
    }
}

pub fn is_edited(workspace: &Workspace) -> bool {
    let read = [roots(&workspace.policy.tasks), vec![policy::FILE.into()]].concat();
    let uncommitted = workspace.repo.dirty_paths().unwrap_or_default();
    uncommitted.iter().any(|path| read.iter().any(|root| root.contains(path)))
}
