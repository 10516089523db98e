//! Small things that a checkout remembers. Losing one costs a repeated message or a repeated look.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::git::Repo;
use super::state::Stored;
use super::{Result, identity};

#[derive(Default, Serialize, Deserialize)]
struct Keys(Vec<String>);

impl Stored for Keys {
    const VERSION: u32 = 1;
}

/// A bounded set of keys in a file of its own.
pub struct Marks<'a> {
    repo: &'a Repo,
    file: String,
    keys: Vec<String>,
}

impl<'a> Marks<'a> {
    const KEPT: usize = 2000;
    /// For a caller that changes them under the state lock.
    pub const PATIENCE: Duration = Duration::from_millis(250);

    fn open(repo: &'a Repo, file: String) -> Self {
        Self { keys: repo.state.read::<Keys>(&file).unwrap_or_default().0, repo, file }
    }

    /// The news that each listener in this clone's sessions has been told.
    pub fn told(repo: &'a Repo) -> Self {
        Self::open(repo, "told.json".to_owned())
    }

    /// What agents' hooks have shown about the conversations in this clone's sessions.
    pub fn conversations(repo: &'a Repo) -> Self {
        Self::open(repo, "conversations.json".to_owned())
    }

    /// The intents with which sub-agents are about to call `start`.
    pub fn subagent_intents(repo: &'a Repo) -> Self {
        Self::open(repo, "subagent-intents.json".to_owned())
    }

    /// The trunk commit with which `update` met a conflict in this worktree.
    pub fn conflicted(repo: &'a Repo) -> Self {
        Self::open(repo, format!("conflict-{}.json", identity::worktree_key(repo)))
    }

    pub fn keys(&self) -> &[String] {
        &self.keys
    }

    pub fn has(&self, key: &String) -> bool {
        self.keys.contains(key)
    }

    pub fn add(&self, keys: impl IntoIterator<Item = String>) -> Result<()> {
        self.store(self.keys.iter().cloned().chain(keys).collect())
    }

    pub fn remove(&self, key: &String) -> Result<()> {
        self.store(self.keys.iter().filter(|own| *own != key).cloned().collect())
    }

    pub fn set(&self, keys: Vec<String>) {
        let _ = self.store(keys);
    }

    fn store(&self, mut keys: Vec<String>) -> Result<()> {
        keys.drain(..keys.len().saturating_sub(Self::KEPT));
        match keys {
            same if same == self.keys => {}
            none if none.is_empty() => self.repo.state.remove(&self.file),
            keys => self.repo.state.write(&self.file, &Keys(keys))?,
        }
        Ok(())
    }
}
