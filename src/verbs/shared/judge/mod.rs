//! Gathers what the rules need for one change, and has them judge it. Both hooks, `check` and `finish` come here.

mod authorship;
pub mod checkout;
pub mod duplicates;
pub mod forks;
pub mod retry;
mod tasks;

use crate::domain::CommitId;
use crate::domain::change::{FileChange, Weight};
use crate::domain::facts::Position;
use crate::domain::facts::case::{Case, Origin};
use crate::domain::facts::identifiers::{self, Existing, NewUse};
use crate::domain::finding::Finding;
use crate::domain::finding::Trait;
use crate::domain::note::Note;
use crate::domain::path::RepoPath;
use crate::domain::policy::series::Identifier;
use crate::domain::policy::series::Series;
use crate::domain::policy::{self, Policy};
use crate::domain::repair::Action;
use crate::domain::rules::{self, policy_invalid, task_unreadable};
use crate::domain::work::History;
use crate::domain::work::{Stage, Target, Work};
use crate::host::git::Repo;
use crate::host::workplans::Snapshot;
use crate::host::{self, trace};
use crate::verbs::shared::bases::TargetTip;
use crate::verbs::shared::workspace::Workspace;

pub struct JudgedChange<'a> {
    pub origin: Origin,
    /// The authored files.
    pub files: &'a [FileChange],
    /// The commit that they change.
    pub base: Option<&'a CommitId>,
    /// Where they stand as changed.
    pub after: Snapshot<'a>,
    pub position: &'a Position,
    /// A tag that is being pushed.
    pub tags: &'a [NewUse],
}

#[derive(Default)]
pub struct Verdict {
    pub findings: Vec<Finding>,
    pub weight: Weight,
    /// Task warnings that the change neither causes nor touches.
    pub older: usize,
    /// The new names of files that the session claims.
    pub renamed: Vec<RepoPath>,
    /// Free identifiers that a hook is to reserve.
    pub to_reserve: Vec<Identifier>,
    /// Whether no session or work of this clone shows the change.
    pub is_unrecorded: bool,
}

pub fn judge(workspace: &Workspace, subject: &JudgedChange) -> anyhow::Result<Verdict> {
    let _span = trace::span(|| "judging".to_owned());
    let (repo, policy) = (workspace.repo, &workspace.policy);
    let mut verdict = judge_files(workspace, subject, subject.files)?;
    if !verdict.findings.is_empty() && is_another_project(workspace, subject)? {
        return Ok(Verdict::default());
    }
    // Only when something is held against the files is it worth asking whose they are.
    if verdict.findings.iter().any(|finding| !finding.is(Trait::OfWorker)) && !subject.files.is_empty() {
        let own = authorship::own_part(workspace, subject)?;
        if own != subject.files {
            verdict = judge_files(workspace, subject, &own)?;
        }
    }
    let (content, older) = judge_content(repo, policy, subject.files, subject.base, subject.after)?;
    Ok(Verdict { findings: policy.enforce([verdict.findings, content].concat()), older, ..verdict })
}

/// A pages branch or a subtree that was split off has paths of its own, and the trunk is not its trunk.
fn is_another_project(workspace: &Workspace, subject: &JudgedChange) -> host::Result<bool> {
    let (repo, Some(trunk)) = (workspace.repo, workspace.trunk_tip()) else { return Ok(false) };
    match (subject.after, &workspace.head.commit) {
        (Snapshot::Commit(tip), _) => repo.is_another_project(tip, trunk),
        _ if repo.top.join(policy::FILE).exists() => Ok(false),
        (_, Some(head)) => repo.is_another_project(head, trunk),
        (_, None) => Ok(true),
    }
}

fn judge_files(
    workspace: &Workspace,
    subject: &JudgedChange,
    files: &[FileChange],
) -> anyhow::Result<Verdict> {
    let own_history =
        if let Snapshot::Commit(tip) = subject.after { Some(tip) } else { workspace.head.commit.as_ref() };
    let bears_number = workspace.policy.identifiers.iter().any(|series| identifiers::adds_to(series, files));
    let bases = if bears_number { bases(workspace, &subject.origin.target)? } else { Vec::new() };
    let mut uses = new_uses(workspace.repo, &workspace.policy, files, own_history, &bases)?;
    if let Some(tip) = own_history.filter(|_| subject.base != own_history) {
        duplicates::allow_declared(workspace.repo, &workspace.policy, &mut uses, tip, subject.base)?;
    }
    uses.extend_from_slice(subject.tags);
    let unheld = match workspace.view.is_idle() && !files.is_empty() {
        true => tasks::offers(workspace, subject)
            .map(|ready| {
                let view = &workspace.view;
                view.board.unheld(&ready, Some(&view.worker.id), &view.terms)
            })
            .unwrap_or_default(),
        false => Vec::new(),
    };
    let mut case = Case::new(&workspace.policy, &workspace.view, subject.position, &subject.origin, files);
    uses.retain(|new| {
        !new.lands_again(&workspace.view.board) && !case.is_backport(new) && !case.is_deliberate(new)
    });
    (case.uses, case.unheld) = (&uses, &unheld);
    case.in_review = case.in_review.or_else(|| fetched_for_review(workspace, &subject.origin, own_history?));
    let renamed = case
        .renamed
        .iter()
        .filter(|path| case.holder_of(path).is_none())
        .map(|path| (*path).clone())
        .collect();
    Ok(Verdict {
        findings: workspace.policy.enforce(rules::judge(&case)),
        weight: case.weight,
        older: 0,
        renamed,
        to_reserve: case
            .unreserved()
            .filter(|new| case.reserves_itself(new))
            .map(|new| new.id.clone())
            .collect(),
        is_unrecorded: case.is_unrecorded(),
    })
}

