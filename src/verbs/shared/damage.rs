//! Whether the user's repository lacks objects that a fetch can restore.

use crate::domain::finding::Finding;
use crate::domain::rules::objects_missing;
use crate::domain::work::History;
use crate::host::Result;
use crate::verbs::shared::workspace::Workspace;

/// Has git walk the whole history, for at most `refresh_timeout`. A clone without a remote is not checked.
pub fn find(workspace: &Workspace) -> Result<Option<Finding>> {
    let Some(remote) = workspace.remotes.trunk.remote() else { return Ok(None) };
    workspace.call.progress.status("checking the repository");
    let missing = workspace.repo.count_missing_objects(workspace.policy.trunk.refresh_timeout)?;
    if missing == 0 {
        return Ok(None);
    }
    let mut damaged_trunk = None;
    if let Some(trunk) = workspace.last_trunk()
        && let Some(tracked) = workspace.repo.commit(&format!("refs/remotes/{remote}/{}", trunk.branch))?
        && !workspace.repo.has_whole_history(&tracked)?
    {
        damaged_trunk = Some(trunk.branch.as_str());
    }
    Ok(Some(objects_missing::finding(missing, remote, damaged_trunk)))
}
