//! How far a checkout or a pushed commit is behind the trunk, and whether that counts.

use super::workspace::Workspace;
use crate::domain::facts::{Allowance, Position, Trunk};
use crate::domain::repair::Action;
use crate::host;
use crate::host::git::distance::Distance;
use crate::host::marks::Marks;

impl Workspace<'_> {
    /// Where the checkout stands. A merge in progress counts as made.
    pub fn position(&self) -> anyhow::Result<Position> {
        let merge_heads = self.repo.merge_heads();
        let heads: Vec<&str> = self.head.commit.iter().chain(&merge_heads).map(String::as_str).collect();
        let mut position = self.position_of(&heads, self.head.branch.as_deref());
        if position.excess(&self.policy).is_some()
            && (self.repo.operation_in_progress()?.is_some() || self.has_open_conflict())
        {
            position.allowance = Allowance::Saving;
        }
        Ok(position)
    }

    pub fn position_of(&self, heads: &[&str], branch: Option<&str>) -> Position {
        let mut is_exempt =
            heads.is_empty() || branch.is_some_and(|branch| self.policy.trunk.exempt.matches(branch));
        let behind = self.trunk.derive(|trunk| {
            let Some(tip) = &trunk.tip else { return Ok(0) };
            match self
                .repo
                .distance(heads, tip, self.policy.trunk.max_behind)
                .map_err(|fault| fault.to_string())?
            {
                Distance::Behind(behind) => Ok(behind),
                Distance::Unrelated(behind) => {
                    is_exempt = true;
                    Ok(behind)
                }
                Distance::Unknowable => {
                    Err("this shallow clone cannot count; `git fetch --unshallow` lets it".to_owned())
                }
            }
        });
        let is_late = behind.observed().is_some_and(|behind| *behind > self.policy.trunk.max_behind);
        is_exempt = is_exempt || is_late && self.builds_on_exempt(heads, branch).unwrap_or(false);
        let allowance = if is_exempt { Allowance::Exempt } else { Allowance::None };
        Position {
            trunk: self.last_trunk().map(Trunk::label),
            behind,
            allowance,
            update: vec![Action::Update { from: None }],
        }
    }

    /// A backport is cut from an exempt branch, and bringing the trunk in would spoil it.
    fn builds_on_exempt(&self, heads: &[&str], branch: Option<&str>) -> host::Result<bool> {
        let exempt = &self.policy.trunk.exempt;
        let Some(trunk) = self.trunk_tip().filter(|_| !exempt.patterns().is_empty()) else {
            return Ok(false);
        };
        let config = self.repo.config()?;
        let upstream = branch.and_then(|branch| config.get(&format!("branch.{branch}.merge")));
        let source = branch.map(|branch| self.repo.cut_from(branch)).transpose()?.flatten();
        let names = upstream.map(|upstream| upstream.trim_start_matches("refs/heads/")).into_iter();
        if names.chain(source.as_deref()).any(|name| exempt.matches(name)) {
            return Ok(true);
        }
        let tracking = self.repo.refs(&["refs/remotes"])?;
        let is_exempt = |name: &str| name.splitn(4, '/').nth(3).is_some_and(|name| exempt.matches(name));
        let tips = tracking.iter().filter(|(name, _)| is_exempt(name)).map(|(_, tip)| tip.as_str());
        self.repo.shares_work_off_trunk(heads, tips, trunk)
    }

    /// Whether `update` met a conflict with a trunk commit that HEAD still lacks.
    fn has_open_conflict(&self) -> bool {
        let lacks = |trunk: &String| {
            self.head
                .commit
                .as_ref()
                .is_some_and(|head| self.repo.is_ancestor(trunk, head).is_ok_and(|has| !has))
        };
        Marks::conflicted(self.repo).keys().iter().any(lacks)
    }
}
