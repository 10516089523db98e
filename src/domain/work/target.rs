//! Decides which branch a piece of work is bound for. `Resolver::resolve` is the whole decision.
//!
//! A *base* is a branch that work can land on: the trunk, or an exempt branch such as `develop` or `release/1.0`.
//! A branch's *own commits* are those that the trunk lacks, and its *fork* is its merge base with its target.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};

use super::history::Parents;
use super::reflog::{self, Cut};
use super::{Answer, History, Stage, Work, landing, merges};
use crate::domain::path::Globs;
use crate::domain::{BranchName, CloneId, CommitId};

/// Of the exempt branches that the trunk has merged, so many are asked which commits were made on them.
const RELEASED_BRANCHES: usize = 3;

#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Target {
    #[default]
    Trunk,
    /// An exempt branch.
    Branch(BranchName),
    /// It may be a release branch that the policy does not name, so nothing may bring the trunk into it unasked.
    Unknown,
}

impl Target {
    pub fn branch(&self) -> Option<&BranchName> {
        match self {
            Self::Branch(name) => Some(name),
            Self::Trunk | Self::Unknown => None,
        }
    }

    /// Whether work for the two may end up on one branch.
    pub fn meets(&self, other: &Self) -> bool {
        self == other || *self == Self::Unknown || *other == Self::Unknown
    }

    /// Returns the branch to compare the work with. For an unknown target that is the trunk.
    pub fn or_trunk(self) -> Self {
        if self == Self::Unknown { Self::Trunk } else { self }
    }
}

/// The branches that work can land on.
#[derive(Debug, Clone)]
pub struct Bases {
    pub trunk_name: BranchName,
    pub trunk: CommitId,
    /// The exempt branches that exist, with their tips.
    pub exempt: BTreeMap<BranchName, CommitId>,
}

impl Bases {
    /// Returns the tip of `target`, or of the trunk if it is unknown. `None` if there is no such branch.
    pub fn tip(&self, target: &Target) -> Option<&CommitId> {
        match target {
            Target::Branch(name) => self.exempt.get(name),
            Target::Trunk | Target::Unknown => Some(&self.trunk),
        }
    }

    pub fn has(&self, name: &BranchName) -> bool {
        self.named(name).is_some()
    }

    fn named(&self, name: &BranchName) -> Option<Target> {
        if *name == self.trunk_name {
            Some(Target::Trunk)
        } else {
            self.exempt.contains_key(name).then(|| Target::Branch(name.clone()))
        }
    }
}

/// Returns the target of a branch that is a base itself. `None` for any other branch.
pub fn of_base(name: &BranchName, trunk_name: &BranchName, exempt: &Globs) -> Option<Target> {
    if name == trunk_name {
        Some(Target::Trunk)
    } else {
        exempt.matches(name).then(|| Target::Branch(name.clone()))
    }
}

/// Returns the branch that the local branch `name` pulls from.
pub fn upstream_branch(history: &dyn History, name: &BranchName) -> Answer<Option<BranchName>> {
    Ok(history.upstream(name)?.map(|full| full.trim_start_matches("refs/heads/").into()))
}

/// The branch, or detached commit, whose target is asked for.
#[derive(Debug, Clone, Copy)]
pub struct Question<'a> {
    pub name: Option<&'a BranchName>,
    pub tip: &'a CommitId,
    /// Whether it is a branch of this clone, and so has an upstream and a reflog.
    pub is_local: bool,
    /// Given only if it is over `max_behind` behind the trunk, and that would refuse a commit.
    pub far_behind: Option<&'a FarBehind<'a>>,
}

/// What tells a release branch under an unusual name from a feature that has grown old.
#[derive(Debug)]
pub struct FarBehind<'a> {
    pub max_behind: usize,
    pub remote_branches: &'a BTreeMap<BranchName, CommitId>,
    /// The e-mail address of this git user.
    pub email: &'a str,
}

