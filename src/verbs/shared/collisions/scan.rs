//! Gathers all work, compares it, and sorts the result for those who asked.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use super::look::{CollisionScan, Record, Scope, Trial, own_key};
use super::sources::{self, Candidate, Sources};
use super::{Skipped, Unverified, excerpts, gather, memory};
use crate::domain::collisions::collision::{Collision, Muted};
use crate::domain::collisions::compare::{self, Comparison, Doubt, Extent, Meeting};
use crate::domain::collisions::found::{Found, Seen};
use crate::domain::collisions::muting::Muting;
use crate::domain::collisions::order::{self, Rank};
use crate::domain::collisions::piece::{Content, Piece, Role, Source};
use crate::domain::collisions::repository::{Memory, Repository};
use crate::domain::collisions::standing::{self, Assessed, Standing};
use crate::domain::collisions::unseen::Orderings;
use crate::domain::collisions::{candidates, glance, published};
use crate::domain::path::Globs;
use crate::domain::work::Target;
use crate::domain::work::landing::squashed_requests;
use crate::domain::{BranchName, ObjectId, time};
use crate::host::cache::Cache;
use crate::host::chains::ChainReader;
use crate::host::collisions::{self as stored, Caches, SEEN};
use crate::host::git::comparing::Comparer;
use crate::host::{Error, Result};
use crate::verbs::shared::workspace::Workspace;

pub fn scan(workspace: &Workspace, scope: &Scope) -> Result<CollisionScan> {
    let repo = workspace.repo;
    let now = workspace.view.terms.now;
    let Some((sources, mut candidates)) = sources::find(workspace)? else {
        let unverified = vec![Unverified::new("all work", "there is no trunk yet to compare it from")];
        return Ok(CollisionScan { unverified, ..CollisionScan::default() });
    };
    let before: Seen = repo.state.read(SEEN).unwrap_or_default();
    let git = &Comparer::afresh(repo, &sources.targets[&Target::Trunk], scope.deadline);
    let caches = &Caches::open(repo);
    for (number, trial) in scope.trials.iter().enumerate() {
        candidates.push(trial_candidate(workspace, git, number, trial)?);
    }
    let gathered = gather::gather(workspace, git, &sources, candidates, scope, &before)?;
    let mut unverified = [sources.unverified.clone(), gathered.unverified].concat();
    // A worktree on an old commit counts only while it has changes.
    let (old, mut pieces): (Vec<Piece>, Vec<Piece>) = gathered
        .pieces
        .into_iter()
        .partition(|piece| piece.role == Role::Followed && !piece.is_dirty && is_old(workspace, piece));
    pieces.extend(gather::from_board(workspace, &mut unverified));

    let (mut works, unread) = assess(git, caches, pieces, &sources);
    recognise_edited_squashes(workspace, &mut works)?;
    for work in works.iter_mut().filter(|work| work.piece.is_followed() && work.piece.is_dirty) {
        work.piece.at = before.last_change(work, now);
    }
    rank(workspace, &mut works, &before);
    let muting = muting(workspace)?;
    let chains = ChainReader::new(repo, workspace.policy.chains());
    let orderings = Orderings {
        layout: chains.layout,
        series: &workspace.policy.identifiers,
        read_chain: &|tip, folder| Ok(chains.in_commit(tip, folder)?),
    };
    let comparison = compare::compare(git, caches, &works, scope.extent, &muting, &orderings)?;

    // A look that was cut short must not replace a whole one.
    let is_recorded = git.check_deadline().is_ok() && scope.extent != Extent::Trials;
    let mut failures = [gathered.unread, unread].concat();
    let mut record = None;
    if is_recorded {
        let pushing: Vec<_> = scope.trials.iter().map(|trial| trial.tip.clone()).collect();
        match published::document(git, &works, &gathered.on_remote, &pushing) {
            Ok(document) => {
                let marks = glance::marks_to_store(&comparison, &muting, &workspace.view.worker.email);
                let stacks = memory::stacks(workspace, &works, &sources.targets);
                record = Some(Record { marks, seen: before.after(&works, now), stacks, document });
            }
            Err(fault) => failures.push(Unverified::new("this clone's footprints", fault)),
        }
    }
    let has_failed = !failures.is_empty();
    unverified.extend(failures);
    let doubts = comparison.doubts.iter().filter(|doubt| is_asked(&comparison, doubt, scope.extent));
    unverified.extend(doubts.map(|doubt| word(&comparison, doubt, &sources.trunk)));
    if comparison.is_cut {
        let reason = format!("more than {} pairs of branches meet", candidates::PAIRS);
        unverified.push(Unverified::new("some pairs", reason));
    }
    unverified.dedup();
    let (collisions, muted) = list(&comparison, scope.extent, &sources.trunk);
    let mut found = Vec::new();
    if scope.extent != Extent::Trials {
        found = followed(workspace, &comparison, &before, &sources.trunk);
    }
    let dirty = works.iter().filter(|work| work.piece.is_followed() && work.piece.is_dirty);
    Ok(CollisionScan {
        found,
        key: own_key(workspace),
        collisions,
        muted,
        excerpts: if scope.wants_excerpts {
            excerpts::of_checkout(git, &comparison, &sources)
        } else {
            Vec::new()
        },
        independent: if scope.extent == Extent::All { comparison.independent() } else { Vec::new() },
        unverified,
        skipped: skipped(&sources, &works, &old),
        has_work: comparison.works.iter().any(|work| work.piece.role == Role::Here),
        dirty: dirty.filter_map(|work| work.piece.folder.clone()).collect(),
        has_failed,
        has_news: false,
        needed: needed_blobs(git, &comparison),
        trunk: sources.trunk,
        comparison,
        record,
    })
}

