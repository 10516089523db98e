//! `schema`, `completions` and `man`: the command line describing itself.

use clap::{CommandFactory, ValueEnum};
use clap_complete::Shell;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::cli::Cli;
use crate::domain::text;
use crate::render::json::Envelope;
use crate::render::reference::{self, Generated};
use crate::verbs::{self, Call, Report, Verb};

/// Print the JSON Schema of policy.toml, or of what a command prints with --json
#[derive(Debug, Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Schema {
    /// A command, such as `board` or `tasks list`; without one, the policy
    #[arg(value_name = "COMMAND")]
    pub command: Vec<String>,
}

/// Print the completion script for a shell
#[derive(Debug, clap::Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Completions {
    /// The shell
    #[arg(value_parser = clap::builder::PossibleValuesParser::new(Shell::value_variants().iter().filter_map(Shell::to_possible_value)))]
    pub shell: String,
}

/// Print the man page
#[derive(Debug, Default, clap::Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Man {}

impl Verb for Schema {
    const NAME: &'static str = "schema";
    const SETTLES_UPDATE: bool = false;
    type Data = reference::Schema;

    fn run(self, _: &Call) -> anyhow::Result<Report<Self::Data>> {
        let name = self.command.join(" ");
        let schema = match OUTPUTS.iter().find(|(command, _)| *command == name) {
            Some((_, schema)) => schema(),
            None if name.is_empty() || name == "policy" => reference::policy_schema(),
            None => {
                let nearest =
                    text::nearest(&name, OUTPUTS.iter().map(|(command, _)| *command).chain(["policy"]));
                anyhow::bail!(
                    "there is no schema for `{name}`; the nearest is `{}`",
                    nearest.unwrap_or_default()
                )
            }
        };
        Ok(Report::new(reference::Schema { schema }))
    }
}

impl Verb for Completions {
    const NAME: &'static str = "completions";
    const SETTLES_UPDATE: bool = false;
    type Data = Generated;

    fn run(self, _: &Call) -> anyhow::Result<Report<Generated>> {
        let shell = Shell::from_str(&self.shell, true).map_err(anyhow::Error::msg)?;
        Ok(Report::new(Generated { text: reference::completions(Cli::command(), shell) }))
    }
}

impl Verb for Man {
    const NAME: &'static str = "man";
    const SETTLES_UPDATE: bool = false;
    type Data = Generated;

    fn run(self, _: &Call) -> anyhow::Result<Report<Generated>> {
        Ok(Report::new(Generated { text: reference::man(Cli::command())? }))
    }
}

/// A command, and the schema of what it prints with `--json`.
type Output = (&'static str, fn() -> Value);

const fn output<V: Verb>() -> Output {
    (V::NAME, enveloped::<V::Data>)
}

fn enveloped<D: JsonSchema>() -> Value {
    reference::output_schema::<Envelope<D>>()
}

/// A test fails for any command that is missing here.
static OUTPUTS: &[Output] = &[
    output::<verbs::init::Init>(),
    output::<verbs::install::Install>(),
    output::<verbs::uninstall::Uninstall>(),
    output::<verbs::doctor::Doctor>(),
    output::<verbs::collisions::ListCollisions>(),
    output::<verbs::context::Context>(),
    output::<verbs::start::Start>(),
    output::<verbs::check::Check>(),
    output::<verbs::finish::Finish>(),
    output::<verbs::update::Update>(),
    output::<verbs::claim::Claim>(),
    output::<verbs::release::Release>(),
    output::<verbs::board::Board>(),
    output::<verbs::items::Ask>(),
    output::<verbs::items::Review>(),
    output::<verbs::items::Take>(),
    output::<verbs::items::Handover>(),
    output::<verbs::items::AnswerCommand>(),
    output::<verbs::items::Decline>(),
    output::<verbs::tasks::list::TasksList>(),
    output::<verbs::tasks::check::TasksCheck>(),
    output::<verbs::tasks::graph::TasksGraph>(),
    output::<verbs::awaiting::Await>(),
    ("wait", reference::output_schema::<verbs::forge::Envelope>),
    ("inspect", reference::output_schema::<verbs::forge::Envelope>),
    ("cockpit", enveloped::<super::cockpit::Listening>),
    output::<verbs::handbook::Handbook>(),
    output::<verbs::site::Site>(),
    output::<verbs::demo::Demo>(),
    output::<verbs::explain::Explain>(),
    output::<Schema>(),
    output::<Completions>(),
    output::<Man>(),
];

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::render::reference::manual;

    /// These speak git's, an agent's or MCP's protocol, not ours.
    const WITHOUT_JSON: [&str; 2] = ["hook", "mcp"];

    #[test]
    fn every_command_has_its_json_described() {
        let definition = Cli::command();
        let commands = reference::commands(&definition).into_iter().map(|(name, _)| name);
        let commands: Vec<String> =
            commands.filter(|name| !name.split(' ').any(|word| WITHOUT_JSON.contains(&word))).collect();
        for name in &commands {
            let is_listed = OUTPUTS.iter().any(|(listed, _)| listed == name);
            assert!(is_listed, "add `{name}` to OUTPUTS in {}", file!());
        }
        assert_eq!(commands.len(), OUTPUTS.len(), "OUTPUTS names a command that does not exist");
    }

    #[test]
    fn the_reference_has_not_drifted() {
        let outputs: Vec<_> = OUTPUTS.iter().map(|(name, schema)| (*name, schema())).collect();
        let completions = |shell| reference::completions(Cli::command(), shell);
        let files = [
            ("commands.md", manual::commands(Cli::command())),
            ("policy.md", manual::policy()),
            ("rules.md", manual::rules()),
            ("json.md", manual::json(&outputs)),
            ("policy.schema.json", format!("{:#}\n", reference::policy_schema())),
            ("majordomus.1", reference::man(Cli::command()).unwrap()),
            ("completions/majordomus.bash", completions(Shell::Bash)),
            ("completions/majordomus.fish", completions(Shell::Fish)),
            ("completions/_majordomus", completions(Shell::Zsh)),
        ];
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/reference");
        for (name, generated) in files {
            let path = folder.join(name);
            if crate::host::env::raw("BLESS").is_some() {
                crate::host::state::replace(&path, generated.as_bytes()).unwrap();
            }
            let is_current = std::fs::read_to_string(&path).is_ok_and(|kept| kept == generated);
            assert!(
                is_current,
                "docs/reference/{name} has drifted; run `BLESS=1 cargo test --lib reference`"
            );
        }
    }
}
