//! The exempt branch that work is bound for; empty for the trunk. Bringing the trunk into a backport would spoil it.

use std::collections::{BTreeMap, HashMap};

use crate::domain::work::{History, merges, reflog};
use crate::domain::{BranchName, CommitId};
use crate::host::Result;
use crate::host::cache::Cache;
use crate::verbs::shared::workspace::Workspace;

/// The tip of the trunk, under the empty name, and of each exempt branch.
pub type Targets = BTreeMap<BranchName, CommitId>;

pub fn of(workspace: &Workspace, heads: &[&CommitId], branch: Option<&BranchName>) -> String {
    let exempt = &workspace.policy.trunk.exempt;
    match branch {
        _ if exempt.patterns().is_empty() => String::new(),
        Some(branch) if exempt.matches(branch) => branch.to_string(),
        Some(branch) if workspace.origin().is_trunk(branch) => String::new(),
        _ => of_topic(workspace, heads, branch).unwrap_or_default(),
    }
}

fn of_topic(workspace: &Workspace, heads: &[&CommitId], branch: Option<&BranchName>) -> Result<String> {
    let Workspace { repo, remotes, view, policy, .. } = workspace;
    let recorded = branch.and_then(|branch| view.board.work_on(&remotes.clone, branch));
    let recorded =
        recorded.filter(|work| work.state.is_live() && work.has_commits()).map(|work| work.target.clone());
    let Some(trunk) = workspace.trunk_tip() else { return Ok(recorded.unwrap_or_default()) };
    let mut targets = remotes.refs()?.heads;
    if recorded.as_ref().is_none_or(|target| !target.is_empty() && !targets.contains_key(target.as_str())) {
        let (local, tracking) = repo.branches_and_tracking(remotes.trunk.remote())?;
        // The user may have fetched one since the remote's last answer, or made one and not pushed it.
        let is_fresh = workspace.answer.is_some() && workspace.trunk.observed().is_some();
        let unpushed = local.into_iter().filter(|(name, _)| repo.upstream(name) == Ok(None));
        for (name, tip) in tracking.into_iter().filter(|_| !is_fresh).chain(unpushed) {
            targets.entry(name).or_insert(tip);
        }
    }
    targets.retain(|name, _| policy.trunk.exempt.matches(name));
    targets.insert(BranchName::default(), trunk.to_owned());
    let begun = match recorded.filter(|target| targets.contains_key(target.as_str())) {
        Some(target) => target,
        None => match branch.map(|branch| by_parent(workspace, branch, &targets)).transpose()?.flatten() {
            Some(target) => target,
            None => by_history(workspace, heads, &targets)?,
        },
    };
    let Some((before, onto)) = branch.map(|branch| reflog::last_rebase(*repo, branch)).transpose()?.flatten()
    else {
        return Ok(begun);
    };
    // Tidying its own commits moves it nowhere.
    if repo.count_beyond(&[&onto], targets.values())? > 0 {
        return Ok(begun);
    }
    // Two targets may have stood at that commit. The rebase has left its own if it dropped commits of that.
    let fork =
        (!begun.is_empty()).then(|| repo.merge_base(&before, &targets[begun.as_str()]).ok()?).flatten();
    let has_left = fork.is_some_and(|fork| repo.is_ancestor(&fork, &onto) == Ok(false));
    let preferred = if has_left { "" } else { &begun };
    Ok(targets_containing(workspace, &targets, preferred, vec![&onto]).remove(&onto).unwrap_or(begun))
}

/// By the branch that it tracks or was cut from, or else by where that one is bound.
fn by_parent(workspace: &Workspace, branch: &BranchName, targets: &Targets) -> Result<Option<String>> {
    let (repo, board) = (workspace.repo, &workspace.view.board);
    let upstream = repo.upstream(branch)?.map(|name| name.trim_start_matches("refs/heads/").into());
    let target_of = |parent: BranchName| {
        let pushed =
            || board.work.iter().rfind(|work| work.pushed.is_some() && *work.remote_branch() == parent);
        let recorded = board.work_on(&workspace.remotes.clone, &parent).or_else(pushed);
        let mut names = recorded.map(|work| work.target.clone()).into_iter().chain([parent.into()]);
        names.find(|name| !name.is_empty() && targets.contains_key(name.as_str()))
    };
    Ok(upstream.into_iter().chain(reflog::cut_from(repo, branch)?).find_map(target_of))
}

/// By a commit that only an exempt branch has, or else by the one at which it leaves the trunk.
fn by_history(workspace: &Workspace, heads: &[&CommitId], targets: &Targets) -> Result<String> {
    let repo = workspace.repo;
    let (Some(head), trunk, 2..) = (heads.first(), &targets[""], targets.len()) else {
        return Ok(String::new());
    };
    let own = |tips: Vec<&CommitId>| {
        repo.count_beyond(heads, tips.into_iter().chain([trunk])).unwrap_or(usize::MAX)
    };
    if own(targets.values().collect()) < own(Vec::new()) {
        return Ok(targets
            .iter()
            .min_by_key(|(_, tip)| own(vec![tip]))
            .map(|(name, _)| name.to_string())
            .unwrap_or_default());
    }
    let fork = repo.merge_base(head, trunk)?;
    Ok(fork
        .and_then(|fork| targets_containing(workspace, targets, "", vec![&fork]).remove(&fork))
        .unwrap_or_default())
}

/// For each of `commits`, a target that has stood at it: the `preferred` one, else the trunk, else another. That
/// still tells after they have merged each other.
pub fn targets_containing<'c>(
    workspace: &Workspace,
    targets: &Targets,
    preferred: &str,
    mut commits: Vec<&'c CommitId>,
) -> HashMap<&'c CommitId, String> {
    let (mut homes, others) = (HashMap::new(), targets.iter().filter(|(name, _)| *name != preferred));
    for (name, tip) in targets.get_key_value(preferred).into_iter().chain(others) {
        if commits.is_empty() {
            break;
        }
        // A tip that has not been fetched tells nothing.
        let found = workspace.repo.on_line_of(tip, &commits).unwrap_or_default();
        homes.extend(found.into_iter().map(|commit| (commit, name.to_string())));
        // The trunk comes before the others, so none of them is asked about what it may have made.
        commits.retain(|commit| {
            !(homes.contains_key(commit) || name.is_empty() && may_be_the_trunks(workspace, commit, tip))
        });
    }
    homes
}

/// Whether the trunk has the commit, and not plainly by a release.
fn may_be_the_trunks(workspace: &Workspace, commit: &CommitId, trunk: &CommitId) -> bool {
    let Workspace { repo, policy, .. } = workspace;
    let (mut cache, key) = (Cache::open(&repo.state, "trunk-merges", 16 << 10), format!("{commit} {trunk}"));
    let read = || Some((repo.is_ancestor(commit, trunk).ok()?, repo.own_merges(commit, trunk).ok()?));
    let Some(known) = cache.get(&key).or_else(|| Some(cache.put(&key, read()?))) else { return true };
    let (is_there, subjects) = &*known;
    let name = workspace.origin().trunk_branch.unwrap_or_default();
    *is_there && !merges::are_releases(subjects, &name, &policy.trunk.exempt)
}
