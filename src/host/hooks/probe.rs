//! Has git run a hook while we refuse on purpose, to see whether we are reached and whether that counts.

use std::collections::HashMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::TempDir;

use super::site::{self, Site};
use super::{configured, entries, read_bytes, read_text, scratch, stand_ins};
use crate::domain::hooks::{Event, SWITCHES, husky, says_program_is_missing};
use crate::host::git::{GitCommand, Repo};
use crate::host::process::Exit;
use crate::host::{Result, env, file_error, platform};

/// Names the folder in which we leave word. Shims also skip their chained hook when it is set.
const VARIABLE: &str = "MAJORDOMUS_PROBE";
/// In that folder, asks us to pass instead.
const PASS: &str = "pass";
/// In that folder, tell what pre-push was given. A hook that calls us twice may leave both.
const REFS: &str = "refs";
const NO_REFS: &str = "no-refs";
pub const TIMEOUT: Duration = Duration::from_secs(20);

/// A hook's first step. Returns the exit code with which to end at once, if `doctor` is probing.
pub fn answer(event: &str, has_refs: impl FnOnce() -> bool) -> Option<u8> {
    // A hook that somebody wrote by hand would take a crash for a refusal.
    platform::succeed_on_crash();
    let folder = env::path(VARIABLE)?;
    File::create(folder.join(event)).ok()?;
    if event == Event::PrePush.name() {
        File::create(folder.join(if has_refs() { REFS } else { NO_REFS })).ok()?;
    }
    Some(if folder.join(PASS).exists() { 0 } else { 1 })
}

#[derive(Debug, Clone, PartialEq)]
pub enum Outcome {
    Counts,
    Ignored,
    /// pre-push is reached without the pushed refs, so it would pass every push.
    Starved,
    ProgramMissing,
    /// Holds the hook's last line of output.
    NeverReached(String),
    /// The run shows nothing either way, for this reason.
    Unknown(String),
}

/// One way to run a hook.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Trial {
    Refusing,
    /// As in a real commit or push, where pre-push is given refs.
    RefusingWithInput,
    Passing,
}

/// A folder for one trial. It is among our state if it can be, since programs may not run from /tmp.
pub(super) fn workspace(repo: &Repo) -> Result<TempDir> {
    let trials = repo.state.path("trials");
    let made = crate::host::files::create_folder(&trials).and_then(|()| TempDir::new_in(&trials));
    made.or_else(|_| TempDir::new()).map_err(file_error("write in", &trials))
}

/// Runs `git`, which is to run the hook.
pub(super) fn observe(repo: &Repo, git: GitCommand, event: Event, trial: Trial) -> Result<Outcome> {
    let folder = workspace(repo)?;
    if trial == Trial::Passing {
        fs::write(folder.path().join(PASS), "").map_err(file_error("write in", folder.path()))?;
    }
    let git = SWITCHES.into_iter().chain(["GIT_LITERAL_PATHSPECS"]).fold(git, GitCommand::env_remove);
    let output = git.env(VARIABLE, folder.path()).env("NO_COLOR", "1").isolated(TIMEOUT).output()?;
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    let has = |name| folder.path().join(name).exists();
    Ok(match (output.exit, has(event.name())) {
        (Exit::TimedOut | Exit::Cancelled, _) => {
            Outcome::Unknown(format!("the hook did not end within {} seconds", TIMEOUT.as_secs()))
        }
        (Exit::Code(0), true) => Outcome::Ignored,
        _ if trial == Trial::RefusingWithInput && has(NO_REFS) && !has(REFS) => Outcome::Starved,
        (_, true) => Outcome::Counts,
        _ if says_program_is_missing(&said) => Outcome::ProgramMissing,
        (Exit::Code(0), false) if !said.contains("find lefthook") => Outcome::NeverReached(String::new()),
        _ => {
            let is_telling =
                |line: &&str| !line.trim().is_empty() && !line.starts_with("error: failed to push");
            Outcome::NeverReached(said.lines().rfind(is_telling).unwrap_or_default().to_owned())
        }
    })
}

/// `git hook run`, with hooks from `folder` and none from other people's configuration.
fn hook_run(repo: &Repo, folder: &Path, event: Event) -> Result<GitCommand> {
    let mut setting = std::ffi::OsString::from("core.hooksPath=");
    setting.push(folder);
    let git = repo.git(configured::without_others(repo.config()?, event)).arg("-c").arg(setting);
    let git = git.args(["hook", "run", "--ignore-missing", event.name(), "--"]);
    Ok(if event == Event::PrePush { git.args(["origin", "."]) } else { git })
}

