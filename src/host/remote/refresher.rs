//! The refresher's side: one round asks the remote once, for every request that was there when it began.

use std::time::{Duration, Instant, SystemTime};

use super::{Observation, Remotes, STATE_PATIENCE};
use crate::domain::BranchName;
use crate::domain::board::push::is_outage;
use crate::domain::board::recorded::RemoteRefs;
use crate::domain::facts::Trunk;
use crate::domain::facts::listing::Listing;
use crate::domain::time::{self, DAY, HOUR};
use crate::host::git::cause;
use crate::host::git::mirror::Mirror;
use crate::host::jobs::Served;
use crate::host::process::{Exit, Output};
use crate::host::store::ListedBoard;
use crate::host::{Result, clock, files};

/// With more foreign refs than this, only branches and tags are listed, and the rest once an hour.
const CROWD: usize = 2000;

/// Why a round has no answer, and whether the remote was silent to the end.
pub(super) struct RefreshError {
    reason: String,
    timed_out: bool,
}

/// Asks the remote, and fetches the commits of the `wanted` branches too.
pub fn round(remotes: &Remotes, wanted: &[BranchName]) -> Result<Served> {
    let deadline = Instant::now() + remotes.patience;
    let outcome = match remotes.trunk.remote() {
        Some(remote) => Round { remotes, remote, deadline, known: remotes.observation() }.run(wanted),
        None => remotes.sync_board(ListedBoard::Unasked, deadline).map(|()| false),
    };
    // Whoever came during a silence has shared it, and gains nothing from a second one.
    if matches!(outcome, Ok(true)) || Instant::now() >= deadline {
        return Ok(Served::All);
    }
    outcome.map(|_| Served::Given)
}

pub(super) struct Round<'a> {
    pub remotes: &'a Remotes<'a>,
    pub remote: &'a str,
    pub deadline: Instant,
    known: Observation,
}

