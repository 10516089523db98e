//! The footprints that a clone publishes of its unpushed work. Those of others are untrusted input.

use serde::{Deserialize, Serialize};

use super::footprint::{Change, FilePrint};
use super::lineage::COMMITS;
use super::piece::{Piece, Source};
use crate::domain::policy::is_ref_name;
use crate::domain::{BranchName, is_oid, text};

const VERSION: u32 = 1;
pub const BYTES: usize = 256 << 10;
const PIECES: usize = 200;
const NAME: usize = 60;
const PATH_BYTES: usize = 4096;

#[derive(Serialize, Deserialize)]
struct Document<T> {
    version: u32,
    work: T,
}

fn size(value: &impl Serialize) -> usize {
    serde_json::to_vec(value).map_or(0, |bytes| bytes.len()) + 1
}

/// `None` if there is nothing to publish. What does not fit loses its lines first, and then its files.
pub fn encode(mut pieces: Vec<Piece>) -> Option<Vec<u8>> {
    pieces.sort_by_key(|piece| std::cmp::Reverse(piece.at));
    pieces.truncate(PIECES);
    for piece in &mut pieces {
        (piece.source, piece.folder, piece.moved, piece.meets_trunk) =
            (Source::Board, None, Vec::new(), false);
    }
    pieces.sort_by_cached_key(size);
    let (mut room, count) = (BYTES - 64, pieces.len());
    let mut work = Vec::new();
    for (place, mut piece) in pieces.into_iter().enumerate() {
        fit(&mut piece, room / (count - place));
        if let Some(left) = room.checked_sub(size(&piece)) {
            room = left;
            work.push(piece);
        }
    }
    serde_json::to_vec(&Document { version: VERSION, work: &work }).ok().filter(|_| !work.is_empty())
}

fn fit(piece: &mut Piece, share: usize) {
    let mut bytes = size(piece) + 8;
    let mut largest: Vec<&mut FilePrint> = piece.files.iter_mut().collect();
    largest.sort_by_cached_key(|file| std::cmp::Reverse(size(&file.change)));
    for file in largest {
        if bytes > share && matches!(&file.change, Change::Lines(hunks) if !hunks.is_empty()) {
            bytes -= size(&std::mem::replace(&mut file.change, Change::Coarse)) - size(&Change::Coarse);
        }
    }
    while bytes > share
        && let Some(file) = piece.files.pop()
    {
        (bytes, piece.omitted) = (bytes - size(&file), piece.omitted + 1);
    }
}

/// The error says what is wrong with it.
pub fn decode(bytes: &[u8]) -> Result<Vec<Piece>, String> {
    if bytes.len() > BYTES {
        return Err(format!("it is larger than the limit of {} KiB", BYTES >> 10));
    }
    let damaged =
        |error: serde_json::Error| format!("it is damaged: {}", text::clean(&error.to_string(), 120));
    let Document { version, work: serde::de::IgnoredAny } = serde_json::from_slice(bytes).map_err(damaged)?;
    if version != VERSION {
        return Err(format!("it has format {version}, and this release reads format {VERSION}"));
    }
    let Document::<Vec<Piece>> { work, .. } = serde_json::from_slice(bytes).map_err(damaged)?;
    if work.len() > PIECES || !work.iter().all(is_well_formed) {
        return Err("it is damaged: a name or an id or a range of lines is malformed".to_owned());
    }
    let cleaned = work.into_iter().map(|piece| Piece {
        source: Source::Board,
        session: piece.session.as_ref().map(|name| text::clean(name, NAME)),
        user: text::clean(&piece.user, NAME),
        folder: None,
        moved: Vec::new(),
        meets_trunk: false,
        ..piece
    });
    Ok(cleaned.collect())
}

/// Names and ids end up in git's arguments and on terminals.
fn is_well_formed(piece: &Piece) -> bool {
    let is_plain =
        |name: &str| !name.is_empty() && name.len() <= PATH_BYTES && !name.contains(text::is_unsafe);
    let is_path = |path: &str| is_plain(path) && path.split('/').all(|part| !["", ".", ".."].contains(&part));
    let is_file = |file: &FilePrint| {
        let is_ordered = match &file.change {
            Change::Lines(hunks) => hunks.windows(2).all(|pair| pair[0].end() < pair[1].start),
            _ => true,
        };
        is_ordered
            && file.paths().all(|path| is_path(path.as_str()))
            && file
                .base
                .as_deref()
                .map_or(file.change == Change::Added, |base| is_oid(base) && file.change != Change::Added)
    };
    let lineage = &piece.lineage;
    let target = Some(piece.target.as_str()).filter(|target| !target.is_empty());
    let mut branches = [&piece.branch, &piece.upstream, &lineage.parent, &lineage.cut_from]
        .into_iter()
        .flatten()
        .map(BranchName::as_str)
        .chain(target);
    branches.all(|name| is_ref_name(name) && is_plain(name))
        && is_oid(&piece.tip)
        && is_oid(&lineage.base)
        && [&lineage.commits, &lineage.below, &lineage.former]
            .iter()
            .all(|commits| commits.len() <= 2 * COMMITS)
        && piece.files.iter().all(is_file)
}
