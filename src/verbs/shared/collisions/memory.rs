//! What one look hands on to the next: who was first, and what is stacked on what.

use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;

use crate::domain::collisions::compare::{Comparison, Meeting};
use crate::domain::collisions::found::{Seen, Stack};
use crate::domain::collisions::piece::{Piece, Source};
use crate::domain::collisions::standing::Assessed;
use crate::domain::path::RepoPath;
use crate::domain::work::Answer;
use crate::domain::work::landing::has_arrived;
use crate::domain::{CommitId, time};
use crate::host::cache::Cache;
use crate::host::collisions as stored;
use crate::host::git::Repo;
use crate::verbs::shared::collisions::sources::TargetTips;
use crate::verbs::shared::workspace::Workspace;

/// When each branch first changed each of its files. git is asked once for a branch.
pub struct FirstChanges<'a> {
    repo: &'a Repo,
    by_tip: HashMap<CommitId, Option<HashMap<RepoPath, Timestamp>>>,
}

impl<'a> FirstChanges<'a> {
    pub fn new(repo: &'a Repo) -> Self {
        Self { repo, by_tip: HashMap::new() }
    }

    /// Whether a commit of `piece` changed `path` by the time `at`. Where git cannot tell, nobody is refused for it.
    fn is_changed_by(&mut self, piece: &Piece, path: &RepoPath, at: Timestamp) -> bool {
        let ask = || self.repo.first_changes(&piece.lineage.forks[0], &piece.tip).ok();
        let dates = self.by_tip.entry(piece.tip.clone()).or_insert_with(ask);
        dates.as_ref().is_none_or(|dates| dates.get(path).is_some_and(|first| *first <= at))
    }
}

/// Whether our change was there before theirs: the last look had it already, and theirs is no older.
pub fn was_first(
    comparison: &Comparison,
    meeting: &Meeting,
    before: &Seen,
    first_changes: &mut FirstChanges,
) -> bool {
    let ours = &comparison.works[meeting.ours];
    if !before.had_edit(ours, &meeting.clash).unwrap_or(!ours.piece.is_dirty) {
        return false;
    }
    let Some(theirs) = meeting.theirs.map(|place| &comparison.works[place].piece) else { return true };
    let path = &meeting.clash.path;
    let began = before.began(ours.piece.key(), path).unwrap_or(ours.piece.at);
    // The work may have begun in another clone.
    began.as_second() <= theirs.at.as_second() || first_changes.is_changed_by(&ours.piece, path, theirs.at)
}

/// The branches that this clone's work is stacked on, and whether each has landed since.
pub fn stacks(workspace: &Workspace, works: &[Assessed], targets: &TargetTips) -> Vec<Stack> {
    let now = workspace.view.terms.now;
    let pieces = || works.iter().map(|work| &work.piece).filter(|piece| piece.source != Source::Board);
    let followed: BTreeMap<&str, &Piece> =
        pieces().filter(|piece| piece.is_followed()).map(|piece| (piece.key(), piece)).collect();
    let mut answers = Cache::<bool>::open(&workspace.repo.state, "parents", 1 << 10);
    let mut has_landed = |parent: &CommitId, on: &CommitId| -> Answer<bool> {
        let key = format!("{parent} {on}");
        if let Some(known) = answers.get(&key) {
            return Ok(*known);
        }
        Ok(*answers.put(&key, has_arrived(workspace.repo, parent, None, on)?))
    };
    let mut stacks = stored::findings(workspace.repo).stacks;
    stacks.retain_mut(|stack| {
        let Some(piece) = followed.get(stack.work.as_str()) else { return false };
        if stack.landed.is_some_and(|at| time::since(now, at) >= time::DAY) {
            return false;
        }
        let parents = pieces().filter(|other| other.branch.as_ref() == Some(&stack.parent));
        if let Some(parent) = parents.max_by_key(|parent| parent.at) {
            stack.latest.clone_from(&parent.tip);
        }
        match has_landed(&stack.latest, &targets[&piece.target]) {
            Ok(true) => {
                stack.landed.get_or_insert(now);
                // Once the work has been brought up to date, there is nothing to tell.
                let fork = &piece.lineage.forks[0];
                *fork == stack.tip || has_landed(&stack.latest, fork) != Ok(true)
            }
            // Where git cannot tell, the next look asks again.
            Ok(false) | Err(_) => piece.lineage.has(&stack.tip),
        }
    });
    for (work, piece) in followed {
        let Some((parent, commit)) = piece.lineage.stacked_on.clone() else { continue };
        let has_own_changes = piece.is_dirty || piece.tip != commit;
        if has_own_changes && !stacks.iter().any(|stack| stack.work == work && stack.tip == commit) {
            stacks.retain(|stack| stack.work != work || stack.parent != parent);
            stacks.push(Stack {
                work: work.to_owned(),
                parent,
                tip: commit.clone(),
                latest: commit,
                landed: None,
            });
        }
    }
    stacks
}
