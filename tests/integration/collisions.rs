//! Collisions against git's own verdict, on seeded random changes.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use fastrand::Rng;

use crate::harness::Sandbox;

const TRIALS: usize = 500;

/// Like source code, it has lines that repeat, which is where diffs differ.
fn line(random: &mut Rng, trial: usize) -> String {
    match random.u8(..10) {
        0 => "\n".to_owned(),
        1 => "}\n".to_owned(),
        _ => format!("statement {trial} {}\n", random.u32(..)),
    }
}

/// Changes the trial's folder as one side would. Names and new files are few, so that both sides often choose the same.
fn change(random: &mut Rng, folder: &Path, trial: usize) {
    let (file, content) = (folder.join("file"), fs::read_to_string(folder.join("file")).unwrap());
    let mut lines: Vec<String> = content.split_inclusive('\n').map(str::to_owned).collect();
    for _ in 0..random.usize(..4) {
        // Now and then both sides make the very same edit.
        let mut shared = Rng::with_seed(trial as u64);
        let random = if random.u8(..6) == 0 { &mut shared } else { &mut *random };
        let start = random.usize(..=lines.len());
        let end = lines.len().min(start + random.usize(..3));
        let new: Vec<String> = (0..random.usize(..3)).map(|_| line(random, trial)).collect();
        lines.splice(start..end, new);
    }
    fs::write(&file, lines.concat()).unwrap();
    match random.u8(..20) {
        0 => fs::remove_file(file).unwrap(),
        1..=3 => fs::rename(file, folder.join(format!("name-{}", random.u8(..2)))).unwrap(),
        4..=6 => fs::write(
            folder.join(format!("name-{}", random.u8(..2))),
            format!("{trial} {}\n", random.u8(..2)),
        )
        .unwrap(),
        7..=10 => fs::write(folder.join("binary"), format!("\0{trial} {}", random.u8(..3))).unwrap(),
        11 => fs::remove_file(folder.join("binary")).unwrap(),
        _ => {}
    }
}

#[expect(clippy::disallowed_methods, reason = "the test harness has its own environment")]
fn rounds() -> u64 {
    std::env::var("COLLISION_ROUNDS").map_or(2, |rounds| rounds.parse().unwrap())
}

#[test]
fn random_changes_collide_when_git_cannot_merge_them() {
    let rounds = rounds();
    let (mut conflicts, mut missed, mut false_alarms) = (0, 0, 0);
    for seed in 0..rounds {
        let (sandbox, mut random) = (Sandbox::new(), Rng::with_seed(seed));
        sandbox.sh("", "git init -q work");
        let folders: Vec<_> = (0..TRIALS).map(|trial| sandbox.root.join(format!("work/{trial}"))).collect();
        for (trial, folder) in folders.iter().enumerate() {
            fs::create_dir(folder).unwrap();
            fs::write(folder.join("file"), (0..30).map(|_| line(&mut random, trial)).collect::<String>())
                .unwrap();
            fs::write(folder.join("binary"), format!("\0{trial}")).unwrap();
            fs::write(folder.join("stays"), format!("{trial}\n")).unwrap();
        }
        sandbox.sh("work", "git add . && git commit -qm Begin");
        for side in ["theirs", "ours"] {
            sandbox.sh("work", &format!("git switch -qc {side} main"));
            folders.iter().enumerate().for_each(|(trial, folder)| change(&mut random, folder, trial));
            sandbox.sh("work", "git add -A && git commit -qm Change");
        }
        let trial = |path: &str| path.split('/').next().unwrap().to_owned();
        let merged = sandbox
            .try_sh("work", "git merge-tree --write-tree --name-only --no-messages ours theirs")
            .exits(1);
        let by_git: BTreeSet<String> = merged.stdout.lines().skip(1).map(trial).collect();
        // Once as another branch's work, and once as the trunk's.
        for (landing, source) in [("true", "worktree"), ("git branch -f main theirs", "trunk")] {
            sandbox.sh("work", landing);
            let data = &sandbox.run("work", &["collisions", "--json"]).exits(0).json()["data"];
            assert_eq!(data["unverified"], serde_json::json!([]));
            let found = data["collisions"]
                .as_array()
                .unwrap()
                .iter()
                .inspect(|found| assert_eq!(found["source"], source));
            let by_us: BTreeSet<String> = found.map(|found| trial(found["path"].as_str().unwrap())).collect();
            for different in by_git.symmetric_difference(&by_us) {
                let diffs = format!(
                    "git diff --histogram -U1 ours~ ours -- {different}; git diff --histogram -U1 ours~ theirs -- {different}"
                );
                println!(
                    "seed {seed}, {source}: git conflicts: {}\n{}",
                    by_git.contains(different),
                    sandbox.sh("work", &diffs)
                );
            }
            conflicts += by_git.len();
            missed += by_git.difference(&by_us).count();
            false_alarms += by_us.difference(&by_git).count();
        }
    }
    let trials = 2 * TRIALS * rounds as usize;
    println!("{trials} comparisons, {conflicts} conflicts: {missed} missed, {false_alarms} false alarms");
    assert!(conflicts > trials / 5 && conflicts < trials * 4 / 5, "{conflicts}");
    assert_eq!((missed, false_alarms), (0, 0));
}

