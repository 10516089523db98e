//! A private repository for one comparison. It borrows the objects of the user's repository, and holds the merges and
//! the snapshots of uncommitted work, which are thrown away with it. It has none of the user's configuration, so git
//! merges there as it does on a host.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use git2::{ObjectFormat, ObjectType};

use super::entries::{Objects, tree_entries};
use super::merging::private_folder;
use super::{GitCommand, Repo};
use crate::domain::git_formats::TREE_MODE;
use crate::domain::{CommitId, ObjectId};
use crate::host::{Error, Result, env, file_error, platform};

/// Later than any real commit, so that git's search for a merge base begins with ours.
const DATE: &str = "4000000000 +0000";

/// What to put at a path: a mode in octal and an object, or `None` to remove what is there.
pub(super) type Edit = Option<(String, ObjectId)>;
pub(super) type Edits = BTreeMap<Vec<u8>, Edit>;

pub(super) struct Workbench {
    folder: tempfile::TempDir,
    /// It writes to the folder, and reads nothing else.
    store: git2::Repository,
    /// It reads the folder and the user's objects.
    pub objects: Objects,
    alternates: String,
}

fn failed(error: git2::Error) -> Error {
    Error::Other(format!("the private repository for merges failed: {}", error.message()))
}

impl Workbench {
    /// `sample` is any id of the repository, which shows its hash format.
    pub fn new(repo: &Repo, sample: &str) -> Result<Self> {
        platform::isolate_libgit2();
        let folder = private_folder()?;
        let format = if sample.len() == 64 { "sha256" } else { "sha1" };
        let config = format!(
            "[core]\nrepositoryformatversion = 1\nbare = true\nlooseCompression = 0\nfsync = none\n\
             [extensions]\nobjectformat = {format}\n"
        );
        let edges =
            repo.shallow_edges().map(|file| fs::read_to_string(&file).map_err(file_error("read", &file)));
        let edges = edges.transpose()?;
        for name in ["objects", "refs", "info"] {
            let path = folder.path().join(name);
            fs::create_dir(&path).map_err(file_error("create", &path))?;
        }
        // The attribute overrules the global attributes file, whose merge drivers git would run even here.
        let files =
            [("HEAD", "ref: refs/heads/none\n"), ("config", &config), ("info/attributes", "* merge=text\n")];
        for (name, content) in files.into_iter().chain(edges.as_deref().map(|edges| ("shallow", edges))) {
            let path = folder.path().join(name);
            fs::write(&path, content).map_err(file_error("write", &path))?;
        }
        let store = git2::Repository::open_bare(folder.path()).map_err(failed)?;
        let objects =
            Objects::open(repo, sample).and_then(|objects| objects.also(&folder.path().join("objects")));
        let objects =
            objects.ok_or_else(|| Error::Other("this clone's objects cannot be opened".to_owned()))?;
        let real = env::path("GIT_OBJECT_DIRECTORY").unwrap_or_else(|| repo.common_dir.join("objects"));
        let alternates = repo.alternates(Some(real)).unwrap_or_default();
        Ok(Self { folder, store, objects, alternates })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// git in this repository.
    pub fn git(&self, args: &[&str]) -> GitCommand {
        let git = GitCommand::at(self.path())
            .env("GIT_DIR", self.path())
            .env("GIT_CONFIG_GLOBAL", "/dev/null")
            .env("GIT_CONFIG_NOSYSTEM", "1");
        let inherited = ["GIT_CONFIG_PARAMETERS", "GIT_CONFIG_COUNT", "GIT_ATTR_SOURCE"];
        self.reaching(inherited.into_iter().fold(git, GitCommand::env_remove)).args(args)
    }

    /// Makes `git` write its objects here.
    pub fn reaching(&self, git: GitCommand) -> GitCommand {
        git.env("GIT_OBJECT_DIRECTORY", self.path().join("objects"))
            .env("GIT_ALTERNATE_OBJECT_DIRECTORIES", &self.alternates)
    }

    pub fn write(&self, kind: ObjectType, content: &[u8]) -> Result<git2::Oid> {
        self.store.odb().and_then(|database| database.write(kind, content)).map_err(failed)
    }

    pub fn commit(&self, tree: &str, parents: &[&CommitId]) -> Result<CommitId> {
        let parents: String = parents.iter().map(|parent| format!("parent {parent}\n")).collect();
        let person = format!("majordomus <majordomus> {DATE}");
        let text = format!("tree {tree}\n{parents}author {person}\ncommitter {person}\n\nTrial\n");
        Ok(self.write(ObjectType::Commit, text.as_bytes())?.to_string().into())
    }

    /// A commit on top of `parent` with `edits` made.
    pub fn commit_edits(&self, parent: &CommitId, edits: &Edits) -> Result<CommitId> {
        let lacking = || Error::Other(format!("this clone lacks the files of {parent}"));
        let top =
            self.objects.commit(parent).and_then(|(tree, _)| self.objects.id(&tree)).ok_or_else(lacking)?;
        self.commit(&self.edit_top(Some(top), edits)?, &[parent])
    }

    /// A commit that has nothing but `blobs`, under names that begin with `prefix`.
    pub fn commit_blobs(&self, prefix: &str, blobs: &BTreeSet<ObjectId>) -> Result<CommitId> {
        let mut edits = Edits::new();
        for blob in blobs {
            edits.insert(format!("{prefix}-{blob}").into_bytes(), Some(("100644".to_owned(), blob.clone())));
        }
        self.commit(&self.edit_top(None, &edits)?, &[])
    }

    fn edit_top(&self, top: Option<git2::Oid>, edits: &Edits) -> Result<ObjectId> {
        let edits: Vec<_> = edits.iter().map(|(path, entry)| (path.as_slice(), entry)).collect();
        match self.edit_tree(top, &edits)? {
            Some(tree) => Ok(tree.to_string()),
            None => Ok(self.write(ObjectType::Tree, b"")?.to_string()),
        }
    }

    /// `None` if nothing is left in the tree.
    fn edit_tree(&self, tree: Option<git2::Oid>, edits: &[(&[u8], &Edit)]) -> Result<Option<git2::Oid>> {
        let unreadable = || Error::Other("this clone lacks a folder of the checkout's commit".to_owned());
        // git sorts a folder as if its name ended in a slash, so that is its key.
        let mut entries: BTreeMap<Vec<u8>, (Vec<u8>, git2::Oid)> = BTreeMap::new();
        if let Some(tree) = tree {
            for entry in tree_entries(&self.objects.read(tree, ObjectType::Tree).ok_or_else(unreadable)?) {
                let (mode, name, id) = entry.ok_or_else(unreadable)?;
                let key = if mode == TREE_MODE { [name, b"/"].concat() } else { name.to_vec() };
                entries.insert(key, (mode.to_vec(), id));
            }
        }
        let mut beneath: BTreeMap<&[u8], Vec<_>> = BTreeMap::new();
        for &(path, entry) in edits {
            match (path.iter().position(|&byte| byte == b'/'), entry) {
                (Some(slash), _) => {
                    beneath.entry(&path[..=slash]).or_default().push((&path[slash + 1..], entry))
                }
                (None, None) => drop(entries.remove(path)),
                (None, Some((mode, id))) => {
                    let id = git2::Oid::from_str_ext(id, self.format()).map_err(failed)?;
                    entries.insert(path.to_vec(), (mode.clone().into_bytes(), id));
                }
            }
        }
        for (folder, edits) in beneath {
            let before = entries.remove(folder).map(|(_, id)| id);
            if let Some(after) = self.edit_tree(before, &edits)? {
                entries.insert(folder.to_vec(), (TREE_MODE.to_vec(), after));
            }
        }
        if entries.is_empty() {
            return Ok(None);
        }
        let mut content = Vec::new();
        for (key, (mode, id)) in &entries {
            let name = key.strip_suffix(b"/").unwrap_or(key);
            content.extend([mode.as_slice(), b" ", name, b"\0", id.as_bytes()].concat());
        }
        self.write(ObjectType::Tree, &content).map(Some)
    }

    fn format(&self) -> ObjectFormat {
        self.store.object_format()
    }
}
