use std::collections::BTreeMap;

use crate::domain::board::Wanted;
use crate::domain::board::holders::{Hold, Keeper, Standing};
use crate::domain::board::op::Holder;
use crate::domain::change::Weight;
use crate::domain::facts::BoardView;
use crate::domain::facts::case::Case;
use crate::domain::finding::{Finding, Level, Rule, Trait};
use crate::domain::path::RepoPath;
use crate::domain::repair::Action;
use crate::domain::{text, time};

pub static RULE: Rule = Rule {
    name: "claim-conflict",
    default: Level::Refuse,
    configurable: true,
    traits: &[Trait::NeedsBoard, Trait::MayBeStale],
    fires: |policy| {
        let lease = time::exact(policy.board.lease);
        format!("A claim or a change meets the claim of another session that was active in the last {lease}.")
    },
    explanation: "A claim has one holder. Claims are literal files and folders: `src` meets `src/a.rs`, `app` does \
        not meet `apps`, and both sides of a rename count. Wait with `majordomus await --free PATH`, ask the holder, \
        take other work, or use `majordomus claim PATH --take-over WHY`, which is recorded and told to the holder.\n\n\
        It only warns for a trivial change, and never fires for `shared_paths` or for what a merge brings in. \
        While the board is unverified, only the claims of this clone refuse. A claim itself is never granted \
        twice, whatever the level.",
};

pub fn check(case: &Case) -> Vec<Finding> {
    let mut met: BTreeMap<(String, bool), (Hold, Vec<Wanted>)> = BTreeMap::new();
    for path in case.contested_paths() {
        if let Some(hold) = case.holder_of(path) {
            let (_, paths) =
                met.entry((hold.worker().to_owned(), case.had_changed(path))).or_insert((hold, Vec::new()));
            paths.push(Wanted::Path(path.clone()));
        }
    }
    let findings = met.into_iter().map(|((_, was_first), (Hold { keeper, standing, holder, .. }, paths))| {
        let is_certain = standing == Standing::Firm;
        let mut finding = finding(case.view, &holder, &paths, None);
        if !is_certain {
            finding.message.push_str(", as last known");
        }
        if was_first {
            finding = Finding::new(&RULE, finding.message)
                .subject(&holder.name)
                .hint("your work in review had changed it before, so this passes, and they are told");
        } else if matches!(keeper, Keeper::Session(session) if session.worktree == case.view.worker.worktree) {
            finding = finding.hint(
                "that session is in this checkout; if it is you, set MAJORDOMUS_SESSION as you did for `start`",
            );
        }
        finding.lenient_if(was_first || !is_certain || case.uncovered_weight != Weight::Substantial)
    });
    findings.collect()
}

/// `wanted` is held by `holder`. `other_work` is an unheld item to offer instead.
pub fn finding(view: &BoardView, holder: &Holder, wanted: &[Wanted], other_work: Option<&str>) -> Finding {
    let verb = if wanted.len() == 1 { "is" } else { "are" };
    let message = format!("{} {verb} held by {}", text::list(wanted, 3), describe(view, holder));
    let mut finding = Finding::new(&RULE, message).subject(&holder.name);
    let path: Option<&RepoPath> = wanted.iter().find_map(Wanted::path);
    let other_work = other_work.map(|item| Action::Take { item: item.to_owned() });
    if let (Some(item), Some(_)) = (wanted.iter().find_map(Wanted::item), &holder.in_review) {
        finding = finding.alternative(
            "if its worker has gone",
            Action::TakeOver { item: item.clone(), why: "its worker has gone".to_owned() },
        );
    }
    let Some(path) = path else { return finding.repair(other_work.unwrap_or(Action::Board)) };
    let paths = wanted.iter().filter_map(Wanted::path).take(3).cloned().collect();
    let ask = Action::Ask {
        text: format!("When will {} be free?", text::clean(path.as_str(), 200)),
        to: holder.name.clone(),
    };
    finding = finding.alternative("to ask", ask);
    if let Some(take) = other_work {
        finding = finding.alternative("other work", take);
    }
    if view.session().is_some() {
        let take_over =
            Action::Claim { paths, ids: Vec::new(), take_over: Some("agreed with the holder".to_owned()) };
        finding = finding.alternative("to take over", take_over);
    }
    finding.path(path.clone()).repair(Action::AwaitFree { path: path.clone() })
}

/// Who holds it, for what, and until when.
pub fn describe(view: &BoardView, holder: &Holder) -> String {
    let who = view.who(&holder.name, &holder.user, &holder.intent);
    match (&holder.in_review, holder.lease_ends) {
        (Some(branch), _) => format!("{who}, whose branch {branch} is in review"),
        (None, Some(end)) => {
            format!("{who}, whose lease ends in {}", time::rough(time::since(end, view.terms.now)))
        }
        (None, None) => format!("{who}, who has finished"),
    }
}
