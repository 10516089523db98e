//! Asking the remote: bounded, shared and without a prompt.

use std::net::TcpListener;
use std::sync::atomic::Ordering::SeqCst;

use super::{Fleet, PATIENT, Route, at_once, processes_in};
use crate::harness::eventually;

fn logged_commit(fleet: &Fleet, file: &str) -> String {
    fleet.sandbox.try_sh("c0", &format!("export MAJORDOMUS_LOG=1; save {file}")).exits(0).stderr
}

fn commits_pass_a_remote_that_never_answers(scheme: &str) {
    let fleet = Fleet::new(
        Route::Path,
        1,
        "[trunk]\nhook_timeout = '300ms'\nfetch_timeout = '300ms'\nrefresh_timeout = '6s'",
    );
    // The system completes each connection, and nothing ever reads it.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    fleet.sandbox.sh("c0", &format!("git remote set-url origin {scheme}://git@{address}/origin.git"));
    if which::which("ssh").is_err() {
        // It stands in for an ssh that waits for the server's greeting, in a grandchild of git.
        fleet.sandbox.sh("c0", "git config ssh.variant ssh; git config core.sshCommand 'sleep 600; :'");
    }
    let first = logged_commit(&fleet, "a");
    assert!(
        first.contains("unverified: origin did not answer within 300ms")
            && first.contains("waiting for the refresher"),
        "{first}"
    );
    let second = logged_commit(&fleet, "b");
    assert!(
        second.contains("unverified")
            && !second.contains("waiting for the refresher")
            && !second.contains("detach"),
        "{second}"
    );
    let started = fleet.sandbox.run("c0", &["--json", "start", "offline", "--path", "a"]).exits(0).json();
    assert_eq!(
        (&started["data"]["published"], &started["data"]["facts"]["current"]["state"]),
        (&false.into(), &"unverified".into())
    );
    eventually("the refresher and all that it started end", || processes_in(&fleet.sandbox.root).is_empty());
    drop(listener);
}

#[test]
fn commits_pass_a_silent_http_remote() {
    commits_pass_a_remote_that_never_answers("http");
}

#[test]
fn commits_pass_a_silent_ssh_remote() {
    commits_pass_a_remote_that_never_answers("ssh");
}

#[test]
fn a_remote_that_wants_a_password_never_prompts() {
    let fleet = Fleet::new(Route::Http, 1, PATIENT);
    fleet.host.conditions.needs_header.store(true, SeqCst);
    let script = r#"printf '#!/bin/sh\ntouch "$ROOT/prompted"\n' >../askpass; chmod +x ../askpass
        git config core.askPass "$ROOT/askpass"; export GIT_ASKPASS="$ROOT/askpass" SSH_ASKPASS="$ROOT/askpass" DISPLAY=:0
        verdict save a; test ! -e ../prompted"#;
    assert_eq!(fleet.sandbox.sh("c0", script), "unverified warning[not-announced] passed\n");
}

#[test]
fn the_board_is_reached_with_the_users_own_configuration() {
    let fleet = Fleet::new(Route::Http, 2, PATIENT);
    fleet.host.conditions.needs_header.store(true, SeqCst);
    fleet.sandbox.sh("c0", "git config http.extraHeader 'X-Team: secret'");
    let published =
        |clone| fleet.sandbox.run(clone, &["--json", "start", "work"]).json()["data"]["published"].clone();
    assert_eq!((published("c0"), published("c1")), (true.into(), false.into()));
    fleet.sandbox.sh("c1", "git config --global http.extraHeader 'X-Team: secret'");
    assert_eq!(published("c1"), true);
}

#[test]
fn a_slow_answer_still_serves_the_next_caller() {
    let fleet = Fleet::new(Route::Http, 1, "[trunk]\nhook_timeout = '50ms'\nmax_behind = 1");
    fleet.sandbox.sh("", "advance 3");
    fleet.host.conditions.delay_ms.store(200, SeqCst);
    assert_eq!(fleet.sandbox.sh("c0", "verdict save a"), "unverified warning[not-announced] passed\n");
    assert_eq!(
        fleet.sandbox.sh("c0", "settle; verdict save a"),
        "refused[behind-trunk] refused[not-announced] stopped\n"
    );
}

#[test]
fn pre_commit_asks_only_as_its_answer_ages() {
    // A footprint would be a request of another kind.
    let fleet = Fleet::new(Route::Http, 1, &format!("{PATIENT}[collisions]\npublish = false\n"));
    // So would the news that the work has its first commit.
    fleet.sandbox.sh("c0", "majordomus start work --path . && save a && settle");
    let commit_after = |age: &str| {
        let before = fleet.host.conditions.requests.load(SeqCst);
        let script = format!("export MAJORDOMUS_CLOCK_SKEW={age}; MAJORDOMUS_LOG=1 save a; settle");
        let log = fleet.sandbox.try_sh("c0", &script).exits(0).stderr;
        (fleet.host.conditions.requests.load(SeqCst) > before, log.contains("waiting for the refresher"))
    };
    assert_eq!(
        ["0s", "6m", "7m", "30m"].map(commit_after),
        [(false, false), (true, false), (false, false), (true, true)]
    );
}

#[test]
fn many_callers_share_one_refresher() {
    let fleet = Fleet::new(Route::Http, 1, PATIENT);
    fleet.sandbox.sh("", "advance 2");
    fleet.host.conditions.delay_ms.store(400, SeqCst);
    for ran in at_once((0..30).map(|_| fleet.sandbox.majordomus("c0", &["--json", "context"]))) {
        assert_eq!(ran.exits(0).json()["data"]["facts"]["current"]["behind"], 2);
    }
    let requests = fleet.host.conditions.requests.load(SeqCst);
    assert!(requests < 30, "{requests} requests, where thirty separate listings would take sixty");
}

#[test]
fn a_remote_crowded_with_pull_requests_is_listed_narrowly() {
    let fleet = Fleet::new(Route::Path, 2, PATIENT);
    fleet.sandbox.sh(
        "origin.git",
        r#"tip=$(git rev-parse main); seq 2500 | sed "s|.*|$tip refs/pull/&/head|" | sort -k2 >packed-refs"#,
    );
    fleet.sandbox.sh("c0", "majordomus context; majordomus -C ../c1 start other --path src; advance 2");
    let script = "MAJORDOMUS_LOG=$ROOT/log majordomus context --json; settle; grep -q 'ls-remote --heads --tags' $ROOT/log";
    let briefing = fleet.sandbox.try_sh("c0", script).exits(0).json();
    assert_eq!(
        (&briefing["data"]["facts"]["current"]["behind"], &briefing["data"]["workers"][0]["name"]),
        (&2.into(), &"c1".into())
    );
}
