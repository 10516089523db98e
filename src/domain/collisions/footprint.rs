//! A footprint is a change without its content: for each file, which lines of its base it replaces.
//! Two footprints on one base show whether git can merge the changes.

use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::domain::ObjectId;
use crate::domain::diff::Blobs;
use crate::domain::path::RepoPath;

/// A larger file is not read, and counts as changed somewhere.
pub const FILE_BYTES: usize = 8 << 20;
/// Nor are the files of one change past this many.
pub const FILES_READ: usize = 2000;
const HISTOGRAM_STEPS: usize = 20_000_000;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FilePrint {
    /// In the base; for a new file, where it is.
    pub path: RepoPath,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub renamed_to: Option<RepoPath>,
    /// The base's blob.
    pub base: Option<ObjectId>,
    pub change: Change,
    /// Of the resulting file.
    pub hash: u16,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    /// In order, and none touches the next.
    Lines(Vec<Hunk>),
    Added,
    Deleted,
    Binary,
    /// Too large to say where.
    Coarse,
    /// This clone lacks the content.
    Unread,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(from = "StoredHunk", into = "StoredHunk")]
pub struct Hunk {
    /// How many lines of the base come before it, and how many it replaces.
    pub start: u32,
    pub old: u32,
    /// The same for its worker's own file.
    pub line: u32,
    pub new: u32,
    pub hash: u16,
}

type StoredHunk = (u32, u32, u32, u32, u16);

impl From<StoredHunk> for Hunk {
    fn from((start, old, line, new, hash): StoredHunk) -> Self {
        Self { start, old, line, new, hash }
    }
}

impl From<Hunk> for StoredHunk {
    fn from(hunk: Hunk) -> Self {
        (hunk.start, hunk.old, hunk.line, hunk.new, hunk.hash)
    }
}

impl Hunk {
    pub fn end(&self) -> u32 {
        self.start.saturating_add(self.old)
    }

    /// Those of `others` that overlap or touch it.
    fn met(&self, others: &[Self]) -> Range<usize> {
        others.partition_point(|other| other.end() < self.start)
            ..others.partition_point(|other| other.start <= self.end())
    }

    fn is_same(&self, other: &Self) -> bool {
        (self.start, self.old, self.new, self.hash) == (other.start, other.old, other.new, other.hash)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "CollisionKind")]
pub enum Kind {
    Lines,
    /// One side deletes what the other changes.
    Delete,
    /// Both put a file at one path.
    Add,
    Rename,
    Binary,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Certainty {
    Certain,
    May,
    Unverified,
}

/// One place in a file where two changes cannot both apply.
#[derive(Debug, Clone, PartialEq)]
pub struct Clash {
    /// As our side calls it.
    pub path: RepoPath,
    pub kind: Kind,
    /// The first and the last, in our file.
    pub lines: Option<[u32; 2]>,
    pub certainty: Certainty,
    /// Which of their hunks.
    pub theirs: Range<usize>,
    /// The hash of the first of those, or of their file. It stays while lines shift.
    pub spot: u16,
}

/// Sixteen bits recognise the same edit, and are little help in guessing one.
fn hash<'a>(path: &RepoPath, parts: impl IntoIterator<Item = &'a [u8]>) -> u16 {
    let hash =
        parts.into_iter().fold(Sha256::new_with_prefix(path.as_str()), Sha256::chain_update).finalize();
    u16::from_be_bytes([hash[0], hash[1]])
}

/// As git's merge sees them: by the histogram diff, without the indent heuristic.
fn hunks(path: &RepoPath, old: &[u8], new: &[u8]) -> Vec<Hunk> {
    let input = InternedInput::new(old, new);
    // The histogram diff takes time for every line at every hunk, so where both are many, Myers's has to do.
    let lines = input.before.len().max(input.after.len());
    let rough = (lines * lines > 2 * HISTOGRAM_STEPS).then(|| Diff::compute(Algorithm::Myers, &input));
    let mut diff = rough
        .filter(|rough| {
            rough.hunks().count().max(rough.count_removals() as usize / 8) * lines > HISTOGRAM_STEPS
        })
        .unwrap_or_else(|| Diff::compute(Algorithm::Histogram, &input));
    diff.postprocess_no_heuristic(&input);
    let hunk = |imara_diff::Hunk { before, after }| {
        let replaced = &input.before[before.start as usize..before.end as usize];
        let lines = replaced.iter().chain(&input.after[after.start as usize..after.end as usize]);
        Hunk {
            start: before.start,
            old: before.end - before.start,
            line: after.start,
            new: after.end - after.start,
            hash: hash(path, lines.map(|&line| input.interner[line])),
        }
    };
    diff.hunks().map(hunk).collect()
}

impl FilePrint {
    /// `read` gives a blob's content, or the change to assume without it. `None` if nothing has changed.
    pub fn of(file: &Blobs, read: impl Fn(&str) -> Result<Vec<u8>, Change>) -> Option<Self> {
        let is_binary = |content: &[u8]| content[..content.len().min(8000)].contains(&0);
        let change = match (&file.old, &file.new) {
            (old, new) if old == new => Change::Lines(file.renamed_to.as_ref().map(|_| Vec::new())?),
            (None, _) => Change::Added,
            (_, None) => Change::Deleted,
            _ if !file.is_file() => Change::Binary,
            (Some(old), Some(new)) => match read(old).and_then(|old| Ok((old, read(new)?))) {
                Ok((old, new)) if is_binary(&old) || is_binary(&new) => Change::Binary,
                Ok((old, new)) => Change::Lines(hunks(&file.path, &old, &new)),
                Err(assumed) => assumed,
            },
        };
        Some(Self {
            hash: hash(&file.path, file.old.iter().chain(&file.new).map(String::as_bytes)),
            path: file.path.clone(),
            renamed_to: file.renamed_to.clone(),
            base: file.old.clone(),
            change,
        })
    }

