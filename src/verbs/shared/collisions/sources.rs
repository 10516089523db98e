//! Finds the work that there may be: in this clone's worktrees and branches, and on the remote.

use crate::domain::work::History;
use crate::host::cache::Cache;
use std::collections::HashMap;

use super::Unverified;
use crate::domain::board::{Stage, Work};
use crate::domain::collisions::piece::{Piece, Source};
use crate::domain::facts::Trunk;
use crate::domain::time;
use crate::domain::{BranchName, CommitId};
use crate::host::git::Repo;
use crate::host::{Result, identity};
use crate::verbs::shared::session::write;
use crate::verbs::shared::target::Targets;
use crate::verbs::shared::workspace::Workspace;

/// A host's merge queue makes these of pull requests that are compared already.
const QUEUED: &str = "gh-readonly-queue/";
/// Of the exempt branches, so many of the newest are taken for targets.
const TARGETS: usize = 20;

/// A piece before its footprint is taken.
pub struct Candidate {
    pub piece: Piece,
    /// Its branch, even if that is the trunk.
    pub name: Option<BranchName>,
    /// Where it is checked out, unless a merge or the like is under way there.
    pub worktree: Option<Repo>,
    /// A session works on it, or it is in review.
    pub is_announced: bool,
    /// Its target is known, so that history need not be asked.
    pub has_target: bool,
}

impl Candidate {
    /// Its collisions are remembered, and are news.
    pub fn is_followed(&self) -> bool {
        self.piece.folder.is_some() || self.is_announced
    }
}

pub struct Sources {
    pub trunk: String,
    pub targets: Targets,
    pub candidates: Vec<Candidate>,
    /// The commits at which the remote is known to have a branch.
    pub pushed: Vec<CommitId>,
    pub unverified: Vec<Unverified>,
}

pub fn folder(repo: &Repo) -> String {
    repo.top.to_string_lossy().into_owned()
}

/// The bare piece of a branch of this clone, or of this checkout.
pub fn own_piece(workspace: &Workspace, branch: Option<&BranchName>, tip: &CommitId) -> Piece {
    Piece {
        source: Source::Worktree,
        user: workspace.view.worker.user.clone(),
        email: workspace.view.worker.email.clone(),
        branch: branch.and_then(|branch| write::topic(workspace, branch)).map(|topic| topic.branch),
        tip: tip.to_owned(),
        ..Piece::default()
    }
}

/// The branch that `branch` is pushed as, or else pulls from. One of a fork only shares a name with the project's.
pub fn upstream(workspace: &Workspace, branch: &BranchName) -> Result<Option<BranchName>> {
    let work = workspace.view.board.work_on(&workspace.remotes.clone, branch);
    let config = workspace.repo.config()?;
    let remote = config.get(&format!("branch.{branch}.remote"));
    let is_of_project = remote == Some(".") || remote == workspace.remotes.trunk.remote();
    let merge = config.get(&format!("branch.{branch}.merge")).filter(|_| is_of_project);
    Ok(work
        .filter(|work| work.patches.is_some() && (work.pushed.is_some() || work.pushed_as.is_some()))
        .map(|work| work.remote_branch().clone())
        .or(merge.map(|name| name.trim_start_matches("refs/heads/").into())))
}

/// The user's own fetch may be later than the remote's last answer, and what it brought is not the user's change.
pub fn newer(repo: &Repo, observed: CommitId, fetched: Option<&CommitId>) -> CommitId {
    let Some(fetched) = fetched.filter(|fetched| **fetched != observed) else { return observed };
    let (mut cache, key) = (Cache::open(&repo.state, "fetched", 1 << 10), format!("{observed} {fetched}"));
    let is_later =
        cache.get(&key).unwrap_or_else(|| cache.put(&key, repo.is_ancestor(&observed, fetched) == Ok(true)));
    if *is_later { fetched.clone() } else { observed }
}

