//! The tools. Each is a verb: its request gives the input schema, and its report the output schema.

use rmcp::model::{JsonObject, ToolAnnotations};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{arguments, schema};
use crate::domain::text;
use crate::render::{self, json};
use crate::surface::{guarded, perform};
use crate::verbs::forge::{self, Envelope, State};
use crate::verbs::{self, Call, Failure, Verb, items, tasks};

pub fn all() -> Vec<Tool> {
    use Effect::{Adds, Reads, Removes};
    vec![
        Tool::of::<verbs::context::Context>(Reads),
        Tool::of::<verbs::start::Start>(Adds).idempotent(),
        // It renews the lease.
        Tool::of::<verbs::check::Check>(Adds).idempotent(),
        // It runs the project's gate commands, whatever they do.
        Tool::of::<verbs::finish::Finish>(Removes).long(),
        Tool::of::<verbs::update::Update>(Removes),
        // It can take over another session's claim.
        Tool::of::<verbs::claim::Claim>(Removes),
        Tool::of::<verbs::release::Release>(Removes).idempotent(),
        Tool::of::<verbs::board::Board>(Reads).onlooker(),
        Tool::of::<verbs::collisions::ListCollisions>(Reads).onlooker(),
        Tool::of::<items::Ask>(Adds),
        Tool::of::<items::Review>(Adds),
        Tool::of::<items::Take>(Removes).idempotent(),
        Tool::of::<items::Handover>(Adds),
        Tool::of::<items::AnswerCommand>(Adds),
        Tool::of::<items::Decline>(Adds).idempotent(),
        Tool::of::<tasks::list::TasksList>(Reads).onlooker(),
        Tool::of::<tasks::check::TasksCheck>(Reads).onlooker(),
        Tool::of::<tasks::graph::TasksGraph>(Reads).onlooker(),
        Tool::of::<verbs::awaiting::Await>(Reads).onlooker().long(),
        Tool::forge::<forge::Wait>("wait", |given, call| deliver(given, call, forge::wait)),
        Tool::forge::<forge::Inspect>("inspect", |given, call| deliver(given, call, forge::inspect)),
        Tool::of::<verbs::explain::Explain>(Reads).onlooker().local(),
    ]
}

pub fn named(name: &str) -> Result<Tool, String> {
    all().into_iter().find(|tool| tool.name() == name).ok_or_else(|| {
        let names: Vec<String> = all().iter().map(Tool::name).collect();
        format!("there is no tool {}; the tools are {}", text::quoted(name, 60), names.join(", "))
    })
}

/// What a tool can do beyond refreshing our own copy of the remote's answers.
#[derive(Clone, Copy, PartialEq)]
enum Effect {
    Reads,
    Adds,
    Removes,
}

pub struct ToolOutput {
    /// What the command line prints with `--json`.
    pub json: Value,
    pub is_error: bool,
}

pub struct Tool {
    verb: &'static str,
    effect: Effect,
    is_idempotent: bool,
    uses_network: bool,
    /// Whether the caller acts as the worktree's session, which this server then lives for.
    pub attaches: bool,
    /// Whether it may take longer than a client that has left should be waited for.
    pub is_long: bool,
    input: fn() -> JsonObject,
    output: fn() -> JsonObject,
    run: fn(JsonObject, &Call) -> Result<ToolOutput, String>,
    fail: fn(&JsonObject, String) -> Value,
}

impl Tool {
    fn of<V: Verb>(effect: Effect) -> Self {
        Self {
            verb: V::NAME,
            effect,
            is_idempotent: effect == Effect::Reads,
            uses_network: true,
            attaches: true,
            is_long: false,
            input: schema::input::<V>,
            output: schema::report::<V::Data>,
            run: |given, call| {
                Ok(match perform(arguments::request::<V>(given)?, call) {
                    Ok(report) => {
                        ToolOutput { json: json::report(V::NAME, &report), is_error: report.is_refused() }
                    }
                    Err(failure) => ToolOutput { json: json::failure(V::NAME, &failure), is_error: true },
                })
            },
            fail: |_, message| json::failure(V::NAME, &Failure { message, repair: None }),
        }
    }