/// Resolves any number of branches with a few questions to git.
pub struct Resolver<'a> {
    history: &'a dyn History,
    bases: &'a Bases,
    exempt: &'a Globs,
    /// The board's records, as this clone sees them.
    records: &'a [Work],
    clone: &'a CloneId,
    /// The tips of all branches that will be asked about.
    tips: Vec<&'a CommitId>,
    off_trunk: OnceCell<Answer<OffTrunk>>,
    released: OnceCell<Answer<Vec<Released>>>,
}

/// An exempt branch that the trunk has merged, and the commits that were made on it.
type Released = (BranchName, HashSet<CommitId>);

/// The commits that the trunk lacks.
struct OffTrunk {
    parents: Parents,
    /// Of each exempt branch that shares such a commit with one of the tips.
    exempt: Vec<(BranchName, Reach)>,
}

/// The commits of one tip that the trunk lacks, and their parents on the trunk.
#[derive(Default)]
struct Reach {
    commits: HashSet<CommitId>,
    forks: HashSet<CommitId>,
}

impl Reach {
    fn of(tip: &CommitId, parents: &Parents) -> Self {
        let mut reach = Self::default();
        let mut next = vec![tip];
        while let Some(commit) = next.pop() {
            match parents.get(commit) {
                Some(earlier) if reach.commits.insert(commit.clone()) => next.extend(earlier),
                Some(_) => {}
                None => drop(reach.forks.insert(commit.clone())),
            }
        }
        reach
    }
}

impl<'a> Resolver<'a> {
    pub fn new(
        history: &'a dyn History,
        bases: &'a Bases,
        exempt: &'a Globs,
        records: &'a [Work],
        clone: &'a CloneId,
        tips: Vec<&'a CommitId>,
    ) -> Self {
        Self {
            history,
            bases,
            exempt,
            records,
            clone,
            tips,
            off_trunk: OnceCell::new(),
            released: OnceCell::new(),
        }
    }

    pub fn resolve(&self, branch: Question) -> Answer<Target> {
        if let Some(itself) = branch.name.and_then(|name| of_base(name, &self.bases.trunk_name, self.exempt))
        {
            return Ok(itself);
        }
        if self.bases.exempt.is_empty() && branch.far_behind.is_none() {
            return Ok(Target::Trunk);
        }
        let own = Reach::of(branch.tip, &self.off_trunk()?.parents);
        let nearest = self.nearest_bases(branch.tip, &own)?;
        if let Some(recorded) = self.recorded(branch, &own, &nearest)? {
            return Ok(recorded);
        }
        let Some(far_behind) = branch.far_behind else { return self.break_tie(branch, &own, &nearest) };
        if self.may_be_release_branch(branch, &own, far_behind)? {
            return Ok(Target::Unknown);
        }
        match self.break_tie(branch, &own, &nearest)? {
            Target::Trunk if self.begins_at_tag(branch, &own)? => Ok(Target::Unknown),
            target => Ok(target),
        }
    }

    /// Whether the branch builds on a tag, as a hotfix for a release does, and was not cut from the trunk by name.
    fn begins_at_tag(&self, branch: Question, own: &Reach) -> Answer<bool> {
        if self.last_cut_from(branch)? == Some(Target::Trunk) {
            return Ok(false);
        }
        Ok(self
            .history
            .tagged()?
            .iter()
            .any(|commit| own.forks.contains(commit) || own.commits.contains(commit)))
    }

    /// Returns the base that the branch was last cut from or moved to, if that was a base.
    fn last_cut_from(&self, branch: Question) -> Answer<Option<Target>> {
        Ok(self.cuts(branch)?.first().and_then(|cut| {
            let (Cut::MovedTo(source) | Cut::CreatedFrom(source)) = cut;
            self.bases.named(source)
        }))
    }

