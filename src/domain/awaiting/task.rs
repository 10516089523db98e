//! The verdict on a look at a task.

use super::sight::{Reuse, Role, TrunkSight};
use super::{MeantTask, State, Verdict, Wait};
use crate::domain::tasks::Standing;
use crate::domain::text;

impl Wait {
    /// An archived task ends the wait only if it is the task that is meant, and not an earlier one with its number.
    pub(super) fn judge_task(
        &mut self,
        id: &str,
        standings: &[(TrunkSight, Standing)],
        reuse: &Reuse,
    ) -> Verdict {
        self.memory.task_found = true;
        if standings.iter().any(|(trunk, task)| trunk.role == Role::Authority && !task.is_archived) {
            self.memory.meant_task = Some(MeantTask::OnTrunk);
        } else if matches!(reuse, Reuse::Seen(_)) {
            self.memory.meant_task.get_or_insert(MeantTask::NotYetOnTrunk);
        }
        let is_meant = |(trunk, task): &&(TrunkSight, Standing)| match self.memory.meant_task {
            _ if !task.is_archived => true,
            Some(MeantTask::OnTrunk) if trunk.role == Role::Authority => true,
            Some(MeantTask::NotYetOnTrunk) => false,
            _ => *reuse == Reuse::NotSeen,
        };
        let (meant, archived): (Vec<_>, Vec<_>) = standings.iter().partition(is_meant);
        if let Some((trunk, task)) = meant.iter().find(|(_, task)| task.terminal).or(meant.first()) {
            return of_status(trunk, task);
        }
        let Some((trunk, task)) = archived.first() else {
            return Verdict::new(
                State::Open,
                format!("{id} is not on the trunk, or is there more than once"),
            );
        };
        let archived = format!("{} is archived on {}", task.id, trunk.label);
        match reuse {
            Reuse::Seen(clause) => Verdict::new(State::Open, format!("{archived}, but {clause}")),
            Reuse::NotSeen => {
                Verdict::new(State::Open, format!("{archived}, but a new task has taken its number"))
            }
            Reuse::Unverified(reason) => Verdict::new(
                State::Unverified,
                format!(
                    "{archived}, but a new task may have its number, and the board is unverified: {reason}"
                ),
            ),
        }
    }
}

fn of_status(trunk: &TrunkSight, task: &Standing) -> Verdict {
    let status = if task.status.is_empty() { "without a status" } else { &task.status };
    let observed = format!("{} is {} on {}", task.id, text::clean(status, 40), trunk.label);
    match task.terminal {
        true => Verdict::new(State::Terminal, observed).on(trunk),
        false if task.needs_human => Verdict::new(State::Open, observed + ", and needs a person"),
        false => Verdict::new(State::Open, observed),
    }
}
