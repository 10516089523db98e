//! `majordomus hook agent NAME`: what a coding agent's hooks call. The answer is in the agent's JSON and the
//! exit code is always 0, so that neither bad input nor a fault of ours blocks an edit.

use std::io::{IsTerminal, Read};
use std::path::PathBuf;

use anyhow::{Context, ensure};
use rmcp::model::JsonObject;

use super::cli::Global;
use super::mcp::WORKTREE;
use super::{guarded, terminal};
use crate::domain::agents::protocol::{Event, Occasion, Reply};
use crate::domain::agents::{Agent, Listener};
use crate::domain::note::Note;
use crate::domain::text::clean;
use crate::render::text::agents as render;
use crate::verbs::agents::{call, caller, news};
use crate::verbs::{Call, Surface, agents};

/// The input holds the whole of a file that is being written.
const MAX_INPUT: u64 = 64 << 20;

pub fn run(agent: Agent, global: &Global) -> u8 {
    match guarded(|| answer(agent, global)) {
        Ok(Some(answer)) => terminal::write_stdout(&format!("{answer}\n")),
        Ok(None) => {}
        Err(fault) => terminal::write_stderr(&format!("{}\n", unchecked(&fault))),
    }
    0
}

fn answer(named: Agent, global: &Global) -> anyhow::Result<Option<serde_json::Value>> {
    let input = input()?;
    let agent = caller::actual(named, &input);
    let event = agent.read(&input).with_context(|| format!("this is not {}'s hook input", agent.title()))?;
    let Some(Event { hook, cwd, listener, occasion }) = event else { return Ok(None) };
    if agent != named && caller::copilot_has_own(hook)? {
        return Ok(None);
    }
    let cwd = global.dir.clone().unwrap_or(PathBuf::from(".")).join(cwd.unwrap_or_default());
    let caller = Caller { agent, cwd, listener, offline: global.offline };
    let reply = match occasion {
        Occasion::Start => {
            guarded(|| caller.briefing()).unwrap_or_else(|fault| Some(unchecked(&fault))).map(Reply::Context)
        }
        Occasion::Edit(files) => caller.verdict(&files),
        Occasion::Call { arguments, intents } => caller.before_call(arguments, &intents)?,
        Occasion::Pause { edited } => caller.pause(&edited)?,
        Occasion::Stop => caller.hear(news::at_stop)?.map(|lines| Reply::Hold(render::reminders(&lines))),
    };
    Ok(reply.and_then(|reply| agent.answer(hook, reply)))
}

struct Caller {
    agent: Agent,
    cwd: PathBuf,
    listener: Listener,
    offline: bool,
}

impl Caller {
    fn briefing(&self) -> anyhow::Result<Option<String>> {
        // This is `context`, as the agent would get it by typing that where it stands.
        let mut call = Call::new(Surface::Cli, Some(self.cwd.clone()));
        call.dir_was_named = false;
        call.offline = self.offline;
        call.listener = self.listener.clone();
        let report = agents::at_start(self.agent, &call)?;
        Ok(report.map(|report| render::briefing(&report, self.listener.is_subagent())))
    }

    fn verdict(&self, files: &[PathBuf]) -> Option<Reply> {
        match guarded(|| agents::before_edit(&self.cwd, files, self.offline)) {
            Ok(report) if report.findings.is_empty() => None,
            Ok(report) if report.is_refused() => Some(Reply::Denial(render::edit_findings(&report))),
            Ok(report) => Some(Reply::Context(render::edit_findings(&report))),
            Err(fault) => Some(Reply::Context(unchecked(&fault))),
        }
    }

    fn before_call(
        &self,
        arguments: Option<JsonObject>,
        intents: &[String],
    ) -> anyhow::Result<Option<Reply>> {
        if self.listener.is_subagent()
            && !intents.is_empty()
            && let Some(call) = news::call_at(&self.cwd)?
        {
            call::expect_subagent_start(call.repo()?, intents);
        }
        let is_unnamed =
            |given: &JsonObject| given.get(WORKTREE).is_none_or(|named| named.is_null() || named == "");
        Ok(arguments.filter(is_unnamed).and_then(|mut given| {
            given.insert(WORKTREE.to_owned(), call::entered_worktree(&self.cwd)?.to_str()?.into());
            Some(Reply::Arguments(given))
        }))
    }

    fn pause(&self, edited: &[PathBuf]) -> anyhow::Result<Option<Reply>> {
        let warnings = self.verdict(edited).and_then(|reply| match reply {
            Reply::Context(text) => Some(text),
            // The edit is made, and the next one will be denied.
            _ => None,
        });
        let news = self.hear(news::at_pause)?.map(|lines| render::news(&lines));
        Ok(warnings
            .into_iter()
            .chain(news)
            .reduce(|warnings, news| format!("{warnings}\n{news}"))
            .map(Reply::Context))
    }

    fn hear(&self, verb: fn(&Call) -> anyhow::Result<Vec<Note>>) -> anyhow::Result<Option<Vec<Note>>> {
        let Some(mut call) = news::call_at(&self.cwd)? else { return Ok(None) };
        call.offline = self.offline;
        call.listener = self.listener.clone();
        Ok(Some(verb(&call)?).filter(|lines| !lines.is_empty()))
    }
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
