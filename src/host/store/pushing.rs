//! One push: the board, this clone's own ref, or both.

use std::time::Instant;

use super::clones::{FOOTPRINTS, OPERATIONS};
use super::publisher::Publisher;
use super::transport::Update;
use crate::domain::CommitId;
use crate::domain::board::push::Pushed;
use crate::domain::board::waiting::Waiting;
use crate::domain::board::{Board, limits};
use crate::domain::facts::listing::CLONE_REFS;
use crate::host::jobs::Job;
use crate::host::remote::Remotes;
use crate::host::{Error, Result};

impl Remotes<'_> {
    /// Deletes this clone's own ref on the remote. Returns whether it is gone.
    pub fn delete_clone_ref(&self) -> Result<bool> {
        let Some(remote) = self.board_remote().filter(|_| self.reads_clone_refs()) else { return Ok(true) };
        let published = || self.clone_index().refs.remove(self.clone.as_str());
        let delete = || {
            let mut publisher = Publisher::new(self, remote, Instant::now() + self.patience)?;
            publisher.read()?;
            if let Some(own) = published() {
                publisher.transport.delete(&publisher.store, &[(self.clone.clone(), own.commit)].into())?;
                publisher.read()?;
            }
            Ok(published().is_none())
        };
        self.queue_of(Job::Publish).exclusively(self.patience, delete)?.unwrap_or(Err(Error::Busy))
    }
}

impl Publisher<'_> {
    /// Returns the board's commit, and what became of it. The operations go on the clone's ref too, in case it loses.
    pub(super) fn push(
        &self,
        board: &Board,
        parent: Option<&CommitId>,
        base: Option<&CommitId>,
    ) -> Result<(CommitId, Pushed)> {
        let document = match board.encode() {
            Ok(document) => document,
            Err(cause) => return Ok((CommitId::default(), Pushed::Denied(cause.to_string()))),
        };
        let remotes = self.remotes;
        let board = self.transport.board_update(&self.store.write(&document, parent)?, base);
        let (has_ref, is_unproven) = (remotes.writes_clone_ref(), self.is_unproven(base)?);
        let (listed, list) = remotes.update_ledger(|ledger, terms| {
            ledger.pushed = Some(terms.now);
            let may_list = has_ref && !is_unproven && ledger.unwritable.is_none();
            let listed = if may_list { ledger.publish(&remotes.clone, terms.now) } else { Vec::new() };
            (listed, ledger.waiting().filter(|_| !ledger.is_withdrawing()).map(|list| list.encode()))
        })?;
        let own = if has_ref && !is_unproven { self.own_update(list)? } else { None };
        let Some(own) = own else { return self.send([&board]).map(|[pushed]| (board.commit, pushed)) };
        let [mut pushed, carried] = self.send([&board, &own])?;
        if !matches!(carried, Pushed::Landed | Pushed::Uncertain(_)) {
            remotes.update_ledger(|ledger, _| ledger.unpublish(&listed))?;
        }
        if is_refusal(&pushed) && is_refusal(&carried) {
            // A host's hook refuses all refs of a push together.
            [pushed] = self.send([&board])?;
        }
        if carried == Pushed::Landed || matches!(pushed, Pushed::Landed | Pushed::Outraced) {
            self.note_own(&own, &carried)?;
        }
        Ok((board.commit, pushed))
    }

    /// Whether pushes go to another URL, which has yet to show that it is the repository that is fetched.
    pub(super) fn is_unproven(&self, base: Option<&CommitId>) -> Result<bool> {
        Ok(self.transport.has_push_url && (base.is_none() || !self.remotes.ledger()?.has_written()))
    }

    fn send<const N: usize>(&self, updates: [&Update; N]) -> Result<[Pushed; N]> {
        let began = Instant::now();
        let fates = self.transport.push_each(&self.store, updates)?;
        if fates.iter().any(|fate| matches!(fate, Pushed::Landed | Pushed::Outraced)) {
            self.remotes.note_answer(began);
        }
        Ok(fates)
    }

    /// For when the board needs no write. Returns whether more can be published.
    pub(super) fn push_footprints(&self) -> Result<bool> {
        let Some(own) =
            self.remotes.has_new_footprints().then(|| self.own_update(None)).transpose()?.flatten()
        else {
            return Ok(true);
        };
        self.remotes.update_ledger(|ledger, terms| ledger.pushed = Some(terms.now))?;
        let carried = match self.send([&own])? {
            // Nobody else writes to it.
            [Pushed::Outraced] => Pushed::RefusedRef("this clone's is locked".to_owned()),
            [carried] => carried,
        };
        self.note_own(&own, &carried)?;
        match carried {
            Pushed::Landed => self.delete_idle_refs().map(|()| true),
            Pushed::Uncertain(cause) => Err(Error::Other(format!("cannot push to {}: {cause}", self.remote))),
            _ => Ok(true),
        }
    }

    /// In a push of their own, since a host that forbids deleting may refuse all that comes with it.
    pub(super) fn delete_idle_refs(&self) -> Result<()> {
        match self.remotes.take_idle_clone_refs()? {
            idle if idle.is_empty() => Ok(()),
            idle => self.transport.delete(&self.store, &idle),
        }
    }

    /// `None` if the clone's ref needs no change. A list that is decided may stay there.
    fn own_update(&self, list: Option<Vec<u8>>) -> Result<Option<Update>> {
        let remotes = self.remotes;
        let published = remotes.clone_index().refs.remove(remotes.clone.as_str()).map(|own| own.commit);
        let listed =
            published.and_then(|commit| self.store.file(&commit, OPERATIONS, limits::DOCUMENT_BYTES).ok()?);
        // An earlier release's list shows more than it may.
        let may_stay = listed.as_ref().is_none_or(|listed| Waiting::decode(listed, &remotes.clone).is_some());
        if !remotes.has_new_footprints() && (list.is_none() && may_stay || list == listed) {
            return Ok(None);
        }
        let files = [(FOOTPRINTS, remotes.own_footprints()), (OPERATIONS, list)];
        let files: Vec<(&str, &[u8])> =
            files.iter().filter_map(|(name, content)| Some((*name, content.as_deref()?))).collect();
        Ok(Some(Update::of_clone(&remotes.clone, &self.store.commit(&files, None)?)))
    }

    fn note_own(&self, own: &Update, carried: &Pushed) -> Result<()> {
        let cause = match carried {
            Pushed::Landed => return self.remotes.note_clone_ref(&self.store, &own.commit),
            Pushed::Outraced | Pushed::Uncertain(_) => return Ok(()),
            Pushed::RefusedRef(cause) | Pushed::Denied(cause) => cause,
            Pushed::NeedsParent => "it allows no forced update",
            Pushed::OtherFormat => "it has another hash format",
        };
        self.remotes.note_clone_ref_refused(format!("{} refuses {CLONE_REFS}*: {cause}", self.remote))
    }
}

fn is_refusal(pushed: &Pushed) -> bool {
    matches!(pushed, Pushed::RefusedRef(_) | Pushed::Denied(_) | Pushed::NeedsParent)
}
