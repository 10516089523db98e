//! The trunk's word on the board. Each branch has its own copy of the policy, and there must be one board all the same.

use serde::{Deserialize, Serialize};

use super::{Observation, Remotes, STATE_PATIENCE};
use crate::domain::board::address::{Address, Agreed, Seal};
use crate::domain::board::ledger::Ledger;
use crate::domain::facts::source::Authority;
use crate::domain::policy::FILE;
use crate::domain::work::History;
use crate::domain::{CommitId, ObjectId};
use crate::host::Result;

/// What the refresher found in the trunk's policy, so that no hook has to read it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct TrunkPolicy {
    /// `None` while the trunk has no policy.
    blob: Option<ObjectId>,
    agreed: Option<Agreed>,
    /// The newest first.
    earlier: Vec<Address>,
}

impl TrunkPolicy {
    /// Whether it has all the keys that this release takes from the trunk.
    fn is_whole(&self) -> bool {
        self.agreed.as_ref().is_none_or(|agreed| agreed.publish.is_some())
    }
}

fn agreed_in(bytes: &[u8]) -> Agreed {
    Agreed::of(&crate::domain::rules::read_policy(bytes).board)
}

impl Remotes<'_> {
    pub(super) fn follow_trunk(&mut self, observation: &Observation) -> Result<()> {
        let (agreed, earlier) = match (observation.policy.clone(), &self.trunk) {
            (_, Authority::Local) => {
                let tip = self.local_trunk()?.ok().and_then(|trunk| trunk.tip);
                (
                    tip.and_then(|tip| self.repo.file_at(&tip, &FILE.into())).map(|bytes| agreed_in(&bytes)),
                    Vec::new(),
                )
            }
            (Some(found), _) if found.is_whole() => (found.agreed, found.earlier),
            (Some(found), _) => {
                (self.trunk_copy().map(|bytes| agreed_in(&bytes)).or(found.agreed), found.earlier)
            }
            (None, _) => (self.trunk_copy().map(|bytes| agreed_in(&bytes)), Vec::new()),
        };
        let own = &self.checkout_policy;
        self.board_policy = agreed
            .as_ref()
            .map_or_else(|| own.clone(), |agreed| agreed.over(own, observation.refused.as_ref()));
        (self.earlier, self.named_by) =
            match agreed.is_some_and(|agreed| agreed.address == Agreed::of(&self.board_policy).address) {
                true => (earlier, observation.trunk.as_ref().and_then(|trunk| trunk.tip.clone())),
                false => (Vec::new(), None),
            };
        Ok(())
    }

    /// Whether the trunk had a `policy.toml` when it was last seen.
    pub fn trunk_has_policy(&self) -> bool {
        match self.observation().policy.filter(|_| self.trunk != Authority::Local) {
            Some(found) => found.blob.is_some(),
            None => self.trunk_copy().is_some(),
        }
    }

    /// The trunk's `policy.toml`, as far as this clone has it.
    pub fn trunk_copy(&self) -> Option<Vec<u8>> {
        let names: Vec<String> =
            self.trunk_candidates().iter().map(|name| format!("{name}:{FILE}")).collect();
        // A partial clone may lack the file, and git then fails instead of saying so.
        self.repo.contents(&names).unwrap_or_default().into_iter().flatten().next()
    }

    /// For the refresher. `None` if git cannot tell.
    pub(super) fn read_trunk_policy(
        &self,
        tip: &CommitId,
        known: Option<&TrunkPolicy>,
    ) -> Option<TrunkPolicy> {
        // A partial clone fetches the one object that it lacks, where git's lazy fetch would take every folder.
        let fetch = |object: &str| {
            let remote = self.trunk.remote().filter(|remote| {
                self.repo.config().is_ok_and(|config| config.is_on(&format!("remote.{remote}.promisor")))
            })?;
            let git = crate::host::git::mirror::Mirror::open(self.repo)
                .ok()?
                .git(["-c", "fetch.negotiationAlgorithm=noop"])
                .over_network(self.patience / 2);
            git.fetch_with(&["--filter=tree:0"], remote).arg(object).bytes().ok()
        };
        let blob_in = |commit: &CommitId| {
            let entry = || self.repo.root_entry(commit, FILE);
            entry().or_else(|| fetch(&self.repo.root_tree(commit)?).and_then(|_| entry()))
        };
        let read = |blob: &ObjectId| {
            self.repo
                .blob(blob)
                .or_else(|| fetch(blob).and_then(|_| self.repo.blob(blob)))
                .map(|bytes| agreed_in(&bytes))
        };
        let Some(blob) = blob_in(tip)? else {
            return Some(TrunkPolicy { blob: None, agreed: None, earlier: Vec::new() });
        };
        if let Some(known) = known.filter(|known| known.blob.as_ref() == Some(&blob) && known.is_whole()) {
            return Some(known.clone());
        }
        let agreed = read(&blob)?;
        // No entry outlives a month. A shallow clone has only what it has seen itself.
        let edits = [
            "log",
            "--first-parent",
            "-n10",
            "--since=1.month",
            "--no-show-signature",
            "--format=%P",
            tip,
            "--",
            FILE,
        ];
        let edits = self.repo.git(edits).text().unwrap_or_default();
        let before =
            edits.lines().filter_map(|parents| read(&blob_in(&parents.split_whitespace().next()?.into())??));
        let mut earlier = Vec::new();
        for Agreed { address, .. } in before.chain(known.and_then(|known| known.agreed.clone())) {
            if address != agreed.address && !earlier.contains(&address) {
                earlier.push(address);
            }
        }
        Some(TrunkPolicy { blob: Some(blob), agreed: Some(agreed), earlier })
    }

    /// An address that the board has left, and whose entries have yet to follow.
    pub(crate) fn unadopted(&self, ledger: &Ledger) -> Option<Address> {
        self.earlier.iter().find(|address| !ledger.has_adopted(address)).cloned()
    }

    /// Whether the trunk has named this address again since it was sealed.
    pub(crate) fn has_moved_back(&self, seal: &Seal) -> bool {
        self.named_by
            .as_ref()
            .is_some_and(|tip| *tip != seal.trunk && self.repo.is_ancestor(&seal.trunk, tip).unwrap_or(false))
    }

    /// Records whether the host refuses the trunk's address. Returns whether the board is now sought elsewhere.
    pub(crate) fn note_refusal(&self, is_refused: bool) -> Result<bool> {
        let address = Agreed::of(&self.board_policy).address;
        let concerns = |observation: &Observation| {
            let agreed = observation.policy.as_ref().and_then(|policy| policy.agreed.as_ref());
            agreed.is_some_and(|agreed| agreed.address == address)
                && is_refused != (observation.refused.as_ref() == Some(&address))
        };
        if concerns(&self.observation()) {
            self.repo.state.exclusively(STATE_PATIENCE, || {
                let observation =
                    Observation { refused: is_refused.then(|| address.clone()), ..self.observation() };
                // The trunk's answer still holds.
                let route = self.under(&observation)?.route;
                self.repo.state.write(self.observation_file(), &Observation { route, ..observation })
            })?;
        }
        Ok(is_refused && self.refreshed()?.route != self.route)
    }
}
