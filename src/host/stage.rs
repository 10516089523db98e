//! A scratch folder in which `demo` runs shell commands. It has a home and git settings of its own.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use super::process::{Exit, Spec};
use super::{Error, Result, env, file_error, hooks, platform};
use crate::domain::time::MINUTE;

pub struct Stage {
    pub root: PathBuf,
    /// Removes the folder when it is dropped, unless the user named one.
    _temporary: Option<TempDir>,
}

impl Stage {
    /// `folder` must be empty or not exist. Without one, the stage is temporary.
    pub fn new(folder: Option<&Path>) -> Result<Self> {
        let (root, temporary) = match folder {
            Some(folder) => (folder.to_owned(), None),
            None => {
                let temporary = tempfile::Builder::new().prefix("majordomus-demo-").tempdir();
                let temporary = temporary.map_err(file_error("create", Path::new("a temporary folder")))?;
                (temporary.path().to_owned(), Some(temporary))
            }
        };
        fs::create_dir_all(&root).map_err(file_error("create", &root))?;
        if fs::read_dir(&root).map_err(file_error("read", &root))?.next().is_some() {
            return Err(Error::Other(format!("{} is not empty; name a new folder", root.display())));
        }
        let root = root.canonicalize().map_err(file_error("find", &root))?;
        let bin = root.join("home/bin");
        fs::create_dir_all(&bin).map_err(file_error("create", &bin))?;
        platform::symlink(&hooks::program()?, &bin.join("majordomus")).map_err(file_error("create", &bin))?;
        Ok(Self { root, _temporary: temporary })
    }

    /// Runs `script` in the folder `place`. Returns all that it printed, and its exit code.
    pub fn run(&self, place: &str, script: &str) -> Result<(String, i32)> {
        let home = self.root.join("home");
        let mut command = Command::new("sh");
        command.args(["-ec", &format!("PATH=$HOME/bin:$PATH; exec 2>&1; {script}")]);
        command.current_dir(self.root.join(place)).env_clear();
        command.env("PATH", env::raw("PATH").unwrap_or_default()).env("HOME", home);
        command.env("GIT_CONFIG_NOSYSTEM", "1").env("GIT_EDITOR", "true");
        let output = Spec::new(command, MINUTE).run().map_err(file_error("run", Path::new("sh")))?;
        let printed = String::from_utf8_lossy(&output.stdout).into_owned();
        match output.exit {
            Exit::Code(code) => Ok((printed, code)),
            _ => Err(Error::Other(format!("`{script}` did not finish"))),
        }
    }
}
