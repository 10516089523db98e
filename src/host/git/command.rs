//! The one constructor of git commands.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use crate::domain::text;
use crate::host::cancel::Cancel;
use crate::host::process::{Exit, Output, Running, Spec};
use crate::host::{Error, Result};

/// What git sets for a hook to name its repository and index. A child that inherits them works on the
/// commit in progress, whatever folder it runs in.
pub const REPOSITORY_VARIABLES: [&str; 6] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_IMPLICIT_WORK_TREE"];

/// These change what a path or a diff means.
const MEANING_VARIABLES: [&str; 5] = [
    "GIT_GLOB_PATHSPECS",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
    "GIT_DIFF_OPTS",
    "GIT_EXTERNAL_DIFF",
];

/// Local work has a deadline too, for the sake of stalled file systems and monitors.
const LOCAL_TIMEOUT: Duration = Duration::from_secs(120);

pub struct GitCommand {
    pub(super) spec: Spec,
    name: String,
}

impl GitCommand {
    /// git in `dir`, finding its repository as it would for the user.
    pub fn discovering(dir: &Path) -> Self {
        let mut command = Command::new("git");
        command.current_dir(dir);
        for name in MEANING_VARIABLES {
            command.env_remove(name);
        }
        command.envs([
            ("LC_ALL", "C"),                // we read its messages
            ("GIT_OPTIONAL_LOCKS", "0"),    // a read never rewrites the index
            ("GIT_LITERAL_PATHSPECS", "1"), // a file name is never a pattern
            ("GIT_NO_LAZY_FETCH", "1"),     // a partial clone does not go to the network behind our back
            ("GIT_ALLOW_PROTOCOL", "none"), // nor does an older git that ignores the line above
        ]);
        Self { spec: Spec::new(command, LOCAL_TIMEOUT), name: String::new() }
    }

    /// git in `dir`, blind to whichever repository our own caller works on.
    pub fn at(dir: &Path) -> Self {
        let mut call = Self::discovering(dir);
        for name in REPOSITORY_VARIABLES {
            call.spec.command.env_remove(name);
        }
        call
    }

    pub fn arg(mut self, arg: impl AsRef<OsStr>) -> Self {
        let word = arg.as_ref().to_string_lossy();
        if self.name.is_empty() && !word.starts_with('-') && !word.contains('=') {
            self.name = word.into_owned();
        }
        self.spec.command.arg(arg);
        self
    }

    pub fn args(self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        args.into_iter().fold(self, Self::arg)
    }

    pub fn env(mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Self {
        self.spec.command.env(name, value);
        self
    }

    pub fn env_remove(mut self, name: &str) -> Self {
        self.spec.command.env_remove(name);
        self
    }

    pub fn stdin(mut self, input: impl Into<Vec<u8>>) -> Self {
        self.spec.stdin = Some(input.into());
        self
    }

    /// Without a terminal, and ended with all that it started after `timeout`.
    pub fn isolated(mut self, timeout: Duration) -> Self {
        self.spec.isolated = true;
        self.spec.timeout = timeout;
        self
    }

    /// Ends git early if `cancel` is set.
    pub fn cancelled_by(mut self, cancel: &Cancel) -> Self {
        self.spec.cancel = Some(cancel.clone());
        self
    }

    /// As `isolated`, if there is a `deadline`.
    pub fn until(self, deadline: Option<Instant>) -> Self {
        match deadline {
            Some(deadline) => self.isolated(deadline.saturating_duration_since(Instant::now())),
            None => self,
        }
    }

    pub fn start(self) -> Result<Pending> {
        let name = self.name;
        match self.spec.start() {
            Ok(running) => Ok(Pending { running, name }),
            Err(error) if which::which("git").is_err() => {
                Err(Error::Other(format!("git is not on PATH: {error}")))
            }
            Err(error) => Err(Error::Git { command: name, cause: error.to_string() }),
        }
    }

    /// Whatever git said, success or not.
    pub fn output(self) -> Result<Output> {
        self.start()?.output()
    }

    pub fn bytes(self) -> Result<Vec<u8>> {
        self.start()?.bytes()
    }

    /// Standard output without its last newline.
    pub fn text(self) -> Result<String> {
        self.start()?.text()
    }

    /// For commands that answer "no" with exit code 1.
    pub fn optional(self) -> Result<Option<String>> {
        self.start()?.optional()
    }
}

pub struct Pending {
    running: Running,
    name: String,
}

impl Pending {
    pub fn output(self) -> Result<Output> {
        self.running.finish().map_err(|error| Error::Git { command: self.name, cause: error.to_string() })
    }

    fn accepting(self, codes: &[i32]) -> Result<Output> {
        let command = self.name.clone();
        match self.output()? {
            output if matches!(output.exit, Exit::Code(code) if codes.contains(&code)) => Ok(output),
            output => Err(Error::Git { command, cause: cause(&output) }),
        }
    }

    pub fn bytes(self) -> Result<Vec<u8>> {
        Ok(self.accepting(&[0])?.stdout)
    }

    pub fn text(self) -> Result<String> {
        self.bytes().map(|bytes| line(&bytes))
    }

    pub fn optional(self) -> Result<Option<String>> {
        let output = self.accepting(&[0, 1])?;
        Ok(output.succeeded().then(|| line(&output.stdout)))
    }
}

fn line(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.strip_suffix(b"\n").unwrap_or(bytes)).into_owned()
}

/// Why git failed, in one line and without the credentials that a URL may hold.
pub fn cause(output: &Output) -> String {
    let stderr = String::from_utf8_lossy(&output.stderr);
    let mut lines = stderr.lines().map(str::trim).filter(|line| {
        !line.is_empty() && !["hint:", "warning:", "Warning:"].iter().any(|noise| line.starts_with(noise))
    });
    match (output.exit, lines.next()) {
        (Exit::TimedOut, _) => "no answer in time".to_owned(),
        (Exit::Cancelled, _) => "interrupted".to_owned(),
        // git answers an option that it does not know with its usage text.
        (Exit::Code(129), _) => "this git is too old; majordomus needs git 2.39 or later".to_owned(),
        (_, Some(line)) => {
            let line = line.trim_start_matches("fatal: ").trim_start_matches("error: ");
            let words = line.split(' ').map(|word| match (word.find("://"), word.rfind('@')) {
                (Some(scheme), Some(at)) if scheme < at => {
                    format!("{}{}", &word[..scheme + 3], &word[at + 1..])
                }
                _ => word.to_owned(),
            });
            text::clean(&words.collect::<Vec<_>>().join(" "), 240)
        }
        (Exit::Code(code), None) => format!("exit code {code}"),
        (Exit::Signalled, None) => "it was killed".to_owned(),
    }
}
