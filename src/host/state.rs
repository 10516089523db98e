//! Our own files, under `majordomus/` in the common git folder. Each carries a version and is replaced
//! whole, so a reader never sees half of one, and a damaged one reads as absent.

use std::fs::{self, File, OpenOptions};
use std::io;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use super::files::replace;
use super::{Error, Result, file_error, files, platform};
use crate::domain::rules::state_unwritable::Obstacle;

/// A value that is kept in a file.
pub trait Stored: Serialize + DeserializeOwned {
    const VERSION: u32;
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    value: T,
}

#[derive(Debug, Clone)]
pub struct StateDir(PathBuf);

impl StateDir {
    pub fn new(common_git_dir: &Path) -> Self {
        Self(common_git_dir.join("majordomus"))
    }

    pub fn common_dir(&self) -> &Path {
        self.0.parent().unwrap_or(&self.0)
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.join(name)
    }

    /// `None` if the file is missing, damaged or of another version.
    pub fn read<T: Stored>(&self, name: impl AsRef<Path>) -> Option<T> {
        self.read_earlier(name, T::VERSION..=T::VERSION)
    }

    /// As `read`, for a file that has one of these `versions`.
    pub fn read_earlier<T: DeserializeOwned>(
        &self,
        name: impl AsRef<Path>,
        versions: RangeInclusive<u32>,
    ) -> Option<T> {
        let stored: Versioned<T> = serde_json::from_slice(&fs::read(self.path(name)).ok()?).ok()?;
        versions.contains(&stored.version).then_some(stored.value)
    }

    /// Whether a later release wrote the file. Such a file is left alone.
    pub fn is_newer<T: Stored>(&self, name: &str) -> bool {
        let bytes = fs::read(self.path(name)).unwrap_or_default();
        serde_json::from_slice::<Versioned<serde::de::IgnoredAny>>(&bytes)
            .is_ok_and(|stored| stored.version > T::VERSION)
    }

    pub fn write<T: Stored>(&self, name: impl AsRef<Path>, value: &T) -> Result<()> {
        let bytes = serde_json::to_vec(&Versioned { version: T::VERSION, value });
        self.write_bytes(name, &bytes.map_err(|error| Error::Other(error.to_string()))?)
    }

    pub fn write_bytes(&self, name: impl AsRef<Path>, bytes: &[u8]) -> Result<()> {
        self.ensure_repository()?;
        replace(&self.path(name), bytes)
    }

    /// Follows this value of `core.sharedRepository`. An agent's earlier settings can hold tokens.
    pub fn share(&self, setting: &str) {
        files::share(&self.0, setting, |path| {
            path.file_name().is_some_and(|name| platform::bytes(name).starts_with(b"agent-"))
        });
    }

    /// Fails, with the reason, if nothing could be recorded here.
    pub fn probe(&self) -> Result<()> {
        let name = format!(".probe-{}", std::process::id());
        self.lock("state.lock").and_then(|_| replace(&self.path(&name), b"probe"))?;
        self.remove(&name);
        Ok(())
    }

    /// Why `probe` fails, if a look at the folders tells.
    pub fn obstacle(&self) -> Option<Obstacle> {
        if self.0.symlink_metadata().is_ok() && !self.0.is_dir() {
            return Some(Obstacle::NotAFolder(self.0.display().to_string()));
        }
        let git_folder = self.0.parent()?;
        let is_own = |path: &Path| fs::metadata(path).map(|found| platform::is_own(&found)).ok();
        let mut ours = walkdir::WalkDir::new(&self.0).into_iter().flatten();
        if is_own(git_folder) == Some(true) && ours.any(|entry| is_own(entry.path()) == Some(false)) {
            return Some(Obstacle::Foreign(git_folder.display().to_string()));
        }
        let is_read_only = |folder: &&Path| {
            fs::metadata(folder).is_ok_and(|found| platform::is_own(&found) && found.permissions().readonly())
        };
        let folder = [git_folder, &self.0].into_iter().find(is_read_only)?;
        Some(Obstacle::ReadOnly(folder.display().to_string()))
    }

