//! Decides whether a change forks a chain, by itself or together with another change, and which edits mend that.

use std::collections::HashSet;
use std::sync::Arc;

use super::chain::{self, Chain, Files, Gap};
use super::migration::{Link, Reading, Tool};
use crate::domain::path::RepoPath;

/// No more edits than this are worked out for one fork.
const MAX_EDITS: usize = 10;

#[derive(Debug, Clone, PartialEq)]
pub struct Fork {
    pub tool: Tool,
    /// The heads after the change.
    pub heads: Vec<String>,
    pub heads_before: usize,
    pub cure: Cure,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Cure {
    /// Together, these edits leave no more heads than the chain had.
    Edits(Vec<Edit>),
    /// The migration at `path` has the revision id of the one at `other`.
    NewRevision { path: RepoPath, line: usize, revision: String, other: RepoPath },
    /// No edit of the change's own parents is known to help, as when two squashes overlap.
    Unknown,
}

/// Makes the migration at `path` follow `parent`.
#[derive(Debug, Clone, PartialEq)]
pub struct Edit {
    pub path: RepoPath,
    pub line: usize,
    pub parent: Link,
    pub parent_path: RepoPath,
    /// The parents that the new one takes the place of, and those in this chain that stay.
    pub dropped: Vec<Link>,
    pub kept: Vec<Link>,
}

/// Returns the fork, if the chain in `folder` has more heads `after` a change than `before`. One head is never a fork.
/// Where one of two new migrations must follow the other, the one that comes first in `newest_first` is moved.
pub fn find(
    folder: &RepoPath,
    before: &Files,
    after: &Files,
    newest_first: &[RepoPath],
) -> Result<Option<Fork>, Gap> {
    let own = changed(before, after);
    if own.is_empty() && before.len() == after.len() {
        return Ok(None);
    }
    let chain = Chain::new(folder, after)?;
    let Some(tool) = chain.tool() else { return Ok(None) };
    let heads = chain.head_names();
    let repeated = repeated_revision(&chain, &own);
    // A change that mends an unreadable migration and leaves one head is fine, whatever came before.
    if heads.len() <= 1 && repeated.is_none() {
        return Ok(None);
    }
    let heads_before = Chain::new(folder, before)?.heads().len();
    let cure = match repeated {
        Some(cure) => cure,
        None if heads.len() <= heads_before => return Ok(None),
        None => mend(folder, after, &own, heads_before, newest_first)?
            .map_or(Cure::Unknown, |(edits, _)| Cure::Edits(edits)),
    };
    Ok(Some(Fork { tool, heads, heads_before, cure }))
}

/// A chain as one change would leave it.
pub struct Extension {
    files: Files,
    /// If the change forks its target by itself: the files after the edits that mend that.
    mended: Option<Files>,
    /// How many heads it leaves, once it is mended.
    heads: usize,
}

impl Extension {
    /// `files` are those of the chain in `folder` after the change has been merged into `target`.
    pub fn new(folder: &RepoPath, target: &Files, files: Files) -> Result<Self, Gap> {
        let heads_before = Chain::new(folder, target)?.heads().len();
        let mended = mend(folder, &files, &changed(target, &files), heads_before, &[])?;
        let mended = mended.filter(|(edits, _)| !edits.is_empty()).map(|(_, files)| files);
        let heads = Chain::new(folder, mended.as_ref().unwrap_or(&files))?.heads().len();
        Ok(Self { files, mended, heads })
    }
}

/// Returns the first new migration of each of two changes, if landing both on `target` would leave a separate head from
/// each. Two changes to different heads of a chain that has several on purpose leave their number as it is, and so pass.
pub fn between(
    folder: &RepoPath,
    target: &Files,
    sides: [&Extension; 2],
) -> Result<Option<[RepoPath; 2]>, Gap> {
    let both = chain::merge(target, &sides[0].files, &sides[1].files);
    let chain = Chain::new(folder, &both)?;
    let heads = chain.heads();
    let first_of = |ours: &Extension, theirs: &Extension| {
        let is_new = |place: &usize| {
            let path = chain.nodes[*place].path;
            ours.files.contains_key(path) && !theirs.files.contains_key(path) && !target.contains_key(path)
        };
        let head = heads.iter().copied().find(is_new)?;
        let downwards =
            std::iter::successors(Some(head), |&place| chain.parents(place).iter().copied().find(is_new));
        downwards.take(chain.nodes.len()).last().map(|first| chain.nodes[first].path.clone())
    };
    let (Some(one), Some(other)) = (first_of(sides[0], sides[1]), first_of(sides[1], sides[0])) else {
        return Ok(None);
    };
    let together = if sides.iter().any(|side| side.mended.is_some()) {
        let [ours, theirs] = sides.map(|side| side.mended.as_ref().unwrap_or(&side.files));
        Chain::new(folder, &chain::merge(target, ours, theirs))?.heads().len()
    } else {
        heads.len()
    };
    Ok((together > sides[0].heads.min(sides[1].heads)).then_some([one, other]))
}

/// Returns the files that are new `after` a change, or have another place in the chain.
fn changed<'a>(before: &Files, after: &'a Files) -> HashSet<&'a RepoPath> {
    let is_changed =
        |path: &&RepoPath| before.get(*path).is_none_or(|old| !old.has_same_place(&after[*path]));
    after.keys().filter(is_changed).collect()
}

