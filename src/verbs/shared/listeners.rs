//! Decides under which key a call's listener is recorded as told.
//!
//! A shell and an MCP server know the conversation that they serve, but not whether its main agent or a sub-agent
//! calls. Only the agent's hooks know that. So where those run, commands leave the news to the hook that follows them.

use crate::domain::agents::{Conversation, Listener};
use crate::domain::digest;
use crate::host::marks::Marks;
use crate::verbs::shared::workspace::Workspace;

/// What a hook can show about a conversation.
#[derive(Clone, Copy)]
enum Fact {
    HooksBringNews,
    HasSubagents,
}

impl Fact {
    /// A hook brings only the news of the session that it runs in, so the key names that too.
    fn key(self, workspace: &Workspace, conversation: &Conversation) -> String {
        let name = match self {
            Self::HooksBringNews => "news",
            Self::HasSubagents => "sub-agents",
        };
        digest([name, &workspace.view.worker.id, conversation.as_str()], 12)
    }

    /// Whether it is known of the conversation that this command or tool call comes from.
    fn is_known(self, workspace: &Workspace) -> bool {
        let Listener::Within(conversation) = &workspace.call.listener else { return false };
        Marks::conversations(workspace.repo).has(&self.key(workspace, conversation))
    }

    fn record(self, workspace: &Workspace, conversation: &Conversation) {
        let key = self.key(workspace, conversation);
        if conversation.is_single() && !Marks::conversations(workspace.repo).has(&key) {
            // If this fails, the next hook tries again.
            let add = || Marks::conversations(workspace.repo).add([key]);
            let _ = workspace.repo.state.exclusively(Marks::PATIENCE, add);
        }
    }
}

/// Records that a hook which brings news runs for the call's listener.
pub fn note_news_hook(workspace: &Workspace) {
    match &workspace.call.listener {
        Listener::Agent(conversation) => Fact::HooksBringNews.record(workspace, conversation),
        Listener::Subagent(..) => note_subagent(workspace),
        Listener::Person | Listener::Within(_) => {}
    }
}

/// Records that the conversation has a sub-agent, if the call's listener is one.
pub fn note_subagent(workspace: &Workspace) {
    if let Listener::Subagent(conversation, _) = &workspace.call.listener {
        Fact::HasSubagents.record(workspace, conversation);
    }
}

/// Whether an agent's hook will tell the news after this command.
pub fn is_served_by_hook(workspace: &Workspace) -> bool {
    Fact::HooksBringNews.is_known(workspace) || may_be_subagent(workspace)
}

/// Whether this command may be a sub-agent's, so that what it shows must stay news to the main agent.
pub fn may_be_subagent(workspace: &Workspace) -> bool {
    Fact::HasSubagents.is_known(workspace)
}

/// The key that records that `listener` was told the news with the key `news`.
pub fn told_key(listener: &Listener, news: &str) -> String {
    match listener {
        Listener::Person => news.to_owned(),
        Listener::Agent(conversation) | Listener::Within(conversation) => {
            digest([news, conversation.as_str()], 12)
        }
        Listener::Subagent(conversation, id) => digest([news, conversation.as_str(), id], 12),
    }
}

/// Whether `listener` needs no telling. A sub-agent is spared what its parent has heard, but not the other way round.
pub fn has_heard(told: &Marks, listener: &Listener, news: &str) -> bool {
    let has_parent_heard = match listener {
        Listener::Subagent(conversation, _) => {
            told.has(&told_key(&Listener::Agent(conversation.clone()), news))
        }
        _ => false,
    };
    has_parent_heard || told.has(&told_key(listener, news))
}
