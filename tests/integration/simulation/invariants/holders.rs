//! Each path, task and number has one holder.

use std::path::Path;

use serde_json::Value;

use crate::simulation::Simulation;
use crate::simulation::record::Hold;
use crate::simulation::shell::Outcome;
use crate::simulation::team::TRUNK;

/// A hold is certain for this long. It is the lease, less a margin for the clocks that are a little off.
const CERTAIN_SECONDS: i64 = 80 * 60;

/// Checks that what `worker` was granted had no other holder in the record, and records it. Returns the grants.
pub fn check_grants(sim: &mut Simulation, worker: &'static str, outcome: &Outcome) -> Vec<String> {
    sim.record.is_board_unchecked = true;
    let report = outcome.json().expect("a command with --json must print a report");
    let data = &report["data"];
    if !outcome.succeeded() || data["published"] != true {
        return Vec::new();
    }
    let mut granted = [texts(&data["ids"]), texts(&data["items"])].concat();
    let head = sim.history.head(worker);
    if sim.target_of(head) == TRUNK && !sim.record.off_trunk_workers.contains(worker) {
        granted.extend(texts(&data["paths"]));
    }
    sim.record.holds.retain(|_, hold| sim.seconds - hold.since < CERTAIN_SECONDS);
    for wanted in &granted {
        for (held, hold) in &sim.record.holds {
            let is_conflict = hold.worker != worker && overlap(wanted, held);
            assert!(!is_conflict, "{worker} was granted {wanted} while {} holds {held}", hold.worker);
        }
        sim.count("grant");
        sim.record.holds.insert(wanted.clone(), Hold { worker, since: sim.seconds });
    }
    granted
}

/// Checks that the board shows no two holders of one thing.
pub fn check_board(sim: &Simulation, board: &Value) {
    // Each is a session's name and something that it holds.
    let mut holds: Vec<(&str, String)> = Vec::new();
    for session in board["sessions"].as_array().unwrap() {
        if session["state"] == "finished" || session["state"] == "expired" {
            continue;
        }
        let name = session["name"].as_str().unwrap();
        let mut held = [texts(&session["ids"]), texts(&session["taken"])].concat();
        if !sim.record.off_trunk_workers.contains(name) {
            held.extend(texts(&session["paths"]));
        }
        holds.extend(held.into_iter().map(|thing| (name, thing)));
    }
    for work in board["work"].as_array().unwrap().iter().filter(|work| work["state"] == "in-review") {
        let name = work["by"].as_str().unwrap();
        let held = [texts(&work["ids"]), texts(&work["tasks"])].concat();
        holds.extend(held.into_iter().map(|thing| (name, thing)));
    }
    // A session keeps a folder when it loses a part of it.
    let has_lost = |name: &str, thing: &str| {
        let sessions = board["sessions"].as_array().unwrap().iter().filter(|session| session["name"] == name);
        sessions.flat_map(|session| texts(&session["except"])).any(|lost| Path::new(thing).starts_with(lost))
    };
    for (first, one) in &holds {
        for (second, other) in &holds {
            let is_divided = has_lost(first, other) || has_lost(second, one);
            let is_conflict = first != second && overlap(one, other) && !is_divided;
            assert!(!is_conflict, "{first} holds {one} and {second} holds {other}:\n{board:#}");
        }
    }
}

/// Returns whether two things are the same, or one is a folder that has the other in it.
fn overlap(one: &str, other: &str) -> bool {
    Path::new(one).starts_with(other) || Path::new(other).starts_with(one)
}

fn texts(list: &Value) -> Vec<String> {
    let list = list.as_array().expect("the report lacks one of its lists");
    list.iter().map(|text| text.as_str().unwrap().to_owned()).collect()
}
