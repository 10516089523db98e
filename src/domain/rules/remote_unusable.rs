use crate::domain::finding::{Finding, Level, Rule};
use crate::domain::repair::Action;

pub static RULE: Rule = Rule {
    name: "remote-unusable",
    default: Level::Refuse,
    configurable: false,
    traits: &[],
    fires: |_| "`doctor` cannot ask the trunk, or cannot read or write the board.".to_owned(),
    explanation: "Only `doctor` fails on this. Everything else says `unverified` and lets the work go on.",
};

/// The way out.
#[derive(Debug)]
pub enum Cure<'a> {
    AskOnline,
    Unshallow,
    /// Name one of these remotes.
    Choose(&'a [&'a str]),
    /// Add the remote that is named. Any of these may be a fork, so none is chosen by pasting.
    AddOrChoose(&'a [&'a str]),
    /// The user's own git shows the whole error, and may ask for a password or a host key.
    TryByHand(String),
    /// What the reason names is beyond any command of ours: an edit, or a right on the host.
    MendFirst,
}

pub fn finding(subject: &str, reason: &str, cure: Cure) -> Finding {
    let finding = Finding::new(&RULE, format!("{subject}: {reason}"));
    let choose = |remote| Action::git(["config", "majordomus.remote", remote]);
    let offer = |finding: Finding, other| finding.alternative("if the trunk is there", choose(other));
    match cure {
        Cure::AskOnline => finding.lenient_if(true).repair(Action::Doctor),
        Cure::Unshallow => finding.repair(Action::git(["fetch", "--unshallow"])),
        Cure::Choose([first, others @ ..]) => {
            others.iter().copied().take(4).fold(finding.repair(choose(first)), offer)
        }
        Cure::AddOrChoose(others) => others
            .iter()
            .copied()
            .take(4)
            .fold(finding.hint("see to that first").repair(Action::Doctor), offer),
        Cure::TryByHand(remote) => finding.hint("this has to work without a prompt").repair(Action::git([
            "ls-remote",
            &remote,
            "HEAD",
        ])),
        Cure::MendFirst | Cure::Choose([]) => finding.hint("see to that first").repair(Action::Doctor),
    }
}
