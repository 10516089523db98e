//! One push: the board, this clone's own ref, or both.

use super::clones::FOOTPRINTS;
use super::publisher::Publisher;
use super::transport::Update;
use crate::domain::Oid;
use crate::domain::board::Board;
use crate::domain::board::push::Pushed;
use crate::domain::facts::listing::CLONE_REFS;
use crate::host::Result;

impl Publisher<'_> {
    /// Returns the board's commit, and what became of it.
    pub(super) fn push(
        &self,
        board: &Board,
        parent: Option<&str>,
        base: Option<&str>,
    ) -> Result<(Oid, Pushed)> {
        let document = match board.encode() {
            Ok(document) => document,
            Err(cause) => return Ok((Oid::new(), Pushed::Denied(cause.to_string()))),
        };
        let (store, transport) = (&self.store, &self.transport);
        let board = transport.board_update(&store.write(&document, parent)?, base);
        self.note_push()?;
        let Some(own) = self.own_update()? else {
            let [pushed] = transport.push_each(store, [&board])?;
            return Ok((board.commit, pushed));
        };
        let [mut pushed, carried] = transport.push_each(store, [&board, &own])?;
        if is_refusal(&pushed) && is_refusal(&carried) {
            // A host's hook refuses all refs of a push together.
            [pushed] = transport.push_each(store, [&board])?;
        }
        if carried == Pushed::Landed || matches!(pushed, Pushed::Landed | Pushed::Outraced) {
            self.note_own(&own, &carried)?;
        }
        Ok((board.commit, pushed))
    }

    /// For when the board needs no write. Returns whether more can be published.
    pub(super) fn push_footprints(&self) -> Result<bool> {
        let Some(own) = self.own_update()? else { return Ok(true) };
        self.note_push()?;
        let carried = match self.transport.push_each(&self.store, [&own])? {
            // Nobody else writes to it.
            [Pushed::Outraced] => Pushed::RefusedRef("this clone's is locked".to_owned()),
            [carried] => carried,
        };
        self.note_own(&own, &carried)?;
        match carried {
            Pushed::Landed => self.delete_idle_refs().map(|()| true),
            Pushed::Uncertain(cause) => {
                Err(crate::host::Error::Other(format!("cannot push to {}: {cause}", self.remote)))
            }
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

    fn note_push(&self) -> Result<()> {
        self.remotes.update_ledger(|ledger, terms| ledger.pushed = Some(terms.now))
    }

    fn own_update(&self) -> Result<Option<Update>> {
        let remotes = self.remotes;
        if !remotes.has_new_footprints() {
            return Ok(None);
        }
        let footprints = remotes.own_footprints();
        let files: Vec<(&str, &[u8])> =
            footprints.iter().map(|document| (FOOTPRINTS, &document[..])).collect();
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
