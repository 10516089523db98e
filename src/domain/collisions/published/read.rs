//! Reads the footprints of other clones. They are untrusted input.

use jiff::Timestamp;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::{BYTES, Document, PIECES, PublishedChange, PublishedFile, PublishedWork, VERSION};
use crate::domain::collisions::footprint::{Change, FilePrint, Hunk};
use crate::domain::collisions::piece::{Content, Piece, Ranges, Source};
use crate::domain::collisions::stacks::{COMMITS, Commits, Lineage};
use crate::domain::path::RepoPath;
use crate::domain::policy::is_ref_name;
use crate::domain::work::Target;
use crate::domain::{BranchName, CommitId, ObjectId, WorkId, is_oid, text};

const NAME_CHARACTERS: usize = 60;
const PATH_BYTES: usize = 4096;

/// Whether this release may have written the document. One of an earlier release holds what must not be published.
pub fn is_current(bytes: &[u8]) -> bool {
    parse::<IgnoredAny>(bytes).is_ok_and(|document| document.version == VERSION)
}

/// The pieces that a document describes, or what is wrong with it. Format 1 has no ids, so `id_of` gives them by name.
pub fn decode(bytes: &[u8], id_of: impl Fn(&str) -> WorkId) -> Result<Vec<Piece>, String> {
    if bytes.len() > BYTES {
        return Err(format!("it is larger than the limit of {} KiB", BYTES >> 10));
    }
    let works: Vec<PublishedWork> = match parse::<IgnoredAny>(bytes)?.version {
        1 => parse::<Vec<WorkV1>>(bytes)?.work.into_iter().map(|work| work.upgrade(&id_of)).collect(),
        VERSION => parse(bytes)?.work,
        version => return Err(format!("it has format {version}, and this release reads format {VERSION}")),
    };
    if works.len() > PIECES || !works.iter().all(is_well_formed) {
        return Err("it is damaged: a name or an id or a range of lines is malformed".to_owned());
    }
    Ok(works.into_iter().map(piece).collect())
}

fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<Document<T>, String> {
    serde_json::from_slice(bytes)
        .map_err(|error| format!("it is damaged: {}", text::clean(&error.to_string(), 120)))
}

/// Names and ids end up in git's arguments and on terminals.
fn is_well_formed(work: &PublishedWork) -> bool {
    let is_plain =
        |name: &str| !name.is_empty() && name.len() <= PATH_BYTES && !name.contains(text::is_unsafe);
    let is_path = |path: &RepoPath| {
        is_plain(path.as_str()) && path.as_str().split('/').all(|part| !["", ".", ".."].contains(&part))
    };
    let is_id = |id: &WorkId| {
        (1..=64).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
    };
    let is_file = |file: &PublishedFile| {
        let is_ordered = match &file.change {
            PublishedChange::Lines(hunks) => {
                hunks.windows(2).all(|pair| pair[0][0].saturating_add(pair[0][1]) < pair[1][0])
            }
            _ => true,
        };
        is_ordered
            && [&file.path].into_iter().chain(&file.renamed_to).all(is_path)
            && file.base.as_deref().is_none_or(is_oid)
            && file.base.is_none() == (file.change == PublishedChange::Added)
    };
    let mut branches = [&work.branch, &work.upstream, &work.target].into_iter().flatten();
    branches.all(|name| is_ref_name(name) && is_plain(name))
        && [&work.id].into_iter().chain(&work.parent).all(is_id)
        && is_oid(&work.base)
        && work.commits.len().max(work.replaces.len()) <= 2 * COMMITS
        && work.files.iter().all(is_file)
        && work.adds_in.iter().all(|folder| folder.is_top() || is_path(folder))
}

