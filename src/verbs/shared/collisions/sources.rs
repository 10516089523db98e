//! Finds the work that there may be, in this clone's worktrees and branches and on the remote: whose it is, where it is
//! bound, and its id.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::Unverified;

use crate::domain::collisions::piece::{Piece, Role, Source};
use crate::domain::facts::Trunk;
use crate::domain::work::disclosure::Disclosure;
use crate::domain::work::target::{Bases, Question};
use crate::domain::work::{Details, History, Place, Stage, Target, Work};
use crate::domain::{BranchName, CommitId, WorkId, digest, time};
use crate::host::cache::Cache;
use crate::host::git::{Authored, Branches, Repo, Worktree};
use crate::host::{Result, identity};
use crate::verbs::shared::session::own_work;
use crate::verbs::shared::workspace::Workspace;

/// Of the exempt branches, so many of the newest are taken for targets.
const TARGETS: usize = 20;

/// The tip of the trunk and of each exempt branch.
pub type TargetTips = BTreeMap<Target, CommitId>;

/// A piece before its lineage and its content are known.
pub struct Candidate {
    pub piece: Piece,
    /// Where it is checked out, unless a merge or the like is under way there.
    pub worktree: Option<Repo>,
    /// Whether its commits are made straight on the trunk or on an exempt branch.
    pub is_on_base: bool,
}

#[derive(Default)]
pub struct Sources {
    /// The trunk's label.
    pub trunk: String,
    pub targets: TargetTips,
    /// The remote's other branches, and the commits at which it is known to have one.
    pub branches: BTreeSet<BranchName>,
    pub pushed: Vec<CommitId>,
    /// The branches that are left out: for their age, because the board says that they have landed, and as exempt.
    pub old: BTreeSet<BranchName>,
    pub landed: BTreeSet<BranchName>,
    pub exempt: usize,
    pub unverified: Vec<Unverified>,
}

pub fn folder(repo: &Repo) -> String {
    repo.top.to_string_lossy().into_owned()
}

/// Returns an id for work that has no record: the branch or session `key` of `clone`.
pub fn work_id(clone: &str, key: &str) -> WorkId {
    digest([clone, key], 8).into()
}

/// Returns the id of a branch of the remote that has no record.
pub fn id_of_unrecorded_branch(name: &BranchName) -> WorkId {
    work_id("", name)
}

/// Returns the bare piece of the work at `place`. `folder` is the worktree that has it checked out.
fn local_piece(workspace: &Workspace, place: &Place, folder: Option<String>, tip: &CommitId) -> Piece {
    let base = place.branch().and_then(|branch| workspace.targets().of_base(branch));
    Piece {
        id: own_work::id_at(workspace, place),
        source: Source::Worktree,
        user: workspace.view.worker.user.clone(),
        email: workspace.view.worker.email.clone(),
        branch: if base.is_some() { None } else { place.branch().cloned() },
        target: base.unwrap_or_default(),
        folder,
        tip: tip.clone(),
        ..Piece::default()
    }
}

/// The bare piece of `branch`, as this checkout commits or pushes it.
pub fn checkout_piece(workspace: &Workspace, branch: Option<&BranchName>, tip: &CommitId) -> Piece {
    let detached = || Place::Detached(workspace.view.worker.worktree.clone());
    let place = branch.cloned().map_or_else(detached, Place::Branch);
    local_piece(workspace, &place, Some(folder(workspace.repo)), tip)
}

/// The branch that `branch` is pushed as, or else pulls from. One of a fork only shares a name with the project's.
pub fn upstream(workspace: &Workspace, branch: &BranchName) -> Result<Option<BranchName>> {
    let work = workspace.view.board.work_on(&workspace.remotes.clone, branch);
    let config = workspace.repo.config()?;
    let remote = config.get(&format!("branch.{branch}.remote"));
    let is_of_project = remote == Some(".") || remote == workspace.remotes.trunk.remote();
    let merge = config.get(&format!("branch.{branch}.merge")).filter(|_| is_of_project);
    Ok(work
        .and_then(|work| work.pushed.as_ref())
        .map(|push| push.branch.clone())
        .or(merge.map(|name| name.trim_start_matches("refs/heads/").into())))
}

