//! What a clone publishes of its unpushed work. These types are the format of `footprints.json`, and `document` is the
//! one function that fills them.
//!
//! They have no field for anything that is computed from unpushed content: no hash, and no id of a blob or commit that
//! the remote lacks. Two hashes of 16 bits are enough to recover a short secret.

mod read;

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use self::read::{decode, is_current};
use super::footprint::{Change, FilePrint, Hunk};
use super::piece::Piece;
use super::repository::{self, Repository};
use super::stacks::{Commits, abbreviated};
use super::standing::Assessed;
use crate::domain::path::RepoPath;
use crate::domain::work::Answer;
use crate::domain::work::disclosure::Disclosure;
use crate::domain::{BranchName, CommitId, ObjectId, WorkId, is_default};

const VERSION: u32 = 2;
pub const BYTES: usize = 256 << 10;
const PIECES: usize = 200;

#[derive(Serialize, Deserialize)]
struct Document<T> {
    version: u32,
    work: T,
}

#[derive(Debug, Default, Serialize, Deserialize)]
struct PublishedWork {
    id: WorkId,
    user: String,
    email: String,
    #[serde(default, skip_serializing_if = "is_default")]
    session: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    branch: Option<BranchName>,
    /// The branch of the remote that it pulls from or is pushed as.
    #[serde(default, skip_serializing_if = "is_default")]
    upstream: Option<BranchName>,
    /// Absent for the trunk.
    #[serde(default, skip_serializing_if = "is_default")]
    target: Option<BranchName>,
    /// The work that it is stacked on.
    #[serde(default, skip_serializing_if = "is_default")]
    parent: Option<WorkId>,
    /// The commit that `files` are changes from. The remote has it.
    base: CommitId,
    /// The unlanded commits of the remote that it has, and those that it has rewritten.
    #[serde(default, skip_serializing_if = "is_default")]
    commits: Commits,
    #[serde(default, skip_serializing_if = "is_default")]
    replaces: Commits,
    #[serde(default, skip_serializing_if = "is_default")]
    uncommitted: bool,
    /// The author's date of its oldest commit, by which it has its place in the landing order.
    #[serde(default, skip_serializing_if = "is_default")]
    began: Option<Timestamp>,
    /// When it last changed.
    at: Timestamp,
    files: Vec<PublishedFile>,
    /// For each new file and each new name, the nearest folder that `base` has.
    #[serde(default, skip_serializing_if = "is_default")]
    adds_in: BTreeSet<RepoPath>,
    /// How many files did not fit.
    #[serde(default, skip_serializing_if = "is_default")]
    omitted: usize,
}

