//! What collisions cost: in a commit, and between all branches.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::time::Instant;

use crate::harness::Sandbox;
use crate::measure::{bounded, figure, interleaved, time};

const LINES: usize = 300;
const FILES_EACH: usize = 4;

/// A clone `work` whose origin has so many branches. Each changes four files, and each file has about four changes.
/// `also` is a file that all change, each at a line of its own. Returns the pairs of branches that share a file.
fn build(branches: usize, also: Option<&str>) -> (Sandbox, BTreeSet<(usize, usize)>) {
    let (sandbox, mut random, mut stream) = (Sandbox::new(), fastrand::Rng::with_seed(1), String::new());
    let files = branches.max(50);
    let put = |stream: &mut String, path: &str, changed: Option<(usize, usize)>| {
        let line = |n| {
            changed
                .filter(|(at, _)| *at == n)
                .map_or(format!("line {n} of {path}\n"), |(_, by)| format!("by {by}\n"))
        };
        let content: String = (0..LINES).map(line).collect();
        write!(stream, "M 100644 inline {path}\ndata {}\n{content}\n", content.len()).unwrap();
    };
    let commit = |branch: &str| {
        format!("commit refs/heads/{branch}\ncommitter Tester <tester@example.com> now\ndata 4\nStep\n")
    };
    let path = |file: usize| format!("src/{}/{file}", file / 50);
    stream += &(commit("main").replacen('\n', "\nmark :1\n", 1) + "M 100644 inline policy.toml\ndata 0\n");
    (0..files).for_each(|file| put(&mut stream, &path(file), None));
    put(&mut stream, "hot", None);
    let mut changers = vec![Vec::new(); files];
    for branch in 0..branches {
        stream += &(commit(&format!("topic-{branch}")) + "from :1\n");
        for file in random.choose_multiple(0..files, FILES_EACH) {
            put(&mut stream, &path(file), Some((random.usize(..LINES), branch)));
            changers[file].push(branch);
        }
        also.inspect(|file| put(&mut stream, file, Some((3 * branch, branch))));
    }
    std::fs::write(sandbox.root.join("history"), stream).unwrap();
    sandbox.sh(
        "",
        "git init -q --bare origin.git && git -C origin.git fast-import --quiet --date-format=now <history && git -C origin.git pack-refs --all
        git clone -q origin.git work && cd work && git switch -qc mine && majordomus install && majordomus start mine --path hot --path own && settle",
    );
    let pairs = changers.iter().flat_map(|all| {
        all.iter().flat_map(move |&one| {
            all.iter().filter(move |other| one < **other).map(move |&other| (one, other))
        })
    });
    (sandbox, pairs.collect())
}

pub fn section() {
    commits();
    between_all();
}

fn commits() {
    let sandboxes = [build(0, None).0, build(50, None).0, build(50, Some("hot")).0];
    let medians = interleaved(sandboxes.len(), 100, |contestant| {
        sandboxes[contestant].sh("work", "seq 10 >>hot && git add hot");
        let mut commit = sandboxes[contestant].command("work", "git");
        commit.args(["commit", "-qm", "Step"]);
        time(commit)
    });
    assert!(sandboxes[2].sh("work", "change hot 4 mine && collisions").contains("topic-1 branch hot"));
    figure("git commit with no other footprint", medians[0], "ms");
    bounded("with 50 others, over that", medians[1] / medians[0], 1.25);
    bounded("with 50 others in the same file, over that", medians[2] / medians[0], 1.25);
}

fn between_all() {
    let ((few, pairs), (many, _)) = (build(200, None), build(2000, None));
    let medians = interleaved(2, 9, |contestant| {
        time([&few, &many][contestant].majordomus("work", &["collisions", "--all"]))
    });
    let (began, mut conflicts) = (Instant::now(), BTreeSet::new());
    for pair in &pairs {
        let mut merge = few.command("work", "git");
        merge.args([
            "merge-tree",
            "--write-tree",
            &format!("origin/topic-{}", pair.0),
            &format!("origin/topic-{}", pair.1),
        ]);
        conflicts.extend((!merge.output().unwrap().status.success()).then_some(*pair));
    }
    let by_git = began.elapsed().as_secs_f64() * 1000.0;
    let number = |name: &serde_json::Value| {
        name.as_str().unwrap().trim_start_matches("topic-").parse::<usize>().unwrap()
    };
    let report = few.run("work", &["collisions", "--all", "--json"]).json();
    let found = report["data"]["collisions"]
        .as_array()
        .unwrap()
        .iter()
        .map(|found| (number(&found["of"]), number(&found["branch"])));
    assert_eq!(
        found.map(|(one, other)| (one.min(other), one.max(other))).collect::<BTreeSet<_>>(),
        conflicts
    );
    figure("collisions --all, 200 branches", medians[0], "ms");
    bounded(
        &format!("over git merge-tree for {} pairs that share a file", pairs.len()),
        medians[0] / by_git,
        0.2,
    );
    bounded("2,000 branches, over 200", medians[1] / medians[0], 12.0);
    let log = many.try_sh("work", "MAJORDOMUS_LOG=1 majordomus collisions --all").exits(0).stderr;
    let peak: f64 = log.rsplit_once("peak memory ").unwrap().1.trim_end_matches(" KiB\n").parse().unwrap();
    bounded("peak memory at 2,000 branches, MB", peak * 1.024 / 1000.0, 200.0);
}
