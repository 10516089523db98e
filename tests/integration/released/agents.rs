//! The entries that a release put into each coding agent's settings.

use serde_json::{Value, json};

use super::fixture::{Fixture, Release, V0_1_0};

const ALL: &str = "--agent claude,codex,gemini,cursor";
/// The file with each agent's hooks, its names for the start and the edit, and a tool that edits.
const HOOKS: [(&str, &str, &str, &str); 4] = [
    (".claude/settings.json", "SessionStart", "PreToolUse", "Write"),
    (".codex/hooks.json", "SessionStart", "PreToolUse", "apply_patch"),
    (".gemini/settings.json", "SessionStart", "BeforeTool", "write_file"),
    (".cursor/hooks.json", "sessionStart", "preToolUse", "Write"),
];

fn settings(fixture: &Fixture, file: &str) -> Value {
    let text = fixture.read(&format!("one/{file}"));
    serde_json::from_str(&text.replace("// The team.", "")).unwrap()
}

/// Runs the one command that is set for `event` and `tool`, and returns its reply.
#[track_caller]
fn fire(fixture: &Fixture, file: &str, event: &str, tool: &str) -> String {
    let entries = settings(fixture, file)["hooks"][event].take();
    let is_for_tool = |entry: &&Value| {
        entry["matcher"].as_str().is_none_or(|tools| tools.split('|').any(|name| name == tool))
    };
    let matching: Vec<&Value> = entries.as_array().unwrap().iter().filter(is_for_tool).collect();
    let [entry] = matching[..] else { panic!("{file} has {entries:#}") };
    let command = entry["command"].as_str().or(entry["hooks"][0]["command"].as_str()).unwrap();
    let edit =
        json!({ "file_path": "src/a", "command": "*** Begin Patch\n*** Add File: src/a\n+x\n*** End Patch" });
    let cwd = fixture.sandbox.root.join("one");
    let input = json!({ "hook_event_name": event, "cwd": cwd, "tool_name": tool, "tool_input": edit });
    fixture.sh("one", &format!("{{ {command}; }} <<'.'\n{input}\n."))
}

#[track_caller]
fn assert_hooks_work(fixture: &Fixture) {
    for (file, start, edit, tool) in HOOKS {
        let (briefing, denial) = (fire(fixture, file, start, tool), fire(fixture, file, edit, tool));
        assert!(briefing.contains("Hold the sources"), "{file}: {briefing}");
        assert!(denial.contains(r#""deny""#) && denial.contains("claim-conflict"), "{file}: {denial}");
    }
}

fn the_hooks_brief_and_deny_and_are_not_added_twice(release: Release) {
    let fixture = Fixture::open(release, "agents");
    assert_hooks_work(&fixture);
    let before = fixture.sh("one", "majordomus doctor");
    let without_news = if release == V0_1_0 { 3 } else { 0 };
    assert_eq!(before.matches("may miss news").count(), without_news, "{before}");
    assert!(before.contains("whose silence Cursor may take for a denial"), "{before}");
    let after = fixture.sh("one", &format!("majordomus install {ALL} && majordomus doctor"));
    assert!(!after.contains("may miss news") && !after.contains("for a denial"), "{after}");
    assert_hooks_work(&fixture);
}

fn each_entry_for_the_mcp_server_starts_it(release: Release) {
    let fixture = Fixture::open(release, "agents");
    let codex =
        toml::from_str::<Value>(&fixture.read("one/.codex/config.toml")).unwrap()["mcp_servers"].take();
    let others = [".mcp.json", ".gemini/settings.json", ".cursor/mcp.json"];
    let client = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "test", "version": "1" } });
    let hello = json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": client });
    for servers in others.map(|file| settings(&fixture, file)["mcpServers"].take()).into_iter().chain([codex])
    {
        let server = &servers["majordomus"];
        let arguments: String =
            server["args"].as_array().unwrap().iter().map(|word| format!(" {word}")).collect();
        let reply =
            fixture.try_sh("one", &format!("echo '{hello}' | {}{arguments} && settle", server["command"]));
        assert_eq!(reply.exits(0).json()["result"]["serverInfo"]["name"], "majordomus");
    }
}

fn uninstall_gives_back_every_byte(release: Release) {
    for verbs in ["uninstall", "install uninstall"] {
        let fixture = Fixture::open(release, "agents");
        assert_ne!(fixture.sh("one", "git status --short"), "");
        fixture.sh("one", &format!("for verb in {verbs}; do majordomus $verb {ALL}; done"));
        assert_eq!(fixture.sh("one", "git status --short && git diff"), "");
    }
}

test_each_release!(
    the_hooks_brief_and_deny_and_are_not_added_twice,
    each_entry_for_the_mcp_server_starts_it,
    uninstall_gives_back_every_byte,
);
