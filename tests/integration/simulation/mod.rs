//! Plays a team with real git, real hooks and the real program, and checks the invariants after every step.
//!
//! A *seed* decides the team, its policy and every choice. A *step* is one action by one worker, with all the
//! repairs that the worker pastes on the way. docs/architecture.md says how to run other seeds.
//!
//! A run does not depend on the machine's speed. Each command is followed by `hook settle`, the clock moves by a fixed
//! amount for each command, and the policy's deadlines are too long to be reached.

mod actions;
mod faults;
mod history;
mod invariants;
mod record;
mod repairs;
mod shell;
mod team;
mod transcript;

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use fastrand::Rng;

use crate::harness::Sandbox;
use faults::RemoteFault;
use history::History;
use record::Record;
use team::Team;
use transcript::Transcript;

const FIXED_SEEDS: [u64; 3] = [1, 2, 3];
const FIXED_STEPS: u64 = 50;
const STEPS_FOR_CHOSEN_SEEDS: u64 = 100;

pub struct Simulation {
    sandbox: Sandbox,
    random: Rng,
    team: Team,
    history: History,
    record: Record,
    transcript: Transcript,
    /// The simulated time, in seconds since the run began.
    seconds: i64,
    /// Strikes the next command that runs majordomus.
    next_fault: Option<RemoteFault>,
    /// How often each action, fault and refusal has happened.
    tally: BTreeMap<String, usize>,
}

impl Simulation {
    fn new(seed: u64) -> Self {
        let sandbox = Sandbox::new();
        if let Some(binary) = setting("SIMULATION_BINARY") {
            let binary = Path::new(&binary).canonicalize().expect("SIMULATION_BINARY must name a file");
            let link = sandbox.root.join(".home/bin/majordomus");
            std::fs::remove_file(&link).unwrap();
            std::os::unix::fs::symlink(binary, link).unwrap();
        }
        Self {
            random: Rng::with_seed(seed),
            team: Team::for_seed(seed),
            history: History::new(&sandbox.root),
            record: Record::default(),
            transcript: Transcript::new(seed),
            seconds: 0,
            next_fault: None,
            tally: BTreeMap::new(),
            sandbox,
        }
    }

    fn play(&mut self, steps: u64) {
        team::set_up(self);
        let mut dealer = self.random.fork();
        for step in 1..=steps {
            // Each step has its own generator, so one that goes differently changes no later step's worker or action.
            self.random = dealer.fork();
            // A worker usually does several things in a row.
            if self.random.u8(..3) == 0 {
                self.team.acting = self.random.usize(..self.team.workers.len());
            }
            let action = actions::choose(self);
            self.transcript.begin_step(step, self.worker().name, action.name);
            self.count(action.name);
            (action.perform)(self);
            invariants::check_after_step(self);
        }
        invariants::check_board(self);
    }

    fn count(&mut self, event: &str) {
        *self.tally.entry(event.to_owned()).or_default() += 1;
    }

    /// Returns one of `choices`, which must not be empty.
    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    fn one_in(&mut self, times: u8) -> bool {
        self.random.u8(..times) == 0
    }
}

#[expect(clippy::disallowed_methods, reason = "the test harness has its own environment")]
fn setting(name: &str) -> Option<String> {
    std::env::var(name).ok()
}

fn number(text: &str) -> u64 {
    text.parse().unwrap_or_else(|_| panic!("a SIMULATION_ variable has `{text}` where a number belongs"))
}

/// Reads `7`, `7,12` or `100..130`, which leaves out 130.
fn parse_seeds(text: &str) -> Vec<u64> {
    match text.split_once("..") {
        Some((first, end)) => (number(first)..number(end)).collect(),
        None => text.split(',').map(number).collect(),
    }
}

/// Plays one seed. If it breaks an invariant, returns which, and how to repeat the run.
fn play_seed(seed: u64, steps: u64) -> Option<String> {
    let mut simulation = Simulation::new(seed);
    let outcome = catch_unwind(AssertUnwindSafe(|| simulation.play(steps)));
    let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("simulation-{seed}.md"));
    std::fs::write(&file, simulation.transcript.text()).unwrap();
    let Err(panic) = outcome else {
        println!("seed {seed} passed {steps} steps: {:?}", simulation.tally);
        return None;
    };
    let step = simulation.transcript.step();
    println!("{}\nseed {seed} failed in step {step}", simulation.transcript.text());
    let message = panic.downcast_ref::<String>().and_then(|message| message.lines().next());
    Some(format!(
        "SIMULATION_SEEDS={seed} SIMULATION_STEPS={step}\n  {}\n  the transcript is in {}",
        message.unwrap_or("see above"),
        file.display()
    ))
}

#[test]
fn a_team_that_pastes_every_repair_comes_to_no_harm() {
    let (seeds, usual_steps) = match setting("SIMULATION_SEEDS") {
        Some(seeds) => (parse_seeds(&seeds), STEPS_FOR_CHOSEN_SEEDS),
        None => (FIXED_SEEDS.to_vec(), FIXED_STEPS),
    };
    assert!(!seeds.is_empty(), "SIMULATION_SEEDS names no seed");
    let steps = setting("SIMULATION_STEPS").map_or(usual_steps, |steps| number(&steps));
    let failures: Vec<String> = seeds.into_iter().filter_map(|seed| play_seed(seed, steps)).collect();
    assert!(failures.is_empty(), "these runs broke an invariant:\n{}", failures.join("\n"));
}
