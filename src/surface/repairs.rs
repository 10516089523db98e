//! Holds every repair to the real command-line definition. Debug builds check each one that is printed, so
//! every test does.

use clap::Parser;

use super::cli::Cli;
use crate::domain::finding::Finding;
use crate::domain::repair::Repair;

pub fn debug_check(findings: &[Finding]) {
    for finding in findings.iter().filter(|_| cfg!(debug_assertions)) {
        let alternatives = finding.alternatives.iter().map(|alternative| &alternative.command);
        finding.repair.iter().chain(alternatives).for_each(assert_parses);
    }
}

fn assert_parses(repair: &Repair) {
    let words = shlex::split(&repair.to_string()).unwrap_or_default();
    assert!(!words.is_empty() && words.iter().all(|word| word != "--no-verify"), "{repair}");
    for command in words
        .split(|word| word == "&&")
        .filter(|command| command.first().is_some_and(|program| program == "majordomus"))
    {
        if let Err(error) = Cli::try_parse_from(command) {
            assert!(!error.use_stderr(), "{repair}: {error}");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::agents::Agent;
    use crate::domain::path::RepoPath;
    use crate::domain::repair::{Action, Place};

    /// Each kind of action leads to the next, so a new kind does not compile until it has its place here.
    fn next(action: &Action, text: &str) -> Option<Action> {
        let (path, text) = (RepoPath::from(text), text.to_owned());
        let (paths, ids) = (vec![path.clone()], vec!["adr:0007".to_owned()]);
        Some(match action {
            Action::Init => Action::Install,
            Action::Install => Action::InstallInConfig,
            Action::InstallInConfig => Action::InstallAgent(Agent::Claude),
            Action::InstallAgent(agent) => Action::InstallHeadless(*agent),
            Action::InstallHeadless(agent) => Action::UninstallAgent(*agent),
            Action::UninstallAgent(_) => Action::PutOnPath(text),
            Action::PutOnPath(_) => Action::Doctor,
            Action::Doctor => Action::Context,
            Action::Context => Action::Board,
            Action::Board => Action::Check,
            Action::Check => Action::Finish,
            Action::Finish => Action::Abandon,
            Action::Abandon => Action::Ask { text: format!("When will {text} be free?"), to: text },
            Action::Ask { .. } => Action::Answer { item: text, text: "yes".to_owned() },
            Action::Answer { .. } => Action::TasksCheck,
            Action::TasksCheck => Action::TasksList,
            Action::TasksList => Action::TasksReady,
            Action::TasksReady => Action::Start { intent: text, paths, ids },
            Action::Start { .. } => Action::Claim { paths, ids, take_over: Some(text) },
            Action::Claim { .. } => Action::ClaimNext { series: text },
            Action::ClaimNext { .. } => Action::Take { item: text },
            Action::Take { .. } => Action::TakeOver { item: text.clone(), why: text },
            Action::TakeOver { .. } => Action::Handover { note: text.clone(), to: Some(text) },
            Action::Handover { .. } => Action::Decline { why: "busy".to_owned() },
            Action::Decline { .. } => Action::Update { from: Some(text) },
            Action::Update { .. } => Action::Resolve { from: Some(text) },
            Action::Resolve { .. } => Action::Await { condition: "landed", subject: Some(text) },
            Action::Await { .. } => Action::AwaitHelp,
            Action::AwaitHelp => Action::AwaitFree { path },
            Action::AwaitFree { .. } => Action::AwaitResume { handle: "abcd-efgh".to_owned() },
            Action::AwaitResume { .. } => Action::Handbook { into: text },
            Action::Handbook { .. } => Action::ReplaceSite { out: text, with_board: true },
            Action::ReplaceSite { .. } => Action::CockpitOnFreePort,
            Action::CockpitOnFreePort => {
                Action::Wait(["wake-at", "--timeout", "1s"].map(str::to_owned).to_vec())
            }
            Action::Wait(_) => Action::In("/a folder".to_owned(), Box::new(Action::Check)),
            Action::In(..) | Action::Git(_) | Action::Program(_) => return None,
        })
    }

    #[test]
    fn every_repair_parses_whatever_it_quotes_and_wherever_it_is_read() {
        for text in ["plain", "two words", "it's \"$(odd)\"; `x` !", "--json", "-x", "é/ü*"] {
            for place in
                [Place::default(), Place { dir: Some("../my clone".to_owned()), folder: "src/deep".into() }]
            {
                for action in std::iter::successors(Some(Action::Init), |action| next(action, text)) {
                    assert_parses(&Repair { actions: vec![action], place: place.clone() });
                }
            }
        }
    }
}
