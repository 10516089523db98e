//! Edits JSON settings in place, keeping order, indentation, line ends and comments.

use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode};
use jsonc_parser::{ParseOptions, parse_to_value};
use serde_json::Value;

use super::Agent;
use super::hook::OUR_TOOLS;
use super::settings::{Entry, File, SERVER, foreign_server, is_our_server, split_mark};

const HOOKS: &str = "hooks";
const SERVERS: &str = "mcpServers";
/// Claude Code lists what is allowed, and Gemini CLI trusts a server.
const PERMISSIONS: &str = "permissions";
const ALLOW: &str = "allow";
const TRUST: &str = "trust";
const VERSION: &str = "version";

/// Whether the agent's hook file states its format.
fn has_version(agent: Agent) -> bool {
    matches!(agent, Agent::Cursor | Agent::Copilot)
}

/// As strictly as the agent reads it: entries in a file that it rejects would do nothing.
fn parse(agent: Agent, text: &str) -> Result<(CstRootNode, CstObject), String> {
    let options = ParseOptions {
        allow_comments: matches!(agent, Agent::Gemini | Agent::Cursor),
        allow_loose_object_property_names: false,
        allow_trailing_commas: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    };
    let text = if text.trim().is_empty() { "{}\n" } else { text };
    // The editable tree takes comments whatever the options say, so the plain parser goes first.
    let root = parse_to_value(text, &options).and_then(|_| CstRootNode::parse(text, &options));
    let root = root.map_err(|error| format!("it is not valid JSON: {error}"))?;
    let top = root.object_value_or_create().ok_or("it does not hold a JSON object")?;
    Ok((root, top))
}

pub fn value(agent: Agent, text: &str) -> Option<Value> {
    parse(agent, split_mark(text).1).ok()?.0.to_serde_value()
}

/// Readers disagree on which of two equal keys counts.
fn property(object: &CstObject, name: &str) -> Result<Option<CstObjectProp>, String> {
    let mut named = object.properties().into_iter().filter(|key| key.decoded_name().as_deref() == Some(name));
    match (named.next(), named.next()) {
        (_, Some(_)) => Err(format!("it has the key \"{name}\" twice")),
        (only, None) => Ok(only),
    }
}

/// The section and the key in it under which an entry stands.
fn place(agent: Agent, entry: Entry) -> (&'static str, &'static str) {
    match entry {
        Entry::Hook(hook) => (HOOKS, agent.event(hook)),
        Entry::Permission if agent == Agent::Claude => (PERMISSIONS, ALLOW),
        Entry::Server | Entry::Permission => (SERVERS, SERVER),
    }
}

/// The entry's section and key, as far as they exist.
fn locate(
    file: &File,
    top: &CstObject,
    entry: Entry,
) -> Result<Option<(CstObjectProp, CstObjectProp)>, String> {
    let (section, key) = place(file.agent, entry);
    let Some(outer) = property(top, section)? else { return Ok(None) };
    let object = outer.object_value().ok_or(format!("its \"{section}\" is not an object"))?;
    let Some(inner) = property(&object, key)? else { return Ok(None) };
    match section {
        SERVERS if !runs_server(&inner) => Err(foreign_server()),
        HOOKS | PERMISSIONS if inner.array_value().is_none() => {
            Err(format!("its \"{section}\".\"{key}\" is not an array"))
        }
        _ => Ok(Some((outer, inner))),
    }
}

fn field(object: Option<CstObject>, name: &str) -> Value {
    object.and_then(|object| object.get(name)?.value()?.to_serde_value()).unwrap_or_default()
}

fn runs_server(server: &CstObjectProp) -> bool {
    let server = server.value().and_then(|server| server.to_serde_value()).unwrap_or_default();
    is_our_server(server["args"].as_array().into_iter().flatten().filter_map(Value::as_str))
}

/// What is ours in a list of hooks or permissions, each with the group around it if there is one.
fn elements(agent: Agent, list: &CstObjectProp) -> Vec<(CstNode, Option<CstObject>)> {
    let mut found = Vec::new();
    for element in list.array_value().iter().flat_map(|list| list.elements()) {
        match element.as_object().and_then(|group| group.array_value(HOOKS)) {
            Some(inner) => found.extend(inner.elements().into_iter().map(|one| (one, element.as_object()))),
            None => found.push((element, None)),
        }
    }
    let marker = agent.marker();
    let is_ours = |element: Value| {
        let command = element["command"].as_str().or(element["bash"].as_str());
        element == OUR_TOOLS || command.is_some_and(|command| command.contains(&marker))
    };
    found.retain(|(handler, _)| handler.to_serde_value().is_some_and(is_ours));
    found
}

