//! The seal that 0.2.0 left on the old ref of a board that the trunk had moved.

use serde_json::json;

use super::fixture::{Fixture, V0_2_0};
use super::{assert_has, find};

/// The entries that were on the board when it was sealed are at its new place.
#[track_caller]
fn assert_entries_have_moved(fixture: &Fixture) {
    fixture.sh("origin.git", "git rev-parse --verify refs/majordomus/newer");
    let expected = json!({
        "sessions": [{ "name": "ann", "state": "active", "paths": ["draft"] }],
        "work": [{ "by": "ann", "state": "open", "tasks": ["W-T1"], "ids": ["adr:0001"] }],
        "unheld": [{ "text": "Who knows the parser?" }],
    });
    assert_has(&fixture.seen_by_a_newcomer("board"), &expected);
}

#[test]
fn a_new_clone_finishes_the_move_from_the_seal() {
    let fixture = Fixture::open(V0_2_0, "sealed");
    fixture.clone_as("new");
    let said = fixture.refused("new", "majordomus start 'New work' --path draft", "claim-conflict");
    assert!(said.contains("held by ann"), "{said}");
    fixture.sh("new", "settle");
    assert_entries_have_moved(&fixture);
}

#[test]
fn the_clone_that_sealed_the_board_finishes_the_move_from_its_own_queue() {
    let fixture = Fixture::open(V0_2_0, "sealed");
    fixture.sh("origin.git", "git update-ref -d refs/majordomus/board");
    fixture.sh("sealer", "majordomus context && settle");
    assert_entries_have_moved(&fixture);
    let sessions = fixture.seen_by_a_newcomer("board")["sessions"].take();
    assert_eq!(find(&sessions, "name", "sealer")["paths"], json!(["later"]));
}

#[test]
fn a_clone_with_the_old_policy_follows_the_move() {
    let fixture = Fixture::open(V0_2_0, "moved");
    assert!(fixture.refused("ann", "majordomus claim later", "claim-conflict").contains("held by bob"));
    fixture.sh("ann", "majordomus claim more && settle");
    let sessions = fixture.seen_by_a_newcomer("board")["sessions"].take();
    assert_eq!(find(&sessions, "name", "ann")["paths"], json!(["kept", "more"]));
}

#[test]
fn the_seal_is_not_taken_in_a_second_time() {
    let fixture = Fixture::open(V0_2_0, "moved");
    fixture.rewrite_board();
    let sessions = fixture.seen_by_a_newcomer("board")["sessions"].take();
    assert_eq!(find(&sessions, "name", "bob")["paths"], json!(["later"]));
    assert_eq!(find(&sessions, "name", "ann")["paths"], json!(["kept"]));
}
