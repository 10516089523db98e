//! A place in a file where two changes cannot both apply, as one of the two sides sees it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::path::RepoPath;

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
    /// One side adds a file to a folder that the other renames, or has a file where the other has a folder.
    Folder,
    /// Both add a migration to one chain, and would leave it with a head from each.
    Migration,
    /// Both give one identifier of a series to a new file.
    Number,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Certainty {
    Certain,
    May,
    /// This clone lacks a version of the file.
    Unverified,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Clash {
    /// As our side calls it.
    pub path: RepoPath,
    pub kind: Kind,
    /// The first and the last, in our file.
    pub lines: Option<[u32; 2]>,
    pub certainty: Certainty,
    /// The spots of their hunks that it meets, or just 0 if it is about the whole file.
    pub spots: Vec<u16>,
}

impl Clash {
    pub fn whole(path: &RepoPath, kind: Kind, certainty: Certainty) -> Self {
        Self { path: path.clone(), kind, lines: None, certainty, spots: vec![0] }
    }

    /// Whether both are at one place of our file.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.path == other.path
            && self.lines.zip(other.lines).is_none_or(|(one, other)| one[0] <= other[1] && other[0] <= one[1])
    }
}
