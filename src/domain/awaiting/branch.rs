//! The verdicts of `--green` and `--landed`.

use super::sight::{BranchSight, Gate, Progress, TrunkSight};
use super::{Condition, State, Verdict, Wait};
use crate::domain::{short, text};

impl Wait {
    pub(super) fn judge_branch(
        &mut self,
        name: &str,
        branch: &BranchSight,
        trunks: &[TrunkSight],
    ) -> Verdict {
        let saw_it_land = self.remember(branch, trunks);
        let deleted = if branch.is_deleted { ", since deleted," } else { "" };
        let it = format!("{name} at {}{deleted}", short(&branch.tip.commit));
        let wants_green = matches!(self.condition, Condition::Green(_));
        let verdict = match &branch.progress {
            Progress::Landed(trunk) if saw_it_land || !wants_green => {
                Verdict::new(State::Landed, format!("{it} has landed on {}", trunk.label)).on(trunk)
            }
            _ if wants_green => green(&it, branch),
            Progress::NoOwnWork => Verdict::new(
                State::NoOwnWork,
                format!("{it} shows no work of its own: it is a fresh fork, or was reset"),
            ),
            Progress::Unverified(reason) => {
                Verdict::new(State::Unverified, format!("{it} cannot be compared with the trunk: {reason}"))
            }
            _ => Verdict::new(State::Unlanded, format!("{it} has work that is not on the trunk")),
        };
        verdict.at(&branch.tip.commit)
    }

    /// Returns whether the work has reached a trunk that was seen without it.
    fn remember(&mut self, branch: &BranchSight, trunks: &[TrunkSight]) -> bool {
        let (memory, tip) = (&mut self.memory, &branch.tip.commit);
        memory.tip = Some(branch.tip.clone());
        let trunk_tips = || trunks.iter().filter_map(|trunk| trunk.tip.clone()).collect();
        if !branch.is_deleted {
            memory.watched.trunks_then = trunk_tips();
        }
        match &branch.progress {
            Progress::Landed(trunk) if memory.lacking.contains(&trunk.label) => return true,
            // It was there before. That the other trunk catches up is no landing.
            Progress::Landed(_) => {
                memory.lacking.clear();
                return false;
            }
            Progress::Unlanded { is_own: true } => {
                (memory.watched.unlanded, memory.watched.trunks_without) = (Some(tip.clone()), trunk_tips())
            }
            Progress::Unlanded { is_own: false } => {}
            // The trunks may have it already.
            Progress::Unverified(_) => return false,
            Progress::NoOwnWork => memory.watched.vacuous = Some(tip.clone()),
        }
        memory.lacking.extend(trunks.iter().map(|trunk| trunk.label.clone()));
        false
    }
}

fn green(it: &str, branch: &BranchSight) -> Verdict {
    let (state, words) = match (&branch.gate, &branch.progress) {
        (Gate::Passed(by), _) => (State::Green, format!("is green, with a receipt from {by}")),
        (Gate::Dirty(paths), _) => {
            (State::Dirty, format!("has a receipt, but its worktree has changes in {}", text::list(paths, 3)))
        }
        (Gate::Rebasing, _) => (State::Dirty, "has a receipt, but is being rebased".to_owned()),
        (Gate::Unverified(reason), _) => {
            (State::Unverified, format!("has no receipt that can be verified: {reason}"))
        }
        (_, Progress::Landed(trunk)) => (
            State::LandedEarlier,
            format!("has no receipt, and was on {} before the wait began; `--landed` asks that", trunk.label),
        ),
        (Gate::Outdated(commit), _) => {
            (State::NoReceipt, format!("has no receipt; the last one is for {}", short(commit)))
        }
        (Gate::NoReceipt, Progress::NoOwnWork) => {
            (State::NoReceipt, "has no receipt, and no work of its own yet".to_owned())
        }
        (Gate::NoReceipt, _) => (State::NoReceipt, "has no receipt from `finish`".to_owned()),
    };
    Verdict::new(state, format!("{it} {words}"))
}
