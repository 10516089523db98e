//! Makes files and folders that belong where they are made. What root makes goes to the owner of its folder, and in a
//! folder that a group shares, which git marks with the set-group-id bit, the group has the same rights to it.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, SystemTime};

use tempfile::NamedTempFile;

use crate::host::{Result, file_error, platform};

const SHARED: u32 = 0o2000;

/// Best effort: the file serves its maker all the same.
fn follow_folder(path: &Path) {
    let Some(Ok(folder)) = path.parent().map(fs::metadata) else { return };
    if platform::acts_for_another(&folder) {
        let _ = platform::give(path, &folder);
    }
    if platform::mode(&folder) & SHARED != 0 {
        widen(path, platform::mode(&folder));
    }
}

fn widen(path: &Path, folder_mode: u32) {
    let Some(found) = path.symlink_metadata().ok().filter(|found| !found.is_symlink()) else { return };
    let mode = platform::mode(&found);
    // Nobody gets a right that the owner lacks.
    let wider = mode | folder_mode & (((mode >> 6 & 7) * 0o011) | if found.is_dir() { SHARED } else { 0 });
    if wider != mode {
        let _ = platform::set_mode(path, wider);
    }
}

/// Shares a folder of ours, and all in it that is not `private`, as the value of `core.sharedRepository` asks.
pub fn share(folder: &Path, setting: &str, private: impl Fn(&Path) -> bool) {
    let rights = match setting.to_lowercase().as_str() {
        "group" | "true" | "yes" | "on" | "1" => 0o060,
        "all" | "world" | "everybody" | "2" => 0o064,
        octal => u32::from_str_radix(octal, 8).unwrap_or(0) & 0o066,
    };
    let mode = SHARED | rights | (rights & 0o044) >> 2;
    if rights != 0
        && create_folder(folder).is_ok()
        && fs::metadata(folder).is_ok_and(|found| platform::mode(&found) & mode != mode)
    {
        let entries = walkdir::WalkDir::new(folder).into_iter().flatten();
        entries.filter(|entry| !private(entry.path())).for_each(|entry| widen(entry.path(), mode));
    }
}

/// For what git or a library has made beneath `folder` since `began`.
pub fn adopt(folder: &Path, began: SystemTime) {
    if fs::metadata(folder).is_ok_and(|found| platform::acts_for_another(&found)) {
        // An older file may be a hard link into another repository. Some file systems keep coarse times.
        let is_new = |found: fs::Metadata| {
            platform::is_own(&found) && found.modified().is_ok_and(|at| at + Duration::from_secs(2) > began)
        };
        for entry in walkdir::WalkDir::new(folder)
            .into_iter()
            .flatten()
            .filter(|entry| entry.metadata().is_ok_and(is_new))
        {
            let _ = fs::metadata(folder).and_then(|owner| platform::give(entry.path(), &owner));
        }
    }
}

/// For a small folder of ours that git or a library writes in.
pub fn adopt_all(folder: &Path) {
    walkdir::WalkDir::new(folder).into_iter().flatten().for_each(|entry| follow_folder(entry.path()));
}

pub fn create_folder(folder: &Path) -> io::Result<()> {
    let missing: Vec<&Path> = folder.ancestors().take_while(|folder| !folder.is_dir()).collect();
    if !missing.is_empty() {
        fs::create_dir_all(folder)?;
    }
    missing.into_iter().rev().for_each(follow_folder);
    Ok(())
}

/// Opens the file, making it and its folder if need be.
pub fn open(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    options.open(path).or_else(|_| {
        path.parent().map(create_folder).transpose()?;
        options.create(true).open(path).inspect(|_| follow_folder(path))
    })
}

/// A file in `folder` that has no name of its own yet.
pub fn draft(folder: &Path) -> io::Result<NamedTempFile> {
    create_folder(folder)?;
    let draft = tempfile::Builder::new().permissions(platform::permissions(0o666)).tempfile_in(folder)?;
    follow_folder(draft.path());
    Ok(draft)
}

/// Replaces a file atomically, creating its folder if need be. An existing file keeps its permissions.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let write = || -> io::Result<()> {
        let mut draft = draft(folder)?;
        if let Ok(existing) = fs::metadata(path) {
            draft.as_file().set_permissions(existing.permissions())?;
        }
        draft.as_file_mut().write_all(bytes)?;
        draft.persist(path).map(drop).map_err(|failure| failure.error)
    };
    // The draft's random name, which tempfile adds to its errors, would only distract.
    let without_draft = |error: io::Error| {
        io::Error::new(error.kind(), error.to_string().split(" at path ").next().unwrap_or_default())
    };
    write().map_err(without_draft).map_err(file_error("write", path))
}
