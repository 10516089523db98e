//! The REST API, with GitHub's quirks: no runs for a short id, and links by repository number.

use serde_json::{Value, json};

use super::Reply;
use super::world::{Suite, World, split};

pub fn answer(world: &World, url: &str, base: &str) -> Reply {
    let url = url.strip_prefix("/api/v3").unwrap_or(url);
    let found = match (url.strip_prefix("/repos/acme/app"), url.strip_prefix("/repositories/1")) {
        _ if world.hidden => None,
        (Some(rest), _) if world.renamed => {
            Some(Reply::refusal(301, "Moved").header("location", format!("{base}/repositories/1{rest}")))
        }
        (Some(rest), _) | (_, Some(rest)) => route(world, rest, base),
        _ => None,
    };
    found.unwrap_or_else(|| Reply::refusal(404, "Not Found"))
}

fn route(world: &World, url: &str, base: &str) -> Option<Reply> {
    let (path, query) = url.split_once('?').unwrap_or((url, ""));
    let parameter = |name| query.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='));
    let page = |field: Option<&str>, items: Vec<Value>| {
        let number = |name, default| parameter(name).map_or(default, |text| text.parse().unwrap());
        let (size, page): (usize, usize) = (number("per_page", 30), number("page", 1));
        let shown: Vec<&Value> = items.iter().skip((page - 1) * size).take(size).collect();
        let body = field.map_or(json!(shown), |field| json!({ "total_count": items.len(), field: shown }));
        let others: Vec<&str> = query.split('&').filter(|pair| !pair.starts_with("page=")).collect();
        let link = |page| format!("<{base}/repositories/1{path}?{}&page={page}>", others.join("&"));
        let next = format!("{}; rel=\"first\", {}; rel=\"next\"", link(1), link(page + 1));
        let reply = Reply::new(200, body);
        Some(if page * size < items.len() { reply.header("link", next) } else { reply })
    };
    let one = |body: Value| Some(Reply::new(200, body));
    let runs = || world.suites.iter().filter(|suite| suite.is_actions());
    let pointer = |depth: usize| {
        let (kind, sha) = world.object(depth);
        let name = world.tag.as_ref().map(|tag| format!("refs/tags/{tag}"));
        json!({ "ref": name, "object": { "type": kind, "sha": sha } })
    };
    let release = world.release.as_ref().map(|state| {
        json!({ "id": 5, "tag_name": world.tag, "draft": state == "draft", "prerelease": false, "html_url": "url" })
    });
    let is_tag = |parts: &[&str]| world.tag == Some(parts.join("/").replace("%2F", "/").replace("%23", "#"));
    match path.split('/').skip(1).collect::<Vec<_>>().as_slice() {
        [] => one(json!({ "id": 1 })),
        ["pulls", "7"] => one(json!({
            "head": { "sha": world.head },
            "state": if world.pull == "open" { "open" } else { "closed" },
            "mergeable": (world.mergeable != "unknown").then(|| world.mergeable == "mergeable"),
            "merged": world.pull == "merged",
            "merged_at": (world.pull == "merged").then_some("2030-01-01T00:00:00Z"),
            "merge_commit_sha": "e".repeat(40),
            "body": "words of a raw reply",
        })),
        ["compare", range] => {
            let ahead = *range == world.history.join("...");
            one(json!({ "status": if ahead { "ahead" } else { "diverged" } }))
        }
        ["actions", "runs"] => {
            let listed = runs().rev().filter(|_| parameter("head_sha") == Some(&world.head));
            page(Some("workflow_runs"), listed.map(|suite| run(world, suite)).collect())
        }
        ["actions", "runs", id] => one(run(world, runs().find(|suite| suite.id.to_string() == *id)?)),
        ["actions", "runs", id, "jobs"] => {
            page(Some("jobs"), jobs(runs().find(|suite| suite.id.to_string() == *id)?))
        }
        ["commits", _, "check-runs"] => {
            page(Some("check_runs"), world.suites.iter().flat_map(jobs).collect())
        }
        ["commits", _, "statuses"] => {
            let numbered = world.statuses.iter().zip((0..world.statuses.len()).rev());
            let status = |((context, state), id): (&(_, _), _)| json!({ "id": id, "context": context, "state": state });
            page(None, numbered.map(status).collect())
        }
        ["git", "ref", "tags", name @ ..] if is_tag(name) => one(pointer(world.tag_depth)),
        ["git", "matching-refs", "tags", ..] => {
            page(None, world.tag.iter().map(|_| pointer(world.tag_depth)).collect())
        }
        ["git", "tags", depth] => one(pointer(depth.parse::<usize>().ok()? - 1)),
        ["releases"] => {
            let newer = (0..world.newer_releases)
                .map(|id| json!({ "id": 100 + id, "tag_name": "x", "draft": false }));
            page(None, newer.chain(release).collect())
        }
        ["releases", "tags", name] if is_tag(&[name]) => {
            one(release.filter(|release| release["draft"] == false)?)
        }
        ["releases", "5", "assets"] => {
            let asset = |(id, (name, state)): (_, &(_, _))| json!({ "id": id, "name": name, "state": state });
            page(None, world.assets.iter().enumerate().map(asset).collect())
        }
        _ => None,
    }
}

fn run(world: &World, suite: &Suite) -> Value {
    let (status, conclusion) = split(suite.state());
    json!({
        "id": suite.id, "name": suite.workflow, "head_sha": world.head, "event": suite.event, "status": status,
        "conclusion": conclusion, "workflow_id": suite.workflow_id(), "check_suite_id": suite.suite_id(),
        "run_attempt": suite.attempt,
    })
}

/// Each has the fields of both a job and a check run.
fn jobs(suite: &Suite) -> Vec<Value> {
    let job = |((name, state), number): (&(String, String), u64)| {
        let (status, conclusion) = split(state);
        json!({
            "id": suite.id * 1000 + number, "name": name, "status": status, "conclusion": conclusion,
            "check_suite": { "id": suite.suite_id() }, "app": { "slug": suite.app },
        })
    };
    suite.jobs.iter().zip(0..).map(job).collect()
}
