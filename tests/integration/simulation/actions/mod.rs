//! What can happen in a step, and how often.

pub mod branches;
pub mod commands;
pub mod editing;
pub mod host;
mod migrations;

use super::{Simulation, faults, invariants};
use host::Method;

pub struct Action {
    pub name: &'static str,
    weight: usize,
    pub perform: fn(&mut Simulation),
}

const fn action(name: &'static str, weight: usize, perform: fn(&mut Simulation)) -> Action {
    Action { name, weight, perform }
}

const WITH_GIT: &[Action] = &[
    action("edit", 5, editing::edit),
    action("commit", 12, editing::commit),
    action("amend", 2, editing::amend),
    action("write a decision record", 3, editing::write_decision),
    action("write a migration", 4, migrations::write),
    action("pop the stash", 1, editing::pop_stash),
    action("begin a branch", 6, branches::begin),
    action("stack a branch", 2, branches::stack),
    action("switch branches", 2, branches::switch),
    action("check out a colleague's branch", 2, branches::check_out_colleagues),
    action("rename the branch", 2, branches::rename),
    action("rebase", 3, branches::rebase),
    action("reset", 2, branches::reset),
    action("fetch", 3, branches::fetch),
    action("pull", 1, branches::pull),
    action("push", 9, branches::push),
    action("collect garbage", 3, branches::collect_garbage),
    action("the host merges a branch", 4, |sim| host::land_any(sim, Method::Merge)),
    action("the host squashes a branch", 3, |sim| host::land_any(sim, Method::Squash)),
    action("the host rebases a branch", 2, |sim| host::land_any(sim, Method::Rebase)),
    action("the host deletes a branch", 1, host::delete_branch),
    action("the host cuts a release", 1, host::cut_release),
    action("outsiders push a branch", 3, |sim| _ = host::push_outsiders_branch(sim)),
    action("outsiders push to a long-lived branch", 4, host::advance),
];

const WITH_MAJORDOMUS: &[Action] = &[
    action("update", 7, commands::update),
    action("update from a colleague's branch", 1, commands::update_from_colleague),
    action("ask whether a branch has landed", 5, commands::ask_about_landing),
    action("ask whether a branch is green", 2, commands::ask_about_receipt),
    action("look around", 4, commands::look_around),
    action("catch up after a break", 4, commands::catch_up),
    action("everybody asks who is first", 2, invariants::waiting::check),
    action("claim a path", 3, commands::claim_path),
    action("take a task or an issue", 2, commands::take_task),
    action("release everything", 2, commands::release),
    action("finish", 3, commands::finish),
    action("hand over", 1, commands::hand_over),
    action("take a handover", 1, commands::take_handover),
    action("tag a release", 1, commands::tag_release),
    action("update is killed", 4, faults::kill_update),
    action("a write to the board is killed", 2, faults::kill_board_write),
    action("a reply is lost", 2, faults::lose_reply),
    action("the remote is absent", 2, faults::lose_remote),
    action("race over a slow remote", 2, faults::race_over_slow_remote),
    action("the clock shifts", 2, faults::shift_clock),
];

/// Chooses the acting worker's next action.
pub fn choose(sim: &mut Simulation) -> &'static Action {
    let mut actions: Vec<&Action> = WITH_GIT.iter().collect();
    if sim.worker().has_majordomus() {
        actions.extend(WITH_MAJORDOMUS);
    }
    let lots: Vec<&Action> = actions.into_iter().flat_map(|action| vec![action; action.weight]).collect();
    sim.pick(&lots)
}
