//! Waits that a release began. Each verdict here is one that a wait begun afresh would not give.

use serde_json::{Value, json};

use super::assert_has;
use super::fixture::{Fixture, Release, digest};
use crate::github::fake::GitHub;

/// The handles, after a colleague has run `script`.
fn after(release: Release, script: &str) -> Fixture {
    let fixture = Fixture::open(release, "handles");
    fixture.clone_as("colleague");
    fixture.sh("colleague", script);
    fixture
}

#[track_caller]
fn resume(fixture: &Fixture, condition: &str, code: i32) -> Value {
    let handle = fixture.read(&format!("said/{condition}"));
    // Any worker of the clone may resume a wait.
    let resume = format!("MAJORDOMUS_SESSION=other majordomus await --json --timeout 0 --resume {handle}");
    let data = fixture.try_sh("one", &resume).exits(code).json()["data"].take();
    assert_eq!(data["condition"], condition);
    data
}

fn nothing_is_met_while_nothing_has_happened(release: Release) {
    let fixture = Fixture::open(release, "handles");
    let states = ["green", "landed", "trunk-moved", "free", "task"]
        .map(|name| resume(&fixture, name, 124)["state"].take());
    assert_eq!(states, ["no-receipt", "unlanded", "unmoved", "held", "open"]);
}

fn a_landing_between_two_calls_is_not_missed(release: Release) {
    let fixture = after(
        release,
        "git merge -q --squash origin/topic && git commit -qm Squash && git push -q origin main :topic",
    );
    fixture.sh("one", "git fetch -q --prune");
    for (condition, state) in [("green", "landed"), ("landed", "landed"), ("trunk-moved", "moved")] {
        assert_eq!(resume(&fixture, condition, 0)["state"], state);
    }
}

fn the_claims_of_the_worker_who_began_the_wait_are_not_in_its_way(release: Release) {
    let fixture = after(
        release,
        "majordomus start Over --path elsewhere && majordomus claim src/theirs --take-over Gone && majordomus release src",
    );
    assert_has(&resume(&fixture, "free", 0), &json!({ "state": "free", "subject": "src" }));
}

fn a_task_that_was_found_once_is_awaited_through_its_absence(release: Release) {
    let fixture = after(release, "git rm -rq workplans && git commit -qm Remove && git push -q");
    fixture.sh("one", "git pull -q");
    assert_eq!(resume(&fixture, "task", 124)["state"], "open");
    fixture.sh("colleague", "workplan W 'status: active' && task T1 First 'status: done' && git add . && git commit -qm Done && git push -q");
    assert_has(&resume(&fixture, "task", 0), &json!({ "state": "terminal", "subject": "T1" }));
}

fn the_logbook_still_tells_how_long_a_finish_takes(release: Release) {
    let script = r#"
        touch ../hold
        majordomus finish >/dev/null &
        until [ -e ../entered ]; do kill -0 $! && sleep 0.05 || exit; done
        majordomus await --json --timeout 0 --trunk-moved || true
        rm ../hold && wait $!"#;
    let advice = Fixture::open(release, "handles").try_sh("one", script).exits(0).json();
    assert_eq!(advice["data"]["retry_basis"], "typical-run");
}

/// One round of a wait, for the commit that is forty of `digit`. Returns its state.
#[track_caller]
fn round(fixture: &Fixture, github: &GitHub, dir: &str, digit: &str, subject: &str) -> Value {
    let (url, head) = (&github.url, digit.repeat(40));
    let wait = format!(
        "GITHUB_API_URL={url} majordomus wait {subject} --json --repo acme/app --head {head} --timeout 0"
    );
    fixture.try_sh(dir, &wait).exits(0).json()["state"].take()
}

fn a_wait_on_github_goes_on_from_what_it_saw(release: Release) {
    for (dir, digit, subject, world, state) in [
        // The runs had passed already, so this look confirms them.
        (
            "one",
            "a",
            "checks-terminal --pr 7 --all-workflows",
            "[[suite]]\njobs = [['test', 'success']]",
            "satisfied",
        ),
        // The grace for showing an older head began then.
        ("one", "b", "pr-merged --pr 7", "history = ['a', 'b']", "invalidated"),
        // The run had failed, and has been started again.
        ("", "a", "workflow-terminal --run-id 2", "[[suite]]\nid = 2", "changed"),
        // The tag was there.
        ("one", "a", "release-assets --tag v1 --asset app.tar --state release.json", "", "invalidated"),
    ] {
        let mut fixture = Fixture::open(release, "github");
        fixture.pass_minutes(5);
        assert_eq!(round(&fixture, &GitHub::new(world), dir, digit, subject), state, "{subject}");
    }
}

fn a_wait_on_github_reports_no_change_where_there_is_none(release: Release) {
    let subject = "release-assets --tag v1 --asset app.tar --state release.json";
    assert_eq!(
        round(&Fixture::open(release, "github"), &GitHub::new("tag = 'v1'"), "one", "a", subject),
        "timed-out"
    );
}

fn a_rate_limit_is_still_obeyed(release: Release) {
    let (mut fixture, github) = (Fixture::open(release, "github"), GitHub::new("tag = 'limited'"));
    // A limit belongs to a server's address, and this server has another port.
    let caller = digest(&[&github.url, ""], 6);
    fixture.sh("one", &format!(r#"edit limited.json 's/"caller":"[^"]*"/"caller":"{caller}"/'"#));
    let subject = "tag-target --tag limited --state limited.json";
    assert_eq!(round(&fixture, &github, "one", "a", subject), "timed-out");
    assert_eq!(github.log().len(), 0);
    fixture.pass_minutes(60);
    assert_eq!(round(&fixture, &github, "one", "a", subject), "satisfied");
}

test_each_release!(
    nothing_is_met_while_nothing_has_happened,
    a_landing_between_two_calls_is_not_missed,
    the_claims_of_the_worker_who_began_the_wait_are_not_in_its_way,
    a_task_that_was_found_once_is_awaited_through_its_absence,
    the_logbook_still_tells_how_long_a_finish_takes,
    a_wait_on_github_goes_on_from_what_it_saw,
    a_wait_on_github_reports_no_change_where_there_is_none,
    a_rate_limit_is_still_obeyed,
);
