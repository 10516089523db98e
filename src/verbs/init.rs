use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::facts::Trunk;
use crate::domain::facts::source::Authority;
use crate::domain::note::Note;
use crate::domain::path::{Globs, RepoPath};
use crate::domain::policy::discovery::Discovered;
use crate::domain::policy::{self, Announce, Owner, Policy, keys};
use crate::domain::repair::Action;
use crate::host::git::Repo;
use crate::host::remote::Remotes;
use crate::host::{self, state};
use crate::verbs::install;
use crate::verbs::shared::installation::Installed;
use crate::verbs::tasks::backlog;
use crate::verbs::{Call, Failure, Report, Verb};

/// Write a short policy.toml if there is none, install the hooks, and say what the board will publish
#[derive(Debug, Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Init {
    /// How a session opens under the new policy
    #[arg(long, value_name = "HOW")]
    pub announce: Option<Announce>,
    /// For one person: keep the policy and the board in this clone, change no tracked file, and never write to the remote
    #[arg(long)]
    pub local: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Initialised {
    /// Whether this call wrote a policy.
    pub wrote_policy: bool,
    /// Where the personal policy is, if that applies.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub personal_policy: Option<String>,
    /// The folder of the Backlog.md project that the new policy names.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub backlog: Option<RepoPath>,
    /// What the new policy was fitted to. Empty if there was a policy already.
    pub discovered: Discovered,
    pub installed: Installed,
    /// The remote that holds the trunk; null when the local trunk is the authority.
    pub remote: Option<String>,
    pub remotes: Vec<String>,
    /// Where the board is published; null if it is closed or stays in this clone.
    pub board: Option<String>,
    pub board_enabled: bool,
    pub announce: Announce,
    pub publishes_footprints: bool,
    #[serde(skip)]
    pub publish: policy::Publish,
    pub next: String,
}

impl Verb for Init {
    const NAME: &'static str = "init";
    type Data = Initialised;

    fn run(self, call: &Call) -> anyhow::Result<Report<Initialised>> {
        let repo = call.repo()?;
        // A branch that predates the policy has the trunk's, and a second one would conflict with it.
        let existing = host::policy::load(repo)?;
        if self.local && existing.as_ref().is_some_and(|policy| policy.owner == Owner::Project) {
            let cause = "nothing was changed: this project has a policy of its own, which applies to you too";
            return Err(Failure::mended_by(Action::Install, cause));
        }
        // Plain `init` in personal mode writes a policy for the project.
        let existing = existing.filter(|policy| self.local || policy.owner == Owner::Project);
        let wrote_policy = existing.is_none();
        let advice = existing.as_ref().and_then(|policy| backlog::advice(repo, policy));
        let project = wrote_policy.then(|| host::workplans::backlog::find(repo)).flatten();
        let has_remote = !repo.config()?.remotes().is_empty();
        let discovered = if wrote_policy { discover(repo)? } else { Discovered::default() };
        if wrote_policy {
            let announce = self.announce.or(self.local.then_some(Announce::Auto));
            let text = starter(announce, has_remote, &discovered)
                + &project.as_ref().map(backlog::tables).unwrap_or_default();
            let file =
                if self.local { host::policy::personal_file(repo) } else { repo.top.join(policy::FILE) };
            state::replace(&file, text.as_bytes())?;
        }
        if wrote_policy && self.local {
            // This still holds if the project adopts a policy later.
            repo.git(["config", "--local", "majordomus.publish", "false"]).bytes()?;
        }
        let policy = call.policy()?;
        let Report { data: installed, mut findings, mut notes, .. } = install::git_hooks(call, false)?;
        findings.extend(
            policy
                .mistakes
                .iter()
                .map(|mistake| crate::domain::rules::policy_invalid::finding(mistake).lenient_if(true)),
        );
        notes.extend(advice);
        let unmet = self.announce.filter(|wanted| *wanted != policy.board.announce);
        notes
            .extend(unmet.map(|wanted| {
                Note::AnnounceKept(if wanted == Announce::Auto { "auto" } else { "explicit" })
            }));
        if has_remote && !policy.trunk.has_remote && policy.trunk.remote.is_none() {
            notes.push(Note::RemoteUnrecorded);
        }
        let remotes = Remotes::new(repo, &policy)?;
        if let Authority::Unknown(reason) = &remotes.trunk {
            notes.push(Note::NoTrunk(reason.clone()));
        }
        let next = next_steps(wrote_policy && !self.local, &installed.to_commit, &policy);
        let initialised = Initialised {
            wrote_policy,
            personal_policy: self.local.then(|| host::hooks::shown(repo, &host::policy::personal_file(repo))),
            publish: remotes.publish_setting(None),
            backlog: project.map(|project| project.folder),
            discovered,
            installed,
            remote: remotes.trunk.remote().map(str::to_owned),
            remotes: repo.config()?.remotes().into_iter().map(str::to_owned).collect(),
            board: remotes.board_remote().map(|remote| format!("{} on {remote}", policy.board.reference)),
            board_enabled: policy.board.enabled,
            announce: policy.board.announce,
            publishes_footprints: policy.collisions.enabled && policy.board.publish != policy::Publish::Off,
            next: next.iter().map(|action| call.command(action)).collect::<Vec<_>>().join(" && "),
        };
        Ok(Report::new(initialised).findings(findings).notes(notes))
    }
}

