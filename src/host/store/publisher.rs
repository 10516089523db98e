//! Brings the ledger and the remote's ref together.

use std::time::{Duration, Instant};

use super::objects::Store;
use super::transport::{Fetched, Transport};
use crate::domain::CommitId;
use crate::domain::board::Board;
use crate::domain::board::backoff::Overload;
use crate::domain::board::document::Unreadable;
use crate::domain::board::ledger::Draft;
use crate::domain::board::push::Pushed;
use crate::host::remote::Remotes;
use crate::host::{Error, Result, files, identity};

/// Tries after which a fault that is no race counts as lasting.
const TRIES: u32 = 3;
/// Lost races in a row, with the ref never moving, after which it must be locked.
const FUTILE: u32 = 6;

/// The line that mends a host's refusal of the ref.
const USE_A_BRANCH: &str =
    "to keep it on a branch, set ref = \"refs/heads/majordomus-board\" under [board] in policy.toml";

const ELSEWHERE: &str = "its push URL leads to another repository than the one that is fetched, such as a fork; give that a remote of its own";

pub(super) struct Publisher<'a> {
    pub(super) remotes: &'a Remotes<'a>,
    pub(super) remote: &'a str,
    pub(super) store: Store,
    pub(super) transport: Transport<'a>,
    pub(super) deadline: Instant,
}

impl<'a> Publisher<'a> {
    pub(super) fn new(remotes: &'a Remotes<'a>, remote: &'a str, deadline: Instant) -> Result<Self> {
        let ours = remotes.repo.config()?.get("extensions.objectformat") == Some("sha256");
        let is_sha256 = remotes.ledger()?.commit.map_or(ours, |commit| commit.len() == 64);
        let config = remotes.repo.cached_config()?;
        let author = (config.user.clone(), config.email.clone());
        let store = Store::open(remotes.repo.state.path("store"), is_sha256, author)?;
        let mut transport =
            Transport::new(remotes.repo, remote, &remotes.board_policy.reference, &store, deadline)?;
        transport.with_clones = remotes.reads_clone_refs();
        Ok(Self { remotes, remote, store, transport, deadline })
    }

    /// Returns whether what is queued now can be published.
    pub(super) fn run(mut self, must_read: bool, may_write: bool) -> Result<bool> {
        let outcome = if may_write { self.drain(must_read) } else { self.read().map(|()| false) };
        let commit = self.remotes.refreshed()?.ledger()?.commit;
        if self.store.keep_only(commit.as_ref()).is_err() {
            self.store.reset(self.store.is_sha256)?;
        }
        files::adopt_all(&self.store.path);
        outcome
    }

