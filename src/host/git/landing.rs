//! Whether a branch's own work is on the trunk: by ancestry, by squash or by rebase.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::merging::Scratch;
use super::reflog::Past;
use super::{GitCommand, Repo};
use crate::domain::board::Work;
use crate::domain::{Oid, patch};
use crate::host::Result;
use crate::host::state::Stored;

/// How many trunk commits are searched for a squash or a rebase.
const SEARCHED: usize = 500;
/// A longer branch is recognised only by its whole patch.
const COMMITS_NAMED: usize = 30;
const PATCHES: &str = "patches.json";

#[derive(Debug, Clone, PartialEq)]
pub enum Landing {
    /// With the commit that shows the branch's own work.
    Landed(Oid),
    /// It has work that the trunk lacks.
    Pending,
    /// It adds nothing to the trunk, and nothing shows that it ever did: a fresh fork, or one that was reset.
    NoOwnWork,
}

/// Patch ids of trunk commits; empty for a commit without a patch.
#[derive(Default, Serialize, Deserialize)]
struct Patches(HashMap<Oid, String>);

impl Stored for Patches {
    const VERSION: u32 = 1;
}

impl Repo {
    /// `branch` is a local branch whose reflog may show its work. `trunk_name` is the trunk's branch.
    pub fn landing(&self, branch: Option<&str>, tip: &str, trunk: &str, trunk_name: &str) -> Result<Landing> {
        let past = branch.map(|branch| self.past(branch, trunk_name)).transpose()?;
        self.landing_of(branch.unwrap_or_default(), &past.unwrap_or_default(), tip, trunk, trunk_name)
    }

    pub fn landing_of(
        &self,
        branch: &str,
        past: &Past,
        tip: &str,
        trunk: &str,
        trunk_name: &str,
    ) -> Result<Landing> {
        let Some(base) = self.merge_base(tip, trunk)? else { return Ok(Landing::Pending) };
        let is_borrowed = || self.has_only_followed(past, branch, tip, trunk_name);
        if base != tip && self.tree_of(&base)? != self.tree_of(tip)? {
            return Ok(match base != trunk && self.content_arrived(tip, trunk)? {
                true if is_borrowed()? => Landing::NoOwnWork,
                true => Landing::Landed(tip.to_owned()),
                false => Landing::Pending,
            });
        }
        if let Some(own) = &past.own
            && (self.is_ancestor(own, trunk)? || self.content_arrived(own, trunk)?)
        {
            return Ok(Landing::Landed(own.clone()));
        }
        if base != tip {
            return Ok(Landing::Pending);
        }
        let subjects = self.merges_of(tip, trunk, trunk_name)?;
        // A merge that names another branch landed that one.
        let was_merged = subjects.iter().any(|subject| merges_branch(subject, branch))
            || subjects.iter().any(|subject| merged_name(subject).is_none()) && !is_borrowed()?;
        Ok(if was_merged { Landing::Landed(tip.to_owned()) } else { Landing::NoOwnWork })
    }

    /// Whether the change that `tip` makes is in the trunk, though `tip` is not.
    pub fn content_arrived(&self, tip: &str, trunk: &str) -> Result<bool> {
        let Some(work) = self.describe_work(tip, trunk)?.filter(|work| work.patch.is_some()) else {
            return Ok(false);
        };
        // If the trunk has since changed the same lines, only the patches tell.
        Ok(self.adds_to(tip, trunk)? == Some(false) || self.work_arrived(&work, trunk)?)
    }

    /// Whether merging `tip` would change `commit`. `None` if they conflict.
    fn adds_to(&self, tip: &str, commit: &str) -> Result<Option<bool>> {
        let merged = Scratch::new(self)?.merge_plainly(commit, tip)?;
        merged.conflicts.is_empty().then(|| Ok(merged.tree != self.tree_of(commit)?)).transpose()
    }

