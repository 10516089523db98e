//! The ref that each clone has beside the board's, which carries its footprints and its waiting operations.
//!
//! Only the holder of the publishing lock writes the index, so hooks read it without the store.

use std::collections::BTreeMap;
use std::fs;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::objects::Store;
use crate::domain::board::limits;
use crate::domain::board::waiting::{CloneLists, Waiting};
use crate::domain::collisions::published;
use crate::domain::facts::listing::CloneRefs;
use crate::domain::known::Known;
use crate::domain::time::{self, DAY, HOUR};
use crate::domain::{CloneId, CommitId, digest};
use crate::host::cancel::Cancel;
use crate::host::remote::Remotes;
use crate::host::state::Stored;
use crate::host::{Error, Result, clock};

pub const FOOTPRINTS: &str = "footprints.json";
pub const FOOTPRINTS_BYTES: usize = 256 * 1024;
pub const OPERATIONS: &str = "operations.json";
/// After this long without a write, anybody deletes a clone's ref.
const IDLE: Duration = DAY.saturating_mul(7);
const DELETED_AT_ONCE: usize = 100;

/// A clone's id, and its document or why that cannot be read.
pub type CloneFootprints = (CloneId, std::result::Result<Vec<u8>, String>);

/// The clones' refs as last fetched or pushed.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Index {
    remote: String,
    pub refs: BTreeMap<CloneId, CloneRef>,
    /// Why the host would not have this clone's ref, and when.
    refused: Option<(String, Timestamp)>,
    /// When this clone last tried to delete idle refs.
    swept: Option<Timestamp>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct CloneRef {
    pub commit: CommitId,
    /// By its writer's clock.
    pub written: Timestamp,
    /// By ours.
    first_seen: Timestamp,
    /// The document's digest, or why it cannot be read.
    footprints: Option<std::result::Result<String, String>>,
}

impl Stored for Index {
    const VERSION: u32 = 1;
}

impl Stored for u64 {
    const VERSION: u32 = 1;
}

impl Index {
    pub fn agrees_with(&self, listed: &CloneRefs) -> bool {
        self.refs.iter().map(|(clone, known)| (clone, &known.commit)).eq(listed)
    }

    pub fn carries(&self, clone: &CloneId, document: Option<&[u8]>) -> bool {
        let carried = self.refs.get(clone.as_str()).and_then(|known| known.footprints.clone());
        carried == document.map(|document| Ok(digest([document], 16)))
    }
}

impl Remotes<'_> {
    /// Says what this clone's ref should carry from the next push on. Returns whether that is not yet published.
    pub fn set_footprints(&self, document: Option<&[u8]>) -> Result<bool> {
        if document.is_none() || self.own_footprints().as_deref() != document {
            match document {
                Some(document) if document.len() > FOOTPRINTS_BYTES => {
                    return Err(Error::Other(format!(
                        "the footprints are larger than the limit of {} KiB",
                        FOOTPRINTS_BYTES >> 10
                    )));
                }
                Some(document) => self.repo.state.write_bytes(self.own_footprints_file(), document)?,
                None => self.repo.state.remove(&self.own_footprints_file()),
            }
        }
        Ok(self.board_remote().is_some() && !self.clone_index().carries(&self.clone, document))
    }

    /// With `patience`, pushes them now and waits that long; else they leave when the budget allows.
    /// Returns whether they are published.
    pub fn publish_footprints(&self, patience: Option<Duration>, cancel: &Cancel) -> Result<bool> {
        match patience {
            _ if !self.has_new_footprints() => {}
            Some(patience) => self.publish_within(patience, cancel, |_| !self.has_new_footprints())?,
            None => self.publish_when_due()?,
        }
        Ok(self.board_remote().is_some()
            && self.clone_index().carries(&self.clone, self.own_footprints().as_deref()))
    }

    /// The other clones' documents as last fetched. They are as well known as the board is.
    pub fn footprints(&self) -> Known<Vec<CloneFootprints>> {
        if self.board_remote().is_none() {
            return Known::Observed { value: Vec::new(), at: clock::now() };
        }
        let others = self.clone_index().refs.into_iter().filter(|(clone, _)| *clone != self.clone);
        let documents = others.filter_map(|(clone, known)| {
            let read = |_| {
                fs::read(self.repo.state.path(format!("footprints/{clone}")))
                    .map_err(|fault| format!("its copy in this clone cannot be read: {fault}"))
            };
            let document = known.footprints?.and_then(read);
            Some((clone, document))
        });
        match self.ledger() {
            Ok(ledger) => ledger.contact.vouch(Some(documents.collect()), None),
            Err(fault) => Known::unverified(fault.to_string()),
        }
    }

    /// Changes when any of the other clones' documents does.
    pub fn footprints_stamp(&self) -> u64 {
        self.repo.state.read("footprints-stamp.json").unwrap_or_default()
    }

    /// Why this clone has no ref of its own, though the board is on a remote.
    pub fn lacks_clone_ref(&self) -> Option<String> {
        self.board_remote()?;
        match self.reads_clone_refs() {
            true => self.clone_index().refused.map(|(reason, _)| reason),
            false => Some("the board is on a branch, as for a host that allows nothing else".to_owned()),
        }
    }
}

