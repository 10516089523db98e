use super::claim_conflict;
use crate::domain::board::holders::{Hold, Keeper, Standing};
use crate::domain::facts::case::Case;
use crate::domain::facts::identifiers::{self, NewUse};
use crate::domain::finding::{Finding, Level, Rule, Trait};
use crate::domain::policy::series::{self, Identifier};
use crate::domain::repair::Action;
use crate::domain::work::Target;

pub static RULE: Rule = Rule {
    name: "identifier-taken",
    default: Level::Refuse,
    configurable: true,
    traits: &[Trait::NeedsSeries, Trait::MayBeStale],
    fires: |_| {
        "An identifier is on the trunk or the work's target, among the remote's tags, or reserved by another session.".to_owned()
    },
    explanation: "Reserve another with `majordomus claim --next SERIES`, then rename the file or make the tag again. \
        A finished session's number stays reserved. Numbers that differ only in leading zeros are the same, and so are `1.31` and `1_31`.\n\n\
        A file that was pushed earlier, and whose number its target has since given to another, is refused by `finish` \
        and in a push to the target; elsewhere it only warns. With `check --range A..B` it fires only for a duplicate against A or within the range.\n\n\
        To use a number twice on purpose, run `majordomus claim --id SERIES:VALUE --take-over WHY`. `check --range` cannot \
        see the board, so also give one of the commits the trailer `Duplicate-Id: SERIES:VALUE`.",
};

pub fn check(case: &Case) -> Vec<Finding> {
    let findings = case.uses.iter().filter_map(|new| {
        let reserver = case
            .reserver_of(&new.id)
            .filter(|hold| case.policy.board.enabled && hold.standing != Standing::Lapsed);
        let (by, is_certain) = match (&new.taken_by, &reserver) {
            (Some(bearer), _) => (bearer.clone(), true),
            (None, Some(hold)) => {
                (claim_conflict::describe(case.view, &hold.holder), hold.standing == Standing::Firm)
            }
            (None, None) => return None,
        };
        let start = case.view.session().is_none().then(|| case.start());
        let mut finding = borne(new, &by, start.clone());
        if case.policy.series(new.id.series()).is_some_and(|series| case.policy.backlog_of(series).is_some())
        {
            finding = as_a_task(finding, &new.id);
        }
        if new.taken_by.is_some() && !new.is_tag && case.policy.board.enabled {
            let take_over = Some("it is used twice on purpose".to_owned());
            let claim = Action::Claim { paths: Vec::new(), ids: vec![new.id.to_string()], take_over };
            let steps: Vec<Action> = start.iter().cloned().chain([claim]).collect();
            finding = finding.alternative("only if both files must have it", steps);
        }
        // Nothing bears it, so its file or tag may have been withdrawn.
        let is_over = |hold: &Hold| match hold.keeper {
            Keeper::Session(session) => !session.is_open(),
            Keeper::Work(work) => !work.stage.is_live(),
        };
        if new.taken_by.is_none() && reserver.as_ref().is_some_and(is_over) {
            let take_over = Some("it is no longer in use".to_owned());
            let claim = Action::Claim { paths: Vec::new(), ids: vec![new.id.to_string()], take_over };
            finding =
                finding.alternative("to use it again", start.into_iter().chain([claim]).collect::<Vec<_>>());
        }
        Some(finding.lenient_if(!is_certain))
    });
    findings.collect()
}

/// Backlog.md goes by the `id` in a file, and `--next` gives no subtask's number.
fn as_a_task(finding: Finding, id: &Identifier) -> Finding {
    let finding = finding.hint("put it in the file's name and in its `id:` line");
    match series::above(id.series(), [id]).filter(|_| id.value().contains('.')) {
        Some(next) => finding.hint(format!(
            "to keep it a subtask, reserve a free number by name, as with `claim --id {next}`"
        )),
        None => finding,
    }
}

/// For files that are no new commits any more. Until they are about to land, they only warn.
pub fn recheck(duplicates: &[NewUse], is_final: bool, start: Option<Action>) -> Vec<Finding> {
    let findings =
        duplicates.iter().filter_map(|new| Some(borne(new, new.taken_by.as_ref()?, start.clone())));
    findings.map(|finding| finding.lenient_if(!is_final)).collect()
}

pub fn unverified(cause: &str, target: &Target) -> Finding {
    let mut finding = Finding::new(&RULE, format!("the trunk's numbers are unverified: {cause}"));
    finding.repair = Action::update_from(target).map(Into::into);
    finding.lenient_if(true)
}

/// A file or tag bears the identifier, which is taken `by` something else.
pub fn borne(new: &NewUse, by: &str, start: Option<Action>) -> Finding {
    let mut finding = finding(&new.id, by, start);
    finding.path = (!new.is_tag).then(|| new.bearer.clone());
    finding.hint(format!("reserve another, then give it to {}", new.bearer))
}

/// For `check --range`, which knows only the commits.
pub fn in_range(new: &NewUse, start: Option<Action>) -> Option<Finding> {
    let trailer = format!("{}: {}", identifiers::TRAILER, new.id);
    let hint = format!("only if both files must have it, give a commit the trailer `{trailer}`");
    Some(borne(new, new.taken_by.as_ref()?, start).hint(hint))
}

/// `start` is for a worker who has no session yet.
pub fn finding(id: &Identifier, by: &str, start: Option<Action>) -> Finding {
    Finding::new(&RULE, format!("{id} is taken by {by}")).subject(id.to_string()).repair(another(id, start))
}

pub fn another(id: &Identifier, start: Option<Action>) -> Vec<Action> {
    start.into_iter().chain([Action::ClaimNext { series: id.series().to_owned() }]).collect()
}