/// The user's own fetch may be later than the remote's last answer, and what it brought is not the user's change.
fn newer(repo: &Repo, observed: CommitId, fetched: Option<&CommitId>) -> Result<CommitId> {
    let Some(fetched) = fetched.filter(|fetched| **fetched != observed && repo.has(fetched)) else {
        return Ok(observed);
    };
    let mut cache = Cache::open(&repo.state, "fetched", 1 << 10);
    let key = format!("{observed} {fetched}");
    let is_later = match cache.get(&key) {
        Some(known) => *known,
        None => *cache.put(&key, repo.is_ancestor(&observed, fetched)?),
    };
    Ok(if is_later { fetched.clone() } else { observed })
}

/// The tip of one target, mostly without a process. `None` while it is not known.
pub fn target_tip(workspace: &Workspace, target: &Target) -> Result<Option<CommitId>> {
    let Some(trunk) = workspace.last_trunk() else { return Ok(None) };
    let (name, tip) = match target.branch() {
        None => (&trunk.branch, workspace.trunk_tip().cloned()),
        Some(exempt) => (exempt, workspace.remotes.refs()?.heads.remove(exempt)),
    };
    let tracking = trunk.remote.as_ref().map(|remote| format!("refs/remotes/{remote}/{name}"));
    let fetched = tracking.and_then(|tracking| workspace.repo.loose_ref(&tracking));
    tip.map(|tip| newer(workspace.repo, tip, fetched.as_ref())).transpose()
}

/// The trunk and the remote's branches. Until the remote has answered once, the user's own last fetch stands in.
fn remote_view(workspace: &Workspace, tracking: &Branches) -> Result<Option<(Trunk, Branches)>> {
    if let Some(trunk) = workspace.last_trunk() {
        return Ok(Some((trunk.clone(), workspace.remotes.refs()?.heads)));
    }
    let names: Vec<&str> = tracking.keys().map(BranchName::as_str).collect();
    let trunk = |branch: &str| Trunk {
        remote: workspace.remotes.trunk.remote().map(str::to_owned),
        branch: branch.into(),
        tip: tracking.get(branch).cloned(),
    };
    let branch = workspace.policy.trunk.branch.as_deref().or(Trunk::guess(&names));
    Ok(branch.map(|branch| (trunk(branch), tracking.clone())))
}

/// `None` while there is no trunk.
pub fn find(workspace: &Workspace) -> Result<Option<(Sources, Vec<Candidate>)>> {
    let Workspace { repo, remotes, view, policy, .. } = workspace;
    let (local, tracking) = repo.branches_and_tracking(remotes.trunk.remote())?;
    let Some((trunk, mut heads)) = remote_view(workspace, &tracking)? else { return Ok(None) };
    let Some(trunk_tip) = trunk.tip.clone() else { return Ok(None) };
    heads.retain(|name, _| *name != trunk.branch && name.as_str() != "HEAD");
    let mut sources = Sources { trunk: trunk.label(), ..Sources::default() };
    for (name, _) in remotes.unfetched()? {
        if heads.remove(name.as_str()).is_some() {
            sources.unverified.push(Unverified::new(name, "it has not been fetched yet"));
        }
    }
    let worktrees = repo.worktrees()?;
    let checked_out = worktrees.iter().filter_map(|worktree| worktree.commit.as_ref());
    let authored = repo.authored(heads.values().chain(local.values()).chain(checked_out))?;
    heads.retain(|_, tip| authored.contains_key(tip));

    let mut exempt: Vec<(BranchName, CommitId)> =
        heads.extract_if(.., |name, _| policy.trunk.exempt.matches(name)).collect();
    exempt
        .sort_by_key(|(name, tip)| (Some(name) != view.target.branch(), std::cmp::Reverse(authored[tip].at)));
    sources.exempt = exempt.len();
    for (name, tip) in exempt.into_iter().take(TARGETS) {
        let tip = newer(repo, tip, tracking.get(&name))?;
        sources.targets.insert(Target::Branch(name), tip);
    }
    sources.targets.insert(Target::Trunk, newer(repo, trunk_tip, tracking.get(&trunk.branch))?);
    if trunk.remote.is_none() {
        heads.clear();
    }
    sources.branches = heads.keys().chain(tracking.keys()).cloned().collect();
    sources.pushed = heads.values().chain(tracking.values()).cloned().collect();

    let mut finder = Finder { workspace, authored, sources };
    let mut candidates = finder.on_remote(&heads)?;
    candidates.extend(finder.in_clone(&trunk, worktrees, local)?);
    resolve_targets(workspace, &trunk, &finder.sources.targets, &mut candidates)?;
    Ok(Some((finder.sources, candidates)))
}

