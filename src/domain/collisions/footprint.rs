//! A footprint is a change without its content: for each file, which lines of its base it replaces.

use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput};
use serde::{Deserialize, Serialize};

use crate::domain::diff::Blobs;
use crate::domain::path::RepoPath;
use crate::domain::{ObjectId, fingerprint, is_default};

/// A larger file is not read, and counts as changed somewhere.
pub const FILE_BYTES: usize = 8 << 20;
/// Nor are the files of one change past this many.
pub const FILES_READ: usize = 2000;
const HISTOGRAM_STEPS: usize = 20_000_000;

/// Tells equal edits from different ones. It is computed from content, so it never leaves the clone.
pub type ContentHash = u32;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FilePrint {
    /// In the base; for a new file, where it is.
    pub path: RepoPath,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub renamed_to: Option<RepoPath>,
    /// It is renamed on another machine, which has not published the new name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub hides_new_name: bool,
    /// The base's blob.
    pub base: Option<ObjectId>,
    pub change: Change,
    /// Of the resulting file. `None` if that is on another machine.
    pub hash: Option<ContentHash>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub fit: Fit,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    /// In order. There are none if only the name or the mode changes.
    Lines(Vec<Hunk>),
    Added,
    Deleted,
    Binary,
    /// Too large to say where.
    Coarse,
    /// This clone lacks the content.
    Unread,
}

/// How well an edit fits the base that it has been moved onto.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Fit {
    #[default]
    Exact,
    /// The new base has another edit there, so this one covers the place of both.
    Rough,
    /// The new base has this very edit.
    Landed,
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
    /// Of the lines that it replaces and brings. `None` if those are on another machine.
    pub hash: Option<ContentHash>,
    /// Names its place in its worker's base. It stays while the hunk is edited, pushed or moved onto another base.
    pub spot: u16,
    pub fit: Fit,
}

type StoredHunk = (u32, u32, u32, u32, Option<ContentHash>, u16, Fit);

impl From<StoredHunk> for Hunk {
    fn from((start, old, line, new, hash, spot, fit): StoredHunk) -> Self {
        Self { start, old, line, new, hash, spot, fit }
    }
}

impl From<Hunk> for StoredHunk {
    fn from(hunk: Hunk) -> Self {
        (hunk.start, hunk.old, hunk.line, hunk.new, hunk.hash, hunk.spot, hunk.fit)
    }
}

impl Hunk {
    /// A hunk whose content is not known.
    pub fn new(start: u32, old: u32, line: u32, new: u32) -> Self {
        let spot = (start % u32::from(u16::MAX)) as u16 + 1;
        Self { start, old, line, new, hash: None, spot, fit: Fit::Exact }
    }

    pub fn end(&self) -> u32 {
        self.start.saturating_add(self.old)
    }

    /// The places of those of `others` that overlap or touch this hunk.
    pub fn met(&self, others: &[Self]) -> Range<usize> {
        let first = others.partition_point(|other| other.end() < self.start);
        first..others.partition_point(|other| other.start <= self.end()).max(first)
    }

    /// The first and the last of its lines in its worker's file. For a deletion, that is the line before it.
    pub fn lines(&self) -> [u32; 2] {
        let first = self.line.saturating_add(self.new.min(1)).max(1);
        [first, self.line.saturating_add(self.new).max(first)]
    }

    pub fn shape(&self) -> [u32; 3] {
        [self.start, self.old, self.new]
    }

    /// Whether the two are known to be one edit.
    pub fn is_same(&self, other: &Self) -> bool {
        self.shape() == other.shape() && self.hash.is_some() && self.hash == other.hash
    }
}

/// The hunks as git's merge sees them: by the histogram diff, without the indent heuristic.
fn hunks(old: &[u8], new: &[u8]) -> Vec<Hunk> {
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
        let brought = &input.after[after.start as usize..after.end as usize];
        let lines: Vec<&[u8]> = replaced.iter().chain(brought).map(|&line| input.interner[line]).collect();
        let hunk = Hunk::new(before.start, before.end - before.start, after.start, after.end - after.start);
        Hunk { hash: Some(fingerprint(lines) as ContentHash), ..hunk }
    };
    diff.hunks().map(hunk).collect()
}

impl FilePrint {
    /// A change whose content is not known.
    pub fn new(path: RepoPath, base: Option<ObjectId>, change: Change) -> Self {
        Self { path, renamed_to: None, hides_new_name: false, base, change, hash: None, fit: Fit::Exact }
    }

    /// `read` gives a blob's content, or the change to assume without it.
    pub fn of<C: AsRef<[u8]>>(file: &Blobs, read: impl Fn(&str) -> Result<C, Change>) -> Self {
        let is_binary = |content: &C| content.as_ref().iter().take(8000).any(|&byte| byte == 0);
        let change = match (&file.old, &file.new) {
            (old, new) if old == new => Change::Lines(Vec::new()),
            (None, _) => Change::Added,
            (_, None) => Change::Deleted,
            _ if !file.is_file() => Change::Binary,
            (Some(old), Some(new)) => match read(old).and_then(|old| Ok((old, read(new)?))) {
                Ok((old, new)) if is_binary(&old) || is_binary(&new) => Change::Binary,
                Ok((old, new)) => Change::Lines(hunks(old.as_ref(), new.as_ref())),
                Err(assumed) => assumed,
            },
        };
        Self {
            renamed_to: file.renamed_to.clone(),
            hash: Some(fingerprint(&file.new) as ContentHash),
            ..Self::new(file.path.clone(), file.old.clone(), change)
        }
    }

    pub fn paths(&self) -> impl Iterator<Item = &RepoPath> {
        [&self.path].into_iter().chain(&self.renamed_to)
    }

    /// What its worker calls the file now.
    pub fn current_path(&self) -> &RepoPath {
        self.renamed_to.as_ref().unwrap_or(&self.path)
    }

    /// The path that it fills and the base does not.
    pub fn new_path(&self) -> Option<&RepoPath> {
        self.renamed_to.as_ref().or(self.base.is_none().then_some(&self.path))
    }

    pub fn is_renamed(&self) -> bool {
        self.renamed_to.is_some() || self.hides_new_name
    }

    /// Whether nothing is left at `path`.
    pub fn is_removed(&self) -> bool {
        self.is_renamed() || self.change == Change::Deleted
    }

    pub fn keeps_content(&self) -> bool {
        matches!(&self.change, Change::Lines(hunks) if hunks.is_empty())
    }

    /// Empty unless the change is one of lines.
    pub fn hunks(&self) -> &[Hunk] {
        match &self.change {
            Change::Lines(hunks) => hunks,
            _ => &[],
        }
    }

    /// Whether the two are known to leave the same content.
    pub fn has_same_result(&self, other: &Self) -> bool {
        self.hash.is_some() && self.hash == other.hash
    }

    /// Whether the two differ in content at most.
    pub fn has_same_ranges(&self, other: &Self) -> bool {
        self.paths().eq(other.paths())
            && std::mem::discriminant(&self.change) == std::mem::discriminant(&other.change)
            && self.hunks().iter().map(Hunk::shape).eq(other.hunks().iter().map(Hunk::shape))
    }
}
