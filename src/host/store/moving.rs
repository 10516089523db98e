//! Closes the address that the board has left, so that nobody goes on writing a second board there.

use std::time::Instant;

use super::publisher::{Publisher, fetch};
use super::transport::Transport;
use crate::domain::board::Board;
use crate::domain::board::address::{Address, Agreed, Seal};
use crate::domain::board::document::Unreadable;
use crate::domain::board::push::Pushed;
use crate::host::{Error, Result};

impl Publisher<'_> {
    /// Returns the board as it was last there.
    pub(super) fn seal(&mut self, old: &Address) -> Result<Board> {
        let remotes = self.remotes;
        let source = remotes.source_of(old.remote.as_deref())?;

        let is_same =
            source.remote() == remotes.board_remote() && old.reference == remotes.board_policy.reference;
        let Some((remote, trunk)) = source.remote().zip(remotes.named_by.clone()).filter(|_| !is_same) else {
            return Ok(Board::default());
        };
        let transport = Transport::new(remotes.repo, remote, &old.reference, &self.store, self.deadline)?;
        for _ in 0..20 {
            let (base, board) = match fetch(&transport, &mut self.store, false, remote) {
                Ok((_, Err(Unreadable::Moved(seal)))) => return Ok(seal.board),
                Ok((base, Ok(board))) => (base, board),
                // A host that is gone for good may be the very reason for the move.
                Err(fault) if Some(remote) == remotes.board_remote() => return Err(fault),
                _ => return Ok(Board::default()),
            };
            let seal =
                Seal { moved_to: Agreed::of(&remotes.board_policy).address, trunk: trunk.clone(), board };
            let Ok(document) = seal.encode() else { return Ok(seal.board) };
            let commit = self.store.write(&document, base.as_ref())?;
            match transport.push(&self.store, &commit, base.as_ref())? {
                Pushed::Outraced | Pushed::Uncertain(_) if Instant::now() >= self.deadline => break,
                Pushed::Outraced | Pushed::Uncertain(_) => {}
                // Sealed, or not for us to write to.
                _ => return Ok(seal.board),
            }
        }
        Err(Error::Other(format!("the board is moving from {old}, which could not be closed yet")))
    }
}
