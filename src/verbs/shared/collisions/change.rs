//! Compares one commit or push with the stored footprints of its own files, and with the trunk.

use std::collections::BTreeSet;

use super::{compare, gather, look, sources};
use crate::domain::change::{FileChange, Kind};
use crate::domain::collisions::collision::{Collision, Merging};
use crate::domain::collisions::footprint::{Clash, FilePrint};
use crate::domain::collisions::found::Found;
use crate::domain::collisions::piece::Piece;
use crate::domain::diff::Blobs;
use crate::domain::facts::Trunk;
use crate::domain::finding::Finding;
use crate::domain::path::RepoPath;
use crate::domain::rules::collision;
use crate::domain::{BranchName, CommitId};
use crate::host::git::footprints::{Content, Footprints};
use crate::host::{Result, collisions as stored, trace};
use crate::verbs::shared::news;
use crate::verbs::shared::target;
use crate::verbs::shared::workspace::Workspace;

/// A larger commit is left to git.
const FILES: usize = 200;

struct Comparison<'a> {
    workspace: &'a Workspace<'a>,
    footprints: Footprints<'a>,
    own: Piece,
    /// The target's tip, and the merge base with it.
    tip: CommitId,
    fork: CommitId,
}

/// The collisions that the staged `files` cause. What cannot be compared is left to the next look.
pub fn of_commit(workspace: &Workspace, files: &[FileChange]) -> Vec<Found> {
    let _span = trace::span(|| "comparing the commit".to_owned());
    let caused = || {
        let (Some(head), false) =
            (&workspace.head.commit, files.is_empty() || workspace.repo.is_mid_operation())
        else {
            return Ok(Vec::new());
        };
        let (branch, target) = (workspace.head.branch.as_ref(), workspace.view.terms.target.clone());
        let Some(mut comparison) = Comparison::new(workspace, branch, head, target)? else {
            return Ok(Vec::new());
        };
        let paths: BTreeSet<&RepoPath> = files.iter().flat_map(FileChange::paths).collect();
        if !comparison.may_collide(files, &paths)? {
            return Ok(Vec::new());
        }
        let mut after = comparison.of(Content::Staged, Some(&paths))?;
        let before =
            if after.is_empty() { Vec::new() } else { comparison.of(Content::Commit(head), Some(&paths))? };
        after.retain(|(clash, new)| {
            let same =
                || before.iter().filter(|(_, old)| (old.other(), &old.path) == (new.other(), &new.path));
            clash.theirs.clone().any(|hunk| same().all(|(old, _)| !old.theirs.contains(&hunk)))
        });
        Ok::<_, crate::host::Error>(comparison.found(after, false))
    };
    let caused = caused().unwrap_or_default();
    // Landing a branch with a touch-up is no quarrel with that branch.
    if !caused.is_empty() && workspace.repo.is_squashing() {
        let landed: Vec<Found> = caused.into_iter().map(|found| Found { was_first: true, ..found }).collect();
        look::mark_shown(workspace, landed.iter());
        return Vec::new();
    }
    caused
}

/// The findings for a pushed commit: those that refuse it, and those that have not been said.
pub fn of_push(workspace: &Workspace, branch: Option<&BranchName>, tip: &CommitId) -> Vec<Finding> {
    let all = || {
        let Some(mut comparison) =
            Comparison::new(workspace, branch, tip, target::of(workspace, &[tip], branch))?
        else {
            return Ok(Vec::new());
        };
        let all = comparison.of(Content::Commit(tip), None)?;
        Ok::<_, crate::host::Error>(comparison.found(all, true))
    };
    let mut found = all().unwrap_or_default();
    found.retain(|found| {
        judge(workspace, std::slice::from_ref(found)).iter().any(Finding::refuses)
            || !found.is_shown && !news::has_told(workspace, found)
    });
    tell(workspace, &found)
}

pub fn judge(workspace: &Workspace, found: &[Found]) -> Vec<Finding> {
    workspace.policy.enforce(collision::check(
        &workspace.policy,
        &workspace.view,
        &workspace.origin(),
        &Vec::from_iter(found),
    ))
}

/// The findings, after which they are no longer news.
pub fn tell(workspace: &Workspace, found: &[Found]) -> Vec<Finding> {
    look::mark_shown(workspace, found.iter());
    judge(workspace, found)
}

impl<'a> Comparison<'a> {
    fn new(
        workspace: &'a Workspace<'a>,
        branch: Option<&BranchName>,
        head: &CommitId,
        target: String,
    ) -> Result<Option<Self>> {
        let tip = match target.as_str() {
            _ if !workspace.policy.collisions.enabled => None,
            "" => workspace.trunk_tip().cloned(),
            exempt => workspace.remotes.refs()?.heads.remove(exempt),
        };
        let Some((tip, trunk)) = tip.zip(workspace.last_trunk()) else { return Ok(None) };
        let name = if target.is_empty() { trunk.branch.as_str() } else { &target };
        let fetched = trunk
            .remote
            .as_ref()
            .and_then(|remote| workspace.repo.loose_ref(&format!("refs/remotes/{remote}/{name}")));
        let tip = sources::newer(workspace.repo, tip, fetched.as_ref());
        let Some(fork) = workspace.repo.fork(head, &tip)? else { return Ok(None) };
        let own = Piece {
            folder: Some(sources::folder(workspace.repo)),
            target,
            ..sources::own_piece(workspace, branch, head)
        };
        Ok(Some(Self { workspace, footprints: Footprints::for_hook(workspace.repo, head), own, tip, fork }))
    }

