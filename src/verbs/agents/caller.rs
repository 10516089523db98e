//! Copilot CLI runs the hooks in Claude Code's settings as well as its own, and reads their answers in its own way.

use super::{diagnosis, news};
use crate::domain::agents::{Agent, Hook, protocol};
use crate::host::agents;

/// The agent that has sent `input` to the hook of the agent `named`.
pub fn actual(named: Agent, input: &[u8]) -> Agent {
    let is_copilot =
        named == Agent::Claude && agents::copilot_project().is_some() && protocol::may_be_copilots(input);
    if is_copilot { Agent::Copilot } else { named }
}

/// Whether Copilot CLI's own settings have `hook` too, so that the one in Claude Code's must do nothing.
pub fn copilot_has_own(hook: Hook) -> anyhow::Result<bool> {
    let Some(project) = agents::copilot_project() else { return Ok(false) };
    let Some(call) = news::call_at(&project)? else { return Ok(false) };
    Ok(diagnosis::has_hook(call.repo()?, Agent::Copilot, hook))
}
