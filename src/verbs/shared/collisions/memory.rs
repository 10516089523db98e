//! What one look hands on to the next: who was first, and what is stacked on what.

use super::sources::Candidate;
use std::collections::BTreeMap;

use super::compare;
use super::gather::TracedCandidate;
use crate::domain::collisions::collision::Merging;
use crate::domain::collisions::footprint::Clash;
use crate::domain::collisions::found::{Seen, Stack};
use crate::domain::collisions::lineage::abbreviated;
use crate::domain::collisions::piece::{Piece, Source};
use crate::domain::work::Patches;
use crate::domain::work::landing::{BranchEvidence, landing};
use crate::domain::{BranchName, CommitId, time};
use crate::host::collisions::{self as stored};
use crate::host::git::footprints::Footprints;
use crate::verbs::shared::workspace::Workspace;

pub fn remember(taken: &[TracedCandidate], before: &Seen, now: jiff::Timestamp) -> Seen {
    let mut seen = Seen::default();
    for piece in taken.iter().map(|taken| &taken.candidate.piece) {
        let key = piece.key().to_owned();
        let own = |commit: &&CommitId| piece.lineage.commits.contains(&abbreviated(commit));
        seen.tips.extend(piece.branch.iter().flat_map(|branch| {
            [&piece.tip].into_iter().filter(own).map(|tip| (tip.clone(), branch.clone()))
        }));
        seen.tips.extend(piece.lineage.parent.clone().map(|parent| (piece.lineage.base.clone(), parent)));
        if piece.source == Source::Branch {
            seen.commits.insert(key, &piece.lineage.commits | &piece.lineage.former);
            continue;
        }
        let began = |path| {
            before.began.get(&key).and_then(|files| files.get(path)).map_or(now.min(piece.at), |at| *at)
        };
        let began = piece
            .files
            .iter()
            .flat_map(|file| file.paths())
            .map(|path| (path.clone(), began(path)))
            .collect();
        seen.began.insert(key.clone(), began);
        seen.own.insert(key, piece.clone());
    }
    seen
}

/// Whether our change was there before theirs: the last look had it already, and theirs is no older.
pub fn was_first(
    workspace: &Workspace,
    footprints: &mut Footprints,
    before: &Seen,
    ours: &Piece,
    clash: &Clash,
    theirs: Option<&Piece>,
    tip: &CommitId,
) -> bool {
    let began =
        before.began.get(ours.key()).and_then(|files| files.get(&clash.path)).map_or(ours.at, |at| *at);
    // The work may have begun in another clone.
    let committed = || workspace.repo.first_change(&ours.lineage.base, &ours.tip, &clash.path);
    let is_older = theirs.is_none_or(|theirs| {
        let is_no_later = |at: jiff::Timestamp| at.as_second() <= theirs.at.as_second();
        is_no_later(began) || committed().is_some_and(is_no_later)
    });
    let Some(mut earlier) = before.own.get(ours.key()).cloned() else { return is_older && !ours.is_dirty };
    earlier.files.retain(|file| file.paths().any(|path| *path == clash.path));
    let clashes = match theirs {
        Some(theirs) => compare::advance(footprints, &mut earlier, tip)
            .map(|()| earlier.clashes(theirs, &|_| Merging::Text)),
        None => compare::against(workspace, footprints, &earlier.lineage.base, &earlier.files, tip),
    };
    is_older && !clashes.is_ok_and(|clashes| clashes.iter().all(|earlier| earlier.spot != clash.spot))
}

/// The branches that this clone's work is stacked on, and whether each has landed since.
pub fn stacks(
    workspace: &Workspace,
    taken: &[TracedCandidate],
    targets: &BTreeMap<BranchName, CommitId>,
) -> Vec<Stack> {
    let now = workspace.view.terms.now;
    let followed: BTreeMap<&str, &TracedCandidate> = taken
        .iter()
        .filter(|taken| taken.candidate.is_followed())
        .map(|taken| (taken.candidate.piece.key(), taken))
        .collect();
    let mut stacks = stored::findings(workspace.repo).stacks;
    stacks.retain(|stack| {
        followed.contains_key(stack.work.as_str())
            && stack.landed.is_none_or(|at| time::since(now, at) < time::DAY)
    });
    let mut answers = crate::host::cache::Cache::<bool>::open(&workspace.repo.state, "parents", 1 << 10);
    let mut has_landed = |parent: &CommitId, on: &CommitId| {
        let (key, patches) =
            (format!("{parent} {on}"), Patches { tip: parent.clone(), ..Patches::default() });
        let ask = || {
            landing(workspace.repo, &BranchEvidence::described(&patches), &BranchName::default(), &[on])
                .is_ok_and(|found| found.work().is_some())
        };
        *answers.get(&key).unwrap_or_else(|| answers.put(&key, ask()))
    };
    stacks.retain_mut(|stack| {
        let TracedCandidate { candidate: Candidate { piece, .. }, fork } = followed[stack.work.as_str()];
        let parent = taken
            .iter()
            .map(|taken| &taken.candidate.piece)
            .filter(|other| other.branch.as_ref() == Some(&stack.parent));
        if let Some(parent) = parent.max_by_key(|parent| parent.at) {
            stack.latest.clone_from(&parent.tip);
        }
        if has_landed(&stack.latest, &targets[piece.target.as_str()]) {
            stack.landed.get_or_insert(now);
            // Once the work has been brought up to date, there is nothing to tell.
            return *fork == stack.tip || !has_landed(&stack.latest, fork);
        }
        [&piece.lineage.commits, &piece.lineage.below]
            .iter()
            .any(|commits| commits.contains(&abbreviated(&stack.tip)))
    });
    for (work, TracedCandidate { candidate: Candidate { piece, .. }, .. }) in followed {
        let is_new =
            stacks.iter().all(|stack| (stack.work.as_str(), &stack.tip) != (work, &piece.lineage.base));
        if let Some(parent) = piece.lineage.parent.clone().filter(|_| is_new && !piece.files.is_empty()) {
            stacks.retain(|stack| stack.work != work || stack.parent != parent);
            stacks.push(Stack {
                work: work.to_owned(),
                parent,
                tip: piece.lineage.base.clone(),
                latest: piece.lineage.base.clone(),
                landed: None,
            });
        }
    }
    stacks
}
