//! The MCP server, spoken to line by line.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

use crate::harness::{Sandbox, eventually};

struct Client {
    server: Child,
    stdin: Option<ChildStdin>,
    lines: Receiver<String>,
    /// Messages that came while another was awaited.
    unread: Vec<Value>,
    last_id: u64,
}

impl Client {
    fn spawn(sandbox: &Sandbox, dir: &str, environment: &[(&str, &str)]) -> Self {
        let mut command = sandbox.majordomus(dir, &["mcp"]);
        command.envs(environment.iter().copied()).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut server = command.spawn().unwrap();
        let (stdout, (sender, lines)) = (BufReader::new(server.stdout.take().unwrap()), channel());
        std::thread::spawn(move || {
            stdout.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Self { stdin: server.stdin.take(), server, lines, unread: Vec::new(), last_id: 0 }
    }

    fn start(sandbox: &Sandbox, dir: &str) -> Self {
        let mut client = Self::spawn(sandbox, dir, &[]);
        client.initialize("2025-11-25");
        client
    }

    fn initialize(&mut self, revision: &str) -> Value {
        let client = json!({ "name": "test", "version": "1" });
        let params = json!({ "protocolVersion": revision, "capabilities": {}, "clientInfo": client });
        let reply = self.request("initialize", params);
        self.write(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
        reply["result"].clone()
    }

    fn write(&mut self, line: impl std::fmt::Display) {
        self.stdin.as_mut().unwrap().write_all(format!("{line}\n").as_bytes()).unwrap();
    }

    fn send(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.write(json!({ "jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params }));
        self.last_id
    }

    /// Every line that is read must be a protocol message.
    fn receive(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(index) = self.unread.iter().position(&is_wanted) {
                return self.unread.remove(index);
            }
            let line = self.lines.recv_timeout(Duration::from_secs(90)).unwrap();
            let message: Value = serde_json::from_str(&line).unwrap_or_else(|_| panic!("not JSON: {line}"));
            assert_eq!(message["jsonrpc"], "2.0");
            self.unread.push(message);
        }
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        self.receive(|message| message["id"] == id)
    }

    fn begin(&mut self, tool: &str, arguments: Value) -> u64 {
        self.send("tools/call", json!({ "name": tool, "arguments": arguments }))
    }

    fn result(&mut self, id: u64) -> Value {
        let reply = self.receive(|message| message["id"] == id);
        let (result, json) = (&reply["result"], &reply["result"]["structuredContent"]);
        assert_eq!(result["content"][0]["text"], json.to_string(), "{reply}");
        assert_eq!(result["isError"], json["ok"] == false || json["state"] == "operational-error");
        json.clone()
    }

    fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let id = self.begin(tool, arguments);
        self.result(id)
    }

    fn cancel(&mut self, id: u64) {
        self.write(
            json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": id } }),
        );
    }

    fn exit_code(&mut self) -> Option<i32> {
        eventually("the server ends", || self.server.try_wait().unwrap().is_some());
        self.server.wait().unwrap().code()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

fn team(policy: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.sh("", &format!("team one two <<'.'\n{policy}\n."));
    sandbox
}

fn attached(sandbox: &Sandbox, dir: &str) -> Value {
    sandbox.run(dir, &["context", "--json"]).json()["data"]["facts"]["attached"].clone()
}

/// The first session, as the other clone sees it once `one` has published all.
fn on_board(sandbox: &Sandbox) -> Value {
    sandbox.sh("one", "settle");
    sandbox.run("two", &["board", "--json"]).json()["data"]["sessions"][0].clone()
}

#[test]
fn every_revision_is_spoken() {
    let sandbox = Sandbox::new();
    for revision in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"] {
        let mut client = Client::spawn(&sandbox, "", &[]);
        let hello = client.initialize(revision);
        assert_eq!(hello["protocolVersion"], revision);
        assert!(hello["instructions"].as_str().unwrap().len() < 2048);
        assert_eq!(client.call("explain", json!({ "rule": "idle" }))["ok"], true);
    }
    let meta = |revision: &str| json!({ "io.modelcontextprotocol/protocolVersion": revision, "io.modelcontextprotocol/clientCapabilities": {} });
    let mut client = Client::spawn(&sandbox, "", &[]);
    let found = client.request("server/discover", json!({ "_meta": meta("2026-07-28") }));
    assert!(found["result"]["supportedVersions"].as_array().unwrap().contains(&json!("2026-07-28")));
    assert_eq!(client.request("tools/list", json!({ "_meta": meta("2031-01-01") }))["error"]["code"], -32022);
    let listed = client.request("tools/list", json!({ "_meta": meta("2026-07-28") }));
    assert!(listed["result"]["ttlMs"].is_number() && listed["result"]["cacheScope"].is_string());
    let called = client.request("tools/call", json!({ "name": "explain", "_meta": meta("2026-07-28") }));
    assert_eq!(called["result"]["resultType"], "complete");
}

/// Hides what differs between any two runs: times, random ids, and the sandbox.
fn masked(value: &Value, sandbox: &Sandbox) -> Value {
    match value {
        Value::Array(items) => items.iter().map(|item| masked(item, sandbox)).collect(),
        Value::Object(fields) => {
            let is_time =
                |key: &str| key.ends_with("_s") || key.ends_with("_ms") || key == "durationMilliseconds";
            let field = |(key, value): (&String, &Value)| {
                (key.clone(), if is_time(key) { json!(value.is_null()) } else { masked(value, sandbox) })
            };
            Value::Object(fields.iter().map(field).collect())
        }
        Value::String(text) if text.parse::<jiff::Timestamp>().is_ok() => json!("TIME"),
        Value::String(text) => {
            let text = text.replace(sandbox.root.to_str().unwrap(), "ROOT");
            let is_id = |word: &str| word.len() >= 5 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
            let words = text.split(|c: char| !c.is_alphanumeric());
            json!(words.map(|word| if is_id(word) { "ID" } else { word }).collect::<Vec<_>>().join(" "))
        }
        other => other.clone(),
    }
}

#[test]
fn every_tool_gives_what_the_command_line_gives() {
    let steps = [
        ("context", json!({}), "context"),
        ("start", json!({ "intent": "tidy", "paths": ["src"] }), "start tidy --path src"),
        ("start", json!({ "intent": "tidy", "paths": ["lib"] }), "start tidy --path lib"),
        ("start", json!({ "intent": " " }), "start ' '"),
        ("claim", json!({ "paths": ["app"], "next": "adr" }), "claim app --next adr"),
        ("release", json!({ "paths": ["app"] }), "release app"),
        ("check", json!({ "staged": true }), "check --staged"),
        ("decline", json!({ "why": "busy" }), "decline busy"),
        ("take", json!({ "item": "T1" }), "take T1"),
        ("answer", json!({ "item": "ask-00000", "text": "yes" }), "answer ask-00000 yes"),
        ("ask", json!({ "text": "when?", "to": "two" }), "ask 'when?' --to two"),
        ("review", json!({ "branch": "main" }), "review main"),
        ("handover", json!({ "note": "yours", "to": "two" }), "handover yours --to two"),
        ("board", json!({}), "board"),
        ("collisions", json!({ "all": true }), "collisions --all"),
        ("tasks_list", json!({ "waiting": true }), "tasks list --waiting"),
        ("tasks_check", json!({}), "tasks check"),
        ("tasks_graph", json!({ "format": "dot" }), "tasks graph --format dot"),
        ("await", json!({ "free": "app", "timeout": 0 }), "await --free app --timeout 0"),
        ("update", json!({}), "update"),
        (
            "wait",
            json!({ "kind": "wake-at", "deadline": "2001-01-01T00:00:00Z" }),
            "wait wake-at --deadline 2001-01-01T00:00:00Z",
        ),
        ("inspect", json!({ "kind": "pr-merged" }), "inspect pr-merged"),
        ("explain", json!({ "rule": "idle" }), "explain idle"),
        ("finish", json!({}), "finish"),
    ];
    let world = || {
        let sandbox = Sandbox::new();
        let script = "mkdir seed && cd seed && workplan W 'status: active' && task T1 One 'status: todo' && \
            task T2 Two 'status: wait' && printf '[identifiers]\\nadr = \"adr/{id}.md\"\\n[trunk]\\nfetch_timeout = \"60s\"\\n' | team one two && \
            majordomus -C ../two start upload --path src && advance 2";
        sandbox.sh("", script);
        // The command line gets a server too, since the facts tell of it.
        (Client::start(&sandbox, "one"), sandbox)
    };
    let ((mut client, served), (_bystander, typed)) = (world(), world());
    for (tool, arguments, line) in &steps {
        let by_tool = client.call(tool, arguments.clone());
        let by_line = typed.try_sh("one", &format!("majordomus --json {line}")).json();
        assert_eq!(masked(&by_tool, &served), masked(&by_line, &typed), "{line}");
    }
    for tool in client.request("tools/list", json!({}))["result"]["tools"].as_array().unwrap() {
        assert!(steps.iter().any(|(name, ..)| tool["name"] == *name), "{} is not compared", tool["name"]);
    }
}

#[test]
fn bad_input_is_named_and_the_server_goes_on() {
    let sandbox = Sandbox::new();
    let mut client = Client::start(&sandbox, "");
    for line in ["{ this is not JSON", r#"{"jsonrpc": "2.0", "id": 9, "method": "\ud800"}"#] {
        client.write(line);
        let reply = client.receive(|message| message["id"].is_null());
        assert_eq!(reply["error"]["code"], -32700, "{reply}");
    }
    assert_eq!(client.request("tools/call", json!({ "name": "install" }))["error"]["code"], -32602);
    for (tool, arguments, cause) in [
        ("context", json!({}), "is not in a git repository"),
        ("context", json!({ "worktree": "nowhere" }), "cannot enter nowhere"),
        ("context", json!({ "worktree": 7 }), "worktree must be of type string"),
        ("start", json!({}), "missing field `intent`"),
        ("start", json!({ "intent": "x", "path": "a" }), "this tool takes intent, paths, ids and worktree"),
        ("start", json!({ "intent": "x", "paths": "a" }), "paths must be of type array"),
        ("check", json!({ "staged": true, "range": "a..b" }), "staged cannot be used with range"),
        ("check", json!({ "staged": null, "range": "a..b" }), "is not in a git repository"),
        ("wait", json!({ "kind": "wake-at", "timeout": 0, "state": "file" }), "there is no argument"),
        ("check", json!({ "staged": true, "range": "" }), "is not in a git repository"),
        ("wait", json!({ "kind": "soon" }), "unknown variant `soon`"),
    ] {
        let result = client.call(tool, arguments);
        let message = result["error"]["message"].as_str().or(result["reason"].as_str()).unwrap();
        assert!(message.contains(cause), "{tool}: {message}");
    }
}

#[test]
fn a_killed_server_shows_on_the_board_and_in_one_briefing() {
    let sandbox = team("");
    sandbox.sh("one", "majordomus start upload --path src");
    let client = Client::start(&sandbox, "one");
    assert_eq!(attached(&sandbox, "one")["state"], "mcp");
    eventually("the board shows the server", || on_board(&sandbox)["transport"] == "mcp");
    drop(client);
    let session = on_board(&sandbox);
    assert_eq!((&session["transport"], &session["fell_back"]), (&json!("cli"), &json!(true)));
    let opening = || sandbox.run("one", &["context"]).stdout.lines().next().unwrap().to_owned();
    assert!(opening().contains("falling back to the CLI"));
    assert!(opening().starts_with("current"));
}

#[test]
fn one_of_two_servers_ending_is_no_fall_back() {
    let sandbox = team("");
    let (first, _second) = (Client::start(&sandbox, "one"), Client::start(&sandbox, "one"));
    drop(first);
    assert_eq!(attached(&sandbox, "one"), json!({ "state": "mcp", "fell_back": false, "reason": null }));
}

#[test]
fn a_worktree_inherits_no_server_from_a_removed_one_of_its_name() {
    let sandbox = team("");
    let renew = || sandbox.sh("one", "settle && git worktree remove ../side && git worktree add -q ../side");
    sandbox.sh("one", "git worktree add -q ../side && majordomus -C ../side mcp");
    renew();
    assert_eq!(attached(&sandbox, "side")["fell_back"], false);
    let mut client = Client::start(&sandbox, "one");
    let mut by_tool =
        || client.call("context", json!({ "worktree": "../side" }))["data"]["facts"]["attached"].take();
    assert_eq!(by_tool()["state"], "mcp");
    renew();
    assert_eq!(attached(&sandbox, "side")["state"], "cli");
    assert_eq!(by_tool()["state"], "mcp");
    assert_eq!(sandbox.sh("one", "ls .git/majordomus/mcp | grep -v watchers").lines().count(), 2);
}

#[test]
fn arguments_that_a_model_left_empty_are_not_meant() {
    let sandbox = team("");
    let arguments =
        json!({ "green": "", "landed": null, "trunk_moved": false, "free": "src", "timeout": "" });
    assert_eq!(Client::start(&sandbox, "one").call("await", arguments)["data"]["state"], "free");
}

#[test]
fn a_live_server_renews_no_lease() {
    let sandbox = team("");
    sandbox.sh("one", "majordomus start upload --path src");
    let mut client = Client::spawn(&sandbox, "one", &[("MAJORDOMUS_CLOCK_SKEW", "3h")]);
    client.initialize("2025-11-25");
    client.call("context", json!({}));
    assert_eq!(client.call("board", json!({}))["data"]["sessions"][0]["state"], "expired");
    client.call("check", json!({}));
    assert_eq!(client.call("board", json!({}))["data"]["sessions"][0]["state"], "active");
}

#[test]
fn a_call_acts_in_the_worktree_that_it_names_and_only_work_attaches_it() {
    let sandbox = team("");
    sandbox.sh("one", "git worktree add -q ../side");
    let git_dir = sandbox.root.join("one/.git");
    let mut client = Client::spawn(&sandbox, "one", &[("GIT_DIR", git_dir.to_str().unwrap())]);
    client.initialize("2025-11-25");
    client.call("board", json!({ "worktree": "../side" }));
    assert_eq!(attached(&sandbox, "side")["state"], "cli");
    let started =
        client.call("start", json!({ "intent": "upload", "paths": ["src"], "worktree": "../side" }));
    assert_eq!(started["data"]["facts"]["announced"]["name"], "side");
    assert_eq!(attached(&sandbox, "side")["state"], "mcp");
    let refused = client.call("start", json!({ "intent": "tidy", "paths": ["src"], "worktree": "../two" }));
    assert_eq!(refused["findings"][0]["repair"], "majordomus -C ../two await --free src");
    drop(client);
    assert_eq!(attached(&sandbox, "side")["fell_back"], true);
}

#[test]
fn a_wait_is_capped_and_holds_up_no_other_call() {
    let sandbox = team("[await]\nmcp_timeout = \"1h\"");
    sandbox.sh("two", "edit policy.toml s/1h/1s/");
    let mut client = Client::start(&sandbox, "one");
    let long = client.begin("wait", json!({ "kind": "wake-at", "timeout": "1h" }));
    let capped = client.call("wait", json!({ "kind": "wake-at", "timeout": "1h", "worktree": "../two" }));
    assert_eq!(capped["state"], "timed-out");
    assert!(capped["resume"].as_str().unwrap().contains("wait wake-at --deadline"));
    let not_yet = client.call("await", json!({ "trunk_moved": true, "timeout": "1h", "worktree": "../two" }));
    assert!(not_yet["data"]["met"] == false && not_yet["data"]["resume"].is_string(), "{not_yet}");
    client.cancel(long);
    client.call("explain", json!({}));
    client.stdin = None;
    assert_eq!(client.exit_code(), Some(0));
    assert_eq!(
        (client.unread.len(), client.lines.iter().count()),
        (0, 0),
        "a cancelled call is not answered"
    );
}

#[test]
fn a_gate_stays_off_stdin_and_stdout() {
    let sandbox = team("[gate]\ncommands = [\"echo loud; cat; echo louder >&2; exit 3\"]");
    let mut client = Client::start(&sandbox, "one");
    client.call("start", json!({ "intent": "upload" }));
    let id = client.send("tools/call", json!({ "name": "finish", "_meta": { "progressToken": "p" } }));
    let finding = client.result(id)["findings"][0].clone();
    assert_eq!(finding["rule"], "gate-failed");
    assert!(finding["hints"].to_string().contains("louder"), "{finding}");
}

#[test]
fn a_gate_ends_with_its_call_or_its_server() {
    for ending in ["cancel", "close", "TERM", "INT"] {
        let sandbox = team("[gate]\ncommands = [\"echo $$ >../draft; mv ../draft ../pid; exec sleep 600\"]");
        let mut client = Client::start(&sandbox, "one");
        client.call("start", json!({ "intent": "upload" }));
        let id = client.send("tools/call", json!({ "name": "finish", "_meta": { "progressToken": "p" } }));
        let is_gate = |message: &Value| message["params"]["message"].to_string().contains("gate: echo");
        assert_eq!(client.receive(is_gate)["params"]["progressToken"], "p");
        eventually("the gate starts", || sandbox.root.join("pid").exists());
        match ending {
            "cancel" => client.cancel(id),
            "close" => client.stdin = None,
            signal => drop(sandbox.sh("", &format!("kill -{signal} {}", client.server.id()))),
        }
        eventually("the gate ends", || sandbox.try_sh("", "kill -0 $(cat pid)").code != 0);
        if ending != "cancel" {
            assert_eq!(client.exit_code(), Some(0), "{ending}");
        }
        assert_eq!(on_board(&sandbox)["state"], "active", "{ending}");
    }
}
