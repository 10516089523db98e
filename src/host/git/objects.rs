//! Reads files out of commits.

use super::Repo;
use crate::domain::path::RepoPath;
use crate::domain::{CommitId, ObjectId};
use crate::host::{Error, Result, platform};

#[derive(Debug, Clone, PartialEq)]
pub struct TreeEntry {
    pub path: RepoPath,
    pub oid: ObjectId,
    /// In octal, as git writes it: `100644`, `120000`, `160000`.
    pub mode: String,
}

impl Repo {
    /// Every file of `commit` at or beneath `paths`.
    pub fn files_in(&self, commit: &CommitId, paths: &[RepoPath]) -> Result<Vec<TreeEntry>> {
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        let paths = paths.iter().map(|path| platform::os_string(path.to_bytes()));
        let listing = self.git(["ls-tree", "-r", "-z", commit, "--"]).args(paths).bytes()?;
        let entries = listing.split(|&byte| byte == 0).filter_map(|record| {
            let tab = record.iter().position(|&byte| byte == b'\t')?;
            let mut fields = std::str::from_utf8(&record[..tab]).ok()?.split(' ');
            let (mode, oid) = (fields.next()?.to_owned(), fields.nth(1)?.to_owned());
            Some(TreeEntry { path: RepoPath::from_bytes(&record[tab + 1..]), oid, mode })
        });
        Ok(entries.collect())
    }

    /// The content of each object, named by id or as `COMMIT:PATH`; `None` for one that is not here.
    pub fn contents(&self, names: &[impl AsRef<str>]) -> Result<Vec<Option<Vec<u8>>>> {
        if names.is_empty() {
            return Ok(Vec::new());
        }
        let asked: String = names.iter().flat_map(|name| [name.as_ref(), "\n"]).collect();
        let answer = self.git(["cat-file", "--batch=%(objectsize)", "--buffer"]).stdin(asked).bytes()?;
        let mut rest = &answer[..];
        let mut next = || {
            let end = rest.iter().position(|&byte| byte == b'\n')?;
            let size = std::str::from_utf8(&rest[..end]).ok().and_then(|size| size.parse::<usize>().ok());
            rest = &rest[end + 1..];
            let Some(size) = size else { return Some(None) };
            let content = rest.get(..size)?.to_vec();
            rest = rest.get(size + 1..)?;
            Some(Some(content))
        };
        let contents: Option<Vec<_>> = names.iter().map(|_| next()).collect();
        contents.ok_or_else(|| Error::Other("git cat-file's answer was cut short".to_owned()))
    }

    /// The blob that each file of the work tree would be committed as; `None` for what is no regular file.
    pub fn hash_files(&self, paths: &[RepoPath]) -> Result<Vec<Option<ObjectId>>> {
        let is_file = |path: &RepoPath| self.file(path).symlink_metadata().is_ok_and(|found| found.is_file());
        let present: Vec<bool> = paths.iter().map(is_file).collect();
        let quoted = |path: &RepoPath| format!("\"{}\"\n", path.as_str().replace('"', "\\\""));
        let asked: String =
            paths.iter().zip(&present).filter(|(_, is)| **is).map(|(path, _)| quoted(path)).collect();
        let answer = match asked.as_str() {
            "" => String::new(),
            _ => self.git(["hash-object", "--stdin-paths"]).stdin(asked).text()?,
        };
        let mut ids = answer.lines().map(str::to_owned);
        Ok(present.into_iter().map(|is| is.then(|| ids.next()).flatten()).collect())
    }

    pub fn content(&self, name: &str) -> Result<Option<Vec<u8>>> {
        Ok(self.contents(&[name])?.pop().flatten())
    }
}