const BRANCHES: usize = 14;

/// A command that makes one commit. Most edit a line, and some add, move or delete a file or a folder.
fn random_commit(random: &mut Rng) -> String {
    let folder = format!("d{}", random.u8(..4));
    let file = format!("{folder}/f{}", random.u8(..3));
    let word = random.u32(..);
    let command = match random.u8(..16) {
        0 => format!("git mv {folder} moved{}", random.u8(..2)),
        1 => format!("git rm -q {file}"),
        2 => format!("git mv {file} {folder}/name{}", random.u8(..2)),
        3 | 4 => format!("mkdir -p {folder} && echo {word} >{folder}/new{}", random.u8(..2)),
        5 => format!("mkdir -p {folder}/new0 && echo {word} >{folder}/new0/inner"),
        _ => format!("test -f {file} && change {file} {} {word}", random.u8(1..60)),
    };
    // An earlier commit may have moved the file away, and then another is changed.
    format!("{{ {command}; }} 2>/dev/null || echo {word} >own{word}; git add -A; git commit -qm {word}\n")
}

/// A repository `work` with branches from several points of a moving trunk. Some are stacked, and some merge the trunk.
fn random_repository(sandbox: &Sandbox, random: &mut Rng) {
    let mut script = "for folder in 0 1 2 3; do for file in 0 1 2; do
            mkdir -p d$folder && seq 60 | sed \"s/^/$folder $file /\" >d$folder/f$file
        done; done
        printf 'f0 merge=ours\\nf1 merge=clever\\n' >.gitattributes && git add -A && git commit -qm Begin\n"
        .to_owned();
    for branch in 0..BRANCHES {
        let parent = if branch > 0 && random.u8(..3) == 0 {
            format!("b{}", random.usize(..branch))
        } else {
            "main".to_owned()
        };
        // It is cut from a commit, so that its reflog names no parent.
        script += &format!("git switch -qc b{branch} $(git rev-parse {parent})\n");
        if random.u8(..4) == 0 {
            script += "git merge -q main >/dev/null 2>&1 || git merge --abort\n";
        }
        script += &(random_commit(random) + &random_commit(random));
        script += "git switch -q main\n";
        if random.u8(..4) == 0 {
            script += &random_commit(random);
        }
    }
    sandbox.sh("", "git init -q work");
    sandbox.sh("work", &script);
}

/// The tree of the merge, and whether it is clean.
fn merge(sandbox: &Sandbox, ours: &str, theirs: &str) -> (String, bool) {
    let mut git = sandbox.command("work/.git", "git");
    let output = git.args(["merge-tree", "--write-tree", ours, theirs]).output().unwrap();
    assert!(matches!(output.status.code(), Some(0 | 1)), "{output:?}");
    let tree = String::from_utf8_lossy(&output.stdout).lines().next().unwrap().to_owned();
    (tree, output.status.success())
}

#[test]
fn random_branches_collide_when_git_cannot_land_them_in_either_order() {
    let mut conflicts = 0;
    for seed in 0..rounds() {
        let sandbox = Sandbox::new();
        random_repository(&sandbox, &mut Rng::with_seed(seed));
        let names: Vec<String> = (0..BRANCHES).map(|branch| format!("b{branch}")).collect();
        let mut by_git = BTreeSet::new();
        let mut landed = BTreeMap::new();
        for name in &names {
            match merge(&sandbox, "main", name) {
                (tree, true) => {
                    let commit =
                        sandbox.sh("work", &format!("git commit-tree -p main -p {name} -m Land {tree}"));
                    landed.insert(name.as_str(), commit.trim().to_owned());
                }
                (_, false) => drop(by_git.insert([name.as_str(), "main"])),
            }
        }
        for (&first, commit) in &landed {
            for &second in landed.keys().filter(|second| !merge(&sandbox, commit, second).1) {
                by_git.insert([first.min(second), first.max(second)]);
            }
        }
        // These drivers would settle every conflict in their files, but no host runs them.
        sandbox
            .sh("work", "git config merge.ours.driver true && git config --global merge.clever.driver true");
        let report = sandbox.run("work", &["collisions", "--all", "--json"]).exits(0).json();
        let data = &report["data"];
        assert_eq!(data["unverified"], serde_json::json!([]), "seed {seed}");
        let mut by_us = BTreeSet::new();
        for found in data["collisions"].as_array().unwrap() {
            let (of, other) = (found["of"].as_str().unwrap(), found["branch"].as_str().unwrap_or("main"));
            // git has no fair verdict on a pair of which one conflicts with the trunk.
            if other == "main" || landed.contains_key(of) && landed.contains_key(other) {
                by_us.insert([of.min(other), of.max(other)]);
            }
        }
        assert_eq!(by_us, by_git, "seed {seed}");
        for name in data["independent"].as_array().unwrap() {
            assert!(!by_git.iter().flatten().any(|other| name == other), "seed {seed}: {name}");
        }
        let again = sandbox.run("work", &["collisions", "--all", "--json"]).exits(0).json();
        assert_eq!(again["data"], *data, "seed {seed}");
        conflicts += by_git.len();
    }
    println!("{} branches, {conflicts} conflicts", BRANCHES as u64 * rounds());
    assert!(conflicts as u64 > 3 * rounds(), "{conflicts}");
}
