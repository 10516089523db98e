//! Finds where a change may have come from, for `domain::work::authorship`.

use super::JudgedChange;
use crate::domain::BranchName;
use crate::domain::CommitId;
use crate::domain::change::FileChange;
use crate::domain::work::History;
use crate::domain::work::authorship::{self, Sources};
use crate::domain::work::{Kind, Stage, Work};
use crate::host;
use crate::host::workplans::Snapshot;
use crate::verbs::shared::workspace::Workspace;
use std::collections::HashMap;

pub fn own_part(workspace: &Workspace, subject: &JudgedChange) -> host::Result<Vec<FileChange>> {
    let (repo, mut files) = (workspace.repo, subject.files.to_vec());
    if subject.after == Snapshot::WorkTree && files.len() <= authorship::FILES_COMPARED {
        // What is staged may differ from the file, and then keeps its own id.
        let mut unstaged: Vec<_> =
            files.iter_mut().filter(|file| file.blob.bytes().all(|digit| digit == b'0')).collect();
        let blobs = repo.hash_files(&unstaged.iter().map(|file| file.path.clone()).collect::<Vec<_>>())?;
        unstaged.iter_mut().zip(blobs).for_each(|(file, blob)| file.blob = blob.unwrap_or_default());
    }
    let tracked = workspace.last_trunk().filter(|trunk| trunk.remote.is_some());
    let sources = Sources {
        base: subject.base,
        trunk: workspace.trunk_tip(),
        tracking: tracked
            .map(|trunk| repo.commit(&format!("refs/remotes/{}", trunk.label())))
            .transpose()?
            .flatten(),
        replaced: subject.origin.remote_tip.as_ref().filter(|tip| repo.has(tip)),
        others: tips(workspace, subject)?,
        squash_message: std::fs::read_to_string(repo.git_dir.join("SQUASH_MSG")).unwrap_or_default(),
    };
    Ok(authorship::own_part(repo, files, &sources)?)
}

/// Returns the tips of all other unlanded work, as far as this clone has them.
fn tips(workspace: &Workspace, change: &JudgedChange) -> host::Result<Vec<CommitId>> {
    let (view, origin) = (&workspace.view, &change.origin);
    let authors = origin.authors(view);
    let finished = origin.finished_work(view);
    let is_other = |work: &&Work| {
        work.stage != Stage::Landed
            && !work.is_abandoned()
            && !authors.iter().any(|author| author.worked_on.contains(&work.id))
            && !finished
                .iter()
                .any(|own| own.id == work.id && origin.branch.is_some() && own.branch == origin.branch)
    };
    let others: Vec<&Work> = view.board.work.iter().rev().filter(is_other).collect();
    if others.is_empty() {
        return Ok(Vec::new());
    }
    let mut tips: Vec<CommitId> = Vec::new();
    // A neighbour that works on no branch has its commits only in its worktree.
    if others.iter().any(|work| work.clone == view.worker.clone && work.kind == Kind::Detached) {
        let worktrees = workspace.repo.worktrees()?.into_iter();
        let detached =
            worktrees.filter(|worktree| worktree.branch.is_none() && worktree.path != workspace.repo.top);
        tips.extend(detached.filter_map(|worktree| worktree.commit));
    }
    let mut by_name: HashMap<BranchName, Vec<CommitId>> = HashMap::new();
    for (reference, tip) in workspace.repo.refs(&["refs/heads", "refs/remotes"])? {
        let local = reference.strip_prefix("refs/heads/");
        let name = local.or_else(|| Some(reference.strip_prefix("refs/remotes/")?.split_once('/')?.1));
        // The branch under judgement cannot vouch for itself.
        if let Some(name) = name.filter(|_| local.is_none() || local != origin.branch.as_deref()) {
            by_name.entry(name.into()).or_default().push(tip);
        }
    }
    for work in others {
        let names = work.branch.iter().chain(work.remote_branch()).filter(|_| work.kind != Kind::Direct);
        for tip in names.filter_map(|name| by_name.get(name)).flatten().chain(work.tip()) {
            if !tips.contains(tip) {
                tips.push(tip.clone());
            }
        }
    }
    Ok(tips)
}