/// Another clone's work in review, if this branch is a copy of it.
fn fetched_for_review<'a>(workspace: &'a Workspace, origin: &Origin, tip: &CommitId) -> Option<&'a Work> {
    let (view, name) = (&workspace.view, origin.remote_branch.as_ref().or(origin.branch.as_ref())?);
    let mut named = view.board.work.iter().filter(|work| {
        work.remote_branch() == Some(name) && view.board.stage(work, &view.terms) == Stage::InReview
    });
    // A pushed commit that is not here is not in this branch, and git cannot be asked about it.
    named.find(|work| {
        work.pushed_tip().is_some_and(|pushed| workspace.repo.is_ancestor(pushed, tip) == Ok(true))
    })
}

/// The rules that need no board: the task rules, and the policy's own. Also counts the older task warnings.
pub fn judge_content(
    repo: &Repo,
    policy: &Policy,
    files: &[FileChange],
    base: Option<&CommitId>,
    after: Snapshot,
) -> host::Result<(Vec<Finding>, usize)> {
    let changed: Vec<RepoPath> = files.iter().flat_map(FileChange::paths).cloned().collect();
    let mut findings = Vec::new();
    if let Some(file) = files.iter().find(|file| file.path.as_str() == policy::FILE) {
        let mistakes = |name: &str| {
            repo.content(name)
                .map(|bytes| crate::domain::rules::read_policy(&bytes.unwrap_or_default()).mistakes)
        };
        let before =
            base.map(|base| mistakes(&format!("{base}:{}", policy::FILE))).transpose()?.unwrap_or_default();
        let now = match after {
            Snapshot::WorkTree => host::policy::in_folder(&repo.top).unwrap_or_default().mistakes,
            _ => mistakes(&file.blob)?,
        };
        findings.extend(policy_invalid::check(&before, &now));
    }
    let review =
        match tasks::review(repo, policy, base.map_or(Snapshot::Empty, Snapshot::Commit), after, &changed) {
            Ok(review) => review,
            // A partial clone may lack the workplans, and the other rules must still be heard.
            Err(fault) => tasks::Review {
                findings: vec![
                    Finding::new(&task_unreadable::RULE, format!("the task rules are unverified: {fault}"))
                        .lenient_if(true),
                ],
                older: 0,
            },
        };
    findings.extend(review.findings);
    Ok((findings, review.older))
}

/// Returns the branches whose numbers are taken for work that is bound for `target`: the target, and the trunk.
pub fn bases(workspace: &Workspace, target: &Target) -> host::Result<Vec<TargetTip>> {
    let mut bases = Vec::new();
    if let Target::Branch(_) = target {
        // Until its tip is fetched, the work's position is unverified, and the worker is told so.
        bases.extend(workspace.targets().tip_of(target)?.filter(|tip| workspace.repo.has(&tip.commit)));
    }
    bases.extend(workspace.targets().tip_of(&Target::Trunk)?);
    Ok(bases)
}

/// The identifiers that `files` newly use, against their own history and against `bases`.
pub fn new_uses(
    repo: &Repo,
    policy: &Policy,
    files: &[FileChange],
    own: Option<&CommitId>,
    bases: &[TargetTip],
) -> host::Result<Vec<NewUse>> {
    let mut uses = Vec::new();
    for series in policy.identifiers.iter().filter(|series| identifiers::adds_to(series, files)) {
        let mut existing = own.map(|own| bearers(repo, series, own, None)).transpose()?.unwrap_or_default();
        for base in bases {
            existing.extend(bearers(repo, series, &base.commit, Some(&base.label))?);
        }
        uses.extend(identifiers::new_uses(series, files, &existing));
    }
    Ok(uses)
}

/// The files of `commit` that may bear an identifier of the series.
pub fn bearers(
    repo: &Repo,
    series: &Series,
    commit: &CommitId,
    trunk: Option<&String>,
) -> host::Result<Vec<Existing>> {
    let files = repo.files_in(commit, &[series.folder().into()])?.into_iter();
    Ok(files.map(|file| Existing { path: file.path, blob: file.oid, on_trunk: trunk.cloned() }).collect())
}

/// The one line for the task warnings that a change is not to blame for.
pub fn older_note(workspace: &Workspace, older: usize) -> Option<Note> {
    (older > 0).then(|| Note::OlderWarnings(older, workspace.call.repair(Action::TasksCheck)))
}

/// The one line for what could not be asked.
pub fn unverified_note(workspace: &Workspace, position: &Position) -> Option<Note> {
    let board = workspace.view.answer.reason().filter(|_| workspace.policy.board.enabled);
    match (position.behind.reason(), board, &workspace.view.unwritable) {
        (Some(reason), ..) => {
            Some(Note::Unverified(reason.to_owned(), position.behind.latest().map(|(behind, _)| *behind)))
        }
        (None, Some(reason), _) => Some(Note::BoardUnverified(reason.to_owned())),
        (None, None, Some(reason)) => Some(Note::BoardReadOnly(reason.clone())),
        (None, None, None) => None,
    }
}
