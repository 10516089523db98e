//! What a remote advertises.

use std::collections::{BTreeMap, HashSet};

use super::Trunk;
pub use crate::domain::board::recorded::RemoteRefs;
use crate::domain::{BranchName, CloneId, CommitId, is_oid};

/// Each clone has a ref here, on the board's remote, named by its id.
pub const CLONE_REFS: &str = "refs/majordomus/clones/";

/// So many of the newest pull requests are remembered, though their branches are gone.
const NEWEST_REQUESTS: usize = 200;

/// Clones' ids, and what their refs hold.
pub type CloneRefs = BTreeMap<CloneId, CommitId>;

/// The id in the name of a clone's ref. It ends up in file names, so nothing else passes.
pub fn clone_of(name: &str) -> Option<&str> {
    let is_id =
        |id: &&str| id.len() == 12 && id.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
    name.strip_prefix(CLONE_REFS).filter(is_id)
}

impl RemoteRefs {
    pub fn from_pairs<'a>(refs: impl Iterator<Item = (&'a str, &'a str)>) -> Self {
        let mut sorted = Self::default();
        for (name, oid) in refs.filter(|(name, _)| !name.ends_with("^{}")) {
            if let Some(branch) = name.strip_prefix("refs/heads/") {
                sorted.heads.insert(branch.into(), oid.into());
            } else if let Some(tag) = name.strip_prefix("refs/tags/") {
                sorted.tags.insert(tag.to_owned(), oid.to_owned());
            }
        }
        sorted
    }
}

pub struct Listing {
    pub refs: RemoteRefs,
    pub default_branch: Option<BranchName>,
    pub board: Option<CommitId>,
    pub clones: CloneRefs,
    /// Refs that are neither branches nor tags, such as a host's pull requests.
    pub others: usize,
    /// The heads of the host's pull requests, newest first.
    pub pulls: Vec<(String, CommitId)>,
}

impl Listing {
    /// Reads `ls-remote --symref`. `board_ref` is looked for only if the board lives on this remote.
    pub fn parse(output: &str, board_ref: Option<&str>) -> Self {
        let rows =
            || output.lines().filter_map(|line| line.split_once('\t')).map(|(value, name)| (name, value));
        let values = || rows().filter(|(_, value)| is_oid(value));
        let default_branch = rows()
            .find_map(|(name, value)| value.strip_prefix("ref: refs/heads/").filter(|_| name == "HEAD"));
        let number = |name: &str| {
            name.strip_prefix("refs/pull/")
                .or(name.strip_prefix("refs/merge-requests/"))?
                .strip_suffix("/head")?
                .parse::<u64>()
                .ok()
        };
        let mut pulls: Vec<(String, CommitId)> = values()
            .filter(|(name, _)| number(name).is_some())
            .map(|(name, oid)| (name.to_owned(), oid.into()))
            .collect();
        pulls.sort_by_cached_key(|(name, _)| std::cmp::Reverse(number(name)));
        let mut refs = RemoteRefs::from_pairs(values().filter(|(name, _)| Some(*name) != board_ref));
        let tips: HashSet<&CommitId> = refs.heads.values().collect();
        let wanted = pulls
            .iter()
            .enumerate()
            .filter(|(place, (_, head))| *place < NEWEST_REQUESTS || tips.contains(head));
        refs.requests = wanted.filter_map(|(_, (name, head))| Some((number(name)?, head.clone()))).collect();
        Self {
            pulls,
            refs,
            default_branch: default_branch.map(BranchName::from),
            board: values().find(|(name, _)| Some(*name) == board_ref).map(|(_, oid)| oid.into()),
            clones: values().filter_map(|(name, oid)| Some((clone_of(name)?.into(), oid.into()))).collect(),
            others: values()
                .filter(|(name, _)| !name.starts_with("refs/heads/") && !name.starts_with("refs/tags/"))
                .count(),
        }
    }

    pub fn trunk(&self, remote: &str, named: Option<&str>) -> Result<Trunk, String> {
        let heads = &self.refs.heads;
        let names: Vec<&str> = heads.keys().map(BranchName::as_str).collect();
        let default = self.default_branch.as_deref().filter(|branch| heads.contains_key(*branch));
        let branch = match named.or(default).or_else(|| Trunk::guess(&names)) {
            named if heads.is_empty() => named.unwrap_or(Trunk::USUAL[0]),
            Some(branch) if heads.contains_key(branch) => branch,
            Some(branch) => return Err(format!("{remote} has no branch {branch}, which trunk.branch names")),
            None => return Err(format!("{remote} has no default branch; set trunk.branch in policy.toml")),
        };
        Ok(Trunk { remote: Some(remote.to_owned()), branch: branch.into(), tip: heads.get(branch).cloned() })
    }
}
