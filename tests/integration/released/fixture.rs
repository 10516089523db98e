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

/// A released version, whose fixtures are in the folder of that name.
#[derive(Clone, Copy, PartialEq)]
pub struct Release(&'static str);

pub const V0_1_0: Release = Release("0.1.0");
pub const V0_2_0: Release = Release("0.2.0");

pub struct Fixture {
    pub sandbox: Sandbox,
    skew: SignedDuration,
}

/// How the releases name what belongs to one machine or one server.
pub fn digest(parts: &[&str], digits: usize) -> String {
    let hash = Sha256::digest(parts.iter().flat_map(|part| [part, "\0"]).collect::<String>());
    hash.iter().map(|byte| format!("{byte:02x}")).collect::<String>()[..digits].to_owned()
}

#[expect(clippy::disallowed_methods, reason = "the test harness has its own clock")]
fn real_time() -> Timestamp {
    Timestamp::now()
}

impl Fixture {
    pub fn open(Release(version): Release, name: &str) -> Self {
        let source =
            Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/released/{version}/{name}.txt"));
        let (archive, sandbox) = (fs::read_to_string(source).unwrap(), Sandbox::new());
        // The clone is to have been on this machine all along. A Mac's host name is no part of a clone's identity.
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
                "objects" => unpack(&sandbox, &path, &from_hex(content)),
                "bytes" => fs::write(path, from_hex(content)).unwrap(),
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
        sandbox.sh("", "for top in */.git; do [ -e $top/index ] || git -C ${top%/*} reset -q; done");
        Self { sandbox, skew: made.unwrap().duration_since(real_time()) }
    }

    pub fn pass_minutes(&mut self, minutes: i64) {
        self.skew += SignedDuration::from_mins(minutes);
    }

    /// git goes by the same clock, when it dates a commit and when it reads an option such as `--since=1.month`.
    pub fn try_sh(&self, dir: &str, script: &str) -> Ran {
        let now = (real_time() + self.skew).as_second();
        let git_clock =
            format!("GIT_AUTHOR_DATE='{now} +0000' GIT_COMMITTER_DATE='{now} +0000' GIT_TEST_DATE_NOW={now}");
        let clock = format!("MAJORDOMUS_CLOCK_SKEW={} {git_clock}", self.skew);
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

    /// Makes a clone that no release has touched. It has no hooks.
    pub fn clone_as(&self, name: &str) {
        self.sh("", &format!("git clone -q origin.git {name}"));
    }

    /// The `data` of a command in a new clone, which knows only what has reached the remote.
    #[track_caller]
    pub fn seen_by_a_newcomer(&self, arguments: &str) -> Value {
        let clone = self.sh(
            "",
            "clone=$(mktemp -d newcomer-XXXXXX) && git clone -q --no-local origin.git $clone && echo $clone",
        );
        let data = self.data(clone.trim(), arguments);
        self.sh(clone.trim(), "settle");
        data
    }

    /// Has today's program write the board, so that what is read afterwards has been through its format.
    pub fn rewrite_board(&self) {
        self.clone_as("rewriter");
        self.sh("rewriter", "majordomus start 'Rewrite the board' --path rewritten && settle");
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

fn unpack(sandbox: &Sandbox, repository: &Path, pack: &[u8]) {
    fs::write(sandbox.root.join(".home/pack"), pack).unwrap();
    sandbox.sh(repository.to_str().unwrap(), r#"git --git-dir . unpack-objects -q <"$HOME/pack""#);
}

fn from_hex(lines: &str) -> Vec<u8> {
    let digits = lines.replace('\n', "");
    (0..digits.len()).step_by(2).map(|at| u8::from_str_radix(&digits[at..at + 2], 16).unwrap()).collect()
}
