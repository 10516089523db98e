//! What each hook adds to `git commit`.

use std::process::Command;

use crate::harness::Sandbox;
use crate::measure::{bounded, figure, interleaved, time};
use crate::repository::{self, BARE, LARGE, SMALL, Size};

const PRE_COMMIT_CONFIG: &str = "repos:\n- repo: local\n  hooks:\n  - {id: noop, name: noop, entry: 'true', language: system, always_run: true, pass_filenames: false}\n";
const LEFTHOOK_CONFIG: &str = "no_auto_install: true\npre-commit:\n  jobs:\n  - {name: noop, run: 'true'}\n";

pub fn small() {
    against_managers(SMALL, 200, 0.3);
}

pub fn large() {
    against_managers(LARGE, 60, 0.15);
}

/// Each contestant's hooks get a folder of their own, so that all commit to one repository.
fn install_all(sandbox: &Sandbox) -> Vec<&'static str> {
    std::fs::write(sandbox.root.join("work/.pre-commit-config.yaml"), PRE_COMMIT_CONFIG).unwrap();
    std::fs::write(sandbox.root.join("work/lefthook.yml"), LEFTHOOK_CONFIG).unwrap();
    let script = r"git add . && git commit -qm Managers --no-verify && mv .git/hooks ../majordomus && mkdir ../none ../sh
        printf '#!/bin/sh\n' >../sh/pre-commit && chmod +x ../sh/pre-commit";
    sandbox.sh("work", script);
    let mut contestants = vec!["none", "sh", "majordomus"];
    for manager in ["prek", "lefthook", "pre-commit"] {
        let Ok(program) = which::which(manager) else {
            println!("  {manager} is not on PATH, so it is left out");
            continue;
        };
        std::os::unix::fs::symlink(program, sandbox.root.join(".home/bin").join(manager)).unwrap();
        sandbox.sh("work", &format!("mkdir .git/hooks && {manager} install && mv .git/hooks ../{manager}"));
        contestants.push(manager);
    }
    contestants
}

fn against_managers(size: Size, rounds: usize, bound: f64) {
    let sandbox = repository::build(size);
    let contestants = install_all(&sandbox);
    let medians = interleaved(contestants.len(), rounds, |contestant| {
        sandbox.sh("work", "seq 10 >>mine/file && git add mine/file");
        let mut commit = sandbox.command("work", "git");
        commit.args([
            "-c",
            &format!("core.hooksPath={}", sandbox.root.join(contestants[contestant]).display()),
            "commit",
            "-qm",
            "Step",
        ]);
        time(commit)
    });
    figure("git commit with no hook", medians[0], "ms");
    contestants
        .iter()
        .zip(&medians)
        .skip(1)
        .for_each(|(name, median)| figure(&format!("added by {name}"), median - medians[0], "ms"));
    if let Some(prek) = contestants.iter().position(|name| *name == "prek") {
        bounded("majordomus over prek", (medians[2] - medians[0]) / (medians[prek] - medians[0]), bound);
    }
    let log = sandbox
        .try_sh(
            "work",
            "seq 10 >>mine/file && git add mine/file && MAJORDOMUS_LOG=1 majordomus hook pre-commit",
        )
        .exits(0)
        .stderr;
    assert!(!log.contains("unverified"), "{log}");
    if let Some((_, peak)) = log.rsplit_once("peak memory ") {
        bounded(
            "peak memory of the hook, MB",
            peak.trim_end_matches(" KiB\n").parse::<f64>().unwrap() * 1.024 / 1000.0,
            20.0,
        );
    }
}

/// The hook by itself: what tasks, an agent's edit and the program's own size cost.
pub fn parts() {
    let (with_tasks, without) =
        (repository::build(SMALL), repository::build(Size { sessions: SMALL.sessions, ..BARE }));
    // `write-tree` leaves the index as `git commit` hands it to the hook.
    [&with_tasks, &without]
        .into_iter()
        .for_each(|sandbox| drop(sandbox.sh("work", "write mine/file && git add mine && git write-tree")));
    let file = with_tasks.root.join("work/mine/file");
    let edit = serde_json::json!({"hook_event_name": "PreToolUse", "cwd": file.parent(), "tool_name": "Edit", "tool_input": {"file_path": file}});
    std::fs::write(with_tasks.root.join("edit.json"), edit.to_string()).unwrap();
    let pause = edit.to_string().replace("PreToolUse", "PostToolUse");
    std::fs::write(with_tasks.root.join("pause.json"), pause).unwrap();
    let agent_hook = |input: &str| {
        let mut command: Command = with_tasks.majordomus("work", &["hook", "agent", "claude"]);
        command.stdin(std::fs::File::open(with_tasks.root.join(input)).unwrap());
        command
    };
    let medians = interleaved(7, 400, |contestant| {
        time(match contestant {
            0 => with_tasks.majordomus("work", &["hook", "pre-commit"]),
            1 => without.majordomus("work", &["hook", "pre-commit"]),
            2 => agent_hook("edit.json"),
            3 => with_tasks.majordomus("work", &["hook", "pre-push", "origin", "nothing-to-push"]),
            // This benchmark, which links no async runtime, and ends at once when it has no arguments.
            4 => with_tasks.command("work", std::env::current_exe().unwrap().to_str().unwrap()),
            6 => agent_hook("pause.json"),
            _ => with_tasks.command("work", which::which("true").unwrap().to_str().unwrap()),
        })
    });
    figure("pre-commit, run directly", medians[0], "ms");
    bounded("added by 2,000 tasks, ms", medians[0] - medians[1], 1.0);
    bounded("an agent's edit hook over pre-commit", medians[2] / medians[0], 1.0);
    bounded("an agent's hook with no news over pre-commit", medians[6] / medians[0], 1.0);
    figure("starting the program, over starting `true`", medians[3] - medians[5], "ms");
    bounded("over a small Rust program with no async runtime, ms", medians[3] - medians[4], 0.5);
}