fn piece(work: PublishedWork) -> Piece {
    let ranges = Ranges {
        base: work.base.clone(),
        files: work.files.into_iter().map(file_print).collect(),
        adds_in: work.adds_in.into_iter().collect(),
        omitted: work.omitted,
    };
    Piece {
        id: work.id,
        source: Source::Board,
        session: work.session.map(|name| text::clean(&name, NAME_CHARACTERS)),
        user: text::clean(&work.user, NAME_CHARACTERS),
        email: work.email,
        branch: work.branch,
        upstream: work.upstream,
        target: work.target.map_or(Target::Trunk, Target::Branch),
        tip: work.base,
        content: Content::Ranges(ranges),
        is_dirty: work.uncommitted,
        at: work.at,
        lineage: Lineage {
            commits: work.commits,
            former: work.replaces,
            parent: work.parent,
            began: work.began,
            ..Lineage::default()
        },
        ..Piece::default()
    }
}

fn file_print(file: PublishedFile) -> FilePrint {
    let change = match file.change {
        PublishedChange::Lines(shapes) => {
            let mut growth = 0_i64;
            let hunk = |[start, old, new]: [u32; 3]| {
                let line = (i64::from(start) + growth).clamp(0, u32::MAX.into()) as u32;
                growth += i64::from(new) - i64::from(old);
                Hunk::new(start, old, line, new)
            };
            Change::Lines(shapes.into_iter().map(hunk).collect())
        }
        PublishedChange::Added => Change::Added,
        PublishedChange::Deleted => Change::Deleted,
        PublishedChange::Binary => Change::Binary,
        PublishedChange::Coarse => Change::Coarse,
    };
    FilePrint {
        hides_new_name: file.renamed && file.renamed_to.is_none(),
        renamed_to: file.renamed_to,
        ..FilePrint::new(file.path, file.base, change)
    }
}

/// A piece of work in format 1, without its hashes.
#[derive(Default, Deserialize)]
#[serde(default)]
struct WorkV1 {
    session: Option<String>,
    user: String,
    email: String,
    branch: Option<BranchName>,
    upstream: Option<BranchName>,
    target: String,
    is_dirty: bool,
    at: Timestamp,
    lineage: LineageV1,
    files: Vec<FileV1>,
    omitted: usize,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct LineageV1 {
    base: CommitId,
    commits: Commits,
    below: Commits,
    former: Commits,
}

#[derive(Deserialize)]
struct FileV1 {
    path: RepoPath,
    renamed_to: Option<RepoPath>,
    base: Option<ObjectId>,
    change: ChangeV1,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum ChangeV1 {
    Lines(Vec<(u32, u32, IgnoredAny, u32, IgnoredAny)>),
    Added,
    Deleted,
    Binary,
    Coarse,
    Unread,
}

impl WorkV1 {
    fn upgrade(self, id_of: &impl Fn(&str) -> WorkId) -> PublishedWork {
        let file = |file: FileV1| PublishedFile {
            path: file.path,
            base: file.base,
            change: match file.change {
                ChangeV1::Lines(hunks) => PublishedChange::Lines(
                    hunks.into_iter().map(|(start, old, _, new, _)| [start, old, new]).collect(),
                ),
                ChangeV1::Added => PublishedChange::Added,
                ChangeV1::Deleted => PublishedChange::Deleted,
                ChangeV1::Binary => PublishedChange::Binary,
                ChangeV1::Coarse | ChangeV1::Unread => PublishedChange::Coarse,
            },
            renamed: file.renamed_to.is_some(),
            renamed_to: file.renamed_to,
        };
        PublishedWork {
            id: id_of(self.branch.as_deref().or(self.session.as_deref()).unwrap_or(&self.user)),
            user: self.user,
            email: self.email,
            session: self.session,
            branch: self.branch,
            upstream: self.upstream,
            target: (!self.target.is_empty()).then(|| self.target.into()),
            base: self.lineage.base,
            commits: &self.lineage.commits | &self.lineage.below,
            replaces: self.lineage.former,
            uncommitted: self.is_dirty,
            at: self.at,
            files: self.files.into_iter().map(file).collect(),
            omitted: self.omitted,
            ..PublishedWork::default()
        }
    }
}
