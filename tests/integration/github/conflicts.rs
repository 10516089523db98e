//! A merge conflict keeps `pull_request` workflows from running, so the runs that exist prove too little.

use super::{MERGE, both_apis, inspected};

const ALL: &str = "checks-terminal --pr 7 --all-workflows";
const TEST: &str = "checks-terminal --pr 7 --check test";
const CONFLICT: &str = "pull request 7 has a merge conflict";

fn world(mergeable: &str, event: &str) -> String {
    format!("mergeable = '{mergeable}'\n[[suite]]\nevent = '{event}'\njobs = [['test', 'success']]\n")
}

#[test]
fn the_runs_that_a_conflict_lets_through_do_not_satisfy() {
    for event in ["pull_request_target", "push"] {
        for subject in [ALL, TEST] {
            inspected(&world("conflicting", event), subject, "changed", CONFLICT);
        }
    }
    inspected("mergeable = 'conflicting'", ALL, "changed", CONFLICT);
    both_apis(&world("conflicting", "pull_request"), |scene| {
        assert_eq!(scene.wait(ALL).is("changed", CONFLICT).0["observation"]["mergeConflict"], "found");
    });
}

#[test]
fn nothing_passes_while_github_works_out_whether_there_is_one() {
    for subject in [ALL, TEST] {
        for (answer, state) in [("conflicting", "changed"), ("mergeable", "satisfied")] {
            both_apis(&world("unknown", "push"), |scene| {
                scene.inspect(subject).is("waiting", "GitHub has yet to say");
                let mut waiter = scene.begin(subject);
                waiter.keeps_waiting();
                scene.github.becomes(&world(answer, "push"));
                waiter.result().is(state, "");
            });
        }
    }
}

#[test]
fn a_pull_request_that_is_no_longer_open_is_never_worked_out() {
    for state in ["merged", "closed"] {
        both_apis(&format!("pull = '{state}'\n{}", world("unknown", "push")), |scene| {
            scene.wait(ALL).is("satisfied", "");
        });
    }
}

#[test]
fn a_named_check_that_the_conflict_did_not_stop_is_judged_as_ever() {
    inspected(&world("conflicting", "pull_request"), TEST, "satisfied", "");
    inspected("mergeable = 'conflicting'\nstatuses = [['test', 'success']]", TEST, "satisfied", "");
    inspected("mergeable = 'conflicting'", TEST, "waiting", &format!("not reported: \"test\"; {CONFLICT}"));
    inspected("mergeable = 'conflicting'", MERGE, "waiting", "is open, and has a merge conflict");
}
