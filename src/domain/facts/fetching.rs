//! Which of the remote's branches to fetch next. One that cannot be fetched must not hide the others.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::domain::time::{self, DAY, HOUR, MINUTE};
use crate::domain::{BranchName, CommitId};

const BATCH: usize = 200;
const LONGEST_REST: Duration = DAY.saturating_mul(7);

/// A branch of the remote, and its tip.
pub type Head = (BranchName, CommitId);

#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Fetching {
    /// Tips whose fetch has begun and not succeeded. Such a commit may be here without its files.
    pub unfinished: BTreeSet<CommitId>,
    troubles: BTreeMap<BranchName, Trouble>,
}

/// What is known of a branch that was in a batch that failed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Trouble {
    /// The largest batch that it may be in.
    batch: usize,
    /// When it last failed alone, and how long it rests from then.
    rest: Option<(Timestamp, Duration)>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum FetchOutcome {
    Fetched,
    Failed,
    TimedOut,
}

impl Fetching {
    /// Whether the branch has failed by itself before.
    pub fn has_failed(&self, name: &BranchName) -> bool {
        self.troubles.get(name).is_some_and(|trouble| trouble.rest.is_some())
    }

    pub fn is_suspect(&self, name: &BranchName) -> bool {
        self.troubles.contains_key(name)
    }

    /// Returns the next batch of the `lacking` branches. Those that have given the least trouble come first.
    pub fn next_batch(&self, lacking: &[Head], now: Timestamp) -> Vec<Head> {
        let largest_batch = |name: &BranchName| match self.troubles.get(name) {
            Some(Trouble { rest: Some((at, rest)), .. }) if *at <= now && time::since(now, *at) < *rest => 0,
            Some(trouble) => trouble.batch,
            None => BATCH,
        };
        let size = lacking.iter().map(|(name, _)| largest_batch(name)).max().unwrap_or(0);
        lacking.iter().filter(|(name, _)| largest_batch(name) == size).take(size).cloned().collect()
    }

    /// Forgets the branches that are no longer `lacking`, and notes that the fetch of `batch` begins.
    pub fn begin(&mut self, batch: &[Head], lacking: &[Head]) {
        let names: BTreeSet<&BranchName> = lacking.iter().map(|(name, _)| name).collect();
        let tips: BTreeSet<&CommitId> = lacking.iter().map(|(_, tip)| tip).collect();
        self.troubles.retain(|name, _| names.contains(name));
        self.unfinished.retain(|tip| tips.contains(tip));
        self.unfinished.extend(batch.iter().map(|(_, tip)| tip.clone()));
    }

    /// Records how the fetch of a branch ended, which was one of `size` in its batch.
    pub fn end(&mut self, (name, tip): &Head, size: usize, outcome: FetchOutcome, now: Timestamp) {
        let earlier = self.troubles.remove(name).and_then(|trouble| trouble.rest);
        let first_rest = match outcome {
            FetchOutcome::Fetched => {
                self.unfinished.remove(tip);
                return;
            }
            FetchOutcome::Failed => MINUTE,
            // Another try would download as much again.
            FetchOutcome::TimedOut => 6 * HOUR,
        };
        let rest = earlier.map_or(first_rest, |(_, rest)| (rest * 4).clamp(first_rest, LONGEST_REST));
        let trouble = Trouble { batch: size.div_ceil(2), rest: (size == 1).then_some((now, rest)) };
        self.troubles.insert(name.clone(), trouble);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_branch_that_is_too_large_is_singled_out_and_then_left_alone() {
        let now = Timestamp::from_second(1_800_000_000).unwrap();
        let mut lacking: Vec<Head> =
            (0..300).map(|n| (format!("b{n}").into(), format!("{n}").into())).collect();
        let mut fetching = Fetching::default();
        let mut timeouts = 0;
        loop {
            let batch = fetching.next_batch(&lacking, now);
            if batch.is_empty() {
                break;
            }
            fetching.begin(&batch, &lacking);
            let is_too_large = batch.iter().any(|(name, _)| name.as_str() == "b77");
            let outcome = if is_too_large { FetchOutcome::TimedOut } else { FetchOutcome::Fetched };
            timeouts += usize::from(is_too_large);
            batch.iter().for_each(|head| fetching.end(head, batch.len(), outcome, now));
            lacking.retain(|head| is_too_large || !batch.contains(head));
        }
        assert_eq!(lacking, [("b77".into(), "77".into())]);
        assert!(timeouts <= 9, "{timeouts}");
        assert_eq!(fetching.next_batch(&lacking, now + HOUR), []);
        assert_eq!(fetching.next_batch(&lacking, now + DAY), lacking);
    }
}
