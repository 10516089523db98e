//! The conflicting parts of a file, with both sides and their base, as `collisions --diff` shows them.

use schemars::JsonSchema;
use serde::Serialize;

use crate::domain::WorkId;
use crate::domain::path::RepoPath;

/// No more lines of one file are shown.
const LINES: usize = 200;
/// Nor more characters of one line.
const WIDTH: usize = 500;

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Excerpt {
    /// The id of the other work, unless that is the trunk.
    pub work: Option<WorkId>,
    pub path: RepoPath,
    /// The conflicting parts between git's markers: ours, the base, and theirs.
    pub lines: Vec<String>,
    /// Why some or all of the lines are not shown.
    pub missing: Option<String>,
}

/// One side of a merge: the label that git gave its markers, and the name to show instead.
pub struct Side<'a> {
    pub label: &'a str,
    pub name: &'a str,
}

impl Excerpt {
    pub fn missing(work: Option<WorkId>, path: &RepoPath, reason: impl ToString) -> Self {
        Self { work, path: path.clone(), lines: Vec::new(), missing: Some(reason.to_string()) }
    }

    /// Takes the conflicts out of `merged`, which is the file as git's merge of `ours` and `theirs` leaves it.
    pub fn new(work: Option<WorkId>, path: &RepoPath, merged: &str, ours: &Side, theirs: &Side) -> Self {
        let opening = format!("<<<<<<< {}", ours.label);
        let closing = format!(">>>>>>> {}", theirs.label);
        let mut lines = Vec::new();
        let mut is_inside = false;
        for line in merged.lines() {
            if line.starts_with(&opening) {
                is_inside = true;
                lines.push(format!("<<<<<<< {}", ours.name));
            } else if line.starts_with(&closing) {
                is_inside = false;
                lines.push(format!(">>>>>>> {}", theirs.name));
            } else if is_inside && line.starts_with("||||||| ") {
                lines.push("||||||| base".to_owned());
            } else if is_inside {
                lines.push(shortened(line));
            }
        }
        if lines.is_empty() {
            return Self::missing(work, path, "git marks no lines of this file when it merges the two");
        }
        let missing = (lines.len() > LINES).then(|| format!("{} more lines", lines.len() - LINES));
        lines.truncate(LINES);
        Self { work, path: path.clone(), lines, missing }
    }
}

fn shortened(line: &str) -> String {
    match line.char_indices().nth(WIDTH) {
        Some((end, _)) => format!("{}...", &line[..end]),
        None => line.to_owned(),
    }
}
