//! How workers keep together under one policy, as Markdown. Every rule and bound in it comes from the catalogue
//! and the list of keys. It is worded here, beside the rules' own sentences, because a copy is judged against it.

pub mod block;

use serde_json::Value;

use super::facts::joining::MEANINGS;
use super::finding::{Level, Rule, Trait};
use super::policy::keys::{KEYS, Key};
use super::policy::{FILE, Policy};
use super::rules;
use super::text::code;

/// The keys that bear on a worker's day. The others only tune the program.
const BOUNDS: [&str; 8] = [
    "trunk.remote",
    "trunk.branch",
    "trunk.max_behind",
    "trunk.max_fetch_age",
    "board.lease",
    "board.shared_paths",
    "trivial.max_lines",
    "trivial.paths",
];

pub fn markdown(policy: &Policy) -> String {
    let identifiers = policy.identifiers.iter().map(|series| {
        let reserve = code(&format!("majordomus claim --id {}:VALUE", series.name));
        format!("{}: announce one with {reserve}.", code(&series.pattern))
    });
    let lanes =
        policy.lanes.iter().map(|(kind, machine)| format!("{} runs on {}.", code(kind), code(machine)));
    let sections: [(&str, Vec<String>); 7] = [
        ("The routine", routine(policy)),
        ("The four facts", MEANINGS.iter().map(|(name, meaning)| format!("**{name}**: {meaning}")).collect()),
        ("What is refused", rules_at(Level::Refuse, policy)),
        ("What draws a warning", rules_at(Level::Warn, policy)),
        ("Bounds", KEYS.iter().filter_map(|key| bound(key, policy)).collect()),
        ("Identifiers", identifiers.collect()),
        ("Lanes", lanes.collect()),
    ];
    let mut page = format!(
        "## How workers keep together here\n\n`majordomus handbook` wrote this from `{FILE}`. Change the policy, \
         not this text.\n"
    );
    for (title, items) in sections.iter().filter(|(_, items)| !items.is_empty()) {
        page += &format!("\n### {title}\n\n");
        page.extend(items.iter().map(|item| format!("- {item}\n")));
    }
    page
}

fn routine(policy: &Policy) -> Vec<String> {
    let (has_board, is_auto) = (policy.board.enabled, policy.announces_itself());
    let steps = [
        (!is_auto, "Begin with `majordomus context`. It shows the four facts and the next command."),
        (
            has_board && !is_auto,
            "Announce your work: `majordomus start 'INTENT'`. An ordinary edit needs no claim.",
        ),
        (
            is_auto,
            "Commit and push as usual. Your first commit or edit announces your work, and `majordomus context` shows who else is at work.",
        ),
        (
            policy.collisions.enabled,
            "You are told when your change will conflict with somebody's. `majordomus collisions` lists the files and lines.",
        ),
        (
            has_board,
            "`majordomus board` shows the others and the unheld work; `take`, `decline`, `ask` and `answer` act on it.",
        ),
        (true, "`majordomus update` brings the trunk in, and `majordomus check` judges your change."),
        (true, "To wait for somebody's branch, claim or task, use `majordomus await` instead of polling."),
        (!is_auto, "End with `majordomus finish`. A fix to a branch in review needs no new session."),
        (has_board, "To leave unfinished work to another, push it and run `majordomus handover 'NOTE'`."),
        (true, "Run the repair that a refusal names. `majordomus explain RULE` gives the reason."),
    ];
    steps.into_iter().filter(|(applies, _)| *applies).map(|(_, step)| step.to_owned()).collect()
}

fn rules_at(level: Level, policy: &Policy) -> Vec<String> {
    let in_force =
        rules::CATALOGUE.iter().filter(|rule| policy.level(rule) == level && can_fire(rule, policy));
    in_force.map(|rule| format!("`{}`: {}", rule.name, (rule.fires)(policy))).collect()
}

fn can_fire(rule: &Rule, policy: &Policy) -> bool {
    (policy.board.enabled || !rule.traits.contains(&Trait::NeedsBoard))
        && (policy.collisions.enabled || !rule.traits.contains(&Trait::NeedsCollisions))
        && !(policy.announces_itself() && rule.traits.contains(&Trait::NeedsStart))
        && !(policy.identifiers.is_empty() && rule.traits.contains(&Trait::NeedsSeries))
}

fn bound(key: &Key, policy: &Policy) -> Option<String> {
    let name = key.dotted();
    let matters = match key.table {
        "board" if !policy.board.enabled => key.name == "enabled",
        _ => BOUNDS.contains(&name.as_str()),
    };
    match matters.then(|| key.value(policy))? {
        Value::Null => None,
        Value::Array(items) if items.is_empty() => None,
        value => Some(format!("{}: {}", code(&format!("{name} = {value}")), key.doc)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::rules::read_policy as read;

    #[test]
    fn every_chosen_bound_is_a_key() {
        assert!(BOUNDS.iter().all(|name| KEYS.iter().any(|key| key.dotted() == *name)));
    }

    #[test]
    fn every_rule_in_force_is_stated_in_the_catalogues_words() {
        let policy = read(b"[identifiers]\nadr = 'adr/{id}.md'\n[rules]\nidle = 'off'\n");
        let page = markdown(&policy);
        for rule in rules::CATALOGUE {
            assert_eq!(page.contains(&(rule.fires)(&policy)), rule.name != "idle", "{}", rule.name);
        }
    }
}
