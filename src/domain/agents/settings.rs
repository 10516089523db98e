//! Our entries in each agent's project settings. The files are shared, so no entry names a path, and none
//! stops a colleague who lacks the program.

use serde_json::{Value, json};

use super::{Agent, Hook, json, toml};
use crate::domain::text;

pub(super) const SERVER: &str = "majordomus";
/// A little more than the default of `gate.timeout`, which `finish` may need.
pub(super) const CALL_SECONDS: u32 = 1860;
const START_SECONDS: u32 = 30;
const OTHER_SECONDS: u32 = 10;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Entry {
    Hook(Hook),
    Server,
    /// Lets the agent call our tools with nobody there to ask.
    Permission,
}

impl Entry {
    /// Without it the agent is not briefed, checked or served at all. The other hooks add to that.
    pub fn is_essential(self) -> bool {
        matches!(self, Self::Hook(Hook::Start | Hook::Edit) | Self::Server)
    }

    pub fn describe(entries: &[Self]) -> String {
        let (mut hooks, mut parts) = (Vec::new(), Vec::new());
        for entry in entries {
            match entry {
                Self::Hook(hook) => hooks.push(hook.name()),
                Self::Server => parts.push("the MCP server".to_owned()),
                Self::Permission => parts.push("the permission for its tools".to_owned()),
            }
        }
        if !hooks.is_empty() {
            let noun = if hooks.len() == 1 { "hook" } else { "hooks" };
            parts.insert(0, format!("the {} {noun}", text::list(hooks, usize::MAX)));
        }
        parts.join("; ")
    }
}

#[derive(Debug, Clone)]
pub struct File {
    pub agent: Agent,
    /// From the top of the work tree.
    pub name: &'static str,
    pub entries: Vec<Entry>,
}

impl Agent {
    /// The files for the hooks and for the server.
    fn file_names(self) -> [&'static str; 2] {
        match self {
            Self::Claude => [".claude/settings.json", ".mcp.json"],
            Self::Codex => [".codex/hooks.json", ".codex/config.toml"],
            Self::Gemini => [".gemini/settings.json"; 2],
            Self::Cursor => [".cursor/hooks.json", ".cursor/mcp.json"],
            Self::Copilot => [".github/hooks/majordomus.json", ".mcp.json"],
        }
    }

    /// The other agent that starts the server from the same entry.
    pub fn shares_server_with(self) -> Option<Self> {
        match self {
            Self::Claude => Some(Self::Copilot),
            Self::Copilot => Some(Self::Claude),
            Self::Codex | Self::Gemini | Self::Cursor => None,
        }
    }

    /// A file of servers that the agent reads only while its usual one does not exist.
    pub fn second_server_file(self) -> Option<File> {
        (self == Self::Copilot).then(|| File {
            agent: self,
            name: ".github/mcp.json",
            entries: vec![Entry::Server],
        })
    }

    /// The file that holds the permission, if we know of one for this agent.
    pub fn permission(self) -> Option<File> {
        let name = match (self, self.file_names()) {
            (Self::Claude, [hooks, _]) => hooks,
            (Self::Codex | Self::Gemini, [_, server]) => server,
            (Self::Cursor | Self::Copilot, _) => return None,
        };
        Some(File { agent: self, name, entries: vec![Entry::Permission] })
    }

    pub fn files(self) -> Vec<File> {
        let [for_hooks, for_server] = self.file_names();
        let file = |name, entries| File { agent: self, name, entries };
        let hooks = self.hooks().iter().map(|&(hook, _)| Entry::Hook(hook));
        if for_hooks == for_server {
            return vec![file(for_hooks, hooks.chain([Entry::Server]).collect())];
        }
        vec![file(for_hooks, hooks.collect()), file(for_server, vec![Entry::Server])]
    }