    fn drain(&mut self, mut must_read: bool) -> Result<bool> {
        let remotes = self.remotes;
        let (mut losses, mut unmoved, mut last_base, mut round_trip) = (0, 0, None, Duration::ZERO);
        let mut last_loss: Option<(Instant, Duration)> = None;
        let mut is_new_batch = true;
        while Instant::now() < self.deadline {
            // After a wait the board has probably moved, and a read is cheaper for the host than a push that loses.
            must_read |= std::mem::take(&mut is_new_batch) && remotes.gather()?;
            let began = Instant::now();
            let mut read_after = remotes.handed_in();
            if must_read {
                let before = remotes.ledger()?;
                read_after.extend(before.queue.iter().map(|op| op.id.clone()));
                self.read()?;
                // Another clone has decided for us.
                if last_loss.is_some() && before.waiting().is_some() && remotes.ledger()?.waiting().is_none()
                {
                    (must_read, last_loss, is_new_batch) = (false, None, true);
                    continue;
                }
            }
            let lists = remotes.clone_lists(&self.store);
            if let Some((lost, took)) = last_loss {
                // What nobody waits for has spent its share of the budget, and the next winner takes it along.
                if remotes.update_ledger(|ledger, _| {
                    ledger.waiting().is_some() && remotes.push_due_in(ledger) != Some(Duration::ZERO)
                })? {
                    return Ok(true);
                }
                let place = remotes
                    .update_ledger(|ledger, terms| ledger.place_in_line(&remotes.clone, &lists, terms))?;
                // Those before us get time to push and be read, unless they have gone.
                if lost.elapsed() < (took + began.elapsed()) * 2 * place.min(3) as u32 {
                    // They have read while we did, and the next read overlaps the rest of their push.
                    self.pause(took.mul_f64(0.25 + fastrand::f64() / 2.0));
                    continue;
                }
            }
            let batch = identity::unique();
            let (draft, base, is_linear) = remotes.update_ledger(|ledger, terms| {
                let is_fresh = must_read && ledger.queue.iter().all(|op| read_after.contains(&op.id));
                (
                    ledger.draft(&remotes.clone, &batch, is_fresh, &lists, terms),
                    ledger.commit.clone(),
                    ledger.linear,
                )
            })?;
            let parent = base.as_ref().filter(|_| is_linear);
            let board = match draft {
                Draft::Idle if remotes.has_new_footprints() && self.is_unproven(base.as_ref())? => {
                    remotes.update_ledger(|ledger, terms| ledger.probe(&remotes.clone, terms.now))?;
                    continue;
                }
                Draft::Idle => return self.push_footprints(),
                Draft::Push(board) if parent.is_none_or(|parent| self.store.has(parent)) => *board,
                _ => {
                    remotes.update_ledger(|ledger, _| ledger.withdraw(&batch))?;
                    must_read = true;
                    continue;
                }
            };
            let sent = Instant::now();
            let (commit, mut pushed) = self.push(&board, parent, base.as_ref())?;
            last_loss = (pushed == Pushed::Outraced).then(|| (Instant::now(), sent.elapsed()));
            if pushed == Pushed::Landed && self.is_unproven(base.as_ref())? && !self.shows(&batch)? {
                // It does not belong there.
                self.transport.push(&self.store, base.as_ref().unwrap_or_default(), Some(&commit))?;
                pushed = Pushed::Denied(ELSEWHERE.to_owned());
            }
            if !matches!(pushed, Pushed::Landed | Pushed::Uncertain(_)) {
                remotes.update_ledger(|ledger, _| ledger.withdraw(&batch))?;
            }
            unmoved = if last_base.replace(base.clone()).as_ref() == Some(&base) { unmoved + 1 } else { 1 };
            must_read = true;
            let place = format!("{} on {}", remotes.board_policy.reference, self.remote);
            match pushed {
                Pushed::Landed => {
                    remotes.update_ledger(|ledger, terms| {
                        ledger.confirm(board, Some(commit), &remotes.clone, terms)
                    })?;
                    remotes.note_refusal(false)?;
                    (must_read, losses, is_new_batch) = (false, 0, true);
                    if remotes.update_ledger(|ledger, _| remotes.push_due_in(ledger))? == Some(Duration::ZERO)
                    {
                        continue;
                    }
                    return self.delete_idle_refs().map(|()| true);
                }
                Pushed::NeedsParent if !is_linear => {
                    remotes.update_ledger(|ledger, _| ledger.linear = true)?
                }
                Pushed::OtherFormat if unmoved < TRIES => self.store.reset(!self.store.is_sha256)?,
                // A host may word a lost race in any way, so a refusal counts only if the ref has not moved.
                Pushed::NeedsParent | Pushed::RefusedRef(_) if unmoved == 1 => {}
                Pushed::NeedsParent | Pushed::OtherFormat => {
                    return self.give_up(format!("the host refuses to update {place}"));
                }
                // The checkout's own policy may name a ref that the host allows.
                Pushed::RefusedRef(_) if remotes.note_refusal(true)? => return Ok(true),
                Pushed::RefusedRef(cause) if remotes.board_policy.reference.starts_with("refs/heads/") => {
                    return self.give_up(format!("the host refuses {place}: {cause}; set another ref or remote under [board] in policy.toml"));
                }
                Pushed::RefusedRef(cause) => {
                    return self.give_up(format!("the host refuses {place}: {cause}; {USE_A_BRANCH}"));
                }
                Pushed::Denied(cause) => {
                    return self.give_up(format!("cannot push to {}: {cause}", self.remote));
                }
                Pushed::Outraced if unmoved >= TRIES && self.transport.has_push_url => {
                    return self.give_up(format!("cannot push to {}: {ELSEWHERE}", self.remote));
                }
                Pushed::Outraced if unmoved >= FUTILE => {
                    return self.give_up(format!("{place} cannot be updated; is it locked?"));
                }
                // One server error may be chance.
                Pushed::Uncertain(cause)
                    if (unmoved > 1 || Overload::in_words(&cause) == Some(Overload::TooManyRequests))
                        && remotes.note_failure(&cause) =>
                {
                    return Ok(false);
                }
                // The remote answers, so callers are not told that it is absent: they run out of time.
                Pushed::Uncertain(_) if unmoved >= 4 * TRIES => return Ok(false),
                // The next winner decides for us, or the lists say who goes first.
                Pushed::Outraced if unmoved == 1 && remotes.ledger()?.waiting().is_some() => {}
                // This was the first write of all, and the next push can list our operations.
                Pushed::Outraced if unmoved == 1 && base.is_none() && remotes.writes_clone_ref() => {}
                Pushed::Outraced | Pushed::Uncertain(_) => {
                    losses += 1;
                    round_trip = if losses <= 2 { began.elapsed() } else { round_trip.min(began.elapsed()) };
                    self.pause(back_off(round_trip, losses, unmoved));
                }
            }
        }
        Ok(false)
    }

    fn pause(&self, pause: Duration) {
        std::thread::sleep(pause.min(self.deadline.saturating_duration_since(Instant::now())));
    }

