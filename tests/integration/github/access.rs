//! Which host is asked, with which token, and through which proxy.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use super::{Envelope, MERGE, Scene};

const MERGED: &str = "pull = 'merged'";
const SERVER: &str = "--repo git.test/acme/app";

/// The token that GitHub receives when the environment has just these of the variables.
fn token_sent(scene: &Scene, flags: &str, variables: &[(&str, &str)]) -> Option<String> {
    let mut command = scene.command(&format!("inspect {MERGE} {flags}"));
    Envelope::of(command.env_remove("GH_TOKEN").envs(variables.iter().copied())).is("satisfied", "");
    let header = scene.github.log().pop().unwrap().authorization?;
    Some(header.strip_prefix("Bearer ").unwrap().to_owned())
}

#[test]
fn the_token_is_found_as_gh_finds_it() {
    let scene = Scene::new(MERGED);
    let sent = |flags, variables: &[_]| token_sent(&scene, flags, variables).unwrap_or_default();
    let all = [("GITHUB_TOKEN", "second"), ("GH_TOKEN", "first\r\n"), ("GH_ENTERPRISE_TOKEN", "enterprise")];
    assert_eq!(sent("", &all), "first");
    assert_eq!(sent("", &[all[1], all[2], ("GH_HOST", "corp.ghe.com")]), "first");
    assert_eq!(sent("", &[all[0], ("GH_TOKEN", "")]), "second");
    assert_eq!(sent("", &[all[1], all[2], ("GH_HOST", "git.test")]), "enterprise");
    assert_eq!(sent("", &[all[0], all[1], ("GH_HOST", "git.test")]), "");
    assert_eq!(sent("", &all[2..]), "");

    scene.write(".home/.config/gh/hosts.yml", "git.test:\n    oauth_token: stored\n    user: one\n");
    assert_eq!(sent("", &[]), "stored", "the only host is the default");
    assert_eq!(sent("--repo github.com/acme/app", &[]), "");

    scene.write(
        ".home/bin/gh",
        "#!/bin/sh\n[ \"$1 $2 $3\" = 'auth token --hostname' ] && echo \"keyring-of-$4\"\n",
    );
    scene.sandbox.sh("", "cp .home/bin/gh gh && chmod +x gh && mv gh .home/bin/gh");
    assert_eq!(sent("--repo github.com/acme/app", &[]), "keyring-of-github.com");
}

#[test]
fn a_token_goes_only_to_a_host_that_the_user_has_configured() {
    let scene = Scene::new(MERGED);
    // Like the real one, this gh gives a token for whichever host it is asked about.
    scene.write("gh.sh", "#!/bin/sh\necho from-gh\n");
    scene.sandbox.sh("", "mkdir -p .home/bin && cp gh.sh gh && chmod +x gh && mv gh .home/bin/gh");
    let tokens =
        [("GH_TOKEN", "cloud"), ("GH_ENTERPRISE_TOKEN", "server"), ("GITHUB_ENTERPRISE_TOKEN", "older")];
    let sent = |flags, more: &[_]| token_sent(&scene, flags, &[&tokens[..], more].concat());
    assert_eq!(sent(SERVER, &[]), None);
    assert_eq!(sent("--repo corp.ghe.com/acme/app", &[]), None);
    assert_eq!(sent(SERVER, &[("GH_HOST", "other.test")]), None);
    assert_eq!(sent("--repo git.test:8443/acme/app", &[("GH_HOST", "git.test")]), None);
    assert!(scene.github.log().iter().all(|request| request.authorization.is_none()));

    let mut hidden = scene.command(&format!("inspect {MERGE} --repo git.test/acme/private"));
    Envelope::of(hidden.envs(tokens))
        .is("operational-error", "git.test is not a host that you have configured");

    assert_eq!(sent(SERVER, &[("GH_HOST", "Git.test")]).unwrap(), "server");
    assert_eq!(sent(SERVER, &[("GH_REPO", "git.test/acme/other")]).unwrap(), "server");
    scene.write(".home/.config/gh/hosts.yml", "git.test:\n    user: one\ncorp.ghe.com:\n    user: one\n");
    assert_eq!(sent(SERVER, &[]).unwrap(), "server");
    assert_eq!(sent("--repo corp.ghe.com/acme/app", &[]).unwrap(), "cloud");
}

#[test]
fn without_a_token_only_rest_is_asked() {
    let scene = Scene::new(MERGED);
    assert_eq!(token_sent(&scene, "", &[]), None);
    assert!(scene.github.log().iter().all(|request| !request.is_graphql()));
}

#[test]
fn a_malformed_token_is_named_but_not_shown() {
    let scene = Scene::new(MERGED);
    let result = Envelope::of(scene.command(&format!("inspect {MERGE}")).env("GH_TOKEN", "hush\nX-Other: 1"));
    assert!(!result.is("operational-error", "the token from GH_TOKEN").0.to_string().contains("hush"));
    assert!(scene.github.log().is_empty());
}

#[test]
fn one_address_of_an_enterprise_server_implies_the_other() {
    let scene = Scene::new(MERGED);
    let mut command = scene.command(&format!("inspect {MERGE}"));
    command.env("GITHUB_API_URL", format!("{}/api/v3/", scene.github.url)).env_remove("GITHUB_GRAPHQL_URL");
    scene.github.stage().forbids_graphql = true;
    Envelope::of(&mut command).is("satisfied", "");
    let urls: Vec<String> = scene.github.log().into_iter().map(|request| request.url).collect();
    assert_eq!(urls, ["/api/graphql", "/api/v3/repos/acme/app/pulls/7"]);
}

#[test]
fn a_proxy_is_used_for_https_and_never_for_loopback() {
    let (scene, proxy) = (Scene::new(MERGED), TcpListener::bind("127.0.0.1:0").unwrap());
    let mut command = scene.command(&format!("inspect {MERGE} {SERVER}"));
    let address = format!("http://{}", proxy.local_addr().unwrap());
    command.envs(["https_proxy", "HTTP_PROXY", "ALL_PROXY"].map(|name| (name, &address)));
    Envelope::of(&mut command).is("satisfied", "");

    command.env_remove("GITHUB_API_URL").env_remove("GITHUB_GRAPHQL_URL").env("GH_ENTERPRISE_TOKEN", "hush");
    command.env("GH_HOST", "git.test");
    let waiter = scene.spawn(&mut command);
    let (mut connection, _) = proxy.accept().unwrap();
    let lines = BufReader::new(&connection).lines().map(Result::unwrap);
    let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    connection.write_all(b"HTTP/1.1 407 Proxy Authentication Required\r\n\r\n").unwrap();
    assert_eq!(head[0], "CONNECT git.test:443 HTTP/1.1");
    assert!(!head.concat().contains("hush"));
    waiter.result().is("operational-error", "the proxy refuses to connect to git.test");
}