    pub fn remove(&self, name: &str) {
        let _ = fs::remove_file(self.path(name));
    }

    /// The names in a folder of ours, without files that are still being written.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).into_iter().flatten().flatten();
        entries
            .filter_map(|entry| entry.file_name().into_string().ok())
            .filter(|name| !name.starts_with('.'))
            .collect()
    }

    /// Removes the files of a folder that are `chosen` and have not been written for `age`.
    pub fn sweep(&self, folder: &str, age: Duration, chosen: impl Fn(&str) -> bool) {
        for entry in fs::read_dir(self.path(folder)).into_iter().flatten().flatten() {
            let written = entry.metadata().and_then(|metadata| metadata.modified()).ok();
            let is_old = written.and_then(|at| at.elapsed().ok()).is_some_and(|elapsed| elapsed > age);
            if is_old && chosen(&entry.file_name().to_string_lossy()) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }

    pub fn lock(&self, name: &str) -> Result<Lock> {
        self.ensure_repository()?;
        Lock::open(&self.path(name))
    }

    /// Runs `work` under the short lock that guards every read-modify-write of our files.
    pub fn exclusively<R>(&self, patience: Duration, work: impl FnOnce() -> Result<R>) -> Result<R> {
        let held = self.lock("state.lock")?.hold(patience, work);
        held.unwrap_or_else(|| Err(Error::Busy))
    }

    /// A background process must not bring back the folders of a clone that has been deleted.
    fn ensure_repository(&self) -> Result<()> {
        let head = self.0.with_file_name("HEAD");
        fs::symlink_metadata(&head).map(drop).map_err(file_error("find", &head))
    }
}

/// A lock that the system releases when its holder dies, so it can never be stuck.
pub struct Lock(fd_lock::RwLock<File>);

impl Lock {
    pub fn open(path: &Path) -> Result<Self> {
        let file = files::open(path, OpenOptions::new().write(true));
        Ok(Self(fd_lock::RwLock::new(file.map_err(file_error("write", path))?)))
    }

    /// Runs `work` under the lock. `None` if the lock was not free within `patience`.
    pub fn hold<R>(&mut self, patience: Duration, work: impl FnOnce() -> R) -> Option<R> {
        let deadline = Instant::now() + patience;
        let mut pause = Duration::from_micros(200);
        loop {
            if let Ok(_guard) = self.0.try_write() {
                return Some(work());
            }
            if Instant::now() >= deadline {
                return None;
            }
            std::thread::sleep(pause);
            pause = (pause * 2).min(Duration::from_millis(10));
        }
    }

    /// Holds the lock until the returned file is closed. `None` if it is not free.
    pub fn keep(mut self) -> io::Result<Option<File>> {
        match self.0.try_write().map(std::mem::forget) {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => Ok(None),
            taken => taken.map(|()| Some(self.0.into_inner())),
        }
    }

    /// Holds it along with others until the returned file is closed, unless somebody has it alone.
    pub fn share(self) -> File {
        let file = self.0.into_inner();
        let _ = file.try_lock_shared();
        file
    }

    /// Whether a live process holds the lock at `path`. Needs no permission to write.
    pub fn is_held(path: &Path) -> bool {
        let Ok(file) = File::open(path) else { return false };
        fd_lock::RwLock::new(file).try_read().is_err_and(|error| error.kind() == io::ErrorKind::WouldBlock)
    }

    /// A new file that is locked for as long as this lives, and from before it has its name.
    pub fn create_held(path: &Path, content: &[u8]) -> io::Result<Self> {
        let mut draft = files::draft(path.parent().unwrap_or(path))?;
        io::Write::write_all(&mut draft, content)?;
        let mut lock = fd_lock::RwLock::new(draft.as_file().try_clone()?);
        std::mem::forget(lock.try_write()?);
        draft.persist(path).map(|_| Self(lock)).map_err(|failure| failure.error)
    }

    pub fn wait_until_free(path: &Path) {
        let _ = File::open(path).map(|file| fd_lock::RwLock::new(file).read().is_ok());
    }
}
