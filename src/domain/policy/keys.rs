//! The one list of policy keys. The reader, the reference, the JSON Schema and `doctor` all work from it.

use std::time::Duration;

use serde_json::{Value, json};

use super::Policy;
use crate::domain::path::{Globs, RepoPath};
use crate::domain::time;

pub struct Key {
    pub table: &'static str,
    pub name: &'static str,
    pub doc: &'static str,
    pub field: fn(&mut Policy) -> Field<'_>,
}

/// A key's place in the policy, and so its type.
pub enum Field<'a> {
    Switch(&'a mut bool),
    Announce(&'a mut super::Announce),
    Publish(&'a mut super::Publish),
    Count(&'a mut usize),
    Duration(&'a mut Duration),
    /// A duration that cannot be zero.
    Period(&'a mut Duration),
    Remote(&'a mut Option<String>),
    Branch(&'a mut Option<String>),
    Ref(&'a mut String),
    Globs(&'a mut Globs),
    Folder(&'a mut Option<RepoPath>),
    Paths(&'a mut Vec<RepoPath>),
    /// Paths, where an empty list is not the same as none.
    Folders(&'a mut Option<Vec<RepoPath>>),
    Texts(&'a mut Vec<String>),
}

/// Tables whose keys the repository chooses, with what each holds.
pub const OPEN_TABLES: [(&str, &str); 3] = [
    ("identifiers", "A series' name, and a pattern with one `{id}` over files or `refs/tags/`."),
    ("lanes", "A kind of work, and the host name of the machine that does it."),
    ("rules", "A rule's name, and its level: `refuse`, `warn` or `off`."),
];

macro_rules! keys {
    ($($table:literal $name:literal $kind:ident($($field:ident).+) $doc:literal)+) => {
        &[$(Key { table: $table, name: $name, doc: $doc, field: |policy| Field::$kind(&mut policy.$($field).+) }),+]
    };
}

pub static KEYS: &[Key] = keys! {
    "trunk" "has_remote" Switch(trunk.has_remote)
        "Whether the project has a remote, so that a checkout without one is `unverified`. `init` sets it."
    "trunk" "remote" Remote(trunk.remote)
        "The configured remote that holds the trunk. Unset: `upstream`, else `origin`, else the only remote."
    "trunk" "branch" Branch(trunk.branch)
        "The trunk. Unset: the remote's default branch; with no remote, `main`, else `master`, else the only branch."
    "trunk" "max_behind" Count(trunk.max_behind) "How many commits a checkout may be behind the trunk."
    "trunk" "exempt" Globs(trunk.exempt) "Long-lived branches beside the trunk. They are never behind, and work that is cut from one is bound for it."
    "trunk" "max_fetch_age" Duration(trunk.max_fetch_age) "How old an answer pre-commit may judge by."
    "trunk" "fetch_timeout" Duration(trunk.fetch_timeout) "How long a command waits for the remote."
    "trunk" "hook_timeout" Duration(trunk.hook_timeout) "How long pre-commit waits for the remote."
    "trunk" "refresh_timeout" Period(trunk.refresh_timeout)
        "How long the background refresher goes on. A remote that says nothing is given up after half of it."
    "trunk" "release_tags" Globs(trunk.release_tags) "Tags that name releases."
    "board" "enabled" Switch(board.enabled) "Whether there is a board. Without one, no rule about sessions or claims fires."
    "board" "remote" Remote(board.remote) "The configured remote that holds the board. Unset: the trunk's remote."
    "board" "ref" Ref(board.reference) "The ref that holds the board. A branch works too, for hosts that refuse other refs."
    "board" "heartbeat" Duration(board.heartbeat) "The least time between two heartbeats of one session."
    "board" "lease" Period(board.lease) "How long a silent session keeps its claims."
    "board" "shared_paths" Globs(board.shared_paths) "Paths that anyone may touch, whoever claims them."
    "board" "pushes_per_minute" Count(board.pushes_per_minute)
        "How often all clones together aim to push in the background. Commands and the renewal of leases do not wait for it."
    "board" "announce" Announce(board.announce) "How a session opens. `explicit`: by `start`. `auto`: by the first commit or an agent's first edit, with no claims; a free identifier is then reserved as it is committed."
    "collisions" "enabled" Switch(collisions.enabled) "Whether changes are compared, and the remote's branches fetched for that."
    "collisions" "ignore" Globs(collisions.ignore) "Branches whose collisions are muted. `git config majordomus.ignore` adds to them."
    "collisions" "publish" Publish(board.publish)
        "What others see of work that is not on the remote. `false`: only its numbers and what the worker types. `true`: also the person and the changed lines. `\"names\"`: also the names of its branch, its new files and the host. The strictest of the trunk's policy, the checkout's and `git config majordomus.publish` applies."
    "collisions" "max_branch_age" Period(board.max_branch_age) "How long a branch without a commit still counts as work."
    "collisions" "chains" Folders(collisions.chains)
        "The folders that hold Django or Alembic migrations; `[]` turns chains off. Unset: each folder named `migrations` or `versions`."
    "trivial" "max_lines" Count(trivial.max_lines)
        "The most lines, added plus removed, in a trivial change. A binary file, rename or deletion is never trivial."
    "trivial" "paths" Globs(trivial.paths) "Paths whose changes are not counted. Identifier and task rules still apply."
    "tasks" "paths" Paths(tasks.paths) "Folders or files that hold workplans."
    "tasks" "decisions" Paths(tasks.decisions) "Folders or files that hold decisions."
    "tasks" "backlog" Folder(tasks.backlog) "The folder of a Backlog.md project, whose tasks are then read too."
    "tasks" "peers" Texts(tasks.peers) "Other checkouts in which ids resolve, from the top of this one."
    "gate" "commands" Texts(gate.commands) "Shell commands that `finish` runs in order. Nothing else runs them."
    "gate" "timeout" Period(gate.timeout) "How long each gate command may run."
    "await" "timeout" Duration(awaiting.timeout) "How long one `await` call blocks."
    "await" "mcp_timeout" Duration(awaiting.mcp_timeout) "The longest that any wait blocks over MCP."
    "await" "poll" Period(awaiting.poll) "How often a wait asks the remote, and looks again without a file event."
    "await" "logbook" Switch(awaiting.logbook) "Whether verbs are recorded locally, to advise when to retry and show what is running."
};

impl Key {
    pub fn dotted(&self) -> String {
        format!("{}.{}", self.table, self.name)
    }

    /// The key's value in `policy`, as it would be written; null when it is unset.
    pub fn value(&self, policy: &Policy) -> Value {
        match (self.field)(&mut policy.clone()) {
            Field::Switch(on) => json!(on),
            Field::Announce(how) => json!(how),
            Field::Publish(super::Publish::Names) => json!("names"),
            Field::Publish(how) => json!(*how == super::Publish::On),
            Field::Count(count) => json!(count),
            Field::Duration(duration) | Field::Period(duration) => json!(time::exact(*duration)),
            Field::Remote(name) | Field::Branch(name) => json!(name),
            Field::Ref(name) => json!(name),
            Field::Globs(globs) => json!(globs.patterns()),
            Field::Folder(folder) => json!(folder),
            Field::Paths(paths) => json!(paths),
            Field::Folders(folders) => json!(folders),
            Field::Texts(texts) => json!(texts),
        }
    }
}

pub fn tables() -> impl Iterator<Item = &'static str> {
    KEYS.iter().map(|key| key.table).chain(OPEN_TABLES.map(|(name, _)| name))
}