/// Gives each candidate on a branch of its own, or on none, its target. Work with an unknown target is compared with
/// the trunk.
fn resolve_targets(
    workspace: &Workspace,
    trunk: &Trunk,
    tips: &TargetTips,
    candidates: &mut [Candidate],
) -> Result<()> {
    let exempt = tips.iter().filter_map(|(target, tip)| Some((target.branch()?.clone(), tip.clone())));
    let bases = Bases {
        trunk_name: trunk.branch.clone(),
        trunk: tips[&Target::Trunk].clone(),
        exempt: exempt.collect(),
    };
    let asked: Vec<CommitId> = candidates.iter().map(|candidate| candidate.piece.tip.clone()).collect();
    let targets = workspace.targets();
    let resolver = targets.resolver(&bases, asked.iter().collect());
    for Candidate { piece, is_on_base, .. } in candidates {
        if *is_on_base {
            continue;
        }
        // The user may have switched branches since a background job read HEAD.
        if piece.role == Role::Here && piece.branch == workspace.head.branch {
            piece.target = workspace.view.target.clone().or_trunk();
        } else {
            let is_local = piece.source == Source::Worktree;
            let question =
                Question { name: piece.branch.as_ref(), tip: &piece.tip, is_local, far_behind: None };
            piece.target = resolver.resolve(question)?.or_trunk();
        }
    }
    Ok(())
}

struct Finder<'a> {
    workspace: &'a Workspace<'a>,
    authored: HashMap<CommitId, Authored>,
    sources: Sources,
}

