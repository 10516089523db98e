//! Which pieces of work git will not be able to merge.

use std::collections::{BTreeSet, HashMap};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::footprint::{Certainty, Change, Clash, FilePrint, Kind};
use super::piece::{Piece, Source};
use crate::domain::BranchName;
use crate::domain::path::RepoPath;
use crate::domain::text;

/// No more pairs of pieces than this are compared in one look, once their footprints are found to meet.
pub const PAIRS: usize = 20_000;

/// A place where two changes cannot both land.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Collision {
    /// With `--all`: the branch, or else the session, that collides.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub of: Option<String>,
    /// The other session, or else the person or the trunk.
    pub with: String,
    /// The other person, if one is known.
    pub user: Option<String>,
    pub branch: Option<BranchName>,
    pub source: Source,
    pub path: RepoPath,
    /// The first and the last, in this checkout's file or that of `of`.
    pub lines: Option<[u32; 2]>,
    pub kind: Kind,
    /// False if they only may collide: a footprint was too large to say where, or is of an uncommitted edit long ago.
    pub certain: bool,
    /// Whether `with` is a session on the board, and so can be asked.
    pub on_board: bool,
    /// Whether the other change is committed, in this clone or on the remote.
    pub committed: bool,
}

impl Collision {
    /// `None` if it is unverified.
    pub fn new(clash: &Clash, with: &Piece) -> Option<Self> {
        (clash.certainty != Certainty::Unverified).then(|| Self {
            of: None,
            with: with.with().to_owned(),
            user: Some(with.user.clone()).filter(|user| !user.is_empty()),
            branch: with.branch.clone(),
            source: with.source,
            path: clash.path.clone(),
            lines: clash.lines,
            kind: clash.kind,
            certain: clash.certainty == Certainty::Certain && !with.is_stale,
            on_board: with.session.is_some(),
            committed: with.source != Source::Board && !with.is_dirty,
        })
    }

    /// What the other work is called.
    pub fn other(&self) -> &str {
        self.branch.as_deref().unwrap_or(&self.with)
    }

    /// The file, and the lines or else what is the matter with it.
    pub fn place(&self) -> String {
        match (self.lines, self.kind) {
            (Some([first, last]), _) if first == last => format!("{}:{first}", self.path),
            (Some([first, last]), _) => format!("{}:{first}-{last}", self.path),
            (None, Kind::Lines) => format!("{} (too large to say where)", self.path),
            (None, Kind::Delete) => format!("{} (deleted on one side)", self.path),
            (None, Kind::Add) => format!("{} (added on both sides)", self.path),
            (None, Kind::Rename) => format!("{} (renamed differently)", self.path),
            (None, Kind::Binary) => format!("{} (binary)", self.path),
        }
    }

    /// The other work, and whose it is.
    pub fn whose(&self) -> String {
        let person = self.user.as_ref().filter(|user| **user != self.with).map(|user| format!(" ({user})"));
        let who = format!("{}{}", self.with, person.unwrap_or_default());
        let state = match self.source {
            Source::Board => "unpushed ",
            _ if !self.committed => "uncommitted ",
            _ => "",
        };
        match &self.branch {
            _ if self.source == Source::Trunk => format!("what has landed on {}", self.with),
            Some(branch) => format!("the {state}work of {who} on {branch}"),
            None => format!("the {state}work of {who}"),
        }
    }
}

/// One sentence for collisions with one other piece of work.
pub fn describe(collisions: &[&Collision]) -> String {
    let verb = match collisions {
        _ if collisions.iter().all(|collision| !collision.certain) => "may conflict",
        _ => "will conflict",
    };
    let whose = collisions.first().map(|collision| collision.whose()).unwrap_or_default();
    format!("{} {verb} with {whose}", text::list(collisions.iter().map(|collision| collision.place()), 3))
}

/// How git merges a file, by its `merge` attribute.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Merging {
    Text,
    Binary,
    /// A driver settles it, or the policy says that it is shared.
    Settled,
}

impl Merging {
    pub fn of(attribute: &str) -> Self {
        match attribute {
            "unspecified" | "set" | "text" => Self::Text,
            "unset" | "binary" => Self::Binary,
            _ => Self::Settled,
        }
    }
}

