use serde_json::{Value, json};

use super::{Waiter, alone, once};
use crate::harness::{Sandbox, eventually};

/// The gate runs for as long as `hold` exists.
const HELD_GATE: &str = r#"[gate]
commands = ['touch "$ROOT/entered"; while [ -e "$ROOT/hold" ]; do sleep 0.05; done']"#;

fn running(sandbox: &Sandbox) -> Value {
    let board = sandbox.run("one", &["board", "--json"]).exits(0).json();
    board["data"]["sessions"].as_array().unwrap().iter().map(|session| session["running"].clone()).collect()
}

fn advice(sandbox: &Sandbox) -> Value {
    let data = once(sandbox, "one", &["--landed", "api"]);
    json!([data["retry_after_s"], data["retry_basis"]])
}

fn held_finish(sandbox: &Sandbox) -> Waiter {
    sandbox.sh("api", "rm -f ../entered && touch ../hold && majordomus start api && save a");
    let finish = Waiter::spawn(&mut sandbox.majordomus("api", &["finish"]));
    eventually("the gate", || sandbox.root.join("entered").exists());
    finish
}

#[test]
fn it_prices_the_retry_and_shows_what_runs() {
    let sandbox = alone("", HELD_GATE);
    sandbox.sh("one", "git worktree add -q ../api -b api");
    assert_eq!(advice(&sandbox), json!([300, "quiet"]));
    for expected in [json!([60, "no-prior"]), json!([30, "typical-run"])] {
        let finish = held_finish(&sandbox);
        assert_eq!(advice(&sandbox), expected);
        assert_eq!(running(&sandbox), json!(["finish"]));
        assert!(sandbox.sh("one", "majordomus context").contains("running: finish"));
        sandbox.sh(".", "rm hold");
        finish.ended().exits(0);
        assert_eq!(running(&sandbox), json!([null]));
    }
    sandbox.sh("one", "settle; rm -r .git/majordomus/logbook");
    assert_eq!(once(&sandbox, "one", &["--green", "api"])["met"], true);
}

#[test]
fn a_killed_verb_is_not_running_and_a_waiter_holds_nobody_up() {
    let sandbox = alone("", "");
    sandbox.sh("one", "majordomus start api");
    let waiter = Waiter::begin(&sandbox, "one", &["--trunk-moved"]);
    assert!(
        sandbox
            .sh("one", "majordomus claim src && majordomus check && majordomus board")
            .contains("running: await")
    );
    waiter.signal(&sandbox, "KILL");
    waiter.ended();
    assert_eq!(running(&sandbox), json!([null]));
    assert_eq!(
        sandbox.sh("one", "majordomus release src >/dev/null && ls .git/majordomus/logbook/running"),
        ""
    );
}

#[test]
fn it_can_be_turned_off() {
    let sandbox = alone("", "[await]\nlogbook = false");
    sandbox.sh("one", "git branch api && majordomus start api");
    assert_eq!(advice(&sandbox), json!([120, "logbook-off"]));
    assert!(!sandbox.root.join("one/.git/majordomus/logbook").exists());
}

#[test]
fn it_is_bounded_survives_damage_and_records_no_hook() {
    let sandbox = alone("", "");
    sandbox.sh("one", "majordomus install && git branch api && save README 1");
    let folder = sandbox.root.join("one/.git/majordomus/logbook");
    assert!(!folder.exists());
    std::fs::create_dir(&folder).unwrap();
    for _ in 0..2 {
        std::fs::write(folder.join("current.jsonl"), b"{\"version\":1,\xff\n".repeat(10_000)).unwrap();
        assert_eq!(advice(&sandbox), json!([300, "quiet"]));
    }
    let size = |name: &str| folder.join(name).metadata().unwrap().len();
    assert!(size("current.jsonl") + size("previous.jsonl") < 160_000);
    assert_eq!(std::fs::read_to_string(folder.join("current.jsonl")).unwrap().lines().count(), 2);
}
