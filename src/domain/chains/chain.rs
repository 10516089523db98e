//! The migrations of one folder as a graph, and its heads.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fmt;
use std::sync::Arc;

use super::layout::last_part;
use super::migration::{Link, Migration, Reading, Tool, Unreadable};
use crate::domain::path::RepoPath;

/// The files of one chain in one commit or checkout.
pub type Files = BTreeMap<RepoPath, Arc<Reading>>;

/// Returns the files as they would be after `ours`, which began at `base`, is merged into `target`. Where both have
/// moved one migration, git reports a conflict, and the target's version stands here.
pub fn merge(base: &Files, ours: &Files, target: &Files) -> Files {
    let is_as_in_base = |files: &Files, path: &RepoPath| match (base.get(path), files.get(path)) {
        (Some(old), Some(new)) => old.has_same_place(new),
        (old, new) => old.is_none() && new.is_none(),
    };
    let mut merged = target.clone();
    for path in base.keys().chain(ours.keys()) {
        if !is_as_in_base(ours, path) && is_as_in_base(target, path) {
            match ours.get(path) {
                Some(reading) => merged.insert(path.clone(), reading.clone()),
                None => merged.remove(path),
            };
        }
    }
    merged
}

/// A file whose place in the chain is not known, so that the heads are not known either.
#[derive(Debug, Clone, PartialEq)]
pub struct Gap {
    pub path: RepoPath,
    pub unreadable: Unreadable,
}

impl fmt::Display for Gap {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.unreadable.line {
            Some(line) => write!(formatter, "{}:{line}: {}", self.path, self.unreadable.cause),
            None => write!(formatter, "{}: {}", self.path, self.unreadable.cause),
        }
    }
}

pub struct Node<'a> {
    pub path: &'a RepoPath,
    pub name: &'a str,
    pub migration: &'a Migration,
}

/// Migrations are named by their places in `nodes`, which is in the order of their paths.
pub struct Chain<'a> {
    pub nodes: Vec<Node<'a>>,
    /// Django's label for the app. It is empty for Alembic.
    pub app: &'a str,
    by_name: HashMap<&'a str, usize>,
    /// The squashed migration that stands for each name that it replaces.
    replaced_by: HashMap<&'a str, usize>,
    /// Of each migration. A squashed one has the parents of all that it replaces.
    parents: Vec<BTreeSet<usize>>,
}

impl<'a> Chain<'a> {
    pub fn new(folder: &'a RepoPath, files: &'a Files) -> Result<Self, Gap> {
        let nodes = nodes(folder, files)?;
        let by_name: HashMap<&str, usize> =
            nodes.iter().enumerate().map(|(place, node)| (node.name, place)).collect();
        let app = app_label(folder, &nodes, &by_name);
        let mut replaced_by = HashMap::new();
        for (place, node) in nodes.iter().enumerate() {
            let replaced =
                node.migration.replaces.iter().filter(|link| link.app == app && link.name != node.name);
            for link in replaced {
                replaced_by.entry(link.name.as_str()).or_insert(place);
            }
        }
        let mut chain = Self { nodes, app, by_name, replaced_by, parents: Vec::new() };
        chain.parents = chain.find_parents();
        Ok(chain)
    }

    fn find_parents(&self) -> Vec<BTreeSet<usize>> {
        let mut parents = vec![BTreeSet::new(); self.nodes.len()];
        for (place, node) in self.nodes.iter().enumerate() {
            let own = self.stand_in(place);
            let named = node.migration.parents.iter().filter_map(|link| self.find(link));
            parents[own].extend(named.filter(|&parent| parent != own));
            for child in node.migration.children.iter().filter_map(|link| self.find(link)) {
                if child != own {
                    parents[child].insert(own);
                }
            }
        }
        parents
    }

    /// Returns the migration of this chain that `link` leads to.
    pub fn find(&self, link: &Link) -> Option<usize> {
        if link.app != self.app {
            return None;
        }
        let name = link.name.as_str();
        self.replaced_by.get(name).or(self.by_name.get(name)).map(|&place| self.stand_in(place))
    }

    /// Returns the squashed migration that replaces the one at `place`, or else `place`. A squash may be squashed again.
    fn stand_in(&self, place: usize) -> usize {
        let next = |place: &usize| self.replaced_by.get(self.nodes[*place].name).copied();
        std::iter::successors(Some(place), next).take(self.nodes.len()).last().unwrap_or(place)
    }

    pub fn parents(&self, place: usize) -> &BTreeSet<usize> {
        &self.parents[place]
    }

    pub fn heads(&self) -> Vec<usize> {
        let followed: HashSet<&str> =
            self.parents.iter().flatten().map(|&place| self.nodes[place].name).collect();
        let is_head = |name: &str| !followed.contains(name) && !self.replaced_by.contains_key(name);
        (0..self.nodes.len()).filter(|&place| is_head(self.nodes[place].name)).collect()
    }

    pub fn head_names(&self) -> Vec<String> {
        self.heads().into_iter().map(|head| self.nodes[head].name.to_owned()).collect()
    }

    /// Returns `place` and all the migrations that run before it.
    pub fn ancestry(&self, place: usize) -> HashSet<usize> {
        let mut seen = HashSet::from([place]);
        let mut waiting = vec![place];
        while let Some(next) = waiting.pop() {
            waiting.extend(self.parents[next].iter().filter(|&&parent| seen.insert(parent)));
        }
        seen
    }

    pub fn tool(&self) -> Option<Tool> {
        self.nodes.first().map(|node| node.migration.tool())
    }
}

fn nodes<'a>(folder: &RepoPath, files: &'a Files) -> Result<Vec<Node<'a>>, Gap> {
    let mut nodes = Vec::new();
    for (path, reading) in files {
        let migration = match &**reading {
            Reading::Migration(migration) => migration,
            Reading::Other => continue,
            Reading::Unreadable(unreadable) => {
                return Err(Gap { path: path.clone(), unreadable: unreadable.clone() });
            }
        };
        let module = last_part(path.as_str()).trim_end_matches(".py");
        let is_in_folder = path.parent().unwrap_or_else(RepoPath::top) == *folder;
        match &migration.revision {
            Some(revision) => nodes.push(Node { path, name: &revision.name, migration }),
            None if is_in_folder && !module.starts_with('_') => {
                nodes.push(Node { path, name: module, migration })
            }
            // Django does not load it.
            None => {}
        }
    }
    Ok(nodes)
}

/// An app may have another label than its folder's name, and only its settings say so. The label is taken to be the one
/// under which the migrations name each other most often.
fn app_label<'a>(folder: &'a RepoPath, nodes: &[Node<'a>], by_name: &HashMap<&str, usize>) -> &'a str {
    if nodes.iter().any(|node| node.migration.tool() == Tool::Alembic) {
        return "";
    }
    let usual = folder.as_str().rsplit('/').nth(1).unwrap_or_default();
    let mut votes: BTreeMap<&str, usize> = BTreeMap::from([(usual, 0)]);
    let mut others = HashSet::new();
    for node in nodes {
        for link in &node.migration.parents {
            if link.name == node.name {
                // No migration follows itself, so this is the `0001_initial` of another app.
                others.insert(link.app.as_str());
            } else if by_name.contains_key(link.name.as_str()) {
                *votes.entry(&link.app).or_default() += 1;
            }
        }
        for link in &node.migration.replaces {
            *votes.entry(&link.app).or_default() += 1;
        }
    }
    votes.retain(|label, _| !others.contains(label));
    votes.into_iter().max_by_key(|&(label, count)| (count, label == usual)).map_or("", |(label, _)| label)
}
