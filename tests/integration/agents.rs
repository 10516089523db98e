//! Each agent's hooks, run as the agent runs them: the command from its settings, in a shell, with its input.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::harness::{Ran, Sandbox};

const AGENTS: [&str; 5] = ["claude", "codex", "gemini", "cursor", "copilot"];

/// `one` holds `src`, and `two` knows it and has every agent set up.
fn team() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.sh(
        "",
        "printf '[trunk]\\nfetch_timeout = \"60s\"\\n' | team one two && majordomus -C one start upload --path src && \
         cd two && majordomus context && majordomus install --agent claude,codex,gemini,cursor,copilot",
    );
    sandbox
}

/// The agent's settings file, and its names for the start and the edit.
fn events(agent: &str) -> (&'static str, &'static str, &'static str) {
    match agent {
        "claude" => (".claude/settings.json", "SessionStart", "PreToolUse"),
        "codex" => (".codex/hooks.json", "SessionStart", "PreToolUse"),
        "gemini" => (".gemini/settings.json", "SessionStart", "BeforeTool"),
        "copilot" => (".github/hooks/majordomus.json", "SessionStart", "PreToolUse"),
        _ => (".cursor/hooks.json", "sessionStart", "preToolUse"),
    }
}

fn entry(sandbox: &Sandbox, agent: &str, event: &str) -> Value {
    let settings = std::fs::read(sandbox.root.join("two").join(events(agent).0)).unwrap();
    serde_json::from_slice::<Value>(&settings).unwrap()["hooks"][event][0].take()
}

fn fire(sandbox: &Sandbox, agent: &str, event: &str, input: &[u8]) -> Ran {
    let entry = entry(sandbox, agent, event);
    let command = match agent {
        "cursor" => &entry["command"],
        "copilot" => &entry["bash"],
        _ => &entry["hooks"][0]["command"],
    };
    let ran = feed(sandbox, command.as_str().unwrap(), input);
    // Cursor goes on after a hook that fails, but may take one that succeeds in silence for a denial.
    let abstains = event == "preToolUse" && ran.stdout.is_empty();
    ran.exits(abstains.into())
}

