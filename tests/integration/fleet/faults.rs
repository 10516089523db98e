//! Writes that go wrong half-way.

use std::sync::atomic::Ordering::SeqCst;

use super::{Fleet, PATIENT, Route};

#[test]
fn a_push_that_lands_but_answers_502_is_applied_once() {
    let fleet = Fleet::new(Route::Http, 1, &format!("{PATIENT}[identifiers]\nadr = 'adr/{{id}}-*.md'"));
    fleet.sandbox.run("c0", &["start", "decide"]).exits(0);
    fleet.host.conditions.garbled_pushes.store(1, SeqCst);
    let claimed = fleet.sandbox.run("c0", &["--json", "claim", "--next", "adr"]).exits(0).json();
    assert_eq!(fleet.host.conditions.garbled_pushes.load(SeqCst), 0);
    assert_eq!(
        (&claimed["data"]["ids"], &claimed["data"]["published"]),
        (&serde_json::json!(["adr:0001"]), &true.into())
    );
    assert_eq!(fleet.sessions()[0]["ids"], serde_json::json!(["adr:0001"]));
    assert_eq!(fleet.host.conditions.pushes.load(SeqCst), 2);
}

#[cfg(target_os = "linux")]
#[test]
fn a_kill_at_any_point_leaves_no_lock_and_loses_nothing_acknowledged() {
    // Over HTTP the host's own processes are out of the killer's reach, as a real host's are.
    let fleet = Fleet::new(Route::Http, 1, PATIENT);
    let clone = fleet.sandbox.root.join("c0");
    let began = std::time::Instant::now();
    fleet.sandbox.run("c0", &["start", "work"]).exits(0);
    let whole = began.elapsed();
    let mut acknowledged = Vec::new();
    for step in 0..24u32 {
        let (doomed, path) = (format!("doomed/{step}"), format!("kept/{step}"));
        let mut victim = fleet
            .sandbox
            .majordomus("c0", &["claim", &doomed])
            .stdout(std::process::Stdio::null())
            .spawn()
            .unwrap();
        std::thread::sleep(whole * step / 20);
        super::processes_in(&clone).into_iter().for_each(super::kill);
        if victim.wait().unwrap().success() {
            acknowledged.push(doomed);
        }
        let next = fleet.sandbox.run("c0", &["--json", "claim", &path]).exits(0).json();
        assert_eq!(next["data"]["published"], true, "{next}");
        acknowledged.push(path);
    }
    let held = fleet.sessions()[0]["paths"].as_array().unwrap().clone();
    assert!(
        acknowledged.iter().all(|path| held.contains(&path.as_str().into())),
        "{acknowledged:?} {held:?}"
    );
    fleet.sandbox.sh("c0", "git fsck --no-dangling 2>&1; git -C ../origin.git fsck --no-dangling 2>&1");
}

#[test]
fn a_clone_that_may_not_push_reads_the_board_and_is_not_blocked() {
    let fleet = Fleet::new(Route::Http, 2, PATIENT);
    fleet.sandbox.run("c0", &["start", "first", "--path", "src"]).exits(0);
    fleet.host.conditions.is_read_only.store(true, SeqCst);
    fleet.sandbox.run("c1", &["start", "second", "--path", "src"]).exits(1);
    let started = fleet.sandbox.run("c1", &["--json", "start", "second", "--path", "docs"]).exits(0).json();
    assert_eq!(
        (&started["data"]["published"], &started["data"]["facts"]["announced"]["state"]),
        (&false.into(), &"unverified".into())
    );
    assert!(started["notes"][0].as_str().unwrap().contains("403"), "{started}");
    fleet.sandbox.sh("c1", "save docs/guide.md");
    fleet.host.conditions.is_read_only.store(false, SeqCst);
    assert_eq!(fleet.sandbox.run("c1", &["--json", "context"]).json()["data"]["joined"], true);
    assert_eq!(fleet.sessions().len(), 2);
}

#[test]
fn fields_of_a_later_release_survive_our_write() {
    let fleet = Fleet::new(Route::Path, 2, PATIENT);
    fleet.sandbox.run("c0", &["start", "first"]).exits(0);
    let mut board = fleet.board();
    (board["motto"], board["sessions"][0]["mood"]) = ("onward".into(), "fine".into());
    let plant =
        "tree=$(printf '100644 blob %s\\tboard.json\\n' $(git hash-object -w ../later.json) | git mktree)
        git update-ref refs/majordomus/board $(git commit-tree -m Later $tree)";
    std::fs::write(fleet.sandbox.root.join("later.json"), board.to_string()).unwrap();
    fleet.sandbox.sh("origin.git", plant);
    fleet.race(&["start", "again", "--path", "{}"]).into_iter().for_each(|ran| drop(ran.exits(0)));
    let board = fleet.board();
    assert_eq!((&board["motto"], &board["sessions"][0]["mood"]), (&"onward".into(), &"fine".into()));
}

