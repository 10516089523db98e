//! State files, locks, deadlines and signals.

use std::net::TcpListener;

use serde_json::{Value, json};

use super::fake::TOKEN;
use super::{Envelope, HEAD, MERGE, Scene, both_apis};
use crate::harness::eventually;

const KEPT: &str = "pr-merged --pr 7 --state waits/merge.json";
const FILE: &str = "waits/merge.json";
const LOCK: &str = "waits/merge.json.lock";

/// Takes connections, and never answers.
fn silent_server() -> (TcpListener, [(&'static str, String); 2]) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    (listener, [("GITHUB_GRAPHQL_URL", format!("{url}/graphql")), ("GITHUB_API_URL", url)])
}

#[test]
fn a_wait_that_timed_out_resumes_with_the_command_it_gave() {
    both_apis("", |scene| {
        let result = scene.wait(&format!("{KEPT} --timeout 0 --rest-page-size 5")).is("timed-out", "is open");
        let saved: Value = serde_json::from_str(&scene.read(FILE)).unwrap();
        assert_eq!((&saved["schemaVersion"], &saved["terminalResult"]), (&json!(1), &json!("timed-out")));
        assert_eq!(
            (&saved["identity"], &saved["observation"]),
            (&result.0["identity"], &result.0["observation"])
        );
        assert!(!scene.read(FILE).contains(TOKEN) && !scene.read(FILE).contains("raw reply"));

        scene.github.becomes("pull = 'merged'");
        let mut shell = scene.sandbox.command("", "sh");
        shell.args(["-c", &format!("{} --json", result.0["resume"].as_str().unwrap())]);
        Envelope::of(shell.envs(scene.github.environment())).is("satisfied", "");
        assert!(scene.read(FILE).contains("satisfied"));
    });
}

#[test]
fn the_file_of_another_wait_is_left_alone() {
    let scene = Scene::new("");
    scene.wait(&format!("{KEPT} --timeout 0")).is("timed-out", "");
    let (before, requests) = (scene.read(FILE), scene.github.log().len());
    for other in [format!("{KEPT} --head bbbbbbb"), format!("{KEPT} --repo git.test/acme/app")] {
        scene.wait(&other).is("invalidated", "another wait");
    }
    assert_eq!((scene.read(FILE), scene.github.log().len()), (before, requests));
}

#[test]
fn a_short_head_and_the_whole_one_are_one_wait() {
    let scene = Scene::new("");
    for head in [&HEAD[..7], HEAD] {
        scene.wait(&format!("{KEPT} --timeout 0 --head {head}")).is("timed-out", "is open");
    }
}

#[test]
fn a_file_is_read_however_it_was_saved_and_without_a_digest() {
    let scene = Scene::new("");
    let identity = json!({ "repo": "Acme/App", "pr": 7, "head": HEAD });
    let saved = json!({ "schemaVersion": 1, "kind": "pr-merged", "identity": identity, "updatedAt": "" });
    let utf16 = format!("\u{feff}{saved:#}\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for content in [Vec::new(), format!("\u{feff}{saved}").into_bytes(), utf16] {
        scene.write(FILE, content);
        scene.wait(&format!("{KEPT} --timeout 0")).is("timed-out", "is open");
    }
}

#[test]
fn a_file_that_is_not_a_state_is_never_overwritten() {
    let scene = Scene::new("pull = 'merged'");
    let contents =
        [("{\"schemaVersion\": 1, \"ki", "is damaged"), ("null", "is damaged"), ("{}", "is damaged")];
    for (content, cause) in contents.into_iter().chain([("{\"schemaVersion\": 2}", "is of version 2")]) {
        scene.write(FILE, content);
        scene.wait(KEPT).is("operational-error", cause);
        assert_eq!(scene.read(FILE), content);
    }
    for packages in [&"[[package]]\n".repeat(20), "version = 4\n", "{\"version\": 4}"] {
        scene.write("Cargo.lock", packages);
        scene.wait(&format!("{MERGE} --state Cargo")).is("operational-error", "not the lock of a wait");
        assert_eq!(scene.read("Cargo.lock"), packages);
    }
    scene.write("package.json", "{\"name\": \"app\"}");
    let result = scene.wait(&format!("{MERGE} --state package.json")).is("operational-error", "name another");
    assert!(!result.0["reason"].to_string().contains("rm --"));
    scene.wait(&format!("{MERGE} --state waits")).is("operational-error", "not a regular file");
    scene.wait(&format!("{MERGE} --state {FILE}/below")).is("operational-error", "cannot write");
}

#[test]
fn a_default_place_that_cannot_be_written_does_not_stop_the_wait() {
    let scene = Scene::new("pull = 'merged'");
    scene.write(".home/.local", "a file where the folder should be");
    scene.wait(MERGE).is("satisfied", "");
}

#[test]
fn a_file_has_one_waiter_and_a_killed_one_is_taken_over() {
    both_apis("", |scene| {
        let mut first = scene.begin(KEPT);
        first.keeps_waiting();
        scene.wait(KEPT).is("operational-error", &format!("another wait (process {})", first.child.id()));
        drop(first);
        assert!(scene.sandbox.root.join(LOCK).exists());
        scene.github.becomes("pull = 'merged'");
        scene.wait(KEPT).is("satisfied", "");
        assert!(!scene.sandbox.root.join(LOCK).exists());
    });
}

#[test]
fn the_lock_of_another_program_holds_while_its_process_lives() {
    let scene = Scene::new("pull = 'merged'");
    let live = std::process::id();
    for held in [json!({ "pid": live }).to_string(), format!("{live}:1800000000.5"), format!("{live}\n")] {
        scene.write(LOCK, held);
        scene.wait(KEPT).is("operational-error", &format!("another wait (process {live})"));
    }
    let dead = json!({ "pid": i32::MAX }).to_string();
    for left in [&dead, "99999999:stale", "99999999999:stale\r\n", "{\"schemaVersion\":1,\"pi", "\0\0"] {
        scene.write(LOCK, left);
        scene.wait(KEPT).is("satisfied", "");
    }
}

#[test]
fn a_signal_cancels_a_long_sleep() {
    for signal in ["TERM", "INT"] {
        both_apis("", |scene| {
            let waiter = scene.begin(&format!("{KEPT} --interval 1h"));
            eventually("the first round", || scene.read(FILE).contains("OPEN"));
            waiter.signal(signal);
            assert_eq!(waiter.result().is("cancelled", "").0["observation"]["state"], "OPEN");
            assert!(scene.read(FILE).contains("cancelled") && !scene.sandbox.root.join(LOCK).exists());
        });
    }
}

#[test]
fn a_signal_cancels_a_request_that_gets_no_answer() {
    for verb in ["wait", "inspect"] {
        let (scene, (listener, addresses)) = (Scene::new(""), silent_server());
        let waiter = scene.spawn(scene.command(&format!("{verb} {MERGE}")).envs(addresses));
        let _connection = listener.accept().unwrap();
        waiter.signal("TERM");
        // The request's own limit is 30 seconds.
        assert!(waiter.result().is("cancelled", "").metric("durationMilliseconds") < 29_000);
    }
}

#[test]
fn a_server_that_never_answers_does_not_hold_the_wait_past_its_deadline() {
    let (scene, (_listener, addresses)) = (Scene::new(""), silent_server());
    let result = Envelope::of(scene.command(&format!("wait {MERGE} --timeout 0.1")).envs(addresses));
    assert!(result.is("timed-out", "did not answer in time").metric("durationMilliseconds") < 29_000);
}
