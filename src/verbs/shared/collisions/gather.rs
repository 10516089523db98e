//! Turns the candidates of all sources into pieces that can be compared: each gets its lineage and its content.

use std::collections::{BTreeMap, HashSet};
use std::time::Instant;

use super::Unverified;
use super::look::Scope;
use super::sources::{self, Candidate, Sources};
use crate::domain::collisions::found::Seen;
use crate::domain::collisions::piece::{Content, Piece, Ranges, Role, Source};
use crate::domain::collisions::published::{self, OnRemote};
use crate::domain::collisions::stacks::{self, Graph, Owners, Past, Reach, abbreviated};
use crate::domain::work::{History, Target, reflog};
use crate::domain::{BranchName, CommitId, time};
use crate::host::Result;
use crate::host::cache::Cache;
use crate::host::git::Repo;
use crate::host::git::comparing::Comparer;

use crate::verbs::shared::workspace::Workspace;

/// With more worktrees than this, a look reads only its own and those that asked for it.
const WORKTREES_READ: usize = 8;

/// The pieces of this clone and of the remote's branches.
pub struct Gathered {
    pub pieces: Vec<Piece>,
    pub on_remote: OnRemote,
    pub unverified: Vec<Unverified>,
    /// The worktrees whose files could not be read.
    pub unread: Vec<Unverified>,
}

pub fn gather(
    workspace: &Workspace,
    git: &Comparer,
    sources: &Sources,
    candidates: Vec<Candidate>,
    scope: &Scope,
    seen: &Seen,
) -> Result<Gathered> {
    let repo = workspace.repo;
    let tips: Vec<&CommitId> = candidates.iter().map(|candidate| &candidate.piece.tip).collect();
    let mut graphs = BTreeMap::new();
    for (target, tip) in &sources.targets {
        graphs.insert(target, repo.graph(&tips, &[tip, &sources.targets[&Target::Trunk]])?);
    }

    let beyond_trunk = &graphs[&Target::Trunk];
    let pushed: HashSet<&CommitId> =
        sources.pushed.iter().flat_map(|tip| beyond_trunk.commits_of(tip)).collect();
    let pasts = read_pasts(repo, &candidates, beyond_trunk, seen)?;
    let owners = Owners::new(candidates.iter().map(|candidate| &candidate.piece).zip(&pasts), &seen.tips);

    let reads_all = scope.is_thorough
        || candidates.iter().filter(|candidate| candidate.worktree.is_some()).count() <= WORKTREES_READ;
    // A slow filter in another worktree must leave a hook time to compare.
    let reading_deadline = scope.deadline.map(|end| end - end.saturating_duration_since(Instant::now()) / 2);
    let mut forks = Cache::open(&repo.state, "merge-bases", 16 << 10);
    let mut pieces = Vec::new();
    let mut unverified = Vec::new();
    let mut unread = Vec::new();
    for (Candidate { mut piece, worktree, .. }, past) in candidates.into_iter().zip(&pasts) {
        let mut leave_out = |reason: &str| unverified.push(Unverified::new(piece.name(), reason));
        let Some(graph) = graphs.get(&piece.target) else {
            let target = piece.target.branch().map_or("the trunk", BranchName::as_str);
            leave_out(&format!("it is bound for {target}, which is not here"));
            continue;
        };
        let tip = piece.tip.clone();
        let Some(reach) = graph.reach(&tip) else {
            leave_out(&format!("it has more than {} unlanded commits", stacks::COMMITS));
            continue;
        };
        let target = &sources.targets[&piece.target];
        match merge_bases(repo, &mut forks, &piece, &reach, target, beyond_trunk, scope.deadline) {
            Ok(bases) if !bases.is_empty() => piece.lineage = graph.lineage(&reach, bases, past),
            Ok(_) if repo.is_shallow() => {
                leave_out("this shallow clone lacks where it forked; `git fetch --unshallow` brings that");
                continue;
            }
            // It is another project, such as a site's pages.
            Ok(_) => continue,
            Err(fault) => {
                leave_out(&fault.to_string());
                continue;
            }
        }
        owners.find_parent(&mut piece, &reach.commits);
        if piece.is_followed() {
            piece.lineage.newest_pushed = graph.newest_pushed(&reach, &pushed);
        }
        if let Some(worktree) = worktree {
            let is_due =
                reads_all || piece.role == Role::Here || scope.folders.contains(&sources::folder(&worktree));
            let earlier = as_last_seen(&piece, seen);
            let read = match &earlier {
                Some(earlier) if !is_due => Ok(earlier.clone()),
                _ => git.snapshot_worktree(&worktree, &piece.tip, reading_deadline),
            };
            let name = piece.name().to_owned();
            piece.content = read.unwrap_or_else(|fault| {
                let what = format!("the uncommitted changes of {name}");
                unread.push(Unverified::new(what, fault));
                earlier.unwrap_or(Content::Committed)
            });
        }
        piece.is_dirty = piece.content != Content::Committed;
        pieces.push(piece);
    }
    owners.drop_bookmarks(&mut pieces);
    let commits = pushed.into_iter().map(|commit| abbreviated(commit)).collect();
    Ok(Gathered {
        pieces,
        on_remote: OnRemote { commits, branches: sources.branches.clone() },
        unverified,
        unread,
    })
}

