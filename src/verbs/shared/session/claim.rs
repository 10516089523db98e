//! What `start`, `claim` and `take` share: the checks before a claim, and the wording of its outcome.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use crate::domain::BranchName;
use crate::domain::board::holders::{Holdings, Standing};
use crate::domain::board::op::Holder;
use crate::domain::board::publish::Status;
use crate::domain::board::view::Kind;
use crate::domain::board::{Board, Claim, Conflict, Edit, Refusal, Wanted};
use crate::domain::facts::Position;
use crate::domain::finding::{Finding, Level};
use crate::domain::note::Note;
use crate::domain::path::RepoPath;
use crate::domain::policy::series::Identifier;
use crate::domain::repair::Action;
use crate::domain::rules::{behind_trunk, claim_conflict, identifier_taken, not_announced};
use crate::domain::work::Stage;
use crate::verbs::shared::facts;
use crate::verbs::shared::session::write::Written;
use crate::verbs::shared::session::{close, numbers, write};
use crate::verbs::shared::workspace::Workspace;

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Taken {
    /// What this call took.
    pub paths: Vec<RepoPath>,
    pub ids: Vec<Identifier>,
    /// Asks, reviews and tasks.
    pub items: Vec<String>,
    /// Whether the other clones can see it yet.
    pub published: bool,
    /// For a handover.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub handover: Option<HandedOver>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct HandedOver {
    pub from: String,
    pub note: String,
    pub branch: Option<BranchName>,
    /// The command that checks the branch out.
    pub next: Option<String>,
}

impl Taken {
    pub fn new(granted: &[Wanted], published: bool) -> Self {
        Self {
            paths: granted.iter().filter_map(Wanted::path).cloned().collect(),
            ids: granted.iter().filter_map(Wanted::id).cloned().collect(),
            items: granted.iter().filter_map(Wanted::item).cloned().collect(),
            published,
            handover: None,
        }
    }
}

#[derive(Default)]
pub struct Attempt {
    pub taken: Taken,
    pub findings: Vec<Finding>,
    pub is_contested: bool,
}

/// The rules that stand before any claim, at the levels in force. `again` are the commands that ask for `wanted`.
pub fn obstacles(
    workspace: &Workspace,
    position: &Position,
    wanted: &[Wanted],
    again: &[Action],
) -> anyhow::Result<Vec<Finding>> {
    let Taken { ids, .. } = Taken::new(wanted, false);
    let start_without_ids = again.iter().find_map(|action| match action.clone() {
        Action::Start { intent, paths, .. } => Some(Action::Start { intent, paths, ids: Vec::new() }),
        _ => None,
    });
    let mut findings = Vec::from_iter(behind_trunk::before_claim(position, &workspace.policy, again));
    for id in &ids {
        let Some(series) = workspace.policy.series(id.series()) else { continue };
        if let Some((_, bearer)) =
            numbers::landed(workspace, series)?.into_iter().find(|(used, _)| used == id)
        {
            findings.push(identifier_taken::finding(
                id,
                &bearer,
                start_without_ids.clone().or_else(|| start_if_needed(workspace)),
            ));
        }
    }
    Ok(workspace.policy.enforce(findings))
}

fn start_if_needed(workspace: &Workspace) -> Option<Action> {
    workspace.view.session().is_none().then(|| workspace.origin().start(Vec::new()))
}

/// Writes the edit that `make` builds around the claim. Where the policy does not refuse a conflict, the
/// rest of the claim is granted.
pub fn attempt(
    workspace: &mut Workspace,
    mut claim: Claim,
    status: &Status,
    make: impl Fn(Claim) -> Edit,
) -> anyhow::Result<Attempt> {
    let mut attempt = Attempt::default();
    let conflicts = claim.wanted.iter().flat_map(|one| workspace.view.conflicts(one));
    let holders: Vec<String> = conflicts.map(|conflict| conflict.holder.name).collect();
    if !holders.is_empty() {
        close::end_work(workspace, |work| holders.contains(&work.by))?;
    }
    let before = workspace.view.board.clone();
    loop {
        match write::submit(workspace, make(claim.clone()), status)? {
            Written::Done { granted, published } => {
                attempt.findings.extend(remark_on(workspace, &granted));
                // What is handed over is not lost.
                if !granted
                    .iter()
                    .filter_map(Wanted::item)
                    .any(|id| before.item(id).is_some_and(|item| item.is_handover()))
                {
                    note_losers(workspace, &before, &granted);
                }
                attempt.taken = Taken::new(&granted, published);
            }
            Written::Refused(Refusal::Held(mut conflicts)) => {
                // This clone knows more of its own workers than the board's answer shows.
                for conflict in &mut conflicts {
                    let mut known = workspace.view.conflicts(&conflict.wanted).into_iter();
                    if let Some(known) = known.find(|known| known.held == conflict.held) {
                        *conflict = known;
                    }
                }
                attempt.findings.extend(word_conflicts(workspace, &conflicts));
                let before = claim.wanted.len();
                claim.wanted.retain(|one| conflicts.iter().all(|conflict| conflict.wanted != *one));
                if claim.wanted.len() < before && !attempt.findings.iter().any(Finding::refuses) {
                    continue;
                }
            }
            Written::Refused(Refusal::NoSession) => attempt.findings.push(unannounced(workspace, &claim)?),
            Written::Refused(Refusal::Impossible(cause)) => anyhow::bail!(cause),
            Written::Contested => attempt.is_contested = true,
            Written::Nowhere => {}
        }
        return Ok(attempt);
    }
}

