//! Remembers how many warnings a commit's workplans have. Commits that leave the workplans alone share their
//! tree ids, so a hook gets the count without reading a workplan or starting git.

use super::listing::Content;
use super::{Library, Snapshot};
use crate::domain::fingerprint;
use crate::domain::policy::Policy;
use crate::domain::tasks::roots;
use crate::domain::work::History;
use crate::host::Result;
use crate::host::cache::Cache;
use crate::host::git::Repo;

/// How many task warnings `commit` has, under the rules that the policy leaves on.
pub fn tally(repo: &Repo, policy: &Policy, commit: &str) -> Result<usize> {
    let roots = roots(&policy.tasks);
    let trees = repo.entry_ids(commit, &roots)?;
    if trees.iter().all(Option::is_none) {
        return Ok(0);
    }
    let mut library = Library::new(repo, policy);
    let peers = &library.peers.files;
    let settled = !peers.iter().any(|file| matches!(file.content, Content::Disk { key: None, .. }));
    let levels: Vec<_> = policy.levels.iter().map(|(rule, level)| (rule, level.name())).collect();
    let key = fingerprint((&policy.tasks.paths, &roots, trees, levels, peers)).to_string();
    let mut tallies = Cache::open(&repo.state, "task-tallies", 1 << 10);
    if let Some(count) = tallies.get(&key) {
        return Ok(*count);
    }
    let corpus = library.corpus(&library.files(Snapshot::Commit(commit))?)?;
    let whole = corpus.gaps == library.peers.gaps;
    let count = policy.enforce(corpus.findings()).len();
    if settled && whole {
        tallies.put(&key, count);
    }
    Ok(count)
}
