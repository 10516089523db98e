//! Says from its path alone whether a file may be a migration, so that other commits pay nothing for chains.

use std::collections::BTreeSet;

use crate::domain::path::RepoPath;

const DJANGO_FOLDER: &str = "migrations";
const ALEMBIC_FOLDER: &str = "versions";

/// Where the chains are: in the folders that the policy lists, or else where Django and Alembic put them.
#[derive(Debug, Clone, Copy)]
pub struct Layout<'a> {
    pub listed: Option<&'a [RepoPath]>,
}

impl Layout<'_> {
    pub fn is_off(&self) -> bool {
        self.listed.is_some_and(<[RepoPath]>::is_empty)
    }

    /// Returns the chain that `file` belongs to, if its content turns out to be a migration.
    pub fn chain_of(&self, file: &RepoPath) -> Option<RepoPath> {
        let name = last_part(file.as_str());
        if !name.ends_with(".py") || name == "__init__.py" || name.starts_with(['.', '~']) {
            return None;
        }
        self.chain_at(&file.parent().unwrap_or_else(RepoPath::top))
    }

    /// Returns the chain that the files of `folder` belong to. Alembic can read the folders beneath its own too.
    pub fn chain_at(&self, folder: &RepoPath) -> Option<RepoPath> {
        let mut upwards = std::iter::successors(Some(folder.clone()), RepoPath::parent);
        match self.listed {
            Some(listed) => upwards.chain([RepoPath::top()]).find(|above| listed.contains(above)),
            None if last_part(folder.as_str()) == DJANGO_FOLDER => Some(folder.clone()),
            None => upwards.find(|above| last_part(above.as_str()) == ALEMBIC_FOLDER),
        }
    }

    pub fn chains_of<'p>(&self, files: impl IntoIterator<Item = &'p RepoPath>) -> BTreeSet<RepoPath> {
        files.into_iter().filter_map(|file| self.chain_of(file)).collect()
    }
}

pub(super) fn last_part(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
