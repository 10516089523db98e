//! Of any number of racers, exactly one wins.

use std::collections::BTreeSet;
use std::sync::atomic::Ordering::SeqCst;

use super::{Fleet, PATIENT, Route, at_once};

fn twenty_race_for_overlapping_paths(route: Route) {
    let fleet = Fleet::new(route, 20, PATIENT);
    let paths = ["src", "src/core", "src/core/lib.rs"].into_iter().cycle();
    let racers =
        fleet.clones.iter().zip(paths).map(|(clone, path)| {
            fleet.sandbox.majordomus(clone, &["--json", "start", "race", "--path", path])
        });
    let results = at_once(racers);
    let winners: Vec<_> =
        fleet.clones.iter().zip(&results).filter(|(_, ran)| ran.code == 0).map(|(clone, _)| clone).collect();
    assert_eq!(winners.len(), 1, "{results:#?}");
    for loser in results.into_iter().filter(|ran| ran.code != 0) {
        let finding = &loser.exits(1).json()["findings"][0];
        assert_eq!(
            (finding["rule"].as_str(), finding["subject"].as_str()),
            (Some("claim-conflict"), Some(winners[0].as_str()))
        );
    }
    assert_eq!(fleet.sessions().len(), 1);
}

#[test]
fn twenty_clones_race_by_path() {
    twenty_race_for_overlapping_paths(Route::Path);
}

#[test]
fn twenty_clones_race_over_http() {
    twenty_race_for_overlapping_paths(Route::Http);
}

#[test]
fn a_slow_remote_gives_no_second_winner_and_asking_again_settles_it() {
    let fleet = Fleet::new(Route::Http, 4, "");
    // Slow enough that a lost race cannot be read back even in a stretched wait, though the remote plainly answers.
    fleet.host.conditions.delay_ms.store(3500, SeqCst);
    let start = ["start", "race", "--path", "src"];
    let first = fleet.race(&start);
    let count = |code| first.iter().filter(|ran| ran.code == code).count();
    assert!(count(0) <= 1 && count(124) > 0 && count(0) + count(124) + count(1) == 4, "{first:#?}");
    fleet.host.conditions.delay_ms.store(0, SeqCst);
    fleet.settle();
    let mut codes: Vec<i32> =
        fleet.clones.iter().map(|clone| fleet.sandbox.run(clone, &start).code).collect();
    codes.sort_unstable();
    assert_eq!(codes, [0, 1, 1, 1]);
}

#[test]
fn three_clones_that_ask_at_once_get_three_numbers() {
    for route in [Route::Path, Route::Http] {
        let fleet = Fleet::new(route, 3, &format!("{PATIENT}[identifiers]\nadr = 'adr/{{id}}-*.md'"));
        fleet.race(&["start", "decide"]).into_iter().for_each(|ran| drop(ran.exits(0)));
        let claims = fleet.race(&["--json", "claim", "--next", "adr"]).into_iter();
        let numbers: BTreeSet<String> =
            claims.map(|ran| ran.exits(0).json()["data"]["ids"][0].as_str().unwrap().to_owned()).collect();
        assert_eq!(Vec::from_iter(numbers), ["adr:0001", "adr:0002", "adr:0003"]);
    }
}

#[test]
fn take_has_one_winner() {
    let fleet = Fleet::new(Route::Http, 5, PATIENT);
    let ask = fleet.sandbox.run("c0", &["--json", "ask", "Who can help?"]).exits(0).json();
    fleet.race(&["start", "help"]);
    let mut codes: Vec<i32> =
        fleet.race(&["take", ask["data"]["id"].as_str().unwrap()]).iter().map(|ran| ran.code).collect();
    codes.sort_unstable();
    assert_eq!(codes, [0, 1, 1, 1, 1]);
}

#[test]
fn worktrees_race_with_no_remote() {
    let fleet = Fleet::new(Route::Path, 1, "");
    fleet
        .sandbox
        .sh("c0", "git remote remove origin; for n in $(seq 8); do git worktree add -q ../w$n; done");
    let results =
        at_once((1..=8).map(|number| {
            fleet.sandbox.majordomus(&format!("w{number}"), &["start", "race", "--path", "src"])
        }));
    assert_eq!(results.iter().map(|ran| ran.code).sum::<i32>(), 7, "{results:#?}");
}

#[test]
fn clocks_an_hour_apart_never_give_two_holders() {
    for (route, skew) in [(Route::Path, "1h"), (Route::Http, "-1h")] {
        let fleet = Fleet::new(route, 2, &format!("{PATIENT}[board]\nlease = '30m'"));
        let run = |clone: &str, skew: &str, args: &[&str]| -> crate::harness::Ran {
            fleet.sandbox.majordomus(clone, args).env("MAJORDOMUS_CLOCK_SKEW", skew).output().unwrap().into()
        };
        run("c0", "0s", &["start", "first", "--path", "src"]).exits(0);
        let second_won = run("c1", skew, &["start", "second", "--path", "src"]).code == 0;
        // The clock that is ahead sees an expired lease, and takes the claim away in the same write.
        assert_eq!(second_won, skew == "1h");
        assert_eq!(fleet.sessions().iter().filter(|session| session["paths"][0] == "src").count(), 1);
        let first = run("c0", "0s", &["--json", "context"]).json();
        assert_eq!(first["data"]["facts"]["useful"]["state"] == "holding", !second_won, "{first}");
    }
}
