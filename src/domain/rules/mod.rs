//! The rule catalogue. Each rule's file holds its name, its documentation and its check.

pub mod agent_broken;
pub mod behind_trunk;
pub mod blocker_satisfied;
pub mod cannot_await;
pub mod claim_conflict;
pub mod collision;
pub mod dependency_cycle;
pub mod duplicate_id;
pub mod gate_failed;
pub mod handbook_stale;
pub mod handover_unpushed;
pub mod hook_broken;
pub mod human_gate;
pub mod identifier_taken;
pub mod identifier_unannounced;
pub mod idle;
pub mod migration_fork;
pub mod missing_blocking_reason;
pub mod not_announced;
pub mod objects_missing;
pub mod policy_invalid;
pub mod remote_unusable;
pub mod state_unwritable;
pub mod task_ended;
pub mod task_unreadable;
#[cfg(test)]
mod tests;
pub mod trunk_collision;
pub mod unclaimed_path;
pub mod unqualified_wait;
pub mod update_conflict;
pub mod update_unfinished;

use super::change::Weight;
use super::facts::case::Case;
use super::finding::{Finding, Rule};
use super::policy::{self, Policy};
use super::tasks::{Corpus, Warning};

pub static CATALOGUE: &[&Rule] = &[
    // Collisions.
    &collision::RULE,
    &trunk_collision::RULE,
    &migration_fork::RULE,
    // Joining and claims.
    &behind_trunk::RULE,
    &not_announced::RULE,
    &claim_conflict::RULE,
    &unclaimed_path::RULE,
    &identifier_unannounced::RULE,
    &identifier_taken::RULE,
    &idle::RULE,
    &gate_failed::RULE,
    &human_gate::RULE,
    &task_ended::RULE,
    &handover_unpushed::RULE,
    &update_conflict::RULE,
    &update_unfinished::RULE,
    &cannot_await::RULE,
    &policy_invalid::RULE,
    &remote_unusable::RULE,
    // Task waits.
    &unqualified_wait::RULE,
    &blocker_satisfied::RULE,
    &missing_blocking_reason::RULE,
    &task_unreadable::RULE,
    &duplicate_id::RULE,
    &dependency_cycle::RULE,
    // Set-up.
    &hook_broken::RULE,
    &state_unwritable::RULE,
    &objects_missing::RULE,
    &handbook_stale::RULE,
    &agent_broken::RULE,
];

pub fn find(name: &str) -> Option<&'static Rule> {
    CATALOGUE.iter().copied().find(|rule| rule.name == name)
}

/// Reads a policy whose `[rules]` are those of the catalogue.
pub fn read_policy(bytes: &[u8]) -> Policy {
    policy::read(bytes, &CATALOGUE.iter().map(|rule| (rule.name, rule.configurable)).collect::<Vec<_>>())
}

/// At default levels, in the order in which their repairs should be run.
pub fn judge(case: &Case) -> Vec<Finding> {
    let mut findings: Vec<Finding> = Vec::new();
    let behind = behind_trunk::check(case.position, case.policy);
    findings.extend(behind.map(|finding| finding.lenient_if(case.weight != Weight::Substantial)));
    findings.extend(identifier_taken::check(case));
    if case.policy.board.enabled {
        findings.extend(not_announced::check(case));
        findings.extend(claim_conflict::check(case));
        findings.extend(identifier_unannounced::check(case));
        findings.extend(unclaimed_path::check(case));
        let idle = idle::check(case.view, case.unheld)
            .filter(|_| case.weight != Weight::Empty && !case.policy.announces_itself());
        findings.extend(idle);
    }
    findings
}

impl Corpus {
    /// By path and line.
    pub fn warnings(&self) -> Vec<Warning> {
        let mut warnings: Vec<Warning> = task_unreadable::check(self)
            .chain(duplicate_id::check(self))
            .chain(unqualified_wait::check(self))
            .chain(blocker_satisfied::check(self))
            .chain(missing_blocking_reason::check(self))
            .chain(dependency_cycle::check(self))
            .collect();
        warnings.sort_by(|a, b| (&a.finding.path, a.finding.line).cmp(&(&b.finding.path, b.finding.line)));
        warnings
    }

    /// At their rules' default levels.
    pub fn findings(&self) -> Vec<Finding> {
        self.warnings().into_iter().map(|warning| warning.finding).collect()
    }
}
