//! `policy.toml`: every bound and level, with its default.

pub mod discovery;
mod entry;
pub mod keys;
mod read;
pub mod series;

use std::collections::BTreeMap;
use std::time::Duration;

pub use read::{MAX_BYTES, Mistake, is_ref_name, read};
use series::Series;

use super::chains::layout::Layout;
use super::path::{Globs, RepoPath};

use super::time::{DAY, HOUR, MINUTE};

/// A personal policy, in the common git folder.
pub const PERSONAL_FILE: &str = "majordomus-policy.toml";
pub const FILE: &str = "policy.toml";

/// The usual names of branches that live beside the trunk. `release-notes`, `v2-refactor` and `42-use-node-18.2` match none.
const LONG_LIVED_BRANCHES: [&str; 14] = [
    "main",
    "master",
    "develop",
    "development",
    "staging",
    "production",
    "stable",
    "release/*",
    "releases/*",
    "support/*",
    "release-[0-9]*",
    "release-v[0-9]*",
    "v[0-9]*.{[0-9x],[0-9][0-9]}",
    "[0-9]{.,[0-9].}{[0-9x],[0-9][0-9],[0-9].x,[0-9][0-9].x}",
];

/// Whose policy it is. Only under a project's policy is anything written to a remote.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Owner {
    /// There is no policy, so these are the defaults.
    Nobody,
    /// It was made by `init --local`, for one clone.
    Person,
    Project,
}

#[derive(Debug, Clone)]
pub struct Policy {
    pub owner: Owner,
    pub trunk: TrunkSettings,
    pub board: Board,
    pub collisions: Collisions,
    pub trivial: Trivial,
    pub identifiers: Vec<Series>,
    pub tasks: Tasks,
    pub gate: Gate,
    /// Kind of work, and the machine that does it.
    pub lanes: BTreeMap<String, String>,
    pub awaiting: Await,
    pub levels: BTreeMap<&'static str, Level>,
    /// What could not be read. Each such key has its default.
    pub mistakes: Vec<Mistake>,
}

#[derive(Debug, Clone)]
pub struct TrunkSettings {
    /// Whether a clone without a remote is cut off from the project, and so is no authority on it.
    pub has_remote: bool,
    pub remote: Option<String>,
    pub branch: Option<String>,
    pub max_behind: usize,
    pub exempt: Globs,
    pub max_fetch_age: Duration,
    pub fetch_timeout: Duration,
    pub hook_timeout: Duration,
    pub refresh_timeout: Duration,
    pub release_tags: Globs,
}

#[derive(Debug, Clone)]
pub struct Board {
    pub enabled: bool,
    pub remote: Option<String>,
    pub reference: String,
    pub heartbeat: Duration,
    pub lease: Duration,
    pub shared_paths: Globs,
    pub pushes_per_minute: usize,
    /// How long work counts without a commit.
    pub max_branch_age: Duration,
    pub announce: Announce,
    pub publish: Publish,
}

/// How a session opens.
#[derive(
    Debug, Clone, Copy, PartialEq, clap::ValueEnum, serde::Serialize, serde::Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Announce {
    /// By `majordomus start`
    Explicit,
    /// By the first commit, or an agent's first edit
    Auto,
}

/// The branches of Dependabot, Renovate, release-please, Changesets, and the merge queues of GitHub, Mergify and Graphite.
const BOT_BRANCHES: [&str; 7] = [
    "dependabot/*",
    "renovate/*",
    "release-please--*",
    "changeset-release/*",
    "gh-readonly-queue/*",
    "mergify/merge-queue/*",
    "gtmq_*",
];

/// How much is published of work that is not on the remote, from the strictest on.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize,
)]
#[serde(rename_all = "lowercase")]
pub enum Publish {
    #[default]
    Off,
    On,
    Names,
}

impl Publish {
    /// Says what others can see under this setting.
    pub fn summary(self) -> &'static str {
        match self {
            Self::Off => {
                "your git name and e-mail address, what you type or push, and the numbers that you reserve"
            }
            Self::On => {
                "your git name and e-mail address, what you type or push, and which lines your unpushed work changes in files that the remote has"
            }
            Self::Names => {
                "your git name, e-mail address and host name, what you type or push, and the branches, files and line numbers of your unpushed work"
            }
        }
    }

    /// Reads a value of the policy or of git's configuration.
    pub fn named(value: &str) -> Option<Self> {
        match value.trim().to_lowercase().as_str() {
            "false" | "no" | "off" | "0" => Some(Self::Off),
            "true" | "yes" | "on" | "1" => Some(Self::On),
            "names" => Some(Self::Names),
            _ => None,
        }
    }
}

