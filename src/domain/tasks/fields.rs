//! Reads the keys that we know out of a block, in the forms that people type them. Other keys are normal.

use super::document::{Block, Problem};
use super::yaml::{Entry, Value};
use super::yaml_hints;
use crate::domain::text;

const MAX_ID: usize = 200;
const MAX_TEXT: usize = 300;

const KEYS: [&str; 13] = [
    "id",
    "title",
    "status",
    "depends_on",
    "related",
    "needs_human",
    "blocking_reason",
    "decision_id",
    "blocked_on",
    "owner",
    "assignee",
    "type",
    "flavor",
];

/// Missing one of these would offer work that is not ready, so a near miss is reported.
const GUARDED_KEYS: [&str; 2] = ["needs_human", "depends_on"];

/// Fills `block` from the entries of `source`, which starts below `fence_line`. Returns what could not be read.
pub fn fill(block: &mut Block, entries: &[Entry], source: &str, fence_line: usize) -> Vec<Problem> {
    let mut problems = Vec::new();
    let mut seen = Vec::new();
    for entry @ Entry { key: typed, line, value } in entries {
        let line = fence_line + line;
        let Some(key) = KEYS.into_iter().find(|known| same_key(typed, known)) else {
            problems.extend(near_miss(typed, line, entries));
            continue;
        };
        if seen.contains(&key) {
            problems.push(yaml_hints::repeated(line, key));
        } else if let Err(slip) =
            set(block, key, with_issue_number(key, entry, source).as_ref().unwrap_or(value), line)
        {
            problems.push(problem(key, line, slip));
        }
        seen.push(key);
    }
    problems
}

/// What is wrong with a value, and an example of a right one.
pub type Slip = (&'static str, &'static str);

pub fn problem(key: &str, line: usize, (cause, example): Slip) -> Problem {
    Problem::new(line, format!("`{key}` {cause}"), format!("write: {key}: {example}"))
}

/// YAML takes the `#12` of `waits for PR #12` for the start of a comment.
fn with_issue_number(key: &str, entry: &Entry, source: &str) -> Option<Value> {
    let read = match (key, &entry.value) {
        ("title" | "blocking_reason", Value::Text(read)) => read,
        ("title" | "blocking_reason" | "depends_on", Value::Null) => "",
        _ => return None,
    };
    let typed = source.lines().nth(entry.line.checked_sub(1)?)?.split_once(':')?.1.trim();
    let cut = typed.strip_prefix(read)?.trim_start().strip_prefix('#')?;
    cut.starts_with(|c: char| c.is_ascii_digit()).then(|| Value::Text(typed.to_owned()))
}

fn set(block: &mut Block, key: &str, value: &Value, line: usize) -> Result<(), Slip> {
    let single = |example| scalar(value).ok_or(("must be a single value", example));
    match key {
        "id" => (block.id, block.line) = (id(single("ID")?)?, line),
        "status" => {
            block.status_line = line;
            block.status = word(single("STATUS")?);
        }
        "depends_on" => {
            block.depends_line = line;
            block.depends_on = ids(value).ok_or(("must be a list of ids", "[ID, ID]"))?;
        }
        "related" => block.related = ids(value).unwrap_or_default(),
        "needs_human" => {
            block.needs_human = match word(single("true")?).as_str() {
                "true" | "yes" | "y" | "on" | "1" => true,
                "false" | "no" | "n" | "off" | "0" | "" => false,
                _ => return Err(("must be true or false", "true")),
            };
        }
        "decision_id" => match ids(value).as_deref() {
            Some([]) => {}
            Some([only]) => block.decision_id.clone_from(only),
            _ => return Err(("must be one id", "ID")),
        },
        "blocked_on" => block.reply_from = sender(value).unwrap_or_default(),
        "blocking_reason" => block.blocking_reason = prose(value),
        "title" => block.title = prose(value),
        "owner" | "assignee" if block.owner.is_empty() => block.owner = owner(value),
        "type" => block.declared_type = word(&prose(value)),
        "flavor" => block.residual = word(&prose(value)) == "residual",
        _ => {}
    }
    Ok(())
}

/// `depends_on`, `Depends-On` and `dependsOn` are one key.
fn same_key(typed: &str, known: &str) -> bool {
    letters(typed).eq(letters(known)) || known == "flavor" && typed.eq_ignore_ascii_case("flavour")
}

fn letters(key: &str) -> impl Iterator<Item = char> {
    key.chars().filter(|c| c.is_alphanumeric()).map(|c| c.to_ascii_lowercase())
}

fn near_miss(typed: &str, line: usize, entries: &[Entry]) -> Option<Problem> {
    let spelled: String = letters(typed).take(20).collect();
    let is_near = |known: &&str| {
        spelled.len().abs_diff(known.len()) <= 2
            && strsim::osa_distance(&spelled, &known.replace('_', "")) == 1
    };
    let meant = GUARDED_KEYS.into_iter().find(is_near)?;
    let cause = format!("`{}` looks like a slip for `{meant}`", text::clean(typed, 60));
    let absent = !entries.iter().any(|entry| same_key(&entry.key, meant));
    absent.then(|| Problem::new(line, cause, format!("rename the key to `{meant}`")))
}

