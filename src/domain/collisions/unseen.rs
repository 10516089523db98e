//! Collisions that git would merge cleanly: two migrations that fork a chain, and two files with one number.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use super::clash::{Certainty, Clash, Kind};
use super::repository::Repository;
use super::standing::Assessed;
use crate::domain::chains::chain::{self, Chain, Files};
use crate::domain::chains::fork::{self, Extension};
use crate::domain::chains::layout::Layout;
use crate::domain::chains::migration::{self, Reading};
use crate::domain::change::{self, FileChange};
use crate::domain::path::RepoPath;
use crate::domain::policy::series::{Identifier, Series};
use crate::domain::work::Answer;
use crate::domain::{CommitId, ObjectId};

/// The chains and series of a project.
pub struct Orderings<'a> {
    pub layout: Layout<'a>,
    pub series: &'a [Series],
    /// Reads the chain in a folder of a target's tip.
    pub read_chain: &'a dyn Fn(&CommitId, &RepoPath) -> Answer<Files>,
}

/// What was found between two pieces, which are named by their places in `works`.
pub struct Unseen {
    pub pair: [usize; 2],
    /// The clash as each of them sees it, or why that is not known.
    pub clashes: Result<[Clash; 2], Obstacle>,
}

#[derive(Clone)]
pub struct Obstacle {
    /// The file that this clone lacks, if that is the reason.
    pub path: Option<RepoPath>,
    pub reason: String,
}

/// Returns the folders in which another piece's new files could collide with the staged `files`.
pub fn watched_folders(layout: Layout, series: &[Series], files: &[FileChange]) -> BTreeSet<RepoPath> {
    let mut folders = BTreeSet::new();
    for file in files.iter().filter(|file| file.kind != change::Kind::Deleted) {
        folders.extend(layout.chain_of(&file.path));
        if file.kind != change::Kind::Modified {
            let numbered = series.iter().filter(|series| series.identify(file.path.as_str()).is_some());
            folders.extend(numbered.map(|series| RepoPath::from(series.folder())));
        }
    }
    folders
}

/// Returns the chains in which `work` adds files on another machine, whose names are not published.
pub fn hidden_chains(layout: Layout, work: &Assessed) -> BTreeSet<RepoPath> {
    let folders = work.piece.ranges().into_iter().flat_map(|ranges| &ranges.adds_in);
    folders.filter_map(|folder| layout.chain_at(folder)).collect()
}

/// Judges each pair of `works` that `is_asked` chooses.
pub fn find(
    git: &dyn Repository,
    orderings: &Orderings,
    works: &[Assessed],
    is_asked: &dyn Fn(usize, usize) -> bool,
) -> Vec<Unseen> {
    let mut adders: BTreeMap<(&CommitId, RepoPath), Vec<usize>> = BTreeMap::new();
    for (place, work) in works.iter().enumerate() {
        let named = orderings.layout.chains_of(new_paths(work));
        for chain in &named | &hidden_chains(orderings.layout, work) {
            adders.entry((&work.standing.target_tip, chain)).or_default().push(place);
        }
    }
    let mut found = Vec::new();
    for ((tip, folder), places) in &adders {
        let pairs: Vec<[usize; 2]> = pairs(places).filter(|&[one, other]| is_asked(one, other)).collect();
        if pairs.is_empty() {
            continue;
        }
        match (orderings.read_chain)(tip, folder) {
            Ok(target) => {
                let chain = TargetChain { git, layout: orderings.layout, folder, target };
                found.extend(chain.judge(works, pairs));
            }
            Err(fault) => {
                let obstacle = Obstacle { path: None, reason: fault.0 };
                found.extend(pairs.into_iter().map(|pair| Unseen { pair, clashes: Err(obstacle.clone()) }));
            }
        }
    }
    for series in orderings.series {
        found.extend(same_numbers(series, works, is_asked));
    }
    found
}

fn pairs(places: &[usize]) -> impl Iterator<Item = [usize; 2]> {
    places.iter().enumerate().flat_map(|(at, &one)| places[at + 1..].iter().map(move |&other| [one, other]))
}

fn new_paths(work: &Assessed) -> impl Iterator<Item = &RepoPath> {
    work.own_files().filter_map(|file| file.new_path())
}

/// One chain on one target.
struct TargetChain<'a> {
    git: &'a dyn Repository,
    layout: Layout<'a>,
    folder: &'a RepoPath,
    target: Files,
}

/// What one piece adds to a chain.
enum Addition {
    /// Its new files are no migrations, or the target has them already.
    Nothing,
    Read {
        extension: Extension,
        /// Its first new migration that is no squash. A squash takes the place of others, and so extends nothing.
        first: Option<RepoPath>,
    },
    /// It is on another machine. The path is a new file's, or else the chain's.
    Hidden(RepoPath),
}

