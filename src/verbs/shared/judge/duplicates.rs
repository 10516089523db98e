//! A number may be free when its file is committed and taken by the time that it lands, so a branch's numbered
//! files are compared with the trunk's again, new or not.

use crate::domain::CommitId;
use crate::domain::facts::identifiers::{self, NewUse};
use crate::domain::finding::Finding;
use crate::domain::path::RepoPath;
use crate::domain::rules::identifier_taken;
use crate::domain::work::History;
use crate::host;
use crate::verbs::shared::judge::bearers;
use crate::verbs::shared::workspace::Workspace;

/// Adds a finding for each number that `tip` and the trunk give to different files. `is_final` says that `tip`
/// is about to land, or to be vouched for.
pub fn add(workspace: &Workspace, tip: &CommitId, is_final: bool, findings: &mut Vec<Finding>) {
    // A session whose branch was merged here closes at the next command, so the repair must open another.
    let view = &workspace.view;
    let current = view.session().map(|session| view.board.current_work(session));
    let goes_on = current.is_some_and(|work| work.is_none_or(|work| work.branch == workspace.head.branch));
    let start = (!goes_on).then(|| workspace.origin().start(Vec::new(), Vec::new()));
    let mut found = match find(workspace, tip) {
        Ok(duplicates) => identifier_taken::recheck(&duplicates, is_final, start),
        // A partial clone may lack the trunk's folders, and the other rules must still be heard.
        Err(fault) => vec![identifier_taken::unverified(&fault.to_string())],
    };
    found.retain(|new| !findings.iter().any(|old| (old.rule, &old.subject) == (new.rule, &new.subject)));
    findings.extend(workspace.policy.enforce(found));
}

fn find(workspace: &Workspace, tip: &CommitId) -> host::Result<Vec<NewUse>> {
    let Some((trunk, label)) = workspace.trunk_tip().zip(workspace.last_trunk().map(|trunk| trunk.label()))
    else {
        return Ok(Vec::new());
    };
    let (repo, mut duplicates) = (workspace.repo, Vec::new());
    for series in workspace.policy.identifiers.iter().filter(|series| !series.is_tags()) {
        let folder = [RepoPath::from(series.folder())];
        let ours = repo.entry_ids(tip, &folder)?;
        if ours == [None] || ours == repo.entry_ids(trunk, &folder)? {
            continue;
        }
        let Some(base) = repo.merge_base(tip, trunk)? else { continue };
        if ours == repo.entry_ids(&base, &folder)? {
            continue;
        }
        let (before, own) = (bearers(repo, series, &base, None)?, bearers(repo, series, tip, None)?);
        let theirs = bearers(repo, series, trunk, Some(&label))?;
        duplicates.extend(identifiers::duplicates(series, &before, own, theirs));
    }
    Ok(duplicates)
}
