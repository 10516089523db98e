//! A board that a release wrote, with every field filled.

use serde_json::json;

use super::fixture::{Fixture, Release};
use super::{REBASE, SQUASH, assert_board_is_shown_as_then, assert_has, find};

fn joined(release: Release) -> Fixture {
    let fixture = Fixture::open(release, "board");
    fixture.clone_as("new");
    fixture
}

fn it_is_shown_as_the_release_showed_it(release: Release) {
    assert_board_is_shown_as_then(&Fixture::open(release, "board"));
}

fn a_rewrite_keeps_every_field(release: Release) {
    let fixture = Fixture::open(release, "board");
    fixture.rewrite_board();
    assert_board_is_shown_as_then(&fixture);
    assert_eq!(fixture.seen_by_a_newcomer("await --green search --timeout 0")["state"], "green");
    let briefing = fixture.data("asker", "context");
    assert_has(&briefing["answers"], &json!([{ "from": "maker", "text": "Port 8080" }]));
}

fn its_claims_refuse_and_its_numbers_stay_reserved(release: Release) {
    let fixture = joined(release);
    fixture.sh("new", "majordomus install && majordomus start 'New work'");
    for refused in ["majordomus claim src", r"majordomus claim 'odd name\.txt'", "majordomus take T1"] {
        assert!(fixture.refused("new", refused, "claim-conflict").contains("maker"));
    }
    fixture.refused("new", "majordomus claim --id adr:0002", "identifier-taken");
    assert_eq!(fixture.data("new", "claim --next adr")["ids"], json!(["adr:0003"]));
    // An expired session and a finished one hold no path.
    assert_eq!(fixture.data("new", "claim old src/search")["paths"], json!(["old", "src/search"]));
    assert!(fixture.refused("new", "save src/upload/c", "claim-conflict").contains("maker"));
}

fn its_receipt_makes_a_branch_green(release: Release) {
    let fixture = joined(release);
    assert_eq!(fixture.data("new", "await --green search --timeout 0")["state"], "green");
    fixture.try_sh("new", "majordomus await --green upload --timeout 0").exits(124);
}

fn its_work_is_recognised_when_it_lands_in_another_form(release: Release) {
    for (landing, is_rewritten) in [(SQUASH, false), (REBASE, false), (SQUASH, true), (REBASE, true)] {
        let fixture = joined(release);
        if is_rewritten {
            fixture.rewrite_board();
        }
        let land = format!("land() {{ {landing}; }}; save first && land origin/upload && land origin/search");
        fixture.sh("new", &format!("{land} && git push -q origin main :upload :search"));
        // This clone has never had the branches, so only the board tells it what they were.
        fixture
            .sh("", "git clone -q --no-local origin.git later && cd later && majordomus context && settle");
        let board = fixture.data("later", "board");
        for name in ["maker", "finisher"] {
            assert_has(
                find(&board["sessions"], "name", name),
                &json!({ "state": "finished", "unlanded": [] }),
            );
        }
        assert!(board["unheld"].as_array().unwrap().iter().all(|item| item["kind"] != "review"), "{board:#}");
    }
}

fn its_asks_can_be_answered_and_the_asker_hears_each_thing_once(release: Release) {
    let fixture = joined(release);
    let open = find(&fixture.data("new", "board")["unheld"], "text", "Who knows the parser?")["id"].clone();
    fixture.sh(
        "new",
        &format!("majordomus start Help && majordomus take {open} && majordomus answer {open} Me"),
    );

    let first = fixture.try_sh("asker", "majordomus context --json").exits(0).json();
    let answers = json!([{ "from": "maker", "text": "Port 8080" }, { "from": "new", "text": "Me" }]);
    let facts = json!({ "announced": { "state": "announced" }, "useful": { "state": "declined" } });
    assert_has(&first["data"], &json!({ "answers": answers, "facts": facts }));
    let first = first.to_string();
    assert!(first.contains("The second reason") && !first.contains("The first reason"), "{first}");
    assert!(!fixture.sh("asker", "majordomus context --json").contains("The second reason"));
}

fn the_end_of_an_mcp_server_is_said_once(release: Release) {
    let fixture = Fixture::open(release, "board");
    let fell_back = || fixture.data("fallen", "context")["facts"]["attached"]["fell_back"].take();
    assert_eq!([fell_back(), fell_back()], [true, false]);
}

test_each_release!(
    it_is_shown_as_the_release_showed_it,
    a_rewrite_keeps_every_field,
    its_claims_refuse_and_its_numbers_stay_reserved,
    its_receipt_makes_a_branch_green,
    its_work_is_recognised_when_it_lands_in_another_form,
    its_asks_can_be_answered_and_the_asker_hears_each_thing_once,
    the_end_of_an_mcp_server_is_said_once,
);
