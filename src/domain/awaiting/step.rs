//! The verdict on one look.

use super::sight::{Sight, SubjectSight, TrunkSight};
use super::{Condition, Memory, State, Verdict, Wait, turn};
use crate::domain::board::op::Conflict;
use crate::domain::{CommitId, short, text};

impl Wait {
    pub fn new(condition: Condition) -> Self {
        Self { condition, memory: Memory::default() }
    }

    /// Judges `sight`, and remembers what later looks need.
    pub fn step(&mut self, sight: &Sight) -> Verdict {
        for trunk in &sight.trunks {
            self.memory.watched.baseline.entry(trunk.label.clone()).or_insert_with(|| trunk.tip.clone());
        }
        let subject = self.condition.subject().unwrap_or_default().to_owned();
        let verdict = match &sight.subject {
            SubjectSight::Trunks => self.trunk_moved(&sight.trunks),
            SubjectSight::Unverified(reason) => return Verdict::new(State::Unverified, reason),

            SubjectSight::Refused(finding) => Verdict::refused((**finding).clone()),
            SubjectSight::Branch(branch) => self.judge_branch(&subject, branch, &sight.trunks),
            SubjectSight::Turn(sight) => return turn::judge(sight),
            SubjectSight::Work(label, None) => {
                Verdict::new(State::Unlanded, format!("{label} has not landed"))
            }
            SubjectSight::Work(label, Some(target)) => {
                Verdict::new(State::Landed, format!("{label} has landed on {}", target.label)).on(target)
            }
            SubjectSight::Claims(conflicts) => return free(&subject, conflicts),
            SubjectSight::Task(standings, reuse) => self.judge_task(&subject, standings, reuse),
        };
        match &sight.doubt {
            Some(doubt) if !verdict.is_final() && verdict.state != State::Unverified => {
                let is_about_trunk = !matches!(self.condition, Condition::Green(_));
                Verdict {
                    state: if is_about_trunk { State::Unverified } else { verdict.state },
                    observed: format!("{}; the trunk is unverified: {doubt}", verdict.observed),
                    ..verdict
                }
            }
            _ => verdict,
        }
    }

    fn trunk_moved(&self, trunks: &[TrunkSight]) -> Verdict {
        let at = |tip: &Option<CommitId>| tip.as_deref().map_or("no commit", short).to_owned();
        for trunk in trunks {
            if let Some(before) =
                self.memory.watched.baseline.get(&trunk.label).filter(|tip| **tip != trunk.tip)
            {
                let observed = format!("{} moved from {} to {}", trunk.label, at(before), at(&trunk.tip));
                return Verdict::new(State::Moved, observed).on(trunk);
            }
        }
        let places = trunks.iter().map(|trunk| format!("{} is still at {}", trunk.label, at(&trunk.tip)));
        let observed = if trunks.is_empty() { "no move was seen".to_owned() } else { text::list(places, 2) };
        let commit = trunks.first().and_then(|trunk| trunk.tip.clone());
        Verdict { commit, ..Verdict::new(State::Unmoved, observed) }
    }
}

fn free(path: &str, conflicts: &[Conflict]) -> Verdict {
    if conflicts.is_empty() {
        return Verdict::new(State::Free, format!("no other session claims {path}"));
    }
    let holders = conflicts.iter().map(|Conflict { held, holder, .. }| {
        format!("{held} is held by {} ({})", holder.name, text::quoted(&holder.intent, 80))
    });
    Verdict::new(State::Held, text::list(holders, 3))
}
