//! Footprints against git's own verdict, on seeded random changes.

use std::collections::BTreeSet;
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
#[test]
fn random_changes_collide_when_git_cannot_merge_them() {
    let rounds: u64 = std::env::var("COLLISION_ROUNDS").map_or(2, |rounds| rounds.parse().unwrap());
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
    assert!(100 * (missed + false_alarms) <= trials, "{missed} missed, {false_alarms} false alarms");
}
