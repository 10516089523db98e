//! JSON Schemas: of the policy, for editors, and of what commands print.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

use crate::domain::finding::Level;
use crate::domain::policy::keys::{Field, KEYS, Key, OPEN_TABLES};
use crate::domain::policy::{FILE, Policy};
use crate::domain::rules::CATALOGUE;

pub fn output_schema<T: JsonSchema>() -> Value {
    SchemaSettings::draft2020_12().for_serialize().into_generator().into_root_schema_for::<T>().to_value()
}

/// In draft 7, which is what TOML editors read.
pub fn policy_schema() -> Value {
    let mut tables = Map::new();
    for keys in KEYS.chunk_by(|a, b| a.table == b.table) {
        tables.insert(
            keys[0].table.to_owned(),
            closed(keys.iter().map(|key| (key.name.to_owned(), key_schema(key)))),
        );
    }
    for (name, doc) in OPEN_TABLES {
        let mut table = match name {
            "rules" => levels(),
            "identifiers" => {
                json!({"type": "object", "additionalProperties": {"type": "string", "pattern": "\\{id\\}"}})
            }
            _ => json!({"type": "object", "additionalProperties": {"type": "string"}}),
        };
        table["description"] = doc.into();
        tables.insert(name.to_owned(), table);
    }
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": FILE,
        "description": "The bounds and levels that majordomus enforces. Every key is optional.",
        "type": "object",
        "additionalProperties": false,
        "properties": tables,
    })
}

fn closed(properties: impl Iterator<Item = (String, Value)>) -> Value {
    json!({"type": "object", "additionalProperties": false, "properties": properties.collect::<Map<_, _>>()})
}

fn key_schema(key: &Key) -> Value {
    let mut schema = match (key.field)(&mut Policy::default()) {
        Field::Switch(_) => json!({"type": "boolean"}),
        Field::Publish(_) => json!({"enum": [true, false, "names"]}),
        Field::Announce(_) => json!({"enum": ["explicit", "auto"]}),
        Field::Count(_) => json!({"type": "integer", "minimum": 0}),
        Field::Duration(_) | Field::Period(_) => {
            json!({"type": "string", "pattern": "[0-9].*[A-Za-z]|:|^0$", "examples": ["30s", "10m", "1h 30m"]})
        }
        Field::Remote(_) | Field::Branch(_) | Field::Ref(_) => {
            json!({"type": "string", "pattern": "^[^:]+$"})
        }
        Field::Folder(_) => json!({"type": "string"}),
        Field::Globs(_) | Field::Paths(_) | Field::Folders(_) | Field::Texts(_) => {
            json!({"anyOf": [{"type": "array", "items": {"type": "string"}}, {"type": "string"}]})
        }
    };
    schema["description"] = key.doc.into();
    if let Some(default) = Some(key.value(&Policy::default())).filter(|value| !value.is_null()) {
        schema["default"] = default;
    }
    schema
}

fn levels() -> Value {
    closed(CATALOGUE.iter().filter(|rule| rule.configurable).map(|rule| {
        let fires = (rule.fires)(&Policy::default());
        (rule.name.to_owned(), json!({"enum": Level::ALL, "default": rule.default, "description": fires}))
    }))
}
