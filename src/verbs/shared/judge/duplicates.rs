//! A number may be free when its file is committed and taken by the time that it lands, so a branch's numbered
//! files are compared with its target's again, new or not.

use crate::domain::CommitId;
use crate::domain::facts::identifiers::{self, NewUse};
use crate::domain::finding::Finding;
use crate::domain::path::RepoPath;
use crate::domain::policy::Policy;
use crate::domain::rules::identifier_taken;
use crate::domain::work::{History, Target};
use crate::host;
use crate::host::git::Repo;
use crate::verbs::shared::bases::TargetTip;
use crate::verbs::shared::judge::{bases, bearers};
use crate::verbs::shared::workspace::Workspace;

/// Adds a finding for each number that `tip` and `target` give to different files. `is_final` says that `tip`
/// is about to land, or to be vouched for.
pub fn add(
    workspace: &Workspace,
    tip: &CommitId,
    target: &Target,
    is_final: bool,
    findings: &mut Vec<Finding>,
) {
    // A session whose branch was merged here closes at the next command, so the repair must open another.
    let view = &workspace.view;
    let current = view.session().map(|session| view.board.current_work(session));
    let goes_on = current.is_some_and(|work| work.is_none_or(|work| work.branch == workspace.head.branch));
    let start = (!goes_on).then(|| workspace.origin().start(Vec::new()));
    let mut found = match find(workspace, tip, target, is_final) {
        Ok(duplicates) => identifier_taken::recheck(&duplicates, is_final, start),
        // A partial clone may lack the trunk's folders, and the other rules must still be heard.
        Err(fault) => vec![identifier_taken::unverified(&fault.to_string(), target)],
    };
    found.retain(|new| !findings.iter().any(|old| (old.rule, &old.subject) == (new.rule, &new.subject)));
    findings.extend(workspace.policy.enforce(found));
}

fn find(workspace: &Workspace, tip: &CommitId, target: &Target, is_final: bool) -> host::Result<Vec<NewUse>> {
    if workspace.policy.identifiers.is_empty() {
        return Ok(Vec::new());
    }
    // A release branch has its own numbers, so the trunk's never keep work from landing there.
    let bases = if is_final {
        Vec::from_iter(workspace.targets().tip_of(target)?)
    } else {
        bases(workspace, target)?
    };
    let mut duplicates: Vec<NewUse> = Vec::new();
    for base in &bases {
        let mut found = against(workspace, tip, base)?;
        found.retain(|new| {
            !workspace.view.board.allows_duplicate(&new.id) && duplicates.iter().all(|old| old.id != new.id)
        });
        allow_declared(workspace.repo, &workspace.policy, &mut found, tip, Some(&base.commit))?;
        duplicates.extend(found);
    }
    Ok(duplicates)
}

fn against(workspace: &Workspace, tip: &CommitId, target: &TargetTip) -> host::Result<Vec<NewUse>> {
    let repo = workspace.repo;
    let mut duplicates = Vec::new();
    for series in workspace.policy.identifiers.iter().filter(|series| !series.is_tags()) {
        let folder = [RepoPath::from(series.folder())];
        let ours = repo.entry_ids(tip, &folder)?;
        if ours == [None] || ours == repo.entry_ids(&target.commit, &folder)? {
            continue;
        }
        let Some(base) = repo.merge_base(tip, &target.commit)? else { continue };
        if ours == repo.entry_ids(&base, &folder)? {
            continue;
        }
        let before = bearers(repo, series, &base, None)?;
        let own = bearers(repo, series, tip, None)?;
        let theirs = bearers(repo, series, &target.commit, Some(&target.label))?;
        duplicates.extend(identifiers::duplicates(series, &before, own, theirs));
    }
    Ok(duplicates)
}

/// Removes from `uses` each duplicate that a trailer declares, in a commit that `tip` has and `base` lacks.
pub fn allow_declared(
    repo: &Repo,
    policy: &Policy,
    uses: &mut Vec<NewUse>,
    tip: &CommitId,
    base: Option<&CommitId>,
) -> host::Result<()> {
    if uses.iter().any(|new| new.taken_by.is_some()) {
        let trailers = repo.trailers(identifiers::TRAILER, tip, base)?;
        let declared = identifiers::declared(&trailers, &policy.identifiers);
        uses.retain(|new| new.taken_by.is_none() || !declared.contains(&new.id));
    }
    Ok(())
}