impl Remotes<'_> {
    pub(super) fn reads_clone_refs(&self) -> bool {
        self.board_remote().is_some() && !self.board_policy.reference.starts_with("refs/heads/")
    }

    /// A host's rules may change, so a refusal is put to the test again after an hour.
    pub(super) fn writes_clone_ref(&self) -> bool {
        let is_recent = |at: Timestamp| clock::now().duration_since(at).unsigned_abs() < HOUR;
        self.reads_clone_refs() && !self.clone_index().refused.is_some_and(|(_, at)| is_recent(at))
    }

    fn own_footprints_file(&self) -> String {
        format!("footprints-{}.json", self.clone)
    }

    /// A document of an earlier release counts as none, so the next push withdraws it.
    pub(super) fn own_footprints(&self) -> Option<Vec<u8>> {
        fs::read(self.repo.state.path(self.own_footprints_file()))
            .ok()
            .filter(|document| published::is_current(document))
    }

    /// Whether there are footprints to publish, or to take back, and a ref to do it with.
    pub fn has_new_footprints(&self) -> bool {
        self.writes_clone_ref() && !self.clone_index().carries(&self.clone, self.own_footprints().as_deref())
    }

    pub(super) fn clone_index(&self) -> Index {
        let remote = self.board_remote().filter(|_| self.reads_clone_refs()).unwrap_or_default();
        let stored = self.repo.state.read::<Index>("clones.json").filter(|index| index.remote == remote);
        stored.unwrap_or_else(|| Index { remote: remote.to_owned(), ..Index::default() })
    }

    fn update_clone_index(&self, change: impl FnOnce(&mut Index) -> Result<()>) -> Result<()> {
        let (state, before) = (&self.repo.state, self.clone_index());
        let mut index = before.clone();
        change(&mut index)?;
        if index != before {
            state.write("clones.json", &index)?;
        }
        let others = index.refs.iter().filter(|(clone, _)| **clone != self.clone);
        let documents: Vec<String> = others
            .filter_map(|(clone, known)| Some(format!("{clone} {:?}", known.footprints.as_ref()?)))
            .collect();
        let stamp = if documents.is_empty() { "0".to_owned() } else { digest(documents, 15) };
        match u64::from_str_radix(&stamp, 16) {
            Ok(stamp) if stamp != self.footprints_stamp() => state.write("footprints-stamp.json", &stamp),
            _ => Ok(()),
        }
    }

    /// Takes in the refs that the store has just fetched.
    pub(super) fn index_clone_refs(&self, store: &Store) -> Result<()> {
        let (state, fetched) = (&self.repo.state, store.clone_refs()?);
        let copies = state.list("footprints");
        self.update_clone_index(|index| {
            index.refs.retain(|clone, _| fetched.contains_key(clone.as_str()));
            for (clone, commit) in &fetched {
                let is_current = |known: &CloneRef| {
                    known.commit == *commit
                        && (copies.contains(&clone.to_string()) || !matches!(known.footprints, Some(Ok(_))))
                };
                if !index.refs.get(clone.as_str()).is_some_and(is_current) {
                    index.refs.insert(clone.clone(), self.unpack(store, clone, commit)?);
                }
            }
            Ok(())
        })?;
        let gone = copies.iter().filter(|clone| !fetched.contains_key(clone.as_str()));
        gone.for_each(|clone| state.remove(&format!("footprints/{clone}")));
        Ok(())
    }

    fn unpack(&self, store: &Store, clone: &CloneId, commit: &CommitId) -> Result<CloneRef> {
        let (document, copy) =
            (store.file(commit, FOOTPRINTS, FOOTPRINTS_BYTES), format!("footprints/{clone}"));
        match &document {
            Ok(Some(document)) => self.repo.state.write_bytes(copy, document)?,
            _ => self.repo.state.remove(&copy),
        }
        Ok(CloneRef {
            commit: commit.to_owned(),
            written: store.date(commit).unwrap_or_default(),
            first_seen: clock::now(),
            footprints: document.transpose().map(|document| Ok(digest([document?], 16))),
        })
    }

    pub(super) fn clone_lists(&self, store: &Store) -> CloneLists {
        let list = |(clone, known): (CloneId, CloneRef)| {
            let document = store.file(&known.commit, OPERATIONS, limits::DOCUMENT_BYTES).ok().flatten();
            let list = document.and_then(|document| Waiting::decode(&document, &clone));
            (clone, list)
        };
        self.clone_index().refs.into_iter().map(list).collect()
    }

    pub(super) fn note_clone_ref(&self, store: &Store, commit: &CommitId) -> Result<()> {
        store.set_clone_ref(&self.clone, commit)?;
        self.update_clone_index(|index| {
            index.refs.insert(self.clone.clone(), self.unpack(store, &self.clone, commit)?);
            index.refused = None;
            Ok(())
        })
    }

    pub(super) fn note_clone_ref_refused(&self, reason: String) -> Result<()> {
        self.update_clone_index(|index| {
            index.refused = Some((reason, clock::now()));
            Ok(())
        })
    }

    /// The refs to delete now, which is at most daily. No clock is trusted to destroy, so this clone must itself have
    /// seen each stay as it is for a lease.
    pub(super) fn take_idle_clone_refs(&self) -> Result<CloneRefs> {
        let (mut idle, now) = (CloneRefs::new(), clock::now());
        self.update_clone_index(|index| {
            if index.swept.is_none_or(|at| now.duration_since(at).unsigned_abs() >= DAY) {
                let refs = index.refs.iter().filter(|(clone, known)| {
                    **clone != self.clone
                        && time::since(now, known.written.min(known.first_seen)) >= IDLE
                        && time::since(now, known.first_seen) >= self.board_policy.lease
                });
                idle.extend(
                    refs.take(DELETED_AT_ONCE).map(|(clone, known)| (clone.clone(), known.commit.clone())),
                );
                index.swept = if idle.is_empty() { index.swept } else { Some(now) };
            }
            Ok(())
        })?;
        Ok(idle)
    }
}
