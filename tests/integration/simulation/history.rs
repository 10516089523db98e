//! Reads the team's repositories, and remembers every commit that it has seen in any of them.
//!
//! It uses libgit2, so a look starts no process and cannot make a partial clone fetch anything.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use git2::{ObjectType, Oid, Repository};

use super::record::{Lines, written_lines};
use super::team::{FORK, ORIGIN};

pub struct Commit {
    pub parents: Vec<Oid>,
    pub message: String,
    /// The workers' lines in all its files.
    pub lines: Rc<Lines>,
}

pub struct History {
    root: PathBuf,
    commits: HashMap<Oid, Commit>,
    /// The workers' lines in each tree and blob.
    lines: HashMap<Oid, Rc<Lines>>,
}

impl History {
    pub fn new(root: &Path) -> Self {
        Self { root: root.to_owned(), commits: HashMap::new(), lines: HashMap::new() }
    }

    pub fn open(&self, folder: &str) -> Repository {
        Repository::open(self.root.join(folder)).unwrap()
    }

    /// Returns the branch that is checked out in `folder`.
    pub fn branch(&self, folder: &str) -> Option<String> {
        let repository = self.open(folder);
        let head = repository.head().unwrap();
        head.name().unwrap().strip_prefix("refs/heads/").map(str::to_owned)
    }

    pub fn head(&mut self, folder: &str) -> Oid {
        let head = self.open(folder).refname_to_id("HEAD").unwrap();
        self.learn(folder, head);
        head
    }

    /// Returns the commit of each ref whose name starts with `prefix`, by the rest of its name.
    pub fn refs(&mut self, folder: &str, prefix: &str) -> BTreeMap<String, Oid> {
        let repository = self.open(folder);
        let mut refs = BTreeMap::new();
        for reference in repository.references_glob(&format!("{prefix}*")).unwrap() {
            let reference = reference.unwrap();
            let tip = reference.peel_to_commit().unwrap().id();
            self.learn(folder, tip);
            refs.insert(reference.name().unwrap()[prefix.len()..].to_owned(), tip);
        }
        refs
    }

    pub fn branches(&mut self, folder: &str) -> BTreeMap<String, Oid> {
        self.refs(folder, "refs/heads/")
    }

    pub fn stashes(&mut self, folder: &str) -> Vec<Oid> {
        let reflog = self.open(folder).reflog("refs/stash").unwrap();
        let stashes: Vec<Oid> = reflog.iter().map(|entry| entry.id_new()).collect();
        for stash in &stashes {
            self.learn(folder, *stash);
        }
        stashes
    }

    pub fn staged_lines(&mut self, folder: &str) -> Lines {
        let sources = self.sources(folder);
        let index = self.open(folder).index().unwrap();
        let mut lines = Lines::new();
        for entry in index.iter() {
            lines.extend(self.lines_in(&sources, entry.id).iter().cloned());
        }
        lines
    }

    pub fn knows(&self, id: Oid) -> bool {
        self.commits.contains_key(&id)
    }

    pub fn commit(&self, id: Oid) -> &Commit {
        &self.commits[&id]
    }

    /// Returns `tip` and all its ancestors, also those that a shallow clone lacks.
    pub fn ancestors(&self, tip: Oid) -> BTreeSet<Oid> {
        let mut ancestors = BTreeSet::new();
        let mut pending = vec![tip];
        while let Some(id) = pending.pop() {
            if ancestors.insert(id) {
                pending.extend(&self.commit(id).parents);
            }
        }
        ancestors
    }

    /// Reads `tip` and its ancestors. What the clone lacks is read from the remotes.
    fn learn(&mut self, folder: &str, tip: Oid) {
        if self.commits.contains_key(&tip) {
            return;
        }
        let sources = self.sources(folder);
        let mut pending = vec![tip];
        while let Some(id) = pending.pop() {
            if self.commits.contains_key(&id) {
                continue;
            }
            let commit = find(&sources, id).into_commit().unwrap();
            let parents: Vec<Oid> = commit.parent_ids().collect();
            let lines = self.lines_in(&sources, commit.tree_id());
            let message = String::from_utf8_lossy(commit.message_bytes()).into_owned();
            pending.extend(&parents);
            self.commits.insert(id, Commit { parents, message, lines });
        }
    }

    /// The remotes come first, since a shallow clone hides the parents of its oldest commits.
    fn sources(&self, folder: &str) -> [Repository; 3] {
        [ORIGIN, FORK, folder].map(|folder| self.open(folder))
    }

    fn lines_in(&mut self, sources: &[Repository], id: Oid) -> Rc<Lines> {
        if let Some(lines) = self.lines.get(&id) {
            return lines.clone();
        }
        let object = find(sources, id);
        let mut lines = Lines::new();
        if object.kind() == Some(ObjectType::Tree) {
            for entry in object.as_tree().unwrap() {
                lines.extend(self.lines_in(sources, entry.id()).iter().cloned());
            }
        } else {
            lines = written_lines(object.as_blob().unwrap().content());
        }
        self.lines.entry(id).or_insert(Rc::new(lines)).clone()
    }
}

fn find(sources: &[Repository], id: Oid) -> git2::Object<'_> {
    let found = sources.iter().find_map(|source| source.find_object(id, None).ok());
    found.unwrap_or_else(|| panic!("the object {id} is neither in the clone nor on a remote"))
}
