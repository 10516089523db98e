use crate::domain::facts::case::Case;
use crate::domain::finding::{Finding, Level, Rule, Trait};
use crate::domain::path::{PathSet, RepoPath};
use crate::domain::repair::Action;
use crate::domain::text;

pub static RULE: Rule = Rule {
    name: "unclaimed-path",
    default: Level::Warn,
    configurable: true,
    traits: &[Trait::NeedsBoard, Trait::RepairNeedsSession],
    fires: |_| "A change leaves the session's own claims.".to_owned(),
    explanation: "What you have not claimed, somebody else may claim while you work on it. `majordomus claim PATH` \
        adds to your claims. Workplans and paths under `shared_paths` need none, and a claim follows your rename of its file. It is \
        silent for a session that has claimed no path.",
};

pub fn check(case: &Case) -> Option<Finding> {
    case.view.session().filter(|session| !session.paths.is_empty())?;
    // A reserved number claims the file that bears it.
    let numbered = case.policy.identifiers.iter().flat_map(|series| {
        let is_reserved = move |id| case.has_reserved(&id);
        case.contested_paths().filter(move |path| series.identify(path.as_str()).is_some_and(is_reserved))
    });
    let own = PathSet::new(
        case.authors
            .iter()
            .flat_map(|author| &author.paths)
            .chain(numbered)
            .chain(case.renamed.iter().copied()),
    );
    let outside: Vec<&RepoPath> = case
        .paths_to_claim()
        .filter(|path| !own.covers(path) && !case.had_changed(path) && case.holder_of(path).is_none())
        .collect();
    let first = (*outside.first()?).clone();
    let verb = if outside.len() == 1 { "is" } else { "are" };
    let finding =
        Finding::new(&RULE, format!("{} {verb} outside your claims", text::list(&outside, 3))).path(first);
    Some(match case.claimable(outside.into_iter()) {
        paths if paths.is_empty() || case.origin.is_private => finding.lenient_if(true),
        paths => finding
            .repair(Action::Claim { paths, ids: Vec::new(), take_over: None })
            .lenient_if(!case.view.is_usable()),
    })
}