    /// Returns the target that a clone has recorded for this branch or for one that it builds on, if that still holds.
    fn recorded(&self, branch: Question, own: &Reach, nearest: &Nearest) -> Answer<Option<Target>> {
        let is_namesake = |work: &Work| match branch.name {
            Some(name) if work.clone == *self.clone && branch.is_local => work.branch.as_ref() == Some(name),
            Some(name) => work.pushed.as_ref().is_some_and(|push| push.branch == *name),
            None => false,
        };
        let mut records: Vec<&Work> = self.records.iter().rev().filter(|work| self.may_tell(work)).collect();
        records.sort_by_key(|work| (!is_namesake(work), work.clone != *self.clone));
        for work in records {
            let tip = work.tip().filter(|tip| own.commits.contains(*tip));
            let holds = match (tip, &work.target) {
                (_, Target::Unknown) => is_namesake(work) && self.has_same_fork(branch.tip, work)?,
                // The branch has only grown since.
                (Some(_), _) if is_namesake(work) => true,
                // It is a copy of that work or stacked on it, unless it got those commits from an exempt branch.
                (Some(tip), _) => {
                    self.off_trunk()?.exempt.iter().all(|(_, base)| !base.commits.contains(tip))
                }
                // It has been rewritten or never pushed, so the record only breaks a tie.
                (None, target) => {
                    is_namesake(work)
                        && nearest.count > 0
                        && self.has_same_fork(branch.tip, work)?
                        && self.is_tied(branch.tip, target, nearest)?
                }
            };
            if holds {
                return Ok(Some(work.target.clone()));
            }
        }
        Ok(None)
    }

    /// That another clone could not tell the target says nothing about what this one can tell.
    fn may_tell(&self, work: &Work) -> bool {
        work.stage != Stage::Landed
            && work.has_commits()
            && self.bases.tip(&work.target).is_some()
            && (work.target != Target::Unknown || work.clone == *self.clone)
    }

    fn has_same_fork(&self, tip: &CommitId, work: &Work) -> Answer<bool> {
        let recorded = work.details.as_ref().and_then(|details| details.fork.as_ref());
        let recorded = recorded.or(work.patches().map(|patches| &patches.base));
        match (recorded, self.bases.tip(&work.target)) {
            (Some(fork), Some(base)) => Ok(self.history.merge_base(tip, base)?.as_ref() == Some(fork)),
            _ => Ok(false),
        }
    }