    pub fn paths(&self) -> impl Iterator<Item = &RepoPath> {
        [&self.path].into_iter().chain(&self.renamed_to)
    }

    /// The path that it fills and the base does not.
    pub fn new_path(&self) -> Option<&RepoPath> {
        self.renamed_to.as_ref().or(self.base.is_none().then_some(&self.path))
    }

    fn keeps_content(&self) -> bool {
        matches!(&self.change, Change::Lines(hunks) if hunks.is_empty())
    }

    /// Both are from one base. `is_binary` says that git will not merge the file line by line.
    pub fn clashes(&self, theirs: &Self, is_binary: bool) -> Vec<Clash> {
        let path = self.renamed_to.as_ref().unwrap_or(&self.path);
        let whole = |kind, certainty| {
            vec![Clash { path: path.clone(), kind, lines: None, certainty, theirs: 0..1, spot: theirs.hash }]
        };
        if self.path != theirs.path {
            let is_contested = self.new_path().is_some() && self.new_path() == theirs.new_path();
            return if is_contested { whole(Kind::Add, Certainty::Certain) } else { Vec::new() };
        }
        if self
            .renamed_to
            .as_ref()
            .zip(theirs.renamed_to.as_ref())
            .is_some_and(|(ours, theirs)| ours != theirs)
        {
            return whole(Kind::Rename, Certainty::Certain);
        }
        let either = |change: Change| self.change == change || theirs.change == change;
        match (&self.change, &theirs.change) {
            (Change::Lines(ours), Change::Lines(others)) if !is_binary => {
                let clash = |hunk: &Hunk| {
                    let met = hunk.met(others);
                    let first = hunk.line.saturating_add(hunk.new.min(1)).max(1);
                    let lines = Some([first, hunk.line.saturating_add(hunk.new).max(first)]);
                    let differs = others.get(met.clone())?.iter().any(|other| !hunk.is_same(other));
                    differs.then(|| Clash {
                        path: path.clone(),
                        kind: Kind::Lines,
                        lines,
                        certainty: Certainty::Certain,
                        spot: others[met.start].hash,
                        theirs: met,
                    })
                };
                ours.iter().filter_map(clash).collect()
            }
            (Change::Deleted, Change::Deleted) => Vec::new(),
            _ if self.hash == theirs.hash => Vec::new(),
            _ if either(Change::Deleted) && !either(Change::Unread) => {
                whole(Kind::Delete, Certainty::Certain)
            }
            _ if either(Change::Added) => whole(Kind::Add, Certainty::Certain),
            _ if !either(Change::Deleted) && (self.keeps_content() || theirs.keeps_content()) => Vec::new(),
            _ if is_binary || either(Change::Binary) => whole(Kind::Binary, Certainty::Certain),
            _ if either(Change::Unread) => whole(Kind::Lines, Certainty::Unverified),
            _ => whole(Kind::Lines, Certainty::May),
        }
    }

    /// What is left of it on `blob`, to which the trunk has changed its base. What meets the trunk's change has
    /// either landed or collides with the trunk.
    pub fn moved_through(&self, trunk: &Self, blob: Option<&ObjectId>) -> Option<Self> {
        let is_lost = |clash: &Clash| clash.kind != Kind::Lines;
        if self.clashes(trunk, false).iter().any(is_lost) {
            return None;
        }
        let change = match (&self.change, &trunk.change) {
            (Change::Added | Change::Deleted, _) | (_, Change::Deleted) => return None,
            (Change::Lines(ours), Change::Lines(theirs)) => {
                let growth = theirs.iter().scan(0, |sum, hunk| {
                    *sum += i64::from(hunk.new) - i64::from(hunk.old);
                    Some(*sum)
                });
                let growth: Vec<i64> = [0].into_iter().chain(growth).collect();
                let shifted = |hunk: &Hunk| {
                    let before = Some(hunk.met(theirs)).filter(Range::is_empty)?.start;
                    Some(Hunk { start: (i64::from(hunk.start) + growth[before]).try_into().ok()?, ..*hunk })
                };
                Change::Lines(ours.iter().filter_map(shifted).collect())
            }
            _ if self.hash == trunk.hash => Change::Lines(Vec::new()),
            (own, _) if self.keeps_content() || trunk.keeps_content() => own.clone(),
            (Change::Unread, _) | (_, Change::Unread) => Change::Unread,
            _ => Change::Coarse,
        };
        let path = trunk.renamed_to.as_ref().unwrap_or(&self.path).clone();
        let renamed_to = self.renamed_to.clone().filter(|to| *to != path);
        let moved = Self { path, renamed_to, base: blob.cloned(), change, hash: self.hash };
        (!moved.keeps_content() || moved.renamed_to.is_some()).then_some(moved)
    }
}
