//! How often a fleet pushes. Every attempt counts, since a host counts it too.

use std::process::Stdio;
use std::time::{Duration, Instant};

use crate::harness::Sandbox;
use crate::measure::{bounded, figure};

/// Clones of one origin, each on a branch, with each connection taking `seconds`.
fn team(size: usize, seconds: f64) -> (Sandbox, Vec<String>) {
    let (sandbox, clones): (_, Vec<String>) =
        (Sandbox::new(), (0..size).map(|number| format!("c{number}")).collect());
    sandbox.sh("", &format!("team {} </dev/null; : >pushes", clones.join(" ")));
    for clone in &clones {
        sandbox.sh(clone, &format!("git switch -qc {clone}; majordomus context; distant {seconds}"));
    }
    (sandbox, clones)
}

/// Since the last call.
fn pushes(sandbox: &Sandbox) -> f64 {
    sandbox.sh("", "cat pushes; : >pushes").lines().count() as f64
}

/// Starts `workers` at once, each with a path of its own. Returns how many did not succeed.
fn burst(sandbox: &Sandbox, clones: &[String], workers: usize, round: &str) -> f64 {
    let start = |number: usize| {
        let mut command = sandbox.majordomus(
            &clones[number % clones.len()],
            &["start", "work", "--path", &format!("{round}/{number}")],
        );
        command.env("MAJORDOMUS_SESSION", format!("worker-{number}")).stdout(Stdio::null()).spawn().unwrap()
    };
    let children: Vec<_> = (0..workers).map(start).collect();
    let failures = children
        .into_iter()
        .map(|mut child| child.wait().unwrap())
        .filter(|status| !status.success())
        .count();
    clones.iter().for_each(|clone| drop(sandbox.sh(clone, "settle")));
    failures as f64
}

pub fn section() {
    for (workers, size, seconds, bound) in [(25, 25, 1.0, 75.0), (100, 5, 0.1, 25.0)] {
        let (sandbox, clones) = team(size, seconds);
        for round in ["new", "old"] {
            let failures = burst(&sandbox, &clones, workers, round);
            bounded(
                &format!("{workers} workers in {size} clones, {seconds} s away, {round} board"),
                pushes(&sandbox),
                bound,
            );
            bounded("commands that did not succeed", failures, 0.0);
        }
    }
    let (sandbox, _) = team(1, 0.0);
    // The worker's own pushes go round the count.
    sandbox.sh(
        "c0",
        "majordomus start work --path src
        for file in a b c; do save src/$file; git push -q --receive-pack='git receive-pack' origin HEAD; sleep 2; done
        majordomus finish; settle",
    );
    bounded("start, three rounds of commit and push, finish", pushes(&sandbox), 4.0);
}

/// Thirty clones commit every other minute of a simulated hour, and never push their work.
pub fn hour() {
    let (sandbox, clones) = team(30, 0.0);
    let clock = sandbox.root.join("clock");
    let at = |clone: &str, script: &str| {
        sandbox.sh(clone, &format!("export MAJORDOMUS_CLOCK_SKEW=$ROOT/clock; {script}"))
    };
    let set_clock = |seconds: u64| {
        std::fs::write(clock.with_extension("new"), format!("{seconds}s")).unwrap();
        std::fs::rename(clock.with_extension("new"), &clock).unwrap();
    };
    let (began, mut skew) = (Instant::now(), 0);
    // They arrive over a quarter of an hour, which is not counted.
    for step in 0..150 {
        skew = skew.max((step * 30u64).saturating_sub(began.elapsed().as_secs()));
        set_clock(skew);
        match step {
            ..30 => drop(at(&clones[step as usize], &format!("majordomus start work --path c{step}"))),
            30 => drop(pushes(&sandbox)),
            _ => {}
        }
        for clone in clones.iter().take(step as usize).skip(step as usize % 4).step_by(4) {
            at(clone, &format!("save {clone}/file"));
        }
        // Each clone's timer looks at the clock once a second.
        std::thread::sleep(Duration::from_millis(1100));
    }
    bounded("background pushes a minute", pushes(&sandbox) / 60.0, 4.0);
    let board = at("c0", "majordomus board --json");
    bounded("leases lost", board.matches(r#""state":"expired""#).count() as f64, 0.0);
    figure(
        "sessions that others see as active",
        board.matches(r#""state":"active""#).count() as f64,
        "of 30",
    );
    let carried = "for ref in $(git for-each-ref --format='%(refname)' refs/majordomus/clones); do git ls-tree $ref; done";
    figure(
        "clones whose footprints are published",
        sandbox.sh("origin.git", carried).matches("footprints").count() as f64,
        "of 30",
    );
    clones.iter().for_each(|clone| drop(at(clone, "settle")));
}
