//! Which server is taken for a Gitea, and which token it gets. Its verdicts are checked against a real one, in
//! `tests/interop/gitea.sh`. Here only a pull request and its ref are served.

use super::fake::{GitHub, Reply};
use super::{Envelope, HEAD, MERGE, Scene};

const SECRET: &str = "token-for-gitea";

fn gitea() -> GitHub {
    let server = GitHub::new("");
    server.script(|_, request| {
        let pull = serde_json::json!({ "head": { "sha": HEAD }, "state": "open", "mergeable": false });
        request.url.ends_with("/api/v1/repos/acme/app/pulls/7").then(|| Reply::new(200, pull))
    });
    server
}

fn host(server: &GitHub) -> &str {
    server.url.trim_start_matches("http://")
}

fn tokens(server: &GitHub) -> Vec<Option<String>> {
    server.log().into_iter().map(|request| request.authorization).collect()
}

/// With every token of GitHub's at hand, and its addresses leading to the scene's.
fn asked(scene: &Scene, flags: &str, variables: &[(&str, &str)]) -> Envelope {
    let mut command = scene.command(&format!("inspect {MERGE} {flags}"));
    let all =
        ["GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"].map(|name| (name, "for-github"));
    Envelope::of(command.envs(all).envs(variables.iter().copied()))
}

#[test]
fn the_token_goes_only_to_the_configured_server() {
    let (scene, own, other) = (Scene::new(""), gitea(), gitea());
    let (token, url) = (("GITEA_TOKEN", SECRET), format!("{}/under/a/path/", own.url));
    asked(&scene, "--forge gitea", &[token, ("GITEA_URL", &url)]).is("waiting", "is open");
    assert_eq!(own.log()[0].url, "/under/a/path/api/v1/repos/acme/app/pulls/7");
    assert_eq!(tokens(&own), [Some(format!("Bearer {SECRET}"))]);

    let elsewhere = |name| format!("--forge gitea --repo {}/acme/{name}", host(&other));
    asked(&scene, &elsewhere("app"), &[token]).is("waiting", "is open");
    asked(&scene, &elsewhere("private"), &[token]).is("operational-error", "GITEA_TOKEN was not sent");
    asked(&scene, &elsewhere("private"), &[token, ("GITEA_URL", &url)])
        .is("operational-error", &format!("GITEA_TOKEN is sent only to {}", host(&own)));
    assert_eq!(tokens(&other), [None, None, None]);
    assert!(scene.github.log().is_empty());
}

#[test]
fn a_merged_pull_request_keeps_its_head_when_its_branch_moves_on() {
    let (scene, server) = (Scene::new(""), GitHub::new(""));
    let later = "b".repeat(40);
    let pull = serde_json::json!({ "head": { "sha": later }, "state": "closed", "merged": true });
    let refs = serde_json::json!([
        { "ref": "refs/pull/7/head-of-another", "object": { "sha": later } },
        { "ref": "refs/pull/7/head", "object": { "sha": HEAD } },
    ]);
    server.script(move |_, request| match request.url.strip_prefix("/api/v1/repos/acme/app")? {
        "/pulls/7" | "/pulls/8" => Some(Reply::new(200, pull.clone())),
        "/git/refs/pull/7/head" => Some(Reply::new(200, refs.clone())),
        _ => Some(Reply::new(404, serde_json::json!({}))),
    });
    let at = |pr: u8, head: &str| {
        let mut command = scene
            .command(&format!("inspect pr-merged --forge gitea --repo acme/app --pr {pr} --head {head}"));
        Envelope::of(command.env("GITEA_URL", &server.url))
    };
    at(7, HEAD).is("satisfied", "was merged");
    at(7, &later).is("invalidated", "is at aaaa");
    at(8, &later).is("operational-error", "refs/pull/8/head");
}

#[test]
fn neither_forge_gets_the_token_of_the_other() {
    let (scene, server) = (Scene::new(""), gitea());
    scene.write(".home/.config/gh/hosts.yml", format!("'{}':\n    oauth_token: stored\n", host(&server)));
    asked(&scene, "--forge gitea", &[("GITEA_URL", &server.url)]).is("waiting", "is open");
    assert_eq!(tokens(&server), [None]);

    let mut command = scene.command(&format!("inspect {MERGE} --repo github.com/acme/app"));
    command.env_remove("GH_TOKEN").env("GITEA_TOKEN", SECRET).env("GITEA_URL", &scene.github.url);
    Envelope::of(&mut command).is("waiting", "is open");
    assert_eq!(tokens(&scene.github), [None]);
}

#[test]
fn the_flag_wins_over_the_configuration_of_git_which_is_read_outside_a_repository_too() {
    let (scene, server) = (Scene::new("pull = 'merged'"), gitea());
    let settings =
        format!("majordomus.forge gitea && git config --global majordomus.giteaUrl {}", server.url);
    scene.sandbox.sh("", &format!("git config --global {settings}"));
    assert_eq!(asked(&scene, "", &[]).is("waiting", "").0["reason"], "pull request 7 is open");
    asked(&scene, "--forge github", &[]).is("satisfied", "");
}
