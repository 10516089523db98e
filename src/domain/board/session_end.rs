//! Whether a session has ended by itself, since most people never run `finish`. It may have worked on several
//! branches, and the end of one must not cost the others their claims.

use std::collections::{BTreeMap, HashSet};

use super::{Board, Ending, Session, Terms, Worker};
use crate::domain::change::FileChange;
use crate::domain::path::RepoPath;
use crate::domain::work::landing::{Branch, Recorded, landing};
use crate::domain::work::reflog::{self, Past};
use crate::domain::work::{Answer, History, Landing, Lifecycle, Patches};
use crate::domain::{Oid, fingerprint};

impl Board {
    /// What the verified entries say of the branch `name` at `tip`. `remote` holds the remote's branches.
    pub fn recorded(
        &self,
        name: &str,
        tip: &str,
        remote: &BTreeMap<String, Oid>,
        terms: &Terms,
    ) -> Recorded<'_> {
        let sessions = || {
            self.sessions.iter().filter(|session| session.has_worked_on(name) && terms.is_certain(session))
        };
        let is_on = |session: &Session, branch: &str| session.branch.as_deref() == Some(branch);
        let has_work = |session: &&Session| {
            is_on(session, name) && session.life.patches().is_none_or(|patches| patches.tip != patches.base)
        };
        let is_at_tip = |session: &&Session| session.life.tip().is_some_and(|own| own == tip);
        let pushers = || self.sessions.iter().filter(is_at_tip);
        let was_pushed_on = |branch: &str| pushers().any(|session| is_on(session, branch));
        // Without a twin or a session of its own, it may be that same branch, pushed under another name.
        let is_another = remote.iter().any(|(twin, at)| at == tip && was_pushed_on(twin))
            || sessions().next().is_some() && pushers().any(|session| !session.has_worked_on(name));
        let receipts = self
            .receipts
            .iter()
            .filter(|receipt| receipt.branch.as_deref() == Some(name) && terms.vouches_for(&receipt.clone));
        Recorded {
            tips: sessions()
                .filter(has_work)
                .filter_map(|session| Some((session.life.tip()?, session.life.patches())))
                .collect(),
            receipts: receipts.map(|receipt| &receipt.commit).collect(),
            is_own: sessions()
                .filter(has_work)
                .filter(is_at_tip)
                .any(|session| sessions().all(|other| other.started <= session.started)),
            is_borrowed: is_another && !was_pushed_on(name),
        }
    }
}

/// Where a clone's refs and worktrees stand.
#[derive(Debug, Default)]
pub struct Refs {
    pub trunk_name: String,
    pub trunk: Option<Oid>,
    pub local: BTreeMap<String, Oid>,
    pub remote: BTreeMap<String, Oid>,
    /// This checkout's branch, or its commit if it is detached.
    pub head: String,
    /// The ids of the worktrees that exist.
    pub worktrees: HashSet<String>,
}

/// One clone's view of the sessions' work.
pub struct Survey<'a> {
    pub history: &'a dyn History,
    pub refs: Refs,
    pub board: &'a Board,
    pub terms: &'a Terms,
    pub worker: &'a Worker,
    /// The branches that are checked out. It is seldom needed.
    pub checked_out: Box<dyn Fn() -> Answer<Vec<String>> + 'a>,
}

/// Another branch of a session that has not landed, and what it has changed if anything is committed on it.
type Other<'a> = (&'a String, Option<Vec<RepoPath>>);

