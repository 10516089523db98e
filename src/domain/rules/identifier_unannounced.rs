use super::identifier_taken;
use crate::domain::board::limits;
use crate::domain::facts::case::Case;
use crate::domain::finding::{Finding, Level, Rule, Trait};
use crate::domain::repair::Action;
use crate::domain::text;

pub static RULE: Rule = Rule {
    name: "identifier-unannounced",
    default: Level::Refuse,
    configurable: true,
    traits: &[Trait::NeedsBoard, Trait::NeedsSeries, Trait::RepairWrites, Trait::MayBeStale],
    fires: |policy| {
        let series =
            policy.identifiers.iter().map(|series| format!("`{}` in `{}`", series.name, series.pattern));
        let series = if policy.identifiers.is_empty() {
            String::new()
        } else {
            format!(": {}", text::list(series, 8))
        };
        format!("A new file or a pushed tag bears an identifier that this session has not claimed{series}.")
    },
    explanation: "Two workers who each pick the next free number pick the same one. `majordomus claim --next SERIES` \
        reserves one before it is written, and `--id SERIES:VALUE` reserves one that you chose. The series are \
        under `[identifiers]` in the policy.\n\nEditing or renaming the file of an existing number is no new use. \
        It only warns while the board cannot be read or written. With `announce = \"auto\"`, a free identifier is reserved as it is committed.",
};

pub fn check(case: &Case) -> Option<Finding> {
    let unreserved: Vec<_> = case.unreserved().filter(|new| !case.reserves_itself(new)).collect();
    let first = unreserved.first()?;
    let ids: Vec<String> = unreserved.iter().take(limits::CLAIMS).map(|new| new.id.to_string()).collect();
    let bearers = text::list(unreserved.iter().map(|new| format!("{} ({})", new.id, new.bearer)), 3);
    let repair = match case.view.session() {
        Some(_) => Action::Claim { paths: Vec::new(), ids, take_over: None },
        None => case.origin.start(ids),
    };
    let mut finding =
        Finding::new(&RULE, format!("you have not reserved {bearers}")).subject(first.id.to_string());
    finding.path = (!first.is_tag).then(|| first.bearer.clone());
    let finding = match case.lapsed_reserver_of(first) {
        Some(lapsed) => finding
            .hint(format!(
                "{} reserved it before its lease expired, and may have used it; reserve another, then give it to {}",
                lapsed.holder.name, first.bearer
            ))
            .repair(identifier_taken::another(
                &first.id,
                case.view.session().is_none().then(|| case.start()),
            ))
            .alternative("to have it all the same", repair),
        None => finding.repair(repair),
    };
    let held = case.view.session().map_or(0, |session| session.ids.len());
    Some(finding.lenient_if(!case.view.can_announce() || held + unreserved.len() > limits::CLAIMS))
}
