//! The journals of updates that 0.2.0 did not live to finish.

use super::fixture::{Fixture, V0_2_0};

/// The checkout has the trunk's change, and its own work in every layer. Nothing of the update is left.
#[track_caller]
fn assert_updated(fixture: &Fixture, clone: &str) {
    let subjects = fixture.sh(clone, "git log -2 --format=%s");
    assert_eq!(subjects, format!("Change {clone}\nChange the trunk\n"));
    assert_eq!(fixture.sh(clone, "git status --short"), "MM cart\n?? untracked\n");
    assert_eq!(fixture.sh(clone, "git show :cart | grep '[a-z]'"), "trunk\nstaged\n");
    assert_eq!(fixture.sh(clone, "grep '[a-z]' cart"), "trunk\nstaged\nunstaged\n");
    assert_eq!(fixture.sh(clone, "git stash list && git for-each-ref refs/majordomus"), "");
    fixture.sh(clone, "git fsck --no-dangling && git commit -qm Staged");
}

#[test]
fn a_commit_is_refused_until_the_update_is_finished() {
    let fixture = Fixture::open(V0_2_0, "update");
    for clone in ["before", "after"] {
        fixture.refused(clone, "git commit -qm Revert", "update-unfinished");
        fixture.sh(clone, "majordomus update");
        assert_updated(&fixture, clone);
    }
}

#[test]
fn an_update_that_had_not_moved_head_is_undone() {
    let fixture = Fixture::open(V0_2_0, "update");
    assert_eq!(fixture.sh("before", "head -n 1 cart"), "trunk\n");
    fixture.sh("before", "majordomus --offline context");
    assert_eq!(fixture.sh("before", "git status --short"), "MM cart\n?? untracked\n");
    assert_eq!(
        fixture.sh("before", "grep '[a-z]' cart && ls old && [ ! -e new ]"),
        "staged\nunstaged\nold\n"
    );
}

#[test]
fn an_update_that_had_moved_head_is_completed() {
    let fixture = Fixture::open(V0_2_0, "update");
    fixture.sh("after", "majordomus --offline context");
    assert_updated(&fixture, "after");
}
