//! The one place that starts processes. Each has a deadline, and none inherits our streams.

use std::fs::File;
use std::io::{self, Read, Write};

use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use super::cancel::Cancel;
use super::{platform, trace};

const MAX_OUTPUT: usize = 1 << 30;
/// How often a silent child is checked for having ended or being cancelled.
const GLANCE: Duration = Duration::from_millis(50);

pub struct Spec {
    pub command: Command,
    pub stdin: Option<Vec<u8>>,
    pub timeout: Duration,
    /// Run without a terminal, and end everything that it started. For network calls and others' programs.
    pub isolated: bool,
    pub cancel: Option<Cancel>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Exit {
    Code(i32),
    Signalled,
    TimedOut,
    Cancelled,
}

#[derive(Debug)]
pub struct Output {
    pub exit: Exit,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

impl Output {
    pub fn succeeded(&self) -> bool {
        self.exit == Exit::Code(0)
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Stream {
    Stdout,
    Stderr,
}

impl Spec {
    pub fn new(command: Command, timeout: Duration) -> Self {
        Self { command, stdin: None, timeout, isolated: false, cancel: None }
    }

    pub fn isolated(self) -> Self {
        Self { isolated: true, ..self }
    }

    pub fn run(self) -> io::Result<Output> {
        self.start()?.finish()
    }

    /// Starts the process, so that several can work at once.
    pub fn start(mut self) -> io::Result<Running> {
        let span = trace::span(|| {
            let words = [self.command.get_program()].into_iter().chain(self.command.get_args());
            words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ")
        });
        if self.isolated {
            platform::isolate(&mut self.command, false);
        }
        let stdin = if self.stdin.is_some() { Stdio::piped() } else { Stdio::null() };
        let mut child = self.command.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        if let (Some(mut pipe), Some(input)) = (child.stdin.take(), self.stdin) {
            // A child may stop reading early; its exit code tells whether that matters.
            match input.len() {
                ..=4096 => drop(pipe.write_all(&input)),
                _ => drop(std::thread::Builder::new().spawn(move || pipe.write_all(&input))?),
            }
        }
        let deadline = Instant::now() + self.timeout;
        Ok(Running { child, deadline, isolated: self.isolated, cancel: self.cancel, _span: span })
    }
}

pub struct Running {
    child: Child,
    deadline: Instant,
    isolated: bool,
    cancel: Option<Cancel>,
    _span: trace::Span,
}

impl Running {
    pub fn finish(self) -> io::Result<Output> {
        let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
        let exit = self.stream(|stream, bytes| {
            let kept = if stream == Stream::Stdout { &mut stdout } else { &mut stderr };
            kept.extend_from_slice(bytes);
            if kept.len() > MAX_OUTPUT {
                Err(io::Error::other("its output is larger than 1 GiB"))
            } else {
                Ok(())
            }
        })?;
        Ok(Output { exit, stdout, stderr })
    }

    /// Hands on output as it comes. Returns when the child has ended, even if a grandchild holds the pipes.
    pub fn stream(mut self, mut receive: impl FnMut(Stream, &[u8]) -> io::Result<()>) -> io::Result<Exit> {
        let stdout = self.child.stdout.take().map(|pipe| (Stream::Stdout, platform::pipe(pipe)));
        let stderr = self.child.stderr.take().map(|pipe| (Stream::Stderr, platform::pipe(pipe)));
        let mut pipes: Vec<(Stream, File)> = stdout.into_iter().chain(stderr).collect();
        let mut buffer = [0; 16 * 1024];
        let mut pause = Duration::from_micros(20);
        loop {
            let status = self.child.try_wait()?;
            let left = self.deadline.saturating_duration_since(Instant::now());
            let patience =
                if status.is_some() || pipes.is_empty() { Duration::ZERO } else { left.min(GLANCE) };
            let ready = platform::readable(pipes.iter().map(|(_, pipe)| pipe), patience);
            for index in (0..pipes.len()).rev().filter(|&index| ready[index]) {
                match pipes[index].1.read(&mut buffer)? {
                    0 => drop(pipes.remove(index)),
                    length => receive(pipes[index].0, &buffer[..length])?,
                }
            }
            match status {
                Some(status) if !ready.contains(&true) => {
                    return Ok(status.code().map_or(Exit::Signalled, Exit::Code));
                }
                None if left.is_zero() => return Ok(Exit::TimedOut),
                Some(_) if self.deadline.elapsed() > Duration::from_secs(5) => return Ok(Exit::TimedOut),
                _ if self.cancel.as_ref().is_some_and(Cancel::is_cancelled) => return Ok(Exit::Cancelled),
                None if pipes.is_empty() => {
                    std::thread::sleep(pause);
                    pause = (pause + pause / 2).min(GLANCE);
                }
                _ => {}
            }
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if !matches!(self.child.try_wait(), Ok(None)) {
            return;
        }
        if self.isolated {
            // git removes its lock files on SIGTERM, so it gets a moment before the rest is killed.
            platform::end_group(self.child.id(), false);
            let patience = Instant::now() + Duration::from_millis(200);
            while matches!(self.child.try_wait(), Ok(None)) && Instant::now() < patience {
                std::thread::sleep(Duration::from_millis(2));
            }
            platform::end_group(self.child.id(), true);
        }
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Starts a process that outlives us and holds none of our streams.
pub fn detach(mut command: Command, stdin: Stdio) -> io::Result<()> {
    let _span = trace::span(|| format!("detach {:?}", command.get_args().collect::<Vec<_>>()));
    platform::isolate(&mut command, true);
    let mut child = command.stdin(stdin).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    // A long-lived caller, such as the MCP server, must not collect zombies.
    std::thread::Builder::new().stack_size(64 * 1024).spawn(move || child.wait())?;
    Ok(())
}
