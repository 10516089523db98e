//! Moves a footprint from its own base onto its target's tip, where footprints of different bases can be compared.

use serde::{Deserialize, Serialize};

use super::footprint::{Change, FilePrint, Fit, Hunk};
use super::repository::Repository;
use crate::domain::diff::Blobs;
use crate::domain::path::RepoPath;
use crate::domain::work::Answer;
use crate::domain::{CommitId, ObjectId};

/// The change to one file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Placed {
    /// From its worker's base.
    pub own: FilePrint,
    /// From the target's tip, if the target has changed the file since that base.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub moved: Option<FilePrint>,
}

impl Placed {
    pub fn unmoved(own: FilePrint) -> Self {
        Self { own, moved: None }
    }

    pub fn on_tip(&self) -> &FilePrint {
        self.moved.as_ref().unwrap_or(&self.own)
    }

    /// Every name of the file: in the base, on the target's tip, and in the work.
    pub fn paths(&self) -> impl Iterator<Item = &RepoPath> {
        let on_tip = self.moved.iter().map(|moved| &moved.path).filter(|path| **path != self.own.path);
        self.own.paths().chain(on_tip)
    }

    pub fn is_unread(&self) -> bool {
        self.own.change == Change::Unread || self.on_tip().change == Change::Unread
    }

    /// Whether the target has changed the same lines in another way, or may have.
    pub fn meets_target(&self) -> bool {
        let file = self.on_tip();
        file.fit == Fit::Rough || file.hunks().iter().any(|hunk| hunk.fit == Fit::Rough)
    }
}

/// Places each of `files`, which are changes from the commit `base`, on the commit `tip`.
pub fn place(
    git: &dyn Repository,
    files: Vec<FilePrint>,
    base: &CommitId,
    tip: &CommitId,
) -> Answer<Vec<Placed>> {
    if base == tip {
        return Ok(files.into_iter().map(Placed::unmoved).collect());
    }
    let mut placed = Vec::new();
    for own in files {
        git.check_deadline()?;
        let mut blob = git.file(tip, &own.path)?;
        let mut renamed_to = None;
        if blob.is_none() && own.base.is_some() {
            let Ok(renames) = git.renames(base, tip) else {
                // Another clone's base may be a commit that this clone lacks.
                let moved = FilePrint { change: Change::Unread, ..own.clone() };
                placed.push(Placed { own, moved: Some(moved) });
                continue;
            };
            renamed_to = renames.get(&own.path).cloned();
            if let Some(path) = &renamed_to {
                blob = git.file(tip, path)?;
            }
        }
        let mut moved = None;
        if blob != own.base || renamed_to.is_some() {
            let between = Blobs { renamed_to, ..Blobs::between(&own.path, own.base.clone(), blob.clone()) };
            moved = Some(move_through(&own, &git.print(&between), blob));
        }
        placed.push(Placed { own, moved });
    }
    Ok(placed)
}

/// `file` as a change from `blob`, which is what the change `between` has made of the base of `file`.
pub fn move_through(file: &FilePrint, between: &FilePrint, blob: Option<ObjectId>) -> FilePrint {
    let path = between.current_path().clone();
    let renamed_to = file.renamed_to.clone().filter(|to| *to != path);
    let (change, fit) = match (&file.change, &between.change) {
        (Change::Lines(hunks), Change::Lines(others)) => (Change::Lines(shift(hunks, others)), Fit::Exact),
        _ if file.has_same_result(between) && renamed_to.is_none() => (file.change.clone(), Fit::Landed),
        (Change::Deleted, Change::Deleted) => (Change::Deleted, Fit::Landed),
        (Change::Deleted | Change::Added, _) => (file.change.clone(), Fit::Rough),
        (_, Change::Deleted) => (Change::Coarse, Fit::Rough),
        _ if file.keeps_content() || between.keeps_content() => (file.change.clone(), Fit::Exact),
        (Change::Unread, _) | (_, Change::Unread) => (Change::Unread, Fit::Exact),
        (Change::Binary, _) | (_, Change::Binary) => (Change::Binary, Fit::Rough),
        _ => (Change::Coarse, Fit::Rough),
    };
    let base = blob.or_else(|| file.base.clone());
    FilePrint { path, renamed_to, base, change, fit, hash: file.hash, hides_new_name: file.hides_new_name }
}

/// Gives `hunks` the places that they have once `others`, which are from the same base, have been applied.
fn shift(hunks: &[Hunk], others: &[Hunk]) -> Vec<Hunk> {
    // `growth[n]` is how many lines the first n of `others` add.
    let mut growth = vec![0_i64];
    for other in others {
        growth.push(growth[growth.len() - 1] + i64::from(other.new) - i64::from(other.old));
    }
    let grown = |line: u32, count: usize| (i64::from(line) + growth[count]).clamp(0, u32::MAX.into()) as u32;
    let shifted = |hunk: &Hunk| {
        let places = hunk.met(others);
        let met = &others[places.clone()];
        let start = grown(met.first().map_or(hunk.start, |first| first.start.min(hunk.start)), places.start);
        let end = grown(met.last().map_or(hunk.end(), |last| last.end().max(hunk.end())), places.end);
        let fit = match met {
            [] => Fit::Exact,
            [only] if only.is_same(hunk) => Fit::Landed,
            _ => Fit::Rough,
        };
        Hunk { start, old: end.saturating_sub(start), fit, ..*hunk }
    };
    hunks.iter().map(shifted).collect()
}
