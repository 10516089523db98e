//! Finds the pairs of pieces that are worth a merge. Only what is plainly clear is ruled out: work with no file or
//! folder in common, and edits that are far apart.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use super::footprint::{Change, FilePrint, Hunk};
use super::muting::Merging;
use super::standing::Standing;
use crate::domain::ObjectId;
use crate::domain::path::RepoPath;

/// No more pairs than this are compared in one look.
pub const PAIRS: usize = 20_000;

/// What a piece does at one path.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mark {
    /// It edits the file within these spans of lines of `blob`.
    Lines { blob: ObjectId, spans: Vec<Span> },
    /// It adds, removes or replaces the file, or empties the folder.
    Whole,
    /// It adds a file beneath the folder.
    Beneath,
}

/// The first and the last line, counted from 0.
pub type Span = [u32; 2];

/// The lines in which git may see `hunk`. Among repeated lines, its diff may place an edit elsewhere than ours does,
/// and the further off the larger the edit is.
pub fn span(hunk: &Hunk) -> Span {
    let margin = hunk.old.saturating_add(hunk.new).saturating_add(4).min(40);
    [hunk.start.saturating_sub(margin), hunk.end().saturating_add(margin)]
}

pub fn spans_meet(one: &Span, other: &Span) -> bool {
    one[0] <= other[1] && other[0] <= one[1]
}

/// The marks of a piece on its target's tip. `merging` has the files that are not merged as text.
pub fn marks(standing: &Standing, merging: &HashMap<RepoPath, Merging>) -> BTreeMap<RepoPath, Mark> {
    let mut marks = BTreeMap::new();
    for file in &standing.files {
        for folder in file.own.new_path().into_iter().flat_map(RepoPath::folders) {
            marks.entry(folder).or_insert(Mark::Beneath);
        }
        let on_tip = file.on_tip();
        marks.extend(file.paths().map(|path| (path.clone(), Mark::Whole)));
        if merging.get(&on_tip.path) != Some(&Merging::Binary)
            && let Some(lines) = lines_mark(on_tip)
        {
            marks.insert(on_tip.path.clone(), lines);
        }
    }
    let whole = standing.whole_paths.iter().chain(&standing.conflicted);
    marks.extend(whole.map(|path| (path.clone(), Mark::Whole)));
    marks
}

/// `None` unless `file` only has lines edited.
fn lines_mark(file: &FilePrint) -> Option<Mark> {
    let Change::Lines(hunks) = &file.change else { return None };
    if file.is_renamed() || hunks.is_empty() {
        return None;
    }
    Some(Mark::Lines { blob: file.base.clone()?, spans: hunks.iter().map(span).collect() })
}

/// The pairs of pieces whose marks meet, by their places in `marks`, the lower first. `is_wanted` chooses the pieces
/// of which a pair must have one, and `is_rival` the pairs. There are more than `PAIRS` if some are left out.
pub fn pairs(
    marks: &[BTreeMap<RepoPath, Mark>],
    is_wanted: impl Fn(usize) -> bool,
    is_rival: impl Fn(usize, usize) -> bool,
) -> BTreeSet<(usize, usize)> {
    let mut by_path: BTreeMap<&RepoPath, Vec<(usize, &Mark)>> = BTreeMap::new();
    for (place, marks) in marks.iter().enumerate() {
        marks.iter().for_each(|(path, mark)| by_path.entry(path).or_default().push((place, mark)));
    }
    let mut pairs = BTreeSet::new();
    for marks in by_path.values().filter(|marks| marks.len() > 1) {
        let mut spans: Vec<(Span, usize)> = Vec::new();
        for (count, &(place, mark)) in marks.iter().enumerate() {
            match mark {
                Mark::Lines { spans: own, .. } => spans.extend(own.iter().map(|span| (*span, place))),
                Mark::Whole => spans.push(([0, u32::MAX], place)),
                // Each has a span of its own past all lines, where it meets only what is whole.
                Mark::Beneath => spans.push(([u32::MAX - count as u32; 2], place)),
            }
        }
        spans.sort_unstable();
        // The ends of the spans that reach the present one: those of all pieces, and those of wanted ones.
        let mut open: BTreeMap<usize, u32> = BTreeMap::new();
        let mut open_wanted: BTreeMap<usize, u32> = BTreeMap::new();
        for ([start, end], place) in spans {
            let met = if is_wanted(place) { &mut open } else { &mut open_wanted };
            met.retain(|_, end| *end >= start);
            for &other in met.keys().filter(|&&other| other != place) {
                let pair = (other.min(place), other.max(place));
                if !pairs.contains(&pair) && is_rival(pair.0, pair.1) {
                    pairs.insert(pair);
                }
            }
            if pairs.len() > PAIRS {
                return pairs;
            }
            let end = open.get(&place).map_or(end, |earlier| end.max(*earlier));
            open.insert(place, end);
            if is_wanted(place) {
                open_wanted.insert(place, end);
            }
        }
    }
    pairs
}
