//! A worker uses the commands of majordomus.

use super::branches;
use super::host::{self, Method};
use crate::simulation::team::{FILES, ORIGIN, TASKS, TRUNK};
use crate::simulation::{Simulation, invariants};

/// Runs a command that asks for paths, tasks or numbers. Returns what it was granted.
fn request(sim: &mut Simulation, words: &str) -> Vec<String> {
    let outcome = sim.attempt(&format!("majordomus --json {words}"));
    invariants::holders::check_grants(sim, sim.worker().name, &outcome)
}

pub fn update(sim: &mut Simulation) {
    let target = sim.own_target();
    if let Some(report) = sim.attempt("majordomus --json update").json() {
        invariants::targets::check_update(&target, &report);
    }
}

/// Asks once whether a branch has landed. It may be anybody's, and may have been deleted.
pub fn ask_about_landing(sim: &mut Simulation) {
    let long_lived = sim.record.long_lived_branches();
    let names: Vec<String> =
        sim.record.former_tips.keys().filter(|name| !long_lived.contains(name)).cloned().collect();
    let Some(branch) = sim.random.choice(names) else { return };
    let outcome = sim.run(&format!("majordomus --json await --landed {branch}"));
    let report = outcome.json().expect("`await` must print a report");
    invariants::landing::check_await(sim, &branch, &report);
    sim.paste_repairs(&outcome, 0);
    if report["data"]["met"] == true {
        sim.attempt(report["data"]["next"].as_str().expect("a wait that is met must name the next command"));
    }
}

/// Asks once whether the branch that was finished last is green, wherever that is bound.
pub fn ask_about_receipt(sim: &mut Simulation) {
    let Some(branch) = sim.record.last_finished.clone() else { return };
    let report = sim.run(&format!("majordomus --json await --green {branch}")).json();
    let report = report.expect("`await` must print a report");
    if report["data"]["met"] == true {
        sim.count("green");
        sim.attempt(report["data"]["next"].as_str().expect("a wait that is met must name the next command"));
    }
}

/// Stacks on a pushed branch that has the same target.
pub fn update_from_colleague(sim: &mut Simulation) {
    let target = sim.own_target();
    let mut branches = sim.history.branches(ORIGIN);
    branches.retain(|_, tip| sim.target_of(*tip) == target);
    let branch = sim.pick(&branches.into_keys().collect::<Vec<_>>());
    sim.attempt(&format!("majordomus update --from {}/{branch}", sim.worker().trunk_remote()));
}

pub fn look_around(sim: &mut Simulation) {
    let command = sim.pick(&["context", "check", "collisions", "collisions --all", "board"]);
    sim.attempt(&format!("majordomus {command}"));
}

/// A branch lands while the worker is away. The worker reads the briefing, may tidy the clone, and updates.
pub fn catch_up(sim: &mut Simulation) {
    let proposal = host::push_outsiders_branch(sim).or_else(|| host::choose_proposal(sim));
    branches::fetch(sim);
    if let Some(proposal) = proposal {
        let method = sim.pick(&[Method::Merge, Method::Merge, Method::Merge, Method::Squash]);
        host::land(sim, proposal, method);
    }
    let briefing = sim.run("majordomus context");
    if sim.one_in(2) {
        branches::collect_garbage(sim);
    }
    sim.paste_repairs(&briefing, 0);
    update(sim);
}

pub fn claim_path(sim: &mut Simulation) {
    let path = sim.pick(&[FILES[2], "docs", "docs/guide", "docs/guide"]);
    let words = sim.pick(&["claim", "start work --path"]);
    request(sim, &format!("{words} {path}"));
}

pub fn take_task(sim: &mut Simulation) {
    let task = sim.pick(&[TASKS[0], TASKS[1], "'#42'"]);
    request(sim, &format!("take {task}"));
}

pub fn release(sim: &mut Simulation) {
    sim.record.end_holds_of(sim.worker().name);
    sim.attempt("majordomus release");
}

pub fn finish(sim: &mut Simulation) {
    let command = sim.pick(&["majordomus finish", "majordomus finish", "majordomus finish --abandon"]);
    if sim.attempt(command).succeeded() && command == "majordomus finish" {
        sim.record.last_finished = sim.history.branch(sim.worker().name);
    }
    sim.record.end_holds_of(sim.worker().name);
}

pub fn hand_over(sim: &mut Simulation) {
    sim.attempt("majordomus handover 'Please go on with this'");
    sim.record.end_holds_of(sim.worker().name);
}

/// Takes a handover, if one is on offer.
pub fn take_handover(sim: &mut Simulation) {
    let board = sim.run("majordomus --json board").json().expect("`board` must print a report");
    let unheld = board["data"]["unheld"].as_array().expect("`board` must list the unheld work");
    if let Some(handover) = unheld.iter().find(|item| item["kind"] == "handover") {
        // What was offered moves from its holder to this worker.
        sim.record.holds.clear();
        let outcome = sim.attempt(&format!("majordomus --json take {}", handover["id"].as_str().unwrap()));
        invariants::holders::check_grants(sim, sim.worker().name, &outcome);
        if let Some(next) = outcome.json().unwrap()["data"]["handover"]["next"].as_str() {
            branches::change_work(sim, next);
        }
    }
}

pub fn tag_release(sim: &mut Simulation) {
    let granted = request(sim, "claim --next release");
    let Some(version) = granted.iter().find_map(|id| id.strip_prefix("release:")) else { return };
    let remote = sim.worker().trunk_remote();
    if sim.run_git(&format!("git tag v{version} {remote}/{TRUNK}")).succeeded() {
        sim.attempt(&format!("git push -q {remote} v{version}"));
    }
}
