//! The waits that can be resumed, one file each, shared by the clone's worktrees.

use std::fs;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::state::{StateDir, Stored};
use super::{Result, clock};
use crate::domain::awaiting::Wait;
use crate::domain::awaiting::handle::{Handle, KEPT};

const FOLDER: &str = "waits";

#[derive(Serialize, Deserialize)]
pub struct Paused {
    pub wait: Wait,
    pub at: Timestamp,
}

impl Stored for Paused {
    const VERSION: u32 = 1;
}

fn file(handle: impl std::fmt::Display) -> String {
    format!("{FOLDER}/{handle}")
}

pub fn read(state: &StateDir, handle: Handle) -> Option<Paused> {
    state.read(file(handle))
}

pub fn all(state: &StateDir) -> Vec<String> {
    state.list(FOLDER)
}

/// Drops the least recently used when there are too many.
pub fn write(state: &StateDir, handle: Handle, wait: &Wait) -> Result<()> {
    state.write(file(handle), &Paused { wait: wait.clone(), at: clock::now() })?;
    let mut others = all(state);
    others.retain(|name| *name != handle.to_string());
    if others.len() >= KEPT {
        others.sort_by_cached_key(|name| {
            fs::metadata(state.path(file(name))).and_then(|found| found.modified()).ok()
        });
        others[..=others.len() - KEPT].iter().for_each(|name| state.remove(&file(name)));
    }
    Ok(())
}
