use std::time::{Duration, Instant};

use super::has_configured_hooks;
use crate::domain::agents::Agent;
use crate::domain::note::Note;
use crate::host::{self, presence};
use crate::verbs::context::{Briefing, Context};
use crate::verbs::{Call, Report, Verb};

/// An agent that is restarted runs this hook and its new MCP server at the same time. That is no fall-back.
const SERVER_GRACE: Duration = Duration::from_secs(1);

/// The briefing for an agent that starts in a checkout, if a policy governs it.
pub fn at_start(agent: Agent, call: &Call) -> anyhow::Result<Option<Report<Briefing>>> {
    let Ok(repo) = call.repo() else { return Ok(None) };
    if host::policy::load(repo)?.is_none() {
        return Ok(None);
    }
    let began = Instant::now();
    while presence::observe(repo).has_fallen_back() && began.elapsed() < SERVER_GRACE {
        std::thread::sleep(Duration::from_millis(20));
    }
    let mut report = Context {}.run(call)?;
    if agent.hides_hook_files() && !has_configured_hooks(repo)? {
        report.notes.insert(0, Note::HooksOffInShell);
    }
    Ok(Some(report.placed(&call.place())))
}
