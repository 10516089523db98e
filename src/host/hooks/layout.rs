//! Where git looks for one worktree's hooks, and who told it to.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::{is_taken, redirect};
use crate::host::git::{Repo, cause};
use crate::host::process::Exit;
use crate::host::{Error, Result, env, platform};

/// Stands for an empty `core.hooksPath`, which turns hooks off.
pub use crate::host::platform::NOWHERE;

/// One value of `core.hooksPath`.
#[derive(Debug, Clone)]
pub struct Setting {
    /// As it is written.
    pub value: String,
    /// With `~` expanded. A relative path is from the top of whichever worktree runs the hook.
    pub path: String,
    /// `system`, `global`, `local`, `worktree`, or `command` for the environment.
    pub scope: String,
    pub file: String,
}

#[derive(Debug, Clone)]
pub struct Layout {
    /// The hooks folder, the environment aside.
    pub folder: PathBuf,
    /// The values in configuration files. The last one wins.
    pub settings: Vec<Setting>,
    /// Another folder that the environment names.
    pub overridden: Option<PathBuf>,
}

/// Whose a hooks folder is.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Zone {
    /// In the git folder: this clone's alone.
    Private,
    /// In the work tree, so it may be committed.
    Shared,
    /// Anywhere else. We never write there.
    Outside,
}

pub fn needs_expanding(value: &str) -> bool {
    ["~", "%(", ":("].iter().any(|start| value.starts_with(start))
}

/// The path that git makes of a configured value.
pub fn expand(repo: &Repo, value: &str) -> Result<String> {
    let path = if needs_expanding(value) {
        let setting = format!("majordomus.path={value}");
        repo.git(["-c", &setting, "config", "--type=path", "majordomus.path"]).optional()?.unwrap_or_default()
    } else {
        value.to_owned()
    };
    Ok(if path.is_empty() { NOWHERE.to_owned() } else { path })
}

impl Layout {
    pub fn read(repo: &Repo) -> Result<Self> {
        let output = repo
            .git(["config", "-z", "--show-scope", "--show-origin", "--get-all", "core.hooksPath"])
            .output()?;
        // git answers 1 when the key is not set.
        if !matches!(output.exit, Exit::Code(0 | 1)) {
            return Err(Error::Git { command: "config".to_owned(), cause: cause(&output) });
        }
        let fields: Vec<&[u8]> = output.stdout.split(|&byte| byte == 0).collect();
        let (mut folder, mut settings, mut overridden) = (repo.common_dir.join("hooks"), Vec::new(), None);
        for entry in fields.as_chunks::<3>().0 {
            let [scope, origin, value] = entry.map(String::from_utf8_lossy);
            let (file, path) = (origin.trim_start_matches("file:").to_owned(), expand(repo, &value)?);
            let named = repo.top.join(match value {
                Cow::Borrowed(_) => path.clone().into(),
                Cow::Owned(_) if redirect::is_ours(Path::new(&path)) => platform::os_string(entry[2]),
                Cow::Owned(_) => {
                    return Err(Error::Other(format!("core.hooksPath in {file} is not valid UTF-8")));
                }
            });
            if scope == "command" {
                overridden = Some(named);
            } else {
                folder = named;
                settings.push(Setting { value: value.into_owned(), path, scope: scope.into_owned(), file });
            }
        }
        let folder: PathBuf = folder.components().collect();
        Ok(Self { overridden: overridden.filter(|other| *other != folder), folder, settings })
    }

    /// Whether all of the user's repositories share `folder`.
    pub fn serves_all(&self) -> bool {
        self.settings.last().is_some_and(|setting| {
            matches!(setting.scope.as_str(), "global" | "system") && Path::new(&setting.path).is_absolute()
        })
    }

    /// The zone of `folder`. One that serves all repositories may lie in one of them, with the user's dotfiles.
    pub fn zone(&self, repo: &Repo) -> Zone {
        if self.serves_all() { Zone::Outside } else { zone(repo, &self.folder) }
    }
}

pub fn zone(repo: &Repo, folder: &Path) -> Zone {
    let existing = folder.ancestors().find(|path| is_taken(path)).unwrap_or(folder);
    let to_create = folder.strip_prefix(existing).unwrap_or(Path::new(""));
    let real = existing
        .canonicalize()
        .ok()
        .filter(|real| real.is_dir() && !to_create.iter().any(|part| part == ".."));
    // A submodule's files are not this repository's to change.
    let is_nested = |real: &Path| {
        real.ancestors().take_while(|dir| *dir != repo.top).any(|dir| is_taken(&dir.join(".git")))
    };
    match real {
        Some(real) if real.starts_with(&repo.common_dir) => Zone::Private,
        Some(real) if real.starts_with(&repo.top) && !is_nested(&real) => Zone::Shared,
        _ => Zone::Outside,
    }
}

/// A shell command that takes `core.hooksPath` out of the environment, and as little else as it can.
pub fn undo_override() -> Vec<String> {
    let count = env::text("GIT_CONFIG_COUNT").and_then(|count| count.parse().ok()).unwrap_or(0);
    let keys = (0..count.min(10_000)).map(|number: usize| format!("GIT_CONFIG_KEY_{number}"));
    let names_it =
        |key: &String| env::text(key).is_some_and(|name| name.eq_ignore_ascii_case("core.hooksPath"));
    let mut assignments: Vec<String> =
        keys.filter(names_it).map(|key| format!("{key}=majordomus.unused")).collect();
    if env::text("GIT_CONFIG_PARAMETERS").is_some_and(|all| all.to_lowercase().contains("core.hookspath")) {
        assignments.push("GIT_CONFIG_PARAMETERS=".to_owned());
    }
    if assignments.is_empty() {
        // It comes from a file that the environment includes.
        return ["unset", "GIT_CONFIG_COUNT", "GIT_CONFIG_PARAMETERS"].map(str::to_owned).to_vec();
    }
    ["export".to_owned()].into_iter().chain(assignments).collect()
}
