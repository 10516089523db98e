//! What a wait knows, kept in its state file from one call to the next.

use std::path::Path;

use anyhow::Result;
use jiff::Timestamp;

use super::State;
use crate::domain::forge::identity::{Identity, Kind};
use crate::domain::forge::limits::Holds;
use crate::host::forge::checkpoint::{self, Checkpoint, Connectivity, Saved};
use crate::host::{Error, clock};
use crate::verbs::Call;

pub struct Journal {
    /// `None` when the default place cannot be written. The wait then goes on without a file.
    file: Option<Checkpoint>,
    /// The caller named the file, and so relies on it.
    named: bool,
    pub saved: Saved,
    /// The file belongs to another wait, and must be left as it is.
    pub is_foreign: bool,
}

impl Journal {
    pub fn open(
        named: Option<&Path>,
        kind: Kind,
        host: &str,
        identity: &Identity,
        call: &Call,
    ) -> Result<Self> {
        let file = match named {
            Some(path) if call.dir_was_named => Some(Checkpoint::take(&call.dir.join(path))?),
            Some(path) => Some(Checkpoint::take(path)?),
            None => {
                let path = checkpoint::default_path(call.repo().ok(), kind, host, identity);
                path.iter().for_each(|path| checkpoint::prune_beside(path));
                match path.map(|path| Checkpoint::take(&path)) {
                    None | Some(Err(Error::File { .. })) => None,
                    taken => taken.transpose()?,
                }
            }
        };
        let saved =
            file.as_ref().map(|file| file.read(named.is_some())).transpose()?.flatten().unwrap_or_else(
                || Saved {
                    schema_version: checkpoint::VERSION,
                    kind,
                    identity: identity.clone(),
                    host: Some(host.to_owned()),
                    observation: serde_json::json!({}),
                    memory: Default::default(),
                    rate_limits: Holds::default(),
                    cache: serde_json::Value::Null,
                    updated_at: clock::now(),
                    next_attempt_at: None,
                    connectivity: Connectivity::default(),
                    terminal_result: None,
                },
            );
        let is_foreign = saved.kind != kind
            || !saved.identity.is_same(identity)
            || saved.host.as_ref().is_some_and(|saved| saved != host);
        Ok(Self { file, named: named.is_some(), saved, is_foreign })
    }

    /// Records a round after which the wait goes on at `next`. `error` is why it saw nothing.
    pub fn pause(&mut self, next: Timestamp, error: Option<String>) -> Result<()> {
        (self.saved.next_attempt_at, self.saved.terminal_result) = (Some(next), None);
        let state = if error.is_some() { "retrying" } else { "connected" };
        self.write(Connectivity { state, error })
    }

    pub fn close(&mut self, result: State, error: Option<String>) -> Result<()> {
        (self.saved.next_attempt_at, self.saved.terminal_result) = (None, Some(result));
        let state = if error.is_some() { "unavailable" } else { "connected" };
        self.write(Connectivity { state, error })
    }

    fn write(&mut self, connectivity: Connectivity) -> Result<()> {
        (self.saved.connectivity, self.saved.updated_at) = (connectivity, clock::now());
        match self.file.as_ref().map(|file| file.write(&mut self.saved)) {
            Some(Err(error)) if self.named => Err(error.into()),
            _ => Ok(()),
        }
    }
}
