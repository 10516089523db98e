//! Repositories of a given size: an origin with a board, and a clone `work` that is a little behind, on a
//! branch, with a session.

use std::fmt::Write;

use serde_json::json;

use crate::harness::Sandbox;

#[derive(Clone, Copy)]
pub struct Size {
    pub files: usize,
    pub commits: usize,
    pub tags: usize,
    pub tasks: usize,
    pub sessions: usize,
    /// How many of the sessions have pushed a branch.
    pub pushed: usize,
}

pub const SMALL: Size = Size { files: 100, commits: 100, tags: 5, tasks: 2000, sessions: 50, pushed: 0 };
pub const LARGE: Size = Size { files: 50_000, commits: 100_000, tags: 5000, ..SMALL };
pub const BARE: Size = Size { tasks: 0, sessions: 0, ..SMALL };

const POLICY: &str = "[identifiers]\nadr = 'docs/adr/{id}-*.md'\nrelease = 'refs/tags/v{id}'\n[board]\nshared_paths = ['Cargo.lock']\n";
const TASKS_A_PLAN: usize = 50;

pub fn build(size: Size) -> Sandbox {
    let sandbox = Sandbox::new();
    std::fs::write(sandbox.root.join("history"), history(size)).unwrap();
    let branches = sandbox.sh(
        "",
        "git init -q --bare origin.git && cd origin.git && git fast-import --quiet <../history && git pack-refs --all
        git for-each-ref --format='%(refname:short) %(objectname) %(parent)' 'refs/heads/part-*'",
    );
    std::fs::write(sandbox.root.join("board.json"), board(size.sessions, &branches)).unwrap();
    sandbox.sh(
        "",
        r"cd origin.git
        tree=$(printf '100644 blob %s\tboard.json\n' $(git hash-object -w ../board.json) | git mktree)
        git update-ref refs/majordomus/board $(git commit-tree -m Board $tree)
        cd .. && git clone -q origin.git work && cd work && git switch -qc topic main~3
        majordomus install && majordomus start benchmark --path mine && save mine/file && save mine/file && settle",
    );
    sandbox
}

fn history(size: Size) -> String {
    let mut stream = String::new();
    let file = |stream: &mut String, path: &str, content: &str| {
        write!(stream, "M 100644 inline {path}\ndata {}\n{content}\n", content.len()).unwrap()
    };
    for commit in 1..=size.commits {
        let date = 1_600_000_000 + commit;
        write!(stream, "commit refs/heads/main\nmark :{commit}\ncommitter Tester <tester@example.com> {date} +0000\ndata 4\nStep\n").unwrap();
        if commit == 1 {
            file(&mut stream, "policy.toml", POLICY);
            (0..size.files)
                .for_each(|n| file(&mut stream, &format!("src/{}/{n}.txt", n / 100), &format!("{n}\n")));
            (0..size.tasks / TASKS_A_PLAN)
                .for_each(|n| file(&mut stream, &format!("workplans/WP-{n}.md"), &workplan(n)));
        }
        file(&mut stream, "counter", &format!("{commit}\n"));
    }
    for n in 0..size.pushed {
        let (base, date) = (size.commits - n % 50, now().as_second());
        write!(stream, "commit refs/heads/part-{n}\ncommitter Tester <tester@example.com> {date} +0000\ndata 4\nPart\nfrom :{base}\n").unwrap();
        file(&mut stream, &format!("docs/part-{n}.md"), &format!("{n}\n"));
    }
    (1..=size.tags).for_each(|tag| {
        write!(stream, "reset refs/tags/v0.{tag}.0\nfrom :{}\n", tag * (size.commits / size.tags)).unwrap()
    });
    stream
}

/// Done, ready and waiting tasks, with no warning among them.
fn workplan(plan: usize) -> String {
    let mut text = format!("---\nid: WP-{plan}\nstatus: active\n---\n");
    for task in 0..TASKS_A_PLAN {
        let state = match task % 10 {
            0..=5 => "status: done".to_owned(),
            6 | 7 => "status: todo".to_owned(),
            8 => format!(
                "status: wait\ndepends_on: [WP-{plan}-T{}]\nblocking_reason: it comes first",
                task - 1
            ),
            _ => "status: wait\nneeds_human: true\nblocking_reason: an approval".to_owned(),
        };
        write!(text, "\n## Step {task} of plan {plan}\n\n```task\nid: WP-{plan}-T{task}\n{state}\n```\n")
            .unwrap();
    }
    text
}

#[expect(clippy::disallowed_methods, reason = "the benchmark has its own clock")]
fn now() -> jiff::Timestamp {
    jiff::Timestamp::now()
}

/// `branches` has a line for each that is pushed, with its name, tip and base.
fn board(sessions: usize, branches: &str) -> String {
    let now = now().to_string();
    let work = |line: &str| {
        let [branch, tip, base] = line.split(' ').collect::<Vec<_>>()[..] else { panic!("{line}") };
        let n: usize = branch.trim_start_matches("part-").parse().unwrap();
        let id = format!("{n:012x}");
        json!({"branch": branch, "clone": id, "session": id, "by": format!("worker-{n}"), "state": "open", "at": now,
            "patches": {"tip": tip, "base": base, "patch": tip[..16]}, "pushed": tip, "paths": [format!("docs/{branch}.md")]})
    };
    let session = |n: usize| {
        let id = format!("{n:012x}");
        json!({"id": id, "clone": id, "worktree": id, "name": format!("worker-{n}"), "user": "Tester", "host": "machine",
            "intent": format!("improve part {n} of the sources"), "branch": format!("part-{n}"), "started": now, "seen": now,
            "behind": n % 7, "targets": {}, "paths": [format!("src/{n}"), format!("docs/part-{n}.md")], "ids": [format!("adr:{:04}", n + 1)]})
    };
    json!({"version": 1, "sessions": (0..sessions).map(session).collect::<Vec<_>>(), "work": branches.lines().map(work).collect::<Vec<_>>()}).to_string()
}
