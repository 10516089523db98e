//! Which work and which sessions are over, since most people never run `finish` and no hook runs at a merge.

use std::collections::{BTreeMap, HashSet};

use super::op::{SessionUpdate, Topic};
use super::recorded::RemoteRefs;
use super::{Board, Ending, Item, Session, Stage, Terms, Work, Worker};
use crate::domain::change::FileChange;
use crate::domain::path::RepoPath;
use crate::domain::work::landing::{BranchEvidence, landing};
use crate::domain::work::reflog::{self, Past};
use crate::domain::work::{Answer, History, Landing, Lifecycle, Patches};
use crate::domain::{BranchName, CloneId, CommitId, fingerprint};

/// Where a clone's refs and worktrees stand.
#[derive(Debug, Default)]
pub struct CloneState {
    pub trunk_name: BranchName,
    pub trunk: Option<CommitId>,
    pub local: BTreeMap<BranchName, CommitId>,
    pub remote: RemoteRefs,
    /// The user's own copy of the remote's branches, which a push moves.
    pub tracking: BTreeMap<BranchName, CommitId>,
    pub exempt: crate::domain::path::Globs,
    /// This checkout's branch, or its commit if it is detached.
    pub head: String,
    /// The ids of the worktrees that exist.
    pub worktrees: HashSet<String>,
}

/// One clone's view of the sessions' work.
pub struct Survey<'a> {
    pub history: &'a dyn History,
    pub refs: CloneState,
    pub board: &'a Board,
    pub terms: &'a Terms,
    pub worker: &'a Worker,
}

