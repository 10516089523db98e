//! The one runner of background work.
//!
//! A *request* is a file that names a task and the worktree that wants it done. Requests wait in a *queue*, of which
//! each job has one. Whoever holds a queue's lock is its *runner*. It does one *round* for all the requests that it
//! finds, removes them, and goes on until none is left. So a caller who sees its request go has been served by a round
//! that began after it asked. A request for later waits with the clone's one timer.

mod launch;
mod queue;
mod request;
mod timer;

pub use launch::{as_runner, idle, is_at_work, pusher, watch};
pub use queue::{Queue, Served};
pub use request::{Job, Request, Task};
pub use timer::TIMER;

use crate::host::Result;
use crate::host::state::StateDir;

/// Serves the queue `name`, or is the timer. `round` does the work of one round.
pub fn run(
    state: &StateDir,
    name: &str,
    round: impl Fn(crate::host::git::Repo, &[Request]) -> Served,
) -> Result<()> {
    if name == TIMER { timer::run(state) } else { Queue::named(state, name).serve(round) }
}

/// Ends the timer, and returns the queues in which requests wait. Of the requests for later, looks are due at once
/// and the rest are dropped, since they would only contact the remote again.
pub fn stop_waiting(state: &StateDir) -> Vec<Queue<'_>> {
    timer::retire(state);
    Queue::all(state).into_iter().filter(|queue| queue.waiting() > 0).collect()
}
