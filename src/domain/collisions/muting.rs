//! Collisions that are real, but that nobody needs to hear of.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::clash::{Clash, Kind};
use super::piece::Piece;
use crate::domain::path::Globs;

/// What a file's `merge` attribute asks for, if not a merge as text.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Merging {
    Binary,
    Union,
}

impl Merging {
    /// A host runs no merge driver, so any other name means text. A file in Git LFS is merged as its pointer, of which
    /// two versions always conflict.
    pub fn of(attribute: &str) -> Option<Self> {
        match attribute {
            "unset" | "binary" | "lfs" => Some(Self::Binary),
            "union" => Some(Self::Union),
            _ => None,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "WhyMuted")]
pub enum Why {
    /// The file matches `shared_paths`.
    SharedPaths,
    /// The file has the attribute `merge=union`.
    Union,
    /// One of the branches matches `ignore`.
    Ignore,
}

#[derive(Debug, Default)]
pub struct Muting {
    pub shared_paths: Globs,
    /// Names of branches.
    pub ignore: Globs,
}

impl Muting {
    pub fn ignores(&self, piece: &Piece) -> bool {
        piece.branch.as_ref().is_some_and(|branch| self.ignore.matches(branch))
    }

    /// Why `clash`, which is between `pieces` or of one with its target, is muted. `merging` is that of its file.
    pub fn why<'a>(
        &self,
        clash: &Clash,
        merging: Option<Merging>,
        mut pieces: impl Iterator<Item = &'a Piece>,
    ) -> Option<Why> {
        if pieces.any(|piece| self.ignores(piece)) {
            Some(Why::Ignore)
        } else if self.shared_paths.matches(clash.path.as_str()) {
            Some(Why::SharedPaths)
        } else if merging == Some(Merging::Union) && matches!(clash.kind, Kind::Lines | Kind::Add) {
            // A union joins lines. It does not settle a deletion or a rename.
            Some(Why::Union)
        } else {
            None
        }
    }
}
