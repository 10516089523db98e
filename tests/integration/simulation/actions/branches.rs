//! A worker makes, moves and pushes branches with git. Where git refuses, the worker leaves it at that.

use super::editing;
use crate::simulation::team::{Kind, ORIGIN};
use crate::simulation::{Simulation, invariants};

/// There are few names, so that people reuse their own and choose each other's.
pub const NAMES: [&str; 4] = ["fix", "tax", "other/fix", "cart"];

/// Fetches a branch of the project, also in a clone that follows only the trunk. Returns its tracking ref.
fn fetch_branch(sim: &mut Simulation, branch: &str) -> String {
    let remote = sim.worker().trunk_remote();
    sim.run_git(&format!("git fetch -q {remote} +{branch}:refs/remotes/{remote}/{branch}"));
    format!("{remote}/{branch}")
}

fn any_target(sim: &mut Simulation) -> String {
    sim.pick(&sim.record.long_lived_branches())
}

fn is_on_long_lived_branch(sim: &Simulation) -> bool {
    let branch = sim.history.branch(sim.worker().name);
    branch.is_some_and(|branch| sim.record.long_lived_branches().contains(&branch))
}

/// Runs a script that takes the checkout to other work.
pub(super) fn change_work(sim: &mut Simulation, script: &str) {
    // Another worktree's session may have its work on a branch that this one deletes.
    let clone = sim.worker().clone;
    for worker in sim.team.workers.iter().filter(|worker| worker.clone == clone) {
        sim.record.end_holds_of(worker.name);
    }
    sim.run_git(script);
}

/// Cuts a branch from a long-lived one and commits on it. An old branch of that name is deleted first.
pub fn begin(sim: &mut Simulation) {
    let target = any_target(sim);
    let start = fetch_branch(sim, &target);
    let name = if sim.one_in(3) { sim.record.new_branch_name() } else { sim.pick(&NAMES).to_owned() };
    if sim.history.branches(sim.worker().name).contains_key(&name) {
        invariants::lines::discarding(sim, |sim| {
            change_work(sim, &format!("git switch -q --detach {start} && git branch -qD {name}"));
        });
    }
    let tracking = sim.pick(&["", " --no-track"]);
    // Leaving a detached HEAD gives up its commits.
    invariants::lines::discarding(sim, |sim| {
        change_work(sim, &format!("git switch -qc {name}{tracking} {start}"));
    });
    editing::commit(sim);
}

/// Begins a branch on top of the current one.
pub fn stack(sim: &mut Simulation) {
    let name = sim.record.new_branch_name();
    change_work(sim, &format!("git switch -qc {name}"));
}

pub fn switch(sim: &mut Simulation) {
    let names: Vec<String> = sim.history.branches(sim.worker().name).into_keys().collect();
    let name = sim.pick(&names);
    invariants::lines::discarding(sim, |sim| change_work(sim, &format!("git switch -q {name}")));
}

pub fn check_out_colleagues(sim: &mut Simulation) {
    let local = sim.history.branches(sim.worker().name);
    let names = sim.history.branches(ORIGIN).into_keys().filter(|name| !local.contains_key(name));
    let Some(name) = sim.random.choice(names.collect::<Vec<_>>()) else { return };
    let start = fetch_branch(sim, &name);
    invariants::lines::discarding(sim, |sim| change_work(sim, &format!("git switch -qc {name} {start}")));
}

pub fn rename(sim: &mut Simulation) {
    if !is_on_long_lived_branch(sim) {
        let name = sim.pick(&NAMES);
        change_work(sim, &format!("git branch -m {name}"));
    }
}

/// Rebases onto the branch's target, or moves the work to another target.
pub fn rebase(sim: &mut Simulation) {
    let old = sim.own_target();
    let new = if is_on_long_lived_branch(sim) || sim.one_in(2) { old.clone() } else { any_target(sim) };
    let upstream = fetch_branch(sim, &old);
    let onto = if new == old { upstream.clone() } else { fetch_branch(sim, &new) };
    // git leaves out the commits that the old target has.
    invariants::lines::discarding(sim, |sim| {
        change_work(sim, &format!("git rebase -q --autostash --onto {onto} {upstream}"));
        sim.resolve_conflicts();
    });
}

/// Takes back the last commit, or throws the work away and begins again from a long-lived branch.
pub fn reset(sim: &mut Simulation) {
    if sim.has_unlanded_commits() && sim.one_in(2) {
        return change_work(sim, "git reset -q --soft HEAD~");
    }
    let target = if is_on_long_lived_branch(sim) { sim.own_target() } else { any_target(sim) };
    let start = fetch_branch(sim, &target);
    invariants::lines::discarding(sim, |sim| change_work(sim, &format!("git reset -q --hard {start}")));
}

pub fn fetch(sim: &mut Simulation) {
    sim.run_git(&format!("git fetch -q {}", sim.worker().trunk_remote()));
}

pub fn pull(sim: &mut Simulation) {
    let target = sim.own_target();
    sim.run_git(&format!("git pull -q --no-rebase --autostash {} {target}", sim.worker().trunk_remote()));
    sim.resolve_conflicts();
}

pub fn push(sim: &mut Simulation) {
    if !sim.has_unlanded_commits() {
        let fault = sim.next_fault.take();
        editing::commit(sim);
        sim.next_fault = fault;
    }
    let worker = sim.worker();
    let Some(branch) = sim.history.branch(worker.name) else { return };
    if is_on_long_lived_branch(sim) {
        // This lands the work, which ends its holds.
        sim.record.holds.clear();
        sim.attempt(&format!("git push -q origin {branch}"));
    } else if sim.attempt(&format!("git push -qu origin {branch}")).output.contains("[rejected]") {
        invariants::lines::discarding(sim, |sim| {
            sim.run(&format!("git push -qu --force-with-lease --force-if-includes origin {branch}"));
        });
    }
}

pub fn collect_garbage(sim: &mut Simulation) {
    let remote = sim.worker().trunk_remote();
    // In a partial clone git 2.47 by itself prunes a local commit once a child of it has been fetched.
    let prune = if sim.worker().kind == Kind::Partial { "" } else { " --prune=now" };
    sim.run_git(&format!("git remote prune {remote} >/dev/null && git gc -q{prune}"));
}
