//! When the remote is left alone: while its host is overloaded, and where the user wants no contact unasked.

use super::Remotes;
use crate::domain::board::backoff::{Backoff, Overload};
use crate::host::clock;
use crate::host::state::Stored;

const FILE: &str = "backoff.json";

impl Stored for Backoff {
    const VERSION: u32 = 1;
}

impl Remotes<'_> {
    fn backoff(&self) -> Backoff {
        self.repo.state.read(FILE).unwrap_or_default()
    }

    pub fn may_contact(&self) -> bool {
        self.is_contact_wanted() && !self.backoff().is_on(clock::now())
    }

    /// Whether the user's setting allows this process to reach the remote.
    pub fn is_contact_wanted(&self) -> bool {
        self.is_attended || self.allows_background
    }

    /// Has the whole clone back off if git's words for a failure show an overload. Returns whether they do.
    pub(crate) fn note_failure(&self, said: &str) -> bool {
        let is_overload = Overload::in_words(said).is_some();
        if is_overload {
            // If this is not stored, the next command merely asks once more.
            let _ = self.repo.state.write(FILE, &self.backoff().after_overload(clock::now()));
        }
        is_overload
    }
}
