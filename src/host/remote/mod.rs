//! Asking the remote. Callers leave a request and wait only as long as they may; one detached refresher for
//! each clone does the asking, so a slow answer still arrives for the next caller.

mod agreed;
mod ask;
mod asker;
mod branches;
mod following;
mod patience;
mod publishing;
pub mod refresher;
mod restraint;

use std::time::Duration;

pub use crate::domain::facts::listing::RemoteRefs;
pub use ask::AskOutcome;
pub use asker::Asker;
use serde::{Deserialize, Serialize};

use super::git::Repo;
use super::state::Stored;
use super::{Result, identity};
use crate::domain::board::address::Address;
use crate::domain::contact::Contact;
use crate::domain::digest;
use crate::domain::facts::Trunk;
use crate::domain::facts::source::Authority;
use crate::domain::policy::{self, Policy};
use crate::domain::spelling::Spelling;
use crate::domain::{BranchName, CloneId};

/// How long a writer of our files waits for another. They hold the lock for a moment each.
pub const STATE_PATIENCE: Duration = Duration::from_secs(10);

/// A clone's way to its trunk and its board.
#[derive(Clone)]
pub struct Remotes<'a> {
    pub repo: &'a Repo,
    pub clone: CloneId,
    pub(crate) spelling: Spelling,
    pub trunk: Authority,
    /// `None` when the policy has closed the board.
    pub board: Option<Authority>,
    /// The checkout's, with the keys that the trunk decides.
    pub board_policy: policy::Board,
    checkout_policy: policy::Board,
    /// Whether the board stays in this clone because the project has no policy.
    pub is_private: bool,
    /// Where the trunk has had the board lately.
    earlier: Vec<Address>,
    /// The trunk commit that names the board's address, if one does.
    pub(crate) named_by: Option<crate::domain::CommitId>,
    named_branch: Option<BranchName>,
    exempt: crate::domain::path::Globs,
    /// The refresher's own deadline.
    pub(crate) patience: Duration,
    /// How long an answer holds.
    max_age: Duration,
    /// Whether a wait goes on past its time while the remote keeps answering. pre-commit's never does.
    pub may_stretch: bool,
    /// Whether the user waits for this contact, in a command or a push.
    pub is_attended: bool,
    /// `majordomus.background`.
    pub allows_background: bool,
    /// How much of its callers' time the publisher may spend on filling a batch.
    pub(crate) gathering: Duration,
    /// Names what is asked: the trunk's remote and branch.
    key: String,
    /// Names where it is asked: the URLs, and the board's ref.
    route: String,
}

/// What the trunk's remote last said.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Observation {
    pub contact: Contact,
    pub trunk: Option<Trunk>,
    route: String,
    /// It has so many refs besides branches and tags that listing all would be slow.
    pub(crate) crowded: bool,
    listed_whole: Option<jiff::Timestamp>,
    /// How long the last listing took.
    round_trip: Duration,
    policy: Option<agreed::TrunkPolicy>,
    /// The trunk's address for the board, if the host will not have it.
    refused: Option<Address>,
}

impl Stored for RemoteRefs {
    const VERSION: u32 = 1;
}

impl Stored for Observation {
    const VERSION: u32 = 1;
}

impl<'a> Remotes<'a> {
    pub fn new(repo: &'a Repo, policy: &Policy) -> Result<Self> {
        let cached_config = repo.cached_config()?;
        let remotes: Vec<&str> = cached_config.remotes.iter().map(|(name, _)| name.as_str()).collect();
        let trunk = Authority::of_trunk(&remotes, cached_config.chosen_remote.as_deref(), &policy.trunk);
        let key = digest(
            [trunk.remote().unwrap_or_default(), policy.trunk.branch.as_deref().unwrap_or_default()],
            8,
        );
        let remotes = Self {
            repo,
            clone: identity::clone_id(repo),
            spelling: cached_config.spelling,
            trunk,
            board: None,
            board_policy: policy.board.clone(),
            checkout_policy: policy.board.clone(),
            is_private: policy.owner != policy::Owner::Project,
            earlier: Vec::new(),
            named_by: None,
            named_branch: policy.trunk.branch.clone().map(BranchName::from),
            exempt: policy.trunk.exempt.clone(),
            patience: policy.trunk.refresh_timeout.max(2 * policy.trunk.fetch_timeout),
            max_age: policy.trunk.max_fetch_age,
            may_stretch: true,
            is_attended: true,
            allows_background: !cached_config.forbids_background,
            gathering: (policy.trunk.fetch_timeout * 2 / 3).min(Duration::from_secs(4)),
            key,
            route: String::new(),
        };
        remotes.refreshed()
    }

