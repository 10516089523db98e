//! `wait` and `inspect`: the real binary, over HTTP, against a scripted GitHub on loopback.

mod access;
mod checks;
mod conflicts;
pub mod fake;
mod gitea;
mod releases;
mod resuming;
mod state;
mod transport;
mod unawaited;

use std::fs::File;
use std::process::{Child, Command};

use fake::{GitHub, TOKEN};
use serde_json::Value;

use crate::harness::{Ran, Sandbox, eventually};

const HEAD: &str = "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa";
const MERGE: &str = "pr-merged --pr 7";

struct Scene {
    sandbox: Sandbox,
    github: GitHub,
}

/// Plays a scenario with GraphQL, and again with GraphQL forbidden.
fn both_apis(world: &str, scenario: impl Fn(&Scene)) {
    for forbids_graphql in [false, true] {
        println!("GraphQL is forbidden: {forbids_graphql}");
        let scene = Scene::new(world);
        scene.github.stage().forbids_graphql = forbids_graphql;
        scenario(&scene);
    }
}

/// Both APIs give this verdict on the world, and the same observation.
#[track_caller]
fn inspected(world: &str, subject: &str, state: &str, reason: &str) {
    let scene = Scene::new(world);
    let first = scene.inspect(subject).is(state, reason);
    scene.github.stage().forbids_graphql = true;
    assert_eq!(scene.inspect(subject).is(state, reason).0["observation"], first.0["observation"]);
}

impl Scene {
    fn new(world: &str) -> Self {
        Self { sandbox: Sandbox::new(), github: GitHub::new(world) }
    }

    /// `line` gets the usual repository and head, unless it names its own.
    fn command(&self, line: &str) -> Command {
        let mut command = self.sandbox.majordomus("", &["--json"]);
        command.args(shlex::split(line).unwrap()).envs(self.github.environment());
        let timing = [("--interval", "0.01"), ("--timeout", "100")].into_iter();
        let usual = [("--repo", "acme/app"), ("--head", HEAD)].into_iter();
        for (flag, value) in usual.chain(timing.filter(|_| line.starts_with("wait"))) {
            if !line.contains(flag) {
                command.args([flag, value]);
            }
        }
        command
    }

    fn inspect(&self, subject: &str) -> Envelope {
        Envelope::of(&mut self.command(&format!("inspect {subject}")))
    }

    fn wait(&self, subject: &str) -> Envelope {
        Envelope::of(&mut self.command(&format!("wait {subject}")))
    }

    fn begin(&self, subject: &str) -> Waiter<'_> {
        self.spawn(&mut self.command(&format!("wait {subject}")))
    }

    fn spawn(&self, command: &mut Command) -> Waiter<'_> {
        let output = File::create(self.sandbox.root.join("result")).unwrap();
        Waiter { scene: self, child: command.stdout(output).spawn().unwrap() }
    }

    fn read(&self, file: &str) -> String {
        std::fs::read_to_string(self.sandbox.root.join(file)).unwrap_or_default()
    }

    fn write(&self, file: &str, content: impl AsRef<[u8]>) {
        let path = self.sandbox.root.join(file);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }
}

struct Waiter<'a> {
    scene: &'a Scene,
    child: Child,
}

impl Waiter<'_> {
    /// Goes on for more requests than a few rounds take, and returns them.
    #[track_caller]
    fn keeps_waiting(&mut self) -> Vec<fake::Request> {
        let before = self.scene.github.log().len();
        eventually("more requests", || {
            assert!(self.child.try_wait().unwrap().is_none(), "it ended: {}", self.scene.read("result"));
            self.scene.github.log().len() >= before + 20
        });
        self.scene.github.log().split_off(before)
    }

    fn signal(&self, name: &str) {
        self.scene.sandbox.sh("", &format!("kill -s {name} {}", self.child.id()));
    }

    #[track_caller]
    fn result(mut self) -> Envelope {
        let code = self.child.wait().unwrap().code().unwrap_or(-1);
        Envelope::read(&Ran { code, stdout: self.scene.read("result"), stderr: String::new() })
    }
}

impl Drop for Waiter<'_> {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

struct Envelope(Value);

impl Envelope {
    #[track_caller]
    fn of(command: &mut Command) -> Self {
        Self::read(&command.output().unwrap().into())
    }

    /// Checks what holds for every result.
    #[track_caller]
    fn read(ran: &Ran) -> Self {
        let envelope = ran.json();
        assert_eq!((ran.stdout.lines().count(), &*ran.stderr), (1, ""), "{ran:?}");
        assert_eq!(ran.code, if envelope["state"] == "operational-error" { 2 } else { 0 }, "{ran:?}");
        assert!(!ran.stdout.contains(TOKEN), "{ran:?}");
        Self(envelope)
    }

    #[track_caller]
    fn is(self, state: &str, reason: &str) -> Self {
        let said = self.0["reason"].as_str().unwrap();
        assert!(self.0["state"] == state && said.contains(reason), "not {state}: {reason}\n{}", self.0);
        self
    }

    fn metric(&self, name: &str) -> u64 {
        self.0["metrics"][name].as_u64().unwrap()
    }
}

/// A TOML list of `count` names in one state: `PREFIX0`, `PREFIX1` and so on.
fn many(prefix: &str, count: usize, state: &str) -> String {
    (0..count).map(|number| format!("['{prefix}{number}', '{state}'],")).collect()
}
