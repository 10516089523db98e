//! The Markdown pages of the reference.

use std::collections::BTreeMap;

use clap::{Arg, Command};
use serde_json::Value;

use super::{EXIT_CODES, OWN_EXIT_CODES, standalone};
use crate::domain::facts::joining::MEANINGS;
use crate::domain::policy::keys::{Field, KEYS, OPEN_TABLES};
use crate::domain::policy::{FILE, Policy};
use crate::domain::rules::CATALOGUE;

fn page(title: &str, opening: &str) -> String {
    format!(
        "<!-- Generated. `BLESS=1 cargo test --lib reference` rewrites it. -->\n\n# {title}\n\n{opening}\n"
    )
}

fn table<const N: usize>(head: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let line = |cells: [String; N]| {
        format!("| {} |\n", cells.map(|cell| cell.replace('|', "\\|").replace('\n', " ")).join(" | "))
    };
    match rows.into_iter().map(line).collect::<String>() {
        rows if rows.is_empty() => rows,
        rows => format!("\n| {} |\n{}|\n{rows}", head.join(" | "), "|---".repeat(N)),
    }
}

fn link(name: &str) -> String {
    format!("[`{name}`](#{})", name.to_lowercase().replace(' ', "-"))
}

pub fn commands(definition: Command) -> String {
    let commands = super::commands(&definition);
    let about = |command: &Command| command.get_about().map(ToString::to_string).unwrap_or_default();
    let mut text = page("Commands", "Paths are relative to the current folder, as in git.");
    text += &table(["Command", "Does"], commands.iter().map(|(name, command)| [link(name), about(command)]));
    let mut built = definition.clone();
    built.build();
    text += &format!("\n## Global options\n{}", arguments(&built));
    let codes =
        table(["Code", "Meaning"], EXIT_CODES.map(|(code, meaning)| [code.to_string(), meaning.to_owned()]));
    text += &format!("\n## Exit codes\n{codes}\n{OWN_EXIT_CODES}\n");
    for (name, command) in commands {
        let command = standalone(&name, command);
        let usage = super::usage(command.clone());
        let purpose = command.get_long_about().map_or_else(|| about(&command), ToString::to_string);
        text += &format!(
            "\n## {name}\n\n{}.\n\n```text\n{usage}\n```\n{}",
            purpose.trim_end_matches('.'),
            arguments(&command)
        );
        if let Some(more) = command.get_after_long_help().or(command.get_after_help()) {
            text += &format!("\n```text\n{more}\n```\n");
        }
    }
    text
}

fn arguments(command: &Command) -> String {
    table(
        ["Argument", "Meaning"],
        command
            .get_arguments()
            .filter(|arg| !arg.is_hide_set())
            .map(|arg| [format!("`{arg}`"), meaning(arg)]),
    )
}

fn meaning(arg: &Arg) -> String {
    let mut sentences: Vec<String> = arg.get_help().map(ToString::to_string).into_iter().collect();
    if arg.get_action().takes_values() {
        let values: Vec<_> = arg
            .get_possible_values()
            .iter()
            .filter(|value| !value.is_hide_set())
            .map(|value| format!("`{}`", value.get_name()))
            .collect();
        sentences.extend((!values.is_empty()).then(|| format!("One of {}", values.join(", "))));
        sentences
            .extend(arg.get_default_values().iter().map(|value| format!("Default: `{}`", value.display())));
    }
    sentences.join(". ")
}

pub fn policy() -> String {
    let opening = format!(
        "`{FILE}` lies at the top of the work tree. Every key is optional, and `majordomus doctor` prints the values in \
         force.\nA duration is text such as `\"30s\"`, `\"10m\"` or `\"1h 30m\"`. Editors can check the file against\n\
         [its JSON Schema](policy.schema.json), which `majordomus schema` prints."
    );
    let mut text = page("Policy keys", &opening);
    for keys in KEYS.chunk_by(|a, b| a.table == b.table) {
        let rows = keys.iter().map(|key| {
            let kind = match (key.field)(&mut Policy::default()) {
                Field::Switch(_) => "true or false",
                Field::Announce(_) => "explicit or auto",
                Field::Publish(_) => "true, false or \"names\"",
                Field::Count(_) => "number",
                Field::Duration(_) => "duration",
                Field::Period(_) => "duration above zero",
                Field::Remote(_) | Field::Branch(_) | Field::Ref(_) => "name",
                Field::Globs(_) => "globs",
                Field::Folder(_) => "path",
                Field::Paths(_) | Field::Folders(_) => "paths",
                Field::Texts(_) => "texts",
            };
            let default = match key.value(&Policy::default()) {
                Value::Null => "unset".to_owned(),
                value => format!("`{value}`"),
            };
            [format!("`{}`", key.name), kind.to_owned(), default, key.doc.to_owned()]
        });
        text += &format!("\n## [{}]\n{}", keys[0].table, table(["Key", "Type", "Default", "Meaning"], rows));
    }
    text.extend(OPEN_TABLES.map(|(name, doc)| format!("\n## [{name}]\n\n{doc}\n")));
    text
}

