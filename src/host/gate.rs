//! Runs the policy's gate commands.

use std::process::Command;
use std::time::Duration;

use super::cancel::Cancel;
use super::git::{REPOSITORY_VARIABLES, Repo};
use super::process::{Exit, Spec};
use super::{Error, Result};
use crate::domain::text;

const TAIL_BYTES: usize = 8 * 1024;
const TAIL_LINES: usize = 20;

/// Runs `script` at the top of the work tree, handing on its output. Returns how it ended, and its last lines.
pub fn run(
    repo: &Repo,
    script: &str,
    timeout: Duration,
    cancel: &Cancel,
    relay: impl Fn(&[u8]),
) -> Result<(Exit, Vec<String>)> {
    let mut command = Command::new(super::platform::SHELL);
    command.current_dir(&repo.top).args(["-c", script]);
    for name in REPOSITORY_VARIABLES {
        command.env_remove(name);
    }
    let spec = Spec { cancel: Some(cancel.clone()), ..Spec::new(command, timeout).isolated() };
    let mut tail = Vec::new();
    let exit = spec.start().and_then(|running| {
        running.stream(|_, output| {
            relay(output);
            tail.extend_from_slice(output);
            tail.drain(..tail.len().saturating_sub(TAIL_BYTES));
            Ok(())
        })
    });
    let exit =
        exit.map_err(|error| Error::Other(format!("cannot run the gate command `{script}`: {error}")))?;
    let tail = anstream::adapter::strip_str(&String::from_utf8_lossy(&tail)).to_string();
    let lines: Vec<String> =
        tail.lines().map(|line| text::clean(line, 200)).filter(|line| !line.is_empty()).collect();
    Ok((exit, lines[lines.len().saturating_sub(TAIL_LINES)..].to_vec()))
}
