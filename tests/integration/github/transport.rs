//! Rate limits, errors, redirects, and what a quiet round costs.

use std::time::{Duration, Instant};

use serde_json::json;

use super::fake::{GitHub, Reply, TOKEN};
use super::{MERGE, Scene, both_apis, inspected, many};

const MERGED: &str = "pull = 'merged'";
const KINDS: [&str; 6] = [
    "checks-terminal --pr 7 --check test",
    "checks-terminal --pr 7 --all-workflows --check test",
    MERGE,
    "workflow-terminal --run-id 1",
    "tag-target --tag v2",
    "release-assets --tag v1 --asset app.zip",
];

fn graphql_error(error: serde_json::Value) -> Reply {
    Reply::new(200, json!({ "errors": [error] }))
}

fn rest_limit() -> Reply {
    Reply::refusal(403, "API rate limit exceeded").header("x-ratelimit-remaining", 0)
}

#[test]
fn a_quiet_round_costs_one_query_or_only_requests_that_answer_304() {
    let small = "tag = 'v1'\n[[suite]]\njobs = [['test', 'queued']]".to_owned();
    let large = format!(
        "renamed = true\ntag = 'v1'\ntag_depth = 3\nrelease = 'published'\nassets = [['app.zip', 'open']]\n\
         [[suite]]\njobs = [{}['test', 'queued']]",
        many("job", 120, "success")
    );
    for (world, subject) in [&small, &large].into_iter().flat_map(|world| KINDS.map(|kind| (world, kind))) {
        both_apis(world, |scene| {
            let mut waiter = scene.begin(subject);
            waiter.keeps_waiting();
            let quiet = waiter.keeps_waiting();
            if !quiet.iter().all(|request| request.status == 304) {
                waiter.signal("TERM");
                let result = waiter.result();
                assert!(scene.github.log().iter().all(|request| request.is_graphql()), "{quiet:?}");
                assert!(result.metric("apiRequests") <= result.metric("observations") + 1, "{}", result.0);
            }
        });
    }
}

#[test]
fn each_form_of_a_spent_graphql_budget_falls_back_to_rest_in_mid_wait() {
    let forms = [
        graphql_error(json!({ "message": "no" })).header("x-ratelimit-remaining", 0),
        graphql_error(json!({ "type": "RATE_LIMIT" })).header("x-ratelimit-remaining", 4999),
        graphql_error(json!({ "type": "RATE_LIMITED" })),
        rest_limit().header("retry-after", 600),
    ];
    for form in forms {
        let scene = Scene::new("");
        let mut waiter = scene.begin(MERGE);
        waiter.keeps_waiting();
        scene.github.script(move |_, request| request.is_graphql().then(|| form.clone()));
        waiter.keeps_waiting();
        assert!(waiter.keeps_waiting().iter().all(|request| !request.is_graphql()));
        scene.github.becomes(MERGED);
        assert!(waiter.result().is("satisfied", "").metric("rateLimitFallbacks") > 0);
    }
}

#[test]
fn a_secondary_limit_on_one_api_holds_for_the_other_and_for_the_resumed_wait() {
    let forms = [
        graphql_error(json!({ "message": "You have exceeded a secondary rate limit" })),
        Reply::refusal(403, "You have exceeded a secondary rate limit").header("retry-after", 600),
        Reply::refusal(403, "Slow down").header("retry-after", 600),
        Reply::new(429, ""),
    ];
    for form in forms {
        let scene = Scene::new(MERGED);
        scene.github.script(move |_, request| request.is_graphql().then(|| form.clone()));
        for _ in 0..2 {
            let result =
                scene.wait(&format!("{MERGE} --timeout 0.1")).is("timed-out", "rate limit holds until");
            assert_eq!((scene.github.log().len(), result.metric("rateLimitFallbacks")), (1, 0));
        }
    }
    // So many jobs make REST the cheaper one.
    let scene = Scene::new(&format!("[[suite]]\njobs = [{}['test', 'queued']]", many("job", 120, "success")));
    scene
        .github
        .script(|_, request| (!request.is_graphql()).then(|| Reply::refusal(403, "secondary rate limit")));
    for _ in 0..3 {
        scene.wait(&format!("{} --timeout 0.1", KINDS[0])).is("timed-out", "");
    }
    let statuses: Vec<u16> = scene.github.log().iter().map(|request| request.status).collect();
    assert_eq!(statuses, [200, 200, 403]);
}

