//! What git can tell of whether one session's work is over.

use std::collections::{BTreeMap, HashSet};

use super::workspace::Workspace;
use crate::domain::board::{Ending, Session};
use crate::domain::{Oid, digest};
use crate::host::git::landing::Landing;
use crate::host::{self, identity};

pub struct Survey<'a> {
    workspace: &'a Workspace<'a>,
    trunk: Option<&'a str>,
    trunk_name: &'a str,
    branches: BTreeMap<String, Oid>,
    pub worktrees: HashSet<String>,
}

impl<'a> Survey<'a> {
    pub fn new(workspace: &'a Workspace<'a>, has_own: bool) -> host::Result<Self> {
        let refs = if has_own { workspace.repo.refs(&["refs/heads"])? } else { Vec::new() };
        Ok(Self {
            workspace,
            trunk: workspace.trunk_tip(),
            trunk_name: workspace.last_trunk().map_or("", |trunk| &trunk.branch),
            branches: refs
                .into_iter()
                .map(|(name, tip)| (name.trim_start_matches("refs/heads/").to_owned(), tip))
                .collect(),
            worktrees: identity::worktree_ids(workspace.repo, &workspace.remotes.clone),
        })
    }

    /// All that the verdict on a session depends on.
    pub fn situation(&self, session: &Session, is_here: bool) -> String {
        let names = session
            .branch
            .iter()
            .chain(&session.earlier_branches)
            .map(String::as_str)
            .chain([self.trunk_name]);
        let tips: Vec<_> = names.filter(|_| is_here).map(|name| (name, self.branches.get(name))).collect();
        let work = session.work.as_ref().map(|work| &work.tip);
        digest([format!("{:?}", (self.trunk, tips, work, &session.spent, session.is_open()))], 12)
    }

    pub fn has_lost_branch(&self, session: &Session) -> bool {
        session.branch.as_ref().is_some_and(|branch| !self.branches.contains_key(branch))
    }

    fn landing(&self, branch: &str, trunk: Option<&str>) -> host::Result<Option<Landing>> {
        let both = self.branches.get(branch).zip(trunk);
        both.map(|(tip, trunk)| self.workspace.repo.landing(Some(branch), tip, trunk, self.trunk_name))
            .transpose()
    }

    fn any_pending<'n>(&self, branches: impl IntoIterator<Item = &'n str>) -> host::Result<bool> {
        for branch in branches {
            if self.landing(branch, self.trunk)? == Some(Landing::Pending) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn own_session(&self, session: &Session) -> host::Result<Option<Ending>> {
        let repo = self.workspace.repo;
        let Some(branch) = session.branch.as_deref() else {
            // On a detached HEAD, only what it pushed can be followed.
            let pushed = session.work.as_ref().zip(self.trunk);
            let has_arrived = pushed.map(|(work, trunk)| repo.work_arrived(work, trunk)).transpose()?;
            return Ok((has_arrived == Some(true)).then_some(Ending::Landed));
        };
        if branch == self.trunk_name {
            return Ok(None);
        }
        let Some(tip) = self.branches.get(branch) else {
            let is_off_trunk = self.workspace.head.branch.as_deref() != Some(self.trunk_name);
            let is_here = session.worktree == self.workspace.view.worker.worktree;
            let goes_on =
                repo.was_renamed(branch)? || is_here && is_off_trunk && repo.only_passed_through(branch)?;
            if goes_on {
                return Ok(None);
            }
            // What was pushed may have landed before the branch was cleared away.
            return match (&session.work, self.trunk) {
                (Some(work), Some(trunk)) if repo.work_arrived(work, trunk)? => {
                    self.after_landing(session, &work.tip).map(Some)
                }
                _ => Ok(Some(
                    self.workspace.other_branches(session, None, false)?.unwrap_or(Ending::BranchDeleted),
                )),
            };
        };
        let is_news =
            |landing| matches!(landing, Some(Landing::Landed(work)) if session.spent.as_ref() != Some(&work));
        if is_news(self.landing(branch, self.trunk)?) {
            return self.after_landing(session, tip).map(Some);
        }
        let local_trunk =
            self.branches.get(self.trunk_name).map(String::as_str).filter(|local| Some(*local) != self.trunk);
        match self.trunk {
            Some(trunk) if is_news(self.landing(branch, local_trunk)?) => {
                match self.workspace.other_branches(session, Some(tip), false)? {
                    None => Ok(repo.describe_work(tip, trunk)?.map(|work| Ending::LandedInPart(Some(work)))),
                    aside => Ok(aside),
                }
            }
            _ => Ok(None),
        }
    }

    fn after_landing(&self, session: &Session, tip: &str) -> host::Result<Ending> {
        Ok(match self.workspace.other_branches(session, Some(tip), true)? {
            Some(aside) => aside,
            None if self.any_pending(session.earlier_branches.iter().map(String::as_str))? => {
                Ending::LandedInPart(None)
            }
            None => Ending::Landed,
        })
    }

    /// A record is settled once none of its work is left to land.
    pub fn own_record(&self, record: &Session) -> host::Result<Option<Ending>> {
        let (repo, Some(trunk)) = (self.workspace.repo, self.trunk) else { return Ok(None) };
        let has_arrived = match &record.work {
            Some(work) => {
                repo.is_ancestor(&work.tip, trunk)?
                    || repo.work_arrived(work, trunk)?
                    || repo.content_arrived(&work.tip, trunk)?
            }
            None => false,
        };
        let mut branches: Vec<&str> = record.earlier_branches.iter().map(String::as_str).collect();
        if !has_arrived {
            // It may have been amended, merged into the local trunk, or thrown away.
            branches.extend(record.branch.as_deref().into_iter().chain([self.trunk_name]));
            let is_pushed = match record.branch.as_ref().filter(|_| self.has_lost_branch(record)) {
                Some(branch) => self.workspace.remotes.refs()?.heads.contains_key(branch),
                None => false,
            };
            if is_pushed
                || record.work.as_ref().map(|work| repo.is_in_use(&work.tip)).transpose()? == Some(true)
            {
                return Ok(None);
            }
        }
        Ok(match self.any_pending(branches)? {
            true => (record.work.is_none() && self.has_lost_branch(record)).then_some(Ending::BranchDeleted),
            false => Some(Ending::Landed),
        })
    }

    /// Another clone's branch is known only by what it put on the board.
    pub fn foreign(&self, session: &Session) -> host::Result<Option<Ending>> {
        let (Some(work), Some(trunk)) = (&session.work, self.trunk) else { return Ok(None) };
        let is_on_trunk = session.branch.as_deref() == Some(self.trunk_name);
        // A branch that was deleted is the last of the earlier ones.
        let topics = session.earlier_branches.iter().filter(|branch| *branch != self.trunk_name).count();
        let has_more = topics > usize::from(session.branch.is_none());
        if (if session.is_open() { is_on_trunk } else { has_more })
            || !self.workspace.repo.work_arrived(work, trunk)?
        {
            return Ok(None);
        }
        // An open session publishes its work only if that is all of it.
        Ok(Some(Ending::Landed))
    }
}
