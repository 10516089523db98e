//! A session may work on several branches. The end of one must not cost the others their claims.

use super::workspace::Workspace;
use crate::domain::board::{Ending, Session};
use crate::domain::change::FileChange;
use crate::domain::path::RepoPath;
use crate::host;
use crate::host::git::landing::Landing;

/// Another branch of the session, which has not landed.
struct Beside {
    name: String,
    /// `None` if nothing is committed on it yet.
    changed: Option<Vec<RepoPath>>,
}

impl Workspace<'_> {
    /// How the session goes on once its branch, which stood at `tip`, is over. `None` if it does not.
    pub fn other_branches(
        &self,
        session: &Session,
        tip: Option<&str>,
        has_landed: bool,
    ) -> host::Result<Option<Ending>> {
        let others = self.branches_beside(session, session.branch.as_deref(), tip)?;
        if others.is_empty() {
            return Ok(None);
        }
        let changed = || others.iter().flat_map(|other| other.changed.iter().flatten());
        let needed = session.paths.iter().filter(|held| changed().any(|path| held.meets(path)));
        let mut kept: Vec<RepoPath> = needed.cloned().collect();
        // The branch that the worker has returned to may have uncommitted work under any claim that is left over.
        let worktrees = self.repo.worktrees()?;
        let returned_to =
            others.iter().rfind(|other| worktrees.iter().any(|any| any.branch.as_ref() == Some(&other.name)));
        if returned_to.is_some() {
            kept.extend(self.unused_claims(session, tip)?);
        }
        let back_to =
            returned_to.filter(|_| !kept.is_empty()).or(others.iter().rfind(|other| other.changed.is_some()));
        Ok(back_to.map(|other| Ending::Aside { has_landed, back_to: other.name.clone(), kept }))
    }

    /// Whether the landing of `tip` ends the session for certain, so that any clone may close it.
    pub fn is_all_of(&self, session: &Session, branch: Option<&str>, tip: &str) -> host::Result<bool> {
        let others = self.branches_beside(session, branch, Some(tip))?;
        Ok(others.iter().all(|other| other.changed.is_none())
            && (others.is_empty() || self.unused_claims(session, Some(tip))?.is_empty()))
    }

    /// The latest is last. A branch whose commits `tip` contains is part of that one.
    fn branches_beside(
        &self,
        session: &Session,
        own: Option<&str>,
        tip: Option<&str>,
    ) -> host::Result<Vec<Beside>> {
        let Some((trunk, trunk_name)) = self.trunk_tip().zip(self.last_trunk().map(|trunk| &trunk.branch))
        else {
            return Ok(Vec::new());
        };
        let names = session.earlier_branches.iter().chain(&session.branch);
        let mut others = Vec::new();
        for name in names.filter(|name| *name != trunk_name && Some(name.as_str()) != own) {
            let Some(other) = self.repo.branch_tip(name)? else { continue };
            let is_contained = || tip.is_some_and(|tip| self.repo.is_ancestor(&other, tip).unwrap_or(false));
            match self.repo.landing(Some(name), &other, trunk, trunk_name)? {
                Landing::NoOwnWork => others.push(Beside { name: name.clone(), changed: None }),
                Landing::Pending if !is_contained() => {
                    others.push(Beside { name: name.clone(), changed: Some(self.changed_by(&other)?) })
                }
                _ => {}
            }
        }
        Ok(others)
    }

    fn unused_claims(&self, session: &Session, tip: Option<&str>) -> host::Result<Vec<RepoPath>> {
        let used = tip.map(|tip| self.changed_by(tip)).transpose()?.unwrap_or_default();
        Ok(session.paths.iter().filter(|held| !used.iter().any(|path| held.meets(path))).cloned().collect())
    }

    fn changed_by(&self, tip: &str) -> host::Result<Vec<RepoPath>> {
        let base = self.trunk_tip().map(|trunk| self.repo.merge_base(tip, trunk)).transpose()?.flatten();
        let files = base.map(|base| self.repo.changes_between(&base, tip)).transpose()?.unwrap_or_default();
        Ok(files.iter().flat_map(FileChange::paths).cloned().collect())
    }
}