#[derive(Debug, Serialize, Deserialize)]
struct PublishedFile {
    /// A file that the work's base has. Only `Disclosure::All` lists new files too.
    path: RepoPath,
    /// Its blob in the work's base.
    #[serde(default, skip_serializing_if = "is_default")]
    base: Option<ObjectId>,
    change: PublishedChange,
    #[serde(default, skip_serializing_if = "is_default")]
    renamed: bool,
    /// Only with `Disclosure::All`.
    #[serde(default, skip_serializing_if = "is_default")]
    renamed_to: Option<RepoPath>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum PublishedChange {
    /// For each edit: how many lines of the base come before it, how many it replaces, and how many it brings.
    Lines(Vec<[u32; 3]>),
    Added,
    Deleted,
    Binary,
    /// Changed somewhere.
    Coarse,
}

/// What the remote is known to have.
#[derive(Debug, Default)]
pub struct OnRemote {
    /// The unlanded commits of its branches.
    pub commits: Commits,
    pub branches: BTreeSet<BranchName>,
}

/// The document that describes `works`, as far as the disclosure of each allows. `None` if there is nothing to publish.
/// `pushing` are the tips of a push that is under way.
pub fn document(
    git: &dyn Repository,
    works: &[Assessed],
    remote: &OnRemote,
    pushing: &[CommitId],
) -> Answer<Option<Vec<u8>>> {
    let mut published = Vec::new();
    for work in works {
        let piece = &work.piece;
        let is_pushed = remote.commits.contains(&abbreviated(&piece.tip)) || pushing.contains(&piece.tip);
        if piece.disclosure == Disclosure::Nothing || !work.is_unlanded() || is_pushed && !piece.is_dirty {
            continue;
        }
        let (base, files) = match (&piece.lineage.newest_pushed, piece.commit()) {
            (Some(base), Some(commit)) => (base, repository::footprint(git, base, commit)?),
            _ => (&piece.lineage.forks[0], work.own_files().cloned().collect()),
        };
        let mut adds_in = BTreeSet::new();
        for path in files.iter().filter_map(FilePrint::new_path) {
            adds_in.insert(nearest_folder(git, base, path)?);
        }
        published.push(describe(piece, base, &files, adds_in, remote));
    }
    Ok(encode(published))
}

/// The nearest folder above `path` that the commit `base` has.
fn nearest_folder(git: &dyn Repository, base: &CommitId, path: &RepoPath) -> Answer<RepoPath> {
    for folder in path.folders() {
        if git.has_folder(base, &folder)? {
            return Ok(folder);
        }
    }
    Ok(RepoPath::top())
}

fn describe(
    piece: &Piece,
    base: &CommitId,
    files: &[FilePrint],
    adds_in: BTreeSet<RepoPath>,
    remote: &OnRemote,
) -> PublishedWork {
    let names_files = piece.disclosure == Disclosure::All;
    let describe_file = |file: &FilePrint| PublishedFile {
        path: file.path.clone(),
        base: file.base.clone(),
        change: match &file.change {
            Change::Added => PublishedChange::Added,
            Change::Deleted => PublishedChange::Deleted,
            _ if piece.has_unread(file.current_path()) => PublishedChange::Coarse,
            Change::Lines(hunks) => PublishedChange::Lines(hunks.iter().map(Hunk::shape).collect()),
            Change::Binary => PublishedChange::Binary,
            Change::Coarse | Change::Unread => PublishedChange::Coarse,
        },
        renamed: file.is_renamed(),
        renamed_to: if names_files { file.renamed_to.clone() } else { None },
    };
    let mut work = PublishedWork {
        id: piece.id.clone(),
        user: piece.user.clone(),
        email: piece.email.clone(),
        target: piece.target.branch().cloned(),
        parent: piece.lineage.parent.clone(),
        base: base.clone(),
        commits: &piece.lineage.commits & &remote.commits,
        replaces: &piece.lineage.former & &remote.commits,
        uncommitted: piece.is_dirty,
        began: piece.lineage.began,
        at: piece.at,
        files: files.iter().filter(|file| names_files || file.base.is_some()).map(describe_file).collect(),
        adds_in: if names_files { BTreeSet::new() } else { adds_in },
        ..PublishedWork::default()
    };
    // git lists a renamed file by its new name, about which the order would tell something.
    work.files.sort_by(|a, b| a.path.cmp(&b.path));
    if piece.disclosure >= Disclosure::Named {
        work.session.clone_from(&piece.session);
        work.branch.clone_from(&piece.branch);
        work.upstream = piece.upstream.clone().filter(|upstream| remote.branches.contains(upstream));
    }
    work
}

fn size(value: &impl Serialize) -> usize {
    serde_json::to_vec(value).map_or(0, |bytes| bytes.len()) + 1
}

/// The smaller works come first, so that what they leave of their share goes to the larger ones.
fn encode(mut works: Vec<PublishedWork>) -> Option<Vec<u8>> {
    works.sort_by_key(|work| std::cmp::Reverse(work.at));
    works.truncate(PIECES);
    works.sort_by_cached_key(|work| (size(work), work.id.clone()));
    let count = works.len();
    let mut room = BYTES - 64;
    let mut fitting = Vec::new();
    for (place, mut work) in works.into_iter().enumerate() {
        shrink(&mut work, room / (count - place));
        if let Some(left) = room.checked_sub(size(&work)) {
            room = left;
            fitting.push(work);
        }
    }
    if fitting.is_empty() {
        return None;
    }
    serde_json::to_vec(&Document { version: VERSION, work: fitting }).ok()
}

/// Makes `work` fit in `share` bytes. It loses the lines of its largest files first, and then whole files.
fn shrink(work: &mut PublishedWork, share: usize) {
    let mut bytes = size(work) + 32;
    let mut largest: Vec<&mut PublishedFile> = work.files.iter_mut().collect();
    largest.sort_by_cached_key(|file| std::cmp::Reverse(size(&file.change)));
    for file in largest {
        if bytes > share && matches!(&file.change, PublishedChange::Lines(hunks) if !hunks.is_empty()) {
            bytes -= size(&file.change) - size(&PublishedChange::Coarse);
            file.change = PublishedChange::Coarse;
        }
    }
    if bytes > share && work.adds_in.len() > 1 {
        work.adds_in = BTreeSet::from([RepoPath::top()]);
        bytes = size(work) + 32;
    }
    while bytes > share
        && let Some(file) = work.files.pop()
    {
        bytes -= size(&file);
        work.omitted += 1;
    }
}
