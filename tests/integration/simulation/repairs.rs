//! How a worker gets a command through: it pastes every repair, resolves every conflict, and tries again.

use git2::RepositoryState;
use serde_json::Value;

use super::shell::Outcome;
use super::{Simulation, invariants};

/// How many repairs deep a worker goes, where one repair prints the next.
const MAX_DEPTH: usize = 4;

/// A finding or an error that came with a repair.
#[derive(Debug, Clone, PartialEq)]
pub struct Advice {
    /// The rule's name, or `error`.
    pub rule: String,
    pub is_refusal: bool,
    pub message: String,
    pub repair: String,
}

impl Advice {
    /// Returns whether the repair leads to other work or to a wait, so that the same command would be refused again.
    pub fn leads_elsewhere(&self) -> bool {
        self.rule == "claim-conflict"
            || self.rule == "cannot-await"
            || self.reserves_another_number()
            || self.waits_for_turn()
    }

    fn waits_for_turn(&self) -> bool {
        self.repair.ends_with("await --turn")
    }

    fn reserves_another_number(&self) -> bool {
        self.rule.starts_with("identifier-") && self.repair.contains("claim --next")
    }
}

impl Simulation {
    /// Runs `script` until it is no longer refused, or until the worker has to wait. Returns the last outcome.
    pub fn attempt(&mut self, script: &str) -> Outcome {
        let mut repaired: Vec<Advice> = Vec::new();
        loop {
            let outcome = self.run(script);
            let mut refusals = advice_in(&outcome);
            refusals.retain(|advice| advice.is_refusal);
            invariants::repairs::check_refusals_ended(script, &repaired, &refusals);
            let has_way_on = self.paste_repairs(&outcome, 0);
            if refusals.is_empty() || !has_way_on {
                return outcome;
            }
            repaired.extend(refusals);
        }
    }

    /// Pastes each repair that `outcome` printed. Returns false if the worker now has to wait or do something else.
    pub fn paste_repairs(&mut self, outcome: &Outcome, depth: usize) -> bool {
        let mut has_way_on = true;
        for advice in advice_in(outcome) {
            if depth == MAX_DEPTH {
                assert!(!advice.is_refusal, "the repairs lead on without end: {advice:?}");
                continue;
            }
            let has_worked = self.paste(&advice, depth);
            if advice.is_refusal && (advice.leads_elsewhere() || !has_worked) {
                has_way_on = false;
            }
        }
        has_way_on
    }

    fn paste(&mut self, advice: &Advice, depth: usize) -> bool {
        self.count(&format!("repair of {}", advice.rule));
        // A repair may ask for paths, tasks or numbers.
        self.record.is_board_unchecked = true;
        let mut pasted = self.run(&advice.repair);
        // Once it is the worker's turn, the wait names the command that resolves the conflict.
        let next = pasted.output.lines().find_map(|line| line.strip_prefix("next: ")).map(str::to_owned);
        if advice.waits_for_turn()
            && let Some(next) = next.filter(|next| next.contains("update --resolve"))
        {
            self.count("turn");
            pasted = self.run(&next);
        }
        if self.is_in_conflict() {
            return self.resolve_conflicts();
        }
        invariants::repairs::check_repair_ran(advice, &pasted, &advice_in(&pasted));
        if advice.reserves_another_number() {
            self.renumber_decision(advice, &pasted);
        }
        self.paste_repairs(&pasted, depth + 1)
    }

    /// Gives the worker's decision record the number that the repair has reserved, as the finding says to.
    fn renumber_decision(&mut self, advice: &Advice, pasted: &Outcome) {
        let number_after = |text: &str, prefix: &str| Some(text.split_once(prefix)?.1.get(..4)?.to_owned());
        let Some(old) = number_after(&advice.message, "adr:") else { return };
        let Some(new) = number_after(&pasted.output, "reserved adr:") else { return };
        let name = self.worker().name;
        if self.sandbox.root.join(format!("{name}/adr/{old}-{name}.md")).exists() {
            self.run_git(&format!("mv -n adr/{old}-{name}.md adr/{new}-{name}.md && git add -A adr"));
        }
    }

    fn is_in_conflict(&self) -> bool {
        self.history.open(self.worker().name).index().unwrap().has_conflicts()
    }

    /// Concludes a merge, rebase or stash that git has stopped. Returns false if the worker had to abort it.
    pub fn resolve_conflicts(&mut self) -> bool {
        while self.is_in_conflict() {
            self.count("conflict");
            self.require(self.worker().name, "keep_both");
            let operation = match self.history.open(self.worker().name).state() {
                RepositoryState::Clean => return true,
                RepositoryState::Merge => "merge",
                _ => "rebase",
            };
            let outcome = self.run(&format!("git {operation} --continue"));
            if !outcome.succeeded() && !self.is_in_conflict() {
                self.require(self.worker().name, &format!("git {operation} --abort"));
                return false;
            }
            self.paste_repairs(&outcome, 1);
        }
        true
    }
}

fn advice_in(outcome: &Outcome) -> Vec<Advice> {
    match outcome.json() {
        Some(report) => advice_in_json(&report),
        None => advice_in_text(&outcome.output),
    }
}

fn advice_in_json(report: &Value) -> Vec<Advice> {
    let findings = report["findings"].as_array().into_iter().flatten();
    let advice = |finding: &Value| {
        Some(Advice {
            rule: finding["rule"].as_str().unwrap_or("error").to_owned(),
            is_refusal: finding["level"] != "warn",
            message: finding["message"].as_str()?.to_owned(),
            repair: finding["repair"].as_str()?.to_owned(),
        })
    };
    findings.chain([&report["error"]]).filter_map(advice).collect()
}

/// Hooks and pasted repairs print text: a line such as `refused[RULE]: MESSAGE`, and indented lines below it.
fn advice_in_text(output: &str) -> Vec<Advice> {
    let mut all = Vec::new();
    let mut heading = "";
    for line in output.lines() {
        if let Some(repair) = line.trim_start().strip_prefix("repair: ") {
            let (label, message) = heading.split_once(": ").unwrap_or(("note", heading));
            let (level, rule) = label.trim_end_matches(']').split_once('[').unwrap_or((label, label));
            all.push(Advice {
                rule: rule.to_owned(),
                is_refusal: level == "refused" || level == "error",
                message: message.to_owned(),
                repair: repair.to_owned(),
            });
        } else if !line.starts_with(' ') {
            heading = line.trim_start_matches("majordomus: ");
        }
    }
    all
}