impl Finder<'_> {
    /// Whether the branch has had a commit within `max_branch_age`. If not, it is counted as old.
    fn is_recent(&mut self, name: &BranchName, tip: &CommitId) -> bool {
        let Workspace { view, policy, .. } = self.workspace;
        let Some(commit) = self.authored.get(tip) else { return false };
        let is_recent = time::since(view.terms.now, commit.at) <= policy.board.max_branch_age;
        if !is_recent {
            self.sources.old.insert(name.clone());
        }
        is_recent
    }

    fn on_remote(&mut self, heads: &Branches) -> Result<Vec<Candidate>> {
        let mut records: HashMap<&BranchName, Vec<&Work>> = HashMap::new();
        for work in &self.workspace.view.board.work {
            if let Some(name) = work.remote_branch() {
                records.entry(name).or_default().push(work);
            }
        }
        let mut candidates = Vec::new();
        for (name, tip) in heads {
            let records = records.get(name).map_or(&[][..], Vec::as_slice);
            let live = records
                .iter()
                .rfind(|work| work.stage.is_live() && (work.pushed.is_some() || is_at(work, tip)));
            let ended = records
                .iter()
                .find(|work| (work.is_abandoned() || work.stage == Stage::Landed) && is_at(work, tip));
            if let (None, Some(ended)) = (live, ended) {
                self.sources.landed.extend((!ended.is_abandoned()).then(|| name.clone()));
                continue;
            }
            if !self.is_recent(name, tip) {
                continue;
            }
            let commit = &self.authored[tip];
            // This clone may have pushed since the remote's last answer.
            let own = live.filter(|work| work.clone == self.workspace.remotes.clone);
            let tip = newer(self.workspace.repo, tip.clone(), own.and_then(|work| work.pushed_tip()))?;
            let piece = Piece {
                id: live.map_or_else(|| id_of_unrecorded_branch(name), |work| work.id.clone()),
                source: Source::Branch,
                session: live.map(|work| work.by.clone()),
                user: live.map_or(&commit.user, |work| &work.user).clone(),
                email: commit.email.clone(),
                branch: Some(name.clone()),
                tip,
                at: commit.at,
                ..Piece::default()
            };
            candidates.push(Candidate { piece, worktree: None, is_on_base: false });
        }
        Ok(candidates)
    }

    fn in_clone(
        &mut self,
        trunk: &Trunk,
        worktrees: Vec<Worktree>,
        mut local: Branches,
    ) -> Result<Vec<Candidate>> {
        let Workspace { repo, policy, remotes, view, .. } = self.workspace;
        let mut candidates = Vec::new();
        for Worktree { path, branch, commit } in worktrees {
            let opened = if path == repo.top { Ok((*repo).clone()) } else { Repo::open_at_top(&path) };
            match (opened, commit.filter(|commit| self.authored.contains_key(commit))) {
                // A rebase has HEAD detached, and its branch still stands where it was.
                (Ok(opened), Some(tip)) if !opened.is_rebasing() => {
                    local.retain(|name, _| Some(name) != branch.as_ref());
                    candidates.extend(self.local(branch, &tip, Some(opened))?);
                }
                (Err(fault), _) => self.sources.unverified.push(Unverified::new(path.display(), fault)),
                _ => {}
            }
        }
        for (name, tip) in local {
            // An old copy of an exempt branch is no work, but commits that were made straight on it are.
            let has_work = |work: &Work| work.stage.is_live() && work.has_commits();
            let may_be_work = !policy.trunk.exempt.matches(&name)
                || view.board.work_on(&remotes.clone, &name).is_some_and(has_work);
            if may_be_work && self.is_recent(&name, &tip) {
                candidates.extend(self.local(Some(name), &tip, None)?);
            }
        }
        self.sources.old.remove(&trunk.branch);
        Ok(candidates)
    }

    /// The candidate for a worktree or a local branch, unless the board says that its work has ended.
    fn local(
        &self,
        name: Option<BranchName>,
        tip: &CommitId,
        worktree: Option<Repo>,
    ) -> Result<Option<Candidate>> {
        let workspace = self.workspace;
        let Workspace { repo, remotes, view, .. } = workspace;
        let id = worktree.as_ref().map(|worktree| identity::own_worktree_id(worktree, &remotes.clone));
        let mut sessions = view.board.sessions.iter();
        let session = sessions.find(|session| session.is_open() && Some(&session.worktree) == id.as_ref());
        let Some(place) = name.map(Place::Branch).or(id.map(Place::Detached)) else { return Ok(None) };
        let work =
            view.board.work_of_clone(&remotes.clone).rfind(|work| work.place().as_ref() == Some(&place));
        let has_ended = |work: &Work| {
            work.is_abandoned() && session.is_none()
                || worktree.is_none() && !work.stage.is_live() && is_at(work, tip)
        };
        if work.is_some_and(has_ended) {
            return Ok(None);
        }
        let live = work.filter(|work| view.board.stage(work, &view.terms).is_live());
        let mut piece = local_piece(workspace, &place, worktree.as_ref().map(folder), tip);
        let commit = &self.authored[tip];
        piece.at = commit.at;
        piece.session = session.map(|session| &session.name).or(live.map(|work| &work.by)).cloned();
        // A branch that was only fetched, as for a review, is its author's.
        if worktree.is_none() && live.is_none() {
            piece.user.clone_from(&commit.user);
            piece.email.clone_from(&commit.email);
        }
        piece.upstream =
            piece.branch.as_ref().map(|branch| upstream(workspace, branch)).transpose()?.flatten();
        let is_announced = piece.session.is_some();
        piece.role = match &piece.folder {
            Some(path) if *path == folder(repo) => Role::Here,
            Some(_) => Role::Followed,
            None if is_announced => Role::Followed,
            None => Role::Other,
        };
        if is_announced {
            let details = view.work_at(&place).map(Details::of).unwrap_or_default();
            piece.disclosure = Disclosure::of(&details, remotes.publish_setting(place.branch()));
        }
        Ok(Some(Candidate {
            is_on_base: place.branch().is_some() && piece.branch.is_none(),
            worktree: worktree.filter(|worktree| !worktree.is_mid_operation()),
            piece,
        }))
    }
}

/// Whether the work has had no commit since the board last heard of it.
fn is_at(work: &Work, tip: &CommitId) -> bool {
    work.tip().into_iter().chain(work.pushed_tip()).any(|last| last == tip)
}
