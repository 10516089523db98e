//! Who reads what a call prints. Several may work in one session, and each is told its news once.

use super::Agent;

/// One run of a coding agent, with its sub-agents.
#[derive(Debug, Clone, PartialEq)]
pub struct Conversation(String);

impl Conversation {
    /// `id` is the agent's own name for it. Without one, all of the agent's conversations count as one.
    pub fn of(agent: Agent, id: Option<&str>) -> Self {
        // Gemini CLI names it only to its hooks, which must agree with its shell and its tools.
        let id = id.filter(|id| !id.is_empty() && agent != Agent::Gemini);
        id.map_or_else(|| Self::of_client(agent.name()), |id| Self(format!("id {id}")))
    }

    /// All conversations of a client that says only its `name`.
    pub fn of_client(name: &str) -> Self {
        Self(format!("client {name}"))
    }

    /// Whether it is known to be one conversation, and not all of a client's.
    pub fn is_single(&self) -> bool {
        self.0.starts_with("id ")
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Listener {
    /// Anybody outside a coding agent that we know.
    Person,
    /// A conversation's main agent, as a hook names it.
    Agent(Conversation),
    /// A sub-agent and its id, as a hook names it.
    Subagent(Conversation, String),
    /// The main agent or a sub-agent: a shell and an MCP server are not told which.
    Within(Conversation),
}

impl Listener {
    pub fn is_subagent(&self) -> bool {
        matches!(self, Self::Subagent(..))
    }
}
