//! The clone's one timer. It sleeps, and puts each request for later in its queue when it is due.

use std::cell::Cell;
use std::fs;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::queue::{self, Queue};
use super::request::{Job, Request};
use super::{idle, launch};
use crate::host::state::{StateDir, Stored};
use crate::host::{Result, clock, file_error, platform};

pub const TIMER: &str = "timer";
const LATER: &str = "jobs/later";
/// This file exists from the start of a timer until it first looks for requests, so that no second one is started.
const STARTING: &str = "jobs/timer.starting";
/// A timer that has not looked by then may have been killed.
const START_UP: Duration = Duration::from_millis(200);
/// A request that is left while the timer sleeps is seen within this time.
const GLANCE: Duration = Duration::from_secs(1);

#[derive(Serialize, Deserialize)]
struct Timed {
    queue: String,
    left_at: Timestamp,
    wait: Duration,
    request: Request,
}

impl Stored for Timed {
    const VERSION: u32 = 1;
}

impl Timed {
    /// A clock that has been set back delays nothing.
    fn due_in(&self) -> Duration {
        let elapsed = Duration::try_from(clock::now().duration_since(self.left_at));
        elapsed.map_or(Duration::ZERO, |elapsed| self.wait.saturating_sub(elapsed))
    }
}

pub(super) fn set(state: &StateDir, name: &str, queue: &str, wait: Duration, request: Request) -> Result<()> {
    let timed = Timed { queue: queue.to_owned(), left_at: clock::now(), wait, request };
    state.write(format!("{LATER}/{name}"), &timed)?;
    if is_starting(state) || queue::is_running(state, TIMER) {
        return Ok(());
    }
    state.write_bytes(STARTING, b"")?;
    launch::start(state, TIMER)
}

fn is_starting(state: &StateDir) -> bool {
    let began = fs::metadata(state.path(STARTING)).and_then(|marker| marker.modified());
    began.is_ok_and(|began| began.elapsed().is_ok_and(|age| age < START_UP))
}

pub(super) fn has(state: &StateDir, name: &str) -> bool {
    state.path(LATER).join(name).exists() && queue::is_running(state, TIMER)
}

/// Runs until no request is left for later, or until it is retired.
pub(super) fn run(state: &StateDir) -> Result<()> {
    let lock_file =
        || fs::metadata(state.path(queue::lock_name(TIMER))).ok().map(|file| platform::inode(&file));
    state.remove(STARTING);
    let is_retired = Cell::new(false);
    let is_wanted = || !is_retired.get() && !state.list(LATER).is_empty();
    queue::while_wanted(state, TIMER, is_wanted, || {
        let own = lock_file();
        while !is_retired.get()
            && let Some(wait) = release_due(state)?
        {
            idle(|| std::thread::sleep(wait.min(GLANCE)));
            is_retired.set(lock_file() != own);
        }
        Ok(())
    })
}

/// Puts the requests that are due in their queues. Returns the time until the next one is.
fn release_due(state: &StateDir) -> Result<Option<Duration>> {
    let mut waits = Vec::new();
    for file in state.list(LATER).iter().map(|name| format!("{LATER}/{name}")) {
        let timed = state.read::<Timed>(&file);
        if let Some(wait) = timed.as_ref().map(Timed::due_in).filter(|wait| !wait.is_zero()) {
            waits.push(wait);
            continue;
        }
        let path = state.path(&file);
        fs::remove_file(&path).map_err(file_error("remove", &path))?;
        if let Some(Timed { queue, request, .. }) = timed {
            Queue::named(state, &queue).request(&request)?;
        }
    }
    Ok(waits.into_iter().min())
}

/// Takes all requests from the timer, which then ends without another write. Only looks go to their queue.
pub(super) fn retire(state: &StateDir) {
    state.remove(&queue::lock_name(TIMER));
    for file in state.list(LATER).iter().map(|name| format!("{LATER}/{name}")) {
        let timed = state.read::<Timed>(&file);
        state.remove(&file);
        if let Some(look) = timed.filter(|timed| timed.request.task.job() == Job::Look) {
            // Where our files cannot be written, a look could store nothing either.
            let _ = Queue::named(state, &look.queue).leave(&look.request);
        }
    }
}
