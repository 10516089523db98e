//! No line that a worker wrote is lost.

use git2::Oid;

use crate::simulation::Simulation;
use crate::simulation::record::{Lines, written_lines};
use crate::simulation::team::{FORK, ORIGIN};

pub fn check(sim: &mut Simulation) {
    check_all_are_kept(sim);
    let name = sim.worker().name;
    let mut tips: Vec<Oid> = sim.history.branches(name).into_values().collect();
    tips.push(sim.history.head(name));
    for tip in tips {
        check_no_commit_removes_lines(sim, tip);
    }
    check_next_commit_removes_no_lines(sim);
}

/// Runs `action`, in which somebody throws work away on purpose with git alone.
pub fn discarding(sim: &mut Simulation, action: impl FnOnce(&mut Simulation)) {
    check_all_are_kept(sim);
    action(sim);
    let kept = kept_lines(sim);
    sim.record.lines.retain(|line| kept.contains(line));
}

fn check_all_are_kept(sim: &mut Simulation) {
    let kept = kept_lines(sim);
    let lost: Vec<&String> = sim.record.lines.difference(&kept).collect();
    assert!(lost.is_empty(), "these lines are in no file, branch or stash any more: {lost:?}");
}

/// Nobody removes a line, so a commit that does has undone somebody's work.
fn check_no_commit_removes_lines(sim: &mut Simulation, tip: Oid) {
    if !sim.record.compared_commits.insert(tip) {
        return;
    }
    for parent in sim.history.commit(tip).parents.clone() {
        let before = &sim.history.commit(parent).lines;
        let removed: Vec<&String> = before.difference(&sim.history.commit(tip).lines).collect();
        assert!(removed.is_empty(), "the commit {tip} removes lines that its parent has: {removed:?}");
        check_no_commit_removes_lines(sim, parent);
    }
}

fn check_next_commit_removes_no_lines(sim: &mut Simulation) {
    let name = sim.worker().name;
    let head = sim.history.head(name);
    let staged = sim.history.staged_lines(name);
    let removed: Vec<&String> = sim.history.commit(head).lines.difference(&staged).collect();
    assert!(removed.is_empty(), "the next commit in {name} would remove lines that HEAD has: {removed:?}");
}

/// Returns the lines that are where a worker would look for them. Reflogs and tracking refs do not count.
fn kept_lines(sim: &mut Simulation) -> Lines {
    let mut lines = Lines::new();
    let mut commits: Vec<Oid> = Vec::new();
    for remote in [ORIGIN, FORK] {
        commits.extend(sim.history.branches(remote).into_values());
    }
    for worker in sim.team.workers.clone() {
        lines.extend(lines_in_files(sim, worker.name));
        commits.push(sim.history.head(worker.name));
        commits.extend(sim.history.branches(worker.name).into_values());
        // A killed `update` keeps uncommitted work under a ref, in the form of a stash.
        let mut stashes = sim.history.stashes(worker.name);
        stashes.extend(sim.history.refs(worker.name, "refs/majordomus/").into_values());
        for stash in stashes {
            // A stash has its staged and untracked files in its parents.
            commits.push(stash);
            commits.extend(&sim.history.commit(stash).parents);
        }
    }
    for commit in commits {
        lines.extend(sim.history.commit(commit).lines.iter().cloned());
    }
    lines
}

fn lines_in_files(sim: &Simulation, folder: &str) -> Lines {
    let walk = walkdir::WalkDir::new(sim.sandbox.root.join(folder)).into_iter();
    let entries = walk.filter_entry(|entry| entry.file_name() != ".git").map(Result::unwrap);
    let files = entries.filter(|entry| entry.file_type().is_file());
    files.flat_map(|file| written_lines(&std::fs::read(file.path()).unwrap())).collect()
}
