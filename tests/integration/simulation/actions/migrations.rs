//! A worker writes a migration, and what `check` says of it is held to the heads that git's own files give.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;

use super::editing::put_lines;
use super::host;
use crate::simulation::Simulation;
use crate::simulation::team::ORIGIN;

const FOLDER: &str = "db/versions";

/// The parents of each migration. No file changes once it is committed, so a merge is the union of both sides.
type Parents = BTreeMap<String, Vec<String>>;

pub fn write(sim: &mut Simulation) {
    let name = sim.worker().name;
    let revision = format!("r{}", sim.record.next_serial());
    let parent = heads(&in_checkout(sim)).pop().unwrap_or_default();
    let file = format!("{FOLDER}/{revision}.py");
    let lines = put_lines(sim, &file);
    sim.require(name, &format!("alembic {revision} {parent} && {lines}"));
    if !sim.one_in(3) {
        land_outsiders_migration(sim);
    }
    if sim.worker().has_majordomus()
        && let Some(finding) = check(sim)
    {
        follow(sim, &finding, &file);
    }
    sim.run_git(&format!("git add {file}"));
    sim.attempt(&format!("git commit -qm 'Migration {revision}'"));
}

fn land_outsiders_migration(sim: &mut Simulation) {
    let revision = format!("r{}", sim.record.next_serial());
    let parent = heads(&on_target(sim)).pop().unwrap_or_default();
    let target = sim.own_target();
    host::commit_to(sim, &target, &format!("alembic {revision} {parent}"));
}

/// Checks the verdict of `check`. Returns its finding, if there is a fork.
fn check(sim: &mut Simulation) -> Option<Value> {
    let outcome = sim.run("majordomus --json check");
    // With a target that is unknown or unverified, there is no verdict on the merge.
    if outcome.output.contains("unverified") || outcome.output.contains("`exempt`") {
        return None;
    }
    let target = on_target(sim);
    let mut merged = in_checkout(sim);
    merged.extend(target.clone());
    let forks = heads(&merged).len() > heads(&target).len().max(1);
    let report = outcome.json().expect("`check` must print a report");
    let finding =
        report["findings"].as_array().unwrap().iter().find(|found| found["rule"] == "migration-fork");
    assert_eq!(finding.is_some(), forks, "`check` is wrong about the heads {:?}: {report}", heads(&merged));
    sim.count(if forks { "fork" } else { "no fork" });
    finding.cloned()
}

/// Makes the edit that `finding` asks for, if that is only one, and is in the worker's new `file`.
fn follow(sim: &mut Simulation, finding: &Value, file: &str) {
    let hints = finding["hints"].as_array().unwrap().iter().filter_map(Value::as_str);
    let edits: Vec<&str> = hints.filter(|hint| hint.starts_with("in ")).collect();
    if let [edit] = edits[..]
        && finding["path"] == file
    {
        let (_, parent) = edit.split_once("set down_revision to ").expect("the hint must name the parent");
        let script = format!("edit {file} '{}s/=.*/= {parent}/'", finding["line"]);
        sim.require(sim.worker().name, &script);
        assert_eq!(check(sim), None, "the edit has not mended the fork");
    }
}

fn heads(parents: &Parents) -> Vec<String> {
    parents.keys().filter(|name| !parents.values().flatten().any(|parent| parent == *name)).cloned().collect()
}

fn revision_and_parents(source: &[u8]) -> (String, Vec<String>) {
    let source = std::str::from_utf8(source).unwrap();
    let quoted = |name: &str| -> Vec<String> {
        let line = source.lines().find(|line| line.starts_with(name)).unwrap();
        line.split('"').skip(1).step_by(2).map(str::to_owned).collect()
    };
    (quoted("revision").remove(0), quoted("down_revision"))
}

fn in_checkout(sim: &Simulation) -> Parents {
    let files = std::fs::read_dir(sim.sandbox.root.join(sim.worker().name).join(FOLDER)).unwrap();
    files.map(|file| revision_and_parents(&std::fs::read(file.unwrap().path()).unwrap())).collect()
}

fn on_target(sim: &mut Simulation) -> Parents {
    let target = sim.own_target();
    let tip = sim.history.branches(ORIGIN)[&target];
    let origin = sim.history.open(ORIGIN);
    let folder = origin.find_commit(tip).unwrap().tree().unwrap().get_path(Path::new(FOLDER)).unwrap();
    let folder = origin.find_tree(folder.id()).unwrap();
    folder.iter().map(|file| revision_and_parents(origin.find_blob(file.id()).unwrap().content())).collect()
}
