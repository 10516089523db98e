//! Work stays with the branch that it is bound for.

use git2::Oid;
use serde_json::Value;

use crate::simulation::Simulation;
use crate::simulation::team::{ORIGIN, TRUNK};

/// Checks that `script`, which began with HEAD at `before`, brought in nothing that only another long-lived branch has.
pub fn check_gained_commits(sim: &mut Simulation, script: &str, before: Oid) {
    let after = sim.history.head(sim.worker().name);
    if after == before {
        return;
    }
    let target = sim.target_of(before);
    let tips = sim.history.branches(ORIGIN);
    let mut allowed = sim.history.ancestors(before);
    allowed.extend(sim.history.ancestors(tips[&target]));
    let gained = &sim.history.ancestors(after) - &allowed;
    for other in sim.record.long_lived_branches() {
        let foreign = &gained & &sim.history.ancestors(tips[&other]);
        assert!(
            foreign.is_empty(),
            "`{script}` brought commits of {other} into work for {target}: {foreign:?}"
        );
    }
}

/// Checks the target of each piece of work on the board whose branch is still at the recorded tip.
pub fn check_board(sim: &mut Simulation, board: &Value) {
    for work in board["work"].as_array().unwrap() {
        let Some(owner) = sim.team.workers.iter().find(|worker| work["by"] == worker.name) else { continue };
        let branches = sim.history.branches(owner.name);
        let Some(tip) = work["branch"].as_str().and_then(|branch| branches.get(branch)) else { continue };
        let is_live = work["state"] == "open" || work["state"] == "in-review";
        if is_live && work["tip"] == tip.to_string() {
            let shown = work["target"].as_str().unwrap_or(TRUNK);
            let target = sim.target_of(*tip);
            assert!(shown == target, "the board says that work for {target} is bound for {shown}:\n{work:#}");
        }
    }
}

/// Checks the branch that a plain `update` says it took the commits from.
pub fn check_update(target: &str, report: &Value) {
    let Some(from) = report["data"]["from"].as_str() else { return };
    let is_target = from == target || from.split_once('/').is_some_and(|(_remote, branch)| branch == target);
    assert!(is_target, "`update` took {from} for the target of work that is bound for {target}");
}