#[derive(Debug, Clone)]
pub struct Collisions {
    /// Branches whose collisions are muted.
    pub ignore: Globs,
    pub enabled: bool,
    /// The folders that hold chains of migrations. `None` finds them by their layout.
    pub chains: Option<Vec<RepoPath>>,
}

#[derive(Debug, Clone)]
pub struct Trivial {
    pub max_lines: usize,
    pub paths: Globs,
}

#[derive(Debug, Clone)]
pub struct Tasks {
    pub paths: Vec<RepoPath>,
    pub decisions: Vec<RepoPath>,
    /// The folder of a Backlog.md project.
    pub backlog: Option<RepoPath>,
    /// Other checkouts, from the top of this one.
    pub peers: Vec<String>,
}

#[derive(Debug, Clone)]
pub struct Gate {
    pub commands: Vec<String>,
    pub timeout: Duration,
}

#[derive(Debug, Clone)]
pub struct Await {
    pub timeout: Duration,
    pub mcp_timeout: Duration,
    pub poll: Duration,
    pub logbook: bool,
}

impl Default for Policy {
    fn default() -> Self {
        let seconds = Duration::from_secs;
        Self {
            owner: Owner::Nobody,
            trunk: TrunkSettings {
                has_remote: false,
                remote: None,
                branch: None,
                max_behind: 50,
                exempt: Globs::new(LONG_LIVED_BRANCHES).unwrap_or_default(),
                max_fetch_age: 10 * MINUTE,
                fetch_timeout: seconds(5),
                hook_timeout: seconds(2),
                refresh_timeout: MINUTE,
                release_tags: Globs::new(["v*"]).unwrap_or_default(),
            },
            board: Board {
                enabled: true,
                remote: None,
                reference: "refs/majordomus/board".to_owned(),
                heartbeat: 10 * MINUTE,
                lease: 2 * HOUR,
                shared_paths: Globs::default(),
                pushes_per_minute: 4,
                max_branch_age: 14 * DAY,
                announce: Announce::Explicit,
                publish: Publish::On,
            },
            collisions: Collisions {
                ignore: Globs::new(BOT_BRANCHES).unwrap_or_default(),
                enabled: true,
                chains: None,
            },
            trivial: Trivial { max_lines: 5, paths: Globs::default() },
            identifiers: Vec::new(),
            tasks: Tasks {
                paths: vec!["workplans".into()],
                decisions: vec!["decisions".into()],
                backlog: None,
                peers: Vec::new(),
            },
            gate: Gate { commands: Vec::new(), timeout: 30 * MINUTE },
            lanes: BTreeMap::new(),
            // Each sits under the limit that would kill the call: agents' shells commonly allow 120 s, and
            // the strictest MCP clients allow 60 s, with no way to raise it.
            awaiting: Await {
                timeout: seconds(100),
                mcp_timeout: seconds(45),
                poll: seconds(15),
                logbook: true,
            },
            levels: BTreeMap::new(),
            mistakes: Vec::new(),
        }
    }
}

impl Policy {
    pub fn chains(&self) -> Layout<'_> {
        Layout { listed: self.collisions.chains.as_deref() }
    }

    pub fn announces_itself(&self) -> bool {
        self.board.enabled && self.board.announce == Announce::Auto
    }

    /// Backlog.md's folder, if the series numbers its tasks. There 8.1 is a part of 8, and no version.
    pub fn backlog_of(&self, series: &Series) -> Option<&RepoPath> {
        let holds_it =
            |folder: &&RepoPath| matches!(series.folder().strip_prefix(folder.as_str()), Some("" | "/tasks"));
        self.tasks.backlog.as_ref().filter(holds_it)
    }

    pub fn series(&self, name: &str) -> Option<&Series> {
        self.identifiers.iter().find(|series| series.name == name)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Off,
    Warn,
    Refuse,
}

impl Level {
    pub const ALL: [Self; 3] = [Self::Refuse, Self::Warn, Self::Off];

    pub fn name(self) -> &'static str {
        match self {
            Self::Off => "off",
            Self::Warn => "warn",
            Self::Refuse => "refuse",
        }
    }
}