    /// Project files in which a setting can turn our entries off, the one that wins first.
    pub fn switch_files(self) -> &'static [&'static str] {
        match self {
            Self::Claude => &[".claude/settings.local.json", ".claude/settings.json"],
            Self::Gemini => &[".gemini/settings.json"],
            Self::Codex => &[".codex/config.toml"],
            Self::Copilot => &[".github/copilot/settings.local.json", ".github/copilot/settings.json"],
            Self::Cursor => &[],
        }
    }

    /// The settings that turn our entries off, each with its file. `files` holds names and texts.
    pub fn switched_off<'a>(self, files: &[(&'a str, String)]) -> Vec<(&'a str, String)> {
        let switches = match self {
            Self::Claude => {
                vec![("/disableAllHooks", json!(true)), ("/disabledMcpjsonServers", json!(SERVER))]
            }
            Self::Codex => vec![("/mcp_servers/majordomus/enabled", json!(false))],
            Self::Gemini => vec![("/hooksConfig/enabled", json!(false)), ("/mcp/excluded", json!(SERVER))],
            Self::Copilot => vec![("/disableAllHooks", json!(true))],
            Self::Cursor => Vec::new(),
        };
        let parse =
            |text: &str| if self == Self::Codex { toml::value(text) } else { json::value(self, text) };
        let thrown = switches.into_iter().filter_map(|(pointer, off)| {
            let setting = |text: &str| parse(text)?.pointer(pointer).cloned();
            let (file, value) = files.iter().find_map(|(file, text)| Some((*file, setting(text)?)))?;
            let is_off = value == off || value.as_array().is_some_and(|names| names.contains(&off));
            is_off.then(|| (file, pointer[1..].replace('/', ".")))
        });
        thrown.collect()
    }

    /// The words by which a hook's command is known as ours, however a person has wrapped it.
    pub(super) fn marker(self) -> String {
        format!("hook agent {}", self.name())
    }

    /// The shell command of a hook. It never exits with 2, which would block, and which a release without this agent gives.
    pub(super) fn command(self, hook: Hook) -> String {
        const MISSING: &str =
            "majordomus cannot be run from PATH, so this session has no briefing and no edit check";
        let call = format!("majordomus {} 2>/dev/null", self.marker());
        match (self, hook) {
            (Self::Copilot, Hook::Start) => {
                format!("{call} || echo '{}'", json!({ "additionalContext": MISSING }))
            }
            (_, Hook::Start) => format!("{call} || echo '{MISSING}'"),
            // Cursor may take success without a verdict for a denial, and "allow" for the user's consent. After an exit
            // code of 1 it goes on as if there were no hook, and grep gives that code when we have nothing to say.
            (Self::Cursor, Hook::Edit) => format!("{call} | grep ."),
            _ => format!("{call} || true"),
        }
    }

    /// The command that an earlier release wrote for a hook, if today's is another.
    pub(super) fn outdated_command(self, hook: Hook) -> Option<&'static str> {
        (self == Self::Cursor && hook == Hook::Edit)
            .then_some("majordomus hook agent cursor 2>/dev/null || true")
    }

    /// The element to add to the event's list.
    pub(super) fn hook(self, hook: Hook) -> Value {
        let seconds =
            if matches!(hook, Hook::Start | Hook::Subagent) { START_SECONDS } else { OTHER_SECONDS };
        let matcher = self.matcher(hook);
        let command = self.command(hook);
        let timeout = if self == Self::Gemini { seconds * 1000 } else { seconds };
        let mut element = match self {
            Self::Cursor => json!({ "matcher": matcher, "command": command, "timeout": timeout }),
            Self::Copilot => {
                json!({ "type": "command", "matcher": matcher, "bash": command, "timeoutSec": timeout })
            }
            _ => {
                json!({ "matcher": matcher, "hooks": [{ "type": "command", "command": command, "timeout": timeout }] })
            }
        };
        element.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
        element
    }

    pub(super) fn server(self) -> Value {
        let mut server = json!({ "command": "majordomus", "args": ["mcp"] });
        if self == Self::Gemini {
            // It withholds variables whose names look secret, and without this one ssh cannot reach the remote.
            server["env"] = json!({ "SSH_AUTH_SOCK": "$SSH_AUTH_SOCK" });
            server["timeout"] = json!(CALL_SECONDS * 1000);
        }
        server
    }
}

/// Each edit keeps every other byte's meaning and place. An error says why the text must be left alone.
impl File {
    /// With the permission too, if it belongs in this file.
    pub fn permitting(mut self) -> Self {
        let permission = self.agent.permission().filter(|file| file.name == self.name);
        self.entries.extend(permission.into_iter().flat_map(|file| file.entries));
        self
    }

    /// Returns the same entries in the agent's untracked settings, if it has such a counterpart of this file.
    pub fn untracked(self) -> Option<Self> {
        (self.name == ".claude/settings.json").then_some(Self { name: ".claude/settings.local.json", ..self })
    }

    pub fn missing(&self, text: &str) -> Result<Vec<Entry>, String> {
        let (_, text) = split_mark(text);
        if self.is_toml() { toml::missing(&self.entries, text) } else { json::missing(self, text) }
    }

    pub fn add(&self, text: &str) -> Result<String, String> {
        let (mark, rest) = split_mark(text);
        let renewed = self.renewed(rest)?;
        let rest = renewed.as_deref().unwrap_or(rest);
        Ok(match &self.missing(rest)?[..] {
            [] => format!("{mark}{rest}"),
            entries if self.is_toml() => format!("{mark}{}", toml::add(entries, rest)?),
            entries => format!("{mark}{}", json::add(self, entries, rest)?),
        })
    }

    /// Whether `add` would replace a command that an earlier release wrote.
    pub fn is_outdated(&self, text: &str) -> bool {
        matches!(self.renewed(split_mark(text).1), Ok(Some(_)))
    }

    fn renewed(&self, text: &str) -> Result<Option<String>, String> {
        if self.is_toml() { Ok(None) } else { json::renew(self, text) }
    }

    /// Empty if nothing else is left.
    pub fn remove(&self, text: &str) -> Result<String, String> {
        let (mark, rest) = split_mark(text);
        if self.missing(rest)? == self.entries {
            return Ok(text.to_owned());
        }
        let rest = if self.is_toml() { toml::remove(rest)? } else { json::remove(self, rest)? };
        Ok(if rest.trim().is_empty() { String::new() } else { format!("{mark}{rest}") })
    }

    fn is_toml(&self) -> bool {
        self.name.ends_with(".toml")
    }
}

/// Splits off the byte order mark.
pub(super) fn split_mark(text: &str) -> (&str, &str) {
    text.split_at(text.len() - text.trim_start_matches('\u{feff}').len())
}

pub(super) fn foreign_server() -> String {
    format!("it has a server named {SERVER} that does not run `majordomus mcp`")
}

/// A person may have changed the command or added flags, but the verb stays.
pub(super) fn is_our_server<'a>(args: impl Iterator<Item = &'a str>) -> bool {
    args.flat_map(str::split_whitespace).any(|word| word == "mcp")
}
