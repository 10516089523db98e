//! Backlog.md's configuration. Like Backlog.md, this reads each key by itself, since the file as a whole need not
//! be YAML.

use serde::{Deserialize, Serialize};

use super::{id, layout};
use crate::domain::path::RepoPath;
use crate::domain::tasks::document::{Document, Problem};
use crate::domain::tasks::yaml::Value;
use crate::domain::tasks::{fields, read, status};
use crate::domain::text;

const MAX_PADDING: usize = 20;

#[derive(Debug, Clone, PartialEq, Hash, Serialize, Deserialize)]
pub struct Config {
    pub(super) project_name: String,
    /// `backlog_directory`.
    pub(super) directory: String,
    /// In lower case; `None` if the file cannot be read.
    prefix: Option<String>,
    /// The columns of its board, the last of which ends a task. Empty if they cannot be read.
    pub(super) statuses: Vec<String>,
    default_status: String,
    /// How many digits a new task's number has at least.
    pub padding: usize,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            project_name: String::new(),
            directory: String::new(),
            prefix: Some(id::DEFAULT_PREFIX.to_owned()),
            statuses: ["To Do", "In Progress", "Done"].map(str::to_owned).into(),
            default_status: String::new(),
            padding: 0,
        }
    }
}

impl Config {
    pub(super) fn of(document: &Document) -> Self {
        let unread = || Self { prefix: None, statuses: Vec::new(), ..Self::default() };
        document.backlog_config.as_deref().cloned().unwrap_or_else(unread)
    }

    pub(super) fn prefix(&self) -> &str {
        self.prefix.as_deref().unwrap_or(id::DEFAULT_PREFIX)
    }

    /// Backlog.md passes over a file whose name does not start with the prefix, in lower case.
    pub(super) fn names_a_task(&self, path: &RepoPath) -> bool {
        let own = id::split(layout::name(path)).map(|(prefix, _)| prefix);
        self.prefix.is_none() || own == self.prefix.as_deref()
    }

    /// Our status for one of its own. Only a column in which work is known not to have begun offers any.
    pub(super) fn meaning(&self, typed: &str) -> Option<&'static str> {
        let column_of = |status: &str| {
            let status = status.to_lowercase();
            self.statuses.iter().rposition(|known| known.to_lowercase() == status)
        };
        let column = column_of(typed)?;
        let is_unstarted = || matches!(fields::word(typed).as_str(), "todo" | "to_do" | "ready");
        Some(if column + 1 == self.statuses.len() {
            status::DONE
        } else if column == column_of(&self.default_status).unwrap_or(0) || is_unstarted() {
            status::TODO
        } else {
            status::PROGRESS
        })
    }
}

pub fn read(bytes: &[u8]) -> Document {
    let decoded = text::decode(bytes);
    let mut problems = Vec::from_iter(decoded.fault.iter().map(Problem::from));
    // No key would be found between the zero bytes, and the defaults may be wrong for this project.
    if decoded.text.contains('\0') {
        return Document { problems, ..Document::default() };
    }
    let lines: Vec<&str> = decoded.text.lines().collect();
    let place = |key: &str| {
        lines.iter().rposition(|line| line.split_once(':').is_some_and(|(typed, _)| typed.trim_end() == key))
    };
    let scalar = |key: &str| {
        let typed = lines[place(key)?].split_once(':')?.1;
        let value = text::clean(typed.split(" #").next()?.trim().trim_matches(['"', '\'']), 200);
        Some(value).filter(|value| !value.is_empty())
    };
    let mut config = Config {
        project_name: scalar("project_name").or_else(|| scalar("projectName")).unwrap_or_default(),
        directory: scalar("backlog_directory").or_else(|| scalar("backlogDirectory")).unwrap_or_default(),
        prefix: Some(scalar("task_prefix").as_deref().unwrap_or(id::DEFAULT_PREFIX).to_lowercase()),
        default_status: scalar("default_status").unwrap_or_default(),
        padding: scalar("zero_padded_ids")
            .and_then(|digits| digits.parse().ok())
            .unwrap_or(0)
            .min(MAX_PADDING),
        ..Config::default()
    };
    if let Some(at) = place("statuses") {
        match statuses(&lines[at..]) {
            Ok(statuses) if statuses.is_empty() => {}
            Ok(statuses) => config.statuses = statuses,
            Err(problem) => {
                config.statuses.clear();
                let cause = format!("no task's status is known, since {}", problem.cause);
                problems.push(Problem { line: at + problem.line, cause, ..problem });
            }
        }
    }
    Document { backlog_config: Some(Box::new(config)), problems, ..Document::default() }
}

/// The list that starts on the first of `lines`.
fn statuses(lines: &[&str]) -> Result<Vec<String>, Problem> {
    let starts_a_key = |line: &str| line.starts_with(char::is_alphabetic) && line.contains(':');
    let length = 1 + lines[1..].iter().take_while(|line| !starts_a_key(line)).count();
    let no_list = || {
        Problem::new(
            1,
            "`statuses` is not a list of names",
            r#"write: statuses: ["To Do", "In Progress", "Done"]"#,
        )
    };
    let items = match read::entries(&lines[..length].join("\n"))?.pop().map(|entry| entry.value) {
        Some(Value::List(items)) => items,
        Some(Value::Null) => Vec::new(),
        _ => return Err(no_list()),
    };
    let names = items.iter().map(|item| fields::scalar(item).map(super::task::column).ok_or_else(no_list));
    names.filter(|name| !name.as_ref().is_ok_and(String::is_empty)).collect()
}