    /// `wait` and `inspect` have an envelope of their own.
    fn forge<R: JsonSchema>(
        verb: &'static str,
        run: fn(JsonObject, &Call) -> Result<ToolOutput, String>,
    ) -> Self {
        Self {
            verb,
            effect: Effect::Reads,
            is_idempotent: true,
            uses_network: true,
            attaches: false,
            is_long: true,
            input: schema::input::<R>,
            output: schema::output::<Envelope>,
            run,
            fail: |given, message| {
                let kind = given.get("kind").and_then(|kind| serde_json::from_value(kind.clone()).ok());
                render::forge::json(&forge::failed(kind, message))
            },
        }
    }

    fn idempotent(self) -> Self {
        Self { is_idempotent: true, ..self }
    }

    fn long(self) -> Self {
        Self { is_long: true, ..self }
    }

    fn onlooker(self) -> Self {
        Self { attaches: false, ..self }
    }

    fn local(self) -> Self {
        Self { uses_network: false, ..self }
    }

    fn name(&self) -> String {
        self.verb.replace(' ', "_")
    }

    pub fn listed(&self) -> rmcp::model::Tool {
        let mut input = (self.input)();
        let help = input.shift_remove("description").unwrap_or_default();
        // What follows the first paragraph is about the command line.
        let description = help.as_str().and_then(|help| help.split("\n\n").next()).unwrap_or_default();
        let annotations = ToolAnnotations::new()
            .read_only(self.effect == Effect::Reads)
            .destructive(self.effect == Effect::Removes)
            .idempotent(self.is_idempotent)
            .open_world(self.uses_network);
        rmcp::model::Tool::new(self.name(), description.to_owned(), input)
            .with_title(format!("majordomus {}", self.verb))
            .with_raw_output_schema((self.output)().into())
            .with_annotations(annotations)
    }

    pub fn call(&self, given: JsonObject, call: &Call) -> ToolOutput {
        let outcome = guarded(|| Ok((self.run)(given.clone(), call)));
        outcome
            .unwrap_or_else(|fault| Err(fault.to_string()))
            .unwrap_or_else(|cause| self.refuse(&given, cause))
    }

    /// The answer to a call that cannot begin.
    pub fn refuse(&self, given: &JsonObject, message: String) -> ToolOutput {
        ToolOutput { json: (self.fail)(given, message), is_error: true }
    }
}

fn deliver<R: clap::Args + DeserializeOwned + JsonSchema>(
    given: JsonObject,
    call: &Call,
    verb: fn(R, &Call) -> Envelope,
) -> Result<ToolOutput, String> {
    let envelope = verb(arguments::request(given)?, call);
    Ok(ToolOutput {
        json: render::forge::json(&envelope),
        is_error: envelope.state == State::OperationalError,
    })
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;
    use crate::surface::cli::Cli;

    /// Set-up is a person's decision, and the rest serve a terminal, a browser or a hook.
    const CLI_ONLY: [&str; 13] = [
        "demo",
        "init",
        "install",
        "uninstall",
        "doctor",
        "mcp",
        "hook",
        "cockpit",
        "handbook",
        "site",
        "schema",
        "completions",
        "man",
    ];

    #[test]
    fn every_verb_is_a_tool_or_listed_as_cli_only() {
        let mut verbs = Vec::new();
        for command in Cli::command().get_subcommands().filter(|verb| !CLI_ONLY.contains(&verb.get_name())) {
            let name = command.get_name();
            verbs.extend(command.get_subcommands().map(|inner| format!("{name} {}", inner.get_name())));
            verbs.extend((!command.has_subcommands()).then(|| name.to_owned()));
        }
        let mut tools: Vec<&str> = all().iter().map(|tool| tool.verb).collect();
        verbs.sort();
        tools.sort_unstable();
        assert_eq!(verbs, tools);
    }

    #[test]
    fn every_tool_is_briefly_described_in_the_plainest_schema() {
        for tool in all().iter().map(Tool::listed) {
            let length = tool.description.as_ref().unwrap().len();
            assert!((20..200).contains(&length), "{}: {length}", tool.name);
            assert_eq!(tool.input_schema["type"], "object");
            assert_eq!(tool.input_schema["additionalProperties"], false);
            for (name, property) in tool.input_schema["properties"].as_object().unwrap() {
                assert!(property["type"].is_string(), "{} {name}: {property}", tool.name);
                assert!(property["description"].is_string(), "{} {name}: {property}", tool.name);
            }
        }
    }
}