/// `None` while there is no trunk.
pub fn find(workspace: &Workspace) -> Result<Option<Sources>> {
    let Workspace { repo, remotes, view, policy, .. } = workspace;
    let (local, tracking) = repo.branches_and_tracking(remotes.trunk.remote())?;
    let pushed: Vec<CommitId> = tracking.values().cloned().collect();
    // Until the remote has answered once, the user's own last fetch stands in.
    let (trunk, mut heads) = match (workspace.last_trunk(), remotes.trunk.remote()) {
        (Some(trunk), _) => (trunk.clone(), remotes.refs()?.heads),
        (None, remote) => {
            let names: Vec<&str> = tracking.keys().map(BranchName::as_str).collect();
            let Some(branch) = policy.trunk.branch.as_deref().or(Trunk::guess(&names)) else {
                return Ok(None);
            };
            (
                Trunk {
                    remote: remote.map(str::to_owned),
                    branch: branch.into(),
                    tip: tracking.get(branch).cloned(),
                },
                tracking.clone(),
            )
        }
    };
    let Some(trunk_tip) = trunk.tip.clone().map(|tip| newer(repo, tip, tracking.get(&trunk.branch))) else {
        return Ok(None);
    };
    heads.retain(|name, _| *name != trunk.branch && name != "HEAD" && !name.starts_with(QUEUED));
    let mut unverified = Vec::new();
    for (name, _) in remotes.unfetched()? {
        unverified.extend(
            heads.remove(name.as_str()).map(|_| Unverified::new(name, "it has not been fetched yet")),
        );
    }
    let worktrees = repo.worktrees()?;
    let checked_out = worktrees.iter().filter_map(|worktree| worktree.commit.as_ref());
    let authored = repo.authored(heads.values().chain(local.values()).chain(checked_out))?;
    let mut exempt: Vec<(BranchName, CommitId)> =
        heads.extract_if(.., |name, _| policy.trunk.exempt.matches(name)).collect();
    exempt.retain(|(_, tip)| authored.contains_key(tip));
    exempt
        .sort_by_key(|(name, tip)| (name.as_str() != view.terms.target, std::cmp::Reverse(authored[tip].at)));
    let targets = exempt
        .into_iter()
        .take(TARGETS)
        .map(|(name, tip)| (name.clone(), newer(repo, tip, tracking.get(name.as_str()))))
        .chain([(BranchName::default(), trunk_tip)])
        .collect();
    if trunk.remote.is_none() {
        heads.clear();
    }
    let mut records: HashMap<&str, Vec<&Work>> = HashMap::new();
    view.board.work.iter().for_each(|work| records.entry(work.remote_branch()).or_default().push(work));
    let is_recent = |tip: &CommitId| {
        authored
            .get(tip)
            .is_some_and(|commit| time::since(view.terms.now, commit.at) <= policy.board.max_branch_age)
    };
    let mut candidates = Vec::new();
    for (name, tip) in heads.iter().filter(|(_, tip)| is_recent(tip)) {
        let records = records.get(name.as_str()).map_or(&[][..], Vec::as_slice);
        let live =
            records.iter().rfind(|work| work.state.is_live() && (work.pushed.is_some() || is_at(work, tip)));
        if live.is_none()
            && records.iter().any(|work| (work.abandoned || work.state == Stage::Landed) && is_at(work, tip))
        {
            continue;
        }
        let commit = &authored[tip];
        let piece = Piece {
            source: Source::Branch,
            session: live.map(|work| work.by.clone()),
            user: live.map_or(&commit.user, |work| &work.user).clone(),
            email: commit.email.clone(),
            branch: Some(name.clone()),
            target: live.map(|work| work.target.clone()).unwrap_or_default(),
            tip: tip.clone(),
            at: commit.at,
            ..Piece::default()
        };
        candidates.push(Candidate {
            piece,
            name: Some(name.clone()),
            worktree: None,
            is_announced: false,
            has_target: live.is_some(),
        });
    }
    let mut places: Vec<(Option<BranchName>, CommitId, Option<Repo>)> = Vec::new();
    for worktree in worktrees {
        let opened =
            if worktree.path == repo.top { Ok((*repo).clone()) } else { Repo::open_at_top(&worktree.path) };
        match (opened, worktree.commit.filter(|commit| authored.contains_key(commit))) {
            // A rebase has HEAD detached, and its branch still stands where it was.
            (Ok(opened), Some(tip)) if !opened.is_rebasing() => {
                places.push((worktree.branch, tip, Some(opened)))
            }
            (Err(fault), _) => unverified.push(Unverified::new(worktree.path.display(), fault)),
            _ => {}
        }
    }
    let is_at_rest = |name: &BranchName| {
        places.iter().all(|(branch, ..)| branch.as_ref() != Some(name)) && !policy.trunk.exempt.matches(name)
    };
    let at_rest: Vec<_> =
        local.into_iter().filter(|(name, tip)| is_recent(tip) && is_at_rest(name)).collect();
    for (name, tip, worktree) in
        places.into_iter().chain(at_rest.into_iter().map(|(name, tip)| (Some(name), tip, None)))
    {
        let id = worktree.as_ref().map(|worktree| identity::own_worktree_id(worktree, &remotes.clone));
        let session = view
            .board
            .sessions
            .iter()
            .find(|session| session.is_open() && Some(&session.worktree) == id.as_ref());
        let work = name.as_ref().and_then(|name| view.board.work_on(&remotes.clone, name));
        if work.is_some_and(|work| {
            work.abandoned && session.is_none()
                || worktree.is_none() && !work.state.is_live() && is_at(work, &tip)
        }) {
            continue;
        }
        let live = work.filter(|work| view.board.stage(work, &view.terms).is_live());
        let mut piece = own_piece(workspace, name.as_ref(), &tip);
        piece.branch.take_if(|branch| *branch == trunk.branch);
        piece.session = session.map(|session| &session.name).or(live.map(|work| &work.by)).cloned();
        // A branch that was only fetched, as for a review, is its author's.
        if worktree.is_none() && live.is_none() {
            (piece.user, piece.email) = (authored[&tip].user.clone(), authored[&tip].email.clone());
        }
        (piece.folder, piece.at) = (worktree.as_ref().map(folder), authored[&tip].at);
        piece.upstream =
            piece.branch.as_ref().map(|branch| upstream(workspace, branch)).transpose()?.flatten();
        let on_exempt = name.clone().filter(|name| policy.trunk.exempt.matches(name));
        let is_here = piece.folder == Some(folder(repo));
        let here = is_here.then(|| view.terms.target.clone());
        piece.target =
            on_exempt.map(String::from).or(here).or(live.map(|work| work.target.clone())).unwrap_or_default();
        let is_announced = piece.session.is_some();
        candidates.push(Candidate {
            piece,
            name,
            worktree: worktree.filter(|worktree| !worktree.is_mid_operation()),
            is_announced,
            has_target: is_here || live.is_some_and(Work::has_commits),
        });
    }
    let pushed = pushed.into_iter().chain(heads.into_values()).collect();
    Ok(Some(Sources { trunk: trunk.label(), targets, candidates, pushed, unverified }))
}

/// Whether the work has had no commit since the board last heard of it.
fn is_at(work: &Work, tip: &CommitId) -> bool {
    work.tip().into_iter().chain(&work.pushed).any(|last| last == tip)
}
