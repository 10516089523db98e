//! What one look hands on to the next: who was first, and what is stacked on what.

use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;

use crate::domain::collisions::compare::{Comparison, Meeting};
use crate::domain::collisions::found::{Edits, Seen, Stack};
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

/// Tells whose change was there first.
pub struct Precedence<'a> {
    repo: &'a Repo,
    comparison: &'a Comparison,
    before: &'a Seen,
    /// By the places of pieces in the comparison: their edits, and when a commit first changed each of their files.
    edits: HashMap<usize, Option<Edits<'a>>>,
    first_changes: HashMap<usize, Option<HashMap<RepoPath, Timestamp>>>,
}

impl<'a> Precedence<'a> {
    /// `before` is what the last look saw.
    pub fn new(repo: &'a Repo, comparison: &'a Comparison, before: &'a Seen) -> Self {
        Self { repo, comparison, before, edits: HashMap::new(), first_changes: HashMap::new() }
    }

    /// Whether our change was there before theirs: the last look had it already, and theirs is no older.
    pub fn was_first(&mut self, meeting: &Meeting) -> bool {
        let works: &'a [Assessed] = &self.comparison.works;
        let before: &'a Seen = self.before;
        let ours = &works[meeting.ours];
        let edits = self.edits.entry(meeting.ours).or_insert_with(|| before.edits(ours));
        if !edits.as_ref().map_or(!ours.piece.is_dirty, |edits| edits.had(&meeting.clash)) {
            return false;
        }
        let Some(theirs) = meeting.theirs.map(|place| &works[place].piece) else { return true };
        let path = &meeting.clash.path;
        let began = before.began(ours.piece.key(), path).unwrap_or(ours.piece.at);
        if began.as_second() <= theirs.at.as_second() {
            return true;
        }
        // The work may have begun in another clone. Where git cannot tell, nobody is refused for it.
        let ask = || self.repo.first_changes(&ours.piece.lineage.forks[0], &ours.piece.tip).ok();
        let dates = self.first_changes.entry(meeting.ours).or_insert_with(ask);
        dates.as_ref().is_none_or(|dates| dates.get(path).is_some_and(|first| *first <= theirs.at))
    }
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
