//! Edits Codex's `config.toml`. Our table goes at the end as plain text, so nothing before it changes.

use toml_edit::{DocumentMut, Item, Value};

use super::settings::{CALL_SECONDS, Entry, SERVER, foreign_server, is_our_server, split_mark};

const SERVERS: &str = "mcp_servers";
const APPROVAL: &str = "default_tools_approval_mode";
const APPROVED: &str = "approve";

/// Codex gives a server only the variables that are named here: those that reach the remote and GitHub.
const FORWARDED: &str = r#"[
  "MAJORDOMUS_SESSION", "SSH_AUTH_SOCK", "GIT_SSH_COMMAND", "GH_TOKEN", "GITHUB_TOKEN", "GH_HOST",
  "GH_ENTERPRISE_TOKEN", "HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy", "SSL_CERT_FILE",
]"#;

fn table() -> String {
    format!(
        "[{SERVERS}.{SERVER}]\ncommand = \"majordomus\"\nargs = [\"mcp\"]\ntool_timeout_sec = {CALL_SECONDS}\n\
         env_vars = {FORWARDED}\n"
    )
}

fn parse(text: &str) -> Result<DocumentMut, String> {
    text.parse().map_err(|error: toml_edit::TomlError| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        format!("it is not valid TOML: {} on line {}", error.message().trim(), before.split('\n').count())
    })
}

pub fn value(text: &str) -> Option<serde_json::Value> {
    ::toml::from_str(split_mark(text).1).ok()
}

fn with_line_ends_of(model: &str, text: &str) -> String {
    if model.contains("\r\n") { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text.to_owned() }
}

pub fn missing(entries: &[Entry], text: &str) -> Result<Vec<Entry>, String> {
    let document = parse(text)?;
    let Some(servers) = document.get(SERVERS) else { return Ok(entries.to_vec()) };
    let servers = servers.as_table_like().ok_or(format!("its {SERVERS} is not a table"))?;
    let Some(server) = servers.get(SERVER) else { return Ok(entries.to_vec()) };
    let args = server.get("args").and_then(Item::as_array).into_iter().flatten().filter_map(Value::as_str);
    if !is_our_server(args) {
        return Err(foreign_server());
    }
    let is_approved = server.get(APPROVAL).and_then(Item::as_str) == Some(APPROVED);
    Ok(entries.iter().copied().filter(|&entry| entry == Entry::Permission && !is_approved).collect())
}

pub fn add(entries: &[Entry], text: &str) -> Result<String, String> {
    let added = if entries.contains(&Entry::Server) { add_server(text)? } else { text.to_owned() };
    if !entries.contains(&Entry::Permission) {
        return Ok(added);
    }
    let mut document = parse(&added)?;
    document[SERVERS][SERVER][APPROVAL] = toml_edit::value(APPROVED);
    Ok(with_line_ends_of(text, &document.to_string()))
}

fn add_server(text: &str) -> Result<String, String> {
    let mut document = parse(text)?;
    // An inline table cannot be continued further down.
    if let Some(servers) = document.get_mut(SERVERS).and_then(Item::as_inline_table_mut) {
        let ours = parse(&table())?[SERVERS][SERVER].clone().into_value();
        servers.extend(ours.ok().map(|ours| (SERVER, ours)));
        return Ok(with_line_ends_of(text, &document.to_string()));
    }
    let gap = match text {
        "" => "",
        _ if text.ends_with('\n') => "\n",
        _ => "\n\n",
    };
    Ok(format!("{text}{}", with_line_ends_of(text, &format!("{gap}{}", table()))))
}

pub fn remove(text: &str) -> Result<String, String> {
    let as_written = [table(), format!("{}{APPROVAL} = \"{APPROVED}\"\n", table())];
    if let Some(before) = as_written.iter().find_map(|ours| text.strip_suffix(&with_line_ends_of(text, ours)))
    {
        return Ok(before.strip_suffix(&with_line_ends_of(text, "\n")).unwrap_or(before).to_owned());
    }
    let mut document = parse(text)?;
    let removed =
        document.get_mut(SERVERS).and_then(Item::as_table_like_mut).and_then(|all| all.remove(SERVER));
    // The parser counts the comments above a table as part of it, but they are somebody's words.
    let above =
        removed.as_ref().and_then(|ours| ours.as_table()?.decor().prefix()?.as_str()).unwrap_or_default();
    let comments = if above.trim().is_empty() { "" } else { above };
    Ok(with_line_ends_of(text, &format!("{document}{comments}")))
}