    /// Whether the branch is, tracks or begins at a branch of the remote that looks like a release branch.
    fn may_be_release_branch(&self, branch: Question, own: &Reach, far_behind: &FarBehind) -> Answer<bool> {
        let upstream = self.upstream(branch)?;
        let cut_from = self.last_cut_from(branch)?;
        for (name, tip) in far_behind.remote_branches {
            let is_related = Some(name) == branch.name
                && !self.shares_only_name(branch, cut_from.as_ref(), tip)?
                || Some(name) == upstream.as_ref()
                || own.commits.contains(tip)
                || own.forks.contains(tip) && cut_from != Some(Target::Trunk);
            if is_related && !self.bases.has(name) && self.looks_long_lived(tip, far_behind)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether `branch` was `cut_from` a base at a commit that the remote's branch of that name, at `tip`, lacks.
    fn shares_only_name(&self, branch: Question, cut_from: Option<&Target>, tip: &CommitId) -> Answer<bool> {
        let Some(base) = cut_from.and_then(|base| self.bases.tip(base)) else { return Ok(false) };
        let Some(fork) = self.history.merge_base(branch.tip, base)? else { return Ok(false) };
        Ok(self.history.commit(tip)?.is_some() && !self.history.is_ancestor(&fork, tip)?)
    }

    fn looks_long_lived(&self, tip: &CommitId, far_behind: &FarBehind) -> Answer<bool> {
        let (history, trunk) = (self.history, &self.bases.trunk);
        // Until it is fetched, nothing shows that it is a feature.
        if history.commit(tip)?.is_none() {
            return Ok(true);
        }
        let is_mine = |email: &String| email.eq_ignore_ascii_case(far_behind.email);
        if history.count_beyond(trunk, &[tip])? <= far_behind.max_behind
            || history.authors_beyond(tip, trunk)?.iter().any(is_mine)
        {
            return Ok(false);
        }
        // A branch at a commit where the trunk itself once stood has had nothing to land.
        let has_own_commits = !history.line_beyond(tip, &[trunk], 1)?.is_empty();
        // A partial clone may lack the files that would show a squash. Then nothing shows that it is a feature.
        Ok(!(has_own_commits && landing::has_arrived(history, tip, None, trunk) == Ok(true)))
    }

    /// Returns the bases beyond which `tip` has the fewest commits. Those that tie with the trunk are not looked for.
    fn nearest_bases(&self, tip: &CommitId, own: &Reach) -> Answer<Nearest> {
        let mut nearest = Nearest { count: own.commits.len(), bases: vec![Target::Trunk] };
        for (name, base) in &self.off_trunk()?.exempt {
            let unshared = own.commits.difference(&base.commits).count();
            let count = match unshared {
                all if all == own.commits.len() => continue,
                _ if own.forks.is_subset(&base.forks) => unshared,
                // It has trunk commits that the exempt branch may lack.
                _ => self.history.count_beyond(tip, &[&self.bases.exempt[name]])?,
            };
            if count < nearest.count {
                nearest = Nearest { count, bases: Vec::new() };
            }
            if count == nearest.count {
                nearest.bases.push(Target::Branch(name.clone()));
            }
        }
        Ok(nearest)
    }

    fn is_tied(&self, tip: &CommitId, target: &Target, nearest: &Nearest) -> Answer<bool> {
        match target.branch().and_then(|name| self.bases.exempt.get(name)) {
            _ if nearest.bases.contains(target) => Ok(true),
            Some(base) if nearest.bases.contains(&Target::Trunk) => {
                Ok(self.history.count_beyond(tip, &[base])? == nearest.count)
            }
            _ => Ok(false),
        }
    }

    /// Chooses among the nearest bases.
    fn break_tie(&self, branch: Question, own: &Reach, nearest: &Nearest) -> Answer<Target> {
        if let [only @ Target::Branch(_)] = &nearest.bases[..] {
            return Ok(only.clone());
        }
        for hint in self.hints(branch)? {
            if self.is_tied(branch.tip, &hint, nearest)? {
                return Ok(hint);
            }
        }
        if !nearest.bases.contains(&Target::Trunk) {
            return Ok(self.longest_lived(&nearest.bases));
        }
        // After a release the trunk has all of `develop`, but the commits that were made there are on a side line.
        for (name, line) in self.released()? {
            if own.forks.iter().all(|fork| line.contains(fork)) {
                return Ok(Target::Branch(name.clone()));
            }
        }
        let is_left_behind = |tip: &CommitId| *tip != self.bases.trunk && own.forks.contains(tip);
        Ok(if self.bases.exempt.values().any(is_left_behind) { Target::Unknown } else { Target::Trunk })
    }

    /// `develop` and a release branch that was cut from it tie for work that began before the cut. That work cannot
    /// have been meant for the release branch, which has a version in its name.
    fn longest_lived(&self, tied: &[Target]) -> Target {
        let has_version = |target: &&Target| {
            target.branch().is_some_and(|name| name.contains(|c: char| c.is_ascii_digit()))
        };
        match tied.iter().filter(|target| !has_version(target)).collect::<Vec<_>>()[..] {
            [only] => only.clone(),
            _ => Target::Unknown,
        }
    }

    /// Returns the targets that the user's own steps point to, the most telling first.
    fn hints(&self, branch: Question) -> Answer<Vec<Target>> {
        let (mut moves, mut origins) = (Vec::new(), Vec::new());
        for cut in self.cuts(branch)? {
            match cut {
                Cut::MovedTo(name) => moves.push(name),
                Cut::CreatedFrom(name) => origins.push(name),
            }
        }
        // A branch that is no base stands for the one that it is bound for.
        let target_of = |name: BranchName| {
            let mut records = self.records.iter().filter(|work| self.may_tell(work) && work.is_called(&name));
            let recorded = records.rfind(|work| work.target != Target::Unknown && Some(&name) != branch.name);
            self.bases.named(&name).or(recorded.map(|work| work.target.clone()))
        };
        Ok(moves.into_iter().chain(self.upstream(branch)?).chain(origins).filter_map(target_of).collect())
    }

    fn cuts(&self, branch: Question) -> Answer<Vec<Cut>> {
        match branch.name {
            Some(name) if branch.is_local => reflog::cuts(self.history, name),
            _ => Ok(Vec::new()),
        }
    }

    fn upstream(&self, branch: Question) -> Answer<Option<BranchName>> {
        match branch.name {
            Some(name) if branch.is_local => upstream_branch(self.history, name),
            _ => Ok(None),
        }
    }

    fn off_trunk(&self) -> Answer<&OffTrunk> {
        let read = || {
            let (history, trunk) = (self.history, &self.bases.trunk);
            let parents = history.parents_beyond(&self.tips, &[trunk])?;
            let exempt_tips: Vec<&CommitId> = self.bases.exempt.values().collect();
            let all_bases = [&exempt_tips[..], &[trunk]].concat();
            // Most work shares nothing with an exempt branch, and then their long histories need not be read.
            if parents.is_empty()
                || exempt_tips.is_empty()
                || history.parents_beyond(&self.tips, &all_bases)?.len() == parents.len()
            {
                return Ok(OffTrunk { parents, exempt: Vec::new() });
            }
            let of_exempt = history.parents_beyond(&exempt_tips, &[trunk])?;
            let reaches =
                self.bases.exempt.iter().map(|(name, tip)| (name.clone(), Reach::of(tip, &of_exempt)));
            let shares = |reach: &Reach| reach.commits.iter().any(|commit| parents.contains_key(commit));
            Ok(OffTrunk { exempt: reaches.filter(|(_, reach)| shares(reach)).collect(), parents })
        };
        self.off_trunk.get_or_init(read).as_ref().map_err(Clone::clone)
    }

    /// Returns the exempt branches that the trunk has merged, each with the commits that were made on it.
    fn released(&self) -> Answer<&[(BranchName, HashSet<CommitId>)]> {
        const LINE_READ: usize = 20_000;
        let read = || {
            let (history, Bases { trunk_name, trunk, exempt }) = (self.history, self.bases);
            let remotes = history.remotes()?;
            let mut names: Vec<&BranchName> = Vec::new();
            let mut trunk_lines = vec![trunk];
            let merges = if exempt.is_empty() { Vec::new() } else { history.merges_made_on(trunk)? };
            for merge in &merges {
                let Some(merged) = merges::merged_branch(&merge.subject, &remotes) else { continue };
                // `git pull` on the trunk puts the trunk's own earlier commits on a side line.
                if merged == trunk_name.as_str() {
                    trunk_lines.extend(&merge.merged);
                }
                names.extend(
                    exempt.get_key_value(merged).map(|(name, _)| name).filter(|name| !names.contains(name)),
                );
            }
            let line_of = |name: &BranchName| {
                let line = history.line_beyond(&exempt[name], &trunk_lines, LINE_READ)?;
                Ok((name.clone(), line.into_iter().collect()))
            };
            names.sort_by_key(|name| name.contains(|c: char| c.is_ascii_digit()));
            names.into_iter().take(RELEASED_BRANCHES).map(line_of).collect()
        };
        self.released.get_or_init(read).as_deref().map_err(Clone::clone)
    }
}

/// The fewest commits that a tip has beyond any base, and the bases for which that is so.
struct Nearest {
    count: usize,
    bases: Vec<Target>,
}
