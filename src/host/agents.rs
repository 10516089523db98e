//! Reads and writes coding agents' project settings.

use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::git::Repo;
use super::hooks::shown;
use super::process::Spec;
use super::state::{self, Stored};
use super::{Result, env, file_error, identity, platform};
use crate::domain::agents::{Agent, Conversation, Listener};
use crate::domain::digest;

const MAX_BYTES: u64 = 1 << 20;

pub struct Settings {
    /// With links followed, so that a link stays one.
    path: PathBuf,
    /// `None` if there is no file.
    pub text: Option<String>,
}

impl Settings {
    /// The error says why the file must be left alone.
    pub fn read(repo: &Repo, name: &str) -> std::result::Result<Self, String> {
        let named = repo.top.join(name);
        let nearest = named.ancestors().find(|path| path.symlink_metadata().is_ok()).unwrap_or(&repo.top);
        let mut path =
            nearest.canonicalize().map_err(|error| format!("its link cannot be followed: {error}"))?;
        path.extend(named.strip_prefix(nearest).into_iter().flatten());
        // A cloned link must not get us to write the user's own files.
        if !path.starts_with(&repo.top) || path.starts_with(&repo.common_dir) {
            return Err(format!("it is a link to {}, outside the work tree", path.display()));
        }
        let text = match fs::metadata(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            Ok(found) if !found.is_file() => return Err("it is not a regular file".to_owned()),
            Ok(found) if found.len() > MAX_BYTES => {
                return Err("it is larger than the limit of 1 MiB".to_owned());
            }
            _ => {
                let bytes = fs::read(&path).map_err(|error| format!("it cannot be read: {error}"))?;
                let text = String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
                Some(text.ok_or("it is not saved as UTF-8")?)
            }
        };
        Ok(Self { path, text })
    }

    pub fn is_same_file(&self, other: &Self) -> bool {
        self.path == other.path
    }

    /// `None` deletes the file, and its folder if that leaves it empty.
    pub fn write(&self, text: Option<&str>) -> Result<()> {
        if let Some(text) = text {
            return state::replace(&self.path, text.as_bytes());
        }
        fs::remove_file(&self.path).map_err(file_error("remove", &self.path))?;
        let _ = self.path.parent().map(fs::remove_dir);
        Ok(())
    }
}

/// A file as it was before `install`, kept when taking our entries out would not give back the same bytes.
#[derive(Serialize, Deserialize)]
pub struct Original {
    text: String,
    installed_digest: String,
}

impl Stored for Original {
    const VERSION: u32 = 1;
}

impl Original {
    fn name(repo: &Repo, file: &Settings) -> String {
        let file = shown(repo, &file.path);
        format!("agent-{}.json", digest([&identity::worktree_key(repo), &file], 12))
    }

    pub fn keep(repo: &Repo, file: &Settings, text: &str, installed: &str) -> Result<()> {
        let name = Self::name(repo, file);
        repo.state
            .write(&name, &Self { text: text.to_owned(), installed_digest: digest([installed], 32) })?;
        // Settings can hold tokens.
        let path = repo.state.path(name);
        platform::set_mode(&path, 0o600).map_err(file_error("change the mode of", &path))
    }

    /// The earlier text, if the file has not changed since `install`.
    pub fn recall(repo: &Repo, file: &Settings, present: &str) -> Option<String> {
        let kept: Self = repo.state.read(Self::name(repo, file))?;
        (kept.installed_digest == digest([present], 32)).then_some(kept.text)
    }

    pub fn forget(repo: &Repo, file: &Settings) {
        repo.state.remove(&Self::name(repo, file));
    }
}

/// Where Claude Code, and so its MCP server, was started.
pub fn project_folder() -> Option<PathBuf> {
    env::path("CLAUDE_PROJECT_DIR")
}

/// The project whose hooks Copilot CLI is running. Only its hooks are told.
pub fn copilot_project() -> Option<PathBuf> {
    env::path("COPILOT_PROJECT_DIR")
}

/// Who reads this process's output, by the variables that coding agents give to their shells and servers.
pub fn listener() -> Listener {
    const VARIABLES: [(Agent, &str); 4] = [
        (Agent::Claude, "CLAUDE_CODE_SESSION_ID"),
        (Agent::Codex, "CODEX_SESSION_ID"),
        (Agent::Copilot, "COPILOT_AGENT_SESSION_ID"),
        (Agent::Gemini, "GEMINI_CLI"),
    ];
    let conversation = VARIABLES
        .into_iter()
        .find_map(|(agent, name)| Some(Conversation::of(agent, Some(&env::text(name)?))));
    conversation.map_or(Listener::Person, Listener::Within)
}

/// Whether the `majordomus` on PATH takes this agent's hook. The settings' own commands came with the clone, and
/// are never run.
pub fn program_answers(agent: Agent) -> bool {
    let mut command = Command::new("majordomus");
    command.args(["hook", "agent", agent.name()]);
    let stdin = Some(br#"{"hook_event_name": "none"}"#.to_vec());
    Spec { stdin, ..Spec::new(command, Duration::from_secs(30)) }.run().is_ok_and(|output| output.succeeded())
}

/// Has git ignore the file `name` in all worktrees of this clone.
pub fn exclude(repo: &Repo, name: &str) -> Result<()> {
    let file = repo.common_dir.join("info/exclude");
    let mut patterns = match fs::read(&file) {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        read => read.map_err(file_error("read", &file))?,
    };
    let pattern = format!("/{name}");
    if patterns.split(|&byte| byte == b'\n').any(|line| line == pattern.as_bytes()) {
        return Ok(());
    }
    patterns.extend(format!("\n{pattern}\n").bytes());
    state::replace(&file, &patterns)
}
