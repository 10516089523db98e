//! The JSON envelope, the same for the command line and MCP.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use crate::domain::finding::Finding;
use crate::verbs::{Failure, Report};

const SCHEMA: u32 = 1;

#[derive(Serialize, JsonSchema)]
pub struct Envelope<'a, D> {
    /// The version of this format. Fields are added without raising it.
    schema: u32,
    verb: &'a str,
    /// False for a refusal or an error. Warnings and "not yet" leave it true.
    ok: bool,
    findings: &'a [Finding],
    /// What no rule covers, such as what could not be asked.
    notes: Vec<String>,
    data: &'a D,
}

pub fn report<D: Serialize>(verb: &str, report: &Report<D>) -> Value {
    let (findings, notes, data) =
        (&report.findings[..], report.notes.iter().map(ToString::to_string).collect(), &report.data);
    json!(Envelope { schema: SCHEMA, verb, ok: !report.is_refused(), findings, notes, data })
}

pub fn failure(verb: &str, failure: &Failure) -> Value {
    let mut envelope = json!(Envelope {
        schema: SCHEMA,
        verb,
        ok: false,
        findings: &[],
        notes: Vec::new(),
        data: &json!({})
    });
    envelope["error"] = json!({ "message": failure.message, "repair": failure.repair });
    envelope
}
