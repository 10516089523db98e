//! What an agent writes to a hook's stdin, and what it reads from the hook's stdout.

use std::path::PathBuf;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::hook::SHELL_TOOL;
use super::{Agent, Conversation, Hook, Listener};

#[derive(Debug, PartialEq)]
pub struct Event {
    pub hook: Hook,
    /// Where the agent stands, if it says so.
    pub cwd: Option<PathBuf>,
    pub listener: Listener,
    pub occasion: Occasion,
}

#[derive(Debug, PartialEq)]
pub enum Occasion {
    Start,
    /// The files that a tool is about to change, as it names them.
    Edit(Vec<PathBuf>),
    Call {
        /// The arguments of one of our tools, if the hook can change them.
        arguments: Option<Map<String, Value>>,
        /// The words that may be the intent of a `start`.
        intents: Vec<String>,
    },
    /// The model is about to be asked again, and can be told something.
    Pause {
        /// Files that it has just changed, if it could hear no warning before.
        edited: Vec<PathBuf>,
    },
    Stop,
}

/// There is no "allow": it would skip the question that the agent owes its user.
#[derive(Debug, PartialEq)]
pub enum Reply {
    /// Text for the model.
    Context(String),
    Denial(String),
    /// The call goes ahead with these instead.
    Arguments(Map<String, Value>),
    /// The agent reads this before it may stop.
    Hold(String),
}

/// A file's new content and a tool's result, however large or odd, are skipped.
#[derive(Deserialize)]
struct Input {
    hook_event_name: Option<String>,
    session_id: Option<String>,
    cwd: Option<PathBuf>,
    workspace_roots: Option<Vec<PathBuf>>,
    #[serde(alias = "agentId")]
    agent_id: Option<String>,
    /// Copilot CLI gives a sub-agent a session of its own, and names the parent's here.
    #[serde(alias = "parentAgentId")]
    parent_agent_id: Option<String>,
    tool_name: Option<String>,
    stop_hook_active: Option<bool>,
}

#[derive(Default, Deserialize)]
struct ToolInput {
    file_path: Option<PathBuf>,
    notebook_path: Option<PathBuf>,
    path: Option<PathBuf>,
    command: Option<Value>,
}

/// Read apart from the rest, since only the tool's name says what shape it has.
fn tool_input<T: DeserializeOwned + Default>(input: &[u8]) -> Result<T, serde_json::Error> {
    #[derive(Deserialize)]
    struct Call<T> {
        tool_input: Option<T>,
    }
    Ok(serde_json::from_slice::<Call<T>>(input)?.tool_input.unwrap_or_default())
}

/// Whether a hook's input has a field that Copilot CLI sends and Claude Code does not.
pub fn may_be_copilots(bytes: &[u8]) -> bool {
    #[derive(Deserialize)]
    struct Stamped {
        timestamp: Option<serde::de::IgnoredAny>,
    }
    serde_json::from_slice::<Stamped>(bytes).is_ok_and(|input| input.timestamp.is_some())
}

/// The files that an edit tool changes. Copilot CLI's `apply_patch` has the patch as its whole input.
fn edited_files(input: &[u8]) -> Result<Vec<PathBuf>, serde_json::Error> {
    match tool_input::<ToolInput>(input) {
        Ok(fields) => Ok(fields.files()),
        Err(error) => {
            let patch: String = tool_input(input).map_err(|_| error)?;
            Ok(patched_files(&patch).collect())
        }
    }
}