#[test]
fn a_graphql_success_without_its_answer_is_asked_again_and_then_left_to_rest() {
    for body in ["", "{\"data\": {\"reposi", "{\"data\": null}", "{\"data\": {}}", "<html>"] {
        let scene = Scene::new(MERGED);
        let mut once = Some(Reply::new(200, body));
        scene.github.script(move |_, _| once.take());
        assert_eq!(scene.inspect(MERGE).is("satisfied", "").metric("retries"), 1);
        scene.github.script(move |_, request| request.is_graphql().then(|| Reply::new(200, body)));
        scene.wait(MERGE).is("satisfied", "");
        let by_graphql: Vec<bool> = scene.github.log().iter().map(|request| request.is_graphql()).collect();
        assert_eq!(by_graphql, [true, true, true, true, false], "{body}");
    }
}

#[test]
fn a_limit_on_both_apis_is_waited_out() {
    both_apis("", |scene| {
        let mut waiter = scene.begin(MERGE);
        waiter.keeps_waiting();
        let mut refused: [Option<Instant>; 2] = [None, None];
        scene.github.script(move |world, request| match &mut refused[usize::from(request.is_graphql())] {
            first @ None => {
                *first = Some(Instant::now());
                Some(Reply::refusal(429, "secondary rate limit").header("retry-after", 1))
            }
            Some(at) if at.elapsed() < Duration::from_millis(990) => Some(Reply::refusal(400, "too early")),
            Some(_) => {
                world.pull = "merged".into();
                None
            }
        });
        waiter.result().is("satisfied", "");
        assert!(scene.github.log().iter().all(|request| request.status != 400));
    });
}

#[test]
fn a_limit_that_outlasts_the_deadline_also_holds_for_the_resumed_wait() {
    let scene = Scene::new(MERGED);
    scene.github.script(|_, _| Some(rest_limit().header("x-ratelimit-reset", 4_000_000_000_u64)));
    for _ in 0..2 {
        scene.wait(&format!("{MERGE} --timeout 0.1")).is("timed-out", "rate limit holds until");
        assert_eq!(scene.github.log().len(), 2, "one request to each API");
    }
    scene.inspect(MERGE).is("operational-error", "rate limit");
    scene.github.script(|_, _| None);
    let mut other = scene.command(&format!("wait {MERGE}"));
    super::Envelope::of(other.env("GH_TOKEN", "token-with-its-own-budget")).is("satisfied", "");
}

#[test]
fn passing_errors_are_retried_until_the_deadline() {
    both_apis(MERGED, |scene| {
        scene.github.script(|_, _| Some(Reply::new(502, "<html>Bad gateway")));
        scene.inspect(MERGE).is("operational-error", "502");
        scene.wait(&format!("{MERGE} --timeout 0.1")).is("timed-out", "GitHub answered 502");
        let mut waiter = scene.begin(MERGE);
        waiter.keeps_waiting();
        scene.github.script(|_, _| None);
        assert!(waiter.result().is("satisfied", "").metric("retries") > 10);
    });
}

#[test]
fn rest_stands_in_for_a_graphql_that_cannot_serve() {
    let failures = [
        graphql_error(json!({ "message": "Field 'x' doesn't exist on type 'Y'" })),
        graphql_error(json!({ "type": "FORBIDDEN", "message": "Resource not accessible by integration" })),
        graphql_error(json!({ "message": "Something went wrong while executing your query" })),
        Reply::new(504, ""),
    ];
    for failure in failures {
        let scene = Scene::new(MERGED);
        scene.github.script(move |_, request| request.is_graphql().then(|| failure.clone()));
        assert_eq!(scene.wait(MERGE).is("satisfied", "").metric("rateLimitFallbacks"), 0);
    }
}

#[test]
fn short_calls_also_get_past_a_graphql_that_keeps_failing() {
    let scene = Scene::new(MERGED);
    scene.github.script(|_, request| request.is_graphql().then(|| Reply::new(504, "")));
    for _ in 0..3 {
        scene.wait(&format!("{MERGE} --timeout 0")).is("timed-out", "504");
    }
    scene.wait(&format!("{MERGE} --timeout 0")).is("satisfied", "");
}