/// What the last look found in the worktree of `piece`, if it has had no commit since.
fn as_last_seen(piece: &Piece, seen: &Seen) -> Option<Content> {
    let earlier = seen.followed.get(piece.key())?;
    if earlier.tip != piece.tip || earlier.fork != piece.lineage.forks[0] {
        return None;
    }
    let ranges = Ranges { base: earlier.fork.clone(), files: earlier.files.clone(), ..Ranges::default() };
    Some(if earlier.is_dirty { Content::Ranges(ranges) } else { Content::Committed })
}

/// The merge bases of `piece` with the tip of its target. Most pieces fork at one commit, and git need not be asked.
fn merge_bases(
    repo: &Repo,
    cache: &mut Cache<Vec<CommitId>>,
    piece: &Piece,
    reach: &Reach,
    target: &CommitId,
    beyond_trunk: &Graph,
    deadline: Option<Instant>,
) -> Result<Vec<CommitId>> {
    // A reach ends at the trunk too, whose commits an exempt branch may lack, and come to have.
    let are_in_target =
        piece.target == Target::Trunk || reach.forks.iter().all(|fork| beyond_trunk.has(fork));
    if reach.forks.is_empty() || are_in_target && reach.forks.len() == 1 {
        return Ok(reach.forks.iter().copied().cloned().collect());
    }
    let key = format!("{:?} {}", reach.forks, if are_in_target { "" } else { target.as_str() });
    if let Some(known) = cache.get(&key) {
        return Ok(known.to_vec());
    }
    let bases = repo.merge_bases(&piece.tip, target, deadline)?;
    // A shallow clone may be deepened.
    if !bases.is_empty() {
        cache.put(&key, bases.clone());
    }
    Ok(bases)
}

/// The past of each candidate: by its reflog, or for a branch of the remote, by what earlier looks saw.
fn read_pasts(repo: &Repo, candidates: &[Candidate], graph: &Graph, seen: &Seen) -> Result<Vec<Past>> {
    let mut cache: Cache<Past> = Cache::open(&repo.state, "reflogs", 16 << 10);
    let mut pasts = Vec::new();
    for Candidate { piece, .. } in candidates {
        pasts.push(match &piece.branch {
            Some(branch) if piece.source == Source::Branch => {
                let commits = seen.commits.get(branch.as_str()).into_iter().flatten();
                Past { made: commits.map(|commit| (*commit, None)).collect(), cut: None }
            }
            Some(branch) if graph.has(&piece.tip) => {
                let key = format!("{branch} {}", piece.tip);
                match cache.get(&key) {
                    Some(known) => (*known).clone(),
                    None => {
                        (*cache.put(&key, read_reflog(repo, branch, &graph.commits_of(&piece.tip))?)).clone()
                    }
                }
            }
            _ => Past::default(),
        });
    }
    Ok(pasts)
}

/// `unlanded` are the commits of `branch` that the trunk lacks.
fn read_reflog(repo: &Repo, branch: &BranchName, unlanded: &[&CommitId]) -> Result<Past> {
    let entries = repo.reflog(&[&format!("refs/heads/{branch}")], stacks::FORMER)?;
    let made = entries.iter().filter(|entry| entry.made_commit() || entry.is_copy_of(branch));
    let made: Vec<&CommitId> = made.map(|entry| &entry.commit).collect();
    let former: Vec<&CommitId> = made.iter().copied().filter(|commit| !unlanded.contains(commit)).collect();
    let stamps = repo.commits_alone(&former)?;
    let mut cut = None;
    if let Some(first) = entries.last().filter(|first| unlanded.contains(&&first.commit)) {
        let parent = reflog::cut_from(repo, branch)?.filter(|parent| parent != branch);
        cut = parent.map(|parent| (parent, first.commit.clone()));
    }
    Ok(Past {
        made: made.into_iter().map(|commit| (abbreviated(commit), stamps.stamp(commit))).collect(),
        cut,
    })
}

/// What other clones have published of their unpushed work.
pub fn from_board(workspace: &Workspace, unverified: &mut Vec<Unverified>) -> Vec<Piece> {
    let view = &workspace.view;
    let documents = workspace.remotes.footprints();
    let mut pieces = Vec::new();
    for (clone, document) in documents.latest().into_iter().flat_map(|(documents, _)| documents) {
        let is_live = |piece: &Piece| {
            let work = view.board.work(&piece.id);
            time::since(view.terms.now, piece.at) <= workspace.policy.board.max_branch_age
                && work.is_none_or(|work| work.stage.is_live() || !work.is_abandoned() && piece.at > work.at)
        };
        let decode = |bytes: Vec<u8>| published::decode(&bytes, |key| sources::work_id(clone, key));
        match document.clone().and_then(decode) {
            Ok(published) => pieces.extend(published.into_iter().filter(is_live)),
            Err(reason) => {
                let session = view.board.sessions.iter().rfind(|session| session.clone == *clone);
                let name = session.map_or(clone.as_str(), |session| &session.name);
                unverified.push(Unverified::new(format!("the footprint of {name}"), reason));
            }
        }
    }
    for piece in &mut pieces {
        // A session whose name is not published can still be asked by the name that the board has for it.
        if piece.session.is_none() {
            piece.session = view.board.work(&piece.id).map(|work| work.by.clone());
        }
        piece.is_stale = piece.is_dirty && time::since(view.terms.now, piece.at) > view.terms.lease;
        if let Some(Ranges { omitted: omitted @ 1.., .. }) = piece.ranges() {
            let reason = format!("{omitted} of its files did not fit on the board");
            unverified.push(Unverified::new(piece.name(), reason));
        }
    }
    pieces
}
