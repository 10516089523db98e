//! The project, its remotes, and the clones in which the team works.

use super::{Simulation, actions};

pub const TRUNK: &str = "main";
pub const ORIGIN: &str = "origin.git";
pub const FORK: &str = "fork.git";
/// The clone that stands for the hosting service. It lands branches, and pushes for people outside the team.
pub const HOST: &str = "seed";
/// A clone that only reads the board.
pub const AUDITOR: &str = "auditor";
pub const FILES: [&str; 4] = ["src/api", "src/cart", "src/tax", "src/user"];
pub const TASKS: [&str; 2] = ["T1", "T2"];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Full,
    Shallow,
    Partial,
    SingleBranch,
    /// `origin` is the fork, and `upstream` is the project.
    Fork,
    WithoutMajordomus,
}

#[derive(Debug, Clone, Copy)]
pub struct Worker {
    /// Also the name of its folder and of its session.
    pub name: &'static str,
    /// The folder of its clone. This differs from `name` for a worker in a linked worktree.
    pub clone: &'static str,
    pub kind: Kind,
    /// How many seconds its machine's clock is ahead.
    pub clock_error: i64,
}

impl Worker {
    pub fn has_majordomus(&self) -> bool {
        self.kind != Kind::WithoutMajordomus
    }

    pub fn trunk_remote(&self) -> &'static str {
        if self.kind == Kind::Fork { "upstream" } else { "origin" }
    }

    /// Returns the repository that its remote `origin` names.
    pub fn pushes_to(&self) -> &'static str {
        if self.kind == Kind::Fork { FORK } else { ORIGIN }
    }

    /// Returns the repository that `script` pushes to, if it pushes.
    pub fn destination_of(&self, script: &str) -> Option<&'static str> {
        let (_, arguments) = script.split_once("git push")?;
        Some(if arguments.contains(" upstream ") { ORIGIN } else { self.pushes_to() })
    }
}

pub struct Team {
    pub workers: Vec<Worker>,
    /// The index of the worker whose turn it is.
    pub acting: usize,
    /// Whether the project keeps `develop` and release branches beside the trunk.
    pub has_long_lived_branches: bool,
    announce: &'static str,
    /// The policy's line that names the long-lived branches. Without one, majordomus knows them by their usual names.
    exempt: &'static str,
}

impl Team {
    /// Any three seeds in a row have every kind of clone and both ways of announcing between them.
    pub fn for_seed(seed: u64) -> Self {
        let kinds = [Kind::Full, Kind::Shallow, Kind::Partial, Kind::SingleBranch, Kind::Fork];
        let kind = |offset: u64| kinds[((seed % 5 + offset) % 5) as usize];
        let worker = |name, clone, kind| Worker { name, clone, kind, clock_error: 0 };
        Self {
            workers: vec![
                worker("ann", "ann", kind(0)),
                worker("ann-tree", "ann", kind(0)),
                worker("bob", "bob", kind(1)),
                worker("cy", "cy", kind(2)),
                worker("dee", "dee", Kind::WithoutMajordomus),
            ],
            acting: 0,
            has_long_lived_branches: seed.is_multiple_of(2),
            announce: if seed.is_multiple_of(3) { "auto" } else { "explicit" },
            exempt: if seed.is_multiple_of(4) { "exempt = ['develop', 'release/*']" } else { "" },
        }
    }

    pub fn clock_error(&self, folder: &str) -> i64 {
        self.workers.iter().find(|worker| worker.name == folder).map_or(0, |worker| worker.clock_error)
    }

    fn policy(&self) -> String {
        format!(
            "[trunk]
max_behind = 3
{}
fetch_timeout = '120s'
hook_timeout = '120s'
refresh_timeout = '240s'
[board]
announce = '{}'
[await]
timeout = '0s'
[identifiers]
adr = 'adr/{{id}}-*.md'
release = 'refs/tags/v{{id}}'",
            self.exempt, self.announce
        )
    }
}

impl Simulation {
    pub fn worker(&self) -> Worker {
        self.team.workers[self.team.acting]
    }
}

pub fn set_up(sim: &mut Simulation) {
    create_project(sim);
    // Some branches are older than the clones, and so begin beyond the edge of a shallow one.
    actions::host::push_outsiders_branch(sim);
    actions::host::push_outsiders_branch(sim);
    if sim.team.has_long_lived_branches {
        actions::host::cut_long_lived_branch(sim, "develop");
    }
    sim.require(".", &format!("git clone -q {ORIGIN} {AUDITOR}"));
    for worker in sim.team.workers.clone() {
        if worker.name == worker.clone {
            create_clone(sim, worker);
        } else {
            sim.require(worker.clone, &format!("git worktree add -q ../{}", worker.name));
        }
    }
}

fn create_project(sim: &mut Simulation) {
    sim.require(".", &format!("mkdir {HOST}"));
    let files = FILES.map(|file| format!("numbers {file}")).join(" && ");
    let tasks = TASKS.map(|task| format!("task {task} Task 'status: todo'")).join(" && ");
    sim.require(
        HOST,
        &format!(
            "{files} && numbers adr/0001-first.md && alembic r0 && workplan PLAN 'status: active' && {tasks}"
        ),
    );
    sim.require(HOST, &format!("team <<'.'\n{}\n.", sim.team.policy()));
    // The history is longer than what majordomus fetches for a shallow clone.
    sim.require(HOST, "advance 150 && git tag v1.0.0 && git push -q origin v1.0.0");
    sim.require(
        ORIGIN,
        &format!("git config uploadpack.allowFilter true && git clone -q --bare --no-local . ../{FORK}"),
    );
}

fn create_clone(sim: &mut Simulation, worker: Worker) {
    let name = worker.name;
    let options = match worker.kind {
        Kind::Shallow => " --depth 1",
        Kind::Partial => " --filter=blob:none",
        Kind::SingleBranch => " --single-branch",
        Kind::Full | Kind::Fork | Kind::WithoutMajordomus => "",
    };
    sim.require(".", &format!("git clone -q{options} \"file://$ROOT/{}\" {name}", worker.pushes_to()));
    sim.require(name, &format!("git config user.name {name} && git config user.email {name}@example.com"));
    if worker.kind == Kind::Fork {
        sim.require(
            name,
            &format!("git remote add upstream \"file://$ROOT/{ORIGIN}\" && git fetch -q upstream"),
        );
    }
    if worker.has_majordomus() {
        sim.require(name, "majordomus install >/dev/null && settle");
    }
}
