//! Commands that we tell people to run. They are typed, and a test parses each kind with the real
//! command-line definition, so a repair cannot name a command that does not exist.

use std::fmt;

use super::agents::Agent;
use super::path::RepoPath;
use super::text::shell_word;
use super::work::Target;

#[derive(Debug, Clone, PartialEq)]
pub enum Action {
    Init,
    Install,
    InstallInConfig,
    InstallAgent(Agent),
    InstallHeadless(Agent),
    UninstallAgent(Agent),
    Doctor,
    Context,
    Board,
    Check,
    Finish,
    Abandon,
    Ask {
        text: String,
        to: String,
    },
    Answer {
        item: String,
        text: String,
    },
    TasksCheck,
    TasksList,
    TasksReady,
    Start {
        intent: String,
        paths: Vec<RepoPath>,
        ids: Vec<String>,
    },
    Claim {
        paths: Vec<RepoPath>,
        ids: Vec<String>,
        take_over: Option<String>,
    },
    ClaimNext {
        series: String,
    },
    Take {
        item: String,
    },
    TakeOver {
        item: String,
        why: String,
    },
    Handover {
        note: String,
        to: Option<String>,
    },
    Decline {
        why: String,
    },
    Update {
        from: Option<String>,
    },
    /// `update --resolve`.
    Resolve {
        from: Option<String>,
    },
    /// `condition` is the flag, without its dashes.
    Await {
        condition: &'static str,
        subject: Option<String>,
    },
    AwaitHelp,
    AwaitFree {
        path: RepoPath,
    },
    AwaitResume {
        handle: String,
    },
    Handbook {
        into: String,
    },
    ReplaceSite {
        out: String,
        with_board: bool,
    },
    CockpitOnFreePort,
    /// `wait`, with its arguments.
    Wait(Vec<String>),
    /// A git command that runs at the top of the work tree.
    Git(Vec<String>),
    /// Any other program, with its arguments.
    Program(Vec<String>),
    /// Puts this folder first on the shell's PATH.
    PutOnPath(String),
    /// The same action in another worktree.
    In(String, Box<Action>),
}

/// Where the reader of a command stands.
#[derive(Debug, Clone, PartialEq)]
pub struct Place {
    /// The `-C` that they gave.
    pub dir: Option<String>,
    pub folder: RepoPath,
}

impl Default for Place {
    fn default() -> Self {
        Self { dir: None, folder: RepoPath::top() }
    }
}

impl Action {
    /// Returns the command that brings `target` into the checkout. An unknown target has none: a person must choose.
    pub fn update_from(target: &Target) -> Option<Self> {
        (*target != Target::Unknown).then_some(Self::Update { from: None })
    }