/// Gives each of `works` its rank in the landing order.
fn rank(workspace: &Workspace, works: &mut [Assessed], before: &Seen) {
    let view = &workspace.view;
    let records: HashMap<_, _> = view.board.work.iter().map(|record| (&record.id, record)).collect();
    let unlanded = works.iter_mut().filter(|work| work.is_unlanded() || work.piece.is_trial());
    let mut pieces: Vec<&mut Piece> = unlanded.map(|work| &mut work.piece).collect();
    for piece in &mut pieces {
        piece.lineage.began =
            piece.lineage.began.into_iter().chain(before.earliest.get(&piece.id).copied()).min();
        piece.rank = Rank::of(piece, records.get(&piece.id).copied(), view.terms.now);
    }
    order::share_ranks(&mut pieces);
}

fn is_old(workspace: &Workspace, piece: &Piece) -> bool {
    time::since(workspace.view.terms.now, piece.at) > workspace.policy.board.max_branch_age
}

fn trial_candidate(workspace: &Workspace, git: &Comparer, number: usize, trial: &Trial) -> Result<Candidate> {
    let mut piece = sources::checkout_piece(workspace, trial.branch.as_ref(), &trial.tip);
    piece.role = Role::Trial(number);
    piece.target = trial.target.clone().or_trunk();
    piece.upstream =
        piece.branch.as_ref().map(|branch| sources::upstream(workspace, branch)).transpose()?.flatten();
    piece.content = if trial.adds_staged { git.snapshot_index(&trial.tip)? } else { Content::Committed };
    let is_on_base = trial.branch.is_some() && piece.branch.is_none();
    Ok(Candidate { piece, worktree: None, is_on_base })
}

pub fn muting(workspace: &Workspace) -> Result<Muting> {
    let policy = &workspace.policy;
    let of_policy = policy.collisions.ignore.patterns().iter().map(String::as_str);
    let ignore = Globs::new(of_policy.chain(workspace.repo.config()?.all("majordomus.ignore")));
    let ignore = ignore.map_err(|fault| Error::Other(format!("git config majordomus.ignore: {fault}")))?;
    Ok(Muting { shared_paths: policy.board.shared_paths.clone(), ignore })
}

/// Gives each of `pieces` its standing with its target. Those that cannot be read are unverified.
fn assess(
    git: &dyn Repository,
    memory: &dyn Memory,
    pieces: Vec<Piece>,
    sources: &Sources,
) -> (Vec<Assessed>, Vec<Unverified>) {
    let mut by_target: BTreeMap<Target, Vec<Piece>> = BTreeMap::new();
    for piece in pieces {
        by_target.entry(piece.target.clone()).or_default().push(piece);
    }
    let mut works = Vec::new();
    let mut unverified = Vec::new();
    for (target, pieces) in by_target {
        // Another machine's work for a branch that nothing here is bound for collides with nothing here.
        let Some(tip) = sources.targets.get(&target) else { continue };
        let standings = standing::assess(git, memory, &pieces, tip);
        for (piece, standing) in pieces.into_iter().zip(standings) {
            match standing {
                Ok(standing) => works.push(Assessed { piece, standing }),
                Err(fault) => unverified.push(Unverified::new(piece.name(), fault)),
            }
        }
    }
    (works, unverified)
}

/// Marks as landed the work that conflicts with its target because its own pull request was edited as it was squashed.
fn recognise_edited_squashes(workspace: &Workspace, works: &mut [Assessed]) -> Result<()> {
    let is_suspect = |work: &&mut Assessed| {
        work.piece.content == Content::Committed && !work.standing.conflicted.is_empty()
    };
    let suspects: Vec<&mut Assessed> = works.iter_mut().filter(is_suspect).collect();
    if suspects.is_empty() || workspace.remotes.trunk.remote().is_none() {
        return Ok(());
    }
    let listed = workspace.remotes.refs()?;
    let mut cache: Cache<Vec<u64>> = Cache::open(&workspace.repo.state, "squashed", 1 << 10);
    for work in suspects {
        let requests = listed.requests_at(&work.piece.tip);
        if requests.is_empty() {
            continue;
        }
        let target = &work.standing.target_tip;
        let squashed = match cache.get(target) {
            Some(squashed) => squashed,
            None => cache.put(target, squashed_requests(workspace.repo, target, &[])?),
        };
        if requests.iter().any(|number| squashed.contains(number)) {
            let (version, target_tip) = (work.standing.version.clone(), target.clone());
            work.standing =
                Arc::new(Standing { version, target_tip, has_landed: true, ..Standing::default() });
        }
    }
    Ok(())
}

