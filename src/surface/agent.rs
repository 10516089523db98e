//! `majordomus hook agent NAME`: what a coding agent's hooks call. The answer is in the agent's JSON and the
//! exit code is always 0, so that neither bad input nor a fault of ours blocks an edit.

use std::io::{IsTerminal, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use super::cli::Global;
use super::{guarded, terminal};
use crate::domain::agents::Agent;
use crate::domain::agents::protocol::{Event, Occasion, Reply};
use crate::domain::text::clean;
use crate::render::text::agents as render;
use crate::verbs::{Call, Surface, agents};

/// The input holds the whole of a file that is being written.
const MAX_INPUT: u64 = 64 << 20;

pub fn run(agent: Agent, global: &Global) -> u8 {
    match guarded(|| judge(agent, global)) {
        Ok(reply) => {
            if let Some(answer) = reply.and_then(|reply| agent.answer(reply)) {
                terminal::write_stdout(&format!("{answer}\n"));
            }
        }
        Err(fault) => terminal::write_stderr(&format!("{}\n", unchecked(&fault))),
    }
    0
}

fn judge(agent: Agent, global: &Global) -> anyhow::Result<Option<Reply>> {
    let event =
        agent.read(&input()?).with_context(|| format!("this is not {}'s hook input", agent.title()))?;
    let Some(Event { cwd, occasion }) = event else { return Ok(None) };
    let cwd = global.dir.clone().unwrap_or(PathBuf::from(".")).join(cwd.unwrap_or_default());
    Ok(match occasion {
        Occasion::Start => guarded(|| brief(agent, &cwd, global.offline))
            .unwrap_or_else(|fault| Some(unchecked(&fault)))
            .map(Reply::Briefing),
        Occasion::Edit(files) => match guarded(|| agents::before_edit(&cwd, &files, global.offline)) {
            Ok(report) if report.findings.is_empty() => None,
            Ok(report) if report.is_refused() => Some(Reply::Denial(render::edit_findings(&report))),
            Ok(report) => Some(Reply::Warning(render::edit_findings(&report))),
            Err(fault) => Some(Reply::Warning(unchecked(&fault))),
        },
    })
}

fn brief(agent: Agent, cwd: &Path, offline: bool) -> anyhow::Result<Option<String>> {
    // This is `context`, as the agent would get it by typing that where it stands.
    let mut call = Call::new(Surface::Cli, Some(cwd.to_owned()));
    (call.dir_was_named, call.offline) = (false, offline);
    Ok(agents::at_start(agent, &call)?.as_ref().map(render::briefing))
}

fn input() -> anyhow::Result<Vec<u8>> {
    let (stdin, mut input) = (std::io::stdin(), Vec::new());
    ensure!(!stdin.is_terminal(), "this command reads an agent's hook input from a pipe");
    stdin.lock().take(MAX_INPUT + 1).read_to_end(&mut input)?;
    // The agent may treat a broken pipe as a failed hook.
    std::io::copy(&mut stdin.lock().take(MAX_INPUT * 16), &mut std::io::sink())?;
    ensure!(input.len() as u64 <= MAX_INPUT, "the input is larger than the limit of 64 MiB");
    Ok(input)
}

fn unchecked(fault: &anyhow::Error) -> String {
    format!("majordomus: unverified, so not checked: {}", clean(&format!("{fault:#}"), 400))
}
