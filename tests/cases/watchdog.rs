//! Runs the shell of a case, and ends all of the case's processes if a step hangs.

use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

/// How long one step may take. Steps take seconds, so this is reached only by a hang, even on a loaded machine.
fn step_limit() -> Duration {
    #[expect(clippy::disallowed_methods, reason = "the test harness has its own environment")]
    let chosen = std::env::var("STEP_SECONDS").ok();
    Duration::from_secs(
        chosen.map_or(300, |seconds| seconds.parse().expect("STEP_SECONDS is a whole number")),
    )
}

/// Runs `shell` in the sandbox at `root`. Returns the number of the step that hung, if one did.
pub fn run(mut shell: Command, root: &Path, has_ended: impl Fn(usize) -> bool) -> io::Result<Option<usize>> {
    let limit = step_limit();
    let mut child = shell.process_group(0).spawn()?;
    let mut step = 0;
    let mut step_began = Instant::now();
    while child.try_wait()?.is_none() {
        if has_ended(step) {
            step += 1;
            step_began = Instant::now();
        } else if step_began.elapsed() > limit {
            kill_process_group(Pid::from_child(&child), Signal::KILL)?;
            child.wait()?;
            kill_detached(root);
            return Ok(Some(step));
        } else {
            thread::sleep(Duration::from_millis(20));
        }
    }
    Ok(None)
}

/// Ends the processes that have left the shell's group, such as background jobs. They are known by the sandbox's own
/// `ROOT` in their environment. Only Linux shows that, so elsewhere they are left to their own deadlines.
fn kill_detached(root: &Path) {
    let mark = [b"ROOT=", root.as_os_str().as_bytes()].concat();
    for process in fs::read_dir("/proc").into_iter().flatten().flatten() {
        let number = process.file_name().to_str().and_then(|name| name.parse().ok());
        let Some(pid) = number.and_then(Pid::from_raw) else { continue };
        let Ok(environment) = fs::read(process.path().join("environ")) else { continue };
        if environment.split(|&byte| byte == 0).any(|variable| variable == mark) {
            // It may have ended meanwhile.
            let _ = kill_process(pid, Signal::KILL);
        }
    }
}
