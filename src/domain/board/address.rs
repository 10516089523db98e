//! One board for all branches: where it lives and what it is read under come from the trunk's policy.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Terms;
use super::document::Board;
use super::op::Op;
use crate::domain::path::Globs;
use crate::domain::{CommitId, policy, text};

/// As the policy gives it, so that it means the same in every clone.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Address {
    /// `None` is the trunk's remote.
    pub remote: Option<String>,
    #[serde(rename = "ref")]
    pub reference: String,
}

impl std::fmt::Display for Address {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let remote = self.remote.as_ref().map(|remote| format!(" on {remote}")).unwrap_or_default();
        f.write_str(&text::clean(&format!("{}{remote}", self.reference), 200))
    }
}

/// The keys on which all clones must agree.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Agreed {
    pub address: Address,
    lease: Duration,
    shared_paths: Vec<String>,
    /// `None` if an earlier release read the trunk's policy.
    #[serde(default)]
    pub publish: Option<policy::Publish>,
}

impl Agreed {
    pub fn of(policy: &policy::Board) -> Self {
        Self {
            address: Address { remote: policy.remote.clone(), reference: policy.reference.clone() },
            lease: policy.lease,
            shared_paths: policy.shared_paths.patterns().to_vec(),
            publish: Some(policy.publish),
        }
    }

    /// The checkout's policy with these keys in place of its own. An address that the host has `refused` is left out.
    pub fn over(&self, checkout: &policy::Board, refused: Option<&Address>) -> policy::Board {
        let mut policy = policy::Board { lease: self.lease, ..checkout.clone() };
        // The stricter of the two applies.
        policy.publish = checkout.publish.min(self.publish.unwrap_or(policy::Publish::Off));
        if self.shared_paths != checkout.shared_paths.patterns() {
            policy.shared_paths = Globs::new(&self.shared_paths).unwrap_or_default();
        }
        if refused != Some(&self.address) {
            Address { remote: policy.remote, reference: policy.reference } = self.address.clone();
        }
        policy
    }
}

/// What stays at an address that the board has left. No release writes to it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Seal<B = Board> {
    pub moved_to: Address,
    /// A trunk commit that names the new address. A later one that names this address again has moved the board back.
    pub trunk: CommitId,
    /// As it was last, for whoever completes the move.
    pub board: B,
}

impl Board {
    /// Takes in the entries of the board that was at `address`, once. A clone that has written here has brought its own.
    pub(super) fn adopt(&mut self, address: &Address, old: &Self, op: &Op, terms: &Terms) {
        if self.moved_from.contains(address) {
            return;
        }
        for (clone, mark) in &old.clones {
            if !self.clones.contains_key(clone) {
                self.restore(clone, &old.entries_of(clone), op, terms);
                self.clones.insert(clone.clone(), mark.clone());
            }
        }
        self.moved_from.extend(old.moved_from.iter().chain([address]).cloned());
        self.moved_from.drain(..self.moved_from.len().saturating_sub(super::limits::MOVES));
    }
}
