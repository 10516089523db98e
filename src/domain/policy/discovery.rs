//! What `init` can tell about a project from the names of its files and branches.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Serialize;

use super::Policy;
use crate::domain::path::RepoPath;

const LOCKFILES: [&str; 16] = [
    "Cargo.lock",
    "package-lock.json",
    "yarn.lock",
    "pnpm-lock.yaml",
    "bun.lock",
    "deno.lock",
    "uv.lock",
    "poetry.lock",
    "Pipfile.lock",
    "pdm.lock",
    "Gemfile.lock",
    "composer.lock",
    "go.sum",
    "flake.lock",
    "mix.lock",
    "pubspec.lock",
];
/// A folder with fewer numbered files may have them by chance.
const LEAST_IN_A_SERIES: usize = 3;

#[derive(Debug, Default, PartialEq, Serialize, JsonSchema)]
pub struct Discovered {
    /// Patterns for the lockfiles and changelogs, which everybody changes.
    pub shared_paths: BTreeSet<String>,
    /// The branches that are `exempt`.
    pub long_lived: BTreeSet<String>,
    /// The patterns of `ignore` that some branch matches.
    pub bots: BTreeSet<String>,
    /// The folders that seem to hold Django or Alembic migrations.
    pub migrations: BTreeSet<String>,
    /// Patterns for `[identifiers]`, one for each folder of numbered files.
    pub series: BTreeSet<String>,
}

/// Whether the file at `path` is a lockfile or a changelog.
pub fn is_commonly_shared(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    let (stem, extension) = name.split_once('.').unwrap_or((name, ""));
    let is_prose = ["", "md", "rst", "txt", "adoc"].contains(&extension);
    LOCKFILES.contains(&name) || is_prose && ["changelog", "changes"].contains(&stem.to_lowercase().as_str())
}

impl Discovered {
    /// `files` are the tracked ones, and `branches` the remote's other than the trunk.
    pub fn of(files: &[RepoPath], branches: &[&str], policy: &Policy) -> Self {
        let mut found = Self::default();
        let mut numbered: BTreeMap<String, usize> = BTreeMap::new();
        for path in files.iter().map(RepoPath::as_str) {
            let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
            if is_commonly_shared(path) {
                found.shared_paths.insert(if folder.is_empty() {
                    name.to_owned()
                } else {
                    format!("**/{name}")
                });
            } else if name.ends_with(".py")
                && (folder.ends_with("migrations") || folder.ends_with("/versions"))
            {
                found.migrations.insert(folder.to_owned());
            } else if let Some(pattern) = series_pattern(name).filter(|_| !folder.is_empty()) {
                *numbered.entry(format!("{folder}/{pattern}")).or_default() += 1;
            }
        }
        numbered.retain(|_, files| *files >= LEAST_IN_A_SERIES);
        found.series = numbered.into_keys().collect();
        let exempt = branches.iter().filter(|name| policy.trunk.exempt.matches(name));
        found.long_lived = exempt.map(|name| (*name).to_owned()).collect();
        let is_used =
            |pattern: &&String| branches.iter().any(|name| name.starts_with(pattern.trim_end_matches('*')));
        found.bots = policy.collisions.ignore.patterns().iter().filter(is_used).cloned().collect();
        found
    }
}

/// Returns the pattern of a name such as `0007-use-queues.md` or `V12__users.sql`. A date is no number of a series.
fn series_pattern(name: &str) -> Option<String> {
    let extension = name.rsplit_once('.')?.1;
    let number = name.strip_prefix('V').unwrap_or(name);
    let rest = number.trim_start_matches(|c: char| c.is_ascii_digit());
    let separator = ["__", "_", "-"].into_iter().find(|separator| rest.starts_with(separator))?;
    let is_number = (1..=6).contains(&(number.len() - rest.len()))
        && !rest[separator.len()..].starts_with(|c: char| c.is_ascii_digit());
    let prefix = &name[..name.len() - number.len()];
    (is_number && ["md", "sql", "rst", "adoc"].contains(&extension))
        .then(|| format!("{prefix}{{id}}{separator}*.{extension}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_project_is_known_by_its_names() {
        let files = [
            "Cargo.lock",
            "web/yarn.lock",
            "CHANGELOG.md",
            "src/changes.rs",
            "shop/migrations/0001_initial.py",
            "adr/0001-a.md",
            "adr/0002-b.md",
            "adr/0003-c.md",
            "db/V1__a.sql",
            "db/V2__b.sql",
            "db/V3__c.sql",
            "posts/2024-01-01-a.md",
            "posts/2024-01-02-b.md",
            "posts/2024-01-03-c.md",
            "notes/1-only.md",
        ];
        let found = Discovered::of(
            &files.map(RepoPath::from),
            &["develop", "fix", "renovate/serde"],
            &Policy::default(),
        );
        let list = |set: &BTreeSet<String>| Vec::from_iter(set.iter().map(String::as_str)).join(" ");
        assert_eq!(list(&found.shared_paths), "**/yarn.lock CHANGELOG.md Cargo.lock");
        assert_eq!(list(&found.series), "adr/{id}-*.md db/V{id}__*.sql");
        assert_eq!(
            [&found.long_lived, &found.bots, &found.migrations].map(list),
            ["develop", "renovate/*", "shop/migrations"]
        );
    }
}
