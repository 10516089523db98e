//! The verdict of `--turn`.

use super::sight::TurnSight;
use super::{State, Verdict};
use crate::domain::collisions::collision::describe;
use crate::domain::repair::Action;
use crate::domain::text;
use crate::domain::work::Target;

pub(super) fn judge(sight: &TurnSight) -> Verdict {
    if !sight.ahead.is_empty() {
        return Verdict::new(State::Queued, format!("yours lands after {}", text::list(&sight.ahead, 3)));
    }
    let mut observed = "nothing that collides with your work goes before it".to_owned();
    let mut next = Action::update_from(&sight.target).unwrap_or(Action::Check);
    if let Some(conflict) = sight.conflicts.first() {
        observed = format!("it is your turn, and {}", describe(&Vec::from_iter(&sight.conflicts)));
        if sight.target != Target::Unknown {
            next = Action::Resolve { from: conflict.branch.clone().map(String::from) };
        }
    }
    if let Some(gap) = &sight.gap {
        observed = format!("{observed}; not all work could be compared: {gap}");
    }
    Verdict { next: Some(next), ..Verdict::new(State::First, observed) }
}