/// Where `ours` and `theirs`, which are from one base, cannot both apply.
pub fn clashes(
    ours: &[FilePrint],
    theirs: &[FilePrint],
    merging: &dyn Fn(&RepoPath) -> Merging,
) -> Vec<Clash> {
    let by_path: HashMap<&RepoPath, &FilePrint> = theirs.iter().map(|file| (&file.path, file)).collect();
    let by_new_path: HashMap<&RepoPath, &FilePrint> =
        theirs.iter().filter_map(|file| Some((file.renamed_to.as_ref()?, file))).collect();
    let mut found = Vec::new();
    for file in ours {
        let mut met: Vec<&&FilePrint> =
            file.paths().flat_map(|path| [by_path.get(path), by_new_path.get(path)]).flatten().collect();
        met.dedup_by_key(|other| &other.path);
        for other in met.into_iter().filter(|_| merging(&file.path) != Merging::Settled) {
            found.extend(file.clashes(other, merging(&file.path) == Merging::Binary));
        }
    }
    found
}

impl Piece {
    pub fn clashes(&self, other: &Self, merging: &dyn Fn(&RepoPath) -> Merging) -> Vec<Clash> {
        match self.competes_with(other) {
            false => Vec::new(),
            true if self.is_sibling(other) => clashes(&self.files, &other.files, merging),
            true => clashes(&self.moved, &other.moved, merging),
        }
    }
}

/// The files that several pieces change, each with those pieces.
pub struct Shared<'a>(HashMap<(&'a str, &'a RepoPath), Vec<(usize, &'a FilePrint)>>);

impl<'a> Shared<'a> {
    pub fn of(pieces: &'a [Piece]) -> Self {
        let mut files: HashMap<_, Vec<_>> = HashMap::new();
        for (place, piece) in pieces.iter().enumerate() {
            let own = piece.files.iter().filter(|_| piece.lineage.parent.is_some());
            let own = own.map(|file| (piece.lineage.base.as_str(), file));
            for (base, file) in piece.moved.iter().map(|file| (piece.target.as_str(), file)).chain(own) {
                file.paths().for_each(|path| files.entry((base, path)).or_default().push((place, file)));
            }
        }
        files.retain(|_, changes| changes.len() > 1);
        Self(files)
    }

    pub fn paths(&self) -> BTreeSet<&'a RepoPath> {
        self.0.keys().map(|(_, path)| *path).collect()
    }

    /// The pairs whose footprints meet and of which one is `wanted`, in time that follows their number.
    /// There is one more than `PAIRS` if some are left out.
    pub fn pairs(
        &self,
        wanted: impl Fn(usize) -> bool,
        merging: &dyn Fn(&RepoPath) -> Merging,
    ) -> BTreeSet<(usize, usize)> {
        let mut pairs = BTreeSet::new();
        for ((_, path), changes) in self.0.iter().filter(|((_, path), _)| merging(path) != Merging::Settled) {
            let mut spans: Vec<(u32, u32, usize)> = Vec::new();
            for &(place, file) in changes {
                match &file.change {
                    Change::Lines(hunks) if file.renamed_to.is_none() && merging(path) == Merging::Text => {
                        spans.extend(hunks.iter().map(|hunk| (hunk.start, hunk.end(), place)))
                    }
                    _ => spans.push((0, u32::MAX, place)),
                }
            }
            spans.sort_unstable();
            // The spans that reach the present one: of any piece, and of wanted ones.
            let mut open: [Vec<(u32, usize)>; 2] = Default::default();
            for (start, end, place) in spans {
                let met = &mut open[usize::from(!wanted(place))];
                met.retain(|(end, _)| *end >= start);
                pairs.extend(
                    met.iter()
                        .filter(|(_, other)| *other != place)
                        .map(|&(_, other)| (other.min(place), other.max(place))),
                );
                open.iter_mut().take(1 + usize::from(wanted(place))).for_each(|open| open.push((end, place)));
                if pairs.len() > PAIRS {
                    return pairs;
                }
            }
        }
        pairs
    }
}
