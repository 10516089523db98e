//! What looks for collisions leave for hooks and later looks to read.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::cache::Cache;
use super::git::Repo;
use super::state::Stored;
use super::{Result, clock};
use crate::domain::collisions::candidates::Mark;
use crate::domain::collisions::found::{Findings, Seen};
use crate::domain::collisions::glance::{MarkOwner, StoredMarks};
use crate::domain::collisions::repository::Memory;
use crate::domain::collisions::standing::Standing;
use crate::domain::collisions::verdict::Verdict;
use crate::domain::path::RepoPath;

pub const FINDINGS: &str = "collisions/found.json";
pub const SEEN: &str = "collisions/seen.json";
/// Held during a look.
pub const LOOKING: &str = "collisions/looking.lock";
const INPUTS: &str = "collisions/inputs";
const LAST_LOOK: &str = "collisions/last-look.json";
/// Marks are kept by path in so many files, so that a commit reads only those of its own paths.
const SHARDS: u32 = 64;

impl Stored for Findings {
    const VERSION: u32 = 1;
}

impl Stored for Seen {
    const VERSION: u32 = 1;
}

impl Stored for StoredMarks {
    const VERSION: u32 = 2;
}

/// The standings and verdicts of earlier looks.
pub struct Caches<'a> {
    standings: RefCell<Cache<'a, Standing>>,
    verdicts: RefCell<Cache<'a, Verdict>>,
}

impl<'a> Caches<'a> {
    pub fn open(repo: &'a Repo) -> Self {
        Self {
            standings: RefCell::new(Cache::open(&repo.state, "standings", 256 << 10)),
            // Only `collisions --all` uses the verdicts between other people's work, and they should outlast other looks.
            verdicts: RefCell::new(Cache::open(&repo.state, "verdicts", 2 << 20)),
        }
    }
}

impl Memory for Caches<'_> {
    fn standing(&self, key: &str) -> Option<Arc<Standing>> {
        self.standings.borrow_mut().get(key)
    }

    fn keep_standing(&self, key: &str, standing: Standing) -> Arc<Standing> {
        self.standings.borrow_mut().put(key, standing)
    }

    fn verdict(&self, key: &str) -> Option<Arc<Verdict>> {
        self.verdicts.borrow_mut().get(key)
    }

    fn keep_verdict(&self, key: &str, verdict: Verdict) -> Arc<Verdict> {
        self.verdicts.borrow_mut().put(key, verdict)
    }
}

fn shard_of(path: &RepoPath) -> u32 {
    path.as_str().bytes().fold(0u32, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte.into())) % SHARDS
}

fn shard_file(shard: u32) -> String {
    format!("collisions/footprints-{shard}.json")
}

pub fn store_marks(repo: &Repo, marks: StoredMarks) -> Result<()> {
    let mut shards: Vec<StoredMarks> = (0..SHARDS).map(|_| StoredMarks::new()).collect();
    for (path, marks) in marks {
        shards[shard_of(&path) as usize].insert(path, marks);
    }
    for (file, shard) in (0..SHARDS).map(shard_file).zip(shards) {
        if shard.is_empty() {
            repo.state.remove(&file);
        } else if repo.state.read::<StoredMarks>(&file).as_ref() != Some(&shard) {
            repo.state.write(&file, &shard)?;
        }
    }
    Ok(())
}

/// The stored marks at `paths` whose owner is `wanted`. `None` if some cannot be read.
pub fn marks_at(
    repo: &Repo,
    paths: &BTreeSet<RepoPath>,
    wanted: impl Fn(&MarkOwner) -> bool,
) -> Option<BTreeMap<RepoPath, Vec<Mark>>> {
    let mut found: BTreeMap<RepoPath, Vec<Mark>> = BTreeMap::new();
    let files = paths.iter().map(shard_of).collect::<BTreeSet<_>>().into_iter().map(shard_file);
    for file in files.filter(|file| repo.state.path(file).exists()) {
        for (path, marks) in repo.state.read::<StoredMarks>(file)? {
            for (_, mark) in marks.into_iter().filter(|(owner, _)| paths.contains(&path) && wanted(owner)) {
                found.entry(path.clone()).or_default().push(mark);
            }
        }
    }
    Some(found)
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

/// When the last look at edits began.
#[derive(Serialize, Deserialize)]
struct LastLook(Timestamp);

impl Stored for LastLook {
    const VERSION: u32 = 1;
}

pub fn note_look_at_edits(repo: &Repo) -> Result<()> {
    repo.state.write(LAST_LOOK, &LastLook(clock::now()))
}

/// How long ago the last look at edits began. `None` if there has been none, or the clock was set back.
pub fn since_look_at_edits(repo: &Repo) -> Option<Duration> {
    let LastLook(began) = repo.state.read(LAST_LOOK)?;
    clock::now().duration_since(began).try_into().ok()
}
