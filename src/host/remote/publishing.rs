//! Finds how much may be published of the unpushed work on a branch.

use super::Remotes;
use crate::domain::BranchName;
use crate::domain::facts::source::Authority;
use crate::domain::policy::Publish;

impl Remotes<'_> {
    /// Returns the strictest of the trunk's policy, the checkout's and `majordomus.publish`. Work that would be pushed
    /// to another remote, such as a private fork, counts as `false` unless that git setting is made.
    pub fn publish_setting(&self, branch: Option<&BranchName>) -> Publish {
        // Nothing leaves a board that lives in the clone.
        if self.board == Some(Authority::Local) {
            return Publish::Names;
        }
        let Ok(config) = self.repo.cached_config() else { return Publish::Off };
        let by_user = match &config.publish {
            // A value that cannot be read must not publish more than it was meant to.
            Some(value) => Publish::named(value).unwrap_or(Publish::Off),
            None if self.is_pushed_elsewhere(branch) => Publish::Off,
            None => Publish::Names,
        };
        by_user.min(self.board_policy.publish)
    }

    /// Whether `git push` would send `branch` to a remote that has neither the trunk nor the board.
    pub fn is_pushed_elsewhere(&self, branch: Option<&BranchName>) -> bool {
        let Ok(config) = self.repo.cached_config() else { return true };
        let is_elsewhere = |remote: &str| {
            remote != "." && ![self.board_remote(), self.trunk.remote()].contains(&Some(remote))
        };
        let of_branch = |key: &str| config.push_routes.get(&format!("branch.{}.{key}", branch?));
        match of_branch("pushremote").or(config.push_routes.get("remote.pushdefault")) {
            Some(remote) => is_elsewhere(remote),
            // A branch that was cut from `upstream` pulls from there, and is pushed to `origin` all the same.
            None => {
                of_branch("remote").is_some_and(|remote| is_elsewhere(remote))
                    || config.remotes.iter().any(|(name, _)| name == "origin" && is_elsewhere(name))
            }
        }
    }
}
