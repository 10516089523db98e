//! The requests for one job, and the lock of whoever serves them.

use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use super::request::{Job, Request, worktree_for};
use super::{launch, timer};
use crate::host::git::Repo;
use crate::host::state::{Lock, StateDir};
use crate::host::{Error, Result, file_error, files, identity};

const QUEUES: &str = "jobs/queues";

/// The requests that a round has dealt with, whether or not it succeeded.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Served {
    /// Those that it was given.
    Given,
    /// Also those that came meanwhile.
    All,
}

pub struct Queue<'a> {
    state: &'a StateDir,
    pub name: String,
}

impl<'a> Queue<'a> {
    /// The clone's one queue for `job`.
    pub fn of(state: &'a StateDir, job: Job) -> Self {
        Self::named(state, &job.to_string())
    }

    /// The queue for `job` that is shared by the worktrees with this `key`.
    pub fn keyed(state: &'a StateDir, job: Job, key: &str) -> Self {
        Self::named(state, &format!("{job}-{key}"))
    }

    pub(super) fn named(state: &'a StateDir, name: &str) -> Self {
        Self { state, name: name.to_owned() }
    }

    pub(super) fn all(state: &'a StateDir) -> Vec<Self> {
        state.list(QUEUES).iter().map(|name| Self::named(state, name)).collect()
    }

    fn folder(&self) -> String {
        format!("{QUEUES}/{}", self.name)
    }

    /// How many requests have not been served.
    pub fn waiting(&self) -> usize {
        self.state.list(&self.folder()).len()
    }

    pub fn is_running(&self) -> bool {
        is_running(self.state, &self.name)
    }

    /// Leaves `request`, and starts nobody. Returns its file, which is removed when it has been served.
    pub fn leave(&self, request: &Request) -> Result<PathBuf> {
        let file = format!("{}/{}", self.folder(), identity::unique());
        match self.state.write(&file, request) {
            Err(Error::File { cause, .. }) => Err(file_error("write in", &self.state.path(""))(cause)),
            written => written.map(|()| self.state.path(file)),
        }
    }

    /// Starts a runner, unless one is at work.
    pub fn start(&self) -> Result<()> {
        if self.is_running() { Ok(()) } else { launch::start(self.state, &self.name) }
    }

    /// Has `request` served as soon as may be.
    pub fn request(&self, request: &Request) -> Result<()> {
        self.leave(request)?;
        self.start()
    }

    /// Has `request` served after `wait`. It replaces the request for later that has the same `label`.
    pub fn request_after(&self, wait: Duration, label: &str, request: Request) -> Result<()> {
        timer::set(self.state, &self.timed(label), &self.name, wait, request)
    }

    /// Whether the timer is running, and has a request with this `label`.
    pub fn is_timed(&self, label: &str) -> bool {
        timer::has(self.state, &self.timed(label))
    }

    fn timed(&self, label: &str) -> String {
        format!("{}-{label}", self.name)
    }

    /// Runs `work` in place of a round. `None` if a runner has kept the lock for `patience`.
    pub fn exclusively<R>(&self, patience: Duration, work: impl FnOnce() -> R) -> Result<Option<R>> {
        let outcome = self.state.lock(&lock_name(&self.name))?.hold(patience, work);
        // Whoever came meanwhile took us for the runner.
        if outcome.is_some() && self.waiting() > 0 {
            self.start()?;
        }
        Ok(outcome)
    }

    /// Does rounds until no request is left, unless another runner is at work.
    pub fn serve(&self, round: impl Fn(Repo, &[Request]) -> Served) -> Result<()> {
        while_wanted(self.state, &self.name, || self.waiting() > 0, || self.serve_once(&round))
    }

    fn serve_once(&self, round: impl Fn(Repo, &[Request]) -> Served) -> Result<()> {
        let folder = self.folder();
        let mut names = self.state.list(&folder);
        let requests: Vec<Request> =
            names.iter().filter_map(|name| self.state.read(format!("{folder}/{name}"))).collect();
        if !requests.is_empty()
            && let Some(repo) = worktree_for(&requests, self.state.common_dir())
        {
            let began = SystemTime::now();
            let served = round(repo.clone(), &requests);
            files::adopt(&repo.common_dir, began);
            // The round may have failed for that, so the next one does it again in another worktree.
            if !repo.exists() {
                return Ok(());
            }
            if served == Served::All {
                names = self.state.list(&folder);
            }
        }
        for file in names.iter().map(|name| self.state.path(&folder).join(name)) {
            match fs::remove_file(&file) {
                // A request that stayed would be served for ever.
                Err(cause) if cause.kind() != ErrorKind::NotFound => {
                    return Err(file_error("remove", &file)(cause));
                }
                _ => {}
            }
        }
        Ok(())
    }
}

pub(super) fn lock_name(name: &str) -> String {
    format!("jobs/{name}.lock")
}

pub(super) fn is_running(state: &StateDir, name: &str) -> bool {
    Lock::is_held(&state.path(lock_name(name)))
}

/// Runs `work` under the lock of `name` for as long as it `is_wanted`, unless another process has the lock.
///
/// A caller who finds the lock held starts nobody. So `is_wanted` is asked again each time the lock has been released.
pub(super) fn while_wanted(
    state: &StateDir,
    name: &str,
    is_wanted: impl Fn() -> bool,
    work: impl Fn() -> Result<()>,
) -> Result<()> {
    /// A caller who only tests the lock shares it for a moment.
    const PATIENCE: Duration = Duration::from_millis(20);
    while is_wanted() {
        match state.lock(&lock_name(name))?.hold(PATIENCE, &work) {
            Some(outcome) => outcome?,
            None if is_running(state, name) => break,
            None => {}
        }
    }
    Ok(())
}