/// Looks at the tracked files, and at the remote's branches as the user last fetched them.
fn discover(repo: &Repo) -> anyhow::Result<Discovered> {
    let listing = repo.git(["ls-files", "-z"]).bytes()?;
    let files: Vec<RepoPath> = listing.split(|&byte| byte == 0).map(RepoPath::from_bytes).collect();
    let policy = Policy::default();
    let (_, tracking) = repo.branches_and_tracking(Remotes::new(repo, &policy)?.trunk.remote())?;
    let mut branches: Vec<&str> = tracking.keys().map(|name| name.as_str()).collect();
    let trunk = Trunk::guess(&branches);
    branches.retain(|name| Some(*name) != trunk);
    Ok(Discovered::of(&files, &branches, &policy))
}

/// Commits all that was written, since pre-commit and prek refuse every commit while their file is unstaged.
fn next_steps(wrote_policy: bool, hook_files: &[String], policy: &Policy) -> Vec<Action> {
    let written =
        wrote_policy.then_some(policy::FILE).into_iter().chain(hook_files.iter().map(String::as_str));
    let files: Vec<&str> = written.collect();
    if files.is_empty() {
        return vec![Action::Context];
    }
    // The policy may arrive unannounced, but the hooks already judge any other file.
    let start = (!hook_files.is_empty() && !policy.announces_itself()).then(|| Action::Start {
        intent: "adopt majordomus".to_owned(),
        paths: hook_files.iter().map(|file| RepoPath::from_bytes(file.as_bytes())).collect(),
        ids: Vec::new(),
    });
    let git = |words: &[&str]| Action::git([words, &files].concat());
    start.into_iter().chain([git(&["add"]), git(&["commit", "-m", "Adopt majordomus"])]).collect()
}

/// A policy with what `init` has been told or has seen, and the keys that a team is most likely to change.
fn starter(announce: Option<Announce>, has_remote: bool, discovered: &Discovered) -> String {
    let mut policy = Policy::default();
    let mut shown = vec!["trunk.max_behind", "board.lease", "trivial.max_lines", "gate.commands"];
    if has_remote {
        policy.trunk.has_remote = true;
        shown.push("trunk.has_remote");
    }
    if let Ok(shared_paths) = Globs::new(&discovered.shared_paths)
        && !discovered.shared_paths.is_empty()
    {
        policy.board.shared_paths = shared_paths;
        shown.push("board.shared_paths");
    }
    let mut text =
        "# Read by majordomus. Every key is optional; `majordomus doctor` shows the bounds in force.\n"
            .to_owned();
    let keys: Vec<_> = keys::KEYS.iter().filter(|key| shown.contains(&key.dotted().as_str())).collect();
    for table in keys.chunk_by(|a, b| a.table == b.table) {
        text += &format!("\n[{}]\n", table[0].table);
        for key in table {
            let gist = key.doc.split_inclusive(". ").next().unwrap_or(key.doc).trim_end();
            text += &format!("# {gist}\n{} = {}\n", key.name, key.value(&policy));
        }
        if let Some(how) = announce.filter(|_| table[0].table == "board") {
            text += "# How a session opens: \"explicit\", by `majordomus start`, or \"auto\", by the first commit.\n";
            text += &format!("announce = {}\n", serde_json::json!(how));
        }
    }
    text
}