/// Only a session can hold anything, so where the policy does not refuse this, it is an error.
pub fn unannounced(workspace: &Workspace, claim: &Claim) -> anyhow::Result<Finding> {
    let Taken { paths, ids, items, .. } = Taken::new(&claim.wanted, false);
    let ids: Vec<String> = ids.iter().map(Identifier::to_string).collect();
    let subject = items.first().cloned().or(paths.first().map(RepoPath::to_string)).or(ids.first().cloned());
    let intent = workspace.origin().intent(subject);
    let mut repair = match claim.take_over.clone().filter(|_| !paths.is_empty() || !ids.is_empty()) {
        None => vec![Action::Start { intent, paths, ids }],
        take_over => vec![
            Action::Start { intent, paths: Vec::new(), ids: Vec::new() },
            Action::Claim { paths, ids, take_over },
        ],
    };
    repair.extend(items.into_iter().map(|item| Action::Take { item }));
    repair.extend(claim.next.iter().map(|next| Action::ClaimNext { series: next.first.series().to_owned() }));
    match workspace.policy.level(&not_announced::RULE) {
        Level::Refuse => Ok(not_announced::finding(&workspace.view, repair)),
        _ => {
            Err(crate::verbs::Failure::mended_by(repair, "that needs a session, and this checkout has none"))
        }
    }
}

fn word_conflicts(workspace: &mut Workspace, conflicts: &[Conflict]) -> Vec<Finding> {
    let workplans = facts::workplans(workspace);
    let unheld = facts::unheld(workspace, &workplans);
    // In place of a task, only another task will do; and nothing does for an ask or a review.
    let instead = |wanted: &Wanted| match wanted.item() {
        Some(item) if workspace.view.board.item(item).is_some() => None,
        Some(_) => unheld.iter().find(|work| work.kind == Kind::Task),
        None => unheld.first(),
    };
    let mut findings = Vec::new();
    let mut by_holder: BTreeMap<&str, Vec<&Conflict>> = BTreeMap::new();
    for conflict in conflicts {
        match &conflict.wanted {
            Wanted::Id(id) => {
                let by = claim_conflict::describe(&workspace.view, &conflict.holder);
                findings.push(identifier_taken::finding(id, &by, start_if_needed(workspace)));
            }
            _ => by_holder.entry(&conflict.holder.name).or_default().push(conflict),
        }
    }
    for theirs in by_holder.values() {
        // The narrower of the two is what both want.
        let narrower = |conflict: &&Conflict| match (conflict.wanted.path(), conflict.held.path()) {
            (Some(wanted), Some(held)) if wanted.contains(held) => conflict.held.clone(),
            _ => conflict.wanted.clone(),
        };
        let mut wanted: Vec<Wanted> = theirs.iter().map(narrower).collect();
        wanted.dedup();
        findings.push(claim_conflict::finding(
            &workspace.view,
            &theirs[0].holder,
            &wanted,
            instead(&theirs[0].wanted).map(|work| work.id.as_str()),
        ));
    }
    workspace.policy.enforce(findings)
}

/// Notes who has lost what to the claims that were `granted`.
fn note_losers(workspace: &mut Workspace, before: &Board, granted: &[Wanted]) {
    let view = &workspace.view;
    let holdings = Holdings::new(before, &view.terms);
    let mut losses: BTreeMap<String, (bool, Vec<Wanted>)> = BTreeMap::new();
    for one in granted {
        for hold in holdings.holders(one, &view.target) {
            if hold.worker() != view.worker.id && hold.standing != Standing::Unverified {
                // The holder of a folder keeps the rest of it.
                let is_part = one.path().zip(hold.held.path()).is_some_and(|(one, held)| held.contains(one));
                let (_, lost) =
                    losses.entry(hold.holder.name).or_insert((hold.standing == Standing::Lapsed, Vec::new()));
                lost.push(if is_part { one.clone() } else { hold.held });
            }
        }
    }
    let notes = losses.into_iter().map(|(name, (had_expired, lost))| Note::Loses { name, had_expired, lost });
    workspace.notes.extend(notes);
}

/// Returns the holders of the `granted` paths that could not be verified, and notes unlanded work on those paths.
fn remark_on(workspace: &mut Workspace, granted: &[Wanted]) -> Vec<Finding> {
    let view = &workspace.view;
    let holdings = view.holdings();
    let mut unverified: BTreeMap<String, (Holder, Vec<Wanted>)> = BTreeMap::new();
    for one in granted.iter().filter(|one| one.path().is_some()) {
        for hold in holdings.holders(one, &view.target) {
            if hold.standing == Standing::Unverified {
                let (_, met) =
                    unverified.entry(hold.worker().to_owned()).or_insert((hold.holder, Vec::new()));
                met.extend((!met.contains(one)).then(|| one.clone()));
            }
        }
    }
    let finding = |(holder, met): (Holder, Vec<Wanted>)| {
        let mut finding = claim_conflict::finding(view, &holder, &met, None).lenient_if(true);
        finding.message.push_str(", as last known");
        finding
    };
    let findings = unverified.into_values().map(finding).collect();
    let others = view
        .board
        .work
        .iter()
        .filter(|work| work.session != view.worker.id && work.target.meets(&view.target));
    for work in others.filter(|work| view.board.stage(work, &view.terms) == Stage::InReview) {
        let is_changed = |one: &&Wanted| one.path().is_some_and(|path| work.has_changed(path));
        let met: Vec<Wanted> = granted.iter().filter(is_changed).cloned().collect();
        if !met.is_empty() {
            workspace.notes.push(Note::Unlanded { name: work.by.clone(), branch: work.branch.clone(), met });
        }
    }
    findings
}
