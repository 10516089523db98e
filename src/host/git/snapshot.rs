//! Wraps what is staged, or what is in a work tree, in a private commit, so that git can merge it.

use std::collections::{BTreeSet, HashMap};
use std::time::Instant;

use git2::ObjectType;
use sha2::{Digest, Sha256};

use super::comparing::Comparer;
use super::workbench::{Edit, Edits};
use super::{GitCommand, Repo};
use crate::domain::CommitId;
use crate::domain::collisions::footprint::FILE_BYTES;
use crate::domain::collisions::piece::Content;
use crate::domain::diff::{self, Blobs};
use crate::domain::path::RepoPath;
use crate::host::{Result, platform};

/// Looking for renames would read the files, and so run their filters. The merge finds them.
const RAW: [&str; 4] = ["--raw", "-z", "--no-abbrev", "--no-renames"];
/// A larger file in Git LFS counts as changed if its date has changed.
const LFS_BYTES: u64 = 64 << 20;

impl Comparer<'_> {
    /// What is about to be committed on top of `head`.
    pub fn snapshot_index(&self, head: &CommitId) -> Result<Content> {
        let options = ["diff-index", "--cached", "--ita-invisible-in-index", "--ignore-submodules=none"];
        let git = self.repo.git_staged(options).args(RAW).args([head.as_str(), "--"]);
        let files = diff::blobs(&git.until(self.deadline).bytes()?).concat();
        self.wrap(head, files.iter().map(edit).collect(), BTreeSet::new())
    }

    /// The tracked files of `worktree`, staged or not, whose HEAD is `head`.
    pub fn snapshot_worktree(
        &self,
        worktree: &Repo,
        head: &CommitId,
        deadline: Option<Instant>,
    ) -> Result<Content> {
        let git = without_filters(self.repo, worktree.git([""; 0]))?;
        let git = git.args(["diff-index", "--ignore-submodules=dirty"]).args(RAW).args([head.as_str(), "--"]);
        let files = diff::blobs(&git.until(deadline).bytes()?).concat();
        let is_unhashed =
            |file: &&Blobs| file.new.as_ref().is_some_and(|id| id.bytes().all(|digit| digit == b'0'));
        let (mut unhashed, hashed): (Vec<&Blobs>, Vec<&Blobs>) = files.iter().partition(is_unhashed);
        let mut edits: Edits = hashed.into_iter().map(edit).collect();
        // A submodule counts once it is staged.
        unhashed.retain(|file| !file.modes[1].starts_with("16"));
        let mut unread = self.too_costly(worktree, &unhashed, deadline)?;
        let (skipped, unhashed): (Vec<&Blobs>, _) =
            unhashed.into_iter().partition(|file| unread.contains(&file.path));
        for file in skipped {
            if self.is_unchanged_in_lfs(worktree, file) {
                unread.remove(&file.path);
                continue;
            }
            // Binary content of its own conflicts with any other change to the file.
            let placeholder = format!("\0{} in {}", file.path, worktree.top.display());
            let blob = self.workbench()?.write(ObjectType::Blob, placeholder.as_bytes())?;
            edits.insert(file.path.to_bytes(), Some((file.modes[1].clone(), blob.to_string())));
        }
        edits.extend(self.hash(worktree, &unhashed, deadline)?);
        self.wrap(head, edits, unread)
    }

    fn wrap(&self, head: &CommitId, edits: Edits, unread: BTreeSet<RepoPath>) -> Result<Content> {
        if edits.is_empty() {
            return Ok(Content::Committed);
        }
        Ok(Content::Snapshot { commit: self.workbench()?.commit_edits(head, &edits)?, unread })
    }

    /// Those of `files` that are too large to compare, or that Git LFS would store a copy of if git read them.
    fn too_costly(
        &self,
        worktree: &Repo,
        files: &[&Blobs],
        deadline: Option<Instant>,
    ) -> Result<BTreeSet<RepoPath>> {
        let paths = || files.iter().map(|file| &file.path);
        let is_large = |path: &&RepoPath| {
            worktree.file(path).symlink_metadata().is_ok_and(|file| file.len() > FILE_BYTES as u64)
        };
        let mut costly: BTreeSet<RepoPath> = paths().filter(is_large).cloned().collect();
        if filters(self.repo)?.contains("lfs") {
            let filters = worktree.attribute("filter", paths(), deadline)?;
            costly.extend(filters.into_iter().filter(|(_, filter)| filter == "lfs").map(|(path, _)| path));
        }
        Ok(costly)
    }

    /// Whether HEAD has a Git LFS pointer to what is on disk. Straight after a checkout, only the content tells.
    fn is_unchanged_in_lfs(&self, worktree: &Repo, file: &Blobs) -> bool {
        let path = worktree.file(&file.path);
        let Some(Ok(pointer)) = file.old.as_ref().map(|blob| self.read_blob(blob)) else { return false };
        let has_line =
            |line: String| pointer.split(|&byte| byte == b'\n').any(|found| found == line.as_bytes());
        let has_size = |size: u64| size <= LFS_BYTES && has_line(format!("size {size}"));
        path.symlink_metadata().is_ok_and(|found| found.is_file() && has_size(found.len()))
            && std::fs::read(&path).is_ok_and(|content| {
                let digits: Vec<String> =
                    Sha256::digest(content).iter().map(|byte| format!("{byte:02x}")).collect();
                has_line(format!("oid sha256:{}", digits.concat()))
            })
    }

    /// What `git add` would make of those of `files` that differ from HEAD. That depends on filters and on what the
    /// index had, so they are staged in an index of our own.
    fn hash(&self, worktree: &Repo, files: &[&Blobs], deadline: Option<Instant>) -> Result<Edits> {
        if files.is_empty() {
            return Ok(Edits::new());
        }
        let workbench = self.workbench()?;
        let index = workbench.path().join(format!("index-{}", crate::domain::fingerprint(&worktree.top)));
        let git = |args: &[&str]| {
            let settings = [
                "core.looseCompression=0",
                "core.safecrlf=false",
                "core.splitIndex=false",
                "core.fsmonitor=false",
                "core.sparseCheckout=false",
                platform::NO_HOOKS,
            ];
            let git = worktree.git(settings.into_iter().flat_map(|setting| ["-c", setting])).args(args);
            workbench.reaching(git).env("GIT_INDEX_FILE", &index).until(deadline)
        };
        let name = |file: &&Blobs| [file.path.to_bytes(), vec![0]].concat();
        let mut before = Vec::new();
        for file in files {
            if let Some(old) = &file.old {
                before.extend([format!("{} {old}\t", file.modes[0]).into_bytes(), name(file)].concat());
            }
        }
        git(&["update-index", "-z", "--index-info"]).stdin(before).bytes()?;
        let names: Vec<u8> = files.iter().flat_map(name).collect();
        git(&["update-index", "--add", "--remove", "--replace", "-z", "--stdin"]).stdin(names).bytes()?;
        let listing = git(&["ls-files", "-z", "--format=%(objectname) %(path)"]).bytes()?;
        let mut staged = HashMap::new();
        for entry in listing.split(|&byte| byte == 0) {
            if let Some(space) = entry.iter().position(|&byte| byte == b' ') {
                staged.insert(&entry[space + 1..], String::from_utf8_lossy(&entry[..space]).into_owned());
            }
        }
        let mut edits = Edits::new();
        for file in files {
            let path = file.path.to_bytes();
            let new = staged.remove(path.as_slice());
            if new != file.old || file.modes[0] != file.modes[1] {
                edits.insert(path, new.map(|blob| (file.modes[1].clone(), blob)));
            }
        }
        Ok(edits)
    }
}

fn edit(file: &Blobs) -> (Vec<u8>, Edit) {
    (file.path.to_bytes(), file.new.clone().map(|blob| (file.modes[1].clone(), blob)))
}

/// The names of the configured filters.
fn filters(repo: &Repo) -> Result<BTreeSet<&str>> {
    let keys = repo.config()?.0.iter().map(|(key, _)| key);
    Ok(keys.filter_map(|key| Some(key.strip_prefix("filter.")?.rsplit_once('.')?.0)).collect())
}

/// git reads a file that is as new as the index to see whether it has changed, and would run its filter for that.
fn without_filters(repo: &Repo, git: GitCommand) -> Result<GitCommand> {
    let settings =
        |name| ["clean=", "process=", "required=false"].map(|setting| format!("filter.{name}.{setting}"));
    let settings = filters(repo)?.into_iter().filter(|name| !name.contains('=')).flat_map(settings);
    Ok(git.args(settings.flat_map(|setting| ["-c".to_owned(), setting])))
}
