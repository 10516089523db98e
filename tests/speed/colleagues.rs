//! A commit as it really is: the last answer is 11 minutes old, the trunk has moved, and colleagues have pushed work.

use std::cell::Cell;
use std::process::Command;
use std::time::Instant;

use crate::harness::{Ran, Sandbox};
use crate::measure::{bounded, figure, interleaved, percentile, time};
use crate::repository::{self, SMALL, Size};

/// With one more to warm up, they fit in a lease.
const ROUNDS: usize = 9;

struct Team {
    sandbox: Sandbox,
    minutes: Cell<usize>,
}

impl Team {
    fn new(colleagues: usize, commits: usize) -> Self {
        let size = Size { sessions: colleagues, pushed: colleagues, commits, tasks: 500, ..SMALL };
        Self { sandbox: repository::build(size), minutes: Cell::new(0) }
    }

    /// Lets the jobs end, the trunk move and 11 minutes pass.
    fn later(&self, program: &str, args: &[&str]) -> Command {
        let before = self.minutes.replace(self.minutes.get() + 11);
        let script = format!(
            r"MAJORDOMUS_CLOCK_SKEW={before}m majordomus hook settle; write mine/file; git add mine
            printf 'commit refs/heads/main\ncommitter T <t@example.com> now\ndata 0\nfrom refs/heads/main^0\nM 100644 inline counter\ndata <<.\n{before}\n.\n' |
                git -C ../origin.git fast-import --quiet --date-format=now"
        );
        self.sandbox.sh("work", &script);
        let mut command = self.sandbox.command("work", program);
        command.args(args).env("MAJORDOMUS_CLOCK_SKEW", format!("{}m", self.minutes.get()));
        command
    }

    /// Milliseconds in all and of waiting for the remote, and the git processes of the hook.
    fn commit(&self) -> (f64, f64, usize) {
        let mut commit = self.later("git", &["commit", "-qm", "Step"]);
        let began = Instant::now();
        let log = Ran::from(commit.env("MAJORDOMUS_LOG", "1").output().unwrap()).exits(0).stderr;
        let whole = began.elapsed().as_secs_f64() * 1000.0;
        let wait = log.lines().find_map(|line| line.strip_suffix(" ms: waiting for the refresher"));
        (whole, wait.unwrap().rsplit(' ').next().unwrap().parse().unwrap(), log.matches(" ms: git ").count())
    }
}

impl Drop for Team {
    fn drop(&mut self) {
        self.sandbox
            .try_sh("work", &format!("MAJORDOMUS_CLOCK_SKEW={}m majordomus hook settle", self.minutes.get()));
    }
}

pub fn section() {
    for (colleagues, commits) in [(100, 1000), (987, 100_000)] {
        let team = Team::new(colleagues, commits);
        let runs: Vec<_> = (0..5).map(|_| team.commit()).collect();
        let most = runs.iter().map(|run| run.2).max().unwrap();
        bounded(&format!("{colleagues} colleagues, {commits} commits: git processes"), most as f64, 10.0);
        bounded(
            "the slowest commit, s",
            percentile(runs.iter().map(|run| run.0 / 1000.0).collect(), 1.0),
            2.0,
        );
    }

    let (team, mut waits) = (Team::new(30, 1000), Vec::new());
    let medians = interleaved(2, ROUNDS, |contestant| {
        if contestant == 0 {
            team.sandbox.sh(
                "work",
                &format!(
                    "MAJORDOMUS_CLOCK_SKEW={}m majordomus hook settle; write mine/file; git add mine",
                    team.minutes.get()
                ),
            );
            let mut bare = team.sandbox.command("work", "git");
            bare.args(["commit", "-qm", "Step", "--no-verify"]);
            return time(bare);
        }
        let (whole, wait, _) = team.commit();
        waits.push(wait);
        whole - wait
    });
    figure("a bare commit", medians[0], "ms");
    figure("30 colleagues, 500 tasks: the wait for a local remote", percentile(waits, 0.5), "ms");
    bounded("the commit less that wait, over a bare one", medians[1] / medians[0], 5.0);

    let teams = [Team::new(30, 1000), Team::new(300, 10_000)];
    let medians =
        interleaved(2, ROUNDS, |which| time(teams[which].later(crate::harness::BINARY, &["context"])));
    let what = format!("context, ten times the team ({:.0} ms, then {:.0} ms)", medians[0], medians[1]);
    bounded(&what, medians[1] / medians[0], 10.0);
}
