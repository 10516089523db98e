//! Tries a hook manager in a repository of its own, with only our entry configured. In the user's worktree it would
//! stash their changes and run their other checks.

use std::path::{Path, PathBuf};

use super::probe::{Outcome, Trial, observe, workspace};
use super::{entries, is_taken, write_script};
use crate::domain::hooks::{Event, Manager, PROGRAM_KEY, settings};
use crate::host::git::{GitCommand, Repo};
use crate::host::{Result, file_error, platform};

/// The scratch repository's hooks folder.
pub const HOOKS: &str = ".git/probe/_";

/// Paths from the top of the scratch repository, and their content.
pub type Files = Vec<(PathBuf, Vec<u8>)>;

fn git(dir: &Path) -> GitCommand {
    let foreign = ["GIT_CONFIG_COUNT", "GIT_CONFIG_PARAMETERS", "GIT_OBJECT_DIRECTORY", "GIT_NAMESPACE"];
    let git = foreign.into_iter().fold(GitCommand::at(dir), GitCommand::env_remove);
    git.env("GIT_CONFIG_GLOBAL", platform::NOWHERE)
        .env("GIT_CONFIG_NOSYSTEM", "1")
        .env("GIT_ALLOW_PROTOCOL", "file")
}

pub fn try_hook(repo: &Repo, event: Event, files: &Files) -> Result<Outcome> {
    let workspace = workspace(repo)?;
    let top = workspace.path().join("work");
    git(workspace.path()).args(["init", "-q", "--template=", "-b", "main", "work"]).bytes()?;
    let run = |words: &[&str]| git(&top).args(words).bytes();
    run(&["config", "user.name", "majordomus"])?;
    run(&["config", "user.email", "majordomus@invalid"])?;
    if let Some(program) = repo.config()?.get(PROGRAM_KEY) {
        run(&["config", PROGRAM_KEY, program])?;
    }
    for (name, content) in files {
        write_script(&top.join(name), content)?;
    }
    write_script(&top.join("majordomus-probe"), b"probe\n")?;
    run(&["add", "--force", "."])?;
    link_tools(repo, &top)?;
    if event == Event::PrePush {
        run(&["commit", "-qm", "Probe"])?;
        run(&["init", "-q", "--template=", "--bare", "../remote"])?;
        run(&["remote", "add", "origin", "../remote"])?;
    }
    run(&["config", "core.hooksPath", HOOKS])?;
    let action = match event {
        Event::PreCommit => ["commit", "-qm", "Probe"],
        Event::PrePush => ["push", "origin", "main"],
    };
    observe(repo, git(&top).args(action), event, Trial::RefusingWithInput)
}

/// A generated hook may look for its manager in `node_modules`, or through a version manager's file.
fn link_tools(repo: &Repo, top: &Path) -> Result<()> {
    let configuration = [Manager::Prek, Manager::Lefthook].map(settings::file_names).concat();
    for entry in entries(&repo.top) {
        let name = entry.file_name().unwrap_or_default();
        let link = top.join(name);
        let is_configuration = configuration.iter().any(|file| Path::new(file).starts_with(name));
        if !is_configuration && !name.to_string_lossy().starts_with(".git") && !is_taken(&link) {
            platform::symlink(&entry, &link).map_err(file_error("create", &link))?;
        }
    }
    Ok(())
}
