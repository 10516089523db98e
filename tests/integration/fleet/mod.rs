//! Real processes against one origin, by path and over smart HTTP.

mod caches;
mod credentials;
#[cfg(target_os = "linux")]
mod distance;
mod faults;
mod races;
mod remote;
mod scale;
#[cfg(target_os = "linux")]
mod soak;

use std::process::{Command, Stdio};

use serde_json::Value;

use crate::git_http::GitHost;
use crate::harness::{Ran, Sandbox};

#[derive(Clone, Copy, PartialEq)]
pub enum Route {
    Path,
    Http,
}

/// Generous, so that a loaded machine cannot turn an answer into a timeout.
pub const PATIENT: &str = "[trunk]\nfetch_timeout = '120s'\nhook_timeout = '120s'\n";

pub struct Fleet {
    pub sandbox: Sandbox,
    pub host: GitHost,
    /// `c0`, `c1` and so on.
    pub clones: Vec<String>,
}

impl Fleet {
    pub fn new(route: Route, size: usize, policy: &str) -> Self {
        let sandbox = Sandbox::new();
        let clones: Vec<String> = (0..size).map(|number| format!("c{number}")).collect();
        sandbox.sh("", &format!("team {} <<'.'\n{policy}\n.", clones.join(" ")));
        let host = GitHost::serve(&sandbox);
        for clone in clones.iter().filter(|_| route == Route::Http) {
            sandbox.sh(clone, &format!("git remote set-url origin {}", host.url));
        }
        Self { sandbox, host, clones }
    }

    /// The document as the remote holds it.
    pub fn board(&self) -> Value {
        serde_json::from_str(&self.sandbox.sh("origin.git", "git show refs/majordomus/board:board.json"))
            .unwrap()
    }

    pub fn sessions(&self) -> Vec<Value> {
        self.board()["sessions"].as_array().unwrap().clone()
    }

    /// Runs the same words in every clone at once, with `{}` standing for the clone's name.
    pub fn race(&self, args: &[&str]) -> Vec<Ran> {
        at_once(self.clones.iter().map(|clone| {
            let mut command = self.sandbox.majordomus(clone, &[]);
            command.args(args.iter().map(|arg| arg.replace("{}", clone)));
            command
        }))
    }

    pub fn settle(&self) {
        self.clones.iter().for_each(|clone| drop(self.sandbox.sh(clone, "settle")));
    }
}

/// Starting many processes takes a while, so each waits at a gate until all are there.
pub fn at_once(commands: impl Iterator<Item = Command>) -> Vec<Ran> {
    let (gate, opener) = std::io::pipe().unwrap();
    let gated = |command: Command| {
        let mut shell = Command::new("/bin/sh");
        shell
            .args(["-c", r#"read -r _; exec "$@""#, "sh"])
            .arg(command.get_program())
            .args(command.get_args());
        shell.env_clear().envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
        shell.current_dir(command.get_current_dir().unwrap()).stdin(gate.try_clone().unwrap());
        shell.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    };
    let children: Vec<_> = commands.map(gated).collect();
    drop(opener);
    children.into_iter().map(|child| child.wait_with_output().unwrap().into()).collect()
}

/// The processes that work in `dir` or beneath it. Empty where there is no `/proc` to ask.
pub fn processes_in(dir: &std::path::Path) -> Vec<i32> {
    let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
    let ours =
        entries.filter(|entry| entry.path().join("cwd").read_link().is_ok_and(|cwd| cwd.starts_with(dir)));
    ours.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect()
}

pub fn kill(pid: i32) {
    // SAFETY: sending a signal touches no memory, and the process is one that this test started.
    unsafe { libc::kill(pid, libc::SIGKILL) };
}
