//! Converts a board of format 1, in which sessions described their branches and the records of work copied from them.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::Deserialize;

use super::{id_of, target_named};
use crate::domain::board::session::End;
use crate::domain::board::{Board, Session};
use crate::domain::path::RepoPath;
use crate::domain::work::details::summary;
use crate::domain::work::{Details, Ending, Kind, Patches, Place, Push, Stage, Target, Work};
use crate::domain::{BranchName, CommitId, WorkId};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct OldBoard {
    sessions: Vec<OldSession>,
    work: Vec<OldWork>,
    /// The fields that have not changed.
    #[serde(flatten)]
    rest: Board,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct OldSession {
    branch: Option<BranchName>,
    earlier_branches: Vec<BranchName>,
    /// 0.1.0 wrote none. Its claims were for every branch, and it kept no records of work.
    targets: Option<BTreeMap<RepoPath, BTreeSet<String>>>,
    spent: Option<CommitId>,
    work: Option<Patches>,
    landed: Option<CommitId>,
    touched: Vec<RepoPath>,
    finished: Option<Timestamp>,
    ended_because: Option<String>,
    settled: bool,
    #[serde(flatten)]
    rest: Session,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct OldWork {
    branch: BranchName,
    state: Stage,
    target: String,
    patches: Option<Patches>,
    ahead: bool,
    pushed: Option<CommitId>,
    pushed_as: Option<BranchName>,
    abandoned: bool,
    #[serde(flatten)]
    rest: Work,
}

impl OldBoard {
    /// Returns the board in the present format, and the details of all work on it.
    pub fn convert(self) -> (Board, BTreeMap<WorkId, Details>) {
        let mut board = Board { is_of_old_format: true, ..self.rest };
        board.work = self.work.into_iter().map(OldWork::convert).collect();
        for old in self.sessions {
            let session = old.convert(&mut board.work);
            board.sessions.push(session);
        }
        let writers = board.sessions.iter().map(|session| &session.clone);
        board.unscreened = writers.chain(board.work.iter().map(|work| &work.clone)).cloned().collect();
        let details =
            board.work.iter_mut().filter_map(|work| Some((work.id.clone(), work.details.take()?))).collect();
        (board, details)
    }
}

impl OldWork {
    fn convert(self) -> Work {
        let target = target_named(self.target);
        let pushed = self.pushed.zip(self.patches.clone()).map(|(tip, described)| Push {
            branch: self.pushed_as.clone().unwrap_or_else(|| self.branch.clone()),
            patches: if described.tip == tip {
                described
            } else {
                Patches { tip, base: described.base, ..Patches::default() }
            },
        });
        let is_all_pushed = pushed.as_ref().map(|push| &push.patches) == self.patches.as_ref() && !self.ahead;
        let details = Details {
            place: Some(Place::Branch(self.branch.clone())),
            by: self.rest.by.clone(),
            target: target.clone(),
            fork: self.patches.as_ref().map(|patches| patches.base.clone()),
            paths: self.rest.paths.clone(),
            described: self.patches,
            is_ahead: self.ahead,
            pushing_as: self.pushed_as,
            pushed: pushed.clone(),
            pushed_paths: if is_all_pushed { self.rest.paths.clone() } else { Vec::new() },
            ..Details::default()
        };
        let ending = match self.state {
            Stage::Landed => Some(Ending::Landed(None)),
            Stage::Gone if self.abandoned => Some(Ending::Abandoned),
            _ => None,
        };
        Work {
            id: id_of(&self.rest.clone, &self.branch),
            branch: Some(self.branch),
            stage: self.state,
            ending,
            began: self.rest.at,
            target,
            pushed,
            has_unpushed: details.has_unpushed(),
            details: Some(details),
            ..self.rest
        }
    }
}

impl OldSession {
    /// Adds to `records` the work that only this session told of.
    fn convert(self, records: &mut Vec<Work>) -> Session {
        let mut session = self.rest.clone();
        let mut places: Vec<Place> =
            self.earlier_branches.iter().chain(&self.branch).cloned().map(Place::Branch).collect();
        if places.is_empty() && (self.work.is_some() || !self.touched.is_empty()) {
            places.push(Place::Detached(session.worktree.clone()));
        }
        for (number, place) in places.iter().enumerate() {
            let id = id_of(&session.clone, place.branch().map_or(&session.worktree, |name| name.as_str()));
            let is_latest = number + 1 == places.len();
            match records.iter_mut().find(|work| work.id == id) {
                Some(work) if is_latest && self.finished.is_none() => {
                    work.details.iter_mut().for_each(|details| details.spent.clone_from(&self.spent));
                }
                Some(_) => {}
                None => records.push(self.work_at(id.clone(), place, is_latest)),
            }
            session.worked_on.push(id);
        }
        for work in records.iter().filter(|work| work.session == session.id) {
            session.ids.retain(|id| !work.ids.contains(id));
            session.taken.retain(|task| !work.stage.is_live() || !work.tasks.contains(task));
        }
        session.host.clear();
        session.targets = match self.targets {
            Some(targets) => targets
                .into_iter()
                .map(|(path, names)| (path, names.into_iter().map(target_named).collect()))
                .collect(),
            None => session.paths.iter().map(|path| (path.clone(), [Target::Unknown].into())).collect(),
        };
        if let Some(at) = self.finished {
            session.close(at, None);
            session.end = Some(End { at, because: self.ended_because });
        }
        session
    }

    fn work_at(&self, id: WorkId, place: &Place, is_latest: bool) -> Work {
        let session = &self.rest;
        let kind = match place.branch() {
            None => Kind::Detached,
            // 0.2.0 kept a record of every branch but the trunk and the exempt ones.
            Some(name) if self.targets.is_some() || ["main", "master"].contains(&name.as_str()) => {
                Kind::Direct
            }
            Some(_) => Kind::Topic,
        };
        let landed = self.landed.clone().map(|tip| Patches { base: tip.clone(), tip, ..Patches::default() });
        let described = self.work.clone().or(landed).filter(|_| is_latest);
        let (stage, ending) = match self.finished {
            None => (Stage::Open, None),
            Some(_) if !self.settled => (Stage::InReview, None),
            Some(_) if described.is_some() => (Stage::Landed, Some(Ending::Landed(None))),
            Some(_) => (Stage::Gone, Some(Ending::Unused)),
        };
        // 0.1.0 did not say whether a description was of a push. The work's own clone puts that right.
        let pushed = place.branch().cloned().zip(described.clone()).filter(|_| kind == Kind::Topic);
        let covered = session.paths.iter().chain(&self.touched).filter(|_| stage == Stage::InReview);
        let details = Details {
            place: Some(place.clone()),
            kind,
            by: session.name.clone(),
            paths: summary(covered.cloned()),
            // 0.1.0 did not record commits, so a branch that it did not describe may have some.
            is_ahead: described.is_none()
                && (stage == Stage::InReview || stage == Stage::Open && kind == Kind::Topic),
            described,
            spent: self.spent.clone(),
            ..Details::default()
        };
        Work {
            id,
            clone: session.clone.clone(),
            kind,
            branch: place.branch().cloned(),
            session: session.id.clone(),
            by: session.name.clone(),
            user: session.user.clone(),
            intent: session.intent.clone(),
            stage,
            ending,
            began: session.started,
            at: self.finished.unwrap_or(session.seen),
            has_unpushed: pushed.is_none() && details.has_unpushed(),
            pushed: pushed.map(|(branch, patches)| Push { branch, patches }),
            paths: details.paths.clone(),
            details: Some(details),
            ..Work::default()
        }
    }
}
