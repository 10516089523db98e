//! Remembers what a hook needs of a commit's tasks. Commits that leave the tasks alone share their tree ids, so a
//! hook gets it without reading a task or starting git.

use std::hash::Hash;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::listing::Content;
use super::{Library, Snapshot};
use crate::domain::CommitId;
use crate::domain::fingerprint;
use crate::domain::policy::Policy;
use crate::domain::tasks::{Corpus, Offer, roots};
use crate::domain::work::History;
use crate::host::Result;
use crate::host::cache::Cache;
use crate::host::git::Repo;

/// How many task warnings `commit` has, under the rules that the policy leaves on.
pub fn tally(repo: &Repo, policy: &Policy, commit: &CommitId) -> Result<usize> {
    let levels: Vec<_> = policy.levels.iter().map(|(rule, level)| (rule, level.name())).collect();
    let count = |corpus: &Corpus| policy.enforce(corpus.findings()).len();
    Ok(*remembered(repo, policy, commit, ("task-tallies", levels), count)?)
}

/// The tasks that are ready in `commit`.
pub fn offers(repo: &Repo, policy: &Policy, commit: &CommitId) -> Result<Arc<Vec<Offer>>> {
    remembered(repo, policy, commit, ("task-offers", ()), Corpus::ready)
}

/// `derive` depends on nothing but the corpus and `inputs`.
fn remembered<V: Default + Serialize + DeserializeOwned>(
    repo: &Repo,
    policy: &Policy,
    commit: &CommitId,
    (name, inputs): (&str, impl Hash),
    derive: impl FnOnce(&Corpus) -> V,
) -> Result<Arc<V>> {
    let roots = roots(&policy.tasks);
    let trees = repo.entry_ids(commit, &roots)?;
    if trees.iter().all(Option::is_none) {
        return Ok(Arc::default());
    }
    let mut library = Library::new(repo, policy);
    let peers = &library.peers.files;
    let settled = !peers.iter().any(|file| matches!(file.content, Content::Disk { key: None, .. }));
    let key = fingerprint((&policy.tasks.paths, &roots, trees, inputs, peers)).to_string();
    let mut cache = Cache::open(&repo.state, name, 1 << 10);
    if let Some(value) = cache.get(&key) {
        return Ok(value);
    }
    let corpus = library.corpus(&library.files(Snapshot::Commit(commit))?)?;
    let is_whole = corpus.gaps == library.peers.gaps;
    let value = derive(&corpus);
    Ok(if settled && is_whole { cache.put(&key, value) } else { Arc::new(value) })
}
