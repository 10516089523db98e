//! Merges the migrations of a change into those of its target, and has `migration-fork` judge the result. A chain may
//! be fine when a migration is committed and fork by the time that it lands, so a branch's are judged again, new or not.

use std::collections::BTreeSet;

use crate::domain::CommitId;
use crate::domain::chains::chain::{self, Chain, Files};
use crate::domain::chains::fork;
use crate::domain::change::FileChange;
use crate::domain::finding::{Finding, Level};
use crate::domain::path::RepoPath;
use crate::domain::repair::Action;
use crate::domain::rules::migration_fork::{self, Destination};
use crate::domain::work::{History, Target};
use crate::host;
use crate::host::chains::{ChainReader, Uncommitted};
use crate::verbs::shared::bases::TargetTip;
use crate::verbs::shared::workspace::Workspace;

/// A change, and where it is bound.
struct Subject<'a> {
    tip: Option<&'a CommitId>,
    uncommitted: Uncommitted<'a>,
    /// Where it left `target`.
    base: Option<&'a CommitId>,
    /// `None` if it is judged by itself, against `base`.
    target: Option<&'a TargetTip>,
    update: Option<Action>,
}

/// Judges the chains that the staged `files` touch. It starts no process if there are none.
pub fn of_commit(workspace: &Workspace, files: &[FileChange]) -> Vec<Finding> {
    let Some(reader) = reader(workspace) else { return Vec::new() };
    let staged = Uncommitted::Staged(files);
    let chains = reader.chains_touched(staged);
    if chains.is_empty() {
        return Vec::new();
    }
    let head = workspace.head.commit.as_ref();
    against_target(workspace, &workspace.view.target, head, staged, head, |subject| {
        judge_chains(&reader, subject, &chains)
    })
}

/// Judges all that `tip` and the `uncommitted` changes add to `target`. If that is not known, it judges what they add
/// to `last_base`, where their new commits begin.
pub fn of_branch(
    workspace: &Workspace,
    target: &Target,
    tip: Option<&CommitId>,
    uncommitted: Uncommitted,
    last_base: Option<&CommitId>,
) -> Vec<Finding> {
    let Some(reader) = reader(workspace) else { return Vec::new() };
    against_target(workspace, target, tip, uncommitted, last_base, |subject| judge_branch(&reader, subject))
}

/// Judges what `end`, which left `start` at `base`, adds to it.
pub fn of_range(
    workspace: &Workspace,
    start: Option<&TargetTip>,
    base: Option<&CommitId>,
    end: &CommitId,
) -> Vec<Finding> {
    let Some(reader) = reader(workspace) else { return Vec::new() };
    let subject =
        Subject { tip: Some(end), uncommitted: Uncommitted::NOTHING, base, target: start, update: None };
    workspace.policy.enforce(judge_branch(&reader, &subject))
}

fn reader<'a>(workspace: &'a Workspace) -> Option<ChainReader<'a>> {
    let layout = workspace.policy.chains();
    let is_on = !layout.is_off() && workspace.policy.level(&migration_fork::RULE) != Level::Off;
    is_on.then(|| ChainReader::new(workspace.repo, layout))
}

fn against_target(
    workspace: &Workspace,
    target: &Target,
    tip: Option<&CommitId>,
    uncommitted: Uncommitted,
    last_base: Option<&CommitId>,
    judge: impl Fn(&Subject) -> Vec<Finding>,
) -> Vec<Finding> {
    let is_checked_out = tip == workspace.head.commit.as_ref() && *target == workspace.view.target;
    let update = if is_checked_out { Action::update_from(target) } else { None };
    let by_itself = Subject { tip, uncommitted, base: last_base, target: None, update };
    let findings = match find_base(workspace, target, tip) {
        Ok(Some((target, base))) => judge(&Subject { base: Some(&base), target: Some(&target), ..by_itself }),
        Ok(None) => judge(&by_itself),
        Err(fault) => {
            let mut findings = judge(&by_itself);
            if findings.is_empty() && has_migrations(workspace, &by_itself) {
                findings.push(migration_fork::unverified("the migrations", &fault.to_string()));
            }
            findings
        }
    };
    workspace.policy.enforce(findings)
}

/// Returns the tip of `target`, and the commit where `tip` left it. `None` if there is nothing to merge `tip` into.
fn find_base(
    workspace: &Workspace,
    target: &Target,
    tip: Option<&CommitId>,
) -> anyhow::Result<Option<(TargetTip, CommitId)>> {
    let (Some(target), Some(tip)) = (workspace.targets().tip_of(target)?, tip) else { return Ok(None) };
    match workspace.repo.fork(tip, &target.commit)? {
        Some(base) => Ok(Some((target, base))),
        None if workspace.repo.is_shallow() => {
            anyhow::bail!("this shallow clone lacks the commit where the work left {}", target.label)
        }
        None => Ok(None),
    }
}

