//! Runs the workers' commands, moves the clock, and adds each command to the transcript.

use serde_json::Value;

use super::{Simulation, invariants, team};
use crate::harness::{PRELUDE, Ran};

/// No multiple of this is close to one of the policy's durations, so the real time that a command takes decides nothing.
const SECONDS_PER_COMMAND: i64 = 70;

pub struct Outcome {
    pub code: i32,
    /// Both stdout and stderr.
    pub output: String,
}

impl Outcome {
    pub fn succeeded(&self) -> bool {
        self.code == 0
    }

    /// Returns the report of a command that was run with `--json`.
    pub fn json(&self) -> Option<Value> {
        self.output.lines().find_map(|line| serde_json::from_str(line).ok().filter(Value::is_object))
    }
}

impl Simulation {
    /// Runs `script` in `folder`, and leaves any background jobs running.
    pub fn run_in(&mut self, folder: &str, script: &str) -> Outcome {
        let clock = self.seconds + self.team.clock_error(folder);
        let command = format!("at {folder} {clock}; {script}");
        let whole = format!("{PRELUDE}\nexec 2>&1\n{command}");
        let ran = Ran::from(self.sandbox.command("", "sh").args(["-c", &whole]).output().unwrap());
        assert_eq!(ran.stderr, "", "the shell could not read: {command}");
        self.transcript.add(
            &command,
            &ran.stdout.replace(self.sandbox.root.to_str().unwrap(), "[ROOT]"),
            ran.code,
        );
        invariants::crashes::check(&command, &ran.stdout);
        self.seconds += SECONDS_PER_COMMAND;
        Outcome { code: ran.code, output: ran.stdout }
    }

    /// Runs a script that must succeed.
    #[track_caller]
    pub fn require(&mut self, folder: &str, script: &str) {
        let outcome = self.run_in(folder, script);
        assert!(outcome.succeeded(), "`{script}` failed in {folder}:\n{}", outcome.output);
    }

    /// Runs a script of the acting worker that reaches neither majordomus nor its hooks. git may refuse it.
    pub fn run_git(&mut self, script: &str) -> Outcome {
        self.run_in(self.worker().name, script)
    }

    /// Runs a script of the acting worker that may reach majordomus, and waits for the background jobs.
    pub fn run(&mut self, script: &str) -> Outcome {
        let worker = self.worker();
        self.share_names(script);
        let fault = self.next_fault.take();
        if let Some(fault) = fault {
            self.require(worker.name, &fault.begin(worker.trunk_remote()));
        }
        let head = self.history.head(worker.name);
        let outcome = self.run_git(script);
        invariants::targets::check_gained_commits(self, script, head);
        if let Some(remote) = worker.destination_of(script) {
            let head = self.history.head(worker.name);
            self.share(remote, head);
        }
        if worker.has_majordomus() {
            self.settle(worker.name);
        }
        if let Some(fault) = fault {
            self.require(worker.name, &fault.end(worker.trunk_remote()));
        }
        outcome
    }

    /// Waits for the background jobs of the clone at `folder`.
    pub fn settle(&mut self, folder: &str) {
        self.require(folder, "settle");
    }

    /// Runs a script at the host, which lands branches and has no hooks.
    pub fn run_at_host(&mut self, script: &str) -> Outcome {
        self.run_in(team::HOST, script)
    }
}