impl TargetChain<'_> {
    fn judge(&self, works: &[Assessed], pairs: Vec<[usize; 2]>) -> Vec<Unseen> {
        let places: BTreeSet<usize> = pairs.iter().flatten().copied().collect();
        let additions: HashMap<usize, _> =
            places.into_iter().map(|place| (place, self.addition(&works[place]))).collect();
        let judge_pair = |pair: [usize; 2]| {
            let clashes = match pair.map(|place| &additions[&place]) {
                [Ok(Addition::Nothing), _] | [_, Ok(Addition::Nothing)] => return None,
                [Err(obstacle), _] | [_, Err(obstacle)] => Err(obstacle.clone()),
                [Ok(one), Ok(other)] => self.between([one, other]).transpose()?,
            };
            Some(Unseen { pair, clashes })
        };
        pairs.into_iter().filter_map(judge_pair).collect()
    }

    fn between(&self, sides: [&Addition; 2]) -> Result<Option<[Clash; 2]>, Obstacle> {
        let clashes = |paths: [&RepoPath; 2], certainty| {
            paths.map(|path| Clash::whole(path, Kind::Migration, certainty))
        };
        match sides {
            [Addition::Read { extension: one, .. }, Addition::Read { extension: other, .. }] => {
                self.git.check_deadline().map_err(|fault| Obstacle { path: None, reason: fault.0 })?;
                let firsts = fork::between(self.folder, &self.target, [one, other]).map_err(unreadable)?;
                Ok(firsts.map(|[one, other]| clashes([&one, &other], Certainty::Certain)))
            }
            // A folder of this name is not always a chain.
            [Addition::Hidden(_), Addition::Hidden(_)]
                if Chain::new(self.folder, &self.target).is_ok_and(|chain| chain.nodes.is_empty()) =>
            {
                Ok(None)
            }
            [
                Addition::Read { first: Some(one), .. } | Addition::Hidden(one),
                Addition::Read { first: Some(other), .. } | Addition::Hidden(other),
            ] => Ok(Some(clashes([one, other], Certainty::May))),
            _ => Ok(None),
        }
    }

    fn has(&self, path: &RepoPath) -> bool {
        self.layout.chain_of(path).as_ref() == Some(self.folder)
    }

    fn addition(&self, work: &Assessed) -> Result<Addition, Obstacle> {
        let mut new = new_paths(work).filter(|path| self.has(path) && !self.target.contains_key(*path));
        let Some(commit) = work.piece.commit() else {
            let is_hidden = hidden_chains(self.layout, work).contains(self.folder);
            let path = new.next().or(is_hidden.then_some(self.folder));
            return Ok(path.map_or(Addition::Nothing, |path| Addition::Hidden(path.clone())));
        };
        // Only the files that the piece changes are read. The merge takes the rest from the target.
        let mut base = Files::new();
        let mut ours = Files::new();
        for file in work.own_files() {
            if let Some(blob) = file.base.as_ref().filter(|_| self.has(&file.path)) {
                base.insert(file.path.clone(), self.read(&file.path, blob)?);
            }
            let path = file.current_path();
            if self.has(path) {
                let blob =
                    self.git.file(commit, path).map_err(|fault| Obstacle { path: None, reason: fault.0 })?;
                if let Some(blob) = blob {
                    ours.insert(path.clone(), self.read(path, &blob)?);
                }
            }
        }
        let added: Vec<(&RepoPath, &Reading)> =
            new.filter_map(|path| Some((path, &**ours.get(path)?))).collect();
        if added.iter().all(|(_, reading)| **reading == Reading::Other) {
            return Ok(Addition::Nothing);
        }
        let extends =
            |reading: &Reading| matches!(reading, Reading::Migration(new) if new.replaces.is_empty());
        let first = added.iter().find(|(_, reading)| extends(reading)).map(|(path, _)| (*path).clone());
        let files = chain::merge(&base, &ours, &self.target);
        let extension = Extension::new(self.folder, &self.target, files).map_err(unreadable)?;
        Ok(Addition::Read { extension, first })
    }

    fn read(&self, path: &RepoPath, blob: &ObjectId) -> Result<Arc<Reading>, Obstacle> {
        match self.git.content(blob) {
            Some(bytes) => Ok(Arc::new(migration::read(&bytes))),
            None => Err(Obstacle {
                path: Some(path.clone()),
                reason: "this clone lacks a version of that file".to_owned(),
            }),
        }
    }
}

fn unreadable(gap: chain::Gap) -> Obstacle {
    Obstacle { path: None, reason: format!("a migration cannot be read: {gap}") }
}

/// Finds the pairs that give one identifier of `series` to different files.
fn same_numbers(series: &Series, works: &[Assessed], is_asked: &dyn Fn(usize, usize) -> bool) -> Vec<Unseen> {
    type Entries<'a> = BTreeMap<String, &'a RepoPath>;
    let mut users: HashMap<Identifier, BTreeMap<usize, Entries>> = HashMap::new();
    for (place, work) in works.iter().enumerate() {
        // A file that is only retitled keeps its number.
        let removed = work.own_files().filter(|file| file.is_removed());
        let handed_on: Vec<Identifier> =
            removed.filter_map(|file| series.identify(file.path.as_str())).collect();
        for path in new_paths(work) {
            if let Some((id, entry)) = series.entry(path).filter(|(id, _)| !handed_on.contains(id)) {
                users.entry(id).or_default().entry(place).or_default().entry(entry).or_insert(path);
            }
        }
    }
    let mut found = Vec::new();
    for users in users.values() {
        let places: Vec<usize> = users.keys().copied().collect();
        for [one, other] in pairs(&places).filter(|&[one, other]| is_asked(one, other)) {
            let only_in = |ours: usize, theirs: usize| {
                let (_, path) =
                    users[&ours].iter().find(|(entry, _)| !users[&theirs].contains_key(*entry))?;
                Some(Clash::whole(path, Kind::Number, Certainty::Certain))
            };
            if let (Some(ours), Some(theirs)) = (only_in(one, other), only_in(other, one)) {
                found.push(Unseen { pair: [one, other], clashes: Ok([ours, theirs]) });
            }
        }
    }
    found
        .sort_by_key(|unseen| (unseen.pair, unseen.clashes.as_ref().ok().map(|[ours, _]| ours.path.clone())));
    found
}
