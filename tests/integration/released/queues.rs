//! Operations that 0.2.0 had yet to publish: in a clone's ledger, and on a clone's own ref.

use serde_json::json;

use super::fixture::{Fixture, V0_2_0};
use super::{assert_has, find};

#[test]
fn queued_operations_on_work_reach_the_remote() {
    let fixture = Fixture::open(V0_2_0, "queued");
    fixture.sh("one", "majordomus context && settle");
    let expected = json!({
        "sessions": [
            { "name": "one", "paths": ["mine", "theirs/part"], "taken": ["W-T5"] },
            { "name": "two", "paths": ["theirs"], "except": ["theirs/part"], "taken": [] },
            { "ended_because": "it was abandoned", "state": "finished", "paths": [] },
            { "name": "fixer", "paths": ["docs"] },
        ],
        "work": [
            { "by": "squashed", "state": "landed" },
            { "by": "closed", "state": "gone" },
            { "tip": null, "state": "gone" },
            { "by": "misnamed", "branch": "renamed", "state": "in-review", "tasks": ["W-T3"] },
            { "by": "fixer", "state": "open", "target": "release/1.2" },
            { "by": "giver", "state": "open", "tasks": ["W-T4"], "ids": ["adr:0001"] },
        ],
        "addressed": [{ "kind": "handover", "from": "giver", "to": "two", "text": "The lexer is half done" }],
    });
    let board = fixture.seen_by_a_newcomer("board");
    assert_has(&board, &expected);
    assert!(
        !board.to_string().contains("quitter"),
        "abandoned work that was never pushed is withdrawn: {board:#}"
    );
    let notices = find(&board["sessions"], "name", "two")["notices"].to_string();
    for reason in ["Its worker has gone", "It is urgent", "Mine lands first"] {
        assert_eq!(notices.matches(reason).count(), 1, "{notices}");
    }
}

#[test]
fn queued_operations_on_work_bind_the_clone_before_any_contact() {
    let fixture = Fixture::open(V0_2_0, "queued");
    fixture.sh("", "mv origin.git away.git");
    let said = fixture.refused("one", "MAJORDOMUS_SESSION=other majordomus take T5", "claim-conflict");
    assert!(said.contains("held by one"), "{said}");
    assert_eq!(find(&fixture.data("one", "board")["work"], "by", "quitter")["state"], "gone");
}

/// The operations of all losers of the race have been decided, each once, and the winner keeps what it won.
#[track_caller]
fn assert_decided_once(fixture: &Fixture) {
    let board = fixture.seen_by_a_newcomer("board");
    let sessions = json!([
        { "name": "winner", "paths": ["contested-early", "contested-late"] },
        { "name": "early", "paths": ["early"], "taken": ["W-T1"], "ids": ["adr:0001"] },
        { "name": "late", "paths": ["late"], "taken": ["W-T2"], "ids": ["adr:0002"] },
        { "name": "hasty", "paths": ["hasty"], "ids": ["adr:0003"] },
    ]);
    assert_has(&board["sessions"], &sessions);
    let asks = board["unheld"].as_array().unwrap().iter().filter(|item| item["kind"] == "ask");
    assert_eq!(asks.count(), 2, "{board:#}");
}

fn return_losers(fixture: &Fixture) {
    for loser in ["early", "late"] {
        let said = fixture.sh(loser, "majordomus context 2>&1 && settle && majordomus context");
        assert!(said.contains(&format!("you do not hold contested-{loser}")), "{said}");
    }
    fixture.sh("hasty", "majordomus context && settle");
}

#[test]
fn operations_on_a_clones_ref_outlast_the_conversion_of_the_board_by_another_clone() {
    let fixture = Fixture::open(V0_2_0, "waiting");
    fixture.rewrite_board();
    // They may show what must no longer be published, so they are left to their own clone.
    assert_has(
        &fixture.seen_by_a_newcomer("board")["sessions"],
        &json!([{ "name": "late", "paths": [], "ids": [] }]),
    );
    return_losers(&fixture);
    assert_decided_once(&fixture);
}

#[test]
fn operations_on_a_clones_ref_are_decided_by_their_clone_and_not_again_by_the_next_writer() {
    let fixture = Fixture::open(V0_2_0, "waiting");
    return_losers(&fixture);
    assert_decided_once(&fixture);
    fixture.rewrite_board();
    assert_decided_once(&fixture);
}