    /// `None` if `tip` has no commit that the trunk lacks.
    pub fn describe_work(&self, tip: &str, trunk: &str) -> Result<Option<Work>> {
        let Some(base) = self.merge_base(tip, trunk)?.filter(|base| base != tip) else { return Ok(None) };
        let whole = self.patches().args([&base, tip, "--"]).start()?;
        let mut commits = self.commits_beyond(&[tip], &[trunk], COMMITS_NAMED + 1)?;
        if commits.len() == 1 || commits.len() > COMMITS_NAMED {
            commits.clear();
        }
        let commits = self.patch_ids(&commits)?.into_iter().map(|(_, id)| id).collect();
        let patch = patch::ids(&whole.bytes()?).pop().map(|(_, id)| id);
        Ok(Some(Work { tip: tip.to_owned(), base, patch, commits, ..Work::default() }))
    }

    /// Needs only the trunk's objects, so it also works for a branch that this clone has never fetched.
    pub fn work_arrived(&self, work: &Work, trunk: &str) -> Result<bool> {
        if work.base == trunk || self.commit(&work.base)?.is_none() {
            return Ok(false);
        }
        let since = self.commits_beyond(&[trunk], &[&work.base], SEARCHED)?;
        if since.contains(&work.tip)
            || since.len() == SEARCHED && self.is_ancestor(&work.tip, trunk).unwrap_or(false)
        {
            return Ok(true);
        }
        let Some(whole) = &work.patch else { return Ok(false) };
        let on_trunk = self.cached_patch_ids(&since)?;
        let squashes = on_trunk.iter().filter(|(_, id)| id == whole);
        let times = |id: &String| on_trunk.iter().filter(|(_, other)| other == id).count();
        let is_replayed = |id: &String| times(id) >= work.commits.iter().filter(|other| *other == id).count();
        let last_replayed = on_trunk.iter().find(|(_, id)| work.commits.contains(id));
        for (commit, _) in squashes.chain(last_replayed.filter(|_| work.commits.iter().all(is_replayed))) {
            // A patch id does not say where in a file the lines went. With the branch at hand, a merge does.
            if self.commit(&work.tip)?.is_none() || self.adds_to(&work.tip, commit).ok() != Some(Some(true)) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn patches(&self) -> GitCommand {
        // A large file counts as binary, so it is named by its id and never read out.
        self.git(["-c", "core.bigFileThreshold=1m", "-c", "core.quotePath=true"]).args([
            "diff-tree",
            "-r",
            "-p",
            "-U0",
            "--no-renames",
            "--full-index",
        ])
    }

    fn patch_ids(&self, commits: &[Oid]) -> Result<Vec<(Oid, String)>> {
        let mut ids = Vec::new();
        for some in commits.chunks(50) {
            ids.extend(patch::ids(&self.patches().arg("--stdin").stdin(some.join("\n") + "\n").bytes()?));
        }
        Ok(ids)
    }

    fn cached_patch_ids(&self, commits: &[Oid]) -> Result<Vec<(Oid, String)>> {
        let Patches(mut known) = self.state.read(PATCHES).unwrap_or_default();
        let missing: Vec<Oid> =
            commits.iter().filter(|commit| !known.contains_key(*commit)).cloned().collect();
        if known.len() > 4 * SEARCHED {
            known.retain(|commit, _| commits.contains(commit));
        }
        known.extend(missing.iter().map(|commit| (commit.clone(), String::new())));
        known.extend(self.patch_ids(&missing)?);
        let ids = commits
            .iter()
            .filter_map(|commit| Some((commit.clone(), known.get(commit)?.clone())))
            .filter(|(_, id)| !id.is_empty())
            .collect();
        if !missing.is_empty() {
            // It is only a cache.
            let _ = self.state.write(PATCHES, &Patches(known));
        }
        Ok(ids)
    }

    /// Whether `commit` is on no ref of the trunk, however old or new.
    pub fn is_off_every_trunk(&self, commit: &str, trunk_name: &str) -> Result<bool> {
        let tracking = format!("--glob=refs/remotes/*/{trunk_name}");
        let beyond = self.git(["rev-list", "-n1", "--ignore-missing", commit, "--not", &tracking]);
        let trunks = ["--glob=refs/majordomus/trunk-*", &format!("refs/heads/{trunk_name}"), "--"];
        Ok(!beyond.args(trunks).text()?.is_empty())
    }

    /// The second parent of the newest merge since `baseline` whose subject names `branch` as merged.
    pub fn merged_by_name(&self, branch: &str, trunk: &str, baseline: &[&str]) -> Result<Option<Oid>> {
        let mut merges = self.merges(trunk, baseline)?.into_iter();
        let found = merges.find(|(_, subject)| merges_branch(subject, branch));
        Ok(found.and_then(|(merged, _)| merged.into_iter().next()))
    }

    /// Whether a merge on the trunk brought `tip` in under the name of `branch`.
    pub fn was_merged_as(&self, branch: &str, tip: &str, trunk: &str, trunk_name: &str) -> Result<bool> {
        Ok(self.merges_of(tip, trunk, trunk_name)?.iter().any(|subject| merges_branch(subject, branch)))
    }

    /// The subjects of the trunk's merges that brought `tip` in. A merge of the trunk into a branch, which later
    /// became the trunk, has an old trunk commit as its second parent, and every fresh fork of that would pass.
    fn merges_of(&self, tip: &str, trunk: &str, trunk_name: &str) -> Result<Vec<String>> {
        let mut merges = self.merges(trunk, &[tip])?;
        merges.retain(|(merged, _)| merged.iter().any(|parent| parent == tip));
        if !merges.is_empty() && self.was_trunk(tip, trunk_name)? {
            merges.clear();
        }
        Ok(merges.into_iter().map(|(_, subject)| subject).collect())
    }

    /// The later parents and the subject of each merge on the trunk that none of `known` contains.
    fn merges(&self, trunk: &str, known: &[&str]) -> Result<Vec<(Vec<Oid>, String)>> {
        let options =
            ["rev-list", "--merges", "--ignore-missing", "--no-commit-header", "--format=%P:%s", "-n5000"];
        let merges = self.git(options).args([trunk, "--not"]).args(known).arg("--").text()?;
        let merges = merges.lines().filter_map(|line| line.split_once(':'));
        let later = |parents: &str| parents.split(' ').skip(1).map(str::to_owned).collect();
        Ok(merges.map(|(parents, subject)| (later(parents), subject.to_owned())).collect())
    }
}

/// The one branch that a merge's subject says was merged, in git's words or a host's.
fn merged_name(subject: &str) -> Option<&str> {
    let rest = subject.strip_prefix("Merge ")?;
    if rest.starts_with("pull request ") {
        return rest.rsplit_once(" from ")?.1.split(' ').next()?.rsplit(':').next();
    }
    let quoted = rest.trim_start_matches("remote-tracking ").trim_start_matches("branch ");
    quoted.strip_prefix('\'')?.split('\'').next()
}

fn merges_branch(subject: &str, branch: &str) -> bool {
    merged_name(subject).is_some_and(|name| is_name_of(name.trim_start_matches("refs/remotes/"), branch))
}

/// `main` and `origin/main` both name `main`.
pub(super) fn is_name_of(name: &str, branch: &str) -> bool {
    name == branch || name.split_once('/').is_some_and(|(_, name)| name == branch)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_merge_names_its_branch_in_git_and_on_each_host() {
        for subject in [
            "Merge branch 'team/api' into 'main'",
            "Merge remote-tracking branch 'refs/remotes/origin/team/api'",
            "Merge pull request #7 from owner/team/api",
            "Merge pull request #7 in KEY/repo from team/api to main",
            "Merge pull request 'Read from disk' (#7) from owner/repo:team/api into main",
        ] {
            assert!(merges_branch(subject, "team/api") && !merges_branch(subject, "main"), "{subject}");
        }
        for subject in ["Merge commit 'abcdef1'", "Merge branches 'a' and 'b'", "Merge the user's fix"] {
            assert_eq!(merged_name(subject), None);
        }
    }
}
