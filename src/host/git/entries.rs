//! Reads single commits and trees in process. A hook has about the time of two git children, and an object's
//! content is fixed by its id, so this can be quicker than git but never different. What it cannot read goes to git.

use std::sync::Arc;

use git2::{ObjectFormat, ObjectType, Odb};

use super::Repo;
use crate::domain::git_formats::{self, TREE_MODE};
use crate::domain::path::RepoPath;
use crate::domain::work::History;
use crate::domain::{CommitId, ObjectId, is_oid};
use crate::host::platform;

/// A mode, a name and an id.
type TreeEntry<'a> = (&'a [u8], &'a [u8], git2::Oid);

/// Ends with a `None` if the tree is malformed.
pub(super) fn tree_entries<'a>(tree: &'a git2::OdbObject) -> impl Iterator<Item = Option<TreeEntry<'a>>> {
    git_formats::tree_entries(tree.data(), tree.id().as_bytes().len())
        .map(|entry| entry.and_then(|[mode, name, id]| Some((mode, name, git2::Oid::from_bytes(id).ok()?))))
}

pub(super) struct Objects {
    database: Odb<'static>,
    format: ObjectFormat,
}

impl Objects {
    /// `sample` is any id of the repository, which shows its hash format.
    pub(super) fn open(repo: &Repo, sample: &str) -> Option<Self> {
        platform::isolate_libgit2();
        let format = if sample.len() == 64 { ObjectFormat::Sha256 } else { ObjectFormat::Sha1 };
        let database = Odb::new_ext(format).ok()?;
        for folder in [repo.common_dir.join("objects")].into_iter().chain(repo.mirror_objects()) {
            database.add_disk_alternate(folder.to_str()?).ok()?;
        }
        Some(Self { database, format })
    }

    pub(super) fn also(self, folder: &std::path::Path) -> Option<Self> {
        self.database.add_disk_alternate(folder.to_str()?).ok().map(|()| self)
    }

    pub(super) fn size(&self, id: git2::Oid) -> Option<usize> {
        self.database.read_header(id).ok().map(|(size, _)| size)
    }

    pub(super) fn read(&self, id: git2::Oid, kind: ObjectType) -> Option<git2::OdbObject<'_>> {
        self.database.read(id).ok().filter(|object| object.kind() == kind)
    }

    pub(super) fn id(&self, hex: &str) -> Option<git2::Oid> {
        git2::Oid::from_str_ext(hex, self.format).ok().filter(|_| is_oid(hex))
    }

    /// A commit's tree and parents.
    pub(super) fn commit(&self, commit: &str) -> Option<(ObjectId, Vec<CommitId>)> {
        let object = self.read(self.id(commit)?, ObjectType::Commit)?;
        let mut lines =
            object.data().split(|&byte| byte == b'\n').map_while(|line| std::str::from_utf8(line).ok());
        let tree = lines.next()?.strip_prefix("tree ")?.to_owned();
        Some((tree, lines.map_while(|line| line.strip_prefix("parent ")).map(CommitId::from).collect()))
    }

    /// The outer `None` means that it could not be read, the inner that there is nothing at `path`.
    fn entry(&self, root: &git2::OdbObject, path: &[u8]) -> Option<Option<git2::Oid>> {
        let slash = path.iter().position(|&byte| byte == b'/');
        let wanted = &path[..slash.unwrap_or(path.len())];
        for entry in tree_entries(root) {
            match (entry?, slash) {
                ((_, name, _), _) if name != wanted => {}
                ((_, _, id), None) => return Some(Some(id)),
                ((TREE_MODE, _, id), Some(slash)) => {
                    return self.entry(&self.read(id, ObjectType::Tree)?, &path[slash + 1..]);
                }
                _ => break,
            }
        }
        Some(None)
    }

    pub(super) fn entries(&self, commit: &str, paths: &[RepoPath]) -> Option<Vec<Option<ObjectId>>> {
        let root = self.read(self.id(&self.commit(commit)?.0)?, ObjectType::Tree)?;
        let entry = |path: &RepoPath| {
            if path.is_top() { Some(Some(root.id())) } else { self.entry(&root, &path.to_bytes()) }
        };
        paths.iter().map(|path| Some(entry(path)?.map(|id| id.to_string()))).collect()
    }
}

impl Repo {
    /// Opened once, so it may lack what has been fetched since. It is for readers that then turn to git.
    pub(super) fn objects(&self, sample: &str) -> Option<&Arc<Objects>> {
        let open = || Objects::open(self, sample).map(Arc::new);
        is_oid(sample).then(|| self.objects.get_or_init(open).as_ref())?
    }

    /// Whether the commit with this id is at hand.
    pub fn has(&self, commit: &CommitId) -> bool {
        self.commit(commit).is_ok_and(|found| found.is_some())
    }

    /// Those of `commits` that are not at hand.
    pub fn lacking<T>(&self, commits: impl IntoIterator<Item = T>, id: impl Fn(&T) -> &str) -> Vec<T> {
        let mut objects = None;
        let has = |objects: &Objects, id: &str| {
            objects.id(id).is_some_and(|id| objects.database.exists_ext(id, git2::OdbLookupFlags::NO_REFRESH))
        };
        commits
            .into_iter()
            .filter(|commit| {
                !objects
                    .get_or_insert_with(|| Objects::open(self, id(commit)))
                    .as_ref()
                    .is_some_and(|objects| has(objects, id(commit)))
            })
            .collect()
    }
    /// Needs only the commit itself to be at hand.
    pub fn root_tree(&self, commit: &CommitId) -> Option<ObjectId> {
        Some(Objects::open(self, commit)?.commit(commit)?.0)
    }

    /// The outer `None` means that the tree is not at hand, the inner that it has no such entry.
    pub fn root_entry(&self, commit: &str, name: &str) -> Option<Option<ObjectId>> {
        Objects::open(self, commit)?.entries(commit, &[name.into()])?.pop()
    }

    pub fn file_at(&self, commit: &CommitId, path: &RepoPath) -> Option<Vec<u8>> {
        self.blob(&self.entry_ids(commit, std::slice::from_ref(path)).ok()?.pop()??)
    }
}
