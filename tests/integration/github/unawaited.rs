//! Runs that are listed for the commit, but that a wait must not wait for.

use super::{Envelope, Scene, both_apis, inspected};

const ALL: &str = "checks-terminal --pr 7 --all-workflows";
const TEST: &str = "checks-terminal --pr 7 --check test";
const GREEN: &str = "[[suite]]\njobs = [['test', 'success']]\n";

fn with_event(event: &str, state: &str) -> String {
    format!("[[suite]]\nid = 2\nevent = '{event}'\njobs = [['test', '{state}']]\n")
}

#[test]
fn a_run_that_is_not_about_the_commit_decides_nothing() {
    for (event, state) in
        [("schedule", "failure"), ("issue_comment", "queued"), ("workflow_run", "cancelled")]
    {
        both_apis(&(GREEN.to_owned() + &with_event(event, state)), |scene| {
            let result = scene.wait(ALL).is("satisfied", "1 workflow run with 1 job passed");
            assert_eq!(result.0["observation"]["runs"][1]["excluded"], "unrelated-event");
            assert!(scene.github.log().iter().all(|request| !request.url.contains("/runs/2/")));
            scene.wait(TEST).is("satisfied", "");
        });
    }
    inspected(&with_event("schedule", "success"), ALL, "waiting", "no workflow has started");
    inspected(&("[[suite]]\n".to_owned() + &with_event("schedule", "success")), TEST, "waiting", "running");
}

#[test]
fn any_other_event_counts_and_so_does_a_check_that_only_such_a_run_has() {
    for event in ["workflow_dispatch", "merge_group", "added_later"] {
        inspected(&(GREEN.to_owned() + &with_event(event, "failure")), ALL, "changed", "failed");
    }
    inspected(&with_event("workflow_run", "failure"), TEST, "changed", "failed");
}

#[test]
fn inside_actions_the_own_run_is_not_awaited_but_its_failures_count() {
    let own = |sibling| {
        format!(
            "[[suite]]\nid = 2\nworkflow = 'Gate'\njobs = [['lint', '{sibling}'], ['wait', 'in_progress']]\n"
        )
    };
    let asked = |world: &str, repository, line: &str| {
        let scene = Scene::new(world);
        Envelope::of(scene.command(line).env("GITHUB_RUN_ID", "2").env("GITHUB_REPOSITORY", repository))
    };
    let (wait, inspect) = (format!("wait {ALL}"), format!("inspect {ALL}"));
    let passing = own("success") + GREEN;
    asked(&passing, "Acme/App", &wait).is("satisfied", "passed, apart from \"Gate\", which runs this wait");
    asked(&passing, "acme/other", &inspect).is("waiting", "waiting for \"Gate\"");
    asked(&(own("failure") + GREEN), "acme/app", &wait).is("changed", "job \"lint\" of \"Gate\" failed");
    asked(&own("success"), "acme/app", &inspect).is("waiting", "no workflow has started");
}
