//! `await`: looks, judges, and sleeps until something may have changed.

mod branch;

mod look;
mod outcome;
mod request;
mod turn;

use std::time::{Duration, Instant};

pub use outcome::Awaited;
pub use request::Await;

use self::look::Lookout;
use crate::domain::awaiting::{Condition, State, Verdict, Wait};
use crate::host::cancel::Woken;
use crate::host::remote::Asker;
use crate::host::watch::Watch;
use crate::verbs::shared::workspace::Workspace;
use crate::verbs::{Call, Report, Surface, Verb};

/// How long a local verdict is held back for the remote's first answer, which may show a newer tip.
const GRACE: Duration = Duration::from_secs(1);
/// A burst of events is served by one look.
const BETWEEN_LOOKS: Duration = Duration::from_millis(20);
/// Where no event will come, looks are this far apart, or further if they would take a noticeable share of a core.
const BLIND_PAUSE: Duration = Duration::from_millis(500);
const REST_PER_LOOK: u32 = 250;

impl Verb for Await {
    const NAME: &'static str = "await";
    const INTERRUPTIBLE: bool = true;
    // A wait changes nothing of the user's.
    const SETTLES_UPDATE: bool = false;
    type Data = Awaited;

    fn run(self, call: &Call) -> anyhow::Result<Report<Awaited>> {
        let began = Instant::now();
        let workspace = &mut Workspace::remembered(call)?;
        let patience = self.patience(workspace)?;
        let (mut wait, handle) = match self.wait(workspace)? {
            Ok(wait) => wait,
            Err(refusal) => return Ok(outcome::refused(workspace, *refusal)),
        };
        let (policy, is_mcp) = (&workspace.policy, call.surface == Surface::Mcp);
        let first_answer = policy.trunk.fetch_timeout;
        let first_answer = if is_mcp { first_answer.min(policy.awaiting.mcp_timeout) } else { first_answer };
        let asker = (workspace.remotes.uses_network() && !call.offline).then(|| {
            let branch = wait.condition.branch().map(|branch| branch.name.clone());
            Asker::new(workspace.remotes.clone(), branch, first_answer, policy.awaiting.poll)
        });
        let verdict = std::thread::scope(|scope| {
            let _stopper = asker.as_ref().map(Asker::stopper);
            if let Some(asker) = &asker {
                std::thread::Builder::new().spawn_scoped(scope, || asker.run(&call.cancel))?;
            }
            block(&mut Lookout::new(workspace, asker.as_ref()), &mut wait, began, patience)
        })?;
        Ok(outcome::report(workspace, &wait, handle, verdict, began.elapsed()))
    }
}

fn block(
    lookout: &mut Lookout,
    wait: &mut Wait,
    began: Instant,
    patience: Duration,
) -> anyhow::Result<Verdict> {
    let (call, poll) = (lookout.workspace.call, lookout.workspace.policy.awaiting.poll);
    // Begun before the first look, so that nothing falls between the two.
    let watch = (!patience.is_zero()).then(|| Watch::start(lookout.workspace.repo, &call.cancel)).flatten();
    let grace = match wait.condition {
        _ if patience.is_zero() => Duration::MAX,
        Condition::Green(_) | Condition::Landed(_) | Condition::Task(_) => GRACE,
        Condition::TrunkMoved | Condition::Free { .. } | Condition::Turn(_) => Duration::ZERO,
    };
    let mut last_cost: Option<Duration> = None;
    loop {
        let (looked, is_last) = (Instant::now(), began.elapsed() >= patience);
        let verdict = match lookout.look(wait) {
            Ok(sight) => wait.step(&sight),
            Err(fault) if last_cost.is_none() && !call.cancel.is_cancelled() => return Err(fault),
            Err(_) if !lookout.workspace.repo.top.exists() => {
                let cause = "this worktree has been removed; resume in another one of the clone";
                return Ok(Verdict::new(State::Unverified, cause));
            }
            // git may fail for a moment, as while it packs refs or a worktree is being removed.
            Err(fault) => Verdict::new(State::Unverified, format!("{fault:#}")),
        };
        // One slow look, such as the first, says little about the next.
        let cost = last_cost.replace(looked.elapsed()).unwrap_or_default().min(looked.elapsed());
        let is_held_back = lookout.awaits_first_answer && began.elapsed() < grace;
        // However short the time, the remote is heard once. The asker has its own deadline.
        if verdict.is_final() && !is_held_back || is_last && !lookout.awaits_first_answer {
            return Ok(verdict);
        }
        call.progress.status(&verdict.observed);
        let mut pause = poll;
        // A worktree's files are not watched.
        if watch.is_none() || verdict.state == State::Dirty {
            pause = pause.min((cost * REST_PER_LOOK).clamp(BLIND_PAUSE, 20 * BLIND_PAUSE));
        }
        if !is_last {
            pause = pause.min(patience.saturating_sub(began.elapsed()));
        }
        if verdict.is_final() {
            pause = pause.min(grace.saturating_sub(began.elapsed()));
        }
        if call.cancel.sleep(pause) == Woken::Cancelled {
            let unsettled = || Verdict::new(State::Unverified, "the remote has not answered yet");
            return Ok(if verdict.is_final() { unsettled() } else { verdict });
        }
        std::thread::sleep(BETWEEN_LOOKS.saturating_sub(looked.elapsed()));
    }
}
