//! A PATH on which test runners, formatters and the like succeed without doing anything, so that a hook which
//! somebody wrote can be followed to its end quickly. It is a courtesy, not a sandbox.

use std::path::Path;

use tempfile::TempDir;

use super::probe::workspace;
use super::{entries, is_executable, is_taken, write_script};
use crate::domain::hooks::{calling_lines, words};
use crate::domain::text::shell_word;
use crate::host::git::{GitCommand, Repo};
use crate::host::{Result, env, file_error, platform};

/// What scripts steer by.
const REAL: &str = "majordomus sh bash dash zsh ksh env [ test true false basename dirname readlink realpath pwd which \
    cat echo printf grep egrep sed awk cut tr head tail sort uniq wc expr ls mktemp uname id date run-parts";

/// git only answers questions, and reports a staged change so that the hook has something to do. Like the real
/// one, `git lfs pre-push` uses up the refs.
const GIT: &str = r#"case $1 in
rev-parse | rev-list | config | symbolic-ref | ls-files | status | log | var | version | --version) exec "$git" "$@" ;;
branch) exec "$git" branch --show-current ;;
lfs) cat >/dev/null ;;
diff*) case "$*" in *--quiet* | *--exit-code*) exit 1 ;; *--name-*) echo majordomus-probe ;; esac ;;
esac
"#;

/// The programs that interpret `script`, and those on its lines that call us, stay real.
pub fn prepare(repo: &Repo, script: &str) -> Result<TempDir> {
    let folder = workspace(repo)?;
    let git = which::which("git").unwrap_or_default();
    let preface = format!("#!/bin/sh\ngit={}\n", shell_word(&git.to_string_lossy()));
    // Our own call of git looks on this PATH too.
    let ours = "[ -n \"$MAJORDOMUS_REHEARSING\" ] || MAJORDOMUS_REHEARSING=1 exec \"$git\" \"$@\"\n";
    write_script(&folder.path().join("git"), format!("{preface}{ours}{GIT}").as_bytes())?;
    let idle = folder.path().join("majordomus-idle");
    write_script(&idle, b"#!/bin/sh\n")?;
    let needed =
        script.lines().filter(|line| line.starts_with("#!")).chain(calling_lines(script)).flat_map(words);
    let real: Vec<&str> = REAL.split(' ').chain(needed).collect();
    let path = env::raw("PATH").unwrap_or_default();
    for program in std::env::split_paths(&path).flat_map(|dir| entries(&repo.top.join(dir))) {
        let name = program.file_name().unwrap_or_default();
        let link = folder.path().join(name);
        if !is_taken(&link) && is_executable(&program) {
            let target = if real.iter().any(|real| name == *real) { &program } else { &idle };
            platform::symlink(target, &link).map_err(file_error("create", &link))?;
        }
    }
    Ok(folder)
}

/// git puts its own folder first on a hook's PATH, so that is replaced too.
pub fn apply(git: GitCommand, folder: &Path) -> GitCommand {
    git.env("PATH", folder).env("GIT_EXEC_PATH", folder)
}