    fn give_up(&self, reason: String) -> Result<bool> {
        self.remotes.update_ledger(|ledger, _| {
            let access = &ledger.contact.access;
            ledger.unwritable_under = access.has_own_settings.then(|| access.id.clone());
            ledger.unwritable = Some(reason);
            ledger.setbacks += 1;
            false
        })
    }

    pub(super) fn read(&mut self) -> Result<()> {
        let remotes = self.remotes;
        let observation = remotes.observation();
        let is_trunk = |trunk: &crate::domain::facts::Trunk| {
            format!("refs/heads/{}", trunk.branch) == remotes.board_policy.reference
        };
        if remotes.trunk.remote() == Some(self.remote) && observation.trunk.as_ref().is_some_and(is_trunk) {
            return Err(Error::Other("board.ref names the trunk itself".to_owned()));
        }
        let began = Instant::now();
        let fetched = fetch(&self.transport, &mut self.store, observation.crowded, self.remote)?;
        remotes.note_answer(began);
        let (commit, board) = match fetched {
            (commit, Ok(board)) => (commit, board),
            (commit, Err(Unreadable::Moved(seal))) if remotes.has_moved_back(&seal) => {
                (commit, Board::default())
            }
            (_, Err(unreadable)) => return Err(self.unreadable(&unreadable)),
        };
        if self.transport.with_clones {
            remotes.index_clone_refs(&self.store)?;
        }
        // Nobody may see the new board without the entries of the old.
        let mut ledger = remotes.ledger()?;
        ledger.known.moved_from.clone_from(&board.moved_from);
        let mut earlier = Vec::new();
        while let Some(address) = remotes.unadopted(&ledger) {
            let old = self.seal(&address)?;
            ledger.adopt(address.clone(), old.clone(), &remotes.clone, jiff::Timestamp::MIN);
            earlier.push((address, old));
        }
        remotes.update_ledger(|ledger, terms| {
            ledger.receive(board, commit, &remotes.clone, terms);
            earlier
                .into_iter()
                .for_each(|(address, old)| ledger.adopt(address, old, &remotes.clone, terms.now));
        })
    }

    /// Whether the push of `batch` shows where the board is fetched from. A replica gets a moment to catch up.
    fn shows(&mut self, batch: &str) -> Result<bool> {
        for pause in [0, 300] {
            std::thread::sleep(Duration::from_millis(pause));
            let board = fetch(&self.transport, &mut self.store, false, self.remote)?.1.unwrap_or_default();
            if board.clones.get(&self.remotes.clone).is_some_and(|mark| mark.batch == batch) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn unreadable(&self, cause: &Unreadable) -> Error {
        let reference = &self.remotes.board_policy.reference;
        match cause {
            // The queue follows the board as soon as the trunk's policy has been fetched.
            Unreadable::Moved(_) => Error::Other(cause.to_string()),
            Unreadable::Newer(_) => Error::UnreadableBoard(cause.to_string()),
            _ if reference.starts_with("refs/heads/") => {
                Error::UnreadableBoard(format!("{cause}; check board.ref in policy.toml"))
            }
            _ => Error::UnreadableBoard(format!(
                "{cause}; after `git push {} :{reference}` each clone publishes its entries again",
                self.remote
            )),
        }
    }
}

/// The commit that the ref holds, and the board in it. An absent ref holds an empty one.
pub(super) fn fetch(
    transport: &Transport,
    store: &mut Store,
    is_crowded: bool,
    remote: &str,
) -> Result<(Option<CommitId>, std::result::Result<Board, Unreadable>)> {
    let mut tries = 0;
    loop {
        tries += 1;
        let (cause, is_sha256) = match transport.fetch(store, is_crowded)? {
            Fetched::Absent => return Ok((None, Ok(Board::default()))),
            Fetched::Present => match store.read() {
                Ok((commit, board)) => return Ok((Some(commit), board)),
                Err(error) => (error.to_string(), store.is_sha256),
            },
            Fetched::OtherFormat(cause) => (cause, !store.is_sha256),
            Fetched::Failed(cause) => (cause, store.is_sha256),
        };
        if tries >= TRIES || Overload::in_words(&cause).is_some() || Instant::now() >= transport.deadline {
            return Err(Error::Other(format!("cannot ask {remote}: {cause}")));
        }
        // The fault may be in the store, which costs nothing to make again.
        store.reset(is_sha256)?;
    }
}

/// A random pause, scaled to the round trip that was just measured, so that racers spread out.
fn back_off(round_trip: Duration, losses: u32, unmoved: u32) -> Duration {
    // Each lost race means that one rival has left, so the pause shrinks. Only a fault makes it grow.
    let spread =
        round_trip.max(Duration::from_millis(20)) * (if losses < 4 { 2 } else { 1 } + 2 * (unmoved - 1));
    spread.mul_f64(fastrand::f64())
}