fn names<'a>(pieces: impl Iterator<Item = &'a Piece>) -> BTreeSet<BranchName> {
    pieces.filter_map(|piece| piece.branch.clone()).collect()
}

fn skipped(sources: &Sources, works: &[Assessed], old: &[Piece]) -> Skipped {
    let live = names(works.iter().filter(|work| work.is_unlanded()).map(|work| &work.piece));
    // A local branch without a commit of its own has had no work, but one of the remote's was merged.
    let has_landed = |work: &&Assessed| {
        work.standing.has_landed
            || work.piece.source == Source::Branch && work.piece.lineage.commits.is_empty()
    };
    let landed = &(&names(works.iter().filter(has_landed).map(|work| &work.piece)) | &sources.landed) - &live;
    let old = &(&(&names(old.iter()) | &sources.old) - &live) - &landed;
    Skipped { old: old.len(), landed: landed.len(), exempt: sources.exempt }
}

/// Whether `doubt` is about the work that was asked about.
fn is_asked(comparison: &Comparison, doubt: &Doubt, extent: Extent) -> bool {
    let mut pieces = [doubt.ours].into_iter().chain(doubt.theirs).map(|place| &comparison.works[place].piece);
    extent == Extent::All || pieces.any(|piece| piece.role == Role::Here || piece.is_trial())
}

fn word(comparison: &Comparison, doubt: &Doubt, trunk: &str) -> Unverified {
    let piece = |place: usize| &comparison.works[place].piece;
    let (ours, theirs) = match doubt.theirs.map(piece) {
        Some(own) if own.role == Role::Here || own.is_trial() => (own, Some(piece(doubt.ours))),
        theirs => (piece(doubt.ours), theirs),
    };
    let what = match (&doubt.path, theirs) {
        (Some(path), theirs) => format!("{path} against {}", theirs.map_or(trunk, Piece::name)),
        (None, Some(theirs)) => format!("{} against {}", ours.name(), theirs.name()),
        (None, None) => ours.name().to_owned(),
    };
    Unverified::new(what, &doubt.reason)
}

/// The collisions for a report, and the muted ones: this checkout's, or everybody's with each pair once.
fn list(comparison: &Comparison, extent: Extent, trunk: &str) -> (Vec<Collision>, Vec<Muted>) {
    let is_here = |place: usize| comparison.works[place].piece.role == Role::Here;
    let mut listed = Vec::new();
    for meeting in &comparison.meetings {
        let is_first = |theirs: usize| !is_here(theirs) && meeting.ours < theirs;
        if extent == Extent::All && (is_here(meeting.ours) || meeting.theirs.is_none_or(is_first)) {
            listed.push((Collision::among_all(comparison, meeting, trunk), meeting.muted));
        } else if is_here(meeting.ours) {
            listed.push((Collision::new(comparison, meeting, trunk), meeting.muted));
        }
    }
    listed.sort_by(|(a, _), (b, _)| (a.pair_key(), &a.path, a.lines).cmp(&(b.pair_key(), &b.path, b.lines)));
    let mut collisions = Vec::new();
    let mut muted = Vec::new();
    for (collision, why) in listed {
        match why {
            Some(why) => muted.push(Muted { collision, why }),
            None => collisions.push(collision),
        }
    }
    (collisions, muted)
}

/// The collisions of the work that this clone follows, each with its past.
fn followed(workspace: &Workspace, comparison: &Comparison, before: &Seen, trunk: &str) -> Vec<Found> {
    let ours = |meeting: &Meeting| &comparison.works[meeting.ours];
    let meetings = comparison.meetings.iter().filter(|meeting| ours(meeting).piece.is_followed());
    let meetings: Vec<&Meeting> = meetings.filter(|meeting| meeting.is_worth_telling()).collect();
    let now = workspace.view.terms.now;
    let new = |meeting: &&Meeting| Found::new(comparison, meeting, trunk, now);
    let mut found: Vec<Found> = meetings.iter().map(new).collect();
    let mut precedence = memory::Precedence::new(workspace.repo, comparison, before);
    stored::findings(workspace.repo).recognise(&mut found, |place| precedence.was_first(meetings[place]));
    found.sort_by(|a, b| (a.collision.other(), a.identity()).cmp(&(b.collision.other(), b.identity())));
    found
}

/// The versions of the files that a partial clone lacks for a verdict.
fn needed_blobs(git: &dyn Repository, comparison: &Comparison) -> BTreeSet<ObjectId> {
    let mut needed = BTreeSet::new();
    for doubt in &comparison.doubts {
        let Some(path) = &doubt.path else { continue };
        for work in [doubt.ours].into_iter().chain(doubt.theirs).map(|place| &comparison.works[place]) {
            for file in work.standing.files.iter().filter(|file| file.paths().any(|name| name == path)) {
                needed.extend(file.own.base.iter().chain(&file.on_tip().base).cloned());
                needed.extend(git.file(&work.piece.tip, file.own.current_path()).into_iter().flatten());
            }
        }
    }
    needed
}
