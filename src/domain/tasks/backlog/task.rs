//! Reads one task file. Only its front matter counts.

use std::borrow::Cow;

use super::id;
use crate::domain::tasks::document::{Block, Document, Problem};
use crate::domain::tasks::markdown::{self, Closing, Outline, Yaml};
use crate::domain::tasks::yaml::{Entry, Value};
use crate::domain::tasks::{fields, read};
use crate::domain::text;

pub fn read(bytes: &[u8]) -> Document {
    let decoded = text::decode(bytes);
    let mut outline = Outline::default();
    markdown::front_matter(&decoded.text, Closing::StartOfLine, &mut outline);
    let problems = decoded.fault.iter().map(Problem::from).chain(outline.problems).collect();
    let mut document = Document { problems, ..Document::default() };
    match &outline.front_matter {
        Some(yaml) => {
            let task = task(yaml, &mut document.problems);
            document.tasks.push(task);
        }
        None if decoded.fault.is_some() => {}
        None => document.problems.push(Problem::new(
            1,
            "the task has no front matter",
            "start the file with `id:` and `status:` between two lines of three dashes",
        )),
    }
    document
}

fn task(yaml: &Yaml, problems: &mut Vec<Problem>) -> Block {
    let mut task = Block::of(yaml);
    let source: String = yaml.source.split_inclusive('\n').map(with_quoted_names).collect();
    match read::entries(&source) {
        Ok(entries) => {
            for Entry { key, line, value } in &entries {
                let line = yaml.fence_line + line;
                problems.extend(
                    set(&mut task, key, value, line).err().map(|slip| fields::problem(key, line, slip)),
                );
            }
        }
        Err(problem) => problems.push(Problem { line: yaml.fence_line + problem.line, ..problem }),
    }
    if task.id.is_empty() && problems.is_empty() {
        problems.push(Problem::new(task.line, "the task has no id", "add: id: ID"));
    }
    task
}

fn set(task: &mut Block, key: &str, value: &Value, line: usize) -> Result<(), fields::Slip> {
    let single = |example| fields::scalar(value).ok_or(("must be a single value", example));
    let spelled = |typed: String| if typed.is_empty() { typed } else { id::spelled(&typed) };
    match key {
        "id" => (task.id, task.line) = (spelled(fields::id(single("ID")?)?), line),
        "status" => (task.column, task.status_line) = (column(single("STATUS")?), line),
        "dependencies" => {
            task.depends_line = line;
            task.depends_on = fields::ids(value).ok_or(("must be a list of ids", "[ID, ID]"))?;
        }
        "title" => task.title = fields::prose(value),
        "assignee" => task.owner = fields::owner(value),
        "parent_task_id" => task.parent = spelled(fields::prose(value)),
        _ => {}
    }
    Ok(())
}

pub(super) fn column(typed: &str) -> String {
    text::clean(typed, 60)
}

/// YAML lets no value start with `@`, but Backlog.md reads `assignee: @ann` and `assignee: [@ann, @bo]`.
fn with_quoted_names(line: &str) -> Cow<'_, str> {
    let Some((key @ ("assignee" | "reporter"), value)) = line.split_once(':') else { return line.into() };
    let quoted = |name: &str| format!("'{}'", name.replace('\'', "''"));
    let value = value.trim();
    match value.strip_prefix('[').and_then(|list| list.rsplit_once(']')) {
        Some((names, rest)) => {
            let names = names.split(',').map(str::trim);
            let names = names.map(|name| if name.starts_with('@') { quoted(name) } else { name.to_owned() });
            format!("{key}: [{}]{rest}\n", names.collect::<Vec<_>>().join(", ")).into()
        }
        None if value.is_empty() || value.starts_with(['[', '\'', '"', '#', '~', '|', '>']) => line.into(),
        None => format!("{key}: {}\n", quoted(value)).into(),
    }
}
