//! Every verdict on a landing is true, or is `unverified`.

use git2::Oid;
use serde_json::Value;

use crate::simulation::Simulation;
use crate::simulation::team::{FORK, ORIGIN};

/// Records where each branch stands, for verdicts on it after it has been deleted.
pub fn remember_tips(sim: &mut Simulation) {
    for folder in [ORIGIN, FORK, sim.worker().name] {
        for (branch, tip) in sim.history.branches(folder) {
            sim.record.former_tips.entry(branch).or_default().insert(tip);
        }
    }
}

/// Checks that the target has the lines of each piece of work that the board shows as landed.
pub fn check_board(sim: &mut Simulation, board: &Value) {
    for work in board["work"].as_array().unwrap() {
        let Some(tip) = work["tip"].as_str().map(|tip| Oid::from_str(tip).unwrap()) else { continue };
        if work["state"] == "landed" && sim.history.knows(tip) {
            assert!(is_on_target(sim, tip), "the board shows work as landed that has not:\n{work:#}");
        }
    }
}

/// Checks the acting worker's answer from `await --landed BRANCH`.
pub fn check_await(sim: &mut Simulation, branch: &str, report: &Value) {
    // The name means the worker's own branch or the project's. If neither exists, it means one that did.
    let mut tips: Vec<Oid> = Vec::new();
    for folder in [sim.worker().name, ORIGIN] {
        tips.extend(sim.history.branches(folder).get(branch));
    }
    let exists = !tips.is_empty();
    if !exists {
        tips.extend(&sim.record.former_tips[branch]);
    }
    if report["data"]["met"] == true {
        let has_landed = tips.iter().any(|tip| is_on_target(sim, *tip));
        assert!(has_landed, "`await --landed {branch}` is met, but no such branch has landed:\n{report:#}");
    } else if report["data"]["state"] == "unlanded" && exists {
        let has_landed = tips.iter().all(|tip| sim.record.landed_tips.contains(tip));
        assert!(!has_landed, "`await --landed {branch}` denies a landing:\n{report:#}");
    }
}

/// Returns whether the target has every line of `tip`. A worker's own copy of the target counts too.
fn is_on_target(sim: &mut Simulation, tip: Oid) -> bool {
    let target = sim.target_of(tip);
    let mut folders = vec![ORIGIN];
    folders.extend(sim.team.workers.iter().map(|worker| worker.clone));
    folders.into_iter().any(|folder| {
        let target_tip = sim.history.branches(folder).get(&target).copied();
        target_tip.is_some_and(|target_tip| {
            sim.history.commit(tip).lines.is_subset(&sim.history.commit(target_tip).lines)
        })
    })
}
