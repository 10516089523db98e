//! A bounded local record of the verbs that began and ended. It only advises, so a failure to keep it is
//! never reported.
//!
//! A running verb also holds a lock on a file of its own. The system drops the lock however the process ends,
//! so a killed one is never taken for running.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Write};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::git::Repo;
use super::state::{Lock, StateDir};
use super::{clock, files, identity};
use crate::domain::BranchName;
use crate::domain::awaiting::retry::{Activity, Run};
use crate::domain::time;

const VERSION: u32 = 1;
const RUNNING: &str = "logbook/running";
const CURRENT: &str = "logbook/current.jsonl";
const PREVIOUS: &str = "logbook/previous.jsonl";
/// Past this size the current file replaces the previous one.
const FILE_BYTES: u64 = 128 << 10;

#[derive(Serialize, Deserialize)]
struct Line {
    version: u32,
    run: String,
    verb: String,
    session: String,
    branch: Option<BranchName>,
    began: Timestamp,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    ended: Option<End>,
}

#[derive(Serialize, Deserialize)]
struct End {
    took_ms: u64,
    exit: u8,
}

/// A verb that has begun.
pub struct Entry {
    state: StateDir,
    line: Line,
    began: Instant,
    _lock: Lock,
}

pub fn begin(repo: &Repo, verb: &str) -> Option<Entry> {
    let (state, run) = (repo.state.clone(), identity::unique());
    let session = identity::worker(repo, identity::clone_id(repo)).ok()?.id;
    let (verb, branch) = (verb.to_owned(), repo.head().ok()?.branch);
    let line = Line { version: VERSION, run, verb, session, branch, began: clock::now(), ended: None };
    for killed in run_files(&state).filter(|name| !Lock::is_held(&state.path(name))) {
        state.remove(&killed);
    }
    let lock =
        Lock::create_held(&state.path(RUNNING).join(&line.run), &serde_json::to_vec(&line).ok()?).ok()?;
    let entry = Entry { _lock: lock, state, line, began: Instant::now() };
    let _ = entry.append();
    Some(entry)
}

impl Entry {
    pub fn end(mut self, exit: u8) {
        let took_ms = u64::try_from(self.began.elapsed().as_millis()).unwrap_or(u64::MAX);
        self.line.ended = Some(End { took_ms, exit });
        let _ = self.append();
        self.state.remove(&format!("{RUNNING}/{}", self.line.run));
    }

    fn append(&self) -> io::Result<()> {
        let current = self.state.path(CURRENT);
        let is_full = || fs::metadata(&current).is_ok_and(|found| found.len() > FILE_BYTES);
        if is_full() {
            // Two who both turned the page would lose the whole record.
            let turn = || is_full().then(|| fs::rename(&current, self.state.path(PREVIOUS)));
            let _ = self.state.lock("logbook/turn.lock").map(|mut lock| lock.hold(Duration::ZERO, turn));
        }
        let mut bytes = serde_json::to_vec(&self.line)?;
        bytes.push(b'\n');
        // One write in append mode, so lines of different processes do not mix.
        files::open(&current, OpenOptions::new().append(true))?.write_all(&bytes)
    }
}

fn run_files(state: &StateDir) -> impl Iterator<Item = String> {
    state.list(RUNNING).into_iter().map(|name| format!("{RUNNING}/{name}"))
}

/// Torn lines, and those of another version, are passed over.
fn lines(state: &StateDir, name: &str) -> Vec<Line> {
    let mut bytes = Vec::new();
    let _ = File::open(state.path(name)).and_then(|file| file.take(2 * FILE_BYTES).read_to_end(&mut bytes));
    let lines =
        bytes.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice::<Line>(line).ok());
    lines.filter(|line| line.version == VERSION).collect()
}

/// The verbs that run in this clone now, the latest first.
pub fn running(state: &StateDir) -> Vec<Run> {
    let alive = run_files(state).filter(|name| Lock::is_held(&state.path(name)));
    let runs = alive.flat_map(|name| lines(state, &name)).map(|line| Run {
        elapsed: time::since(clock::now(), line.began),
        verb: line.verb,
        session: line.session,
        branch: line.branch,
    });
    let mut runs: Vec<Run> = runs.collect();
    runs.sort_by_key(|run| run.elapsed);
    runs
}

pub fn activity(state: &StateDir) -> Activity {
    let past = [PREVIOUS, CURRENT].into_iter().flat_map(|name| lines(state, name)).filter_map(|line| {
        let end = line.ended.filter(|end| end.exit == 0)?;
        Some((line.verb, Duration::from_millis(end.took_ms)))
    });
    Activity { running: running(state), past: past.collect() }
}
