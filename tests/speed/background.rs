//! When a worker is told of a collision, and what the background costs. Nothing is measured with `hook settle`, which
//! publishes early. So these sections take real minutes, and their teams work side by side.

use std::net::TcpListener;
use std::os::fd::OwnedFd;
use std::process::{Command, Stdio};
use std::sync::atomic::Ordering::SeqCst;
use std::thread::{scope, sleep};
use std::time::Duration;

use crate::git_http::GitHost;
use crate::harness::Sandbox;
use crate::measure::{at_least, bounded, figure, percentile};

const TEAMS: usize = 20;
const MINUTE: Duration = Duration::from_secs(60);

/// Two clones that have each made a commit, and have then been quiet for twenty minutes.
fn quiet_team() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.sh(
        "",
        r#"export MAJORDOMUS_CLOCK_SKEW=-20m
        numbers seed/cart
        printf '[board]\nannounce = "auto"\n' | team one two
        for clone in one two; do
            (cd $clone; git config user.name $clone; git switch -qc $clone; save $clone; settle)
        done"#,
    );
    sandbox
}

/// Runs `trial` in each team at once, a second apart. The teams are set up first.
fn in_teams<T: Send>(count: usize, trial: impl Fn(&Sandbox) -> T + Sync) -> Vec<T> {
    let teams: Vec<Sandbox> = (0..count).map(|_| quiet_team()).collect();
    let trial = &trial;
    let results = scope(|scope| {
        let start = |team| {
            sleep(Duration::from_secs(1));
            scope.spawn(move || trial(team))
        };
        let trials: Vec<_> = teams.iter().map(start).collect();
        trials.into_iter().map(|trial| trial.join().unwrap()).collect()
    });
    for team in &teams {
        team.sh("", "for clone in one two; do (cd $clone; settle); done");
    }
    results
}

/// A commit that causes a collision gets a warning, and a later one gets a note.
fn is_warned(team: &Sandbox, script: &str) -> bool {
    team.try_sh("two", script).exits(0).stderr.contains("conflict with the unpushed work of one")
}

pub fn told() {
    let share = |told: Vec<bool>| 100.0 * told.iter().filter(|told| **told).count() as f64 / TEAMS as f64;
    let at_once = in_teams(TEAMS, |team| {
        team.sh("one", "commit_change cart 5 one");
        sleep(MINUTE);
        is_warned(team, "commit_change cart 5 two")
    });
    at_least("told at the commit, after an old answer, %", share(at_once), 95.0);
    let later = in_teams(TEAMS, |team| {
        team.sh("two", "majordomus context");
        team.sh("one", "commit_change cart 5 one");
        is_warned(team, "commit_change cart 5 two") || {
            sleep(MINUTE);
            is_warned(team, "commit_change cart 30 two")
        }
    });
    at_least("told by the commit a minute later, after a new answer, %", share(later), 95.0);
}

/// The benchmark runs itself with this flag and a command, as `reap`.
pub const REAP: &str = "--reap";

/// Runs `command`, waits for all that it leaves behind, and prints the CPU time of them all in milliseconds.
#[cfg(target_os = "linux")]
pub fn reap(command: &[String]) {
    use rustix::process::{WaitOptions, getpid, set_child_subreaper, wait};
    set_child_subreaper(Some(getpid())).unwrap();
    assert!(Command::new(&command[0]).args(&command[1..]).status().unwrap().success());
    while wait(WaitOptions::empty()).is_ok() {}
    // SAFETY: `rusage` is plain numbers, and `getrusage` only fills it in.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage);
        usage
    };
    let millis = |time: libc::timeval| time.tv_sec as f64 * 1000.0 + time.tv_usec as f64 / 1000.0;
    println!("{}", millis(usage.ru_utime) + millis(usage.ru_stime));
}

#[cfg(not(target_os = "linux"))]
pub fn reap(_: &[String]) {
    panic!("only Linux lets a process wait for what its children leave behind");
}

/// Serves the team's origin on loopback, so that the host's work does not count as the clone's. Returns its URL.
fn serve_origin(team: &Sandbox) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("git://{}/origin.git", listener.local_addr().unwrap());
    let mut daemon = team.command("", "git");
    daemon.args(["daemon", "--inetd", "--export-all", "--enable=receive-pack", "--base-path=."]);
    std::thread::spawn(move || {
        for connection in listener.incoming() {
            let connection = connection.unwrap();
            daemon.stdin(OwnedFd::from(connection.try_clone().unwrap()));
            let mut serving = daemon.stdout(OwnedFd::from(connection)).spawn().unwrap();
            // The command would keep the connection open.
            daemon.stdin(Stdio::null()).stdout(Stdio::null());
            std::thread::spawn(move || serving.wait());
        }
    });
    url
}

