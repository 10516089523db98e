use crate::domain::agents::Agent;
use crate::domain::agents::settings::Entry;
use crate::domain::finding::{Finding, Level, Rule};
use crate::domain::repair::Action;

pub static RULE: Rule = Rule {
    name: "agent-broken",
    default: Level::Refuse,
    configurable: false,
    traits: &[],
    fires: |_| {
        "`doctor` finds that a coding agent which is set up here would not reach majordomus.".to_owned()
    },
    explanation: "`install --agent NAME` adds hooks and the MCP server to an agent's project settings. Where any of \
        them is present, `doctor` checks that the start hook, the edit hook and the server are, that no project \
        setting turns them off, and that the `majordomus` on PATH answers. It cannot see whether you approved them in \
        the agent.\n\n\
        It warns when the other hooks are missing, such as those that bring news, and when Gemini CLI is set up and git would skip the hooks in its shell.",
};

fn finding(agent: Agent, message: String) -> Finding {
    Finding::new(&RULE, message).subject(agent.name())
}

pub fn incomplete(agent: Agent, file: &str, missing: &[Entry]) -> Finding {
    let is_broken = missing.iter().any(|entry| entry.is_essential());
    let effect = if is_broken { "" } else { ", so the agent may miss news; the rest works" };
    finding(agent, format!("{file} lacks {}{effect}", Entry::describe(missing)))
        .lenient_if(!is_broken)
        .repair(Action::InstallAgent(agent))
}

pub fn outdated(agent: Agent, file: &str) -> Finding {
    finding(
        agent,
        format!(
            "{file} has a hook of an earlier release, whose silence {} may take for a denial",
            agent.title()
        ),
    )
    .lenient_if(true)
    .repair(Action::InstallAgent(agent))
}

pub fn unreadable(agent: Agent, file: &str, cause: &str) -> Finding {
    finding(agent, format!("{file} cannot be used: {cause}"))
        .hint("mend the file first")
        .repair(Action::InstallAgent(agent))
}

pub fn switched_off(agent: Agent, file: &str, key: &str) -> Finding {
    finding(agent, format!("{key} in {file} turns majordomus off for {}", agent.title()))
        .hint("remove that setting first")
        .repair(Action::Doctor)
}

/// `folder` holds the program that is running.
pub fn unreachable(agent: Agent, folder: &str) -> Finding {
    finding(agent, format!("{} runs `majordomus` from PATH, where it is missing or too old", agent.title()))
        .hint("start the agent from a shell with this setting, or add it to your profile")
        .repair(Action::PutOnPath(folder.to_owned()))
}

/// `can_configure` if this git has the hooks that such a shell leaves on.
pub fn ungated(agent: Agent, can_configure: bool) -> Finding {
    let message = format!(
        "{}'s shell turns git's hook files off, so its commits and pushes are not judged; its edits still are",
        agent.title()
    );
    let finding = finding(agent, message).lenient_if(true);
    if can_configure {
        finding.repair(Action::InstallInConfig)
    } else {
        finding.hint("with git 2.54 or later, `majordomus install --git-config` closes this gap")
    }
}
