//! No workers wait for each other in a circle, however stale the view of each is.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::simulation::Simulation;

/// For the id of each worker's work, the ids of the work that it is told to wait for.
type Waits = BTreeMap<String, BTreeSet<String>>;

/// Has every worker look at its collisions. Each either asks the remote first, or goes by its last answer.
pub fn check(sim: &mut Simulation) {
    let mut waits = Waits::new();
    for worker in sim.team.workers.clone().into_iter().filter(|worker| worker.has_majordomus()) {
        let Some(branch) = sim.history.branch(worker.name) else { continue };
        let options = sim.pick(&["--json", "--json --offline"]);
        let collisions = report(sim, worker.name, &format!("{options} collisions"));
        let board = report(sim, worker.name, "--json --offline board");
        let mut sessions = board["sessions"].as_array().into_iter().flatten();
        let Some(own_session) = sessions.find(|session| session["you"] == true) else { continue };
        let is_own = |work: &&Value| {
            work["branch"] == branch
                && work["by"] == own_session["name"]
                && ["open", "in-review"].contains(&work["state"].as_str().unwrap())
        };
        let Some(own) = board["work"].as_array().unwrap().iter().find(is_own) else { continue };
        let earlier = collisions["collisions"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|collision| collision["first"] == "theirs")
            .filter_map(|collision| Some(collision["work"].as_str()?.to_owned()));
        waits.insert(own["id"].as_str().unwrap().to_owned(), earlier.collect());
    }
    if waits.values().flatten().any(|awaited| waits.contains_key(awaited)) {
        sim.count("a worker waits for another");
    }
    let circle = never_released(waits);
    assert!(circle.is_empty(), "these wait for each other: {circle:?}");
}

fn report(sim: &mut Simulation, worker: &str, arguments: &str) -> Value {
    let outcome = sim.run_in(worker, &format!("majordomus {arguments}; settle"));
    outcome.json().expect("the command must print a report")["data"].take()
}

/// Lets each piece of work land once nothing that it waits for is left. Returns what never does.
fn never_released(mut waits: Waits) -> Waits {
    while let Some(free) = waits
        .iter()
        .find(|(_, awaited)| awaited.iter().all(|id| !waits.contains_key(id)))
        .map(|(id, _)| id.clone())
    {
        waits.remove(&free);
    }
    waits
}
