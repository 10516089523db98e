use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::facts::Position;
use crate::domain::facts::joining::Joining;
use crate::domain::facts::source::Authority;
use crate::domain::finding::Finding;
use crate::domain::note::Note;
use crate::domain::policy::keys;
use crate::domain::repair::Action;
use crate::domain::rules::remote_unusable::{self, Cure};
use crate::domain::rules::{self, policy_invalid, state_unwritable};
use crate::domain::work::History;
use crate::host::remote::AskOutcome;
use crate::verbs::agents::diagnosis::{self, AgentHealth};
use crate::verbs::hook::proof::{self, WorktreeHooks};
use crate::verbs::shared::damage;
use crate::verbs::shared::facts;
use crate::verbs::shared::judge::retry;
use crate::verbs::shared::ordering::{self, ChainHealth};
use crate::verbs::shared::position;
use crate::verbs::shared::workspace::Workspace;
use crate::verbs::{Call, Report, Verb};

/// Prove the set-up: the policy, the hooks in each worktree, the remote and the board
#[derive(Debug, Default, clap::Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Doctor {}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Diagnosed {
    #[serde(flatten)]
    pub joining: Joining,
    pub has_policy: bool,
    pub policy_mistakes: usize,
    /// Every key with the value in force, and each rule whose level differs from its default.
    pub bounds: serde_json::Map<String, serde_json::Value>,
    pub worktrees: Vec<WorktreeHooks>,
    /// The coding agents that are set up in this worktree.
    pub agents: Vec<AgentHealth>,
    pub board: BoardAccess,
    /// The trunk's chains of migrations.
    pub chains: Vec<ChainHealth>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct BoardAccess {
    /// Where it lives; null if the policy has closed it.
    pub place: Option<String>,
    /// False if `--offline` kept us from trying.
    pub tried: bool,
    pub readable: bool,
    pub writable: bool,
}

impl Verb for Doctor {
    const NAME: &'static str = "doctor";
    type Data = Diagnosed;

    fn run(self, call: &Call) -> anyhow::Result<Report<Diagnosed>> {
        call.repo()?.require_recent_git()?;
        let workspace = &mut Workspace::asked(call)?;
        let mut findings: Vec<Finding> =
            workspace.policy.mistakes.iter().map(policy_invalid::finding).collect();
        if !workspace.governed {
            findings.push(
                Finding::new(&policy_invalid::RULE, "there is no policy.toml, so the hooks pass in silence")
                    .repair(Action::Init),
            );
        }
        match damage::find(workspace) {
            Ok(damage) => findings.extend(damage),
            Err(fault) => {
                workspace.notes.push(Note::NotChecked(format!("whether objects are missing: {fault}")))
            }
        }
        call.progress.status("trying the hooks");
        let diagnosis = proof::diagnose(call)?;
        findings.extend(diagnosis.findings);
        findings.extend(crate::verbs::handbook::diagnose(call, &workspace.policy)?);
        let agents = diagnosis::diagnose(call, &mut findings)?;
        let position = position::of_checkout(workspace)?;
        let board = probe_board(workspace)?;
        match workspace.repo.state.probe() {
            Ok(()) => findings.extend(remote_findings(workspace, &position, &board)?),
            Err(fault) => {
                findings.push(state_unwritable::finding(&fault.to_string(), workspace.repo.state.obstacle()))
            }
        }
        workspace.notes.extend(diagnosis.notes);
        workspace
            .notes
            .extend(workspace.remotes.lacks_clone_ref().filter(|_| board.writable).map(Note::NoCloneRefs));
        if workspace.governed {
            workspace.notes.extend(crate::verbs::tasks::backlog::advice(workspace.repo, &workspace.policy));
        }
        let chains = ordering::diagnose(workspace);
        let policy = &workspace.policy;
        let levels = rules::CATALOGUE.iter().filter(|rule| policy.level(rule) != rule.default);
        let levels = levels.map(|rule| (format!("rules.{}", rule.name), policy.level(rule).name().into()));
        let bounds = keys::KEYS.iter().map(|key| (key.dotted(), key.value(policy))).chain(levels).collect();
        let (has_policy, policy_mistakes) = (workspace.governed, policy.mistakes.len());
        let joining = facts::joining(workspace, &position)?;
        let diagnosed = Diagnosed {
            joining,
            has_policy,
            policy_mistakes,
            bounds,
            worktrees: diagnosis.worktrees,
            agents,
            board,
            chains,
        };
        Ok(workspace.report(diagnosed, findings))
    }
}

fn remote_findings(
    workspace: &Workspace,
    position: &Position,
    board: &BoardAccess,
) -> anyhow::Result<Vec<Finding>> {
    let remotes = workspace.repo.config()?.remotes();
    let cure = |source: &Authority, reason: &str| match source {
        Authority::Remote(_) if workspace.call.offline => Cure::AskOnline,
        Authority::Remote(remote)
            if reason.starts_with("cannot ask") || workspace.answer == Some(AskOutcome::Slow) =>
        {
            Cure::TryByHand(remote.clone())
        }
        Authority::Unknown(_) if *source == workspace.remotes.trunk => match workspace.policy.trunk.remote {
            Some(_) => Cure::AddOrChoose(&remotes),
            None => Cure::Choose(&remotes),
        },
        _ => Cure::MendFirst,
    };
    let mut findings = Vec::new();
    if let Some(reason) = position.behind.reason() {
        let is_too_shallow = workspace.trunk.observed().is_some() && workspace.repo.is_shallow();
        let cure = if is_too_shallow { Cure::Unshallow } else { cure(&workspace.remotes.trunk, reason) };
        findings.push(remote_unusable::finding("the trunk is unverified", reason, cure));
    }
    match (&workspace.remotes.board, workspace.view.answer.reason()) {
        (Some(source), Some(reason)) if Some(reason) != position.behind.reason() => {
            findings.push(remote_unusable::finding("the board cannot be read", reason, cure(source, reason)));
        }
        (Some(_), None) if !board.writable => {
            let reason = workspace.view.unwritable.as_deref().unwrap_or("a write did not arrive in time");
            findings.push(remote_unusable::finding("the board cannot be written", reason, Cure::MendFirst));
        }
        _ => {}
    }
    Ok(findings)
}

/// Only a real write shows what a host's rules allow.
fn probe_board(workspace: &mut Workspace) -> anyhow::Result<BoardAccess> {
    let place = workspace.remotes.board.as_ref().map(|source| match source {
        Authority::Remote(remote) => format!("{} on {remote}", workspace.policy.board.reference),
        Authority::Local => "this clone".to_owned(),
        Authority::Unknown(_) => "an unknown remote".to_owned(),
    });
    let readable = workspace.view.answer.observed().is_some();
    let writable = readable && retry::probe_board(workspace, workspace.policy.trunk.fetch_timeout)?;
    let tried = !workspace.call.offline || workspace.remotes.board_remote().is_none();
    Ok(BoardAccess { place, tried, readable, writable })
}