impl Round<'_> {
    /// Returns whether the remote was silent to the end.
    fn run(&self, wanted: &[BranchName]) -> Result<bool> {
        let remotes = self.remotes;
        let is_recent = self.known.listed_whole.is_some_and(|at| time::since(clock::now(), at) < HOUR);
        let is_narrow = self.known.crowded && is_recent && self.known.contact.failure().is_none();
        let board_is_listed = remotes.board_remote() == Some(self.remote) && !is_narrow;
        let board_answers = remotes.ledger().map_or(0, |ledger| ledger.contact.answers);
        let (timed_out, sight) = std::thread::scope(|scope| {
            // The trunk says where the board is, so nothing is written there before the trunk is known.
            let read = |sight| scope.spawn(|| remotes.read_board(sight, self.deadline));
            let mut board = (!board_is_listed).then(|| read(ListedBoard::Unasked));
            let asked = Instant::now();
            let listing = self.list(is_narrow).inspect(|_| remotes.note_answer(asked));
            let round_trip = asked.elapsed();
            match &listing {
                Ok(listing) if board_is_listed => {
                    board = Some(read(ListedBoard::At(listing.board.clone(), Some(listing.clones.clone()))))
                }
                Err(failure) if board_is_listed => remotes.update_ledger(|ledger, terms| {
                    if ledger.contact.answers == board_answers {
                        ledger.contact.fail(failure.reason.clone(), terms.now);
                    }
                })?,
                _ => {}
            }
            let (began, earlier) = (SystemTime::now(), remotes.refs()?);
            let outcome = listing.and_then(|listing| Ok((self.fetch(&listing, wanted)?, listing)));
            let timed_out = outcome.as_ref().is_err_and(|failure| failure.timed_out);
            let has_answered = outcome.is_ok();
            self.record(outcome, is_narrow, round_trip)?;
            board.and_then(|thread| thread.join().ok()).transpose()?;
            if has_answered {
                self.follow_work(&earlier)?;
            }
            files::adopt(&remotes.repo.common_dir, began);
            let ledger = remotes.ledger()?;
            Ok::<_, crate::host::Error>((
                timed_out,
                ledger.contact.failure().is_none().then_some(ledger.commit),
            ))
        })?;
        match (remotes.refreshed()?, sight) {
            (moved, _) if (&moved.route, &moved.earlier) != (&remotes.route, &remotes.earlier) => {
                moved.sync_board(ListedBoard::Unasked, self.deadline)?
            }
            (remotes, Some(commit)) => remotes.sync_board(ListedBoard::At(commit, None), self.deadline)?,
            (_, None) => {}
        }
        Ok(timed_out)
    }

    pub(super) fn list(&self, is_narrow: bool) -> std::result::Result<Listing, RefreshError> {
        let remotes = self.remotes;
        let trace = remotes.contact_trace();
        let _ = files::replace(&trace, b"");
        let git = remotes
            .repo
            .git([""; 0])
            .over_network(remotes.patience / 2)
            .env("GIT_TRACE2_EVENT", &trace)
            .env("GIT_TRACE2_EVENT_NESTING", "9");
        let scope: &[&str] = if is_narrow { &["--heads", "--tags"] } else { &["--symref"] };
        let output = self.answer(git.arg("ls-remote").args(scope).args(["--", self.remote]).output());
        // The trace holds the remote's URL, so only the fact that it spoke is kept.
        let _ = files::replace(&trace, if output.is_ok() { b"negotiated-version" } else { b"" });
        let board_ref =
            (remotes.board_remote() == Some(self.remote)).then_some(remotes.board_policy.reference.as_str());
        let mut listing = Listing::parse(&output?, board_ref);
        if is_narrow {
            listing.default_branch = self.known.trunk.as_ref().map(|trunk| trunk.branch.clone());
            if listing.default_branch.as_ref().is_none_or(|branch| !listing.refs.heads.contains_key(branch)) {
                return self.list(false);
            }
        }
        Ok(listing)
    }

    fn answer(&self, output: Result<Output>) -> std::result::Result<String, RefreshError> {
        let failure = |cause: String, timed_out| RefreshError {
            reason: format!("cannot ask {}: {cause}", self.remote),
            timed_out,
        };
        match output {
            Ok(output) if output.succeeded() => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
            Ok(output) => {
                self.remotes.note_failure(&cause(&output));
                Err(failure(cause(&output), output.exit == Exit::TimedOut))
            }
            Err(error) => Err(failure(error.to_string(), false)),
        }
    }

    /// Brings in the commits of the trunk and of the wanted branches, unless they are here already.
    fn fetch(&self, listing: &Listing, wanted: &[BranchName]) -> std::result::Result<Trunk, RefreshError> {
        let (remotes, repo) = (self.remotes, self.remotes.repo);
        let local = |reason: String| RefreshError { reason, timed_out: false };
        let mut trunk = listing.trunk(self.remote, remotes.named_branch.as_deref()).map_err(local)?;
        let mirror = Mirror::open(repo).map_err(|fault| local(fault.to_string()))?;
        mirror.mend(self.remote, &trunk.branch).map_err(|fault| local(fault.to_string()))?;
        let fetch = |refs: &[String]| self.answer(mirror.fetch(self.remote, refs, false, self.time_left()));
        let asked =
            listing.refs.heads.iter().filter(|(name, _)| wanted.contains(name) && **name != trunk.branch);
        let branches: Vec<String> = asked
            .filter(|(_, tip)| !mirror.has_history_of(tip))
            .map(|(name, _)| format!("refs/heads/{name}"))
            .collect();
        let name = format!("refs/heads/{}", trunk.branch);
        if let Some(tip) = trunk.tip.as_ref().filter(|tip| mirror.kept(&name).as_ref() != Some(tip)) {
            if !(mirror.has_history_of(tip) && mirror.keep([(name.as_str(), tip.as_str())])) {
                match fetch(std::slice::from_ref(&name)) {
                    // The fault may be the mirror's, which holds nothing that cannot be fetched again.
                    Err(failure)
                        if !failure.timed_out && !is_outage(&failure.reason) && mirror.rebuild().is_ok() =>
                    {
                        fetch(std::slice::from_ref(&name))?
                    }
                    outcome => outcome?,
                };
            }
            trunk.tip = Some(
                mirror
                    .kept(&name)
                    .ok_or_else(|| local(format!("{} could not be kept in this clone", trunk.label())))?,
            );
        }
        if !branches.is_empty() {
            // A branch may vanish at any moment, which must not cost everybody the trunk's answer.
            let _ = fetch(&branches);
        }
        Ok(trunk)
    }

    pub(super) fn time_left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    fn record(
        &self,
        outcome: std::result::Result<(Trunk, Listing), RefreshError>,
        is_narrow: bool,
        round_trip: Duration,
    ) -> Result<()> {
        let (remotes, state) = (self.remotes, &self.remotes.repo.state);
        let tip = outcome.as_ref().ok().and_then(|(trunk, _)| trunk.tip.as_ref());
        let policy = tip.and_then(|tip| remotes.read_trunk_policy(tip, self.known.policy.as_ref()));
        state.exclusively(STATE_PATIENCE, || {
            let (mut observation, now) = (remotes.observation(), clock::now());
            match outcome {
                Ok((trunk, listing)) => {
                    // What has vanished is known only once the board has been read.
                    let known = remotes.refs()?;
                    let mut refs = RemoteRefs { vanished: known.vanished.clone(), ..listing.refs };
                    if is_narrow {
                        refs.requests.clone_from(&known.requests);
                    }
                    remotes.note_first_listing(self.remote, &refs)?;
                    if refs != known {
                        state.write(remotes.refs_file(), &refs)?;
                    }
                    if !is_narrow {
                        (observation.crowded, observation.listed_whole) = (listing.others > CROWD, Some(now));
                    }
                    self.sweep();
                    observation.policy = policy.or(observation.policy);
                    (observation.trunk, observation.round_trip) = (Some(trunk), round_trip);
                    observation.contact.succeed(now);
                }
                // Another route has answered in the meantime.
                Err(_) if observation.contact.answers != self.known.contact.answers => return Ok(()),
                Err(failure) => observation.contact.fail(failure.reason, now),
            }
            observation.route = remotes.under(&observation)?.route;
            state.write(remotes.observation_file(), &observation)
        })
    }

    /// Removes what was kept for remotes that the clone has not used for a month, and drafts that a kill left.
    fn sweep(&self) {
        let state = &self.remotes.repo.state;
        let is_of_a_remote =
            |name: &str| ["trunk-", "refs-", "contact-"].iter().any(|kind| name.starts_with(kind));
        state.sweep("", 30 * DAY, |name| is_of_a_remote(name) && !name.contains(&self.remotes.key));
        state.sweep("", HOUR, |name| name.starts_with(".tmp"));
    }
}
