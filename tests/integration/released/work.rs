//! The records of work on a board that 0.2.0 wrote.

use serde_json::{Value, json};

use super::fixture::{Fixture, V0_2_0};
use super::{REBASE, SQUASH, assert_board_is_shown_as_then, assert_has, find};

/// Runs `check` on the board as 0.2.0 left it, and again after today's program has rewritten it. The clone `new` has
/// neither hooks nor a session.
fn before_and_after_a_rewrite(check: impl Fn(&Fixture)) {
    for is_rewritten in [false, true] {
        let fixture = Fixture::open(V0_2_0, "work");
        if is_rewritten {
            fixture.rewrite_board();
        }
        fixture.clone_as("new");
        check(&fixture);
    }
}

/// The state of the work of the session `by`, as a new clone sees it. Such a clone has none of the deleted branches.
fn state_of(fixture: &Fixture, by: &str) -> Value {
    find(&fixture.seen_by_a_newcomer("board")["work"], "by", by)["state"].clone()
}

#[test]
fn every_record_is_shown_as_the_release_showed_it() {
    before_and_after_a_rewrite(assert_board_is_shown_as_then);
}

#[test]
fn open_work_and_work_in_review_hold_their_tasks() {
    before_and_after_a_rewrite(|fixture| {
        for (task, holder) in [("T1", "ann"), ("T2", "bob"), ("T3", "cy"), ("T6", "gus")] {
            let said = fixture.refused("new", &format!("majordomus take {task}"), "claim-conflict");
            assert!(said.contains(&format!("held by {holder}")), "{said}");
        }
        // The work on these has landed, and has gone.
        fixture.sh("new", "majordomus take T4 && majordomus take T5");
    });
}

#[test]
fn work_in_every_state_holds_its_number() {
    before_and_after_a_rewrite(|fixture| {
        fixture.sh("new", "majordomus start 'New work'");
        for (number, holder) in (1..).zip(["ann", "bob", "cy", "eve", "eve", "gus"]) {
            let said =
                fixture.refused("new", &format!("majordomus claim --id adr:{number}"), "identifier-taken");
            assert!(said.contains(holder), "{said}");
        }
        assert_eq!(fixture.data("new", "claim --next adr")["ids"], json!(["adr:0007"]));
    });
}

#[test]
fn only_open_sessions_hold_paths_and_a_take_over_stands() {
    before_and_after_a_rewrite(|fixture| {
        fixture.sh("new", "majordomus start 'New work' --path parse --path shipped --path dropped");
        for (path, holder) in [("draft/other", "ann"), ("draft/taken", "hal"), ("lexer", "gus")] {
            let said = fixture.refused("new", &format!("majordomus claim {path}"), "claim-conflict");
            assert!(said.contains(&format!("held by {holder}")), "{said}");
        }
    });
}

#[test]
fn a_claim_for_an_exempt_branch_meets_only_other_work_for_that_branch() {
    before_and_after_a_rewrite(|fixture| {
        fixture.clone_as("backport");
        let start =
            "git switch -qc backport --no-track origin/release/1.2 && majordomus start Backport --path cart";
        assert!(fixture.refused("backport", start, "claim-conflict").contains("held by fay"));
        fixture.sh("new", "majordomus start 'Work for the trunk' --path cart");
    });
}

#[test]
fn a_receipt_makes_a_branch_green_under_its_name_on_the_remote() {
    before_and_after_a_rewrite(|fixture| {
        assert_eq!(fixture.data("new", "await --green parser --timeout 0")["state"], "green");
        fixture.try_sh("new", "majordomus await --green lexer --timeout 0").exits(124);
    });
}

#[test]
fn work_that_has_ended_is_remembered_without_its_branch() {
    before_and_after_a_rewrite(|fixture| {
        assert_eq!(fixture.data("new", "await --landed shipped --timeout 0")["state"], "landed");
        let gone = fixture.try_sh("new", "majordomus await --landed closed --timeout 0");
        assert!(gone.code != 0 && gone.stdout.contains("gone"), "{gone:?}");
    });
}

