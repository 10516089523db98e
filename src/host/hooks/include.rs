//! Points git at a hooks folder of ours, and back. `domain::hooks::include` says why that takes several files.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::layout::Layout;
use super::redirect::is_ours;
use super::{get_key, read_bytes, set_key};
use crate::domain::digest;
use crate::domain::hooks::earlier::{FOLDER, WORKTREE_FOLDER};
use crate::domain::hooks::include::{ALWAYS, AT_THE_TOP, hooks_path, insert, pattern, section};
use crate::host::git::Repo;
use crate::host::{Result, file_error, platform, state};

const KEY: &str = "core.hooksPath";
/// The value that ours replaced.
const SAVED_KEY: &str = "majordomus.earlierHooksPath";
/// In our folder. The user's configuration includes this file, and it includes the others beside it.
const MAIN: &str = "config/main";

/// One of the repository's configuration files, and our folder for it.
pub struct Scope<'a> {
    repo: &'a Repo,
    /// As git calls it.
    name: &'static str,
    file: PathBuf,
    pub folder: PathBuf,
}

impl<'a> Scope<'a> {
    fn local(repo: &'a Repo) -> Self {
        Self {
            repo,
            name: "local",
            file: repo.common_dir.join("config"),
            folder: repo.common_dir.join(FOLDER),
        }
    }

    fn worktree(repo: &'a Repo) -> Result<Option<Self>> {
        let (file, folder) = (repo.git_dir.join("config.worktree"), repo.git_dir.join(WORKTREE_FOLDER));
        let is_read = repo.config()?.is_on("extensions.worktreeconfig");
        Ok(is_read.then_some(Self { repo, name: "worktree", file, folder }))
    }

    pub fn all(repo: &'a Repo) -> Result<Vec<Self>> {
        Ok([Self::local(repo)].into_iter().chain(Self::worktree(repo)?).collect())
    }

    /// The one that decides in this worktree.
    pub fn deciding(repo: &'a Repo, layout: &Layout) -> Result<Self> {
        Ok(match Self::worktree(repo)? {
            Some(own) if layout.settings.iter().any(|set| set.scope == own.name) || own.is_linked()? => own,
            _ => Self::local(repo),
        })
    }

    fn flag(&self) -> String {
        format!("--{}", self.name)
    }

    fn get(&self, key: &str) -> Result<Option<String>> {
        get_key(self.repo, &self.flag(), key)
    }

    fn set(&self, key: &str, value: Option<&str>) -> Result<bool> {
        set_key(self.repo, &self.flag(), key, value.map(OsStr::new))
    }

    /// The keys by which this file includes one of ours.
    fn links(&self) -> Result<BTreeSet<String>> {
        let asked = ["config", &self.flag(), "-z", "--name-only", "--get-regexp", r"^includeif\..*\.path$"];
        let keys = self.repo.git(asked).arg(our_files()).optional()?.unwrap_or_default();
        Ok(keys.split_terminator('\0').map(str::to_owned).collect())
    }

    fn is_linked(&self) -> Result<bool> {
        Ok(!self.links()?.is_empty())
    }

    /// Whether git is meant to use our folder, even if it does not know yet where that is from here.
    pub fn is_in_force(&self, layout: &Layout) -> Result<bool> {
        let is_set_since = layout
            .settings
            .last()
            .is_some_and(|last| last.scope == self.name && !Path::new(&last.file).ancestors().any(is_ours));
        Ok(is_ours(&layout.folder) || (!is_set_since && self.is_linked()?))
    }

    /// The `core.hooksPath` that this file would have without us. 0.1.0 set the key itself, to our folder.
    pub fn users_value(&self) -> Result<Option<String>> {
        match self.get(KEY)? {
            Some(value) if !is_ours(Path::new(&value)) => Ok(Some(value)),
            None if !self.is_linked()? => Ok(None),
            _ => self.get(SAVED_KEY),
        }
    }