/// Starts a commit in `clone`. It ends when the commit's background work has.
fn reaped_commit(team: &Sandbox, clone: &str, line: usize, options: &[&str]) -> std::process::Child {
    team.sh(clone, &format!("change cart {line} changed"));
    let mut command = team.command(clone, std::env::current_exe().unwrap().to_str().unwrap());
    command.args([REAP, "git", "commit", "-qam", "Step"]).args(options);
    command.env("MAJORDOMUS_LOG", team.root.join("log")).stdout(Stdio::piped());
    command.spawn().unwrap()
}

fn cpu_of(commit: std::process::Child) -> f64 {
    String::from_utf8(commit.wait_with_output().unwrap().stdout).unwrap().trim().parse().unwrap()
}

/// Returns the CPU time and the programs of each of `count` commits that are `pause` apart, and a bare commit's time.
fn cost_of_commits(team: &Sandbox, count: usize, pause: Duration) -> [f64; 3] {
    let bare = (21..30).map(|line| cpu_of(reaped_commit(team, "two", line, &["--no-verify"])));
    let bare = percentile(bare.collect(), 0.5);
    team.sh("one", &format!("git remote set-url origin {}; majordomus context; settle", serve_origin(team)));
    let commit = |step| {
        let commit = reaped_commit(team, "one", 2 * step + 1, &[]);
        sleep(pause);
        commit
    };
    let commits: Vec<_> = (0..count).map(commit).collect();
    let cpu: f64 = commits.into_iter().map(cpu_of).sum();
    let log = std::fs::read_to_string(team.root.join("log")).unwrap();
    let started = log.lines().filter(|line| line.contains(" ms: git ") || line.contains(" ms: detach "));
    // The shim's shell and the hook come on top.
    let programs = started.count() + 2 * count;
    [cpu / count as f64, programs as f64 / count as f64, bare]
}

pub fn cost() {
    for (name, count) in [("a lone commit", 1), ("one of ten commits in a minute", 10)] {
        let costs = in_teams(5, |team| cost_of_commits(team, count, Duration::from_secs(6)));
        let median = |column: usize| percentile(costs.iter().map(|cost| cost[column]).collect(), 0.5);
        figure(&format!("{name}, with its background: CPU"), median(0), "ms");
        bounded("over a bare commit", median(0) / median(2), 8.0);
        bounded("programs that it runs", median(1), 12.0);
    }
}

pub fn restraint() {
    busy_agent();
    new_worktrees();
    overloaded_host();
}

/// An agent edits every ten seconds of a simulated hour, and reaches a new line every ten minutes.
fn busy_agent() {
    let team = quiet_team();
    let event = serde_json::json!({"hook_event_name": "PostToolUse", "cwd": team.root.join("one"), "tool_name": "Edit"});
    std::fs::write(team.root.join("event.json"), event.to_string()).unwrap();
    team.sh(
        "one",
        r#"distant 0; git config remote.origin.uploadpack "echo >>'$ROOT/fetches'; git upload-pack"
        export MAJORDOMUS_CLOCK_SKEW=$ROOT/clock
        began=$(date +%s)
        for step in $(seq 360); do
            echo "$((step * 10 - $(date +%s) + began))s" >../clock.new; mv ../clock.new ../clock
            change cart $((step / 60 * 5 + 1)) step$step
            majordomus hook agent claude <../event.json
            sleep 0.6
        done"#,
    );
    let count = |file: &str| team.sh("", &format!("cat {file}")).lines().count() as f64;
    bounded("connections in an agent's hour", count("pushes") + count("fetches"), 80.0);
    bounded("pushes among them", count("pushes"), 15.0);
    team.sh("one", "settle");
}

fn new_worktrees() {
    let team = quiet_team();
    team.sh(
        "one",
        "distant 0
        for number in $(seq 100); do
            sleep 1.2 &
            git worktree add -q ../w$number main -b w$number
            (cd ../w$number; save w$number)
            wait
        done",
    );
    let pushes = team.sh("", "cat pushes").lines().count();
    bounded("pushes for 100 new worktrees in two minutes", pushes as f64, 12.0);
    team.sh("one", "settle");
}

fn overloaded_host() {
    let team = quiet_team();
    let host = GitHost::serve(&team);
    team.sh("one", &format!("git remote set-url origin {}; majordomus context; settle", host.url));
    host.conditions.limits_pushes.store(true, SeqCst);
    team.run("one", &["start", "work", "--path", "cart"]);
    sleep(Duration::from_secs(5));
    let attempts = host.conditions.refused_requests.load(SeqCst);
    bounded("attempts by `start` while the host answers 429", attempts as f64, 3.0);
}
