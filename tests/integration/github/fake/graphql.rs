//! The GraphQL API. It knows our queries by name; their fields are checked against GitHub's schema elsewhere.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::world::{Suite, World, split};
use super::{Reply, Request};

pub fn answer(world: &World, query: &str, request: &Request) -> Reply {
    if request.authorization.is_none() {
        return Reply::refusal(401, "This endpoint requires you to be authenticated.");
    }
    let variables = &request.variables;
    let name = query.split_once("query ").and_then(|(_, rest)| rest.split('(').next()).unwrap();
    let data = match name {
        "CheckRuns" => {
            let suite = world.suites.iter().find(|suite| variables["suite"] == format!("suite{}", suite.id));
            json!({ "node": suite.map(|suite| json!({ "checkRuns": check_runs(suite, &variables["after"]) })) })
        }
        _ if world.hidden || variables["owner"] != "acme" || variables["name"] != "app" => {
            let error =
                json!({ "type": "NOT_FOUND", "path": ["repository"], "message": "Could not resolve" });
            return Reply::new(200, json!({ "data": { "repository": null }, "errors": [error] }));
        }
        "Pull" => json!({ "repository": pull(world, variables) }),
        "Tag" => json!({ "repository": tag(world, variables) }),
        "Peel" => {
            let depth = variables["oid"].as_str().unwrap().parse().unwrap();
            json!({ "repository": { "object": object(world, depth, 1) } })
        }
        unknown => panic!("no query {unknown}"),
    };
    Reply::new(200, json!({ "data": data }))
}

fn connection(nodes: Vec<Value>, after: &Value) -> Value {
    let start: usize = after.as_str().map_or(0, |cursor| cursor.parse().unwrap());
    let page: Vec<&Value> = nodes.iter().skip(start).take(100).collect();
    let page_info =
        json!({ "hasNextPage": start + 100 < nodes.len(), "endCursor": (start + 100).to_string() });
    json!({ "totalCount": nodes.len(), "pageInfo": page_info, "nodes": page })
}

fn pull(world: &World, variables: &Value) -> Value {
    let merged = world.pull == "merged";
    let pull = json!({
        "headRefOid": world.head, "state": world.pull.to_uppercase(), "merged": merged,
        "mergeable": world.mergeable.to_uppercase(),
        "mergedAt": merged.then_some("2030-01-01T00:00:00Z"),
        "mergeCommit": merged.then(|| json!({ "oid": "e".repeat(40) })),
    });
    let mut seen = HashSet::new();
    let latest = world.statuses.iter().filter(|(context, _)| seen.insert(context.to_lowercase()));
    let contexts: Vec<Value> =
        latest.map(|(context, state)| json!({ "context": context, "state": state.to_uppercase() })).collect();
    let suites = world.suites.iter().map(|suite| {
        let run = json!({ "event": suite.event, "workflow": { "databaseId": suite.workflow_id() } });
        json!({
            "id": format!("suite{}", suite.id), "databaseId": suite.suite_id(), "app": { "slug": suite.app },
            "status": split(suite.state()).0.to_uppercase(), "workflowRun": suite.is_actions().then_some(run),
            "conclusion": split(suite.state()).1.map(str::to_uppercase), "checkRuns": check_runs(suite, &Value::Null),
        })
    });
    let commit = json!({
        "oid": world.head,
        "status": (!contexts.is_empty()).then(|| json!({ "contexts": contexts })),
        "checkSuites": connection(suites.collect(), &variables["after"]),
    });
    let wanted =
        variables["withChecks"] == true && world.head.starts_with(variables["head"].as_str().unwrap());
    json!({ "pullRequest": (variables["number"] == 7).then_some(pull), "object": wanted.then_some(commit) })
}

fn check_runs(suite: &Suite, after: &Value) -> Value {
    let run = |(number, (name, state)): (usize, &(String, String))| {
        let (status, conclusion) = split(state);
        let (status, conclusion) = (status.to_uppercase(), conclusion.map(str::to_uppercase));
        json!({ "id": format!("run{number}"), "name": name, "status": status, "conclusion": conclusion })
    };
    connection(suite.jobs.iter().enumerate().map(run).collect(), after)
}

fn tag(world: &World, variables: &Value) -> Value {
    let exists = world.tag.as_ref().is_some_and(|tag| variables["ref"] == format!("refs/tags/{tag}"));
    let assets = world.assets.iter().map(|(name, _)| json!({ "id": name, "name": name })).collect();
    let release = world.release.as_ref().filter(|_| variables["withRelease"] == true).map(|state| {
        json!({
            "databaseId": 5, "isDraft": state == "draft", "isPrerelease": false, "url": "url",
            "releaseAssets": connection(assets, &variables["after"]),
        })
    });
    json!({ "ref": exists.then(|| json!({ "target": object(world, world.tag_depth, 1) })), "release": release })
}

fn object(world: &World, depth: usize, levels: usize) -> Value {
    let target = (depth > 0 && levels > 0).then(|| object(world, depth - 1, levels - 1));
    json!({ "__typename": if depth == 0 { "Commit" } else { "Tag" }, "oid": world.object(depth).1, "target": target })
}