impl Survey<'_> {
    /// Changes with all that a verdict on an entry of `clone` depends on, besides the trunk and history.
    pub fn key(&self, clone: &CloneId, branch: Option<&BranchName>, entry: &dyn std::fmt::Debug) -> u64 {
        let CloneState { local, remote, head, worktrees, exempt, .. } = &self.refs;
        let here = (*clone == self.worker.clone).then(|| {
            let sessions: Vec<_> = self
                .board
                .sessions
                .iter()
                .map(|any| (&any.branch, any.life.tip(), worktrees.contains(&any.worktree)))
                .collect();
            let work: Vec<_> = self.board.work.iter().map(|any| any.at).collect();
            (local, head, sessions, work, &self.terms.only_clone)
        });
        let targets: Vec<_> = remote
            .heads
            .iter()
            .filter(|_| !exempt.patterns().is_empty())
            .filter(|(name, _)| exempt.matches(name))
            .collect();
        fingerprint((
            targets,
            here,
            branch.map(|branch| remote.heads.get(branch)),
            &remote.vanished,
            remote.vanished.keys().map(|tip| self.is_on_a_topic(tip)).collect::<Vec<_>>(),
            format!("{entry:?}"),
        ))
    }

    /// The tip of the branch that work for `target` lands on.
    pub fn base(&self, target: &str) -> Option<&CommitId> {
        if target.is_empty() { self.refs.trunk.as_ref() } else { self.refs.remote.heads.get(target) }
    }

    /// What this clone knows of its sessions' branches and the board does not: work that has no record, since 0.1.0
    /// began it or no hook saw it, and pushes that have arrived.
    pub fn news(&self) -> Answer<Vec<(&Session, SessionUpdate)>> {
        let CloneState { trunk_name, trunk, local, remote, tracking, exempt, .. } = &self.refs;
        let mut news = Vec::new();
        for session in self.board.sessions.iter().rev().filter(|session| session.clone == self.worker.clone) {
            for branch in session
                .earlier_branches
                .iter()
                .chain(&session.branch)
                .filter(|branch| *branch != trunk_name && !exempt.matches(branch))
            {
                let mut topic = Topic { branch: branch.clone(), ..Topic::default() };
                let recorded = self.board.work_on(&session.clone, branch);
                let patches = match (recorded, local.get(branch).zip(trunk.as_ref())) {
                    (Some(work), _)
                        if work.session != session.id || work.state == Stage::Landed || work.abandoned =>
                    {
                        continue;
                    }
                    (Some(work), tips) => {
                        let on_remote = remote.heads.get(work.remote_branch());
                        let has_vanished =
                            work.pushed.as_ref().is_some_and(|pushed| remote.vanished.contains_key(pushed));
                        let is_there = |tip: &&CommitId| {
                            Some(*tip) == on_remote
                                || work.state.is_live() && Some(*tip) == tracking.get(work.remote_branch())
                        };
                        let newer = tips
                            .map(|(tip, _)| tip)
                            .filter(|tip| work.has_commits() && Some(*tip) != work.tip());
                        let Some(tip) = newer.filter(is_there).or(work.tip().filter(is_there)) else {
                            continue;
                        };
                        if work.pushed.as_ref() == Some(tip) && (work.state.is_live() || has_vanished) {
                            continue;
                        }
                        topic.pushed = Some(tip.clone());
                        match self.base(&work.target).filter(|_| Some(tip) != work.tip()) {
                            Some(base) => match Patches::of(self.history, tip, base)? {
                                None => continue,
                                patches => patches,
                            },
                            None => None,
                        }
                    }
                    (None, Some((tip, trunk))) if !session.knows_work() && !session.life.is_settled() => {
                        Patches::of(self.history, tip, trunk)?
                    }
                    (None, _) => continue,
                };
                if let Some(patches) = &patches {
                    topic.paths = self
                        .history
                        .changes_between(&patches.base, &patches.tip)?
                        .iter()
                        .flat_map(FileChange::paths)
                        .cloned()
                        .collect();
                }
                if news.iter().all(|(_, known): &(_, SessionUpdate)| {
                    known.topic.as_ref().is_none_or(|known| known.branch != *branch)
                }) {
                    news.push((
                        session,
                        SessionUpdate {
                            mcp: session.mcp,
                            target: recorded.map(|work| work.target.clone()).unwrap_or_default(),
                            work: patches,
                            topic: Some(topic),
                            ..SessionUpdate::default()
                        },
                    ));
                }
            }
        }
        Ok(news)
    }

    /// Another clone's work that is still on the remote can end only by landing, and that changes some of its files on
    /// the trunk. These are the files, and a trunk commit that lacks the work.
    pub fn needs_change<'w>(&self, work: &'w Work) -> Option<(&'w [RepoPath], &'w CommitId)> {
        let has_vanished =
            work.pushed.as_ref().is_some_and(|pushed| self.refs.remote.vanished.contains_key(pushed));
        let patches = work.patches.as_ref().filter(|patches| patches.patch.is_some())?;
        // Whoever went on with it may have moved it to other files.
        let has_paths = !work.paths.is_empty()
            && work.continued.is_none()
            && self.refs.remote.later_tips(work).is_empty();
        (work.clone != self.worker.clone && work.target.is_empty() && has_paths && !has_vanished)
            .then_some((&work.paths, &patches.base))
    }

    pub fn end_of_work(&self, work: &Work) -> Answer<Option<Ending>> {
        let CloneState { trunk_name, local, remote, .. } = &self.refs;
        let (is_here, Some(base)) = (work.clone == self.worker.clone, self.base(&work.target)) else {
            return Ok(None);
        };
        let local_tip = local.get(&work.branch).filter(|_| is_here);
        if local_tip.is_some()
            && work.has_commits()
            && let Some(landed) = self.landing(&work.branch, None)?.and_then(Landing::work)
        {
            let is_spent = |session: &Session| matches!(&session.life, Lifecycle::Open { spent: Some(spent), .. } if *spent == landed);
            return Ok(
                (!self.board.open_session(&work.session).is_some_and(is_spent)).then_some(Ending::Landed)
            );
        }
        let has_newer = work.ahead && !(is_here && local_tip.is_none())
            || match local_tip {
                Some(tip) => {
                    Some(tip) != work.tip()
                        && self
                            .history
                            .commits_beyond(
                                &[tip],
                                &work
                                    .tip()
                                    .into_iter()
                                    .chain(remote.later_tips(work))
                                    .chain([base])
                                    .collect::<Vec<_>>(),
                                1,
                            )?
                            .len()
                            == 1
                }
                None => false,
            };
        if let Some(patches) = work.patches.as_ref().filter(|_| !has_newer) {
            let branch =
                BranchEvidence { recorded: remote.sequel(work), ..BranchEvidence::described(patches) };
            if landing(self.history, &branch, trunk_name, &[base])?.work().is_some() {
                return Ok(Some(Ending::Landed));
            }
        }
        Ok(match &work.pushed {
            _ if !work.state.is_live() || has_newer => None,
            Some(pushed) => {
                (work.is_pushed() && remote.vanished.contains_key(pushed) && !self.is_on_a_topic(pushed))
                    .then_some(Ending::Vanished)
            }
            None => (is_here && local_tip.is_none() && !self.is_held(work.tip())?)
                .then_some(Ending::BranchDeleted),
        })
    }

    /// Whether a branch of the remote that has yet to land is at `tip`, as one is that was renamed there.
    fn is_on_a_topic(&self, tip: &CommitId) -> bool {
        let CloneState { trunk_name, remote, exempt, .. } = &self.refs;
        remote.heads.iter().any(|(name, at)| at == tip && name != trunk_name && !exempt.matches(name))
    }

    /// For the review of a branch that has no record.
    pub fn end_of_review(&self, item: &Item, branch: &BranchName) -> Answer<Option<Ending>> {
        let CloneState { trunk_name, trunk, local, remote, .. } = &self.refs;
        if let Some((tip, trunk)) =
            item.tip.as_ref().map(|tip| remote.heads.get(branch).unwrap_or(tip)).zip(trunk.as_ref())
        {
            let patches = Patches { tip: tip.clone(), ..Patches::default() };
            if landing(self.history, &BranchEvidence::described(&patches), trunk_name, &[trunk])?
                .work()
                .is_some()
            {
                return Ok(Some(Ending::Landed));
            }
        }
        let is_gone = item.clone == self.worker.clone
            && self.terms.only_clone.is_none()
            && !remote.heads.contains_key(branch)
            && !local.contains_key(branch);
        Ok(is_gone.then_some(Ending::Vanished))
    }

    /// Whether a local branch, or a detached HEAD, still has the commit.
    fn is_held(&self, commit: Option<&CommitId>) -> Answer<bool> {
        let CloneState { local, head, .. } = &self.refs;
        let detached = CommitId::from(head.as_str());
        let holders: Vec<&CommitId> =
            local.values().chain([local.get(head.as_str()).unwrap_or(&detached)]).collect();
        commit.map_or(Ok(false), |commit| Ok(self.history.commits_beyond(&[commit], &holders, 1)?.is_empty()))
    }

    pub fn ends_with_its_work(&self, session: &Session) -> bool {
        let has_record = session.earlier_branches.iter().chain(&session.branch).any(|branch| {
            self.board.work_on(&session.clone, branch).is_some_and(|work| work.state.is_live())
        });
        has_record && (session.clone != self.worker.clone || !session.is_open())
    }

    /// How a session ends that does not end with its work's record.
    pub fn end_of_session(&self, session: &Session) -> Answer<Option<Ending>> {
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
    pub fn landing(&self, name: &BranchName, also: Option<&CommitId>) -> Answer<Option<Landing>> {
        let CloneState { trunk_name, local, remote, .. } = &self.refs;
        let base = self.base(self.board.work_on(&self.worker.clone, name).map_or("", |work| &work.target));
        let trunks: Vec<&CommitId> = base.into_iter().chain(also).collect();
        let Some(tip) = local.get(name).filter(|_| !trunks.is_empty()) else { return Ok(None) };
        let (past, recorded) =
            (Past::of(self.history, name, trunk_name)?, self.board.recorded(name, tip, remote, self.terms));
        landing(
            self.history,
            &BranchEvidence { name, tip, past, recorded, ..BranchEvidence::default() },
            trunk_name,
            &trunks,
        )
        .map(Some)
    }

    /// The local trunk, where that is not the authority's tip.
    pub fn local_trunk(&self) -> Option<&CommitId> {
        self.refs.local.get(&self.refs.trunk_name).filter(|local| Some(*local) != self.refs.trunk.as_ref())
    }

    fn has_arrived(&self, session: &Session) -> Answer<bool> {
        let Some((patches, trunk)) = session.life.patches().zip(self.refs.trunk.as_ref()) else {
            return Ok(false);
        };
        Ok(landing(self.history, &BranchEvidence::described(patches), &self.refs.trunk_name, &[trunk])?
            .work()
            .is_some())
    }

    fn has_lost_branch(&self, session: &Session) -> bool {
        session.branch.as_ref().is_some_and(|branch| !self.refs.local.contains_key(branch))
    }

    fn any_unlanded<'n>(&self, branches: impl IntoIterator<Item = &'n BranchName>) -> Answer<bool> {
        for branch in branches {
            if self.landing(branch, None)? == Some(Landing::Unlanded) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn of_open(&self, session: &Session, spent: &Option<CommitId>) -> Answer<Option<Ending>> {
        let (history, CloneState { trunk_name, trunk, local, .. }) = (self.history, &self.refs);
        let Some(branch) = &session.branch else {
            // On a detached HEAD, only what it pushed can be followed.
            return Ok(self.has_arrived(session)?.then_some(Ending::Landed));
        };
        if branch == trunk_name {
            return Ok(None);
        }
        let Some(tip) = local.get(branch) else {
            if reflog::was_renamed(history, branch, local.keys())?
                || reflog::only_passed_through(history, branch, trunk_name)?
            {
                return Ok(None);
            }
            // What was pushed may have landed before the branch was cleared away.
            return Ok(Some(if self.has_arrived(session)? { Ending::Landed } else { Ending::BranchDeleted }));
        };
        Ok(match (self.landing(branch, self.local_trunk())?, trunk) {
            (Some(Landing::Landed { work, .. }), _) if spent.as_ref() == Some(&work) => None,
            (Some(Landing::Landed { trunk: on, .. }), Some(trunk)) if Some(&on) == self.local_trunk() => {
                Patches::of(history, tip, trunk)?.map(|patches| Ending::LandedInPart(Some(patches)))
            }
            (Some(Landing::Landed { .. }), _) => Some(Ending::Landed),
            _ => None,
        })
    }

    /// A finished session is settled once none of its work is left to land.
    fn of_finished(&self, session: &Session) -> Answer<Option<Ending>> {
        let CloneState { trunk_name, remote, .. } = &self.refs;
        let mut branches: Vec<&BranchName> = session.earlier_branches.iter().collect();
        if !self.has_arrived(session)? {
            // It may have been amended, merged into the local trunk, or thrown away.
            branches.extend(session.branch.iter().chain([trunk_name]));
            let is_pushed = self.has_lost_branch(session)
                && session.branch.iter().any(|branch| remote.heads.contains_key(branch));
            if self.refs.trunk.is_none() || is_pushed || self.is_held(session.life.tip())? {
                return Ok(None);
            }
        }
        Ok(match self.any_unlanded(branches)? {
            true => (session.life.tip().is_none() && self.has_lost_branch(session))
                .then_some(Ending::BranchDeleted),
            false => Some(Ending::Landed),
        })
    }

    /// Without a record, its work is known only by its description, which an open session has only if that is all of it.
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
}
