//! A Backlog.md project of 6,000 tasks: what it adds to a commit, and listing it against Backlog.md itself.

use std::process::Command;

use crate::harness::Sandbox;
use crate::measure::{bounded, figure, interleaved, time};
use crate::repository::{self, BARE};

const TASKS: usize = 6000;
const CONFIG: &str = "project_name: Benchmark\nstatuses: [To Do, In Progress, Done]\ncheck_active_branches: false\nremote_operations: false\n";

pub fn section() {
    // Both hold the files, since git's own work grows with them. Only the second one's policy names them.
    let pair = ["", "[tasks]\nbacklog = 'backlog'\n"].map(project);
    commits("a commit that touches no task", &pair);
    // Such a session is the one that a hook must look for work for.
    pair.iter().for_each(|sandbox| drop(sandbox.sh("work", "majordomus release && settle")));
    commits("the same, by a session that holds nothing", &pair);
    listing(&pair[1]);
}

fn project(policy: &str) -> Sandbox {
    let sandbox = repository::build(BARE);
    let folder = sandbox.root.join("work/backlog");
    std::fs::create_dir_all(folder.join("tasks")).unwrap();
    std::fs::write(folder.join("config.yml"), CONFIG).unwrap();
    for n in 1..=TASKS {
        std::fs::write(folder.join(format!("tasks/task-{n} - Step-{n}.md")), task(n)).unwrap();
    }
    let script = format!(
        "git merge -q --no-verify --no-edit origin/main && printf %s \"{policy}\" >>policy.toml && git add .
        git commit -qm Tasks --no-verify && git push -q --no-verify origin HEAD:main
        git switch -qc next && majordomus start benchmark --path mine && save mine/file && git gc -q && settle"
    );
    sandbox.sh("work", &script);
    sandbox
}

/// Done, ready, waiting and assigned tasks, each with some text.
fn task(n: usize) -> String {
    let (status, assignee, dependencies) = match n % 10 {
        0 => ("In Progress", "'@ann'", String::new()),
        7 | 8 => ("To Do", "", format!("TASK-{}", n - 1)),
        9 => ("To Do", "", String::new()),
        _ => ("Done", "'@ann'", String::new()),
    };
    let text = "What is to be done, and why it matters to those who use it.\n".repeat(20);
    format!(
        "---\nid: TASK-{n}\ntitle: Step {n}\nstatus: {status}\nassignee: [{assignee}]\ncreated_date: '2026-01-01 09:00'\n\
         labels:\n  - cli\ndependencies: [{dependencies}]\nordinal: {n}000\n---\n\n## Description\n\n{text}"
    )
}

fn commits(what: &str, pair: &[Sandbox; 2]) {
    let medians = interleaved(2, 100, |which| {
        pair[which].sh("work", "seq 10 >>mine/file && git add mine/file");
        let mut commit = pair[which].command("work", "git");
        commit.args(["commit", "-qm", "Step"]);
        time(commit)
    });
    bounded(
        &format!("{what} ({:.1} ms, then {:.1} ms)", medians[0], medians[1]),
        medians[1] / medians[0],
        1.1,
    );
}

fn listing(sandbox: &Sandbox) {
    let (Ok(program), Ok(node)) = (which::which("backlog"), which::which("node")) else {
        return println!("  backlog or node is not on PATH, so the listing is left out");
    };
    for (name, program) in [("backlog", program), ("node", node)] {
        std::os::unix::fs::symlink(program, sandbox.root.join(".home/bin").join(name)).unwrap();
    }
    let ours = || sandbox.majordomus("work", &["tasks", "list", "--json"]);
    let theirs = || {
        let mut command = sandbox.command("work", "backlog");
        command.args(["task", "list", "--json"]);
        command
    };
    let listed = |mut command: Command, pointer| {
        let answer: serde_json::Value = serde_json::from_slice(&command.output().unwrap().stdout).unwrap();
        answer.pointer(pointer).and_then(|tasks| tasks.as_array()).unwrap().len()
    };
    assert_eq!([listed(ours(), "/data/tasks"), listed(theirs(), "/tasks")], [TASKS; 2]);
    let medians = interleaved(3, 7, |contestant| {
        if contestant == 2 {
            sandbox.sh("work", "rm -rf .git/majordomus/cache");
        }
        time(if contestant == 0 { theirs() } else { ours() })
    });
    figure("backlog task list", medians[0], "ms");
    for (what, median) in ["warm", "cold"].iter().zip(&medians[1..]) {
        bounded(&format!("tasks list, {what} ({median:.0} ms), over that"), median / medians[0], 0.2);
    }
}