/// The one-word value of `key` in a block that is not YAML, and its line, so that the block keeps its name.
pub fn salvage(source: &str, key: &str) -> Option<(String, usize)> {
    source.lines().zip(1..).find_map(|(line, number)| {
        let (typed, value) = line.split_once([':', '='])?;
        let value =
            (same_key(typed, key) && !typed.starts_with('#')).then(|| value.split_whitespace().next())??;
        Some((id(value).ok()?, number))
    })
}

pub fn scalar(value: &Value) -> Option<&str> {
    match value {
        Value::Null => Some(""),
        Value::Text(text) => Some(text),
        Value::List(_) | Value::Map(_) => None,
    }
}

/// Without invisible characters, and the quotes and emphasis that editors and habit put around a word.
fn bare(typed: &str, limit: usize) -> String {
    let visible = typed.replace(['\u{ad}', '\u{200b}', '\u{200c}', '\u{200d}', '\u{2060}', '\u{feff}'], "");
    text::clean(visible.trim_matches(|c: char| c.is_whitespace() || "\"'“”„‘’`*".contains(c)), limit)
}

pub fn id(typed: &str) -> Result<String, Slip> {
    let id = bare(typed, MAX_ID + 1).replace(['‐', '‑', '–', '—', '−'], "-");
    if id.chars().count() > MAX_ID {
        Err(("is longer than the limit of 200 characters", "ID"))
    } else {
        Ok(id)
    }
}

pub fn word(typed: &str) -> String {
    bare(typed, 60).to_lowercase().replace([' ', '-'], "_")
}

pub fn owner(value: &Value) -> String {
    Some(prose(value)).filter(|name| !is_placeholder(name)).unwrap_or_default()
}

fn is_placeholder(typed: &str) -> bool {
    ["", "-", "none", "null", "nil", "n/a", "tbd", "false", "nobody", "unassigned"]
        .iter()
        .any(|nothing| typed.eq_ignore_ascii_case(nothing))
}

/// Any value as one line of text.
pub fn prose(value: &Value) -> String {
    let parts: Vec<String> = match value {
        Value::Null => return String::new(),
        Value::Text(typed) => return text::clean(typed, MAX_TEXT),
        Value::List(items) => items.iter().map(prose).filter(|part| !part.is_empty()).collect(),
        Value::Map(entries) => {
            entries.iter().map(|entry| format!("{}: {}", entry.key, prose(&entry.value))).collect()
        }
    };
    text::clean(&parts.join(", "), MAX_TEXT)
}

/// A list of ids, one id, or several in one text. Each comes once.
pub fn ids(value: &Value) -> Option<Vec<String>> {
    let mut found = Vec::new();
    gather(value, &mut found)?;
    let mut seen = std::collections::HashSet::new();
    found.retain(|id| !is_placeholder(id) && seen.insert(id.to_lowercase()));
    Some(found)
}

fn gather(value: &Value, found: &mut Vec<String>) -> Option<()> {
    match value {
        Value::Null => {}
        Value::List(items) => items.iter().try_for_each(|item| gather(item, found))?,
        Value::Map(entries) => {
            let named = |key: &&str| entries.iter().find(|entry| same_key(&entry.key, key));
            gather(
                &["id", "task", "task_id", "workplan", "workplan_id"].iter().find_map(named)?.value,
                found,
            )?;
        }
        Value::Text(typed) => {
            for piece in typed.split([',', ';', '\n', '，']) {
                let piece = without_remark(piece).trim_matches([' ', '[', ']']);
                let words = piece.split_whitespace().filter(|word| !matches!(*word, "and" | "&" | "+" | "-"));
                // Words that all have a number are several ids. Anything else is one name, spaces and all.
                if words.clone().all(|word| word.contains(|c: char| c.is_ascii_digit())) {
                    found.extend(words.map(id).collect::<Result<Vec<_>, _>>().ok()?);
                } else {
                    found.push(id(piece).ok()?);
                }
            }
        }
    }
    Some(())
}

/// The id of `T-1 (the schema)`, or of the link `[T-1](plan.md)`.
fn without_remark(piece: &str) -> &str {
    let is_id = |word: &str| word.contains(|c: char| c.is_ascii_digit()) && !word.trim().contains(' ');
    let remarked = piece.trim_end().strip_suffix(')').and_then(|piece| piece.split_once('('));
    match remarked {
        Some((id, remark)) if is_id(id) && id.ends_with([' ', ']']) && !remark.contains(')') => id,
        _ => piece,
    }
}

/// The NAME of `message-from:NAME`.
fn sender(value: &Value) -> Option<String> {
    if let Value::List(items) = value {
        return items.iter().find_map(sender);
    }
    let typed = bare(&prose(value), MAX_TEXT);
    let (kind, name) = typed.split_once(':')?;
    Some(bare(name, 100)).filter(|name| same_key(kind, "message_from") && !name.is_empty())
}
