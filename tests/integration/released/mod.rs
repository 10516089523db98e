//! What release 0.1.0 stored opens whole. The fixtures in `tests/released` are its own output.
//!
//! A test may name the files that 0.1.0 wrote. Of today's program it knows only the command line, the JSON fields
//! and the board on the remote, so it outlives any change to how state is kept.

mod agents;
mod board;
mod clone;
mod fixture;
mod hooks;
mod waits;

use serde_json::{Value, json};

/// The entry of a list that has this text in this field.
#[track_caller]
fn find<'a>(list: &'a Value, field: &str, text: &str) -> &'a Value {
    let found = list.as_array().unwrap().iter().find(|entry| entry[field] == text);
    found.unwrap_or_else(|| panic!("no {field} is {text} in {list:#}"))
}

/// `whole` has all that `part` has. An object may have more fields, and a list of objects more entries.
#[track_caller]
fn assert_has(whole: &Value, part: &Value) {
    fn has(whole: &Value, part: &Value) -> bool {
        match (whole, part) {
            (Value::Object(_), Value::Object(part)) => {
                part.iter().all(|(key, value)| has(&whole[key], value))
            }
            (Value::Array(whole), Value::Array(part)) if part.iter().any(Value::is_object) => {
                part.iter().all(|wanted| whole.iter().any(|entry| has(entry, wanted)))
            }
            _ => whole == part,
        }
    }
    assert!(has(whole, part), "{whole:#}\nlacks some of\n{part:#}");
}

#[test]
fn generated_pages_and_the_first_policy_are_still_known_as_ours() {
    let fixture = fixture::Fixture::open("pages");
    assert_has(&fixture.data("one", "doctor || true"), &json!({ "has_policy": true, "policy_mistakes": 0 }));

    fixture.sh("one", "printf '[trunk]\\nmax_behind = 4321\\n' >policy.toml");
    fixture.try_sh("one", "majordomus handbook --check").exits(1);
    fixture.sh("one", "majordomus handbook --into AGENTS.md && majordomus handbook --check");
    let holder = fixture.read("one/AGENTS.md");
    assert!(holder.starts_with("# Ours\n\nBefore.\n") && holder.ends_with("\nAfter.\n"), "{holder}");
    assert!(holder.contains("4321") && holder.matches("begin majordomus").count() == 1, "{holder}");

    // It would refuse to replace a file that it did not write.
    let site = fixture.data("one", "site --out site");
    assert!(site["files"].as_array().unwrap().contains(&json!("tasks.html")), "{site}");
}
