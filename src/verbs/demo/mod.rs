//! `demo` plays the main job in a scratch team, with real git and the real hooks.

use std::path::PathBuf;

use anyhow::{Context, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::host::stage::Stage;
use crate::verbs::{Call, Report, Verb};

/// Watch two workers meet a refusal, a collision and its resolution, in a scratch team
#[derive(Debug, Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Demo {
    /// Leave the team in this new folder, to explore
    #[arg(value_name = "DIR")]
    pub folder: Option<PathBuf>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Played {
    pub steps: Vec<PlayedStep>,
    /// Where the team was left; null if it was removed.
    pub folder: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct PlayedStep {
    /// What the reader is about to see. Empty if the step continues the one before.
    pub caption: &'static str,
    /// The clone in which the command ran.
    pub clone: &'static str,
    pub command: String,
    pub output: String,
    pub exit_code: i32,
}

enum Typed {
    Command(&'static str),
    /// The first repair that the step before printed.
    Repair,
}

struct Step {
    caption: &'static str,
    clone: &'static str,
    typed: Typed,
    exit_code: i32,
}

const fn step(caption: &'static str, clone: &'static str, command: &'static str) -> Step {
    Step { caption, clone, typed: Typed::Command(command), exit_code: 0 }
}

const fn paste(caption: &'static str, clone: &'static str) -> Step {
    Step { caption, clone, typed: Typed::Repair, exit_code: 0 }
}

impl Step {
    const fn stops(self) -> Self {
        Self { exit_code: 1, ..self }
    }
}

const STEPS: &[Step] = &[
    step(
        "Ana and Ben each have a clone. The briefing tells Ana where she stands.",
        "ana",
        "majordomus context",
    ),
    step(
        "Ben's checkout is old, so his commit is refused.",
        "ben",
        "git add workplans && git commit -qm 'Plan the sale'",
    )
    .stops(),
    paste("He pastes the repair.", "ben"),
    step(
        "Now it passes, with a warning: his task waits, and does not say for what.",
        "ben",
        "git commit -qm 'Plan the sale'",
    ),
    step(
        "Ana changes the cart, and pushes her branch.",
        "ana",
        "echo 'total = price + tax' >cart.txt && git commit -qam 'Add tax' && git push -q origin tax",
    ),
    step(
        "Ben changes the same line. Before he commits, he hears of the collision, and of who lands first.",
        "ben",
        "echo 'total = price - discount' >cart.txt && majordomus collisions",
    ),
    step("He can go on.", "ben", "git commit -qam 'Add the discount'"),
    step("Ana's work lands.", "ana", "git push -q origin tax:main"),
    step("It is Ben's turn. He gets git's ordinary conflict.", "ben", "majordomus update --resolve").stops(),
    step(
        "He resolves it, and lands too.",
        "ben",
        "echo 'total = price - discount + tax' >cart.txt && git add cart.txt && git rebase --continue >/dev/null 2>&1",
    ),
    step("", "ben", "git push -q origin discount:main && majordomus collisions"),
];

impl Verb for Demo {
    const NAME: &'static str = "demo";
    type Data = Played;

    fn run(self, call: &Call) -> anyhow::Result<Report<Played>> {
        let folder = self.folder.map(|folder| call.dir.join(folder));
        let stage = Stage::new(folder.as_deref())?;
        call.progress.status("setting the team up");
        let (output, exit_code) = stage.run("", include_str!("set_up.sh"))?;
        ensure!(exit_code == 0, "the demo's team could not be set up: {output}");
        let mut steps: Vec<PlayedStep> = Vec::new();
        for step in STEPS {
            call.progress.status(&format!("playing step {} of {}", steps.len() + 1, STEPS.len()));
            steps.push(play(&stage, step, steps.last())?);
        }
        let folder = folder.map(|_| stage.root.display().to_string());
        Ok(Report::new(Played { steps, folder }))
    }
}

fn play(stage: &Stage, step: &Step, previous: Option<&PlayedStep>) -> anyhow::Result<PlayedStep> {
    let command = match step.typed {
        Typed::Command(command) => command,
        Typed::Repair => {
            let mut lines = previous.into_iter().flat_map(|previous| previous.output.lines());
            lines
                .find_map(|line| line.trim_start().strip_prefix("repair: "))
                .context("the demo was given no repair")?
        }
    };
    let (output, exit_code) = stage.run(step.clone, command)?;
    // The next step comes sooner than a person's would, and no job may outlive a temporary folder.
    stage.run(step.clone, "majordomus hook settle")?;
    ensure!(exit_code == step.exit_code, "in the demo, `{command}` exited {exit_code}: {output}");
    Ok(PlayedStep {
        caption: step.caption,
        clone: step.clone,
        command: command.to_owned(),
        output,
        exit_code,
    })
}