impl Survey<'_> {
    /// Changes with all that `ending` depends on, besides history.
    pub fn key(&self, session: &Session) -> u64 {
        let Refs { trunk, local, remote, head, worktrees, .. } = &self.refs;
        let here = (session.clone == self.worker.clone).then(|| {
            let pushed = session.branch.as_ref().map(|branch| remote.get(branch));
            let tips: Vec<_> = self.board.sessions.iter().map(|any| (&any.branch, any.life.tip())).collect();
            (local, pushed, head, worktrees.contains(&session.worktree), tips, &self.terms.only_clone)
        });
        fingerprint((trunk, here, &session.branch, &session.earlier_branches, format!("{:?}", session.life)))
    }

    pub fn ending(&self, session: &Session) -> Answer<Option<Ending>> {
        match &session.life {
            _ if session.clone != self.worker.clone => self.of_another_clone(session),
            Lifecycle::Open { .. } if !self.refs.worktrees.contains(&session.worktree) => {
                Ok(Some(if self.has_lost_branch(session) {
                    Ending::BranchDeleted
                } else {
                    Ending::WorktreeRemoved
                }))
            }
            Lifecycle::Open { spent, .. } => self.of_open(session, spent),
            _ => self.of_finished(session),
        }
    }

    /// Of a local branch, on the trunk or on one of `also`. `None` if there is no such branch.
    pub fn landing(&self, name: &str, also: Option<&Oid>) -> Answer<Option<Landing>> {
        let Refs { trunk_name, trunk, local, remote, .. } = &self.refs;
        let trunks: Vec<&str> = trunk.iter().chain(also).map(String::as_str).collect();
        let Some(tip) = local.get(name).filter(|_| !trunks.is_empty()) else { return Ok(None) };
        let (past, recorded) =
            (Past::of(self.history, name, trunk_name)?, self.board.recorded(name, tip, remote, self.terms));
        landing(self.history, &Branch { name, tip, past, recorded, ..Branch::default() }, trunk_name, &trunks)
            .map(Some)
    }

    /// The local trunk, where that is not the authority's tip.
    pub fn local_trunk(&self) -> Option<&Oid> {
        self.refs.local.get(&self.refs.trunk_name).filter(|local| Some(*local) != self.refs.trunk.as_ref())
    }

    fn has_arrived(&self, session: &Session) -> Answer<bool> {
        let Some((patches, trunk)) = session.life.patches().zip(self.refs.trunk.as_deref()) else {
            return Ok(false);
        };
        Ok(landing(self.history, &Branch::described(patches), &self.refs.trunk_name, &[trunk])?
            .work()
            .is_some())
    }

    fn has_lost_branch(&self, session: &Session) -> bool {
        session.branch.as_ref().is_some_and(|branch| !self.refs.local.contains_key(branch))
    }

    fn any_unlanded<'n>(&self, branches: impl IntoIterator<Item = &'n String>) -> Answer<bool> {
        for branch in branches {
            if self.landing(branch, None)? == Some(Landing::Unlanded) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn of_open(&self, session: &Session, spent: &Option<Oid>) -> Answer<Option<Ending>> {
        let (history, Refs { trunk_name, trunk, local, head, .. }) = (self.history, &self.refs);
        let Some(branch) = &session.branch else {
            // On a detached HEAD, only what it pushed can be followed.
            return Ok(self.has_arrived(session)?.then_some(Ending::Landed));
        };
        if branch == trunk_name {
            return Ok(None);
        }
        let Some(tip) = local.get(branch) else {
            let is_passing = session.worktree == self.worker.worktree && head != trunk_name;
            if reflog::was_renamed(history, branch, local.keys())?
                || is_passing && reflog::only_passed_through(history, branch)?
            {
                return Ok(None);
            }
            // What was pushed may have landed before the branch was cleared away.
            return Ok(Some(match session.life.tip() {
                Some(tip) if self.has_arrived(session)? => self.after_landing(session, tip)?,
                _ => self.going_back(session, None, false)?.unwrap_or(Ending::BranchDeleted),
            }));
        };
        match (self.landing(branch, self.local_trunk())?, trunk) {
            (Some(Landing::Landed { work, .. }), _) if spent.as_ref() == Some(&work) => Ok(None),
            (Some(Landing::Landed { trunk: on, .. }), Some(trunk)) if on == *trunk => {
                self.after_landing(session, tip).map(Some)
            }
            (Some(Landing::Landed { .. }), Some(trunk)) => {
                match self.going_back(session, Some(tip), false)? {
                    None => {
                        Ok(Patches::of(history, tip, trunk)?
                            .map(|patches| Ending::LandedInPart(Some(patches))))
                    }
                    back => Ok(back),
                }
            }
            _ => Ok(None),
        }
    }

    fn after_landing(&self, session: &Session, tip: &str) -> Answer<Ending> {
        Ok(match self.going_back(session, Some(tip), true)? {
            Some(back) => back,
            None if self.any_unlanded(&session.earlier_branches)? => Ending::LandedInPart(None),
            None => Ending::Landed,
        })
    }

    /// A finished session is settled once none of its work is left to land.
    fn of_finished(&self, session: &Session) -> Answer<Option<Ending>> {
        let Refs { trunk_name, local, remote, head, .. } = &self.refs;
        let mut branches: Vec<&String> = session.earlier_branches.iter().collect();
        if !self.has_arrived(session)? {
            // It may have been amended, merged into the local trunk, or thrown away.
            branches.extend(session.branch.iter().chain([trunk_name]));
            let is_pushed = self.has_lost_branch(session)
                && session.branch.iter().any(|branch| remote.contains_key(branch));
            let holders: Vec<&str> =
                local.values().chain([local.get(head).unwrap_or(head)]).map(String::as_str).collect();
            let is_held =
                |tip: &Oid| self.history.commits_beyond(&[tip], &holders, 1).map(|beyond| beyond.is_empty());
            if self.refs.trunk.is_none()
                || is_pushed
                || session.life.tip().map(is_held).transpose()? == Some(true)
            {
                return Ok(None);
            }
        }
        Ok(match self.any_unlanded(branches)? {
            true => (session.life.tip().is_none() && self.has_lost_branch(session))
                .then_some(Ending::BranchDeleted),
            false => Some(Ending::Landed),
        })
    }

    /// Its branch is known only by what it put on the board, which an open session does only if that is all its work.
    fn of_another_clone(&self, session: &Session) -> Answer<Option<Ending>> {
        let trunk_name = &self.refs.trunk_name;
        // A branch that was deleted is the last of the earlier ones.
        let topics = session.earlier_branches.iter().filter(|branch| *branch != trunk_name).count();
        let goes_on = if session.is_open() {
            session.branch.as_ref() == Some(trunk_name)
        } else {
            topics > usize::from(session.branch.is_none())
        };
        Ok((!goes_on && self.has_arrived(session)?).then_some(Ending::Landed))
    }

    /// How the session goes on once its branch, which stood at `tip`, is over. `None` if it does not.
    fn going_back(&self, session: &Session, tip: Option<&str>, has_landed: bool) -> Answer<Option<Ending>> {
        let others = self.other_branches(session, session.branch.as_deref(), tip)?;
        let changed = || others.iter().flat_map(|(_, changed)| changed.iter().flatten());
        let mut kept: Vec<RepoPath> =
            session.paths.iter().filter(|held| changed().any(|path| held.meets(path))).cloned().collect();
        // The branch that the worker has returned to may have uncommitted work under any claim that is left over.
        let checked_out = if others.is_empty() { Vec::new() } else { (self.checked_out)()? };
        let returned_to = others.iter().rfind(|(name, _)| checked_out.contains(name));
        if returned_to.is_some() {
            kept.extend(self.unused_claims(session, tip)?);
        }
        let back_to = returned_to
            .filter(|_| !kept.is_empty())
            .or(others.iter().rfind(|(_, changed)| changed.is_some()));
        Ok(back_to.map(|(name, _)| Ending::Aside { has_landed, back_to: (*name).clone(), kept }))
    }

    /// Whether the landing of `tip` ends the session for certain, so that any clone may close it.
    pub fn is_all_of(&self, session: &Session, branch: Option<&str>, tip: &str) -> Answer<bool> {
        let others = self.other_branches(session, branch, Some(tip))?;
        Ok(others.iter().all(|(_, changed)| changed.is_none())
            && (others.is_empty() || self.unused_claims(session, Some(tip))?.is_empty()))
    }

    /// The latest is last. A branch whose commits `tip` contains is part of that one.
    fn other_branches<'s>(
        &self,
        session: &'s Session,
        own: Option<&str>,
        tip: Option<&str>,
    ) -> Answer<Vec<Other<'s>>> {
        let names = session.earlier_branches.iter().chain(&session.branch);
        let mut others = Vec::new();
        for name in names.filter(|name| **name != self.refs.trunk_name && Some(name.as_str()) != own) {
            let Some(other) = self.refs.local.get(name) else { continue };
            let is_contained =
                || tip.is_some_and(|tip| self.history.is_ancestor(other, tip).unwrap_or(false));
            match self.landing(name, None)? {
                Some(Landing::NoOwnWork) => others.push((name, None)),
                Some(Landing::Unlanded) if !is_contained() => {
                    others.push((name, Some(self.changed_by(other)?)))
                }
                _ => {}
            }
        }
        Ok(others)
    }

    fn unused_claims(&self, session: &Session, tip: Option<&str>) -> Answer<Vec<RepoPath>> {
        let used = tip.map(|tip| self.changed_by(tip)).transpose()?.unwrap_or_default();
        Ok(session.paths.iter().filter(|held| !used.iter().any(|path| held.meets(path))).cloned().collect())
    }

    fn changed_by(&self, tip: &str) -> Answer<Vec<RepoPath>> {
        let base =
            self.refs.trunk.as_ref().map(|trunk| self.history.merge_base(tip, trunk)).transpose()?.flatten();
        let files =
            base.map(|base| self.history.changes_between(&base, tip)).transpose()?.unwrap_or_default();
        Ok(files.iter().flat_map(FileChange::paths).cloned().collect())
    }
}