    /// With the board where the latest observation of the trunk puts it.
    pub fn refreshed(&self) -> Result<Self> {
        self.under(&self.observation())
    }

    fn under(&self, observation: &Observation) -> Result<Self> {
        let mut remotes = self.clone();
        if self.checkout_policy.enabled && self.is_private {
            remotes.board = Some(Authority::Local);
        } else if self.checkout_policy.enabled {
            remotes.follow_trunk(observation)?;
            remotes.board = Some(self.source_of(remotes.board_policy.remote.as_deref())?);
        }
        let urls = &self.repo.cached_config()?.remotes;
        let url = |remote: Option<&str>| {
            urls.iter().find(|(name, _)| remote == Some(name)).map_or("", |(_, url)| url)
        };
        remotes.route = digest(
            [
                &self.key,
                url(self.trunk.remote()),
                url(remotes.board_remote()),
                &remotes.board_policy.reference,
            ],
            8,
        );
        Ok(remotes)
    }

    /// The remote that `board.remote` stands for.
    pub fn source_of(&self, named: Option<&str>) -> Result<Authority> {
        let remotes: Vec<&str> =
            self.repo.cached_config()?.remotes.iter().map(|(name, _)| name.as_str()).collect();
        Ok(named.map_or_else(
            || self.trunk.clone(),
            |name| Authority::choose(&remotes, Some((name, "board.remote"))),
        ))
    }

    pub fn board_remote(&self) -> Option<&str> {
        self.board.as_ref().and_then(Authority::remote)
    }

    pub fn uses_network(&self) -> bool {
        self.trunk.remote().is_some() || self.board_remote().is_some()
    }

    fn observation_file(&self) -> String {
        format!("trunk-{}.json", self.key)
    }

    fn refs_file(&self) -> String {
        format!("refs-{}.json", self.key)
    }

    pub fn observation(&self) -> Observation {
        let mut observation: Observation = self.repo.state.read(self.observation_file()).unwrap_or_default();
        observation.contact.access = identity::access();
        observation
    }

    /// Whether the observation came by another URL, and so says nothing certain about this one.
    pub fn was_rerouted(&self, observation: &Observation) -> bool {
        observation.route != self.route
    }

    /// The branches and tags of the trunk's remote at its last answer; with no remote, the clone's own.
    pub fn refs(&self) -> Result<RemoteRefs> {
        if self.trunk != Authority::Local {
            return Ok(self.repo.state.read(self.refs_file()).unwrap_or_default());
        }
        let local = self.repo.refs(&["refs/heads", "refs/tags"])?;
        Ok(RemoteRefs::from_pairs(local.iter().map(|(name, oid)| (name.as_str(), oid.as_str()))))
    }

    /// The trunk of a clone that has no remote, or why there is none.
    pub fn local_trunk(&self) -> Result<std::result::Result<Trunk, String>> {
        let trunk = |branch: &str, tip| Trunk { remote: None, branch: branch.into(), tip };
        let first_choice = self.named_branch.as_deref().unwrap_or(Trunk::USUAL[0]);
        if let Some(tip) = self.repo.branch_tip(&first_choice.into())? {
            return Ok(Ok(trunk(first_choice, Some(tip))));
        }
        let heads = self.repo.branches()?;
        let names: Vec<&str> = heads.keys().map(BranchName::as_str).collect();
        Ok(match (&self.named_branch, Trunk::guess(&names)) {
            (named, _) if names.is_empty() => {
                Ok(trunk(&named.clone().or(self.repo.head()?.branch).unwrap_or_default(), None))
            }
            (None, Some(branch)) => Ok(trunk(branch, heads.get(branch).cloned())),
            (Some(named), _) => Err(format!("there is no branch {named}, which trunk.branch names")),
            (None, None) => Err("no branch is main or master; set trunk.branch in policy.toml".to_owned()),
        })
    }

    /// Revisions that may be the trunk, best first, for finding its policy without the network.
    pub fn trunk_candidates(&self) -> Vec<String> {
        let tracking = self.trunk.remote().into_iter().flat_map(|remote| {
            ["HEAD"].into_iter().chain(Trunk::USUAL).map(move |name| format!("refs/remotes/{remote}/{name}"))
        });
        let observed = self.trunk.remote().and_then(|_| self.observation().trunk?.tip);
        observed
            .into_iter()
            .map(String::from)
            .chain(tracking)
            .chain(Trunk::USUAL.map(|name| format!("refs/heads/{name}")))
            .collect()
    }
}