/// Runs pre-push with one ref on its input. `git hook run` can give input only since git 2.40, so an alias does.
fn push_run(repo: &Repo, folder: &Path) -> Result<GitCommand> {
    let commit = repo.head()?.commit.unwrap_or_else(|| "1".repeat(40).into());
    let (branch, absent) = ("refs/heads/majordomus-probe", "0".repeat(commit.len()));
    let git = repo.git(["-c", "alias.majordomus-probe=!:; exec", "majordomus-probe"]);
    let git = git.arg(folder.join(Event::PrePush.name())).args(["origin", "."]);
    Ok(git.stdin(format!("{branch} {commit} {branch} {absent}\n")))
}

pub fn configured_hook(repo: &Repo, event: Event) -> Result<Outcome> {
    observe(repo, hook_run(repo, Path::new(super::layout::NOWHERE), event)?, event, Trial::Refusing)
}

/// Remembers managers' runs, which take a second and are the same in most worktrees.
#[derive(Default)]
pub struct Prober {
    seen: HashMap<scratch::Files, Outcome>,
}

impl Prober {
    /// Tries the hook in `folder`, running as little of other people's work as that allows.
    pub fn file_hook(&mut self, repo: &Repo, folder: &Path, site: &Site, event: Event) -> Result<Outcome> {
        let hook = folder.join(event.name());
        let copy = |file: &Path| Some((Path::new(scratch::HOOKS).join(file.file_name()?), read_bytes(file)?));
        let files: scratch::Files = match site {
            Site::Shim { pristine: true } => {
                return observe(repo, hook_run(repo, folder, event)?, event, Trial::Refusing);
            }
            Site::Generated { invocation, settings, legacy, .. } => {
                let mut files: scratch::Files = copy(&hook).into_iter().collect();
                files.extend(copy(&site::legacy_file(&hook)).filter(|_| *legacy));
                // The subproject must be the scratch repository's own, or the manager would go into the user's.
                if let Some(subproject) = &invocation.folder {
                    if !stays_inside(subproject) {
                        return Ok(Outcome::Unknown(format!(
                            "the hook goes to {subproject}, where it cannot be tried"
                        )));
                    }
                    files.push((Path::new(subproject).join("majordomus-probe"), Vec::new()));
                }
                for file in settings {
                    match file.only_ours().filter(|_| stays_inside(&file.name)) {
                        Some(text) => files.push((PathBuf::from(&file.name), text.into_bytes())),
                        None => {
                            return Ok(Outcome::Unknown(format!(
                                "{} cannot be tried apart from its other entries",
                                file.name
                            )));
                        }
                    }
                }
                files
            }
            Site::Husky { script, .. } if husky::is_settled(&read_text(script), event) => {
                let alone = format!("{}{}", husky::HEADER, husky::lines(event)).into_bytes();
                if *script == hook {
                    vec![(Path::new(scratch::HOOKS).join(event.name()), alone)]
                } else {
                    let generated = entries(folder).filter(|file| *file == hook || !is_hook_name(file));
                    let script = Path::new(scratch::HOOKS).with_file_name(event.name());
                    generated.filter_map(|file| copy(&file)).chain([(script, alone)]).collect()
                }
            }
            Site::Husky { text, .. } | Site::Script { text } => return rehearse(repo, folder, event, text),
            _ => return rehearse(repo, folder, event, &read_text(&hook)),
        };
        if let Some(outcome) = self.seen.get(&files) {
            return Ok(outcome.clone());
        }
        let outcome = scratch::try_hook(repo, event, &files)?;
        self.seen.insert(files, outcome.clone());
        Ok(outcome)
    }
}

/// A name that leaves the scratch repository would overwrite the user's file.
fn stays_inside(name: &str) -> bool {
    Path::new(name).is_relative() && !name.contains("..")
}

/// git's hooks have a dash in their names, and husky's helpers do not.
fn is_hook_name(file: &Path) -> bool {
    file.file_name().is_some_and(|name| name.to_string_lossy().contains('-'))
}

/// Runs a hook that somebody wrote, with stand-ins for the programs that it starts.
fn rehearse(repo: &Repo, folder: &Path, event: Event, script: &str) -> Result<Outcome> {
    let programs = stand_ins::prepare(repo, script)?;
    let run = |git, trial| observe(repo, stand_ins::apply(git, programs.path()), event, trial);
    Ok(match run(hook_run(repo, folder, event)?, Trial::Refusing)? {
        Outcome::Counts if run(hook_run(repo, folder, event)?, Trial::Passing)? != Outcome::Ignored => {
            Outcome::Unknown("the hook fails here whatever majordomus answers".to_owned())
        }
        // The script may object to our made-up ref, so nothing else is concluded from this run.
        Outcome::Counts
            if event == Event::PrePush
                && run(push_run(repo, folder)?, Trial::RefusingWithInput)? == Outcome::Starved =>
        {
            Outcome::Starved
        }
        outcome => outcome,
    })
}
