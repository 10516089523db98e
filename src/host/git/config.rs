//! git's configuration as git itself resolves it, includes and environment too.

use std::path::PathBuf;

use super::{GitCommand, Pending};
use crate::host::{Result, platform};

/// Every entry in order. Sections and keys are in lower case; subsections keep theirs.
#[derive(Debug, Clone, Default)]
pub struct Config(pub Vec<(String, String)>);

impl Config {
    pub fn ask(git: GitCommand) -> Result<Pending> {
        git.args(["config", "-z", "--list"]).start()
    }

    pub fn read(pending: Pending) -> Result<Self> {
        let listing = pending.bytes()?;
        Ok(Self(String::from_utf8_lossy(&listing).split_terminator('\0').map(split).collect()))
    }

    /// Also the file that each entry is from, if it is from one.
    pub(super) fn with_origins(git: GitCommand) -> Result<(Self, Vec<Option<PathBuf>>)> {
        let listing = git.args(["config", "-z", "--list", "--show-origin"]).bytes()?;
        let fields: Vec<&[u8]> = listing.split(|&byte| byte == 0).collect();
        let pairs = fields.as_chunks().0.iter().map(|[origin, entry]| {
            (
                split(&String::from_utf8_lossy(entry)),
                origin.strip_prefix(b"file:").map(|file| platform::os_string(file).into()),
            )
        });
        let (entries, origins) = pairs.unzip();
        Ok((Self(entries), origins))
    }

    pub fn all(&self, key: &str) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |(name, _)| name == key).map(|(_, value)| value.as_str())
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.all(key).last()
    }

    pub fn is_on(&self, key: &str) -> bool {
        self.get(key).is_some_and(|value| ["true", "yes", "on", "1"].contains(&value.to_lowercase().as_str()))
    }

    pub fn remotes(&self) -> Vec<&str> {
        let mut names: Vec<&str> =
            self.0.iter().filter_map(|(key, _)| key.strip_prefix("remote.")?.strip_suffix(".url")).collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    /// The URL that the remote is fetched from, after `url.*.insteadOf`.
    pub fn url(&self, remote: &str) -> Option<String> {
        let url = self.all(&format!("remote.{remote}.url")).next()?.to_owned();
        let rewrites = self.0.iter().filter_map(|(key, start)| {
            Some((url.strip_prefix(start.as_str())?, key.strip_prefix("url.")?.strip_suffix(".insteadof")?))
        });
        Some(
            rewrites
                .min_by_key(|(rest, _)| rest.len())
                .map_or(url.clone(), |(rest, base)| format!("{base}{rest}")),
        )
    }
}

fn split(entry: &str) -> (String, String) {
    let (key, value) = entry.split_once('\n').unwrap_or((entry, "true"));
    (key.to_owned(), value.to_owned())
}
