//! Makes one observation, on whichever forge.

use std::time::Instant;

use serde_json::Value;

use super::access::Access;
use super::client::Client;
use super::gitea::Gitea;
use super::github::GitHub;
use super::{Forge, ForgeResult, Trouble};
use crate::domain::forge::ForgeKind;
use crate::domain::forge::envelope::Metrics;
use crate::domain::forge::identity::Awaited;
use crate::domain::forge::limits::Holds;
use crate::domain::forge::observation::Observation;
use crate::domain::forge::repository::Repository;
use crate::host::Result;
use crate::host::cancel::Cancel;

/// How often a list that moved while it was read, or a reply that was cut, is read again at once.
const REREADS: usize = 2;

pub struct Observer {
    client: Client,
    forge: Box<dyn Forge>,
}

impl Observer {
    pub fn new(access: Access, repository: Repository, page_size: u8, cancel: Cancel) -> Result<Self> {
        let forge: Box<dyn Forge> = match access.forge {
            ForgeKind::GitHub => Box::new(GitHub::new(&access, page_size)),
            ForgeKind::Gitea => Box::new(Gitea::new(page_size)),
        };
        Ok(Self { client: Client::new(access, repository, cancel)?, forge })
    }

    /// What a later call should know: the rate limits, and the replies that it need not pay for again.
    pub fn remembered(&self) -> (Holds, Value) {
        (self.client.holds.clone(), self.client.replies.to_saved())
    }

    /// Takes over what an earlier call learnt with the same token.
    pub fn inherit(&mut self, holds: &Holds, replies: &Value) {
        if holds.caller == self.client.holds.caller {
            self.client.holds = holds.clone();
            self.client.replies.restore(replies);
        }
    }

    pub fn metrics(&self) -> Metrics {
        Metrics { api_requests: self.client.http.requests, ..self.client.metrics }
    }

    pub fn count_retry(&mut self) {
        self.client.metrics.retries += 1;
    }

    /// No request, of this call or of `is_ancestor` after it, outlasts `cutoff`.
    pub fn observe(&mut self, awaited: &Awaited, cutoff: Instant) -> ForgeResult<Observation> {
        self.client.http.cutoff = cutoff;
        let mut answer = self.forge.observe(&mut self.client, awaited);
        for _ in 0..REREADS {
            if matches!(answer, Err(Trouble::Shifted(_) | Trouble::Garbled(_))) {
                self.count_retry();
                answer = self.forge.observe(&mut self.client, awaited);
            }
        }
        // A redirect that no longer holds must not spoil every later call too.
        if matches!(answer, Err(Trouble::Fatal(_))) {
            self.client.replies = Default::default();
        }
        self.client.metrics.observations += u64::from(answer.is_ok());
        answer
    }

    pub fn is_ancestor(&mut self, older: &str, newer: &str) -> ForgeResult<bool> {
        match self.forge.is_ancestor(&mut self.client, older, newer) {
            Err(Trouble::Fatal(_)) => Ok(false),
            answer => answer,
        }
    }
}