fn holds(agent: Agent, entry: Entry, key: &CstObjectProp) -> bool {
    match entry {
        Entry::Server => true,
        Entry::Permission if agent == Agent::Claude => !elements(agent, key).is_empty(),
        Entry::Permission => field(key.object_value(), TRUST) == true,
        Entry::Hook(hook) => elements(agent, key).into_iter().any(|(handler, group)| {
            agent.serves(hook, field(group.or(handler.as_object()), "matcher").as_str().unwrap_or_default())
        }),
    }
}

pub fn missing(file: &File, text: &str) -> Result<Vec<Entry>, String> {
    let (_root, top) = parse(file.agent, text)?;
    let mut missing = Vec::new();
    for &entry in &file.entries {
        if !locate(file, &top, entry)?.is_some_and(|(_, key)| holds(file.agent, entry, &key)) {
            missing.push(entry);
        }
    }
    Ok(missing)
}

pub fn add(file: &File, entries: &[Entry], text: &str) -> Result<String, String> {
    let (agent, (root, top)) = (file.agent, parse(file.agent, text)?);
    for &entry in entries {
        if has_version(agent) && entry != Entry::Server && top.get(VERSION).is_none() {
            top.append(VERSION, 1u32.into());
        }
        let (section, key) = place(agent, entry);
        let section = top.object_value_or_set(section);
        match entry {
            Entry::Server => drop(section.append(key, input(agent.server()))),
            Entry::Permission if agent == Agent::Claude => {
                drop(section.array_value_or_set(key).append(OUR_TOOLS.into()))
            }
            Entry::Permission => match section.object_value_or_set(key).get(TRUST) {
                Some(trust) => trust.set_value(true.into()),
                None => drop(section.object_value_or_set(key).append(TRUST, true.into())),
            },
            Entry::Hook(hook) => {
                let list = section.array_value_or_set(key);
                list.ensure_multiline();
                list.append(input(agent.hook(hook)));
            }
        }
    }
    Ok(root.to_string())
}

/// Returns `text` with today's commands in place of an earlier release's, or `None` if it has none of those.
pub fn renew(file: &File, text: &str) -> Result<Option<String>, String> {
    let (root, top) = parse(file.agent, text)?;
    let mut is_renewed = false;
    for &entry in &file.entries {
        let Entry::Hook(hook) = entry else { continue };
        let Some(outdated) = file.agent.outdated_command(hook) else { continue };
        let Some((_, list)) = locate(file, &top, entry)? else { continue };
        for (handler, _) in elements(file.agent, &list) {
            if field(handler.as_object(), "command") == outdated
                && let Some(command) = handler.as_object().and_then(|handler| handler.get("command"))
            {
                command.set_value(file.agent.command(hook).into());
                is_renewed = true;
            }
        }
    }
    Ok(is_renewed.then(|| root.to_string()))
}

/// What our entries leave empty goes with them, unless it holds a comment.
pub fn remove(file: &File, text: &str) -> Result<String, String> {
    let (root, top) = parse(file.agent, text)?;
    for &entry in &file.entries {
        let Some((section, key)) = locate(file, &top, entry)? else { continue };
        let ours = elements(file.agent, &key);
        let had_handlers = !ours.is_empty();
        for (handler, group) in ours {
            handler.remove();
            if let Some(group) = group.filter(|group| group.get(HOOKS).is_some_and(|list| is_empty(&list))) {
                group.remove();
            }
        }
        if entry == Entry::Server || had_handlers && is_empty(&key) {
            key.remove();
            if is_empty(&section) {
                section.remove();
            }
        }
    }
    let rest = root.to_string();
    let bare: String = rest.split_whitespace().collect();
    let is_bare = bare == "{}" || has_version(file.agent) && bare == format!("{{\"{VERSION}\":1}}");
    Ok(if is_bare { String::new() } else { rest })
}

fn is_empty(property: &CstObjectProp) -> bool {
    let is_filler = |node: &CstNode| node.is_token() || node.is_whitespace() || node.is_newline();
    property.value().is_some_and(|value| value.children().iter().all(is_filler))
}

fn input(value: Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(truth) => truth.into(),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => text.into(),
        Value::Array(items) => CstInputValue::Array(items.into_iter().map(input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.into_iter().map(|(key, value)| (key, input(value))).collect())
        }
    }
}