    /// The stored pieces that change any of `paths`, on the tip as it is now.
    fn others(&mut self, paths: &BTreeSet<&RepoPath>) -> Vec<Piece> {
        let mut others = stored::touching(self.workspace.repo, paths);
        others.retain(|other| other.target == self.own.target);
        for other in &mut others {
            other.moved = self
                .footprints
                .onto(&other.lineage.base, &other.moved, &self.tip)
                .map(|moved| moved.files)
                .unwrap_or_default();
        }
        others
    }

    /// Most commits meet nothing, and that shows without a process.
    fn may_collide(&mut self, files: &[FileChange], paths: &BTreeSet<&RepoPath>) -> Result<bool> {
        let mut others = self.others(paths);
        let is_tangled = |other: &Piece| other.moved.iter().any(|file| file.renamed_to.is_some());
        if others.iter().any(is_tangled) {
            return Ok(true);
        }
        others.retain(|other| !other.is_same_work(&self.own));
        if others.is_empty() && self.fork == self.tip {
            return Ok(false);
        }
        if files.len() > FILES
            || others.iter().any(|other| other.lineage.parent.is_some())
            || files.iter().any(|file| file.old_path().is_some())
        {
            return Ok(true);
        }
        let mut changed = Vec::new();
        for file in files {
            let old = self.footprints.blob_at(&self.fork, &file.path)?;
            if !others.is_empty() || old != self.footprints.blob_at(&self.tip, &file.path)? {
                let new = (file.kind != Kind::Deleted).then(|| file.blob.clone());
                changed.push(Blobs {
                    path: file.path.clone(),
                    renamed_to: None,
                    old,
                    new,
                    modes: Default::default(),
                });
            }
        }
        let mut own = Piece { files: self.footprints.of_blobs(&changed), ..self.own.clone() };
        own.lineage.base.clone_from(&self.fork);
        compare::advance(&mut self.footprints, &mut own, &self.tip)?;
        Ok(own.meets_trunk || others.iter().any(|other| !own.clashes(other, &|_| Merging::Text).is_empty()))
    }

    /// Where the change up to `content` collides, in `paths` or anywhere.
    fn of(
        &mut self,
        content: Content,
        paths: Option<&BTreeSet<&RepoPath>>,
    ) -> Result<Vec<(Clash, Collision)>> {
        let (workspace, mut own) = (self.workspace, self.own.clone());
        let is_wanted =
            |file: &&FilePrint| paths.is_none_or(|paths| file.paths().any(|path| paths.contains(path)));
        let whole = self.footprints.of(&self.fork, content)?;
        let moved = self.footprints.onto(
            &self.fork,
            &whole.iter().filter(is_wanted).cloned().collect::<Vec<_>>(),
            &self.tip,
        )?;
        let others = self
            .others(&whole.iter().filter(is_wanted).chain(&moved.files).flat_map(FilePrint::paths).collect());
        let (mut with_trunk, mut landed) = (Vec::new(), None);
        if !moved.trunk.is_empty() {
            (with_trunk, landed) = compare::with_trunk(
                workspace,
                &mut self.footprints,
                (&self.fork, &own.tip, content),
                &self.tip,
            )?;
            with_trunk.retain(|clash| paths.is_none_or(|paths| paths.contains(&clash.path)));
        }
        let trunk = workspace.last_trunk().map(Trunk::label).unwrap_or_default();
        let mut found: Vec<_> = with_trunk
            .into_iter()
            .filter_map(|clash| Some((clash.clone(), compare::trunk_collision(&clash, &trunk, &own.target)?)))
            .collect();
        if others.iter().all(|other| other.is_same_work(&own)) {
            return Ok(found);
        }
        let graph =
            workspace.repo.graph(&[&own.tip], &[&self.tip, workspace.trunk_tip().unwrap_or(&self.tip)])?;
        let Some(reach) = graph.reach(&self.own.tip) else { return Ok(found) };
        let branch_at = |commit: &CommitId| {
            let by_tip = others
                .iter()
                .filter(|other| other.tip == *commit && !other.lineage.commits.is_empty())
                .map(|other| &other.branch);
            let by_base = others
                .iter()
                .filter(|other| other.lineage.base == *commit)
                .map(|other| &other.lineage.parent);
            by_tip.chain(by_base).flatten().find(|name| own.branch.as_ref() != Some(name)).cloned()
        };
        own.lineage = graph.lineage(&reach, landed.as_ref().unwrap_or(&self.fork), branch_at);
        if let Some(branch) = &own.branch {
            let (made, cut) = gather::past(workspace.repo, branch, &reach.commits)?;
            (own.lineage.former, own.lineage.cut_from) = (made, cut.map(|(parent, _)| parent));
            own.upstream = sources::upstream(workspace, branch)?;
        }
        let files = if own.lineage.base == self.fork {
            whole
        } else {
            self.footprints.of(&own.lineage.base, content)?
        };
        own.files = files.iter().filter(is_wanted).cloned().collect();
        compare::advance(&mut self.footprints, &mut own, &self.tip)?;
        let merging = compare::merging(workspace, own.files.iter().chain(&own.moved).map(|file| &file.path))?;
        for other in &others {
            found.extend(
                own.clashes(other, &merging)
                    .into_iter()
                    .filter_map(|clash| Some((clash.clone(), Collision::new(&clash, other)?))),
            );
        }
        Ok(found)
    }

    /// `was_first` is for those that no look has seen.
    fn found(&self, collisions: Vec<(Clash, Collision)>, was_first: bool) -> Vec<Found> {
        let (work, since) = (self.own.key(), self.workspace.view.terms.now);
        let mut found: Vec<Found> = collisions
            .into_iter()
            .map(|(clash, collision)| Found::new(work, &clash, collision, since))
            .collect();
        stored::findings(self.workspace.repo).recognise(&mut found, |_| was_first);
        found
    }
}
