//! The rule catalogue. Each rule's file holds its name, its documentation and its check.

pub mod agent_broken;
pub mod behind_trunk;
pub mod blocker_satisfied;
pub mod cannot_await;
pub mod claim_conflict;
pub mod dependency_cycle;
pub mod duplicate_id;
pub mod gate_failed;
pub mod handbook_stale;
pub mod hook_broken;
pub mod human_gate;
pub mod identifier_taken;
pub mod identifier_unannounced;
pub mod idle;
pub mod missing_blocking_reason;
pub mod not_announced;
pub mod policy_invalid;
pub mod remote_unusable;
pub mod state_unwritable;
pub mod task_unreadable;
pub mod unclaimed_path;
pub mod unqualified_wait;
pub mod update_conflict;
pub mod update_unfinished;

use super::finding::Level;
use super::policy::Policy;

#[derive(Debug)]
pub struct Rule {
    pub name: &'static str,
    pub default: Level,
    /// Whether `[rules]` in the policy may set its level.
    pub configurable: bool,
    /// When it fires, in one sentence, with this policy's bounds filled in.
    pub fires: fn(&Policy) -> String,
    /// Why it exists, what it allows, and how to clear it. Markdown.
    pub explanation: &'static str,
}

pub static CATALOGUE: &[&Rule] = &[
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
    &handbook_stale::RULE,
    &agent_broken::RULE,
];

pub fn find(name: &str) -> Option<&'static Rule> {
    CATALOGUE.iter().copied().find(|rule| rule.name == name)
}
