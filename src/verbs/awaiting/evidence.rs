//! Whether the awaited branch has work of its own, and whether that has landed. git's word comes first; then
//! what the wait saw earlier, and what the board recorded.

use super::branch::Survey;
use crate::domain::Oid;
use crate::domain::awaiting::Tip;
use crate::domain::awaiting::sight::{Progress, Trunk};
use crate::domain::board::{Session, Work};
use crate::host::git::landing::Landing;
use crate::host::git::reflog::Past;
use crate::host::{Error, Result};

impl Survey<'_> {
    pub(super) fn progress(&self, tip: &Tip, is_deleted: bool, past: &Past) -> Result<Progress> {
        let (repo, commit) = (self.workspace.repo, &tip.commit);
        if self.name == self.refs.trunk_name {
            return Ok(Progress::Unlanded { is_own: false });
        }
        let (mut landings, mut fault) = (Vec::new(), None);
        for (trunk, at) in self.trunks() {
            match repo.landing_of(self.name, past, commit, at, &self.refs.trunk_name) {
                Ok(Landing::Pending) if repo.is_shallow() && repo.merge_base(commit, at)?.is_none() => {
                    let cause =
                        "this shallow clone lacks their common history; `git fetch --unshallow` brings it";
                    fault = Some(Error::Other(cause.to_owned()));
                }
                Ok(landing) => landings.push((trunk, landing)),
                // The other trunk may still tell.
                Err(error) => fault = Some(error),
            }
        }
        let is_bare = landings.iter().any(|(_, landing)| *landing == Landing::NoOwnWork);
        let is_own = past.own.is_some() || self.memory.unlanded.as_ref() == Some(commit);
        let is_vacuous = !is_own
            && (is_bare || self.memory.vacuous.as_ref() == Some(commit) || self.is_borrowed(tip, past)?);
        let mut has_retreated = false;
        for (trunk, landing) in &landings {
            let (Landing::Landed(work), Some(at)) = (landing, &trunk.tip) else { continue };
            if self.is_retreat(commit, work)? {
                has_retreated = true;
            } else if !is_vacuous || repo.was_merged_as(self.name, commit, at, &self.refs.trunk_name)? {
                return Ok(Progress::Landed((*trunk).clone()));
            }
        }
        for (trunk, at) in self.trunks() {
            if (is_bare || has_retreated) && self.watched_work_arrived(at)?
                || is_bare && self.board_vouches(commit, past, at)?
                || is_deleted && self.later_work_arrived(commit, at)?
            {
                return Ok(Progress::Landed(trunk.clone()));
            }
        }
        if is_bare || is_vacuous || has_retreated {
            return Ok(Progress::NoOwnWork);
        }
        // Until the remote has answered, a fork of a trunk that is newer than ours looks like work.
        let is_own =
            is_own || !self.refs.is_early && repo.is_off_every_trunk(commit, &self.refs.trunk_name)?;
        fault.map_or(Ok(Progress::Unlanded { is_own }), Err)
    }

    fn trunks(&self) -> impl Iterator<Item = (&Trunk, &Oid)> {
        self.refs.trunks.iter().filter_map(|trunk| Some((trunk, trunk.tip.as_ref()?)))
    }

    /// Whether the branch has dropped what the wait saw, as to redo a commit, and is back at `work` that had
    /// landed before.
    fn is_retreat(&self, commit: &Oid, work: &Oid) -> Result<bool> {
        if self.memory.unlanded.as_ref() != Some(commit) {
            for trunk in &self.memory.trunks_without {
                if self.arrived(work, trunk)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Whether it is a fresh fork of another branch, whose landing is not this one's.
    fn is_borrowed(&self, tip: &Tip, past: &Past) -> Result<bool> {
        let (repo, commit, board) = (self.workspace.repo, &tip.commit, &self.workspace.view.board);
        if repo.has_only_followed(past, self.name, commit, &self.refs.trunk_name)? {
            return Ok(true);
        }
        if past.forked_at.is_some() {
            return repo.was_made_on_another(commit, self.name);
        }
        let has_pushed = |session: &&Session| {
            session.work.as_ref().map(|work| &work.tip).or(session.landed.as_ref()) == Some(commit)
        };
        let pushers: Vec<&Session> = board.sessions.iter().filter(has_pushed).collect();
        let was_pushed_on =
            |branch: &str| pushers.iter().any(|session| session.branch.as_deref() == Some(branch));
        // Without a twin or a session of its own, it may be that same branch, pushed under another name.
        let is_another = self.twins(commit).any(|twin| was_pushed_on(twin))
            || self.sessions().next().is_some()
                && pushers.iter().any(|session| !session.has_worked_on(self.name));
        Ok(is_another && !was_pushed_on(self.name))
    }

    fn arrived(&self, commit: &str, trunk: &str) -> Result<bool> {
        let repo = self.workspace.repo;
        Ok(repo.commit(commit)?.is_some()
            && (repo.is_ancestor(commit, trunk)? || repo.content_arrived(commit, trunk)?))
    }

    /// A fast-forward leaves no trace in history, but the wait saw these commits off the trunk.
    fn watched_work_arrived(&self, trunk: &str) -> Result<bool> {
        self.memory.unlanded.as_ref().map_or(Ok(false), |work| self.arrived(work, trunk))
    }

    /// The tips that sessions recorded as this branch's work, with the description while it is kept.
    fn recorded(&self) -> impl Iterator<Item = (&Session, &Oid, Option<&Work>)> {
        self.sessions().filter(|session| session.branch.as_deref() == Some(self.name)).filter_map(|session| {
            let work = session.work.as_ref().filter(|work| work.tip != work.base);
            Some((session, work.map(|work| &work.tip).or(session.landed.as_ref())?, work))
        })
    }

    /// The board shows `commit` as the branch's work, and nothing shows that the name has been used anew.
    fn board_vouches(&self, commit: &Oid, past: &Past, trunk: &str) -> Result<bool> {
        let is_latest = |session: &Session| self.sessions().all(|other| other.started <= session.started);
        Ok(past.forked_at.is_none()
            && self.recorded().any(|(session, tip, _)| tip == commit && is_latest(session))
            && !self.is_retreat(commit, commit)?
            && self.arrived(commit, trunk)?)
    }

    /// Between two looks a branch may gain commits, land and be deleted. What it left behind then counts, if it
    /// is later than the last tip seen and was not on the trunk by then.
    fn later_work_arrived(&self, last: &Oid, trunk: &str) -> Result<bool> {
        let (repo, trunk_name) = (self.workspace.repo, &self.refs.trunk_name);
        let earlier = self.memory.baseline.values().flatten().chain(&self.memory.trunks_then);
        let baseline: Vec<&str> = earlier.map(String::as_str).collect();
        let mut traces: Vec<(Oid, Option<&Work>)> =
            self.recorded().map(|(_, tip, work)| (tip.clone(), work)).collect();
        let merges =
            [repo.merged_locally(self.name, trunk_name)?, repo.merged_by_name(self.name, trunk, &baseline)?];
        traces.extend(merges.into_iter().flatten().map(|commit| (commit, None)));
        for receipt in self.receipts().filter(|receipt| receipt.branch.as_deref() == Some(self.name)) {
            // `finish` gives a receipt to a branch without work too.
            if repo.commit(&receipt.commit)?.is_some() && !repo.is_ancestor(&receipt.commit, trunk)? {
                traces.push((receipt.commit.clone(), None));
            }
        }
        for (commit, work) in traces {
            let is_here = repo.commit(&commit)?.is_some();
            let is_on = |trunk: &str| match work {
                Some(work) if !is_here => repo.work_arrived(work, trunk),
                _ => self.arrived(&commit, trunk),
            };
            let mut is_news = !(is_here && repo.is_ancestor(&commit, last)?) && is_on(trunk)?;
            for before in &baseline {
                is_news = is_news && !is_on(before)?;
            }
            if is_news {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
