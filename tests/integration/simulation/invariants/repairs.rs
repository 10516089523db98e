//! A pasted repair works as printed, and ends the refusal.

use crate::simulation::repairs::Advice;
use crate::simulation::shell::Outcome;

const NOT_YET: i32 = 124;
/// More than a command can meet in a row, if each repair ends one.
const MAX_REFUSALS: usize = 8;

/// Checks that `script` is not refused again for a reason whose repair has been pasted.
pub fn check_refusals_ended(script: &str, repaired: &[Advice], refusals: &[Advice]) {
    // A repair that ends with the command itself has shown that already, and a later repair may bring the reason back.
    for refusal in refusals.iter().filter(|refusal| !refusal.repair.ends_with(script)) {
        assert!(!repaired.contains(refusal), "`{script}` is refused again after its repair: {refusal:?}");
    }
    assert!(repaired.len() <= MAX_REFUSALS, "`{script}` is refused without end: {repaired:?}");
}

/// Checks that a repair succeeded, is waiting, or printed another repair.
pub fn check_repair_ran(advice: &Advice, pasted: &Outcome, further: &[Advice]) {
    if pasted.succeeded() || pasted.code == NOT_YET {
        return;
    }
    let has_next_repair = further.iter().any(|next| next.is_refusal && next != advice);
    assert!(has_next_repair, "the repair of {advice:?} fails:\n{}", pasted.output);
}
