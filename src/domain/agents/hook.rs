//! The moments at which an agent calls us, and each agent's name for them.

use super::Agent;
use super::settings::SERVER;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Hook {
    Start,
    Edit,
    /// Before a shell command or one of our own tools, neither of which is told who calls it or from where.
    Call,
    Subagent,
    Prompt,
    AfterTool,
    /// Claude Code has an event of its own for a tool call that failed.
    AfterFailure,
    Stop,
}

/// How Claude Code names all of our tools in a permission.
pub(super) const OUR_TOOLS: &str = "mcp__majordomus";
pub(super) const SHELL_TOOL: &str = "Bash";

impl Hook {
    pub fn name(self) -> &'static str {
        match self {
            Self::Start => "start",
            Self::Edit => "edit",
            Self::Call => "call",
            Self::Subagent => "sub-agent",
            Self::Prompt => "prompt",
            Self::AfterTool => "after-tool",
            Self::AfterFailure => "after-failure",
            Self::Stop => "stop",
        }
    }
}

impl Agent {
    pub(super) fn hooks(self) -> &'static [(Hook, &'static str)] {
        use Hook::{AfterFailure, AfterTool, Call, Edit, Prompt, Start, Stop, Subagent};
        match self {
            Self::Claude => &[
                (Start, "SessionStart"),
                (Edit, "PreToolUse"),
                (Call, "PreToolUse"),
                (Subagent, "SubagentStart"),
                (Prompt, "UserPromptSubmit"),
                (AfterTool, "PostToolUse"),
                (AfterFailure, "PostToolUseFailure"),
                (Stop, "Stop"),
            ],
            Self::Codex => &[
                (Start, "SessionStart"),
                (Edit, "PreToolUse"),
                (Call, "PreToolUse"),
                (Subagent, "SubagentStart"),
                (Prompt, "UserPromptSubmit"),
                (AfterTool, "PostToolUse"),
                (Stop, "Stop"),
            ],
            Self::Gemini => &[
                (Start, "SessionStart"),
                (Edit, "BeforeTool"),
                (Prompt, "BeforeAgent"),
                (AfterTool, "AfterTool"),
                (Stop, "AfterAgent"),
            ],
            // Of several prompt hooks its model hears only one, so news could be lost there.
            Self::Copilot => &[
                (Start, "SessionStart"),
                (Edit, "PreToolUse"),
                (Call, "PreToolUse"),
                (Subagent, "SubagentStart"),
                (AfterTool, "PostToolUse"),
                (AfterFailure, "PostToolUseFailure"),
                (Stop, "Stop"),
            ],
            // News is told once, so it goes to no hook that has not been seen to reach the model.
            Self::Cursor => &[(Start, "sessionStart"), (Edit, "preToolUse")],
        }
    }

    pub(super) fn event(self, hook: Hook) -> &'static str {
        self.hooks().iter().find(|(own, _)| *own == hook).map_or("", |(_, event)| event)
    }

    /// What comes before the name of one of our tools.
    pub(super) fn tool_prefix(self) -> &'static str {
        if self == Self::Copilot { "majordomus-" } else { "mcp__majordomus__" }
    }

    /// The tools that the hook is for, as a pattern. `None` stands for all.
    pub(super) fn matcher(self, hook: Hook) -> Option<String> {
        match hook {
            Hook::Edit => Some(self.edit_tools().join("|")),
            Hook::Call => Some(format!("{SHELL_TOOL}|{}.*", self.tool_prefix())),
            _ => None,
        }
    }

    /// Two hooks share an event, and a person may have changed the matcher of either.
    pub(super) fn serves(self, hook: Hook, matcher: &str) -> bool {
        match hook {
            Hook::Edit => self.matcher(Hook::Call).as_deref() != Some(matcher),
            Hook::Call => ["", "*", ".*"].contains(&matcher) || matcher.contains(SERVER),
            _ => true,
        }
    }
}
