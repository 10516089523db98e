//! The ledger's file. It may hold the only copy of an unpublished claim, so it is written twice.

use super::mailbox::Delivery;
use crate::domain::BranchName;
use crate::domain::board::earlier::OldLedger;
use crate::domain::board::ledger::Ledger;
use crate::domain::board::{Board, Terms};
use crate::domain::facts::source::Authority;
use crate::host::remote::{Remotes, STATE_PATIENCE};
use crate::host::state::Stored;
use crate::host::{Error, Result, clock, identity};

impl Stored for Ledger {
    const VERSION: u32 = 3;
}

impl Remotes<'_> {
    /// A private board has files of its own, so that nothing on it ever moves to the project's.
    pub(super) fn ledger_key(&self) -> String {
        if self.is_private && self.trunk != Authority::Local {
            format!("private-{}", self.clone)
        } else {
            self.clone.to_string()
        }
    }

    pub(super) fn ledger_file(&self) -> String {
        format!("board-{}.json", self.ledger_key())
    }

    fn ledger_copy(&self) -> String {
        format!("board-{}.copy", self.ledger_key())
    }

    pub fn terms(&self, ledger: &Ledger) -> Terms {
        Terms {
            corrections: ledger.corrections.clone(),
            spelling: self.spelling,
            ..Terms::new(&self.board_policy, clock::now())
        }
    }

    fn read_ledger(&self, file: &str) -> Option<Ledger> {
        let state = &self.repo.state;
        state.read(file).or_else(|| state.read_earlier::<OldLedger>(file, 1..=2)?.convert().ok())
    }

    /// Queues the withdrawal of what this clone's entries may no longer show, if an earlier release wrote them.
    fn screen(&self, ledger: &mut Ledger) {
        if ledger.needs_screening(&self.clone) {
            let setting = |branch: Option<&BranchName>| self.publish_setting(branch);
            ledger.withdraw_earlier(&self.clone, &identity::secret(self.repo), &setting, &self.terms(ledger));
        }
    }

    pub fn ledger(&self) -> Result<Ledger> {
        let (state, file) = (&self.repo.state, self.ledger_file());
        let mut ledger: Ledger = match self.read_ledger(&file) {
            Some(ledger) => ledger,
            None if state.is_newer::<Ledger>(&file) => {
                return Err(Error::UnreadableBoard(format!(
                    "a newer majordomus wrote {}; upgrade this one",
                    state.path(file).display()
                )));
            }
            None => self.read_ledger(&self.ledger_copy()).unwrap_or_default(),
        };
        let target = match &self.board {
            Some(Authority::Remote(name)) => format!("{name} {}", self.board_policy.reference),
            Some(Authority::Local) => String::new(),
            _ => ledger.target.clone(),
        };
        ledger.retarget(&target, &self.clone, &self.terms(&ledger));
        self.screen(&mut ledger);
        ledger.contact.access = identity::access();
        if ledger.unwritable_under.as_ref().is_some_and(|access| *access != ledger.contact.access.id) {
            ledger.unwritable = None;
            ledger.unwritable_under = None;
        }
        Ok(ledger)
    }

    /// The board that this clone kept to itself until the project had a policy.
    pub fn earlier_private_board(&self) -> Option<Board> {
        let mut earlier = self.clone();
        earlier.is_private = true;
        let file = earlier.ledger_file();
        if file == self.ledger_file() { None } else { Some(self.read_ledger(&file)?.known) }
    }

    /// Whether there was a ledger, and neither copy can be read.
    pub fn ledger_is_damaged(&self) -> bool {
        let (state, files) = (&self.repo.state, [self.ledger_file(), self.ledger_copy()]);
        state.path(&files[0]).exists() && files.iter().all(|file| self.read_ledger(file).is_none())
    }

    pub fn update_ledger<R>(&self, change: impl FnOnce(&mut Ledger, &Terms) -> R) -> Result<R> {
        self.repo.state.exclusively(STATE_PATIENCE, || self.update_ledger_locked(change))
    }

    /// For a caller that holds the state lock. Also takes in what callers have handed in, and delivers outcomes.
    pub(crate) fn update_ledger_locked<R>(&self, change: impl FnOnce(&mut Ledger, &Terms) -> R) -> Result<R> {
        let mut ledger = self.ledger()?;
        let (terms, before, handed_in) = (self.terms(&ledger), ledger.clone(), self.handed_in());
        for submission in self.read_handed_in(&handed_in, &ledger) {
            ledger.submit(submission, &terms);
        }
        let result = change(&mut ledger, &terms);
        self.screen(&mut ledger);
        let outcomes =
            ledger.collect_awaited().into_iter().map(|(id, outcome)| (id, Delivery(Some(outcome))));
        let stranded = ledger.queue.iter().filter(|op| !op.provisional && ledger.setbacks != before.setbacks);
        let deliveries = outcomes.chain(stranded.map(|op| (op.id.clone(), Delivery(None)))).collect();
        if ledger != before {
            self.repo.state.write(self.ledger_file(), &ledger)?;
            if (&ledger.queue, &ledger.known, &ledger.details, ledger.waiting())
                != (&before.queue, &before.known, &before.details, before.waiting())
            {
                // The first copy is in place, so the change has been made.
                let _ = self.repo.state.write(self.ledger_copy(), &ledger);
            }
        }
        self.clear_handed_in(&handed_in);
        self.deliver(deliveries);
        Ok(result)
    }
}