    /// Returns whether that changed anything.
    pub fn link(&self) -> Result<bool> {
        let saved = self.users_value()?;
        let mut changed = self.set(SAVED_KEY, saved.as_deref())? | self.write_included(saved.as_deref())?;
        let main = self.folder.join(MAIN);
        let relative = Path::new(self.folder.file_name().unwrap_or_default()).join(MAIN);
        let mut sections = section(ALWAYS, bytes(&relative));
        if self.name == "worktree" {
            // `git worktree add` copies the file to a folder from which the relative path leads nowhere.
            sections.extend(section(&pattern(bytes(&self.repo.common_dir), "/"), bytes(&main)));
        }
        if !holds(&read_bytes(&self.file).unwrap_or_default(), &sections) {
            self.remove_links()?;
            edit(&self.file, |config| insert(config, &sections)).map_err(file_error("write", &self.file))?;
            changed = true;
        }
        Ok(self.set(KEY, None)? | changed)
    }

    /// Later lines win: the user's value, then ours for a main worktree anywhere, then ours for each known place.
    fn write_included(&self, saved: Option<&str>) -> Result<bool> {
        let (main, common_dir) = (self.folder.join(MAIN), &self.repo.common_dir);
        let (mut files, mut start) = (Vec::new(), b"# Written by `majordomus install`.\n".to_vec());
        start.extend(saved.map(|value| hooks_path(value.as_bytes())).unwrap_or_default());
        if common_dir.ends_with(".git")
            && self.folder.parent() == Some(common_dir)
            && !self.repo.config()?.is_on("core.bare")
        {
            let from_top = Path::new(".git").join(self.folder.file_name().unwrap_or_default());
            files.push((main.with_file_name("top"), hooks_path(bytes(&from_top))));
            start.extend(section(AT_THE_TOP, b"top"));
        }
        start.extend(b"# Each path at which it was run.\n");
        let mut text = read_bytes(&main).filter(|text| text.starts_with(&start)).unwrap_or(start);
        let name = digest([bytes(common_dir)], 12);
        let here = ["", "/"].map(|end| section(&pattern(bytes(common_dir), end), name.as_bytes())).concat();
        if !holds(&text, &here) {
            text.extend(here);
        }
        files.extend([(main.with_file_name(name), hooks_path(bytes(&self.folder))), (main, text)]);
        files.retain(|(file, text)| read_bytes(file).as_ref() != Some(text));
        files.iter().try_for_each(|(file, text)| state::replace(file, text))?;
        Ok(!files.is_empty())
    }

    pub fn unlink(&self) -> Result<()> {
        self.set(KEY, self.users_value()?.as_deref())?;
        self.remove_links()?;
        self.set(SAVED_KEY, None)?;
        let included = self.folder.join(MAIN).with_file_name("");
        if included.is_dir() {
            fs::remove_dir_all(&included).map_err(file_error("remove", &included))?;
        }
        Ok(())
    }

    fn remove_links(&self) -> Result<()> {
        for key in self.links()? {
            self.repo.git(["config", &self.flag(), "--unset-all", &key, &our_files()]).bytes()?;
        }
        Ok(())
    }
}

/// A regular expression for the files that we have git include.
fn our_files() -> String {
    format!("({FOLDER}|{WORKTREE_FOLDER})/{MAIN}$")
}

fn bytes(path: &Path) -> &[u8] {
    platform::bytes(path.as_os_str())
}

fn holds(text: &[u8], part: &[u8]) -> bool {
    text.windows(part.len()).any(|window| window == part)
}

/// Rewrites a configuration file under git's own lock, since `git config` cannot be told where a section goes.
fn edit(file: &Path, change: impl FnOnce(&[u8]) -> Vec<u8>) -> io::Result<()> {
    let file = file.canonicalize()?;
    let lock = super::with_suffix(&file, ".lock");
    let mut draft = File::create_new(&lock)?;
    let write = || {
        draft.set_permissions(fs::metadata(&file)?.permissions())?;
        draft.write_all(&change(&fs::read(&file)?))?;
        fs::rename(&lock, &file)
    };
    write().inspect_err(|_| drop(fs::remove_file(&lock)))
}