#[test]
fn a_landing_in_another_form_is_recognised_from_the_stored_patches() {
    for landing in [SQUASH, REBASE] {
        before_and_after_a_rewrite(|fixture| {
            let land =
                format!("land() {{ {landing}; }}; save first && land origin/parser && land origin/print");
            fixture.sh("new", &format!("{land} && git push -q origin main :parser :print"));
            let board = fixture.seen_by_a_newcomer("board");
            // Dee had pushed on top of Cy's work, and the whole has landed.
            for by in ["bob", "cy", "dee"] {
                assert_eq!(find(&board["work"], "by", by)["state"], "landed", "{board:#}");
            }
            assert!(
                board["unheld"].as_array().unwrap().iter().all(|item| item["kind"] != "review"),
                "{board:#}"
            );
            fixture.sh("new", "majordomus take T2 && majordomus take T3");
        });
    }
}

#[test]
fn a_branch_that_is_deleted_unmerged_has_gone() {
    before_and_after_a_rewrite(|fixture| {
        fixture.sh("new", "git push -q origin :parser");
        assert_eq!(state_of(fixture, "bob"), "gone");
    });
}

#[test]
fn a_hotfix_lands_on_its_exempt_branch() {
    before_and_after_a_rewrite(|fixture| {
        let land = format!("land() {{ {SQUASH}; }}; git switch -q release/1.2 && land origin/hotfix");
        fixture.sh("new", &format!("{land} && git push -q origin HEAD :hotfix"));
        assert_eq!(state_of(fixture, "fay"), "landed");
    });
}

#[test]
fn a_hotfix_is_still_updated_from_its_exempt_branch() {
    before_and_after_a_rewrite(|fixture| {
        fixture.sh("new", "git switch -q release/1.2 && save released && git push -q");
        fixture.sh("fay", "majordomus update");
        assert_eq!(fixture.sh("fay", "ls released && cat README"), "released\nhello\n");
    });
}

#[test]
fn a_handover_moves_its_path_task_and_number() {
    before_and_after_a_rewrite(|fixture| {
        let item = find(&fixture.data("new", "board")["unheld"], "kind", "handover")["id"].clone();
        assert!(fixture.sh("new", &format!("majordomus take {item} && settle")).contains("git switch"));
        let board = fixture.seen_by_a_newcomer("board");
        let taker = find(&board["sessions"], "name", "new");
        assert_has(taker, &json!({ "paths": ["lexer"], "ids": ["adr:0006"] }));
        assert!(taker["taken"].as_array().unwrap().contains(&json!("W-T6")), "{taker:#}");
    });
}

#[test]
fn an_upgraded_clone_goes_on_with_its_own_records() {
    before_and_after_a_rewrite(|fixture| {
        let briefing = fixture.sh("ann", "majordomus context");
        assert!(briefing.contains("Is the draft ready?") && briefing.contains("It is urgent"), "{briefing}");
        fixture.sh("ann", "save draft/b && git push -q origin draft && majordomus finish && settle");
        // A fix to work in review needs no session.
        fixture.sh("bob", "save parse/a && git push -q origin parse:parser && settle");

        let board = fixture.seen_by_a_newcomer("board");
        for (by, task, number) in [("ann", "W-T1", "adr:0001"), ("bob", "W-T2", "adr:0002")] {
            let records: Vec<_> =
                board["work"].as_array().unwrap().iter().filter(|work| work["by"] == by).collect();
            let [record] = records[..] else { panic!("{by} has not one record in {board:#}") };
            let tip = fixture.sh(by, "git rev-parse HEAD");
            assert_has(
                record,
                &json!({ "state": "in-review", "tip": tip.trim(), "tasks": [task], "ids": [number] }),
            );
        }
    });
}
