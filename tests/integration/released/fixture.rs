//! Unpacks a fixture into a sandbox, whose clock is set back to when the fixture was made.
//!
//! A fixture is a row of entries, each a line `=== KIND PATH` and its content. `tests/released/make.sh` writes them.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::time::UNIX_EPOCH;

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::harness::{Ran, Sandbox};

/// The host name under which the fixtures were made.
const HOST: &str = "example";

pub struct Fixture {
    pub sandbox: Sandbox,
    skew: SignedDuration,
}

/// How 0.1.0 names what belongs to one machine or one server.
pub fn digest(parts: &[&str], digits: usize) -> String {
    let hash = Sha256::digest(parts.iter().flat_map(|part| [part, "\0"]).collect::<String>());
    hash.iter().map(|byte| format!("{byte:02x}")).collect::<String>()[..digits].to_owned()
}

#[expect(clippy::disallowed_methods, reason = "the test harness has its own clock")]
fn real_time() -> Timestamp {
    Timestamp::now()
}

impl Fixture {
    pub fn open(name: &str) -> Self {
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/released/{name}.txt"));
        let (archive, sandbox) = (fs::read_to_string(source).unwrap(), Sandbox::new());
        // The clone is to have been on this machine all along. 0.1.0 tells Macs apart by no name.
        let here = if cfg!(target_os = "macos") { String::new() } else { sandbox.sh("", "uname -n") };
        let identity = |host: &str| format!("clone-{}.json", digest(&[host.trim_end()], 8));
        let archive = archive.replace(&identity(HOST), &identity(&here));
        let archive = archive.replace("@ROOT@", sandbox.root.to_str().unwrap());
        let mut made = None;
        for entry in archive.split("\n=== ").skip(1) {
            let (header, content) = entry.split_once('\n').unwrap();
            let (kind, path) = header.split_once(' ').unwrap();
            let (path, date) = (sandbox.root.join(path), || content.trim().parse::<Timestamp>().unwrap());
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            match kind {
                "clock" => made = Some(date()),
                "history" => import(&sandbox, &path, content),
                "file" => fs::write(path, content).unwrap(),
                "script" => {
                    fs::write(&path, content).unwrap();
                    fs::set_permissions(path, Permissions::from_mode(0o755)).unwrap();
                }
                "link" => symlink(content, path).unwrap(),
                "date" => File::open(path)
                    .unwrap()
                    .set_modified(UNIX_EPOCH + date().as_duration().unsigned_abs())
                    .unwrap(),
                _ => panic!("{name} has an entry of the unknown kind {kind}"),
            }
        }
        sandbox.sh("", "for top in */.git; do git -C ${top%/*} reset -q; done");
        Self { sandbox, skew: made.unwrap().duration_since(real_time()) }
    }

    pub fn pass_minutes(&mut self, minutes: i64) {
        self.skew += SignedDuration::from_mins(minutes);
    }

    /// Commits are dated by the same clock.
    pub fn try_sh(&self, dir: &str, script: &str) -> Ran {
        let date = format!("'{} +0000'", (real_time() + self.skew).as_second());
        let clock =
            format!("MAJORDOMUS_CLOCK_SKEW={} GIT_AUTHOR_DATE={date} GIT_COMMITTER_DATE={date}", self.skew);
        self.sandbox.try_sh(dir, &format!("export {clock}\n{script}"))
    }

    #[track_caller]
    pub fn sh(&self, dir: &str, script: &str) -> String {
        self.try_sh(dir, script).exits(0).stdout
    }

    /// The `data` of a command that succeeds.
    #[track_caller]
    pub fn data(&self, dir: &str, arguments: &str) -> Value {
        self.try_sh(dir, &format!("majordomus --json {arguments}")).exits(0).json()["data"].take()
    }

    /// The command fails by this rule, and its words are returned.
    #[track_caller]
    pub fn refused(&self, dir: &str, script: &str, rule: &str) -> String {
        let ran = self.try_sh(dir, script).exits(1);
        let said = ran.stdout + &ran.stderr;
        assert!(said.contains(&format!("refused[{rule}]")), "{said}");
        said
    }

    /// Makes a clone that 0.1.0 has never touched. It has no hooks.
    pub fn clone_as(&self, name: &str) {
        self.sh("", &format!("git clone -q origin.git {name}"));
    }

    /// The document as the remote holds it.
    pub fn board(&self) -> Value {
        self.try_sh("origin.git", "git show refs/majordomus/board:board.json").exits(0).json()
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.sandbox.root.join(file)).unwrap()
    }
}

/// The repository is bare until the fixture's own `config` replaces this one, so the import leaves no reflog.
fn import(sandbox: &Sandbox, repository: &Path, stream: &str) {
    fs::write(sandbox.root.join(".home/stream"), stream).unwrap();
    fs::create_dir_all(repository).unwrap();
    let script = r#"git init -q --bare --template= . && git --git-dir . fast-import --quiet <"$HOME/stream""#;
    sandbox.sh(repository.to_str().unwrap(), script);
}