/// Whether the subject has any migration, or cannot be shown to have none.
fn has_migrations(workspace: &Workspace, subject: &Subject) -> bool {
    let reader = ChainReader::new(workspace.repo, workspace.policy.chains());
    let has_any = |tip: &CommitId| -> host::Result<bool> {
        for chain in reader.chains_in(tip)? {
            if !is_empty(&chain, &reader.in_commit(tip, &chain)?) {
                return Ok(true);
            }
        }
        Ok(false)
    };
    !reader.chains_touched(subject.uncommitted).is_empty()
        || subject.tip.is_some_and(|tip| !matches!(has_any(tip), Ok(false)))
}

fn judge_branch(reader: &ChainReader, subject: &Subject) -> Vec<Finding> {
    let committed = match (subject.base, subject.tip) {
        // A partial clone may lack the trees of the base. That matters only if there is a chain.
        (Some(base), Some(tip)) => reader.chains_changed(base, tip).or_else(|_| reader.chains_in(tip)),
        (None, Some(tip)) => reader.chains_in(tip),
        (_, None) => Ok(BTreeSet::new()),
    };
    match committed {
        Ok(committed) => {
            judge_chains(reader, subject, &(&committed | &reader.chains_touched(subject.uncommitted)))
        }
        Err(fault) => vec![migration_fork::unverified("the migrations", &fault.to_string())],
    }
}

/// The files of one chain.
struct Versions {
    ours: Files,
    before: Files,
    after: Files,
}

fn judge_chains(reader: &ChainReader, subject: &Subject, chains: &BTreeSet<RepoPath>) -> Vec<Finding> {
    let label = subject.target.map(|target| target.label.as_str());
    let destination = Destination { label, update: subject.update.clone() };
    // Where the target's files are what is lacking, an update brings them.
    let unverified = |chain: &RepoPath, cause: String, is_lacking: bool| {
        let finding = migration_fork::unverified(chain.as_str(), &cause).subject(chain.to_string());
        match &subject.update {
            Some(update) if is_lacking && label.is_some() => finding.repair(update.clone()),
            _ => finding,
        }
    };
    let mut findings = Vec::new();
    let mut read = Vec::new();
    for chain in chains {
        match versions(reader, subject, chain) {
            Ok(versions) => read.push((chain, versions)),
            Err(fault) => findings.push(unverified(chain, fault.to_string(), true)),
        }
    }
    let emptied =
        read.iter().find(|(chain, files)| is_empty(chain, &files.after) && !is_empty(chain, &files.before));
    for (chain, Versions { ours, before, after }) in &read {
        let mut found = fork::find(chain, before, after, &[]);
        // The order only chooses between edits that are equally right, so the finding does not depend on it.
        if let Ok(Some(_)) = found
            && let Ok(newest_first) =
                reader.newest_first(subject.base, subject.tip, subject.uncommitted, chain)
        {
            found = fork::find(chain, before, after, &newest_first);
        }
        match found {
            Ok(None) => {}
            // A chain that moves to another folder takes its heads along.
            Ok(Some(fork))
                if fork.heads_before == 0
                    && emptied.is_some_and(|(old, files)| {
                        Chain::new(old, &files.before).is_ok_and(|old| old.heads().len() >= fork.heads.len())
                    }) => {}
            Ok(Some(fork)) => {
                findings.push(migration_fork::finding(chain, &fork, &destination, |path| {
                    !ours.contains_key(path)
                }));
            }
            Err(gap) => findings.push(unverified(chain, gap.to_string(), gap.unreadable.line.is_none())),
        }
    }
    findings
}

fn is_empty(chain: &RepoPath, files: &Files) -> bool {
    Chain::new(chain, files).is_ok_and(|chain| chain.nodes.is_empty())
}

fn versions(reader: &ChainReader, subject: &Subject, chain: &RepoPath) -> host::Result<Versions> {
    let base = reader.in_checkout(subject.base, Uncommitted::NOTHING, chain)?;
    let ours = reader.in_checkout(subject.tip, subject.uncommitted, chain)?;
    let before = match subject.target {
        Some(target) => reader.in_commit(&target.commit, chain)?,
        None => base.clone(),
    };
    Ok(Versions { after: chain::merge(&base, &ours, &before), ours, before })
}