pub fn rules() -> String {
    let defaults = Policy::default();
    let opening = "The bounds here are the defaults. `majordomus explain RULE` and `majordomus handbook` show your own.";
    let rows = CATALOGUE.iter().map(|rule| {
        let fixed = if rule.configurable { "" } else { ", fixed" };
        [link(rule.name), format!("{}{fixed}", rule.default.name()), (rule.fires)(&defaults)]
    });
    let mut text = page("Rules", opening) + &table(["Rule", "Level", "Fires when"], rows);
    text.extend(
        CATALOGUE.iter().map(|rule| {
            format!("\n## {}\n\n{}\n\n{}\n", rule.name, (rule.fires)(&defaults), rule.explanation)
        }),
    );
    text
}

/// `outputs` are the commands, each with the schema of what it prints.
pub fn json(outputs: &[(&str, Value)]) -> String {
    let opening = "With `--json`, a command prints one object on stdout, for refusals and errors too. `majordomus schema \
        COMMAND`\nprints the JSON Schema of its result. After an error, `data` is empty and `error` has a `message` and a `repair`.";
    let (mut text, mut types, mut rows) = (page("JSON", opening), BTreeMap::new(), Vec::new());
    let mut envelope = Value::Null;
    for (command, schema) in outputs {
        let mut own: Vec<(&str, &Value)> = schema["$defs"]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(name, shape)| (name.as_str(), shape))
            .collect();
        if let Some(data) = schema["properties"].get("data") {
            rows.push([format!("`{command}`"), kind(data)]);
            envelope = schema.clone();
        } else {
            let name = schema["title"].as_str().unwrap_or_default();
            rows.push([
                format!("`{command}`"),
                format!("No common envelope: the whole object is {}", link(name)),
            ]);
            own.push((name, schema));
        }
        for (name, shape) in own {
            let section = described(shape);
            let earlier = types.insert(name, section.clone());
            assert!(
                earlier.is_none_or(|earlier| earlier == section),
                "two types are called {name}; give one `#[schemars(rename)]`"
            );
        }
    }
    envelope["properties"]["data"] =
        serde_json::json!({"type": "object", "description": "The command's result."});
    text += &format!("\n## The envelope\n{}", fields(&envelope));
    text += &format!("\n## Results\n{}", table(["Command", "`data`"], rows));
    text += &format!(
        "\n## The four facts\n{}",
        table(["Fact", "Meaning"], MEANINGS.map(|(name, meaning)| [format!("`{name}`"), meaning.to_owned()]))
    );
    text += "\n## Types\n";
    text.extend(types.into_iter().map(|(name, section)| format!("\n### {name}\n{section}")));
    text
}

fn description(shape: &Value) -> String {
    shape["description"].as_str().unwrap_or_default().to_owned()
}

fn alternatives(shape: &Value) -> Option<&Vec<Value>> {
    shape["oneOf"].as_array().or(shape["anyOf"].as_array())
}

fn described(shape: &Value) -> String {
    let opening = shape["description"].as_str().map(|words| format!("\n{words}\n")).unwrap_or_default();
    let body = match alternatives(shape) {
        Some(forms) if shape.get("properties").is_none() => {
            table(["Value", "Meaning"], forms.iter().map(|form| [kind(form), description(form)]))
        }
        Some(forms) => {
            fields(shape)
                + &forms.iter().map(|form| format!("\nOne form:\n{}", described(form))).collect::<String>()
        }
        None if shape.get("properties").is_some() => fields(shape),
        None => format!("\n{}\n", kind(shape)),
    };
    opening + &body
}

fn fields(shape: &Value) -> String {
    let rows = shape["properties"].as_object().into_iter().flatten().map(|(name, field)| {
        let is_required =
            shape["required"].as_array().is_some_and(|names| names.iter().any(|known| known == name));
        [
            format!("`{name}`"),
            kind(field) + if is_required { "" } else { ", may be absent" },
            description(field),
        ]
    });
    table(["Field", "Type", "Meaning"], rows)
}

fn kind(shape: &Value) -> String {
    let either = |kinds: Vec<String>| kinds.join(" or ");
    let named = |name: &Value| match name.as_str() {
        Some("array") => format!("list of {}", kind(&shape["items"])),
        name => name.unwrap_or("any").to_owned(),
    };
    if let Some(reference) = shape["$ref"].as_str() {
        link(reference.trim_start_matches("#/$defs/"))
    } else if let Some(fields) = shape["properties"].as_object() {
        let fields: Vec<_> =
            fields.iter().map(|(name, field)| format!("`{name}`: {}", kind(field))).collect();
        format!("{{{}}}", fields.join(", "))
    } else if let Some(value) = shape.get("const") {
        format!("`{value}`")
    } else if let Some(values) = shape["enum"].as_array() {
        either(values.iter().map(|value| format!("`{value}`")).collect())
    } else if let Some(forms) = alternatives(shape) {
        either(forms.iter().map(kind).collect())
    } else {
        shape["type"]
            .as_array()
            .map_or_else(|| named(&shape["type"]), |names| either(names.iter().map(named).collect()))
    }
}
