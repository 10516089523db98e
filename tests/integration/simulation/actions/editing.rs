//! A worker writes lines and commits them.

use crate::simulation::team::FILES;
use crate::simulation::{Simulation, invariants};

/// Returns a command that adds new lines to `file`, and records them.
pub fn put_lines(sim: &mut Simulation, file: &str) -> String {
    // One line is a trivial change, and six are not. There are few places, so that edits often conflict.
    let count = sim.pick(&[1, 6, 6]);
    let place = sim.pick(&[1, 10, 20, 30, 999]);
    let marker = sim.record.add_lines(count);
    format!("put {file} {place} {count} {marker}")
}

/// Adds lines to an old or a new file, and returns its name.
fn write_somewhere(sim: &mut Simulation) -> String {
    let file = if sim.one_in(4) {
        format!("src/{}", sim.record.new_file_name())
    } else {
        sim.pick(&FILES).to_owned()
    };
    let script = put_lines(sim, &file);
    sim.require(sim.worker().name, &script);
    file
}

pub fn edit(sim: &mut Simulation) {
    let file = write_somewhere(sim);
    if sim.one_in(2) {
        sim.run_git(&format!("git add {file}"));
    }
}

pub fn commit(sim: &mut Simulation) {
    let file = write_somewhere(sim);
    let staged = sim.pick(&[file.as_str(), file.as_str(), "-A"]);
    sim.run_git(&format!("git add {staged}"));
    commit_staged(sim);
}

fn commit_staged(sim: &mut Simulation) {
    let serial = sim.record.next_serial();
    sim.attempt(&format!("git commit -qm 'Change {serial}'"));
}

pub fn amend(sim: &mut Simulation) {
    if !sim.has_unlanded_commits() {
        return commit(sim);
    }
    let file = write_somewhere(sim);
    sim.run_git(&format!("git add {file}"));
    // There is no second try: a repair may move the branch to its target's tip, which is not the worker's to amend.
    let outcome = sim.run("git commit -q --amend --no-edit");
    sim.paste_repairs(&outcome, 0);
}

/// Commits a numbered file. The worker reserves the number, or takes the next one that the checkout shows.
pub fn write_decision(sim: &mut Simulation) {
    let worker = sim.worker();
    let folder = sim.sandbox.root.join(worker.name).join("adr");
    let mut number = format!("{:04}", std::fs::read_dir(folder).unwrap().count() + 1);
    if worker.has_majordomus() && sim.one_in(2) {
        let outcome = sim.attempt("majordomus --json claim --next adr");
        let granted = invariants::holders::check_grants(sim, worker.name, &outcome);
        let Some(reserved) = granted.iter().find_map(|id| id.strip_prefix("adr:")) else { return };
        number = reserved.to_owned();
    }
    let script = put_lines(sim, &format!("adr/{number}-{}.md", worker.name));
    sim.require(worker.name, &format!("{script} && git add adr"));
    sim.record.is_board_unchecked = true;
    commit_staged(sim);
}

/// Takes back what a repair has put in the stash.
pub fn pop_stash(sim: &mut Simulation) {
    if !sim.history.stashes(sim.worker().name).is_empty() {
        sim.run_git("git stash pop -q");
        sim.resolve_conflicts();
    }
}
