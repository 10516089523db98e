//! Tells the warnings of a change from those that were there before it.

use std::collections::HashMap;
use std::hash::Hash;

use super::fingerprint;
use super::item::Item;
use crate::domain::finding::Finding;
use crate::domain::path::RepoPath;

#[derive(Debug, Clone)]
pub struct Warning {
    pub finding: Finding,
    /// Stays the same while the block and the cause do, wherever the block or its file moves.
    identity: u64,
}

impl Warning {
    pub fn new(finding: Finding, identity: impl Hash) -> Self {
        Self { identity: fingerprint((finding.rule, identity)), finding }
    }

    /// About `item`, at `line` of its file. Another `cause` makes it another warning.
    pub fn about(item: Item, line: usize, finding: Finding, cause: impl Hash) -> Self {
        let finding = finding.subject(item.id()).path(item.source().path.clone()).line(line);
        Self::new(finding, (&item.plan().block().id, item.block().fingerprint, cause))
    }
}

/// For each of `after`, whether `before` lacks it. Of several alike, those in changed files are the new ones.
pub fn introduced(
    before: &[Warning],
    after: &[Warning],
    is_changed: impl Fn(&RepoPath) -> bool,
) -> Vec<bool> {
    let mut earlier: HashMap<u64, usize> = HashMap::new();
    for warning in before {
        *earlier.entry(warning.identity).or_default() += 1;
    }
    let mut order: Vec<usize> = (0..after.len()).collect();
    order.sort_by_cached_key(|&index| after[index].finding.path.as_ref().is_some_and(&is_changed));
    let mut new = vec![true; after.len()];
    for index in order {
        if let Some(left) = earlier.get_mut(&after[index].identity).filter(|left| **left > 0) {
            *left -= 1;
            new[index] = false;
        }
    }
    new
}