/// Alembic's ids are random, but people and agents also make them up.
fn repeated_revision(chain: &Chain, own: &HashSet<&RepoPath>) -> Option<Cure> {
    chain.nodes.iter().filter(|node| own.contains(node.path)).find_map(|node| {
        let revision = node.migration.revision.as_ref()?;
        let other = chain.nodes.iter().find(|other| other.name == node.name && other.path != node.path)?;
        Some(Cure::NewRevision {
            path: node.path.clone(),
            line: revision.line,
            revision: revision.name.clone(),
            other: other.path.clone(),
        })
    })
}

/// Returns edits to the `own` files that bring the chain back to `heads_before`, and the files with those edits.
fn mend(
    folder: &RepoPath,
    files: &Files,
    own: &HashSet<&RepoPath>,
    heads_before: usize,
    newest_first: &[RepoPath],
) -> Result<Option<(Vec<Edit>, Files)>, Gap> {
    let mut files = files.clone();
    let mut edits: Vec<Edit> = Vec::new();
    while edits.len() <= MAX_EDITS {
        let chain = Chain::new(folder, &files)?;
        if chain.heads().len() <= heads_before.max(1) {
            return Ok(Some((edits, files)));
        }
        let is_unedited = |edit: &Edit| edits.iter().all(|earlier| earlier.path != edit.path);
        let Some(edit) = possible_edits(&chain, own, newest_first).into_iter().find(is_unedited) else {
            break;
        };
        if let Some(Reading::Migration(migration)) = files.get_mut(&edit.path).map(Arc::make_mut) {
            migration.parents.retain(|link| !edit.dropped.contains(link));
            migration.parents.push(edit.parent.clone());
        }
        edits.push(edit);
    }
    Ok(None)
}

/// Returns the edits that put the change's own migrations below one head on top of another head, the best first. The
/// best joins the two heads that parted last, so that lines which are apart on purpose stay apart.
fn possible_edits(chain: &Chain, own: &HashSet<&RepoPath>, newest_first: &[RepoPath]) -> Vec<Edit> {
    // A squashed migration has the place of those that it replaces.
    let can_move = |place: usize| {
        let node = &chain.nodes[place];
        own.contains(node.path) && node.migration.replaces.is_empty()
    };
    let heads: Vec<(usize, HashSet<usize>)> =
        chain.heads().into_iter().map(|head| (head, chain.ancestry(head))).collect();
    let mut ranked = Vec::new();
    for (moved, below_moved) in heads.iter().filter(|(head, _)| can_move(*head)).take(MAX_EDITS) {
        let newness = newest_first.iter().rev().position(|path| path == chain.nodes[*moved].path);
        for (onto, below_onto) in heads.iter().filter(|(head, _)| head != moved) {
            let step_down = |place: &usize| {
                let parents = chain.parents(*place);
                if parents.iter().any(|parent| below_onto.contains(parent)) {
                    return None;
                }
                parents.iter().copied().find(|&parent| can_move(parent))
            };
            let downwards = std::iter::successors(Some(*moved), step_down).take(chain.nodes.len());
            let edit = follow(chain, downwards.last().unwrap_or(*moved), *onto, below_onto);
            ranked.push(((below_moved.intersection(below_onto).count(), !can_move(*onto), newness), edit));
        }
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().rev().map(|(_, edit)| edit).collect()
}

/// Returns the edit that makes `child` follow `parent`, whose ancestry is `implied`.
fn follow(chain: &Chain, child: usize, parent: usize, implied: &HashSet<usize>) -> Edit {
    let child = &chain.nodes[child];
    let parent = &chain.nodes[parent];
    let in_chain = child.migration.parents.iter().filter(|link| link.app == chain.app).cloned();
    let (dropped, kept): (Vec<Link>, Vec<Link>) =
        in_chain.partition(|link| chain.find(link).is_none_or(|old| implied.contains(&old)));
    let line = match (child.migration.tool(), dropped.first()) {
        (Tool::Django, Some(old)) => old.line,
        _ => child.migration.parents_line,
    };
    Edit {
        path: child.path.clone(),
        line,
        parent: Link { app: chain.app.to_owned(), name: parent.name.to_owned(), line },
        parent_path: parent.path.clone(),
        dropped,
        kept,
    }
}
