//! What a bystander is told of the remote's branches agrees with git.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::simulation::Simulation;
use crate::simulation::team::{AUDITOR, ORIGIN, TRUNK};

pub fn check(sim: &mut Simulation) {
    // The look takes none of the team's time.
    let seconds = sim.seconds;
    sim.require(AUDITOR, "majordomus --json collisions --all >../collisions.json; settle");
    sim.seconds = seconds;
    let text = std::fs::read_to_string(sim.sandbox.root.join("collisions.json")).unwrap();
    let report: Value = serde_json::from_str(&text).unwrap();
    let data = &report["data"];

    let mut branches = BTreeSet::new();
    for (name, tip) in sim.history.branches(ORIGIN) {
        if name != TRUNK && sim.target_of(tip) == TRUNK {
            branches.insert(name);
        }
    }
    let landed: BTreeMap<&str, String> =
        branches.iter().filter_map(|name| Some((name.as_str(), land(sim, TRUNK, name)?))).collect();
    let conflict = |one: &str, other: &str| {
        land(sim, &landed[one], other).is_none() || land(sim, &landed[other], one).is_none()
    };

    // Unpushed work may have the name of a pushed branch, and git cannot judge it here.
    let unpushed = sim.sandbox.sh(ORIGIN, UNPUSHED);
    let is_pushed =
        |name: &str| branches.contains(name) && !unpushed.contains(&format!(r#""branch":"{name}""#));
    for found in data["collisions"].as_array().unwrap().iter().filter(|found| found["certain"] == true) {
        let of = found["of"].as_str().unwrap();
        let is_unseen = found["kind"] == "migration" || found["kind"] == "number";
        match (found["source"].as_str().unwrap(), found["branch"].as_str()) {
            ("trunk", None) if is_pushed(of) => assert!(!landed.contains_key(of), "git merges {found}"),
            // git merges these, so it can only confirm that each adds a file of its own to the folder.
            ("branch", Some(other)) if is_unseen && is_pushed(of) && is_pushed(other) => {
                let (folder, _) = found["path"].as_str().unwrap().rsplit_once('/').unwrap();
                let [ours, theirs] = [of, other].map(|branch| added_in(sim, branch, folder));
                assert!(!ours.is_empty() && !theirs.is_empty() && ours != theirs, "git denies {found}");
            }
            ("branch", Some(other))
                if !is_unseen && is_pushed(of) && landed.contains_key(of) && landed.contains_key(other) =>
            {
                assert!(conflict(of, other), "git merges {found}");
            }
            _ => {}
        }
    }
    let independent = data["independent"].as_array().unwrap().iter().filter_map(Value::as_str);
    let independent: Vec<&str> = independent.filter(|name| is_pushed(name)).collect();
    for (place, name) in independent.iter().enumerate() {
        assert!(landed.contains_key(name), "{name} conflicts with the trunk: {data}");
        for other in &independent[..place] {
            assert!(!conflict(name, other), "{name} conflicts with {other}: {data}");
        }
    }
}

/// Lists the files that `branch` adds to `folder`.
fn added_in(sim: &Simulation, branch: &str, folder: &str) -> String {
    sim.sandbox.sh(
        ORIGIN,
        &format!("git diff --name-only --no-renames --diff-filter=A {TRUNK}...{branch} -- {folder}"),
    )
}

/// Prints the footprints of all clones.
const UNPUSHED: &str =
    "git for-each-ref --format='%(refname):footprints.json' refs/majordomus/clones | git cat-file --batch";

/// Returns the commit that merges `branch` into `onto`, unless they conflict. The remote gets no object from it.
fn land(sim: &Simulation, onto: &str, branch: &str) -> Option<String> {
    let script = format!(
        r#"mkdir -p "$ROOT/merges" && export GIT_OBJECT_DIRECTORY="$ROOT/merges" GIT_ALTERNATE_OBJECT_DIRECTORIES="$PWD/objects"
        tree=$(git merge-tree --write-tree {onto} {branch})
        git commit-tree -p {onto} -p {branch} -m Land "$tree""#
    );
    let ran = sim.sandbox.try_sh(ORIGIN, &script);
    assert!(ran.code <= 1, "{ran:?}");
    (ran.code == 0).then(|| ran.stdout.trim().to_owned())
}