#[test]
fn the_name_of_a_repository_is_not_read_as_an_error() {
    let fleet = Fleet::new(Route::Http, 2, PATIENT);
    let url = fleet.host.url.replace("origin.git", "authentication.git");
    fleet
        .sandbox
        .sh("", &format!("ln -s origin.git authentication.git; git -C c0 remote set-url origin {url}"));
    fleet.host.conditions.dropped_pushes.store(1, SeqCst);
    let started = fleet.sandbox.run("c0", &["--json", "start", "first", "--path", "src"]).exits(0).json();
    assert_eq!(
        (fleet.host.conditions.dropped_pushes.load(SeqCst), &started["data"]["published"]),
        (0, &true.into())
    );
    fleet.sandbox.run("c1", &["start", "second", "--path", "src"]).exits(1);
}

#[test]
fn a_host_that_answers_but_fails_every_push_grants_nothing() {
    let fleet = Fleet::new(Route::Http, 1, "[trunk]\nfetch_timeout = '4s'");
    fleet.host.conditions.dropped_pushes.store(usize::MAX, SeqCst);
    fleet.sandbox.run("c0", &["start", "first", "--path", "src"]).exits(124);
    fleet.host.conditions.dropped_pushes.store(0, SeqCst);
    fleet.settle();
}

#[test]
fn a_clock_that_is_far_ahead_closes_nobodys_session() {
    let fleet = Fleet::new(Route::Path, 2, PATIENT);
    fleet.sandbox.sh("c0", "majordomus start first --path src");
    fleet.sandbox.sh(
        "c1",
        "export MAJORDOMUS_CLOCK_SKEW=200h; majordomus start second --path docs; majordomus claim lib",
    );
    assert_eq!(
        fleet.sandbox.sh("c0", "verdict save src/a; fact useful"),
        "passed\nuseful     holding     src\n"
    );
}

#[test]
fn our_files_follow_the_owner_and_the_sharing_of_the_repository() {
    let fleet = Fleet::new(Route::Path, 1, PATIENT);
    fleet.sandbox.sh("c0", "settle; rm -rf .git/majordomus; git config core.sharedRepository group; git config --global safe.directory '*'; advance 2");
    // Only root can be another user. Anybody else still tests the sharing.
    let script = r#"[ "$(id -u)" != 0 ] || chown -R 4321:4321 .
        umask 077; majordomus context; majordomus start work --path src; majordomus await --free a; majordomus doctor; settle
        find .git ! -user "$(ls -nd .git | awk '{print $3}')" >&2; find .git/majordomus ! -perm -040 -o -perm -200 ! -perm -020 >&2"#;
    assert_eq!(fleet.sandbox.try_sh("c0", script).exits(0).stderr, "");
}

#[test]
fn a_host_that_answers_429_is_tried_once_and_then_left_alone() {
    let fleet = Fleet::new(Route::Http, 1, PATIENT);
    let conditions = &fleet.host.conditions;
    conditions.limits_pushes.store(true, SeqCst);
    fleet.sandbox.run("c0", &["start", "first", "--path", "src"]).exits(124);
    assert_eq!(conditions.refused_requests.load(SeqCst), 1);

    conditions.limits_pushes.store(false, SeqCst);
    fleet.sandbox.sh("c0", "export MAJORDOMUS_CLOCK_SKEW=2m && majordomus start first --path src");
    assert_eq!(fleet.sessions()[0]["paths"], serde_json::json!(["src"]));
}

#[test]
fn a_503_on_the_trunks_fetch_keeps_the_mirror() {
    let fleet = Fleet::new(Route::Http, 1, PATIENT);
    fleet.sandbox.sh("c0", "majordomus context && settle && touch .git/majordomus/mirror/kept && advance 1");
    fleet.host.conditions.fails_fetches.store(true, SeqCst);
    let said = fleet.sandbox.sh("c0", "majordomus context && settle && test -e .git/majordomus/mirror/kept");
    assert!(said.contains("503"), "{said}");
}
