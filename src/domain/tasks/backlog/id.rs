//! Backlog.md's task ids: a prefix, a dash and a number, which for a subtask has dots.

use crate::domain::policy::series;

/// Every project's prefix before it could be chosen, which older files go on using.
pub const DEFAULT_PREFIX: &str = "task";

/// The prefix, and what follows its dash.
pub fn split(id: &str) -> Option<(&str, &str)> {
    let is_prefix = |word: &str| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphabetic());
    id.split_once('-').filter(|(prefix, _)| is_prefix(prefix))
}

/// As Backlog.md shows it.
pub fn spelled(typed: &str) -> String {
    if split(typed).is_some() {
        typed.to_uppercase()
    } else {
        format!("{DEFAULT_PREFIX}-{typed}").to_uppercase()
    }
}

/// The same for all spellings of one id: neither letter case nor leading zeros count.
pub fn key(id: &str) -> String {
    let Some((prefix, number)) = split(id) else { return id.to_lowercase() };
    let unpadded = |part| match str::trim_start_matches(part, '0') {
        "" => "0",
        digits => digits,
    };
    format!("{prefix}-{}", number.split('.').map(unpadded).collect::<Vec<_>>().join(".")).to_lowercase()
}

/// The keys that name the task `id` in a project with that `prefix`. Tasks with one number share the first.
pub fn aliases(id: &str, prefix: &str) -> Vec<String> {
    let key = key(id);
    let mut aliases = match split(&key) {
        Some((own, number)) if own == prefix || own == DEFAULT_PREFIX => {
            vec![format!("{prefix}-{number}"), format!("{DEFAULT_PREFIX}-{number}")]
        }
        _ => vec![key.clone()],
    };
    aliases.dedup();
    aliases
}

/// `BACK-7` for `back-7 - Title.md` and `back-7-title.md`.
pub fn in_file_name(name: &str) -> String {
    let (prefix, rest) = split(name.trim_end_matches(".md")).unwrap_or((DEFAULT_PREFIX, name));
    format!("{prefix}-{}", rest.split([' ', '-']).next().unwrap_or_default()).to_uppercase()
}

/// Puts 9 before 10, and a subtask after its parent.
pub fn order(id: &str) -> Vec<u128> {
    series::version(split(id).map_or(id, |(_, number)| number))
}
