//! The footprints that 0.2.0 published of unpushed work, and the copies that a clone had fetched.

use serde_json::{Value, json};

use super::assert_has;
use super::fixture::{Fixture, V0_2_0};

/// The fixture, and a clone `new` that is on a branch of its own from `base`.
fn joined(base: &str) -> Fixture {
    let fixture = Fixture::open(V0_2_0, "footprints");
    fixture.clone_as("new");
    fixture.sh("new", &format!("git switch -qc mine --no-track origin/{base}"));
    fixture
}

/// The collisions of the clone `new` after `edit`, which is then undone. All work must have been compared.
#[track_caller]
fn collisions_after(fixture: &Fixture, edit: &str) -> Vec<Value> {
    fixture.sh("new", edit);
    let found = fixture.data("new", "collisions");
    fixture.sh("new", "git reset -q --hard");
    assert_eq!(found["unverified"], json!([]), "{found:#}");
    found["collisions"].as_array().unwrap().clone()
}

/// After `edit`, the clone `new` has exactly one collision, which is with the unpushed work of `user`.
#[track_caller]
fn assert_collides(fixture: &Fixture, edit: &str, user: &str, line: u32) {
    let found = collisions_after(fixture, edit);
    let [collision] = &found[..] else { panic!("after {edit}: {found:#?}") };
    assert_has(collision, &json!({ "user": user, "source": "board", "path": "cart", "lines": [line, line] }));
}

#[test]
fn committed_uncommitted_and_stacked_lines_collide_and_others_do_not() {
    let fixture = joined("main");
    assert_collides(&fixture, "change cart 30 mine", "Ann", 30);
    assert_collides(&fixture, "change cart 20 mine", "Ann", 20);
    assert_collides(&fixture, "change cart 25 mine", "Bob", 25);
    assert_eq!(collisions_after(&fixture, "change cart 15 mine"), [Value::Null; 0]);
}

#[test]
fn changes_to_whole_files_collide() {
    let fixture = joined("main");
    for (edit, kind) in [
        ("change old 1 mine", "delete"),
        ("git mv docs guide", "rename"),
        ("ln -sf mine link", "binary"),
        ("echo mine >added && git add added", "add"),
    ] {
        let found = Value::from(collisions_after(&fixture, edit));
        assert_has(&found, &json!([{ "user": "Ann", "source": "board", "kind": kind }]));
    }
}

#[test]
fn a_hotfix_collides_only_with_work_for_its_exempt_branch() {
    assert_collides(&joined("release/1.2"), "change cart 35 mine", "Fay", 35);
    assert_eq!(collisions_after(&joined("main"), "change cart 35 mine"), [Value::Null; 0]);
}

#[test]
fn fetched_footprints_are_compared_without_the_remote() {
    let fixture = Fixture::open(V0_2_0, "footprints");
    fixture.sh("", "mv origin.git away.git");
    let found = fixture.data("watcher", "--offline collisions");
    assert_has(&found["collisions"], &json!([{ "user": "Ann", "path": "cart", "lines": [10, 10] }]));
}

#[test]
fn a_commit_is_told_of_a_collision_with_a_stored_footprint() {
    let fixture = Fixture::open(V0_2_0, "footprints");
    fixture.sh("watcher", "majordomus context && settle");
    let said = fixture.sh("watcher", "commit_change cart 25 mine 2>&1");
    assert!(said.contains("warning[collision]: cart:25") && said.contains("Bob"), "{said}");
}

#[test]
fn an_upgraded_clone_replaces_its_own_footprints() {
    let fixture = joined("main");
    fixture.sh("ann", "git checkout -q cart && commit_change cart 15 later && settle");
    assert_collides(&fixture, "change cart 15 mine", "Ann", 15);
    assert_collides(&fixture, "change cart 30 mine", "Ann", 30);
    assert_eq!(collisions_after(&fixture, "change cart 20 mine"), [Value::Null; 0]);
}

#[test]
fn footprints_with_hashes_are_gone_after_the_first_write() {
    let fixture = Fixture::open(V0_2_0, "footprints");
    let documents = "for ref in $(git for-each-ref --format='%(refname)' refs/majordomus/clones); do
        git show $ref:footprints.json 2>/dev/null && echo; done; true";
    let has_hashes = || {
        let documents = fixture.sh("origin.git", documents);
        documents.lines().any(|document| document.contains(r#""user":"Ann""#) && document.contains("hash"))
    };
    assert!(has_hashes());
    fixture.sh("ann", "majordomus ask 'Who has the cart?' && settle");
    assert!(!has_hashes());
}
