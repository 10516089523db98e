//! The collisions that a CI job has found: annotations for its log, and a summary in Markdown.
//!
//! Anybody who opens a pull request chooses names. So in the log they appear only inside a workflow command, where they
//! are escaped, and in Markdown only inside a code span.

use super::annotations;
use crate::domain::collisions::collision::Collision;
use crate::domain::collisions::order::First;
use crate::domain::collisions::piece::Source;
use crate::domain::text;
use crate::verbs::collisions::Collisions;

/// GitHub shows no more for one job.
const ANNOTATIONS: usize = 50;
const PAIRS: usize = 30;
const PLACES: usize = 3;
const NAMES: usize = 20;
const UNVERIFIED: usize = 10;

/// The lines for the job's log.
pub fn log(found: &Collisions) -> Vec<String> {
    let mut lines = Vec::new();
    for collision in shown(found).into_iter().take(ANNOTATIONS) {
        let subject = collision.of.as_ref().map(|of| format!(" of {of}")).unwrap_or_default();
        let message = format!(
            "{}{subject} {} with {}. {}",
            collision.place(),
            verb(&[collision]),
            collision.whose(),
            order(collision, str::to_owned)
        );
        // With `--all` the lines are those of another branch than the job's.
        let place = (!found.is_all).then_some((&collision.path, collision.lines));
        lines.push(annotations::warning("collision", place, &message));
    }
    for unverified in found.unverified.iter().take(UNVERIFIED) {
        let message = format!("{}: {}", unverified.what, unverified.reason);
        lines.push(annotations::warning("unverified", None, &message));
    }
    lines.push(headline(found));
    lines
}

pub fn summary(found: &Collisions) -> String {
    let mut paragraphs = vec![format!("### Collisions\n\n{}", headline(found))];
    let shown = shown(found);
    let pairs: Vec<&[&Collision]> = shown.chunk_by(|a, b| a.pair_key() == b.pair_key()).collect();
    if !pairs.is_empty() {
        paragraphs.push(bullets(pairs.iter().map(|same| pair(same)), PAIRS));
    }
    if !found.independent.is_empty() {
        let names = text::list(found.independent.iter().map(|name| code(name)), NAMES);
        paragraphs.push(format!("Can land in any order: {names}."));
    }
    if !found.unverified.is_empty() {
        let gaps = found.unverified.iter().map(|gap| format!("{}: {}", code(&gap.what), code(&gap.reason)));
        paragraphs.push(format!("Unverified:\n\n{}", bullets(gaps, UNVERIFIED)));
    }
    if !found.muted.is_empty() {
        paragraphs.push(format!("Muted: {}.", text::count(found.muted.len(), "collision")));
    }
    if found.skipped.old > 0 {
        paragraphs.push(format!("Branches left out as older than `max_branch_age`: {}.", found.skipped.old));
    }
    paragraphs.join("\n\n") + "\n"
}

fn shown(found: &Collisions) -> Vec<&Collision> {
    found.collisions.iter().filter(|collision| !collision.is_repeat).collect()
}

fn headline(found: &Collisions) -> String {
    let others = format!("{} of unlanded work", text::count(found.compared, "piece"));
    let whom = if found.is_all { format!("among {others}") } else { format!("with the base or {others}") };
    match shown(found).len() {
        0 if !found.unverified.is_empty() => "None found in what could be compared.".to_owned(),
        0 if !found.is_all && !found.has_work => "This commit has no unlanded change.".to_owned(),
        0 if !found.muted.is_empty() => format!("Only muted collisions {whom}."),
        0 => format!("No collisions {whom}."),
        count => format!("{} {whom}.", text::count(count, "collision")),
    }
}

fn verb(same: &[&Collision]) -> &'static str {
    if same.iter().any(|collision| collision.certain) { "will conflict" } else { "may conflict" }
}

/// `same` are the collisions between two pieces of work.
fn pair(same: &[&Collision]) -> String {
    let first = same[0];
    let ours = first.of.as_deref().map_or("This change".to_owned(), code);
    let state = if first.source == Source::Board { "the unpushed work of " } else { "" };
    let places = text::list(same.iter().map(|collision| code(&collision.place())), PLACES);
    format!("{ours} {} with {state}{} in {places}. {}", verb(same), code(first.other()), order(first, code))
}

/// A sentence on what must happen before the work lands. `name` writes a name.
fn order(collision: &Collision, name: fn(&str) -> String) -> String {
    match (collision.source, collision.first, &collision.of) {
        (Source::Trunk, ..) => format!("Update from {} before it lands.", name(collision.other())),
        (_, First::Theirs, _) => format!("{} lands first.", name(collision.other())),
        (_, First::Ours, Some(ours)) => format!("{} lands first.", name(ours)),
        (_, First::Ours, None) => "This change lands first.".to_owned(),
    }
}

fn bullets(items: impl ExactSizeIterator<Item = String>, limit: usize) -> String {
    let more = items.len().saturating_sub(limit);
    let more = (more > 0).then(|| format!("and {more} more; see `majordomus collisions --json`"));
    let lines: Vec<String> =
        items.take(limit).chain(more).map(|item| format!("- {}", item.trim_end())).collect();
    lines.join("\n")
}

/// A code span that nothing in `name` can end.
fn code(name: &str) -> String {
    let name = text::clean(name, 300);
    let longest_run = name.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    if longest_run > 0 || name.is_empty() { format!("{fence} {name} {fence}") } else { format!("`{name}`") }
}

#[cfg(test)]
mod tests {
    use pulldown_cmark::{Event, Options, Parser};

    use super::code;

    #[test]
    fn a_name_stays_text_in_markdown() {
        for name in ["a`b", "``", "`x`", "<img src=x>", "[a](b)", "*a*|#1 @all", "a\\", "$x$"] {
            let markdown = format!("x {} y", code(name));
            let events: Vec<Event> = Parser::new_ext(&markdown, Options::all()).collect();
            assert_eq!(events[2], Event::Code(name.into()), "{markdown}");
            assert_eq!(events.len(), 5, "{markdown}");
        }
    }
}
