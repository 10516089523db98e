//! Finds where a change may have come from, for `domain::work::authorship`.

use super::JudgedChange;
use crate::domain::CommitId;
use crate::domain::change::FileChange;
use crate::domain::work::History;
use crate::domain::work::authorship::{self, Sources};
use crate::host;
use crate::host::workplans::Snapshot;
use crate::verbs::shared::workspace::Workspace;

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

/// Where the work of the other sessions is, as far as this clone has it.
fn tips(workspace: &Workspace, subject: &JudgedChange) -> host::Result<Vec<CommitId>> {
    let (origin, authors) = (
        &subject.origin,
        [subject.origin.authors(&workspace.view), subject.origin.records(&workspace.view)].concat(),
    );
    let is_other = |session: &&crate::domain::board::Session| {
        !session.life.is_settled() && !authors.iter().any(|author| std::ptr::eq(*author, *session))
    };
    let others: Vec<_> = workspace.view.board.sessions.iter().rev().filter(is_other).collect();
    if others.is_empty() {
        return Ok(Vec::new());
    }
    let refs = workspace.repo.refs(&["refs/heads", "refs/remotes"])?;
    let mut tips: Vec<CommitId> = Vec::new();
    // A neighbour that works on no branch has its work only in its worktree.
    if others.iter().any(|other| other.clone == workspace.remotes.clone && other.branch.is_none()) {
        let worktrees = workspace.repo.worktrees()?.into_iter();
        let detached =
            worktrees.filter(|worktree| worktree.branch.is_none() && worktree.path != workspace.repo.top);
        tips.extend(detached.filter_map(|worktree| worktree.commit));
    }
    for session in others {
        let of_session = refs.iter().filter(|(name, _)| {
            let local = name.strip_prefix("refs/heads/");
            let branch = local
                .or_else(|| Some(name.strip_prefix("refs/remotes/")?.split_once('/')?.1))
                .unwrap_or_default();
            // The branch under judgement cannot vouch for itself.
            let is_judged = local.is_some() && local == origin.branch.as_deref();
            session.has_worked_on(&branch.into())
                && origin.trunk_branch.as_deref() != Some(branch)
                && !is_judged
        });
        for tip in of_session.map(|(_, tip)| tip).chain(session.life.patches().map(|patches| &patches.tip)) {
            if !tips.contains(tip) {
                tips.push(tip.clone());
            }
        }
    }
    Ok(tips)
}