    pub fn git<'a>(words: impl IntoIterator<Item = &'a str>) -> Self {
        Self::Git(words.into_iter().map(str::to_owned).collect())
    }

    /// By default git overwrites an ignored file that the other commit tracks, and that may be the only copy.
    pub fn switch<'a>(words: impl IntoIterator<Item = &'a str>) -> Self {
        Self::git(["switch", "--no-overwrite-ignore"].into_iter().chain(words))
    }

    /// Whether it publishes the name of the branch that is checked out.
    pub fn announces(&self) -> bool {
        matches!(self, Self::Start { .. } | Self::Claim { .. } | Self::ClaimNext { .. })
    }

    /// Updates the tracking ref of `branch`, also in a single-branch clone and beside a tag of that name.
    pub fn fetch_branch(remote: &str, branch: &str) -> Self {
        Self::git(["fetch", remote, &format!("+refs/heads/{branch}:refs/remotes/{remote}/{branch}")])
    }

    pub fn update_submodules(paths: &[RepoPath]) -> Self {
        Self::git(
            ["submodule", "update", "--recursive", "--"]
                .into_iter()
                .chain(paths.iter().map(RepoPath::as_str)),
        )
    }

    pub fn program<'a>(words: impl IntoIterator<Item = &'a str>) -> Self {
        Self::Program(words.into_iter().map(str::to_owned).collect())
    }

    pub fn words(&self, place: &Place) -> Vec<String> {
        let path = |path: &RepoPath| path.argument(&place.folder);
        let mut line = Line::new("majordomus", place);
        match self {
            Self::Init => line.words(["init"]),
            Self::Install => line.words(["install"]),
            Self::InstallInConfig => line.words(["install", "--git-config"]),
            Self::InstallAgent(agent) => line.words(["install", "--agent", agent.name()]),
            Self::InstallHeadless(agent) => line.words(["install", "--agent", agent.name(), "--headless"]),
            Self::UninstallAgent(agent) => line.words(["uninstall", "--agent", agent.name()]),
            Self::Doctor => line.words(["doctor"]),
            Self::Context => line.words(["context"]),
            Self::Board => line.words(["board"]),
            Self::Check => line.words(["check"]),
            Self::Finish => line.words(["finish"]),
            Self::Abandon => line.words(["finish", "--abandon"]),
            Self::Ask { text, to } => line.words(["ask", text]).flag("--to", [to]),
            Self::Answer { item, text } => {
                line.words(["answer"]).words(item.starts_with('-').then_some("--")).words([item, text])
            }
            Self::TasksCheck => line.words(["tasks", "check"]),
            Self::TasksList => line.words(["tasks", "list"]),
            Self::TasksReady => line.words(["tasks", "list", "--ready"]),
            Self::Start { intent, paths, ids } => line
                .words(["start", intent.trim_start_matches(['-', ' '])])
                .flag("--path", paths.iter().map(path))
                .flag("--id", ids),
            Self::Claim { paths, ids, take_over } => line
                .words(["claim"])
                .words(paths.iter().map(path))
                .flag("--id", ids)
                .flag("--take-over", take_over),
            Self::ClaimNext { series } => line.words(["claim"]).flag("--next", [series]),
            Self::Take { item } if item.starts_with('-') => line.words(["take", "--", item]),
            Self::Take { item } => line.words(["take", item]),
            Self::TakeOver { item, why } => line
                .words(["take"])
                .flag("--take-over", [why])
                .words(item.starts_with('-').then_some("--"))
                .words([item]),
            Self::Handover { note, to } => line
                .words(["handover"])
                .flag("--to", to)
                .words(note.starts_with('-').then_some("--"))
                .words([note]),
            Self::Decline { why } => line.words(["decline", why]),
            Self::Update { from } => line.words(["update"]).flag("--from", from),
            Self::Resolve { from } => line.words(["update", "--resolve"]).flag("--from", from),
            Self::Await { condition, subject: None } => line.words(["await", &format!("--{condition}")]),
            Self::Await { condition, subject } => {
                line.words(["await"]).flag(&format!("--{condition}"), subject)
            }
            Self::AwaitHelp => line.words(["await", "--help"]),
            Self::AwaitFree { path: wanted } => line.words(["await"]).flag("--free", [path(wanted)]),
            Self::AwaitResume { handle } => line.words(["await", "--resume", handle]),
            Self::Handbook { into } => line.words(["handbook"]).flag("--into", [into]),
            Self::ReplaceSite { out, with_board } => line
                .words(["site"])
                .flag("--out", [out])
                .words(with_board.then_some("--with-board"))
                .words(["--force"]),
            Self::CockpitOnFreePort => line.words(["cockpit", "--port", "0"]),
            Self::Wait(words) => line.words(["wait"]).words(words),
            Self::Git(words) => {
                line = Line::new("git", place);
                if !place.folder.is_top() {
                    line.words(["-C".to_owned(), path(&RepoPath::top())]);
                }
                line.words(words)
            }
            Self::Program(words) => return words.clone(),
            Self::PutOnPath(folder) => return vec!["export".to_owned(), format!("PATH={folder}:$PATH")],
            Self::In(dir, action) => {
                return action.words(&Place { dir: Some(dir.clone()), ..Place::default() });
            }
        };
        line.0
    }

    pub fn command(&self, place: &Place) -> String {
        if let Self::PutOnPath(folder) = self {
            return format!("export PATH={}:\"$PATH\"", shell_word(folder));
        }
        self.words(place).iter().map(|word| shell_word(word)).collect::<Vec<_>>().join(" ")
    }
}

struct Line(Vec<String>);

impl Line {
    fn new(program: &str, place: &Place) -> Self {
        let mut line = Self(vec![program.to_owned()]);
        if let Some(dir) = &place.dir {
            line.words(["-C", dir]);
        }
        line
    }

    fn words(&mut self, words: impl IntoIterator<Item = impl AsRef<str>>) -> &mut Self {
        self.0.extend(words.into_iter().map(|word| word.as_ref().to_owned()));
        self
    }

    fn flag(&mut self, flag: &str, values: impl IntoIterator<Item = impl AsRef<str>>) -> &mut Self {
        for value in values {
            match value.as_ref() {
                dashed if dashed.starts_with('-') => self.words([format!("{flag}={dashed}")]),
                value => self.words([flag, value]),
            };
        }
        self
    }
}

/// One or more actions, as a line for a shell.
#[derive(Debug, Clone, PartialEq)]
pub struct Repair {
    pub actions: Vec<Action>,
    pub place: Place,
}

impl From<Action> for Repair {
    fn from(action: Action) -> Self {
        vec![action].into()
    }
}

impl From<Vec<Action>> for Repair {
    fn from(actions: Vec<Action>) -> Self {
        Self { actions, place: Place::default() }
    }
}

impl fmt::Display for Repair {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let commands: Vec<String> = self.actions.iter().map(|action| action.command(&self.place)).collect();
        f.write_str(&commands.join(" && "))
    }
}

impl serde::Serialize for Repair {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
