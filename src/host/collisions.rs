//! What looks for collisions leave for hooks to read, and how a hook asks for another look.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::git::Repo;
use super::state::{Lock, Stored};
use super::{Result, background};
use crate::domain::board::Worker;
use crate::domain::collisions::footprint::FilePrint;
use crate::domain::collisions::found::{Findings, Seen};
use crate::domain::collisions::piece::Piece;
use crate::domain::path::RepoPath;

pub const FINDINGS: &str = "collisions/found.json";
pub const SEEN: &str = "collisions/seen.json";
/// Held during a look.
pub const LOOKING: &str = "collisions/looking.lock";
/// Held by the job that looks when it is asked to, and rests in between.
pub const PACING: &str = "collisions/pacing.lock";
const INPUTS: &str = "collisions/inputs";
const WISHES: &str = "collisions/wishes";
/// Footprints are kept by path in so many files, so that a commit reads only those of its own paths.
const SHARDS: u32 = 64;

impl Stored for Findings {
    const VERSION: u32 = 1;
}

impl Stored for Seen {
    const VERSION: u32 = 1;
}

/// Pieces with only this shard's files.
#[derive(Default, PartialEq, Serialize, Deserialize)]
struct Shard(BTreeMap<String, Piece>);

impl Stored for Shard {
    const VERSION: u32 = 1;
}

fn shard_of(path: &RepoPath) -> u32 {
    path.as_str().bytes().fold(0u32, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte.into())) % SHARDS
}

fn shard_file(shard: u32) -> String {
    format!("collisions/footprints-{shard}.json")
}

pub fn store(repo: &Repo, pieces: &[Piece]) -> Result<()> {
    let mut shards: Vec<Shard> = (0..SHARDS).map(|_| Shard::default()).collect();
    for piece in pieces {
        let bare = Piece { files: Vec::new(), moved: Vec::new(), ..piece.clone() };
        let id = format!("{} {} {} {}", piece.source, piece.key(), piece.with(), piece.tip);
        let own = piece.files.iter().filter(|_| piece.lineage.parent.is_some());
        for (file, is_moved) in
            own.map(|file| (file, false)).chain(piece.moved.iter().map(|file| (file, true)))
        {
            for shard in file.paths().map(shard_of).collect::<BTreeSet<_>>() {
                let part = shards[shard as usize].0.entry(id.clone()).or_insert_with(|| bare.clone());
                if is_moved { &mut part.moved } else { &mut part.files }.push(file.clone());
            }
        }
    }
    for (file, shard) in (0..SHARDS).map(shard_file).zip(shards) {
        match shard {
            none if none.0.is_empty() => repo.state.remove(&file),
            same if repo.state.read::<Shard>(&file).as_ref() == Some(&same) => {}
            shard => repo.state.write(&file, &shard)?,
        }
    }
    Ok(())
}

/// The stored pieces that change any of `paths`, with only those files.
pub fn touching(repo: &Repo, paths: &BTreeSet<&RepoPath>) -> Vec<Piece> {
    let mut pieces: BTreeMap<String, Piece> = BTreeMap::new();
    for shard in paths.iter().map(|path| shard_of(path)).collect::<BTreeSet<_>>() {
        // A rename is in the shards of both its paths.
        let is_wanted = |file: &FilePrint| {
            file.paths().find(|path| paths.contains(path)).is_some_and(|path| shard_of(path) == shard)
        };
        for (id, mut part) in repo.state.read::<Shard>(shard_file(shard)).unwrap_or_default().0 {
            let [files, moved] = [&mut part.files, &mut part.moved]
                .map(|files| std::mem::take(files).into_iter().filter(is_wanted));
            let piece = pieces.entry(id).or_insert(part);
            piece.files.extend(files);
            piece.moved.extend(moved);
        }
    }
    pieces.into_values().filter(|piece| !piece.files.is_empty() || !piece.moved.is_empty()).collect()
}

pub fn findings(repo: &Repo) -> Findings {
    repo.state.read(FINDINGS).unwrap_or_default()
}

pub fn update_findings(repo: &Repo, change: impl FnOnce(&mut Findings)) -> Result<()> {
    repo.state.exclusively(Duration::from_millis(250), || {
        let before = findings(repo);
        let mut after = before.clone();
        change(&mut after);
        if after == before { Ok(()) } else { repo.state.write(FINDINGS, &after) }
    })
}

/// Whether the last look was at the remote and the board as `inputs` sums them up.
pub fn has_seen(repo: &Repo, inputs: u64) -> bool {
    std::fs::read(repo.state.path(INPUTS)).is_ok_and(|seen| seen == inputs.to_be_bytes())
}

pub fn note_seen(repo: &Repo, inputs: u64) -> Result<()> {
    if has_seen(repo, inputs) { Ok(()) } else { repo.state.write_bytes(INPUTS, &inputs.to_be_bytes()) }
}

/// A worktree whose files may have changed.
#[derive(Serialize, Deserialize)]
pub struct Wish {
    pub folder: String,
    /// The agent that works there.
    pub agent: Option<Worker>,
}

impl Stored for Wish {
    const VERSION: u32 = 1;
}

/// Has a look taken soon. While one is due anyway, it costs two system calls.
pub fn wish(repo: &Repo, worker: &str, wish: &Wish, is_offline: bool) -> Result<()> {
    let file = format!("{WISHES}/{worker}{}", if wish.agent.is_some() { "-agent" } else { "" });
    if !repo.state.path(&file).exists() {
        repo.state.write(&file, wish)?;
    }
    if Lock::is_held(&repo.state.path(PACING)) {
        return Ok(());
    }
    background::start(repo, if is_offline { &["look", "--offline"] } else { &["look"] })
}

pub fn has_wishes(repo: &Repo) -> bool {
    !repo.state.list(WISHES).is_empty()
}

pub fn take_wishes(repo: &Repo) -> Vec<Wish> {
    let files = repo.state.list(WISHES).into_iter().map(|name| format!("{WISHES}/{name}"));
    let take = |file: String| {
        let wish = repo.state.read(&file);
        repo.state.remove(&file);
        wish
    };
    files.filter_map(take).collect()
}
