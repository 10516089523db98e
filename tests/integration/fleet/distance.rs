//! A remote that is slow, and commands whose background jobs end with them.

use super::{Fleet, PATIENT, Route, at_once, kill, processes_in};
use crate::harness::eventually;

/// `c0` holds `src`, `c1` has seen that, and the board has changed since.
fn with_a_known_claim(policy: &str) -> Fleet {
    let fleet = Fleet::new(Route::Path, 2, policy);
    fleet.sandbox.sh(
        "c1",
        "majordomus -C ../c0 start first --path src; git switch -qc topic; majordomus start second --path docs; settle
        majordomus -C ../c0 claim lib",
    );
    fleet
}

/// The listing is answered at once, and the fetch of the board not before `$ROOT/go` exists.
const STALL_THE_FETCH: &str = r#"git config remote.origin.uploadpack \
    'case $GIT_DIR in */store) until [ -e "$ROOT/go" ]; do sleep 0.1; done ;; esac; git upload-pack'"#;

#[test]
fn a_known_claim_refuses_while_it_is_checked_again() {
    let fleet = with_a_known_claim("[trunk]\nhook_timeout = '3s'\nfetch_timeout = '3s'");
    let script = format!(
        "{STALL_THE_FETCH}; verdict save src/a; git commit -qm Anyway --no-verify; verdict git push -q origin topic
        touch ../go; settle"
    );
    assert_eq!(fleet.sandbox.sh("c1", &script), "refused[claim-conflict] stopped\n".repeat(2));
}

#[test]
fn a_known_claim_refuses_nobody_once_the_remote_is_silent() {
    let fleet = with_a_known_claim("[trunk]\nhook_timeout = '3s'");
    let script = r#"git config remote.origin.uploadpack 'until [ -e "$ROOT/go" ]; do sleep 0.1; done; git upload-pack'
        verdict save src/a; touch ../go; settle"#;
    assert_eq!(fleet.sandbox.sh("c1", script), "unverified warning[claim-conflict] passed\n");
}

#[test]
fn a_command_that_makes_progress_outlasts_its_timeout() {
    let fleet = with_a_known_claim("[trunk]\nfetch_timeout = '3s'");
    let claimed = fleet.sandbox.try_sh("c1", "distant 2; majordomus --json claim tests").exits(0).json();
    assert_eq!(claimed["data"]["published"], true, "{claimed}");
}

#[test]
fn a_lease_is_renewed_where_background_jobs_end_with_their_command() {
    let fleet = Fleet::new(Route::Http, 2, PATIENT);
    fleet.sandbox.sh("c0", "git switch -qc topic; majordomus start first --path src; settle");
    for minutes in (14..=140).step_by(14) {
        fleet.sandbox.sh("c0", &format!("export MAJORDOMUS_CLOCK_SKEW={minutes}m; save src/a"));
        eventually("the jobs are dead", || {
            processes_in(&fleet.sandbox.root.join("c0")).into_iter().map(kill).count() == 0
        });
    }
    let script = "export MAJORDOMUS_CLOCK_SKEW=150m; verdict majordomus start second --path src";
    assert_eq!(fleet.sandbox.sh("c1", script), "refused[claim-conflict] stopped\n");
}

#[test]
fn the_winner_of_a_race_decides_for_a_loser_that_has_died() {
    let fleet = Fleet::new(Route::Path, 3, &format!("{PATIENT}[identifiers]\nadr = 'adr/{{id}}-*.md'"));
    let sandbox = &fleet.sandbox;
    fleet.race(&["start", "work"]).into_iter().for_each(|ran| drop(ran.exits(0)));
    fleet.settle();
    // Another write gets in before c0's push, and c0 never hears of the remote again.
    let script = r#"git config remote.origin.receivepack 'env -u GIT_DIR -u GIT_CONFIG_COUNT majordomus -C "$ROOT/c1" claim lib >&2
            git receive-pack "$ROOT/origin.git"; touch "$ROOT/pushed"; :'
        git config remote.origin.uploadpack '[ ! -e "$ROOT/pushed" ] || { touch "$ROOT/asked"; sleep 600; }; git upload-pack'"#;
    sandbox.sh("c0", script);
    let mut loser = sandbox.majordomus("c0", &["claim", "--next", "adr"]).spawn().unwrap();
    eventually("c0 has lost, and reads the board", || sandbox.root.join("asked").exists());
    eventually("c0 is dead", || processes_in(&sandbox.root.join("c0")).into_iter().map(kill).count() == 0);
    loser.wait().unwrap();
    let numbers = || {
        let holders = fleet.sessions().into_iter().filter(|session| !session["ids"].is_null());
        let mut numbers: Vec<_> =
            holders.map(|session| format!("{} {}", session["name"], session["ids"])).collect();
        numbers.sort();
        numbers.join(", ")
    };
    assert_eq!(numbers(), "");
    sandbox.sh("c2", "majordomus claim docs; majordomus claim --next adr");
    let expected = r#""c0" ["adr:0001"], "c2" ["adr:0002"]"#;
    assert_eq!(numbers(), expected);
    sandbox.sh(
        "c0",
        "git config --unset remote.origin.receivepack; git config --unset remote.origin.uploadpack; majordomus claim bin",
    );
    assert_eq!(numbers(), expected);
}

#[test]
fn a_burst_of_clones_costs_each_at_most_three_pushes() {
    let fleet = Fleet::new(Route::Path, 12, PATIENT);
    fleet.clones.iter().for_each(|clone| drop(fleet.sandbox.sh(clone, "distant 0.5")));
    let start = |clone: &String| fleet.sandbox.majordomus(clone, &["start", "work", "--path", clone]);
    at_once(fleet.clones.iter().map(start)).into_iter().for_each(|ran| drop(ran.exits(0)));
    let pushes = fleet.sandbox.sh("", "cat pushes").lines().count();
    assert!(fleet.sessions().len() == 12 && pushes <= 36, "{pushes} pushes");
}

#[test]
fn a_commit_leaves_colleagues_work_to_a_job() {
    let fleet = Fleet::new(Route::Path, 2, PATIENT);
    let sandbox = &fleet.sandbox;
    sandbox.sh(
        "c0",
        "for n in $(seq 12); do
            export MAJORDOMUS_SESSION=s$n; git switch -qc b$n main; majordomus start work --path p$n; save p$n; git push -q origin b$n
        done; settle",
    );
    sandbox.sh("c1", "git switch -qc topic; majordomus start mine --path mine; save mine; settle");
    sandbox.sh("", "for n in $(seq 12); do squash b$n keep; done");
    let log = sandbox
        .try_sh("c1", "export MAJORDOMUS_CLOCK_SKEW=11m; MAJORDOMUS_LOG=1 save mine; settle")
        .exits(0)
        .stderr;
    assert!(log.contains("waiting for the refresher") && !log.contains("sessions that have ended"), "{log}");
    // The commit is compared with what has just been fetched, in batches. No process is started for each colleague.
    let commands: Vec<&str> =
        log.lines().filter_map(|line| line.split_once(" ms: git ")?.1.split(' ').next()).collect();
    let runs = |command: &&str| commands.iter().filter(|other| *other == command).count();
    assert!(commands.iter().map(runs).max() < Some(12) && commands.len() <= 24, "{log}");
    let board = fleet.board();
    assert_eq!(board["work"].as_array().unwrap().iter().filter(|work| work["stage"] == "landed").count(), 12);
}
