//! Says in plain words why a block is not YAML, and what to type instead.

use super::document::Problem;
use super::yaml::{self, Cause, Fault};
use crate::domain::text;

/// The problem's line counts from 1 within `source`.
pub fn explain(source: &str, fault: &Fault) -> Problem {
    let line = fault.line.min(source.lines().count()).max(1);
    let (cause, edit) = match &fault.cause {
        Cause::TooLarge => (
            format!("the block is larger than the limit of {} KiB", yaml::MAX_BYTES / 1024),
            "move long text out of the block".to_owned(),
        ),
        Cause::TooDeep => (
            format!("the block is nested deeper than the limit of {} levels", yaml::MAX_DEPTH),
            "flatten it".to_owned(),
        ),
        Cause::TooManyAliases => (
            format!(
                "the block has more than the limit of {} YAML aliases, or they expand too far",
                yaml::MAX_ALIASES
            ),
            "write the values out".to_owned(),
        ),
        Cause::RepeatedKey => {
            let typed = source.lines().nth(line - 1).unwrap_or_default();
            return repeated(line, typed.split(':').next().unwrap_or_default());
        }
        Cause::Syntax(words) => match find(source, line) {
            Some(problem) => return problem,
            None if source
                .lines()
                .nth(line - 1)
                .is_some_and(|typed| typed.starts_with(char::is_alphanumeric) && !typed.contains(':')) =>
            {
                (
                    "the line has no key".to_owned(),
                    "move it out of the block, or indent it to continue the value above".to_owned(),
                )
            }
            None => (
                format!("this is not valid YAML: {}", text::clean(words, 200)),
                "write each line as `key: value`, with the keys aligned".to_owned(),
            ),
        },
    };
    Problem::new(line, cause, edit)
}

pub fn repeated(line: usize, key: &str) -> Problem {
    let key = text::clean(key, 60);
    let edit = if key == "id" { "give each task a block of its own" } else { "keep one of the two lines" };
    Problem::new(line, format!("`{key}` is given twice"), edit)
}

pub fn unclosed(line: usize) -> Problem {
    Problem::new(line, "the block is not closed", "close it here, with the fence that opened it")
}

/// A common slip that accounts for a failure at `line`. A parser often notices one only lines later.
pub fn find(source: &str, line: usize) -> Option<Problem> {
    let lines: Vec<&str> = source.lines().collect();
    let at = |index: usize, (cause, edit): (&str, String)| Problem::new(index + 1, cause, edit);
    if let Some(index) = lines.iter().position(|line| line.starts_with("<<<<<<<")) {
        return Some(at(index, ("this is a merge conflict marker", "resolve the conflict".to_owned())));
    }
    if lines.iter().any(|line| line.starts_with("```") || line.starts_with("~~~")) {
        let end = lines.iter().position(|line| line.trim().is_empty() || line.starts_with(['`', '~']));
        return Some(unclosed(end.unwrap_or_default() + 1));
    }
    if let Some(index) = lines.iter().skip(1).position(|line| line.trim_end() == "---") {
        let edit = "remove it, and give each task a block of its own".to_owned();
        return Some(at(index + 1, ("a line of dashes starts a second YAML document", edit)));
    }
    match lines.first().copied().unwrap_or_default() {
        first if first.starts_with("- ") => {
            let edit = "give each task a block of its own, without the dash".to_owned();
            return Some(at(0, ("the block holds a list", edit)));
        }
        first
            if first.starts_with(' ')
                && lines.get(line.saturating_sub(1)).is_some_and(|line| !line.starts_with(' ')) =>
        {
            return Some(at(
                0,
                ("the first key is out of line with the others", "align it with them".to_owned()),
            ));
        }
        _ => {}
    }
    let before = 0..line.min(lines.len());
    let aligned = before.clone().filter(|&index| !lines[index].starts_with(' '));
    // An indented line may be the inside of a long text, so only the one that failed is suspected.
    aligned.chain(before.last()).find_map(|index| Some(at(index, slip(lines[index], lines.get(index + 1))?)))
}

fn slip(line: &str, next: Option<&&str>) -> Option<(&'static str, String)> {
    let body = line.trim();
    if body.is_empty() || body.starts_with('#') {
        return None;
    }
    if line[..line.len() - line.trim_start().len()].contains('\t') {
        return Some(("the line is indented with a tab", "indent with spaces".to_owned()));
    }
    if body.contains(|c: char| c.is_control() && c != '\t') {
        return Some((
            "the line holds an invisible control character",
            format!("write: {}", text::clean(body, 200)),
        ));
    }
    let (key, rest) = body.split_at(body.find([':', '=', '：'])?);
    if !key.trim().chars().all(|c| c.is_alphanumeric() || "_-".contains(c)) {
        return None;
    }
    let (key, value) = (text::clean(key, 60), rest.trim_start_matches([':', '=', '：']));
    let spaced = rest.starts_with(':') && (value.is_empty() || value.starts_with([' ', '\t']));
    let value = value.trim();
    if !spaced {
        return Some((
            "a key needs a colon and a space after it",
            format!("write: {key}: {}", text::clean(value, 200)),
        ));
    }
    if yaml::parse(body).is_ok() {
        return line
            .starts_with(' ')
            .then(|| ("the key is out of line with the others", format!("align `{key}` with them")));
    }
    let continues = next.is_some_and(|next| next.starts_with([' ', ']', '}']));
    let quoted = |value: &str| format!("write: {key}: {}", text::quoted(value, 200));
    match value.chars().next()? {
        '[' | '{' | '"' | '\'' if continues => None,
        '[' if !value.contains(']') => {
            Some(("the list is not closed", format!("write: {key}: {}]", text::clean(value, 200))))
        }
        '[' if value.ends_with(']') => {
            let items =
                value[1..value.len() - 1].split(',').map(|item| item.trim_matches([' ', '`', '"', '\'']));
            let items: Vec<String> =
                items.filter(|item| !item.is_empty()).map(|item| text::quoted(item, 100)).collect();
            Some((
                "YAML cannot read an item of this list; quote the value",
                format!("write: {key}: [{}]", items.join(", ")),
            ))
        }
        '"' if value.contains('\\') && value.ends_with('"') => Some((
            "a backslash within double quotes starts an escape; double it",
            quoted(value.trim_matches('"')),
        )),
        quote @ ('"' | '\'') => {
            let inside = value[1..].strip_suffix(quote).unwrap_or(&value[1..]);
            let whole = if value.matches(quote).count() == 2 { value } else { inside };
            Some(("the quotes do not enclose the whole value; quote the value", quoted(whole)))
        }
        _ if value.contains(": ") || value.ends_with(':') => Some((
            "YAML takes the second colon for another key; quote the value",
            quoted(value.trim_matches(['“', '”'])),
        )),
        _ => Some(("YAML gives the value's first character a meaning; quote the value", quoted(value))),
    }
}
