//! What must always hold. Each check panics with what it found.

mod collisions;
pub mod crashes;
pub mod holders;
mod integrity;
pub mod landing;
pub mod lines;
mod privacy;
pub mod repairs;
pub mod targets;
pub mod waiting;

use super::Simulation;
use super::team::{AUDITOR, TRUNK};

pub fn check_after_step(sim: &mut Simulation) {
    integrity::check(sim);
    lines::check(sim);
    privacy::check(sim);
    landing::remember_tips(sim);
    if sim.own_target() != TRUNK {
        sim.record.off_trunk_workers.insert(sim.worker().name);
    }
    if sim.record.is_board_unchecked {
        check_board(sim);
    }
}

/// Reads the board as a bystander sees it, and checks it.
pub fn check_board(sim: &mut Simulation) {
    sim.record.is_board_unchecked = false;
    let outcome = sim.run_in(AUDITOR, "majordomus --json board >../board.json; settle");
    assert!(outcome.succeeded(), "the auditor's jobs did not end: {}", outcome.output);
    let text = std::fs::read_to_string(sim.sandbox.root.join("board.json")).unwrap();
    crashes::check("majordomus board", &text);
    let report: serde_json::Value = serde_json::from_str(&text).unwrap();
    let board = &report["data"];
    assert!(report["ok"] == true && board["unverified"].is_null(), "the board cannot be read: {report}");
    holders::check_board(sim, board);
    collisions::check(sim);
    targets::check_board(sim, board);
    landing::check_board(sim, board);
}
