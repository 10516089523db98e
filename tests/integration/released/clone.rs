//! A clone's own state, as a release left it.

use serde_json::{Value, json};

use super::fixture::{Fixture, Release};
use super::{assert_has, find};

/// After one contact, a clone that has never met `one` sees the effect of every operation that was queued there.
#[track_caller]
fn assert_published(fixture: &Fixture) {
    fixture.sh("one", "majordomus context && settle");
    fixture.clone_as("new");
    let (paths, ids) = (["restored", "started", "claimed", "contested"], ["adr:0007", "adr:0008"]);
    let sessions = json!([
        { "name": "one", "intent": "Unpublished work", "branch": "moved", "paths": paths, "ids": ids, "taken": ["W-T1"] },
        { "name": "idler", "state": "active", "declined": "Only reading" },
        { "name": "side", "state": "finished", "unlanded": [] },
        { "name": "lander", "state": "finished", "unlanded": [] },
        { "name": "merged", "state": "finished", "unlanded": [] },
        { "name": "deleted", "state": "finished" },
        { "name": "removed", "state": "finished" },
        { "name": "returned", "state": "active", "branch": "first", "paths": ["first"] },
        { "name": "two", "paths": ["ahead"] },
    ]);
    let unheld =
        json!([{ "kind": "ask", "text": "Who knows the parser?" }, { "kind": "review", "from": "one" }]);
    assert_has(&fixture.data("new", "board"), &json!({ "sessions": sessions, "unheld": unheld }));
    // New files that were never pushed are named only in their own clone.
    let unpushed =
        json!([{ "name": "side", "unlanded": ["side"] }, { "name": "merged", "unlanded": ["part"] }]);
    assert_has(&fixture.data("one", "board")["sessions"], &unpushed);
    let board = fixture.data("new", "board");
    let items = board["unheld"].as_array().unwrap().iter().filter(|item| item["kind"] != "task");
    assert_eq!(items.count(), 2, "{board:#}");

    fixture.sh("side", "git push -q --no-verify origin side");
    assert_eq!(fixture.data("new", "await --green side --timeout 0")["state"], "green");
    // The asker's clone is not in the fixture, so no command shows this answer.
    fixture.sh("origin.git", "git grep -q 'Port 8080' refs/majordomus/board");
}

fn unpublished_operations_of_every_kind_are_published_at_the_next_contact(release: Release) {
    assert_published(&Fixture::open(release, "unpublished"));
}

fn the_copy_of_the_ledger_serves_when_the_first_is_cut_short(release: Release) {
    let fixture = Fixture::open(release, "unpublished");
    fixture.sh("one", r#"edit .git/majordomus/board-*.json 's/"queue".*//'"#);
    assert_published(&fixture);
}

fn unpublished_claims_bind_the_clone_before_any_contact(release: Release) {
    let fixture = Fixture::open(release, "unpublished");
    fixture.sh("", "mv origin.git away.git");
    fixture.refused("side", "majordomus start 'More work' --path claimed", "claim-conflict");
    assert_eq!(fixture.data("one", "claim --next adr")["ids"], json!(["adr:0009"]));
}

fn an_unpublished_claim_yields_to_one_that_was_published_first(release: Release) {
    let fixture = Fixture::open(release, "unpublished");
    fixture.clone_as("rival");
    fixture.sh("rival", "majordomus start 'Rival work' --path contested");
    let said = fixture.sh("one", "majordomus context 2>&1 && settle");
    assert!(said.contains("you do not hold contested"), "{said}");
    let kept = json!({ "name": "one", "paths": ["restored", "started", "claimed"] });
    assert_has(
        &fixture.seen_by_a_newcomer("board")["sessions"],
        &json!([kept, { "name": "rival", "paths": ["contested"] }]),
    );
}

fn a_clock_that_was_seen_to_be_fast_still_holds_nothing_past_its_lease(release: Release) {
    let mut fixture = Fixture::open(release, "unpublished");
    fixture.pass_minutes(150);
    assert_eq!(find(&fixture.data("one", "board")["sessions"], "name", "two")["state"], "expired");
}

fn an_unconfirmed_push_counts_once_whether_or_not_it_landed(release: Release) {
    for landed in ["refs/majordomus/board", "refs/before-the-push"] {
        let fixture = Fixture::open(release, "interrupted");
        fixture.sh("origin.git", &format!("git update-ref refs/majordomus/board {landed}"));
        fixture.sh("one", "majordomus context && settle");
        let sessions = json!([
            { "name": "one", "paths": ["delivered", "attempted", "handed-in"], "ids": ["adr:0002"] },
            { "name": "two", "paths": ["theirs/all"] },
        ]);
        assert_has(&fixture.seen_by_a_newcomer("board")["sessions"], &sessions);
    }
}

fn a_command_that_ran_out_of_time_gets_the_same_number_when_it_is_run_again(release: Release) {
    let fixture = Fixture::open(release, "interrupted");
    let again = fixture.try_sh("one", "MAJORDOMUS_SESSION=impatient majordomus claim --next adr --json");
    assert_eq!(again.exits(0).json()["data"]["ids"], json!(["adr:0001"]));
    assert_eq!(
        find(&fixture.seen_by_a_newcomer("board")["sessions"], "name", "impatient")["ids"],
        json!(["adr:0001"])
    );
}

fn the_last_answer_of_the_remote_is_remembered(release: Release) {
    let current = &Fixture::open(release, "behind").data("one", "context --offline")["facts"]["current"];
    assert_has(
        current,
        &json!({ "state": "unverified", "last_known_behind": 7, "newest_release": "v1.2.0" }),
    );
}

fn work_can_be_saved_after_an_update_met_a_conflict(release: Release) {
    let said = Fixture::open(release, "behind").sh("one", "save notes 2>&1");
    assert!(said.contains("warning[behind-trunk]"), "{said}");
}

fn a_clone_without_a_remote_keeps_its_board_and_each_worktree_its_session(release: Release) {
    let fixture = Fixture::open(release, "alone");
    let board = |you: &str| -> Value {
        let one = json!({ "name": "one", "paths": ["held"], "ids": ["adr:0001"], "you": you == "one" });
        let side = json!({ "name": "side", "state": "active", "paths": ["beside"], "you": you == "side" });
        json!({ "sessions": [one, side], "unheld": [{ "text": "Who knows the parser?" }] })
    };
    for worktree in ["one", "side"] {
        assert_has(&fixture.data(worktree, "board"), &board(worktree));
    }
    assert_eq!(fixture.data("one", "await --green side --timeout 0")["state"], "green");
    assert_eq!(fixture.data("one", "claim --next adr")["ids"], json!(["adr:0003"]));
    fixture.refused("side", "save held", "claim-conflict");
    fixture.sh("one", "save held");
}

test_each_release!(
    unpublished_operations_of_every_kind_are_published_at_the_next_contact,
    the_copy_of_the_ledger_serves_when_the_first_is_cut_short,
    unpublished_claims_bind_the_clone_before_any_contact,
    an_unpublished_claim_yields_to_one_that_was_published_first,
    a_clock_that_was_seen_to_be_fast_still_holds_nothing_past_its_lease,
    an_unconfirmed_push_counts_once_whether_or_not_it_landed,
    a_command_that_ran_out_of_time_gets_the_same_number_when_it_is_run_again,
    the_last_answer_of_the_remote_is_remembered,
    work_can_be_saved_after_an_update_met_a_conflict,
    a_clone_without_a_remote_keeps_its_board_and_each_worktree_its_session,
);
