use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde::Serialize;
use serde_json::{Value, json};

use super::Agent;
use super::protocol::Occasion;
use super::settings::File;

fn file(name: &str) -> File {
    Agent::ALL.into_iter().flat_map(Agent::files).find(|file| file.name == name).unwrap().permitting()
}

/// Adds, checks that it took and that nothing of `text` was lost, and returns what removing leaves.
fn round_trip(file: &File, text: &str) -> String {
    let added = file.add(text).unwrap();
    assert_eq!(file.missing(&added).unwrap(), [], "{added}");
    assert_eq!(file.add(&added).unwrap(), added);
    let mut after = added.chars();
    assert!(text.chars().filter(|c| !c.is_whitespace()).all(|c| after.any(|kept| kept == c)), "{added}");
    if text.contains("\r\n") {
        assert!(!added.replace("\r\n", "").contains('\n'), "{added:?}");
    }
    file.remove(&added).unwrap()
}

#[test]
fn a_file_of_our_own_making_is_removed_whole() {
    for file in Agent::ALL.into_iter().flat_map(Agent::files) {
        assert_eq!(round_trip(&file, ""), "", "{}", file.name);
        assert_eq!(round_trip(&file.permitting(), ""), "");
    }
}

#[test]
fn comments_marks_and_line_ends_survive() {
    for (name, text) in [
        (".gemini/settings.json", "// ours\n{\n\t/* dark */\n\t\"theme\": \"x\", // yes\n\t\"n\": 1.50\n}\n"),
        (".gemini/settings.json", "{\n  \"hooks\": {\n    // none yet\n  }\n}\n"),
        (
            ".mcp.json",
            "\u{feff}{\r\n    \"mcpServers\": {\r\n        \"db\": {\"command\": \"db\"}\r\n    }\r\n}",
        ),
        (
            ".codex/config.toml",
            "# top\r\nmodel = 'x' # why\r\n\r\n[mcp_servers.db]\r\ncommand = \"db\"\r\n# end\r\n",
        ),
        (".codex/config.toml", "\u{feff}mcp_servers.db.command = \"db\"\n"),
    ] {
        assert_eq!(round_trip(&file(name), text), text);
    }
}

#[test]
fn a_toml_table_is_found_wherever_it_has_moved() {
    let config = file(".codex/config.toml");
    let inline = round_trip(&config, "mcp_servers = { db = { command = \"db\" } } # all\n");
    assert!(inline.contains("db") && inline.contains("# all") && !inline.contains("majordomus"), "{inline}");
    let moved = format!("a = 1\n# keep me\n{}\n[tui]\nb = 2 # this too\n", config.add("").unwrap());
    let rest = config.remove(&moved).unwrap();
    assert!(
        rest.contains("# keep me") && rest.contains("b = 2 # this too") && !rest.contains("major"),
        "{rest}"
    );
}

#[test]
fn a_handler_that_shares_our_group_stays_and_a_tuned_one_is_not_doubled() {
    let settings = file(".claude/settings.json");
    let group =
        json!({ "hooks": [{ "command": "lint" }, { "command": "nice majordomus hook agent claude" }] });
    let added = settings.add(&json!({ "hooks": { "PreToolUse": [group] } }).to_string()).unwrap();
    assert_eq!(added.matches("hook agent claude").count(), 7);
    let rest: Value = serde_json::from_str(&settings.remove(&added).unwrap()).unwrap();
    assert_eq!(rest, json!({ "hooks": { "PreToolUse": [{ "hooks": [{ "command": "lint" }] }] } }));
}

#[test]
fn what_cannot_be_edited_safely_is_named() {
    let deep = "[".repeat(100_000);
    for (name, text, cause) in [
        (".mcp.json", "{\n  \"a\": 1,\n}", "line 2"),
        (".mcp.json", "// why\n{}", "Comments"),
        (".mcp.json", "[]", "does not hold a JSON object"),
        (".mcp.json", &deep, "depth"),
        (".mcp.json", r#"{"mcpServers": []}"#, "is not an object"),
        (".mcp.json", r#"{"mcpServers": {"majordomus": {"command": "other"}}}"#, "does not run"),
        (".cursor/hooks.json", r#"{"hooks": {}, "hooks": {}}"#, "twice"),
        (".cursor/hooks.json", r#"{"hooks": {"preToolUse": {}}}"#, "is not an array"),
        (".claude/settings.json", r#"{"permissions": {"allow": "all"}}"#, "is not an array"),
        (".codex/config.toml", "a = 1\nb = \n", "line 2"),
        (".codex/config.toml", "mcp_servers = 1", "is not a table"),
    ] {
        let error = file(name).add(text).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_patch_names_every_file_and_its_content_names_none() {
    let patch = "*** Begin Patch\r\n*** Add File: new one\r\n+*** Add File: no\r\n*** Update File: old\n\
                 *** Move to: moved\n@@\n *** Delete File: no\n*** Delete File: gone\n*** End Patch";
    for command in [json!(patch), json!(["apply_patch", patch])] {
        let input = json!({ "hook_event_name": "PreToolUse", "tool_name": "apply_patch", "tool_input": { "command": command } });
        let event = Agent::Codex.read(input.to_string().as_bytes()).unwrap().unwrap();
        assert_eq!(
            event.occasion,
            Occasion::Edit(["new one", "old", "moved", "gone"].map(Into::into).into())
        );
    }
}

#[test]
fn a_sub_agents_intent_is_found_in_its_shell_command() {
    let intents = |command: &str| {
        let input = json!({ "hook_event_name": "PreToolUse", "agent_id": "a", "tool_name": "Bash", "tool_input": { "command": command } });
        match Agent::Claude.read(input.to_string().as_bytes()).unwrap().unwrap().occasion {
            Occasion::Call { arguments: None, intents } => intents,
            other => panic!("{other:?}"),
        }
    };
    for command in
        ["majordomus start 'the tests'", "cd x && /opt/majordomus -C . start --path a \"the tests\"; ls '"]
    {
        assert!(intents(command).contains(&"the tests".to_owned()), "{command}");
    }
    assert!(intents("npm start 'the tests'").is_empty());
}

fn any_json() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        any::<bool>().prop_map(Value::from),
        any::<i32>().prop_map(Value::from),
        ".{0,6}".prop_map(Value::from)
    ];
    leaf.prop_recursive(3, 12, 3, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            prop::collection::vec(("[a-c]{1,2}", inner), 0..3).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(Config { cases: 64, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Config::default() })]

    #[test]
    fn removing_restores_every_byte(other in any_json(), hook in any_json(), indent in "\t|  |    ", is_dos: bool) {
        let hooks = json!({ "PreToolUse": [hook], "BeforeTool": [hook], "preToolUse": [hook] });
        let settings = json!({ "version": 1, "z": other, "hooks": hooks, "mcpServers": { "db": other }, "a": other });
        let mut bytes = Vec::new();
        let formatter = serde_json::ser::PrettyFormatter::with_indent(indent.as_bytes());
        settings.serialize(&mut serde_json::Serializer::with_formatter(&mut bytes, formatter)).unwrap();
        let text = String::from_utf8(bytes).unwrap().replace('\n', if is_dos { "\r\n" } else { "\n" });
        for file in Agent::ALL.into_iter().flat_map(Agent::files).filter(|file| file.name.ends_with(".json")) {
            prop_assert_eq!(&round_trip(&file, &text), &text);
        }
    }
}
