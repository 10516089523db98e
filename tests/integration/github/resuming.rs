//! What a resumed wait pays, and what it takes from its file on trust.

use serde_json::{Value, json};

use super::fake::{GitHub, Reply, Request};
use super::{Envelope, Scene, many};

const ALL: &str = "checks-terminal --pr 7 --all-workflows";

/// One call of one round, and its requests.
fn call(scene: &Scene, subject: &str, state: &str) -> Vec<Request> {
    let before = scene.github.log().len();
    scene.wait(&format!("{subject} --timeout 0 --state state")).is(state, "");
    scene.github.log().split_off(before)
}

fn are_free(requests: &[Request]) -> bool {
    !requests.is_empty() && requests.iter().all(|request| request.status == 304)
}

fn twenty_runs(state: &str) -> String {
    (1..=20).map(|id| format!("[[suite]]\nid = {id}\njobs = [['test', '{state}']]\n")).collect()
}

#[test]
fn a_resumed_wait_pays_only_for_what_has_changed() {
    for renamed in [false, true] {
        let scene = Scene::new(&format!("renamed = {renamed}\n{}", twenty_runs("queued")));
        call(&scene, ALL, "timed-out");
        let again = call(&scene, ALL, "timed-out");
        assert!(are_free(&again) && again.len() == 23, "{again:?}");
        assert!(!scene.read("state").contains("raw reply"));
        scene.github.stage().world.suites[19].jobs[0].1 = "failure".into();
        let paid = call(&scene, ALL, "changed").into_iter().filter(|request| request.status != 304);
        assert_eq!(paid.count(), 2, "the list of runs, and the jobs of one");
    }
}

#[test]
fn it_also_remembers_what_was_absent_and_which_api_is_cheaper() {
    let scene = Scene::new(&format!("[[suite]]\njobs = [{}['test', 'queued']]", many("job", 120, "success")));
    let rounds = [(); 3].map(|()| call(&scene, "checks-terminal --pr 7 --check test", "timed-out"));
    assert!(are_free(&rounds[2]), "{rounds:?}");

    let scene = Scene::new("");
    scene.github.stage().forbids_graphql = true;
    let [_, mut again] = [(); 2].map(|()| call(&scene, "tag-target --tag v1", "timed-out"));
    again.retain(|request| !request.is_graphql());
    assert!(are_free(&again), "{again:?}");
}

#[test]
fn replies_for_another_token_or_in_another_form_are_asked_for_again() {
    let scene = Scene::new(&twenty_runs("queued"));
    for (field, value) in [("version", json!(2)), ("replies", json!("damaged"))] {
        call(&scene, ALL, "timed-out");
        let mut saved: Value = serde_json::from_str(&scene.read("state")).unwrap();
        saved["cache"][field] = value;
        scene.write("state", saved.to_string());
        assert_eq!(call(&scene, ALL, "timed-out")[0].status, 200);
    }
    let before = scene.github.log().len();
    let mut other = scene.command(&format!("wait {ALL} --timeout 0 --state state"));
    Envelope::of(other.env("GH_TOKEN", "token-of-another")).is("timed-out", "");
    assert_eq!(scene.github.log()[before].status, 200);
}

#[test]
fn a_saved_redirect_does_not_lead_to_another_server() {
    let (scene, elsewhere) = (Scene::new("renamed = true"), GitHub::new(""));
    call(&scene, ALL, "timed-out");
    let targets = |url: &str| format!("{url}/repositories/1");
    assert!(scene.read("state").contains(&targets(&scene.github.url)));
    scene.write("state", scene.read("state").replace(&targets(&scene.github.url), &targets(&elsewhere.url)));
    call(&scene, ALL, "timed-out");
    assert!(elsewhere.log().is_empty());
}

#[test]
fn a_reply_that_was_cut_is_read_again_and_never_kept() {
    let scene = Scene::new(&twenty_runs("queued"));
    for cut in ["", "{\"head\": {\"sh"] {
        scene.github.script(move |_, _| Some(Reply::new(200, cut)));
        let requests = call(&scene, ALL, "timed-out");
        assert!(requests.len() == 3 && requests.iter().all(|request| request.status == 200), "{requests:?}");
        assert!(scene.read("state").contains("is empty or cut short"));
    }
}