#[test]
fn a_wait_never_stays_with_a_failing_api_while_the_other_works() {
    // So many jobs make REST the cheaper one.
    let world = |state| format!("[[suite]]\njobs = [{}['test', '{state}']]", many("job", 120, "success"));
    for failing in [&[false][..], &[false, true]] {
        let scene = Scene::new(&world("queued"));
        let mut waiter = scene.begin(KINDS[0]);
        waiter.keeps_waiting();
        for &graphql in failing {
            scene
                .github
                .script(move |_, request| (request.is_graphql() == graphql).then(|| Reply::new(502, "")));
            assert!(waiter.keeps_waiting().iter().any(|request| request.status != 502));
        }
        scene.github.becomes(&world("success"));
        waiter.result().is("satisfied", "");
    }
}

#[test]
fn a_reply_that_cannot_be_used_is_an_error_with_its_cause() {
    let replies = [
        (Reply::new(200, "<html>Sign in"), "is not JSON"),
        (Reply::new(200, "[".repeat(100_000)), "GitHub's reply is not"),
        (Reply::new(200, "{}"), "is not of the expected shape"),
        (Reply::new(200, " ".repeat(17 << 20)), "larger than the limit of 16 MiB"),
        (
            Reply::refusal(401, &format!("Bad credentials: {TOKEN}")),
            "Bad credentials: ***\"; the token is from GH_TOKEN",
        ),
        (
            Reply::refusal(403, "Not accessible").header("x-accepted-github-permissions", "checks=read"),
            "checks=read",
        ),
    ];
    for (reply, cause) in replies {
        both_apis(MERGED, |scene| {
            let reply = reply.clone();
            scene.github.script(move |_, _| Some(reply.clone()));
            let result = scene.wait(&format!("{MERGE} --state state")).is("operational-error", cause);
            assert_eq!(result.0["observation"], json!({}));
            assert!(!scene.read("state").contains(TOKEN));
        });
    }
}

/// Gitea says each of these while it shuts down.
#[test]
fn a_refusal_in_mid_wait_ends_it_only_if_it_is_repeated() {
    for reply in
        [Reply::refusal(401, "invalid token"), Reply::refusal(404, "not found"), Reply::new(200, "null")]
    {
        for (times, state) in [(1, "satisfied"), (2, "operational-error")] {
            let scene = Scene::new("");
            let mut waiter = scene.begin(MERGE);
            // GraphQL is given up at its first refusal.
            scene.github.script(|_, request| request.is_graphql().then(|| Reply::refusal(403, "no")));
            waiter.keeps_waiting();
            let mut replies = std::iter::repeat_n(reply.clone(), times);
            scene.github.script(move |_, _| replies.next());
            scene.github.becomes(MERGED);
            waiter.result().is(state, "");
        }
    }
}

#[test]
fn a_hidden_repository_is_an_error_and_not_an_endless_wait() {
    both_apis("hidden = true", |scene| {
        for subject in KINDS {
            scene
                .wait(subject)
                .is("operational-error", "acme/app was not found on github.com, or is private");
        }
    });
    inspected("", "pr-merged --pr 8", "operational-error", "pull request 8 of acme/app was not found");
}

#[test]
fn a_renamed_repository_is_followed_with_the_token() {
    both_apis("renamed = true\npull = 'merged'", |scene| {
        scene.wait(MERGE).is("satisfied", "");
        assert!(scene.github.log().iter().all(|request| request.authorization.is_some()));
    });
}

#[test]
fn neither_a_redirect_nor_a_link_leads_to_another_server() {
    let (scene, elsewhere) =
        (Scene::new("statuses = [['one', 'success'], ['test', 'success']]"), GitHub::new(""));
    let redirect =
        Reply::new(307, "").header("location", format!("{}/repos/acme/app/pulls/7", elsewhere.url));
    scene.github.script(move |_, _| Some(redirect.clone()));
    scene.wait(MERGE).is("operational-error", "a redirect to another server");

    let first_page = Reply::new(200, json!([{ "id": 9, "context": "one", "state": "success" }]))
        .header("link", format!("<{}/page/2>; rel=\"next\"", elsewhere.url));
    scene.github.stage().forbids_graphql = true;
    scene
        .github
        .script(move |_, request| request.url.ends_with("statuses?per_page=1").then(|| first_page.clone()));
    scene.wait(&format!("{} --rest-page-size 1", KINDS[0])).is("satisfied", "");
    assert!(elsewhere.log().is_empty());
}