impl Agent {
    /// `None` for an event or a tool that is none of our business.
    pub fn read(self, bytes: &[u8]) -> Result<Option<Event>, serde_json::Error> {
        let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes);
        let input: Input = serde_json::from_slice(bytes)?;
        let event_name = match input.hook_event_name {
            Some(name) => name,
            // Copilot CLI leaves it out for this one event.
            None if self == Self::Copilot && input.agent_id.is_some() => {
                self.event(Hook::Subagent).to_owned()
            }
            None => return Err(serde::de::Error::missing_field("hook_event_name")),
        };
        let tool = input.tool_name.unwrap_or_default();
        let is_edit = self.edit_tools().contains(&tool.as_str());
        let our_tool = tool.strip_prefix(self.tool_prefix());
        let subagent = input.agent_id.filter(|id| !id.is_empty());
        let applies = |hook| match hook {
            Hook::Edit => is_edit,
            Hook::Call => our_tool.is_some() || tool == SHELL_TOOL && subagent.is_some(),
            // An agent that was held once is let go. A sub-agent leaves the asks to its parent.
            Hook::Stop => input.stop_hook_active != Some(true) && subagent.is_none(),
            _ => true,
        };
        let found = self.hooks().iter().find(|(hook, event)| *event == event_name && applies(*hook));
        let Some(&(hook, _)) = found else { return Ok(None) };
        let files = || edited_files(bytes);
        let occasion = match hook {
            Hook::Start | Hook::Subagent => Occasion::Start,
            Hook::Edit => Occasion::Edit(files()?),
            Hook::Call => {
                let given: Map<String, Value> = tool_input(bytes)?;
                let text = |name| given.get(name).and_then(Value::as_str);
                let intents = match our_tool {
                    Some("start") => text("intent").map(str::to_owned).into_iter().collect(),
                    Some(_) => Vec::new(),
                    None => words_after_start(text("command").unwrap_or_default()),
                };
                Occasion::Call {
                    arguments: (self == Self::Claude && our_tool.is_some()).then_some(given),
                    intents,
                }
            }
            Hook::AfterTool if is_edit && self == Self::Gemini => Occasion::Pause { edited: files()? },
            Hook::Prompt | Hook::AfterTool | Hook::AfterFailure => Occasion::Pause { edited: Vec::new() },
            Hook::Stop => Occasion::Stop,
        };
        let root = input.workspace_roots.into_iter().flatten().next();
        let cwd = input.cwd.filter(|cwd| !cwd.as_os_str().is_empty()).or(root);
        let conversation = Conversation::of(self, input.parent_agent_id.or(input.session_id).as_deref());
        let listener = match subagent {
            Some(id) => Listener::Subagent(conversation, id),
            None => Listener::Agent(conversation),
        };
        Ok(Some(Event { hook, cwd, listener, occasion }))
    }

    /// `None` where the agent has no way to hear it without a verdict.
    pub fn answer(self, hook: Hook, reply: Reply) -> Option<Value> {
        let event = self.event(hook);
        let output =
            |key: &str, value: Value| json!({ "hookSpecificOutput": { "hookEventName": event, key: value } });
        Some(match (self, reply) {
            (Self::Cursor, Reply::Context(_)) if hook == Hook::Edit => return None,
            (Self::Cursor, Reply::Context(text)) => json!({ "additional_context": text }),
            // Only its user sees this. The model is told after the edit.
            (Self::Gemini, Reply::Context(text)) if hook == Hook::Edit => json!({ "systemMessage": text }),
            // It reads Claude Code's form only before a tool call.
            (Self::Copilot, Reply::Context(text)) if hook != Hook::Edit => {
                json!({ "additionalContext": text })
            }
            (_, Reply::Context(text)) => output("additionalContext", text.into()),
            (Self::Claude | Self::Codex | Self::Copilot, Reply::Denial(text)) => {
                json!({ "hookSpecificOutput": {
                "hookEventName": event,
                "permissionDecision": "deny",
                "permissionDecisionReason": text,
            } })
            }
            (Self::Gemini, Reply::Denial(text)) => json!({ "decision": "deny", "reason": text }),
            (Self::Cursor, Reply::Denial(text)) => {
                json!({ "permission": "deny", "user_message": text, "agent_message": text })
            }
            (_, Reply::Arguments(arguments)) => output("updatedInput", arguments.into()),
            (_, Reply::Hold(text)) => json!({ "decision": "block", "reason": text }),
        })
    }
}

/// What follows `majordomus … start` in a shell command. A word that is no intent does no harm.
fn words_after_start(command: &str) -> Vec<String> {
    const ENOUGH: usize = 50;
    let words = shlex::Shlex::new(command).skip_while(|word| !word.ends_with("majordomus"));
    let after = words.skip_while(|word| word != "start").skip(1).take(ENOUGH);
    after.flat_map(|word| [word.trim_end_matches([';', ')']).to_owned(), word]).collect()
}

impl ToolInput {
    fn files(self) -> Vec<PathBuf> {
        let patches = match &self.command {
            Some(Value::Array(words)) => &words[..],
            other => other.as_slice(),
        };
        let patched = patches.iter().filter_map(Value::as_str).flat_map(patched_files);
        let named = [self.file_path, self.notebook_path, self.path].into_iter().flatten();
        named.chain(patched).filter(|file| !file.as_os_str().is_empty()).collect()
    }
}

/// A line of content starts with a space, a plus or a minus, so it is never taken for a header.
fn patched_files(patch: &str) -> impl Iterator<Item = PathBuf> {
    const HEADERS: [&str; 4] = ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];
    let named = patch.lines().filter_map(|line| HEADERS.iter().find_map(|header| line.strip_prefix(header)));
    named.map(|name| name.trim().into())
}