fn feed(sandbox: &Sandbox, command: &str, input: &[u8]) -> Ran {
    let mut shell = sandbox.command("", "sh");
    shell.args(["-c", command]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut hook = shell.spawn().unwrap();
    // A program that is missing reads nothing.
    let _ = hook.stdin.take().unwrap().write_all(input);
    Ran::from(hook.wait_with_output().unwrap())
}

fn input(sandbox: &Sandbox, agent: &str, event: &str, extra: Value) -> Vec<u8> {
    let cwd = sandbox.root.join("two");
    let mut input = match agent {
        "cursor" => json!({ "conversation_id": "c", "generation_id": "g", "workspace_roots": [cwd] }),
        _ => json!({ "session_id": "s", "transcript_path": null, "cwd": cwd, "model": "m" }),
    };
    input["hook_event_name"] = event.into();
    input.as_object_mut().unwrap().extend(extra.as_object().unwrap().clone());
    input.to_string().into_bytes()
}

/// Every way in which the agent changes `file`.
fn edits(sandbox: &Sandbox, agent: &str, file: &str) -> Vec<Value> {
    let path = sandbox.root.join("two").join(file);
    let patch = |body: String| json!({ "command": format!("*** Begin Patch\n{body}\n*** End Patch\n") });
    let tools = match agent {
        "claude" => vec![
            ("Write", json!({ "file_path": path, "content": "x" })),
            ("Edit", json!({ "file_path": path, "old_string": "a", "new_string": "b" })),
            ("NotebookEdit", json!({ "notebook_path": path, "new_source": "x" })),
        ],
        "codex" => vec![
            ("apply_patch", patch(format!("*** Add File: free\n+x\n*** Delete File: {file}"))),
            ("apply_patch", patch(format!("*** Update File: README\n*** Move to: {file}\n@@\n-a\n+b"))),
        ],
        "copilot" => vec![
            ("Write", json!({ "path": path, "file_text": "x" })),
            ("Edit", json!({ "path": path, "old_str": "a", "new_str": "b" })),
            ("Edit", patch(format!("*** Add File: {file}\n+x"))["command"].take()),
        ],
        "gemini" => vec![
            ("write_file", json!({ "file_path": path, "content": "x" })),
            ("replace", json!({ "file_path": file, "old_string": "a", "new_string": "b" })),
        ],
        _ => vec![
            ("Write", json!({ "file_path": path, "content": "x" })),
            ("Delete", json!({ "file_path": path })),
        ],
    };
    tools.into_iter().map(|(name, input)| json!({ "tool_name": name, "tool_input": input })).collect()
}

fn edit(sandbox: &Sandbox, agent: &str, file: &str) -> Ran {
    let event = events(agent).2;
    fire(sandbox, agent, event, &input(sandbox, agent, event, edits(sandbox, agent, file).remove(0)))
}

#[test]
fn each_agent_gets_the_briefing_in_its_own_form() {
    let sandbox = team();
    for agent in AGENTS {
        let event = events(agent).1;
        let answer =
            fire(&sandbox, agent, event, &input(&sandbox, agent, event, json!({ "source": "startup" })))
                .json();
        let output = &answer["hookSpecificOutput"];
        let briefing = match agent {
            "cursor" => &answer["additional_context"],
            "copilot" => &answer["additionalContext"],
            _ => &output["additionalContext"],
        };
        assert!(briefing.as_str().unwrap().starts_with("current"), "{answer}");
        assert!(briefing.as_str().unwrap().contains("\"upload\""), "{answer}");
        assert!(["cursor", "copilot"].contains(&agent) || output["hookEventName"] == event);
    }
}

#[test]
fn each_agent_is_denied_a_held_path_and_hears_nothing_of_a_free_one() {
    let sandbox = team();
    for agent in AGENTS {
        let event = events(agent).2;
        let (verdict, reason) = match agent {
            "gemini" => ("/decision", "/reason"),
            "cursor" => ("/permission", "/agent_message"),
            _ => ("/hookSpecificOutput/permissionDecision", "/hookSpecificOutput/permissionDecisionReason"),
        };
        for tool in edits(&sandbox, agent, "src/a b.rs") {
            let matcher = entry(&sandbox, agent, event)["matcher"].take();
            assert!(matcher.as_str().unwrap().split('|').any(|name| tool["tool_name"] == name));
            let answer = fire(&sandbox, agent, event, &input(&sandbox, agent, event, tool)).json();
            assert_eq!(answer.pointer(verdict).unwrap(), "deny");
            let reason = answer.pointer(reason).unwrap().as_str().unwrap();
            assert!(
                reason.contains("held by one") && reason.contains("await --free 'src/a b.rs'"),
                "{reason}"
            );
        }
        let read = json!({ "tool_name": "Read", "tool_input": { "file_path": "src/a.rs" } });
        for tool in edits(&sandbox, agent, "docs/a.md").into_iter().chain([read]) {
            assert_eq!(fire(&sandbox, agent, event, &input(&sandbox, agent, event, tool)).stdout, "");
        }
    }
    sandbox.sh("two", "settle");
}

#[test]
fn malformed_input_never_blocks() {
    let sandbox = team();
    for agent in AGENTS {
        let event = events(agent).2;
        let tool = edits(&sandbox, agent, "src/a.rs").remove(0);
        let with = |tool_input| {
            input(&sandbox, agent, event, json!({ "tool_name": tool["tool_name"], "tool_input": tool_input }))
        };
        let whole = with(tool["tool_input"].clone());
        for input in [
            Vec::new(),
            b"null".to_vec(),
            b"\xff\xfe\0".to_vec(),
            "[".repeat(100_000).into_bytes(),
            whole[..whole.len() - 2].to_vec(),
            with(json!("text")),
            with(json!({ "file_path": 7 })),
            with(json!({ "file_path": "" })),
            with(json!({ "file_path": "/" })),
        ] {
            // Without the settings' own safety net.
            assert_eq!(feed(&sandbox, &format!("majordomus hook agent {agent}"), &input).exits(0).stdout, "");
        }
    }
}

#[test]
fn content_that_is_large_or_not_unicode_does_not_hide_the_path() {
    let sandbox = team();
    let tool = json!({ "tool_name": "Write", "tool_input": { "content": "HERE", "file_path": "src/a.rs" } });
    let input = String::from_utf8(input(&sandbox, "claude", "PreToolUse", tool)).unwrap();
    let input = input.replace("HERE", &format!("\\ud800{}", "x".repeat(2 << 20)));
    assert!(fire(&sandbox, "claude", "PreToolUse", input.as_bytes()).stdout.contains("\"deny\""));
    sandbox.sh("two", "settle");
}

#[test]
fn a_fault_of_ours_never_blocks() {
    for damage in [
        "for file in $(find .git/majordomus -type f); do rm -f $file; echo junk >$file; done; mv ../origin.git ../away",
        "rm -r .git/majordomus && echo >.git/majordomus",
        "echo '[broken' >>.git/config",
        "rm ../.home/bin/majordomus",
        "rm ../.home/bin/majordomus; printf '#!/bin/sh\\nexit 2' >../.home/bin/majordomus; chmod +x ../.home/bin/majordomus",
    ] {
        let sandbox = team();
        sandbox.sh("two", &format!("settle; {damage}"));
        for agent in AGENTS {
            let answer = edit(&sandbox, agent, "src/a.rs").stdout;
            assert!(!answer.contains("deny") && !answer.contains("allow"), "{damage}: {answer}");
        }
    }
}

#[test]
fn an_agent_is_told_when_the_program_is_missing() {
    let sandbox = team();
    sandbox.sh("", "rm .home/bin/majordomus");
    assert!(fire(&sandbox, "claude", "SessionStart", b"{}").stdout.contains("cannot be run from PATH"));
}

#[test]
fn an_edit_does_not_wait_for_a_remote_that_never_answers() {
    let sandbox = team();
    // Were the hook to wait, it would do so for longer than the remote stays held.
    let script = "settle; printf '[trunk]\\nhook_timeout = \"1h\"\\nfetch_timeout = \"1h\"\\n' >policy.toml
        git config remote.origin.uploadpack \"touch $ROOT/asked; while [ -d $ROOT ] && [ ! -e $ROOT/go ]; do sleep 0.1; done; git-upload-pack\"";
    sandbox.sh("two", script);
    assert!(edit(&sandbox, "claude", "src/a.rs").stdout.contains("\"deny\""));
    crate::harness::eventually("the background refresh begins", || sandbox.root.join("asked").exists());
    assert!(edit(&sandbox, "claude", "src/a.rs").stdout.contains("\"deny\""));
    sandbox.sh("two", "touch ../go; settle");
}

#[test]
fn a_session_named_only_in_the_agents_shell_is_not_locked_out_of_its_own_claims() {
    let sandbox = team();
    sandbox.sh("two", "MAJORDOMUS_SESSION=api majordomus start api --path api");
    let answer = edit(&sandbox, "claude", "api/a.rs").stdout;
    assert!(answer.contains("warning[claim-conflict]") && !answer.contains("deny"), "{answer}");
    sandbox.sh("two", "majordomus start web --path web");
    assert!(edit(&sandbox, "claude", "api/a.rs").stdout.contains("\"deny\""));
    sandbox.sh("two", "settle");
}
