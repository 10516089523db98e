//! Coding agents: what each sends to a hook and expects back, and where it keeps its project settings.

mod hook;
mod json;
mod listener;
pub mod protocol;
pub mod settings;
#[cfg(test)]
mod tests;
mod toml;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use hook::Hook;
pub use listener::{Conversation, Listener};

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Agent {
    Claude,
    Codex,
    Gemini,
    Cursor,
    Copilot,
}

impl Agent {
    pub const ALL: [Self; 5] = [Self::Claude, Self::Codex, Self::Gemini, Self::Cursor, Self::Copilot];

    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
            Self::Cursor => "cursor",
            Self::Copilot => "copilot",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Claude => "Claude Code",
            Self::Codex => "Codex",
            Self::Gemini => "Gemini CLI",
            Self::Cursor => "Cursor",
            Self::Copilot => "Copilot CLI",
        }
    }

    /// What a person still has to do in the agent, which no project file may do for them.
    pub fn consent(self) -> &'static str {
        match self {
            Self::Claude => "restart Claude Code, and approve the majordomus server when it asks",
            Self::Codex => "restart Codex, trust the project, and approve the hooks in /hooks",
            Self::Gemini => "restart Gemini CLI, and trust the folder",
            Self::Copilot => "restart Copilot CLI, and trust the folder",
            Self::Cursor => {
                "trust the workspace in Cursor, and turn the majordomus server on in its settings"
            }
        }
    }

    /// Whether the agent's shell hides git's hook files from the commands that it runs.
    pub fn hides_hook_files(self) -> bool {
        self == Self::Gemini
    }

    /// The agent that gives this name to an MCP server, if it reads hooks only from the folder that it starts in.
    pub fn bound_to_its_folder(client: &str) -> Option<Self> {
        match client {
            "claude-code" => Some(Self::Claude),
            "gemini-cli-mcp-client" => Some(Self::Gemini),
            _ => None,
        }
    }

    /// The tools that change files.
    fn edit_tools(self) -> &'static [&'static str] {
        match self {
            Self::Claude => &["Edit", "Write", "MultiEdit", "NotebookEdit"],
            Self::Codex => &["apply_patch"],
            Self::Gemini => &["write_file", "replace"],
            Self::Cursor => &["Write", "Delete"],
            // It gives its tools Claude Code's names, and `apply_patch` is an `Edit`.
            Self::Copilot => &["Edit", "Write"],
        }
    }
}
