//! What each release stored opens whole. The fixtures in `tests/released` are the releases' own output.
//!
//! A test may name the files that a release wrote. Of today's program it knows only the command line and the JSON
//! fields, so it outlives any change to how state is kept.

/// Makes one test for each release from each of these functions, which take the release.
macro_rules! test_each_release {
    ($($test:ident,)*) => {$(
        mod $test {
            #[test]
            fn v0_1_0() {
                super::$test(crate::released::fixture::V0_1_0);
            }

            #[test]
            fn v0_2_0() {
                super::$test(crate::released::fixture::V0_2_0);
            }
        }
    )*};
}

mod agents;
mod board;
mod clone;
mod fixture;
mod footprints;
mod hooks;
mod moving;
mod queues;
mod update;
mod waits;
mod work;

use serde_json::{Value, json};

use fixture::{Fixture, Release};

/// Two ways to land the branch `$1` in other commits than its own.
const SQUASH: &str = "git merge -q --squash $1 && git commit -qm Squash";
const REBASE: &str = "git cherry-pick HEAD..$1";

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

/// A new clone sees all that the release printed for `board --json`, except for ages and the writers' host names.
#[track_caller]
fn assert_board_is_shown_as_then(fixture: &Fixture) {
    let mut then = serde_json::from_str::<Value>(&fixture.read("said/board.json")).unwrap()["data"].take();
    then.as_object_mut().unwrap().remove("age_s");
    let lists = then.as_object_mut().unwrap().values_mut().filter_map(Value::as_array_mut);
    for entry in lists.flatten().filter_map(Value::as_object_mut) {
        entry.retain(|field, _| !["quiet_s", "age_s", "host"].contains(&field.as_str()));
    }
    let now = fixture.seen_by_a_newcomer("board");
    // `unlanded` named a session's claims, and now names the files under them that its work has changed.
    for session in then["sessions"].as_array_mut().unwrap() {
        let claims = session.as_object_mut().unwrap().remove("unlanded").unwrap();
        let files = &find(&now["sessions"], "name", session["name"].as_str().unwrap())["unlanded"];
        let (claims, files) = (claims.as_array().unwrap(), files.as_array().unwrap());
        let covers = |claim: &Value, file: &Value| {
            std::path::Path::new(file.as_str().unwrap()).starts_with(claim.as_str().unwrap())
        };
        assert!(
            claims.iter().all(|claim| files.iter().any(|file| covers(claim, file))),
            "{claims:?} {files:?}"
        );
        assert!(
            files.iter().all(|file| claims.iter().any(|claim| covers(claim, file))),
            "{claims:?} {files:?}"
        );
    }
    assert_has(&now, &then);
}

fn generated_pages_and_the_first_policy_are_still_known_as_ours(release: Release) {
    let fixture = Fixture::open(release, "pages");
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

test_each_release!(generated_pages_and_the_first_policy_are_still_known_as_ours,);
